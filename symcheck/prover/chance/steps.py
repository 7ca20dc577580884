"""Single steps, for proofs that are laid out and not searched for. A step that fails raises `Unproved`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, NoReturn, TypeVar

from symcheck.kernel.polynomials import Poly, Unsupported, nested
from symcheck.kernel.proofs import instantiate
from symcheck.kernel.unknowns import with_formula
from symcheck.prover.core import pointwise
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context, for_each
from symcheck.prover.core.facts import Fact, by, logic, surely
from symcheck.prover.core.matching import Binding, Matcher
from symcheck.prover.core.nearby import is_closed
from symcheck.terms.entries import unit
from symcheck.terms.logic import conjuncts
from symcheck.terms.symbols import ONE, Shape, Size, Symbol
from symcheck.terms.term import Term, integer, mention, number, substitute, var
from symcheck.work import meter

T = TypeVar("T")
_UNITS_TO_CITE = 800


class Unproved(Unsupported):
    pass


class Formula(NamedTuple):
    """What stands for an unknown function."""

    parameters: tuple[Symbol, ...]
    body: Term

    def __call__(self, *values: Term) -> Term:
        return substitute(self.body, dict(zip(self.parameters, values, strict=True)))


def parameter(shape: Shape, serial: int = 0) -> Symbol:
    return Symbol("_t", shape, serial=serial)


def formula_of(function: Callable[..., Term], *like: Term) -> Formula:
    parameters = tuple(parameter(term.shape, serial) for serial, term in enumerate(like))
    return Formula(parameters, function(*map(var, parameters)))


def give_up() -> NoReturn:
    raise Unproved("a step about chance has no proof")


def shown(ctx: Context, statement: Term, effort: int) -> Fact:
    return ctx.prove(statement, effort) or give_up()


def first(*ways: Callable[[], T]) -> T:
    """What the first way gives that does not fail."""
    for way in ways:
        with suppress(Unproved):
            return way()
    give_up()


def remembered(ctx: Context, question: Term, effort: int, prove: Callable[[], Fact]) -> Fact:
    """What has been answered here or further out is not worked out again, and a failure is not repeated."""
    for outer in _outwards(ctx):
        if fact := outer.known.get(question) or outer.settled.get(question):
            return fact
    if not ctx.is_worth_trying(key := ("chance", question), effort + 1):
        raise Unproved("a step about chance has failed before")
    ctx.search.tick()
    ctx.note_failure(key, effort + 1)
    ctx.settled[question] = fact = prove()
    return fact


def _outwards(ctx: Context | None) -> Iterator[Context]:
    while ctx:
        yield ctx
        ctx = ctx.parent


def cite(ctx: Context, name: str, *premises: Fact, effort: int = 0, **values: Term | Formula) -> Fact:
    """The conclusion of an axiom or a lemma. Its hypotheses that are not among the premises are searched for."""
    meter.spent += _UNITS_TO_CITE
    (entry,) = ctx.search.library.by_name.get(name) or give_up()
    lemma, matcher = entry.lemma, Matcher(ctx.nf, frozenset(entry.lemma.variables))
    binding: Binding = {}
    formulas: list[tuple[Symbol, tuple[Symbol, ...], Term]] = []
    for symbol in (symbol for symbol in lemma.variables if symbol.name in values):
        value = values[symbol.name]
        if isinstance(value, Formula):
            f = Symbol("_" + symbol.name, value.body.shape, takes=tuple(x.shape for x in value.parameters))
            formulas.append((f, *value))
            value = mention(f)
        for pattern, target in _sizes(symbol, value):
            if (found := matcher.size(pattern, target, binding)) is None:
                raise Unproved("the shapes do not fit")
            binding = found
        binding[symbol] = value
    fact = lemma.instance(binding)
    for formula in formulas:
        fact = by("formula", with_formula(fact.statement, *formula), fact, data=formula)
    wanted, conclusion = fact.statement.args
    given = {premise.statement: premise for premise in premises}
    parts = [given.get(part) or shown(ctx, part, effort) for part in conjuncts(wanted)]
    return logic(next(conjuncts(conclusion)), fact, *parts)


def _sizes(symbol: Symbol, value: Term) -> list[tuple[Size, Size]]:
    shapes = [(symbol.shape, value.shape)]
    if symbol.is_family:
        shapes.append((symbol.range, value.symbol.range))
    if symbol.is_function:
        shapes += zip(symbol.takes, value.symbol.takes, strict=True)
    return [sizes for pattern, target in shapes for sizes in zip(pattern, target, strict=True)]


def here(fact: Fact) -> Fact:
    """At the outcome in hand."""
    return by("outcome", fact.statement.args[0], fact) if fact.statement.op == "surely" else fact


def replaced(fact: Fact, context: Callable[[Term], Term], equation: Fact) -> Fact:
    """From `context(a)` and `a = b`, conclude `context(b)`."""
    old, new = equation.statement.args
    if old.size is not None and new.size is not None:
        hole = Symbol("_h", kind="integer")
    else:
        hole, equation = Symbol("_h", old.shape, "random"), surely(equation)
    statement = context(var(hole))
    return by("replace", instantiate(statement, {hole: new}), equation, fact, data=(hole, statement))


def reworded(ctx: Context, fact: Fact, context: Callable[[Term], Term], old: Term, new: Term, effort: int = 0) -> Fact:
    return fact if old is new else replaced(fact, context, shown(ctx, Term("eq", old, new), effort))


def simplified(ctx: Context, term: Term) -> Term:
    return term_of(ctx.rewriter.normal(ctx.nf(term)))


def stacked(columns: list[Term]) -> Term:
    return Term("block", *columns, data=(1,) * len(columns)) if columns[1:] else columns[0]


def subject(known: Fact) -> Term:
    """Of a fact that one value is a function of another, the first."""
    return known.statement.args[0].args[1]


def condition(known: Fact) -> Term:
    """And the second."""
    return known.statement.args[0].args[0].args[1]


def chained(one: Fact, other: Fact) -> Fact:
    """From `a = b` and `b = c`, conclude `a = c`."""
    return replaced(one, lambda b: Term("eq", one.statement.args[0], b), other)


def inside_sums(ctx: Context, poly: Poly, wanted: tuple[str, ...], learn: Callable[[Context, Poly], None]) -> None:
    """Open each sum that holds an atom of these kinds, learn about its term, and close it again."""
    for atom in [x for x in nested(poly.atoms()) if x.op in ("sum", "diag") and is_closed(x)]:
        if (key := ("inside", wanted, atom)) in ctx.done or not any(x.op in wanted for x in nested([atom])):
            continue
        ctx.done.add(key)
        index, last = ctx.search.index(), integer(pointwise.length_of(atom))
        child = ctx.within(index, number(1), last)
        child.depth.update(ctx.depth)
        learn(child, body := pointwise.term_at(child, atom, Size.of(index)))
        simpler, record = child.rewriter.reduce(body)
        if record:
            fact = child.algebra.step(Term("eq", term_of(body), term_of(simpler)), record)
            ctx.learn(pointwise.summed(for_each(index, number(1), last, fact)))


def row_by_row(ctx: Context, size: Size, equation_at: Callable[[Context, Term], Fact]) -> Fact:
    """One equation of matrices, from an equation of rows or columns for each basis vector."""
    index, last = ctx.search.index(), integer(size)
    child, e = ctx.within(index, number(1), last), unit(size, var(index))
    row = equation_at(child, e)
    is_row = row.statement.args[0].shape[0] is ONE
    spread = child.algebra.congruence(row, lambda side: e * (side if is_row else side.T))
    return pointwise.summed(for_each(index, number(1), last, spread))
