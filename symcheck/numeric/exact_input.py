"""Users' matrices, read without rounding."""

import math
import operator
import re
from decimal import Context, Decimal, InvalidOperation
from fractions import Fraction
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.limbs import Floats

MAX_DECIMAL_EXPONENT = 5000
MAX_BINARY_EXPONENT = 16_610

Ratio = tuple[int, int]

_QUOTIENT = re.compile(r"\s*([+-]?\d{1,4000})\s*/\s*(\d{1,4000})\s*")
_LAST_SIGN = re.compile(r"(?<![eE])[+-](?:[^+-]|(?<=[eE])[+-])*$")
_REAL_TYPES = {int, float, Fraction, Decimal, flint.fmpz, flint.fmpq}


def read_array(matrix: Any) -> NDArray[Any]:
    """A two-dimensional array: of finite float64 where those hold the entries exactly, else of the entries as given."""
    array = _as_matrix(matrix)
    if array.dtype == object and all(isinstance(entry, float) for entry in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind in "mM":
        raise InputError("the matrix holds dates or durations, not numbers")
    small_integers = array.dtype.kind in "biu" and int(array.min()) >= -(2**53) and int(array.max()) <= 2**53
    if small_integers or (array.dtype.kind == "f" and array.itemsize <= 8):
        array = array.astype(np.float64, copy=False)
        if not np.isfinite(array).all():
            row, column = np.argwhere(~np.isfinite(array))[0]
            raise InputError(f"entry [{row}, {column}] is {array[row, column]}, which is not finite")
        return array
    return array.astype(object, copy=False)


def read_parts(matrix: Any) -> list[NDArray[Any]]:
    """The real part and, unless it is zero, the imaginary part, both in the same one of the forms of `read_array`."""
    array = _as_matrix(matrix)
    if array.dtype.kind == "c":
        real, imaginary = array.real, array.imag
    elif array.dtype.kind in "OU" and not set(map(type, array.flat)) <= _REAL_TYPES:
        real, imaginary = np.frompyfunc(_split, 1, 2)(array)
    else:
        return [read_array(array)]
    parts = [read_array(real), read_array(imaginary)]
    if not (any(p for p, _ in read_ratios(parts[1])) if parts[1].dtype == object else parts[1].any()):
        return parts[:1]
    return parts if parts[0].dtype == parts[1].dtype else [part.astype(object) for part in parts]


def read_ratios(array: NDArray[Any], first_row: int = 0) -> list[Ratio]:
    """The numerator and the positive denominator of each entry, row by row."""
    ratios: list[Ratio] = []
    try:
        for entry in array.ravel().tolist():
            ratios.append(read_ratio(entry))
    except InputError as error:
        row, column = divmod(len(ratios), array.shape[1])
        raise InputError(f"entry [{first_row + row}, {column}] {error.message}") from None
    return ratios


def read_floats(matrix: Any) -> Floats:
    """The nearest float64 to each entry."""
    array = read_array(matrix)
    if array.dtype != object:
        return array
    try:
        return np.reshape([numerator / denominator for numerator, denominator in read_ratios(array)], array.shape)
    except OverflowError:
        raise InputError("an entry is too large for a float; certified_eigh has no such limit") from None


def require_square(shape: tuple[int, ...]) -> None:
    if shape[0] != shape[1]:
        raise InputError(f"the matrix must be square, but it is {shape[0]} x {shape[1]}")


def require_count(name: str, value: Any, least: int, most: float = math.inf) -> None:
    try:
        allowed = least <= operator.index(value) <= most
    except TypeError:
        allowed = False
    if not allowed:
        span = f"of {least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}")


def asymmetry_error(array: NDArray[Any], row: int, column: int) -> InputError:
    return InputError(
        f"the matrix is not symmetric: entry [{row}, {column}] is {_shown(array[row, column])} and entry "
        f"[{column}, {row}] is {_shown(array[column, row])}; if that is only rounding, pass (A + A.T) / 2"
    )


def unconjugate_error(real: NDArray[Any], imaginary: NDArray[Any], row: int, column: int) -> InputError:
    def entry(i: int, j: int) -> str:
        return f"entry [{i}, {j}] is {_shown(real[i, j])} + {_shown(imaginary[i, j])}j".replace("+ -", "- ")

    cause = (
        f"{entry(row, row)}, which is not real" if row == column else f"{entry(row, column)} and {entry(column, row)}"
    )
    return InputError(f"the matrix is not Hermitian: {cause}; if that is only rounding, pass (A + A.conj().T) / 2")


def _as_matrix(matrix: Any) -> NDArray[Any]:
    array = _as_array(matrix)
    if array.size == 0:
        raise InputError("the matrix is empty")
    if array.ndim != 2:
        if array.ndim == 1 and isinstance(array[0], list | tuple | np.ndarray):
            raise InputError("the rows of the matrix differ in length")
        found = f"an array of shape {array.shape}" if array.ndim else f"an object of type {type(matrix).__name__}"
        raise InputError(f"expected a matrix with rows and columns, not {found}")
    return array


def _as_array(matrix: Any) -> NDArray[Any]:
    if isinstance(matrix, np.ndarray) and hasattr(matrix, "mask") and np.any(matrix.mask):
        raise InputError("the matrix has masked entries")
    if isinstance(matrix, np.ndarray):
        return np.asarray(matrix)
    if hasattr(matrix, "toarray"):  # SciPy's sparse matrices
        return np.asarray(matrix.toarray())
    if hasattr(matrix, "to_numpy"):  # A data frame would round long integers that stand beside floats.
        mixed = np.ndim(matrix) == 2 and len(set(map(str, getattr(matrix, "dtypes", ())))) > 1
        return np.array(matrix.astype(object) if mixed and hasattr(matrix, "astype") else matrix)
    if isinstance(matrix, flint.fmpq_mat | flint.fmpz_mat):
        return np.fromiter(matrix.entries(), object).reshape(matrix.nrows(), matrix.ncols())
    if hasattr(matrix, "tolist"):  # SymPy, mpmath, flint
        matrix = matrix.tolist()
    try:
        return np.array(matrix, dtype=object)
    except (TypeError, ValueError):
        raise InputError("expected a matrix: rows of equal length, made of numbers") from None


def _split(entry: Any) -> tuple[Any, Any]:
    """The real and imaginary parts, unrounded. What is no complex number is left for `read_ratio` to judge."""
    if isinstance(entry, str):
        return _split_text(entry)
    if hasattr(entry, "as_real_imag"):  # SymPy
        if entry.is_number and entry.is_finite and not entry.is_real:
            real, imaginary = entry.as_real_imag()
            return real, imaginary
    elif isinstance(entry, complex | np.complexfloating | flint.acb) or hasattr(entry, "_mpc_"):
        return entry.real, entry.imag
    return entry, 0.0


def _split_text(text: str) -> tuple[Any, Any]:
    """Such as `1.5-2e-3j`, `(1+2j)` or `1/2 + i`."""
    bare = text.replace("\N{MINUS SIGN}", "-").strip().removeprefix("(").removesuffix(")").rstrip()
    if not bare.endswith(("j", "i", "J", "I")):
        return text, 0.0
    last = _LAST_SIGN.search(bare)
    start = last.start() if last else 0
    real, imaginary = bare[:start] or "0", re.sub(r"^([+-])\s+", r"\1", bare[start:-1])
    parts = real, imaginary + "1" if imaginary in ("", "+", "-") else imaginary
    try:
        for part in parts:
            _text_ratio(part)
    except InputError:
        return text, 0.0
    return parts


def read_ratio(entry: Any) -> Ratio:
    if type(entry) is int:
        return entry, 1
    if type(entry) is flint.fmpq:
        return int(entry.p), int(entry.q)
    if isinstance(entry, str):
        return _text_ratio(entry)
    if isinstance(entry, Decimal) and entry.is_finite() and entry and abs(entry.adjusted()) > MAX_DECIMAL_EXPONENT:
        raise _out_of_range()
    if isinstance(entry, flint.arb):
        if not entry.is_finite():
            raise _not_finite(entry)
        if not entry.is_exact():
            raise InputError(f"is the interval {_shown(entry)}, not an exact number; pass the matrix's .mid()")
        return _binary_ratio(*entry.man_exp())
    # Both mpmath's mpf and SymPy's Float, but not a constant such as pi, which has no last digit.
    if hasattr(entry, "_mpf_") and getattr(entry, "is_Float", not callable(entry)):
        sign, mantissa, exponent, _ = entry._mpf_
        if exponent and not mantissa:
            raise _not_finite(entry)
        return _binary_ratio(-mantissa if sign else mantissa, exponent)
    if hasattr(entry, "numerator") and hasattr(entry, "denominator") and not callable(entry.numerator):
        return int(entry.numerator), int(entry.denominator)
    if hasattr(entry, "as_integer_ratio"):
        try:
            numerator, denominator = entry.as_integer_ratio()
        except (OverflowError, ValueError):
            raise _not_finite(entry) from None
        return int(numerator), int(denominator)
    if isinstance(entry, np.bool_):
        return int(entry), 1
    if hasattr(entry, "imag") and np.ndim(entry) == 0:
        if entry.imag != 0:
            raise InputError(f"is {_shown(entry)}, which is not real")
        if type(entry.real) is not type(entry):
            return read_ratio(entry.real)
    raise _not_rational(entry)


def _text_ratio(text: str) -> Ratio:
    if (quotient := _QUOTIENT.fullmatch(text)) and int(quotient[2]):
        return int(quotient[1]), int(quotient[2])
    try:
        return read_ratio(Decimal(text.replace("\N{MINUS SIGN}", "-"), Context(traps=[InvalidOperation])))
    except InvalidOperation:
        raise InputError(f"is {_shown(text)!r}, which is not a number") from None


def _binary_ratio(mantissa: Any, exponent: Any) -> Ratio:
    if mantissa and abs(exponent + int(mantissa).bit_length()) > MAX_BINARY_EXPONENT:
        raise _out_of_range()
    return (int(mantissa) << int(exponent), 1) if exponent >= 0 else (int(mantissa), 1 << int(-exponent))


def _out_of_range() -> InputError:
    return InputError(f"has an exponent beyond the limit of 1e+-{MAX_DECIMAL_EXPONENT}")


def _not_finite(entry: Any) -> InputError:
    return InputError(f"is {_shown(entry)}, which is not finite")


def _not_rational(entry: Any) -> InputError:
    return InputError(f"is {_shown(entry)}, which is not an integer, a fraction, a decimal or a float")


def _shown(entry: Any) -> str:
    try:
        text = str(entry)
    except ValueError:  # Python refuses to print very long integers.
        return "a very long number"
    return text if len(text) <= 60 else f"{text[:40]}...{text[-17:]}"
