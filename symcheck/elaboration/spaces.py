"""The sets that give a type in LaTeX, such as `\\mathbb{R}^{m \\times n}` and `\\mathbb{S}^n_+`."""

from typing import NamedTuple

from symcheck.documents.tokens import Token
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.reader import Reader
from symcheck.syntax.tree import Node, items, spelling, split
from symcheck.terms.shapes import describe
from symcheck.terms.symbols import ONE, Shape
from symcheck.terms.term import Term

_CONES = {"": "symmetric", "+": "psd", "++": "pd"}
_RAYS = {"++": "positive", ">0": "positive", ">=0": "nonnegative"}


class Space(NamedTuple):
    shape: Shape
    properties: tuple[str, ...] = ()


def space_of(reader: Reader, node: Node) -> Space | None:
    letter, *rest = items(node) if node.kind == "run" else [node]
    name, is_bb = letter.at.text, letter.at.font == "bb"
    if name not in ("R", "S", "O") or letter.kind != "name" or (not is_bb and (name == "S" or reader.knows(name))):
        return None
    if "".join(map(spelling, rest[-2:])) == "\\setminus\\{0\\}":
        whole = space_of(reader, node._replace(parts=node.parts[:-2]))
        return whole and Space(whole.shape, (*whole.properties, "nonzero"))
    parts = {item.at.text: item.parts[0] for item in rest if item.parts}
    below, above = spelling(parts.get("_")), parts.get("(" if name == "O" else "^")
    if len(parts) < len(rest) or parts.keys() - ({"("} if name == "O" else {"_", "^"}) or spelling(above) in ("+", "*"):
        return None
    if name == "R" and below:
        return _ray(reader, below, letter.at) if above is None else None
    rows, columns, *more = [*map(reader.integer, sizes_in(above) if above else ()), ONE, ONE]
    if name == "R":
        return Space((rows, columns)) if len(more) < 3 else None
    if len(more) != 1 or below not in _CONES:
        return None
    if name == "S" and not below and spelling(above).endswith("-1"):  # the sphere
        return Space((rows + 1, ONE), ("unit",))
    return Space((rows, rows), ("orthogonal" if name == "O" else _CONES[below],))


def _ray(reader: Reader, below: str, at: Token) -> Space | None:
    if below == "+":
        advice = "`\\mathbb{R}_+` holds 0 or does not; write `\\ge 0` or `> 0`"
        below = (">=0", ">0")[reader.choose("", at, advice)]
    return Space((ONE, ONE), (_RAYS[below],)) if below in _RAYS else None


def real_space(reader: Reader, node: Node) -> Shape | None:
    """The shape, if the set says no more than that."""
    return space.shape if (space := space_of(reader, node)) and not space.properties else None


def sizes_in(node: Node) -> list[Node]:
    """The sizes in `m \\times n` or `m, n`."""
    cuts = [place for place, item in enumerate(items(node)) if item.at.text == "×"]
    if len(cuts) != 1 or cuts[0] in (0, len(node.parts) - 1):
        return split(node, ",")
    return [Node("run", parts[0].at, parts) for parts in (node.parts[: cuts[0]], node.parts[cuts[0] + 1 :])]


def is_in_space(reader: Reader, term: Term, side: Node, at: Token) -> bool:
    """Whether the side is `\\mathbb{R}^{m \\times n}`, which says only what the declarations do."""
    if shape := real_space(reader, side):
        require_shape(reader, term, shape, at)
    return shape is not None


def require_shape(reader: Reader, term: Term, shape: Shape, at: Token) -> None:
    for size, wanted in zip(term.shape, shape, strict=True):
        reader.builder.equate(size, wanted)
    if (found := reader.builder.resolved(term).shape) != shape:
        raise Misfit(f"the shapes differ: {describe(found)} and {describe(shape)}", at)
