"""Recognising a known fact in other words."""

from __future__ import annotations

from contextlib import suppress

from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import instantiate
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, by
from symcheck.prover.core.tactic import tactic
from symcheck.terms.shapes import BINDERS, NOTHING, ShapeError
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, var

Path = tuple[int, ...]  # the place of an argument, of an argument of that, and so on


@tactic("a known fact in other words")
def restated(ctx: Context, statement: Term) -> Fact | None:
    """A fact serves as it is if it differs only in values with one normal form, as a name does from its definition."""
    for known, fact in list(ctx.known.items()) if not statement.is_random else ():
        if known.op == statement.op and known.data == statement.data and known.free == statement.free:
            with suppress(Unsupported, ShapeError):
                if (paths := _differences(ctx, known, statement, frozenset())) is not None:
                    for path in paths:
                        fact = _replaced(ctx, fact, path, _at(statement, path))
                    if fact.statement is statement:
                        return fact
    return None


def _differences(ctx: Context, old: Term, new: Term, bound: frozenset[Symbol]) -> list[Path] | None:
    """Where they differ, or None if they differ in more than wording."""
    if old is new:
        return []
    if old.shape == new.shape != NOTHING and bound.isdisjoint(old.free | new.free):
        return [()] if (old.size is None) == (new.size is None) and ctx.nf(old) == ctx.nf(new) else None
    if (old.op, old.data, len(old.args)) != (new.op, new.data, len(new.args)):
        return None
    paths: list[Path] = []
    for place, pair in enumerate(zip(old.args, new.args, strict=True)):
        if (inner := _differences(ctx, *pair, bound.union(old.bound) if old.op in BINDERS else bound)) is None:
            return None
        paths += [(place, *path) for path in inner]
    return paths


def _at(term: Term, path: Path) -> Term:
    return _at(term.args[path[0]], path[1:]) if path else term


def _with(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    return term.with_args(_with(arg, path[1:], new) if i == path[0] else arg for i, arg in enumerate(term.args))


def _replaced(ctx: Context, fact: Fact, path: Path, new: Term) -> Fact:
    hole = Symbol("_h", new.shape, "real" if new.size is None else "integer")
    context, equation = _with(fact.statement, path, var(hole)), Term("eq", _at(fact.statement, path), new)
    return by("replace", instantiate(context, {hole: new}), ctx.algebra.step(equation), fact, data=(hole, context))
