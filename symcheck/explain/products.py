"""Terms as sums of products, in the order in which they were written. Brackets stay shut."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from symcheck.terms.arithmetic import added, flipped, multiplied, unless_one
from symcheck.terms.shapes import BINDERS, Label
from symcheck.terms.symbols import ONE, SCALAR, Shape
from symcheck.terms.term import Term, identity, number

SUMS = ("add", "sub")
LINEAR = frozenset((*SUMS, "neg", "mul", "div", "pow", "transpose", "tr", "sum", "E", "block"))
OPEN = LINEAR | {
    "norm",
    "sqrt",
    "abs",
    "dot",
    "Var",
    "Cov",
    "part",
    "kron",
    "prod",
}  # the arguments of the others are left as written
_TURNED = {"ge": "le", "gt": "lt"}
MOST_REPEATS = 4
BRACKET = Label("()")  # of a nameless definition, which keeps a bracket such as `x_i - m` in one piece


class Product(NamedTuple):
    """An inner product such as `x' A y` is one of the scalars. The empty word is the identity."""

    shape: Shape
    coefficient: Fraction = Fraction(1)
    scalars: tuple[Term, ...] = ()
    word: tuple[Term, ...] = ()
    divisors: tuple[Term, ...] = ()

    def scaled(self, factor: Fraction | int) -> Product:
        return self._replace(coefficient=self.coefficient * factor)

    def times(self, other: Product) -> Product:
        if self.shape == SCALAR:
            shape = other.shape
        else:
            shape = self.shape if other.shape == SCALAR else (self.shape[0], other.shape[1])
        word, closed = list(self.word + other.word), []
        if self.word and other.word and shape[0] is ONE and shape[1] is ONE:
            word, closed = [], [multiplied(word)]
        elif (start := _first(word, 0, 0)) is not None and (end := _first(word, 1, start)) is not None:
            closed, word[start : end + 1] = [multiplied(word[start : end + 1])], []
        scalars, divisors = [*self.scalars, *closed, *other.scalars], []
        for divisor in self.divisors + other.divisors:
            if divisor in scalars:
                scalars.remove(divisor)
            else:
                divisors.append(divisor)
        return Product(shape, self.coefficient * other.coefficient, tuple(scalars), tuple(word), tuple(divisors))

    @property
    def factor(self) -> Product:
        """All but the word."""
        return self._replace(shape=SCALAR, word=())

    @property
    def term(self) -> Term:
        plain, inner = [], []
        for scalar, count in Counter(self.scalars).items():
            if scalar.op == "mul" and count == 1:
                inner.append(scalar)
            else:
                plain.append(_power(scalar, count))
        plain.sort(key=lambda scalar: (scalar.op in ("sum", "E"), scalar.size is None))
        word = list(self.word) if self.word or self.shape == SCALAR else [identity(self.shape[0])]
        spelled = [letter for scalar in inner for letter in letters(scalar)]
        rest = word + spelled if self.shape[1] is ONE else spelled + word if self.shape[0] is ONE else inner + word
        if (word or inner[1:]) and any(letters(x)[0] is flipped(letters(x)[-1]) for x in inner):
            rest = inner + word  # a quadratic form keeps its brackets
        top, bottom = abs(self.coefficient.numerator), self.coefficient.denominator
        result = multiplied(unless_one(top) + plain + rest)
        below = unless_one(bottom) + [_power(*pair) for pair in Counter(self.divisors).items()]
        result = result / multiplied(below) if below else result
        return -result if self.coefficient < 0 else result


def _first(word: Sequence[Term], side: int, start: int) -> int | None:
    return next((at for at in range(start, len(word)) if word[at].shape[side] is ONE), None)


def _power(base: Term, count: int) -> Term:
    return base if count == 1 else Term("pow", base, number(count))


def letters(scalar: Term) -> tuple[Term, ...]:
    return (*letters(scalar.args[0]), scalar.args[1]) if scalar.op == "mul" else (scalar,)


def exponent(term: Term) -> int | None:
    size = term.args[1].size if term.op == "pow" else None
    return size.constant if size else None


def inverted(term: Term) -> Term | None:
    """What this is the inverse of."""
    return term.args[0] if term.op == "inv" or exponent(term) == -1 else None


@lru_cache(maxsize=16384)
def product_of(term: Term) -> Product:
    match term.op:
        case "num":
            return Product(term.shape, Fraction(term.digits))
        case "zeros" | "identity":
            return Product(term.shape, Fraction(1 if term.op == "identity" else 0))
        case "neg":
            return product_of(term.args[0]).scaled(-1)
        case "mul":
            return product_of(term.args[0]).times(product_of(term.args[1]))
        case "div" if (below := product_of(term.args[1])).coefficient:
            return product_of(term.args[0]).times(
                Product(SCALAR, 1 / below.coefficient, below.divisors, (), below.scalars)
            )
        case "pow" if (count := exponent(term)) is not None and 0 <= count <= (
            MOST_REPEATS if term.shape == SCALAR else 1
        ):
            return joined([term.args[0]] * count, term.shape)
        case "transpose" if term.shape == SCALAR and term.args[0].op != "mul":
            return product_of(term.args[0])
        case "transpose" if term.args[0].op in ("transpose", "identity", "zeros", "num"):
            inner = term.args[0]
            return (
                product_of(inner.args[0]) if inner.op == "transpose" else product_of(inner)._replace(shape=term.shape)
            )
    return Product(SCALAR, scalars=(term,)) if term.shape == SCALAR else Product(term.shape, word=(term,))


def joined(factors: Iterable[Term], shape: Shape = SCALAR) -> Product:
    result = Product(shape)
    for factor in factors:
        result = result.times(product_of(factor))
    return result


def summands(term: Term) -> list[Product]:
    if term.op == "add":
        return summands(term.args[0]) + summands(term.args[1])
    if term.op == "sub":
        return summands(term.args[0]) + summands(-term.args[1])
    product = product_of(term)
    only = (*product.scalars, *product.word)
    if (
        product.coefficient == 1
        and not product.divisors
        and len(only) == 1
        and only[0].op in SUMS
        and only[0].shape == term.shape
    ):
        return summands(only[0])
    return [product] if product.coefficient else []


def total(products: Iterable[Product], shape: Shape) -> Term:
    return added([product.term for product in products if product.coefficient], shape)


def mirrored(word: Sequence[Term]) -> list[Term]:
    return [flipped(letter) for letter in reversed(word)]


def transposed(product: Product) -> Product:
    return product._replace(shape=product.shape[::-1], word=tuple(mirrored(product.word)))


def _entering(term: Term, visit: Callable[[Term], Term]) -> Term:
    """Indices, ranges and exponents stay as they are."""
    count = 1 if term.op in ("sum", "prod", "pow", "part") else len(term.args)
    return term.with_args((*map(visit, term.args[:count]), *term.args[count:]))


def on_nodes(term: Term, change: Callable[[Term], Term | None], within: Collection[str] = OPEN) -> Term:
    """Change each node, the inner ones first."""
    if term.op in within and inverted(term) is None:
        term = _entering(term, lambda arg: on_nodes(arg, change, within))
    return change(term) or term


def on_sums(
    term: Term, change: Callable[[list[Product]], list[Product] | None], within: Collection[str] = OPEN
) -> Term:
    """Change each whole sum of products, the inner ones first."""

    def inside(node: Term, in_product: bool) -> Term:
        if node.op not in within or inverted(node):
            return node
        if node.op in SUMS:
            return on_sums(node, change, within) if in_product else _entering(node, lambda arg: inside(arg, False))
        if node.op in ("neg", "mul", "div") or (node.shape == SCALAR and 0 < (exponent(node) or 0) <= MOST_REPEATS):
            return _entering(node, lambda arg: inside(arg, True))
        return _entering(node, lambda arg: on_sums(arg, change, within))

    term = inside(term, False)
    changed = change(summands(term))
    return term if changed is None else total(changed, term.shape)


def on_products(term: Term, change: Callable[[Product], list[Product] | None], within: Collection[str] = OPEN) -> Term:
    def each(products: list[Product]) -> list[Product] | None:
        changed = [change(product) for product in products]
        if all(new is None for new in changed):
            return None
        return [part for old, new in zip(products, changed, strict=True) for part in ([old] if new is None else new)]

    return on_sums(term, each, within)


@lru_cache(maxsize=4096)
def tidy(term: Term) -> Term:
    """Without needless brackets, zeros and ones."""
    return on_sums(term, lambda products: products)


def shown(term: Term) -> Iterable[Term]:
    """The nodes that a reader sees, with repeats: not the bodies of definitions, nor sizes."""
    yield term
    if term.op in ("identity", "zeros", "ones"):
        return
    is_named = term.op == "def" and term.data != BRACKET
    for arg in term.args[1:] if is_named else term.args:
        yield from shown(arg)


@lru_cache(maxsize=16384)
def length(term: Term) -> int:
    """Roughly the number of signs in print."""
    return sum(node.op not in ("mul", "transpose") and node.data != BRACKET for node in shown(term))


@lru_cache(maxsize=4096)
def bracketed(term: Term) -> Term:
    """With each short difference that occurs twice kept in one piece."""
    nodes = Counter(shown(term))
    kept = {
        node
        for node in nodes
        if node.op == "sub" and nodes[node] > 1 and length(node) <= 6 and len(summands(node)) == 2
    }

    def visit(node: Term) -> Term:
        if node in kept:
            return Term("def", node, data=BRACKET)
        return _entering(node, visit) if node.op in OPEN else node

    return visit(term)


@lru_cache(maxsize=4096)
def unbracketed(term: Term) -> Term:
    if term.op == "def":
        return term.args[0] if term.data == BRACKET else term
    return term.with_args(map(unbracketed, term.args)) if "def" in term.ops else term


def factorised(term: Term) -> Term:
    """With the scalars that all the terms of a bracket share taken out of it."""

    def take_out(products: list[Product]) -> list[Product] | None:
        shared = reduce(Counter.__and__, (Counter(part.scalars) for part in products)) if products[1:] else None
        if not shared:
            return None
        rests = (part._replace(scalars=tuple((Counter(part.scalars) - shared).elements())) for part in products)
        return [joined([*shared.elements(), total(rests, products[0].shape)])]

    def lift(node: Term) -> Term | None:
        product = product_of(node.args[0]) if node.op == "transpose" else None
        return transposed(product).term if product and product.scalars else None

    return tidy(on_nodes(on_sums(term, take_out), lift))


def unfolded(term: Term, wanted: Callable[[Term], bool] = lambda node: True) -> Term:
    if "def" not in term.ops:
        return term
    if term.op == "def":
        return unfolded(term.args[0], wanted) if wanted(term) else term
    return term.with_args(unfolded(arg, wanted) for arg in term.args)


def reading(term: Term, bound: tuple[object, ...] = ()) -> Hashable:
    """The same for terms that differ only in names, in the letters of indices or in the direction of a relation."""
    term = unfolded(term)
    if term.op == "var":
        return bound.index(term.symbol) if term.symbol in bound else term
    if term.op in (*BINDERS, "some"):
        return term.op, *(reading(arg, (*bound, *term.bound)) for arg in term.args)
    args = tuple(reading(arg, bound) for arg in term.args)
    if term.op == "norm2":
        return "singval", None, (*args, reading(number(1)))
    if inverted(term):
        return "inv", args[0]
    if term.op in _TURNED:
        return _TURNED[term.op], None, args[::-1]
    return term.op, term.data, frozenset(args) if term.op == "eq" else args


def is_shut(node: Term) -> bool:
    """Whether it is a function whose argument the moves leave alone."""
    return bool(inverted(node)) or (bool(node.operator.spellings) and node.op not in (*OPEN, "grad", "diff"))
