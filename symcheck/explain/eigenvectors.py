"""Arguments that a vector is an eigenvector, or a number an eigenvalue."""

from symcheck.explain.chains import chains_of
from symcheck.explain.laws import block_of
from symcheck.explain.logic import each_of
from symcheck.explain.names import free_name, name_for, taken_names
from symcheck.explain.products import length, product_of, shown, summands, tidy, unbracketed
from symcheck.explain.proofs import Proof
from symcheck.explain.setting import Setting
from symcheck.explain.wording import text
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, number, var, zeros


def _named(setting: Setting, vector: Term) -> Term:
    return vector if length(vector) <= 2 else name_for(setting.page, vector, "v w")


def eigenvector(setting: Setting) -> Proof | None:
    """The product is worked out until it is a multiple of the vector."""
    vector, matrix = setting.goal.args
    routes = chains_of(setting.about(Term("eq", matrix * vector, vector))).routes(matrix * vector)
    products = (parts[0] for route in routes if len(parts := summands(unbracketed(route.end))) == 1)
    own = product_of(vector)
    factors = [one.factor.term / own.factor.term for one in products if one.word == own.word]
    factors += [node for node in setting.subterms if node.op == "eigval" and node.shape == SCALAR]
    for factor in (product_of(one).term for one in factors):
        if setting.scope.is_true(equation := Term("eq", matrix * vector, factor * vector)):
            square = Term("pow", Term("norm", vector), number(2))
            is_plain = setting.scope.is_given(Term("is", vector, data="nonzero")) or vector.op == "var"
            work = each_of(setting, [equation] if is_plain else [equation, Term("gt", square, number(0))])
            return *work, text("So {} is not zero, and is an eigenvector of {}.", vector, matrix)
    return None


def eigenvalue(setting: Setting) -> Proof | None:
    """By an eigenvector: that of an eigenvalue which is given, or a vector that a hypothesis speaks of."""
    value, matrix = setting.goal.args
    shape, hypotheses = (matrix.shape[0], ONE), setting.scope.hypotheses
    for t, other in (
        fact.args for fact in hypotheses if fact.op == "eigenvalue_of" and fact.args[1].shape == matrix.shape
    ):
        x = var(Symbol(free_name("x v", var(Symbol("x", shape)), taken_names(setting.page)), shape))
        facts = [Term("ne", x, zeros(shape)), Term("eq", other * x, t * x)]
        inner = setting.assuming(*facts, symbols=[x.symbol])
        if inner.scope.is_true(wanted := Term("eq", matrix * x, value * x)):
            return text("Take a vector {} with {}.", *facts), *inner.argue(wanted), text("So {}.", setting.goal)
    vectors = dict.fromkeys(x for fact in hypotheses if fact.op == "eq" for x in shown(fact) if x.shape == shape)
    equations = {x: Term("eq", matrix * x, tidy(value * x)) for x in vectors if x.op in ("var", "ones")}
    found = [x for x, equation in equations.items() if setting.scope.holds(equation)]
    stacked = block_of([[x] for x in found]) if found else None
    if not stacked or not setting.scope.holds(Term("ne", stacked, zeros(stacked.shape))):
        return None
    some = "they are not all zero" if found[1:] else Term("ne", stacked, zeros(shape))
    return *each_of(setting, [equations[x] for x in found]), text("As {}, it follows that {}.", some, setting.goal)


def principal_axis(setting: Setting) -> Proof | None:
    """`eigvec(S, 1) = +-v` for a simple eigenvalue."""
    axis, given = sorted(setting.goal.args, key=lambda side: side.op != "eigvec")
    if axis.op != "eigvec" or axis.args[1] is not number(1):
        return None
    matrix, v = axis.args[0], _named(setting, given)
    first, second = (Term("eigval", matrix, number(place)) for place in (1, 2))
    needs = [Term("eq", v.T * v, number(1)), Term("eq", matrix * v, first * v), Term("gt", first, second)]
    if not all(map(setting.scope.is_true, needs)):
        return None
    return (
        text("We check that {} is a unit eigenvector for {}, and that this eigenvalue is simple.", v, first),
        *each_of(setting, needs),
        text("A simple eigenvalue has only two unit eigenvectors, so {}.", setting.goal.with_args((axis, v))),
    )
