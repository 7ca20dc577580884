"""Tables that are already in memory, or in an npy file: arrays, data frames, lists of rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.exact_input import read_ratio
from symcheck.numeric.limbs import Floats
from symcheck.tables import cells
from symcheck.tables.options import Options, distinct_names, quoted

_LARGEST = 10**cells.MAX_EXPONENT


class ArrayTable:
    """Floats are taken at their exact binary values; integers, fractions, decimals and strings are exact as well."""

    def __init__(self, table: Any, options: Options, file: str | None = None) -> None:
        self.options, self.file = options, file
        labels, columns, matrix = _columns(table, file)
        self.count = len(columns[0]) if columns else 0
        if not self.count:
            raise InputError("the table is empty", file)
        unfit = {j: why for j, column in enumerate(columns) if (why := _unfit(column))}
        chosen, self.reading = options.choose(distinct_names(labels), unfit, file)
        self.columns, self.codes = [columns[j] for j in chosen], list(map(cells.value, options.missing))
        self.matrix = matrix if chosen == list(range(len(columns))) else None

    def blocks(self) -> Iterator[Floats | list[list[Fraction]]]:
        step = max(2**19 // len(self.columns), 4096)  # a wide table is one block
        for start in range(0, self.count, step):
            rows = slice(start, start + step)
            parts = [column[rows] for column in self.columns]
            if not all(map(_fits_floats, parts)):
                exact = (self._exact(row, i) for i, row in enumerate(zip(*parts, strict=True), start))
                yield [row for row in exact if row]
                continue
            block = np.asarray(np.array(parts).T if self.matrix is None else self.matrix[rows], np.float64)
            if self.codes or not -float(_LARGEST) < block.min() <= block.max() < float(_LARGEST):
                sound = ((np.abs(block) < float(_LARGEST)) & ~np.isin(block, self.codes)).all(axis=1)
                for i in np.flatnonzero(~sound).tolist():
                    self._exact(block[i], start + i)
                block = block[sound]
            yield block

    def _exact(self, row: Any, index: int) -> list[Fraction] | None:
        values = []
        for name, cell in zip(self.reading.columns, row, strict=True):
            value = _fraction(cell)
            if self.options.drop_missing if value is None else value in self.codes:
                self.reading.dropped += 1
                return None
            if value is None or abs(value) >= _LARGEST:
                fault = "is not a finite number" if value is None else f"is past the limit of 1e{cells.MAX_EXPONENT}"
                cause = f"holds {quoted(str(cell))} in row {index + 1} (index {index}), which {fault}"
                raise InputError(f"column {quoted(name)} {cause}{self.options.advice_on_gaps}", self.file)
            values.append(value)
        return values


def _columns(table: Any, file: str | None) -> tuple[list[str], list[NDArray[Any]], NDArray[Any] | None]:
    """The labels, the columns, and the matrix that they are views of, if there is one."""
    if hasattr(table, "column_names") and hasattr(table, "to_pydict"):  # Arrow
        pairs = list(zip(table.column_names, table.columns, strict=True))
    elif isinstance(table, Mapping) or hasattr(table, "columns"):  # pandas has `items`, polars has not
        pairs = list(table.items()) if hasattr(table, "items") else [(name, table[name]) for name in table.columns]
    elif getattr(getattr(table, "dtype", None), "names", None):
        pairs = [(name, table[name]) for name in table.dtype.names]
    else:
        matrix = _array(table.toarray() if hasattr(table, "toarray") else table)
        if matrix.ndim not in (1, 2):
            raise InputError(f"a table has rows and columns, but this has the shape {matrix.shape}", file)
        if matrix.ndim == 1 and len(matrix) and np.ndim(matrix[0]):
            raise InputError("the rows are not all of one length", file)
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        return [""] * matrix.shape[1], list(matrix.T), matrix
    columns = [_array(column) for _, column in pairs]
    if len({column.shape for column in columns}) > 1 or any(column.ndim != 1 for column in columns):
        raise InputError("the columns are not all lists of one length", file)
    return [str(label) for label, _ in pairs], columns, None


def _array(values: Any) -> NDArray[Any]:
    if np.ma.is_masked(values):
        return np.array(values.tolist(), object)
    if str(getattr(values, "dtype", "")).lower().startswith("categor"):
        return np.full(len(values), "category")
    # NumPy would round a list's large integers to floats, or turn its numbers into strings.
    array = np.array(values, object) if isinstance(values, list | tuple) else np.asarray(values)
    integers_with_gaps = array.dtype.kind == "f" and "int" in str(getattr(values, "dtype", "")).lower()
    return np.array(list(values), object) if integers_with_gaps and (np.abs(array) >= 2**53).any() else array


def _unfit(column: NDArray[Any]) -> str:
    kind = column.dtype.kind
    if kind == "f":
        return "no values" if np.isnan(column[0]) and np.isnan(column).all() else ""
    if kind in "iuc":  # complex numbers get an error
        return ""
    if kind not in "OUST":
        return {"b": "true or false", "M": "dates", "m": "durations"}.get(kind, "not numbers")
    # Number-like text such as "1,5" counts, so that it gets an error and is not passed over.
    return "" if any(cells.holds_numbers(map(_as_text, part)) for part in (column[:100], column)) else "text"


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode("latin-1")
    return str(cell) if isinstance(cell, str) or _fraction(cell) is None else str(hash(cell))


def _fits_floats(column: NDArray[Any]) -> bool:
    if column.dtype.kind in "iu":
        return bool(column.min() >= -(2**53) and column.max() <= 2**53)
    if column.dtype.kind == "O":
        return all(type(cell) is float or (type(cell) is int and abs(cell) <= 2**53) for cell in column)
    return column.dtype.kind == "f" and column.dtype.itemsize <= 8


def _fraction(cell: Any) -> Fraction | None:
    if isinstance(cell, str | bytes):
        number = cells.Notation(".", grouped=False).read(_as_text(cell))
        return cells.exact(number[0]) if number and not number[1] and cells.in_range(number[0]) else None
    with suppress(InputError):
        return None if isinstance(cell, bool | np.bool_) else Fraction(*read_ratio(cell))
    return None
