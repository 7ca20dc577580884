"""From expressions to terms. Shapes are worked out first, and the terms are built once all sizes are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from symcheck.referee.expressions import (
    ATOMS,
    MOMENTS,
    RANGES,
    Expr,
    Unsupported,
    is_plain_name,
    is_zero,
    letters,
    make,
    name,
    number,
    plain_moment,
    walk,
)
from symcheck.referee.guesses import DEFAULT, Guess
from symcheck.referee.relations import RELATIONS, Relation, is_transparent
from symcheck.referee.sizes import index_symbol, size_of
from symcheck.referee.unknowns import PLAIN, Span, Unknown, Unknowns, Variant
from symcheck.terms.shapes import ShapeError, describe
from symcheck.terms.symbols import ONE, SCALAR, ZERO, Shape, Size
from symcheck.terms.term import Term, identity, integer, var, zeros
from symcheck.work import meter

_UNITS = 15  # of work, for one part
_HALVES = (make("div", number(1), number(2)), Expr("number", "0.5"))


class Shaped(NamedTuple):
    shape: Shape
    term: Callable[[], Term]


class Misfit(Exception):
    """Shapes that do not fit. `parts` hold the names whose kinds might be at fault."""

    def __init__(self, what: str, shapes: Sequence[Shape], parts: Sequence[Expr], progress: int) -> None:
        self.what, self.shapes, self.parts, self.progress = what, shapes, parts, progress


@lru_cache(maxsize=4096)
def _integer_letters(whole: Expr) -> tuple[frozenset[str], frozenset[str]]:
    """Its free letters that stand in sizes, and those that stand in subscripts."""
    sizes: list[Expr] = []
    subscripts: list[Expr] = []
    for part in walk(whole):
        if part.op in RANGES:
            sizes += part.args[1:]
        elif part.op in ("identity", "ones"):
            sizes += (size for size in part.args if size not in (name("i"), name("j")))
        elif part.op in ("name", "entry"):
            subscripts += part.args if part.op == "name" else part.args[1:]
    return letters(make("list", *sizes)) & letters(whole), letters(make("list", *subscripts)) & letters(whole)


class Shaper:
    """Serves one step with its context."""

    def __init__(self, guess: Callable[[Expr], Guess], index_letters: set[str], variant: Variant = PLAIN) -> None:
        self.guess, self.index_letters = guess, index_letters
        self.unknowns = Unknowns(variant)
        self.sizes = self.unknowns.sizes
        self.averaged: list[list[Unknown]] = []  # those under each expectation
        self.outside: set[Unknown] = set()  # of all expectations
        self._under: list[list[Unknown]] = []
        self._spans: dict[str, Span] = {}
        self._spread: dict[Expr, str] = {}  # the variables of integrals and of sums over sets, with their indices
        self._unwritten: dict[str, Size] = {}  # the ends of ranges that are not written
        self._derivatives = 0  # around the part at hand
        self._progress = self._arrays = 0  # how many parts have their shapes, and how many of these are no numbers

    def relation(self, relation: Relation) -> Callable[[], Term]:
        """It holds for all values of its free indices."""
        left, sign, right = relation
        in_sizes, in_subscripts = _integer_letters(make("list", left, right))
        self.unknowns.dimensions |= in_sizes
        free = sorted(in_subscripts & self.index_letters - self.unknowns.dimensions)
        spans = self._spans = {letter: Span(ONE, self.sizes.fresh()) for letter in free}
        self._spread, self._unwritten, self._under = {}, {}, []
        a, b = self._alike([left, right], "the two sides")
        if sign != "=" and self._shape(a) != SCALAR:
            raise Unsupported("an inequality between vectors or matrices")

        def term() -> Term:
            statement = Term(RELATIONS[sign], a.term(), b.term())
            for letter in reversed(free):
                statement = self._ranged("forall", statement, letter, spans[letter])
            return statement

        return term

    def _ranged(self, op: str, body: Term, letter: str, span: Span) -> Term:
        return Term(op, body, *(integer(self.sizes.resolved(end)) for end in span), data=(index_symbol(letter),))

    def _shape(self, shaped: Shaped) -> Shape:
        return self.unknowns.shape(shaped.shape)

    def _misfit(self, what: str, shaped: Sequence[Shaped], parts: Sequence[Expr]) -> Misfit:
        return Misfit(what, [self._shape(each) for each in shaped], parts, self._progress)

    def _alike(self, parts: Sequence[Expr], what: str) -> list[Shaped]:
        shaped = [self._zero(part) if is_zero(part) else self.shaped(part) for part in parts]
        for position, other in enumerate(shaped[1:], 1):
            if other.shape == shaped[0].shape:
                continue
            before = self._misfit(what, [shaped[0], other], parts[: position + 1])
            if not all(map(self.sizes.unify, shaped[0].shape, other.shape)):
                raise before
        return shaped

    def _zero(self, expr: Expr) -> Shaped:
        """It takes the shape that its place needs."""
        shape = self.sizes.fresh(loose=True), self.sizes.fresh(loose=True)
        return Shaped(shape, lambda: zeros(self.unknowns.shape(shape)))

    def _scalar(self, expr: Expr) -> Shaped:
        if self._shape(shaped := self.shaped(expr)) != SCALAR:
            raise self._misfit("a number", [shaped], [expr])
        return shaped

    def _square(self, shaped: Shaped, expr: Expr) -> Shaped:
        if not self.sizes.unify(*shaped.shape):
            raise self._misfit("a square matrix", [shaped], [expr])
        return shaped

    def shaped(self, expr: Expr) -> Shaped:
        is_atom = expr.op in ATOMS or (expr.op == "derivative" and not is_transparent(expr))
        if moment := plain_moment(expr) if expr.op == "call" else None:
            shaped = self._unknown_moment(expr, moment[1])
        else:
            shaped = self._atom(expr) if is_atom else getattr(self, f"_{expr.op}")(expr, *expr.args)
        self._progress += 1
        meter.spent += _UNITS
        if shaped.shape != SCALAR:
            self._arrays += 1
        return shaped

    def _atom(self, expr: Expr, guess: Guess | None = None) -> Shaped:
        if is_plain_name(expr) and expr.text in self._spans and expr not in self._spread:
            return Shaped(SCALAR, lambda: var(index_symbol(expr.text)))
        if expr == name("pi"):
            return Shaped(SCALAR, lambda: Term("pi"))
        if expr.op == "name":
            indices = list(expr.args) if any(letters(arg) & self._spans.keys() for arg in expr.args) else []
        else:
            indices = [part for part in walk(expr) if is_plain_name(part) and part.text in letters(expr)]
            indices = [part for part in dict.fromkeys(indices) if part.text in self._spans]
        spread = [name(self._spread[part]) for part in walk(expr) if part in self._spread] if self._spread else []
        indices += [index for index in dict.fromkeys(spread) if index not in indices]
        unknown = self.unknowns.find(expr, indices, guess or self.guess(expr), self._spans)
        at = [integer(size_of(index, self._spans)) for index in indices]
        for members in self._under:
            members.append(unknown)
        if not self._under:
            self.outside.add(unknown)
        return Shaped(unknown.shape, lambda: self.unknowns.term(unknown, at))

    def _unknown_moment(self, expr: Expr, moment: Expr) -> Shaped:
        """A mean under a condition is an unknown, but has the shape of any mean."""
        try:
            first, *others = (self._shape(self.shaped(arg)) for arg in moment.args)
        except Unsupported:
            return self._atom(expr)
        shape = first if moment.text == "E" else (first[0], [first, *others][-1][0])
        kind = "scalar" if shape == SCALAR else "vector" if shape[1] is ONE else "row" if shape[0] is ONE else "matrix"
        shaped = self._atom(expr, Guess(kind, DEFAULT, "the shape of what it averages"))
        if not all(map(self.sizes.unify, shaped.shape, shape)):
            raise self._misfit("a mean of this shape", [shaped], [moment])
        return shaped

    def _number(self, expr: Expr) -> Shaped:
        return Shaped(SCALAR, lambda: Term("num", data=expr.text))

    def _size(self, sizes: Sequence[Expr]) -> Size:
        return size_of(sizes[0], {}) if sizes else self.sizes.fresh()

    def _identity(self, expr: Expr, *sizes: Expr) -> Shaped:
        if self.guess(expr).kind != "matrix":  # some write `I` for a vector of ones, or for a number
            return self._atom(Expr("name", "I", sizes), self.guess(expr))
        if any(letters(size) & self._spans.keys() for size in sizes):
            return self._atom(Expr("name", "I", sizes), Guess("scalar", DEFAULT, "it has an index"))
        size = self._size(sizes)
        if sizes[1:] and sizes[0] != sizes[1]:
            raise Unsupported("an identity matrix that is not square")
        return Shaped((size, size), lambda: identity(self.sizes.resolved(size)))

    def _ones(self, expr: Expr, *sizes: Expr) -> Shaped:
        def column(size: Size) -> Term:
            return Term("ones", integer(self.sizes.resolved(size)))

        rows, kind = self._size(sizes), "matrix" if sizes[1:] else self.guess(expr).kind
        if kind == "vector":
            return Shaped((rows, ONE), lambda: column(rows))
        if kind != "matrix" or not sizes[1:]:
            return self._atom(Expr("name", "one", sizes), self.guess(expr))
        columns = self._size(sizes[1:])
        return Shaped((rows, columns), lambda: column(rows) * column(columns).T)

    def _zeros(self, expr: Expr, *sizes: Expr) -> Shaped:
        shape = self._size(sizes), self._size(sizes[1:]) if sizes[1:] else ONE
        return Shaped(shape, lambda: zeros(self.unknowns.shape(shape)))

    def _add(self, expr: Expr, *parts: Expr) -> Shaped:
        shaped = self._alike([part.args[0] if part.op == "neg" else part for part in parts], "the terms of a sum")

        def term() -> Term:
            total = -shaped[0].term() if parts[0].op == "neg" else shaped[0].term()
            for part, each in zip(parts[1:], shaped[1:], strict=True):
                total = total - each.term() if part.op == "neg" else total + each.term()
            return total

        return Shaped(shaped[0].shape, term)

    def _neg(self, expr: Expr, part: Expr) -> Shaped:
        inner = self.shaped(part)
        return Shaped(inner.shape, lambda: -inner.term())

    def _mul(self, expr: Expr, *parts: Expr) -> Shaped:
        """A row opens a stretch of its own, since `A x' y` is `A` times a number."""
        stretches: list[Shaped] = []
        factors = [part for part in parts if part.op != "cdot"]
        for position, part in enumerate(parts):
            if part.op == "cdot":
                continue
            factor = self.shaped(part)
            rows, columns = self._shape(factor)
            if not stretches or (rows is ONE and columns is not ONE and self._shape(stretches[-1]) != SCALAR):
                stretches.append(factor)
                continue
            last = stretches.pop()
            is_dotted = Expr("cdot") in parts[:position] and columns is ONE and rows is not ONE
            if is_dotted and self._shape(last)[1] is ONE and self._shape(last) != SCALAR:
                last = _transposed(last)
            stretches.append(self._times(last, factor, factors))
            if stretches[1:] and self._shape(stretches[-1]) == SCALAR:
                stretches[-2:] = [self._times(stretches[-2], stretches[-1], factors)]
        return reduce(lambda a, b: self._times(a, b, factors), stretches)

    def _times(self, a: Shaped, b: Shaped, parts: Sequence[Expr]) -> Shaped:
        first, second = self._shape(a), self._shape(b)
        if SCALAR not in (first, second) and not self.sizes.unify(first[1], second[0]):
            raise self._misfit("the factors of a product", [a, b], parts)
        shape = second if first == SCALAR else first if second == SCALAR else (first[0], second[1])
        return Shaped(shape, lambda: a.term() * b.term())

    def _div(self, expr: Expr, top: Expr, bottom: Expr) -> Shaped:
        a, b = self.shaped(top), self._scalar(bottom)
        return Shaped(a.shape, lambda: a.term() / b.term())

    def _pow(self, expr: Expr, base: Expr, exponent: Expr) -> Shaped:
        a, b = self.shaped(base), self._scalar(exponent)
        if self._shape(a) == SCALAR:
            return Shaped(SCALAR, lambda: Term("pow", a.term(), b.term()))
        self._square(a, base)
        if exponent in _HALVES:
            return Shaped(a.shape, lambda: Term("sqrtm", a.term()))
        if exponent in (make("neg", _HALVES[0]), make("div", number(-1), number(2))):
            return Shaped(a.shape, lambda: Term("inv", Term("sqrtm", a.term())))
        self.unknowns.dimensions.update(letters(exponent) - self._spans.keys())
        return Shaped(a.shape, lambda: Term("pow", a.term(), b.term()))

    def _transpose(self, expr: Expr, part: Expr) -> Shaped:
        arrays, inner = self._arrays, self.shaped(part)
        if self._arrays == arrays and not expr.text:  # nobody transposes what is made of numbers alone
            raise self._misfit("a vector or matrix", [inner], [part])
        return inner if expr.text and self._shape(inner) == SCALAR else _transposed(inner)

    def _entry(self, expr: Expr, whole: Expr, *indices: Expr) -> Shaped:
        inner = self.shaped(whole)
        lengths = [size for size in self._shape(inner) if size is not ONE]
        if len(lengths) != len(indices) or any(index.text not in self._spans for index in indices):
            return self._atom(make("call", name("part"), whole, *indices, text=",,"))
        for index, length in zip(indices, lengths, strict=True):
            self.sizes.unify(self._spans[index.text].last, length)
        return Shaped(SCALAR, lambda: Term("part", inner.term(), *(var(index_symbol(each.text)) for each in indices)))

    def _dot(self, expr: Expr, *parts: Expr) -> Shaped:
        a, b = self._alike(parts, "the two sides of an inner product")
        if self._shape(a) == SCALAR:
            raise self._misfit("a vector or matrix", [a], parts)
        if self._shape(a)[1] is ONE:
            return Shaped(SCALAR, lambda: a.term().T * b.term())
        return Shaped(SCALAR, lambda: Term("tr", a.term().T * b.term()))

    def _bars(self, expr: Expr, part: Expr) -> Shaped:
        inner = self.shaped(part)
        shape = self._shape(inner)
        op = "abs" if shape == SCALAR else "norm" if ONE in shape else "det"
        if op == "det":
            self._square(inner, part)
        return Shaped(SCALAR, lambda: Term(op, inner.term()))

    def _apply(self, expr: Expr, *parts: Expr) -> Shaped:
        op = expr.text
        if op in MOMENTS:
            self._under.append([])
        shaped = self._alike(parts, "the factors") if op == "hadamard" else [self.shaped(part) for part in parts]
        if op in MOMENTS:
            self.averaged.append(self._under.pop())
        (rows, columns), last = self._shape(shaped[0]), self._shape(shaped[-1])
        if op in ("tr", "det"):
            self._square(shaped[0], parts[0])
        elif op in ("Var", "Cov") and (columns, last[1]) != SCALAR:
            raise self._misfit("a column", shaped, parts)
        elif op == "norm2" and ONE not in (rows, columns) and not self._derivatives:  # spectral, which nobody derives
            return self._atom(make("call", name("norm"), *parts))
        elif op in ("log", "exp", "sin", "cos", "tan", "sqrt", "abs", "Corr") and (rows, columns) != SCALAR:
            raise self._misfit("a number", shaped, parts)
        if op == "diag" and (rows, columns) == SCALAR:
            raise self._misfit("a vector or matrix", shaped, parts)
        shape = {
            "E": (rows, columns),
            "hadamard": (rows, columns),
            "Var": (rows, rows),
            "Cov": (rows, last[0]),
            "kron": (rows * last[0], columns * last[1]),
            "vec": (rows * columns, ONE),
            "diag": (rows * columns, rows * columns) if ONE in (rows, columns) else (rows, ONE),
        }.get(op, SCALAR)
        return Shaped(
            shape, lambda: Term("norm" if op in ("frobenius", "norm2") else op, *(each.term() for each in shaped))
        )

    def _within(self, letter: str, span: Span, body: Expr) -> Shaped:
        outer, self._spans = self._spans, {**self._spans, letter: span}
        shaped = self.shaped(body)
        self._spans = outer
        return shaped

    def _span(self, key: str, ends: Sequence[Expr]) -> Span:
        if ends:
            return Span(size_of(ends[0], self._spans), size_of(ends[1], self._spans))
        return Span(ONE, self._unwritten.setdefault(key, self.sizes.fresh()) if key else self.sizes.fresh())

    def _sum(self, expr: Expr, body: Expr, *ends: Expr) -> Shaped:
        span = self._span(expr.text, ends)
        inner = self._within(expr.text, span, body)
        if expr.op == "prod" and self._shape(inner) != SCALAR:
            raise Unsupported("a product of matrices over a range")
        return Shaped(inner.shape, lambda: self._ranged(expr.op, inner.term(), expr.text, span))

    _prod = _sum

    def _row(self, expr: Expr, body: Expr, *ends: Expr) -> Shaped:
        """`[a_1, ..., a_n]` is the sum of the `a_i e_i'`."""
        span = self._span("", ends)
        inner = self._within(expr.text, span, body)
        rows, columns = self._shape(inner)
        is_row = expr.op == "row"
        if span.first is not ONE or (columns if is_row else rows) is not ONE:
            raise Unsupported("blocks with dots between them")

        def term() -> Term:
            unit = Term("part", identity(self.sizes.resolved(span.last)), Term("all"), var(index_symbol(expr.text)))
            return self._ranged("sum", inner.term() * unit.T if is_row else unit * inner.term(), expr.text, span)

        return Shaped((rows, span.last) if is_row else (span.last, columns), term)

    _column = _row

    def _over(self, expr: Expr, body: Expr, variables: Expr, *others: Expr) -> Shaped:
        """A sum with unknown weights: what holds for all of those holds for every set, and for every integral."""
        first = variables.args[0]
        is_index = is_plain_name(first) and first.text in self.index_letters and not expr.text.startswith("d ")
        letter = first.text if is_index else f"at_{first.text}"
        span, outer = self._span(letter, ()), self._spread
        self._spread = outer if is_index else {**outer, **dict.fromkeys(variables.args, letter)}
        weight = Expr("opaque", f"weight of {expr.text}", (name(letter), *others))
        inner = self._within(letter, span, make("mul", weight, body))
        self._spread = outer
        return Shaped(inner.shape, lambda: self._ranged("sum", inner.term(), letter, span))

    def _derivative(self, expr: Expr, body: Expr, variable: Expr) -> Shaped:
        self._derivatives += 1
        f, x = self.shaped(body), self.shaped(variable)
        self._derivatives -= 1
        if self._shape(x) == SCALAR:
            return Shaped(f.shape, lambda: _partial_derivative(f.term(), x.term()))
        if self._shape(f) != SCALAR:
            return self._atom(expr)
        gradient = Shaped(x.shape, lambda: Term("grad", f.term(), x.term()))
        return _transposed(gradient) if self.guess(expr).kind == "row" else gradient

    def _block(self, expr: Expr, *cells: Expr) -> Shaped:
        counts = tuple(map(int, expr.text.split(",")))
        if len(set(counts)) > 1:
            raise Unsupported("the rows of a matrix differ in length")
        shaped = [self._zero(cell) if is_zero(cell) else self.shaped(cell) for cell in cells]
        rows = [shaped[start : start + counts[0]] for start in range(0, len(cells), counts[0])]
        for row in rows:
            for cell, above in zip(row, rows[0], strict=True):
                if not (
                    self.sizes.unify(cell.shape[0], row[0].shape[0]) and self.sizes.unify(cell.shape[1], above.shape[1])
                ):
                    raise self._misfit("the blocks of a matrix", [row[0], cell], cells)
        shape = sum((row[0].shape[0] for row in rows), ZERO), sum((cell.shape[1] for cell in rows[0]), ZERO)
        return Shaped(shape, lambda: Term("block", *(cell.term() for cell in shaped), data=counts))


def _partial_derivative(body: Term, variable: Term) -> Term:
    whole = variable.args[0] if variable.op == "part" else variable
    if whole.op not in ("var", "member") or whole.symbol not in body.free:
        raise ShapeError("it is not clear how the variable of a derivative enters")
    if variable.op == "part":
        return Term("part", Term("grad", body, whole), *variable.args[1:])
    return Term("diff", body, variable)


def _transposed(shaped: Shaped) -> Shaped:
    return Shaped(shaped.shape[::-1], lambda: shaped.term().T)


def misfit_text(misfit: Misfit) -> str:
    names: dict[str, str] = {}
    shapes = [
        " ".join(names.setdefault(word, f"n{len(names) + 1}") if "?" in word else word for word in text.split())
        for text in map(describe, misfit.shapes)
    ]
    if misfit.what.startswith("a "):
        return f"{misfit.what} is needed, but this is {shapes[0]}"
    return f"{misfit.what} do not fit: {' and '.join(shapes)}"
