"""What a verdict asks of the evaluator: does this instance meet the conditions, and does the link hold?"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from symcheck.evaluate.calculus import always_has
from symcheck.evaluate.chance.noise import variables_of
from symcheck.evaluate.limits import NoValue, Undefined, Unsure, require
from symcheck.evaluate.printed import has_exact_vectors
from symcheck.evaluate.properties import has_property
from symcheck.evaluate.scopes import PER_DRAW, Instance, Proposer, Scope
from symcheck.evaluate.spectra import CHOSEN
from symcheck.evaluate.statements import link_truth, surely
from symcheck.terms.claims import Claim
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term


class Trial(NamedTuple):
    """On an instance that certainly meets every declaration, assumption and side condition."""

    scope: Scope
    holds: bool | None  # None also after a misuse

    @property
    def misuses(self) -> list[tuple[Term, str]]:
        return self.scope.run.misuses


class Question(NamedTuple):
    symbols: Sequence[Symbol]
    assumptions: Sequence[Term]
    statement: Term
    optima: Mapping[Term, Term] | None = None  # values that have been proved
    proposer: Proposer | None = None
    printed_before: Sequence[Term] = ()  # earlier links of the statement, whose numbers may show a vector's sign

    def trial(self, instance: Instance, hasty: bool = False) -> Trial | None:
        try:
            return self.evaluate(Scope.on(instance, self.optima, self.proposer), hasty)
        except (NoValue, RecursionError):
            return None

    def evaluate(self, scope: Scope, hasty: bool = False) -> Trial:
        """Raises `Undefined` if a condition certainly fails."""
        run = scope.run
        _check_declarations(scope, self.symbols)
        if "approx" in self.statement.ops:
            run.signs_are_taken = any(map(has_exact_vectors, (self.statement, *self.assumptions)))
        for earlier in self.printed_before:
            with suppress(Undefined):
                link_truth(scope, earlier)
        run.matches.clear()
        for assumption in self.assumptions:
            misuses = len(run.misuses)
            holds = surely(scope, assumption)
            if len(run.misuses) == misuses:
                if holds is None or run.doubts or run.unattained:
                    raise Unsure("an assumption is too close to call")
                if not holds:
                    raise (Unsure if misuses else Undefined)("an assumption does not hold")
        holds = link_truth(scope, self.statement, hasty)
        return Trial(
            scope, None if run.misuses else False if run.unattained else None if holds and run.doubts else holds
        )


def printed_before(claim: Claim, statement: Term) -> list[Term]:
    """The links before this one that print a vector, if this one does."""

    def prints_vector(link: Term) -> bool:
        return "approx" in link.ops and not link.ops.isdisjoint(CHOSEN)

    links = [link.statement for link in claim.links] if prints_vector(statement) else []
    earlier = links[: links.index(statement)] if statement in links else []
    return [link for link in earlier if prints_vector(link) and link.free <= statement.free]


def _check_declarations(scope: Scope, symbols: Iterable[Symbol]) -> None:
    weights = scope.run.instance.weights
    require(all(type(w) is fmpq and w > 0 for w in weights) and sum(weights) == 1, "these are no probabilities")
    for symbol in symbols:
        if symbol.is_integer:
            value = scope.integers[symbol]
            require(value in scope.indices(symbol) if symbol.bounds else value > 0, f"{symbol.name} is out of range")
            continue
        members = len(scope.indices(symbol)) if symbol.is_family else 1
        count = len(weights) if symbol.kind == "iid" else members * len(weights) if symbol.is_random else members
        extent, values = scope.extent(symbol.shape), scope.values[symbol]
        fits = bool(values) if symbol.is_function else len(values) == count
        require(fits and min(extent) >= 0, f"{symbol.name} does not fit its declaration")
        require(all((a.rows, a.columns) == extent for a in values), f"{symbol.name} has the wrong shape")
        if scope.run.instance.has_normals and (variables := variables_of(x for a in values for x in a.entries)):
            is_own = variables[0] >= 0 and (symbol.kind == "random" or variables[-1] < PER_DRAW)
            require(symbol.is_random and is_own and not symbol.properties, f"{symbol.name} cannot be normal")
        for name in symbol.properties:
            if symbol.is_function:
                require(always_has(scope, symbol, name), f"{symbol.name} is not plainly {name}")
            else:
                require(all(has_property(a, name) for a in values), f"{symbol.name} is not {name}")
