"""The claim in whose scope steps are written: its hypotheses, its names, and the means to test a step."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symcheck.explain.products import exponent, inverted, length, shown, tidy
from symcheck.kernel.certificates import Certificate, Step, verify
from symcheck.kernel.conditions import goal, prepared, side_conditions
from symcheck.kernel.normal_form import is_background
from symcheck.kernel.polynomials import Poly, Unsupported
from symcheck.kernel.proofs import normal_form
from symcheck.prover.core.facts import by
from symcheck.prover.core.lemmas import Lemma
from symcheck.prover.hints import METHODS
from symcheck.prover.library.loading import library
from symcheck.prover.search import search_proof
from symcheck.terms.claims import Citation, Claim, Link
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import BINDERS, NOTHING, OPTIMA
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer, number

SECONDS_PER_STEP = 3.0  # seldom reached: the search's effort is what bounds it


class Line(NamedTuple):
    """One step, with each of the reasons for it."""

    statement: Term
    reasons: tuple[str, ...]
    citations: tuple[Citation, ...] = ()


def instances(proof: Certificate) -> Iterator[tuple[Step, Term]]:
    """Each use of an axiom or a lemma: the step that cites it, and what it says there."""
    for step in proof.steps:
        origin = proof.steps[step.premises[0]] if step.rule == "instance" else step
        if origin.rule in ("axiom", "lemma") and step.conclusion.op == "implies":
            stated = next(conjuncts(step.conclusion.args[1]), step.conclusion.args[1])
            while stated.op == "implies":
                stated = stated.args[1]
            yield origin, stated


class Setting:
    def __init__(self, claim: Claim, link: Link, certificate: Certificate) -> None:
        self.claim, self.link, self.certificate = claim, link, certificate
        self.conditions = side_conditions(link.statement)
        self.hypotheses = [
            part
            for fact in goal(claim.symbols, claim.assumptions, link.statement).hypotheses
            for part in conjuncts(fact)
        ]
        self.nf = normal_form(Term("and", *filter(is_background, self.hypotheses)), False)
        self.earlier: dict[str, list[Lemma]] = {}
        for key, proof in certificate.cited.items():
            name, here, _ = key.rpartition(".here")
            if here:
                self.earlier.setdefault(name, []).append(
                    Lemma(key, by("lemma", verify(proof).statement, data=(key, proof)))
                )
        self._values: dict[Term, Hashable] = {}
        self._proofs: dict[tuple[Term, tuple[Citation, ...]], Certificate | None] = {
            (link.statement, link.citations): certificate
        }
        self.symbols = frozenset(claim.symbols)
        written = Term("and", link.statement, *claim.assumptions)
        self.subterms = [node for node in written.walk() if node.shape != NOTHING and node.free <= self.symbols]
        self._names: dict[Hashable, Term] = {}
        for node in sorted(self.subterms, key=lambda node: (length(node), node.op != "def")):
            if node.ops.isdisjoint(("grad", "diff", *OPTIMA)):
                self._names.setdefault(self.value(node), node)
        self._uses_powers = any(exponent(node) == -1 for node in self.subterms)

    def value(self, term: Term) -> Hashable:
        """The same for terms that the kernel's normal form shows to be equal."""
        if term not in self._values:
            self._values[term] = term
            with suppress(Unsupported):
                self._values[term] = self.nf(prepared(term)) if term.shape != NOTHING else term
        return self._values[term]

    def inverse(self, term: Term) -> Term:
        """In the author's notation."""
        if term.shape == SCALAR:
            return number(1) / term
        return Term("pow", term, number(-1)) if self._uses_powers else Term("inv", term)

    def inverses(self) -> dict[Term, Term]:
        """Each matrix that is known to have an inverse, with that inverse."""
        written = {base: node for node in self.subterms if (base := inverted(node)) and node.shape != SCALAR}
        return {matrix: self.inverse(matrix) for matrix in self.invertible} | written

    def named(self, term: Term) -> Term:
        """A term of a certificate, with the author's names and spellings put back."""

        def visit(node: Term) -> Term:
            if node.size is not None:
                return integer(node.size)
            if node.shape != NOTHING:
                value = self.value(node)
                if isinstance(value, Poly) and node.ops.isdisjoint(BINDERS) and node.shape == SCALAR:
                    constant = value.terms.get(((), ()), 0)
                    if len(value.terms) == bool(constant):
                        return number(constant)
                if (known := self._names.get(value)) and length(known) <= length(node) + 1:
                    return known
                if node.op == "def":  # a lemma's own names mean nothing to the reader
                    return node if node in self.subterms else visit(node.args[0])
                if (
                    node.shape != SCALAR
                    and (known := self._names.get(self.value(node.T)))
                    and length(known) < length(node)
                ):
                    return known.T
            node = node.with_args(map(visit, node.args))
            if node.op == "tr" and node.args[0].shape == SCALAR:
                return node.args[0]
            if node.op == "pinv" and (node.shape == SCALAR or node.args[0] in self.invertible):
                return self.inverse(node.args[0])
            return Term("sqrt", *node.args) if node.op == "sqrtm" and node.shape == SCALAR else node

        result = visit(term)
        return result if result.is_statement else tidy(result)

    @property
    def invertible(self) -> list[Term]:
        names = ("invertible", "pd")
        return [
            fact.args[0]
            for fact in self.hypotheses
            if fact.op == "is" and fact.property_name in names and fact.args[0].shape != SCALAR
        ]

    def is_readable(self, term: Term) -> bool:
        """Whether it speaks of the claim's own symbols, without the devices of the normal form."""
        return term.free <= self.symbols and not any(
            node.op == "indicator" or (node.op == "part" and node.args[0].op == "identity") for node in shown(term)
        )

    def proof(self, statement: Term, citations: tuple[Citation, ...] = ()) -> Certificate | None:
        if (statement, citations) not in self._proofs:
            self._proofs[statement, citations] = self._search(self.claim, statement, citations)
        return self._proofs[statement, citations]

    def _search(self, claim: Claim, statement: Term, citations: tuple[Citation, ...] = ()) -> Certificate | None:
        cited = {citation.name for citation in citations}
        earlier = {name: lemmas for name, lemmas in self.earlier.items() if name in cited}
        link = Link(statement, self.link.place, citations=citations)
        found = search_proof(claim, link, earlier, library(), SECONDS_PER_STEP, most_effort=1)
        return found if isinstance(found, Certificate) else None

    def hints(self) -> Iterator[tuple[Citation, ...]]:
        """The citations to try for a step that stands for the hard part of the proof, fewest first."""
        lemmas = dict.fromkeys(key.rpartition(".")[0] for key in self.certificate.cited)
        own = [citation for citation in self.link.citations if citation.name in (*lemmas, *METHODS)]
        more = (Citation(name) for name in lemmas if all(citation.name != name for citation in own))
        yield from dict.fromkeys([(), (*own, *more)])

    def holds(self, line: Line) -> bool:
        """Whether it is proved, and is defined wherever the claim is: a step must not narrow the claim."""
        if line.statement is self.link.statement:
            return True
        if not self.proof(line.statement, line.citations):
            return False
        given = replace(self.claim, assumptions=(*self.claim.assumptions, *self.conditions))
        new = (fact for fact in side_conditions(line.statement) if fact not in self.hypotheses)
        return all(self._search(given, fact) for fact in new)
