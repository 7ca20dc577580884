"""The variables that a quantifier or an optimum declares in place: `x \\in \\mathbb{R}^n \\text{ unit}`, `x \\in V`."""

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.functions import declared_property
from symcheck.elaboration.latex.names import as_declared, script_name
from symcheck.elaboration.reader import Reader
from symcheck.elaboration.spaces import space_of
from symcheck.syntax.tree import Node, items, lone
from symcheck.terms.subspaces import SUBSPACE_PROPERTIES, is_subspace
from symcheck.terms.symbols import ONE, Symbol


def name_of(reader: Reader, parts: Sequence[Node]) -> Token | None:
    """The name that these items spell: `v`, `v_1` or `v'`."""
    if not parts or parts[0].kind != "name" or any(part.kind != "name" and part.at.text not in "_'" for part in parts):
        return None
    rest = ("_" + script_name(part.parts[0]) if part.parts else part.at.text for part in parts[1:])
    return parts[0].at.respelt(
        "name", as_declared(reader, parts[0].at.text, parts[0].at, bool(parts[1:])) + "".join(rest)
    )


def typed_in_place(reader: Reader, part: Node, needs_space: bool) -> Symbol | None:
    """The variable, if this is a name with its space and its properties. A declared one may do without the space."""
    if part.kind != "chain" or not (name := name_of(reader, items(part.parts[0]))):
        return None
    shape, properties = None, list[str]()
    for sign, side in zip(part.signs[1:], part.parts[1:], strict=True):
        if sign.text == "is" and side.kind == "property":
            properties.append(side.value)
        elif sign.text in ("in", "subset") and not shape and (space := space_of(reader, side)):
            shape = space.shape if sign.text == "in" else (space.shape[0], space.shape[0])
            properties += space.properties if sign.text == "in" else SUBSPACE_PROPERTIES
        else:
            return None
    if not shape:
        if needs_space or not (declared := reader.scope.variable(name.text)):
            return None
        shape, properties = declared.shape, [*declared.properties, *properties]
    bare = reader.build(name, "var", data=Symbol(name.text, shape))
    stated = (declared_property(reader, bare, word, name) for word in properties)
    return Symbol(bare.name, shape, properties=tuple(dict.fromkeys(stated)))


def new_in_subspace(reader: Reader, part: Node) -> Symbol | None:
    """The `x` of `x \\in V`, if it is a new name."""
    if part.kind != "chain" or [sign.text for sign in part.signs[1:]] != ["in"] or lone(part.parts[1], "group"):
        return None
    if not (name := name_of(reader, items(part.parts[0]))) or reader.is_declared(name.text):
        return None
    try:
        space = reader.term(part.parts[1])
    except Fault:
        return None  # it may be a set of indices
    return Symbol(name.text, (space.shape[0], ONE)) if is_subspace(space) else None


def in_place_or_declared(reader: Reader, typed: Symbol, name: Token) -> Symbol | Token:
    """A declared name with only its space may stand for all of that space, or keep to its declaration."""
    if typed.properties or not reader.knows(name.text):
        return typed
    if not (declared := reader.scope.variable(name.text)):
        return name
    if declared.shape != typed.shape:
        raise Fault(f"`{name.text}` is declared with another shape", name)
    advice = "the variable ranges over all this space, or keeps to what is declared and assumed of it; "
    advice += "drop the space, or use a new letter"
    is_restricted = declared.properties or declared in reader.scope.assumed_symbols
    return typed if is_restricted and reader.choose("", name, advice) else name
