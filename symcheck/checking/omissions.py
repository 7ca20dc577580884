"""Hypotheses that authors forget. Like the slips, each is only a guess until it is proved to suffice."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from symcheck.checking.slips import dimensions_in, is_square, variables
from symcheck.terms.arithmetic import vanishes
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, integer, number

# With one of these properties, the added one says nothing new, or leaves little but 0 and I.
_SPOILT = defaultdict(
    tuple[str, ...],
    symmetric=("skew", "diagonal", "psd", "pd", "projection"),
    invertible=("idempotent", "projection", "pd", "orthogonal"),
    psd=("skew", "orthogonal", "pd", "projection"),
    pd=("skew", "orthogonal", "idempotent", "projection"),
    orthogonal=("psd", "pd", "idempotent", "projection"),
)


def hypotheses(statement: Term, only_mild: bool = False) -> Iterator[Term]:
    """The mildest come first. The others leave so few cases that many a slip holds in them by chance."""
    names = variables(sorted(statement.free))
    constants = [name for name in names if not name.is_random and not is_subspace(name)]
    random = [name for name in names if name.is_random]
    squares = [term for term in constants if is_square(term)]
    scalars = [term for term in constants if term.shape == SCALAR]
    vectors = [term for term in constants if term.shape[1] is ONE and term.shape != SCALAR]
    oblongs = [term for term in constants if ONE not in term.shape and not is_square(term)]

    def having(terms: list[Term], *properties: str) -> Iterator[Term]:
        for name in properties:
            facts = [
                Term("is", term, data=name)
                for term in terms
                if {name, *_SPOILT[name]}.isdisjoint(term.symbol.properties)
            ]
            yield from facts
            if len(facts) > 1:
                yield Term("and", *facts)

    yield from having(squares, "symmetric")
    yield from having(vectors, "unit")
    yield from having(scalars, "nonnegative", "positive")
    yield from (Term("eq", a * b, b * a) for a, b in combinations(squares, 2) if a.shape == b.shape)
    yield from (vanishes(Term("Cov", a, b)) for a, b in combinations(random, 2))
    yield from (Term("independent", a, b) for a, b in combinations(random, 2))
    yield from (vanishes(Term("E", a)) for a in random)
    if not statement.ops.isdisjoint(("cov", "corr", "mean")):
        yield from (vanishes(Term("mean", a)) for a in oblongs + squares)
    yield from (vanishes(a.T * b) for a, b in combinations(vectors, 2) if a.shape == b.shape)
    if only_mild:
        return
    yield from having(squares, "invertible", "psd", "pd")
    frames = [a for a in oblongs if "orthonormal" in a.symbol.properties]
    yield from (Term("eq", integer(a.shape[1]), integer(a.shape[0])) for a in frames)
    yield from (Term("eq", Term("rank", a), integer(size)) for a in oblongs for size in a.shape[::-1])
    yield from having(oblongs, "orthonormal")
    yield from having(squares, "orthogonal")
    yield from (Term("eq", size, number(value)) for size in dimensions_in(statement) for value in (3, 2))
