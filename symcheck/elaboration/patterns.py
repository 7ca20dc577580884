"""What dots stand for."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.reader import Range, Reader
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


def pattern(reader: Reader, items: Sequence[Term], at: Token) -> Pattern:
    """What the first dots among the items stand for. Each neighbour of the same form must keep to one step."""
    items = [_unguarded(item) for item in items]
    gap = items.index(DOTS)
    unclear = Fault("cannot tell what these dots stand for", at, "write the general term, as in `\\sum_{i=1}^n x_i`")
    if not 0 < gap < len(items) - 1 or items[gap + 1] is DOTS:
        raise unclear
    before, after = items[gap - 1], items[gap + 1]
    name = next((letter for letter in "ijkl" if not reader.knows(letter)), "i")
    index = reader.fresh(Symbol(name, kind="integer"), before, after)
    if not (found := _generalised(before, after, index)):
        raise unclear
    template, first, last = found
    earlier = _distances(items[: gap - 1][::-1], before, index)
    later = [-distance for distance in _distances(items[gap + 2 :], after, index)]
    step = (earlier[0].constant or 0) if earlier else 1
    for distances in (earlier, later):
        if step < 1 or any(distance.constant != step * count for count, distance in enumerate(distances, 1)):
            raise unclear
    parts = (last - first).parts
    if not parts or parts[0][1] < 0 or any(len(p) > 1 or f % step or (p and abs(f) != step) for p, f in parts):
        raise unclear
    if step > 1 and len(earlier) == 1 and _may_be_powers(first.constant, last.constant, step):
        raise unclear
    if step > 1:
        template = reader.substituted(template, {index: integer(first + Size.of(index) * step)}, at)
        first, last = Size.of(0), Size((product, factor // step) for product, factor in parts)
    start = gap - 1
    while start and items[start - 1] is reader.substituted(template, {index: integer(first - 1)}, at):
        first, start = first - 1, start - 1
    return Pattern(template, Range(index, integer(first), integer(last)), start, gap + 2)


def _may_be_powers(second: int | None, last: int | None, step: int) -> bool:
    """Whether two numbers and a last one may be powers, as in `2, 4, ..., 32` and `1, 4, ..., 25`."""
    if not second or not last or second <= step:
        return False
    ratio = Fraction(second, second - step)
    is_geometric = any(second * ratio**k == last for k in range(1, last.bit_length()))
    return is_geometric or (second, step) in ((4, 3), (8, 7), (9, 8))


def _unguarded(term: Term) -> Term:
    """Without the factor that `calls.member` gives to only some members of a family."""
    if "ones" not in term.ops or "def" not in term.ops or (term.op == "def" and term.label.style != "member"):
        return term
    if term.op != "def":
        return term.with_args(map(_unguarded, term.args))
    body, index = term.args
    is_guarded = body.op == "mul" and body.args[0].op == "part" and body.args[0].args[0].op == "ones"
    return term.with_args((body.args[1], index)) if is_guarded and index.op == "num" else term


def _distances(neighbours: Sequence[Term], item: Term, index: Symbol) -> list[Size]:
    """How far before the item each neighbour comes in its sequence, for as long as they have its form."""
    distances = []
    for neighbour in neighbours:
        if not (found := _generalised(neighbour, item, index)) or (found[2] - found[1]).constant is None:
            break
        distances.append(found[2] - found[1])
    return distances


def _generalised(first: Term, last: Term, index: Symbol) -> tuple[Term, Size, Size] | None:
    """A term that gives each of the two for one value of the index, and those values."""
    ends: list[tuple[Size, Size]] = []

    def common(a: Term, b: Term) -> Term:
        if a is b:
            return a
        if a.size is not None and b.size is not None and not (a.op == b.op == "mul"):
            ends.append((a.size, b.size))
            if b.size - a.size is not ends[0][1] - ends[0][0]:
                raise ShapeError("the terms change at different rates")
            return integer(a.size - ends[0][0] + Size.of(index))
        a = _written_like(a, b)
        if (a.op, a.data, len(a.args)) != (b.op, b.data, len(b.args)):
            raise ShapeError("the terms differ in form")
        return a.with_args([common(x, y) for x, y in zip(a.args, b.args, strict=True)])

    try:
        template = common(first, last)
    except ShapeError:
        return None
    return (template, *ends[0]) if ends else None


def _written_like(term: Term, model: Term) -> Term:
    """With the exponent, divisor or coefficient that goes without saying: `x` is `x^1`, and `1` is `x^0`."""
    if model.op == "pow" and term is model.args[0]:
        return Term("pow", term, number(1))
    if model.op == "pow" and term.op != "pow" and (term is number(1) or term.op == "identity"):
        is_counting = model.args[0].size is not None and not model.args[1].free  # `1 + ... + n^2`
        return Term("pow", term, model.args[1]) if is_counting and model.free else Term("pow", model.args[0], number(0))
    if model.op == "div" and term.op != "div":
        return term / number(1)
    if model.op == "mul" and term.op != "mul":
        return number(1) * term if model.args[0].size else term * number(1)
    return term


def listed(reader: Reader, items: Sequence[Term], at: Token, across: bool) -> Term:
    """Items with dots among them, side by side if `across`, and else one below the other."""
    template, (index, first, last), start, end = pattern(reader, items, at)
    if (start, end) != (0, len(items)) or template.shape[1 if across else 0] is not ONE:
        raise Fault("dots can stand only for all the rows, or all the columns, of a matrix", at)
    core = template.meant
    if first is number(1) and len(core.args) > 1 and core.args[-1] is var(index) and index not in core.args[0].free:
        whole, is_all = core.args[0], last.size is core.args[0].shape[0]
        if core.op == "eigvec" and across:
            return reader.build(at, "eigvecs", whole, *([] if is_all else [last]))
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
