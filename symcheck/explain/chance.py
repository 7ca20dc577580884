"""Arguments for a normal law and for independence."""

from symcheck.explain.logic import each_of
from symcheck.explain.names import plain
from symcheck.explain.proofs import Proof
from symcheck.explain.setting import Setting
from symcheck.explain.wording import text
from symcheck.kernel.definitions import meaning
from symcheck.terms.logic import conjuncts
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term, zeros

_JOINT = {"normal_pair", "normal_sample"}


def law(setting: Setting) -> Proof | None:
    goal = setting.goal
    steps = setting.evidence.walk(into_lemmas=True) if setting.evidence else ()
    uses = [one.ground for one in steps if one.ground]
    sources = {use.source for use in uses}
    x, y = goal.args[:2]
    if goal.op == "normal_given" and (inner := meaning(goal)):
        parts = [plain(setting, part) for part in conjuncts(inner) if part.op != "eq"]
        opening = text("It is enough to show that {} is independent of {}, and to find its law.", x - y, goal.args[3])
        return opening, *each_of(setting, parts, is_main=True)
    if goal.op == "normal" and sources & {"normal_image", *_JOINT} and not setting.scope.is_given(goal):
        jointly = [text("Independent normal vectors are jointly normal.")] if sources & _JOINT else []
        normal = text("As an affine image of a normal vector, {} is normal. It remains to find its moments.", x)
        moments = [Term("eq", Term("E", x), y), Term("eq", Term("Var", x), goal.args[2])]
        return *jointly, normal, *each_of(setting, moments)
    is_of_vectors = goal.op == "independent" and not goal.args[2:] and x.shape[1] is y.shape[1] is ONE
    uncorrelated = (set(map(setting.value, use.statement.args)) for use in uses if use.source == "normal_uncorrelated")
    if is_of_vectors and {setting.value(x), setting.value(y)} in uncorrelated:
        covariance = Term("Cov", x, y)
        normal = text("As affine images of one normal vector, {} and {} are jointly normal.", x, y)
        plan = text("So it is enough to show that they are uncorrelated.")
        return normal, plan, *setting.argue(Term("eq", covariance, zeros(covariance.shape)))
    return None
