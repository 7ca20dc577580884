"""General statements that the search can instantiate: axioms, lemmas, earlier claims and quantified hypotheses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from symcheck.kernel.proofs import instantiate
from symcheck.prover.core.facts import Fact, by
from symcheck.prover.core.matching import Binding, view
from symcheck.terms.claims import Citation
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NAMES
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

Trigger = tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class Lemma:
    """It is tried where all the patterns of a trigger match; variables that are still open then are guessed.

    A backward lemma's first pattern is matched against the goal, and other statements against what is known.
    """

    name: str
    general: Fact  # a theorem "hypotheses imply conclusion", or a statement about `every` value
    triggers: tuple[Trigger, ...] = ()
    effort: int = 1  # the least effort of search at which it is tried
    backward: bool = False
    given: Binding = field(default_factory=dict)

    @cached_property
    def body(self) -> Term:
        statement = self.general.statement
        return statement.args[0] if statement.op == "every" else statement

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        statement = self.general.statement
        return statement.bound if statement.op == "every" else tuple(sorted(statement.free))

    @cached_property
    def conclusion(self) -> Term:
        """Without the obligations that follow it."""
        return next(conjuncts(self.body.args[1] if self.body.op == "implies" else self.body), self.body)

    @cached_property
    def has_general_premise(self) -> bool:
        return self.body.op == "implies" and not self.body.args[0].ops.isdisjoint(("forall", "every"))

    @cached_property
    def speaks_of_entries(self) -> bool:
        return any((size.constant or 0) > 1 for symbol in self.variables for size in symbol.shape)

    def instance(self, binding: Binding) -> Fact:
        if self.general.statement.op == "every":
            values = tuple(binding[symbol] for symbol in self.variables)
            return by(
                "specialise",
                instantiate(self.body, dict(zip(self.variables, values, strict=True))),
                self.general,
                data=values,
            )
        changed = {s: binding[s] for s in self.variables if binding[s].op not in NAMES or binding[s].symbol is not s}
        return by("instance", instantiate(self.body, changed), self.general, data=tuple(changed.items()))


def settings(citations: tuple[Citation, ...]) -> tuple[int, bool]:
    """A library lemma's `by effort(N)` and `by backward`."""
    efforts = [c.arguments[0][1].size for c in citations if c.name == "effort" and c.arguments]
    effort = efforts[-1].constant if efforts and efforts[-1] else None
    return 1 if effort is None else effort, any(citation.name == "backward" for citation in citations)


def head(pattern: Term) -> str:
    op = view(pattern).op
    return {"sub": "add", "lt": "le"}.get(op, op)


def is_order(statement: Term) -> bool:
    """Whether it gives only a sign, which equations seldom need."""
    return statement.op in ("le", "lt", "ge", "gt") or (statement.op == "is" and statement.property_name == "psd")


class Entry:
    """A lemma of the library, decoded only when one of its triggers could fire or it is cited."""

    def __init__(
        self, name: str, heads: list[list[str]], effort: int, backward: bool, order: bool, load: Callable[[], Lemma]
    ) -> None:
        self.name, self.heads, self.effort, self.backward, self.order, self._load = (
            name,
            heads,
            effort,
            backward,
            order,
            load,
        )

    @cached_property
    def lemma(self) -> Lemma:
        return self._load()

    @staticmethod
    def of(lemma: Lemma) -> Entry:
        heads = [[head(pattern) for pattern in trigger] for trigger in lemma.triggers]
        return Entry(lemma.name, heads, lemma.effort, lemma.backward, is_order(lemma.conclusion), lambda: lemma)


class Library:
    def __init__(self) -> None:
        self.by_name: dict[str, list[Entry]] = {}
        self.by_head: dict[str, list[Entry]] = {}
        self.triggered_by = lru_cache(maxsize=4096)(self._triggered_by)

    def _triggered_by(self, heads: frozenset[str], effort: int) -> list[Entry]:
        """The entries up to this effort with a trigger that has only these heads, in the order in which to try them."""
        entries = dict.fromkeys(entry for name in sorted(heads) for entry in self.by_head.get(name, ()))
        fitting = (entry for entry in entries if entry.effort <= effort and any(map(heads.issuperset, entry.heads)))
        return sorted(fitting, key=lambda entry: (not entry.backward, entry.effort))

    def add(self, entry: Entry) -> None:
        self.triggered_by.cache_clear()
        self.by_name.setdefault(entry.name.partition(".")[0], []).append(entry)
        for first in dict.fromkeys(heads[0] for heads in entry.heads):
            self.by_head.setdefault(first, []).append(entry)
