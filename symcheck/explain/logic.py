"""The sentences that carry the logic: parts, suppositions, quantifiers, cases and induction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, permutations

from symcheck.explain.calculations import calculation
from symcheck.explain.chains import chains_of
from symcheck.explain.names import name_for, opened_at, with_free_names
from symcheck.explain.products import length, shown, summands
from symcheck.explain.proofs import Case, Chain, Proof, Text
from symcheck.explain.retelling import BY_DEFINITION, concluded, retold, stated, telling
from symcheck.explain.setting import Page, Scope, Setting
from symcheck.explain.spelling import is_guard, plain
from symcheck.explain.traversal import mapped, terms_of
from symcheck.explain.wording import any_value, because, listed, text, words
from symcheck.kernel.certificates import Certificate, verify
from symcheck.kernel.conditions import asserted_conditions, prepared, side_conditions, type_facts
from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.normal_form import is_background
from symcheck.prover import generalising
from symcheck.prover.core.quantifiers import is_existence
from symcheck.terms.claims import Link
from symcheck.terms.logic import FALSE, conjuncts
from symcheck.terms.shapes import DERIVATIVES, OPTIMA
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, conjunction, number, substitute, var

MOST_ANNOUNCED_LENGTH = 18
_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Next")


def proof_of(page: Page, links: Sequence[tuple[Term, Certificate | None]]) -> Proof:
    """Before its names are introduced."""
    if found := _under_one_supposition(page, links):
        return found
    links = _each_to_the_last(links)
    settings = {link: Setting.of_link(page, link, proof) for link, proof in links if proof}
    parts: list[tuple[Term, Proof]] = []
    for link, certificate in links:
        if setting := settings.get(link):
            setting.scope.shown += [
                done
                for done, _ in parts
                if done.op in ("eq", "is", "normal") and setting.scope.is_defined(done) and done.ops.isdisjoint(OPTIMA)
            ]
        if setting and certificate and (general := certificate.cited.get(generalising.LEMMA)):
            parts.append((link, _by_general_case(setting, general)))
        else:
            parts.append((link, page.argue(setting) if setting else _by_arithmetic(page, link)))
    return *_invertibility(list(settings.values())), *_in_turn(parts, has_headings=True)


def _by_arithmetic(page: Page, link: Term) -> Proof:
    return calculation(page, link) or stated(("By exact arithmetic,",), link)


def _under_one_supposition(page: Page, links: Sequence[tuple[Term, Certificate | None]]) -> Proof | None:
    """`P implies Q and R` has a link for each conclusion. The reader supposes P once."""
    premises = {link.args[0] if link.op == "implies" and proof else None for link, proof in links}
    if len(links) < 2 or len(premises) > 1 or not (premise := premises.pop()):
        return None
    parts: list[tuple[Term, Proof]] = []
    for link, proof in links:
        assert proof
        setting = Setting.of_link(page, link, proof)
        setting.scope.shown += [done for done, _ in parts if done.op in ("eq", "is")]
        parts.append((link.args[1], _supposing(setting, *link.args)))
    return text("Suppose that {}.", premise), *_in_turn(parts)


def _by_general_case(setting: Setting, general: Certificate) -> Proof:
    """The prover put a name for one matrix, and proved the statement for every value of that name."""
    claim = setting.page.claim
    new = [symbol for symbol in verify(general).conclusion.free if symbol not in claim.symbols]
    properties = next((symbol.properties for symbol in new), ())
    case = generalising.general_case(claim, Link(setting.goal, claim.place), lambda _: properties)
    if not case or [case.symbol] != new:
        return setting.page.argue(setting)
    name = var(case.symbol)
    opening = text("Put {}.", Term("eq", name, case.value))
    grounds = [part for word in properties for part in setting.argue(Term("is", case.value, data=word))]
    rest = proof_of(replace(setting.page, claim=case.claim), [(case.link.statement, general)])
    return opening, *grounds, text("We need to know nothing else about {}.", name), *rest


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
    found = []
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
                found.append(matrix)
                break
    if found:
        noun = (
            "sums of a definite and a semidefinite matrix"
            if found[1:]
            else "the sum of a definite and a semidefinite matrix"
        )
        yield text(
            f"As {noun}, {{}} {'are' if found[1:] else 'is'} positive definite, and so invertible.", listed(found)
        )


def _in_turn(parts: Sequence[tuple[Term, Proof]], has_headings: bool = False) -> Proof:
    """Chains that continue one another are joined; any other part is announced."""
    told = [(statement, proof) for statement, proof in parts if proof]
    if len(told) <= 1:
        return told[0][1] if told else ()
    whole: list[Text | Chain | Case] = []
    is_long = any(
        len(proof) > 2 or isinstance(proof[0], Case) or (proof[1:] and isinstance(proof[-1], Chain))
        for _, proof in told
    ) or (has_headings and sum(isinstance(proof[0], Text) and len(proof) > 1 for _, proof in told) > 0)
    are_short = all(
        length(one) <= MOST_ANNOUNCED_LENGTH and "block" not in (x.op for x in shown(one)) for one, _ in told
    )
    for at, (statement, proof) in enumerate(told):
        last, first = whole[-1] if whole else None, proof[0]
        is_short = length(statement) <= MOST_ANNOUNCED_LENGTH
        if (same := next((one for one, other in told[:at] if other == proof), None)) and proof[1:]:
            proof = (text("The argument for {} shows this too.", same),)
        if has_headings and is_long:
            heading = words("Proof that {}.", statement) if are_short else (f"{_ORDINALS[min(at, 7)]} part.",)
            whole.append(Case(heading, proof))
        elif isinstance(last, Chain) and isinstance(first, Chain) and _continues(last, first):
            whole[-1:] = [Chain(last.steps + first.steps), *proof[1:]]
        elif isinstance(first, Chain):
            whole += [text("Next,"), *proof] if at else proof
        elif len(proof) > 2 and is_short:
            whole += [text("Next we show that {}." if at else "We show first that {}.", statement), *proof]
        else:
            whole += proof
    return tuple(whole)


def _continues(first: Chain, second: Chain) -> bool:
    return first.steps[-1].statement.args[-1] is second.steps[0].statement.args[0]


def by_logic(setting: Setting) -> Proof | None:
    goal = setting.goal
    match goal.op:
        case "and":
            return each_of(setting, goal.args, is_main=True)
        case "implies":
            return text("Suppose that {}.", goal.args[0]), *_supposing(setting, *goal.args)
        case "iff":
            a, b = goal.args
            forward = Case(words("Suppose that {}.", a), _supposing(setting, a, b))
            backward = Case(words("Conversely, suppose that {}.", b), _supposing(setting, b, a))
            if (forward.parts, backward.parts) == tuple(stated((BY_DEFINITION,), x) for x in (b, a)):
                return (text("By definition, the two statements say the same."),)
            return forward, backward
        case "or":
            true = next((part for part in goal.args if setting.scope.check(part, effort=2)), None)
            return setting.argue(true, is_main=True) if true else None
        case "each":
            general = prepared(goal)
            allowed = general.args[0].args[:1] if general.args[0] is not prepared(goal.args[0]) else ()
            inner = setting.assuming(*allowed, symbols=goal.bound)
            return text("Take {}.", listed(list(map(any_value, goal.bound)))), *inner.argue(goal.args[0], is_main=True)
        case "forall":
            return _for_each_index(setting)
    return None


def _for_each_index(setting: Setting) -> Proof:
    """Nested ranges, and a condition on their indices, are taken in one sentence."""
    body, indices, facts = setting.goal, [], []
    while body.op == "forall":
        (index,), (body, first, last) = body.bound, body.args
        indices.append(index)
        facts.append(Term("and", Term("le", first, var(index)), Term("le", var(index), last)))
    if body.op == "implies" and all(symbol.is_integer for symbol in body.args[0].free):
        condition, body = body.args
        facts.append(condition)
    proof = setting.assuming(*facts, *side_conditions(body), symbols=indices).argue(body, is_main=True)
    return proof and (text("Fix {} with {}.", listed(list(map(var, indices))), listed(facts)), *proof)


def each_of(setting: Setting, parts: Sequence[Term], is_main: bool = False) -> Proof:
    proofs = []
    for part in parts:
        proofs.append((part, setting.argue(part, is_main)))
        setting.scope.learn(part)
    return _in_turn(proofs)


def _supposing(setting: Setting, premise: Term, conclusion: Term) -> Proof:
    inner = setting.assuming(premise, *asserted_conditions(premise))
    if inner.scope.recorded(FALSE):
        return retold(inner.about(FALSE))
    return inner.argue(conclusion, is_main=True) or stated(("We saw above that",), conclusion)


def by_cases(setting: Setting) -> Proof | None:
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
        if any(test.op != "is" and is_background(test) for test in tests) and "sum" in setting.goal.ops:
            return None
        direct = setting.scope.check(setting.goal) if all(map(is_background, tests)) else None
        if direct and not any(one.step.rule == "discharge" and one.statement.args[0] in tests for one in direct.walk()):
            setting.evidence = direct.core  # the split was idle
            return None
        others = [test for test in tests if setting.value(test) != setting.value(setting.goal)]
        if len(others) == 1 < len(tests):  # one case is the goal itself
            contrary = text("Suppose, on the contrary, that {}.", plain(setting, others[0]))
            return contrary, *_supposing(setting, others[0], setting.goal), text("So {}.", setting.goal)
        cases, proved = [], setting.page.proved_here
        for test in tests:  # one case cannot lean on what another has shown
            setting.page.proved_here = set(proved)
            cases.append((plain(setting, test), _supposing(setting, test, setting.goal)))
        if len({proof for _, proof in cases}) == 1:
            return cases[0][1]
        return tuple(Case(words(f"Case {at}: {{}}.", test), proof) for at, (test, proof) in enumerate(cases, 1))
    return None


def by_induction(setting: Setting) -> Proof | None:
    steps = setting.evidence.walk() if setting.evidence else ()
    for here in (one for one in steps if one.step.rule == "specialise" and one.premises[0].step.rule == "induction"):
        (k,), whole = here.step.data, here.premises[0]
        base, onward = (premise.statement for premise in whole.premises)
        (index,), (given, following) = onward.bound, onward.args[0].args
        general = here.statement.args[1]
        whole_claim = plain(setting, general.args[1] if general.op == "implies" else general)
        if setting.value(setting.goal) not in map(setting.value, conjuncts(whole_claim)):
            continue
        claim = whole_claim if whole_claim.op == "and" else setting.goal
        limits = []
        if following.op == "implies":  # the upper bound of an index
            limits, base, following = [following.args[0], given.args[1].args[1]], base.args[1], following.args[1]
        inner = setting.assuming(given, *limits, symbols=[index])
        step = mapped(inner.argue(plain(inner, following)), lambda term: substitute(term, {index: k}))  # noqa: B023
        start = Term("eq", k, given.args[0].args[0])
        return (
            text("We use induction on {}{}.", k, words(" to show that {}", claim) if claim.op == "and" else ""),
            Case(words("The case {}.", start), setting.argue(plain(setting, base))),
            Case(words("From {} to {}.", k, k + number(1)), (text("Suppose that {}.", claim), *step)),
        )
    return None


def denial(setting: Setting) -> Proof | None:
    goal, scope = setting.goal, setting.scope
    for sign in ("gt", "lt") if goal.op == "ne" and goal.args[0].shape == SCALAR else ():
        if scope.recorded(signed := Term(sign, *goal.args)):
            return setting.argue(signed)
    steps = setting.evidence.premises if setting.evidence and goal.op in ("ne", "not") else []
    if not (supposed := next((one for one in steps if one.step.rule == "discharge"), None)):
        return None
    opposite, absurd = supposed.statement.args
    if not absurd.ops.isdisjoint(("every", "not")):  # the prover's way round a "for some"
        return None
    denied = [plain(setting, one.statement) for one in steps if one is not supposed]
    if denied and setting.value(absurd) == setting.value(opposite):  # the prover has only reworded the goal
        return retold(setting)
    inner = setting.assuming(opposite)
    work = retold(inner.about(FALSE)) if absurd is FALSE else inner.argue(plain(inner, absurd))
    ending = (text("This is impossible, since {}.", listed(denied)),) if denied else ()
    return text("Suppose that {}.", plain(setting, opposite)), *work, *ending


def by_naming(setting: Setting) -> Proof | None:
    """The proof gives names to values that are known to exist, and goes on with those."""
    evidence = setting.evidence
    if not evidence or len(evidence.premises) != 2 or not is_existence(evidence.premises[1].statement):
        return None
    doubt, existence = evidence.premises
    steps = [
        one for one in doubt.walk() if one.step.rule == "discharge" and one.statement.args[1] is evidence.statement
    ]
    used = [one.statement.args[0] for one in steps]
    if not used or not (names := sorted(used[-1].free - setting.scope.symbols)):
        return None
    inner = setting.assuming(used[-1], symbols=names)
    rest = inner.argue(setting.goal, is_main=True)
    if terms_of(rest) and all(
        term.free.isdisjoint(names) for term in terms_of(rest)
    ):  # the prover names whatever exists
        return rest
    typed = {fact for symbol in names for fact in type_facts(symbol)}
    facts = [fact for fact in conjuncts(used[-1]) if fact not in typed and not is_guard(fact)]
    kinds = [fact for fact in facts if fact.op == "is" and fact.args[0].op == "var" and fact.args[0].symbol in names]
    facts = [fact for fact in facts if fact not in kinds]
    ranges = [fact for fact in facts if integer_gap(fact)]
    said = [*([conjunction(ranges)] if ranges else []), *(plain(inner, fact) for fact in facts if fact not in ranges)]
    reasons = [setting.reason(ground) for ground in telling(setting.scope.grounds(existence))]
    given = any(ground.kind == "given" for ground in setting.scope.grounds(existence))
    values = listed([any_value(x, "", [one.property_name for one in kinds if x in one.free]) for x in names])
    why = "by assumption" if given and len(reasons) == 1 else because(filter(None, reasons))
    if setting.goal.op == "some" and not given and len(reasons) == 1 and _only_renames(rest, names):
        return concluded(reasons, setting.goal)
    proof: Proof = (text("{}, we can choose {}{}.", why, values, words(" such that {}", listed(said)) if said else ""),)
    last = setting.scope.supposed[len(setting.page.claim.assumptions) :][-1:]
    if given and any(
        x.op == "some" and sorted(one.name for one in x.bound) == sorted(one.name for one in names) for x in last
    ):
        return text("Fix {} {}.", "such" if names[1:] else "one such", listed(list(map(var, names)))), *rest
    return with_free_names(setting, (*proof, *rest), names)


def _only_renames(proof: Proof, names: list[Symbol]) -> bool:
    """Whether it says no more than "Take z = y. Then ...", of a y that was just chosen."""
    if len(proof) != 2 or not isinstance(proof[0], Text) or proof[0].words[0] != "Take ":
        return False
    return all(choice.args[1] in map(var, names) for choice in terms_of(proof[:1]))


def _simplest(setting: Setting, value: Term) -> Term:
    said = plain(setting, value)
    return chains_of(setting.about(Term("eq", said, said))).shortest(said) if "pinv" in said.ops else said


def by_witness(setting: Setting) -> Proof | None:
    goal, evidence = setting.goal, setting.evidence
    if goal.op not in ("some", "forsome") or not evidence or evidence.ground:
        return None
    tried = (one.premises[0] for one in evidence.premises[:1] if one.step.rule == "discharge")
    if not (chosen := next((one.step.data for one in tried if one.step.rule == "specialise"), None)):
        return None
    values = dict(zip(goal.bound, (_simplest(setting, value) for value in chosen), strict=True))
    names = {
        symbol: value if length(value) <= 2 else name_for(setting.page, value, symbol.name, is_witness=True)
        for symbol, value in values.items()
    }
    wanted = [Term("is", var(symbol), data=name) for symbol in goal.bound for name in symbol.properties]
    parts = [opened_at(part, names) for part in (*wanted, *conjuncts(goal.args[0]))]
    choices = [
        Term("eq", name if name is not values[symbol] else var(symbol), values[symbol])
        for symbol, name in names.items()
        if name.op != "var" or name.name != symbol.name
    ]
    work = each_of(setting, [part for part in parts if not setting.scope.is_given(part)])
    evident = [part for part in parts[len(wanted) :] if setting.scope.is_given(part)]
    return (
        *([text("Take {}.", listed(choices))] if choices else []),
        *([text("Then {}.", listed(evident))] if work and evident else []),
        *work,
        text("So this choice has the required properties." if parts[1:] else "So this choice will do.")
        if work
        else text("Then {}.", listed(list(conjuncts(goal.args[0])))),
    )
