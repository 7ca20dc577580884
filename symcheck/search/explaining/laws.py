"""The laws of algebra as moves. Each applies one law wherever it can, and tells `say` its name."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from symcheck.kernel.definitions import definition
from symcheck.search.explaining.products import (
    LINEAR,
    MOST_REPEATS,
    SUMS,
    Product,
    exponent,
    flipped,
    inverted,
    joined,
    letters,
    mirrored,
    on_nodes,
    on_products,
    product_of,
    summands,
    total,
    transposed,
)
from symcheck.search.explaining.wording import DEFINITION, EXPAND, SCALAR_TRANSPOSE
from symcheck.search.prover.spelling import added, multiplied
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, integer, number

Say = Callable[[str], object]
Move = Callable[[Term, Say], Term]
MOST_TERMS = 16
_STATISTICS = {
    "Var": "the variance",
    "Cov": "the covariance",
    "Corr": "the correlation",
    "cov": "the sample covariance",
    "mean": "the mean",
    "tan": "the tangent",
}


def inner_products(term: Term, say: Say) -> Term:
    def squares(product: Product) -> list[Product] | None:
        for side in ("scalars", "divisors"):
            scalars = list(getattr(product, side))
            if norm := next((s for s in scalars if s.op in ("norm", "sqrt", "abs") and scalars.count(s) > 1), None):
                a = norm.args[0]
                if norm.op == "sqrt":
                    say("the square of a root")
                    square = a
                elif ONE in a.shape:
                    say("a squared length is an inner product")
                    square = flipped(a) * a if a.shape[1] is ONE else a * flipped(a)
                else:
                    say("a squared norm is a trace")
                    square = Term("tr", flipped(a) * a)
                scalars.remove(norm)
                scalars.remove(norm)
                rest = product._replace(**{side: tuple(scalars)})  # type: ignore[arg-type]
                changed = rest.times(product_of(square if side == "scalars" else number(1) / square))
                return squares(changed) or [changed]
        return None

    def dots(node: Term) -> Term | None:
        if node.op == "dot":
            say("the dot product as a matrix product")
            return definition(node)
        return None

    return on_products(on_nodes(term, dots), squares)


def statistics(*ops: str) -> Move:
    def move(term: Term, say: Say) -> Term:
        def unfold(node: Term) -> Term | None:
            if node.op not in ops:
                return None
            say(DEFINITION + _STATISTICS[node.op])
            return definition(node)

        return on_nodes(term, unfold)

    return move


def _transpose(a: Term) -> Term:
    """With the transposes moved inwards as far as they go."""
    if a.shape == SCALAR:
        return a
    parts = summands(a)
    if a.op in ("sum", "E") and len(product_of(a.args[0]).word) > 1:
        return a.with_args((_transpose(a.args[0]), *a.args[1:]))
    if grid := _grid(a):
        return _block([[_transpose(cell) for cell in column] for column in zip(*grid, strict=True)])
    return total(map(transposed, parts), a.shape[::-1])


def transposes(term: Term, say: Say) -> Term:
    def push(node: Term) -> Term | None:
        a = node.args[0] if node.args else node
        if (base := inverted(node)) and base.op == "transpose":
            say("inverse and transpose commute")
            return node.with_args((base.args[0], *node.args[1:])).T
        if node.op == "E" and a.op == "transpose":
            say("linearity of expectation")
            return Term("E", a.args[0]).T
        if node.op == "sum" and a.op == "transpose":
            say("transpose of a sum")
            return node.with_args((a.args[0], *node.args[1:])).T
        if node.op != "transpose" or (result := _transpose(a)) is node:
            return None
        kinds = {"add": "a sum", "sub": "a sum", "sum": "a sum", "block": "a block matrix"}
        say(SCALAR_TRANSPOSE if a.shape == SCALAR else f"transpose of {kinds.get(a.op, 'a product')}")
        return result

    while (pushed := on_nodes(term, push)) is not term:
        term = pushed
    return term


def expanded(product: Product) -> list[Product]:
    """With no brackets left, unless that takes too many terms."""
    found = [Product(SCALAR, product.coefficient, divisors=product.divisors)]
    for factors in (*map(letters, product.scalars), product.word):
        run = [Product(SCALAR)]
        for factor in factors:
            inner = factor.args[0] if factor.op == "transpose" else factor
            if inner is not factor and inner.op in (*SUMS, "mul", "div", "neg"):
                factor = _transpose(inner)
            elif 1 < (count := exponent(factor) or 0) <= MOST_REPEATS:
                factor = multiplied([factor.args[0]] * count)
            elif factor.op not in SUMS:
                run = [left.times(product_of(factor)) for left in run]
                continue
            parts = [part for summand in summands(factor) for part in expanded(summand)]
            run = [left.times(right) for left in run for right in parts]
            if len(run) > MOST_TERMS:
                return [product]
        found = [left.times(right) for left in found for right in run]
        if len(found) > MOST_TERMS:
            return [product]
    return [part._replace(shape=product.shape) for part in found]


def multiply_out(term: Term, say: Say) -> Term:
    say(EXPAND)
    return on_products(term, lambda product: None if (parts := expanded(product)) == [product] else parts, LINEAR)


def _varies(node: Term) -> Callable[[Term], bool]:
    return (lambda part: node.data[0] in part.free) if node.op == "sum" else lambda part: part.is_random


def _constant_ends(word: Sequence[Term], varies: Callable[[Term], bool]) -> tuple[int, int]:
    places = [at for at, letter in enumerate(word) if varies(letter)]
    return (places[0], places[-1] + 1) if places else (0, 0)


def _pulled_out(node: Term, product: Product) -> Term:
    """The sum or expectation of one product, with the constant factors outside."""
    varies = _varies(node)
    if not varies(product.term):
        count = integer((node.args[2] - node.args[1] + number(1)).size or ONE) if node.op == "sum" else number(1)
        return count * product.term
    outer = product.factor._replace(
        scalars=tuple(s for s in product.scalars if not varies(s)),
        divisors=tuple(s for s in product.divisors if not varies(s)),
    )
    inner = [s for s in product.scalars if varies(s)]
    word = list(product.word)
    if word and not any(map(varies, word)):
        outer, word = outer._replace(shape=product.shape, word=product.word), []
    elif not word:
        outer = outer._replace(shape=product.shape)
    for scalar in [s for s in inner if s.op == "mul"]:
        if not word or word[-1].shape[1] is ONE:
            word += letters(scalar)
        elif word[0].shape[0] is ONE:
            word[:0] = letters(scalar)
        else:
            continue
        inner.remove(scalar)
    start, end = _constant_ends(word, varies)
    body = multiplied([*inner, *word[start:end]])
    if below := [s for s in product.divisors if varies(s)]:
        body = body / multiplied(below)
    return outer.term * multiplied([*word[:start], node.with_args((body, *node.args[1:])), *word[end:]])


def linearity(term: Term, say: Say) -> Term:
    def split(node: Term) -> Term | None:
        if node.op not in ("sum", "E", "tr"):
            return None
        parts = summands(node.args[0])
        if node.op == "tr":
            terms = [part.factor.term * _trace(part, say) for part in parts]
        else:
            terms = [_pulled_out(node, part) for part in parts]
        result = total((product for part in terms for product in summands(part)), node.shape)
        if len(parts) == 1 and result.op == node.op and summands(result.args[0]) == parts:
            return None
        if len(parts) != 1 or parts[0].word or node.op != "tr" or parts[0].factor != Product(SCALAR):
            say("linearity of " + {"sum": "the sum", "E": "expectation", "tr": "the trace"}[node.op])
        return result

    return on_nodes(term, split)


def _trace(product: Product, say: Say) -> Term:
    if not product.word:
        say("the trace of the identity" if product.shape != SCALAR else "a scalar is its own trace")
        return integer(product.shape[0])
    return Term("tr", multiplied(product.word))


def trace_inside(term: Term, say: Say) -> Term:
    def enter(node: Term) -> Term | None:
        if node.op != "tr":
            return None
        product = product_of(node.args[0])
        places = [at for at, letter in enumerate(product.word) if letter.op in ("sum", "E")]
        if len(places) != 1:
            return None
        word, outer = list(product.word), product.word[places[0]]
        if any(map(_varies(outer), word)) or len(product_of(outer.args[0]).word) < 2:
            return None
        word[places[0]] = outer.args[0]
        say("linearity of the trace")
        return product.factor.term * outer.with_args((Term("tr", multiplied(word)), *outer.args[1:]))

    return on_nodes(term, enter)


def face_inwards(term: Term, say: Say) -> Term:
    """Under a sum or an expectation, `(a' x)^2` becomes `a' x x' a`, so that the constants can come out."""

    def turned(scalar: Term, varies: Callable[[Term], bool], end: int) -> Term:
        word = letters(scalar)
        return multiplied(mirrored(word)) if not varies(word[end]) and varies(word[-1 - end]) else scalar

    def orient(node: Term) -> Term | None:
        if node.op not in ("sum", "E"):
            return None
        varies, before, after = _varies(node), summands(node.args[0]), []
        for product in before:
            scalars = list(product.scalars)
            places = [at for at, scalar in enumerate(scalars) if scalar.op == "mul" and varies(scalar)]
            ends = (
                [-1, 0]
                if product.shape == SCALAR
                else [0]
                if product.shape[1] is ONE
                else [-1] * (product.shape[0] is ONE)
            )
            if len(places) == len(ends):
                for at, end in zip(places, ends, strict=True):
                    scalars[at] = turned(scalars[at], varies, end)
            after.append(product._replace(scalars=tuple(scalars)))
        return None if after == before else node.with_args((total(after, node.shape), *node.args[1:]))

    say(SCALAR_TRANSPOSE)
    return on_nodes(term, orient)


def bilinearity(term: Term, say: Say) -> Term:
    def pieces(x: Term) -> list[tuple[Term, Term]]:
        """Each random summand as a constant times a random column."""
        found = []
        for product in (part for part in summands(x) if part.term.is_random):
            random = [scalar for scalar in product.scalars if scalar.is_random]
            word = [*product.word, *(letter for scalar in random for letter in letters(scalar))]
            outer = product.factor._replace(scalars=tuple(s for s in product.scalars if not s.is_random)).term
            start, _ = _constant_ends(word, lambda letter: letter.is_random)
            simple = not outer.is_random and start == len(word) - 1
            found.append((multiplied([outer, *word[:start]]), word[start]) if simple else (number(1), product.term))
        return found

    def split(node: Term) -> Term | None:
        if node.op not in ("Var", "Cov"):
            return None
        terms = [
            a * (Term("Var", x) if x is y else Term("Cov", x, y)) * _transpose(b)
            for a, x in pieces(node.args[0])
            for b, y in pieces(node.args[-1])
        ]
        result = total(map(product_of, terms), node.shape)
        return (
            None
            if result.op == node.op and [summands(x) for x in result.args] == [summands(x) for x in node.args]
            else result
        )

    say("covariance is bilinear")
    return on_nodes(term, split)


def inverse_of_product(term: Term, say: Say) -> Term:
    def reverse(node: Term) -> Term | None:
        product = product_of(inverted(node) or node)
        if not inverted(node) or not product.word or any(letter.shape != node.shape for letter in product.word):
            return None
        if len(product.word) == 1 and product.factor == Product(SCALAR) and not inverted(product.word[0]):
            return None
        word = [inverted(letter) or node.with_args((letter, *node.args[1:])) for letter in reversed(product.word)]
        return joined(word).term / product.factor.term

    say("inverse of a product")
    return on_nodes(term, reverse)


def _grid(term: Term) -> list[Sequence[Term]] | None:
    if term.op != "block":
        return None
    rows: list[Sequence[Term]] = [
        term.args[end - size : end] for size, end in zip(term.data, accumulate(term.data), strict=True)
    ]
    return rows if len({tuple(cell.shape[1] for cell in row) for row in rows}) == 1 else None


def _block(rows: Sequence[Sequence[Term]]) -> Term:
    cells = [cell for row in rows for cell in row]
    return Term("block", *cells, data=tuple(map(len, rows))) if cells[1:] else cells[0]


def blocks(term: Term, say: Say) -> Term:
    def multiply(product: Product) -> list[Product] | None:
        word = product.word
        for at in range(len(word) - 1):
            left, right = _grid(word[at]), _grid(word[at + 1])
            if left and right and [cell.shape[1] for cell in left[0]] == [row[0].shape[0] for row in right]:
                say(
                    "multiply the blocks"
                    if any(cell.shape != SCALAR for cell in word[at].args)
                    else "multiply the matrices"
                )
                rows = [
                    [
                        added([a * b for a, b in zip(row, column, strict=True)], SCALAR)
                        for column in zip(*right, strict=True)
                    ]
                    for row in left
                ]
                return [product.factor.times(joined([*word[:at], _block(rows), *word[at + 2 :]]))]
        return None

    return on_products(term, multiply)


def kronecker(term: Term, say: Say) -> Term:
    def mix(product: Product) -> list[Product] | None:
        word = product.word
        for at, (a, b) in enumerate(zip(word, word[1:], strict=False)):
            if (
                a.op == b.op == "kron"
                and a.args[0].shape[1] is b.args[0].shape[0]
                and a.args[1].shape[1] is b.args[1].shape[0]
            ):
                both = Term("kron", a.args[0] * b.args[0], a.args[1] * b.args[1])
                return [product.factor.times(joined([*word[:at], both, *word[at + 2 :]]))]
        return None

    say("the mixed-product rule")
    return on_products(term, mix)
