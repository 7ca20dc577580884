"""The notation of relations, properties, laws and connectives."""

from symcheck.report.notation.pieces import (
    AND,
    FOR,
    IFF,
    IMPLIES,
    NOT,
    OR,
    PRODUCT,
    RELATION,
    Piece,
    at_least,
    fence,
    join,
)
from symcheck.report.notation.printer import Printer, rule
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.term import Term

RELATIONS = {
    "eq": "=",
    "ne": r"\ne",
    "lt": "<",
    "le": r"\le",
    "gt": ">",
    "ge": r"\ge",
    "approx": r"\approx",
    "same_set": "=",
    "inside": r"\in",
    "subset": r"\subseteq",
}
ORDER_SIGNS = {"psd": r"\succeq 0", "pd": r"\succ 0"}
ADJECTIVES = {
    "psd": "positive semidefinite",
    "pd": "positive definite",
    "skew": "skew-symmetric",
    "rectangular diagonal": "diagonal",
}
NOUNS = {"unit": "unit vector", "projection": "projection", "subspace": "subspace"}
POSSESSIONS = {  # what a matrix has, and is not
    "orthonormal": "orthonormal columns",
    **{name: name for name in ("full rank", "full column rank", "full row rank")},
}
_CONNECTIVES = {
    "iff": (r" \iff ", IFF),
    "implies": (r" \implies ", IMPLIES),
    "or": (r" \text{ or } ", OR),
    "and": (r" \text{ and } ", AND),
}
_REMARKS = {
    "attained": "is attained",
    "finite": "is finite",
    "interchangeable": "may be taken inside the expectation",
    "surely": "for every outcome",
}


def continues(previous: Term, link: Term) -> bool:
    """Whether the two can be written as one chain."""
    return previous.op in RELATIONS and link.op in RELATIONS and previous.args[1] is link.args[0]


def sides(printer: Printer, relation: Term) -> list[Piece]:
    of_spaces = relation.op in ("inside", "subset") or any(map(is_subspace, relation.args))
    return [Piece(r"\{0\}") if of_spaces and side.op == "zeros" else printer.side(side) for side in relation.args]


def _remarked(subject: Piece, words: str, level: int = RELATION) -> Piece:
    return join(" ", (subject, Piece(rf"\text{{ {words}}}")), level)


@rule(*RELATIONS)
def _relation(printer: Printer, term: Term, *_: Term) -> Piece:
    return join(f" {RELATIONS[term.op]} ", sides(printer, term), RELATION)


@rule("eq_up_to_sign")
def _up_to_sign(printer: Printer, term: Term, left: Term, right: Term) -> Piece:
    return join(r" = \pm ", (printer.side(left), at_least(PRODUCT, printer.side(right))), RELATION)


@rule("in")
def _optimal(printer: Printer, term: Term, best: Term, *points: Term) -> Piece:
    point = printer.listed(points)
    return join(r" \in ", (fence(point) if len(points) > 1 else point, printer.piece(best)), RELATION)


@rule("is")
def _property(printer: Printer, term: Term, value: Term, denied: bool = False) -> Piece:
    name = term.property_name
    if name in POSSESSIONS:
        return _remarked(printer.piece(value), f"has {POSSESSIONS[name]}")
    words = f"a {NOUNS[name]}" if name in NOUNS else ADJECTIVES.get(name, name)
    return _remarked(printer.piece(value), f"is not {words}" if denied else f"is {words}")


@rule("eigenvalue_of", "eigenvector_of")
def _belongs(printer: Printer, term: Term, *arguments: Term) -> Piece:
    return join(rf" \text{{ is an {term.op.replace('_', ' ')} }} ", map(printer.piece, arguments), RELATION)


@rule(*_REMARKS)
def _remark(printer: Printer, term: Term, subject: Term) -> Piece:
    return _remarked(printer.piece(subject), _REMARKS[term.op], FOR if term.op == "surely" else RELATION)


@rule("smooth")
def _smooth(printer: Printer, term: Term, call: Term) -> Piece:
    return _remarked(Piece(printer.name(call.symbol)), "is smooth")


@rule("independent")
def _independent(printer: Printer, term: Term, *variables: Term) -> Piece:
    subject = join(r" \text{ and } ", (printer.listed(variables[:-1]), printer.piece(variables[-1])))
    return _remarked(subject, "are independent", OR)  # its "and" must not run into another


@rule("normal", "normal_given")
def _normal(printer: Printer, term: Term, value: Term, mean: Term, variance: Term, *given: Term) -> Piece:
    law = fence(join(", ", (printer.side(mean), printer.piece(variance))), head=r"\mathcal{N}")
    return join(r" \sim ", (join(r" \mid ", map(printer.piece, (value, *given))), law), RELATION)


@rule("chi2")
def _chi_squared(printer: Printer, term: Term, value: Term, degrees: Term) -> Piece:
    return join(r" \sim ", (printer.piece(value), Piece(rf"\chi^{{2}}_{{{printer.text(degrees)}}}")), RELATION)


@rule("not")
def _denial(printer: Printer, term: Term, statement: Term) -> Piece:
    if statement.op == "is" and statement.property_name not in POSSESSIONS:
        return _property(printer, statement, *statement.args, denied=True)
    if statement.op == "eq" and any(map(is_subspace, statement.args)):
        return join(r" \ne ", sides(printer, statement), RELATION)
    return join(" ", (Piece(r"\text{not }"), fence(printer.piece(statement))), NOT)


@rule(*_CONNECTIVES)
def _connective(printer: Printer, term: Term, *statements: Term) -> Piece:
    separator, level = _CONNECTIVES[term.op]
    if not statements:
        return Piece(r"\text{true}" if term.op == "and" else r"\text{false}")
    parts: list[Piece] = []
    for previous, part in zip((None, *statements), statements, strict=False):
        if term.op == "and" and previous and continues(previous, part):
            parts[-1] = join(f" {RELATIONS[part.op]} ", (parts[-1], sides(printer, part)[1]), RELATION)
        else:
            parts.append(at_least(level if term.op in ("and", "or") else level + 1, printer.piece(part)))
    return parts[0] if len(parts) == 1 else join(separator, parts, level)
