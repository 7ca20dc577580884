"""What a relation says of its two sides."""

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.building import NOUGHT
from symcheck.elaboration.reader import Range, Reader
from symcheck.syntax.parser import unexpected
from symcheck.terms.arithmetic import factors_of, flipped
from symcheck.terms.shapes import SYMMETRIC_PROPERTIES
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, var

SETS = ("argmax", "argmin")
_PLAIN = {"=": "eq", ":=": "eq", "=:": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_PLAIN |= {"subset": "subset", "\\indep": "independent"}
_DEFINITE = {"\\succeq": "psd", "\\preceq": "psd", "\\succ": "pd", "\\prec": "pd"}
_LOEWNER = {">=": "\\succeq", "<=": "\\preceq", ">": "\\succ", "<": "\\prec"}
_ALWAYS_SYMMETRIC = ("identity", "zeros", "Var", "Var_given", "cov", "corr", "proj", "hessian", "sqrtm", "diag")


def compared(reader: Reader, left: Term, right: Term, at: Token) -> Term:
    text = at.text
    if text == "\\doteq":
        text = "~=" if not right.free and any(t.op == "num" and "." in t.digits for t in right.walk()) else "="
    if text in _LOEWNER and any(_is_square_matrix(reader, side) for side in (left, right)):
        advice = "matrices are compared as psd or entry by entry; write `\\succeq`, or give the entries"
        if reader.is_latex and not (_is_symmetric(left) and _is_symmetric(right)) and reader.choose("", at, advice):
            return _by_entries(reader, left, right, at)
        text = _LOEWNER[text]
    if text in _DEFINITE:
        larger, smaller = (left, right) if "succ" in text else (right, left)
        difference = reader.build(at, "sub", larger, smaller)
        is_zero = smaller is NOUGHT or smaller.op == "zeros"
        return reader.build(at, "is", larger if is_zero else difference, data=_DEFINITE[text])
    if text == "\\perp":
        return _perpendicular(reader, left, right, at)
    if text == "~=":
        return _approximately(reader, left, right, at)
    if text == "\\supset":
        return reader.build(at, "subset", right, left)
    if text == "not in":
        return reader.build(at, "not", compared(reader, left, right, at.respelt("sign", "in")))
    if text == "in":
        if not is_subspace(right) and right.op not in SETS:
            raise Fault("this set is no subspace, `argmax(...)` or `argmin(...)`", at)
        return reader.build(at, "in", right, left) if right.op in SETS else reader.build(at, "inside", left, right)
    if text not in _PLAIN:
        raise unexpected(at)
    if _PLAIN[text] == "eq" and (left.op in SETS or right.op in SETS):
        if left.op in SETS and right.op in SETS:
            return reader.build(at, "same_set", left, right)
        return reader.build(at, "in", *((left, right) if left.op in SETS else (right, left)))
    return reader.build(at, _PLAIN[text], left, right)


def _is_square_matrix(reader: Reader, term: Term) -> bool:
    return term.shape[0] is term.shape[1] and reader.builder.is_matrix(term) and not is_subspace(term)


def _is_symmetric(term: Term) -> bool:
    """By its form. Then no author means `\\ge` entry by entry."""
    if term.shape == SCALAR or term.op in _ALWAYS_SYMMETRIC:
        return True
    if term.op in ("var", "member", "apply"):
        return not SYMMETRIC_PROPERTIES.isdisjoint(term.symbol.properties)
    if term.op == "mul":
        factors = [factor for factor in factors_of(term) if factor.shape != SCALAR]
        return all(
            a is flipped(b) or (a is b and _is_symmetric(a)) for a, b in zip(factors, factors[::-1], strict=True)
        )
    if term.op in ("add", "sub"):
        return term.args[0] is flipped(term.args[1]) or all(map(_is_symmetric, term.args))
    return term.op in ("def", "neg", "div", "inv", "pinv", "pow", "sum", "E") and _is_symmetric(term.args[0])


def _by_entries(reader: Reader, left: Term, right: Term, at: Token) -> Term:
    gap = reader.build(at, "sub", left, right)
    ranges = [Range(reader.fresh(Symbol(name, kind="integer"), gap), number(1), integer(gap.shape[0])) for name in "ij"]
    entry = reader.build(at, "part", gap, *(var(each.variable) for each in ranges))
    return over_ranges(reader, "forall", reader.build(at, _PLAIN[at.text], entry, NOUGHT), ranges, None, at)


def _perpendicular(reader: Reader, left: Term, right: Term, at: Token) -> Term:
    for one, other in ((left, right), (right, left)):
        if is_subspace(other):
            return reader.build(at, "subset" if is_subspace(one) else "inside", one, Term("perp", other))
    if left.is_random or right.is_random:
        hint = "write `\\perp\\!\\!\\!\\perp` for independence"
        raise Fault("`\\perp` of random variables has two readings: independent, and orthogonal", at, hint)
    return reader.build(at, "eq", reader.build(at, "mul", reader.build(at, "transpose", left), right), NOUGHT)


def _approximately(reader: Reader, left: Term, right: Term, at: Token) -> Term:
    if not left.free and "def" not in left.ops and (right.free or "def" in right.ops):
        left, right = right, left
    if (printed := _printed(right)) is None:
        raise Fault("the right side of `~=` must be a printed number, vector or matrix", at)
    return reader.build(at, "approx", left, printed)


def _printed(term: Term) -> Term | None:
    """The term as a number or a table of numbers, if it is one."""
    if term.op == "transpose" and (inner := _printed(term.args[0])) and inner.op == "block":
        width, height = inner.row_lengths[0], len(inner.row_lengths)
        return Term("block", *(cell for j in range(width) for cell in inner.args[j::width]), data=(height,) * width)
    cells = term.args if term.op == "block" else (term,)
    return term if all((cell.args[0] if cell.op == "neg" else cell).op == "num" for cell in cells) else None
