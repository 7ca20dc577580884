"""The notation of norms, spectra, moments and derivatives."""

from symcheck.report.notation.letters import SPECTRAL
from symcheck.report.notation.names import name_latex
from symcheck.report.notation.pieces import BRACKETED, FRACTION, PRODUCT, RAISED, Piece, fence, join, lowered
from symcheck.report.notation.printer import Printer, rule
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term

_IN_TEXT = {"\\": "/", "^": r"\textasciicircum ", "~": r"\textasciitilde "} | {c: f"\\{c}" for c in "_%&#${}"}
_NORMS = {"norm": "F", "norm2": "2", "norm1": "1", "norm_inf": r"\infty", "nuclear": "*"}
_NAMED = {"sign": "sgn", "spanned": "span"}
_GREEK = {"eigval": "lambda", "singval": "sigma"}


@rule("sqrt")
def _root(printer: Printer, term: Term, value: Term) -> Piece:
    piece = printer.piece(value)
    return Piece(rf"\sqrt{{{piece.text}}}", RAISED, max(piece.height, BRACKETED))


@rule("abs")
def _absolute(printer: Printer, term: Term, value: Term) -> Piece:
    return fence(printer.piece(value), r"\lvert", r"\rvert")


@rule(*_NORMS)
def _norm(printer: Printer, term: Term, value: Term) -> Piece:
    fenced = fence(printer.piece(value), r"\lVert", r"\rVert")
    if term.op == "norm" and ONE in value.shape:
        return fenced
    printer.gloss(term)
    return lowered(fenced, _NORMS[term.op])


@rule("dot")
def _inner_product(printer: Printer, term: Term, *vectors: Term) -> Piece:
    return fence(printer.listed(vectors), r"\langle", r"\rangle")


@rule(*_NAMED)
def _named(printer: Printer, term: Term, *arguments: Term) -> Piece:
    return printer.call(rf"\operatorname{{{_NAMED[term.op]}}}", arguments)


@rule("indicator")
def _indicator(printer: Printer, term: Term, statement: Term) -> Piece:
    printer.gloss(term)
    return fence(printer.piece(statement), r"\{", r"\}", r"\mathbf{1}")


@rule("proj")
def _projector(printer: Printer, term: Term, space: Term) -> Piece:
    if not printer.is_free("P"):
        return printer.function(term)
    printer.gloss(term)
    return printer.member("P", space)


@rule("data")
def _data(printer: Printer, term: Term) -> Piece:
    words = ("".join(_IN_TEXT.get(c, c) for c in word if c.isprintable()) for word in term.table.words)
    return fence(join(", ", (Piece(rf"\text{{{word}}}") for word in words)), head=r"\operatorname{data}")


@rule("cov")
def _covariance(printer: Printer, term: Term, table: Term, lost: Term | None = None) -> Piece:
    printer.gloss(term)
    return printer.call(r"\operatorname{cov}" + (f"_{{{printer.text(lost)}}}" if lost else ""), [table])


@rule(*SPECTRAL)
def spectral(printer: Printer, term: Term, *arguments: Term, is_short: bool = False) -> Piece:
    """`lambda_k(S)`, `u_k(S)`, `U(S)`, `lambda_k(A, B)`. The short form leaves out the matrix."""
    function = term.op.removeprefix("pair_")
    count = 2 if function != term.op else 1
    matrices, index = arguments[:count], arguments[count:] if function != "singvals" else ()
    letter = _GREEK.get(term.op)  # these need no comment to be read
    # Beside a declared `lambda_1`, only a bracket with a bare name in it is plainly no factor.
    is_bare = matrices[0].op in ("var", "def") and not matrices[0].args[1:] and not is_short
    if not (letter and (is_bare or printer.is_free(letter))):
        letter = printer.letters.for_function(function) if printer.letters else None
    if not letter:
        return printer.call(rf"\operatorname{{{function}}}", (*matrices, *index))
    if printer.letters:
        printer.letters.note(term, letter)
    head = name_latex(letter)
    if is_short:
        return printer.member(head, index[0])
    return printer.call(printer.member(head, index[0]).text if index else head, matrices)


@rule("E", "E_given", "Var_given")
def _moment(printer: Printer, term: Term, *arguments: Term) -> Piece:
    inner = join(r" \mid ", map(printer.piece, arguments))
    if term.op == "Var_given":
        return fence(inner, head=r"\operatorname{Var}")
    return fence(inner, "[", "]", r"\mathbb{E}")


@rule("normal_pdf")
def _density(printer: Printer, term: Term, point: Term, mean: Term, variance: Term) -> Piece:
    printer.gloss(term)
    law = join(", ", (printer.side(mean), printer.piece(variance)))
    return fence(join("; ", (printer.piece(point), law)), head=r"\mathcal{N}")


@rule("grad", "hessian", "diff", "jacobian")
def _derivative(printer: Printer, term: Term, value: Term, variable: Term) -> Piece:
    printer.gloss(term)
    body, by = printer.piece(value), printer.text(variable)
    is_name = value.op in ("var", "def") and not value.args[1:]
    if term.op in ("grad", "hessian"):
        head, height = rf"\nabla_{{{by}}}" + ("^{2}" if term.op == "hessian" else ""), BRACKETED
    else:
        below = rf"{{\partial {by}}}" if term.op == "diff" else rf"{{\partial {by}^{{\top}}}}"
        if is_name or value.op == "apply":
            return Piece(rf"\frac{{\partial {body.text}}}{below}", PRODUCT, FRACTION)
        head, height = rf"\frac{{\partial}}{below}", FRACTION
    body = body if is_name else fence(body)
    return Piece(f"{head} {body.text}", PRODUCT, max(body.height, height), term.op)
