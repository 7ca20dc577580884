"""The user's own matrices, from arrays, files and folders."""

import importlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.solvers.gallery.families import mirrored
from symcheck.solvers.kinds import KINDS
from symcheck.solvers.options import Options
from symcheck.solvers.scaling import Array
from symcheck.solvers.trials import Case

MAX_ORDER, MAX_ENTRIES = 1_000, 1_000_000
SUFFIXES = (".npy", ".csv", ".tsv", ".xlsx", ".mtx", ".dat")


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
            yield Case(f"file-{file.name}", checked(_read(file, options), options, str(file)))


def _read(file: Path, options: Options) -> Any:
    from symcheck.reading.tables import read_exact

    if ".mtx" in file.name.lower():
        return _read_matrix_market(file)
    if file.suffix.lower() == ".dat":
        lines = [line.split() for line in read_text(file, 32 * MAX_ENTRIES).splitlines()]
        filled = [(number, cells) for number, cells in enumerate(lines, 1) if cells]
        if len(filled) > 1 and len(filled[0][1]) == 1 and len(filled[1][1]) == 3:
            band = _read_band(file, filled)
            return band if file.name.startswith("B_") and not KINDS[options.kind].symmetric else mirrored(band.T)
    try:
        return read_exact(str(file.absolute()), Path()).rows
    except InputError as error:  # the advice after the cause is for the authors of claims
        raise InputError(error.message.partition("; data(")[0], str(file), error.line) from None


def _read_matrix_market(file: Path) -> Any:
    try:
        scipy_io = importlib.import_module("scipy.io")
        rows, columns, *_ = scipy_io.mminfo(file)
        if rows * columns > MAX_ENTRIES:
            raise ValueError(f"it is {rows} x {columns}, and the limit is {MAX_ENTRIES:,} entries")
        matrix = scipy_io.mmread(file)
    except (ImportError, OSError, ValueError, OverflowError) as error:
        raise InputError(f"cannot read the Matrix Market file: {error}", str(file)) from None
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _read_band(file: Path, lines: list[tuple[int, list[str]]]) -> Array:
    """STCollection's form: the order, then for each row its number, its diagonal entry and the entry beside that."""
    (first, (order,)), *rows = lines
    if order != str(len(rows)) or len(rows) > MAX_ORDER:
        raise InputError(
            f"the order is {order} and {len(rows)} rows follow; the limit is {MAX_ORDER}", str(file), first
        )
    entries = []
    for number, cells in rows:
        try:
            # Fortran writes 1.0D+00, and drops the letter from an exponent of three digits.
            _, diagonal, beside = (float(re.sub(r"[dD]|(?<=\d)(?=[+-])", "e", cell)) for cell in cells)
        except ValueError:
            raise InputError("expected a row's number and two entries", str(file), number) from None
        entries.append((diagonal, beside))
    diagonals, besides = np.transpose(entries)
    return np.asarray(np.diag(diagonals) + np.diag(besides[:-1], 1))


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
