"""Terms as text in the claim language, which reads back to the same term where its names are declared."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, count

from symcheck.terms.shapes import BINDERS, CONDITIONALS, OPTIMA, QUANTIFIERS
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number

# How tightly a form holds together, from loosest to tightest.
_FOR, _IFF, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _NEGATIVE, _PRODUCT, _POWER, _POSTFIX, _ATOM = range(13)
RELATION_SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "approx": "~="}
_CONNECTIVES = {"iff": _IFF, "implies": _IMPLIES, "or": _OR, "and": _AND}
KEYWORDS = frozenset(("and", "or", "not", "implies", "iff", "is", "in", "for", "over", "where", "when"))
CALLED = {"identity": "I", "larger": "max", "smaller": "min", "norm2": "norm", "spanned": "span"}
CALLED |= {"entry_sum": "sum", "entry_product": "prod", "ordered_product": "prod", "max_of": "max", "min_of": "min"}
CALLED |= {"norm1": "norm", "norm_inf": "norm", "nuclear": "norm", "E_given": "E", "Var_given": "Var"}
CALLED |= {"pair_eigval": "eigval", "pair_eigvec": "eigvec", "pair_eigvecs": "eigvecs"}
_NORM_ORDERS = {"norm1": "1", "norm2": "2", "norm_inf": "inf", "nuclear": '"nuc"'}
_BETWEEN = {
    "inside": "in",
    "subset": "subset",
    "eigenvalue_of": "is eigenvalue of",
    "eigenvector_of": "is eigenvector of",
}
_REMARKS = {"finite": "is finite", "interchangeable": "may be taken inside the expectation"}


def to_text(term: Term) -> str:
    """A definition appears by its name. Symbols that share a name get a number after it.

    >>> from symcheck.terms.term import var
    >>> x = var(Symbol("x"))
    >>> to_text(Term("le", x - (x - number(1)), number(2)))
    'x - (x - 1) <= 2'
    """
    return _Printer(term.free).text(term)


def type_text(symbol: Symbol) -> str:
    """What follows the colon in the symbol's declaration, without a family's range."""
    return _Printer(symbol.needs).type(symbol)


def declaration_text(symbols: Sequence[Symbol]) -> str:
    """What follows `let` for symbols of one type: `x_i, y_i : vector p for i in 1..n`."""
    first = symbols[0]
    if not (first.is_family and first.bounds):
        return f"{', '.join(symbol.name for symbol in symbols)} : {type_text(first)}"
    index = next(f"i{n or ''}" for n in count() if all(size.name != f"i{n or ''}" for size in first.needs))
    names = ", ".join(f"{symbol.name}_{index}" for symbol in symbols)
    return f"{names} : {type_text(first)} for {index} in {first.bounds[0]}..{first.bounds[1]}"


class _Printer:
    def __init__(self, free: Iterable[Symbol]) -> None:
        self.names: dict[Symbol, str] = {}
        for symbol in sorted(free, key=lambda symbol: (-symbol.serial, symbol.order)):
            self.name(symbol, self.names)

    def name(self, symbol: Symbol, others: Iterable[Symbol]) -> None:
        taken = {self.names.get(other, other.name) for other in others if other.is_family == symbol.is_family}
        choices = (symbol.name + (str(n) if n > 1 else "") for n in count(1))
        self.names[symbol] = next(name for name in choices if name not in taken)

    def text(self, term: Term, least: int = _FOR) -> str:
        text, level = self.form(term)
        return text if level >= least else f"({text})"

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join([self.text(term) for term in terms])

    def beside(self, term: Term, other: Term, least: int) -> str:
        """Text for a term that must have the shape of `other`, so that `0` and `I` can do without theirs."""
        if term.op in ("zeros", "identity") and other.ops.isdisjoint(("zeros", "identity")) and _is_plain(term):
            return "0" if term.op == "zeros" else "I"
        return self.text(term, least)

    def form(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if op in BINDERS:
            outer = dict(self.names)
            for position, symbol in enumerate(term.bound):
                self.name(symbol, [*_visible(term), *term.bound[:position]])
            form = self.binder(term)
            self.names = outer
            return form
        if term.is_statement:
            return self.statement(term)
        if op in ("add", "sub", "subspace_sum"):
            left, right = self.beside(args[0], args[1], _SUM), self.beside(args[1], args[0], _PRODUCT)
            return f"{left} {'-' if op == 'sub' else '+'} {right}", _SUM
        if op == "neg":
            return "-" + self.text(args[0], _PRODUCT), _NEGATIVE
        if op in ("mul", "div"):
            left, right = self.text(args[0], _PRODUCT), self.text(args[1], _POWER)
            starred = args[0].op == "div" or right[0] in "0123456789.["
            return left + (" / " if op == "div" else " * " if starred else " ") + right, _PRODUCT
        if op == "pow":
            sign, exponent = ("-", args[1].args[0]) if args[1].op == "neg" else ("", args[1])
            base, raised = self.text(args[0], _POSTFIX if args[0].op == "part" else _ATOM), self.text(exponent, _ATOM)
            return f"{base}^{sign}{'(T)' if raised == 'T' else raised}", _POWER
        if op == "transpose":
            inner = self.text(args[0], _POSTFIX)
            return (f"({inner})" if inner + "'" in self.names.values() else inner) + "'", _POSTFIX
        if op == "part":
            whole = "({})" if args[0].op == "num" else "{}"
            return f"{whole.format(self.text(args[0], _POSTFIX))}[{self.listed(args[1:])}]", _POSTFIX
        return self.atom(term), _ATOM

    def atom(self, term: Term) -> str:
        op, args = term.op, term.args
        if op in ("num", "var"):
            return term.digits if op == "num" else self.names.get(term.symbol, term.name)
        if op == "member" or (op == "def" and term.label.style == "member"):
            index = self.text(args[-1])
            stem = self.names.get(term.symbol, term.name)
            return f"{stem}_{index}" if args[-1].op in ("num", "var") and index.isalnum() else f"{stem}_({index})"
        if op == "def":
            return f"{term.name}({self.listed(args[1:])})" if args[1:] else str(term.name)
        if op == "block":
            return self.block(term)
        if op == "data":
            return "data({})".format(", ".join('"' + word.replace('"', '\\"') + '"' for word in term.table.words))
        if op == "span":
            return f"{self.text(args[0])}..{self.text(args[1])}"
        if op in _NORM_ORDERS:
            return f"norm({self.text(args[0])}, {_NORM_ORDERS[op]})"
        if op in CONDITIONALS:
            return f"{CALLED[op]}({self.text(args[0])} | {self.text(args[1])})"
        if op == "apply":
            return f"{self.names.get(term.symbol, term.name)}({self.listed(args)})"
        if op == "largest" and args[0].shape != SCALAR:
            return f"max({self.text(args[0])})"
        if op == "singvals":
            return f"singvals({self.text(args[0])})"
        if op == "cov" and args[1:]:
            return f"cov({self.text(args[0])}, ddof={self.text(args[1])})"
        return f"{CALLED.get(op, op)}({self.listed(args)})" if args else ":" if op == "all" else op

    def block(self, term: Term) -> str:
        def cell(value: Term, is_evident: bool) -> str:
            if _is_zero(value) and is_evident:
                return "0"
            return "zeros(1, 1)" if value is number(0) else self.text(value)

        return "[" + "; ".join(", ".join(cell(*pair) for pair in row) for row in cells_of(term)) + "]"

    def statement(self, term: Term) -> tuple[str, int]:
        op, args = term.op, term.args
        if op in _CONNECTIVES:
            if not args:
                return "0 = 0" if op == "and" else "0 = 1", _RELATION
            text, level = self.text(args[0], _CONNECTIVES[op] + 1), _CONNECTIVES[op]
            for before, part in zip(args, args[1:], strict=False):
                chained = before.op in RELATION_SIGNS and part.op in RELATION_SIGNS and before.args[1] is part.args[0]
                if op == "and" and chained and before.args[1].op not in ("zeros", "identity"):
                    text += f" {RELATION_SIGNS[part.op]} {self.beside(part.args[1], part.args[0], _SUM)}"
                else:
                    text += f" {op} {self.text(part, level + 1)}"
            return text, level
        if op == "not":
            return "not " + self.text(args[0], _NOT), _NOT
        if op == "is":
            return f"{self.text(args[0])} is {_word(term.property_name)}", _RELATION
        if op in _BETWEEN:
            return f"{self.text(args[0], _SUM)} {_BETWEEN[op]} {self.text(args[1], _SUM)}", _RELATION
        if op in ("normal", "normal_given"):
            given = "".join(f" | {self.text(known)}" for known in args[3:])
            mean = "0" if _is_zero(args[1]) else self.text(args[1])
            return f"{self.text(args[0])}{given} ~ N({mean}, {self.text(args[2])})", _RELATION
        if op == "chi2":
            return f"{self.text(args[0])} ~ chi2({self.text(args[1])})", _RELATION
        if op == "in":
            points = self.listed(args[1:])
            return f"{f'({points})' if args[2:] else points} in {self.text(args[0])}", _RELATION
        if op == "eq_up_to_sign":
            return f"{self.text(args[0])} = +-{self.text(args[1], _PRODUCT)}", _RELATION
        if op == "smooth":
            return f"{self.names.get(args[0].symbol, args[0].name)} is smooth", _RELATION
        if op in _REMARKS:
            return f"{self.text(args[0])} {_REMARKS[op]}", _RELATION
        if op in ("surely", "attained", "independent"):
            return f"{op}({self.listed(args)})", _ATOM
        left, right = self.beside(args[0], args[1], _SUM), self.beside(args[1], args[0], _SUM)
        return f"{left} {RELATION_SIGNS.get(op, '=')} {right}", _RELATION

    def binder(self, term: Term) -> tuple[str, int]:
        op, (body, *rest) = term.op, term.args
        if op == "every":
            return f"{self.text(body, _IFF)} for every {', '.join(self.names[symbol] for symbol in term.bound)}", _FOR
        if op == "at":
            return f"({self.text(body)} at {self.names[term.bound[0]]} = {self.text(rest[0])})", _ATOM
        if op in OPTIMA:
            where = " where " + " and ".join([self.text(part, _NOT) for part in rest]) if rest else ""
            return f"{op}({self.text(body)} over {', '.join(map(self.variable, term.bound))}{where})", _ATOM
        text = f"{self.text(body, _IFF)} for {'some ' if op in ('some', 'forsome') else ''}"
        if op in QUANTIFIERS:
            return text + " and ".join(map(self.variable, term.bound)), _FOR
        text += f"{self.names[term.bound[0]]} in {self.text(rest[0])}..{self.text(rest[1])}"
        return (text, _FOR) if term.is_statement else (f"{CALLED.get(op, op)}({text})", _ATOM)

    def variable(self, symbol: Symbol) -> str:
        """With its type in place, so that the text shows the whole feasible set and no assumption adds to it."""
        name = self.names[symbol]
        if symbol.bounds:
            return f"{name} in {self.size(symbol.bounds[0])}..{self.size(symbol.bounds[1])}"
        return f"{name} : {self.type(symbol)}"

    def size(self, size: Size, least: int = _SUM) -> str:
        return self.text(integer(size), least)

    def type(self, symbol: Symbol) -> str:
        if symbol.is_integer:
            return f"index {self.size(symbol.bounds[1])}" if symbol.bounds else symbol.kind
        if symbol.is_function:
            takes = ", ".join(self.type(Symbol("", shape)) for shape in symbol.takes)
            return f"function({takes}) -> {self.type(Symbol('', symbol.shape, properties=symbol.properties))}"
        rows, columns = symbol.shape
        if "subspace" in symbol.properties:
            return f"{'nonzero ' if 'nonzero' in symbol.properties else ''}subspace {self.size(rows)}"
        if columns is ONE and "orthonormal" not in symbol.properties:
            noun = "scalar" if rows is ONE else f"vector {self.size(rows)}"
        else:
            noun = f"matrix {self.size(rows, _ATOM)} x {self.size(columns, _ATOM)}"
        return " ".join(
            [
                *map(_word, symbol.properties),
                *{"random": ["random"], "iid": ["iid", "random"]}.get(symbol.kind, []),
                noun,
            ]
        )


def cells_of(block: Term) -> list[list[tuple[Term, bool]]]:
    """Row by row, each cell with whether its neighbours would give a `0` in its place the right shape."""
    rows = [
        block.args[end - size : end] for size, end in zip(block.row_lengths, accumulate(block.row_lengths), strict=True)
    ]
    is_grid = len({tuple(cell.shape[1] for cell in row) for row in rows}) == 1
    has_matrix = any(cell.shape != SCALAR and not _is_zero(cell) for cell in block.args)

    def is_evident(row: tuple[Term, ...], j: int) -> bool:
        if not (is_grid and has_matrix):
            return all(cell.shape == SCALAR for cell in block.args)
        return not all(map(_is_zero, row)) and not all(_is_zero(other[j]) for other in rows)

    return [[(cell, is_evident(row, j)) for j, cell in enumerate(row)] for row in rows]


def _word(property_name: str) -> str:
    return property_name.removeprefix("rectangular ")


def _is_zero(term: Term) -> bool:
    return term is number(0) or (term.op == "zeros" and _is_plain(term))


def _is_plain(term: Term) -> bool:
    """Whether its sizes are written as a reader would infer them."""
    return term.shape != SCALAR and all(size.size is not None and integer(size.size) is size for size in term.args)


def _visible(term: Term) -> set[Symbol]:
    """The free symbols that appear by name, which those inside a definition do not."""
    if "def" not in term.ops:
        return set(term.free)
    parts = term.args[1:] if term.op == "def" else term.args
    own = {term.symbol} if term.op in ("member", "apply") else set()
    return own.union(*map(_visible, parts)) & term.free
