"""An equation that no chain reaches: it comes from multiplying a known equation, or from equations drawn on the way."""

from collections.abc import Iterator

from symcheck.explain.assumptions import assumed_equations, equations_in
from symcheck.explain.chains import Chains
from symcheck.explain.laws import expanded, transpose_of
from symcheck.explain.lines import Line, are_true, displayed
from symcheck.explain.moves import Moves
from symcheck.explain.products import length, letters, product_of, shown, summands, tidy
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.record import Evidence
from symcheck.explain.retelling import derived_steps
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.wording import MOST_QUOTED_LENGTH, TRANSPOSING, Reason, since, text
from symcheck.kernel.proofs import hole
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.term import Term, var

MOST_LENGTH = 24  # of an equation that is multiplied
MOST_FRAMES = 2
Frame = tuple[tuple[Term, ...], tuple[Term, ...]]  # the factors on the left and on the right


def by_milestones(setting: Setting) -> Proof | None:
    """Of the equations that the prover drew on its way, those that a chain needs are shown first."""
    drawn = [plain(setting, one.statement) for one in derived_steps(setting, most=40) if one.statement.op == "eq"]
    drawn = [min(one, one.with_args(map(transpose_of, one.args)), key=_transposes) for one in drawn]
    drawn = [one for one in dict.fromkeys(drawn) if length(one) <= MOST_QUOTED_LENGTH and len(set(one.args)) > 1]
    if not drawn or setting.depth > 2:
        return None
    trial = setting.assuming()
    trial.scope.shown += drawn
    lines = Chains(Moves(trial)).full(*setting.goal.args) or []
    quoted = [reason[-1] for line in lines for reason in line.reasons if not isinstance(reason, str)]
    needed = [one for one in drawn if one in quoted or Term("eq", *one.args[::-1]) in quoted]
    if not needed:
        return None
    proof: Proof = ()
    for equation in needed:
        work = setting.argue(equation)
        proof += (text("Next," if proof else "First,"), *work) if isinstance(work[0], Chain) else work
        setting.scope.learn(equation)
    return *proof, text("Hence"), *displayed(setting, lines)


def _transposes(term: Term) -> int:
    return sum(node.op == "transpose" for node in shown(term))


def _frames(setting: Setting, equation: Term, context: Term) -> Iterator[Frame]:
    gap = var(hole(equation.args[0]))
    for product in (part for summand in summands(tidy(context)) for part in expanded(summand)):
        word = (
            product.word
            if gap in product.word
            else next((letters(x) for x in product.scalars if gap in letters(x)), ())
        )
        if gap in word:
            left, right = (word[: word.index(gap)], word[word.index(gap) + 1 :])
            yield tuple(plain(setting, x) for x in left), tuple(plain(setting, x) for x in right)


def _uses(setting: Setting, evidence: Evidence) -> Iterator[tuple[Term, list[Frame]]]:
    """Each known equation that the step multiplies, with the factors."""
    known = {setting.value(one) for one in equations_in(Term("and", *setting.scope.hypotheses, *setting.scope.shown))}
    for premise, context in zip(evidence.premises, evidence.step.data[1], strict=False):
        equation = premise.statement
        if setting.value(equation) in known:
            frames = list(dict.fromkeys(_frames(setting, equation, context)))
            if frames and setting.is_readable(said := plain(setting, equation), MOST_LENGTH):
                yield said, frames


def _by_inverses(setting: Setting) -> Iterator[tuple[Term, list[Frame]]]:
    """Each assumed equation, with the inverses that cancel a factor at one of its ends."""
    inverses = setting.inverses()
    for pair in assumed_equations(setting):
        ends = [word for side in pair if (word := product_of(side).word)]
        frames: list[Frame] = [((inverses[word[0]],), ()) for word in ends if word[0] in inverses]
        frames += [((), (inverses[word[-1]],)) for word in ends if word[-1] in inverses]
        yield Term("eq", *pair), list(dict.fromkeys(frames))


def _by_pseudoinverses(setting: Setting) -> Iterator[tuple[Term, list[Frame]]]:
    """`pinv(A)` is `pinv(A) pinv(A)' A'`, so it sends to zero whatever `A'` does."""
    inverses = {node.args[0].T: node for node in setting.goal.walk() if node.op == "pinv"}
    for pair in assumed_equations(setting):
        for left, right in (pair, map(transpose_of, pair)):
            word = product_of(left).word
            if word and not summands(right) and (inverse := inverses.get(word[0])):
                yield Term("eq", left, right), [((inverse, inverse.T), ())]


def by_multiplying(setting: Setting) -> Proof | None:
    evidence = setting.evidence
    uses = _uses(setting, evidence) if evidence and evidence.step.rule == "algebra" else ()
    recorded = sorted(uses, key=lambda use: -length(use[0]))
    for equation, frames in (*recorded, *_by_inverses(setting), *_by_pseudoinverses(setting)):
        if not (useful := list(filter(any, frames[:MOST_FRAMES]))):
            continue
        barred: list[Reason] = [since(equation), (TRANSPOSING, equation), since(Term("eq", *equation.args[::-1]))]
        others = Chains(Moves(setting, barred))
        for frame in useful:
            if found := _in_one_chain(setting, others, equation, frame):
                return found
    return None


def _in_one_chain(setting: Setting, others: Chains, equation: Term, frame: Frame) -> Proof | None:
    """`left = l a r = l b r = right`, for the known equation `a = b`."""
    (before, after), (left, right) = frame, setting.goal.args
    multiples = [multiplied([*before, side, *after]) for side in equation.args]
    for a, b in (multiples, multiples[::-1]) if multiples[0].shape == left.shape else ():
        first = others.full(left, a)
        if first is not None and (last := others.full(b, right)) is not None:
            lines = [*first, Line(Term("eq", a, b), (since(equation),)), *last]
            return displayed(setting, lines) if are_true(setting, lines) else None
    return None
