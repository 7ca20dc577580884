"""`let`: declarations and definitions. Each changes the scope, and returns the items that show it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.laws import has_law, length_under, parameters
from symcheck.elaboration.plain_binders import bind_ranges, typed
from symcheck.elaboration.reader import Range, Reader
from symcheck.elaboration.readings import RULES, only_reading, readings
from symcheck.elaboration.scope import Family, Function, Scope
from symcheck.syntax.tree import Node, split, tokens_of
from symcheck.terms.claims import Assumption, Declaration, Definition, Item, Place
from symcheck.terms.shapes import Label
from symcheck.terms.symbols import ONE, SCALAR, Kind, Shape, Symbol
from symcheck.terms.term import Term, var

_GUESSES = 100  # at the shapes of a function's parameters


def let(scope: Scope, tree: Node, at: Token, place: Place) -> list[Item]:
    written, takes, body, ranges = tree.parts
    names = [name.at for name in split(written, ",")]
    if takes.kind != "empty":
        return define_function(scope, names[0].text, [each.at.text for each in split(takes.parts[0], ",")], body, place)
    if body.kind == "law":
        return _sample(scope, names, body, ranges, at, place)
    if body.kind in ("type", "function"):
        reader = Reader(scope, RULES, {})
        family = _family(reader, names, ranges)
        return [Declaration(_declare(scope, names, typed(reader, "", body), family, at), place)]
    if len(names) > 1:
        raise Fault("a definition has one name", names[1])
    families = []

    def read(reader: Reader) -> Term:
        families.append(_family(reader, names, ranges))
        return reader.term(body)

    reading = only_reading(scope, read, at)
    reading.keep()
    return [define(reading.reader, _stem(names[0], families[0]), reading.term, families[0], at, place)]


def _sample(scope: Scope, names: list[Token], law: Node, ranges: Node, at: Token, place: Place) -> list[Item]:
    """`let x ~ N(mu, S)` declares a random variable, and assumes its law."""
    reader, is_iid = Reader(scope, RULES, {}), law.signs[-1].text == "iid"
    family, given = _family(reader, names, ranges), parameters(reader, law)
    if is_iid and family and any(family.variable in term.free for term in given):
        raise Fault("the members of an iid family have one law", law.at, "leave out `iid`, and assume independence")
    kind: Kind = "iid" if is_iid and (family or len(names) == 1) else "random"
    symbols = _declare(scope, names, Symbol("", (length_under(reader, law, given), ONE), kind), family, at)
    drawn = [Term("member", var(family.variable), data=each) if family else var(each) for each in symbols]
    laws = [
        over_ranges(reader, "forall", has_law(reader, x, law, given, at), [family] if family else [], None, at)
        for x in drawn
    ]
    laws += [Term("independent", *drawn)] if is_iid and not family else []
    assumptions = [Assumption(reader.builder.finish(each, at), place) for each in laws]
    for assumption in assumptions:
        scope.counts.check(assumption.statement, at)
        scope.assume(assumption.statement)
    return [Declaration(symbols, place), *assumptions]


def _family(reader: Reader, names: list[Token], node: Node) -> Range | None:
    if node.kind == "empty":
        return None
    is_plain = node.value == "forall" and node.parts[0].kind == "empty"
    (family, *more), condition = bind_ranges(reader, node) if is_plain else ([None], None)
    if more or condition or not isinstance(family, Range):
        raise Fault("a family has one index and no condition", node.at, "use a matrix, or a function `f(i, j)`")
    for name in names:
        if not name.text.endswith(suffix := "_" + family.variable.name):
            raise Fault(f"the name of a family ends in its index, as in `x{suffix}`", name)
    return family


def _stem(name: Token, family: Range | None) -> str:
    return name.text.rpartition("_")[0] if family else name.text


def _declare(scope: Scope, written: list[Token], like: Symbol, family: Range | None, at: Token) -> tuple[Symbol, ...]:
    names, bounds = [_stem(name, family) for name in written], like.bounds
    if family:
        suffix = "_" + family.variable.name
        sizes = scope.counts.in_order(like.needs)
        if (
            like.is_integer
            or like.is_function
            or any(s is family.variable or s.is_integer and s.name.endswith(suffix) for s in sizes)
        ):
            raise Fault("the members of a family are scalars, or vectors or matrices of one size", written[0])
        bounds = family.first.size or ONE, family.last.size or ONE
    elif like.kind == "iid":
        raise Fault("only a family can be iid", written[0], "write `let x_i : iid random vector p for i in 1..n`")
    for name in names:
        if names.count(name) > 1 or (not family and any(size.name == name for size in like.needs)):
            raise Fault(f"`{name}` has two meanings in this declaration", at)
    return tuple(
        scope.declare(Symbol(name, like.shape, like.kind, like.properties, bounds, takes=like.takes)) for name in names
    )


def define(reader: Reader, name: str, body: Term, family: Range | None, at: Token, place: Place) -> Definition:
    scope = reader.scope
    if family:
        term = reader.build(at, "def", body, var(family.variable), data=Label(name, "member"))
        guards_itself = (family.first.size, family.last.size) in scope.extents(body, family.variable)
        scope.give_meaning(name + "_", Family(body, family.variable, family[1:], guards_itself))
    else:
        scope.give_meaning(name, term := reader.build(at, "def", body, data=Label(name)))
    return Definition(term, place, family and (family.first, family.last))


def define_function(scope: Scope, name: str, parameters: list[str], body: Node, place: Place) -> list[Item]:
    """The body is read here with guessed shapes, to find its faults and to show it."""
    if len(set(parameters)) < len(parameters):
        raise Fault("two parameters have one name", body.at)
    words, shown, misfits = tuple(token.text for token in tokens_of(body)), list[Item](), []

    def read(shapes: tuple[Shape | None, ...], reader: Reader) -> Term:
        likes = [
            Symbol(word, s or SCALAR, "real" if s else "integer") for word, s in zip(parameters, shapes, strict=True)
        ]
        arguments = [var(reader.bind(like.name, body.at, like)) for like in likes]
        return reader.build(body.at, "def", reader.term(body), *arguments, data=Label(name, "call"))

    for shapes in islice(_shape_guesses(scope, parameters, words), _GUESSES):
        try:
            shown.append(Definition(readings(scope, partial(read, shapes), body.at)[0].term, place))
            break
        except Misfit as misfit:
            misfits.append(misfit)
    if not shown and all(map(scope.variable, parameters)):  # then the first guess was no guess
        raise misfits[0]
    scope.give_meaning(name, Function(tuple(parameters), body, words, scope.copy()))
    return shown


def _shape_guesses(scope: Scope, parameters: list[str], words: tuple[str, ...]) -> Iterator[tuple[Shape | None, ...]]:
    """Shapes for the parameters, the likeliest first. None is an integer."""
    terms = {word: term for word in (*words, *parameters) if isinstance(term := scope.names.get(word), Term)}
    sizes = [size for term in terms.values() for size in term.shape if size is not ONE]
    sizes += [size for symbol in scope.symbols[-3:] for size in symbol.shape if size is not ONE]
    columns = [(size, ONE) for size in sizes]
    shapes = [SCALAR, *columns, None, *(term.shape for term in terms.values()), *((s, s) for s in sizes)]
    choices = [list(dict.fromkeys([terms[word].shape, *shapes] if word in terms else shapes)) for word in parameters]
    if "tr" in words:  # then a parameter that is declared as a matrix is no scalar
        choices = [[s for s in each if each[0] == SCALAR or s not in (SCALAR, None)] for each in choices]
    if not set(parameters) & set(terms) and any(word in ("'", "dot", "norm", "||") for word in words):
        yield from ((shape,) * len(parameters) for shape in dict.fromkeys(columns))
    yield from product(*choices)
