"""The reasons, in words. Formulas stand in backticks, which the reports set as mathematics."""

import re
from collections.abc import Iterable, Sequence

from symcheck.explain.products import shown
from symcheck.kernel.certificates import Certificate
from symcheck.terms.term import Term, number
from symcheck.terms.text import to_text

EXPAND, COLLECT, REARRANGE = "multiply out", "collect terms", "rearrange"
SCALAR_TRANSPOSE = "a scalar equals its transpose"
CYCLIC = "the trace is cyclic"
TRACE_TRANSPOSE = "transposing keeps the trace"
DEFINITION = "definition of "
SQUARES = "compare the squares"
INVERSE_SIGN = "inverting keeps a matrix semidefinite"
TRACE_SUM, PENROSE, ROOT = "the eigenvalues add up to the trace", "by the Penrose conditions", "the square of a root"
INVERSE, CIRCLE = "a matrix times its inverse", "the squares of sine and cosine add up to 1"
BACKWARD = {
    EXPAND: "factorise",
    COLLECT: "regroup",
    "multiply the blocks": "factorise by blocks",
    "multiply the matrices": "factorise",
}
MOST_FORMULA_CHARACTERS = 32

_INLINE = frozenset(
    ("var", "def", "num", "add", "sub", "neg", "mul", "div", "pow", "transpose", "identity", "zeros")
    + ("tr", "det", "rank", "diag", "Var", "Cov", "eq", "ne", "le", "lt", "ge", "gt")
)
_FUNCTIONS = {
    "Var": "the variance",
    "Cov": "the covariance",
    "Corr": "the correlation",
    "cov": "the sample covariance",
    "mean": "the mean",
    "tan": "the tangent",
    "singval": "singular values",
    "norm2": "the spectral norm",
}
_PROPERTIES = {
    "psd": "is positive semidefinite",
    "pd": "is positive definite",
    "unit": "has unit length",
    "orthonormal": "has orthonormal columns",
    "projection": "is a projection",
    "skew": "is skew-symmetric",
}
# What the axioms and lemmas say, in a course's words. An empty reason marks those that go without saying.
_SOURCES = {
    r"orthonormal_fit|psd_is_symmetric|invertible_\w+|\w+_step|(left|right)_inverse|two_sided": "",
    r"root_positive|abs_of_\w+|positive_(norm|square)|nonzero_norm|norm_positive": "",
    r"definition of (the quotient|positive \w+)": "",
    r"rayleigh_\w+|(top|bottom)_space": "by Rayleigh's bound",
    r"inverse_(above|below)": "by Rayleigh's bound for the inverse",
    r"(\w+_)?schwarz(_norms)?|inverse_diagonal|psd_minor": "by the Cauchy\N{EN DASH}Schwarz inequality",
    r"(spectral_)?triangle": "by the triangle inequality",
    r"ky_fan_\w+": "by Ky Fan's inequality",
    r"weyl_\w+|eigenvalue_monotone": "by Weyl's inequality",
    r"courant_fischer\w*|subspace_(max|min)imum": "by the Courant\N{EN DASH}Fischer theorem",
    r"woodbury": "by Woodbury's identity",
    r"interlacing_\w+|\w+_interlaces": "the eigenvalues interlace",
    r"eckart_young\w*": "by the Eckart\N{EN DASH}Young theorem",
    r"decomposition|(pinv|rank|sqrtm)_spectral|eigenvalue_as_form|two_eigenvectors": "by the spectral theorem",
    r"trace_is_sum|trace_and_spectrum": TRACE_SUM,
    r"trace_of_square": "the squared eigenvalues add up to the squared norm",
    r"det_is_product": "the eigenvalues multiply to the determinant",
    r"characteristic_root": "an eigenvalue is a root of the characteristic polynomial",
    r"top_above_mean": "the largest eigenvalue is at least their mean",
    r"bottom_below_mean": "the smallest eigenvalue is at most their mean",
    r"psd_eigenvalue": "a semidefinite matrix has no negative eigenvalue",
    r"pd_eigenvalue": "a definite matrix has positive eigenvalues",
    r"eigenvalue_below_trace": "the other eigenvalues are nonnegative",
    r"eigenvalue_shift": "adding a multiple of `I` shifts the eigenvalues",
    r"eigenvalue_(scale|flip|of_\w+)": "scaling a matrix scales its eigenvalues",
    r"eigenvalue_inverse|singular_of_inverse": "the inverse has the reciprocal eigenvalues",
    r"eigenvalue_square": "the square has the squared eigenvalues",
    r"eigenvalue_rotation": "similar matrices share their eigenvalues",
    r"gram_eigenvalues": "the two Gram matrices share their eigenvalues",
    r"two_(eigenvalues|gap|moments)": "solve the characteristic equation",
    r"\w+_by_adjugate|adjugate_by_inverse": "by Cramer's rule",
    r"det_schur_\w+": "by Schur's determinant formula",
    r"sylvester_det|det_update": "by Sylvester's determinant identity",
    r"det_below_mean": "a geometric mean is at most the arithmetic mean",
    r"det_(cancels|of_\w+|rotation)|determinant of a product": "the determinant is multiplicative",
    r"determinant of the transpose": "transposing keeps the determinant",
    r"pinv_unique": "check the four Penrose conditions",
    r"definition of the pseudo-inverse": PENROSE,
    r"inverse_unique": "the inverse is unique",
    r"psd_pinv": INVERSE_SIGN,
    r"(no_larger|smaller)_square|equal_squares": SQUARES,
    r"angle_(double|triple)|half_arctangent": "by the multiple-angle formulas",
    r"definition of sine and cosine": CIRCLE,
    r"definition of the square root|root_of_square": ROOT,
    r"(frame|direction)_complement|projection_bounds|range_projections": "a projection is semidefinite",
    r"rank_idempotent": "an idempotent's rank is its trace",
    r"pd_(form|diagonal|trace)": "by positive definiteness",
    r"geometric_series": "sum the geometric series",
    r"(left|right)_pair": "by the singular value decomposition",
    r"rank_keeps_\w+": "a factor of full rank keeps the rank",
    r"rank_range": "a rank is at most the number of rows or columns",
    r"sylvester_rank": "by Sylvester's rank inequality",
    r"schur_product": "by Schur's product theorem",
    r"(log|exp)_tangent": "compare the function with its tangent",
    r"rank_transpose": "row rank equals column rank",
    r"rank_of_gram": "a Gram matrix has the rank of its factor",
    r"rank_(left|right)_factor": "a product's rank is at most each factor's",
    r"covariance_rank|centring_rank": "centring takes away one dimension",
    r"correlation_(trace|diagonal)": "a correlation matrix has ones on its diagonal",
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
    return subject and f"{subject} {_PROPERTIES.get(statement.property_name, f'is {statement.property_name}')}"


def since(statement: Term, otherwise: str = "by assumption") -> str:
    said = fact(statement)
    return f"since {said}" if said else otherwise


def definition_of(term: Term) -> str:
    return DEFINITION + (f"`{term.name}`" if term.op == "def" else _FUNCTIONS[term.op])


def source(rule: str, key: str) -> str:
    """The reason that stands for the axiom or lemma of a certificate's step."""
    name, _, place = key.rpartition(".") if rule == "lemma" else (key, "", "")
    words = name.replace("_", " ")
    if place.startswith("here"):
        return f"by “{words}” above"
    otherwise = f"by the lemma “{words}”" if rule == "lemma" else f"by the {key.removeprefix('the ')}"
    return next((reason for pattern, reason in _SOURCES.items() if re.fullmatch(pattern, name)), otherwise)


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
