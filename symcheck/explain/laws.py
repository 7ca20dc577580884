"""The laws of algebra as moves. Each applies one law wherever it can, and tells `say` its name."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

from symcheck.explain.products import (
    LINEAR,
    MOST_REPEATS,
    OPEN,
    SUMS,
    Product,
    exponent,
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
from symcheck.explain.wording import EXPAND, ROOT, SCALAR_TRANSPOSE, Reason, definition_of
from symcheck.kernel.definitions import definition
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, integer, number

Say = Callable[[Reason], object]
Move = Callable[[Term, Say], Term]
MOST_TERMS = 16
ROOTS = ("norm", "norm2", "singval", "sqrt", "abs")


def inner_products(term: Term, say: Say) -> Term:
    def squares(product: Product) -> list[Product] | None:
        for side in ("scalars", "divisors"):
            scalars = list(getattr(product, side))
            if norm := next((s for s in scalars if s.op in ROOTS and scalars.count(s) > 1), None):
                a = norm.args[0]
                if norm.op == "sqrt":
                    say(ROOT)
                    square = a
                elif norm.op in ("singval", "norm2"):
                    say(definition_of(norm))
                    square = Term("eigval", flipped(a) * a, norm.args[1] if norm.args[1:] else number(1))
                elif a.shape == SCALAR:
                    say("squaring drops the sign")
                    square = a * a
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


def over_the_norm(term: Term, say: Say) -> Term:
    """`x' x / norm(x)` becomes `norm(x)`."""

    def cancel(product: Product) -> list[Product] | None:
        for norm in (x for x in product.divisors if x.op == "norm" and x.args[0].shape[1] is ONE):
            if (square := flipped(norm.args[0]) * norm.args[0]) in product.scalars:
                say(("since ", Term("eq", square, Term("pow", norm, number(2)))))
                return [product.times(product_of(norm * norm / square))]
        return None

    return on_products(term, cancel)


def unfolding(*ops: str) -> Move:
    def move(term: Term, say: Say) -> Term:
        def unfold(node: Term) -> Term | None:
            if node.op not in ops:
                return None
            say(definition_of(node))
            return definition(node)

        return on_nodes(term, unfold, OPEN | {"log"})

    return move


def complements(term: Term, say: Say) -> Term:
    def change(node: Term) -> Term | None:
        space = node.args[0] if node.op in ("proj", "dim") else node
        if node.op == "dim" and space.op in ("null", "range"):
            say("by the rank-nullity theorem" if space.op == "null" else "the rank is the dimension of the range")
            rank = Term("rank", space.args[0])
            return integer(space.shape[0]) - rank if space.op == "null" else rank
        if space is node or space.op not in ("perp", "null"):
            return None
        say(
            "the orthogonal complement takes the rest"
            if space.op == "perp"
            else "the null space complements the row space"
        )
        other = Term(node.op, space.args[0] if space.op == "perp" else Term("range", flipped(space.args[0])))
        return (identity(space.shape[0]) if node.op == "proj" else integer(space.shape[0])) - other

    return on_nodes(term, change)


def powers(term: Term, say: Say) -> Term:
    def split(node: Term) -> Term | None:
        size = node.args[1].size if node.op == "pow" else None
        if size is None or size.constant is not None or dict(size.parts).get((), 0) != 1:
            return None
        return Term("pow", node.args[0], integer(size - 1)) * node.args[0]

    say("split off one factor")
    return on_nodes(term, split)


def transpose_of(a: Term) -> Term:
    """With the transposes moved inwards as far as they go."""
    if a.shape == SCALAR:
        return a
    parts = summands(a)
    if a.op in ("sum", "E") and len(product_of(a.args[0]).word) > 1:
        return a.with_args((transpose_of(a.args[0]), *a.args[1:]))
    if a.op == "kron":
        return a.with_args(map(transpose_of, a.args))
    if grid := grid_of(a):
        return block_of([[transpose_of(cell) for cell in column] for column in zip(*grid, strict=True)])
    return total(map(transposed, parts), a.shape[::-1])


def transposes(term: Term, say: Say) -> Term:
    def push(node: Term) -> Term | None:
        a = node.args[0] if node.args else node
        if (base := inverted(node)) and base.op == "transpose":
            say("inverse and transpose commute")
            return node.with_args((base.args[0], *node.args[1:])).T
        if node.op == "transpose" and (base := inverted(a)) and base.op == "mul" and base.shape != SCALAR:
            say("inverse and transpose commute")
            return a.with_args((transpose_of(base), *a.args[1:]))
        if node.op == "E" and a.op == "transpose":
            say("linearity of expectation")
            return Term("E", a.args[0]).T
        if node.op == "sum" and a.op == "transpose":
            say("transpose of a sum")
            return node.with_args((a.args[0], *node.args[1:])).T
        if node.op != "transpose" or (result := transpose_of(a)) is node:
            return None
        kinds = {
            "add": "a sum",
            "sub": "a sum",
            "sum": "a sum",
            "block": "a block matrix",
            "kron": "a Kronecker product",
        }
        kind = (
            "a multiple"
            if a.op in ("mul", "div", "neg") and not product_of(a).word[1:]
            else kinds.get(a.op, "a product")
        )
        say(SCALAR_TRANSPOSE if a.shape == SCALAR else f"transpose of {kind}")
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
                factor = transpose_of(inner)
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
    def opened(product: Product) -> list[Product] | None:
        if (parts := expanded(product)) == [product]:
            return None
        factors = [*(letter for scalar in product.scalars for letter in letters(scalar)), *product.word]
        turned = any(factor.op == "transpose" and factor.args[0].op in ("mul", "div", "neg") for factor in factors)
        is_sum_turned = len(factors) == 1 and factors[0].op == "transpose"
        say(
            "transpose of a product"
            if turned and len(parts) == 1
            else "transpose of a sum"
            if is_sum_turned
            else EXPAND
        )
        return _gathered(parts)

    return on_products(term, opened, LINEAR)


def _gathered(parts: list[Product]) -> list[Product]:
    """The two cross terms of a square are one."""
    found: dict[object, Product] = {}
    facing: dict[Term, Term] = {}
    for scalar in (scalar for part in parts for scalar in part.scalars if len(letters(scalar)) == 2):
        facing.setdefault(scalar, facing.setdefault(multiplied(mirrored(letters(scalar))), scalar))
    for part in parts:
        part = part._replace(scalars=tuple(facing.get(scalar, scalar) for scalar in part.scalars))
        key = frozenset(Counter(part.scalars).items()), part.word, part.divisors, part.coefficient > 0
        found[key] = (
            found[key]._replace(coefficient=found[key].coefficient + part.coefficient) if key in found else part
        )
    return list(found.values())


def factorise(term: Term, say: Say) -> Term:
    """`u' x - u' m` becomes `u' (x - m)`, inside a square or a norm."""

    def change(node: Term) -> Term | None:
        parts = summands(node.args[0]) if node.op == "norm" or exponent(node) == 2 else []
        words = [part.word or letters(part.scalars[0]) for part in parts if len(part.scalars) == (not part.word)]
        if len(parts) != 2 or len(words) != 2 or any(len(word) < 2 or word[0] is not words[0][0] for word in words):
            return None
        rests = (
            Product(SCALAR, part.coefficient, divisors=part.divisors).times(joined(word[1:]))
            for part, word in zip(parts, words, strict=True)
        )
        return node.with_args((words[0][0] * total(rests, SCALAR), *node.args[1:]))

    say("factorise")
    return on_nodes(term, change)


def common_factor(term: Term, say: Say) -> Term:
    """A factor such as `T m - T u` becomes `T (m - u)`, so that `T` can cancel."""

    def shortened(letter: Term) -> list[Term]:
        inner = letter.args[0] if letter.op == "transpose" else letter
        parts = [part for summand in summands(inner) for part in expanded(summand)] if inner.op in SUMS else []
        parts = [part for part in parts if parts.count(part) != parts.count(part.scaled(-1))]
        if len(parts) != 2 or any(len(part.word) < 2 or part.word[0] is not parts[0].word[0] for part in parts):
            return [letter]
        shape = (parts[0].word[1].shape[0], inner.shape[1])
        word = [parts[0].word[0], total((part._replace(shape=shape, word=part.word[1:]) for part in parts), shape)]
        return word if inner is letter else mirrored(word)

    def change(product: Product) -> list[Product] | None:
        words = [*map(letters, product.scalars), product.word]
        new = [[part for letter in word for part in shortened(letter)] for word in words]
        if not any(any(map(inverted, old)) and len(old) < len(word) for old, word in zip(words, new, strict=True)):
            return None
        return [product._replace(scalars=tuple(map(multiplied, new[:-1])), word=tuple(new[-1]))]

    say("factorise")
    return on_products(term, change)


def multiply_out_above(term: Term, say: Say) -> Term:
    """A fraction keeps its one denominator."""
    product = product_of(term)
    kept = [divisor for divisor in product.divisors if divisor.op in SUMS]
    if not kept:
        return term
    rest = product._replace(divisors=tuple(divisor for divisor in product.divisors if divisor not in kept))
    return multiply_out(rest.term, say) / multiplied(kept)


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


def grid_of(term: Term) -> list[Sequence[Term]] | None:
    if term.op != "block":
        return None
    rows: list[Sequence[Term]] = [
        term.args[end - size : end] for size, end in zip(term.row_lengths, accumulate(term.row_lengths), strict=True)
    ]
    return rows if len({tuple(cell.shape[1] for cell in row) for row in rows}) == 1 else None


def block_of(rows: Sequence[Sequence[Term]]) -> Term:
    cells = [cell for row in rows for cell in row]
    return Term("block", *cells, data=tuple(map(len, rows))) if cells[1:] else cells[0]
