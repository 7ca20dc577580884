"""The claim language as trees."""

import re
from collections.abc import Callable, Container, Sequence
from itertools import accumulate

from symcheck.documents.tokens import Fault, Token
from symcheck.syntax.parser import Parser, unexpected
from symcheck.syntax.plain_tokens import depth_change, ends_operand
from symcheck.syntax.tree import BLANK, Node, joined, leaf
from symcheck.terms.text import KEYWORDS

_SPECIAL = KEYWORDS | {"because", "by"}
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_BY = ("x", "×", "X", "by")
_QUANTIFIERS = ("some", "all", "every", "each", "any")
_SIZED_NOUNS = ("vector", "index", "matrix", "subspace")
_LAWS = {"N": "normal", "Normal": "normal", "chi2": "chi2"}


class PlainParser(Parser):
    """`hidden` holds the keywords that the author has declared as names, if any.

    >>> from symcheck.syntax.plain_tokens import tokenize
    >>> from symcheck.syntax.tree import outline
    >>> outline(PlainParser(tokenize("f(x)' AB <= 1 + c")).claim())
    "chain<product<f group<( x )> ' AB> <= sum<1 + c>>"
    """

    relations = frozenset(("=", "!=", "<", "<=", ">", ">=", "~=", "~", "is", "in", "not in", "subset"))

    def __init__(self, tokens: Sequence[Token], hidden: Container[str] = ()) -> None:
        super().__init__(tokens)
        for position, token in enumerate(tokens):
            if token.text in _SPECIAL and token.kind == "name" and token.text not in hidden:
                after = tokens[position + 1]
                cites = token.text == "by" and after.kind == "name" and after.text not in KEYWORDS
                if token.text in KEYWORDS or cites or (token.text, after.kind) == ("because", "string"):
                    self.tokens[position] = token.respelt("sign", token.text)
            elif token.text == "subset" and token.text not in hidden and self.stands_between_values(position):
                self.tokens[position] = token.respelt("sign", token.text)
        self.next, self.recovers = self.tokens[0], False

    def stands_between_values(self, position: int) -> bool:
        after = self.tokens[position + 1]
        starts_value = after.text in ("(", "{") or (after.kind in ("name", "number") and after.text not in KEYWORDS)
        return ends_operand(self.tokens[position - 1]) and starts_value

    def has_stray_word(self, known: Container[str]) -> bool:
        """Such as "if" or a misspelt keyword, which may govern any link."""
        return any(
            token.kind == "name" and re.fullmatch("[a-z]{2,}", token.text) and token.text not in known
            for position, token in enumerate(self.tokens[:-1])
            if self.stands_between_values(position) and self.tokens[position + 1].spaced
        )

    def claim(self) -> Node:
        """A statement, and a list of patterns after each `when`."""
        self.recovers = True
        return self.whole(lambda: self.infix("when", self.ranged(), ("when",), lambda: self.listed(self.statement)))

    def let(self) -> Node:
        """Its parts are the names; the parameters; the type, law or formula; and the ranges. Some may be empty."""
        names = self.listed(self.new_name)
        parameters = Node("empty", self.next)
        if names.kind != "list" and self.sees("("):
            parameters = self.group(lambda: self.listed(lambda: self.name("the name of a parameter")))
            if not self.sees("=", ":="):
                raise unexpected(self.next, "`=`")
        if not self.sees(":", "=", ":=", "~"):
            raise unexpected(self.next, "`:` and a type, `=` and a definition, or `~` and a law")
        sign = self.take()
        body = self.type() if sign.text == ":" else self.sampled() if sign.text == "~" else self.sum()
        nothing = Node("empty", self.next)
        ranges = self.whole(lambda: self.with_ranges(nothing) if parameters.kind == "empty" else nothing)
        return Node("let", names.at, (names, parameters, body, ranges), (BLANK, BLANK, sign))

    def name(self, wanted: str) -> Node:
        if self.next.kind != "name" and not self.sees(*_SPECIAL):
            raise unexpected(self.next, wanted)
        return leaf(self.take()._replace(kind="name"))

    def new_name(self) -> Node:
        """A name that is being declared. It may end in primes, which then are no transposes."""
        name = self.name("a name").at
        while self.sees("'"):
            name = name.respelt("name", name.text + self.take().text)
        return leaf(name)

    def statement(self, loosest: int = 0) -> Node:
        node = super().statement(loosest)
        for part in (node, *node.parts) if node.kind in ("iff", "implies") else ():
            if part.kind == "implies" and len(part.parts) > 2:
                readings = "`P implies (Q implies R)` and `(P implies Q) and (Q implies R)`"
                raise Fault(f"`P implies Q implies R` has two readings: {readings}", part.signs[2])
        return node

    def negation(self) -> Node:
        if (node := super().negation()).kind != "chain":
            return node
        for sign, *sides in zip(node.signs[1:], node.parts, node.parts[1:], strict=False):
            if sign.text == "=" and len({side.at.text in ("argmax", "argmin") for side in sides}) > 1:
                raise Fault("argmax and argmin are sets", sign, "write `a in argmax(...)`")
        return node

    def ranged(self) -> Node:
        return self.with_ranges(self.statement())

    def with_ranges(self, body: Node) -> Node:
        """The first `for` is the innermost, but plain ranges that follow each other are one `for`."""
        if not self.sees("for"):
            return body
        body = self.clause(body)
        while self.sees("for"):
            clause = self.clause(body)
            is_same = _is_plain(body) and _is_plain(clause)
            body = (
                body._replace(parts=body.parts + clause.parts[1:], signs=body.signs + clause.signs[1:])
                if is_same
                else clause
            )
        node = self.remarked(body)
        if self.next.kind != "end" and not self.sees(")", "when"):
            raise unexpected(self.next, hint="`for` applies to all that stands before it; use brackets")
        return node

    def clause(self, body: Node) -> Node:
        """A `for` holds the body, each binder, and any condition (after the sign `where`)."""
        word = self.take()
        if self.next.text in _QUANTIFIERS and self.peek(1).kind == "name":
            word = word.respelt("sign", "for " + self.take().text)
        parts, signs = [body, self.binder(is_first=True)], [BLANK, word]
        while self.sees(",", "and") and self.peek(2).text in ("in", ",", ":"):
            signs.append(self.take())
            parts.append(self.binder(is_first=False))
        if self.sees("where"):
            signs.append(self.take())
            parts.append(self.statement())
        return Node("for", body.at, tuple(parts), tuple(signs), "forsome" if word.text == "for some" else "forall")

    def binder(self, is_first: bool) -> Node:
        """After `and`, an `x in V` might be meant as a statement, so only the first binder can be one."""
        names = self.listed(lambda: self.name("the name of a variable"))
        if self.sees(":"):
            return self.infix("typed", names, (":",), self.type)
        if not self.sees("in"):
            raise unexpected(self.next, "`in`, as in `i in 1..n`, or `:` and a type")
        return self.range(names, may_be_space=is_first)

    def range(self, names: Node, may_be_space: bool = True) -> Node:
        """`i in 1..n`, or a `within`: `x in V`."""
        word, first = self.take(), self.sum()
        if may_be_space and not self.sees("..", "...", ":") and first.at.kind != "number":
            return Node("within", names.at, (names, first), (BLANK, word))
        if not self.sees("..", "..."):
            raise unexpected(self.next, "`..`, as in `1..n`")
        dots = self.take()
        return Node("range", names.at, (names, first, self.sum()), (BLANK, word, dots))

    def side(self) -> Node:
        """What is wrong in one side of a claim's chain is kept in a leaf, so that it costs only its own links."""
        start, depth = self.position, self.depth
        try:
            node = self.whole_side()
            if self.recovers and not depth and not _ends_side(self.next) and not self.sees(","):
                raise unexpected(self.next)
        except Fault as fault:
            if not self.recovers or depth or (end := self.end_of_side(start)) is None:
                raise
            self.position, self.next, self.depth = end, self.tokens[end], depth
            return Node("fault", self.tokens[start], (), tuple(self.tokens[start:end]), fault)
        return node

    def end_of_side(self, start: int) -> int | None:
        """None if its brackets do not match."""
        depth = 0
        for position in range(start, len(self.tokens)):
            if not depth and _ends_side(self.tokens[position]):
                return position
            if (depth := depth + depth_change(self.tokens[position])) < 0:
                break
        return None

    def whole_side(self) -> Node:
        if self.position and self.peek(-1).text == "~":
            return self.remarked(self.law())
        if not self.sees("+-") or self.peek(-1).text != "=":
            node = self.given(super().side())
            if self.sees("not") and self.peek(1).text == "in":
                self.tokens[self.position + 1] = self.next.respelt("sign", "not in")
                self.take()
            return self.remarked(node)
        node = self.prefixed("signed", self.product)
        if self.sees("+", "-", *self.relations):
            raise unexpected(self.next, hint="`+-` takes one product and ends the chain; use brackets, or `or`")
        return self.remarked(node)

    def given(self, node: Node) -> Node:
        """`x | y, z`."""
        if not self.sees("|"):
            return node
        bar = self.take()
        return Node("given", node.at, (node, self.listed(self.sum)), (BLANK, bar))

    def law(self) -> Node:
        """After `~` the names `N` and `chi2` have no other meaning, whatever is declared."""
        if self.next.text not in _LAWS or self.peek(1).text != "(":
            raise unexpected(self.next, "a law", "the laws are `N(mean, variance)` and `chi2(k)`; `~=` compares digits")
        at = self.take()
        return Node("law", at, (self.group(lambda: self.listed(self.sum)),), (at,), _LAWS[at.text])

    def sampled(self) -> Node:
        """A law, and any `iid` as its last sign."""
        law = self.law()
        return law._replace(signs=(*law.signs, self.take())) if self.next.text == "iid" else law

    def remarked(self, node: Node) -> Node:
        return self.infix("remarked", node, ("because", "by"), self.remark)

    def remark(self) -> Node:
        return leaf(self.take()) if self.next.kind == "string" else self.listed(self.citation)

    def citation(self) -> Node:
        name = self.name("the name of a lemma")
        if not self.sees("("):
            return joined("citation", [name])
        return joined("citation", [name, self.group(lambda: self.listed(self.statement))])

    def product(self) -> Node:
        if self.tokens[self.position - 1].text == "+-" and self.peek(-2).text != "=":
            raise unexpected(self.peek(-1))
        found = [self.operand()]
        while True:
            token = self.next
            sign = token.text if token.kind == "sign" else ""
            if token.kind in ("name", "number"):
                found.append(leaf(self.take()))
            elif sign in ("(", "[", "{"):
                found.append(self.operand())
            elif sign in ("'", "^", "*", "×", "/", "⊗", "⊙"):
                found.append(leaf(self.take()))
                if token.text == "^" and self.sees("+", "†"):
                    found.append(leaf(self.take()))
                elif token.text != "'":
                    while self.sees("+", "-"):
                        found.append(leaf(self.take()))
                    found.append(self.operand())
            else:
                return Node("product", found[0].at, tuple(found))

    def operand(self) -> Node:
        if self.next.kind in ("name", "number", "string") or self.sees("..."):
            return leaf(self.take())
        if self.sees("(", "{"):
            return self.group(lambda: self.listed(self.argument))
        if self.sees("["):
            return self.group(lambda: self.listed(self.cell, (",", ";", ":", "..")))
        hint = "write `norm(x)`, `abs(a)` or `det(A)`" if self.sees("|", "‖") else ""
        raise unexpected(self.next, "a value", hint)

    def group(self, read: Callable[[], Node]) -> Node:
        at = self.take()
        inner = Node("empty", self.next) if self.sees(")") else self.nested(read)
        return Node("group", at, (inner,), (at, self.expect(_CLOSING[at.text])))

    def cell(self) -> Node:
        is_whole_line = self.sees(":") or (self.peek(-1).text == ":" and self.sees(",", "]"))
        return Node("empty", self.next) if is_whole_line else self.given(self.sum())

    def argument(self) -> Node:
        """An `over` holds the objective, the list of its variables, and any list of constraints."""
        node = self.ranged()
        if not self.sees("over"):
            return node
        signs, parts = [BLANK, self.take()], [node, self.listed(self.variable, (",", "and"))]
        if self.sees("where"):
            signs.append(self.take())
            parts.append(self.listed(self.ranged))
        return Node("over", node.at, tuple(parts), tuple(signs))

    def variable(self) -> Node:
        name = self.name("the name of a variable")
        return self.range(name) if self.sees("in") else self.infix("typed", name, (":",), self.type)

    def type(self) -> Node:
        """Its parts are properties and words such as `random`, then the noun, then the sizes."""
        parts: list[Node] = []
        while word := leaf(self.take()) if self.next.text in ("random", "iid", "real") else self.property():
            parts.append(word)
        noun = self.next
        if noun.text == "function" and not parts:
            return self.function_type()
        if noun.text in ("scalar", "dimension", "integer", *_SIZED_NOUNS):
            parts.append(leaf(self.take()))
        elif noun.kind == "name" or [part.at.text for part in parts if part.kind == "name"] != ["real"]:
            hint = "a type is `scalar`, `vector n`, `matrix m x n` or `index n`, with any properties in front"
            raise unexpected(noun, "a type", hint)
        if noun.text in _SIZED_NOUNS:
            parts.append(self.two_sizes() if noun.text == "matrix" else self.sum())
        return joined("type", parts)

    def function_type(self) -> Node:
        """Its parts are the types of the arguments, in brackets, and that of the values."""
        at = self.take()
        if not self.sees("(") or self.peek(1).text == ")":
            raise unexpected(self.next, "the types of the arguments", "write `function(vector n, scalar) -> scalar`")
        takes, arrow = self.group(lambda: self.listed(self.type)), self.expect("->")
        return Node("function", at, (takes, self.nested(self.type)), (at, arrow))

    def two_sizes(self) -> Node:
        """`m x n`, also without spaces. A size may itself be called x."""
        start = self.position
        count = 1 if self.peek(1).spaced or self.peek(1).kind != "name" else 2
        written = "".join(token.text for token in self.tokens[start : start + count])
        if self.peek(1).text not in _BY and (match := re.fullmatch(r"(\w+?)x(\w+)", written)):
            words = (match[1], "x", match[2])
            self.tokens[start : start + count] = [
                self.next.respelt("number" if w.isdigit() else "name", w) for w in words
            ]
            self.next = self.tokens[start]
        depths = accumulate(map(depth_change, self.tokens[start:]))
        outside = (k for k, depth in enumerate(depths, start) if depth == 0 and k > start)
        if (between := next((k for k in outside if self.tokens[k].text in _BY), None)) is None:
            raise Fault("a matrix needs two sizes", self.next, "write `matrix m x n`")
        self.tokens[between] = self.tokens[between].respelt("sign", "x")
        rows, sign = self.sum(), self.expect("x")
        return Node("list", rows.at, (rows, self.sum()), (BLANK, sign))


def _ends_side(token: Token) -> bool:
    return token.kind == "end" or (
        token.kind == "sign" and (token.text in PlainParser.relations or token.text in KEYWORDS)
    )


def _is_plain(clause: Node) -> bool:
    return clause.value == "forall" and all(part.kind not in ("typed", "within") for part in clause.parts[1:])
