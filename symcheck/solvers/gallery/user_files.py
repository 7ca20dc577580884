"""The user's own problems, from arrays, files and folders."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.gallery.families import mirrored
from symcheck.solvers.gallery.matrix_files import MAX_ENTRIES, SUFFIXES, read_matrix
from symcheck.solvers.kinds.base import Kind
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array, adjoint, is_sparse


def user_problems(kind: Kind) -> Iterator[tuple[str, Problem]]:
    """Each with the name of its case."""
    for number, given in enumerate(kind.options.matrices, 1):
        for parts in _parts_of(given, kind):
            files = [Path(part) for part in parts if _is_path(part)]
            matrices = [read_matrix(Path(part), kind.symmetric) if _is_path(part) else part for part in parts]
            places = [str(part) if _is_path(part) else f"matrix {number}" for part in parts]
            name = "file-" + "-".join(file.name for file in files) if files else f"array-{number}"
            yield name, checked(matrices, kind, places)


def user_files(kind: Kind) -> list[Path]:
    parts = (part for given in kind.options.matrices for problem in _parts_of(given, kind) for part in problem)
    return [Path(part) for part in parts if _is_path(part)]


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _parts_of(given: Any, kind: Kind) -> Iterator[Sequence[Any]]:
    """For each problem, its matrices or their files."""
    if kind.options.generalised:
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise InputError("a generalised problem is a pair: --matrix A.mtx,B.mtx, or (A, B) in Python")
        yield given
    elif _is_path(given) and Path(given).is_dir():
        files = sorted(file for file in Path(given).iterdir() if file.suffix.lower() in SUFFIXES)
        if not files:
            raise InputError(f"the folder has no file that ends in {', '.join(SUFFIXES)}", str(given))
        yield from ([file] for file in files)
    else:
        yield [given]


def checked(matrices: Sequence[Any], kind: Kind, places: Sequence[str]) -> Problem:
    """The problem in the solver's precision, or the reason why no solver of the kind could take it."""
    A, *rest = (_matrix(given, kind, place) for given, place in zip(matrices, places, strict=True))
    problem = Problem(A, rest[0] if rest else None)
    if objection := kind.objection(problem):
        raise InputError(objection, places[-1])
    return problem


def _matrix(given: Any, kind: Kind, place: str) -> Array:
    dtype = kind.options.dtype
    try:
        if np.prod(np.shape(given)) > MAX_ENTRIES:
            raise InputError(f"it has shape {np.shape(given)}, and the limit is {MAX_ENTRIES:,} entries", place)
        if np.iscomplexobj(given) and not kind.options.is_complex:
            raise InputError(f"the matrix is complex, and the solver's dtype is {dtype}", place)
        with np.errstate(over="ignore"):
            matrix = np.array(given.toarray() if is_sparse(given) else given, dtype, order="C")
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"this is not a matrix of numbers: {error}", place) from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"expected a matrix, not an array of shape {matrix.shape}", place)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0] + 1
        raise InputError(f"the entry in row {row}, column {column} is not a finite {dtype}", place)
    return _hermitian(matrix, kind, place) if kind.symmetric and len(matrix) == matrix.shape[1] else matrix


def _hermitian(matrix: Array, kind: Kind, place: str) -> Array:
    """The lower triangle mirrored, if the upper differs only by rounding, as it does in `Q @ D @ Q.T`."""
    gaps = np.abs(matrix / 2 - adjoint(matrix) / 2)
    if gaps.max() > len(matrix) * kind.options.ulp * np.abs(matrix).max():
        i, j = divmod(int(gaps.argmax()), len(matrix))
        raise InputError(
            f"the matrix is not {'Hermitian' if kind.options.is_complex else 'symmetric'}: "
            f"row {i + 1}, column {j + 1} holds {matrix[i, j]}, and row {j + 1}, column {i + 1} holds {matrix[j, i]}",
            place,
        )
    return mirrored(matrix)
