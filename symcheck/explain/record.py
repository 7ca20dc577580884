"""What a certificate says of its own argument: which lemmas and hypotheses each statement rests on."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from symcheck.explain.book.elementary import clause
from symcheck.kernel.axioms import axiom_claims, axioms
from symcheck.kernel.certificates import Certificate, Step
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term, var


class Ground(NamedTuple):
    """A hypothesis, or an instance of an axiom, a library lemma or an earlier claim."""

    statement: Term
    kind: Literal["given", "axiom", "lemma", "earlier"] = "given"
    source: str = ""  # the axiom's title, or the name of the lemma or claim
    values: tuple[tuple[str, Term], ...] = ()  # of the source's variables
    premises: tuple[Term, ...] = ()
    is_written: bool = False  # the source is an entry of the book, which the certificate did not use


def _axiom_name(step: Step) -> str:
    """Its title, or for a rule of chance the name of the one part that is used."""
    parts = [claim for title, claim in axiom_claims() if title == step.data for _ in claim.links]
    part = parts[axioms()[step.data].index(step.conclusion)]
    return part.name if any(symbol.is_random for symbol in part.symbols) else str(step.data)


class Record:
    def __init__(self, certificate: Certificate) -> None:
        self.steps = certificate.steps
        self.hypotheses: list[frozenset[Term]] = []
        self.uses: dict[int, Ground] = {}  # by the place of the step that draws the lemma's conclusion
        for at, step in enumerate(self.steps):
            own = frozenset[Term]().union(*(self.hypotheses[premise] for premise in step.premises))
            if step.rule == "assume":
                own = frozenset(conjuncts(step.conclusion))
            elif step.rule == "discharge":
                own -= set(conjuncts(step.conclusion.args[0]))
            self.hypotheses.append(own)
            if step.rule == "logic" and step.premises and (use := self._use(self.steps[step.premises[0]])):
                self.uses[at] = use

    def _use(self, step: Step) -> Ground | None:
        origin = step
        while origin.rule in ("instance", "formula"):
            origin = self.steps[origin.premises[0]]
        if origin.rule not in ("axiom", "lemma") or step.conclusion.op != "implies":
            return None
        given = dict(step.data) if step.rule == "instance" else {}
        variables = (
            symbol for symbol in sorted(origin.conclusion.free) if not symbol.is_family and not symbol.is_function
        )
        values = tuple((symbol.name, given.get(symbol) or var(symbol)) for symbol in variables)
        premise, conclusion = step.conclusion.args
        stated = next(conjuncts(conclusion), conclusion)  # the rest are its obligations
        stated = stated.args[0] if stated.op == "surely" else stated
        if origin.rule == "axiom":
            return Ground(stated, "axiom", _axiom_name(origin), values, tuple(conjuncts(premise)))
        name, _, place = origin.data.rpartition(".")
        return Ground(stated, "lemma" if place.isdigit() else "earlier", name, values, tuple(conjuncts(premise)))

    @cached_property
    def is_entrywise(self) -> bool:
        return any(step.rule == "algebra" and step.data[0] for step in self.steps)

    @property
    def last(self) -> "Evidence":
        return Evidence(self, len(self.steps) - 1)


class Evidence(NamedTuple):
    """One step of a certificate, with all that leads to it."""

    record: Record
    at: int

    @property
    def step(self) -> Step:
        return self.record.steps[self.at]

    @property
    def statement(self) -> Term:
        return self.record.uses[self.at].statement if self.at in self.record.uses else self.step.conclusion

    @property
    def hypotheses(self) -> frozenset[Term]:
        return self.record.hypotheses[self.at]

    @property
    def premises(self) -> list["Evidence"]:
        """Without the background of a step of algebra."""
        places = self.step.premises[1:] if self.step.rule in ("algebra", "integers") else self.step.premises
        return [Evidence(self.record, at) for at in places]

    @property
    def ground(self) -> Ground | None:
        return Ground(self.statement) if self._is_assumed else self.record.uses.get(self.at)

    @property
    def _is_assumed(self) -> bool:
        """Also as a part of an `and`."""
        if self.step.rule == "logic" and len(self.step.premises) == 1:
            (whole,) = self.premises
            return whole.step.rule == "assume" and self.statement in conjuncts(whole.statement)
        return self.step.rule == "assume"

    @property
    def core(self) -> "Evidence":
        """The step that does the work, behind those that only reword it or take it out of an `and`."""
        if self.ground or self.step.rule not in ("logic", "outcome") or len(self.premises) != 1:
            return self
        (premise,) = self.premises
        whole = premise.core
        if not whole.ground and whole.statement.op == "and":
            return next((part.core for part in whole.premises if part.statement is self.statement), whole)
        return whole

    def walk(self, into_lemmas: bool = False) -> Iterator["Evidence"]:
        """Each step once, after its premises. What a cited lemma asks for is left out unless it is wanted."""
        seen: set[int] = set()

        def visit(one: Evidence) -> Iterator[Evidence]:
            if one.at not in seen:
                seen.add(one.at)
                for premise in (
                    one.premises
                    if into_lemmas or not one.ground or (one.ground.kind == "lemma" and clause(one.ground.source))
                    else ()
                ):
                    yield from visit(premise)
                yield one

        return visit(self)
