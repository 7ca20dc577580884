"""The built-in functions and properties, as both notations have them."""

from collections.abc import Sequence
from functools import reduce

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import matrix
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.patterns import DOTS, pattern
from symcheck.elaboration.reader import Reader
from symcheck.syntax.tree import Node
from symcheck.terms.arithmetic import flipped
from symcheck.terms.entries import total, unit
from symcheck.terms.logic import ascending_sides, conjuncts
from symcheck.terms.shapes import OPTIMA, ORDERS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, integer, number, zeros

_NORMS = {"1": "norm1", "2": "norm2", "inf": "norm_inf", "fro": "norm", "nuc": "nuclear"}
_OF_ENTRIES = {"sum": "entry_sum", "prod": "entry_product"}


def arguments_of(reader: Reader, name: str, written: Sequence[Node], at: Token) -> list[Term]:
    """In a size, a new name is a dimension; but not as the `A` of `rank(A)`."""
    if not reader.sizing or name not in ("rank", "dim"):
        return [reader.term(part) for part in written]
    with reader.nested(at):
        reader.sizing = False
        return arguments_of(reader, name, written, at)


def function(reader: Reader, name: str, arguments: Sequence[Term], at: Token) -> Term:
    """By the name that users call it."""
    first, count = arguments[0], len(arguments)
    if name in ("max", "min") and count > 1 and DOTS not in arguments:
        return reduce(lambda a, b: reader.build(at, "larger" if name == "max" else "smaller", a, b), arguments)
    if name in ("max", "min") and count > 1:
        template, over, start, end = pattern(reader, arguments, at)
        whole = over_ranges(reader, name + "_of", template, [over], None, at)
        rest = [*arguments[:start], *arguments[end:]]
        return function(reader, name, [whole, *rest], at) if rest else whole
    if name in ("max", "min") and count == 1 and ONE in first.shape and first.shape != SCALAR:
        column = first if first.shape[1] is ONE else first.T
        return reader.build(at, "largest", column) if name == "max" else -reader.build(at, "largest", -column)
    if name in OPTIMA:
        raise Fault(f"`{name}` needs its variables", at, f"write `{name}(EXPR over v)` or `{name}(EXPR for i in 1..n)`")
    if name in _OF_ENTRIES:
        if count > 1 or ONE not in first.shape:
            raise Misfit(f"`{name}` needs a range, or one vector", at, f"write `{name}(... for i in 1..n)`")
        return reader.build(at, _OF_ENTRIES[name], first)
    if name == "intersect" and count > 2:
        return reduce(lambda a, b: reader.build(at, name, a, b), arguments)
    if name == "singvals" and count == 1:
        return reader.build(at, name, first, _shorter_side(reader, first, at))
    if name.startswith("eig") and _is_pair(reader, name, arguments):
        return _of_pair(reader, name, arguments, at)
    if name in ("diag", "spanned") and count > 1 and (name == "diag" or DOTS in arguments):
        if name == "spanned":
            return reader.build(at, "range", matrix(reader, [arguments], at))
        if all(argument.shape == SCALAR or argument is DOTS for argument in arguments):
            return reader.build(at, name, matrix(reader, [[argument] for argument in arguments], at))
        if DOTS not in arguments and all(argument.shape[0] is argument.shape[1] for argument in arguments):
            return _block_diagonal(reader, arguments, at)
    return reader.build(at, "Var" if name == "Cov" and count == 1 else name, *arguments)


def _block_diagonal(reader: Reader, blocks: Sequence[Term], at: Token) -> Term:
    blocks = [reader.builder.resolved(block) for block in blocks]
    rows = [
        [block if j == k else zeros((block.shape[0], other.shape[1])) for k, other in enumerate(blocks)]
        for j, block in enumerate(blocks)
    ]
    return matrix(reader, rows, at)


def _shorter_side(reader: Reader, matrix: Term, at: Token) -> Term:
    """After `assume n <= m`, it is `n` where `min(m, n)` does not fit."""
    sides = [integer(size) for size in matrix.shape]
    assumed = (part for whole in reader.scope.assumptions for part in conjuncts(whole) if part.op in ORDERS)
    known = next((ascending_sides(part)[0] for part in assumed if set(part.args) == set(sides)), None)
    if known and reader.choose("", at, "the shorter side, by its name", is_fallback=True):
        return known
    return reader.build(at, "smaller", *sides)


def _is_pair(reader: Reader, name: str, arguments: Sequence[Term]) -> bool:
    if name == "eigvecs" and len(arguments) == 2:
        return reader.scope.counts.integer(arguments[1]).size is None
    return len(arguments) == (2 if name == "eigvals" else 3)


def _of_pair(reader: Reader, name: str, arguments: Sequence[Term], at: Token) -> Term:
    if name in ("eigval", "eigvec"):
        return reader.build(at, "pair_" + name, *arguments)
    vectors = reader.build(at, "pair_eigvecs", *arguments[:2])
    if name == "eigvals":
        size = vectors.shape[0]
        return total(size, lambda k: Term("pair_eigval", *vectors.args, k) * unit(size, k), vectors)
    if len(arguments) == 2:
        return vectors
    return reader.build(at, "part", vectors, Term("all"), reader.build(at, "span", number(1), arguments[2]))


def norm(reader: Reader, operand: Term, order: str, at: Token) -> Term:
    if order not in _NORMS:
        raise Fault('the norms are `norm(A)`, and `norm(A, p)` where `p` is 1, 2, inf, "fro" or "nuc"', at)
    if order in ("1", "inf") and operand.shape[0] is ONE and operand.shape[1] is not ONE:
        advice = "a row is a vector or a matrix, and their norms differ; take the norm of its transpose"
        operand = operand if reader.choose("", at, advice) else flipped(operand)
    return reader.build(at, _NORMS[order], operand)


def declared_property(reader: Reader, bare: Term, name: str, at: Token) -> str:
    """As it stands in the type of this variable."""
    if name.startswith("-"):
        raise Fault(
            "a type cannot be negative definite", at, f"make it `symmetric`, and assume `-{bare.name} is {name[1:]}`"
        )
    return with_property(reader, bare, name, at).property_name


def with_property(reader: Reader, term: Term, name: str, at: Token) -> Term:
    if name.startswith("-"):
        term, name = reader.build(at, "neg", term), name[1:]
    rows, columns = reader.builder.resolved(term).shape
    if name == "diagonal" and rows is not columns and (rows.symbols | columns.symbols).isdisjoint(reader.builder.open):
        name = "rectangular diagonal"
    if name == "orthonormal" and columns is ONE and reader.is_latex:
        raise Fault("cannot tell which vectors are said to be orthonormal", at, "write `x, y \\text{ are orthonormal}`")
    return reader.build(at, "is", term, data=name)
