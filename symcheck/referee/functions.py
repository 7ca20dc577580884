"""Reading the functions that have a name of their own, such as `tr`, `E` and `min`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from symcheck.referee.expressions import MOMENTS, OPTIMISED, Expr, letters, make, name, walk
from symcheck.referee.notation import letter_run, name_of
from symcheck.referee.opaque import NOTHING, outlined
from symcheck.referee.patterns import ranged
from symcheck.syntax.tree import Node, names_in
from symcheck.syntax.words import LATEX_FUNCTIONS

if TYPE_CHECKING:
    from symcheck.referee.reading import Run

_KNOWN = {"log", "exp", "sin", "cos", "tan", "sqrt", "abs", "tr", "det", "rank", "diag", "vec", *MOMENTS}
_OPTIMA = ("max", "min", "argmax", "argmin", "sup", "inf", "\\lim", "arg")


def function_ahead(run: Run) -> tuple[str, int] | None:
    """A known function, and the number of items that spell it."""
    item, word = run.items[run.position], letter_run(run.items, run.position)
    for start in ("tr", "Tr", "det", "log", "exp"):  # as in `logp(x)` and `trAB`
        rest = word.removeprefix(start)
        word = start if rest != word and (rest.isupper() or len(rest) == 1) else word
    count = len(word) if len(word) > 1 and word in LATEX_FUNCTIONS else 1
    text = word if count > 1 else item.at.text
    function = LATEX_FUNCTIONS.get("det" if text == "Det" else text, text if text in _OPTIMA else "")
    after = run.items[run.position + count : run.position + count + 2]
    if text == "E" and item.at.font not in ("bb", "upright", "text"):
        is_labelled = bool(after) and after[0].at.text == "_"
        bracket = next((each.at.text for each in after[is_labelled:][:1] if each.kind == "group"), "")
        if bracket not in ("[", "\\{") and not (
            bracket == "(" and not is_labelled and run.notation.is_function("E", False)
        ):
            return None
    if item.at.font == "bb" and text == "V":
        function = "Var"
    if function == "cov":
        function = "Cov"
    return (function, count) if item.kind in ("name", "sign") and function and after else None


def function(run: Run, function: str) -> Expr:
    subscript, power = run.script("_"), run.script("^")
    head = name(f"{function}_{outlined(subscript)}" if subscript else function)
    if function in _OPTIMA and (subscript or not run.sees("group", "(", "[", "\\{")):
        return _optimum(run, function, subscript)
    is_bracketed = run.sees("group", "(", "[", "\\{")
    is_round = run.sees("group", "(")
    marks, arguments = run.reader.arguments(run.take().parts[0]) if is_bracketed else ("", [run.operand()])
    if function == "diag" and (column := ranged("column", arguments)):
        marks, arguments = "", [column]
    if function in ("sin", "cos", "tan"):
        run.reader.is_doubtful |= not letters(arguments[0]) and any(map(_may_be_degrees, walk(arguments[0])))
    if function == "Cov" and not marks:
        function = "Var"
    is_known = function in _KNOWN and not subscript and marks == ("," if function in ("Cov", "Corr") else "")

    def applied(*args: Expr) -> Expr:
        if function == "E" and not marks and subscript and [sign.text for sign in subscript.signs] == ["", "\\sim"]:
            return make("over", *args, make("list", run.reader.read(subscript.parts[0])), text=outlined(subscript))
        return make("apply", *args, text=function) if is_known else make("call", head, *args, text=marks)

    has_power = is_round and not marks and run.sees("script", "^") and function in ("E", "tr", "log")
    if has_power and run.reader.takes("power", arguments[0].op == "add" or function == "tr"):
        inner = run.raised(arguments[0])
        return applied(make("mul", inner, run.product()) if inner.op == "transpose" and run.peek() else inner)
    if (
        is_round
        and not marks
        and function in ("E", "tr")
        and run.sees("group", "(")
        and run.reader.takes("factor", function == "E" and arguments[0].op == "add")
    ):
        return applied(make("mul", arguments[0], run.product()))
    value = applied(*arguments)
    return run.raised(make("pow", value, run.reader.read(power)) if power else value)


def _may_be_degrees(angle: Expr) -> bool:
    return angle.op == "number" and float(angle.text) > 2 * math.pi


def _optimum(run: Run, function: str, below: Node | None) -> Expr:
    """An unknown function of the objective, which is named after the range."""
    variables = (below.parts[0] if below.kind == "chain" else below) if below else None
    listed = [name(name_of(token)) for token in names_in(variables)] if variables else []
    head = name(f"{function}_{outlined(below)}" if below else function)
    return make("call", head, make("list", *listed), run.product() if run.peek() else NOTHING, text=OPTIMISED)
