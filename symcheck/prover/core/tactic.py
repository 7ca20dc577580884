"""A tactic is a function with a name. The facts that it makes, and the work that it spends, are booked to that name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from symcheck.prover.core.facts import Fact
from symcheck.work import UNITS_PER_SECOND, Tally, meter

if TYPE_CHECKING:
    from symcheck.prover.core.context import Context

Arguments = ParamSpec("Arguments")
Found = TypeVar("Found")

HYPOTHESES = "the hypotheses"
PURPOSES = {HYPOTHESES: "Take in the declarations, assumptions and side conditions."}


class Ledger:
    def __init__(self) -> None:
        self.current, self._since = HYPOTHESES, meter.spent
        self.tries: Counter[str] = Counter()
        self._facts: Counter[str] = Counter()
        self._work: Counter[str] = Counter()

    def switch_to(self, name: str) -> str:
        """Returns the tactic that was at work."""
        self._work[self.current] += meter.spent - self._since
        earlier, self.current, self._since = self.current, name, meter.spent
        return earlier

    def book(self, fact: Fact) -> None:
        if not fact.tactic:
            fact.tactic = self.current
            self._facts[self.current] += 1

    def tallies(self) -> tuple[Tally, ...]:
        """The most costly first."""
        self.switch_to(self.current)
        return tuple(
            Tally(name, PURPOSES[name], self.tries[name], self._facts[name], work / UNITS_PER_SECOND)
            for name, work in self._work.most_common()
        )


def tactic(
    name: str,
) -> Callable[[Callable[Concatenate[Context, Arguments], Found]], Callable[Concatenate[Context, Arguments], Found]]:
    """The function's docstring says in a sentence what it tries and why. `--trace` shows it."""

    def named(
        function: Callable[Concatenate[Context, Arguments], Found],
    ) -> Callable[Concatenate[Context, Arguments], Found]:
        PURPOSES[name] = " ".join((getdoc(function) or "").partition("\n\n")[0].split())

        @wraps(function)
        def booked(ctx: Context, /, *args: Arguments.args, **options: Arguments.kwargs) -> Found:
            ledger = ctx.search.ledger
            ledger.tries[name] += 1
            caller = ledger.switch_to(name)
            try:
                if isinstance(found := function(ctx, *args, **options), Fact):
                    ledger.book(found)
                return found
            finally:
                ledger.switch_to(caller)

        return booked

    return named
