"""One phrase of a display as a tree. What cannot be read becomes a leaf, so that it costs only its own link."""

from collections.abc import Sequence

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.parser import CONNECTIVES, SIGNS_OF_TERMS, Parser
from symcheck.syntax.tree import BLANK, Node, leaf

_SEPARATORS = frozenset((",", ";", ":", "|", "\\st", "\\cell", "\\row", *words.QUALIFIERS))
_ENDS = words.RELATIONS | _SEPARATORS | {*CONNECTIVES, *SIGNS_OF_TERMS, *words.CLOSING.values(), "..", ".,"}
_MARKS = ("+", "-", "\\perp", "\\indep", "\\top")  # alone in a script, they are no operators


def parse_formula(tokens: Sequence[Token]) -> Node:
    parser = _LatexParser([*tokens, tokens[-1].respelt("end", "")])
    return parser.whole(parser.content)


class _LatexParser(Parser):
    relations = words.RELATIONS

    def content(self) -> Node:
        return self.listed(self.statement, _SEPARATORS)

    def statement(self, loosest: int = 0) -> Node:
        """Arrows of both kinds form one chain."""
        node = super().statement(loosest)
        if node.kind != "iff":
            return node
        parts, signs = list[Node](), list[Token]()
        for sign, part in zip(node.signs, node.parts, strict=True):
            parts += part.parts if part.kind == "implies" else [part]
            signs += [sign, *part.signs[1:]] if part.kind == "implies" else [sign]
        return node._replace(parts=tuple(parts), signs=tuple(signs))

    def side(self) -> Node:
        return self.infix("span", super().side(), ("..", ".,"), self.sum)

    def product(self) -> Node:
        found: list[Node] = []
        while (token := self.next).kind != "end":
            if token.kind != "sign":
                found.append(leaf(self.take()))
            elif token.text not in _ENDS:
                found.append(self.item(token))
            elif token.text in ("+", "-") and found and found[-1].at.text in words.TIMES:
                found.append(leaf(self.take()))
            else:
                break
        if len(found) > limits.PRODUCT_ITEMS:
            raise Fault(f"this passes the limit of {limits.PRODUCT_ITEMS} symbols side by side", found[0].at)
        return Node("run", found[0].at, tuple(found)) if found else Node("empty", token)

    def item(self, at: Token) -> Node:
        self.take()
        if at.text in ("^", "_"):
            start, inner = self.position + 1, self.argument()
            spelling = "".join([token.text for token in self.tokens[start : self.position - 1]])
            return Node("script", at, (inner,), (at,), spelling)
        if at.text in ("\\frac", "\\sqrt"):
            return Node(
                "fraction" if at.text == "\\frac" else "root", at, (self.argument(), self.argument()), (at, BLANK)
            )
        if at.text in words.CLOSING:
            inner = self.nested(self.content)
            return Node("group", at, (inner,), (at, self.take()))
        return leaf(at)

    def argument(self) -> Node:
        self.expect("{")
        if self.peek(1).text == "}" and (self.next.kind != "sign" or self.next.text in _MARKS):
            node = Node("run", self.next, (leaf(self.take()),))
        else:
            node = self.nested(self.content)
        self.expect("}")
        return node
