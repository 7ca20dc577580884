"""An instance gives the symbols values, and a scope evaluates terms on it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod

from symcheck.evaluate.limits import MAX_BITS, MAX_OUTCOMES, Unsure, check_size, require, spend
from symcheck.evaluate.matrices import Matrix, scalar
from symcheck.evaluate.operators import RULES
from symcheck.evaluate.optima import Optimum, Point
from symcheck.evaluate.reals import ONE, Number
from symcheck.evaluate.spectra import Bases, Space
from symcheck.evaluate.statements import truth
from symcheck.evaluate.truths import Truth
from symcheck.terms.shapes import VECTORS
from symcheck.terms.symbols import Shape, Size, Symbol
from symcheck.terms.term import Term

Column = tuple[Space, int]
Faults = tuple[int, int]
Proposer = Callable[["Scope", Term, Point | None], Iterable[Point]]
_DEEP = 8  # Only deeper terms can square a number often enough to matter.


@dataclass(frozen=True)
class Instance:
    """`values` holds one matrix for a constant, and one for each member of a family.

    Chance is a sequence of independent draws, each of which picks an atom by `weights`. A random variable holds a
    matrix for each atom (member by member) and looks at the first draw. An iid family holds one for each atom, and its
    j-th member looks at the j-th draw.
    """

    integers: Mapping[Symbol, int]
    values: Mapping[Symbol, Sequence[Matrix]] = field(default_factory=dict)
    weights: Sequence[Number] = (ONE,)
    turns: Mapping[Space, Matrix] = field(default_factory=dict)


class Run:
    """What all the scopes on one instance share. `proposer` proposes points for an optimum, and is not trusted."""

    def __init__(self, instance: Instance, optima: Mapping[Term, Term], proposer: Proposer | None) -> None:
        self.instance, self.proved_optima, self.proposer = instance, optima, proposer
        self.bases = Bases(instance.turns)
        self.misuses: list[tuple[Term, str]] = []  # an argument, and the property that it lacks
        self.doubts = 0  # optima that were not shown to be attained
        self.unattained: list[Term] = []
        self.matches: set[str] = set()  # how printed numbers matched
        self.printed: list[tuple[Scope, Term]] = []  # each `~=` with a vector that has matched so far,
        self.signs: frozenset[Column] = frozenset()  # and reversals of vectors under which they all do
        self.signs_are_taken = False  # the vectors also stand outside `~=`, where nothing reverses them

    @property
    def faults(self) -> Faults:
        """How many there are so far. They count against a claim only where its hypotheses hold."""
        return len(self.misuses), len(self.unattained)


class Scope:
    """A term is evaluated, once, in the outermost scope that fixes everything that it depends on."""

    __slots__ = (
        *("run", "parent", "integers", "values", "outcome", "level", "flips", "chosen"),
        *("_bound", "_changes", "_known", "optima"),
    )
    run: Run
    parent: Scope | None
    integers: Mapping[Symbol, int]
    values: Mapping[Symbol, Sequence[Matrix]]
    outcome: tuple[int, ...] | None
    level: int  # of derivatives
    flips: frozenset[Column]  # chosen vectors whose signs are reversed
    chosen: dict[Column, Term]  # the vectors used so far, with the matrices that they belong to
    optima: dict[Term, Optimum]
    _bound: Iterable[Symbol]
    _changes: str
    _known: dict[Term, Matrix]

    @staticmethod
    def on(instance: Instance, optima: Mapping[Term, Term] | None = None, proposer: Proposer | None = None) -> Scope:
        self = Scope()
        self.run, self.parent = Run(instance, optima or {}, proposer), None
        self.integers, self.values = instance.integers, instance.values
        self.outcome, self.level, self.flips, self.chosen = None, 0, frozenset(), {}
        self._known, self.optima = {}, {}
        return self

    def _child(self, bound: Iterable[Symbol] = (), changes: str = "") -> Scope:
        spend()
        child = Scope()
        child.run, child.parent, child.integers, child.values = self.run, self, self.integers, self.values
        child.outcome, child.level, child.flips, child.chosen = self.outcome, self.level, self.flips, self.chosen
        child._bound, child._changes, child._known, child.optima = bound, changes, {}, {}
        return child

    def with_integer(self, symbol: Symbol, value: int) -> Scope:
        child = self._child((symbol,))
        child.integers = {**self.integers, symbol: value}
        return child

    def with_values(self, values: Mapping[Symbol, Sequence[Matrix]], level: int = 0) -> Scope:
        child = self._child(values)
        child.values, child.level = {**self.values, **values}, max(level, self.level)
        return child

    def with_flips(self, flips: frozenset[Column]) -> Scope:
        child = self._child(changes="vectors")
        child.flips, child.chosen = flips, {}
        return child

    def home(self, term: Term) -> Scope:
        scope = self
        while scope.parent is not None and term.free.isdisjoint(scope._bound):
            if scope._changes and (term.is_random if scope._changes == "outcome" else not term.ops.isdisjoint(VECTORS)):
                break
            scope = scope.parent
        return scope

    def value(self, term: Term) -> Matrix:
        scope = self if self.parent is None else self.home(term)
        if (found := scope._known.get(term)) is None:
            found = scope._known[term] = RULES[term.op](scope, term)
            if term.depth > _DEEP or len(found.entries) > 1000:
                spend()
                check_size(found.height, MAX_BITS)
                check_size(found.height * len(found.entries), 1000 * MAX_BITS)
        return found

    def truth(self, statement: Term) -> Truth:
        return truth(self, statement)

    def retract(self, faults: Faults) -> None:
        """Forget the faults after these, and the values, as they may rest on a stand-in."""
        del self.run.misuses[faults[0] :], self.run.unattained[faults[1] :]
        scope: Scope | None = self
        while scope is not None:
            scope._known.clear()
            scope.optima.clear()
            scope = scope.parent

    def number(self, term: Term) -> Number:
        return self.value(term).entries[0]

    def size(self, size: Size) -> int:
        return size.value(self.integers.__getitem__) if size.constant is None else size.constant

    def integer(self, term: Term) -> int:
        assert term.size is not None
        return self.size(term.size)

    def extent(self, shape: Shape) -> tuple[int, int]:
        return self.size(shape[0]), self.size(shape[1])

    def indices(self, symbol: Symbol) -> range:
        """Of an index, or of a family's members."""
        assert symbol.bounds is not None
        return _range(*self.extent(symbol.bounds))

    def each(self, term: Term) -> Iterator[Scope]:
        """A scope for each index of a sum or its like."""
        for index in _range(self.integer(term.args[1]), self.integer(term.args[2])):
            yield self.with_integer(term.bound[0], index)

    def outcomes(self, *terms: Term) -> list[tuple[Number, Scope]]:
        """With their probabilities. A term that is not random has one."""
        if not any(term.is_random for term in terms):
            return [(ONE, self)]
        weights = self.run.instance.weights
        draws = max([1] + [len(self.indices(s)) for term in terms for s in term.free if s.kind == "iid"])
        check_size(len(weights) ** min(draws, 64), MAX_OUTCOMES)
        found = []
        for outcome in product(range(len(weights)), repeat=draws):
            child = self._child(changes="outcome")
            child.outcome = outcome
            found.append((prod(weights[atom] for atom in outcome), child))
        return found

    def place(self, term: Term) -> int:
        """Where the value of a variable or a member stands among those of its symbol."""
        symbol, member = term.symbol, 0
        if term.op == "member":
            members = self.indices(symbol)
            require(self.integer(term.args[0]) in members, "an index is out of range")
            member = self.integer(term.args[0]) - members.start
        if not symbol.is_random:
            return member
        if self.outcome is None:
            raise Unsure("a random variable has no single value")
        return (
            self.outcome[member] if symbol.kind == "iid" else member * len(self.run.instance.weights) + self.outcome[0]
        )

    def lookup(self, term: Term) -> Matrix:
        return (
            scalar(ONE * self.integers[term.symbol])
            if term.symbol.is_integer
            else self.values[term.symbol][self.place(term)]
        )


def _range(first: int, last: int) -> range:
    require(last >= first - 1, "a range ends before it starts")
    check_size(last - first)
    return range(first, last + 1)
