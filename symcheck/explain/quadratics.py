"""A quadratic is least where its linear term vanishes: it is expanded about that point."""

from collections.abc import Mapping
from typing import NamedTuple

from symcheck.explain import signs
from symcheck.explain.chains import chains_of
from symcheck.explain.gradients import coefficient, paired
from symcheck.explain.inverses import with_named_divisors
from symcheck.explain.laws import multiply_out, transpose_of
from symcheck.explain.likeness import Likeness
from symcheck.explain.lines import Line, are_true, displayed
from symcheck.explain.names import name_for, opened_at
from symcheck.explain.products import SUMS, exponent, length, letters, product_of, summands, tidy, total
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.setting import Setting
from symcheck.explain.wording import DEFINITION, Reason, since, text
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, number, replaced, var, zeros


class Orders(NamedTuple):
    """A term at the point plus a change: as it then reads, and its parts of degree 0, 1 and 2 in the change."""

    whole: Term
    parts: tuple[Term, Term, Term]


def best_point(high: Term, low: Term) -> dict[Symbol, Term] | None:
    """The values of variables at which the larger side becomes the smaller, as it is written."""
    point: dict[Symbol, Term] = {}

    def agree(general: Term, special: Term) -> bool:
        if general is special:
            return True
        if general.op == "var" and general.shape == special.shape and not general.symbol.is_integer:
            return point.setdefault(general.symbol, special) is special
        is_alike = (general.op, general.data, len(general.args)) == (special.op, special.data, len(special.args))
        return is_alike and all(map(agree, general.args, special.args))

    return point if agree(high, low) and point and low.free.isdisjoint(point) else None


class _Expansion:
    def __init__(self, setting: Setting, point: Mapping[Symbol, Term]) -> None:
        self.setting, self.names = setting, list[Term]()
        self.point = {symbol: self._named(value, _hatted(symbol)) for symbol, value in point.items()}
        self.changes = {symbol: var(Symbol(f"d{symbol.name}", symbol.shape)) for symbol in point}

    def _named(self, value: Term, preferred: str) -> Term:
        is_fixed = value.free <= self.setting.scope.symbols
        if length(value) <= 2 or not is_fixed:
            return value
        self.names.append(name_for(self.setting.page, with_named_divisors(self.setting, value), preferred))
        return self.names[-1]

    def orders(self, term: Term) -> Orders:
        nothing = zeros(term.shape)
        if term.free.isdisjoint(self.point):
            return Orders(term, (term, nothing, nothing))
        if term.op == "var":
            here, change = self.point[term.symbol], self.changes[term.symbol]
            return Orders(here + change, (here, change, nothing))
        if term.op == "def":
            return self.orders(term.args[0])
        if term.op == "mul" and (found := self._weighted_square(term)):
            return found
        if term.op == "mul":
            (a, (a0, a1, a2)), (b, (b0, b1, b2)) = map(self.orders, term.args)
            if any(summands(tidy(product)) for product in (a1 * b2, a2 * b1, a2 * b2)):
                raise Unsupported("the degree is above two")
            return Orders(a * b, (a0 * b0, tidy(a0 * b1 + a1 * b0), tidy(a0 * b2 + a1 * b1 + a2 * b0)))
        if exponent(term) == 2 or term.op == "Var":
            return self._square(term)
        if term.op in ("sum", "div", "part") and all(arg.free.isdisjoint(self.point) for arg in term.args[1:]):
            inner = [self.orders(term.args[0])]
        elif term.operator.linear == "jointly":
            inner = list(map(self.orders, term.args))
        else:
            raise Unsupported("this is no quadratic")

        def rebuilt(args: list[Term]) -> Term:
            is_zero = not any(map(summands, args))
            return nothing if is_zero else term.with_args((*args, *term.args[len(args) :]))

        constant, linear, square = (rebuilt([one.parts[degree] for one in inner]) for degree in range(3))
        whole, linear, square = rebuilt([one.whole for one in inner]), tidy(linear), tidy(square)
        return Orders(whole, (constant, linear, square))

    def _weighted_square(self, term: Term) -> Orders | None:
        """Of `(y - X b)' W (y - X b)`, in which the residual gets a name."""
        first, *middle, last = letters(term)
        inside = last if last.op in SUMS else first
        if (
            first is not flipped(last)
            or inside.op not in SUMS
            or any(not x.free.isdisjoint(self.point) for x in middle)
        ):
            return None
        constant, linear, square = self.orders(inside).parts
        if summands(square) or constant.op not in SUMS:
            return None
        r = self._named(constant, "r e" if ONE in constant.shape else "R E")

        def form(a: Term, b: Term) -> Term:
            turned = [flipped(x) if x.op in SUMS else transpose_of(x) for x in (a, b)]
            return multiplied([turned[0], *middle, b] if inside is last else [a, *middle, turned[1]])

        parts, value = summands(linear), self.setting.value
        step = total((part.scaled(1 if parts[0].coefficient > 0 else -1) for part in parts), linear.shape)
        sign = number(1 if parts[0].coefficient > 0 else -1)
        is_alike = value(form(step, r)) == value(form(r, step))
        cross = number(2) * form(step, r) if is_alike else form(step, r) + form(r, step)
        whole = total([product_of(r), *parts], inside.shape)
        return Orders(form(whole, whole), (form(r, r), sign * cross, form(step, step)))

    def _square(self, term: Term) -> Orders:
        is_norm = term.op == "pow" and term.args[0].op == "norm"
        inside = term.args[0].args[0] if is_norm else term.args[0]

        def squared(value: Term) -> Term:
            return term.with_args((Term("norm", value) if is_norm else value, *term.args[1:]))

        constant, linear, square = self.orders(inside).parts
        if summands(square) or inside.shape != SCALAR and not is_norm:
            raise Unsupported("the degree is above two")
        constant = self._named(constant, "r e" if ONE in constant.shape else "R E") if constant.op in SUMS else constant
        cross = Term("Cov", linear, constant) if term.op == "Var" else paired(linear, constant)
        parts = summands(linear)
        upright = total((part.scaled(-1) for part in parts), linear.shape) if parts[0].coefficient < 0 else linear
        whole = total([*summands(constant), *parts], inside.shape) if constant.op not in SUMS else constant + linear
        return Orders(squared(whole), (squared(constant), number(2) * cross, squared(upright)))


def _hatted(symbol: Symbol) -> str:
    return f"{symbol.name}hat" if symbol.name.isalpha() else ""


def about_the_best_point(setting: Setting, objective: Term, point: Mapping[Symbol, Term]) -> Proof | None:
    known = dict(setting.page.names)
    try:
        found = _expanded(setting, objective, point)
    except Unsupported:
        found = None
    if not found:
        setting.page.names = known
    return found


def _expanded(setting: Setting, objective: Term, point: Mapping[Symbol, Term]) -> Proof | None:
    expansion = _Expansion(setting, point)
    whole, (constant, linear, square) = expansion.orders(objective)
    linear = tidy(multiply_out(linear, len))
    named = {
        change: name_for(
            setting.page, var(symbol) - expansion.point[symbol], "d h e" if symbol.name.islower() else "D H"
        )
        for symbol, change in expansion.changes.items()
    }

    def shown(term: Term) -> Term:
        return replaced(term, named)

    zero = number(0)
    try:
        slopes = [_collected(setting, coefficient(linear, change)) for change in expansion.changes.values()]
        vanishing = [Term("eq", _upright(slope), zeros(slope.shape)) for slope in slopes if summands(slope)]
    except Unsupported:
        vanishing = []
    if not vanishing or not all(map(setting.scope.check, vanishing)):
        vanishing = [Term("eq", shown(_upright(linear)), zero)]
    reasons = signs.why(setting, shown(square))
    if reasons is None or not all(map(setting.scope.is_true, vanishing)):
        return None
    best = opened_at(objective, expansion.point)
    three = total([*summands(constant), *summands(shown(linear)), *summands(shown(square))], SCALAR)
    two = total([*summands(constant), *summands(shown(square))], SCALAR)
    residuals = [name for name in expansion.names if name not in expansion.point.values()]
    definitions: list[Reason] = [(DEFINITION, name) for name in (*residuals, *named.values())]
    lines = [
        Line(Term("eq", objective, shown(whole)), tuple(definitions)),
        Line(Term("eq", shown(whole), three), ("expand",)),
        Line(Term("eq", three, two), tuple(since(one, "the cross term vanishes") for one in vanishing)),
        Line(Term("ge", two, constant), reasons),
        Line(Term("eq", constant, best), tuple((DEFINITION, name) for name in residuals)),
    ]
    lines = [line for line in lines if line.reasons and len(set(line.statement.args)) > 1]
    if not are_true(setting, lines):
        return None
    work = [part for one in vanishing for part in setting.argue(one)]
    return (
        *([text("First,")] if work and isinstance(work[0], Chain) else []),
        *work,
        text("Therefore"),
        *displayed(setting, lines),
    )


def _collected(setting: Setting, slope: Term) -> Term:
    symmetric = tidy(chains_of(setting).moves.symmetry(slope, len))
    return total(Likeness(setting).collected(summands(symmetric)), slope.shape)


def _upright(slope: Term) -> Term:
    """Without a numerical factor."""
    parts = summands(slope)
    return total((part.scaled(1 / parts[0].coefficient) for part in parts), slope.shape)
