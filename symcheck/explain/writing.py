"""Finished proofs, and the lemmas that they cite."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import cache

from symcheck.errors import InputError
from symcheck.explain.abbreviations import abbreviated, introduced
from symcheck.explain.arguments import argue
from symcheck.explain.book.entries import entry_named, written
from symcheck.explain.calculations import calculation
from symcheck.explain.citing import lemma_proof
from symcheck.explain.logic import proof_of
from symcheck.explain.plurals import with_plurals
from symcheck.explain.polish import at_once, polished
from symcheck.explain.products import length, unfolded
from symcheck.explain.proofs import Chain, Cite, Detail, Lemma, Proof
from symcheck.explain.retelling import Unexplained
from symcheck.explain.setting import Page
from symcheck.explain.traversal import spans_of
from symcheck.explain.wording import BY_ENTRIES, text
from symcheck.kernel.certificates import Certificate
from symcheck.prover.core.attempt import OutOfWork
from symcheck.terms.claims import Claim
from symcheck.terms.term import Term
from symcheck.work import allowance

SECONDS_PER_LEMMA = 5  # of counted work
MOST_LENGTH = 300  # signs in a statement; nobody would read the steps of a longer one


def explain(claim: Claim, links: Sequence[tuple[Term, Certificate | None]], detail: Detail = "normal") -> Proof:
    """Of the links, from their certificates; one that has none was settled by arithmetic. Empty if none is found."""
    if any(length(link) > MOST_LENGTH for link, _ in links):
        return ()
    if not any(proof or calculation(Page(claim, detail, argue), link) for link, proof in links):
        return ()
    page = Page(claim, detail, argue)
    try:
        proof = proof_of(page, links)
        proof = _one_law(proof) or polished(page, proof)
        return with_plurals(introduced(page, abbreviated(page, at_once(proof, claim.statement) or proof)))
    except (Unexplained, OutOfWork):
        return ()


def _one_law(proof: Proof) -> Proof:
    """A single step with a named reason would only print the claim again."""
    steps = proof[0].steps if len(proof) == 1 and isinstance(proof[0], Chain) else ()
    if len(steps) == 1 and steps[0].reason == (BY_ENTRIES,):
        return (text("Written out in entries by the definitions, the two sides are the same."),)
    if len(steps) == 1 and steps[0].reason == ("expand the determinant",):
        return (text("Write both sides in terms of the entries, and expand. They are the same polynomial."),)
    reason = steps[0].reason if len(steps) == 1 else ()
    entry = entry_named(reason[-1].name) if len(reason) == 2 and isinstance(reason[-1], Cite) else None
    return (text("This is {}, which we take as known.", reason[-1]),) if entry and entry.is_axiom else ()


def known_lemmas(names: Iterable[str]) -> set[str]:
    """By their names in the library or in the appendix."""
    found = set()
    for name in names:
        if not (entry := entry_named(name)):
            near = get_close_matches(name, written(), 1)
            raise InputError(f"there is no lemma named {name}" + (f"; did you mean {near[0]}?" if near else ""))
        found |= {
            entry.name,
            *(other.name for other in written().values() if entry.title and other.title == entry.title),
        }
    return found


def cited_lemmas(proofs: Iterable[Proof], detail: Detail, known: Collection[str]) -> dict[str, Lemma]:
    """Each after those that its own proof cites."""
    lemmas: dict[str, Lemma] = {}

    def add(proof: Proof, above: tuple[str, ...]) -> None:
        for cite in spans_of(proof):
            if isinstance(cite, Cite) and not cite.is_earlier_claim and cite.name not in (*lemmas, *above):
                lemma = _lemma(cite.name, detail, cite.name in known)
                add(lemma.proof, (*above, cite.name))
                lemmas[cite.name] = lemma

    for proof in proofs:
        add(proof, ())
    return lemmas


@cache
def _lemma(name: str, detail: Detail, is_known: bool) -> Lemma:
    entry = entry_named(name)
    assert entry
    claim = entry.claim
    claim = claim._replace(statement=unfolded(claim.statement), assumptions=tuple(map(unfolded, claim.assumptions)))
    if entry.is_axiom or is_known:
        return Lemma(claim, entry.title, "axiom" if entry.is_axiom else "known")
    page = Page(claim, detail, argue)
    try:
        with allowance(SECONDS_PER_LEMMA):
            proof = () if detail == "brief" else lemma_proof(entry, detail, argue)
    except (Unexplained, OutOfWork):
        proof = ()
    return Lemma(
        claim,
        entry.title,
        "proved",
        with_plurals(introduced(page, proof if entry.script else abbreviated(page, polished(page, proof)))),
    )
