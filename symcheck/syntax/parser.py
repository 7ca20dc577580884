"""The grammar that both notations share, from the loosest operator to the tightest. Each supplies `product`."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.syntax.tree import BLANK, Node, joined, leaf
from symcheck.syntax.words import JOINT_PROPERTIES, PROPERTY_NAMES, WRITTEN_PROPERTIES

CONNECTIVES = ("iff", "implies", "or", "and")
SIGNS_OF_TERMS = ("+", "-", "+-", "-+")


def unexpected(token: Token, wanted: str = "", hint: str = "") -> Fault:
    found = {"end": "the end", "string": "text in quotes"}.get(token.kind) or f"`{token.text[:40]}`"
    if token.text == "\\":
        hint = "LaTeX is read in displays only; here a name is spelt out, as in `lambda_max` or `G_dot`"
    return Fault(f"expected {wanted}, but found {found}" if wanted else f"{found} cannot stand here", token, hint)


class Parser:
    """The tokens close with one of the kind `end`."""

    relations: Collection[str]

    def __init__(self, tokens: Sequence[Token]) -> None:
        if len(tokens) > limits.FORMULA_TOKENS:
            raise Fault(f"this passes the limit of {limits.FORMULA_TOKENS:,} tokens in one statement", tokens[0])
        self.tokens, self.position, self.next, self.depth = list(tokens), 0, tokens[0], 0

    def product(self) -> Node:
        raise NotImplementedError

    def peek(self, distance: int) -> Token:
        return self.tokens[min(self.position + distance, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.next
        if token.kind != "end":
            self.position += 1
            self.next = self.tokens[self.position]
        return token

    def sees(self, *signs: str) -> bool:
        return self.next.text in signs and self.next.kind == "sign"

    def expect(self, sign: str) -> Token:
        if not self.sees(sign):
            raise unexpected(self.next, f"`{sign}`")
        return self.take()

    def whole(self, read: Callable[[], Node]) -> Node:
        node = read()
        if self.next.kind != "end":
            raise unexpected(self.next)
        return node

    def nested(self, read: Callable[[], Node]) -> Node:
        if self.depth >= limits.NESTING:
            raise Fault(f"this passes the limit of {limits.NESTING} levels of nesting", self.next)
        self.depth += 1
        node = read()
        self.depth -= 1
        return node

    def prefixed(self, kind: str, read: Callable[[], Node]) -> Node:
        at = self.take()
        return Node(kind, at, (self.nested(read),), (at,))

    def infix(self, kind: str, first: Node, signs: Collection[str], read: Callable[[], Node]) -> Node:
        """`first`, and whatever follows it with one of the signs between."""
        if self.next.text not in signs:
            return first
        parts, between = [first], [BLANK]
        while self.next.text in signs and self.next.kind == "sign":
            between.append(self.take())
            parts.append(read())
        return Node(kind, first.at, tuple(parts), tuple(between)) if parts[1:] else first

    def listed(self, read: Callable[[], Node], separators: Collection[str] = (",",)) -> Node:
        return self.infix("list", read(), separators, read)

    def statement(self, loosest: int = 0) -> Node:
        """A statement or an expression, with the connectives from `CONNECTIVES[loosest]` on."""
        node = self.negation()
        if self.next.text in CONNECTIVES:
            for level in reversed(range(loosest, len(CONNECTIVES))):
                word = CONNECTIVES[level]
                node = self.infix(word, node, (word,), partial(self.statement, level + 1))
        return node

    def negation(self) -> Node:
        if self.sees("not"):
            return self.prefixed("not", self.negation)
        return self.infix("chain", self.side(), self.relations, self.side)

    def side(self) -> Node:
        if self.tokens[self.position - 1].text != "is" or self.tokens[self.position - 1].kind != "sign":
            return self.sum()
        return self.prefixed("not", self.needed_property) if self.sees("not") else self.needed_property()

    def sum(self) -> Node:
        return self.infix("sum", self.signed(), SIGNS_OF_TERMS, self.signed)

    def signed(self) -> Node:
        return self.prefixed("signed", self.signed) if self.sees(*SIGNS_OF_TERMS) else self.product()

    def property(self) -> Node | None:
        """A property, which may be spelt out: `positive semi-definite`."""
        ahead = self.tokens[self.position : self.position + 6]
        for count in range(len(ahead), 0, -1):
            name = PROPERTY_NAMES.get("".join([word.text for word in ahead[:count] if word.text != "-"]))
            if name and ahead[count - 1].kind == "name":
                return Node("property", self.next, (), tuple(self.take() for _ in range(count)), name)
        return None

    def needed_property(self) -> Node:
        if node := self.property():
            return node
        if self.next.text in JOINT_PROPERTIES:
            return leaf(self.take())._replace(kind="joint")
        count = 3 if self.next.text in ("a", "an") else 2
        if (noun := self.peek(count - 2).text) in ("eigenvalue", "eigenvector") and self.peek(count - 1).text == "of":
            words = [leaf(self.take()) for _ in range(count)]
            return joined("eigen", [*words, self.nested(self.sum)])._replace(value=noun + "_of")
        raise unexpected(self.next, "a property", f"the properties are {', '.join(WRITTEN_PROPERTIES)}")
