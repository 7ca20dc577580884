"""Subspaces. Each is represented by its orthogonal projector, so the algebra of matrices decides what is said of it."""

from symcheck.terms.functions import function
from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import NOTHING, column, need, same, then, value
from symcheck.terms.symbols import SCALAR, Shape
from symcheck.terms.term import Term, identity

SUBSPACE_PROPERTIES = ("projection", "subspace")  # of the symbol that `let V : subspace n` declares
_MAKERS = ("range", "null", "spanned", "perp", "subspace_sum", "intersect")


def is_subspace(term: Term) -> bool:
    """Whether the reader takes it for a subspace, and not for a matrix."""
    if term.op in ("var", "member"):
        return "subspace" in term.symbol.properties
    return is_subspace(term.args[0]) if term.op == "def" else term.op in _MAKERS


def _spaces(*spaces: Term) -> Shape:
    """A symbol may be replaced by any matrix in a proof, so it is the reader who tells subspaces from matrices."""
    need(value(spaces[0])[0] is spaces[0].shape[1], "a subspace is needed here")
    return same(spaces[0], spaces[-1])


def _around(*parts: Term) -> Shape:
    need(parts and all(value(part)[0] is parts[0].shape[0] for part in parts), "these must have equally many rows")
    return parts[0].shape[0], parts[0].shape[0]


def _holds_vector(x: Term, space: Term) -> Shape:
    return then(NOTHING, need(column(x) is _spaces(space)[0], "the vector does not fit the subspace"))


def _perp(space: Term) -> Term:
    return Term("perp", space)


register(
    function("range", lambda a: _around(a), lambda a: a * Term("pinv", a), is_folded=True),
    function("null", lambda a: (value(a)[1], a.shape[1]), lambda a: _perp(Term("range", a.T))),
    Operator(  # `span(u, v)`
        "spanned",
        _around,
        definition=lambda term: Term("range", Term("block", *term.args, data=(len(term.args),))),
    ),
    function("perp", lambda v: _spaces(v), lambda v: identity(v.shape[0]) - v),
    Operator(  # `V + W`
        "subspace_sum",
        lambda v, w: _spaces(v, w),
        is_symmetric=True,
        definition=lambda term: Term("spanned", *term.args),
    ),
    function(
        "intersect",
        lambda v, w: _spaces(v, w),
        lambda v, w: _perp(Term("subspace_sum", _perp(v), _perp(w))),
        is_symmetric=True,
    ),
    function("dim", lambda v: then(SCALAR, _spaces(v)), lambda v: Term("tr", v), latex=r"\dim"),
    function("proj", lambda v: _spaces(v), lambda v: v),
    Operator("inside", _holds_vector),  # `x in V`
    Operator("subset", lambda v, w: then(NOTHING, _spaces(v, w))),
)
