"""The argument of last resort, which is always at hand: the certificate's own facts, in its own order."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from symcheck.explain.book.elementary import BYSTANDERS, RESTATED, SPECTRAL, SVD, clause
from symcheck.explain.laws import transpose_of
from symcheck.explain.lemmas import citation
from symcheck.explain.products import Product, exponent, length, letters, reading, summands, tidy
from symcheck.explain.proofs import Chain, Proof, Step, Text, Words
from symcheck.explain.record import Evidence, Ground
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.traversal import terms_of
from symcheck.explain.wording import Reason, because, listed, text, words
from symcheck.kernel.definitions import definition
from symcheck.kernel.normal_form import is_background
from symcheck.kernel.proofs import hole
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.logic import FALSE, ascending_sides, conjuncts
from symcheck.terms.shapes import LAWS, ORDERS
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, conjunction, replaced, var

MOST_INLINE_LENGTH = 22  # a longer formula is displayed
MOST_DERIVED_LENGTH = 26
MOST_DERIVED = 6
MOST_QUOTED = 4  # equations in one sentence
_IN_WORDS = ("is", "eigenvalue_of", "eigenvector_of", "independent")
BY_DEFINITION = "By definition, it follows that"


def stated(opening: Words, statement: Term) -> Proof:
    """A sentence that ends in the statement."""
    if length(statement) <= MOST_INLINE_LENGTH:
        return (text("{} {}.", opening, statement),)
    return text("{}", opening), Chain((Step(statement),))


def concluded(reasons: list[Reason], statement: Term) -> Proof:
    is_itself = [reason for reason in reasons if isinstance(reason[-1], Term) and reason[-1] is statement]
    why: Words = ("by assumption",) if is_itself else because(reasons)
    # Two formulas must not meet at a comma.
    return stated(
        words("{}, we have" if isinstance(why[-1], Term) and statement.op not in _IN_WORDS else "{},", why)
        if why
        else ("Clearly",),
        statement,
    )


def telling(grounds: list[Ground]) -> list[Ground]:
    """Without the bystanders and the elementary laws, unless there is nothing else."""
    cited = [one for one in grounds if one.kind == "given" or clause(one.source) is None]
    central = [one for one in cited if one.source not in BYSTANDERS or one.statement.op == "eq"]
    return central if any(one.kind != "given" for one in central) else cited or grounds


def retold(setting: Setting) -> Proof:
    if reason := citation(setting):
        return concluded([reason], setting.goal)
    evidence, goal = setting.evidence, setting.goal
    if evidence is None:
        raise Unexplained
    grounds = telling(setting.grounds)
    # The prover also relates terms that occur nowhere else.
    said_elsewhere = Term("and", goal, *(one.statement for one in grounds if one.source not in BYSTANDERS))
    seen = {setting.value(node) for node in _opened(said_elsewhere)}
    idle = [
        one
        for one in grounds
        if one.source in ("gram_eigenvalues", "rank_transpose")
        and not seen.issuperset(map(setting.value, one.statement.args))
    ]
    grounds = [one for one in grounds if one not in idle]
    proof: Proof = ()
    unused: set[int] = set()  # the places of stated facts that no later one has drawn on
    said = set(map(setting.value, (goal, *setting.scope.shown, *setting.scope.hypotheses)))
    derived, readings = derived_steps(setting), {reading(_said(setting, goal))}
    for one in evidence.walk():
        ground = one.ground and setting.scope.as_used(one.ground)
        is_lemma = ground in grounds and ground is not None and ground.kind != "given" and not _goes_unstated(ground)
        statement = ground.statement if ground else one.statement
        if not (is_lemma or one in derived) or setting.value(statement) in said:
            continue
        said.add(setting.value(statement))
        if not setting.is_readable(shown := _said(setting, statement)) or reading(shown) in readings:
            continue
        readings.add(reading(shown))
        if not ground:
            if not _is_idle(setting, one) and not _repeats_a_premise(setting, one, shown):
                proof += stated(_derivation(setting, one, terms_of(proof)[-1:]), shown)
                unused = {at for at in unused if at not in (x.at for x in one.walk())} | {one.at}
                setting.scope.shown += [shown] if shown.op == "eq" else []
                grounds = [x for x in grounds if x.kind != "given" or x not in setting.scope.grounds(one)]
        elif statement in setting.scope.uses:
            proof += concluded([setting.reason(ground)], shown)
            unused.add(one.at)
        elif provisos := _provisos(setting, one):
            is_range = all(is_background(part) for part in conjuncts(provisos))
            proof += stated(
                words(
                    "{}, for {} we have" if is_range else "{}, if {}, then", because([setting.reason(ground)]), provisos
                ),
                shown,
            )
        else:
            continue
        grounds = [other for other in grounds if other is not ground]
    told = {span for part in proof if isinstance(part, Text) for span in part.words}
    reasons = [reason for one in grounds if (reason := setting.reason(one)) and reason[-1] not in told]
    if goal is FALSE:
        return (*proof, text("This is impossible, {}.", because(reasons)) if reasons else text("This is impossible."))
    if not proof and goal.op == "eq" and all(one.kind == "given" and one.statement.op == "eq" for one in grounds):
        how = _derivation(setting, evidence) if grounds and evidence.step.rule == "algebra" else ()
        if how and not str(how[0]).startswith(("From", "Simplifying")):
            return stated(how, goal)
    if not proof and goal.op not in ("eq", *ORDERS) and _rewords_a_supposition(setting, grounds):
        return stated((BY_DEFINITION,), goal)
    if not proof:
        return concluded(reasons, goal) if reasons else stated(("A direct calculation shows that",), goal)
    if action := _last_action(setting, evidence, proof):
        return *proof, *stated(action, goal)
    if not reasons and "null" in goal.ops and "dim" in goal.ops and "rank" in terms_of(proof)[-1].ops:
        return *proof, *stated(("By the rank-nullity theorem,",), goal)
    plain_opening = ("Together these show that" if len(unused) > 1 else "Hence",)
    opening = words("Hence, {},", because(reasons)) if reasons else plain_opening
    return (*proof, *stated(opening, goal))


def _repeats_a_premise(setting: Setting, evidence: Evidence, said: Term) -> bool:
    return any(reading(_said(setting, one.statement)) == reading(said) for one in evidence.premises)


def _last_action(setting: Setting, evidence: Evidence, proof: Proof) -> Words | None:
    """What is done to the equation just stated, where the goal is a multiple of it."""
    last = setting.value(terms_of(proof)[-1])
    if setting.goal.op != "eq" or evidence.step.rule != "algebra":
        return None
    for premise, context in zip(evidence.premises, evidence.step.data[1], strict=False):
        action = setting.value(premise.statement) == last and _action(
            setting, premise.statement, summands(tidy(context))
        )
        if action and action[0] == "multiplying ":
            is_all = not evidence.premises[1:]
            return words("Multiplying {} gives" if is_all else "Multiplying {} and simplifying gives", action[3:])
    return None


def _rewords_a_supposition(setting: Setting, grounds: list[Ground]) -> bool:
    last = setting.scope.supposed[len(setting.page.claim.assumptions) :][:1]
    is_property = all(fact.op in ("is", "or", "eigenvalue_of") for fact in last)
    return is_property and [reading(one.statement) for one in grounds] == [reading(fact) for fact in last] != []


def _opened(term: Term) -> Iterator[Term]:
    for node in term.walk():
        yield node
        if node.op in ("singval", "norm2") and (inner := definition(node)):
            yield from _opened(inner)


class Unexplained(Exception):
    """No steps were found for a goal."""


def _upright(statement: Term) -> Term:
    """An equation of rows, as one of columns."""
    is_of_rows = statement.op == "eq" and statement.args[0].shape[0] is ONE and statement.args[0].shape != SCALAR
    return statement.with_args(map(transpose_of, statement.args)) if is_of_rows else statement


def _provisos(setting: Setting, evidence: Evidence) -> Term | None:
    extra = sorted(evidence.hypotheses.difference(setting.scope.hypotheses), key=repr)
    bearing = [fact for fact in extra if not is_background(fact) or fact.free & evidence.statement.free]
    bearing = [
        fact
        for fact in bearing
        if not (fact.op in ORDERS and any(x.op == "sub" for x in fact.args) and is_background(fact))
    ]
    if not bearing or not all(map(setting.is_readable, bearing)):
        return None
    indices = sorted(x for x in evidence.statement.free - setting.scope.symbols if x.is_integer)
    return _range_of(var(indices[0]), bearing, setting) if len(indices) == 1 else plain(setting, conjunction(bearing))


def _range_of(index: Term, facts: list[Term], setting: Setting) -> Term:
    """As in `1 <= j <= n`, with one bound on each side."""
    sides = ((fact.op in ("lt", "gt"), ascending_sides(fact)) for fact in facts if fact.op in ORDERS)
    orders = [(is_strict, low, high) for is_strict, (low, high) in sides]
    below = [one for one in orders if one[2] is index]
    above = [one for one in orders if one[1] is index]
    tightest = [
        one for one in above if all(setting.scope.check(Term("le", one[2], other[2]), effort=0) for other in above)
    ]
    below = [one for one in below if one[1].op != "num"] or below
    bounds = [
        Term("lt" if is_strict else "le", low, high) for is_strict, low, high in (*below, *(tightest[:1] or above))
    ]
    others = [fact for fact in facts if fact.op not in ORDERS or index not in fact.args]
    return plain(setting, conjunction([*bounds, *others]))


def derived_steps(setting: Setting, most: int = MOST_DERIVED) -> list[Evidence]:
    """The short equations that the prover drew from hypotheses and lemmas on its way."""
    found = [
        one
        for one in (setting.evidence.walk() if setting.evidence else ())
        if one.step.rule == "algebra"
        and one.statement.op in ("eq", *ORDERS)
        and setting.scope.covers(one)
        and any(_is_particular(ground) for ground in setting.scope.grounds(one))
        and one.statement.args[0].op not in ("pinv", "div", "det", "sqrtm", "rank")
        and all(setting.value(one.statement) != setting.value(other.statement) for other in one.premises)
        and setting.value(one.statement) != setting.value(setting.goal)
        and all((exponent(node) or 0) <= 2 or node in setting.page.written for node in one.statement.walk())
        and setting.is_readable(plain(setting, one.statement), MOST_DERIVED_LENGTH)
    ]
    return found if len(found) <= most else []


def _is_spectral(ground: Ground) -> bool:
    return RESTATED.get(ground.source, ground.source) in (SPECTRAL, SVD)


def _goes_unstated(ground: Ground) -> bool:
    """An axiom whose instances the reader knows better than the kernel's wording of them."""
    is_elementary = clause(ground.source) is not None and (ground.kind == "axiom" or ground.statement.op == "is")
    return _is_spectral(ground) or is_elementary


def _is_particular(ground: Ground) -> bool:
    """Whether it says something of this claim that the reader cannot take for granted."""
    if ground.kind == "given":
        return ground.statement.op not in ("is", "ne", *LAWS) or ground.statement.data == "idempotent"
    return (
        not _is_spectral(ground)
        and ground.source not in BYSTANDERS
        and not (clause(ground.source) or "").startswith("by ")
    )


def _derivation(setting: Setting, evidence: Evidence, just_said: Sequence[Term] = ()) -> Words:
    """How a step of algebra came from its equations: "Multiplying `A x = b` on the left by `y'` gives"."""
    uses: dict[Term, Words | None] = {}
    for premise, context in zip_longest(evidence.premises, evidence.step.data[1]):
        equation = _said(setting, premise.statement)
        is_foreign = "pinv" in equation.ops - setting.goal.ops
        if not setting.is_readable(equation, MOST_DERIVED_LENGTH) or is_foreign or _is_idle(setting, premise):
            continue
        is_turned = any(_upright(one.statement) is not one.statement for one in (premise, evidence))
        uses.setdefault(
            equation, None if is_turned else context and _action(setting, equation, summands(tidy(context)))
        )
    # The others only serve to simplify the longest.
    main = max((equation for equation, action in uses.items() if action), key=length, default=None)
    others = [equation for equation in uses if equation is not main]
    if not main and (rest := [one for one in others if one not in just_said]) != others:
        return words("With {}, this gives", listed(rest[:MOST_QUOTED])) if rest else ("This gives",)
    if not main and any(one.op in _IN_WORDS for one in others):
        return words("Since {}, we get", listed(others))
    if not main:
        return words("From {} we get", listed(others)) if 0 < len(others) <= MOST_QUOTED else ("Simplifying gives",)
    return words(
        "{}{} gives", uses[main] or "", words(", and using {},", listed(others[:MOST_QUOTED])) if others else ""
    )


def _said(setting: Setting, statement: Term) -> Term:
    """The prover does not take it for granted that a projection is its own transpose."""
    said = plain(setting, _upright(statement))
    turned = {
        x: x.args[0] for x in said.walk() if x.op == "transpose" and (x.args[0].op == "proj" or is_subspace(x.args[0]))
    }
    said = replaced(said, turned)
    is_backwards = said.op == "eq" and not summands(said.args[0])
    return said.with_args(said.args[::-1]) if is_backwards else said


def _is_idle(setting: Setting, evidence: Evidence) -> bool:
    """Whether a reader would not think of it as a step."""
    statement = evidence.statement
    if is_background(statement) or (statement.op == "eq" and len(set(map(tidy, _said(setting, statement).args))) == 1):
        return True
    sources = {one.ground.source for one in evidence.walk() if one.ground and not is_background(one.statement)}
    return bool(sources) and sources <= {"rank_transpose", "rank_range", "rank_of_multiple", "gram_eigenvalues"}


def _action(setting: Setting, equation: Term, products: list[Product]) -> Words | None:
    gap = var(hole(equation.args[0]))
    products = [one for one in products if one.word != (gap,) and gap not in one.scalars] or products
    if len(products) != 1:
        return None
    word = products[0].word or next((letters(x) for x in products[0].scalars if gap.symbol in x.free), ())
    if word == (gap.T,):
        return words("transposing {}", equation)
    if gap not in word or len(word) == 1:
        return None
    at = word.index(gap)
    sides = (("left", word[:at]), ("right", word[at + 1 :]))
    multipliers = {side: plain(setting, multiplied(factors)) for side, factors in sides if factors}
    if not all(setting.is_readable(one, MOST_DERIVED_LENGTH) for one in multipliers.values()):
        return None
    by = [
        words(f"on the {side} by {{}}", Term("proj", one) if is_subspace(one) else one)
        for side, one in multipliers.items()
    ]
    return words("multiplying {} {}", equation, listed(by))
