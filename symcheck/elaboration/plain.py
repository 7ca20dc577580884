"""The forms of the claim language: its names, calls and indices."""

from __future__ import annotations

import re

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration import arithmetic
from symcheck.elaboration.arithmetic import Run
from symcheck.elaboration.calls import call, member
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.functions import arguments_of, function, norm
from symcheck.elaboration.laws import as_given, conditional
from symcheck.elaboration.patterns import DOTS
from symcheck.elaboration.plain_binders import OVER_RANGES, ranged, typed_optimum
from symcheck.elaboration.reader import Reader, unreadable
from symcheck.elaboration.scope import Function
from symcheck.syntax.parser import unexpected
from symcheck.syntax.tree import Node, leaf, lone, spelling, split, stretch
from symcheck.syntax.words import PLAIN_FUNCTIONS, PROPERTY_NAMES
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, number, var

# What to write in place of other languages' words.
_HABITS = dict.fromkeys(("if", "then"), "write `CONDITION implies STATEMENT`") | {
    "e": "write `exp(t)` for a power of Euler's number",
    "lambda_max": "write `eigval(S, 1)` for the largest eigenvalue",
    "lambda_min": "write `eigval(S, n)` for the smallest eigenvalue of an n x n matrix",
    "sum_i": "write `sum(... for i in 1..n)`",
}


def product(reader: Reader, node: Node) -> Term:
    if len(node.parts) == 1 and node.at.kind == "name" and type(term := reader.meaning(node.at.text, node.at)) is Term:
        return term  # as most arguments are
    return Run(reader, node, _factor).tensor(_factors)


def _factors(run: Run) -> Term:
    factors = [(run.next.at, run.factor())]
    while len(run.stack) > 1 and (at := run.stack[-1].at).text not in ("⊗", "⊙"):
        term = run.signed() if at.kind == "sign" and run.accept("*", "×", "/") else _factor(run)
        arithmetic.add_factor(run.reader, factors, at, term, at.kind == "name" and not at.spaced)
    return arithmetic.multiplied(run.reader, factors) if len(factors) > 1 else factors[0][1]


def _sees_attached(run: Run, sign: str) -> bool:
    return run.sees(sign) and not run.next.at.spaced


def _factor(run: Run) -> Term:
    reader, is_numeral = run.reader, run.stack[-1].kind == "number"
    term, raised = _operand(run), False
    while (at := run.stack[-1].at).text in ("'", "^", "[") or at.kind == "number":
        if run.accept("'"):
            term, raised = _primed(reader, term, at), False
        elif run.accept("^"):
            term, raised = _superscript(run, term, at, raised)
        elif _sees_attached(run, "[") and not (is_numeral and term.op == "num"):
            selectors = [selector(reader, part) for part in split(run.take().parts[0], ",")]
            term, raised = reader.build(at, "part", term, *selectors), False
        elif at.kind == "number" and term.op == "num":
            raise Fault("two numbers stand side by side", at, "put `,` between entries, or `*` between factors")
        else:
            break
    return term


def _primed(reader: Reader, base: Term, at: Token) -> Term:
    """On a formula in one scalar, such as `(t^2)'`, a prime may well be meant as the derivative."""
    if base.shape == SCALAR and base.op != "var" and len(base.free) == 1 and not reader.is_in_call:
        (symbol,) = base.free
        is_real = symbol.shape == SCALAR and symbol.kind == "real" and not symbol.is_function
        if is_real and reader.choose(
            "", at, f"a prime is the transpose; for a derivative write `diff(..., {symbol.name})`"
        ):
            return reader.build(at, "diff", base, var(symbol))
    return reader.build(at, "transpose", base)


def _superscript(run: Run, base: Term, at: Token, raised: bool) -> tuple[Term, bool]:
    """What `^` makes of the base, and whether that is a power."""
    reader = run.reader
    if run.accept("+", "†"):
        return reader.build(at, "pinv", base), False
    minus, word = run.accept("-"), run.next.at
    if word.kind == "name" and word.text.startswith("T") and (word.text == "T" or not reader.knows(word.text)):
        run.put_back(*_pieces(run.take().at, ["T", word.text[1:]])[1:])
        transpose = arithmetic.to_the_t(reader, base, at)
        return reader.build(at, "pow", transpose, number(-1)) if minus else transpose, False
    if raised and (base.shape == SCALAR or not minus):
        raise Fault("`a^b^c` has two readings: `(a^b)^c` and `a^(b^c)`", at, "add brackets")
    exponent = reader.term(run.take().parts[0]) if run.sees("{") else _operand(run)
    if word.text == "1" and _sees_attached(run, "/") and run.peek(1).kind == "number":
        raise Fault("`a^1/b` has two readings: `a^(1/b)` and `a^1 / b`", at, "add brackets")
    is_doubled = word.kind == "number" and not run.next.at.spaced and reader.is_integer(run.next.at.text)
    if is_doubled and reader.choose("", at, "`a^2n` is `a^2 n` or `a^(2 n)`; add a space, or brackets"):
        exponent = reader.build(at, "mul", exponent, _operand(run))
    return arithmetic.power(reader, base, reader.build(minus.at, "neg", exponent) if minus else exponent, at), True


def selector(reader: Reader, node: Node) -> Term:
    """An index, `:` or `first..last`."""
    if spelling(node) == ":":
        return reader.build(node.at, "all")
    if node.kind in ("list", "span") and len(node.parts) == 2 and node.signs[1].text in (":", ".."):
        return reader.build(node.at, "span", reader.term(node.parts[0]), reader.size(node.parts[1]))
    return reader.term(node)


def _operand(run: Run) -> Term:
    reader, node = run.reader, run.take()
    at = node.at
    if node.kind == "name":
        return _named(run, at)
    if node.kind == "number":
        digits, letter, exponent = at.text.partition("E" if "E" in at.text else "e")
        if letter and reader.knows(letter + exponent if exponent.isdigit() else letter):
            other = f"{digits} {letter}{exponent.replace('-', ' - ').replace('+', ' + ')}"
            hint = f"write `{other}`, or `{digits} * 10^{exponent.lstrip('+')}`"
            raise Fault(f"`{at.text}` has two readings: one number, and `{other}`", at, hint)
        return arithmetic.literal(reader, at)
    if node.kind == "group" and (at.text == "(" or spelling(node) == "{0}"):
        return reader.term(node.parts[0])
    if node.kind == "group" and at.text == "[":
        return arithmetic.matrix(reader, [_arguments(reader, row) for row in split(node.parts[0], ";")], at)
    if node.kind == "sign" and at.text == "...":
        return DOTS
    raise unreadable(node)


def _arguments(reader: Reader, node: Node) -> list[Term]:
    return [reader.term(part) for part in split(node, ",")]


def _named(run: Run, at: Token) -> Term:
    reader, name = run.reader, at.text
    while run.stack[-1].at.text == "'" and reader.knows(name + "'") and _sees_attached(run, "'"):
        name += run.take().at.text
    meaning = reader.meaning(name, at)
    if isinstance(meaning, Term):
        if run.stack[-1].kind == "group" and _sees_attached(run, "(") and _looks_applied(run, meaning):
            hint = f"write `*` for a product, `{name}[...]` for an entry, or define a function: `let {name}(x) = ...`"
            raise Fault(f"`{name}{spelling(run.next)}` has two readings: a product, and a value of `{name}`", at, hint)
        return meaning
    if isinstance(meaning, Function) or (isinstance(meaning, Symbol) and meaning.is_function):
        if not run.sees("("):
            parameters = ", ".join(meaning.parameters) if isinstance(meaning, Function) else "..."
            raise Fault(f"`{name}` is a function", at, f"write `{name}({parameters})`")
        return call(reader, name, meaning, _arguments(reader, run.take().parts[0]), at)
    if (name.endswith("_") and run.sees("(", "{")) or (reader.knows(name + "_") and _sees_attached(run, "[")):
        if not reader.knows((stem := name.removesuffix("_")) + "_"):
            raise reader.unknown(name + "i", at, f"{name}i : vector p for i in 1..n")
        index, *more = _arguments(reader, run.take().parts[0])
        if more:
            raise Fault("a family has one index", at)
        return member(reader, stem, index, at)
    is_called = (
        _sees_attached(run, "(") or (run.sees("(") and name != "I") or (name == "E" and _sees_attached(run, "["))
    )
    if name in PLAIN_FUNCTIONS and is_called:
        return _built_in(reader, PLAIN_FUNCTIONS[name], run.take().parts[0], at)
    if name == "I" and not reader.sizing:
        return reader.builder.open_term("identity", at)
    return reader.build(at, "pi") if name == "pi" else _compound(run, at)


def _looks_applied(run: Run, meaning: Term) -> bool:
    """Nobody writes a product as `x(1)`, `x(i)` or, of a defined scalar, `g(t)`."""
    inner = run.next.parts[0]
    if run.peek(1).at.text in ("^", "'", "["):
        return False
    if not lone(inner, "name"):
        return lone(inner, "number") is not None
    return run.reader.is_integer(inner.at.text) or (meaning.op == "def" and meaning.shape == SCALAR)


def _compound(run: Run, at: Token) -> Term:
    """A name that is not declared as a whole: a member `x_i`, an entry `A_ij`, or a product `AB`."""
    reader, name = run.reader, at.text
    if len(name) > limits.NAME_LENGTH:
        raise Fault(f"this name passes the limit of {limits.NAME_LENGTH} characters", at)
    if subscripted := _subscripted(reader, name):
        base = subscripted[0]
        values = [number(int(word)) if word.isdigit() else reader.meaning(word, at) for word in subscripted]
        whole, *indices = (value if isinstance(value, Term) else DOTS for value in values)
        if reader.knows(base + "_"):
            return member(reader, base, indices[0], at)
        return (
            reader.build(at, "part", whole, *indices) if reader.knows(base) else reader.build(at, "identity", *indices)
        )
    cuts = _cuts(reader, name)
    if reader.sizing and not any(all(map(reader.is_integer, cut)) for cut in cuts):
        return reader.new_dimension(name)
    if len(cuts) > 1:
        raise Fault(f"`{name}` has two readings: `{' '.join(cuts[0])}` and `{' '.join(cuts[1])}`", at)
    if not cuts or len(cuts[0]) == 1:
        raise _not_declared(run, at)
    run.put_back(*_pieces(at, cuts[0]))
    return _operand(run)


def _subscripted(reader: Reader, name: str) -> list[str]:
    """The base and the indices, if the name is made of them."""
    base, _, script = name.rpartition("_")
    meaning = reader.local.get(base) or reader.scope.names.get(base)
    shape = meaning.shape if isinstance(meaning, Term) else SCALAR
    if reader.knows(base + "_") or (base == "I" and not meaning) or (ONE in shape and shape != SCALAR):
        return [base, script] if (script.isdigit() and script.isascii()) or reader.is_integer(script) else []
    is_pair = len(script) == 2 and all(letter in "123456789" or reader.is_integer(letter) for letter in script)
    return [base, *script] if is_pair and shape != SCALAR else []


def _cuts(reader: Reader, name: str) -> list[list[str]]:
    """Up to two ways to cut the name into declared ones."""

    def is_piece(piece: str) -> bool:
        return piece == "I" or (not piece.endswith("_") and reader.knows(piece)) or bool(_subscripted(reader, piece))

    tails: dict[int, list[list[str]]] = {len(name): [[]]}
    for start in reversed(range(len(name))):
        ends = (end for end in range(start + 1, len(name) + 1) if tails[end] and is_piece(name[start:end]))
        tails[start] = [[name[start:end], *tail] for end in ends for tail in tails[end]][:2]
    return tails[0]


def _pieces(at: Token, words: list[str]) -> list[Node]:
    columns = (at.column + len("".join(words[:count])) for count in range(len(words)))
    return [
        leaf(Token("name", word, at.line, column, False)) for word, column in zip(words, columns, strict=True) if word
    ]


def _not_declared(run: Run, at: Token) -> Fault:
    reader, name = run.reader, at.text
    base, _, script = name.rpartition("_")
    if name in PLAIN_FUNCTIONS:
        return Fault(f"`{name}` is a function", at, f"write `{name}(...)`, or declare the name")
    if name in _HABITS and (name != "e" or run.sees("^")):
        return Fault(f"`{name}` is not declared", at, _HABITS[name])
    if name in PROPERTY_NAMES:
        return Fault(f"`{name}` is a property", at, f"each property needs its own subject, as in `A is {name}`")
    if reader.is_declared(base) and script in reader.local:
        return Misfit(f"`{script}` is no integer, so it cannot be the index in `{name}`", at)
    if reader.knows(base + "_") and script:
        return reader.unknown(script, at, f"{script} : index n")
    if base and re.fullmatch("[i-l]", script):
        return reader.unknown(name, at, f"{name} : vector p for {script} in 1..n")
    if _sees_attached(run, "(") and len(name) > 1:
        from difflib import get_close_matches

        if close := get_close_matches(name, sorted(PLAIN_FUNCTIONS), 1):
            return Fault(f"there is no function `{name}`", at, f"did you mean `{close[0]}`?")
        return reader.unknown(name, at, f"{name}(x) = ...")
    return reader.unknown(name, at)


def _built_in(reader: Reader, name: str, inner: Node, at: Token) -> Term:
    parts = split(inner, ",")
    if inner.kind == "for" and name in OVER_RANGES:
        return ranged(reader, inner, name, at)
    if name == "independent" and inner.kind == "for":
        raise Fault("`independent` takes a list", at, "for a whole family, declare it `iid`")
    if name == "count":
        raise Fault("`count` needs a range", at, "write `count(... for i in 1..n)`")
    if name in OPTIMA and inner.kind == "over":
        return typed_optimum(reader, name, inner, at)
    if given := as_given(inner):
        return conditional(reader, name, given, at)
    if name == "norm" and len(parts) == 2:
        return _norm(reader, parts[0], parts[1], at)
    if name == "data":
        if stray := [part for part in parts if not lone(part, "string")]:
            raise unexpected(stray[0].at, "a name in quotes")
        return arithmetic.data(reader, tuple(part.at.text for part in parts), at)
    if name in ("identity", "ones", "zeros"):
        return reader.build(at, name, *map(reader.size, parts))
    if name == "cov" and len(parts) > 1:
        if not spelling(parts[1]).startswith("ddof="):
            raise unexpected(parts[1].at, "`ddof=`", "the covariance of two random variables is `Cov(X, Y)`")
        parts[1] = stretch(parts[1], 1)
    return function(reader, name, arguments_of(reader, name, parts, at), at)


def _norm(reader: Reader, operand: Node, order: Node, at: Token) -> Term:
    is_word = lone(order, "string") or not reader.knows(order.at.text) and lone(order, "name")
    return norm(reader, reader.term(operand), order.at.text if is_word else str(constant(reader.term(order))), at)
