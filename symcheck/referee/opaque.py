"""What is not understood, as an unknown that equals only what is written alike."""

from symcheck.referee.expressions import Expr, name
from symcheck.referee.notation import name_of
from symcheck.syntax.tree import Node, names_in

NOTHING = Expr("opaque")  # where a side is left out


def opaque(node: Node) -> Expr:
    names = dict.fromkeys(name(name_of(token)) for token in names_in(node))
    return Expr("opaque", outlined(node), tuple(names))


def outlined(node: Node) -> str:
    """With the reach of each script and fraction, which the tokens alone do not show."""
    if node.kind == "unreadable":  # no two are known to be alike
        return f"?{node.at.line}:{node.at.column}"
    if not node.parts:
        return "".join(name_of(token) + " " * (len(token.text) > 1) for token in node.signs).strip()
    inner = [outlined(part) for part in node.parts]
    if node.kind in ("script", "fraction", "root"):
        return node.at.text + "".join(f"{{{text}}}" for text in inner)
    signs = [sign.text for sign in node.signs] + [""] * len(inner)
    return " ".join(filter(None, [*map(str.__add__, signs, inner), *signs[len(inner) :]]))
