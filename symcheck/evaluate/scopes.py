"""An instance gives the symbols values, and a scope evaluates terms on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod
from random import Random

from flint import fmpq

from symcheck.evaluate.chance import noise
from symcheck.evaluate.chance.values import value as noisy_value
from symcheck.evaluate.limits import MAX_BITS, MAX_OUTCOMES, Unsure, check_size, require, spend
from symcheck.evaluate.matrices import Matrix, scalar
from symcheck.evaluate.operators import RULES
from symcheck.evaluate.optima import Optimum, Point
from symcheck.evaluate.reals import ONE, Number
from symcheck.evaluate.scalars import Dual
from symcheck.evaluate.spectra import CHOSEN, Bases, Space
from symcheck.evaluate.statements import truth
from symcheck.evaluate.truths import Truth
from symcheck.terms.symbols import Shape, Size, Symbol
from symcheck.terms.term import Term

Column = tuple[Space, int]
Faults = tuple[int, int]
Proposer = Callable[["Scope", Term, Point | None], Iterable[Point]]
Table = dict[tuple[int, ...], Matrix]  # a value for each outcome
PER_DRAW = 1000  # Normal variable `k` of draw `j` has the number `j * PER_DRAW + k`.
_POINTS = ((1, 2, -1, -2), (1, -1, 3, -3), (10, -10, 1), (fmpq(1, 10), fmpq(-1, 10)), (1000, -1000, fmpq(1, 1000)))
_DEEP = 8  # Only deeper terms can square a number often enough to matter.


@dataclass(frozen=True)
class Instance:
    """`values` holds one matrix for a constant, and one for each member of a family.

    Chance is a sequence of independent draws, each of which picks an atom by `weights`. A random variable holds a
    matrix for each atom (member by member) and looks at the first draw. An iid family holds one for each atom, and its
    j-th member looks at the j-th draw. Each draw also has standard normal variables of its own. With `has_normals`, the
    entries of random values may be polynomials in them. An unknown function holds its coefficients.
    """

    integers: Mapping[Symbol, int]
    values: Mapping[Symbol, Sequence[Matrix]] = field(default_factory=dict)
    weights: Sequence[Number] = (ONE,)
    turns: Mapping[Space, Matrix] = field(default_factory=dict)
    has_normals: bool = False


class Run:
    """What all the scopes on one instance share. `proposer` proposes points for an optimum, and is not trusted."""

    def __init__(self, instance: Instance, optima: Mapping[Term, Term], proposer: Proposer | None) -> None:
        self.instance, self.proved_optima, self.proposer = instance, optima, proposer
        self.bases = Bases(instance.turns)
        self.misuses: list[tuple[Term, str]] = []  # an argument, and the property that it lacks
        self.tables: dict[tuple[Scope, Term], Table] = {}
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
        *("run", "parent", "integers", "values", "outcome", "point", "level", "flips", "chosen"),
        *("_bound", "_changes", "_known", "optima"),
    )
    run: Run
    parent: Scope | None
    integers: Mapping[Symbol, int]
    values: Mapping[Symbol, Sequence[Matrix]]
    outcome: tuple[int, ...] | None
    point: Mapping[int, Number] | None  # values of the normal variables; else they stay variables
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
        self.point, self._known, self.optima = None, {}, {}
        return self

    def _child(self, bound: Iterable[Symbol] = (), changes: str = "") -> Scope:
        spend()
        child = Scope()
        child.run, child.parent, child.integers, child.values = self.run, self, self.integers, self.values
        child.outcome, child.level, child.flips, child.chosen = self.outcome, self.level, self.flips, self.chosen
        child._bound, child._changes, child._known, child.optima = bound, changes, {}, {}
        child.point = self.point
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
            if scope._changes and (term.is_random if scope._changes == "outcome" else not term.ops.isdisjoint(CHOSEN)):
                break
            scope = scope.parent
        return scope

    def value(self, term: Term) -> Matrix:
        scope = self if self.parent is None else self.home(term)
        if (found := scope._known.get(term)) is None:
            if term.is_random and scope.is_noisy(term):
                found = scope._known[term] = noisy_value(scope, term) or RULES[term.op](scope, term)
                return found
            found = scope._known[term] = RULES[term.op](scope, term)
            if term.depth > _DEEP or len(found.entries) > 1000:
                spend()
                check_size(height := found.height, MAX_BITS)
                check_size(height * len(found.entries), 1000 * MAX_BITS)
        return found

    def is_noisy(self, term: Term) -> bool:
        """Whether its value may hold normal variables."""
        return term.is_random and self.point is None and self.run.instance.has_normals

    def table(self, term: Term, compute: Callable[[Scope, Term], Table]) -> Table:
        """Of a term that is worked out for all outcomes at once."""
        key = (self.home(Term("E", term)), term)
        if key not in self.run.tables:
            self.run.tables[key] = compute(*key)
        return self.run.tables[key]

    def truth(self, statement: Term, hasty: bool = False) -> Truth:
        return truth(self, statement, hasty)

    def retract(self, faults: Faults) -> None:
        """Forget the faults after these, and the values, as they may rest on a stand-in."""
        del self.run.misuses[faults[0] :], self.run.unattained[faults[1] :]
        self.run.tables.clear()
        scope: Scope | None = self
        while scope is not None:
            scope._known.clear()
            scope.optima.clear()
            scope = scope.parent

    def number(self, term: Term) -> Number:
        return self.value(term).entries[0]

    def size(self, size: Size) -> int:
        if size.constant is not None:
            return size.constant
        return self.integers[size.symbol] if size.symbol else size.value(self.integers.__getitem__)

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
        everything = product(range(len(weights)), repeat=draws)
        return [(prod(weights[atom] for atom in outcome), self.at(outcome)) for outcome in everything]

    def at(self, outcome: tuple[int, ...]) -> Scope:
        child = self._child(changes="outcome")
        child.outcome, child.point = outcome, None
        return child

    def points(self, statement: Term) -> Iterator[Scope]:
        """Some outcomes with values for the normal variables. Each is a dual number, so a sign is also that nearby."""
        if not statement.is_random or not self.run.instance.has_normals:
            return
        random, outcomes = Random(0), self.outcomes(statement)
        for choices in _POINTS * 3:
            child = self.at(random.choice(outcomes)[1].outcome or ())
            child.level += 1
            child.point = defaultdict(partial(_nearby, child.level, random, choices))
            yield child

    def at_point(self, a: Matrix) -> Matrix:
        return a if self.point is None else a.like(noise.substituted(x, self.point.__getitem__) for x in a.entries)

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
        symbol = term.symbol
        if symbol.kind == "real" and term.op == "var":
            return self.values[symbol][0]
        if symbol.is_integer:
            return scalar(ONE * self.integers[symbol])
        found = self.values[symbol][self.place(term)]
        if symbol.kind == "iid" and self.run.instance.has_normals:
            shift = PER_DRAW * (self.integer(term.args[0]) - self.indices(symbol).start)
            found = found.like(noise.substituted(x, lambda k: noise.normal(k + shift)) for x in found.entries)
        return self.at_point(found) if symbol.is_random else found


def _nearby(level: int, random: Random, choices: Sequence[Number]) -> Number:
    return Dual(level, ONE * random.choice(choices), ONE)


def _range(first: int, last: int) -> range:
    require(last >= first - 1, "a range ends before it starts")
    check_size(last - first)
    return range(first, last + 1)
