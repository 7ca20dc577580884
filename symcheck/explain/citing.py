"""Using a lemma: its premises are checked, and a claim that only rewords it gets its proof."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from symcheck.explain.book.elementary import BYSTANDERS, RESTATED, SPECTRAL, SVD, clause
from symcheck.explain.book.entries import Entry
from symcheck.explain.book.scripts import script_of
from symcheck.explain.evident import is_evidently
from symcheck.explain.lemmas import in_our_names, matches, premises
from symcheck.explain.likeness import Likeness
from symcheck.explain.logic import proof_of
from symcheck.explain.polish import has_said
from symcheck.explain.products import length, letters, reading, summands, tidy, unfolded
from symcheck.explain.proofs import Case, Chain, Cite, Detail, Proof, Step, Text
from symcheck.explain.record import Ground
from symcheck.explain.retelling import MOST_INLINE_LENGTH, Unexplained, concluded, stated
from symcheck.explain.rules import is_of_eigenvectors
from symcheck.explain.setting import Page, Setting
from symcheck.explain.spelling import plain
from symcheck.explain.traversal import mapped, spans_of, terms_of
from symcheck.explain.wording import listed, text
from symcheck.kernel.normal_form import is_background
from symcheck.prover.core.matching import Binding
from symcheck.prover.library.loading import library
from symcheck.terms.arithmetic import flipped
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NOTHING, OPTIMA, ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, identity, number, replaced, substitute, var

_OF_SIGNS = frozenset(
    (*BYSTANDERS, SPECTRAL, "det_pd", "pd_plus_psd", "pd_congruence", "pd_inverse", "pd_invertible", "gram_invertible")
)


@cache
def lemma_proof(entry: Entry, detail: Detail, argue: Callable[[Setting], Proof]) -> Proof:
    """The written one, or else one made from the library's certificate."""
    if entry.script:
        return script_of(entry).proof
    stored = (library().source(one.name) for one in library().by_name[entry.stands_for])
    pairs = zip(entry.claim.links, stored, strict=True)
    links = [(link.statement, proof) for link, proof in pairs if not isinstance(proof, str)]
    return proof_of(Page(entry.claim, detail, argue, entry.stands_for), links)


def by_own_proof(setting: Setting) -> Proof | None:
    """For a goal that is an instance of a written lemma."""
    for entry, binding in matches(setting) if setting.is_main and not setting.page.lemma else ():
        if (found := _lemma_here(setting, entry, binding)) is not None:
            if (shorter := _up_to_the_goal(setting, entry, binding, found)) is not found:
                setting.page.proved_here.discard((entry.name, frozenset(binding.items())))
                return shorter
            return _in_our_words(setting, entry, binding, found)
    if setting.is_main and (general := _over_all_directions(setting.goal)) is not setting.goal:
        found = by_own_proof(setting.about(general, is_main=True))
        scaled = "The quotient does not change if the vector is scaled, and at a unit vector it is the form. So"
        return found and (*found, *stated((scaled,), setting.goal))
    return None


def _over_all_directions(statement: Term) -> Term:
    """With Rayleigh's quotient in place of a form that is taken over the unit vectors of a subspace."""
    new = {}
    for node in (x for x in statement.walk() if x.op in ("max", "min") and len(x.bound) == 1 and len(x.args) == 2):
        x, (form, condition) = var(symbol := node.bound[0]), node.args
        word = letters(form)
        is_form = len(word) == 3 and word[0] is x.T and word[2] is x and symbol not in word[1].free
        if is_form and symbol.properties == ("unit",) and condition.op == "inside" and condition.args[0] is x:
            y = var(Symbol(symbol.name, symbol.shape, properties=("nonzero",)))
            quotient, inside = substitute(form, {symbol: y}) / (y.T * y), substitute(condition, {symbol: y})
            new[node] = Term(node.op, quotient, inside, data=(y.symbol,))
    return replaced(statement, new)


def _up_to_the_goal(setting: Setting, entry: Entry, binding: Binding, proof: Proof) -> Proof:
    """Without the proofs of the lemma's later parts, if the claim does not have those."""
    parts = set(map(reading, conjuncts(substitute(entry.claim.statement, binding)))) - {reading(setting.goal)}
    is_wanted = any(reading(node) in parts for node in setting.page.claim.statement.walk() if node.is_statement)
    if not parts or is_wanted or any(isinstance(part, Case) for part in proof):
        return proof
    ends = (at for at, part in enumerate(proof, 1) if has_said(part, setting.goal))
    return proof[:end] if (end := next(ends, len(proof))) < len(proof) else proof


def is_routine(setting: Setting, fact: Term) -> bool:
    if fact.op == "implies":
        return all(is_routine(setting, part) for part in conjuncts(fact.args[1]))
    if is_background(fact) or all(symbol.is_integer for symbol in fact.free) or setting.scope.is_given(fact):
        return True
    if fact.op == "is" and fact.property_name in ("psd", "pd") and _is_gram(plain(setting, fact.args[0])):
        return fact.property_name == "psd" or setting.scope.is_given(Term("is", *fact.args, data="invertible"))
    if fact.op == "is" and fact.args[0].op == "mul" and fact.args[0].args[1].op == "identity":
        return True
    if setting.scope.is_known(fact) or is_of_eigenvectors(plain(setting, fact)):
        return True
    if fact.op == "eq":
        cancels = (Term("eq", Term("pinv", a) * a, identity(a.shape[0])) for a in setting.invertible)
        turned = (Term("eq", a * Term("pinv", a), identity(a.shape[0])) for a in setting.invertible)
        is_inverse = setting.value(fact) in map(setting.value, (*cancels, *turned))
        return is_inverse or setting.value(fact.args[0]) == setting.value(fact.args[1])
    return fact.op == "is" and fact.property_name == "symmetric" and setting.page.detail != "full"


def _is_gram(matrix: Term) -> bool:
    return matrix.op == "mul" and matrix.args[0] is flipped(matrix.args[1])


def _cited(setting: Setting, proof: Proof) -> Iterator[Ground]:
    names = {span.name for span in spans_of(proof) if isinstance(span, Cite)}
    written = {ground.source: ground for ground in setting.scope.cited if ground.source in names}
    yield from written.values()
    for ground in setting.grounds if (names := names - written.keys()) else ():
        is_cited = ground.kind in ("lemma", "axiom") and setting.scope.entry(ground)[0].name in names
        if is_cited and ground.statement in setting.scope.uses:
            yield ground


def preliminaries(setting: Setting, proof: Proof) -> Proof:
    return _checks(
        setting, [fact for one in _cited(setting, proof) if one.source not in BYSTANDERS for fact in one.premises]
    )


def _checks(setting: Setting, facts: Sequence[Term]) -> Proof:
    """The premises of a lemma that the hypotheses do not already state."""
    proof: Proof = ()
    for fact in facts if setting.page.detail != "brief" else ():
        if (
            fact.op == "implies"
            or is_routine(setting, fact)
            or _goes_without_saying(setting, fact)
            or not setting.is_readable(said := plain(setting, fact))
        ):
            continue
        need = setting.about(said).with_evidence()
        if setting.value(said) == setting.value(setting.goal) or not need.evidence:
            continue
        is_definiteness = fact.data in ("psd", "pd") and fact.args[0].shape != SCALAR
        if all(map(_is_evident, need.grounds)) and not is_definiteness and setting.page.detail != "full":
            continue
        work = setting.page.argue(need)
        setting.scope.learn(fact)
        proof += (text("Note that"), *work) if isinstance(work[0], Chain) else work
    return proof


def _goes_without_saying(setting: Setting, fact: Term) -> bool:
    """A sign or a definiteness that can be read off the form, such as `det(A) > 0` for a definite matrix."""
    core = fact.args[0] if fact.op == "forall" else fact
    is_sign = core.op in (*ORDERS, "ne") and number(0) in core.args
    is_of_kind = core.op == "is" and core.property_name in ("psd", "pd", "invertible", "positive", "nonnegative")
    evidence = (is_sign or is_of_kind) and setting.page.detail != "full" and setting.about(fact).evidence
    if not evidence or any(node.op == "sub" for node in fact.walk()):
        return False
    grounds = [one.ground for one in evidence.walk(into_lemmas=True) if one.ground]
    return all(
        one.statement.op not in ("eq", "every")
        if one.kind == "given"
        else one.source in _OF_SIGNS or clause(one.source) is not None
        for one in grounds
    )


def _is_evident(ground: Ground) -> bool:
    is_declared = ground.kind == "given" and ground.statement.op != "eq"
    return is_declared or ground.source in (SPECTRAL, SVD) or "invertible" in ground.source


def _lemma_here(setting: Setting, entry: Entry, binding: Binding) -> Proof | None:
    """Empty if an earlier part of the claim has had this proof."""
    key = (entry.name, frozenset(binding.items()))
    if key in setting.page.proved_here:
        return ()
    if (asked := premises(entry, binding, setting)) is None:
        return None
    try:
        proof = in_our_names(setting, lemma_proof(entry, setting.page.detail, setting.page.argue), binding)
    except (Unexplained, ShapeError):
        return None
    if any(term.op == "ne" and not term.free for term in terms_of(proof)):  # a case of the lemma has become absurd
        return None
    setting.page.proved_here.add(key)
    return *_checks(setting, asked), *_without_idle_cases(setting, proof)


def _without_idle_cases(setting: Setting, proof: Proof) -> Proof:
    """The claim's hypotheses may settle which case of the lemma's proof it falls under."""
    for case in (part for part in proof if isinstance(part, Case) and str(part.heading[0]).startswith("Case")):
        tests = [span for span in case.heading if isinstance(span, Term)]
        if tests and all(_is_settled(setting, test) for test in tests):
            before = [part for part in proof if not isinstance(part, Case)]
            return *before, text("Here {}.", listed(tests)), *case.parts
    return proof


def _is_settled(setting: Setting, test: Term) -> bool:
    subject = test.args[0]
    if test.op != "ne" or summands(test.args[1]):
        return setting.scope.is_given(test)
    if subject.op == "det":
        return is_evidently(setting, subject.args[0], "invertible")
    return any(map(setting.scope.is_given, (test, Term("is", subject, data="nonzero"))))


def _in_our_words(setting: Setting, entry: Entry, binding: Binding, proof: Proof) -> Proof:
    """The lemma's proof, which ends in the goal itself unless the lemma reads just like it."""
    key = Likeness(setting).key

    def sides(statement: Term) -> set[object]:
        return {key(unfolded(side)) if side.shape != NOTHING else side for side in statement.args}

    parts = conjuncts(substitute(entry.claim.statement, binding))
    is_alike = any(
        sides(part) == sides(setting.goal)
        or reading(part) == reading(setting.goal)
        or part.op == setting.goal.op == "forsome"
        for part in parts
    )
    if is_alike:
        return (setting.goal.op == "some" and _concluding(setting, proof)) or proof
    return _concluding(setting, proof) or (
        *proof,
        *stated(("Hence",) if proof else ("The same argument gives",), setting.goal),
    )


def _concluding(setting: Setting, proof: Proof) -> Proof | None:
    """With the goal in place of a last formula whose sides differ from it only in their spelling."""
    last, goal = proof[-1] if proof else None, setting.goal
    if not isinstance(last, Text) or len(last.words) < 3 or not isinstance(said := last.words[-2], Term):
        return None
    is_same = said.op == goal.op and list(map(setting.value, said.args)) == list(map(setting.value, goal.args))
    if goal.op == "some":  # the author's letters, unless the proof has used them for something else
        used = {node.name for term in terms_of(proof)[:-1] for node in term.walk() if node.op in ("var", "def")}
        is_same = reading(said) == reading(goal) and used.isdisjoint(symbol.name for symbol in goal.bound)
    is_near = abs(length(said) - length(goal)) <= 6 and length(goal) <= MOST_INLINE_LENGTH
    return (*proof[:-1], Text((*last.words[:-2], goal, last.words[-1]))) if is_same and is_near else None


def with_own_lemma(setting: Setting, proof: Proof) -> Proof | None:
    """If the goal only rewords a lemma, or that lemma is all there is to it, then the lemma is proved here."""
    ground = setting.is_main and (_same_lemma(setting, proof) or _only_lemma(setting, proof))
    if not ground:
        return None
    entry, binding = setting.scope.entry(ground)
    is_same = setting.value(ground.statement) == setting.value(setting.goal)
    if not (is_same or entry.script or setting.goal.op in ("some", "forsome")):
        return None
    if (found := _lemma_here(setting, entry, binding)) is None:
        return None
    if is_same:
        return _in_our_words(setting, entry, binding, found)
    if found and (first := substitute(entry.claim.statement, binding)).op == "is":
        found = (text("We first show that {}.", plain(setting, first)), *found)
    if not proof[1:] and reading(ground.statement) == reading(setting.goal):
        return found
    if not proof[1:] and (ending := _concluding(setting, found)):
        return ending
    if proof[1:] and proof[:1] == concluded([("by ", entry.cite)], plain(setting, ground.statement)):
        proof = proof[1:]
    above = "the identity above" if ground.statement.op == "eq" else "the above"
    return _continued(found, mapped(proof, lambda term: term, lambda cite: above if cite == entry.cite else cite))


def _same_lemma(setting: Setting, proof: Proof) -> Ground | None:
    """One that says just what the goal says, and is more than a definition."""
    is_bare = len(proof) == 1 and not (isinstance(proof[0], Chain) and proof[0].steps[1:])
    for ground in setting.grounds if is_bare else _cited(setting, proof):
        is_lemma = ground.kind == "lemma" and ground.source not in RESTATED and not _is_criterion(ground)
        is_definition = (clause(ground.source) or "").startswith("by ")
        if is_lemma and not is_definition and setting.value(ground.statement) == setting.value(setting.goal):
            return ground
    return None


def _is_criterion(ground: Ground) -> bool:
    """A theorem of uniqueness is no rewording of what it identifies: the work is to check its premises."""
    return ground.source.endswith("_unique")


def _only_lemma(setting: Setting, proof: Proof) -> Ground | None:
    """The one that the proof turns on, if it is used once and for the author's own letters."""
    uses = [one for one in _cited(setting, proof) if one.kind == "lemma" and one.source not in (*RESTATED, *BYSTANDERS)]
    is_short = len(proof) == 1 and isinstance(proof[0], Chain) and len(proof[0].steps) <= 2
    is_alone = len({(one.source, one.values) for one in uses}) == 1 and (setting.goal.op != "eq" or is_short)
    is_restated = len(proof) <= 4 and not any(isinstance(part, Chain) and part.steps[1:] for part in proof)
    has_own_work = len(proof) > 3 and not is_restated if setting.goal.op in ORDERS else len(proof) > 2
    if not is_alone or has_own_work or any(length(value) > 3 for _, value in uses[0].values):
        return None
    statement = uses[0].statement
    if _is_special_case(setting, uses[0]) or any(x.shape != SCALAR for x in setting.goal.free - statement.free):
        return None
    # An optimum rewords a bound by eigenvalues. Any other inequality is only a tool in finding it.
    is_tool = not setting.page.claim.statement.ops.isdisjoint(OPTIMA) and statement.ops.isdisjoint(
        ("eigval", "singval")
    )
    return None if is_tool or (statement.op == "is") != (setting.goal.op == "is") else uses[0]


def _is_special_case(setting: Setting, ground: Ground) -> bool:
    """With one index fixed, or one matrix in two roles. The general proof would then be a detour."""
    binding = setting.scope.entry(ground)[1]
    matrices = [value.free for symbol, value in binding.items() if symbol.shape != SCALAR]
    indices = [value for symbol, value in binding.items() if symbol.is_integer and symbol.kind != "dimension"]
    return len(set(matrices)) < len(matrices) or any(index.op == "num" for index in indices)


def _continued(first: Proof, second: Proof) -> Proof:
    """A chain that starts by repeating the one before goes on from its end."""
    if not first or not isinstance(after := second[0], Chain):
        return *first, *second
    if isinstance(before := first[-1], Chain):
        start, end = before.steps[0].statement.args[0], before.steps[-1].statement.args[-1]
        if [tidy(start), tidy(end)] == list(map(tidy, after.steps[0].statement.args)):
            onward = [Step(x.statement.with_args((end, x.statement.args[1])), x.reason) for x in after.steps[1:2]]
            return *first[:-1], Chain((*before.steps, *onward, *after.steps[2:])), *second[1:]
    return *first, text("Hence"), *second
