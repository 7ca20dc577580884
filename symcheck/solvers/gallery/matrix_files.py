"""Reading a matrix from a file."""

import bz2
import gzip
import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.solvers.gallery.families import mirrored
from symcheck.solvers.scaling import Array, scipy_module

MAX_ORDER, MAX_ENTRIES = 1_000, 1_000_000
MAX_BYTES = 100 * MAX_ENTRIES
SUFFIXES = (".npy", ".csv", ".tsv", ".xlsx", ".mtx", ".dat")
# Fortran writes 1.0D+00, and drops the letter from an exponent of three digits.
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])(?:[dD](?=[-+]?\d)|(?=[-+]\d{3}\b))")


def read_matrix(file: Path, symmetric: bool) -> Any:
    """An array, or rows of numbers."""
    suffix = file.suffix.lower()
    if ".mtx" in file.name.lower():
        return _read_matrix_market(file)
    if suffix == ".npy":
        with suppress(OSError, ValueError, EOFError):  # the table reader names the cause
            if (array := np.load(file, mmap_mode="r")).ndim == 2:
                return array
    elif suffix in (".csv", ".tsv", ".txt", ".dat"):
        lines = _FORTRAN_EXPONENT.sub("e", read_text(file, MAX_BYTES)).splitlines()
        filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        if suffix == ".dat" and [len(line.split()) for _, line in filled[:2]] == [1, 3]:
            band = _read_band(file, filled)
            return band if file.name.startswith("B_") and not symmetric else mirrored(band.T)
        if filled and (grid := _read_grid([line for _, line in filled])) is not None:
            return grid
    return _read_table(file)


def _read_grid(lines: list[str]) -> Array | None:
    """Nothing but numbers. No row or column of a matrix is a total or a count, however much it looks like one."""
    try:
        grid = np.loadtxt(lines, delimiter="," if "," in lines[-1] else None, ndmin=2)
    except ValueError:
        return None
    rows, columns = grid.shape
    is_header_of_pandas = rows != columns and lines[0] == ",".join(map(str, range(columns)))
    return grid[1:] if is_header_of_pandas and rows > 1 else grid


def _read_table(file: Path) -> Any:
    from symcheck.tables import read_exact

    try:
        return read_exact(file.resolve().name, file.resolve().parent, caller="matrix").rows
    except InputError as error:  # it names the resolved path
        raise InputError(error.message, str(file), error.line) from None


def _read_matrix_market(file: Path) -> Any:
    opener: Any = {".gz": gzip.open, ".bz2": bz2.open}.get(file.suffix.lower(), open)
    try:
        with opener(file, "rt", encoding="utf-8-sig", errors="replace") as stream:
            text = _FORTRAN_EXPONENT.sub("e", stream.read(MAX_BYTES + 1))
        if len(text) > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        scipy_io = scipy_module("io")
        rows, columns, _, form, field, _ = scipy_io.mminfo(io.StringIO(text))
        if rows * columns > MAX_ENTRIES:
            raise ValueError(f"it is {rows} x {columns}, and the limit is {MAX_ENTRIES:,} entries")
        _check_entries(text, form, field, file)
        matrix = scipy_io.mmread(io.StringIO(text))
    except InputError:
        raise
    except (OSError, EOFError, ValueError, OverflowError) as error:
        raise InputError(f"cannot read the Matrix Market file: {error}", str(file)) from None
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def _check_entries(text: str, form: str, field: str, file: Path) -> None:
    """SciPy reads as much of a line as looks like an entry, and drops the rest: 1,5 would be 1."""
    number = r"[-+]?\d+" if "integer" in field else r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
    places = [r"\d+"] * 2 if form == "coordinate" else []
    entry = r"[ \t]+".join(places + [number] * {"pattern": 0, "complex": 2}.get(field, 1))
    odd_lines = re.finditer(rf"(?m)^(?![ \t]*(?:%.*|{entry}[ \t]*|)$)", text)
    sizes = re.search(r"(?m)^[ \t]*\d", text)
    for line in odd_lines:
        if sizes and line.start() > sizes.start():
            place = text.count("\n", 0, line.start()) + 1
            raise InputError(f"this is not an entry of a matrix of the type `{form} {field}`", str(file), place)


def _read_band(file: Path, lines: list[tuple[int, str]]) -> Array:
    """STCollection's form: the order, then for each row its number, its diagonal entry and the entry beside that."""
    (first, order), *rows = lines
    if order.strip() != str(len(rows)) or len(rows) > MAX_ORDER:
        raise InputError(
            f"the order is {order.strip()} and {len(rows)} rows follow; the limit is {MAX_ORDER}", str(file), first
        )
    entries = []
    for number, line in rows:
        try:
            _, diagonal, beside = map(float, line.split())
        except ValueError:
            raise InputError("expected a row's number and two entries", str(file), number) from None
        entries.append((diagonal, beside))
    diagonals, besides = np.transpose(entries)
    return np.asarray(np.diag(diagonals) + np.diag(besides[:-1], 1))
