"""A statement about a matrix such as `X' X / n` may hold of every psd matrix, and is then far easier to prove."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from symcheck.kernel.conditions import prepared
from symcheck.prover.core.context import Context
from symcheck.prover.core.evident import learn_evident_signs
from symcheck.terms.claims import Claim, Link
from symcheck.terms.shapes import NOTHING, ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, replaced, var

NAME = "the_general_case"  # under which the proof cites it
LEMMA = f"{NAME}.here0"
_PLAIN = {"var", "member", "transpose", "neg", "identity", "zeros", "ones", "block", "part", "diag", "inv", "pinv"}
_PLAIN |= {"eigvecs", "eigvec", "eigvals", "leftvecs", "leftvec", "rightvecs", "rightvec", "singvals", "sqrtm"}
_OF_SQUARES = ("projection", "pd", "psd", "symmetric", "orthogonal")  # the first that holds is declared


class GeneralCase(NamedTuple):
    claim: Claim
    link: Link
    symbol: Symbol
    value: Term  # what the symbol stands for in the special case


def general_case(claim: Claim, link: Link, properties: Callable[[Term], tuple[str, ...]]) -> GeneralCase | None:
    """With a name for the largest matrix outside which one of its own names does not occur."""
    for value in sorted(_recurring(link.statement), key=lambda term: -term.depth):
        taken = {symbol.name for symbol in claim.symbols}
        name = next(name for name in _names(value) if name not in taken)
        with suppress(ShapeError):
            plain = var(Symbol(name, value.shape))
            hidden = {x for x in value.free - replaced(link.statement, {value: plain}).free if not x.is_integer}
            if hidden and _is_free_to_vary(value, hidden):
                symbol = Symbol(name, value.shape, properties=properties(prepared(value)))
                statement, *assumed = (replaced(x, {value: var(symbol)}) for x in (link.statement, *claim.assumptions))
                symbols = (*(other for other in claim.symbols if other not in hidden), symbol)
                assumptions = tuple(fact for fact in assumed if fact.free.isdisjoint(hidden))
                general = claim._replace(statement=statement, symbols=symbols, assumptions=assumptions)
                return GeneralCase(general, Link(statement, link.place), symbol, value)
    return None


def _recurring(statement: Term) -> list[Term]:
    uses = Counter(arg for term in statement.walk() for arg in term.args)
    return [
        term
        for term, times in uses.items()
        if times > 1 and term.shape not in (SCALAR, NOTHING) and term.free <= statement.free and not term.is_random
    ]


def _is_free_to_vary(value: Term, hidden: set[Symbol]) -> bool:
    """A part of a decomposition has more to it than any property says."""
    inner = value.args[0] if value.op == "def" else value
    return inner.op not in _PLAIN and not any(symbol.is_function for symbol in hidden)


def _names(value: Term) -> Iterator[str]:
    yield from [value.name] if value.op == "def" and not value.args[1:] else []
    yield from "MZKWGH" if ONE not in value.shape else "zwuv"
    yield from (f"M{number}" for number in count(1))


def evident_properties(ctx: Context, value: Term) -> tuple[str, ...]:
    if value.shape[0] is not value.shape[1]:
        return ()
    learn_evident_signs(ctx, Term("is", value, data="psd"))
    return next(((name,) for name in _OF_SQUARES if ctx.prove(Term("is", value, data=name), 0)), ())
