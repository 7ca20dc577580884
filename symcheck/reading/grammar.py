"""The one grammar of statements and expressions, from the loosest operator to the tightest.

It knows the declared names and builds typed terms as it goes. A notation supplies `factor`: see `plain` and `latex`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from symcheck import limits
from symcheck.reading.building import Builder
from symcheck.reading.names import Names, conjuncts
from symcheck.reading.scope import Scope
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.claims import Citation
from symcheck.terms.numbers import constant, whole_value
from symcheck.terms.shapes import OPTIMA, PROPERTIES
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, number

RELATIONS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge", "~=": "approx"}
_SPELT_OUT = {
    **dict.fromkeys(("positivedefinite", "symmetricpositivedefinite", "spd"), "pd"),
    **dict.fromkeys(("positivesemidefinite", "nonnegativedefinite"), "psd"),
    **dict.fromkeys(("skewsymmetric", "antisymmetric"), "skew"),
    "nonsingular": "invertible",
    **{name: name for name in PROPERTIES},
}
_RUN = 48  # a longer sum is put together from runs of this many terms, to keep it shallow


class Step(NamedTuple):
    """Where a relation stands, and what the author says of it."""

    statement: Term
    at: Token
    reason: str = ""
    citations: tuple[Citation, ...] = ()


class Range(NamedTuple):
    variable: Symbol
    first: Term
    last: Term


class Grammar(Names):
    def __init__(self, tokens: Sequence[Token], scope: Scope, builder: Builder | None = None) -> None:
        super().__init__(tokens, scope, builder)
        self.steps: list[Step] = []

    def factor(self) -> Term:
        """An operand with its postfix operators."""
        raise NotImplementedError

    def starts_factor(self) -> bool:
        raise NotImplementedError

    def keyword(self, *words: str) -> Token | None:
        return self.take() if self.sees(*words) and not self.knows(self.next.text) else None

    def statement(self) -> Term:
        """A statement or, where brackets might hold either, an expression."""
        distance = None if self.knows("for") else self.find(("for",), ("when", "over"))
        if distance is None:
            return self.equivalence()
        with self.nested():
            at, ranges, condition = self.ranges_ahead(distance)
            return self.over_ranges("forall", self.equivalence(), ranges, condition, at)

    def ranges_ahead(self, distance: int) -> tuple[Token, list[Range], Term | None]:
        """Read a later `for i, j in 1..n where ...` first, as it binds names in what stands before it."""
        body, at, ranges = self.cut(distance), self.take(), list[Range]()
        while True:
            names = self.separated(lambda: self.expect_kind("name", "the name of an index"))
            self.expect("in")
            first, last = self.range_ends()
            used = {symbol.name for earlier in ranges for symbol in earlier.first.free | earlier.last.free}
            if early := [name for name in names if name.text in used]:
                raise Fault(f"`{early[0].text}` is used in an earlier range", early[0], "give its own range first")
            ranges += [Range(self.bind(name.text), first, last) for name in names]
            self.spans |= {each.variable: (each.first.size, each.last.size) for each in ranges}
            if not (self.keyword("for") or (self.peek(2).text in ("in", ",") and self.accept(","))):
                break
        condition = self.equivalence() if self.keyword("where") else None
        if self.next.kind != "end" and not self.sees(")", "because", "by", "when"):
            raise self.unexpected(hint="`for` applies to all that stands before it; use brackets")
        self.put_back(*body)
        return at, ranges, condition

    def range_ends(self) -> tuple[Term, Term]:
        first = self.size()
        if not self.accept("..", "..."):
            raise self.unexpected("`..`, as in `1..n`")
        return first, self.size()

    def size(self) -> Term:
        """An integer expression, in which a new name declares a dimension."""
        at = self.next
        with self.nested():
            self.sizing = True
            size = self.expression()
        if size.size is None and (value := constant(size)) and value.denominator == 1 and 0 < value < 10**100:
            size = number(value)  # such as 2^10
        self.build(at, "span", size, size)
        return size

    def over_ranges(self, op: str, body: Term, ranges: Sequence[Range], condition: Term | None, at: Token) -> Term:
        if condition is not None and op == "forall":
            body = self.build(at, "implies", condition, body)
        elif condition is not None and op == "count":
            body = self.all_of((condition, body), at)
        elif condition is not None:
            if op != "sum":
                raise Fault("a product cannot have a condition", at)
            body = self.build(at, "mul", self.build(at, "indicator", condition), body)
        for variable, first, last in reversed(ranges):
            body = self.build(at, op, body, first, last, data=(variable,))
            op = "sum" if op == "count" else op
        return body

    def equivalence(self) -> Term:
        return self.connected("iff", lambda: self.connected("implies", self.disjunction))

    def connected(self, op: str, read: Callable[[], Term]) -> Term:
        left, parts = read(), []
        while at := self.keyword(op):
            right = read()
            parts.append(self.build(at, op, left, right))
            self.steps.append(Step(parts[-1], at))
            if len(parts) > 1 and op == "implies":
                self.chained_implication(at)
            left = right
        return self.all_of(parts or [left], self.next)

    def chained_implication(self, at: Token) -> None:
        raise Fault(
            "`P implies Q implies R` has two readings: `P implies (Q implies R)` and `(P implies Q) and (Q implies R)`",
            at,
        )

    def disjunction(self) -> Term:
        parts, at = [self.conjunction()], self.next
        while self.keyword("or"):
            parts.append(self.conjunction())
        if len(parts) == 1:
            return parts[0]
        self.steps.append(Step(either := self.build(at, "or", *parts), at))
        return either

    def conjunction(self) -> Term:
        parts, at = [self.negation()], self.next
        while self.keyword("and"):
            parts.append(self.negation())
        return self.all_of(parts, at)

    def negation(self) -> Term:
        if not (at := self.keyword("not")):
            return self.chain()
        with self.nested():
            denial = self.build(at, "not", self.negation())
        self.steps.append(Step(denial, at))
        return denial

    def chain(self) -> Term:
        start, left, links = self.next, self.expression(), []
        if left.is_statement and self.sees("because", "by"):
            self.annotate(left, start)
        while self.starts_relation():
            at = self.next
            link, left = self.relation(left)
            links.append(link)
            self.annotate(link, at)
        return self.all_of(links or [left], start)

    def starts_relation(self) -> bool:
        return self.sees(*RELATIONS, "is", "in")

    def relation(self, left: Term) -> tuple[Term, Term]:
        """One link, and the left side of the next."""
        at = self.take()
        if at.text == "is":
            denied = self.accept("not")
            if (name := self.property_name()) is None:
                raise self.unexpected("a property", f"the properties are {', '.join(PROPERTIES)}")
            link = self.build(at, "is", left, data=name)
            return self.build(at, "not", link) if denied else link, left
        if at.text == "=" and self.accept("+-"):
            right = self.product()
            if self.sees("+", "-", *RELATIONS):
                raise self.unexpected(hint="`+-` takes one product and ends the chain; use brackets, or `or`")
            return self.build(at, "eq_up_to_sign", left, right), right
        right = self.expression()
        if at.text == "in":
            return self.build(at, "in", right, left), right
        return self.related(RELATIONS[at.text], left, right, at), right

    def related(self, op: str, left: Term, right: Term, at: Token) -> Term:
        sets = [side.op in ("argmax", "argmin") for side in (left, right)]
        if op == "eq" and any(sets):
            if not all(sets):
                raise Fault("argmax and argmin are sets", at, "write `a in argmax(...)`")
            op = "same_set"
        elif op == "approx":
            if (printed := _printed(right)) is None:
                raise Fault("the right side of `~=` must be a printed number, vector or matrix", at)
            right = printed
        return self.build(at, op, left, right)

    def property_name(self) -> str | None:
        """A property's name, which may be spelt out: `positive semi-definite`."""
        for count in range(min(6, len(self.stack) - 1), 0, -1):
            words = [self.peek(distance) for distance in range(count)]
            name = _SPELT_OUT.get("".join(word.text for word in words if word.text != "-"))
            if name and words[-1].kind == "name":
                self.cut(count)
                return name
        return None

    def annotate(self, link: Term, at: Token) -> None:
        reason, citations = "", []
        while word := self.accept("because", "by"):
            if word.text == "because":
                reason = self.expect_kind("string", "a reason in quotes").text
            else:
                citations += self.separated(self.citation)
        self.steps.append(Step(link, at, reason, tuple(citations)))

    def citation(self) -> Citation:
        name = self.expect_kind("name", "the name of a lemma").text

        def argument() -> tuple[str | None, Term]:
            if name != "cases" and self.next.kind == "name" and self.peek(1).text == "=":
                return self.cut(2)[0].text, self.equivalence()
            return None, self.equivalence()

        if not self.accept("("):
            return Citation(name)
        with self.nested():
            arguments = [] if self.sees(")") else self.separated(argument)
        self.expect(")")
        return Citation(name, tuple(arguments))

    def expression(self) -> Term:
        parts = self.summands()
        while len(parts) > _RUN:
            runs = (parts[start : start + _RUN] for start in range(0, len(parts), _RUN))
            parts = [(run[0][0].respelt("sign", "+"), self.total(run)) for run in runs]
        return self.total(parts)

    def summands(self) -> list[tuple[Token, Term]]:
        """Each with the sign before it. The first one's is a plus."""
        parts = [(self.next.respelt("sign", "+"), self.signed(self.product))]
        while at := self.accept("+", "-"):
            parts.append((at, self.signed(self.product)))
        return parts

    def total(self, parts: Sequence[tuple[Token, Term]]) -> Term:
        at, total = parts[0]
        if at.text == "-":
            total = self.build(at, "neg", total)
        for at, term in parts[1:]:
            total = self.build(at, "add" if at.text == "+" else "sub", total, term)
        return total

    def signed(self, read: Callable[[], Term]) -> Term:
        if not (at := self.accept("-", "+")):
            return read()
        with self.nested():
            term = self.signed(read)
        return self.build(at, "neg", term) if at.text == "-" else term

    def product(self) -> Term:
        product = self.factors()
        while at := self.accept("⊗", "⊙"):
            product = self.build(at, "kron" if at.text == "⊗" else "hadamard", product, self.factors())
        return product

    def factors(self) -> Term:
        product = self.factor()
        while True:
            at = self.next
            if self.accept("*", "×", "/"):
                product = self.build(at, "div" if at.text == "/" else "mul", product, self.signed(self.factor))
            elif self.starts_factor():
                product = self.build(at, "mul", product, self.factor())
            else:
                return product

    def literal(self, token: Token) -> Term:
        digits, _, exponent = token.text.lower().partition("e")
        if len(digits) > limits.DIGITS or len(exponent.lstrip("+-")) > 4:
            raise Fault(f"this number passes the limit of {limits.DIGITS:,} digits, or of 4 in its exponent", token)
        if exponent.isdigit() and self.knows("e" + exponent):
            raise Fault(f"`{token.text}` has two readings: one number, and `{digits} e{exponent}`", token)
        if exponent and not exponent.isdigit() and self.knows(letter := token.text[len(digits)]):
            other = f"{digits} {letter} {exponent[0]} {exponent[1:]}"
            hint = f"write `{other}`, or `{digits} * 10^{exponent.lstrip('+')}`"
            raise Fault(f"`{token.text}` has two readings: one number, and `{other}`", token, hint)
        return self.build(token, "num", data=token.text)

    def power(self, base: Term, exponent: Term, at: Token) -> Term:
        if base.shape != SCALAR and exponent.size is None and (whole := whole_value(exponent)):
            exponent = integer(whole)
        value = None if base.shape == SCALAR else constant(exponent)
        if value is None or value.denominator != 2:
            return self.build(at, "pow", base, exponent)
        root = self.build(at, "sqrtm", base)
        if abs(value) == Fraction(1, 2):
            return root if value > 0 else self.build(at, "inv", root)
        return self.build(at, "pow", root, number(value.numerator))

    def to_the_t(self, base: Term, at: Token) -> Term:
        """`base^T` is the transpose, unless a declared `T` could be the exponent."""
        meaning = self.meaning("T", at)
        scalar = isinstance(meaning, Term) and meaning.shape == SCALAR
        if scalar and base.shape[0] is base.shape[1] and (self.is_integer("T") or base.shape == SCALAR):
            raise Fault(
                "`^T` has two readings here: the transpose, and the power T",
                at,
                "write `'` or `^\\top` for the transpose, or `^(T)` for the power",
            )
        return self.build(at, "transpose", base)

    def function(self, name: str, arguments: Sequence[Term], at: Token) -> Term:
        """A built-in function, by the name that users call it."""
        first, count = arguments[0], len(arguments)
        if name in ("max", "min") and count > 1:
            for other in arguments[1:]:
                first = self.build(at, "larger" if name == "max" else "smaller", first, other)
            return first
        if name in OPTIMA:
            raise Fault(f"`{name}` needs its variables", at, f"write `{name}(EXPR over v)`")
        if name == "norm" and count == 2:
            if constant(arguments[1]) != 2:
                raise Fault("the norms are `norm(A)`, Euclidean or Frobenius, and `norm(A, 2)`, spectral", at)
            return self.build(at, "norm2", first)
        if name == "diag" and count > 1 and all(argument.shape == SCALAR for argument in arguments):
            return self.build(at, name, self.block([[argument] for argument in arguments], at))
        return self.build(at, "Var" if name == "Cov" and count == 1 else name, *arguments)

    def block(self, rows: Sequence[Sequence[Term]], at: Token) -> Term:
        return self.build(at, "block", *(cell for row in rows for cell in row), data=tuple(map(len, rows)))

    def optimum(self, op: str, objective: Term, variables: Sequence[Symbol], given: Sequence[Term], at: Token) -> Term:
        for variable in variables:
            if needed := sorted(variable.needs & self.varied.keys()):
                message = f"the type of `{variable.name}` depends on `{needed[0].name}`, which varies here too"
                raise Fault(message, at, "give it a fixed range, and the bound after `where`")
        constraints = dict.fromkeys(part for whole in given for part in conjuncts(whole))
        return self.build(at, op, objective, *constraints, data=tuple(variables))

    def checked_statement(self) -> Term:
        at, statement = self.next, self.statement()
        if not statement.is_statement:
            if self.next.kind != "end":
                raise self.unexpected()
            raise Misfit("this is an expression, not a statement", at, "a statement has `=`, `<=`, `is` or the like")
        return statement


def _printed(term: Term) -> Term | None:
    """The term as a number or a table of numbers, if it is one."""
    if term.op == "transpose" and (inner := _printed(term.args[0])) and inner.op == "block":
        width, height = inner.data[0], len(inner.data)
        return Term("block", *(cell for j in range(width) for cell in inner.args[j::width]), data=(height,) * width)
    cells = term.args if term.op == "block" else (term,)
    return term if all((cell.args[0] if cell.op == "neg" else cell).op == "num" for cell in cells) else None
