"""Which rule reads the next item of a LaTeX product, and what then follows it."""

import re
from collections.abc import Callable

from symcheck.documents.macros import supply_hint
from symcheck.documents.tokens import Fault
from symcheck.elaboration.arithmetic import Run, literal
from symcheck.elaboration.latex import derivatives, groups, letters, names, operators, optima, scripts, sums
from symcheck.elaboration.latex.applications import derivative_or_its_value, evaluated
from symcheck.elaboration.latex.products import product
from symcheck.elaboration.patterns import DOTS
from symcheck.elaboration.reader import Reader, unreadable
from symcheck.syntax.latex.commands import BEYOND
from symcheck.syntax.tree import Node, spelling
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, var

_POSTFIX = ("^", "_", "'", "\\top", "!")


def run(reader: Reader, node: Node) -> Term:
    reader.is_latex = True
    if len(node.parts) == 1 and node.at.kind == "number":  # as most exponents are
        return literal(reader, node.at)
    if len(node.parts) > 2 and "\\at" in [item.at.text for item in node.parts]:
        return evaluated(reader, node)
    return product(Run(reader, node, _factor))


def _factor(run: Run) -> Term:
    reader, bare_functions = run.reader, run.reader.bare_functions
    term = _operand(run)
    while (at := run.stack[-1].at).text in _POSTFIX or at.kind == "number":
        if at.text == "^" and not (at.font == "detached" and _is_prescript(run, term)):
            term = scripts.raised(run, term, run.take())
        elif run.accept("'"):
            term = scripts.primed(reader, term, at)
        elif run.accept("\\top"):
            term = reader.build(at, "transpose", term)
        elif at.text == "_":
            term = scripts.entry(run, term, run.take().parts[0], at)
        elif run.accept("!"):
            index = reader.fresh(Symbol("i", kind="integer"), term)
            term = reader.build(at, "prod", var(index), number(1), term, data=(index,))
        elif at.kind == "number" and term.op == "num":
            raise Fault("two numbers stand side by side", at, "put `\\cdot` between factors")
        else:
            break
    if term.op in ("diff", "grad") and run.sees("(") and reader.bare_functions == bare_functions:
        return derivative_or_its_value(run, term)
    if reader.bare_functions > bare_functions and run.sees("(") and run.next.parts[0].kind != "sum":
        raise Fault(
            "this has two readings: a product, and the value of a function", at, "give each function its argument"
        )
    return term


def _is_prescript(run: Run, base: Term) -> bool:
    """Whether the next script is the `{}^t` of `A \\, {}^t B`, which transposes what follows it."""
    script = run.next
    if run.peek(1).kind not in ("name", "group"):
        return False
    if not scripts.is_transpose(run.reader, script) or base.op in ("member", "part"):
        return False
    advice = "`{}^t` transposes what stands before it or after it; write `^\\top` after that"
    return bool(script.at.gap or base.shape == SCALAR or run.reader.choose("", script.at, advice))


def _name(run: Run) -> Term:
    at, (word, count) = run.stack[-1].at, names.word_ahead(run)
    function = names.function_named(run, word, count)
    del run.stack[-count:]
    if function in optima.OPTIMA:
        return optima.optimum_ahead(run, function, at)
    if function:
        return operators.function_call(run, function, at)
    return letters.customary(run, word, at) or names.named(run, word, at)


def _numeral(run: Run) -> Term:
    at = run.take().at
    if at.text in ("0", "1") and run.sees("_"):
        return groups.filled(run.reader, "zeros" if at.text == "0" else "ones", scripts.take_script(run, "_"), at)
    if at.text == "1" and scripts.is_transpose(run.reader, run.next):  # nobody transposes the number
        return groups.filled(run.reader, "ones", None, at)
    if run.sees("\\frac") and re.fullmatch(r"\d+\\frac\d\d+", at.text + spelling(run.next)):
        message = "a whole number before a fraction has two readings: their sum, and their product"
        raise Fault(message, at, "write `+` or `\\cdot`")
    return literal(run.reader, at)


def _prescript(run: Run) -> Term:
    if not scripts.is_transpose(run.reader, script := run.take()):
        raise Fault("this superscript follows nothing", script.at)
    with run.reader.nested(script.at):
        return run.reader.build(script.at, "transpose", run.factor())


def _dots(run: Run) -> Term:
    run.take()
    return DOTS


_SIGNS: dict[str, Callable[[Run], Term]] = {
    **dict.fromkeys(("(", "[", "\\{"), groups.bracketed),
    **dict.fromkeys(("<|", "<||"), groups.bars),
    **dict.fromkeys(("\\sum", "\\prod"), sums.big_operator),
    **dict.fromkeys(("\\nabla", "\\partial"), derivatives.derivative),
    "\\langle": groups.inner_product,
    "\\begin": groups.table,
    "\\sqrt": groups.root,
    "\\frac": derivatives.fraction,
    "#": sums.count,
    "^": _prescript,
    "...": _dots,
}


def _operand(run: Run) -> Term:
    at = (node := run.stack[-1]).at
    if node.kind == "name":
        return _name(run)
    if node.kind == "number":
        return _numeral(run)
    if node.kind in run.reader.rules:  # a term that an operator has taken in, or given back
        return run.reader.term(run.take())
    if at.kind == "sign" and at.text in _SIGNS and node.kind != "empty":
        return _SIGNS[at.text](run)
    if node.kind == "unknown":
        raise Fault(f"the command `{at.text}` is not defined", at, supply_hint(at.text))
    if at.text in BEYOND:
        raise Fault(f"a formula with `{at.text}` cannot be checked", at, "write `symcheck: skip` before it")
    raise unreadable(node)
