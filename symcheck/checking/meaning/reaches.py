"""The parts of a statement, each with what it takes to reach it: values of bound variables, and guards that hold."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from symcheck.terms.claims import guard_of
from symcheck.terms.shapes import BINDERS, OPTIMA, RANGES
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, substitute, var


class Reach(NamedTuple):
    symbols: tuple[Symbol, ...] = ()  # the variables bound around the part, made free; the outermost first
    guards: tuple[Term, ...] = ()

    def guarded(self, *guards: Term) -> "Reach":
        return Reach(self.symbols, (*self.guards, *guards))


class Part(NamedTuple):
    term: Term
    reach: Reach
    written: Term  # the term, or the name that the author wrote for the definition that it stands in


def parts(statement: Term, declared: Collection[Symbol]) -> Iterator[Part]:
    """Parents first. No part has a bound variable that is not bound inside it."""
    seen = set()
    waiting = [Part(statement, Reach(), statement)]
    while waiting:
        part = waiting.pop()
        if part.term.args and part[:2] not in seen:
            seen.add(part[:2])
            yield part
            waiting += reversed(list(arguments(part, declared)))


def arguments(part: Part, declared: Collection[Symbol]) -> Iterator[Part]:
    term, inside = part.term, part.reach
    args = term.args
    if term.op in BINDERS:
        variables = freed_variables(term, {*declared, *inside.symbols})
        values = dict(zip(term.bound, map(var, variables), strict=True))
        args = tuple(substitute(arg, values) for arg in args)
        inside = Reach((*inside.symbols, *variables), inside.guards)
    for place, arg in enumerate(args):
        if term.op in OPTIMA:
            reach = inside.guarded(*args[1 : place or None])
        elif term.op in BINDERS:
            reach = part.reach if place else inside
        else:
            reach = inside.guarded(guard) if (guard := guard_of(term, place)) else inside
        is_hidden = part.written is not term or (term.op == "def" and place == 0)
        yield Part(arg, reach, part.written if is_hidden else arg)


def freed_variables(binder: Term, taken: Collection[Symbol]) -> tuple[Symbol, ...]:
    """New symbols like the binder's. That of a range is an index."""
    variables = binder.bound
    if binder.op in RANGES:
        first, last = (end.size or ONE for end in binder.args[1:])
        variables = (Symbol(variables[0].name, kind="index", bounds=(first, last)),)
    return tuple(symbol.fresh([*taken, *binder.free]) for symbol in variables)
