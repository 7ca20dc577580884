"""Arguments for an equation."""

from contextlib import suppress
from itertools import islice, product

from symcheck.explain.book.entries import written
from symcheck.explain.chains import INSIDE, Chains, chain_between, chains_of, wider_chains, with_theorems
from symcheck.explain.combining import by_milestones, by_multiplying
from symcheck.explain.derivatives import derivative
from symcheck.explain.diagonalising import by_diagonalising
from symcheck.explain.entrywise import by_entries
from symcheck.explain.evident import is_evidently
from symcheck.explain.inverses import between_inverses, inverse_checked, inverses_cleared, with_named_divisors
from symcheck.explain.laws import ROOTS
from symcheck.explain.lemmas import citation
from symcheck.explain.lines import Line, are_true, cost, displayed
from symcheck.explain.logic import each_of
from symcheck.explain.moves import Moves
from symcheck.explain.names import name_for
from symcheck.explain.products import SUMS, is_shut, length, product_of, shown, summands, tidy, unfolded
from symcheck.explain.proofs import Cite, Proof, Words
from symcheck.explain.pseudoinverses import penrose_checked
from symcheck.explain.retelling import concluded, derived_steps, retold, stated, telling
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.theorems import has_theorems
from symcheck.explain.wording import (
    BACKWARD,
    BY_ENTRIES,
    COLLECT,
    CONTRACTION,
    EXPAND,
    Reason,
    listed,
    since,
    text,
    words,
)
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.shapes import DERIVATIVES
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number, replaced, zeros

MOST_PLAIN_LENGTH = 40  # of a line that is taken in at a glance
MOST_PAIRS = 6  # of functions whose arguments are compared


def _is_law(setting: Setting, reason: Reason) -> bool:
    if isinstance(reason, str):
        return reason not in (EXPAND, COLLECT, *BACKWARD.values())
    return (
        isinstance(reason[-1], Term)
        and reason[-1].is_statement
        and setting.value(reason[-1]) == setting.value(setting.goal)
    )


def equation(setting: Setting) -> Proof:
    left, right = setting.goal.args
    with suppress(Unsupported):
        if found := derivative(setting):
            return found
    chains = chains_of(setting)
    direct = chains.full(left, right)
    reasons = [reason for line in direct or () for reason in line.reasons]
    if (
        setting.is_main
        and direct is not None
        and len(direct) <= 1
        and all(_is_law(setting, reason) for reason in reasons)
    ):
        # A law is no proof of that very law.
        deeper = Chains(Moves(setting, reasons)).full(left, right) if reasons else None
        if deeper and len(deeper) > 1:
            return _worked(setting, deeper)
        if found := inverse_checked(setting) or penrose_checked(setting) or by_entries(setting):
            return found
    is_cited = len(direct or ()) == 1 and any(map(_is_by_theorem, reasons))
    if setting.is_main and is_cited and (found := inverse_checked(setting) or penrose_checked(setting)):
        return found
    if direct and has_theorems(setting) and any(map(_is_by_theorem, reasons)):
        shorter = with_theorems(setting).full(left, right)
        if shorter and cost(shorter) < cost(direct) - 1 and (found := _worked(setting, shorter)):
            return found
    is_sprawling = not direct or max(length(line.statement.args[1]) for line in direct) > MOST_PLAIN_LENGTH
    if is_sprawling and (found := _with_a_simpler_bracket(setting, direct)):
        return found
    if direct is not None:
        return _worked(setting, direct) or (text("The two sides are the same."),)
    for plan in (
        _by_citation,
        inverse_checked,
        penrose_checked,
        inverses_cleared,
        between_inverses,
        _without_spread,
        _with_names,
        _by_congruence,
        _by_wider_moves,
        _from_a_hypothesis,
        by_squares,
        _norm_of_difference,
        _both_bounds,
        by_diagonalising,
        by_multiplying,
        _nearly_by_theorems,
        by_milestones,
    ):
        if found := plan(setting):
            return found
    if setting.value(left) == setting.value(right) and (found := by_entries(setting)):
        return found
    is_derivative = not setting.goal.ops.isdisjoint(DERIVATIVES)
    lines = chains.partial(left, right) if is_derivative or not derived_steps(setting) else None
    # One leap that hides a lemma is better told with that lemma's statement.
    if lines and (
        lines[1:] or not any(one.kind == "lemma" and one.statement.op == "eq" for one in telling(setting.grounds))
    ):
        return _worked(setting, lines)
    return retold(setting)


def _with_a_simpler_bracket(setting: Setting, direct: list[Line] | None) -> Proof | None:
    """A bracket in which terms cancel is worked out before it is multiplied by anything."""
    chains, inner = chains_of(setting), (node for side in setting.goal.args for node in islice(shown(side), 1, None))
    sums = [x for x in dict.fromkeys(inner) if x.op in SUMS and x.shape != SCALAR and x.free <= setting.scope.symbols]
    for bracket in sorted((x for x in sums if length(x) > 6), key=length, reverse=True)[:2]:
        simpler = chains.shortest(bracket)
        if length(simpler) > length(bracket) - 4 or not (work := chains.full(bracket, simpler)):
            continue
        left, right = (replaced(side, {bracket: simpler}) for side in setting.goal.args)
        if (rest := chains.full(left, right)) is None:
            continue
        ends = (Term("eq", setting.goal.args[0], left), Term("eq", right, setting.goal.args[1]))
        before, after = ([Line(end, ("by the above",))] if len(set(end.args)) > 1 else [] for end in ends)
        if are_true(setting, [*before, *after]) and (not direct or cost([*work, *rest]) < cost(direct)):
            lines = [*before, *rest, *after]
            return text("First,"), *displayed(setting, work), text("Hence"), *displayed(setting, lines)
    return None


def _is_by_theorem(reason: Reason) -> bool:
    return isinstance(reason[-1], Cite)


def _by_wider_moves(setting: Setting) -> Proof | None:
    for chains in wider_chains(setting):
        if lines := chains.full(*setting.goal.args):
            return _worked(setting, lines)
    return None


def _nearly_by_theorems(setting: Setting) -> Proof | None:
    lines = with_theorems(setting).partial(*setting.goal.args) if has_theorems(setting) else None
    is_cited = [any(map(_is_by_theorem, line.reasons)) for line in lines or () if not line.penalty]
    is_plain = all(isinstance(reason, str) for line in lines or () if line.penalty for reason in line.reasons)
    return _worked(setting, lines) if lines and any(is_cited) and is_plain else None


def _worked(setting: Setting, lines: list[Line]) -> Proof:
    """A chain that would pull terms out of the air is turned round, or else cut where the two sides meet."""
    reasons = {reason for line in lines for reason in line.reasons}
    is_a_law = setting.is_main and CONTRACTION in reasons and len(lines) <= 2 and not setting.grounds
    if (BY_ENTRIES in reasons or is_a_law) and (found := by_entries(setting)):
        return found
    if found := _brackets_first(setting, lines):
        return found
    turn = next((at for at, line in enumerate(lines) if line.is_turned), len(lines))
    backward = [line.turned for line in reversed(lines[turn:])]
    if not any(line.collects for line in backward) or len(backward) < 3:
        return displayed(setting, lines)
    if turn <= 1:
        return displayed(setting, [*backward, *(line.turned for line in lines[:turn])])
    first, second = displayed(setting, lines[:turn]), displayed(setting, backward)
    return text("On the left,"), *first, text("On the right,"), *second, text("The two sides agree.")


def _brackets_first(setting: Setting, lines: list[Line]) -> Proof | None:
    """A step that changes the inside of an inverse or a determinant gets a chain of its own, before the rest."""
    for at, line in enumerate(lines):
        ours, theirs = ([x.args[0] for x in shown(side) if is_shut(x)] for side in line.statement.args)
        for a, b in product(ours, theirs) if INSIDE in line.reasons else ():
            if a is b or setting.value(a) != setting.value(b):
                continue
            inner = Term("eq", *sorted((a, b), key=lambda side: -length(unfolded(side))))
            if (work := chains_of(setting.about(inner)).full(*inner.args)) and work[1:]:
                rest = [*lines[:at], line._replace(reasons=(since(inner, "by the above"),)), *lines[at + 1 :]]
                return text("First,"), *displayed(setting, work), text("Hence"), *_worked(setting, rest)
    return None


def _by_congruence(setting: Setting) -> Proof | None:
    """The argument of a function is worked out first, until a lemma or the other side fits."""
    stated_by_lemmas = [plain(setting, one.statement) for one in telling(setting.grounds) if one.kind != "given"]
    ours = [node for node in dict.fromkeys(shown(setting.goal)) if is_shut(node) and node.args[0].shape != SCALAR]
    theirs = [node for term in (*stated_by_lemmas, setting.goal) for node in shown(term) if is_shut(node)]
    for a, b in islice(((a, b) for a, b in product(ours, dict.fromkeys(theirs)) if _may_agree(a, b)), MOST_PAIRS):
        inner = Term("eq", a.args[0], b.args[0])
        if not setting.scope.check(inner) or not (work := chains_of(setting.about(inner)).full(*inner.args)):
            continue
        side, other = setting.goal.args if a in shown(setting.goal.args[0]) else setting.goal.args[::-1]
        step = Line(Term("eq", side, there := replaced(side, {a: b})), (since(inner, "by the above"),))
        rest = chains_of(setting).full(there, other)
        if rest is not None and setting.scope.holds(step.statement):
            return text("We have"), *displayed(setting, work), text("Hence"), *displayed(setting, [step, *rest])
    return None


def _may_agree(a: Term, b: Term) -> bool:
    return a.op == b.op and a.args[1:] == b.args[1:] and a is not b and a.args[0].shape == b.args[0].shape


def root_checked(setting: Setting) -> Proof | None:
    """`sqrtm(M) = R` follows if R is semidefinite and its square is M."""
    root, other = sorted(setting.goal.args, key=lambda side: side.op != "sqrtm")
    sources = [x.source for x in setting.grounds if x.source == "sqrtm_unique" or setting.scope.is_claimed(x.statement)]
    if root.op != "sqrtm" or other.op == "sqrtm" or not sources:
        return None
    name = other if length(other) <= 3 else name_for(setting.page, other, "R")
    needs = [Term("is", name, data="psd"), Term("eq", name * name, root.args[0])]
    if not all(map(setting.scope.is_true, needs)):
        return None
    plan = text("By {}, it is enough to check that {}.", written()["sqrtm_unique"].cite, listed(needs))
    return plan, *each_of(setting, needs)


def _by_citation(setting: Setting) -> Proof | None:
    return concluded([reason], setting.goal) if (reason := citation(setting)) else None


def _with_names(setting: Setting) -> Proof | None:
    named = with_named_divisors(setting, setting.goal)
    lines = chains_of(setting.about(named)).full(*named.args) if named is not setting.goal else None
    return _worked(setting, lines) if lines else None


def by_squares(setting: Setting) -> Proof | None:
    """Also for an inequality."""
    goal = setting.goal
    if goal.args[0].shape != SCALAR or not any(map(_has_root, goal.args)):
        return None
    steps = setting.evidence.walk() if setting.evidence else ()
    if goal.op != "eq" and not any("square" in one.ground.source for one in steps if one.ground):
        return None
    squares = goal.with_args(map(_square, goal.args))
    signed = [side for side in goal.args if setting.scope.check(Term("ge", side, number(0)))]
    larger = goal.args if goal.op == "eq" else [goal.args[0 if goal.op in ("ge", "gt") else 1]]
    if not set(larger) <= set(signed) or not (setting.about(squares).evidence or citation(setting.about(squares))):
        return None
    subject = "Both sides are" if len(signed) == 2 else "The larger side is"
    plan = text(f"{subject} nonnegative, so it is enough to compare the squares.")
    if goal not in (link.statement for link in setting.page.claim.links):  # the reader has not seen these sides
        return *setting.argue(squares, is_main=True), *stated(("Taking square roots gives",), goal)
    return plan, *setting.argue(squares, is_main=True)


def _has_root(side: Term) -> bool:
    whole = product_of(unfolded(side))
    factors = (*whole.scalars, *whole.divisors)
    return any(x.op in ROOTS and factors.count(x) % 2 and (x.free or len(factors) == 1) for x in factors) or any(
        x.op in ("sqrt", "abs") for x in product_of(side).scalars
    )


def _square(side: Term) -> Term:
    def squared(factor: Term) -> Term:
        inner = factor.args[0] if factor.op in ("sqrt", "abs") else factor
        return inner if factor.op == "sqrt" else Term("pow", inner, number(2))

    whole = product_of(side)
    result = number(whole.coefficient**2)
    for factor in whole.scalars:
        result *= squared(factor)
    for factor in whole.divisors:
        result /= squared(factor)
    return tidy(result)


def _without_spread(setting: Setting) -> Proof | None:
    x, mean = sorted(setting.goal.args, key=lambda side: not side.is_random)
    if mean.op != "E" or mean.args[0] is not x:
        return None
    vanishing = Term("eq", variance := Term("Var", x), zeros(variance.shape))
    return *setting.argue(vanishing), text("A variable with no variance equals its mean, almost surely.")


def _norm_of_difference(setting: Setting) -> Proof | None:
    """The difference has length zero, or a definite form vanishes at it."""
    left, right = setting.goal.args
    is_indicated = any(ground.source == "zero_norm" for ground in setting.grounds)
    is_null_vector = left.shape[1] is ONE and not summands(right) and any(x.kind != "given" for x in setting.grounds)
    if left.shape == SCALAR or not (is_indicated or is_null_vector or not setting.evidence):
        return None
    difference = left - right if summands(right) else left
    forms: list[tuple[Term, Words]] = [
        (Term("pow", Term("norm", difference), number(2)), ("Only zero has norm zero, so",))
    ]
    for fact in setting.scope.hypotheses if left.shape[1] is ONE else ():
        if fact.op == "is" and fact.property_name == "pd" and fact.args[0].shape[0] is left.shape[0]:
            forms.append((difference.T * fact.args[0] * difference, words("As {}, it follows that", fact)))
    first, *rest = product_of(difference).word or [difference]
    if rest and left.shape[1] is ONE and not summands(right) and is_evidently(setting, first, "psd"):
        small = Term("le", flipped(x := multiplied(rest)) * first * x, number(0))
        if setting.scope.check(small):
            return *setting.argue(small), *concluded([("by ", written()["null_form"].cite)], setting.goal)
    for form, conclusion in forms:
        if lines := chain_between(setting.about(Term("eq", form, number(0))), form, number(0)):
            return text("We have"), *displayed(setting, lines), *stated(conclusion, setting.goal)
    return None


def _from_a_hypothesis(setting: Setting) -> Proof | None:
    """An assumed equation, worked out, is a multiple of the goal."""
    left, right = setting.goal.args
    wanted = left - right if summands(right) else left
    for given in (one.statement for one in setting.grounds if one.kind == "given" and one.statement.op == "eq"):
        known = given.args[0] - given.args[1] if summands(given.args[1]) else given.args[0]
        multiples = (tidy(number(factor) * wanted) for factor in (1, -1, 2, -2, 4, -4))
        is_square = known.shape[0] is known.shape[1] and known.shape != SCALAR
        forms = [known, known - known.T, known + known.T] if is_square else [known]
        pairs = ((form, one) for one in multiples for form in forms if setting.value(one) == setting.value(form))
        form, end = next(pairs, (known, None))
        why = "by assumption" if form is known else "by the assumption and its transpose"
        known = form
        if end and (lines := chains_of(setting.about(given)).full(known, end)):
            start = Line(Term("eq", zeros(known.shape), known), (why,))
            return *displayed(setting, [start, *lines]), *stated(("Hence",), setting.goal)
    return None


def _both_bounds(setting: Setting) -> Proof | None:
    evidence = setting.evidence
    bounds = [Term(op, *setting.goal.args) for op in ("le", "ge")] if setting.goal.args[0].shape == SCALAR else []
    if not bounds or not evidence or evidence.ground or evidence.step.rule != "logic":
        return None
    if not all(map(setting.scope.recorded, bounds)):
        return None
    below, above = map(setting.argue, bounds)
    return text("We show first that {}.", bounds[0]), *below, text("Now for the opposite inequality."), *above
