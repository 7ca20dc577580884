"""Expectations in normal form: all that is constant moves out, and the moments that are left are atoms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symcheck.kernel import sums
from symcheck.kernel.polynomials import Atom, Poly
from symcheck.kernel.products import UNIT, basis, delta, entry, multiply, product, scalar, spell, trace, transpose
from symcheck.terms.symbols import ONE, Size, Symbol

if TYPE_CHECKING:
    from symcheck.kernel.normal_form import NormalForm


def expectation(nf: NormalForm, a: Poly, given: Poly | None = None) -> Poly:
    return a.map(lambda monomial: _of_monomial(nf, monomial, given))


def _of_monomial(nf: NormalForm, a: Poly, given: Poly | None) -> Poly:
    if not a.is_random:
        return a
    ((scalars, word),) = a.terms
    taken = a.free | given.free if given else a.free
    for atom in a.atoms():
        if atom.op == "sum" and atom.is_random:
            body, bound = sums.opened(nf, atom, [taken])
            return sums.over(nf, expectation(nf, multiply(nf, a.without(atom), body), given), bound)
    indices: list[Symbol] = []
    picked: list[tuple[Poly, Size, Size]] = []  # each random factor, with the row and column that stand for it

    def index(size: Size) -> Size:
        if size is ONE:
            return ONE
        indices.append(sums.dummy(ONE, size, [taken, indices]))
        return Size.of(indices[-1])

    def skeleton(atom: Atom) -> Poly:
        if not atom.is_random:
            return Poly.of(atom)
        if atom.op == "trace":
            return trace(nf, product(nf, *map(skeleton, atom.args)))
        i, j = map(index, atom.shape)
        upright = atom.shape[0] is not ONE or atom.shape[1] is ONE
        picked.append((Poly.of(atom), i, j) if upright else (transpose(nf, Poly.of(atom)), j, i))
        return multiply(nf, basis(nf, atom.shape[0], i), transpose(nf, basis(nf, atom.shape[1], j)))

    factors = [skeleton(atom) for atom, exponent in scalars if atom.is_random for _ in range(exponent)]
    constant = scalar(tuple(pair for pair in scalars if not pair[0].is_random))
    frame = product(nf, constant, *factors, product(nf, *map(skeleton, word)) if word else spell((), a.shape))
    return sums.over(nf, multiply(nf, _moment(nf, picked, given), frame), indices)


def _moment(nf: NormalForm, picked: list[tuple[Poly, Size, Size]], given: Poly | None) -> Poly:
    """The expected product of the entries. One or two columns keep their shape: `E(x)`, `E(x y')`."""
    members = [next(x.atoms()) for x, _, _ in picked]
    if any(atom.op == "diag" for atom in members):  # as a sum over a family of scalars is
        return expectation(nf, product(nf, *(entry(nf, *one) for one in picked)), given)
    if not given and len(picked) <= 2 and all(_is_sampled(nf, atom, members[0]) for atom in members):
        family = members[0].args[0]
        first = Poly.of(Atom("member", (family, family.bounds[0]), family.shape))
        alike = [(first, i, j) for _, i, j in picked]
        together, apart = _joint(nf, alike), product(nf, *(_joint(nf, [one]) for one in alike))
        return apart + multiply(nf, delta(nf, members[0].args[1] - members[-1].args[1]), together - apart)
    return _joint(nf, picked, given)


def _is_sampled(nf: NormalForm, atom: Atom, like: Atom) -> bool:
    if atom.op != "member" or atom.flipped or atom.args[0].kind != "iid" or atom.args[:1] != like.args[:1]:
        return False
    first, last = atom.args[0].bounds
    return nf.integers.nonnegative(atom.args[1] - first) and nf.integers.nonnegative(last - atom.args[1])


def _joint(nf: NormalForm, picked: list[tuple[Poly, Size, Size]], given: Poly | None = None) -> Poly:
    def mean(inside: Poly) -> Poly:
        return Poly.of(Atom("E_given", (inside, given), inside.shape) if given else Atom("E", (inside,), inside.shape))

    columns = [(x, i) for x, i, _ in picked if x.shape[0] is not ONE]
    if len(columns) > 2 or any(x.shape[1] is not ONE for x, _, _ in picked):
        return mean(product(nf, *(entry(nf, *one) for one in picked)))
    (x, i), (y, j) = [*columns, (UNIT, ONE), (UNIT, ONE)][:2]
    inside = product(nf, *(z for z, _, _ in picked if z.shape[0] is ONE), x, transpose(nf, y))
    return entry(nf, mean(inside), i, j)
