"""The maker of terms: it infers the sizes of `0` and `I`, explains misfits and keeps to the limits.

An open size is a dimension named `?`. Each operation equates the sizes that its rule needs to agree.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.scope import Scope
from symcheck.elaboration.subspaces import OF_SUBSPACES, told_apart
from symcheck.terms.arithmetic import flipped
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import NOTHING, ORDERS, RANGES, SQUARE_PROPERTIES, VECTORS, ShapeError
from symcheck.terms.symbols import ONE, SCALAR, ZERO, Size, Symbol
from symcheck.terms.term import Term, integer, number, substitute, zeros
from symcheck.terms.text import to_text

NOUGHT = number(0)
_ALIKE = frozenset(("add", "sub", "eq", "ne", "eq_up_to_sign", "hadamard", "dot", "subset", "intersect"))
_ALIKE |= {"subspace_sum"}
_SQUARE = frozenset(
    ("tr", "det", "inv", "sqrtm", "adj", "pow", "eigval", "eigvals", "eigvec", "eigvecs", "cond", "chol")
)
_PAIRS = ("pair_eigval", "pair_eigvec", "pair_eigvecs")
_NORMAL = ("normal", "normal_given", "normal_pdf")
_SHAPE_ZEROS = OF_SUBSPACES.union(
    ("transpose", "in", "inside", "range", "null", "apply", "eigenvector_of"), _PAIRS, _NORMAL
)
# The place of an operator's first argument that must be an integer. So must all after it.
_INTEGERS_FROM = {
    **dict.fromkeys(("span", "member", "identity", "ones", "zeros"), 0),
    **dict.fromkeys(("part", "eigval", "singval", "singvals", "chi2", "cov", *VECTORS, *RANGES), 1),
    **dict.fromkeys(_PAIRS, 2),
}


class Builder:
    """Serves one statement."""

    def __init__(self, scope: Scope) -> None:
        self.weights, self.built, self.counts = scope.weights, scope.built, scope.counts
        self.open: dict[Symbol, tuple[str, Token]] = {}
        self.solved: dict[Symbol, Size] = {}
        self.in_blocks: list[Symbol] = []  # the open sizes of blocks, which something must settle
        self.constraining: list[Term] = []  # the assumptions that became constraints of optima
        self.tokens_read = 0

    def open_term(self, op: str, at: Token) -> Term:
        """An `identity`, `ones` or `zeros` of the size that its place needs."""
        sizes = []
        for _ in range(2 if op == "zeros" else 1):
            unknown = Symbol("?", kind="dimension", serial=len(self.open))
            self.open[unknown] = op, at
            sizes.append(integer(unknown))
        return Term(op, *sizes)

    def build(self, at: Token, op: str, *args: Term, data: Any = None) -> Term:
        if self.open or op in _INTEGERS_FROM or NOUGHT in args:
            return self._built(at, op, args, data)
        if (term := self.built.get(key := (op, args, data))) is None:
            term = self.built[key] = self._built(at, op, args, data)
        return term

    def _built(self, at: Token, op: str, args: tuple[Term, ...], data: Any) -> Term:
        if NOUGHT in args:
            args = self._with_shaped_zeros(at, op, args)
        op = told_apart(op, args, at)
        if op == "independent" and not any(arg.is_random for arg in args):
            hint = "declare them `random`; for linear independence, write `[x, y] is full column rank`"
            raise Fault("nothing here is random, so it cannot be independent", at, hint)
        if (first := _INTEGERS_FROM.get(op)) is not None:
            args = (*args[:first], *map(self.counts.integer, args[first:]))
        if self.open:
            if op == "mul" and _is_ones_after_column(*args):
                raise Misfit("cannot multiply a column by a column of ones", at, "is a transpose missing?")
            for left, right in _agreements(op, [self.resolved(arg) for arg in args], data):
                self.equate(left, right)
            args = tuple(map(self.resolved, args))
        try:
            term = Term(op, *args, data=data)
        except ShapeError as error:
            raise Misfit(str(error), at, _advice(op, args)) from None
        if op == "block" and self.open:
            self.in_blocks += sorted(self.open.keys() & (term.shape[0].symbols | term.shape[1].symbols))
        _check_limits(term, at)
        return term

    def _with_shaped_zeros(self, at: Token, op: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
        if op in _ALIKE and len(args) == 2:
            shape = args[1].shape if args[0] is NOUGHT else args[0].shape
            return args if shape == NOTHING else tuple(zeros(shape) if arg is NOUGHT else arg for arg in args)
        if op in _SHAPE_ZEROS or (op == "block" and any(arg.shape != SCALAR for arg in args)):
            return tuple(self.open_term("zeros", at) if arg is NOUGHT else arg for arg in args)
        return args

    def _size(self, size: Size) -> Size:
        while values := {symbol: self.solved[symbol] for symbol in size.symbols if symbol in self.solved}:
            size = size.replace(values)
        return size

    def equate(self, left: Size, right: Size) -> None:
        """Solve for one open size, if that makes the two agree. Whether they do is left to the shape rules."""
        gap = self._size(left - right)
        unknowns = sorted((symbol for symbol in gap.symbols if symbol in self.open), key=lambda s: -s.serial)
        if (least := sum((Size.of(unknown) - 1 for unknown in unknowns), ZERO)) is gap or least is -gap:
            self.solved |= dict.fromkeys(unknowns, ONE)  # as in `[x; 0; 0] = [y; a; b]`
            return
        for unknown in unknowns:
            value = _root(gap, unknown)
            if value is not None and (value.constant is None or value.constant > 0):
                self.solved[unknown] = value
                return

    def resolved(self, term: Term) -> Term:
        values = {symbol: integer(self._size(Size.of(symbol))) for symbol in term.free if symbol in self.solved}
        return substitute(term, values) if values else term

    def finish(self, term: Term, at: Token) -> Term:
        """The term with every size settled. A zero that nothing constrains is a scalar, unless it is a block."""
        if len(self.solved) < len(self.open):
            self._settle(term)
        term = _with_plain_scalars(self.resolved(term) if self.open else term, {})
        if weight(term, self.weights) > limits.EXPANDED_SIZE:
            raise Fault(
                f"with its definitions and powers written out, this passes the limit of {limits.EXPANDED_SIZE:,} "
                "operations",
                at,
            )
        return term

    def is_matrix(self, term: Term) -> bool:
        """Whether it is known to be no scalar."""
        sizes = self.resolved(term).shape
        return sizes != NOTHING and any(size is not ONE and size.symbols.isdisjoint(self.open) for size in sizes)

    def _is_open(self, unknown: Symbol) -> bool:
        return any(symbol in self.open for symbol in self._size(Size.of(unknown)).symbols)

    def _settle(self, term: Term) -> None:
        divisors = [part.args[1] for part in term.walk() if part.op == "div" and part.args[1].op == "var"]
        counts = {divisor.size for divisor in divisors if divisor.size}
        for unknown, (op, _) in self.open.items():
            if op == "ones" and len(counts) == 1 and self._is_open(unknown):
                self.equate(Size.of(unknown), *counts)  # a mean, as in I - 1 1' / n
        for unknown, (op, at) in self.open.items():
            if op == "identity" and self._is_open(unknown):
                raise Misfit("nothing here tells the size of I", at, "give the size: `I(n)`, or `I_n` in LaTeX")
            if op == "ones" and self._is_open(unknown):
                hint = "give the length: `ones(n)`, or `\\mathbf{1}_n` in LaTeX"
                raise Misfit("nothing here tells the length of this column of ones", at, hint)
        for unknown in self.in_blocks:
            if self._is_open(unknown):
                hint = "give its shape: `zeros(m, n)`, or `0_{m \\times n}` in LaTeX; a single 0 is `zeros(1, 1)`"
                raise Fault("this block of zeros could have several shapes", self.open[unknown][1], hint)
        self.solved |= {unknown: ONE for unknown in self.open if unknown not in self.solved}


def _agreements(op: str, args: Sequence[Term], data: Any) -> Iterator[tuple[Size, Size]]:
    shapes = [arg.shape for arg in args]
    if (op in _ALIKE and len(args) == 2) or (op in _PAIRS and len(args) > 1):
        yield from zip(*shapes[:2], strict=True)
    elif op in _NORMAL and len(args) > 2:
        yield from ((shapes[0][0], size) for size in (shapes[1][0], *shapes[2]))
        yield from ((ONE, shape[1]) for shape in shapes[:2])
    elif op in ("inside", "eigenvector_of"):
        yield from ((shapes[0][0], size) for size in shapes[1])
        yield shapes[0][1], ONE
    elif op == "apply":
        for wanted, shape in zip(data.takes, shapes, strict=False):
            yield from zip(wanted, shape, strict=True)
    elif op in ORDERS:
        yield from ((size, ONE) for shape in shapes for size in shape)
    elif op == "mul" and SCALAR not in shapes:
        yield shapes[0][1], shapes[1][0]
    elif args and (op in _SQUARE or op in OF_SUBSPACES or (op == "is" and data in SQUARE_PROPERTIES)):
        yield shapes[0]
    elif op == "in" and args[0].op in ("argmax", "argmin"):
        for symbol, shape in zip(args[0].bound, shapes[1:], strict=False):
            yield from zip(symbol.shape, shape, strict=True)
    elif op == "block":
        rows = [shapes[end - count : end] for count, end in zip(data, accumulate(data), strict=True)]
        for row in rows:
            yield from ((row[0][0], shape[0]) for shape in row[1:])
        if len(set(data)) == 1:
            yield from ((top[1], shape[1]) for row in rows[1:] for top, shape in zip(rows[0], row, strict=True))
        widths = [sum((shape[1] for shape in row), ZERO) for row in rows]
        yield from ((widths[0], width) for width in widths[1:])


def _root(gap: Size, unknown: Symbol) -> Size | None:
    """The polynomial value of `unknown` that makes `gap` zero, if it stands in one term only."""
    holding = [part for part in gap.parts if unknown in part[0]]
    if len(holding) != 1 or holding[0][0].count(unknown) != 1:
        return None
    (divisor, scale), quotient = holding[0], []
    for product, factor in gap.parts:
        if unknown not in product:
            rest = list(product)
            for symbol in divisor:
                if symbol in rest:
                    rest.remove(symbol)
            if factor % scale or len(rest) != len(product) - len(divisor) + 1:
                return None
            quotient.append((tuple(rest), -factor // scale))
    return Size(quotient)


def _is_ones_after_column(left: Term, right: Term) -> bool:
    """Or a row of ones before a row. The shapes would fit only with a single 1, which nobody means."""
    if right.op == "ones" and left.shape[1] is ONE:
        return left.shape[0] is not ONE
    return left.op == "transpose" and left.args[0].op == "ones" and right.shape[0] is ONE is not right.shape[1]


def _with_plain_scalars(term: Term, done: dict[Term, Term]) -> Term:
    if not term.ops.isdisjoint(("zeros", "ones")) and term not in done:
        if term.op in ("zeros", "ones") and term.shape == SCALAR:
            done[term] = number(1 if term.op == "ones" else 0)
        else:
            done[term] = term.with_args([_with_plain_scalars(arg, done) for arg in term.args])
    return done.get(term, term)


def _advice(op: str, args: tuple[Term, ...]) -> str:
    if len(args) != 2 or NOTHING in (args[0].shape, args[1].shape):
        return ""
    left, right = args
    if op in ORDERS:
        return "only scalars and square matrices are ordered; for entries write `x[i] >= 0 for i in 1..n`"
    if op in ("add", "sub") and SCALAR in (left.shape, right.shape):
        return "a scalar cannot be added to a matrix or a vector; multiply it by `I` or by `ones(n)`"
    if op == "pow" and ONE in left.shape:
        return "a superscript on a vector is read as a power; for an entry, use a subscript"
    if op not in _ALIKE:
        return ""
    if left.shape == right.shape[::-1]:
        pairs = (flipped(left), right), (left, flipped(right))
        fitting = [Term(op, *pair) for pair in pairs if op != "dot" or pair[0].shape[1] is ONE]
        return f"a transpose makes the shapes fit{shown(fitting)}"
    if op in ("add", "sub") and left.shape[0] is right.shape[0] and ONE in (left.shape[1], right.shape[1]):
        return f"to add a column `c` to each column of a matrix, write `c ones({left.shape[1] * right.shape[1]})'`"
    return ""


def shown(terms: list[Term]) -> str:
    """The first two of these for a hint, after a colon, if they are short."""
    texts = [to_text(term).replace("I(?)", "I").replace("?", "n") for term in terms[:2]]
    short = " or ".join(f"`{text}`" for text in texts if len(text) < 120)
    return short and ": " + short


def _exponent(power: Term) -> int | Fraction | None:
    size = power.args[1].size
    return size.constant if size else constant(power.args[1])


def weight(term: Term, known: dict[Term, int]) -> int:
    """How many operations the term has with its definitions and powers written out."""
    if term not in known:
        parts = term.args[:1] if term.op == "def" else term.args
        total = 1 + sum([weight(part, known) for part in parts])
        if term.op == "pow":
            total += known[term.args[0]] * abs(int(_exponent(term) or 0))
        known[term] = total
    return known[term]


def _check_limits(term: Term, at: Token) -> None:
    if term.depth > limits.DEPTH:
        raise Fault(f"this passes the limit of {limits.DEPTH} operations applied one to the result of another", at)
    rows, columns = term.shape
    if (rows.constant or 1) * (columns.constant or 1) > limits.ENTRIES:
        raise Fault(f"this matrix passes the limit of {limits.ENTRIES:,} entries", at, "name the size, as in `I(n)`")
    if term.op == "pow" and (exponent := _exponent(term)):
        base = term.args[0]
        of_sum = base.free and not base.ops.isdisjoint(("add", "sub"))
        if max(exponent, -exponent) > (limit := limits.EXPONENT_OF_SUM if of_sum else limits.EXPONENT):
            raise Fault(f"this exponent passes the limit of {limit:,}{' for a sum' if of_sum else ''}", at)
    elif term.op in RANGES:
        span = (term.args[2].size or ZERO) - (term.args[1].size or ZERO)
        if (span.constant or 0) >= limits.RANGE_LENGTH:
            raise Fault(f"this range passes the limit of {limits.RANGE_LENGTH:,} terms", at)
