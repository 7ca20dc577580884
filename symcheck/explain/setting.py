"""One goal with all that is known where it stands, and the means to check a step."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import filterfalse

from symcheck.explain.book.elementary import BYSTANDERS, RESTATED, SPECTRAL, clause
from symcheck.explain.book.entries import Entry, entry_for, plain_reason
from symcheck.explain.products import exponent, inverted, length, reading, shown
from symcheck.explain.proofs import Detail, Proof
from symcheck.explain.record import Evidence, Ground, Record
from symcheck.explain.wording import Reason, since
from symcheck.kernel.axioms import axiom_claims
from symcheck.kernel.certificates import Certificate, verify
from symcheck.kernel.conditions import goal, prepared, side_conditions
from symcheck.kernel.definitions import meaning
from symcheck.kernel.normal_form import NormalForm, is_background
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import Rejected, gap
from symcheck.prover import strategy
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.attempt import OutOfSteps, OutOfWork, Search
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import assumed, certificate
from symcheck.prover.core.lemmas import Library
from symcheck.prover.core.matching import Binding
from symcheck.prover.core.quantifiers import says_some
from symcheck.prover.core.tactic import Ledger
from symcheck.prover.library.loading import library
from symcheck.terms.claims import Claim
from symcheck.terms.entries import ordered
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NOTHING, ShapeError
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, replaced, var
from symcheck.work import allowance

MOST_SEARCH_STEPS = 600  # for one printed step, which is meant to be small
SECONDS_PER_CHECK = 0.4  # of counted work
_DETOURS = frozenset(("pinv_gram",))  # lemmas that bring a pseudo-inverse into a proof about inverses


@cache
def library_of(names: frozenset[str] = frozenset(), without: frozenset[str] = frozenset()) -> Library:
    """The axioms, what is elementary and the named lemmas. A step must not lean on any other unseen."""
    allowed = {*names, *RESTATED, *BYSTANDERS, *(claim.name for _, claim in axiom_claims())}
    found = Library()
    for name, entries in library().by_name.items():
        for entry in entries if name not in without and (name in allowed or clause(name) is not None) else ():
            found.add(entry)
    return found


@cache
def _whole_library() -> Library:
    return library_of(frozenset(library().by_name), _DETOURS)


@dataclass
class Page:
    """What all the goals of one proof share."""

    claim: Claim
    detail: Detail
    argue: Callable[[Setting], Proof]
    lemma: str = ""  # its name, if the claim is one of the library
    names: dict[Term, Term] = field(default_factory=dict)  # those that the proof brings in, by their bodies
    proved_here: set[Hashable] = field(default_factory=set)  # lemmas whose proofs it holds

    @cached_property
    def written(self) -> list[Term]:
        """The author's own terms."""
        nodes = [node for node in Term("and", self.claim.statement, *self.claim.assumptions).walk() if _is_value(node)]
        return nodes + [Term("Var", x) for node in nodes if node.op == "Corr" for x in node.args]


class Scope:
    """Hypotheses, and a prover that knows them and the instances of lemmas that the certificate gives under them."""

    def __init__(self, page: Page, record: Record, symbols: Iterable[Symbol], hypotheses: Iterable[Term]) -> None:
        self.page, self.record, self.symbols = page, record, frozenset(symbols)
        self.hypotheses = list(dict.fromkeys(part for fact in hypotheses for part in conjuncts(fact)))
        frames = [fact.args[0] for fact in self.hypotheses if fact.op == "is" and fact.property_name == "orthonormal"]
        self.hypotheses += [fact for frame in frames for fact in ordered(*frame.shape[::-1])]  # as the library proves
        self.nf = NormalForm(Term("and", *filter(is_background, self.hypotheses)))
        self.shown: list[Term] = []  # what the proof has established so far
        self.supposed: list[Term] = list(page.claim.assumptions)  # as the author wrote them
        self.cited: list[Ground] = []  # from the book
        self._entries: dict[Ground, tuple[Entry, Binding]] = {}
        self._values: dict[Term, Hashable] = {}
        self._evidence: dict[tuple[Term, int], Evidence | None] = {}
        self._fresh: dict[tuple[Term, int], Evidence | None] = {}

    def _context(self, facts: Iterable[Term], lemmas: Library | None = None) -> Context:
        lemmas = lemmas or library_of(without=frozenset((self.page.lemma,)))
        search = Search(lemmas, strategy.prove, Ledger(), self.record.is_entrywise)
        return Context(search, [assumed(fact) for fact in facts])

    def is_given(self, statement: Term) -> bool:
        forms = [statement]
        if (
            statement.op == "is"
            and statement.property_name in ("psd", "invertible")
            and statement.args[0].shape != SCALAR
        ):
            forms.append(Term("is", *statement.args, data="pd"))
        ranks = (meaning(fact) for fact in self.hypotheses if fact.op == "is" and fact.property_name.endswith(" rank"))
        known = (*self.hypotheses, *self.shown, *filter(None, ranks))
        return not set(map(self.value, forms)).isdisjoint(map(self.value, known))

    @property
    def stated(self) -> list[Term]:
        return [*(part for whole in self.supposed for part in conjuncts(whole)), *self.hypotheses, *self.shown]

    def is_known(self, statement: Term) -> bool:
        """In these very words."""
        return statement in self.hypotheses or reading(statement) in map(reading, self.stated)

    def covers(self, evidence: Evidence) -> bool:
        known = (*self.hypotheses, *(part for fact in self.shown for part in conjuncts(prepared(fact))))
        return evidence.hypotheses.issubset(known) and evidence.statement.free <= self.symbols

    @cached_property
    def uses(self) -> dict[Term, Ground]:
        found: dict[Term, Ground] = {}
        for at, use in self.record.uses.items():
            if self.covers(Evidence(self.record, at)) or (
                use.statement.free <= self.symbols
                and clause(use.source) is None
                and self._search(
                    self._context([*self.hypotheses, *filterfalse(says_some, found)]), Term("and", *use.premises), 1
                )
            ):
                found.setdefault(use.statement, use)
        return found

    @cached_property
    def _prover(self) -> Context:
        cited = (fact for fact, use in self.uses.items() if _is_worth_recalling(use) and not self.is_claimed(fact))
        return self._context([*self.hypotheses, *map(prepared, self.shown), *cited])

    def is_claimed(self, statement: Term) -> bool:
        """Whether it says what the claim says, so that no step on the way may rest on it."""
        return any(self.value(statement) == self.value(link.statement) for link in self.page.claim.links)

    def learn(self, statement: Term) -> None:
        self._prover.search.allowance = math.inf
        with suppress(OutOfWork):
            self._prover.learn(assumed(prepared(statement)))
        self.shown.append(statement)
        self._evidence = {key: found for key, found in self._evidence.items() if found}
        self._fresh = {key: found for key, found in self._fresh.items() if found}

    def value(self, term: Term) -> Hashable:
        """The same for terms that the kernel's normal form shows to be equal, and for relations with one gap."""
        if term not in self._values:
            self._values[term] = term
            with suppress(Unsupported):
                if term.shape != NOTHING:
                    self._values[term] = self.nf(prepared(term))
                elif found := gap(term):
                    signs = (found[1], -found[1], found[1].T, -found[1].T) if term.op == "eq" else (found[1],)
                    self._values[term] = found[0], frozenset(map(self.value, signs))
                elif term.op in ("is", "ne"):
                    self._values[term] = term.op, term.data, *map(self.value, term.args)
        return self._values[term]

    def _search(self, prover: Context, statement: Term, most_effort: int) -> Evidence | None:
        prover.search.allowance = MOST_SEARCH_STEPS * most_effort**2
        with (
            allowance(SECONDS_PER_CHECK * most_effort**2),
            suppress(OutOfSteps, OutOfWork, Unsupported, ShapeError, Rejected),
        ):
            wanted = prepared(statement)
            prover.search.main_goals = {wanted: None}
            for effort in range(most_effort + 1):
                if fact := prover.prove(wanted, effort):
                    verify(found := certificate(fact))
                    return Record(found).last
        return None

    def check(self, statement: Term, effort: int = 1) -> Evidence | None:
        """A proof from what is known here, which the kernel has accepted."""
        if (statement, effort) not in self._evidence:
            self._evidence[statement, effort] = self._search(self._prover, statement, effort)
        return self._evidence[statement, effort]

    def afresh(self, statement: Term, effort: int = 2) -> Evidence | None:
        """A proof that may use any lemma. The appendix does without, as its lemmas must not rest on each other."""
        if (statement, effort) not in self._fresh and not self.page.lemma:
            facts = filterfalse(says_some, [*self.hypotheses, *map(prepared, self.shown)])
            self._fresh[statement, effort] = self._search(self._context(facts, _whole_library()), statement, effort)
        return self._fresh.get((statement, effort))

    def recorded(self, statement: Term) -> Evidence | None:
        """The first step of the certificate that says this, under these hypotheses."""
        wanted = prepared(statement)
        steps = [one for at in range(len(self.record.steps)) if self.covers(one := Evidence(self.record, at))]
        alike = (one for one in steps if self.value(one.statement) == self.value(wanted))
        return next((one for one in steps if one.statement is wanted), None) or next(alike, None)

    def reduced(self, term: Term) -> Term:
        """In the prover's own simplest form."""
        prover = self._prover
        prover.search.allowance = MOST_SEARCH_STEPS
        with suppress(OutOfSteps, OutOfWork, Unsupported):
            return term_of(prover.rewriter.normal(prover.nf(prepared(term))))
        return term

    def is_defined(self, statement: Term) -> bool:
        """A step must not narrow the claim."""
        return all(
            fact in self.hypotheses or self.check(fact) or self.afresh(fact, 1) for fact in side_conditions(statement)
        )

    def holds(self, statement: Term) -> bool:
        is_plain = statement.op == "eq" and self.value(statement.args[0]) == self.value(statement.args[1])
        # An inequality is seen sooner if the names in it stay shut.
        forms = [statement] if statement.op == "eq" else [_with_variables_for_names(statement), statement]
        is_shown = is_plain or self._evidence.get((statement, 2)) or self.recorded(statement)
        return bool(is_shown or any(map(self.check, forms))) and self.is_defined(statement)

    def is_true(self, statement: Term) -> bool:
        """For a step whose reason is known already, so that it does not matter how the prover gets there."""
        if self.holds(statement):
            return True
        conditions = (fact for fact in side_conditions(statement) if fact not in self.hypotheses)
        return all(self.check(fact) or self.afresh(fact) for fact in (*conditions, statement))

    def grounds(self, evidence: Evidence) -> list[Ground]:
        """What the step rests on, but for sizes and for what is assumed only on the way."""
        every = (one.ground for one in evidence.walk())
        found = (one for one in every if one and (one.kind != "given" or self._is_known(one.statement)))
        return list(dict.fromkeys(self.as_used(one) for one in found if not _is_idle(one)))

    def entry(self, ground: Ground) -> tuple[Entry, Binding]:
        """The lemma to cite. A written one may ask for more than the library's lemma did."""

        def holds(fact: Term) -> bool:
            known = [*self.hypotheses, *ground.premises]
            return self.value(fact) in map(self.value, known) or bool(
                self._search(self._context(filterfalse(says_some, known), _whole_library()), fact, 2)
            )

        if ground not in self._entries:
            self._entries[ground] = entry_for(ground, self.nf, holds)
        return self._entries[ground]

    def as_used(self, ground: Ground) -> Ground:
        """A check takes the certificate's lemmas as given, so they get their sources back."""
        return (
            ground
            if ground.kind == "given" and ground.statement in self.hypotheses
            else self.uses.get(ground.statement, ground)
        )

    def _is_known(self, statement: Term) -> bool:
        return statement in self.hypotheses or statement in self.uses or statement in self.shown


class Setting:
    def __init__(self, scope: Scope, statement: Term, is_main: bool = False) -> None:
        """A main goal is the claim or a part of it, and so must not be proved by citing itself."""
        self.scope, self.page, self.goal, self.is_main = scope, scope.page, statement, is_main
        self.value, self.depth = scope.value, 0
        self.last_resort: Evidence | None = None  # a link's whole certificate, which may prove it in other words

    @classmethod
    def of_link(cls, page: Page, statement: Term, proof: Certificate) -> Setting:
        hypotheses = goal(page.claim.symbols, page.claim.assumptions, statement).hypotheses
        setting = cls(Scope(page, Record(proof), page.claim.symbols, hypotheses), statement, is_main=True)
        setting.last_resort = setting.scope.record.last
        return setting

    def about(self, statement: Term, is_main: bool = False) -> Setting:
        other = Setting(self.scope, statement, is_main and self.is_main)
        other.depth = self.depth if is_main else self.depth + 1
        return other

    def assuming(self, *facts: Term, symbols: Iterable[Symbol] = (), record: Record | None = None) -> Setting:
        old = self.scope
        hypotheses = (*old.hypotheses, *map(prepared, facts))
        scope = Scope(self.page, record or old.record, (*old.symbols, *symbols), hypotheses)
        other = Setting(scope, self.goal, self.is_main)
        scope.shown, scope.supposed, other.depth = list(old.shown), [*old.supposed, *facts], self.depth
        return other

    def with_evidence(self) -> Setting:
        """A goal that a plan has thought of may need a certificate of its own."""
        is_roundabout = "pinv" not in self.page.claim.statement.ops and any(x.source in _DETOURS for x in self.grounds)
        if (self.evidence and not is_roundabout) or not (found := self.scope.afresh(self.goal)):
            return self
        if any(self.scope.is_claimed(use.statement) for use in found.record.uses.values()):
            return self
        other = self.assuming(record=found.record)
        other.last_resort = found
        return other

    def argue(self, statement: Term, is_main: bool = False) -> Proof:
        return self.page.argue(self.about(statement, is_main))

    @cached_property
    def evidence(self) -> Evidence | None:
        found = self.scope.recorded(self.goal) or self.scope.check(self.goal, effort=2) or self.last_resort
        return found and found.core

    @cached_property
    def grounds(self) -> list[Ground]:
        return self.scope.grounds(self.evidence) if self.evidence else []

    @cached_property
    def subterms(self) -> list[Term]:
        found = dict.fromkeys((*filter(_is_value, self.goal.walk()), *self.page.written))
        return [node for node in found if node.free <= self.scope.symbols]

    def reason(self, ground: Ground) -> Reason:
        if ground.kind == "given" and says_some(ground.statement):  # the reader has it in other words
            return "by assumption"
        if ground.kind == "given" and ground.statement in self.scope.shown:
            return since(ground.statement, "by the above")
        if ground.kind == "given" and ground.statement.op == "is" and is_subspace(ground.statement.args[0]):
            return since(ground.statement.with_args([Term("proj", ground.statement.args[0])]))
        said = plain_reason(ground)
        return ("by ", self.scope.entry(ground)[0].cite) if said is None else said

    def inverse(self, term: Term) -> Term:
        """In the author's notation."""
        if term.shape == SCALAR:
            return number(1) / term
        uses_powers = any(exponent(node) == -1 for node in self.page.written)
        return Term("pow", term, number(-1)) if uses_powers else Term("inv", term)

    @property
    def invertible(self) -> list[Term]:
        facts = (fact for fact in (*self.scope.hypotheses, *self.scope.shown) if fact.op == "is")
        return [f.args[0] for f in facts if f.property_name in ("invertible", "pd") and f.args[0].shape != SCALAR]

    def inverses(self) -> dict[Term, Term]:
        """Each matrix that is known to have an inverse, with that inverse."""
        written = {base: node for node in self.subterms if (base := inverted(node)) and node.shape != SCALAR}
        return written | {matrix: self.inverse(matrix) for matrix in self.invertible if matrix not in written}

    def is_readable(self, term: Term, most: int = 60) -> bool:
        """Whether it is short, and free of the devices of the normal form."""
        devices = {"indicator", "every", "surely", "attained", "at"} - self.page.claim.statement.ops
        return length(term) <= most and not any(node.op in devices for node in shown(term))


def _with_variables_for_names(statement: Term) -> Term:
    """A more general statement."""
    names = dict.fromkeys(node for node in shown(statement) if node.op == "def" and node.free <= statement.free)
    variables = (var(Symbol("#name", node.shape, serial=at)) for at, node in enumerate(names))
    return replaced(statement, {node: new for node, new in zip(names, variables, strict=True) if _is_fixed(node)})


def _is_fixed(name: Term) -> bool:
    return not name.is_random and name.size is None and not any(symbol.kind == "integer" for symbol in name.free)


def _is_value(node: Term) -> bool:
    return node.shape != NOTHING


def _is_worth_recalling(use: Ground) -> bool:
    """The prover finds the elementary ones at once, and they are often the goal itself.

    A statement of existence would have it name a witness before each small check.
    """
    return clause(use.source) is None and use.source != SPECTRAL and not says_some(use.statement)


def _is_idle(ground: Ground) -> bool:
    if ground.kind != "given":
        return clause(ground.source) == ""
    is_of_sizes = ground.statement.op == "or" and all(map(is_background, ground.statement.args))
    return is_of_sizes or (is_background(ground.statement) and ground.statement.op != "is")
