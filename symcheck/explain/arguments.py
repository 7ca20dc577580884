"""The plan of an argument for each kind of statement."""

from contextlib import suppress

from symcheck.explain import optima
from symcheck.explain.book.elementary import BYSTANDERS
from symcheck.explain.chance import by_regression, correlation, law
from symcheck.explain.citing import by_own_proof, is_routine, preliminaries, with_own_lemma
from symcheck.explain.definiteness import definite, invertible, semidefinite
from symcheck.explain.eigenvectors import by_an_eigenvector, by_the_form, eigenvalue, eigenvector, principal_axis
from symcheck.explain.equations import equation, root_checked
from symcheck.explain.inequalities import inequality
from symcheck.explain.lemmas import citation
from symcheck.explain.logic import by_cases, by_induction, by_logic, by_naming, by_witness, denial, each_of
from symcheck.explain.names import name_for
from symcheck.explain.products import length
from symcheck.explain.proofs import Proof, Text
from symcheck.explain.pseudoinverses import penrose_checked
from symcheck.explain.retelling import BY_DEFINITION, Unexplained, concluded, retold, stated
from symcheck.explain.rules import is_of_eigenvectors
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.subspaces import inclusion, membership, same_subspace
from symcheck.explain.termwise import among_its_arguments
from symcheck.explain.wording import because, listed, text
from symcheck.kernel.definitions import meaning
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import CONDITIONALS, LAWS, OPTIMA, ORDERS, ShapeError
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number, replaced

_DEFINED = ("inside", "subset", "eigenvalue_of")
_BY_LEMMAS = ("invertible", "singular", "full rank")
_BY_PATTERN = ("upper triangular", "lower triangular", "nonzero")
MOST_DEPTH = 6  # of auxiliary goals


def argue(setting: Setting) -> Proof:
    """A plan can fail on the way, in a goal of its own making. The certificate can always be retold."""
    setting = setting.with_evidence()
    with suppress(Unexplained, Unsupported, ShapeError):
        if setting.depth <= MOST_DEPTH:
            return _planned(setting)
    return retold(setting)


def _planned(setting: Setting) -> Proof:
    if setting.goal in setting.scope.hypotheses:
        return (text("By assumption, {}.", setting.goal),)
    if (found := by_own_proof(setting)) is not None:
        return found
    if found := by_an_eigenvector(setting) or by_the_form(setting) or among_its_arguments(setting):
        return found
    if setting.goal.op != "implies" and (found := by_naming(setting)):  # a choice may need the premise
        is_new = any(isinstance(part, Text) and part.words[0] == "Take " for part in found)  # the witness is another
        return (setting.goal.op in ("some", "forsome") and not is_new and with_own_lemma(setting, found)) or found
    if (found := by_logic(setting)) is not None:
        return found
    proof = by_cases(setting) or by_induction(setting) or _by_form(setting)
    if not setting.goal.ops.isdisjoint((*OPTIMA, "eq_up_to_sign", *CONDITIONALS, *LAWS)):  # it has had its lemmas
        return proof
    if setting.goal.op == "eq" and (
        any(map(is_subspace, setting.goal.args)) or _rests_on(setting, "pinv_unique") or "Corr" in setting.goal.ops
    ):
        return proof
    return with_own_lemma(setting, proof) or (*preliminaries(setting, proof), *proof)


def _by_form(setting: Setting) -> Proof:
    goal = setting.goal
    if goal.op in ("in", "same_set"):
        return optima.optimal_point(setting) if goal.op == "in" else optima.same_optima(setting)
    if not goal.ops.isdisjoint(("max", "min")) and (found := optima.optimal_value(setting)):
        return found
    if goal.op == "eq" and any(map(is_subspace, goal.args)):
        return same_subspace(setting)
    if goal.op in LAWS and (found := law(setting)):
        return found
    if found := _by_its_own_plan(setting) or _by_criterion(setting):
        return found
    if goal.op == "eq":
        return equation(setting)
    if goal.op in ORDERS:
        return inequality(setting)
    if goal.op == "is":
        return _property(setting)
    return by_witness(setting) or denial(setting) or _by_definition(setting) or retold(setting)


def _by_its_own_plan(setting: Setting) -> Proof | None:
    match setting.goal.op:
        case "eq" if _rests_on(setting, "pinv_unique"):
            return penrose_checked(setting)
        case "eq":
            return root_checked(setting) or by_regression(setting) or correlation(setting)
        case "is" if setting.goal.property_name == "invertible" and setting.goal.args[0].shape != SCALAR:
            return None if citation(setting) else invertible(setting)
        case "is" if setting.goal.property_name == "pd" and setting.goal.args[0].shape != SCALAR:
            return None if citation(setting) else definite(setting)
        case "eq_up_to_sign":
            return principal_axis(setting)
        case "eigenvector_of":
            return eigenvector(setting)
        case "eigenvalue_of":
            return eigenvalue(setting)
        case "inside":
            return membership(setting)
        case "subset":
            return inclusion(setting, *setting.goal.args)
    return None


def _rests_on(setting: Setting, source: str) -> bool:
    return bool(setting.evidence and setting.evidence.ground and setting.evidence.ground.source == source)


def _by_definition(setting: Setting) -> Proof | None:
    inner = meaning(setting.goal) if setting.goal.op in _DEFINED else None
    if not inner or not setting.about(inner).evidence:
        return None
    said = plain(setting, inner)
    if setting.scope.is_given(said):
        return stated((BY_DEFINITION,), setting.goal)
    lead = (
        "By definition, we" if setting.goal.op == "eigenvalue_of" else "A projection fixes exactly its subspace, so we"
    )
    return *stated((f"{lead} have to show that",), said), *setting.argue(said, is_main=True)


def _by_criterion(setting: Setting) -> Proof | None:
    """The goal is the conclusion of a lemma whose premises take the real work."""
    ground = setting.evidence and setting.evidence.ground
    if (
        not ground
        or ground.kind != "lemma"
        or ground.source in BYSTANDERS
        or ground.source.startswith(("exp", "log"))
        or ground.source.endswith(("square", "squares", "inverse_unique"))
    ):
        return None
    needs = [plain(setting, fact) for fact in ground.premises if not is_routine(setting, fact)]
    if not needs or setting.value(ground.statement) != setting.value(setting.goal):
        return None
    if not all(map(setting.is_readable, needs)) or not (reason := setting.reason(ground)):
        return None
    long = [value for _, one in ground.values if length(value := plain(setting, one)) > 3 and value.shape != SCALAR]
    needs = [replaced(fact, {value: name_for(setting.page, value) for value in long}) for fact in needs]
    wanted = listed(needs) if sum(map(length, needs)) <= 40 else "its conditions"
    opening = text(
        "{}, it is enough to check {}{}.", because([reason]), "that " if isinstance(wanted, tuple) else "", wanted
    )
    return opening, *each_of(setting, needs)


def _property(setting: Setting) -> Proof:
    goal = setting.goal
    name, inner = goal.property_name, meaning(goal)
    if name == "invertible" and goal.args[0].shape == SCALAR:
        return setting.argue(Term("ne", goal.args[0], number(0)))
    for ground in setting.scope.uses.values() if name == "pd" else ():
        if setting.value(ground.statement) == setting.value(goal):
            return concluded([setting.reason(ground)], goal)
    if is_of_eigenvectors(goal) and not setting.is_main:
        return (text("By construction, {}.", goal),)
    if name == "psd" and goal.args[0].shape != SCALAR:
        return semidefinite(setting)
    if name == "singular" and inner and (found := denial(setting.about(inner))):
        return found
    if name in _BY_PATTERN and all(one.kind == "given" and one.statement.op == "is" for one in setting.grounds):
        return concluded([setting.reason(one) for one in setting.grounds], goal)
    if name in _BY_LEMMAS or inner is None or not setting.about(inner).evidence:
        return retold(setting)
    parts = [part if name == "pd" or part.op != "is" else meaning(part) or part for part in conjuncts(inner)]
    if name == "orthogonal":
        parts = parts[:1]
    proof = each_of(setting, [part for part in parts if not setting.scope.is_given(part)] or parts, is_main=True)
    if not proof:
        return (text("We saw above that {}, so {}.", inner, goal),)
    return (*proof, text("So {}.", goal)) if setting.is_main else proof
