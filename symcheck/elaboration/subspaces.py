"""A subspace is stored as its projector, so it is the reader that keeps subspaces and matrices apart."""

from symcheck.documents.tokens import Token
from symcheck.elaboration.faults import Misfit
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.term import Term

OF_SUBSPACES = frozenset(("perp", "intersect", "subspace_sum", "dim", "proj", "subset"))
_OF_EITHER = ("def", "apply", "in", "spanned")


def told_apart(op: str, args: tuple[Term, ...], at: Token) -> str:
    """The operator that is meant: `V + W` is no sum of matrices. Raises `Misfit` where the two kinds are mixed up."""
    has_space = any(map(is_subspace, args))
    if op in _OF_EITHER or not (has_space or op in OF_SUBSPACES or op == "inside"):
        return op
    if op not in (*OF_SUBSPACES, "inside", "add", "eq", "ne") or (op == "inside" and is_subspace(args[0])):
        hint = "write `V subset W`" if op in ("inside", "le", "ge", "lt", "gt") else "its projector is `proj(V)`"
        raise Misfit("a subspace cannot stand here", at, hint)
    if not all(is_subspace(arg) or arg.op == "zeros" for arg in (args[1:] if op == "inside" else args)):
        raise Misfit("a subspace is needed here", at, "write `range(A)` for a matrix, or `span(v)` for a vector")
    return "subspace_sum" if op == "add" else op
