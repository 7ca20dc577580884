"""Slips that put one thing for another like it: a function, a relation, a property, an index or a name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symcheck.checking.places import NAMED, RANKED, places, put, rewritten
from symcheck.checking.slips import Slip, dimensions_in, is_square
from symcheck.terms.shapes import ORDERS, ShapeError
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Size
from symcheck.terms.term import Term, identity, integer, substitute, var

# Each group holds the names that are taken for each other.
_OPPOSITES = (
    *("max/min", "argmax/argmin", "larger/smaller", "max_of/min_of", "sin/cos"),
    *("leftvec/rightvec", "leftvecs/rightvecs", "range/null", "subspace_sum/intersect"),
)
_LOOKALIKES = (
    *("sum/prod", "entry_sum/entry_product", "norm/norm2/norm1/norm_inf/nuclear", "eigval/singval", "tr/det"),
    *("inv/pinv", "mul/hadamard", "hadamard/kron", "Cov/Corr", "cov/corr", "exp/log", "sqrtm/chol"),
)
_ARITHMETIC = ("add/mul", "sub/div")
_REVERSED = ("lt/gt", "le/ge")
_LOGIC = ("and/or", "eq/ne")
_QUANTIFYING = ("forall", "forsome", "each", "some")
_STRICT = ("lt/le", "gt/ge", "pd/psd", "positive/nonnegative")
_PROPERTIES = (
    *("symmetric/skew", "orthogonal/orthonormal", "idempotent/projection", "singular/invertible"),
    *("upper triangular/lower triangular", "full column rank/full row rank"),
)


def _partners(name: str, groups: Sequence[str]) -> list[str]:
    return [other for group in groups if name in group.split("/") for other in group.split("/") if other != name]


def _swapping(groups: Sequence[str]) -> Slip:
    """Of operators, or of properties."""

    def slip(term: Term, statement: Term) -> Iterator[Term]:
        for name in _partners(term.property_name if term.op == "is" else term.op, groups):
            with suppress(ShapeError):
                yield Term("is", *term.args, data=name) if term.op == "is" else Term(name, *term.args, data=term.data)

    return slip


def _lookalike(term: Term, statement: Term) -> Iterator[Term]:
    if term.op != "mul" or all(arg.op in NAMED for arg in term.args):
        yield from _swapping((*_LOOKALIKES, "inv/transpose") if is_square(term) else _LOOKALIKES)(term, statement)


def _direction(term: Term, statement: Term) -> Iterator[Term]:
    yield from _swapping(_REVERSED)(term, statement)
    if term.op == "is" and term.property_name in ("psd", "pd") and term.args[0].op == "sub":
        yield term.with_args([term.args[0].with_args(term.args[0].args[::-1])])
    if term.op == "subset":
        yield term.with_args(term.args[::-1])


def _complement(term: Term, statement: Term) -> Iterator[Term]:
    """Of a subspace, a projector or a share."""
    if is_subspace(term):
        yield term.args[0] if term.op == "perp" else Term("perp", term)
    elif term.op in ("var", "def", "mul", "pow") and term.size is None and term.shape[0] is term.shape[1]:
        yield identity(term.shape[0]) - term


def _logic(term: Term, statement: Term) -> Iterator[Term]:
    """Not at the top, where it would only say that the statement is false."""
    if term is not statement:
        yield from _swapping(_LOGIC)(term, statement)


def _quantifier_order(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in _QUANTIFYING and (inner := term.args[0]).op in _QUANTIFYING:
        yield inner.with_args((term.with_args((inner.args[0], *term.args[1:])), *inner.args[1:]))


def _one_way(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "iff":
        yield Term("implies", *term.args)
    if term.op in ("iff", "implies"):
        yield Term("implies", *term.args[::-1])


def _either_sign(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "eq" and not term.ops.isdisjoint(("eigvec", "leftvec", "rightvec", "det", "sqrt")):
        yield Term("eq_up_to_sign", *term.args)


def _inequality(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "eq" and term.args[0].shape == SCALAR:
        yield from (Term(op, *term.args) for op in ("le", "ge"))


def _equation(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ORDERS:
        yield Term("eq", *term.args)


def _index(term: Term, statement: Term) -> Iterator[Term]:
    """Another index of the statement, or the next one."""
    indices = [symbol for symbol in sorted(statement.free | term.free) if symbol.kind == "index"]
    if term.op == "part" and len(term.args) == 3:
        with suppress(ShapeError):
            yield term.with_args((term.args[0], term.args[2], term.args[1]))
    if term.op == "def" and term.label.style == "member" and term.args[-1].op == "var":
        own = term.args[-1].symbol
        yield from (substitute(term, {own: var(other)}) for other in indices if other is not own)
    for position, size in _indices_of(term):
        others = [Size.of(symbol) for symbol in indices]
        yield from _with_index(term, position, [*others, size + 1, size - 1])


def _other_end(term: Term, statement: Term) -> Iterator[Term]:
    """The largest eigenvalue for the smallest, or counted from the wrong end."""
    for position, size in _indices_of(term) if term.op in RANKED else ():
        ends = [*term.args[0].shape, *(Size.of(name.symbol) for name in dimensions_in(statement))]
        yield from _with_index(term, position, [ends[0] + 1 - size, ONE, *ends])


def _indices_of(term: Term) -> list[tuple[int, Size]]:
    first = 0 if term.op in ("member", "span") else 1
    has_some = term.op in (*RANKED, "member", "part", "span")
    return [(at, arg.size) for at, arg in enumerate(term.args) if has_some and at >= first and arg.size]


def _with_index(term: Term, position: int, sizes: list[Size]) -> Iterator[Term]:
    for size in dict.fromkeys(sizes):
        if size is not term.args[position].size and (size.constant is None or size.constant > 0):
            with suppress(ShapeError):
                yield put(integer(size), ((term, position),))


def _sort(name: Term) -> tuple[bool, bool]:
    return name.size is None, is_subspace(name)


def renaming(names: Sequence[Term]) -> Slip:
    def others(term: Term) -> Iterator[Term]:
        for name in names:
            if name is not term and name.shape == term.shape and _sort(name) == _sort(term):
                yield name.with_args(term.args) if term.op == name.op == "member" else name

    def slip(term: Term, statement: Term) -> Iterator[Term]:
        if term.op in NAMED:
            yield from others(term)
            if is_square(term) and statement.op == "eq" and term in statement.args:
                yield identity(term.shape[0])
        elif term.op == "mul":  # twice in one product, as in `x' A x`
            used = [part for part, _ in places(term, into_definitions=False) if part.op in NAMED]
            for old in dict.fromkeys(name for name in used if used.count(name) > 1):
                yield from (rewritten(term, {old: new}.get) for new in others(old))

    return slip


CONFUSIONS: dict[str, Slip] = {
    "take the opposite": _swapping(_OPPOSITES),
    "use the other operation": _lookalike,
    "mend the arithmetic": _swapping(_ARITHMETIC),
    "reverse the inequality": _direction,
    "mend the strictness": _swapping(_STRICT),
    "mend the property": _swapping(_PROPERTIES),
    "take the complement": _complement,
    "it holds one way": _one_way,
    "mend the logic": _logic,
    "exchange the quantifiers": _quantifier_order,
    "allow either sign": _either_sign,
    "it is an inequality": _inequality,
    "it is an equation": _equation,
    "mend an index": _index,
    "count from the other end": _other_end,
}
