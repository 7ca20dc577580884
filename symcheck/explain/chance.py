"""Arguments for a normal law and for independence."""

from symcheck.explain.names import name_for
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.setting import Setting
from symcheck.explain.wording import text
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term, zeros

_JOINT = {"normal_pair", "normal_sample"}


def law(setting: Setting) -> Proof | None:
    goal = setting.goal
    steps = setting.evidence.walk(into_lemmas=True) if setting.evidence else ()
    uses = [one.ground for one in steps if one.ground]
    sources = {use.source for use in uses}
    x, y = goal.args[:2]
    if goal.op == "normal_given":
        return _conditional(setting)
    if goal.op == "normal" and sources & {"normal_image", *_JOINT} and not setting.scope.is_given(goal):
        jointly = [text("Independent normal vectors are jointly normal.")] if sources & _JOINT else []
        moments = [Term("eq", Term("E", x), y), Term("eq", Term("Var", x), goal.args[2])]
        moments = [one for one in moments if one.args[0] is not one.args[1]]
        normal = text("As an affine image of a normal vector, {} is normal.", x)
        return *jointly, normal, *(part for moment in moments for part in _moment(setting, moment))
    is_of_vectors = goal.op == "independent" and not goal.args[2:] and x.shape[1] is y.shape[1] is ONE
    uncorrelated = (set(map(setting.value, use.statement.args)) for use in uses if use.source == "normal_uncorrelated")
    if is_of_vectors and {setting.value(x), setting.value(y)} in uncorrelated:
        covariance = Term("Cov", x, y)
        normal = text("As affine images of one normal vector, {} and {} are jointly normal.", x, y)
        plan = text("So it is enough to show that they are uncorrelated.")
        return normal, plan, *setting.argue(Term("eq", covariance, zeros(covariance.shape)))
    return None


def _moment(setting: Setting, equation: Term) -> Proof:
    proof = setting.argue(equation)
    setting.scope.learn(equation)
    noun = "mean" if equation.args[0].op == "E" else "variance"
    is_chain = isinstance(proof[0], Chain) and proof[0].steps[0].statement.args[0] is equation.args[0]
    return (text(f"Its {noun} is"), *proof) if is_chain else proof


def _conditional(setting: Setting) -> Proof:
    """What is left of the variable after its conditional mean is normal, and independent of the condition."""
    x, mean, variance, given = setting.goal.args
    rest = name_for(setting.page, x - mean, "w e r")
    parts = [Term("normal", rest, zeros(x.shape), variance), Term("independent", rest, given)]
    return (
        text("We show that {}, and that {}.", *parts),
        *(part for one in parts for part in setting.argue(one, is_main=True)),
        text(
            "Given {}, the law of {} is thus unchanged, and {} differs from it by the constant {}.",
            given,
            rest,
            x,
            mean,
        ),
    )
