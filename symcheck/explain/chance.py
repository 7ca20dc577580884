"""Arguments for a normal or chi-squared law, for independence and for a conditional moment."""

from collections.abc import Iterable, Iterator
from itertools import product

from symcheck.explain.assumptions import MOMENTS
from symcheck.explain.book.entries import written
from symcheck.explain.chains import Route, chains_of
from symcheck.explain.laws import transpose_of
from symcheck.explain.lines import Line, across, are_true, displayed
from symcheck.explain.logic import each_of
from symcheck.explain.names import name_for
from symcheck.explain.products import (
    SUMS,
    inverted,
    length,
    letters,
    product_of,
    shown,
    summands,
    tidy,
    unbracketed,
    unfolded,
)
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.record import Ground
from symcheck.explain.retelling import concluded, stated
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.wording import definition_of, listed, text, words
from symcheck.terms.arithmetic import flipped, multiplied, vanishes
from symcheck.terms.shapes import CONDITIONALS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, conjunction, identity, integer, number, substitute, var, zeros

_JOINT = {"normal_pair", "normal_sample"}


def _uses(setting: Setting) -> dict[str, Ground]:
    """The last use of each axiom and lemma."""
    steps = setting.evidence.walk(into_lemmas=True) if setting.evidence else ()
    return {one.ground.source: one.ground for one in steps if one.ground}


def law(setting: Setting) -> Proof | None:
    plans = {"normal_given": _conditional, "normal": _normal, "independent": _independence, "chi2": _chi_squared}
    return (
        plans[setting.goal.op](setting)
        if setting.goal.op in plans and not setting.scope.is_given(setting.goal)
        else None
    )


def _jointly(setting: Setting) -> Proof:
    """Why there is one normal vector that all the others come from."""
    given = [fact for fact in setting.scope.hypotheses if fact.op == "normal_given"]
    if not _uses(setting).keys() & _JOINT:
        return ()
    if given:
        y, mean, _, x = given[0].args
        rest = "The conditional law of {} given {} is normal, and the same for every value. So it is independent of {}"
        return (text(rest + ", and {} and {} are jointly normal.", y - mean, x, x, x, y),)
    return (text("Independent normal vectors are jointly normal."),)


def _normal(setting: Setting) -> Proof | None:
    if not _uses(setting).keys() & {"normal_image", *_JOINT}:
        return None
    x, mean, variance = setting.goal.args
    moments = [Term("eq", Term("E", x), mean), Term("eq", Term("Var", x), variance)]
    normal = text("As an affine image of a normal vector, {} is normal.", x)
    works = (_moment(setting, one) for one in moments if one.args[0] is not one.args[1])
    return *_jointly(setting), normal, *(part for work in works for part in work)


def _moment(setting: Setting, equation: Term) -> Proof:
    proof = setting.argue(equation)
    setting.scope.learn(equation)
    noun = "mean" if equation.args[0].op == "E" else "variance"
    is_chain = isinstance(proof[0], Chain) and proof[0].steps[0].statement.args[0] is equation.args[0]
    return (text(f"Its {noun} is"), *proof) if is_chain else proof


def _is_affine(term: Term) -> bool:
    if not term.is_random or term.op in ("var", "member"):
        return True
    random = [arg for arg in term.args if arg.is_random]
    is_linear = term.op in (*SUMS, "neg", "transpose", "block") or (term.op == "mul" and len(random) == 1)
    is_linear = is_linear or (term.op in ("div", "sum", "part", "def", "mean") and random == [term.args[0]])
    return is_linear and all(map(_is_affine, random))


def _affine_parts(term: Term, ranges: tuple[Term, ...] = ()) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The affine terms that it is a function of, each with the sums whose indices it has. Of `x' A x` that is `A x`."""
    word = letters(term) if term.op == "mul" and term.shape == SCALAR else ()
    if term.is_random and _is_affine(term):
        yield flipped(term) if term.shape[1] is not ONE else term, ranges
    elif len(word) > 2 and word[0] is flipped(word[-1]) and not any(x.is_random for x in word[1:-1]):
        yield multiplied(word[1:]), ranges
    elif term.is_random:
        for arg in term.args:
            yield from _affine_parts(arg, (*ranges, term) if term.op == "sum" else ranges)


def _independence(setting: Setting) -> Proof | None:
    """Affine images of a normal vector are independent if they are uncorrelated, and so are functions of them."""
    goal = setting.goal
    if all(side.op == "member" and side.symbol.kind == "iid" for side in goal.args):
        return (text("By assumption, {}.", goal),)
    if goal.args[2:] or "normal_uncorrelated" not in _uses(setting):
        return None
    ours, theirs = (dict(_affine_parts(side)) for side in goal.args)
    sums = [one for ranges in (*ours.values(), *theirs.values()) for one in ranges]
    bounds = [Term("and", Term("le", x.args[1], var(x.bound[0])), Term("le", var(x.bound[0]), x.args[2])) for x in sums]
    inner = setting.assuming(*bounds, symbols=[one.bound[0] for one in sums]) if sums else setting
    covariances = [Term("Cov", x, y) for x, y in product(ours, theirs) if x.shape[1] is y.shape[1] is ONE]
    vanishing = [vanishes(one) for one in covariances]
    if not 0 < len(vanishing) == len(ours) * len(theirs) <= 2 or not all(map(inner.scope.is_true, vanishing)):
        return None
    pairs = zip(goal.args, (ours, theirs), strict=True)
    functions = [
        words("{} is a function of {}", side, listed(list(parts))) for side, parts in pairs if side not in parts
    ]
    where = words(", where {}", listed(list(dict.fromkeys(bounds)))) if sums else ""
    enough = "So it is enough to show that they are uncorrelated."
    return (
        *([text("Note that {}{}.", listed(functions), where)] if functions else []),
        *_jointly(setting),
        text("As affine images of one normal vector, {} are jointly normal.", listed([*ours, *theirs])),
        text(enough),
        *each_of(inner, vanishing),
        *([text("Functions of independent variables are independent, so {}.", goal)] if functions else []),
    )


def _chi_squared(setting: Setting) -> Proof | None:
    uses, (q, count) = _uses(setting), setting.goal.args
    if (sample := uses.get("chi_squared_sample")) and (total := sample.statement.args[0]).op == "sum":
        first = plain(setting, substitute(total.args[0], {total.bound[0]: total.args[1]}))
        each = Term("chi2", first, plain(setting, sample.premises[-1].args[-1]))
        return (
            *(setting.argue(Term("eq", q, total)) if tidy(total) is not tidy(q) else ()),
            text("The terms of this sum are independent, and each has the law of the first."),
            *setting.argue(each),
            text("Degrees of freedom add up over independent terms, so {}.", setting.goal),
        )
    if count is number(1) and (found := _square_of_standard(setting, q)):
        return found
    return _by_quadratic_form(setting, form) if (form := uses.get("quadratic_form_law")) else None


def _square_of_standard(setting: Setting, q: Term) -> Proof | None:
    whole = product_of(q)
    random = [x for x in whole.scalars if x.is_random]
    if len(random) != 2 or random[0] is not random[1]:
        return None
    variance = product_of(number(1) / whole._replace(scalars=tuple(x for x in whole.scalars if not x.is_random)).term)
    normal = Term("normal", random[0], number(0), variance.term)
    if not setting.scope.is_true(normal):
        return None
    return *setting.argue(normal), text("So {} is the square of a standard normal variable.", q)


def _by_quadratic_form(setting: Setting, use: Ground) -> Proof | None:
    values = {name: plain(setting, value) for name, value in use.values}
    x, s, (q, count) = values["x"], values["S"], setting.goal.args
    sample = next((symbol for symbol in x.free if symbol.kind == "iid" and symbol.shape == SCALAR), None)
    ones, scale = Term("ones", size := integer(x.shape[0])), product_of(s).factor.term
    centring = [tidy((identity(x.shape[0]) - ones * ones.T / size) / scale)] if x.shape != SCALAR else []
    forms = [
        chains_of(setting.about(Term("eq", values["A"], values["A"]))).shortest(values["A"]),
        *(one for one in centring if setting.scope.holds(Term("eq", values["A"], one))),
    ]
    z = x if length(x) <= 2 else name_for(setting.page, x, "z", is_witness=bool(sample))
    a = matrix if length(matrix := min(forms, key=length)) <= 2 else name_for(setting.page, matrix, "M")
    pairs = ((q, z.T * a * z), (s * a * s * a * s, s * a * s), (Term("tr", tidy(a * s)), count))
    needs = [Term("eq", tidy(left), tidy(right)) for left, right in pairs if tidy(left) is not tidy(right)]
    if not all(map(setting.scope.is_true, needs)):
        return None
    normal = Term("normal", z, zeros(z.shape), s)
    if sample:
        lead = (
            "Let {} be the vector of the observations, less their mean value. They are independent and normal, so {}."
        )
        first: Proof = (text(lead, z, normal),)
        if a.op == "def" and matrix in centring:
            first += stated(
                ("Multiplying by a centring matrix subtracts the average from each entry, so",), needs.pop(0)
            )
    else:
        first = () if setting.scope.is_given(normal) else setting.argue(normal)
    return *first, *each_of(setting, needs), *concluded([("by ", written()["quadratic_form_law"].cite)], setting.goal)


def _conditional(setting: Setting) -> Proof:
    """What is left of the variable after its conditional mean is normal, and independent of the condition."""
    x, mean, variance, given = setting.goal.args
    if inverted(unfolded(variance)):  # it comes from the formula by Woodbury's identity
        moments = [Term("eq", Term("E_given", x, given), mean), Term("eq", Term("Var_given", x, given), variance)]
        if found := _by_the_formula(setting, moments):
            return *found, text("The conditional law is normal, so {}.", setting.goal)
    rest = name_for(setting.page, x - mean, "w e r")
    parts = [Term("normal", rest, zeros(x.shape), variance), Term("independent", rest, given)]
    ending = "Given {}, the law of {} is thus unchanged, and {} differs from it by the constant {}."
    return (
        text("We show that {}, and that {}.", *parts),
        *(part for one in parts for part in setting.argue(one, is_main=True)),
        text(ending, given, rest, x, mean),
    )


def _without_moments(setting: Setting, term: Term) -> tuple[Proof, Term] | None:
    """A chain to a short form in which no mean or covariance is left."""
    for known in (fact for fact in setting.scope.shown if fact.op == "eq" and fact.args[0] is term):
        return (), known.args[1]
    chains = chains_of(setting.about(Term("eq", term, term)))
    routes = [route for route in chains.routes(term) if not any(x.op in MOMENTS for x in shown(unfolded(route.end)))]
    best = min(routes, key=lambda route: route.cost + length(route.end) / 2, default=None)
    if not best or not are_true(setting, best.lines):
        return None
    return displayed(setting, best.lines), unbracketed(best.end)


def correlation(setting: Setting) -> Proof | None:
    """The covariance and the two variances are worked out, each on its own."""
    node = setting.goal.args[0]
    if node.op != "Corr" or "Corr" in setting.goal.args[1].ops:
        return None
    moments = [Term("Cov", *node.args), *(Term("Var", x) for x in node.args)]
    routes = [min(chains_of(setting).routes(moment), key=_left_to_do) for moment in moments]
    cross, first, second = (unbracketed(route.end) for route in routes)
    works = [displayed(setting, route.lines) for route in routes if route.lines and are_true(setting, route.lines)]
    start = Line(Term("eq", node, tidy(cross / Term("sqrt", tidy(first * second)))), (definition_of(node),))
    if len(works) < 2 or not (lines := across(setting, [start], [], ("simplify",))):
        return None
    return *_one_by_one(works), text("Hence"), *displayed(setting, lines)


def _left_to_do(route: Route) -> float:
    products = sum(x.op == "mul" and SCALAR not in (x.args[0].shape, x.args[1].shape) for x in shown(route.end))
    return route.cost / 8 + length(route.end) + 6 * products


def _one_by_one(works: Iterable[Proof]) -> Proof:
    return tuple(part for at, work in enumerate(works) for part in (text("Next," if at else "We have"), *work))


def by_regression(setting: Setting) -> Proof | None:
    """A conditional moment of jointly normal vectors."""
    node, other = sorted(setting.goal.args, key=lambda side: side.op not in CONDITIONALS)
    is_normal = (
        _uses(setting).keys() & {"regression_residual", "normal_uncorrelated"} if node.op in CONDITIONALS else None
    )
    return _by_the_formula(setting, [Term("eq", node, other)]) if is_normal else None


def _by_the_formula(setting: Setting, equations: list[Term]) -> Proof | None:
    x, y = equations[0].args[0].args
    own = {"E_given": [Term("E", x), Term("E", y)], "Var_given": [Term("Var", x)]}
    wanted = [*(one for equation in equations for one in own[equation.args[0].op]), Term("Var", y), Term("Cov", x, y)]
    worked = {one: found for one in wanted if (found := _without_moments(setting, one))}
    if len(worked) < len(wanted):
        return None
    value = {one: end for one, (_, end) in worked.items()}
    spread, cross = value[Term("Var", y)], value[Term("Cov", x, y)]
    spread = name_for(setting.page, spread, "M") if summands(spread)[1:] else spread
    gain = cross * (
        setting.inverse(spread)
        if setting.scope.is_true(Term("is", spread, data="invertible"))
        else Term("pinv", spread)
    )
    if "pinv" not in gain.ops:
        setting.scope.learn(Term("is", spread, data="invertible"))
    results = [
        tidy(value[Term("E", x)] + gain * (y - value[Term("E", y)]))
        if equation.args[0].op == "E_given"
        else tidy(value[Term("Var", x)] - gain * tidy(chains_of(setting).moves.symmetry(transpose_of(cross), len)))
        for equation in equations
    ]
    pairs = list(zip(equations, results, strict=True))
    remainders = [Term("eq", result, one.args[1]) for one, result in pairs if tidy(one.args[1]) is not result]
    if not all(map(setting.scope.is_true, remainders)):
        return None
    formulas = conjunction(Term("eq", one.args[0], result) for one, result in pairs)
    return (
        *_jointly(setting),
        text("As affine images of one normal vector, {} and {} are jointly normal.", x, y),
        *_one_by_one(work for work, _ in worked.values() if work),
        *concluded([("by ", written()["conditional_normal"].cite)], formulas),
        *(part for one in remainders for part in (*stated(("We have to show that",), one), *setting.argue(one))),
    )
