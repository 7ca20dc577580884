"""Sentences and reasons, made of words and formulas."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from symcheck.explain.products import inverted, length
from symcheck.explain.proofs import Cite, Text, Words
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, var

Reason = str | Words

BY_ENTRIES = "compare entries"
CONTRACTION = "write the sum as a matrix product"
EXPAND, COLLECT, REARRANGE = "multiply out", "collect terms", "rearrange"
SCALAR_TRANSPOSE = "a scalar equals its transpose"
CYCLIC = "the trace is cyclic"
TRACE_TRANSPOSE = "transposing keeps the trace"
OWN_TRACE = "a scalar is its own trace"
DEFINITION, TRANSPOSING = "definition of ", "by transposing "
PENROSE, ROOT = "by the Penrose conditions", "the square of a root"
INVERSE, CIRCLE = "a matrix cancels its inverse", "the squares of sine and cosine add up to 1"
BACKWARD: dict[Reason, Reason] = {
    EXPAND: "factorise",
    COLLECT: "regroup",
    "factorise": EXPAND,
    "regroup": COLLECT,
    "multiply the blocks": "factorise by blocks",
    "multiply the matrices": "factorise",
}
MOST_QUOTED_LENGTH = 14  # of a formula in a reason

_CLAUSE = re.compile(
    r"(?!(multiply|collect|expand|compare|take|add|drop|use|put|split|change|complete|simplify|regroup)\b)"
    r"[^,;]*?(^x$|\b(is|are|has|have|equals|keeps?|cancels?|fixes|adds?|gives?|comes|projects|picks|takes|multiply|commute)\b)"
)
ADJECTIVES = {"psd": "positive semidefinite", "pd": "positive definite", "skew": "skew-symmetric"}
FUNCTIONS = {
    "Var": "the variance",
    "Cov": "the covariance",
    "Corr": "the correlation",
    "cov": "the sample covariance",
    "mean": "the mean",
    "tan": "the tangent",
    "singval": "singular values",
    "norm2": "the spectral norm",
    "nuclear": "the nuclear norm",
    "cond": "the condition number",
    "Var_given": "the conditional variance",
    "normal_pdf": "the normal density",
    "pair_eigval": "generalised eigenvalues",
    "pair_eigvec": "generalised eigenvectors",
    "pair_eigvecs": "generalised eigenvectors",
}


def words(template: str, *values: Reason | Term | Cite) -> Words:
    """
    >>> words("By {}, {}.", "symmetry", ("it ", "holds"))
    ('By ', 'symmetry', ', ', 'it ', 'holds', '.')
    """
    first, *rest = template.split("{}")
    found: list[str | Term | Cite] = [first]
    for value, after in zip(values, rest, strict=True):
        found += [*(value if isinstance(value, tuple) else [value]), after]
    return tuple(filter(None, found))


def text(template: str, *values: Reason | Term | Cite) -> Text:
    first, *rest = words(template, *values)
    return Text((first[:1].upper() + first[1:] if isinstance(first, str) else first, *rest))


def listed(values: Sequence[Reason | Term | Cite]) -> Words:
    slots = ["{}"] * len(values)
    return words(" and ".join(filter(None, (", ".join(slots[:-1]), *slots[-1:]))), *values)


def since(statement: Term, otherwise: str = "by assumption") -> Reason:
    return ("since ", statement) if length(statement) <= MOST_QUOTED_LENGTH else otherwise


def definition_of(term: Term) -> Words:
    return DEFINITION, term if term.op == "def" else FUNCTIONS.get(term.op, term)


def opening(reason: Reason) -> str:
    first = reason if isinstance(reason, str) else reason[0]
    return first if isinstance(first, str) else ""


def _with_inverses_together(reasons: list[Reason]) -> list[Reason]:
    """A crowded margin need not quote each product of a matrix and its inverse."""

    def cancels(reason: Reason) -> bool:
        quoted = reason[-1] if opening(reason) in ("since ", TRANSPOSING) else None
        if not isinstance(quoted, Term) or quoted.op != "eq" or quoted.args[1].op != "identity":
            return False
        product = quoted.args[0]
        return product.op == "mul" and any(inverted(a) is b for a, b in (product.args, product.args[::-1]))

    cancelling = list(filter(cancels, reasons))
    if len(cancelling) < 2 and len(reasons) < 4:
        return reasons
    return list(dict.fromkeys(INVERSE if reason in cancelling else reason for reason in reasons))


def joined(reasons: Iterable[Reason]) -> Words:
    """Reasons that begin alike are put together: "definitions of a and b"."""
    groups: dict[Reason, list[Words]] = {}
    every = _with_inverses_together(list(dict.fromkeys(reasons)))
    for reason in (one for one in every if opening(one) != TRANSPOSING or ("since ", *one[1:]) not in every):
        if isinstance(reason, tuple) and reason[0] in (DEFINITION, "since ", "by "):
            groups.setdefault(opening(reason), []).append(reason[1:])
        else:
            groups[reason] = []
    parts = [
        words("{}{}", "definitions of " if start == DEFINITION and rests[1:] else start, listed(rests))
        for start, rests in groups.items()
    ]
    parts[1:] = [part[1:] if part[0] == "since " else part for part in parts[1:]]
    return words("; ".join(["{}"] * len(parts)), *parts)


def as_clause(reason: Reason) -> Reason | None:
    """A reason from the margin in a form that can stand in a sentence. None for an instruction, such as "factorise".

    >>> as_clause("linearity of the trace"), as_clause("the trace is cyclic"), as_clause("multiply out")
    ('by linearity of the trace', ('since ', 'the trace is cyclic'), None)
    """
    start, spans = opening(reason), (reason,) if isinstance(reason, str) else reason
    if start.startswith(("by ", "since ")):
        return reason
    if start.startswith("definition"):
        return "by the ", *spans
    if re.fullmatch(r"linearity of [\w ]+|the eigenvector equation", start):
        return f"by {start}"
    said = "".join(span if isinstance(span, str) else "x" for span in spans)
    return ("since ", *spans) if _CLAUSE.match(said) else None


def apart(reason: Words) -> list[Words]:
    """The reasons that `joined` has put together."""
    return [tuple(run) for is_stop, run in groupby(reason, lambda span: span == "; ") if not is_stop]


def because(reasons: Iterable[Reason]) -> Words:
    """As a part of a sentence: "by Rayleigh's bound and since a square is nonnegative"."""
    every = list(dict.fromkeys(as_clause(reason) or reason for reason in reasons if reason))
    cited = [reason for reason in every if opening(reason).startswith("by ")]
    clauses = [reason[1:] if opening(reason) == "since " else reason for reason in every if reason not in cited]
    parts = [joined([reason for reason in cited if opening(reason) == "by "])]
    parts += [words("{}", reason) for reason in cited if opening(reason) != "by "]
    return listed([part for part in (*parts, clauses and words("since {}", listed(clauses))) if part])


def any_value(symbol: Symbol, article: str = "any", also: Sequence[str] = ()) -> Words:
    """As in "any unit vector v". An empty article is the indefinite one."""
    noun = "number" if symbol.shape == SCALAR else "vector" if symbol.shape[1] is ONE else "matrix"
    properties = dict.fromkeys((*symbol.properties, *also))
    adjectives = [ADJECTIVES.get(name, name) for name in properties if name != "orthonormal"]
    kind = (
        " ".join([*adjectives, "index" if symbol.is_integer else noun]) if "subspace" not in adjectives else "subspace"
    )
    kind = f"{article or ('an' if kind[0] in 'aeio' or kind.startswith('up') else 'a')} {kind}"
    after = " with orthonormal columns" if "orthonormal" in properties else ""
    return words(f"{kind} {{}}{after}", var(symbol))
