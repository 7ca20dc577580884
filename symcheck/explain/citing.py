"""Using a lemma: its premises are checked, and a claim that only rewords it gets its proof."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from symcheck.explain.book.elementary import BYSTANDERS, RESTATED, SPECTRAL, SVD, clause
from symcheck.explain.book.entries import Entry, entry_for
from symcheck.explain.book.scripts import script_of
from symcheck.explain.lemmas import in_our_names, matches, premises
from symcheck.explain.likeness import Likeness
from symcheck.explain.logic import proof_of
from symcheck.explain.names import mapped, plain, spans_of, unfolded
from symcheck.explain.products import length, tidy
from symcheck.explain.proofs import Chain, Cite, Detail, Proof, Step, Text
from symcheck.explain.record import Ground
from symcheck.explain.retelling import Unexplained, stated
from symcheck.explain.setting import Page, Setting
from symcheck.explain.wording import text
from symcheck.kernel.normal_form import is_background
from symcheck.prover.core.matching import Binding
from symcheck.prover.library.loading import library
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NOTHING
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, identity, substitute


@cache
def lemma_proof(entry: Entry, detail: Detail, argue: Callable[[Setting], Proof]) -> Proof:
    """The written one, or else one made from the library's certificate."""
    if entry.script:
        return script_of(entry).proof
    stored = (library().source(one.name) for one in library().by_name[entry.name])
    pairs = zip(entry.claim.links, stored, strict=True)
    links = [(link.statement, proof) for link, proof in pairs if not isinstance(proof, str)]
    return proof_of(Page(entry.claim, detail, argue, entry.name), links)


def by_own_proof(setting: Setting) -> Proof | None:
    """For a goal that is an instance of a written lemma."""
    for entry, binding in matches(setting) if setting.is_main and not setting.page.lemma else ():
        if (found := _lemma_here(setting, entry, binding)) is not None:
            return *found, *_in_other_words(setting, entry, binding, found)
    return None


def is_routine(setting: Setting, fact: Term) -> bool:
    if fact.op == "implies":
        return all(is_routine(setting, part) for part in conjuncts(fact.args[1]))
    if is_background(fact) or all(symbol.is_integer for symbol in fact.free) or setting.scope.is_given(fact):
        return True
    if fact.op == "eq":
        cancels = (Term("eq", Term("pinv", a) * a, identity(a.shape[0])) for a in setting.invertible)
        turned = (Term("eq", a * Term("pinv", a), identity(a.shape[0])) for a in setting.invertible)
        is_inverse = setting.value(fact) in map(setting.value, (*cancels, *turned))
        return is_inverse or setting.value(fact.args[0]) == setting.value(fact.args[1])
    return fact.op == "is" and fact.property_name == "symmetric" and setting.page.detail != "full"


def _cited(setting: Setting, proof: Proof) -> Iterator[Ground]:
    names = {span.name for span in spans_of(proof) if isinstance(span, Cite)}
    for ground in setting.grounds if names else ():
        is_cited = ground.kind in ("lemma", "axiom") and entry_for(ground, setting.scope.nf)[0].name in names
        if is_cited and ground.statement in setting.scope.uses:
            yield ground


def preliminaries(setting: Setting, proof: Proof) -> Proof:
    return _checks(setting, [fact for ground in _cited(setting, proof) for fact in ground.premises])


def _checks(setting: Setting, facts: Sequence[Term]) -> Proof:
    """The premises of a lemma that the hypotheses do not already state."""
    proof: Proof = ()
    for fact in facts if setting.page.detail != "brief" else ():
        if is_routine(setting, fact) or not setting.is_readable(said := plain(setting, fact)):
            continue
        need = setting.about(said)
        if setting.value(said) == setting.value(setting.goal) or not need.evidence:
            continue
        is_evident = all(map(_is_evident, need.grounds))
        if (
            is_evident
            and setting.page.detail != "full"
            and (fact.data not in ("psd", "pd") or fact.args[0].shape == SCALAR)
        ):
            continue
        work = setting.argue(said)
        setting.scope.learn(fact)
        proof += work if isinstance(work[-1], Text) else (text("Note that"), *work) if len(work) == 1 else work
    return proof


def _is_evident(ground: Ground) -> bool:
    is_declared = ground.kind == "given" and ground.statement.op != "eq"
    return is_declared or ground.source in (SPECTRAL, SVD) or "invertible" in ground.source


def _lemma_here(setting: Setting, entry: Entry, binding: Binding) -> Proof | None:
    """Empty if an earlier part of the claim has had this proof."""
    key = (entry.name, frozenset(binding.items()))
    if key in setting.page.proved_here:
        return ()
    asked = premises(entry, binding, setting)
    try:
        proof = asked is not None and in_our_names(
            setting, lemma_proof(entry, setting.page.detail, setting.page.argue), binding
        )
    except Unexplained:
        return None
    if not proof or asked is None:
        return None
    setting.page.proved_here.add(key)
    return *_checks(setting, asked), *proof


def _in_other_words(setting: Setting, entry: Entry, binding: Binding, proof: Proof) -> Proof:
    """The goal itself, unless the lemma reads just like it."""
    key = Likeness(setting).key

    def sides(statement: Term) -> set[object]:
        return {key(unfolded(side)) if side.shape != NOTHING else side for side in statement.args}

    parts = conjuncts(substitute(entry.claim.statement, binding))
    is_alike = any(sides(part) == sides(setting.goal) or part.op == setting.goal.op == "forsome" for part in parts)
    return stated(("Hence",) if proof else ("The same argument gives",), setting.goal) if not is_alike else ()


def with_own_lemma(setting: Setting, proof: Proof) -> Proof | None:
    """If the goal only rewords a lemma, or that lemma is all there is to it, then the lemma is proved here."""
    if not setting.is_main:
        return None
    uses = [one for one in _cited(setting, proof) if one.kind == "lemma" and one.source not in RESTATED]
    same = [
        one
        for one in setting.grounds
        if one.kind == "lemma" and setting.value(one.statement) == setting.value(setting.goal)
    ]
    central = [one for one in uses if one.source not in BYSTANDERS]
    is_alone = len({one.source for one in central}) == len({one.values for one in central}) == 1
    is_reworded = is_alone and setting.goal.op != "eq" and all(length(value) <= 3 for _, value in central[0].values)
    is_bare = len(proof) == 1 and (isinstance(proof[0], Text) or len(getattr(proof[0], "steps", ())) == 1)
    same = [one for one in same if one.source not in RESTATED and (one in uses or is_bare)]
    same = [one for one in same if not (clause(one.source) or "").startswith("by ")]
    if not (ground := same[0] if same else central[0] if is_reworded else None):
        return None
    entry, binding = entry_for(ground, setting.scope.nf)
    if not (same or entry.script or setting.goal.op in ("some", "forsome")):
        return None
    if (found := _lemma_here(setting, entry, binding)) is None:
        return None
    if same:
        return *found, *_in_other_words(setting, entry, binding, found)
    above = "the identity above" if ground.statement.op == "eq" else "the above"
    if (
        isinstance(proof[0], Text)
        and proof[0].words[:2] == ("By ", entry.cite)
        and len(proof[0].words) == 5
        and proof[1:]
    ):
        proof = proof[1:]
    rest = mapped(proof, lambda term: term, lambda cite: above if cite.name == entry.name else cite)
    if found and isinstance(ours := found[-1], Chain) and isinstance(glue := rest[0], Chain):
        ends = (ours.steps[0].statement.args[0], ours.steps[-1].statement.args[-1])
        if list(map(tidy, ends)) == list(map(tidy, glue.steps[0].statement.args)):  # it only repeats what was shown
            onward = [
                Step(step.statement.with_args((ends[1], step.statement.args[1])), step.reason)
                for step in glue.steps[1:2]
            ]
            return *found[:-1], Chain((*ours.steps, *onward, *glue.steps[2:])), *rest[1:]
    if found and (first := substitute(entry.claim.statement, binding)).op == "is":
        found = (text("We first show that {}.", plain(setting, first)), *found)
    return *found, *([text("Hence")] if isinstance(rest[0], Chain) and found else []), *rest
