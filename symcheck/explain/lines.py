"""The lines of a calculation, and how they are put together for the reader."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from symcheck.explain.assumptions import MOMENTS, equations_in
from symcheck.explain.products import (
    inverted,
    length,
    product_of,
    reading,
    unfolded,
)
from symcheck.explain.proofs import Chain, Proof, Step
from symcheck.explain.record import Ground
from symcheck.explain.setting import Setting
from symcheck.explain.wording import (
    BACKWARD,
    COLLECT,
    DEFINITION,
    INVERSE,
    REARRANGE,
    Reason,
    joined,
    opening,
)
from symcheck.terms.term import Term, var

MOST_STEPS = {"brief": 3, "normal": 7, "full": 100}


class Line(NamedTuple):
    """One step, with each of the reasons for it."""

    statement: Term
    reasons: tuple[Reason, ...]
    is_turned: bool = False  # it was found from its right side
    penalty: float = 0  # for what the reader has to work out alone

    @property
    def turned(self) -> "Line":
        reasons = tuple(BACKWARD.get(reason, reason) for reason in self.reasons[::-1])
        return Line(Term("eq", *self.statement.args[::-1]), reasons, not self.is_turned, self.penalty)

    @property
    def collects(self) -> bool:
        return COLLECT in self.reasons


def are_true(setting: Setting, lines: Sequence[Line]) -> bool:
    return all(setting.scope.is_true(line.statement) for line in lines)


def across(
    setting: Setting, down: Sequence[Line], up: Sequence[Line], reasons: tuple[Reason, ...]
) -> list[Line] | None:
    """From the goal's left side down, and from its right side up, with one step between whose reasons are known."""
    ends = (
        lines[-1].statement.args[1] if lines else side
        for lines, side in zip((down, up), setting.goal.args, strict=True)
    )
    middle = Line(statement := Term("eq", *ends), reasons, penalty=2)
    if len(set(map(unfolded, statement.args))) == 1:  # the two differ only in a name
        middle = Line(statement, ())
    if not are_true(setting, [*down, *up]) or not setting.evidence:
        return None
    rest = setting.assuming(setting.goal, *(line.statement for line in (*down, *up)))
    if not (setting.scope.holds(middle.statement) or rest.scope.check(middle.statement)):
        return None
    lines = [*down, middle, *(line.turned for line in reversed(up))]
    return [line for line in lines if len(set(line.statement.args)) > 1]


def _merged(first: Line, second: Line) -> Line:
    statement = Term(
        first.statement.op if second.statement.op == "eq" else second.statement.op,
        first.statement.args[0],
        second.statement.args[1],
    )
    reasons = tuple(dict.fromkeys(first.reasons + second.reasons))
    return Line(statement, reasons, first.is_turned or second.is_turned, first.penalty + second.penalty)


def shortened(lines: Sequence[Line], most: int) -> list[Line]:
    """Steps of one kind are put together, and then other equations, until there are few enough."""
    lines = list(lines)

    def loss(at: int) -> float:
        first, second = lines[at : at + 2]
        both = _merged(first, second)
        if not (first.reasons and second.reasons) and "eq" in (first.statement.op, second.statement.op):
            return -math.inf
        if first.statement.op != "eq" or second.statement.op != "eq":
            return math.inf
        is_one_kind = all(opening(reason) == DEFINITION for reason in both.reasons) or len(both.reasons) == 1
        if is_one_kind and (first.is_turned == second.is_turned or not both.collects):
            return -math.inf
        return 20 * len(both.reasons) + 10 * both.penalty - length(first.statement.args[1]) / 2

    while len(lines) > 1:
        at = min(range(len(lines) - 1), key=loss)
        if loss(at) == math.inf or (loss(at) > -math.inf and len(lines) <= most):
            break
        lines[at : at + 2] = [_merged(lines[at], lines[at + 1])]
    return [line for line in lines if len(set(line.statement.args)) > 1]


def _unquoted(setting: Setting, line: Line) -> Line:
    """A step that is the very formula which it quotes says where that formula is from."""
    (reason, *others), scope = line.reasons or ("",), setting.scope
    quoted = reason[-1] if opening(reason) == "since " and not others else None
    if not isinstance(quoted, Term) or reading(quoted) != reading(line.statement):
        return line
    if quoted.op == "eq" and setting.value(quoted.args[0]) == setting.value(quoted.args[1]):
        is_formula = quoted.ops >= {"E", "Var"} or quoted.ops >= {"E", "Cov"}
        return line._replace(reasons=("by the moment formula for the covariance",)) if is_formula else line
    if setting.value(quoted) in map(setting.value, scope.shown):
        why: Reason = "by the above"
    elif chosen := sorted(x for x in quoted.free.difference(setting.page.claim.symbols) if not x.is_integer):
        why = ("by the choice of ", var(chosen[0])) if scope.is_given(quoted) and not chosen[1:] else "by assumption"
    else:
        why = _origin(setting, quoted)
    return line._replace(reasons=(why,))


def _origin(setting: Setting, equation: Term) -> Reason:
    properties = (fact for fact in setting.scope.hypotheses if fact.op == "is")
    meant = (fact for fact in properties if setting.value(equation) in map(setting.value, equations_in(fact)))
    if not setting.scope.is_known(equation) and (fact := next(meant, None)):
        return setting.reason(Ground(fact))
    if setting.scope.is_given(equation) or not equation.ops.isdisjoint(MOMENTS):
        return "by assumption"
    if "eigvec" in equation.ops:
        return "the eigenvector equation"
    return INVERSE if any(map(inverted, product_of(equation.args[0]).word)) else "by definition"


def displayed(setting: Setting, lines: Sequence[Line]) -> Proof:
    kept = [_unquoted(setting, line) for line in shortened(lines, MOST_STEPS[setting.page.detail])]
    steps = tuple(Step(line.statement, joined(line.reasons or (REARRANGE,))) for line in kept)
    return (Chain(steps),) if steps else ()


def cost(lines: Sequence[Line]) -> float:
    """To the reader."""
    return sum((1.7 if line.is_turned else 1) + line.penalty + length(line.statement.args[1]) / 12 for line in lines)
