"""`~=`: whether printed digits are a value rounded or truncated, with each eigenvector's sign free.

A vector has one sign throughout a statement, so a choice of signs must also suit the numbers that have matched before.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symcheck.evaluate.limits import Undefined, Unsure
from symcheck.evaluate.matrices import Matrix, assembled, filled, scalar
from symcheck.evaluate.reals import ONE, Number
from symcheck.evaluate.scalars import estimate, sign
from symcheck.evaluate.spectra import CHOSEN
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Column, Scope

ROUNDED, TRUNCATED = "rounded", "truncated"
_MAX_FREE_SIGNS = 10


class Reading(NamedTuple):
    """The left side under one choice of signs, and the ways in which each entry matches."""

    value: Matrix
    ways: list[set[str]]
    distance: float
    flips: frozenset[Column]
    excuse: Undefined | None = None  # where these signs leave it without a value
    suits_earlier: bool = True

    @property
    def matches(self) -> bool:
        return self.suits_earlier and all(self.ways)


def last_places(scope: Scope, term: Term) -> Matrix:
    """What one unit in the last digit of each printed entry is worth."""
    if term.op == "num":
        return scalar(fmpq(10) ** int(Decimal(term.digits).as_tuple().exponent))
    if term.op == "zeros":
        return filled(*scope.extent(term.shape), ONE)
    if term.op in ("neg", "def", "transpose"):
        places = last_places(scope, term.args[0])
        return places.T if term.op == "transpose" else places
    if term.op == "block":
        return assembled((last_places(scope, cell) for cell in term.args), term.row_lengths)
    if term.op == "mul":
        for digits, scale in (term.args, term.args[::-1]):
            if scale.op == "pow" and scale.args[0].data == "10":
                return last_places(scope, digits).times(scope.number(scale))
    raise Unsure("the right side of ~= is not a printed number")


def _ways(x: Number, shown: Number, unit: Number) -> set[str]:
    ways = set()
    if sign(x - shown + unit / 2) >= 0 and sign(x - shown - unit / 2) <= 0:
        ways.add(ROUNDED)
    beyond = (x - shown) * (sign(shown) or sign(x))
    has_two_digits = sign(shown * sign(shown) - 10 * unit) >= 0
    if has_two_digits and sign(beyond) >= 0 and sign(beyond - unit) < 0:
        ways.add(TRUNCATED)
    return ways


def _read(scope: Scope, statement: Term, flips: frozenset[Column], columns: dict[Column, Term]) -> Reading:
    """Adds the vectors that it meets to `columns`."""
    left, right = statement.args
    shown, units, inner = scope.value(right), last_places(scope, right), scope.with_flips(flips)
    try:
        value = inner.value(left)
    except Undefined as error:
        return Reading(shown, [set()], math.inf, flips, error)
    finally:
        columns.update(inner.chosen)
    ways = list(map(_ways, value.entries, shown.entries, units.entries))
    return Reading(value, ways, sum(abs(estimate(x)) for x in (value - shown).entries), flips)


def closest(scope: Scope, statement: Term) -> tuple[Reading, bool]:
    """The choice of signs that matches best, and whether that is certain."""
    columns: dict[Column, Term] = {}
    earlier = scope.run.printed if not statement.ops.isdisjoint(CHOSEN) else []

    def read(flips: frozenset[Column]) -> Reading:
        found = _read(scope, statement, flips, columns)
        others = [_read(*other, flips, columns) for other in earlier]
        if all(other.matches for other in others):
            return found
        return found._replace(distance=math.inf, suits_earlier=False)

    def all_flips() -> Iterator[frozenset[Column]]:
        for count in range(len(free) + 1):
            yield from map(frozenset, combinations(free, count))

    best, free = read(scope.run.signs), list(columns)
    scope.chosen.update({column: term for column, term in columns.items() if column[0].size > 1})
    for column in free:  # mostly, each sign can be settled alone
        if not best.matches and (other := read(best.flips ^ {column})).distance < best.distance:
            best = other
    if not best.matches and free and len(free) <= _MAX_FREE_SIGNS:
        for other in map(read, all_flips()):
            best = other if best.excuse or other.matches else best
            if best.matches:
                break
    certain = best.matches or (len(free) <= _MAX_FREE_SIGNS and len(free) == len(columns))
    if best.excuse:
        raise best.excuse if certain else Unsure("other signs may meet the side conditions")
    return best, certain


def matches(scope: Scope, statement: Term) -> bool | None:
    best, certain = closest(scope, statement)
    if not best.matches:
        return False if certain else None
    if not statement.ops.isdisjoint(CHOSEN):
        if best.flips and scope.run.signs_are_taken:
            return None
        scope.run.printed.append((scope, statement))
        scope.run.signs = best.flips
    common = {ROUNDED, TRUNCATED}.intersection(*best.ways)
    scope.run.matches |= {min(common)} if common else {ROUNDED, TRUNCATED}
    return True


def has_exact_vectors(statement: Term) -> bool:
    """Whether an eigenvector or a singular vector stands in it outside `~=`."""
    if statement.op == "approx" or statement.ops.isdisjoint(CHOSEN):
        return False
    return "approx" not in statement.ops or statement.op in CHOSEN or any(map(has_exact_vectors, statement.args))
