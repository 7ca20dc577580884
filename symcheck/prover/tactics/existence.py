"""Proving that something exists, and using what is known to exist."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, permutations, product

from symcheck.kernel.proofs import Rejected
from symcheck.prover.core import exploring, nearby, quantifiers, samples, witnesses
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, discharged, logic
from symcheck.prover.core.lemmas import Lemma
from symcheck.prover.core.matching import Binding, Matcher
from symcheck.prover.core.tactic import tactic
from symcheck.terms.logic import FALSE, conjuncts
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, substitute, var

MOST_GUESSES = 14  # for one variable
MOST_THEOREMS = 5  # of existence, tried for one goal
# Properties that a transpose, an inverse or a special case turns into one another.
_KIN = {"lower triangular": "upper triangular", "rectangular diagonal": "diagonal", "pd": "psd", "unit": "nonzero"}
_KIN |= {"orthonormal": "orthogonal"}

Guesses = Callable[[Symbol], Iterable[Term]]


@tactic("naming what exists")
def obtaining(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Give a name to each value that is known to exist, so that what is said of it can be used."""
    return _with_witness(ctx, ctx.unopened()[0], lambda child, _: child.prove(statement, effort))


def null_vectors(ctx: Context, statement: Term, effort: int) -> None:
    """A singular matrix has a null vector, and so an eigenvalue an eigenvector, to multiply the other hypotheses by."""
    is_of_that_kind = statement.op == "eigenvalue_of" or statement.data == "singular"
    for singular in ctx.singulars if effort > (0 if is_of_that_kind else 1) else ():
        if fact := ctx.use("singular_null_vector", A=singular.statement.args[0]):
            ctx.learn(fact)


def _with_witness(ctx: Context, existence: Fact, prove: Callable[[Context, list[Term]], Fact | None]) -> Fact | None:
    child, names = ctx.obtaining(existence)
    fact = prove(child, list(map(var, names)))
    if not fact or not fact.statement.free.isdisjoint(names):
        return None
    return quantifiers.without_witness(existence, names, fact)


@tactic("a witness")
def by_witness(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Try the hints, the solutions of the equations, and what theorems of existence give for the matrices in sight."""
    exploring.use_cited(ctx, statement, effort)
    if statement in ctx.known or ctx.unopened():
        return ctx.known.get(statement)
    goal = _Goal(ctx, statement)

    def at_hand(symbol: Symbol) -> Iterable[Term]:
        hints = [point for point in ctx.search.values if point.shape == symbol.shape]
        return chain(hints, witnesses.named_values(ctx, symbol, [*map(var, reversed(ctx.witnesses)), *ctx.unknowns]))

    def likely(symbol: Symbol) -> Iterable[Term]:
        return witnesses.likely_values(ctx, symbol, goal.parts, goal.seen)

    if (fact := goal.hinted(ctx, effort) or goal.solved(ctx, at_hand, 0)) or not effort:
        return fact
    exploring.explore(ctx, statement, effort, signs=False)
    if statement in ctx.known or ctx.unopened():
        return ctx.known.get(statement)
    theorems = list(islice(_theorems(ctx, goal, effort - 1), MOST_THEOREMS))
    if fact := next(filter(None, (_from_theorem(ctx, goal, theorem, 0) for theorem in theorems)), None):
        return fact
    # Samples can rule out a value that is written down, but not one that only has a name.
    if fact := goal.solved(ctx, lambda symbol: chain(at_hand(symbol), likely(symbol)), effort):
        return fact
    if fact := next(filter(None, (_from_theorem(ctx, goal, theorem, effort) for theorem in theorems)), None):
        return fact
    absurd = ctx.assuming(statement.args[0]).prove(FALSE, 1) if effort > 1 else None
    return absurd and logic(statement, discharged(statement.args[0], absurd))


def _from_theorem(ctx: Context, goal: _Goal, theorem: Fact, effort: int) -> Fact | None:
    def prove(child: Context, names: list[Term]) -> Fact | None:
        return goal.solved(child, lambda symbol: witnesses.named_values(child, symbol, names), effort)

    return _with_witness(ctx, theorem, prove)


class _Goal:
    """A statement of existence, with new names for its variables."""

    def __init__(self, ctx: Context, statement: Term) -> None:
        self.statement = statement
        self.unknowns = [ctx.search.twin(symbol) for symbol in quantifiers.variables_of(statement)]
        self.parts = list(conjuncts(quantifiers.said_of(statement, list(map(var, self.unknowns)))))
        self.seen = witnesses.in_sight(self.parts, self.unknowns)

    def hinted(self, ctx: Context, effort: int) -> Fact | None:
        points = ctx.search.values[: len(self.unknowns)]
        if [point.shape for point in points] != [symbol.shape for symbol in self.unknowns]:
            return None
        return self._proved(ctx, dict(zip(self.unknowns, points, strict=True)), effort)

    def solved(self, ctx: Context, guesses: Guesses, effort: int, values: Binding | None = None) -> Fact | None:
        """Take the variables one by one, and go on only while all that is settled so far holds."""
        values = values or {}
        if not (left := [symbol for symbol in self.unknowns if symbol not in values]):
            return self._proved(ctx, values, effort)
        try:
            parts = [substitute(part, values) for part in self.parts]
        except ShapeError:
            return None
        settled = [part for part in parts if part.free.isdisjoint(left) and values]
        if not all(ctx.prove(part, min(effort, 1)) for part in settled):
            return None
        symbol = max(left, key=lambda symbol: (symbol.is_integer, "orthogonal" in symbol.properties))
        distinct = {nearby.value_key(ctx, value): value for value in islice(guesses(symbol), MOST_GUESSES)}
        solutions = islice(witnesses.solutions(ctx, parts, left), 2)
        guessed = ({symbol: value} for value in distinct.values())
        # A solution seldom has a property by luck.
        for more in chain(guessed, solutions) if symbol.properties else chain(solutions, guessed):
            if fact := self.solved(ctx, guesses, effort, values | more):
                return fact
        return None

    def _proved(self, ctx: Context, values: Binding, effort: int) -> Fact | None:
        witness = [values[symbol] for symbol in self.unknowns]
        try:
            said = quantifiers.said_of(self.statement, witness)
        except (ShapeError, Rejected):
            return None
        ctx.search.pass_hints(self.statement, said)
        if any(part.op == "eq" and samples.refute(ctx, part) for part in conjuncts(said)):
            return None
        fact = ctx.prove(said, effort)
        return fact and quantifiers.witnessed(self.statement, witness, logic(said, fact))


def _kinds(existence: Term) -> set[str]:
    """The properties that it asks of its variables, or of what is made of them, and the factors that it names."""
    parts = list(conjuncts(quantifiers.said_of(existence, list(map(var, quantifiers.variables_of(existence))))))
    names = [part.property_name for part in parts if part.op == "is"]
    names += ["nonzero" for part in parts if part.op in ("ne", "eigenvector_of")]
    return {_KIN.get(name, name) for name in names} | (existence.ops & {"sqrtm"})


def _theorems(ctx: Context, goal: _Goal, effort: int) -> Iterator[Fact]:
    """Instances of the library's theorems of existence, first those that are most like the goal."""
    wanted = _kinds(goal.statement)
    useful = wanted | {"orthogonal"} if "invertible" in wanted else wanted
    matrices = [term for term in goal.seen if term.shape != SCALAR][:3]
    names = [term for term in matrices if term.op in ("var", "def", "member")]

    def likeness(lemma: Lemma) -> int:
        kinds = _kinds(lemma.conclusion)
        takes = [symbol for symbol in lemma.variables if not symbol.is_integer]
        return 2 * len(kinds & wanted) - len(kinds - useful) - 2 * abs(len(takes) - len(names))

    lemmas = [entry.lemma for entry in ctx.search.library.by_head.get("not", ()) if _is_theorem(entry.lemma)]
    lemmas = sorted(
        (lemma for lemma in lemmas if _kinds(lemma.conclusion) & useful or not useful), key=likeness, reverse=True
    )
    counts = list(dict.fromkeys(integer(size) for symbol in goal.unknowns for size in symbol.shape))
    seen = set()
    for terms, lemma in product((names, matrices), lemmas):
        for binding in _bindings(ctx, lemma, [*terms, *(term.T for term in terms)], counts):
            if (fact := ctx.instance(lemma, binding, effort)) and fact.statement not in seen:
                seen.add(fact.statement)
                sizes = {size for symbol in quantifiers.variables_of(fact.statement) for size in symbol.shape}
                if any(set(symbol.shape) <= sizes for symbol in goal.unknowns):
                    yield fact


def _is_theorem(lemma: Lemma) -> bool:
    return quantifiers.is_existence(lemma.conclusion)


def _bindings(ctx: Context, lemma: Lemma, matrices: Sequence[Term], counts: Sequence[Term]) -> Iterator[Binding]:
    matcher = Matcher(ctx.nf, frozenset(lemma.variables))
    symbols = [symbol for symbol in lemma.variables if not symbol.is_integer]
    distinct = {nearby.value_key(ctx, term): term for term in reversed(matrices)}
    for values in permutations([term for term in matrices if term in distinct.values()], len(symbols)):
        binding: Binding | None = {}
        for symbol, value in zip(symbols, values, strict=True):
            binding = None if binding is None else matcher.bind(symbol, value, binding)
        if binding is None:
            continue
        # What is left is a count, such as the rank, which a size of the witness may stand for.
        left = [symbol for symbol in lemma.variables if symbol not in binding]
        for sizes in permutations(counts, len(left)):
            yield binding | dict(zip(left, sizes, strict=True))
