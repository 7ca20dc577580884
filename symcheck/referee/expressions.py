"""A formula as the referee understands it, before it has shapes.

| op | text | args |
| --- | --- | --- |
| `name` | the name with its labels | its subscripts, where they may be indices |
| `number`, `identity`, `ones`, `zeros` | the digits | the sizes that are written |
| `add`, `mul` | | the terms or factors |
| `neg`, `div`, `pow`, `dot`, `bars` | | the operands |
| `transpose` | "derived" if the page does not write it, so that it may be of a number | the operand |
| `apply` | a function of the claim language | its arguments |
| `sum`, `prod`, `row`, `column` | the index | the body, and the two ends if they are written |
| `over` | the set or measure | the body, the variables as a `list`, and the indices that the set depends on |
| `entry` | | a vector or matrix, and the indices |
| `derivative` | | the body and the variable |
| `block` | the number of cells in each row | the cells |
| `call` | the separators between the arguments | the unknown function and its arguments |
| `opaque` | the spelling of what is not understood | the names in it |
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

UNKNOWNS = ("call", "opaque")
ATOMS = ("name", *UNKNOWNS)
RANGES = ("sum", "prod", "row", "column")
OPTIMISED = " "  # the text of a `call` that is an optimum or a limit; its arguments are the variables and the objective
MOMENTS = ("E", "Var", "Cov", "Corr")
_LONGEST = 1500  # operations and names in one chain, also with its definitions written out
_CONSTANTS = ("const", "constant", "cst", "cte", "konst")


class Expr(NamedTuple):
    op: str
    text: str = ""
    args: tuple[Expr, ...] = ()

    def with_args(self, args: Iterator[Expr] | list[Expr]) -> Expr:
        return Expr(self.op, self.text, tuple(args))


class Unsupported(Exception):
    """The formula says something that the referee has no reading for."""


def make(op: str, *args: Expr, text: str = "") -> Expr:
    return args[0] if op in ("add", "mul") and len(args) == 1 else Expr(op, text, args)


@lru_cache(maxsize=1024)
def name(text: str) -> Expr:
    return Expr("name", text)


@lru_cache(maxsize=64)
def number(value: int) -> Expr:
    return Expr("number", str(value)) if value >= 0 else make("neg", number(-value))


def is_plain_name(expr: Expr) -> bool:
    return expr.op == "name" and not expr.args


def is_zero(expr: Expr) -> bool:
    return expr.op == "zeros" or expr == number(0)


def has_constant(expr: Expr) -> bool:
    """One that stands for another value each time it is written."""
    return any(letter.lower() in _CONSTANTS for letter in letters(expr))


@lru_cache(maxsize=8192)
def walk(expr: Expr) -> tuple[Expr, ...]:
    return tuple(_walk_lazily(expr))


def _walk_lazily(expr: Expr) -> Iterator[Expr]:
    stack = [expr]
    while stack:
        yield (part := stack.pop())
        stack.extend(reversed(part.args))


def is_too_long(*parts: Expr) -> bool:
    return next(islice(_walk_lazily(Expr("list", "", parts)), _LONGEST, None), None) is not None


def rewritten(expr: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    return rule(expr) or expr.with_args([rewritten(arg, rule) for arg in expr.args])


def substituted(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    return rewritten(expr, values.get)


@lru_cache(maxsize=8192)
def letters(expr: Expr) -> frozenset[str]:
    """The names that are free in it, with those in subscripts and in the arguments of unknown functions."""
    found = frozenset[str]().union(*map(letters, expr.args))
    if expr.op == "name":
        return found | {expr.text}
    if expr.op == "over":
        return found - letters(expr.args[1])
    return found - {expr.text} if expr.op in RANGES else found


@lru_cache(maxsize=8192)
def atoms(expr: Expr) -> tuple[Expr, ...]:
    """The names and unknowns that it is built from, each once."""
    if expr.op in ATOMS:
        return (expr,)
    inner = (
        expr.args[:1] if expr.op in (*RANGES, "over", "entry") else () if expr.op in ("identity", "ones") else expr.args
    )
    found = (atom for arg in inner for atom in atoms(arg))
    return tuple(dict.fromkeys(atom for atom in found if expr.op not in RANGES or atom != name(expr.text)))


def plain_moment(part: Expr) -> tuple[str, Expr] | None:
    """The law of a mean such as `E_q[x]` or `Var(x | y)`, and that mean without it. A plain one has the law `E`."""
    if part.op == "apply" and part.text in MOMENTS:
        return "E", part
    if part.op != "call" or part.args[0].args:
        return None
    function, _, below = part.args[0].text.partition("_")
    count = 2 if function in ("Cov", "Corr") else 1
    commas, is_conditioned, _ = part.text.replace(";", "|").partition("|")
    if function not in MOMENTS or commas != "," * (count - 1) or not (below or is_conditioned):
        return None
    conditions = ", ".join(map(spelt, part.args[count + 1 :]))
    law = "E" + (f"_{below}" if below else "") + (f"(. | {conditions})" if conditions else "")
    return law, make("apply", *part.args[1 : count + 1], text=function)


@lru_cache(maxsize=8192)
def spelt(expr: Expr) -> str:
    """Text that differs for different expressions. It names the symbol that stands for an unknown."""
    op, text, args = expr.op, expr.text, [spelt(arg) for arg in expr.args]
    bare = [word[1:-1] if arg.op in _INFIX else word for arg, word in zip(expr.args, args, strict=True)]
    if op in ("name", "number"):
        return f"{text}_{''.join(args) if all(len(arg) == 1 for arg in args) else ','.join(args)}" if args else text
    if op == "opaque":
        return f"{{{text}}}"
    if op == "call" and text == OPTIMISED:
        return f"{args[0]}({bare[2]})"
    if op == "call":
        return f"{args[0]}({''.join(mark + arg for mark, arg in zip(['', *text], bare[1:], strict=False))})"
    if op in _INFIX:
        return f"({_INFIX[op].join(args)})".replace("+-", "-")
    if op == "derivative":
        return f"d({bare[0]})/d({bare[1]})"
    if op == "apply":
        return f"{text}({','.join(bare)})"
    return f"-{args[0]}" if op == "neg" else f"{args[0]}'" if op == "transpose" else f"{op}{text}({','.join(bare)})"


_INFIX = {"add": "+", "mul": " ", "div": "/", "pow": "^"}
