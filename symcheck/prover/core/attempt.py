"""One attempt at a proof: its hints, its limits, and the names that it makes up."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from symcheck.evaluate.scopes import Scope
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.lemmas import Lemma, Library
from symcheck.prover.core.matching import Binding
from symcheck.prover.core.ordering import WITNESSES
from symcheck.prover.core.tactic import Ledger
from symcheck.terms.logic import conjuncts
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term
from symcheck.work import UNITS_PER_SECOND, meter

if TYPE_CHECKING:
    from symcheck.prover.core.context import Context

_STEP_UNITS = 110


class OutOfWork(Exception):
    pass


class OutOfSteps(Exception):
    pass


@dataclass(eq=False)
class Search:
    """What all the contexts of one attempt share."""

    library: Library
    strategy: Callable[[Context, Term, int], Fact | None]  # how to prove a goal with a given effort
    ledger: Ledger
    entrywise: bool = False
    cited: list[Lemma] = field(default_factory=list)  # hints: lemmas for the goal itself
    named: set[str] = field(default_factory=set)  # those of them that the author asked for
    generals: list[Lemma] = field(default_factory=list)  # hints: lemmas for any index that a proof comes to
    values: list[Term] = field(default_factory=list)  # hints: a witness, or where a general hypothesis is of use
    points: list[Term] = field(default_factory=list)  # those, and whatever else is found on where an optimum may lie
    splits: list[Term] = field(default_factory=list)  # hints: statements to take both ways
    inductions: list[Symbol] = field(default_factory=list)
    by_entries: bool = False  # a hint: an equation of matrices is best shown entry by entry
    obstacles: dict[str, None] = field(default_factory=dict)  # what the normal form could not do
    main_goals: dict[Term, None] = field(default_factory=dict)
    hinted_goals: set[Term] = field(default_factory=set)  # what a main goal comes down to, for which the hints hold too
    spare: list[Symbol] = field(default_factory=list)  # declared but not spoken of, so hints can name a witness by them
    # The instances of lemmas whose premises are being proved, and whether each has a premise for all values.
    under_way: dict[Hashable, bool] = field(default_factory=dict)
    matches: dict[Any, list[Binding]] = field(default_factory=dict)
    samples: list[Scope] = field(default_factory=list)
    serial: int = 100
    allowance: float = math.inf  # steps left to this round
    patience: float = math.inf  # the reading of the work meter after which no new subgoal is taken up

    def tick(self) -> None:
        self.allowance -= 1
        if self.allowance < 0:
            raise OutOfSteps
        meter.spent += _STEP_UNITS
        if meter.spent > meter.limit:
            raise OutOfWork

    @contextmanager
    def trying(self, instance: Hashable, has_general_premise: bool) -> Iterator[None]:
        self.under_way[instance] = has_general_premise
        try:
            yield
        finally:
            del self.under_way[instance]

    @contextmanager
    def briefly(self, seconds: float) -> Iterator[None]:
        """For a guess, which must not use up the work that the goal itself needs."""
        outer, self.patience = self.patience, min(self.patience, meter.spent + seconds * UNITS_PER_SECOND)
        try:
            yield
        finally:
            self.patience = outer

    @property
    def is_impatient(self) -> bool:
        return meter.spent > self.patience

    def has_hints_for(self, goal: Term) -> bool:
        return goal in self.main_goals or goal in self.hinted_goals

    def pass_hints(self, goal: Term, subgoal: Term) -> None:
        """The hints for a goal hold for what it comes down to."""
        if self.has_hints_for(goal):
            self.hinted_goals.update(conjuncts(subgoal))

    def index(self) -> Symbol:
        self.serial += 1
        return Symbol("ijlr"[self.serial % 4], kind="integer", serial=self.serial)

    def twin(self, symbol: Symbol, is_witness: bool = False) -> Symbol:
        """A symbol like this one, of which nothing has been said."""
        self.serial += 1
        kind, bounds = ("integer", None) if symbol.is_integer else (symbol.kind, symbol.bounds)
        return Symbol(
            symbol.name, symbol.shape, kind, symbol.properties, bounds, self.serial + (WITNESSES if is_witness else 0)
        )
