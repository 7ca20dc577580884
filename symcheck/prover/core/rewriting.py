"""Equations as rewrite rules: reduction with a record of each step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from heapq import heappop, heappush
from typing import Any, NamedTuple

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Atom, Monomial, Poly, Scalars, Unsupported, Word, merge, nested, whole
from symcheck.prover.core.as_terms import rebuilt, term_of
from symcheck.prover.core.equations import UNIT, Algebra, Equation, Placed, beside
from symcheck.prover.core.ordering import SPECTRAL, Ordering
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term

MOST_STEPS = 4000
MOST_RULE_TERMS = 400
NO_INNER_REWRITING = frozenset(("trace", "sum", "diag", "E", "E_given", "opaque"))


class Rule(NamedTuple):
    equation: Equation
    scalars: Scalars  # what a monomial must hold, beside the word
    word: Word
    decomposes: bool  # it brings in spectral atoms, so it must keep out of their own arguments


Step = tuple[Placed, Poly]  # a placed equation, and its value, in which the monomial has the factor 1


class _Descending:
    """Turns the heap of the standard library into one that gives the largest first."""

    __slots__ = ("key", "monomial")

    def __init__(self, key: Any, monomial: Monomial) -> None:
        self.key, self.monomial = key, monomial

    def __lt__(self, other: _Descending) -> bool:
        return bool(self.key > other.key)


def quotient(scalars: Scalars, divisor: Scalars) -> Scalars | None:
    if not divisor:
        return scalars
    have = dict(scalars)
    if any(have.get(atom, 0) < exponent for atom, exponent in divisor):
        return None
    return merge(scalars, inverted(divisor))


def inverted(scalars: Scalars) -> Scalars:
    return tuple((atom, -exponent) for atom, exponent in scalars)


def _is_quotient(poly: Poly) -> bool:
    return poly.shape == SCALAR and any(atom.op == "pinv" and len(atom.args[0].terms) > 1 for atom in poly.atoms())


@lru_cache(maxsize=4096)
def _kinds(part: Poly | Atom) -> frozenset[tuple[str, frozenset[Symbol]]]:
    """The operator and the symbols of each atom in it, at any depth. Transposing an atom changes neither."""
    inner = part.atoms() if isinstance(part, Poly) else (x for x in part.args if isinstance(x, Poly | Atom))
    return frozenset([] if isinstance(part, Poly) else [(part.op, part.free)]).union(*map(_kinds, inner))


class Rewriter:
    def __init__(self, algebra: Algebra, tick: Callable[[], None], parent: Rewriter | None = None) -> None:
        self.algebra, self.nf, self._tick = algebra, algebra.nf, tick
        self.order: Ordering = parent.order if parent else Ordering(self.nf)
        self.rules: list[Rule] = list(parent.rules) if parent else []
        self.absurd: Equation | None = parent.absurd if parent else None  # a nonzero number that equals zero
        self.version: int = parent.version if parent else 0
        self._index()

    def _index(self) -> None:
        self._by_atom: dict[Atom | None, list[Rule]] = {}
        for rule in self.rules:
            first = rule.word[0] if rule.word else max(rule.scalars, key=lambda pair: pair[0].key, default=(None,))[0]
            self._by_atom.setdefault(first, []).append(rule)
        self._steps: dict[tuple[Monomial, Any, bool], Step | None] = {}
        self._congruences: set[Equation] = set()
        self._inner: dict[tuple[Atom, bool], Equation | None] = {}
        self._reduced: dict[tuple[Poly, bool], tuple[Poly, list[Placed]]] = {}

    def normal(self, poly: Poly) -> Poly:
        return self.reduce(poly)[0]

    def reduce(self, poly: Poly, frozen: bool = False) -> tuple[Poly, list[Placed]]:
        """What is left of `poly`, and the placed equations that make up the difference."""
        if not self.rules:
            return poly, []
        if (found := self._reduced.get((poly, frozen))) is None:
            reducible = any(self._step(monomial, poly, frozen) for monomial in poly.terms)
            found = self._reduced[poly, frozen] = self._reduce(poly, frozen) if reducible else (poly, [])
        return found

    def _reduce(self, poly: Poly, frozen: bool) -> tuple[Poly, list[Placed]]:
        terms = dict(poly.terms)
        record: list[Placed] = []
        heap = sorted(_Descending(self.order.key(m), m) for m in terms)
        while heap:
            monomial = heappop(heap).monomial
            if monomial not in terms or (step := self._step(monomial, poly, frozen)) is None:
                continue
            self._tick()
            if len(record) > MOST_STEPS:
                raise Unsupported("rewriting takes too many steps")
            (placed, value), factor = step, terms[monomial]
            record.append(placed._replace(factor=placed.factor.times(factor)))
            for other, c in value.terms.items():
                if other not in terms:
                    heappush(heap, _Descending(self.order.key(other), other))
                if left := terms.get(other, 0) - factor * c:
                    terms[other] = whole(left)
                else:
                    del terms[other]
        return Poly(poly.shape, terms), record

    def _step(self, monomial: Monomial, within: Poly, frozen: bool) -> Step | None:
        key = (monomial, within.shape, frozen)
        if key not in self._steps:
            self._steps[key] = next(self.steps(monomial, within, frozen), None)
        return self._steps[key]

    def steps(self, monomial: Monomial, within: Poly, frozen: bool = False) -> Iterator[Step]:
        """Every way to rewrite the monomial once."""
        for placed in self._placements(monomial, within, frozen):
            value = placed.value(self.nf)
            if value.shape == within.shape and (factor := value.terms.get(monomial)):
                # The normal form may undo the order, as in a trace that it reads backwards.
                if placed.equation not in self._congruences and self.order.lead(value) != monomial:
                    continue
                inverse = factor if factor in (1, -1) else whole(1 / Fraction(factor))
                yield placed._replace(factor=placed.factor.times(inverse)), value.times(inverse)

    def add_refused(self, poly: Poly) -> None:
        """Where a rule fits a monomial but would make it heavier, that instance becomes a rule the other way."""
        for monomial in self.normal(poly).terms:
            for placed in list(self._placements(monomial, poly, False))[:2]:
                self.add(self.algebra.derived(placed))

    def _rules_at(self, atom: Atom, frozen: bool, inner: bool = True) -> Sequence[Rule]:
        rules = self._by_atom.get(atom, ())
        if frozen:
            rules = [rule for rule in rules if not rule.decomposes]
        if inner and atom.op != "var" and (equation := self._inner_equation(atom, frozen)):
            return [Rule(equation, *next(iter(Poly.of(atom).terms)), False), *rules]
        return rules

    def _placements(self, monomial: Monomial, within: Poly, frozen: bool) -> Iterator[Placed]:
        scalars, word = monomial
        matrix = products.spell(word, within.shape)
        for i, letter in enumerate(word):
            for rule in self._rules_at(letter, frozen):
                end = i + len(rule.word)
                if word[i:end] == rule.word and (rest := quotient(scalars, rule.scalars)) is not None:
                    yield Placed(rule.equation, products.scalar(rest), beside(word[:i]), beside(word[end:]))
        for atom, exponent in scalars:
            if exponent < 0:
                continue
            others = merge(scalars, ((atom, -1),))
            readings = dict.fromkeys([atom.args, self._backwards(atom.args)] if atom.op == "trace" else [])
            # Arguments that are reduced in one reading of a trace need not be so in the other: keep to the nearer.
            nearer = min(
                readings, key=lambda letters: sum(bool(self._inner_equation(x, frozen)) for x in letters), default=()
            )
            for letters, i, letter in ((reading, place, x) for reading in readings for place, x in enumerate(reading)):
                turned, closed = letters[i:] + letters[:i], letters[0].shape[0] is ONE
                for rule in self._rules_at(letter, frozen, inner=letters == nearer):
                    end = len(rule.word)
                    if turned[:end] == rule.word and (rest := quotient(others, rule.scalars)) is not None:
                        factor = Poly(within.shape, {(rest, word): 1})
                        if closed and i + end <= len(letters):
                            yield Placed(rule.equation, factor, beside(letters[:i]), beside(letters[i + end :]))
                        else:
                            yield Placed(rule.equation, factor, UNIT, beside(turned[end:]), "tr")
            for rule in self._rules_at(atom, frozen):
                if (rest := quotient(scalars, rule.scalars)) is None:
                    continue
                if rule.equation.poly.shape == SCALAR:
                    yield Placed(rule.equation, products.scalar(rest), UNIT, UNIT if within.shape == SCALAR else matrix)
                elif rule.equation.poly.shape[0] is within.shape[0]:  # a multiple of the identity
                    yield Placed(rule.equation, products.scalar(rest), UNIT, matrix)

    def _backwards(self, word: Word) -> Word:
        letters = tuple(x for letter in reversed(word) for x in self.nf.flip(letter).atoms())
        return letters if len(letters) == len(word) and all(x.op != "power" for x in word) else word

    def _inner_equation(self, atom: Atom, frozen: bool) -> Equation | None:
        """The atom, less the same with a reduced argument."""
        if atom.op in NO_INNER_REWRITING or not atom.args or not isinstance(atom.args[0], Poly):
            return None
        if (atom, frozen) not in self._inner:
            self._inner[atom, frozen] = None
            for i, arg in enumerate(atom.args):
                if isinstance(arg, Poly) and (found := self.reduce(arg, frozen or atom.op in (*SPECTRAL, "range")))[1]:
                    # Partial fractions would only hide the factors of the argument.
                    if len(found[0].terms) >= len(arg.terms) and all(
                        _is_quotient(one.equation.poly) for one in found[1]
                    ):
                        continue
                    equation = self.replaced_argument(atom, i, found[0], found[1])
                    # A norm may turn its argument round, and so undo the reduction.
                    others = [x for x in equation.poly.atoms() if x.op == atom.op == "norm" and x is not atom]
                    if any(self.reduce(x.args[0], frozen)[1] for x in others):
                        continue
                    self._inner[atom, frozen] = equation
                    self._congruences.add(equation)
                    break
        return self._inner[atom, frozen]

    def replaced_argument(self, atom: Atom, place: int, new: Poly, record: list[Placed]) -> Equation:
        args, algebra = (*atom.args[:place], new, *atom.args[place + 1 :]), self.algebra
        value = functions.apply(self.nf, atom.op, args, atom.shape[::-1] if atom.flipped else atom.shape)
        value = products.transpose(self.nf, value) if atom.flipped else value
        return Equation(
            self.nf.spelled_out(Poly.of(atom) - value),
            lambda: algebra.congruence(
                algebra.step(Term("eq", term_of(atom.args[place]), term_of(new)), record),
                lambda inside: rebuilt(atom, {place: inside}),
            ),
        )

    def reduced(self, equation: Equation) -> Equation:
        poly, record = self.reduce(equation.poly)
        undone = [one._replace(factor=one.factor.times(-1)) for one in record]
        return self.algebra.equation(poly, [Placed(equation), *undone])

    def add(self, equation: Equation) -> list[Rule]:
        """Make a rule of the equation and of its transpose. Returns the new rules."""
        waiting, new = [(equation, True)], []
        while waiting:
            equation, transpose = waiting.pop()
            equation = self.reduced(equation)
            if not equation.poly.terms or len(equation.poly.terms) > MOST_RULE_TERMS:
                continue
            if pieces := self._pieces(equation):
                waiting += [(piece, True) for piece in pieces]
                continue
            if transpose and equation.poly.shape != SCALAR:
                waiting.append((self.algebra.derived(Placed(equation, outer="transpose")), False))
            rule = self._oriented(equation)
            if not rule.word and not rule.scalars:
                if equation.poly.shape != SCALAR:
                    waiting.append((self.algebra.derived(Placed(equation, outer="tr")), False))
                elif len(equation.poly.terms) == 1:
                    self.absurd = rule.equation
                continue
            older, self.rules = self.rules, [rule]
            self._index()
            lead = (*rule.word, *(atom for atom, exponent in rule.scalars if exponent > 0))
            needed = {(atom.op, atom.free) for atom in lead}  # in all that the new rule applies to
            stale = [old for old in older if needed <= _kinds(old.equation.poly) and self._is_stale(old)]
            self.rules = [old for old in older if old not in stale] + [rule]
            self.version += 1
            self._index()
            waiting += [(old.equation, False) for old in stale]
            new.append(rule)
        return new

    def _is_stale(self, rule: Rule) -> bool:
        """Whether the rules apply to its leading monomial, or to the argument of any of its atoms."""
        poly = rule.equation.poly
        atoms = (x for atom in poly.atoms() for x in (atom.args if atom.op == "trace" else (atom,)))
        return bool(self._step((rule.scalars, rule.word), poly, False)) or any(
            self._inner_equation(x, False) for x in atoms
        )

    def _pieces(self, equation: Equation) -> list[Equation]:
        """The rows or the columns of an equation whose size is spelled out, or that is made of blocks."""
        for side, size in enumerate(equation.poly.shape):
            if self.nf.is_spelled_out(size):
                units = [products.basis(self.nf, size, ONE * (i + 1)) for i in range(size.constant or 0)]
                return [
                    self.algebra.derived(
                        Placed(equation, right=e) if side else Placed(equation, left=products.transpose(self.nf, e))
                    )
                    for e in units
                ]
        starts = dict.fromkeys(word[:1] for _, word in equation.poly.terms)
        blocks = [products.spell(start) for start in starts if start and start[0].op == "shift"]
        rows = [products.transpose(self.nf, block) for block in blocks]
        overlaps = (
            (row is own, products.multiply(self.nf, row, block))
            for row in rows
            for own, block in zip(rows, blocks, strict=True)
        )
        if len(blocks) == len(starts) and all(overlap.constant == same for same, overlap in overlaps):
            return [self.algebra.derived(Placed(equation, left=row)) for row in rows]
        return []

    def _oriented(self, equation: Equation) -> Rule:
        poly, key = equation.poly, self.order.key
        scalars, word = lead = self.order.lead(poly)
        # Nonzero symbols divide out, but for those in which the leading coefficient is a sum, as in n - 1.
        alike = [dict(monomial[0]) for monomial in poly.terms if key(monomial)[0] == key(lead)[0]]
        units = dict.fromkeys(atom for term in alike for atom in term if self.nf.is_nonzero(atom))
        shared = (
            merge(((next(iter(units)), 0),), tuple((atom, min(term.get(atom, 0) for term in alike)) for atom in units))
            if units
            else ()
        )
        if shared:
            equation = self.algebra.derived(Placed(equation, products.scalar(inverted(shared))))
        spectral = [
            any(atom.op in SPECTRAL for atom in nested(part.atoms())) for part in (Poly(poly.shape, {lead: 1}), poly)
        ]
        return Rule(equation, merge(scalars, inverted(shared)), word, spectral == [False, True])
