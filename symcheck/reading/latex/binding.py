"""The LaTeX operators that bind variables: sums, products, counts and "for all"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from symcheck.reading.grammar import Range
from symcheck.reading.latex.cleaning import sign
from symcheck.reading.latex.joining import group_end, holds, outer, split
from symcheck.reading.latex.operands import BRACKETS, spelling
from symcheck.reading.latex.operators import BIG, Operators
from symcheck.reading.latex.vocabulary import INDEX_LETTERS, RELATIONS
from symcheck.reading.tokens import Fault, Token
from symcheck.terms.symbols import ONE, Shape, Size, Symbol
from symcheck.terms.term import Term, integer

_ORDERS = ("<", "<=", ">", ">=")


@dataclass
class Index:
    at: Token
    symbol: Symbol
    first: Size | None = None  # None where it is not written
    last: Size | None = None


@dataclass
class Clauses:
    indices: list[Index] = field(default_factory=list)
    conditions: list[Term] = field(default_factory=list)
    variables: list[Token] = field(default_factory=list)  # "for all x", where x is declared and no index


class Binding(Operators):
    def index(self, at: Token, first: Size | None = None, last: Size | None = None) -> Index:
        index = Index(at, self.bind(at.text), first, last)
        self.spans[index.symbol] = first, last
        return index

    def integer_in(self, tokens: Sequence[Token]) -> Size:
        return self.sized(tokens).size or ONE

    def is_index_name(self, tokens: Sequence[Token]) -> bool:
        """Whether this is a name that is free to be bound: a new one, or that of a declared index."""
        if len(tokens) != 1 or tokens[0].kind != "name" or tokens[0].text in self.local:
            return False
        meaning = self.scope.names.get(tokens[0].text)
        return not isinstance(meaning, Term) or (meaning.op == "var" and meaning.data.kind == "index")

    def clauses(self, tokens: Sequence[Token], last: Size | None = None, summing: bool = False) -> Clauses:
        """Read `i, j = 1, ..., n`, `1 <= i < j <= n`, `j != i` and the like, and bind the indices in them."""
        clauses = Clauses()
        for names, part in _in_binding_order(tokens, summing):
            is_first = not clauses.indices and not clauses.conditions
            if part and part[0].kind == "name" and (ends := self.ends(part[1:], last, summing)):
                clauses.indices += [self.index(name, *ends) for name in (*names, part[0])]
                continue
            self.bind_names([name for name in names if summing or name.text not in self.local], clauses, last, summing)
            if part:
                self.condition(part, clauses, last, summing and is_first and not names)
        return clauses

    def bind_names(self, names: list[Token], clauses: Clauses, last: Size | None, summing: bool) -> None:
        for name in names:
            if summing or self.is_index_name([name]):
                clauses.indices.append(self.index(name, None, last))
            else:
                clauses.variables.append(name)

    def ends(self, tokens: list[Token], last: Size | None, summing: bool) -> tuple[Size, Size | None] | None:
        """The range in `= 1..n`, `= 1`, `in {1..n}` or `in [n]`."""
        relation, rest = spelling(tokens[:1]), tokens[1:]
        if relation == "in" and rest and rest[0].text in ("\\{", "[") and group_end(rest, 0) == len(rest):
            if rest[0].text == "[" and not holds(rest[1:-1], ("...", ",")):
                return ONE, self.integer_in(rest[1:-1])
            rest = with_ranges([sign(tokens[0], "="), *rest[1:-1]])[1:]
        if relation in ("=", "in") and len(sides := split(rest, "...")) == 2:
            return self.integer_in(sides[0]), self.integer_in(sides[1])
        return (self.integer_in(rest), last) if relation == "=" and summing else None

    def condition(self, part: list[Token], clauses: Clauses, last: Size | None, binds_first: bool) -> None:
        sides, signs = split(part, *RELATIONS), [token.text for _, token in outer(part) if token.text in RELATIONS]

        def can_bind(side: list[Token]) -> bool:
            return self.is_index_name(side) or (binds_first and len(side) == 1 and side[0].kind == "name")

        if signs == ["in"] and self.real_space(sides[1]):
            self.within(part, self.equivalence)
            clauses.variables.append(part[0])
        elif len(sides) > 2 and set(signs) <= {"<", "<="} and all(map(can_bind, sides[1:-1])):
            low, high = self.integer_in(sides[0]), self.integer_in(sides[-1]) - (signs[-1] == "<")
            for side, order in zip(sides[1:-1], signs, strict=False):
                clauses.indices.append(self.index(side[0], low + (order == "<"), high))
                low = Size.of(clauses.indices[-1].symbol)
        elif len(sides) == 2 and can_bind(sides[0]) and (binds_first or not self.is_declared(part[0].text)):
            self.compared_index(part, signs[0], clauses, last, binds_first)
        else:
            new = [side[0] for side in sides if self.is_index_name(side) and not self.is_declared(side[0].text)]
            clauses.indices += map(self.index, new)
            clauses.conditions.append(self.within(part, self.equivalence))

    def compared_index(self, part: list[Token], order: str, clauses: Clauses, last: Size | None, summing: bool) -> None:
        """`j != i`, `i < j` or `j > k`. The right side is bound too if it is a new name."""
        other = part[2:]
        if self.is_index_name(other) and not self.is_declared(other[0].text):
            clauses.indices.append(self.index(other[0], None, last))
        elif summing and self.is_index_name(other) and self.is_declared(part[0].text) and self.is_index_name(part[:1]):
            message = f"this sum has two readings: over `{part[0].text}`, and over both indices"
            raise Fault(message, part[0], "write the ranges, as in `\\sum_{j=1, j \\ne i}^n`")
        bound = self.value(other).size if order in _ORDERS else None
        if bound is None:
            clauses.indices.append(self.index(part[0], None, last))
            clauses.conditions.append(self.within(part, self.equivalence))
        elif order.startswith(">"):
            clauses.indices.append(self.index(part[0], bound + (order == ">"), last))
        else:
            clauses.indices.append(self.index(part[0], None, bound - (order == "<")))

    def real_space(self, tokens: Sequence[Token]) -> Shape | None:
        """The shape that `\\mathbb{R}^{m \\times n}` stands for."""
        if not tokens or tokens[0].text != "R" or (tokens[0].font != "blackboard" and self.knows("R")):
            return None
        if len(tokens) > 1 and (tokens[1].text != "^" or group_end(tokens, 2) < len(tokens)):
            return None
        rows, columns, *more = [*map(self.integer_in, split(tokens[3:-1], "×", ",") if tokens[1:] else ()), ONE, ONE]
        return (rows, columns) if len(more) < 3 else None

    def ranges(self, indices: Sequence[Index], body: Term) -> list[Range]:
        """The ends that are not written come from what the indices pick in the body."""
        ranges = []
        for index in indices:
            first, last, name = index.first, index.last, index.at.text
            if first is None or last is None:
                found = self.scope.extents(body, index.symbol)
                declared = self.scope.names.get(name)
                if not found and isinstance(declared, Term) and declared.op == "var" and declared.data.bounds:
                    found = {declared.data.bounds}
                firsts, lasts = (
                    {first or low for low, _ in found} or {ONE},
                    {last or high for _, high in found} if found else {last},
                )
                if len(firsts) > 1 or len(lasts) > 1:
                    both = " and ".join(sorted(f"{low}..{high}" for low, high in found))
                    raise Fault(f"the range of `{name}` has two readings: {both}", index.at, "write the range")
                first, last = firsts.pop(), lasts.pop()
            if last is None:
                hint = f"write it, as in `{name} = 1, \\dots, n`, or declare `let {name} : scalar`"
                raise Fault(f"nothing here tells the range of `{name}`", index.at, hint)
            ranges.append(Range(index.symbol, integer(first), integer(last)))
        return ranges

    def bound_over(self, op: str, body: Term, clauses: Clauses, at: Token) -> Term:
        condition = self.all_of(clauses.conditions, at) if clauses.conditions else None
        return self.over_ranges(op, body, self.ranges(clauses.indices, body), condition, at)

    def big_operator(self) -> Term:
        at, below, above = self.take(), self.script("_"), self.script("^")
        if not below or (below[0].kind == "number" and len(below) == 1):
            below = [*self.unwritten_index(), *([sign(at, "="), *below] if below else [])]
        with self.nested():
            clauses = self.clauses(below, self.integer_in(above) if above else None, summing=True)
            if not clauses.indices or clauses.variables:
                raise Fault("cannot tell the index of this sum", at, "write `\\sum_{i=1}^n`")
            is_bracketed = self.sees(*BRACKETS, "\\frac")
            body = self.signed(self.product) if at.text == "\\sum" else self.multiplicand(clauses, at)
            symbols = {index.symbol for index in clauses.indices}
            if body.op in ("mul", "div") and not is_bracketed:  # as in the quotient of two sums
                inner, other = body.args
                if other.op in ("sum", "prod") and symbols.isdisjoint(other.free):
                    return self.build(at, body.op, self.bound_over(at.text[1:], inner, clauses, at), other)
            return self.bound_over(at.text[1:], body, clauses, at)

    def multiplicand(self, clauses: Clauses, at: Token) -> Term:
        """Unlike a sum, a product changes with a constant factor, so one at the end must be plainly outside."""
        factors = self.run(lambda _: True)
        while self.sees("/", "\\cdot") and self.peek(1).text not in BIG:
            factors.append((self.take(), self.factor()))
        symbols = {index.symbol for index in clauses.indices}
        while len(factors) > 1 and symbols.isdisjoint(factors[-1][1].free):
            if factors[-1][1].op not in ("prod", "sum"):
                message = "this has two readings: with the last factor inside the product, and outside it"
                raise Fault(message, at, "add brackets")
            self.give_back([factors.pop()])
        return self.fold(factors)

    def unwritten_index(self) -> list[Token]:
        """The one undeclared index letter in the product that follows, if there is one."""
        following = self.ahead((*RELATIONS, "+", "-"))
        letters = (*INDEX_LETTERS, "n", "t")
        names = {token.text: token for token in following if token.text in letters and not self.is_declared(token.text)}
        return list(names.values()) if len(names) == 1 else []

    def count(self) -> Term:
        at = self.take()
        if not self.sees("\\{") or len(parts := split(self.group(), ":", "|")) != 2:
            raise Fault("a count is written `\\#\\{ 1 \\le i \\le n : ... \\}`", at)
        with self.nested():
            clauses = self.clauses(parts[0], summing=True)
            return self.bound_over("count", self.within(parts[1], self.statement), clauses, at)


def _in_binding_order(tokens: Sequence[Token], summing: bool) -> list[tuple[list[Token], list[Token]]]:
    """Each clause with the bare names before it. Ranges come first, each after any whose index is in its ends."""
    clauses: list[tuple[list[Token], list[Token]]] = []
    for phrase in reversed(split(tokens, "\\for")):  # a later "for" applies to all that stands before it
        names: list[Token] = []
        for part in filter(None, split(with_ranges(phrase), ",", ":", "and", "\\st")):
            if all(token.kind == "name" for token in part) and (summing or len(part) == 1):
                names += part
            else:
                clauses.append((names, part))
                names = []
        clauses += [(names, [])] if names else []
    indices = {part[0].text for _, part in clauses if holds(part, ("...",))}

    def rank(clause: tuple[list[Token], list[Token]]) -> int:
        part = clause[1]
        if not holds(part, ("...",)):
            return 3 if part else 2
        return any(token.text in indices for token in part[1:])

    return sorted(clauses, key=rank)


def with_ranges(tokens: Sequence[Token]) -> list[Token]:
    """`= 1, 2, ..., n` and `= 1, 2, 3` become `= 1 ... n` and `= 1 ... 3`."""
    done: list[Token] = []
    parts = split(tokens, ",")
    following: int | None = None  # the number that would come next
    for count, part in enumerate(parts):
        if following is not None and spelling(part) == str(following):
            following += 1
            if count + 1 == len(parts) or spelling(parts[count + 1][:1]) not in ("...", str(following)):
                done += [sign(part[0], "..."), *part]
            continue
        if done and part and "..." not in (done[-1].text, part[0].text):
            done.append(sign(part[0], ","))
        done += part
        is_start = len(part) > 1 and part[-2].text == "=" and part[-1].text.isdigit() and len(part[-1].text) < 10
        following = int(part[-1].text) + 1 if is_start else None
    return done
