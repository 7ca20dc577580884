"""When two terms differ only in ways that need no step, or in one way that has a name."""

from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cache

from symcheck.explain.products import BRACKET, OPEN, Product, inverted, letters, mirrored, summands
from symcheck.explain.setting import Setting
from symcheck.explain.wording import CYCLIC, SCALAR_TRANSPOSE, TRACE_TRANSPOSE
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var

LAWS = (SCALAR_TRANSPOSE, CYCLIC, TRACE_TRANSPOSE)


class Likeness:
    """Keys that ignore the order of terms and of scalars, and what the given laws allow."""

    def __init__(self, setting: Setting, laws: Sequence[str] = ()) -> None:
        self.setting, self.laws = setting, tuple(laws)
        self.key, self._atom = cache(self._key), cache(self._atom_key)

    def _key(self, term: Term) -> frozenset[tuple[Hashable, Fraction]]:
        found: dict[Hashable, Fraction] = {}
        for product in summands(term.args[0] if term.data == BRACKET else term):
            key = self.product(product)
            found[key] = found.get(key, 0) + product.coefficient
        return frozenset(pair for pair in found.items() if pair[1])

    def product(self, product: Product) -> Hashable:
        top, bottom = (
            frozenset(Counter(map(self._atom, part)).items()) for part in (product.scalars, product.divisors)
        )
        return top, self._word(product.word), bottom

    def _word(self, word: Sequence[Term]) -> tuple[Hashable, ...]:
        return tuple(map(self._atom, word))

    def _readings(self, word: Sequence[Term], law: str) -> list[tuple[Hashable, ...]]:
        def plain(letter: Term) -> Term:
            symmetric = letter.op == "transpose" and self.setting.value(letter) == self.setting.value(letter.args[0])
            return letter.args[0] if symmetric else letter

        return (
            [self._word(list(map(plain, way))) for way in (word, mirrored(word))]
            if law in self.laws
            else [self._word(word)]
        )

    def _atom_key(self, atom: Term) -> Hashable:
        if atom.op in ("add", "sub"):
            return self.key(atom)
        if atom.data == BRACKET:
            return self.key(atom.args[0])
        if atom.op == "mul":
            return frozenset(self._readings(letters(atom), SCALAR_TRANSPOSE))
        if atom.op == "tr" and len(inner := summands(atom.args[0])) == 1 and inner[0].word:
            words = self._readings(inner[0].word, TRACE_TRANSPOSE)
            turns = range(len(inner[0].word) if CYCLIC in self.laws else 1)
            return (
                "tr",
                self.key(inner[0].factor.term),
                frozenset(word[at:] + word[:at] for word in words for at in turns),
            )
        if atom.op in ("sum", "prod"):
            index = Symbol("#", kind="integer").fresh(atom.free)
            return (
                atom.op,
                self.key(substitute(atom.args[0], {atom.bound[0]: var(index)})),
                atom.args[1].size,
                atom.args[2].size,
            )
        if base := inverted(atom):
            return "inv", self.setting.value(base)
        if atom.op in ("var", "def", "member", "grad", "diff"):
            return atom
        if atom.op in OPEN and atom.op != "part":
            return atom.op, atom.data, tuple(map(self.key, atom.args))
        return atom.op, atom.data, tuple(map(self.setting.value, atom.args))

    def collected(self, products: Sequence[Product]) -> list[Product]:
        found: dict[Hashable, Product] = {}
        for product in products:
            key = self.product(product)
            old = found.get(key)
            found[key] = old._replace(coefficient=old.coefficient + product.coefficient) if old else product
        return [product for product in found.values() if product.coefficient]
