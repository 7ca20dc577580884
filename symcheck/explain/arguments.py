"""The plan of an argument for each kind of statement."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, permutations

from symcheck.explain import optima
from symcheck.explain.book.elementary import BYSTANDERS, RESTATED, clause
from symcheck.explain.book.entries import Entry, entry_for
from symcheck.explain.book.scripts import script_of
from symcheck.explain.equations import equation
from symcheck.explain.inequalities import inequality, semidefinite
from symcheck.explain.lemmas import in_our_names, matches, premises
from symcheck.explain.likeness import Likeness
from symcheck.explain.names import mapped, plain, spans_of, unfolded
from symcheck.explain.products import length, summands
from symcheck.explain.proofs import Case, Chain, Cite, Detail, Proof, Text
from symcheck.explain.record import Ground
from symcheck.explain.retelling import Unexplained, retold, stated
from symcheck.explain.setting import Page, Scope, Setting, library_of
from symcheck.explain.wording import because, listed, text, words
from symcheck.kernel.certificates import Certificate
from symcheck.kernel.conditions import asserted_conditions, side_conditions
from symcheck.kernel.definitions import meaning
from symcheck.kernel.normal_form import is_background
from symcheck.prover.core.matching import Binding
from symcheck.prover.library.loading import library
from symcheck.terms.claims import Claim
from symcheck.terms.logic import FALSE, conjuncts
from symcheck.terms.shapes import DERIVATIVES, NOTHING, ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number, substitute, var

MOST_DEPTH = 6  # of auxiliary goals
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def proof_of(page: Page, links: Sequence[tuple[Term, Certificate | None]]) -> Proof:
    """Before its names are introduced."""
    links = _each_to_the_last(links)
    settings = {link: Setting.of_link(page, link, proof) for link, proof in links if proof}
    parts = [
        (link, argue(settings[link]) if proof else stated(("By exact arithmetic,",), link)) for link, proof in links
    ]
    return *_invertibility(list(settings.values())), *_in_turn(parts)


def _each_to_the_last(links: Sequence[tuple[Term, Certificate | None]]) -> Sequence[tuple[Term, Certificate | None]]:
    """In a chain of derivatives that ends in their value, each is compared with that value."""
    statements = [link for link, _ in links]
    is_chain = all(a.op == b.op == "eq" and a.args[1] is b.args[0] for a, b in pairwise(statements))
    if len(links) < 2 or not is_chain or any(link.args[0].op not in DERIVATIVES for link in statements):
        return links
    return [(Term("eq", link.args[0], statements[-1].args[1]), proof) for link, proof in links]


def _invertibility(settings: Sequence[Setting]) -> Iterator[Text]:
    """Why an inverse in the claim exists, where that follows from the hypotheses."""
    conditions = {fact: setting for setting in settings for fact in side_conditions(setting.goal)}
    for fact, setting in conditions.items():
        matrix = fact.args[0]
        if fact.op != "is" or fact in setting.page.claim.assumptions or len(summands(matrix)) != 2:
            continue
        declared = Setting(
            Scope(
                setting.page,
                setting.scope.record,
                setting.scope.symbols,
                (h for h in setting.scope.hypotheses if h not in conditions),
            ),
            fact,
        )
        for first, second in permutations(part.term for part in summands(matrix)):
            definite, rest = Term("is", first, data="pd"), Term("is", second, data="psd")
            if declared.scope.check(definite) and declared.scope.check(rest):
                yield text("As {} and {}, their sum is positive definite, and so is invertible.", definite, rest)
                break


@cache
def lemma_proof(entry: Entry, detail: Detail) -> Proof:
    """The written one, or else one made from the library's certificate."""
    if entry.script:
        return script_of(entry).proof
    stored = [library().source(one.name) for one in library().by_name[entry.name]]
    links = [
        (link.statement, one) for link, one in zip(entry.claim.links, stored, strict=True) if not isinstance(one, str)
    ]
    return proof_of(page_for(entry.claim, detail, entry.name), links)


def page_for(claim: Claim, detail: Detail, lemma: str = "") -> Page:
    return Page(claim, detail, argue, library_of(without=frozenset((lemma,))), lemma)


def argue(setting: Setting) -> Proof:
    if setting.depth > MOST_DEPTH:
        return retold(setting)
    if setting.goal in setting.scope.hypotheses:
        return (text("By assumption, {}.", setting.goal),)
    if setting.is_main and not setting.page.lemma:
        for entry, binding in matches(setting):
            if (found := _lemma_here(setting, entry, binding)) is not None:
                return *found, *_in_other_words(setting, entry, binding, found)
    if (found := _by_logic(setting)) is not None:
        return found
    proof = _by_cases(setting, integers=False) or _by_induction(setting) or _by_form(setting)
    return _with_own_lemma(setting, proof) or (*_preliminaries(setting, proof), *proof)


def _by_form(setting: Setting) -> Proof:
    goal = setting.goal
    if goal.op in ("in", "same_set"):
        return optima.optimal_point(setting) if goal.op == "in" else optima.same_optima(setting)
    if not goal.ops.isdisjoint(("max", "min")) and (found := optima.optimal_value(setting)):
        return found
    if found := _by_criterion(setting):
        return found
    if goal.op == "eq":
        return equation(setting)
    if goal.op in ORDERS:
        return inequality(setting)
    return _property(setting) if goal.op == "is" else _denial(setting) or retold(setting)


def _in_turn(parts: Sequence[tuple[Term, Proof]]) -> Proof:
    """Chains that continue one another are joined; any other part is announced."""
    told = [(statement, proof) for statement, proof in parts if proof]
    if len(told) <= 1:
        return told[0][1] if told else ()
    whole: list[Text | Chain | Case] = []
    is_short = all(len(proof) == 1 for _, proof in told)
    for at, (statement, proof) in enumerate(told):
        last, first = whole[-1] if whole else None, proof[0]
        if not is_short:
            named = (statement,) if length(statement) <= 16 else (f"the {_ORDINALS[min(at, 7)]} part",)
            whole.append(Case(words("Proof that {}." if named[0] is statement else "Proof of {}.", named), proof))
        elif isinstance(last, Chain) and isinstance(first, Chain) and _continues(last, first):
            whole[-1] = Chain(last.steps + first.steps)
        else:
            whole += [text("Next," if at else "First,"), first] if isinstance(first, Chain) else [first]
    return tuple(whole[1:] if len(whole) == 2 and is_short and isinstance(whole[1], Chain) else whole)


def _continues(first: Chain, second: Chain) -> bool:
    return first.steps[-1].statement.args[-1] is second.steps[0].statement.args[0]


def _by_logic(setting: Setting) -> Proof | None:
    goal = setting.goal
    match goal.op:
        case "and":
            return _each(setting, goal.args, is_main=True)
        case "implies":
            return text("Suppose that {}.", goal.args[0]), *_supposing(setting, *goal.args)
        case "iff":
            a, b = goal.args
            forward = Case(words("Suppose that {}.", a), _supposing(setting, a, b))
            return forward, Case(words("Conversely, suppose that {}.", b), _supposing(setting, b, a))
        case "forall":
            (index,), (body, first, last) = goal.bound, goal.args
            within = Term("and", Term("le", first, var(index)), Term("le", var(index), last))
            inner = setting.assuming(within, *side_conditions(body), symbols=[index])
            proof = inner.argue(body, is_main=True)
            return proof and (text("Fix {} with {}.", var(index), within), *proof)
    return None


def _each(setting: Setting, parts: Sequence[Term], is_main: bool = False) -> Proof:
    proofs = []
    for part in parts:
        proofs.append((part, setting.argue(part, is_main)))
        setting.scope.learn(part)
    return _in_turn(proofs)


def _supposing(setting: Setting, premise: Term, conclusion: Term) -> Proof:
    inner = setting.assuming(premise, *asserted_conditions(premise))
    if inner.scope.recorded(FALSE):
        return retold(inner.about(FALSE))
    return inner.argue(conclusion, is_main=True)


def _by_cases(setting: Setting, integers: bool) -> Proof | None:
    """A split on sizes mostly sets aside an empty sum, which needs no word."""
    evidence = setting.evidence
    for split in (evidence, *evidence.premises[:1]) if evidence and evidence.step.rule == "logic" else ():
        parts = split.statement.args
        if split.statement.op != "and" or not parts:
            continue
        if not all(
            part.op == "implies" and setting.value(part.args[1]) == setting.value(setting.goal) for part in parts
        ):
            continue
        tests = [part.args[0] for part in parts]
        if any(map(is_background, tests)) and not integers:
            return None
        cases = ((plain(setting, test), _supposing(setting, test, setting.goal)) for test in tests)
        return tuple(Case(words(f"Case {at}: {{}}.", test), proof) for at, (test, proof) in enumerate(cases, 1))
    return None


def _by_induction(setting: Setting) -> Proof | None:
    steps = setting.evidence.walk() if setting.evidence else ()
    for here in (one for one in steps if one.step.rule == "specialise" and one.premises[0].step.rule == "induction"):
        (k,), whole = here.step.data, here.premises[0]
        base, onward = (premise.statement for premise in whole.premises)
        (index,), (given, following) = onward.bound, onward.args[0].args
        if setting.value(here.statement.args[1]) != setting.value(setting.goal):
            continue
        inner = setting.assuming(given, symbols=[index])
        step = inner.argue(plain(inner, following))
        step = mapped(step, lambda term: substitute(term, {index: k}))  # noqa: B023
        start = Term("eq", k, given.args[0].args[0])
        return (
            text("We use induction on {}.", k),
            Case(words("The case {}.", start), setting.argue(plain(setting, base))),
            Case(words("From {} to {}.", k, k + number(1)), (text("Suppose that {}.", setting.goal), *step)),
        )
    return None


def _by_criterion(setting: Setting) -> Proof | None:
    """The goal is the conclusion of a lemma whose premises take the real work."""
    ground = setting.evidence and setting.evidence.ground
    if not ground or ground.kind != "lemma" or ground.source.endswith(("square", "squares", "inverse_unique")):
        return None
    needs = [plain(setting, fact) for fact in ground.premises if not _is_routine(setting, fact)]
    if not needs or setting.value(ground.statement) != setting.value(setting.goal):
        return None
    if not all(map(setting.is_readable, needs)) or not (reason := setting.reason(ground)):
        return None
    wanted = listed(needs) if sum(map(length, needs)) <= 40 else "its conditions"
    opening = text(
        "{}, it is enough to check {}{}.", because([reason]), "that " if isinstance(wanted, tuple) else "", wanted
    )
    return opening, *_each(setting, needs)


def _is_routine(setting: Setting, fact: Term) -> bool:
    if fact.op == "implies":
        return all(_is_routine(setting, part) for part in conjuncts(fact.args[1]))
    if (
        is_background(fact)
        or not fact.free.difference(s for s in fact.free if s.is_integer)
        or fact in setting.scope.hypotheses
        or fact in setting.scope.shown
    ):
        return True
    if fact.op == "eq" and setting.value(fact.args[0]) == setting.value(fact.args[1]):
        return True
    is_plain_property = fact.op == "is" and fact.property_name == "symmetric"
    return (is_plain_property and setting.page.detail != "full") or any(
        setting.value(fact) == setting.value(other) for other in setting.scope.hypotheses
    )


def _property(setting: Setting) -> Proof:
    goal = setting.goal
    name, inner = goal.property_name, meaning(goal)
    if name == "invertible" and goal.args[0].shape == SCALAR:
        return setting.argue(Term("ne", goal.args[0], number(0)))
    if name == "psd" and goal.args[0].shape != SCALAR:
        return semidefinite(setting)
    if name == "invertible" or inner is None or not setting.about(inner).evidence:
        return retold(setting)
    parts = [part if name == "pd" or part.op != "is" else meaning(part) or part for part in conjuncts(inner)]
    if name == "orthogonal":
        parts = parts[:1]
    proof = _each(setting, parts, is_main=True)
    return (*proof, text("So {}.", goal)) if setting.is_main else proof


def _denial(setting: Setting) -> Proof | None:
    goal, scope = setting.goal, setting.scope
    for sign in ("gt", "lt") if goal.op == "ne" and goal.args[0].shape == SCALAR else ():
        if scope.recorded(signed := Term(sign, *goal.args)):
            return setting.argue(signed)
    steps = setting.evidence.premises if setting.evidence and goal.op in ("ne", "not") else []
    if not (supposed := next((one for one in steps if one.step.rule == "discharge"), None)):
        return None
    opposite, absurd = supposed.statement.args
    denied = [plain(setting, one.statement) for one in steps if one is not supposed]
    if denied and setting.value(absurd) == setting.value(opposite):  # the prover has only reworded the goal
        return retold(setting)
    inner = setting.assuming(opposite)
    work = retold(inner.about(FALSE)) if absurd is FALSE else inner.argue(plain(inner, absurd))
    ending = (text("This is impossible, since {}.", listed(denied)),) if denied else ()
    return text("Suppose that {}.", plain(setting, opposite)), *work, *ending


def _cited(setting: Setting, proof: Proof) -> Iterator[Ground]:
    names = {span.name for span in spans_of(proof) if isinstance(span, Cite)}
    for ground in setting.grounds:
        is_cited = ground.kind in ("lemma", "axiom") and entry_for(ground, setting.scope.nf)[0].name in names
        if is_cited and ground.statement in setting.scope.uses:
            yield ground


def _preliminaries(setting: Setting, proof: Proof) -> Proof:
    return _checks(setting, [fact for ground in _cited(setting, proof) for fact in ground.premises])


def _checks(setting: Setting, facts: Sequence[Term]) -> Proof:
    """The premises of a lemma that the hypotheses do not already state."""
    proof: Proof = ()
    for fact in facts if setting.page.detail != "brief" else ():
        if _is_routine(setting, fact) or not setting.is_readable(said := plain(setting, fact)):
            continue
        need = setting.about(said)
        if setting.value(said) == setting.value(setting.goal) or not need.evidence:
            continue
        is_evident = all(one.kind == "given" and (one.statement.op != "eq" or fact.op != "eq") for one in need.grounds)
        if is_evident and setting.page.detail != "full" and (fact.op != "is" or fact.args[0].shape == SCALAR):
            continue
        work = setting.argue(said)
        setting.scope.learn(fact)
        proof += work if isinstance(work[-1], Text) else (text("Note that"), *work) if len(work) == 1 else work
    return proof


def _lemma_here(setting: Setting, entry: Entry, binding: Binding) -> Proof | None:
    """Empty if an earlier part of the claim has had this proof."""
    key = (entry.name, frozenset(binding.items()))
    if key in setting.page.proved_here:
        return ()
    asked = premises(entry, binding, setting)
    try:
        proof = asked is not None and in_our_names(setting, lemma_proof(entry, setting.page.detail), binding)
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

    is_alike = any(sides(part) == sides(setting.goal) for part in conjuncts(substitute(entry.claim.statement, binding)))
    return stated(("In other words,",) if proof else ("The same argument gives",), setting.goal) if not is_alike else ()


def _with_own_lemma(setting: Setting, proof: Proof) -> Proof | None:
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
    is_reworded = is_alone and all(length(value) <= 3 for _, value in central[0].values)
    is_bare = len(proof) == 1 and (isinstance(proof[0], Text) or len(getattr(proof[0], "steps", ())) == 1)
    same = [one for one in same if one.source not in RESTATED and (one in uses or is_bare)]
    same = [one for one in same if not (clause(one.source) or "").startswith("by ")]
    if not (ground := same[0] if same else central[0] if is_reworded else None):
        return None
    entry, binding = entry_for(ground, setting.scope.nf)
    if (found := _lemma_here(setting, entry, binding)) is None:
        return None
    if same and is_bare:
        return *found, *_in_other_words(setting, entry, binding, found)
    above = "the identity above" if ground.statement.op == "eq" else "the above"
    if (
        isinstance(proof[0], Text)
        and proof[0].words[:2] == ("By ", entry.cite)
        and proof[0].words[-1] == "."
        and proof[1:]
    ):
        proof = proof[1:]
    rest = mapped(proof, lambda term: term, lambda cite: above if cite.name == entry.name else cite)
    if found and (first := substitute(entry.claim.statement, binding)).op == "is":
        found = (text("We first show that {}.", plain(setting, first)), *found)
    return *found, *([text("Hence")] if isinstance(rest[0], Chain) and found else []), *rest
