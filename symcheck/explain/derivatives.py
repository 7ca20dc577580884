"""Arguments for a gradient, a Jacobian or a Hessian: take the differential, and read the derivative off it."""

from collections.abc import Sequence

from symcheck.explain.chains import chains_of
from symcheck.explain.gradients import change_in, coefficient, determinants, differential, logarithms, paired
from symcheck.explain.laws import transpose_of, transposes
from symcheck.explain.likeness import Likeness
from symcheck.explain.lines import Line, across, are_true, displayed
from symcheck.explain.names import CHOSEN, free_name, taken_names
from symcheck.explain.products import factorised, on_nodes, product_of, shown, summands, tidy, total
from symcheck.explain.proofs import Proof
from symcheck.explain.retelling import stated
from symcheck.explain.setting import Setting
from symcheck.explain.wording import COLLECT, CYCLIC, OWN_TRACE, SCALAR_TRANSPOSE, TRACE_TRANSPOSE, Reason, text
from symcheck.terms.arithmetic import added
from symcheck.terms.entries import unit
from symcheck.terms.shapes import DERIVATIVES, Label
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number, replaced, substitute, var


def derivative(setting: Setting) -> Proof | None:
    """Raises `Unsupported` if a rule is missing."""
    for node, other in (setting.goal.args, setting.goal.args[::-1]):
        whole = node.args[0] if node.op == "part" and node.shape == SCALAR else node
        if node.op == "diff" and node.args[1].op == "var" and "apply" not in node.ops and setting.goal.ops >= {"part"}:
            return _along(setting, node, other, node.args[0], node.args[1], [number(1)])
        if whole.op not in ("grad", "jacobian", "hessian") or whole.args[1].op != "var" or whole.shape == SCALAR:
            continue
        if whole is not node:
            return _partial(setting, node, other) if whole.op != "jacobian" else None
        if node.op == "grad":
            return _gradient(setting, node, other)
        return _jacobian(setting, node, other) if other.ops.isdisjoint(DERIVATIVES) else None
    return None


def _called(setting: Setting, f: Term, preferred: str) -> tuple[Term, Term]:
    """A name for the function, and how a sentence first speaks of it."""
    if f.op == "def" and len(f.args) == 1:
        return f, f
    name = Term("def", f, data=Label(free_name(preferred, f, taken_names(setting.page)), CHOSEN))
    return name, Term("eq", name, f)


def _change_of(name: Term, value: Term) -> Term:
    return Term("def", value, data=Label(f"d{name.name}", CHOSEN))


def _gradient(setting: Setting, node: Term, other: Term) -> Proof | None:
    (f, x), dx = node.args, change_in(node.args[1])
    if "grad" in f.ops:
        return None
    if f.op == "det" and (found := _by_factors(setting, node, other)):
        return found
    rules: list[Reason] = []
    change = differential(setting, f, x, dx, rules.append)
    shares = summands(coefficient(change, dx))
    slope = total(Likeness(setting).collected(shares), x.shape)
    name, introduced = _called(setting, f, "f g h")
    df, gradient = _change_of(name, paired(node, dx)), node.with_args((name, x))
    lines = [Line(Term("eq", df, change), tuple(rules))]
    gathered = _with_change_last(slope, dx)
    if Likeness(setting).key(gathered) != Likeness(setting).key(change):
        collected = (COLLECT,) if len(summands(slope)) < len(shares) else ()
        lines.append(Line(Term("eq", change, gathered), (*_moving(change, dx), *collected) or ("factorise",)))
    symmetries: list[Reason] = []
    plainer = tidy(chains_of(setting).moves.symmetry(slope, symmetries.append))
    if symmetries:
        slope = total(Likeness(setting).collected(summands(plainer)), x.shape)
        simpler = tidy(chains_of(setting).moves.symmetry(_with_change_last(slope, dx), len))
        collected = (COLLECT,) if len(summands(slope)) < len(summands(plainer)) else ()
        lines.append(Line(Term("eq", lines[-1].statement.args[1], simpler), (*symmetries, *collected)))
        lines = [line for line in lines if len(set(line.statement.args)) > 1]
    if Likeness(setting).key(transposes(other, len)) == Likeness(setting).key(slope):
        slope = other
    rest = chains_of(setting).between(slope, other)
    read_off = Line(Term("eq", gradient, slope), ())
    if rest is None or not are_true(setting, [*lines, read_off]):
        return None
    return (
        *_written_out(setting, f),
        text("The differential of {} with respect to {} is", introduced, x),
        *displayed(setting, lines),
        text("The gradient is determined by {}, so", Term("eq", df, paired(gradient, dx))),
        *displayed(setting, [read_off._replace(reasons=("compare the two forms",) if rest else ("",)), *rest]),
    )


def _written_out(setting: Setting, f: Term) -> Proof:
    """The logarithm of a density, as a reader has to differentiate it."""
    if f.op != "log" or f.args[0].op != "normal_pdf":
        return ()
    formula = Term("eq", f, tidy(added(logarithms(f.args[0]), SCALAR)))
    return stated(("By the formula for the density,",), formula) if setting.scope.is_true(formula) else ()


def _by_factors(setting: Setting, node: Term, other: Term) -> Proof | None:
    """A determinant that may vanish is first split into those of its factors."""
    f, x = node.args
    if setting.scope.is_defined(setting.inverse(f.args[0])) or not (split := determinants(f.args[0])):
        return None
    simpler = Term("eq", node.with_args((split, x)), replaced(other, {f: split}))
    if not setting.scope.holds(same := Term("eq", f, split)):
        return None
    setting.scope.learn(same)
    rest = setting.scope.check(simpler, effort=2) and _gradient(setting.about(simpler), *simpler.args)
    return (
        (text("The determinant is multiplicative, so {}.", same), *rest, *stated(("That is,",), setting.goal))
        if rest
        else None
    )


def _with_change_last(slope: Term, dx: Term) -> Term:
    """`c g' dx` or `c tr(G' dX)`, with the transpose of a matrix worked out."""
    whole = product_of(factorised(slope))
    rest = whole._replace(coefficient=whole.coefficient**0, scalars=(), divisors=()).term
    paired_rest = paired(rest, dx) if ONE in dx.shape else Term("tr", tidy(transpose_of(rest) * dx))
    return whole.factor.times(product_of(paired_rest)).term


def _moving(change: Term, dx: Term) -> list[Reason]:
    """The laws by which `dx` comes to stand last."""
    is_turned = any(node.op == "transpose" and dx.symbol in node.free for node in shown(change))
    if ONE in dx.shape:
        return [SCALAR_TRANSPOSE] if is_turned else []
    traces = [node for node in shown(change) if node.op == "tr" and dx.symbol in node.free]
    is_last = traces and all(part.word[-1:] == (dx,) for node in traces for part in summands(node.args[0]))
    laws = ((OWN_TRACE, not traces), (TRACE_TRANSPOSE, is_turned), (CYCLIC, not is_last))
    return [law for law, is_used in laws if is_used]


def _partial(setting: Setting, entry: Term, other: Term) -> Proof | None:
    """One entry of a gradient, or of a Hessian."""
    (f, x), places = entry.args[0].args, entry.args[1:]
    is_second = entry.args[0].op == "hessian"
    sizes = [x.shape[0]] * 2 if is_second else [size for size in x.shape if size is not ONE]
    if x.shape[0] is ONE or len(sizes) != len(places):
        return None
    units = list(map(unit, sizes, places))
    directions = units if is_second or not units[1:] else [units[0] * units[1].T]
    if not (work := _along(setting, entry, other, f, x, directions)):
        return None
    named = Term("part", x, *places[: 1 if is_second else 2])
    return (
        text("The derivative of {} with respect to its entry {} is {}.", x, named, directions[0]),
        text("Hence"),
        *work,
    )


def _along(setting: Setting, node: Term, other: Term, f: Term, x: Term, directions: Sequence[Term]) -> Proof | None:
    """Differentiates in each direction in turn. What is then left is to pick out entries."""
    rules: list[Reason] = []
    for direction in directions:
        f = _picked(differential(setting, f, x, direction, rules.append))
    start = Line(Term("eq", node, f), tuple(dict.fromkeys(rules)))
    if (rest := chains_of(setting.about(Term("eq", f, other))).between(f, other)) is None:
        ours = Setting(setting.scope, Term("eq", node, other), setting.is_main)
        ours.evidence = setting.evidence
        lines = across(ours, [start], [], ("work out the entries",))
        return displayed(setting, lines) if lines else None
    return displayed(setting, [start, *rest]) if are_true(setting, [start]) else None


def _picked(term: Term) -> Term:
    """`sum(e_j[i] D_i for i)` is `D_j`."""

    def change(node: Term) -> Term | None:
        product = product_of(node.args[0]) if node.op == "sum" else product_of(number(1))
        for entry in (x for x in product.scalars if x.op == "part" and x.args[1:] == (var(node.bound[0]),)):
            vector = entry.args[0]
            if vector.op == "part" and vector.args[0].op == "identity" and vector.args[1].op == "all":
                rest = product._replace(scalars=tuple(x for x in product.scalars if x is not entry)).term
                return substitute(rest, {node.bound[0]: vector.args[2]})
        return None

    return tidy(on_nodes(term, change))


def _jacobian(setting: Setting, node: Term, other: Term) -> Proof | None:
    """Also a Hessian, which is the Jacobian of the gradient."""
    (f, x), dx = node.args, change_in(node.args[1])
    rules: list[Reason] = []
    first: list[Line] = []
    if node.op == "hessian":
        slope = chains_of(setting).shortest(coefficient(differential(setting, f, x, dx, rules.append), dx))
        gradient = Term("eq", Term("grad", f, x), slope)
        reasons = ("by the above",) if setting.scope.is_known(gradient) else tuple(rules)
        first, f, rules = [Line(gradient, reasons)], slope, []
    change = differential(setting, f, x, dx, rules.append)
    name, introduced = _called(setting, f, "g h" if first else "f g")
    start = Line(Term("eq", _change_of(name, node * dx), change), tuple(rules))
    rest = chains_of(setting.about(Term("eq", change, other * dx))).between(change, other * dx)
    if rest is None or not are_true(setting, [*first, start]):
        return None
    return (
        *((text("The gradient is"), *displayed(setting, first)) if first else ()),
        text("The differential of {} with respect to {} is", introduced, x),
        *displayed(setting, [start, *rest]),
        text(f"The {'Hessian' if first else 'Jacobian'} is the matrix that multiplies {{}} here.", dx),
    )
