"""What dots stand for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symcheck.reading.grammar import Range
from symcheck.reading.names import Names
from symcheck.reading.tokens import Fault, Token
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number, var

DOTS = Term("all")  # holds the place of `\dots` in a list of terms


class Pattern(NamedTuple):
    """The items from `start` to before `end` of a list are `template`, over the range."""

    template: Term
    range: Range
    start: int
    end: int


def pattern(reader: Names, items: Sequence[Term], at: Token) -> Pattern:
    """What the first dots among the items stand for, going by their neighbours."""
    items = [_unguarded(item) for item in items]
    gap = items.index(DOTS)
    unclear = Fault("cannot tell what these dots stand for", at, "write the general term, as in `\\sum_{i=1}^n x_i`")
    if not 0 < gap < len(items) - 1 or items[gap + 1] is DOTS:
        raise unclear
    before, after = items[gap - 1], items[gap + 1]
    with reader.nested():
        reader.bound += (*before.free, *after.free)
        index = reader.bind(next((letter for letter in "ijkl" if not reader.knows(letter)), "i"))
    ends: list[tuple[Size, Size]] = []
    try:
        template = _generalised(before, after, index, ends)
    except ShapeError:
        raise unclear from None
    if not ends:
        raise unclear
    (first, last), start = ends[0], gap - 1
    steps = last - first
    if any(abs(factor) != 1 for product, factor in steps.parts if product) or all(f < 0 for _, f in steps.parts[:1]):
        raise unclear
    while start and items[start - 1] is reader.substituted(template, {index: integer(first - 1)}, at):
        first, start = first - 1, start - 1
    if start and start == gap - 1 and _is_instance(items[start - 1], before, index):  # a step other than 1
        raise unclear
    return Pattern(template, Range(index, integer(first), integer(last)), start, gap + 2)


def _unguarded(term: Term) -> Term:
    """Without the factor that `Names.member` gives to only some members of a family."""
    if "ones" not in term.ops or "def" not in term.ops or (term.op == "def" and term.data.style != "member"):
        return term
    if term.op != "def":
        return term.with_args(map(_unguarded, term.args))
    body, index = term.args
    is_guarded = body.op == "mul" and body.args[0].op == "part" and body.args[0].args[0].op == "ones"
    return term.with_args((body.args[1], index)) if is_guarded and index.op == "num" else term


def _generalised(a: Term, b: Term, index: Symbol, ends: list[tuple[Size, Size]]) -> Term:
    if a is b:
        return a
    if a.size is not None and b.size is not None and not (a.op == b.op == "mul"):
        ends.append((a.size, b.size))
        if b.size - a.size is not ends[0][1] - ends[0][0]:
            raise ShapeError("the terms change at different rates")
        return integer(a.size - ends[0][0] + Size.of(index))
    if (a.op, a.data, len(a.args)) != (b.op, b.data, len(b.args)):
        raise ShapeError("the terms differ in form")
    return a.with_args([_generalised(x, y, index, ends) for x, y in zip(a.args, b.args, strict=True)])


def _is_instance(a: Term, b: Term, index: Symbol) -> bool:
    try:
        return _generalised(a, b, index, []) is not a
    except ShapeError:
        return False


def listed(reader: Names, items: Sequence[Term], at: Token, across: bool) -> Term:
    """Items with dots among them, side by side if `across`, and else one below the other."""
    template, (index, first, last), start, end = pattern(reader, items, at)
    if (start, end) != (0, len(items)) or template.shape[across] is not ONE:
        raise Fault("dots can stand only for all the rows, or all the columns, of a matrix", at)
    core, i = template, var(index)
    while core.op == "def":
        core = core.args[0]
    if (
        first is number(1)
        and core.args
        and core.args[-1] is i
        and len(core.args) > 1
        and index not in core.args[0].free
    ):
        whole, is_all = core.args[0], last.size is core.args[0].shape[0]
        if core.op == "eigvec" and across:
            return reader.build(at, "eigvecs", whole, *[last][is_all:])
        if is_all and (core.op == "eigval" or (core.op == "part" and len(core.args) == 2)):
            column = reader.build(at, "eigvals", whole) if core.op == "eigval" else whole
            return column.T if across else column
        if core.op == "part" and across and core.args[1] is DOTS:
            span = Term("span", first, last)
            return whole if last.size is whole.shape[1] else reader.build(at, "part", whole, core.args[1], span)
    offset = (first.size or ONE) - 1
    unit = Term("identity", integer((last.size or ONE) - offset))
    unit = reader.build(at, "part", unit, DOTS, integer(Size.of(index) - offset))
    pair = (template, unit.T if across else unit) if across or template.shape == SCALAR else (unit, template)
    return reader.build(at, "sum", reader.build(at, "mul", *pair), first, last, data=(index,))
