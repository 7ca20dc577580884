"""Terms as LaTeX, with the author's names and order of factors, in notation that `symcheck check` reads back.

Brackets have fixed sizes wherever they hold no matrix, so that a line may be broken inside them.
"""

import re
from collections.abc import Collection, Iterable
from string import ascii_lowercase
from typing import NamedTuple

from symcheck.report.notation.names import name_latex
from symcheck.syntax.words import TAKES_FACTOR, TAKES_POWER
from symcheck.terms.shapes import BINDERS, OPTIMA
from symcheck.terms.symbols import ONE, SCALAR, Shape, Symbol
from symcheck.terms.term import Term, integer, number, var
from symcheck.terms.text import cells_of

RELATIONS = {
    "eq": "=",
    "ne": r"\ne",
    "lt": "<",
    "le": r"\le",
    "gt": ">",
    "ge": r"\ge",
    "approx": r"\approx",
    "same_set": "=",
}
PROPERTY_WORDS = {
    "psd": "positive semidefinite",
    "pd": "positive definite",
    "skew": "skew-symmetric",
    "unit": "a unit vector",
    "projection": "a projection",
}
_SUPERSCRIPTS = {"transpose": r"\top", "inv": "-1", "pinv": "+", "sqrtm": "1/2"}
_IN_TEXT = {"\\": "/", "^": r"\textasciicircum ", "~": r"\textasciitilde "} | {c: f"\\{c}" for c in "_%&#${}"}
_SPECTRA = {"eigval": "lambda", "singval": "sigma"}

# How tightly a piece holds together, from loosest to tightest.
FOR, IFF, IMPLIES, OR, AND, NOT, RELATION, SUM, TENSOR, PRODUCT, RAISED, LOWERED, ATOM = range(13)
_CONNECTIVES = {
    "iff": (r" \iff ", IFF),
    "implies": (r" \implies ", IMPLIES),
    "or": (r" \text{ or } ", OR),
    "and": (r" \text{ and } ", AND),
}
# How tall it is, which sizes the brackets round it.
FLAT, BRACKETED, FRACTION, OPERATOR, MATRIX = range(5)
_SIZES = (("", ""), (r"\bigl", r"\bigr"), (r"\Bigl", r"\Bigr"), (r"\biggl", r"\biggr"), (r"\left", r"\right"))
_LONGEST_NUMERATOR = 150  # characters; a fraction cannot be broken across lines


class Typeset(NamedTuple):
    text: str
    level: int = ATOM
    height: int = FLAT
    open: str = ""  # the operator at its end that would swallow a further factor


def to_latex(term: Term, names: Collection[str] = ()) -> str:
    """An expression or statement, without dollar signs. `names` are in scope, so notation must not clash with them."""
    return Printer({*names, *names_in(term)}).piece(term).text


def names_in(term: Term) -> set[str]:
    named = (node.name for node in term.walk() if node.op in ("var", "member", "def"))
    return {*named, *(symbol.name for symbol in term.free)}


def space_latex(shape: Shape) -> str:
    sizes = [Printer(()).piece(integer(size)) for size in shape]
    exponent = sizes[0] if shape[1] is ONE else _join(r" \times ", (_at_least(PRODUCT, size) for size in sizes), SUM)
    return r"\mathbb{R}" if shape == SCALAR else rf"\mathbb{{R}}^{{{exponent.text}}}"


def _fence(inner: Typeset, left: str = "(", right: str = ")") -> Typeset:
    before, after = _SIZES[inner.height]
    gap = " " if left[-1].isalpha() else ""
    return Typeset(f"{before}{left}{gap}{inner.text}{gap}{after}{right}", ATOM, max(inner.height, BRACKETED))


def _join(separator: str, pieces: Iterable[Typeset], level: int) -> Typeset:
    parts = list(pieces)
    text = separator.join(part.text for part in parts)
    return Typeset(text, level, max(part.height for part in parts), parts[-1].open)


def _at_least(level: int, piece: Typeset, closed: bool = False) -> Typeset:
    return _fence(piece) if piece.level < level or (closed and piece.open) else piece


def _times(left: Typeset, right: Typeset) -> Typeset:
    numeric = right.text[0] in "0123456789." or (left.text[-1].isdigit() and right.text.startswith(r"\frac"))
    if numeric:
        return _join(r" \cdot ", (left, right), PRODUCT)
    wordy = right.text.startswith(r"\mathit") or re.search(r"\\mathit\{[^{}]*\}$", left.text)
    return _join(r" \, " if wordy else " ", (left, right), PRODUCT)


def _open_after_sum(call: Term, piece: Typeset) -> Typeset:
    """A factor after `cos(a + b)` could be read as part of the argument."""
    return piece._replace(open=call.op) if call.op in TAKES_FACTOR and call.args[0].op in ("add", "sub") else piece


class Printer:
    def __init__(self, names: Collection[str], declared: Iterable[Symbol] = ()) -> None:
        self.names, self.declared = names, {symbol.name: symbol for symbol in declared}
        self.stems = {name.partition("_")[0] for name in names if "_" in name}
        self.renamed: dict[Symbol, str] = {}

    def piece(self, term: Term) -> Typeset:
        op, args = term.op, term.args
        if op in BINDERS:
            self.avoid_capture(term)
        if op in RELATIONS:
            return _join(f" {RELATIONS[op]} ", map(self.side, args), RELATION)
        if op in _SUPERSCRIPTS:
            return self.raised(args[0], _SUPERSCRIPTS[op])
        if op in _SPECTRA and _SPECTRA[op] not in {*self.names, *self.stems}:
            return self.call(rf"\{_SPECTRA[op]}_{{{self.text(args[1])}}}", args[:1])
        if op in _CONNECTIVES:
            return self.connective(term)
        if (special := getattr(self, f"_{op}", None)) is not None:
            piece: Typeset = special(term, *args)
            return piece
        return _open_after_sum(term, self.call(term.operator.latex or rf"\operatorname{{{op}}}", args))

    def text(self, term: Term) -> str:
        return self.piece(term).text

    def side(self, term: Term) -> Typeset:
        """A term whose place gives its shape."""
        return Typeset("0") if term.op == "zeros" else self.piece(term)

    def name(self, symbol: Symbol) -> str:
        return name_latex(self.renamed.get(symbol, symbol.name))

    def avoid_capture(self, binder: Term) -> None:
        outer = {self.renamed.get(symbol, symbol.name) for symbol in binder.free}
        for symbol in binder.bound:
            retyped = binder.op in OPTIMA and symbol.name in self.declared and not self.is_declared(symbol)
            if (retyped and symbol not in self.renamed) or (
                symbol.is_integer and self.renamed.get(symbol, symbol.name) in outer
            ):
                taken = {*self.names, *self.renamed.values()}
                usual = "ijklmrs" if symbol.is_integer else "wzyst"
                spare = (letter for letter in usual + ascii_lowercase if letter not in taken)
                self.renamed[symbol] = next(spare, f"{symbol.name}{len(taken)}")

    def call(self, head: str, arguments: Iterable[Term], *more: Typeset) -> Typeset:
        fenced = _fence(_join(", ", (*map(self.piece, arguments), *more), SUM))
        return fenced._replace(text=head + (r"\!" if fenced.height == MATRIX else "") + fenced.text)

    def raised(self, base: Term, exponent: str) -> Typeset:
        piece = _at_least(LOWERED, self.piece(base))
        is_open = base.op in TAKES_POWER and base.args[0].op not in ("var", "def", "member")
        if is_open or (base.op == "tr" and exponent[0] in "-+"):  # books mean the trace of the inverse by tr(A)^-1
            piece = _fence(piece)
        return Typeset(f"{piece.text}^{{{exponent}}}", RAISED, piece.height)

    def member(self, name: str, index: Term) -> Typeset:
        return Typeset(
            f"{{{name}}}_{{{self.text(index)}}}" if "_{" in name else f"{name}_{{{self.text(index)}}}", LOWERED
        )

    def prefixed(self, head: str, body: Term, height: int, op: str) -> Typeset:
        piece = _at_least(PRODUCT, self.piece(body))
        return Typeset(f"{head} {piece.text}", PRODUCT, max(height, piece.height), op)

    def _num(self, term: Term) -> Typeset:
        digits, _, exponent = term.digits.lower().partition("e")
        return Typeset(rf"{digits} \times 10^{{{int(exponent)}}}", TENSOR) if exponent else Typeset(digits)

    def _var(self, term: Term) -> Typeset:
        text = self.name(term.symbol)
        return Typeset(text, LOWERED if "_{" in text else ATOM)

    def _member(self, term: Term, index: Term) -> Typeset:
        return self.member(self.name(term.symbol), index)

    def _def(self, term: Term, _body: Term, *arguments: Term) -> Typeset:
        name = name_latex(term.name)
        if term.label.style == "member":
            return self.member(name, arguments[0])
        return self.call(name, arguments) if arguments else Typeset(name, LOWERED if "_{" in name else ATOM)

    def _data(self, term: Term) -> Typeset:
        words = ("".join(_IN_TEXT.get(c, c) for c in word if c.isprintable()) for word in term.table.words)
        return self.call(r"\operatorname{data}", (), *(Typeset(rf"\text{{{word}}}") for word in words))

    def _pi(self, term: Term) -> Typeset:
        return Typeset(r"\pi")

    def _identity(self, term: Term, size: Term) -> Typeset:
        return self.member("I", size)

    def _ones(self, term: Term, size: Term) -> Typeset:
        return self.member(r"\mathbf{1}", size)

    def _zeros(self, term: Term, *sizes: Term) -> Typeset:
        shape = _join(r" \times ", (_at_least(PRODUCT, self.piece(size)) for size in sizes), SUM)
        return Typeset(f"0_{{{shape.text}}}", LOWERED)

    def _block(self, term: Term, *cells: Term) -> Typeset:
        def cell(value: Term, is_evident: bool) -> str:
            if is_evident:
                return self.side(value).text
            return r"0_{1 \times 1}" if value is number(0) else self.text(value)

        rows = [" & ".join(cell(*pair) for pair in row) for row in cells_of(term)]
        return Typeset(r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}", ATOM, MATRIX)

    def _add(self, term: Term, *_: Term) -> Typeset:
        indices = {symbol.name for symbol in term.free if symbol.kind == "index"}
        hides = bool(indices) and any(part.bound[0].name in indices for part in term.walk() if part.op in BINDERS)
        reaching = ("optimum", "sum", "prod") if hides else ("optimum",)  # these could take in the later terms
        tail = []
        while term.op in ("add", "sub"):  # a loop, because long sums are deep
            tail += [_at_least(TENSOR, self.side(term.args[1])), Typeset("+" if term.op == "add" else "-")]
            term = term.args[0]
        *parts, last = self.side(term), *reversed(tail)
        return _join(" ", [*(_fence(part) if part.open in reaching else part for part in parts), last], SUM)

    _sub = _add

    def _neg(self, term: Term, value: Term) -> Typeset:
        piece = _at_least(PRODUCT, self.piece(value))
        return piece._replace(text="-" + piece.text, level=SUM)

    def _mul(self, term: Term, left: Term, right: Term, followed: bool = False) -> Typeset:
        if left.op == "mul":
            first, last_factor = self._mul(left, left.args[0], left.args[1], followed=True), left.args[1]
        else:
            first, last_factor = _at_least(PRODUCT, self.piece(left), closed=True), left
        if left.shape == SCALAR != last_factor.shape and (right.shape[0] is not ONE or right.op == "mul"):
            first = _at_least(ATOM, first)  # (v'x) v: without the brackets the shapes would seem not to fit
        second = self.piece(right)
        grouped = right.op == "mul" or (right.op == "div" and right.shape != SCALAR)
        return _times(first, _at_least(ATOM if grouped else PRODUCT, second, closed=followed))

    def _div(self, term: Term, top: Term, bottom: Term) -> Typeset:
        above, below = self.piece(top), self.piece(bottom)
        if (
            top.shape == SCALAR
            and not above.open
            and above.height != OPERATOR
            and len(above.text) <= _LONGEST_NUMERATOR
        ):
            tall = max(above.height, below.height) > BRACKETED
            return Typeset(rf"\frac{{{above.text}}}{{{below.text}}}", PRODUCT, MATRIX if tall else FRACTION)
        return _times(Typeset(rf"\frac{{1}}{{{below.text}}}", PRODUCT, FRACTION), _at_least(PRODUCT, above))

    def _pow(self, term: Term, base: Term, exponent: Term) -> Typeset:
        if exponent.op == "div" and all(part.op in ("num", "var") for part in exponent.args):
            return self.raised(base, "/".join(map(self.text, exponent.args)))
        return self.raised(base, self.text(exponent))

    def _sqrt(self, term: Term, value: Term) -> Typeset:
        piece = self.piece(value)
        return Typeset(rf"\sqrt{{{piece.text}}}", RAISED, max(piece.height, BRACKETED))

    def _abs(self, term: Term, value: Term) -> Typeset:
        return _fence(self.piece(value), r"\lvert", r"\rvert")

    def _norm(self, term: Term, value: Term) -> Typeset:
        fenced = _fence(self.piece(value), r"\lVert", r"\rVert")
        if term.op == "norm" and ONE in value.shape:
            return fenced
        return Typeset(fenced.text + ("_{F}" if term.op == "norm" else "_{2}"), LOWERED, fenced.height)

    _norm2 = _norm

    def _dot(self, term: Term, *vectors: Term) -> Typeset:
        return _fence(_join(", ", map(self.piece, vectors), SUM), r"\langle", r"\rangle")

    def _kron(self, term: Term, *factors: Term) -> Typeset:
        pieces = (_at_least(RAISED, self.piece(factor)) for factor in factors)
        return _join(r" \otimes " if term.op == "kron" else r" \odot ", pieces, TENSOR)

    _hadamard = _kron

    def _part(self, term: Term, whole: Term, *selectors: Term) -> Typeset:
        base = self.piece(whole)
        if base.level < ATOM or (whole.op in ("var", "def") and whole.name in self.stems):
            base = _fence(base)
        return Typeset(f"{base.text}_{{{','.join(map(self.text, selectors))}}}", LOWERED, base.height)

    def _all(self, term: Term) -> Typeset:
        return Typeset(":")

    def _span(self, term: Term, *ends: Term) -> Typeset:
        return _join(":", map(self.piece, ends), SUM)

    def _cov(self, term: Term, table: Term, *ddof: Term) -> Typeset:
        return self.call(r"\operatorname{cov}", [table], *(Typeset(rf"\mathrm{{ddof}} = {self.text(d)}") for d in ddof))

    def _E(self, term: Term, value: Term) -> Typeset:
        fenced = _fence(self.piece(value), "[", "]")
        return fenced._replace(text=r"\mathbb{E}" + fenced.text)

    def _grad(self, term: Term, value: Term, variable: Term) -> Typeset:
        by = self.text(variable)
        head = rf"\nabla_{{{by}}}" if term.op == "grad" else rf"\frac{{\partial}}{{\partial {by}}}"
        body = self.piece(value)
        is_name = value.op in ("var", "def") and not value.args[1:]
        if is_name and term.op == "diff":
            return Typeset(rf"\frac{{\partial {body.text}}}{{\partial {by}}}", PRODUCT, FRACTION)
        body = body if is_name else _fence(body)
        return Typeset(
            f"{head} {body.text}", PRODUCT, max(body.height, FRACTION) if term.op == "diff" else body.height, term.op
        )

    _diff = _grad

    def _sum(self, term: Term, body: Term, first: Term, last: Term) -> Typeset:
        head = rf"\{term.op}_{{{self.name(term.bound[0])}={self.text(first)}}}^{{{self.text(last)}}}"
        return self.prefixed(head, body, OPERATOR, term.op)

    _prod = _sum

    def _count(self, term: Term, body: Term, first: Term, last: Term) -> Typeset:
        bounds = Typeset(rf"{self.text(first)} \le {self.name(term.bound[0])} \le {self.text(last)}")
        fenced = _fence(_join(" : ", (bounds, self.piece(body)), SUM), r"\{", r"\}")
        return fenced._replace(text=r"\#" + fenced.text)

    def _max(self, term: Term, objective: Term, *constraints: Term) -> Typeset:
        head = rf"\operatorname*{{arg\,{term.op[3:]}}}" if term.op.startswith("arg") else f"\\{term.op}"
        below = ", ".join(map(self.variable, term.bound))
        typed = (symbol for symbol in term.bound if not self.is_declared(symbol))
        constraints = (*(Term("is", var(s), data=word) for s in typed for word in s.properties), *constraints)
        if constraints:
            below += r" \,:\, " + r",\; ".join(_at_least(OR, self.piece(given)).text for given in constraints)
        return self.prefixed(f"{head}_{{{below}}}", objective, FRACTION, "optimum")

    _min = _argmax = _argmin = _max

    def is_declared(self, variable: Symbol) -> bool:
        """An optimum's variable is a later twin of a declared one, unless it was given its type in place."""
        like = self.declared.get(variable.name, variable)
        same = (like.shape, like.properties, like.bounds) == (variable.shape, variable.properties, variable.bounds)
        return same and variable.serial > 0

    def variable(self, symbol: Symbol) -> str:
        if self.is_declared(symbol):
            return self.name(symbol)
        if symbol.bounds:
            first, last = (self.text(integer(end)) for end in symbol.bounds)
            return rf"{first} \le {self.name(symbol)} \le {last}"
        return rf"{self.name(symbol)} \in {space_latex(symbol.shape)}"

    def _eq_up_to_sign(self, term: Term, left: Term, right: Term) -> Typeset:
        return _join(r" = \pm ", (self.side(left), _at_least(PRODUCT, self.side(right))), RELATION)

    def _in(self, term: Term, best: Term, *points: Term) -> Typeset:
        point = _join(", ", map(self.piece, points), SUM)
        return _join(r" \in ", (_fence(point) if len(points) > 1 else point, self.piece(best)), RELATION)

    def _is(self, term: Term, value: Term) -> Typeset:
        return self.remarked(value, f"is {PROPERTY_WORDS.get(term.property_name, term.property_name)}", RELATION)

    def _attained(self, term: Term, optimum: Term) -> Typeset:
        return self.remarked(optimum, "is attained", RELATION)

    def _finite(self, term: Term, expectation: Term) -> Typeset:
        return self.remarked(expectation, "is finite", RELATION)

    def _interchangeable(self, term: Term, derivative: Term) -> Typeset:
        return self.remarked(derivative, "may be taken inside the expectation", RELATION)

    def _at(self, term: Term, body: Term, value: Term) -> Typeset:
        fenced = _fence(self.piece(body), "[", "]")
        return Typeset(f"{fenced.text}_{{{self.name(term.bound[0])} = {self.text(value)}}}", LOWERED, fenced.height)

    def _surely(self, term: Term, statement: Term) -> Typeset:
        return self.remarked(statement, "for every outcome", FOR)

    def remarked(self, term: Term, words: str, level: int) -> Typeset:
        return _join(" ", (self.piece(term), Typeset(rf"\text{{ {words}}}")), level)

    def _not(self, term: Term, statement: Term) -> Typeset:
        return _join(" ", (Typeset(r"\text{not }"), _fence(self.piece(statement))), NOT)

    def _forall(self, term: Term, body: Term, first: Term, last: Term) -> Typeset:
        return _join(" ", (self.piece(body), Typeset(self.range(self.name(term.bound[0]), first, last))), FOR)

    def range(self, index: str, first: Term, last: Term) -> str:
        return rf"\quad \text{{for }} {index} = {self.text(first)}, \dots, {self.text(last)}"

    def _every(self, term: Term, body: Term) -> Typeset:
        variables = Typeset(r"\quad \text{for all } " + ", ".join(map(self.name, term.bound)))
        return _join(" ", (self.piece(body), variables), FOR)

    def connective(self, term: Term) -> Typeset:
        separator, level = _CONNECTIVES[term.op]
        if not term.args:
            return Typeset(r"\text{true}" if term.op == "and" else r"\text{false}")
        parts: list[Typeset] = []
        for previous, part in zip((None, *term.args), term.args, strict=False):
            if term.op == "and" and previous and continues(previous, part):
                parts[-1] = _join(f" {RELATIONS[part.op]} ", (parts[-1], self.side(part.args[1])), RELATION)
            else:
                parts.append(_at_least(level if term.op in ("and", "or") else level + 1, self.piece(part)))
        return parts[0] if len(parts) == 1 else _join(separator, parts, level)


def continues(previous: Term, link: Term) -> bool:
    """Whether the two can be written as one chain."""
    return previous.op in RELATIONS and link.op in RELATIONS and previous.args[1] is link.args[0]
