"""Moves for matrices that are written out in entries or blocks, and for Kronecker products."""

from collections.abc import Sequence

from symcheck.explain.book.entries import written
from symcheck.explain.laws import Say, block_of, grid_of, transpose_of, transposes
from symcheck.explain.products import (
    Product,
    inverted,
    joined,
    letters,
    on_nodes,
    on_products,
    on_sums,
    product_of,
    summands,
    tidy,
    total,
    unfolded,
)
from symcheck.terms.arithmetic import added, flipped, multiplied
from symcheck.terms.entries import new_index
from symcheck.terms.shapes import selection
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, integer, number, var


def blocks(term: Term, say: Say) -> Term:
    def multiply(product: Product) -> list[Product] | None:
        word = product.word
        for at in range(len(word) - 1):
            left, right = grid_of(word[at]), grid_of(word[at + 1])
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
                return [product.factor.times(joined([*word[:at], block_of(rows), *word[at + 2 :]]))]
        return None

    return on_products(term, multiply)


def into_blocks(term: Term, say: Say) -> Term:
    """A combination of matrices that are cut alike is taken entry by entry."""

    def combine(products: list[Product]) -> list[Product] | None:
        if not products or any(len(part.word) != 1 or part.word[0].op != "block" for part in products):
            return None
        matrices = [part.word[0] for part in products]
        if len({(matrix.data, *(cell.shape for cell in matrix.args)) for matrix in matrices}) > 1:
            return None
        cells = (
            added([part.factor.term * cell for part, cell in zip(products, alike, strict=True)], SCALAR)
            for alike in zip(*(matrix.args for matrix in matrices), strict=True)
        )
        return [product_of(matrices[0].with_args(cells))]

    def read(node: Term) -> Term | None:
        if (
            node.op == "part"
            and (grid := grid_of(node.args[0]))
            and all(cell.shape == SCALAR for cell in node.args[0].args)
        ):
            places = [first.constant for first, _ in selection(*node.args)]
            return grid[places[0] - 1][places[1] - 1] if node.shape == SCALAR and places[0] and places[1] else None
        grid = grid_of(node) or [[node]]
        unit = all(
            tidy(cell) is identity(cell.shape[0]) if i == j else not summands(cell)
            for i, row in enumerate(grid)
            for j, cell in enumerate(row)
        )
        return identity(node.shape[0]) if unit and node.shape[0] is node.shape[1] else None

    combined = on_sums(term, combine)
    is_unit = combined.op == "block" and read(combined)
    say("the blocks form an identity matrix" if is_unit else "entry by entry")
    return on_nodes(combined, read)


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

    def unit(node: Term) -> Term | None:
        is_identity = node.op == "kron" and all(arg.op == "identity" for arg in node.args)
        return identity(node.shape[0]) if is_identity else None

    mixed = on_products(term, mix)
    say("by the mixed-product rule" if mixed is not term else "the blocks form an identity matrix")
    return mixed if mixed is not term else on_nodes(term, unit)


def stacked_columns(term: Term, say: Say) -> Term:
    """`kron(B', A) vec(X)` is `vec(A X B)`, and the inner product of two such stacks is a trace."""

    def shortened(word: Sequence[Term]) -> Sequence[Term]:
        *front, stack = word
        matrix = stack.args[0] if stack.op == "vec" else stack
        if front and front[-1].op == "kron" and stack.shape[1] is ONE:
            b, a = front[-1].args
            matrix = matrix.T if matrix is stack and a.shape[1] is ONE else matrix  # a row stacks to a column
            if matrix.shape == (a.shape[1], b.shape[1]):
                say(("by ", written()["vec_of_product"].cite))
                return [*front[:-1], Term("vec", tidy(transposes(a * matrix * transpose_of(b), len)))]
        other = flipped(front[0]) if len(front) == 1 else stack.T
        if stack.op == other.op == "vec" and other.args[0].shape == matrix.shape:
            say(("by ", written()["trace_by_vec"].cite))
            return [Term("tr", tidy(transpose_of(other.args[0]) * matrix))]
        return word

    def change(product: Product) -> list[Product] | None:
        scalars = tuple(multiplied(shortened(letters(x))) for x in product.scalars)
        changed = product._replace(scalars=scalars, word=tuple(shortened(product.word)) if product.word else ())
        return None if changed == product else [changed]

    def split(node: Term) -> Term | None:
        parts = summands(node.args[0]) if node.op == "vec" else []
        if len(parts) < 2:
            return None
        say("stacking columns is linear")
        return added([Term("vec", tidy(transposes(part.term, len))) for part in parts], node.shape)

    return on_nodes(on_products(term, change), split)


def diagonals(term: Term, say: Say) -> Term:
    """The trace and the determinant of a diagonal matrix of eigenvalues, or of its inverse."""

    def change(node: Term) -> Term | None:
        matrix = unfolded(node.args[0], lambda name: "diag" in name.ops) if node.op in ("tr", "det") else node
        diagonal = inverted(matrix) or matrix
        values = diagonal.args[0] if matrix is not node and diagonal.op == "diag" else node
        spectrum = values.args[0] if values.op == "part" and values.args[1].op == "span" else values
        if spectrum.op != "eigvals":
            return None
        ends = values.args[1].args if values is not spectrum else (number(1), integer(values.shape[0]))
        j = new_index(term, name="j")
        value = Term("eigval", spectrum.args[0], var(j))
        each = value if diagonal is matrix else number(1) / value
        return Term("sum" if node.op == "tr" else "prod", each, *ends, data=(j,))

    say("the matrix is diagonal")
    return on_nodes(term, change)


def of_order_two(term: Term, say: Say) -> Term:
    """Determinants of order two, and the traces beside them, in entries."""

    def entry(matrix: Term, i: int, j: int) -> Term:
        def one(part: Product) -> Term:
            word = Product(part.shape, word=part.word).term
            if (grid := grid_of(word)) and len(word.args) == 4:
                return grid[i - 1][j - 1]
            return Term("part", word, number(i), number(j)) if part.word else number(int(i == j))

        return total((part.factor.times(product_of(one(part))) for part in summands(matrix)), SCALAR)

    def change(node: Term) -> Term | None:
        if node.op not in ("det", "tr") or node.args[0].shape[0].constant != 2:
            return None
        a, b, c, d = (entry(node.args[0], i, j) for i in (1, 2) for j in (1, 2))
        say("a determinant of order two" if node.op == "det" else "definition of the trace")
        return a * d - b * c if node.op == "det" else a + d

    return on_nodes(term, change)
