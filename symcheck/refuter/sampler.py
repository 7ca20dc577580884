"""Seeded random numbers and matrices, with the declared properties built in."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from flint import fmpq

from symcheck.evaluate.limits import NoValue
from symcheck.evaluate.matrices import Matrix, column, diagonal_matrix, dot, filled, identity, pseudo_inverse
from symcheck.evaluate.properties import PATTERNS, has_property, is_free
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.terms.shapes import FRAMES, SYMMETRIC_PROPERTIES
from symcheck.work import meter

_REGULAR = frozenset(("pd", "invertible", "full rank", "full column rank", "full row rank"))
_EXTRAS = ("symmetric", "skew", "diagonal", "orthogonal", "psd", "pd", "idempotent", "projection")


class Style(NamedTuple):
    largest: int = 3
    zeros: float = 0.0  # this and the rest are chances
    negative: float = 0.4
    fractions: float = 0.0
    extremes: float = 0.0  # of a very large or small number, or of one from the claim
    special: float = 0.0  # of a singular or otherwise structured matrix
    spectral: float = 0.0  # of a matrix built from a rational spectrum
    shared: float = 0.0  # of the same eigenvectors as before
    blind: bool = False  # nothing is solved for, so that many draws can be tried


class Recipe(NamedTuple):
    """All that a draw depends on. `changes` stand in for the first numbers that are drawn."""

    seed: int
    style: Style
    changes: tuple[fmpq, ...] = ()


class Sampler:
    def __init__(self, recipe: Recipe, constants: Sequence[fmpq] = ()) -> None:
        meter.spent += 120
        self.random, self.style, self._changes = Random(recipe.seed), recipe.style, recipe.changes
        self.seed = recipe.seed
        self.drawn: list[fmpq] = []
        self._constants = constants
        self._frames: dict[int, Matrix] = {}
        self._earlier: list[Matrix] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def number(self) -> fmpq:
        style, uniform = self.style, self.random.random
        x = fmpq(0 if uniform() < style.zeros else 1 + int(uniform() * style.largest))
        if uniform() < style.fractions:
            x /= self.random.choice((2, 2, 3, 4, 5, 10))
        if uniform() < style.extremes:
            if self._constants and uniform() < 0.5:
                x = self.random.choice(self._constants) + self.random.choice((0, 0, 1, -1, fmpq(1, 1000)))
            else:
                x *= fmpq(10) ** self.random.choice((-12, -6, -3, -2, -1, -1, 1, 1, 2, 3, 6, 12))
        if uniform() < style.negative:
            x = -x
        if len(self.drawn) < len(self._changes):
            x = self._changes[len(self.drawn)]
        self.drawn.append(x)
        return x

    def dense(self, rows: int, columns: int) -> Matrix:
        return Matrix.build(rows, columns, lambda _i, _j: self.number())

    def of_rank(self, rows: int, columns: int, rank: int) -> Matrix:
        return self.dense(rows, rank) @ self.dense(rank, columns)

    def frame(self, size: int) -> Matrix:
        """A rational orthogonal matrix: reflections, then a permutation of the columns and of their signs."""
        if size not in self._frames or not self.chance(self.style.shared):
            frame = identity(size)
            for _ in range(
                self.random.randint(0, 1) if self.style.largest < 3 else self.random.randint(1, min(size, 3) or 1)
            ):
                normal = self.dense(size, 1)
                if square := dot(normal.entries, normal.entries):
                    frame -= frame @ normal @ (normal.T * (2 / square))
            self._frames[size] = frame
        signs = diagonal_matrix([-ONE if self.chance(self.style.negative) else ONE for _ in range(size)])
        return self._frames[size].part(range(size), self.random.sample(range(size), size)) @ signs

    def matrix(self, rows: int, columns: int, properties: Collection[str] = ()) -> Matrix | None:
        for attempt in range(8):
            with suppress(NoValue):
                if attempt < 4 and self.chance(self.style.special):
                    found = self._special(rows, columns, set(properties))
                else:
                    found = self._typed(rows, columns, set(properties))
                if (found.rows, found.columns) == (rows, columns) and has_all(found, properties):
                    self._earlier.append(found)
                    return found
        return next((plain for plain in plain_matrices(rows, columns) if has_all(plain, properties)), None)

    def _typed(self, rows: int, columns: int, wanted: set[str]) -> Matrix:
        if wanted & {"positive", "nonnegative"}:
            return Matrix.build(rows, columns, lambda _i, _j: abs(self.number()))
        if "subspace" in wanted:
            basis = self.dense(rows, self.random.randint(1, rows - 1) if rows > 1 and self.chance(0.7) else rows)
            return filled(rows, rows) if basis.columns == rows and self.chance(0.5) else basis @ pseudo_inverse(basis)
        if "skew" in wanted:
            return self._skew(rows, bool(wanted & FRAMES))
        if wanted & PATTERNS.keys() and "diagonal" not in wanted:
            return self._patterned(rows, columns, wanted)
        if wanted & SYMMETRIC_PROPERTIES or "idempotent" in wanted:
            return self._from_spectrum(rows, wanted)
        if "singular" in wanted and rows:
            return self.of_rank(rows, rows, rows - 1)
        if wanted & FRAMES and columns <= rows:
            return self.frame(rows).part(range(rows), range(columns))
        if columns == 1 < rows and self.chance(self.style.shared):
            return column(self.frame(rows).column(0)).times(self.number())
        if min(rows, columns) > 1 and self.chance(self.style.spectral):
            stretch = Matrix.build(rows, columns, lambda i, j: self.number() if i == j else ZERO)
            return self.frame(rows) @ stretch @ self.frame(columns).T
        return self.dense(rows, columns)

    def _patterned(self, rows: int, columns: int, wanted: set[str]) -> Matrix:
        """The rank and the eigenvalues show on the diagonal."""
        corners = self._from_spectrum(min(rows, columns), wanted | {"diagonal"}).diagonal()
        is_bare = bool(wanted & (SYMMETRIC_PROPERTIES | FRAMES))

        def entry(i: int, j: int) -> Number:
            return corners[i] if i == j else self.number() if is_free(i, j, wanted) and not is_bare else ZERO

        return Matrix.build(rows, columns, entry)

    def _triangle(self, size: int) -> Matrix:
        """Strictly upper."""
        return Matrix.build(size, size, lambda i, j: self.number() if i < j else ZERO)

    def _skew(self, size: int, orthogonal: bool) -> Matrix:
        if not orthogonal:
            return (upper := self._triangle(size)) - upper.T
        frame, turns = (
            self.frame(size),
            Matrix.build(size, size, lambda i, j: ONE * (j - i) if i // 2 == j // 2 else ZERO),
        )
        return frame @ turns @ frame.T

    def _from_spectrum(self, size: int, wanted: set[str]) -> Matrix:
        if wanted <= {"symmetric", "psd", "pd", "invertible", "nonzero"} and not self.chance(self.style.spectral):
            if not wanted & {"psd", "pd"}:
                return (upper := self._triangle(size)) + upper.T + diagonal_matrix(self.dense(size, 1).entries)
            low = "pd" not in wanted and self.chance(0.4)
            factor = self.dense(size, self.random.randint(1, size or 1) if low else size)
            return factor @ factor.T
        values: list[Number] = self.dense(size, 1).entries
        if size > 1 and self.chance(self.style.special):
            values[0] = values[-1]
        if wanted & {"idempotent", "projection"}:
            values = [ONE if self.chance(0.5) else ZERO for _ in values]
        elif wanted & FRAMES:
            values = [ONE if self.chance(0.5) else -ONE for _ in values]
        if wanted & {"psd", "pd"}:
            values = list(map(abs, values))
        if wanted & _REGULAR:
            values = [value or ONE for value in values]
        if "singular" in wanted and size:
            values[self.random.randrange(size)] = ZERO
        if "diagonal" in wanted:
            return diagonal_matrix(values)
        basis = self.frame(size) if wanted & (SYMMETRIC_PROPERTIES | FRAMES) else self.dense(size, size)
        return basis @ diagonal_matrix(values) @ pseudo_inverse(basis)

    def _special(self, rows: int, columns: int, wanted: set[str]) -> Matrix:
        def low_rank() -> Matrix:
            return self.of_rank(rows, columns, self.random.randint(1, max(1, min(rows, columns) - 1)))

        def centred() -> Matrix:
            a = self.dense(rows, columns)
            return a * rows - filled(rows, rows, ONE) @ a

        def similar(core: Matrix) -> Matrix:
            basis = identity(rows) + self._triangle(rows).T
            return basis @ core @ pseudo_inverse(basis)

        forms: list[Callable[[], Matrix]] = [
            low_rank,
            low_rank,
            centred,
            lambda: self.random.choice(plain_matrices(rows, columns)) * self.random.choice((ONE, self.number())),
            lambda: self._typed(rows, columns, wanted | {"orthonormal"}),
        ]
        if kin := [a for a in self._earlier if (a.rows, a.columns) == (rows, columns)]:
            forms += [lambda: self.random.choice(kin), lambda: self.random.choice(kin) * self.number()]
        if turned := [a for a in self._earlier if (a.columns, a.rows) == (rows, columns)]:
            forms += [lambda: pseudo_inverse(self.random.choice(turned)), lambda: self.random.choice(turned).T]
        if rows == columns > 1:
            forms += [lambda: self._typed(rows, rows, wanted | {self.random.choice(_EXTRAS)})] * 4
            forms += [
                lambda: similar(self._triangle(rows)),
                lambda: self._typed(rows, rows, {"idempotent"}) * 2 - identity(rows),
            ]
        return self.random.choice(forms)()


def can_have(rows: int, columns: int, properties: Collection[str]) -> bool:
    """False where the size rules the properties out."""
    wanted = set(properties)
    if wanted & {*FRAMES, "full column rank"} and columns > rows or "full row rank" in wanted and rows > columns:
        return False
    return not ("skew" in wanted and wanted & (FRAMES | _REGULAR) and rows % 2)


def with_entry(a: Matrix, i: int, j: int, x: Number, mirror: int) -> Matrix:
    entries = list(a.entries)
    if mirror:
        entries[j * a.columns + i] = x * mirror
    entries[i * a.columns + j] = x
    return a.like(entries)


def has_all(a: Matrix, properties: Collection[str]) -> bool:
    return all(has_property(a, name) for name in properties)


def plain_matrices(rows: int, columns: int) -> list[Matrix]:
    """Simplest first."""
    return [
        filled(rows, columns),
        Matrix.build(rows, columns, lambda i, j: ONE if i == j == 0 else ZERO),
        Matrix.build(rows, columns, lambda i, j: ONE if i == j else ZERO),
        Matrix.build(rows, columns, lambda i, j: ONE if rows - i == columns - j == 1 else ZERO),
        filled(rows, columns, ONE),
    ]
