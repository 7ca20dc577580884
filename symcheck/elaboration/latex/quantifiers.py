"""Statements under ranges and conditions, and how far a "for all" reaches."""

from __future__ import annotations

from symcheck.documents.tokens import Fault
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.latex.ranges import INTEGER_LETTERS, Binding, Clause, clauses_of
from symcheck.elaboration.reader import Reader, Step
from symcheck.syntax.latex.commands import ARROWS, QUALIFIERS
from symcheck.syntax.parser import unexpected
from symcheck.syntax.tree import Node, split
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term


def listed_statement(reader: Reader, node: Node) -> Term:
    """Statements with commas between, and any ranges and conditions. A later "for" applies to all before it."""
    body, *phrases = split(node, *QUALIFIERS)
    if phrases:
        words = [sign.text for sign in node.signs if sign.text in QUALIFIERS]
        clauses = [clause for pair in zip(phrases[::-1], words[::-1], strict=True) for clause in clauses_of(*pair)]
        return qualified(reader, body, clauses, is_whole_claim=False)
    parts = clauses_of(node)
    if stray := [sign for sign in node.signs[1:] if sign.text != "," or any(p.kind != "chain" for _, p in parts)]:
        raise Fault("cannot tell how the parts on either side of this belong together", stray[0])
    if node.parts[0].kind == "empty" or node.parts[-1].kind == "empty":
        raise unexpected(node.signs[-1])
    return reader.all_of([reader.term(part) for _, part in parts], node.at)


def qualified(reader: Reader, body: Node, clauses: list[Clause], is_whole_claim: bool) -> Term:
    """A statement under ranges and conditions."""
    at = clauses[0][1].at if clauses else body.at
    if not clauses or any(part.kind in ARROWS for _, part in clauses):
        raise Fault('cannot tell how far this "for all" or "if" reaches', at, "put its statement in brackets")
    with reader.nested(at):
        binding = Binding(reader, clauses)
        statement = reader.term(body)
        given = frozenset[Symbol]().union(*(condition.free for condition in binding.conditions))
        binding.indices = [each for each in binding.indices if each.symbol in statement.free | given or each.last]
        spanned = {part.at.text for _, part in clauses if binding.span(part)}.union(INTEGER_LETTERS)
        for name, symbol, *_ in binding.indices:
            is_integer = name.text.rstrip("'") in spanned or name.text in reader.scope.names
            if not is_integer and not reader.scope.extents(statement, symbol, shifted=True):
                hint = f"declare it, as in `let {name.text} : scalar`, or write `{name.text} = 1, \\dots, n`"
                raise Fault(f"`{name.text}` has two readings: an integer, and a real number", name, hint)
        arrows = [link for link in (statement.args if statement.op == "and" else [statement]) if link.op in ARROWS]
        for name, variable in binding.variables:
            real = {symbol for symbol in variable.free if not symbol.is_integer}
            is_in_premise = any(each.free & real and each.free - variable.free for each in binding.conditions)
            is_local = any(_lone_sides(arrow, real) for arrow in arrows) or (
                is_in_premise and not real & statement.free
            )
            if not is_whole_claim or is_local:
                hint = "declared names stand for all values in a claim, and for given ones in a hypothesis"
                raise Fault(f'"for all {name.text}" can be checked only of a whole claim', name, hint)
        if not binding.indices:
            return binding.over("forall", statement, at)
        return _over_indices(
            reader, binding, statement, arrows, follows=(at.line, at.column) > (body.at.line, body.at.column)
        )


def _lone_sides(arrow: Term, symbols: set[Symbol]) -> list[int]:
    """The one side that speaks of these, if "for all" means something else over that side than over the whole."""
    sides = [place for place, side in enumerate(arrow.args) if side.free & symbols]
    return sides if len(sides) == 1 and (arrow.op, sides) != ("implies", [1]) else []


def _over_indices(reader: Reader, binding: Binding, statement: Term, arrows: list[Term], follows: bool) -> Term:
    at, symbols = binding.indices[0].at, {index.symbol for index in binding.indices}
    picks = any(reader.scope.extents(condition, symbol) for condition in binding.conditions for symbol in symbols)
    if picks and symbols.isdisjoint(statement.free):  # as in `x = 0 if x_i = 0 for all i`
        premise = reader.all_of(binding.conditions, at)
        premise = over_ranges(reader, "forall", premise, binding.ranges(premise), None, at)
        return reader.build(at, "implies", premise, statement)
    sides = [place for arrow in arrows for place in _lone_sides(arrow, symbols)]
    advice = '"for all" reaches over one side of the arrow or over both; put brackets round what it applies to'
    if sides and arrows != [statement]:
        raise Fault(f"this has two readings: {advice}", at)
    if not sides or not ((follows and sides == [1]) or reader.choose("", at, advice)):
        return binding.over("forall", statement, at)
    parts = list(statement.args)
    parts[sides[0]] = binding.over("forall", parts[sides[0]], at)
    reader.steps.append(Step(reader.build(at, statement.op, *parts), reader.steps[-1].at))
    return reader.steps[-1].statement
