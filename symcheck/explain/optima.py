"""Arguments for an optimum: a bound that holds at every feasible point, and a point that attains it."""

from collections.abc import Sequence

from symcheck.explain.bounds import bounded
from symcheck.explain.chains import chains_of
from symcheck.explain.inequalities import exposed
from symcheck.explain.lemmas import citation
from symcheck.explain.lines import displayed
from symcheck.explain.names import opened_at
from symcheck.explain.products import inverted, length, product_of, summands, total, unbracketed, unfolded
from symcheck.explain.proofs import Chain, Proof, Text, Words
from symcheck.explain.quadratics import about_the_best_point
from symcheck.explain.retelling import retold, stated
from symcheck.explain.rules import is_of_eigenvectors
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.wording import Reason, any_value, because, listed, since, text, words
from symcheck.kernel.conditions import prepared, side_conditions
from symcheck.kernel.definitions import optimal
from symcheck.kernel.normal_form import is_background
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, conjunction, integer, number, replaced, substitute, var, zeros

MOST_UNNAMED_LENGTH = 12


class Problem:
    """An optimum, seen from an arbitrary feasible point. That has the symbols which the certificate gave it."""

    def __init__(self, setting: Setting, best: Term, points: Sequence[Term]) -> None:
        self.is_maximum = best.op.endswith("max")
        self.noun = "maximum" if self.is_maximum else "minimum"
        where = prepared(Term("argmax" if self.is_maximum else "argmin", *best.args, data=best.bound))
        everywhere = optimal(where, tuple(points)).args[1]
        self.rivals, constraints = everywhere.bound, everywhere.args[0].args[0]
        self.point = dict(zip(self.rivals, points, strict=True))
        moved = dict(zip(best.bound, map(var, self.rivals), strict=True))
        self.objective = substitute(best.args[0], moved)
        self.inner = setting.assuming(constraints, symbols=self.rivals)
        self.conditions = [substitute(one, moved) for one in best.args[1:]]
        self.inner.scope.supposed += self.conditions
        self.requirements = [
            Term("is", var(symbol), data=name)
            for symbol in self.rivals
            for name in symbol.properties
            if name != "subspace"
        ]
        self.requirements += self.conditions

    @property
    def anywhere(self) -> Words:
        conditions = words(" with {}", listed(self.conditions)) if self.conditions else ""
        return words("Take {}{}.", listed([any_value(symbol) for symbol in self.rivals]), conditions)

    @property
    def at(self) -> Words:
        rivals = (Term("proj", var(x)) if is_subspace(var(x)) else var(x) for x in self.point)
        return listed([Term("eq", *pair) for pair in zip(rivals, self.point.values(), strict=True)])

    def adopt_names(self, setting: Setting) -> None:
        """Once the proof has given a long point a name, it is called by that."""
        named = zip(self.point.items(), self.named(setting), strict=True)
        self.point = {symbol: name if length(value) > MOST_UNNAMED_LENGTH else value for (symbol, value), name in named}

    def named(self, setting: Setting) -> list[Term]:
        names = {
            setting.value(name): name for name in setting.page.names.values() if name.free <= setting.scope.symbols
        }
        return [names.get(setting.value(value), value) for value in self.point.values()]

    def bound(self, value: Term) -> Term:
        return Term("le" if self.is_maximum else "ge", self.objective, value)


def _feasibility(setting: Setting, problem: Problem) -> Proof:
    """In a sentence, if each condition takes only one step."""
    reasons: list[Reason] = []
    work: Proof = ()
    for condition in problem.requirements:
        there = opened_at(condition, problem.point)
        if is_of_eigenvectors(there):
            kind = "eigenvector" if "eig" in "".join(there.ops) else "singular vector"
            is_one = there.args[0].shape[1] is ONE
            reasons.append(words("{} is a unit vector", there.args[0]) if is_one else f"the {kind}s are orthonormal")
        elif there.op == "le" and there.args[0].op == "rank" and (thin := _thin_factor(*there.args)):
            reasons.append(words("its factor {} has only {} columns", thin, there.args[1]))
        elif said := _by_its_factors(setting, there):
            reasons.append(said)
        elif there in setting.scope.hypotheses or is_background(there):
            reasons.append(since(there))
        elif there.op in ("le", "ge") and (lines := chains_of(setting.about(there)).full(*there.args)):
            work += displayed(setting, lines)
        else:
            work += setting.argue(there)
    if work:
        lead = (
            text("This point is feasible, because")
            if isinstance(work[0], Chain)
            else text("We check that this point is feasible.")
        )
        return lead, *work
    return (text("This point is feasible, {}.", because(reasons)),) if reasons else ()


def _by_its_factors(setting: Setting, condition: Term) -> Reason | None:
    """For a point that is a projection, or is made of eigenvectors or singular vectors."""
    if condition.op == "inside" and product_of(condition.args[0]).word[:1] == (Term("proj", condition.args[1]),):
        return words("a projection onto {} lies in it", condition.args[1])
    matrix = condition.args[0].args[0] if condition.args[0].op == "tr" else condition.args[0]
    word = product_of(matrix).word if condition.op in ("is", "eq") else ()
    frames = [letter.args[0] if letter.op == "transpose" else letter for letter in word]
    if len(word) != 2 or not all(is_of_eigenvectors(Term("is", frame, data="orthonormal")) for frame in frames):
        return None
    if not setting.about(condition).evidence:
        return None
    if word[1] is word[0].T and (condition.data == "projection" or matrix is not condition.args[0]):
        return words(
            "it projects onto the span of the {} orthonormal columns of {}", integer(word[0].shape[1]), word[0]
        )
    return "a product of orthogonal matrices is orthogonal" if condition.data == "orthogonal" else None


def _thin_factor(rank: Term, most: Term) -> Term | None:
    return next((x for x in product_of(rank.args[0]).word if x.shape[1] is most.size), None)


def _attained(setting: Setting, problem: Problem, value: Term) -> Proof:
    needed = [fact for point in problem.point.values() for fact in side_conditions(point) if fact.op == "ne"]
    problem.adopt_names(setting)
    there, at = opened_at(problem.objective, problem.point), problem.at
    opening: Proof = (text("Now take {}.", at),)
    if needed := [fact for fact in needed if not setting.scope.check(fact)]:
        nothing = {symbol: zeros(symbol.shape) for symbol in problem.point}
        conditions = (opened_at(one, nothing) for one in (*problem.requirements, Term("eq", problem.objective, value)))
        otherwise = setting.assuming(Term("not", conjunction(needed))).scope.check(conjunction(conditions), effort=2)
        zero = "Suppose that {}, as otherwise the zero point attains the bound, and take {}."
        opening = (text(zero if otherwise else "Reading a quotient as zero unless {}, take {}.", listed(needed), at),)
        setting = setting.assuming(*needed) if otherwise else setting
    work = () if there is value else _led(setting.argue(Term("eq", there, value)))
    return (
        *opening,
        *_feasibility(setting, problem),
        *work,
        text(f"So the bound is attained, and is the {problem.noun}."),
    )


def _led(proof: Proof) -> Proof:
    if isinstance(first := proof[0], Text) and str(first.words[0]).startswith(("By ", "Since ")):
        start = str(first.words[0])
        return text("At this point, {}", (start[0].lower() + start[1:], *first.words[1:])), *proof[1:]
    return (text("At this point,"), *proof) if isinstance(first, Chain) else proof


def _simplified(problem: Problem, bound: Term) -> Proof:
    """Brings the objective to the form that a lemma bounds, once for all points."""
    inner = problem.inner.about(problem.bound(bound))
    form = exposed(inner, problem.objective)
    chains = chains_of(inner)
    if (
        form is None
        or length(form) > length(problem.objective) + 10
        or chains.moves.likenesses[-1].key(form) == chains.moves.likenesses[-1].key(problem.objective)
    ):
        return ()
    if not (lines := chains.between(problem.objective, form)):
        return ()
    problem.objective = form
    return text("Then"), *displayed(inner, lines)


def _value_at(setting: Setting, there: Term) -> Term:
    """With eigenvalues for eigenvectors if that can be had, and else as it stands."""
    forms = [unbracketed(route.end) for route in chains_of(setting.about(Term("eq", there, there))).routes(there)]
    values = [form for form in forms if form.ops.isdisjoint(("eigvecs", "eigvals")) or "eigvecs" not in there.ops]
    best = min(values, key=lambda form: length(form) + 9 * ("eigvec" in form.ops), default=there)
    return best if "eigvecs" in there.ops or 3 * length(best) <= 2 * length(there) else there


def _without_idle_transposes(setting: Setting, point: Term) -> Term:
    turned = (node for node in point.walk() if node.op == "transpose" and inverted(node.args[0]))
    return replaced(point, {x: x.args[0] for x in turned if setting.scope.holds(Term("eq", x, x.args[0]))})


def optimal_point(setting: Setting) -> Proof:
    best, *points = setting.goal.args
    problem = Problem(setting, best, points)
    there, anywhere = opened_at(problem.objective, problem.point), Text(problem.anywhere)
    inner = problem.inner.about(problem.bound(there), is_main=True)
    if not problem.is_maximum and (found := about_the_best_point(inner, problem.objective, problem.point)):
        return anywhere, *found, *_no_better(setting, problem)
    if found := _by_one_term(setting, problem):
        return anywhere, *found
    if not inner.evidence:
        return retold(setting)
    opening = _simplified(problem, there)
    there = opened_at(problem.objective, problem.point)
    value = _value_at(setting, there)
    if value is not there and inner.about(problem.bound(value)).evidence:
        return anywhere, *opening, *_next(inner, problem.bound(value), opening), *_attained(setting, problem, value)
    return anywhere, *opening, *_next(inner, problem.bound(there), opening), *_no_better(setting, problem)


def _by_one_term(setting: Setting, problem: Problem, value: Term | None = None) -> Proof | None:
    """The objective is worked out until only one term varies. A lemma bounds that, and the point attains the bound."""
    is_norm = problem.objective.op == "norm"
    objective = Term("pow", problem.objective, number(2)) if is_norm else problem.objective
    if not (found := bounded(problem.inner, objective, problem.rivals, problem.is_maximum)):
        return None
    attained = Term("eq", opened_at(found.term, problem.point), found.bound)
    if not (citation(setting.about(attained)) or setting.about(attained).with_evidence().evidence):
        return None
    same = value and Term("eq", found.lines[-1].statement.args[1], Term("pow", value, number(2)) if is_norm else value)
    rest = chains_of(setting.about(same)).between(*same.args) if same else []
    if rest is None:
        return None
    return (
        text("It is enough to consider the square of the norm, and" if is_norm else "Then"),
        *displayed(problem.inner, [*found.lines, *rest]),
        text("Now take {}.", problem.at),
        *_feasibility(setting, problem),
        *_led(setting.argue(attained)),
        text(f"So the bound is attained, and is the {problem.noun}."),
    )


def _next(setting: Setting, bound: Term, opening: Proof) -> Proof:
    proof = setting.argue(bound, is_main=True)
    return (text("Now" if opening else "Then"), *proof) if proof and isinstance(proof[0], Chain) else proof


def _no_better(setting: Setting, problem: Problem) -> Proof:
    problem.adopt_names(setting)
    points = listed(problem.named(setting))
    feasible = _feasibility(setting, problem)
    verdict = "So no point does better than {}." if feasible else f"So the {problem.noun} is attained at {{}}."
    return text(verdict, points), *feasible


def optimal_value(setting: Setting) -> Proof | None:
    """For a statement that holds a `max` or a `min`."""
    goal = setting.goal
    steps = (one for one in setting.evidence.walk()) if setting.evidence else ()
    for best in (
        one.premises[0].statement for one in steps if one.step.rule == "optimum" and setting.scope.covers(one)
    ):
        points = [_without_idle_transposes(setting, plain(setting, point)) for point in best.args[1:]]
        for side, value in (goal.args, goal.args[::-1]) if goal.op == "eq" else ():
            optimum = side.args[0] if side.op == "def" else side
            if optimum.op in ("max", "min") and value.ops.isdisjoint(("max", "min")):
                problem = Problem(setting, optimum, points)
                if not problem.inner.about(problem.bound(value)).evidence:
                    return None
                there = problem.inner.about(problem.bound(value), is_main=True)
                least = not problem.is_maximum and about_the_best_point(there, problem.objective, problem.point)
                if not least and (found := _by_one_term(setting, problem, value)):
                    return text("{}", problem.anywhere), *found
                opening = () if least else _simplified(problem, value)
                bounded = least or (*opening, *_next(problem.inner, problem.bound(value), opening))
                return text("{}", problem.anywhere), *bounded, *_attained(setting, problem, value)
        located = best.with_args((best.args[0], *points))
        if setting.value(located) != setting.value(goal) and setting.is_readable(located):
            return (
                text("We first find the optimum."),
                *setting.argue(located),
                *stated(("Putting in this point gives",), goal),
            )
    return None


def same_optima(setting: Setting) -> Proof:
    """One objective is a constant plus a multiple of the other."""
    first, second = setting.goal.args
    problem = Problem(setting, first, [var(symbol) for symbol in first.bound])
    inner, rivals = problem.inner, problem.rivals
    f, g = problem.objective, substitute(second.args[0], dict(zip(second.bound, map(var, rivals), strict=True)))
    if length(unfolded(f, lambda node: node is f)) > length(unfolded(g, lambda node: node is g)):
        f, g = g, f
    chains = chains_of(inner.about(Term("eq", g, f)))
    sizes = [var(symbol) for symbol in sorted(inner.scope.symbols) if symbol.kind == "dimension"]
    sign = 1 if first.op == second.op else -1
    for route in chains.routes(g):
        end = unbracketed(route.end)
        constant = [part for part in summands(end) if part.term.free.isdisjoint(rivals)]
        for multiple in (f, *(size * f for size in sizes), *(f / size for size in sizes)):
            line = total([*constant, product_of(multiple).scaled(sign)], SCALAR)
            if inner.value(line) == inner.value(end) and (lines := chains.between(g, line)):
                why = "Only the last term depends on {}" if constant else "The factor does not depend on {}"
                verdict = text(f"{why}, so the two problems have the same solutions.", listed(list(map(var, rivals))))
                return text("{} Then", problem.anywhere), *displayed(inner, lines), verdict
    return retold(setting)
