"""Factors of a polynomial, with its atoms and words taken as unknowns."""

from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mpoly_ctx

from symcheck.kernel.polynomials import Atom, Monomial, Number, Poly, Word, merge, whole
from symcheck.terms.symbols import SCALAR
from symcheck.work import uncounted


@lru_cache(maxsize=1024)
@uncounted()
def factorised(poly: Poly) -> tuple[Number, list[tuple[Poly, int]]]:
    """A number and irreducible factors with their multiplicities. Only the last factor can be a matrix."""
    atoms: list[Atom] = sorted({atom for scalars, _ in poly.terms for atom, _ in scalars}, key=lambda atom: atom.key)
    words: list[Word] = list(dict.fromkeys(word for _, word in poly.terms)) if poly.shape != SCALAR else []
    if not atoms or any(exponent < 0 for scalars, _ in poly.terms for _, exponent in scalars) or len(poly.terms) > 2000:
        return 1, [(poly, 1)]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms) + len(words)))
    terms = {
        (*(dict(scalars).get(atom, 0) for atom in atoms), *(1 if word == other else 0 for other in words)): fmpq(
            c.numerator, c.denominator
        )
        for (scalars, word), c in poly.terms.items()
    }
    content, found = ring.from_dict(terms).factor()
    parts = []
    for factor, multiplicity in found:
        rebuilt: dict[Monomial, Number] = {}
        is_matrix = False
        for exponents, c in factor.terms():
            chosen = [word for word, exponent in zip(words, exponents[len(atoms) :], strict=True) if exponent]
            scalars = merge((), tuple((atom, int(e)) for atom, e in zip(atoms, exponents, strict=False) if e))
            rebuilt[scalars, chosen[0] if chosen else ()] = _number(c)
            is_matrix = bool(chosen)
        parts.append((Poly(poly.shape if is_matrix else SCALAR, rebuilt), int(multiplicity)))
    return _number(content), sorted(parts, key=lambda part: part[0].shape != SCALAR)


def _number(value: fmpq) -> Number:
    return whole(Fraction(int(value.p), int(value.q)))
