"""Functions and derivatives in LaTeX, which need no brackets around what they apply to."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symcheck.reading.latex.joining import group_end, holds, split
from symcheck.reading.latex.naming import Naming
from symcheck.reading.latex.operands import BRACKETS, spelling
from symcheck.reading.latex.patterns import DOTS, listed
from symcheck.reading.latex.vocabulary import FUNCTION_NAMES
from symcheck.reading.plain import Plain
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import SCALAR_FUNCTIONS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

BIG = ("\\sum", "\\prod")
DERIVATIVES = ("\\nabla", "\\partial")


class Operators(Naming):
    ready: tuple[Term, ...] = ()  # factors that were read and put back, as tokens of the kind "ready"

    def fold(self, factors: Sequence[tuple[Token, Term]]) -> Term:
        """The product of factors, each with its first token or the operator before it."""
        raise NotImplementedError

    def give_back(self, factors: Sequence[tuple[Token, Term]]) -> None:
        for at, term in reversed(factors):
            self.put_back(at.respelt("ready", str(len(self.ready))))
            self.ready += (term,)

    def run(self, goes_on: Callable[[list[tuple[Token, Term]]], bool]) -> list[tuple[Token, Term]]:
        """Factors side by side."""
        with self.nested():
            factors = [(self.next.respelt("sign", ""), self.signed(self.factor))]
            while self.starts_factor() and goes_on(factors):
                factors.append((self.next.respelt("sign", ""), self.factor()))
        return factors

    def reaches(self, factors: list[tuple[Token, Term]], apply: Callable[[Term], Term]) -> dict[int, Term]:
        """What an operator makes of the first so many factors, for each count at which the shapes fit."""
        results, faults = {}, []
        for count in range(1, min(len(factors), 64) + 1):
            try:
                results[count] = apply(self.fold(factors[:count]))
            except Misfit as fault:
                faults.append(fault)
        if not results:
            raise faults[-1]
        return results

    def two_reaches(self, factors: list[tuple[Token, Term]], results: dict[int, Term], at: Token) -> Fault:
        rest = " ".join(
            f"({to_text(term)})" if term.op in ("add", "sub") else to_text(term)
            for _, term in factors[min(results) : max(results)]
        )
        short, long = to_text(results[min(results)]), to_text(results[max(results)])
        return Fault(f"this has two readings: `{short} {rest}` and `{long}`", at, "add brackets")

    def function_call(self, name: str, at: Token) -> Term:
        below, above = self.script("_"), self.script("^")
        if spelling(above) == "-1" and name in ("cos", "tan", "sin"):
            if name == "sin":
                raise Fault("the arcsine cannot be checked", at, "write it as `\\pi/2 - \\arccos x`")
            name, above = "a" + name, []
        term = self.in_brackets(name, at) if self.sees(*BRACKETS) else None
        term = term or self.without_brackets(name, at)
        if below and name == "log" and spelling(below) != "e":
            term = self.build(at, "div", term, self.build(at, "log", self.value(below)))
        elif below and name in ("E", "Var", "Cov"):
            named = {token.text for token in below}
            if len(random := [s for s in term.free if s.is_random]) > 1 and any(s.name not in named for s in random):
                raise Fault("an expectation over only some of the random variables cannot be checked", at)
        elif below and name != "log":
            raise Fault(f"`{name}` takes no subscript", below[0])
        return self.raised(term, above, at) if above else term

    def in_brackets(self, name: str, at: Token) -> Term | None:
        """None if the bracket is only the first factor of the argument, as in `tr (A - B)^T (A - B)`."""
        saved, is_round, inner = list(self.stack), self.sees("("), self.group()
        parts = split(inner, ",")
        if name == "data":
            words = [part[0].respelt("string", " ".join(token.text for token in part)) for part in parts if part]
            commas = [token for word in words for token in (at.respelt("sign", ","), word)]
            return Plain([*commas[1:], at.respelt("end", "")], self.scope, self.builder).table(at)
        if name == "indicator":
            return self.build(at, name, self.within(inner, self.statement))
        if name == "cov" and len(parts) == 2 and spelling(parts[1]).startswith("ddof="):
            return self.build(at, name, self.value(parts[0]), self.value(split(parts[1], "=")[-1]))
        is_transposed = self.sees("'") or (self.sees("^") and self.is_transpose([self.peek(2)]))
        if name in ("tr", "det") and is_transposed:
            self.stack = saved
            return None
        arguments = [self.cell(part) if part else self.value(part) for part in parts]
        if name == "E" and is_round and holds(inner[1:], ("+", "-")) and (self.sees("(", "^") or is_transposed):
            if self.sees("^") and not is_transposed:
                hint = "write `E[(X - m)^2]` or `(E[X - m])^2`"
                raise Fault(
                    "this has two readings: the expectation of a power, and a power of the expectation", at, hint
                )
            self.stack = saved
            return self.without_brackets(name, at, while_random=True)
        is_inverted = is_round and self.sees("^") and self.peek(2).text == "-"
        if name == "tr" and is_inverted and len(inner) > 1 and arguments[0].shape != SCALAR:
            hint = "write `tr[(A B)^{-1}]` or `(tr(A B))^{-1}`"
            raise Fault("this has two readings: the trace of an inverse, and the inverse of a trace", at, hint)
        if name == "diag" and DOTS in arguments:
            arguments = [listed(self, arguments, at, across=False)]
        return self.function(name, arguments, at)

    def function(self, name: str, arguments: Sequence[Term], at: Token) -> Term:
        if name == "sd":
            return self.build(at, "sqrt", self.build(at, "Var", *arguments))
        if name in ("cov", "corr") and (len(arguments) > 1 or arguments[0].is_random):
            name = name.capitalize()
        if name == "Corr" and len(arguments) == 1 and not arguments[0].is_random:
            name = "corr"
        return super().function(name, arguments, at)

    def without_brackets(self, name: str, at: Token, while_random: bool = False) -> Term:
        def goes_on(factors: list[tuple[Token, Term]]) -> bool:
            if self.sees(*BIG, *DERIVATIVES) or self.function_ahead():
                return False
            return name not in SCALAR_FUNCTIONS or not self.next.gap or factors[-1][1].op == "num"

        factors = self.run(goes_on)
        results = self.reaches(factors, lambda argument: self.function(name, [argument], at))
        if while_random:
            results = {n: term for n, term in results.items() if n == 1 or factors[n - 1][1].is_random}
        elif len(results) > 1 and not _is_one_argument(name, factors[: max(results)]):
            raise self.two_reaches(factors, results, at)
        self.give_back(factors[max(results) :])
        if name in SCALAR_FUNCTIONS and self.sees("/") and self.peek(1).text not in FUNCTION_NAMES:
            raise Fault(f"this has two readings: `{name}(a / b)` and `{name}(a) / b`", at, "add brackets")
        return results[max(results)]

    def fraction(self) -> Term:
        at, top, bottom = self.take(), self.group(), self.group()
        if top and len(bottom) > 1 and top[0].text == bottom[0].text:
            is_d = top[0].text == "d" and bottom[1].kind == "name"
            if is_d and not top[0].font and self.knows("d") and not self.is_integer("d") and top[1:]:
                raise Fault(
                    "this has two readings: a derivative, and a quotient with the declared `d`",
                    at,
                    "write `\\mathrm{d}` or `\\partial`",
                )
            if is_d or top[0].text == "\\partial":
                return self.quotient_of_differentials(top, bottom, at)
        return self.build(at, "div", self.value(top), self.value(bottom))

    def quotient_of_differentials(self, top: list[Token], bottom: list[Token], at: Token) -> Term:
        order, top = (spelling(top[3:4]), top[5:]) if spelling(top[1:2]) == "^" else ("1", top[1:])
        variables: list[Term] = []
        for part in split(bottom, bottom[0].text)[1:]:
            variable = self.value(part) if spelling(part[-4:]) != "^{2}" else self.value(part[:-4])
            variables += [variable] * (1 + (spelling(part[-4:]) == "^{2}"))
        if order != str(len(variables)):
            raise Fault("the orders above and below this derivative differ", at)
        return self.derived(self.value(top), variables, at) if top else self.derived_ahead(variables, at)

    def derivative(self) -> Term:
        """`\\nabla_x f`, `\\partial_t f` or `\\partial f / \\partial x`."""
        at = self.next
        if at.text == "\\partial" and self.peek(1).text != "_":
            if (distance := self.find(("/",))) is None or self.peek(distance + 1).text != at.text:
                raise Fault(
                    "a differential cannot be checked", at, "write a derivative: `\\frac{\\partial f}{\\partial x}`"
                )
            top = self.cut(distance + 2)[1:-2]
            return self.derived(self.value(top), [self.factor()], at)
        self.take()
        below = self.script("_")
        if self.sees("^"):
            raise Fault("a Hessian cannot be checked", at, "multiply it by a vector: `\\nabla_x (h^T \\nabla_x f)`")
        if below:
            return self.derived_ahead([self.value(below)], at)
        with self.nested():
            function = self.factor()
        is_call = function.op == "def" and function.data.style == "call"
        variables = function.args[1:] if is_call else [t for t in function.walk() if t.op == "var" and t.size is None]
        if len(variables) != 1:
            raise Fault("cannot tell by which variable this gradient is taken", at, "name it, as in `\\nabla_x`")
        return self.derived(function, variables, at)

    def derived_ahead(self, variables: Sequence[Term], at: Token) -> Term:
        """The derivative of the product that follows, or of as much of it as has a fitting shape."""
        following = self.ahead(("+", "-", "="))
        after = following[group_end(following, 0) :][:1] if following else []
        is_closed = self.sees(*BRACKETS) and spelling(after) not in ("^", "'", "_")
        factors = self.run(lambda _: not self.sees(*DERIVATIVES) and self.peek(2).text != "\\partial")
        while self.sees("/") and self.peek(1).text != "\\partial" and not is_closed:
            factors.append((self.take(), self.factor()))
        results = self.reaches(factors, lambda function: self.derived(function, variables, at))
        count = max(results)
        if is_closed and 1 in results and count > 1:
            moving = frozenset().union(*(variable.free for variable in variables))
            if any(symbol.kind == "real" for _, term in factors[1:count] for symbol in term.free & moving):
                raise self.two_reaches(factors, results, at)
            count = 1
        if any(operator.text for operator, _ in factors[count:]):
            raise Fault("cannot tell how far this derivative reaches", at, "add brackets")
        self.give_back(factors[count:])
        return results[count]

    def derived(self, function: Term, variables: Sequence[Term], at: Token) -> Term:
        for variable in reversed(variables):
            if variable.op in ("transpose", "part") and function.shape == SCALAR:
                gradient = self.build(at, "grad", function, variable.args[0])
                function = self.build(at, variable.op, gradient, *variable.args[1:])
            elif variable.shape != SCALAR != function.shape:
                message = "a derivative of a vector by a vector has two readings: the Jacobian, and its transpose"
                raise Misfit(message, at, "differentiate a scalar, such as `h^T f`")
            else:
                function = self.build(at, "diff" if variable.shape == SCALAR else "grad", function, variable)
        return function


def _is_one_argument(name: str, factors: list[tuple[Token, Term]]) -> bool:
    """Whether custom takes all these factors for the function's argument, as in `sin 2 t` and `det A B`."""
    if name in SCALAR_FUNCTIONS:
        return constant(factors[0][1]) is not None and all(term.op in ("var", "pi", "pow") for _, term in factors[2:])
    if name == "E":
        return True
    is_broken = any(at.gap and term.shape != SCALAR for at, term in factors[1:])
    return not is_broken and (name == "tr" or factors[-1][1].shape != SCALAR)
