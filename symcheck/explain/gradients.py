"""Derivatives by the rules that a course teaches, on the function as it was written."""

from collections.abc import Iterator

from symcheck.explain.laws import Say
from symcheck.explain.products import (
    exponent,
    inverted,
    on_nodes,
    product_of,
    summands,
    tidy,
    total,
    transposed,
)
from symcheck.explain.setting import Setting
from symcheck.kernel.derivatives import derivative
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.shapes import SCALAR_FUNCTIONS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, number

_RULES = {"det": "derivative of the determinant", "inv": "derivative of the inverse"}


def differentiate(setting: Setting, term: Term, say: Say) -> Term:
    def one(node: Term) -> Term | None:
        if node.op not in ("grad", "diff"):
            return None
        f, x = on_nodes(node.args[0], one), node.args[1]
        rules: list[str] = []
        try:
            if node.op == "diff":
                result = on_nodes(derivative(node.with_args((f, x))), lambda part: _without_adjugate(setting, part))
                rules += filter(None, (_rule(part, x) for part in f.walk() if x.symbol in part.free))
            else:
                shares = _shares(setting, f, number(1), x, rules.append)
                result = total((part for share in shares for part in summands(tidy(share))), x.shape)
        except Unsupported:
            return None
        for rule in rules or [
            "differentiate term by term" if len(summands(f)) > 1 else "derivative of a linear function"
        ]:
            say(rule)
        return result

    return on_nodes(term, one)


def _rule(node: Term, x: Term) -> str | None:
    """The name of the rule that differentiates this node."""
    if node.operator.linear == "each":
        return "product rule" if all(x.symbol in arg.free for arg in node.args) else None
    if node.op == "div":
        return "quotient rule" if x.symbol in node.args[1].free else None
    if inverted(node) or node.op in _RULES:
        return _RULES.get(node.op, _RULES["inv"])
    if node.op == "pow" and node.shape != SCALAR:
        return "product rule"
    return "chain rule" if node.op in (*SCALAR_FUNCTIONS, "pow", "norm") else None


def _without_adjugate(setting: Setting, node: Term) -> Term | None:
    if node.op == "adj" and node.args[0] in setting.invertible:
        return Term("det", *node.args) * setting.inverse(node.args[0])
    return None


def _shares(setting: Setting, term: Term, weight: Term, x: Term, say: Say) -> Iterator[Term]:
    """Terms that add up to the gradient of `tr(weight' term)`, where the weight counts as constant."""
    if x.symbol not in term.free:
        return
    a, b = (*term.args, term, term)[:2]

    def onward(part: Term, new: Term, rule: str = "") -> Iterator[Term]:
        if x.symbol in part.free:
            if rule:
                say(rule)
            yield from _shares(setting, part, new, x, say)

    def paired(other: Term) -> Term:
        inner = _turned(other) * weight
        return (
            inner if inner.shape == SCALAR else weight * _turned(other) if other.shape[0] is ONE else Term("tr", inner)
        )

    match "inv" if inverted(term) else term.op:
        case "var":
            yield weight
        case "def" | "neg" | "transpose":
            yield from onward(a, {"def": weight, "neg": -weight, "transpose": _turned(weight)}[term.op])
        case "add" | "sub":
            yield from onward(a, weight)
            yield from onward(b, weight if term.op == "add" else -weight)
        case "tr":
            yield from onward(a, weight * identity(a.shape[0]))
        case "dot":
            yield from onward(a.T * b, weight)
        case "mul":
            rule = "product rule" if x.symbol in a.free & b.free else ""
            if SCALAR in (a.shape, b.shape):
                scalar, other = (a, b) if a.shape == SCALAR else (b, a)
                yield from onward(scalar, paired(other), rule)
                yield from onward(other, scalar * weight, rule)
            else:
                yield from onward(a, weight * _turned(b), rule)
                yield from onward(b, _turned(a) * weight, rule)
        case "div":
            yield from onward(a, weight / b)
            yield from onward(b, -paired(a) / Term("pow", b, number(2)), "quotient rule")
        case "inv":
            yield from onward(a, -(_turned(term) * weight * _turned(term)), _RULES["inv"])
        case "det":
            yield from onward(a, weight * term * _turned(setting.inverse(a)), _RULES["det"])
        case "log" if a.op == "abs":
            yield from onward(a.args[0], weight / a.args[0], "chain rule")
        case "log" | "exp" | "sqrt" | "sin" | "cos" | "norm":
            slopes = {
                "log": lambda: weight / a,
                "exp": lambda: weight * term,
                "sqrt": lambda: weight / (number(2) * term),
            }
            slopes |= {
                "sin": lambda: weight * Term("cos", a),
                "cos": lambda: -weight * Term("sin", a),
                "norm": lambda: weight * a / term,
            }
            yield from onward(a, slopes[term.op](), "chain rule")
        case "pow" if term.shape == SCALAR and x.symbol not in b.free:
            lower = number(count - 1) if (count := exponent(term)) else b - number(1)
            yield from onward(a, product_of(b * weight * Term("pow", a, lower)).term, "chain rule")
        case "pow" if (count := exponent(term) or 0) in (2, 3, 4):
            yield from onward(multiplied([a] * count), weight)
        case "sum" if term.bound[0] not in weight.free:
            yield term.with_args((total(map(product_of, onward(a, weight)), x.shape), *term.args[1:]))
        case _:
            raise Unsupported(f"no rule for {term.op}")


def _turned(term: Term) -> Term:
    """The transpose, with a product reversed and brackets left shut."""
    return transposed(product_of(term)).term
