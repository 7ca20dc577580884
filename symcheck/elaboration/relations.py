"""What a relation says of its two sides."""

import re
from itertools import combinations

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.building import NOUGHT
from symcheck.elaboration.reader import Range, Reader
from symcheck.syntax.parser import unexpected
from symcheck.terms.arithmetic import factors_of, flipped
from symcheck.terms.shapes import SYMMETRIC_PROPERTIES
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Symbol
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
        if text == "=" and left.op not in ("var", "def"):
            reader.doubt("to first order", "`\\doteq` has two readings: equal, and nearly so", at, "write `=`")
    if at.font == "equiv" and right.op in ("num", "zeros") and sum(not symbol.is_integer for symbol in left.free) > 1:
        reader.identities.append(at)
    if text == ":=" and left.op == "var" and left.symbol in right.free:
        raise Fault("an update cannot be checked", at, "write `symcheck: skip` before it")
    if text.startswith("not "):
        return reader.build(at, "not", compared(reader, left, right, at.respelt("sign", text.removeprefix("not "))))
    if text == "\\subsetneq":
        return reader.all_of([reader.build(at, op, left, right) for op in ("subset", "ne")], at)
    if reader.is_latex and (text in _LOEWNER or text in _DEFINITE) and _are_vectors(reader, left, right):
        return _by_entries(reader, left, right, at)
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


def jointly(reader: Reader, things: list[Term], said: str, at: Token) -> Term:
    """ "x, y are orthogonal" is said of each pair of vectors or subspaces, but of each square matrix by itself."""
    if len(things) < 2:
        raise Fault(f"cannot tell which things are said to be {said}", at, "list them, or write what that means")
    if said == "independent":
        return reader.build(at, said, *things)
    if said == "uncorrelated":
        covariances = [reader.build(at, "Cov", *pair) for pair in combinations(things, 2)]
        return reader.all_of([reader.build(at, "eq", each, NOUGHT) for each in covariances], at)
    if said == "linearly independent":
        if not all(thing.shape[1] is ONE for thing in things):
            raise Fault("only columns can be said to be linearly independent", at)
        return reader.build(at, "is", reader.build(at, "block", *things, data=(len(things),)), data="full column rank")
    if not all(thing.shape[1] is ONE or is_subspace(thing) for thing in things):
        return reader.all_of([reader.build(at, "is", thing, data=said) for thing in things], at)
    units = [reader.build(at, "is", thing, data="unit") for thing in things if said == "orthonormal"]
    return reader.all_of([*units, *(_perpendicular(reader, *pair, at) for pair in combinations(things, 2))], at)


def _are_vectors(reader: Reader, *sides: Term) -> bool:
    """Or one of them is 0."""
    vectors = [side for side in sides if ONE in side.shape and reader.builder.is_matrix(side)]
    return bool(vectors) and all(
        side in vectors or side is NOUGHT or side.free & reader.builder.open.keys() for side in sides
    )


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
    sizes = zip("ij", [size for size in gap.shape if size is not ONE], strict=False)
    ranges = [Range(reader.fresh(Symbol(name, kind="integer"), gap), number(1), integer(size)) for name, size in sizes]
    order = next(sign for sign, curly in _LOEWNER.items() if at.text in (sign, curly))
    entries = (
        NOUGHT if side is NOUGHT else reader.build(at, "part", side, *(var(each.variable) for each in ranges))
        for side in (left, right)
    )
    return over_ranges(reader, "forall", reader.build(at, _PLAIN[order], *entries), ranges, None, at)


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
    zeros = re.fullmatch(r"([1-9]\d*?)(0+)", printed.digits) if reader.is_latex and printed.op == "num" else None
    if zeros and reader.choose("", at, "the last zeros are significant, or they are not; write `3.0 \\times 10^2`"):
        printed = reader.build(at, "num", data=f"{zeros[1]}e{len(zeros[2])}")
    return reader.build(at, "approx", left, printed)


def _printed(term: Term) -> Term | None:
    """The term as a number or a table of numbers, if it is one."""
    if term.op == "transpose" and (inner := _printed(term.args[0])) and inner.op == "block":
        width, height = inner.row_lengths[0], len(inner.row_lengths)
        return Term("block", *(cell for j in range(width) for cell in inner.args[j::width]), data=(height,) * width)
    cells = term.args if term.op == "block" else (term,)
    return term if all((cell.args[0] if cell.op == "neg" else cell).op == "num" for cell in cells) else None
