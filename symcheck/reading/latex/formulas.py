"""The grammar as LaTeX has it: its products, its dots and its relations."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symcheck.reading.building import NOUGHT
from symcheck.reading.grammar import RELATIONS as GRAMMAR_RELATIONS
from symcheck.reading.grammar import Step
from symcheck.reading.latex.joining import holds, split
from symcheck.reading.latex.operands import BRACKETS, spelling
from symcheck.reading.latex.operators import BIG, DERIVATIVES
from symcheck.reading.latex.optima import OPTIMA, Optima
from symcheck.reading.latex.patterns import DOTS, pattern
from symcheck.reading.latex.vocabulary import ARROWS, CONNECTIVES, RELATIONS
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.shapes import describe
from symcheck.terms.symbols import ONE, SCALAR, Size
from symcheck.terms.term import Term, integer

_STARTS = (*BRACKETS, *BIG, *DERIVATIVES, "<|", "<||", "\\langle", "\\begin", "\\frac", "\\sqrt", "#")
_TIMES = ("\\cdot", "*", "×", "/")
_DEFINITE = {"\\succeq": "psd", "\\preceq": "psd", "\\succ": "pd", "\\prec": "pd"}


class Latex(Optima):
    assumed = False  # the statement is a hypothesis

    def starts_factor(self) -> bool:
        token = self.next
        return (
            token.kind in ("number", "ready")
            or (token.kind == "name" and token.font != "keyword")
            or self.sees(*_STARTS)
        )

    def operand(self) -> Term:
        at = self.next
        if at.kind == "name":
            return self.named()
        if at.kind == "number":
            return self.numeral(self.take())
        if at.kind == "ready":
            return self.ready[int(self.take().text)]
        if at.kind != "sign" or at.text not in _STARTS:
            raise self.unexpected("a value")
        if at.text in BRACKETS:
            return self.bracketed()
        if at.text in (*BIG, *DERIVATIVES):
            return self.big_operator() if at.text in BIG else self.derivative()
        rules = {"\\frac": self.fraction, "\\sqrt": self.root, "\\begin": self.matrix, "\\langle": self.inner_product}
        return self.count() if at.text == "#" else rules.get(at.text, self.bars)()

    def numeral(self, at: Token) -> Term:
        if at.text in ("0", "1") and self.sees("_"):
            return self.filled("zeros" if at.text == "0" else "ones", at)
        if self.sees("\\frac") and re.fullmatch(r"\d+\{\d+\}\{\d+\}", at.text + spelling(self.stack[-2:-8:-1])):
            message = "a whole number before a fraction has two readings: their sum, and their product"
            raise Fault(message, at, "write `+` or `\\cdot`")
        return self.literal(at)

    def unexpected(self, wanted: str = "", hint: str = "") -> Fault:
        if self.next.kind == "prose":
            hint = "put a remark after `&&` or in brackets, or write `symcheck: skip` before the display"
            return Fault(f'cannot read the words "{self.next.text[:60]}"', self.next, hint)
        return super().unexpected(wanted, hint)

    def applied(self, name: str, at: Token) -> Term:
        return self.optimum_ahead(name, at) if name in OPTIMA else self.function_call(name, at)

    def factors(self) -> Term:
        if self.sees("...") and self.peek(1).text in ("+", "-"):
            self.take()
            return DOTS
        factors = [(self.next.respelt("sign", ""), self.factor())]
        while True:
            at = self.take() if self.sees(*_TIMES) else self.next.respelt("sign", "")
            if self.accept("..."):
                factors.append((at, DOTS))
            elif at.text:
                factors.append((at, self.signed(self.factor)))
            elif self.starts_factor():
                is_apart = self.sees(*BIG) or self.next.gap
                factors.append((at, self.factor()))
                if factors[-2][0].text == "/" and factors[-1][1].shape == SCALAR and not is_apart:
                    raise Fault(
                        "`a / b c` has two readings: `(a / b) c` and `a / (b c)`", at, "use `\\frac`, or add brackets"
                    )
            else:
                return self.fold(factors)

    def fold(self, factors: Sequence[tuple[Token, Term]]) -> Term:
        factors = list(factors)
        while DOTS in (terms := [term for _, term in factors]):
            at = factors[terms.index(DOTS)][0]
            template, over, start, end = pattern(self, terms, at)
            if any(operator.text == "/" for operator, _ in factors[start:end]):
                raise Fault("cannot tell what these dots stand for", at)
            factors[start:end] = [(factors[start][0], self.over_ranges("prod", template, [over], None, at))]
        product, position = factors[0][1], 1
        while position < len(factors):
            at, term = factors[position]
            position += 1
            while at.text == "/" and term.shape != SCALAR and position < len(factors) and not factors[position][0].text:
                term, position = self.build(at, "mul", term, factors[position][1]), position + 1  # as in a / x^T x
            if at.text == "\\cdot" and product.shape != SCALAR:
                # The dot may stand between two columns, or set a scalar such as `x^T y` apart from a matrix.
                while position < len(factors) and not factors[position][0].text and _waits(product, term):
                    term = self.build(factors[position][0], "mul", term, factors[position][1])
                    position += 1
                if product.shape[1] is ONE is term.shape[1] and term.shape != SCALAR:
                    product = self.build(at, "dot", product, term)
                    continue
            product = self.build(at, "div" if at.text == "/" else "mul", product, term)
        return product

    def summands(self) -> list[tuple[Token, Term]]:
        parts = super().summands()
        while DOTS in (terms := [term for _, term in parts]):
            at = parts[terms.index(DOTS)][0]
            template, over, start, end = pattern(self, terms, at)
            if len({operator.text for operator, _ in parts[start:end]}) > 1:
                raise Fault("cannot tell the signs of the terms that these dots stand for", at, "write a `\\sum`")
            parts[start:end] = [(parts[start][0], self.over_ranges("sum", template, [over], None, at))]
        return parts

    def statement(self) -> Term:
        """A statement, with any ranges and conditions after a `\\for`."""
        if (distance := self.find(("\\for",))) is None:
            return self.equivalence()
        body, at, qualifiers = self.cut(distance), self.take(), self.cut(len(self.stack) - 1)
        with self.nested():
            if holds(qualifiers, ARROWS):
                raise Fault('cannot tell how far this "for all" or "if" reaches', at, "put its statement in brackets")
            clauses = self.clauses(qualifiers)
            for name in clauses.variables:
                self.value([name])
                if self.assumed or holds(body, ARROWS) or self.builder.nesting > 1:
                    hint = "declared names stand for all values in a claim, and for given ones in a hypothesis"
                    raise Fault(f'"for all {name.text}" can be checked only of a whole claim', name, hint)
            statement = self.within(body, self.equivalence)
            used = statement.free.union(*(condition.free for condition in clauses.conditions))
            clauses.indices = [index for index in clauses.indices if index.symbol in used or index.last]
            return self.bound_over("forall", statement, clauses, at)

    def chained_implication(self, at: Token) -> None:
        """In a document, each arrow of a chain leads from the statement just before it."""

    def starts_relation(self) -> bool:
        return self.sees(*RELATIONS)

    def chain(self) -> Term:
        start = self.next
        sides, links = [self.expression()], list[Term]()
        while self.starts_relation():
            at = self.next
            if self.peek(1).text == "..." and self.peek(2).text == at.text:
                link, right = self.dotted_chain(sides, links)
            elif at.text == "in" and self.is_in_space(sides[-1]):
                if links or self.starts_relation():
                    continue
                link, right = self.build(at, "eq", sides[-1], sides[-1]), sides[-1]
            else:
                link, right = self.relation(sides[-1])
            sides.append(right)
            links.append(link)
            self.steps.append(Step(link, at))
        return self.all_of(links or sides, start)

    def dotted_chain(self, sides: list[Term], links: list[Term]) -> tuple[Term, Term]:
        """`a_1 >= a_2 >= ... >= a_n` says that each is at least the next."""
        at = self.cut(3)[0]
        right = self.expression()
        template, (index, first, last), start, _ = pattern(self, [*sides, DOTS, right], at)
        following = self.substituted(template, {index: integer(Size.of(index) + 1)}, at)
        link = self.compared(template, following, at)
        if all(earlier.op == link.op for earlier in links[start:]):
            del links[start:]
        else:
            raise Fault("cannot tell which relation these dots repeat", at)
        return self.build(at, "forall", link, first, integer((last.size or ONE) - 1), data=(index,)), right

    def side_ahead(self) -> list[Token]:
        """The unread tokens after the next relation, up to the one after that."""
        relation = self.take()
        side = self.ahead(RELATIONS | CONNECTIVES)
        self.put_back(relation)
        return side

    def is_in_space(self, term: Term) -> bool:
        """Take `\\in \\mathbb{R}^{m \\times n}`, which says only what the declarations do."""
        side = self.side_ahead()
        if (shape := self.real_space(side)) is None:
            return False
        at = self.cut(len(side) + 1)[0]
        for size, wanted in zip(term.shape, shape, strict=True):
            self.builder.equate(size, wanted)
        if (found := self.builder.resolved(term).shape) != shape:
            raise Misfit(f"the shapes differ: {describe(found)} and {describe(shape)}", at)
        return True

    def relation(self, left: Term) -> tuple[Term, Term]:
        side = self.side_ahead()
        signs = [token for token in side if token.text in ("+-", "-+")]
        is_up_to_sign = self.sees("=") and spelling(signs) == "+-" == side[0].text and not holds(side[1:], ("+", "-"))
        if self.sees("=", "~=") and signs and not is_up_to_sign:
            at = self.cut(len(side) + 1)[0]
            if self.starts_relation():
                raise self.unexpected(hint="a side with `\\pm` must end its chain")
            choices = [[t.respelt("sign", t.text[k]) if t in signs else t for t in side] for k in (0, 1)]
            return self.build(at, "or", *(self.compared(left, self.value(tokens), at) for tokens in choices)), left
        if self.sees("=") and side and side[0].font == "cases":
            return self.cases(left), left
        if self.sees("\\perp") and holds(side, ("...", ",")):
            return self.orthogonal_to_all(left, self.cut(len(side) + 1)), left
        if self.sees("is", "in") or is_up_to_sign:
            return super().relation(left)
        at, right = self.take(), self.expression()
        return self.compared(left, right, at), right

    def compared(self, left: Term, right: Term, at: Token) -> Term:
        text = "=" if at.text in (":=", "=:") else at.text
        if text == "\\doteq":
            text = "~=" if not right.free and any(t.op == "num" and "." in t.data for t in right.walk()) else "="
        if text in _DEFINITE:
            larger, smaller = (left, right) if "succ" in text else (right, left)
            is_zero = smaller is NOUGHT or smaller.op == "zeros"
            difference = self.build(at, "sub", larger, smaller)
            return self.build(at, "is", larger if is_zero else difference, data=_DEFINITE[text])
        if text == "\\perp":
            if left.is_random or right.is_random:
                raise Fault("`\\perp` of random variables has two readings: independent, and orthogonal", at)
            return self.build(at, "eq", self.build(at, "mul", self.build(at, "transpose", left), right), NOUGHT)
        sets = [side for side in (left, right) if side.op in ("argmax", "argmin")]
        if text == "=" and len(sets) == 1:
            return self.build(at, "in", sets[0], left if sets[0] is right else right)
        if text == "~=" and not left.free and "def" not in left.ops and (right.free or "def" in right.ops):
            left, right = right, left
        if text not in GRAMMAR_RELATIONS:
            raise Fault(f"`{text}` cannot stand here", at)
        return self.related(GRAMMAR_RELATIONS[text], left, right, at)

    def orthogonal_to_all(self, left: Term, tokens: list[Token]) -> Term:
        at, listed = tokens[0], split(tokens[1:], "...")
        items = [term for part in listed for term in (DOTS, *map(self.value, filter(None, split(part, ","))))][1:]
        parts = []
        if DOTS in items:
            template, over, start, end = pattern(self, items, at)
            parts.append(self.over_ranges("forall", self.compared(left, template, at), [over], None, at))
            del items[start:end]
        return self.all_of([*parts, *(self.compared(left, item, at) for item in items)], at)

    def cases(self, left: Term) -> Term:
        at, conditions, parts = self.take(), list[Term](), []
        for row in filter(None, split(self.group(), "\\row")):
            value, *rest = (part for part in split(row, "\\cell", ",", ".", ";", "\\for") if part)
            if not rest:
                raise Fault("each case needs its condition", row[0])
            if spelling(rest[0]) == "otherwise":
                condition = self.all_of([self.build(at, "not", earlier) for earlier in conditions], at)
            else:
                condition = self.all_of([self.within(part, self.equivalence) for part in rest], at)
            conditions.append(condition)
            parts.append(self.build(at, "implies", condition, self.build(at, "eq", left, self.value(value))))
            self.steps.append(Step(parts[-1], row[0]))
        if self.starts_relation() or not parts:
            raise self.unexpected(hint="`cases` must end its chain")
        return self.all_of(parts, at)


def _waits(left: Term, right: Term) -> bool:
    """Whether what stands after a `\\cdot` needs its next factor before it can meet the left side."""
    if left.shape[1] is ONE:
        return right.shape[1] is not ONE or right.shape == SCALAR
    return left.shape[1] is not right.shape[0] and right.shape[1] is not ONE
