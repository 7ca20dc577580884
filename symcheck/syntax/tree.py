r"""The tree of a formula.

| kind | parts |
| --- | --- |
| `list` | What stands between `,` `;` `:` `|`, the cells of a matrix, or words such as "for" and "subject to". |
| `iff`, `implies`, `or`, `and`, `not` | Statements. |
| `chain` | The sides of relations. After `is` stands a `property`, a `joint` one, or an `eigen` with its matrix. |
| `given`, `law` | The `x | y, z` of conditioning; the parameters in `N(mu, S)`. |
| `span` | The items of `1..n` or `1, 2, ..., n`. |
| `sum`, `signed` | Terms, and a term with a sign of its own. |
| `product` (plain), `run` (LaTeX) | Items side by side; see below. |
| `group`, `script`, `fraction`, `root` | Items that hold trees. A group is anything between brackets or bars. |
| `name`, `number`, `string`, `sign`, `prose`, `unknown`, `unpaired`, `unreadable` | None: an item of one token. |
| `fault` | None: a side in plain text that could not be parsed. Its value is the `Fault`. |
| `empty` | None: nothing stands here. Its place is that of the next token. |
| `for`, `range`, `typed`, `within`, `over`, `type`, `function`, `remarked`, `citation`, `let`, `when` | See `plain`. |

The items of a product are left flat, with their scripts, primes and operators among them, since only the scope tells
how they hold together: whether `f(x)^2` squares `x`, whether `SSE` is one name, and how far `\det` reaches.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from symcheck.documents.tokens import Token

BLANK = Token("sign", "", 0, 0)


class Node(NamedTuple):
    """`signs[k]` stands before `parts[k]`, or is `BLANK`. Any further signs close the node."""

    kind: str
    at: Token  # its first token
    parts: tuple[Node, ...] = ()
    signs: tuple[Token, ...] = ()
    value: Any = None  # the name of a property, or the spelling of a script


def leaf(token: Token) -> Node:
    return tuple.__new__(Node, (token.kind, token, (), (token,), None))  # quicker than the checked constructor


def joined(kind: str, parts: Sequence[Node], sign: Token = BLANK) -> Node:
    """A node with the same sign between all its parts."""
    return Node(kind, parts[0].at, tuple(parts), (BLANK, *[sign] * (len(parts) - 1)))


def tokens_of(node: Node) -> Iterator[Token]:
    """The tokens that it was made of, in their order."""
    for sign, part in zip_longest(node.signs, node.parts):
        if sign and sign is not BLANK:
            yield sign
        if part:
            yield from tokens_of(part)


def spelling(node: Node | None) -> str:
    return "".join([token.text for token in tokens_of(node)]) if node else ""


def names_in(node: Node) -> list[Token]:
    return [token for token in tokens_of(node) if token.kind == "name"]


def named_in(node: Node) -> set[str]:
    return {token.text for token in names_in(node)}


def items(node: Node) -> tuple[Node, ...]:
    """The items of a product. Any other node has none."""
    return node.parts if node.kind in ("run", "product") else ()


def lone(node: Node, kind: str) -> Node | None:
    """The one item of a product, if it has just one, and of this kind."""
    found = items(node)
    return found[0] if len(found) == 1 and found[0].kind == kind else None


def unbracketed(node: Node) -> Node:
    """What it holds, if it is no more than a pair of round brackets."""
    group = lone(node, "group")
    return group.parts[0] if group and group.at.text == "(" else node


def split(node: Node, *separators: str) -> list[Node]:
    """The stretches of a list between these separators. Any other node is one stretch."""
    if node.kind != "list":
        return [node]
    starts = [0, *(k for k, sign in enumerate(node.signs) if k and sign.text in separators), len(node.parts)]
    return [stretch(node, start, end) for start, end in zip(starts, starts[1:], strict=False)]


def stretch(node: Node, start: int, end: int | None = None) -> Node:
    """Some of the parts of a list or a chain, with the signs between them."""
    parts = node.parts[start:end]
    return parts[0] if len(parts) == 1 else Node(node.kind, parts[0].at, parts, (BLANK, *node.signs[start + 1 : end]))


def links_of_chain(node: Node) -> list[Node]:
    return [stretch(node, k, k + 2) for k in range(len(node.parts) - 1)] if node.kind == "chain" else []


def outline(node: Node) -> str:
    """The tree in one line, for a look at it."""
    if not node.parts:
        return spelling(node)
    signs = [sign.text for sign in node.signs]
    words = [word for pair in zip_longest(signs, map(outline, node.parts)) for word in pair if word]
    return words[0] if len(words) == 1 else f"{node.kind}<{' '.join(words)}>"
