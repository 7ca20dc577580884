"""The reasons, in words. Formulas stand in backticks, which the reports set as mathematics."""

import re
from collections.abc import Iterable, Sequence

from symcheck.kernel.certificates import Certificate
from symcheck.search.explaining.products import shown
from symcheck.terms.term import Term, number
from symcheck.terms.text import to_text

EXPAND, COLLECT = "multiply out", "collect terms"
SCALAR_TRANSPOSE = "a scalar equals its transpose"
CYCLIC = "the trace is cyclic"
TRACE_TRANSPOSE = "transposing keeps the trace"
DEFINITION = "definition of "
BACKWARD = {EXPAND: "factorise", COLLECT: "regroup", "multiply the blocks": "factorise by blocks"}
MOST_FORMULA_CHARACTERS = 32

_INLINE = frozenset(
    ("var", "def", "num", "add", "sub", "neg", "mul", "div", "pow", "transpose", "identity", "zeros")
    + ("tr", "det", "rank", "diag", "Var", "Cov", "eq", "ne", "le", "lt", "ge", "gt")
)
_PROPERTIES = {
    "psd": "is positive semidefinite",
    "pd": "is positive definite",
    "unit": "has unit length",
    "orthonormal": "has orthonormal columns",
    "projection": "is a projection",
    "skew": "is skew-symmetric",
}
# The library's lemmas by the names that a course gives them. An empty name marks one that goes without saying.
_LEMMAS = {
    r"orthonormal_fit|psd_is_symmetric|quotient|invertible_\w+|\w+_step|(left|right)_inverse|two_sided": "",
    r"rayleigh_\w+": "Rayleigh's bound",
    r"(\w+_)?schwarz(_norms)?|inverse_diagonal|psd_minor": "the Cauchy–Schwarz inequality",
    r"(spectral_)?triangle": "the triangle inequality",
    r"ky_fan_\w+": "Ky Fan's inequality",
    r"weyl_\w+|eigenvalue_monotone": "Weyl's inequality",
    r"interlacing_\w+": "the interlacing of eigenvalues",
    r"eckart_young\w*": "the Eckart–Young theorem",
    r"decomposition|\w+_spectral|eigenvalue_as_form|two_eigenvectors": "the spectral theorem",
    r"trace_is_sum": "the trace as the sum of the eigenvalues",
    r"trace_of_square": "the trace as the sum of the eigenvalues",
    r"det_is_product": "the determinant as the product of the eigenvalues",
    r"top_above_mean|bottom_below_mean": "comparing an extreme eigenvalue with their mean",
    r"p(s?)d_eigenvalue|eigenvalue_below_trace": "the signs of the eigenvalues",
    r"eigenvalue_(shift|scale|flip|square|inverse|root|of_\w+)": "the eigenvalues of a function of a matrix",
    r"gram_eigenvalues": "the shared eigenvalues of the two Gram matrices",
    r"two_(eigenvalues|gap|moments)": "the formula for the eigenvalues of a 2 by 2 matrix",
    r"\w+_by_adjugate|adjugate_by_inverse": "Cramer's rule",
    r"det_schur_\w+": "the determinant of a Schur complement",
    r"sylvester_det|det_update": "Sylvester's determinant identity",
    r"det_below_mean": "the inequality of the arithmetic and geometric means",
    r"det_(cancels|of_\w+|rotation)": "the determinant of a product",
    r"pinv_unique": "the four Penrose conditions",
    r"inverse_unique": "the uniqueness of the inverse",
    r"(no_larger|smaller)_square|equal_squares": "comparing squares",
    r"angle_(double|triple)|half_arctangent": "the multiple-angle formulas",
    r"frame_complement|direction_complement|projection_bounds|range_projections": "the bounds on a projection",
}


def formula(term: Term) -> str | None:
    """In backticks, if it is short and plain enough to stand in a reason."""

    def plain(node: Term) -> Term:
        if node.op == "def":
            return node
        node = node.with_args(map(plain, node.args))
        return Term("pow", node.args[0], number(-1)) if node.op == "inv" else node

    term = plain(term)
    if any(node.op not in _INLINE for node in shown(term)):
        return None
    text = re.sub(r"\bI\([^()]*\)", "I", to_text(term))
    return f"`{text}`" if len(text) <= MOST_FORMULA_CHARACTERS and "zeros(" not in text else None


def fact(statement: Term) -> str | None:
    if statement.op != "is":
        return formula(statement)
    subject = formula(statement.args[0])
    return subject and f"{subject} {_PROPERTIES.get(statement.data, f'is {statement.data}')}"


def since(statement: Term, otherwise: str = "by assumption") -> str:
    said = fact(statement)
    return f"since {said}" if said else otherwise


def definition_of(term: Term) -> str:
    return f"{DEFINITION}`{term.data.name}`"


def source(rule: str, key: str) -> str:
    """The name of the axiom or lemma of a certificate's step, to follow "by"."""
    if rule == "axiom":
        return "" if key.endswith(("quotient", "semidefinite")) else key if key.startswith("the ") else f"the {key}"
    name, _, place = key.rpartition(".")
    words = name.replace("_", " ")
    if place.startswith("here"):
        return f"the result “{words}” above"
    return next((title for pattern, title in _LEMMAS.items() if re.fullmatch(pattern, name)), f"the lemma “{words}”")


def sources(certificate: Certificate) -> list[str]:
    named = (source(step.rule, step.data) for step in certificate.steps if step.rule in ("axiom", "lemma"))
    return [name for name in dict.fromkeys(named) if name]


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def sentence(reasons: Iterable[str]) -> str:
    """Reasons that begin alike are put together: "definitions of a and b"."""
    groups: dict[str, list[str]] = {}
    for reason in dict.fromkeys(reasons):
        start = next((start for start in (DEFINITION, "linearity of ", "since ") if reason.startswith(start)), reason)
        groups.setdefault(start, []).append(reason.removeprefix(start))
    return "; ".join(
        ("definitions of " if start == DEFINITION and rests[1:] else start) + listed(rests)
        for start, rests in groups.items()
    )
