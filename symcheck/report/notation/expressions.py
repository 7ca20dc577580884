"""The notation of names, numbers, arithmetic, blocks and parts."""

from symcheck.report.notation.functions import spectral
from symcheck.report.notation.names import DIFFERENTIAL, name_latex
from symcheck.report.notation.pieces import (
    ATOM,
    BRACKETED,
    FRACTION,
    LOWERED,
    MATRIX,
    OPERATOR,
    PRODUCT,
    RAISED,
    SUM,
    TENSOR,
    Piece,
    at_least,
    fence,
    in_text_style,
    join,
    lowered,
    times,
)
from symcheck.report.notation.printer import Printer, rule
from symcheck.terms.shapes import BINDERS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number
from symcheck.terms.text import cells_of

_SUPERSCRIPTS = {"transpose": r"\top", "inv": "-1", "pinv": "+", "sqrtm": "1/2", "perp": r"\perp"}
_INFIXES = {"kron": r" \otimes ", "hadamard": r" \odot ", "intersect": r" \cap "}
_LONGEST_NUMERATOR = 150  # characters; a fraction cannot be broken across lines


def _name(latex: str) -> Piece:
    return Piece(
        latex, RAISED if "^{" in latex or latex.startswith(DIFFERENTIAL) else LOWERED if "_{" in latex else ATOM
    )


@rule("num")
def _number(printer: Printer, term: Term) -> Piece:
    digits, _, exponent = term.digits.lower().partition("e")
    return Piece(rf"{digits} \times 10^{{{int(exponent)}}}", TENSOR) if exponent else Piece(digits)


@rule("var")
def _variable(printer: Printer, term: Term) -> Piece:
    count = printer.counts.get(term.symbol)
    return printer.piece(count) if count else _name(printer.name(term.symbol))


@rule("member")
def _member(printer: Printer, term: Term, index: Term) -> Piece:
    return printer.member(printer.name(term.symbol), index)


@rule("apply")
def _applied(printer: Printer, term: Term, *arguments: Term) -> Piece:
    return printer.call(printer.name(term.symbol), arguments)


@rule("def")
def _defined(printer: Printer, term: Term, body: Term, *arguments: Term) -> Piece:
    hidden = body.free.difference(*(argument.free for argument in arguments))
    if any(symbol in hidden and not symbol.is_integer for symbol in printer.renamed):
        return printer.piece(body)  # its name would not show that it depends on the variable with the new letter
    if term.label.style == "short":
        return spectral(printer, body, *body.args, is_short=True)
    name = printer.spelled(term.name)
    if term.label.style == "member":
        return printer.member(name, arguments[0])
    return printer.call(name, arguments) if term.label.style == "call" else _name(name)


@rule("pi")
def _pi(printer: Printer, term: Term) -> Piece:
    return Piece(r"\pi")


@rule("identity")
def _identity(printer: Printer, term: Term, size: Term) -> Piece:
    return printer.member("I", size)


@rule("ones")
def _ones(printer: Printer, term: Term, size: Term) -> Piece:
    printer.gloss(term)
    return printer.member(r"\mathbf{1}", size)


@rule("zeros")
def _zeros(printer: Printer, term: Term, *sizes: Term) -> Piece:
    return lowered(Piece("0"), printer.dimensions(sizes[:1] if sizes[1] is number(1) is not sizes[0] else sizes))


@rule("block")
def _block(printer: Printer, term: Term, *_: Term) -> Piece:
    def cell(value: Term, is_evident: bool) -> str:
        if is_evident:
            return printer.side(value).text
        return r"0_{1 \times 1}" if value is number(0) else printer.text(value)

    rows = [" & ".join(cell(*pair) for pair in row) for row in cells_of(term)]
    return Piece(r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}", ATOM, MATRIX)


@rule("add", "sub")
def _sum(printer: Printer, term: Term, *_: Term) -> Piece:
    indices = {symbol.name for symbol in term.free if symbol.kind == "index"}
    hides = bool(indices) and any(part.bound[0].name in indices for part in term.walk() if part.op in BINDERS)
    reaching = ("optimum", "sum", "prod") if hides else ("optimum",)  # these could take in the later terms
    tail = []
    while term.op in ("add", "sub"):  # a loop, because long sums are deep
        tail += [at_least(TENSOR, printer.side(term.args[1])), Piece("+" if term.op == "add" else "-")]
        term = term.args[0]
    *parts, last = printer.side(term), *reversed(tail)
    return join(" ", [*(fence(part) if part.open in reaching else part for part in parts), last])


@rule("subspace_sum")
def _subspace_sum(printer: Printer, term: Term, left: Term, right: Term) -> Piece:
    first = printer.piece(left) if left.op == term.op else at_least(PRODUCT, printer.piece(left))
    return join(" + ", (first, at_least(PRODUCT, printer.piece(right))))


@rule("neg")
def _negative(printer: Printer, term: Term, value: Term) -> Piece:
    piece = at_least(PRODUCT, printer.piece(value))
    return piece._replace(text="-" + piece.text, level=SUM)


@rule("mul")
def _product(printer: Printer, term: Term, left: Term, right: Term, followed: bool = False) -> Piece:
    if left.op == "mul":
        first, last_factor = _product(printer, left, *left.args, followed=True), left.args[1]
    else:
        first, last_factor = at_least(PRODUCT, printer.piece(left), closed=True), left
    if left.shape == SCALAR != last_factor.shape and (
        right.shape[0] is not ONE or right.shape == SCALAR or right.op == "mul"
    ):
        first = at_least(ATOM, first)  # (v'x) v: without the brackets the shapes would seem not to fit
    grouped = right.op == "mul" or (right.op == "div" and right.shape != SCALAR)
    return times(first, at_least(ATOM if grouped else PRODUCT, printer.piece(right), closed=followed))


@rule("div")
def _quotient(printer: Printer, term: Term, top: Term, bottom: Term) -> Piece:
    above, below = printer.piece(top), printer.piece(bottom)
    # A matrix stands on the line if only a number or a name divides it.
    is_above = top.shape == SCALAR or (bottom.depth > 2 and bottom.size is None and above.height <= BRACKETED)
    if is_above and not above.open and above.height != OPERATOR and len(above.text) <= _LONGEST_NUMERATOR:
        tall = max(above.height, below.height) > BRACKETED
        return Piece(in_text_style(rf"\frac{{{above.text}}}{{{below.text}}}"), PRODUCT, MATRIX if tall else FRACTION)
    reciprocal = Piece(in_text_style(rf"\frac{{1}}{{{below.text}}}"), PRODUCT, FRACTION)
    return times(reciprocal, at_least(PRODUCT, above))


@rule("pow")
def _power(printer: Printer, term: Term, base: Term, exponent: Term) -> Piece:
    sign, size = ("-", exponent.args[0]) if exponent.op == "neg" else ("", exponent)
    if size.op == "div" and all(part.op in ("num", "var") or part is number(-1) for part in size.args):
        return printer.raised(base, sign + "/".join(map(printer.text, size.args)))
    return printer.raised(base, printer.text(exponent))


@rule(*_SUPERSCRIPTS)
def _marked(printer: Printer, term: Term, base: Term) -> Piece:
    printer.gloss(term)
    if term.op == "inv" and base.op == "sqrtm" and base.shape != SCALAR:
        return printer.raised(base.args[0], "-1/2")
    return printer.raised(base, _SUPERSCRIPTS[term.op])


@rule(*_INFIXES)
def _infix(printer: Printer, term: Term, *operands: Term) -> Piece:
    printer.gloss(term)
    return join(_INFIXES[term.op], (at_least(RAISED, printer.piece(each)) for each in operands), TENSOR)


@rule("part")
def _part(printer: Printer, term: Term, whole: Term, *selectors: Term) -> Piece:
    if printer.letters and whole.op == "identity" and (unit := _unit_vector(printer, whole, *selectors)):
        return unit
    printer.gloss(term)
    base = printer.piece(whole)
    if base.level < ATOM or (whole.op in ("var", "def") and whole.name in printer.stems):
        base = fence(base)
    scripts = [printer.text(selector) for selector in selectors]
    return lowered(base, ("" if all(len(text) == 1 and text != ":" for text in scripts) else ",").join(scripts))


def _unit_vector(printer: Printer, identity: Term, row: Term, column: Term | None = None) -> Piece | None:
    """A column or a row of the identity."""
    assert printer.letters
    if column is None or "all" not in (row.op, column.op):
        return None
    index = column if row.op == "all" else row
    if index.size is None or not (letter := printer.letters.for_unit_vectors(identity)):
        return None
    vector = printer.member(name_latex(letter), index)
    return vector if index is column else Piece(vector.text + r"^{\top}", RAISED)


@rule("all")
def _all(printer: Printer, term: Term) -> Piece:
    return Piece(":")


@rule("span")
def _span(printer: Printer, term: Term, *ends: Term) -> Piece:
    return join(":", map(printer.piece, ends))
