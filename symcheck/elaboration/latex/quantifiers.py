"""Statements under ranges and conditions, and how far a "for all" reaches."""

from __future__ import annotations

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import closed_implication, over_ranges, refuse_condition_on_optimum
from symcheck.elaboration.latex.ranges import INTEGER_LETTERS, Binding, Clause, clauses_of, is_name
from symcheck.elaboration.reader import Range, Reader, Step
from symcheck.syntax.latex.commands import ARROWS, EXISTENTIALS, QUALIFIERS, QUANTIFIERS
from symcheck.syntax.parser import unexpected
from symcheck.syntax.tree import BLANK, Node, stretch
from symcheck.terms.logic import conjuncts
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, var
from symcheck.terms.text import to_text

_WHOLE = ("chain", "and")  # statements that a comma may join


def listed_statement(reader: Reader, node: Node) -> Term:
    """Statements with commas between, and any ranges and conditions. A later "for" applies to all before it."""
    signs = [sign.text for sign in node.signs]
    starts = [place for place, sign in enumerate(signs) if sign in QUALIFIERS]
    if starts[:1] == [1] and node.parts[0].kind == "empty":
        return _prefixed(reader, node, signs)
    if starts:
        return _suffixed(reader, node, signs, starts)
    *names, last = node.parts
    if last.kind in ARROWS and all(map(is_name, names)):  # `x, y > 0 \implies ...`
        return reader.term(last._replace(parts=(node._replace(parts=(*names, last.parts[0])), *last.parts[1:])))
    parts = clauses_of(node)
    if stray := [sign for sign in node.signs[1:] if sign.text != "," or any(p.kind not in _WHOLE for _, p in parts)]:
        raise Fault("cannot tell how the parts on either side of this belong together", stray[0])
    if node.parts[0].kind == "empty" or node.parts[-1].kind == "empty":
        raise unexpected(node.signs[-1])
    return reader.all_of([reader.term(part) for _, part in parts], node.at)


def _prefixed(reader: Reader, node: Node, signs: list[str]) -> Term:
    """`\\exists x : S`. The variables end at a colon, at the next quantifier, or else at the last comma."""
    ends = (":", "\\st", "\\where") if signs[1] in EXISTENTIALS else (":",)
    end = next((place for place in range(2, len(signs)) if signs[place] in (*ends, *QUANTIFIERS, "\\for")), len(signs))
    comma = next((place for place in reversed(range(2, end)) if signs[place] in (",", ";")), None)
    is_suffix = signs[end:] and signs[end] not in ends and not {":", "\\st"} & set(signs[end:])
    if (not signs[end:] or is_suffix) and comma and node.parts[comma].kind == "chain":
        end = comma
    if not signs[end:]:
        raise Fault("cannot tell where the variables end and the statement starts", node.signs[1], "write a colon")
    body = stretch(node, end)
    if signs[end] in QUALIFIERS and signs[end] not in ends:
        body = node._replace(parts=(node.parts[0], *node.parts[end:]), signs=(BLANK, *node.signs[end:]))
    return qualified(reader, body, clauses_of(stretch(node, 1, end), signs[1]), is_whole_claim=False)


def _suffixed(reader: Reader, node: Node, signs: list[str], starts: list[int]) -> Term:
    """Where "for all" and "for some" both follow a statement, the later one is the outer."""
    quantifiers = [place for place in starts if signs[place] in (*QUANTIFIERS, "\\for")]
    if any(sign in EXISTENTIALS for sign in signs):
        if quantifiers[1:] and "\\exists" in signs:
            hint = 'put the quantifiers before the statement, or write "for some"'
            raise Fault("the order of these quantifiers has two readings", node.signs[quantifiers[1]], hint)
        starts = [place for place in starts if place >= quantifiers[-1]]
        if "\\if" in signs:
            raise Fault('cannot tell how far this "if" reaches', node.signs[signs.index("\\if")], "use brackets")
    phrases = [
        (stretch(node, start, end), signs[start]) for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    clauses = [clause for pair in phrases[::-1] for clause in clauses_of(*pair)]
    last = max(place for place in range(starts[0]) if node.parts[place].kind != "empty" or not place)
    return qualified(reader, stretch(node, 0, last + 1), clauses, is_whole_claim=False)


def qualified(reader: Reader, body: Node, clauses: list[Clause], is_whole_claim: bool) -> Term:
    """A statement under ranges and conditions."""
    at = clauses[0][1].at if clauses else body.at
    if not clauses or any(part.kind in ARROWS for _, part in clauses):
        raise Fault('cannot tell how far this "for all" or "if" reaches', at, "put its statement in brackets")
    with reader.nested(at):
        binding = Binding(reader, clauses)
        statement = reader.term(body)
        refuse_condition_on_optimum(binding.conditions, statement, at)
        given = frozenset[Symbol]().union(*(condition.free for condition in binding.conditions))
        binding.indices = [each for each in binding.indices if each.symbol in statement.free | given or each.last]
        spanned = {part.at.text for _, part in clauses if binding.span(part)}.union(INTEGER_LETTERS)
        for name, symbol, *_ in binding.indices:
            is_integer = name.text.rstrip("'") in spanned or name.text in reader.scope.names
            if not is_integer and not reader.scope.extents(statement, symbol, shifted=True):
                hint = f"declare it, as in `let {name.text} : scalar`, or write `{name.text} = 1, \\dots, n`"
                raise Fault(f"`{name.text}` has two readings: an integer, and a real number", name, hint)
        variables = [
            _bound(reader, binding, name, variable)
            for name, variable in binding.variables
            if not is_whole_claim or _is_local(binding, variable, statement)
        ]
        if binding.indices or variables:
            follows = (at.line, at.column) > (body.at.line, body.at.column)
            listed = [*binding.conditions, *(conjuncts(statement) if body.kind == "list" else ())]
            return _quantified(reader, binding, variables, statement, listed, follows)
        if binding.word in EXISTENTIALS:
            raise Fault("cannot tell which variable is chosen here", at, "name it first, as in `\\exists v : ...`")
        if binding.has_premise and statement.op == "iff" and (premise := binding.condition(at)):
            side = closed_implication(
                reader, reader.build(at, "implies", premise, statement.args[1]), statement.args[0], at
            )
            advice = "the condition is that of the whole statement, or of its right side; use brackets"
            if side.op == "each" and reader.choose("", at, advice):
                return reader.build(at, "iff", statement.args[0], side)
        return binding.over("forall", statement, at)


def _is_local(binding: Binding, variable: Term, statement: Term) -> bool:
    """Whether "for all" says more of it than that the claim holds for all values."""
    real = {variable.symbol} if variable.size is not None and variable.op == "var" else _reals(variable)
    is_in_premise = _is_in_premise(binding, real) and not real & statement.free
    return is_in_premise or bool(_lone_sides(statement, real))


def _is_in_premise(binding: Binding, variables: set[Symbol]) -> bool:
    """Whether a condition ties them to other names, as in `A = I if A v = v for all v`."""
    premises = binding.conditions if binding.has_premise else []
    return any(each.free & variables and _reals(each) - variables for each in premises)


def _reals(term: Term) -> set[Symbol]:
    return {symbol for symbol in term.free if not symbol.is_integer}


def _bound(reader: Reader, binding: Binding, name: Token, variable: Term) -> Symbol:
    """The symbol of a variable that a quantifier binds. A declared one keeps its type."""
    is_own = variable.op == "var" and variable.symbol in reader.bound
    if variable.op != "var" or variable.symbol.kind != "real" or not (binding.word or is_own):
        hint = "declared names stand for all values in a claim, and for given ones in a hypothesis"
        raise Fault(f'"for all {name.text}" can be checked only of a whole claim', name, hint)
    if not is_own and variable.symbol in reader.scope.assumed_symbols:
        message = f"`{name.text}` has two readings here: with what is assumed of it, and without"
        raise Fault(message, name, "use a new letter with its space, as in `w \\in \\mathbb{R}^n`")
    return variable.symbol


def _lone_sides(statement: Term, symbols: set[Symbol]) -> list[int]:
    """Of each arrow, the one side that speaks of these, if a quantifier means something else over that side alone."""
    found = []
    for arrow in conjuncts(statement):
        sides = [place for place, side in enumerate(arrow.args) if side.free & symbols]
        found += sides if arrow.op in ARROWS and len(sides) == 1 and (arrow.op, sides) != ("implies", [1]) else []
    return found


def _quantified(
    reader: Reader, binding: Binding, variables: list[Symbol], statement: Term, listed: list[Term], follows: bool
) -> Term:
    at, is_existential = binding.names[0], binding.word in EXISTENTIALS
    symbols = {index.symbol for index in binding.indices}.union(variables)

    def over(body: Term, given: Term | None) -> Term:
        declared = [symbol for symbol in variables if symbol not in reader.bound]
        twins = {symbol: reader.bind(symbol.name, at, symbol) for symbol in declared}
        values = {symbol: var(twin) for symbol, twin in twins.items()}
        body, given = reader.substituted(body, values, at), given and reader.substituted(given, values, at)
        bound: list[Range | Symbol] = [*binding.ranges(body), *(twins.get(symbol, symbol) for symbol in variables)]
        return over_ranges(reader, "forsome" if is_existential else "forall", body, bound, given, at)

    given = binding.condition(at)
    if is_existential and (loose := [part for part in listed if symbols.isdisjoint(part.free)]):
        message = f"`{to_text(loose[0])}` has two readings: a premise, and a part of the claim"
        raise Fault(message, at, "put it before `\\implies`, or join it with `\\text{ and }`")
    if given and not is_existential and symbols.isdisjoint(statement.free):
        picks = any(reader.scope.extents(given, symbol) for symbol in symbols)
        if picks or _is_in_premise(binding, set(variables)):  # as in `x = 0 if x_i = 0 for all i`
            return reader.build(at, "implies", over(given, None), statement)
    sides = _lone_sides(statement, symbols)
    advice = '"for all" reaches over one side of the arrow or over both; put brackets round what it applies to'
    if sides and statement.op not in ARROWS:
        raise Fault(f"this has two readings: {advice}", at)
    if not sides or not (is_existential or (follows and sides == [1]) or reader.choose("", at, advice)):
        return over(statement, given)
    parts = list(statement.args)
    parts[sides[0]] = over(parts[sides[0]], given)
    reader.steps.append(Step(reader.build(at, statement.op, *parts), reader.steps[-1].at))
    return reader.steps[-1].statement
