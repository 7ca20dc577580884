"""SymPy's expressions and relations as terms. Only their structure is read: SymPy is asked to decide nothing."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices import expressions

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.functions import function, with_property
from symcheck.elaboration.reader import Range, Reader
from symcheck.elaboration.relations import compared
from symcheck.elaboration.scope import Scope
from symcheck.syntax.words import FUNCTIONS
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, var, zeros

HERE = Token("name", "", 1, 1)

_RELATIONS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# By the name of SymPy's class: operators that take its arguments as they are.
_DIRECT = {
    **{name: name for name in ("exp", "log", "sin", "cos", "tan", "acos", "atan", "sign")},
    **{name: name.lower() for name in ("Abs", "And", "Or", "Not", "Implies", "Transpose")},
    "Adjoint": "transpose",
    "transpose": "transpose",
    "adjoint": "transpose",
    "Trace": "tr",
    "Determinant": "det",
    "DiagMatrix": "diag",
    "DiagonalOf": "diag",
    "Pi": "pi",
}
_MOMENTS = {"Expectation": "E", "Variance": "Var", "Covariance": "Cov"}
_FOLDED = {"HadamardProduct": "hadamard", "KroneckerProduct": "kron", "Max": "larger", "Min": "smaller"}
PROPERTIES = {
    **{
        name: name
        for name in ("symmetric", "diagonal", "invertible", "orthogonal", "positive", "nonnegative", "nonzero")
    },
    "positive_definite": "pd",
    "upper_triangular": "upper triangular",
    "lower_triangular": "lower triangular",
    "fullrank": "full rank",
    "singular": "singular",
    "unitary": "orthogonal",
    "hermitian": "symmetric",
    "antihermitian": "skew",
}
_SIGNS = {"negative": "lt", "nonpositive": "le", "zero": "eq"}


def refusal(message: str, hint: str = "") -> Fault:
    return Fault(message, HERE, hint)


def counts_from_one(symbol: Symbol) -> bool:
    """Whether it is an index that stands for SymPy's plus 1."""
    return symbol.kind == "index" and symbol.bounds is not None and symbol.bounds[0] is ONE


class Translator:
    """`declare` gives the symbol for each of SymPy's free ones."""

    def __init__(self, declare: Callable[[Any], Symbol]) -> None:
        self._declare = declare
        self.reader = Reader(Scope(Path()), {}, {})
        self._bound: dict[Any, Term] = {}
        self._done: dict[Any, Term] = {}

    def build(self, op: str, *args: Term, data: Any = None) -> Term:
        return self.reader.build(HERE, op, *args, data=data)

    def finish(self, term: Term) -> Term:
        self.reader.scope.counts.check(term, HERE)
        return self.reader.builder.finish(term, HERE)

    def related(self, sign: str, left: Term, right: Term) -> Term:
        return compared(self.reader, left, right, HERE.respelt("sign", sign))

    def __call__(self, node: Any) -> Term:
        if isinstance(node, bool | sympy.logic.boolalg.BooleanAtom):
            hint = "write Eq(left, right, evaluate=False), or give the list [left, right]; `==` only compares the trees"
            raise refusal(f"this was already turned into {bool(node)}, so there is no statement left to check", hint)
        if isinstance(node, sympy.MatrixBase):
            node = node.as_immutable()
        elif isinstance(node, int | float | Fraction):
            node = sympy.Float(node) if isinstance(node, float) else sympy.Rational(node.numerator, node.denominator)
        elif not isinstance(node, sympy.Basic):
            raise refusal(f"a SymPy expression is needed here, not {type(node).__name__}")
        if node not in self._done:
            self._done[node] = self._statement(node) or self._matrix(node) or self._value(node)
        return self._done[node]

    def _statement(self, node: Any) -> Term | None:
        if node.is_Relational:
            return self.related(node.rel_op.replace("==", "="), *map(self, node.args))
        if isinstance(node, sympy.Equivalent):
            first, *rest = map(self, node.args)
            return self._fold("and", [self.build("iff", first, other) for other in rest])
        if not isinstance(node, sympy.AppliedPredicate):
            return None
        name, args = str(node.function.name), [self(arg) for arg in node.arguments]
        if name in PROPERTIES:
            return with_property(self.reader, args[0], PROPERTIES[name], HERE)
        if name in _RELATIONS:
            return self.related(_RELATIONS[name], *args)
        if name in _SIGNS:
            return self.build(_SIGNS[name], args[0], number(0))
        if name == "normal":
            return self.build("eq", self.build("mul", args[0], args[0].T), self.build("mul", args[0].T, args[0]))
        if name == "triangular":
            return self.build(
                "or", *(self.build("is", *args, data=f"{side} triangular") for side in ("upper", "lower"))
            )
        raise refusal(f"Q.{name} has no counterpart in the claim language")

    def _matrix(self, node: Any) -> Term | None:
        match node:
            case expressions.MatrixSymbol():
                return var(self._declare(node))
            case sympy.MatrixBase():
                return self._block([[self(entry) for entry in row] for row in node.tolist()])
            case expressions.BlockMatrix():
                return self._block([[self(cell) for cell in row] for row in node.blocks.tolist()])
            case expressions.Identity():
                return identity(self.size(node.rows))
            case expressions.ZeroMatrix():
                return zeros((self.size(node.rows), self.size(node.cols)))
            case expressions.OneMatrix():
                column, row = (self.build("ones", self(size)) for size in node.shape)
                return column if node.cols == 1 else row.T if node.rows == 1 else column * row.T
            case expressions.DiagonalMatrix() if node.rows == node.cols:
                return self.build("diag", self.build("diag", self(node.arg)))
            case expressions.DotProduct():
                return self.build("dot", *(self(arg) if arg.cols == 1 else self(arg).T for arg in node.args))
            case expressions.matexpr.MatrixElement():
                whole = self(node.parent)
                if node.parent.cols == 1 and node.j == 0:
                    return (
                        whole
                        if node.parent.rows == 1 and node.i == 0
                        else self.build("part", whole, self._position(node.i))
                    )
                return self.build("part", whole, *map(self._position, node.indices))
            case expressions.MatrixSlice() if node.rowslice[2] == node.colslice[2] == 1:
                spans = (self.build("span", self._position(a), self(b)) for a, b, _ in (node.rowslice, node.colslice))
                return self.build("part", self(node.parent), *spans)
        return None

    def _value(self, node: Any) -> Term:
        name = type(node).__name__
        if isinstance(node, AppliedUndef):
            arguments = [self(arg) for arg in node.args]
            if name in FUNCTIONS:
                return function(self.reader, FUNCTIONS[name], arguments, HERE)
            return self.build("apply", *arguments, data=self._declare(node))
        if name == "RandomSymbol":
            return var(self._declare(node))
        if name in _MOMENTS:
            if len(node.args) > (2 if name == "Covariance" else 1):
                raise refusal("a condition is a random variable, not an event", "write `E(x | y)` in a string")
            return self.build(_MOMENTS[name], *map(self, node.args))
        if name in _DIRECT:
            return self.build(_DIRECT[name], *map(self, node.args))
        if name in _FOLDED:
            return self._fold(_FOLDED[name], [self(arg) for arg in node.args])
        match node:
            case sympy.Symbol():
                if node in self._bound:
                    return self._bound[node]
                symbol = self._declare(node)
                return var(symbol) - number(1) if counts_from_one(symbol) else var(symbol)
            case sympy.Rational() if max(abs(node.p), node.q) < 10**limits.DIGITS:
                return number(Fraction(node.p, node.q))
            case sympy.Float() if node == 0 or 1e-300 < abs(node) < 1e300:
                digits = repr(abs(float(node))) if node._prec == 53 else str(abs(node))
                return -Term("num", data=digits) if node < 0 else Term("num", data=digits)
            case sympy.Add():
                return self._sum(node.args if node.is_Matrix else node.as_ordered_terms())
            case sympy.Mul():
                return self._product(node.args)
            case sympy.Pow() | expressions.MatPow():
                return self._power(*node.args)
            case sympy.Sum() | sympy.Product():
                return self._range("sum" if isinstance(node, sympy.Sum) else "prod", node.function, node.limits)
            case sympy.Derivative():
                if not all(count.is_Integer and count <= limits.DEPTH for _, count in node.variable_count):
                    raise refusal(f"the order of a derivative must be a fixed whole number, of at most {limits.DEPTH}")
                term = self(node.expr)
                for x in map(self, node.variables):
                    term = self.build("diff" if x.shape == SCALAR else "grad", term, x)
                return term
            case sympy.Subs() if all(x.is_Symbol for x in node.variables):
                return self._at(node)
            case sympy.KroneckerDelta():
                return self.build("indicator", self.build("eq", *map(self, node.args[:2])))
            case sympy.UnevaluatedExpr() | sympy.conjugate():
                return self(node.args[0])
        if node is sympy.E:
            return self.build("exp", number(1))
        raise refusal(f"SymPy's {name} has no counterpart in the claim language, which is about finite real numbers")

    def _at(self, node: Any) -> Term:
        """SymPy's way to write a derivative at a point."""
        points = [self(point) for point in node.point]
        taken = [symbol for term in (*points, *self._bound.values()) for symbol in term.free]
        held = [Symbol(f"_{x.name}").fresh(taken) for x in node.variables]
        inner = self._under(dict(zip(node.variables, map(var, held), strict=True)), lambda: self(node.expr))
        return self.reader.substituted(inner, dict(zip(held, points, strict=True)), HERE)

    def _under(self, bound: dict[Any, Term], read: Callable[[], Term]) -> Term:
        outer = self._bound, self._done
        self._bound, self._done = self._bound | bound, {}
        term = read()
        self._bound, self._done = outer
        return term

    def size(self, node: Any) -> Size:
        if (size := self.reader.scope.counts.integer(self(node)).size) is None:
            raise refusal(f"an integer is needed here, not {node}", "declare its symbols with integer=True")
        return size

    def _position(self, node: Any) -> Term:
        """SymPy counts rows and columns from 0, and the claim language from 1."""
        return integer(self.size(node) + 1)

    def _block(self, rows: list[list[Term]]) -> Term:
        cells = [cell for row in rows for cell in row]
        return cells[0] if len(cells) == 1 else self.build("block", *cells, data=tuple(map(len, rows)))

    def _fold(self, op: str, parts: list[Term]) -> Term:
        """From the left, as it is written; only a long list is halved, to keep the term shallow."""
        if len(parts) == 1:
            return parts[0]
        cut = len(parts) // 2 if len(parts) > 16 else -1
        return self.build(op, self._fold(op, parts[:cut]), self._fold(op, parts[cut:]))

    def _sum(self, nodes: Sequence[Any]) -> Term:
        parts = sorted(map(self, nodes), key=lambda part: part.op == "neg")
        if len(parts) > 16:
            return self._fold("add", parts)
        total = parts[0]
        for part in parts[1:]:
            total = self.build("sub", total, part.args[0]) if part.op == "neg" else self.build("add", total, part)
        return total

    def _product(self, nodes: Sequence[Any]) -> Term:
        above, below, negative = [], [], False
        for node in (factor for part in nodes for factor in ([part] if part.is_Matrix else sympy.Mul.make_args(part))):
            if node.is_Rational:
                negative ^= node.p < 0
                above += [self(abs(node.p))] * (abs(node.p) != 1)
                below += [self(node.q)] * (node.q != 1)
            elif node.is_Pow and node.exp.is_Rational and node.exp.p < 0 and self(node.base).shape == SCALAR:
                below.append(self._power(node.base, -node.exp))
            else:
                above.append(self(node))
        product = self._fold("mul", above or [number(1)])
        product = self.build("div", product, self._fold("mul", below)) if below else product
        return -product if negative else product

    def _power(self, base: Any, exponent: Any) -> Term:
        term = self(base)
        if exponent.is_Rational and exponent.q == 2:
            return self._raised(self.build("sqrt" if term.shape == SCALAR else "sqrtm", term), exponent.p)
        if term.shape != SCALAR and self(exponent).size is None:
            raise refusal(f"a matrix's exponent must be an integer, not {exponent}", "declare it with integer=True")
        return self._raised(term, exponent)

    def _raised(self, term: Term, exponent: Any) -> Term:
        return term if exponent == 1 else self.build("pow", term, self(exponent))

    def _range(self, op: str, body: Any, ranges: Sequence[Any]) -> Term:
        """SymPy lists the innermost range first."""
        if not ranges:
            return self(body)
        index, first, last = ranges[-1]
        shifted = first == 0 and any(entry.has(index) for entry in body.atoms(expressions.matexpr.MatrixElement))
        ends = [self._position(end) if shifted else self(end) for end in (first, last)]
        others = [node for node in body.free_symbols - {index} if str(node) == index.name and node not in self._bound]
        taken = [*ends, *self._bound.values(), *map(self, others)]
        symbol = Symbol(index.name, kind="integer").fresh([name for term in taken for name in term.free])
        value = var(symbol) - number(1) if shifted else var(symbol)
        inner = self._under({index: value}, lambda: self._range(op, body, ranges[:-1]))
        return over_ranges(self.reader, op, inner, [Range(symbol, *ends)], None, HERE)
