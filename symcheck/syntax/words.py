"""The names of functions and properties, as plain text and LaTeX spell them."""

from symcheck.terms.records import OPERATORS
from symcheck.terms.shapes import OPTIMA, PROPERTIES


def spellings(meanings: dict[str, str]) -> dict[str, str]:
    """From each meaning with its spellings, divided by spaces, to each spelling with its meaning."""
    return {spelling: meaning for meaning, written in meanings.items() for spelling in written.split()}


FUNCTIONS = {spelling: record.name for record in OPERATORS.values() for spelling in record.spellings}
_EVERYWHERE = FUNCTIONS | {name: name for name in (*OPTIMA, "data", "indicator", "ones", "zeros")}
PLAIN_FUNCTIONS = _EVERYWHERE | {name: name for name in ("sum", "prod", "count", "transpose")} | {"I": "identity"}
PLAIN_FUNCTIONS |= {"span": "spanned", "singvals": "singvals", "independent": "independent", "ker": "null"}
PLAIN_FUNCTIONS |= {"eye": "identity"}
LATEX_FUNCTIONS = _EVERYWHERE | spellings({"sd": "sd SD std", "nullity": "nullity", "sup": "sup", "inf": "inf"})
LATEX_FUNCTIONS |= spellings({"null": "ker Ker Null", "range": "Range", "spanned": "span Span", "singvals": "singvals"})
# These have no term of their own, so they are written out.
WRITTEN_OUT = ("sinh", "cosh", "tanh", "cot", "sec", "csc")
LATEX_FUNCTIONS |= {name: name for name in WRITTEN_OUT}
# Only as operators, since their letters may well be a product.
OPERATOR_NAMES = spellings({"range": "im Im col Col ran Ran", "null": "nul Nul", "sum": "sum", "prod": "prod"})
OPERATOR_NAMES |= spellings({"rowspace": "row Row"})
LATEX_FUNCTIONS |= {spelling: record.name for record in OPERATORS.values() for spelling in record.latex_spellings}
LOOSE_PRODUCTS = {"⊗": "kron", "⊙": "hadamard", "\\cap": "intersect"}  # they bind less tightly than a product
TAKES_POWER = (
    "log",
    "exp",
    "sin",
    "cos",
    "tan",
    *WRITTEN_OUT,
    "tr",
    "rank",
    "E",
)  # `\log (1 + x)^2` may be the log of a square
TAKES_FACTOR = (
    "log",
    "sin",
    "cos",
    "tan",
    *WRITTEN_OUT,
    "tr",
    "det",
    "E",
)  # `\cos (a + b) t` may be the cosine of a product
# What is said of several things together, as in "x, y are orthogonal".
JOINT_PROPERTIES = ("\\independent", "\\uncorrelated", "\\linearly independent", "\\orthogonal", "\\orthonormal")
# Spaces and hyphens are left out.
WRITTEN_PROPERTIES = [name for name in PROPERTIES if name not in ("subspace", "rectangular diagonal")]
PROPERTY_NAMES = {name.replace(" ", ""): name for name in WRITTEN_PROPERTIES} | spellings(
    {"pd": "positivedefinite symmetricpositivedefinite spd", "psd": "positivesemidefinite nonnegativedefinite"}
    | {"skew": "skewsymmetric antisymmetric", "invertible": "nonsingular"}
    | {"projection": "projector orthogonalprojection orthogonalprojector", "orthogonal": "unitary"}
    | {"-pd": "negativedefinite", "-psd": "negativesemidefinite nonpositivedefinite"}  # said of the negative
)
