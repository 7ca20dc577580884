"""Sums, products, powers and matrices, as both notations have them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.building import shown
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.patterns import DOTS, listed, pattern
from symcheck.elaboration.reader import Reader
from symcheck.errors import InputError
from symcheck.syntax.tree import BLANK, Node, items, leaf, tokens_of
from symcheck.syntax.words import LOOSE_PRODUCTS
from symcheck.terms.arithmetic import flipped
from symcheck.terms.numbers import constant, whole_value
from symcheck.terms.shapes import Data, ShapeError
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer, number

Signed = tuple[Token, Term]  # a term or a factor, with the operator before it; that is blank between plain factors
_RUN = 48  # a longer sum is put together from runs of this many terms, to keep it shallow
BAR_REACH = "this bar has two readings: of all that stands before it, and of the last part"
BARS = "these bars have two readings: a length or a determinant, and the sizes of the entries"
BARS_HINT = "write `\\|x\\|` or `\\det A`, or give the entries"
_END = Node("end", BLANK)
_OPERATORS = ("\\cdot", "*", "×", "/", *LOOSE_PRODUCTS, "...")


class Run:
    """The unread items of a product. They are a stack, so that a rule can put some back."""

    def __init__(self, reader: Reader, node: Node, factor: Callable[[Run], Term]) -> None:
        self.reader, self.read_factor = reader, factor
        self.stack = [_END, *node.parts[::-1]]
        self.last, self.is_lone = node.parts[-1].at, len(node.parts) == 1
        self.following, reader.following = reader.following, []
        self.count_read(len(node.parts))

    def count_read(self, count: int) -> None:
        """What is read again counts again, so that no formula takes long."""
        self.reader.builder.tokens_read += count
        if self.reader.builder.tokens_read > limits.FORMULA_TOKENS:
            raise Fault(f"this passes the limit of {limits.FORMULA_TOKENS:,} tokens in one statement", self.last)

    def later_words(self) -> set[str]:
        """Those of the later terms of the sum."""
        words = [token.text for _, term in self.following for token in tokens_of(term)]
        self.count_read(len(words) // 10)
        return set(words)

    @property
    def next(self) -> Node:
        return self.stack[-1]

    def peek(self, distance: int) -> Node:
        return self.stack[max(len(self.stack) - 1 - distance, 0)]

    def take(self) -> Node:
        return self.stack.pop() if len(self.stack) > 1 else self.stack[0]

    def put_back(self, *nodes: Node) -> None:
        self.stack += nodes[::-1]

    def sees(self, *signs: str) -> bool:
        token = self.stack[-1].at
        return token.text in signs and token.kind == "sign"

    def accept(self, *signs: str) -> Node | None:
        token = self.stack[-1].at
        return self.stack.pop() if token.text in signs and token.kind == "sign" else None

    def starts_factor(self) -> bool:
        return len(self.stack) > 1 and not self.sees(*_OPERATORS)

    def factor(self) -> Term:
        """An operand with its scripts."""
        if len(self.stack) == 1:
            raise Fault(f"`{self.last.text}` must be followed by a value", self.last)
        return self.read_factor(self)

    def open_end(self) -> None:
        """An operator at the end of the product applies to the next term of the sum, as in `\\max_x -f`."""
        if len(self.stack) == 1 and self.following:
            sign, node = self.following.pop()
            self.put_back(leaf(sign), *(items(node) or [node]))

    def signed(self, read: Callable[[Run], Term] | None = None) -> Term:
        """A factor, or what else `read` takes, with any signs before it."""
        if len(self.stack) == 1:
            self.open_end()
        if self.stack[-1].at.text not in ("+", "-"):
            return read(self) if read else self.factor()
        sign = self.take()
        with self.reader.nested(sign.at):
            return _with_sign(self.reader, sign.at, self.signed(read))

    def tensor(self, factors: Callable[[Run], Term]) -> Term:
        product = factors(self)
        while len(self.stack) > 1 and (sign := self.accept(*LOOSE_PRODUCTS)):
            product = self.reader.build(sign.at, LOOSE_PRODUCTS[sign.at.text], product, factors(self))
        return product


def signed(reader: Reader, node: Node) -> Term:
    return _with_sign(reader, node.at, reader.term(node.parts[0]))


def _with_sign(reader: Reader, sign: Token, term: Term) -> Term:
    return reader.build(sign, "neg", term) if _is_minus(reader, sign) else term


def _is_minus(reader: Reader, sign: Token) -> bool:
    if len(sign.text) == 2:
        reader.double_signs += 1
    return sign.text[-1 if reader.lower_sign else 0] == "-"


def sum_of(reader: Reader, node: Node) -> Term:
    pending = list(zip((node.at.respelt("sign", "+"), *node.signs[1:]), node.parts, strict=True))[::-1]
    parts: list[Signed] = []
    while pending:
        start, written = len(reader.evaluated), pending[-1][1]
        parts.append(next_summand(reader, pending))
        if points := reader.evaluated[start:]:
            has_bar = any(item.at.text == "\\at" for item in items(written))
            if has_bar and any(not term.free.isdisjoint(points) for _, term in parts[:-1]):
                raise Fault(BAR_REACH, written.at, "add brackets")
    return total(reader, parts)


def next_summand(reader: Reader, pending: list[tuple[Token, Node]]) -> Signed:
    """An operator in it, such as `\\max`, may take the later ones too."""
    sign, node = pending.pop()
    reader.following = pending
    term, reader.following = reader.term(node), []
    return sign, term


def total(reader: Reader, parts: list[Signed]) -> Term:
    while DOTS in (terms := [term for _, term in parts]):
        at = parts[terms.index(DOTS)][0]
        template, over, start, end = pattern(reader, terms, at)
        if len({sign.text for sign, _ in parts[start:end]}) > 1:
            raise Fault("cannot tell the signs of the terms that these dots stand for", at, "write a `\\sum`")
        parts[start:end] = [(parts[start][0], over_ranges(reader, "sum", template, [over], None, at))]
    if len(parts) > _RUN:
        runs = (parts[start : start + _RUN] for start in range(0, len(parts), _RUN))
        return total(reader, [(run[0][0].respelt("sign", "+"), total(reader, run)) for run in runs])
    result = _with_sign(reader, *parts[0])
    for at, term in parts[1:]:
        result = reader.build(at, "sub" if _is_minus(reader, at) else "add", result, term)
    return result


def add_factor(reader: Reader, factors: list[Signed], at: Token, term: Term, is_close: bool) -> None:
    """A scalar that stands close behind a divisor may be part of it."""
    sign, divisor = factors[-1]
    advice = "`a/bc` is `(a / b) c` or `a / (b c)`; add brackets"
    if sign.text == "/" and is_close and term.shape == SCALAR and reader.choose("", at, advice):
        factors[-1] = sign, reader.build(at, "mul", divisor, term)
    else:
        factors.append((at, term))


def multiplied(reader: Reader, factors: Sequence[Signed]) -> Term:
    """From left to right."""
    product = factors[0][1]
    try:
        for at, term in factors[1:]:
            product = reader.build(at, "div", product, term) if at.text == "/" else times(reader, product, term, at)
    except Misfit as fault:
        if len(factors) < 12 and all(at.text != "/" for at, _ in factors):
            fault.hint = _transposes_that_fit([term for _, term in factors]) or fault.hint
        raise
    return product


def times(reader: Reader, left: Term, right: Term, at: Token) -> Term:
    """A matrix times a subspace is its image."""
    if right.op == "norm" and "norm" in reader.barred and left.op == "transpose" and left.args[0].op == "ones":
        raise Fault(BARS, at, BARS_HINT)
    if is_subspace(right):
        return reader.build(at, "range", reader.build(at, "mul", left, Term("proj", right)))
    return reader.build(at, "mul", left, right)


def _transposes_that_fit(factors: list[Term]) -> str:
    places = [place for place, term in enumerate(factors) if term.shape[0] is not term.shape[1]]
    for count, words in ((1, "a transpose makes"), (2, "two transposes make")):
        fitting = []
        for chosen in combinations(places, count):
            try:
                fitting.append(reduce(Term.__mul__, [flipped(f) if k in chosen else f for k, f in enumerate(factors)]))
            except ShapeError:
                continue
        if fitting:
            return f"{words} the shapes fit{shown(fitting)}"
    return ""


def literal(reader: Reader, token: Token) -> Term:
    digits, _, exponent = token.text.lower().partition("e")
    if len(digits) > limits.DIGITS or len(exponent.lstrip("+-")) > 4:
        raise Fault(f"this number passes the limit of {limits.DIGITS:,} digits, or of 4 in its exponent", token)
    return reader.build(token, "num", data=token.text)


def power(reader: Reader, base: Term, exponent: Term, at: Token) -> Term:
    if base.shape != SCALAR and exponent.size is None and (whole := whole_value(exponent)):
        exponent = integer(whole)
    if base.shape != SCALAR:
        exponent = reader.scope.counts.integer(exponent)
    value = None if base.shape == SCALAR else constant(exponent)
    if value is None or value.denominator != 2:
        return reader.build(at, "pow", base, exponent)
    root = reader.build(at, "sqrtm", base)
    if abs(value) == Fraction(1, 2):
        return root if value > 0 else reader.build(at, "inv", root)
    return reader.build(at, "pow", root, number(value.numerator))


def to_the_t(reader: Reader, base: Term, at: Token) -> Term:
    """`base^T` is the transpose, unless a declared `T` could be the exponent."""
    meaning = reader.meaning("T", at)
    scalar = isinstance(meaning, Term) and meaning.shape == SCALAR
    if scalar and base.shape[0] is base.shape[1] and (reader.is_integer("T") or base.shape == SCALAR):
        hint = "write `'` or `^\\top` for the transpose, or `^(T)` for the power"
        raise Fault("`^T` has two readings here: the transpose, and the power T", at, hint)
    return reader.build(at, "transpose", base)


def matrix(reader: Reader, rows: Sequence[Sequence[Term]], at: Token) -> Term:
    """Dots may fill a row, a column or the diagonal."""
    cells = [cell for row in rows for cell in row]
    if DOTS not in cells:
        return reader.build(at, "block", *cells, data=tuple(map(len, rows)))
    if len(rows) in (1, len(cells)):
        return listed(reader, cells, at, across=len(rows) == 1)
    beside = {cell for j, row in enumerate(rows) for k, cell in enumerate(row) if j != k}
    if beside <= {DOTS, number(0)} and all(j < len(row) <= len(rows) for j, row in enumerate(rows)):
        return reader.build(at, "diag", listed(reader, [row[j] for j, row in enumerate(rows)], at, across=False))
    raise Fault("dots can fill one row, one column or the diagonal of a matrix, but not all of it", at)


def data(reader: Reader, words: tuple[str, ...], at: Token) -> Term:
    from symcheck.elaboration.data_tables import read_data

    key = (reader.scope.folder, *words)
    if key not in reader.scope.tables:
        try:
            rows = read_data(words, reader.scope.folder)
        except InputError as error:
            raise Fault(str(error), at) from None
        if not rows or not rows[0]:
            raise Fault(f"{words[0]} holds no numbers", at)
        reader.scope.tables[key] = reader.build(at, "data", data=Data(words, rows))
    return reader.scope.tables[key]
