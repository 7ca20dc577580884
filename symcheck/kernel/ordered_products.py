"""Products of matrices over a range, in normal form. The factor at the upper end is split off where it can be."""

from __future__ import annotations

from collections.abc import Mapping

from symcheck.kernel.integers import Integers
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.sums import slope
from symcheck.terms.shapes import whole
from symcheck.terms.symbols import Size, Symbol
from symcheck.terms.term import Term, identity, integer, substitute

MOST_FACTORS = 16


def simpler_product(term: Term, values: Mapping[Symbol, Size], integers: Integers) -> Term:
    """An equal term, which is the term itself only if that is an atom. `values` are those that equations fix."""
    body, index = term.args[0], term.bound[0]
    first, last = (whole(end).replace(values) for end in term.args[1:])
    offset = dict(last.parts).get((), 0)
    if term.is_random or not integers.nonnegative(last - first + 1) or offset > MOST_FACTORS:
        raise Unsupported("no rule applies to this product of matrices")
    if integers.nonnegative(first - last - 1):
        return identity(term.shape[0])
    name = Symbol("i", kind="integer").fresh(term.free)

    def at(place: Size) -> Term:
        return _tidied(substitute(body, {index: integer(place)}), values)

    def over(factor: Term, end: Size) -> Term:
        return Term("ordered_product", factor, integer(first), integer(end), data=(name,))

    if offset <= 0 or not integers.nonnegative(last - first):
        return over(at(Size.of(name)), last)
    # Where the members come in reverse order, the one with the highest number stands first.
    if any(node.op == "member" and slope(whole(node.args[0]), index) < 0 for node in body.walk()):
        return at(first) * over(at(Size.of(name) + 1), last - 1)
    return over(at(Size.of(name)), last - 1) * at(last)


def _tidied(term: Term, values: Mapping[Symbol, Size]) -> Term:
    """With each index of a member written in one way, and no definition by name."""
    if term.op == "member":
        return term.with_args([integer(whole(term.args[0]).replace(values))])
    return (
        _tidied(term.args[0], values) if term.op == "def" else term.with_args(_tidied(arg, values) for arg in term.args)
    )
