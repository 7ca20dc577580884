"""An instance as a JSON value, so that a witness can be checked again with no search.

An entry is a rational such as "2/3", or the place in "numbers" of an irrational one: its function, then the arguments.
A polynomial in normal variables is a list of its terms, each the coefficient and then the variables.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from flint import fmpq, fmpq_poly

from symcheck.evaluate import scalars
from symcheck.evaluate.chance.noise import Polynomial, has_noise, polynomial, terms_of
from symcheck.evaluate.limits import NoValue
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.reals import ONE, ZERO, Number, Real, ancestry, real_roots
from symcheck.evaluate.scopes import Instance
from symcheck.evaluate.spectra import Space
from symcheck.terms.symbols import Symbol

_MAX_STORED = 100_000
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "add": operator.add,
    "mul": operator.mul,
    "reciprocal": lambda x: scalars.quotient(ONE, x),
    "radical": lambda degree, x: scalars.real_power(x, 1 / degree),
    "root": lambda rank, *lower: real_roots(fmpq_poly([*lower, 1]))[int(rank)],
    **{name: getattr(scalars, name) for name in ("pi", "exp", "log", "sin", "cos", "atan", "acos")},
}


def stored(instance: Instance) -> Any:
    """None if it is huge, or has an entry that is known only by its enclosures."""
    matrices = [a for members in [*instance.values.values(), instance.turns.values()] for a in members]
    if sum(len(a.entries) for a in matrices) > _MAX_STORED:
        return None
    nodes = ancestry([c for a in matrices for x in a.entries for c in terms_of(x).values()], lambda _: False)
    if any(n.op not in _FUNCTIONS or (n.op == "root" and Real in map(type, n.args)) for n in nodes):
        return None
    places = {node: place for place, node in enumerate(nodes)}

    def entry(x: Number) -> Any:
        if type(x) is Polynomial:
            return [[entry(factor), *monomial] for monomial, factor in x.terms.items()]
        return places[x] if type(x) is Real else str(x)

    def call(node: Real) -> list[Any]:
        if node.op == "radical" and len(node.args) == 2:
            return ["sin", entry(node.args[1])]
        payload = [] if node.data is None else [str(node.data)]
        return [node.op, *payload, *map(entry, node.args)]

    def listed(a: Matrix) -> list[Any]:
        return [a.rows, a.columns, *map(entry, a.entries)]

    return {
        "integers": {repr(symbol): value for symbol, value in instance.integers.items()},
        "numbers": list(map(call, nodes)),
        "values": {repr(symbol): list(map(listed, members)) for symbol, members in instance.values.items()},
        "weights": list(map(str, instance.weights)),
        "turns": [[list(space), listed(turn)] for space, turn in instance.turns.items()],
    }


def restored(value: Any, symbols: Sequence[Symbol]) -> Instance | None:
    """None if the value is no instance of these symbols."""
    numbers: list[Number] = []

    def entry(x: int | str) -> Number:
        return fmpq(x) if isinstance(x, str) else numbers[x]

    def cell(x: Any) -> Number:
        if not isinstance(x, list):
            return entry(x)
        return sum((polynomial({tuple(sorted(map(int, rest))): entry(factor)}) for factor, *rest in x), ZERO)

    def matrix(listed: list[Any], read: Callable[[Any], Number] = entry) -> Matrix:
        rows, columns, *entries = listed
        if int(rows) * int(columns) != len(entries):
            raise ValueError("the entries do not fill the matrix")
        return Matrix(int(rows), int(columns), list(map(read, entries)))

    try:
        for name, *args in dict(value).get("numbers", ()):
            numbers.append(_FUNCTIONS[name](*map(entry, args)))
        values = {
            symbol: [matrix(each, cell if symbol.is_random else entry) for each in value["values"][repr(symbol)]]
            for symbol in symbols
            if not symbol.is_integer
        }
        return Instance(
            {symbol: int(value["integers"][repr(symbol)]) for symbol in symbols if symbol.is_integer},
            values,
            [fmpq(str(weight)) for weight in value["weights"]],
            {Space(*space): matrix(turn) for space, turn in value["turns"]},
            any(has_noise(*members) for members in values.values()),
        )
    except (LookupError, TypeError, ValueError, ArithmeticError, NoValue):
        return None
