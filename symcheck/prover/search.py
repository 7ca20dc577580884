"""Finding a certificate for one link of a claim."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from symcheck.errors import InputError
from symcheck.kernel.certificates import Certificate, Theorem, check_certificate, verify
from symcheck.kernel.conditions import Goal, goal
from symcheck.kernel.normal_form import MOST_SPELLED_OUT
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import Rejected, gap, normal_form
from symcheck.prover import generalising, hints, strategy
from symcheck.prover.core import (
    exploring,
)
from symcheck.prover.core.attempt import OutOfSteps, OutOfWork, Search
from symcheck.prover.core.context import Context
from symcheck.prover.core.denominators import cleared
from symcheck.prover.core.equations import sides
from symcheck.prover.core.evident import learn_evident_signs
from symcheck.prover.core.facts import Fact, by, certificate
from symcheck.prover.core.lemmas import Lemma, Library
from symcheck.prover.core.samples import first_samples, samples_refute
from symcheck.prover.core.tactic import HYPOTHESES, Ledger
from symcheck.prover.library.loading import LIBRARY_ON_DEMAND
from symcheck.prover.tactics import cases, identities
from symcheck.terms.claims import Citation, Claim, Link
from symcheck.terms.logic import FALSE, conjuncts
from symcheck.terms.shapes import NOTHING, OPTIMA, ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term
from symcheck.work import allowance, seconds_left


class Round(NamedTuple):
    effort: int
    recalls: bool  # whether the earlier claims are at hand: they can as well mislead as help
    steps: float = math.inf


ROUNDS = (
    Round(0, False),
    Round(0, True, 1000),
    Round(1, False, 20000),
    Round(1, True, 5000),
    Round(2, False, 50000),
    Round(2, True, 10000),
    Round(3, False, 100000),
    Round(4, False),
)
GENERALISING = ROUNDS[4]  # the round before which a general case is tried
GENERAL_SHARE = 0.3  # of the work that is left then
MOST_EARLIER_CLAIMS = 8
_MOST_NAMED = 6  # tactics, in the report of an undecided step


class Stuck(NamedTuple):
    goals: tuple[Term, ...]
    tried: tuple[str, ...]


def find_proof(
    claim: Claim,
    link: Link,
    lemmas: Mapping[str, Sequence[Theorem]],
    seconds: float,
    most_effort: int | None = None,
    ledger: Ledger | None = None,
) -> Certificate | Stuck:
    """`lemmas` are the earlier claims of the scope. The effort grows from 0, and the ledger learns where the work went.

    >>> from symcheck.elaboration.statements import read_claims
    >>> claim = read_claims("let A : invertible matrix n x n\\nclaim inv(A) A = I").sections[0].items[-1]
    >>> "rewriting" in find_proof(claim, claim.links[0], {}, 5).tactics
    True
    """
    wanted = {*(citation.name for citation in link.citations), *list(lemmas)[-MOST_EARLIER_CLAIMS:]}
    earlier = {
        name: [_as_lemma(f"{name}.here{i}", theorem.certificate) for i, theorem in enumerate(theorems)]
        for name, theorems in lemmas.items()
        if name in wanted
    }
    return search_proof(claim, link, earlier, LIBRARY_ON_DEMAND, seconds, most_effort, ledger)


def find_proof_again(claim: Claim, link: Link, old: Certificate, seconds: float) -> Certificate | Stuck:
    """With a proof of nearly the same statement at hand, and the lemmas that it cites."""
    proofs = {"stored.1": old, **old.cited}
    earlier = {name: [_as_lemma(f"{name}.stored", proof)] for name, proof in proofs.items()}
    return search_proof(claim, link, earlier, LIBRARY_ON_DEMAND, seconds)


def _as_lemma(name: str, proof: Certificate) -> Lemma:
    return Lemma(name, by("lemma", verify(proof).statement, data=(name, proof)))


def find_contradiction(claim: Claim, seconds: float) -> bool:
    """Whether the kernel accepts a proof that no values meet the declarations and assumptions."""
    found = find_proof(claim, Link(FALSE, claim.place), {}, seconds, most_effort=2)
    with suppress(Rejected):
        return isinstance(found, Certificate) and bool(check_certificate(claim, FALSE, found))
    return False


def search_proof(
    claim: Claim,
    link: Link,
    earlier: Mapping[str, list[Lemma]],
    known: Library,
    seconds: float,
    most_effort: int | None = None,
    ledger: Ledger | None = None,
) -> Certificate | Stuck:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 6000))
    for citation in link.citations:
        if citation.name not in (*hints.METHODS, *earlier) and citation.name not in known.by_name:
            place = link.place
            raise InputError(
                f"there is no proved claim or lemma named {citation.name}", place.file, place.line, place.column
            )
    normal_form.cache_clear()  # what an earlier search worked out would leave this one more work to spend
    with allowance(seconds):
        return _in_rounds(claim, link, earlier, Search(known, strategy.prove, ledger or Ledger()), most_effort)


def _in_rounds(
    claim: Claim, link: Link, earlier: Mapping[str, list[Lemma]], first: Search, most_effort: int | None
) -> Certificate | Stuck:
    left: tuple[Term, ...] = ()
    try:
        wanted = goal(claim.symbols, claim.assumptions, link.statement)
        cited = {name: earlier[name] for citation in link.citations if (name := citation.name) in earlier}
        bearing = {name: [lemma for lemma in lemmas if _bears_on(lemma, wanted)] for name, lemmas in earlier.items()}
        recalled = {name: lemmas for name, lemmas in bearing.items() if lemmas} | cited
        samples = cache(lambda: first_samples(claim, link.statement))
        searches = [replace(first, entrywise=entrywise, matches={}) for entrywise in _modes(wanted)]
        rounds = [one for one in ROUNDS if one.effort <= (most_effort or ROUNDS[-1].effort)]
        attempts = [(one, search) for one in rounds for search in searches]
        # The second way of writing fixed sizes trails the first.
        attempts.sort(key=lambda pair: pair[0].effort and pair[0].effort + 1.5 * searches.index(pair[1]))
        for one, search in attempts:
            effort, recalls, steps = one
            is_due = one is GENERALISING and search is searches[0] and not link.citations
            if is_due and (general := _by_general_case(claim, link, wanted, replace(first, matches={}))):
                return general
            if recalls and len(recalled) == len(cited):
                continue
            search.samples, search.allowance = samples() if effort and link.statement is not FALSE else [], steps
            with suppress(OutOfSteps):
                ctx = hints.first_context(search, claim, link, wanted, recalled if recalls else cited, effort)
                if found := _checked(_attempt(ctx, wanted.conclusion, effort), first.obstacles):
                    return found
                if effort == 1 and not left:
                    left = tuple(_remainders(ctx, wanted.conclusion))
    except OutOfWork:
        first.obstacles["more, until the work that the time limit allows was done"] = None
    except (Unsupported, ShapeError, RecursionError) as error:
        first.obstacles[f"algebra, but {error}"] = None
    costly = [tally.tactic for tally in first.ledger.tallies() if tally.tactic != HYPOTHESES]
    return Stuck(left, (*costly[:_MOST_NAMED], *first.obstacles))


def _by_general_case(claim: Claim, link: Link, wanted: Goal, search: Search) -> Certificate | None:
    ctx = hints.first_context(search, claim, link, wanted, {}, 0)
    case = generalising.general_case(claim, link, partial(generalising.evident_properties, ctx))
    if not case or samples_refute(case.claim, case.link.statement):
        return None
    with allowance(GENERAL_SHARE * seconds_left()):
        found = _in_rounds(case.claim, case.link, {}, replace(search, matches={}, obstacles={}), most_effort=2)
    if isinstance(found, Stuck):
        return None
    citing = link._replace(citations=(Citation(generalising.NAME, ((case.symbol.name, case.value),)),))
    lemma = _as_lemma(generalising.LEMMA, found)
    found = _in_rounds(claim, citing, {generalising.NAME: [lemma]}, replace(search, matches={}), most_effort=1)
    return found if isinstance(found, Certificate) else None


def _bears_on(lemma: Lemma, wanted: Goal) -> bool:
    """Whether an earlier claim speaks of nothing that the goal does not."""
    said = lemma.conclusion
    if said.op == "in":
        return not wanted.conclusion.ops.isdisjoint(OPTIMA)
    symbols = wanted.conclusion.free.union(*(x.free for x in wanted.hypotheses if x.op != "is"))
    return (
        all(s in symbols or s.is_integer for s in said.free)
        and said.ops & {"max", "min", "same_set"} <= wanted.conclusion.ops
    )


def _checked(fact: Fact | None, obstacles: dict[str, None]) -> Certificate | None:
    try:
        if fact:
            verify(found := certificate(fact))
            return found
    except Rejected as error:
        obstacles[f"a proof that the kernel rejected ({error})"] = None
    return None


def _attempt(ctx: Context, conclusion: Term, effort: int) -> Fact | None:
    ctx.search.main_goals = dict.fromkeys([*conjuncts(conclusion), conclusion])
    if effort and not conclusion.ops.isdisjoint(("eigval", "eigvals", "sqrtm")):
        learn_evident_signs(ctx, conclusion, scalars=False)
    first = next(conjuncts(conclusion), conclusion)  # the obligations follow it
    exploring.use_cited(ctx, first, effort)
    for k in ctx.search.inductions:
        if fact := cases.by_induction(ctx, first, k, effort):
            ctx.learn(fact)
    if "ordered_product" in first.ops and (fact := cases.induction_on_factors(ctx, first, effort)):
        ctx.learn(fact)
    if ctx.search.by_entries and (fact := identities.each_entry(ctx, first, effort)):
        ctx.learn(fact)
    if effort and (fact := cases.by_first_cases(ctx, first, effort)):
        ctx.learn(fact)
    return ctx.prove(conclusion, effort)


def _remainders(ctx: Context, conclusion: Term) -> Iterator[Term]:
    """The parts that are not proved, an equation or inequality in its reduced form."""
    for part in conjuncts(conclusion):
        if ctx.prove(part, 0):
            continue
        found = gap(part)
        if found and part.op != "is" and part is not FALSE and part.ops.isdisjoint(("max", "min")):
            left = (
                cleared(ctx, ctx.nf(found[1])).numerator if part.op == "eq" else ctx.rewriter.normal(ctx.nf(found[1]))
            )
            part = Term(("eq", "ge", "gt")[found[0]], *sides(left)) if len(left.terms) <= 8 else part
        yield part


def _modes(wanted: Goal) -> list[bool]:
    """Whether to spell out matrices of small fixed size: first if the claim does so itself."""
    nodes = [
        node
        for statement in (wanted.conclusion, *wanted.hypotheses)
        for node in statement.walk()
        if node.shape != NOTHING
    ]
    if not any(1 < (size.constant or 0) <= MOST_SPELLED_OUT for node in nodes for size in node.shape):
        return [False]
    explicit = any(node.op in ("block", "det", "adj") or (node.op == "part" and node.shape == SCALAR) for node in nodes)
    return [explicit, not explicit]
