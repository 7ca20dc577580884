"""The types and binders of the claim language: `for`, `for some` and `over`."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import bind_typed, extreme, optimum, over_ranges, vary
from symcheck.elaboration.functions import declared_property
from symcheck.elaboration.reader import Range, Reader
from symcheck.syntax.tree import Node, names_in, split
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.subspaces import SUBSPACE_PROPERTIES, is_subspace
from symcheck.terms.symbols import ONE, Kind, Size, Symbol
from symcheck.terms.term import Term, integer, var

OVER_RANGES = ("sum", "prod", "count", "spanned", "intersect", *OPTIMA)
_BINDERS = ("range", "typed", "within")


def quantified(reader: Reader, node: Node, read: Callable[[Node], Term] | None = None) -> Term:
    """A statement with a `for`. `read` takes the place of `reader.term` for its innermost body."""
    node = _with_shared_condition(node)
    with reader.nested(node.at):
        ranges, condition = bind_ranges(reader, node)
        body = node.parts[0]
        _refuse_families([each for each in ranges if isinstance(each, Symbol)], body)
        term = quantified(reader, body, read) if body.kind == "for" else (read or reader.term)(body)
        return over_ranges(reader, node.value, term, ranges, condition, node.signs[1])


def _with_shared_condition(node: Node) -> Node:
    """In `for x : T for y : T where x != y`, the condition speaks of both, so they are one `for`."""
    body, last = node.parts[0], node.parts[-1]
    if body.kind != "for" or body.value != node.value or last.kind in _BINDERS:
        return node
    if {name.text for name in _bound_by(body)}.isdisjoint(name.text for name in names_in(last)):
        return node
    return _with_shared_condition(node._replace(parts=(body.parts[0], *node.parts[1:-1], *body.parts[1:], last)))


def _bound_by(node: Node) -> list[Token]:
    """The names of a `for`, and of each that stands directly inside it."""
    if node.kind != "for":
        return []
    own = [name for part in node.parts[1:] if part.kind in _BINDERS for name in names_in(part.parts[0])]
    return own + _bound_by(node.parts[0])


def _refuse_families(variables: list[Symbol], node: Node) -> None:
    """A bound `c_i` is one name, which it does not look like under a sum over `i`."""
    if scripted := [symbol for symbol in variables if "_" in symbol.name]:
        for index, symbol in product(_bound_by(node), scripted):
            if symbol.name.endswith("_" + index.text):
                hint = "bind a vector or a matrix, and use its entries or columns"
                raise Fault(f"`{symbol.name}` is bound as one name, and cannot be a family", index, hint)
        for part in node.parts:
            _refuse_families(scripted, part)


def ranged(reader: Reader, node: Node, name: str, at: Token) -> Term:
    """`name(EXPR for i in 1..n)`."""
    if node.value == "forsome":
        raise Fault("`for some` follows a statement, and cannot give a range here", node.signs[1])
    with reader.nested(node.at):
        ranges, condition = bind_ranges(reader, node)
        body = reader.term(node.parts[0])
        if name == "intersect":
            return Term("perp", over_ranges(reader, "sum", reader.build(at, "perp", body), ranges, condition, at))
        if name == "spanned":
            square = reader.build(at, "mul", body, reader.build(at, "transpose", body))
            return reader.build(at, "range", over_ranges(reader, "sum", square, ranges, condition, at))
        return (extreme if name in OPTIMA else over_ranges)(reader, name, body, ranges, condition, at)


def bind_ranges(reader: Reader, node: Node) -> tuple[list[Range | Symbol], Term | None]:
    """The variables of a `for`, the outermost first, and its condition."""
    bound, conditions = list[Range | Symbol](), list[Term]()
    binders = [part for part in node.parts[1:] if part.kind in _BINDERS]
    for place, binder in enumerate(binders):
        _check_order(reader, binder, binders[place + 1 :], node.parts[0])
        names = [name.at for name in split(binder.parts[0], ",")]
        if binder.kind == "range":
            first, last = (_end(reader, binder.parts[side], side == 2) for side in (1, 2))
            for name in names:
                bound.append(over := Range(reader.bind(name.text, name), first[0], last[0]))
                conditions += [Term("ge", var(over.variable), end) for end in first[1:]]
                conditions += [Term("le", var(over.variable), end) for end in last[1:]]
        else:
            space = _space(reader, binder) if binder.kind == "within" else None
            likes = [(_variable(reader, name.text, binder, space), name) for name in names]
            bound += [_bind(reader, like, name) for like, name in likes]
            conditions += [Term("inside", reader.local[name.text], space) for name in names if space]
        reader.spans |= {each.variable: (each.first.size, each.last.size) for each in bound if isinstance(each, Range)}
    conditions += [reader.term(part) for part in node.parts[1:] if part.kind not in _BINDERS]
    return bound, reader.all_of(conditions, node.at) if conditions else None


def _check_order(reader: Reader, binder: Node, later: list[Node], body: Node) -> None:
    """A name in a range would silently be another one, if it is bound only further in."""
    used = {name.text for part in binder.parts[1:] for name in names_in(part)}
    if early := [name for other in later for name in names_in(other.parts[0]) if name.text in used]:
        raise Fault(f"`{early[0].text}` is used in an earlier range", early[0], "give its own range first")
    if inner := [name for name in _bound_by(body) if name.text in used and not reader.knows(name.text)]:
        hint = "the first `for` is the innermost here, so give this one last"
        raise Fault(f"`{inner[0].text}` is used in a range further out", inner[0], hint)


def _end(reader: Reader, node: Node, is_last: bool) -> list[Term]:
    """The end of a range. One that can have no symbol, as `min(i, j)`, becomes a wider end and then a bound."""
    end = reader.end(node)
    wider = _at_most(end, is_last) if end.size is None else None
    if wider and reader.choose("", node.at, "an end that moves", is_fallback=True):
        return [wider, end.args[1] if end.op in ("smaller", "larger") and end.args[0] is wider else end]
    return [reader.as_integer(end, node.at)]


def _at_most(term: Term, is_upper: bool) -> Term | None:
    """An integer that the term never passes; or, unless `is_upper`, never falls below."""
    if term.size is not None:
        return term
    if term.op in ("rank", "dim"):
        return integer(term.args[0].shape[1] if is_upper else 0)
    if term.op in ("def", "smaller" if is_upper else "larger"):
        return _at_most(term.args[0], is_upper)
    if term.op not in ("add", "sub"):
        return None
    left, right = _at_most(term.args[0], is_upper), _at_most(term.args[1], is_upper == (term.op == "add"))
    return left and right and integer(term.with_args((left, right)).size or ONE)


def _bind(reader: Reader, like: Symbol, at: Token) -> Range | Symbol:
    if like.kind != "index":
        return bind_typed(reader, like, at)
    first, last = map(integer, like.range)
    return Range(bind_typed(reader, Symbol(like.name, kind="integer"), at), first, last)


def _space(reader: Reader, binder: Node) -> Term:
    if not is_subspace(space := reader.term(binder.parts[1])):
        raise Fault("expected a range, as in `1..n`, or a subspace", binder.parts[1].at)
    return space


def _variable(reader: Reader, name: str, binder: Node, space: Term | None) -> Symbol:
    if space:
        return Symbol(name, (space.shape[0], ONE))
    if binder.kind == "range":
        return Symbol(name, kind="index", bounds=(reader.integer(binder.parts[1]), reader.integer(binder.parts[2])))
    return typed(reader, name, binder.parts[1])


def typed_optimum(reader: Reader, op: str, node: Node, at: Token) -> Term:
    """In `over u, v : vector n` the type is that of `u` too, unless `u` is declared."""
    objective, written, *constraints = node.parts
    variables, spaces, binder = list[Token | Symbol](), list[Term | None](), None
    for part in reversed(split(written, ",", "and")):
        if part.kind in _BINDERS or reader.knows(part.at.text):
            binder = part if part.kind in _BINDERS else None
        spaces.insert(0, _space(reader, binder) if binder and binder.kind == "within" else None)
        variables.insert(0, _variable(reader, part.at.text, binder, spaces[0]) if binder else part.at)
    with reader.nested(at):
        twins, given = vary(reader, variables, at)
        given += [Term("inside", var(twin), space) for twin, space in zip(twins, spaces, strict=True) if space]
        given += [reader.term(part) for listed in constraints for part in split(listed, ",")]
        return optimum(reader, op, reader.term(objective), twins, given, at)


def typed(reader: Reader, name: str, node: Node) -> Symbol:
    """A symbol of this type."""
    if node.kind == "function":
        return _unknown_function(reader, name, node)
    properties = {part.value: part.at for part in node.parts if part.kind == "property"}
    words = {part.at.text: part.at for part in node.parts if part.kind == "name"}
    sizes = split(node.parts[-1], "x") if node.parts[-1].kind not in ("name", "property") else []
    rows, columns = [*(_dimension(reader, size) for size in sizes), ONE, ONE][:2]
    if nouns := words.keys() & {"index", "dimension", "integer"}:
        if len(words) > 1 or properties.keys() - {"positive"} or ("integer" in words and not properties):
            raise Fault("an integer is an `index n` or a `dimension`, and has no properties", words[nouns.pop()])
        return Symbol(name, kind="index", bounds=(ONE, rows)) if sizes else Symbol(name, kind="dimension")
    if "subspace" in words:
        if properties.keys() - {"nonzero"} or words.keys() - {"subspace", "real"}:
            raise Fault("a subspace can only be `nonzero`", node.at, "say the rest in a condition, as `dim(V) = k`")
        return Symbol(name, (rows, rows), properties=(*SUBSPACE_PROPERTIES, *properties))
    if "unit" in properties and any("triangular" in word for word in properties):
        raise Fault("only a vector can be `unit`", properties["unit"], "for a unit diagonal, add `diag(L) = ones(n)`")
    bare = reader.build(node.at, "var", data=Symbol(name, (rows, columns)))
    stated = tuple(declared_property(reader, bare, word, at) for word, at in properties.items())
    kind: Kind = "iid" if "iid" in words else "random" if "random" in words else "real"
    return Symbol(name, bare.shape, kind, stated)


def _unknown_function(reader: Reader, name: str, node: Node) -> Symbol:
    """A function on a part of a space extends to all of it, so only the shapes of its arguments are kept."""
    *takes, gives = (typed(reader, name, part) for part in (*split(node.parts[0].parts[0], ","), node.parts[1]))
    if gives.kind != "real" or any(each.is_random or each.is_function for each in (*takes, gives)):
        raise Fault("a function takes and gives scalars, vectors or matrices, and is not random", node.at)
    return Symbol(name, gives.shape, properties=gives.properties, takes=tuple(each.shape for each in takes))


def _dimension(reader: Reader, node: Node) -> Size:
    if (size := reader.integer(node)).constant is not None and size.constant < 1:
        raise Fault("a size must be at least 1", node.at)
    return size
