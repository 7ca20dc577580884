"""Arguments that a vector is an eigenvector, or a number an eigenvalue."""

from collections.abc import Iterator, Sequence

from symcheck.explain.assumptions import equations_in
from symcheck.explain.book.entries import written
from symcheck.explain.chains import chains_of
from symcheck.explain.laws import block_of
from symcheck.explain.lines import Line, are_true, displayed
from symcheck.explain.logic import each_of
from symcheck.explain.names import free_name, name_for, taken_names
from symcheck.explain.products import SUMS, inverted, length, product_of, shown, summands, tidy, unbracketed
from symcheck.explain.proofs import Proof
from symcheck.explain.retelling import stated
from symcheck.explain.setting import Scope, Setting
from symcheck.explain.wording import SCALAR_TRANSPOSE, since, text
from symcheck.terms.shapes import NOTHING, ORDERS
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, number, replaced, var, zeros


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


def at_eigenvalue(term: Term, matrix: Term, value: Term) -> Term | None:
    """`f(value)` for a term `f(matrix)`. None if it holds another matrix."""
    if term is matrix or term.shape == SCALAR:
        return value if term is matrix else term
    if term.op in ("identity", "zeros"):
        return number(int(term.op == "identity"))
    is_function = term.op in (*SUMS, "neg", "mul", "div", "pow", "inv", "transpose", "def")
    args = list(filter(None, (at_eigenvalue(arg, matrix, value) for arg in term.args))) if is_function else []
    if not args or len(args) < len(term.args):
        return None
    if term.op in ("transpose", "def"):
        return args[0]
    return tidy(number(1) / args[0] if inverted(term) else term.with_args(args))


def by_an_eigenvector(setting: Setting) -> Proof | None:
    """What the hypotheses say of a matrix holds of its eigenvalue: multiply them by an eigenvector on both sides."""
    goal, hypotheses = setting.goal, setting.scope.hypotheses
    pairs = [fact.args for fact in hypotheses if fact.op == "eigenvalue_of" and fact.args[0] in goal.walk()]
    pairs += [(node, node.args[0]) for node in dict.fromkeys(shown(goal)) if node.op == "eigval"]
    if len(pairs) != 1 or goal.op not in ("eq", "ne", "or", "and", *ORDERS) or setting.depth > 2:
        return None
    (value, matrix), t = pairs[0], var(Symbol("eigenvalue", SCALAR))
    general = replaced(goal, {value: t})
    if any(node.shape not in (SCALAR, NOTHING) for node in general.walk()) or not value.free <= setting.scope.symbols:
        return None
    x, facts = _unit_eigenvector(setting, matrix, value)
    inner = setting.assuming(*facts, symbols=[x.symbol])
    numbers = [fact for fact in hypotheses if all(node.shape in (SCALAR, NOTHING) for node in fact.walk())]
    for source, sign, sides in _relations(setting):
        a, b = (at_eigenvalue(side, matrix, t) for side in sides)
        is_well_known = value.op == "eigval" and sides[0] is matrix and sign != "eq"
        if not a or not b or matrix not in source.walk() or is_well_known:
            continue
        first, last = (replaced(side, {t: value}) for side in (a, b))
        left, right = (tidy(x.T * side * x) for side in sides)
        used = (since(facts[0], "the eigenvector equation"), since(facts[1]))
        lines = [
            Line(Term("eq", first, left), used),
            Line(Term(sign, left, right), (since(source),)),
            Line(Term("eq", right, last), used if right is not facts[1].args[0] else used[1:]),
        ]
        lines = [line for line in lines if len(set(line.statement.args)) > 1]
        if _follows(setting, [*numbers, Term(sign, a, b)], general) and are_true(inner, lines):
            opening = text("Take a unit eigenvector {} of {} for {}. Then", x, matrix, value)
            return opening, *displayed(inner, lines), *stated(("Hence",), goal)
    return None


def by_the_form(setting: Setting) -> Proof | None:
    """A real eigenvalue is a value of the quadratic form, and that of the symmetric part is bounded."""
    goal = setting.goal
    for t, matrix in (fact.args for fact in setting.scope.hypotheses if fact.op == "eigenvalue_of"):
        if goal.op not in ("le", "ge") or t not in goal.args or (bound := goal.args[goal.args[0] is t]).op != "eigval":
            continue
        x, facts = _unit_eigenvector(setting, matrix, t)
        inner, form = setting.assuming(*facts, symbols=[x.symbol]), x.T * bound.args[0] * x
        sign = goal.op if goal.args[0] is t else {"le": "ge", "ge": "le"}[goal.op]
        rayleigh = written()["rayleigh_upper" if sign == "le" else "rayleigh_lower"]
        lines = [
            Line(Term("eq", t, x.T * matrix * x), tuple(map(since, facts))),
            Line(Term("eq", x.T * matrix * x, form), (SCALAR_TRANSPOSE,)),
            Line(Term(sign, form, bound), (("by ", rayleigh.cite),)),
        ]
        cited = inner.assuming(Term(sign, form, bound * (x.T * x)))
        if setting.value(x.T * matrix * x) == setting.value(form) and are_true(cited, lines):
            return text("Take a unit eigenvector {} of {} for {}. Then", x, matrix, t), *displayed(inner, lines)
    return None


def _unit_eigenvector(setting: Setting, matrix: Term, value: Term) -> tuple[Term, list[Term]]:
    shape = (matrix.shape[0], ONE)
    x = var(Symbol(free_name("x v u", var(Symbol("x", shape)), taken_names(setting.page)), shape))
    return x, [Term("eq", matrix * x, value * x), Term("eq", x.T * x, number(1))]


def _follows(setting: Setting, facts: list[Term], goal: Term) -> bool:
    """From these facts alone."""
    *others, last = goal.args if goal.op == "or" else [goal]
    denied = [Term("ne", *one.args) if one.op == "eq" else Term("not", one) for one in others]
    scope = Scope(setting.page, setting.scope.record, setting.scope.symbols | goal.free, [*facts, *denied])
    return bool(scope.check(last, effort=2) or scope.afresh(last))


def _relations(setting: Setting) -> Iterator[tuple[Term, str, Sequence[Term]]]:
    """The equations and signs of square matrices that the hypotheses give, each with its hypothesis."""
    for fact in setting.scope.hypotheses:
        if fact.op == "is" and fact.property_name in ("psd", "pd"):
            yield fact, "gt" if fact.property_name == "pd" else "ge", (fact.args[0], zeros(fact.args[0].shape))
        yield from ((fact, "eq", equation.args) for equation in equations_in(fact))
