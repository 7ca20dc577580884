"""What a page takes as known of the usual laws: their densities, and that an affine map keeps a normal law normal."""

from collections.abc import Sequence
from functools import cache

from symcheck.referee.expressions import Expr, atoms, is_zero, make, name, number, substituted, walk
from symcheck.referee.notation import DEVIATIONS, Notation
from symcheck.referee.reading import Reader
from symcheck.syntax.latex.layout import parse_latex

NORMAL_LAWS = ("calN", "N", "calMN")
_NORMAL = r"\frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x - u)^2}{2 v})"
_OF_VECTORS = r"\frac{1}{\sqrt{|2 \pi v|}} \exp(-\frac{1}{2} (x - u)^T v^{-1} (x - u))"
# The value is `x`, and the parameters are `u` and `v`. A gamma law is given by its rate.
_DENSITIES = {
    ("Gam", "Gamma", "Ga"): r"\frac{v^u}{\Gamma(u)} \cdot x^{u - 1} \cdot \exp(-v x)",
    ("Bet", "Beta"): r"\frac{1}{B(u, v)} \cdot x^{u - 1} \cdot (1 - x)^{v - 1}",
    ("Bin", "Binomial"): r"\binom{u}{x} \cdot v^x \cdot (1 - v)^{u - x}",
    ("Bern", "Ber", "Bernoulli"): r"u^x \cdot (1 - u)^{1 - x}",
    ("Poi", "Poiss", "Pois", "Poisson"): r"\frac{u^x \cdot \exp(-u)}{x!}",
}


@cache
def _read(formula: str) -> Expr:
    tree = parse_latex(formula)
    return Reader(Notation([tree])).read(tree)


def density(call: Expr, of_vectors: bool) -> Expr | None:
    """The formula for `N(x; m, S)` or `Gam(x | a, b)`."""
    law, *arguments = call.args
    if call.text[:1] not in (";", "|"):
        return None
    formula = next((text for names, text in _DENSITIES.items() if law.text in names), None)
    if law.text in ("calN", "N") and not _is_deviation(arguments[-1]):
        formula = _OF_VECTORS if of_vectors else _NORMAL
    parameters = [name(letter) for letter in "xuv" if formula and name(letter) in walk(_read(formula))]
    if not formula or len(parameters) != len(arguments):
        return None
    values = dict(zip(parameters, arguments, strict=True))
    centred = {make("add", name("x"), make("neg", name("u"))): arguments[0]} if is_zero(arguments[1]) else {}
    return substituted(_read(formula), centred | values)


def _is_deviation(spread: Expr) -> bool:
    """Some give a normal law by its standard deviation."""
    return spread.op == "name" and spread.text in DEVIATIONS


def is_normal(law: Expr) -> bool:
    marks = ",," if law.args and law.args[0].text == "calMN" else ","
    return law.op == "call" and law.args[0].text in NORMAL_LAWS and law.text == marks


def mapped(value: Expr, variable: Expr, law: Expr) -> list[Expr] | None:
    """The parameters of the law of `value`, if it is affine in a variable with this normal law."""
    _, mean, *spreads = law.args
    if _is_deviation(spreads[0]):
        return None
    if variable.op == "block":
        if mean[:2] != variable[:2] or spreads[1:]:
            return None
        means = dict(zip(variable.args, mean.args, strict=True))
        pairs = [_factors(value, cell) if cell in atoms(value) else ([number(0)], []) for cell in variable.args]
        cells = [make("mul", *([*pair[0], *pair[1]] or [number(1)])) for pair in pairs if pair]
        before = [make("block", *cells, text=str(len(cells)))]
        return [substituted(value, means), _around(before, spreads[0])] if all(pairs) else None
    if not (pair := _factors(value, variable)):
        return None
    before, after = pair
    mean = _at_zero(value, variable) if is_zero(mean) else substituted(value, {variable: mean})
    if spreads[1:]:
        return [mean, _around(before, spreads[0]), _around([_flipped(after)] if after else [], spreads[1])]
    return [mean, _around([*before, *after], spreads[0])]


def _factors(value: Expr, variable: Expr) -> tuple[list[Expr], list[Expr]] | None:
    """Those before and after the variable, which must occur once."""
    if value == variable:
        return [], []
    holding = [position for position, arg in enumerate(value.args) if variable in walk(arg)]
    if len(holding) != 1 or value.op not in ("add", "neg", "mul", "div") or (value.op == "div" and holding != [0]):
        return None
    position = holding[0]
    if not (inner := _factors(value.args[position], variable)):
        return None
    before, after = inner
    if value.op == "mul":
        return [*value.args[:position], *before], [*after, *value.args[position + 1 :]]
    scale = {"add": [], "neg": [number(-1)], "div": [make("div", number(1), value.args[-1])]}[value.op]
    return [*scale, *before], after


def _at_zero(value: Expr, variable: Expr) -> Expr:
    """A written 0 has no shape inside a product, so what vanishes is left out."""
    if variable not in walk(value):
        return value
    if value == variable:
        return number(0)
    args = [_at_zero(arg, variable) for arg in value.args]
    if value.op == "add":
        return make("add", *([arg for arg in args if not is_zero(arg)] or [number(0)]))
    return number(0) if any(map(is_zero, args)) else value.with_args(args)


def _flipped(factors: Sequence[Expr]) -> Expr:
    return make("transpose", make("mul", *factors), text="derived")


def _around(factors: Sequence[Expr], spread: Expr) -> Expr:
    factors = [factor for factor in factors if factor.op != "cdot"]
    return make("mul", make("mul", *factors), spread, _flipped(factors)) if factors else spread
