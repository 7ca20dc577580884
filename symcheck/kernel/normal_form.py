"""From terms to their normal form. Terms with equal normal forms are equal wherever the background holds."""

from fractions import Fraction
from functools import cache, partial
from itertools import chain
from typing import Any

from symcheck.kernel import expectations, functions, products, sums, words
from symcheck.kernel.definitions import definition, integer_gap
from symcheck.kernel.integers import Integers, is_dummy
from symcheck.kernel.ordered_products import simpler_product
from symcheck.kernel.polynomials import Atom, Poly, Unsupported, whole
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import SYMMETRIC_PROPERTIES, selection
from symcheck.terms.symbols import ONE, SCALAR, ZERO, Shape, Size, Symbol
from symcheck.terms.term import Term

MOST_SPELLED_OUT = 9
Scope = tuple[tuple[Symbol, Size], ...]  # the dummy index that stands for each bound variable


def is_background(statement: Term) -> bool:
    """Whether the normal form can use this fact: it compares integers, or gives a symbol a property."""
    if statement.op == "is":
        usable = (*SYMMETRIC_PROPERTIES, "skew", "positive", "nonzero")
        return statement.args[0].op == "var" and not statement.is_random and statement.property_name in usable
    return integer_gap(statement) is not None


class NormalForm:
    """`background` is a conjunction of facts to build in. `entrywise` spells out matrices of small fixed size.

    >>> from symcheck.elaboration.statements import read_claims
    >>> from symcheck.terms.term import integer, number
    >>> claim = read_claims("let A, B : matrix n x n\\nclaim tr(A B) = tr(B A)").sections[0].items[-1]
    >>> normal_form = NormalForm(Term("le", number(1), integer(claim.symbols[0])))
    >>> left, right = claim.statement.args
    >>> normal_form(left) == normal_form(right), normal_form(left.args[0]) == normal_form(right.args[0])
    (True, False)
    """

    def __init__(self, background: Term, entrywise: bool = False) -> None:
        facts = [fact for fact in conjuncts(background) if is_background(fact)]
        self.entrywise = entrywise

        def having(*properties: str) -> set[Symbol]:
            return {fact.args[0].symbol for fact in facts if fact.op == "is" and fact.property_name in properties}

        self.symmetric, self.skew, self.diagonal = having(*SYMMETRIC_PROPERTIES), having("skew"), having("diagonal")
        self._positive, self._nonzero = having("positive"), having("positive", "nonzero")
        gaps = [gap for fact in facts if (gap := integer_gap(fact))]
        zeros = [size for kind, size in gaps if kind == "eq"]
        lower = [size for kind, size in gaps if kind == "ge"] + zeros + [-size for size in zeros]
        self.integers = Integers(lower, [size for kind, size in gaps if kind == "ne"])
        self._solved: dict[Symbol, Size] = {}  # integers that equations fix, for use as indices and values
        for zero in zeros:
            size = zero.replace(self._solved)
            unknowns = [symbol for symbol in sorted(size.symbols) if abs(sums.slope(size, symbol)) == 1]
            if unknowns:
                symbol = min(unknowns, key=lambda symbol: symbol.kind == "dimension")
                step = {symbol: Size.of(symbol) - size * sums.slope(size, symbol)}
                self._solved = {old: value.replace(step) for old, value in self._solved.items()} | step
        self._terms: dict[tuple[Term, Scope], Poly] = {}
        self._asked: dict[Term, Poly] = {}
        # The steps that lead back to the top. `products` and `sums` reach them through this object.
        self.settle = cache(partial(words.settled, self))
        self.trace_of = cache(partial(words.rotated, self))
        self.flip = cache(partial(words.flipped, self))
        self.apply, self.raised = partial(functions.apply, self), partial(functions.raised, self)
        self.renamings: dict[tuple[Any, ...], Poly] = {}

    def __call__(self, term: Term) -> Poly:
        if (known := self._asked.get(term)) is None:
            if any(map(is_dummy, term.free)):
                raise Unsupported("a name is reserved")
            known = self._asked[term] = self._visit(term, ())
        return known

    def is_spelled_out(self, size: Size) -> bool:
        return self.entrywise and size.constant is not None and 1 < size.constant <= MOST_SPELLED_OUT

    def is_positive(self, atom: Atom) -> bool:
        if atom.op != "var" or atom.shape != SCALAR:
            return False
        symbol = atom.args[0]
        return symbol in self._positive or (symbol.is_integer and self.integers.nonnegative(Size.of(symbol) - 1))

    def is_nonzero(self, atom: Atom) -> bool:
        return atom.op == "var" and atom.shape == SCALAR and (self.is_positive(atom) or atom.args[0] in self._nonzero)

    def integer(self, size: Size) -> Poly:
        parts = (
            products.product(self, *(Poly.of(Atom("var", (symbol,))) for symbol in symbols)).times(factor)
            for symbols, factor in size.replace(self._solved).parts
        )
        return Poly.sum(SCALAR, parts)

    def spelled_out(self, a: Poly) -> Poly:
        """`a`, with each small fixed dimension written as a sum over its basis vectors."""
        if not self.entrywise or not any(map(self.is_spelled_out, a.shape)):
            return a
        sides = []
        for size in a.shape:
            units = (
                [products.basis(self, size, Size.of(i + 1)) for i in range(size.constant or 0)]
                if self.is_spelled_out(size)
                else []
            )
            parts = [products.multiply(self, e, products.transpose(self, e)) for e in units]
            sides.append(Poly.sum((size, size), parts) if parts else products.UNIT)
        return products.product(self, sides[0], a, sides[1])

    def _visit(self, term: Term, scope: Scope) -> Poly:
        scope = tuple(pair for pair in scope if pair[0] in term.free) if scope else ()
        if (result := self._terms.get((term, scope))) is None:
            values, shape = self._solved, term.shape
            if dummies := dict(scope):
                values, shape = values | dummies, (shape[0].replace(dummies), shape[1].replace(dummies))
            if not all(map(self.integers.nonnegative, shape)):
                raise Unsupported("a size is not known to be nonnegative")
            result = self._build(term, scope, values, shape)
            if result.shape != shape:
                raise Unsupported("the shapes differ")
            if term.op not in ("add", "sub", "mul", "neg", "transpose", "def"):
                result = self.spelled_out(result)
            self._terms[term, scope] = result
        return result

    def _build(self, term: Term, scope: Scope, values: dict[Symbol, Size], shape: Shape) -> Poly:
        def size(arg: Term) -> Size:
            assert arg.size is not None
            return arg.size.replace(values)

        def value(i: int = 0) -> Poly:
            return self._visit(term.args[i], scope)

        if term.size is not None:
            return self.integer(size(term))
        if (meaning := definition(term)) is not None:
            return self._visit(meaning, scope)
        match term.op:
            case "num":
                return Poly.number(whole(Fraction(term.digits)))
            case "var" if term.symbol in self.diagonal and shape != SCALAR:
                return sums.diagonal(self, shape[0], [], lambda j: Poly.of(Atom("entry", (term.symbol, j))))
            case "var":
                return Poly.of(Atom("var", (term.symbol,), shape))
            case "member" if shape[1] is ONE and not term.symbol.is_random:  # the members are the columns of a matrix
                first, last = term.symbol.range
                if not self.integers.nonnegative(last - first + 1):
                    raise Unsupported("a size is not known to be nonnegative")
                members = Poly.of(Atom("family", (term.symbol,), (shape[0], last - first + 1)))
                return products.multiply(
                    self, members, products.basis(self, last - first + 1, size(term.args[0]) - first + 1)
                )
            case "member":
                return Poly.of(Atom("member", (term.symbol, size(term.args[0])), shape))
            case "add" | "sub":
                return value() + value(1) if term.op == "add" else value() - value(1)
            case "neg":
                return value().times(-1)
            case "mul":
                return products.multiply(self, value(), value(1))
            case "transpose":
                return products.transpose(self, value())
            case "tr":
                return products.trace(self, value())
            case "identity":
                return products.spell((), shape)
            case "zeros":
                return Poly(shape, {})
            case "ones":
                return products.ones(self, shape[0])
            case "block":
                return self._block([value(i) for i in range(len(term.args))], term.row_lengths, shape)
            case "part":
                row, column = (first.replace(values) for first, _ in selection(*term.args))
                left = products.shift(self, shape[0], value().shape[0], ONE - row)
                return products.product(
                    self, left, value(), products.shift(self, value().shape[1], shape[1], column - 1)
                )
            case "pow" if term.args[1].size is not None:
                return functions.power(self, value(), size(term.args[1]))
            case "sum":
                first, last = size(term.args[1]), size(term.args[2])
                if not self.integers.nonnegative(last - first + 1):
                    raise Unsupported("a range may run backwards")
                index = sums.dummy(first, last, [inner.symbols for _, inner in scope])
                outer = tuple(pair for pair in scope if pair[0] is not term.bound[0])
                return sums.ranged(self, self._visit(term.args[0], (*outer, (term.bound[0], Size.of(index)))), index)
            case "indicator" if gap := integer_gap(term.args[0]):
                found = (products.atleast if gap[0] == "ge" else products.delta)(self, gap[1].replace(values))
                return products.UNIT - found if gap[0] == "ne" else found
            case "E":
                return expectations.expectation(self, value())
            case "E_given":
                return expectations.expectation(self, value(), value(1) if value(1).is_random else None)
            case "apply":
                return Poly.of(Atom("apply", (*map(value, range(len(term.args))), term.symbol), shape))
            case "partial":
                call, (row, column, *by) = term.args[0], map(size, term.args[1:])
                steps = zip(map(Size.of, term.places), by[::2], by[1::2], strict=True)
                points = (self._visit(point, scope) for point in call.args)
                return functions.partial(self, *points, call.symbol, row, column, *chain(*steps))
            case "eigval":
                return Poly.of(Atom("eigval", (value(), size(term.args[1]))))
            case "kron" if all(map(self._is_small, term.args[0].shape)) and self.entrywise:
                return self._tiled(
                    value(), lambda i, j: products.multiply(self, products.entry(self, value(), i, j), value(1)), shape
                )
            case "vec" if self.is_spelled_out(columns := term.args[0].shape[1]):
                return self._tiled(
                    products.ones(self, columns),
                    lambda i, _: products.multiply(self, value(), products.basis(self, columns, i)),
                    shape,
                )
            case "ordered_product" if not scope:
                simpler = simpler_product(term, values, self.integers)
                return Poly.of(Atom("opaque", (term,), shape)) if simpler is term else self._visit(simpler, scope)
            case "max" | "min" | "data" if not scope and "approx" not in term.ops:  # equals are not alike to `~=`
                return Poly.of(Atom("opaque", (term,), shape))
            case op if op in OPAQUE or op in functions.BUILDERS or term.operator.is_folded:
                return functions.apply(self, op, tuple(map(value, range(len(term.args)))), shape)
        raise Unsupported(f"no rule applies to {term.op} here")

    def _is_small(self, size: Size) -> bool:
        return size is ONE or self.is_spelled_out(size)

    def _tiled(self, grid: Poly, cell: Any, shape: Shape) -> Poly:
        rows, columns = (size.constant or 0 for size in grid.shape)
        cells = [cell(Size.of(i + 1), Size.of(j + 1)) for i in range(rows) for j in range(columns)]
        return self._block(cells, (columns,) * rows, shape)

    def _block(self, cells: list[Poly], counts: tuple[int, ...], shape: Shape) -> Poly:
        parts, top, rest = [], ZERO, iter(cells)
        for count in counts:
            left = ZERO
            for cell in [next(rest) for _ in range(count)]:
                down, across = (
                    products.shift(self, shape[0], cell.shape[0], top),
                    products.shift(self, cell.shape[1], shape[1], -left),
                )
                parts.append(products.product(self, down, cell, across))
                left += cell.shape[1]
            top += cell.shape[0]
        return Poly.sum(shape, parts)


# Functions that only the axioms speak of.
OPAQUE = ("rank", "chol", "eigvecs", "leftvecs", "rightvecs", "exp", "log", "sin", "cos", "acos", "atan", "pi")
