"""The order of monomials, which decides the direction in which an equation rewrites."""

from typing import Any

from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Atom, Monomial, Poly, nested
from symcheck.terms.symbols import ONE, SCALAR

SPECTRAL = frozenset(("eigval", "eigvecs", "leftvecs", "rightvecs"))
CONSTANT = frozenset(("shift", "ones", "delta", "atleast"))
TRANSPARENT = frozenset(("trace", "diag", "sum", "kron", "vec"))
WITNESSES = 10**6  # the serial numbers of the names of what is known to exist start here
PERIODIC = frozenset(("sin", "cos", "exp"))
MOMENTS = {"E": 10**3, "E_given": 10**15}
_HUGE = 10**400


def _squared(weight: int) -> int:
    """Less, for a huge one. Else each level of nesting would double the digits."""
    return weight * min(weight, _HUGE)


def _powers(monomial: Poly) -> list[tuple[Atom, int]]:
    return [pair for scalars, word in monomial.terms for pair in (*scalars, *((letter, 1) for letter in word))]


class Ordering:
    """Heavier comes first. Spectral atoms weigh nothing, so that a matrix is rewritten by its decomposition."""

    def __init__(self, nf: NormalForm) -> None:
        self._nf = nf
        self._weights: dict[Atom, tuple[int, int]] = {}
        self._keys: dict[Monomial, tuple[Any, ...]] = {}

    def weight(self, atom: Atom) -> tuple[int, int]:
        """The main weight, and one that breaks ties."""
        if atom not in self._weights:
            self._weights[atom] = self._weight(atom)
        return self._weights[atom]

    def _weight(self, atom: Atom) -> tuple[int, int]:
        polys = [arg for arg in atom.args if isinstance(arg, Poly)]
        inner = [*(x for poly in polys for x in poly.atoms()), *(arg for arg in atom.args if isinstance(arg, Atom))]
        weights = list(map(self.weight, inner))
        if atom.op not in (*SPECTRAL, "diag") and polys and any(part.op in SPECTRAL for part in nested(inner)):
            # Eigenvalues weigh so little that powers and nonzero scalars must count as they do in a monomial.
            # Not in a diagonal matrix, where that leads the search away from sums of singular values.
            powers = [pair for poly in polys for pair in _powers(poly)]
            weights = [
                (0, 1) if self._nf.is_nonzero(x) else self.weight(x) for x, n in powers for _ in range(max(n, 1))
            ]
        main, minor = (max(sum(weight[i] for weight in weights), 0) for i in (0, 1))
        factors = [c for poly in polys for c in poly.terms.values()]
        if atom.op in SPECTRAL and not self._nf.entrywise:
            return 0, _squared(2 + main + minor + len(factors) + sum(abs(c) != 1 for c in factors))
        if atom.op in ("var", "entry") and atom.args[0].serial >= WITNESSES:  # a matrix gives way to its factors
            return 0, 1
        if atom.op in CONSTANT or (self._nf.is_nonzero(atom) and atom.args[0].is_integer):
            return -(atom.op == "ones"), 1
        if atom.op == "opaque":
            return 10**40, 1
        if atom.op == "norm1":  # so that it gives way to the sums and maxima that it stands for
            return 10**20 + main, 1 + minor
        if atom.op in MOMENTS:  # heavy, so that they are worked out; the higher ones first
            return MOMENTS[atom.op] * _squared(sum(self.weight(x)[0] * n for x, n in _powers(polys[0]))), len(atom.free)
        if not (polys or inner):
            # A matrix outweighs two vectors: a rule whose lead is an outer product would seldom match.
            return 2 if atom.shape == SCALAR else 3 if ONE in atom.shape else 8, 1
        if atom.op in TRANSPARENT:
            is_sum_of_matrices = atom.op == "sum" and atom.shape != SCALAR
            return max(main - 1 if is_sum_of_matrices else main, 0), minor + 1
        weight = main and _squared(main + 2 * len(factors) + sum(c != 1 for c in factors)) // 4 + main
        if atom.op in PERIODIC:  # so that sums and multiples of angles come apart, and sines go before cosines
            steps = sum(
                max(c.numerator.bit_length() - c.denominator.bit_length() + 3, 1) + (1 if abs(c) == 3 else 0)
                for c in factors
            )
            weight = (weight + 4) * 8 ** min(steps, 12) * (3 if atom.op == "sin" else 1)
        weight *= 3 if atom.op == "adj" else 1
        whole_matrix = self._nf.entrywise and polys[0].shape != SCALAR and atom.op != "norm"
        minor += len(factors) + 1
        return weight + 10**30 if whole_matrix else weight, minor if polys[0].shape == SCALAR else _squared(minor)

    def key(self, monomial: Monomial) -> tuple[Any, ...]:
        """The last item holds the scalars known to be nonzero, which count only where all else is equal."""
        if (found := self._keys.get(monomial)) is None:
            scalars, word = monomial
            units = [pair for pair in scalars if self._nf.is_nonzero(pair[0])]
            plain = [atom for atom, exponent in scalars if not self._nf.is_nonzero(atom) for _ in range(exponent)]
            main, minor = (sum(self.weight(atom)[i] for atom in (*plain, *word)) for i in (0, 1))
            letters = tuple((self.weight(letter), letter.key) for letter in word)
            factors = tuple(sorted(((self.weight(atom), self._spelling(atom)) for atom in plain), reverse=True))
            found = self._keys[monomial] = (
                (main, minor, len(word), letters, len(plain), factors),
                (
                    sum(exponent for _, exponent in units),
                    tuple((atom.key, exponent) for atom, exponent in reversed(units)),
                ),
            )
        return found

    def _spelling(self, atom: Atom) -> tuple[Any, ...]:
        return tuple((self.weight(x), x.key) for x in (atom.args if atom.op == "trace" else (atom,)))

    def lead(self, poly: Poly) -> Monomial:
        return max(poly.terms, key=self.key)
