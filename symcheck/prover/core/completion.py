"""New equations from the overlaps of rules, lightest first: a bounded non-commutative Buchberger procedure."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import Any

from symcheck.kernel import products
from symcheck.kernel.polynomials import Atom, Poly, Scalars, Unsupported, Word, merge
from symcheck.prover.core.equations import UNIT, Equation, Placed, beside
from symcheck.prover.core.rewriting import Rewriter, Rule, inverted
from symcheck.terms.symbols import ONE, SCALAR


def _common_multiple(a: Scalars, b: Scalars) -> Scalars:
    have = dict(a)
    return merge(a, tuple((atom, exponent - have.get(atom, 0)) for atom, exponent in b if exponent > have.get(atom, 0)))


class Completion:
    def __init__(self, rewriter: Rewriter, parent: Completion | None = None) -> None:
        self._rewriter = rewriter
        self._paired: dict[Equation, Rule] = dict(parent._paired) if parent else {}
        self._probed: set[tuple[Equation, Poly]] = set(parent._probed) if parent else set()
        self._queue: list[tuple[Any, int, Placed, tuple[Rule, ...]]] = list(parent._queue) if parent else []
        self._count: int = parent._count if parent else 0

    def advance(self, longest: int) -> bool:
        """Resolve the next overlap that has at most `longest` factors. False if there is none."""
        rules = self._rewriter.rules
        live = {rule.equation for rule in rules}
        for rule in rules:
            if rule.equation not in self._paired:
                self._paired = {equation: old for equation, old in self._paired.items() if equation in live}
                self._paired[rule.equation] = rule
                self._enqueue(rule)
        while self._queue and self._queue[0][0][0] <= longest:
            _, _, placed, parents = heappop(self._queue)
            if all(parent.equation in live for parent in parents):
                try:
                    self._resolve(placed)
                except Unsupported:
                    continue
                return True
        return False

    def _enqueue(self, new: Rule) -> None:
        found = [(placed, size, old) for old in self._paired.values() for placed, size in self._overlaps(new, old)]
        found += [
            (placed, size, old)
            for old in self._paired.values()
            if old is not new
            for placed, size in self._overlaps(old, new)
        ]
        shape = new.equation.poly.shape
        if shape[0] is shape[1] is not ONE and len(new.word) > 1:
            found.append((Placed(new.equation, outer="tr"), len(new.word) + 1, new))
        if new.word and len(new.equation.poly.terms) == 1:  # what vanishes has no norm
            turned = products.transpose(self._rewriter.nf, products.spell(new.word))
            found.append((Placed(new.equation, left=turned, outer="tr"), len(new.word) + 1, new))
        squared = [atom for atom, _ in new.scalars if atom.op in products.SQUARED]
        found += [(Placed(new.equation, Poly.of(atom)), len(new.word) + 2, new) for atom in squared]
        for placed, size, old in found:
            self._count += 1
            cost = len(new.equation.poly.terms) + len(old.equation.poly.terms)
            heappush(self._queue, ((size + cost // 6, cost), self._count, placed, (new, old)))

    def _overlaps(self, a: Rule, b: Rule) -> Iterator[tuple[Placed, int]]:
        """`a`, placed so that its leading monomial can also be rewritten by `b`."""
        both = _common_multiple(a.scalars, b.scalars)
        factor, degree = products.scalar(merge(both, inverted(a.scalars))), sum(exponent for _, exponent in both)
        for length in range(1, min(len(a.word), len(b.word)) + 1):
            contained = length in (len(a.word), len(b.word))
            if a.word[-length:] == b.word[:length] and (not contained or (a is not b and both)):
                yield (
                    Placed(a.equation, factor, UNIT, beside(b.word[length:])),
                    len(a.word) + len(b.word) - length + degree,
                )
        if not b.word and a is not b and not dict(a.scalars).keys().isdisjoint(dict(b.scalars)):
            if a.word or b.equation.poly.shape == SCALAR:
                yield Placed(a.equation, factor), len(a.word) + degree
        elif not b.word and a.word:  # the word reaches into a trace of b, once that is multiplied out
            for atom, _ in b.scalars:
                if atom.op == "trace" and b.equation.poly.shape == SCALAR and a.scalars and _holds(atom, a.word):
                    yield Placed(b.equation, products.scalar(merge(both, inverted(b.scalars)))), len(atom.args) + degree

    def _resolve(self, placed: Placed) -> None:
        rewriter = self._rewriter
        equation = rewriter.algebra.derived(placed)
        if not equation.poly.terms:
            return
        lead = rewriter.order.lead(equation.poly)
        for other, value in list(rewriter.steps(lead, equation.poly))[:4]:
            factor = equation.poly.terms[lead]
            difference = equation.poly - value.times(factor)
            if difference.terms:
                undone = other._replace(factor=other.factor.times(-factor))
                rewriter.add(rewriter.algebra.equation(difference, [placed, undone]))
        rewriter.add(equation)

    def probe(self, letters: list[Poly]) -> None:
        """Multiply rules by those of the given letters with which their leading words simplify by themselves."""
        rewriter, nf = self._rewriter, self._rewriter.nf
        for rule in list(rewriter.rules):
            for letter in (letter for letter in letters if letter.constant is None):
                if not rule.word or (rule.equation, letter) in self._probed:
                    continue
                self._probed.add((rule.equation, letter))
                endless = rule.word[-1].op == "diag" == next(letter.atoms()).op and len(rule.equation.poly.terms) > 1
                if rule.word[-1].shape[1] is letter.shape[0] is not ONE and not endless:
                    longer = rule.word + tuple(letter.atoms())
                    result = products.multiply(nf, products.spell(rule.word), letter)
                    closed = rule.word[0].shape[0] is ONE and letter.shape[1] is ONE
                    plain = (
                        len(result.terms) == 1 and [len(x.args) for x in result.atoms()] == [len(longer)]
                        if closed
                        else result == products.spell(longer)
                    )
                    if not plain:
                        rewriter.add(rewriter.algebra.derived(Placed(rule.equation, right=letter)))


def _holds(trace: Atom, word: Word) -> bool:
    return any(trace.args[i : i + len(word)] == word for i in range(len(trace.args)))
