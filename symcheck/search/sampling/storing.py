"""An instance as a JSON value, so that a witness can be checked again with no search."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.scopes import Instance
from symcheck.evaluate.spectra import Space
from symcheck.terms.symbols import Symbol


def stored(instance: Instance) -> Any:
    """None if an entry is irrational."""
    if not all(a.is_rational for members in [*instance.values.values(), instance.turns.values()] for a in members):
        return None

    def listed(a: Matrix) -> list[Any]:
        return [a.rows, a.columns, *map(str, a.entries)]

    return {
        "integers": {repr(symbol): value for symbol, value in instance.integers.items()},
        "values": {repr(symbol): list(map(listed, members)) for symbol, members in instance.values.items()},
        "weights": list(map(str, instance.weights)),
        "turns": [[list(space), listed(turn)] for space, turn in instance.turns.items()],
    }


def restored(value: Any, symbols: Sequence[Symbol]) -> Instance | None:
    """None if the value is no instance of these symbols."""

    def matrix(listed: list[Any]) -> Matrix:
        rows, columns, *entries = listed
        if int(rows) * int(columns) != len(entries):
            raise ValueError("the entries do not fill the matrix")
        return Matrix(int(rows), int(columns), [fmpq(str(x)) for x in entries])

    try:
        return Instance(
            {symbol: int(value["integers"][repr(symbol)]) for symbol in symbols if symbol.is_integer},
            {symbol: list(map(matrix, value["values"][repr(symbol)])) for symbol in symbols if not symbol.is_integer},
            [fmpq(str(weight)) for weight in value["weights"]],
            {Space(*space): matrix(turn) for space, turn in value["turns"]},
        )
    except (LookupError, TypeError, ValueError, ArithmeticError):
        return None
