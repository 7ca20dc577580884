"""The user's own matrices, from arrays, files and folders."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.gallery.families import mirrored
from symcheck.solvers.gallery.matrix_files import MAX_ENTRIES, MAX_ORDER, SUFFIXES, read_matrix
from symcheck.solvers.kinds import KINDS
from symcheck.solvers.options import Options
from symcheck.solvers.scaling import Array
from symcheck.solvers.trials import Case


def user_cases(options: Options) -> Iterator[Case]:
    for number, given in enumerate(options.matrices, 1):
        if not isinstance(given, str | os.PathLike):
            yield Case(f"array-{number}", checked(given, options, f"matrix {number}"))
            continue
        path = Path(given)
        files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES) if path.is_dir() else [path]
        if not files:
            raise InputError(f"the folder has no file that ends in {', '.join(SUFFIXES)}", str(path))
        for file in files:
            yield Case(
                f"file-{file.name}", checked(read_matrix(file, KINDS[options.kind].symmetric), options, str(file))
            )


def checked(given: Any, options: Options, place: str) -> Array:
    """The matrix in the solver's precision, or the reason why no solver of the kind could take it."""
    try:
        if np.iscomplexobj(given):
            raise ValueError("it is complex")
        with np.errstate(over="ignore"):
            matrix = np.array(given, dtype=float).astype(options.dtype, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"this is not a matrix of real numbers: {error}", place) from None
    if matrix.ndim != 2 or not matrix.size:
        raise InputError(f"expected a matrix, not an array of shape {matrix.shape}", place)
    rows, columns = matrix.shape
    if matrix.size > MAX_ENTRIES or (options.kind == "pca" and columns > MAX_ORDER):
        raise InputError(f"the limits are {MAX_ENTRIES:,} entries and, for pca, {MAX_ORDER:,} columns", place)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0] + 1
        raise InputError(f"the entry in row {row}, column {column} is not a finite {options.dtype}", place)
    if options.kind == "pca" and rows < 2:
        raise InputError("a variance needs two rows at least", place)
    return _symmetric(matrix, options, place) if KINDS[options.kind].symmetric else matrix


def _symmetric(matrix: Array, options: Options, place: str) -> Array:
    """The lower triangle mirrored, if the upper differs only by rounding, as it does in `Q @ D @ Q.T`."""
    if len(matrix) != matrix.shape[1]:
        raise InputError(f"{options.kind} needs a square matrix, and this is {len(matrix)} x {matrix.shape[1]}", place)
    gaps = np.abs(matrix / 2 - matrix.T / 2)
    if gaps.max() > len(matrix) * options.ulp * np.abs(matrix).max():
        i, j = divmod(int(gaps.argmax()), len(matrix))
        raise InputError(
            f"the matrix is not symmetric: row {i + 1}, column {j + 1} holds {matrix[i, j]}, "
            f"and row {j + 1}, column {i + 1} holds {matrix[j, i]}",
            place,
        )
    return mirrored(matrix)
