"""Side conditions on indices and sizes that cannot be meant: they trim a range, or keep a size small."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

from symcheck.checking.meaning.reaches import Part, parts
from symcheck.kernel.conditions import type_facts
from symcheck.kernel.integers import Integers
from symcheck.terms.claims import links
from symcheck.terms.counts import counted
from symcheck.terms.numbers import whole_value
from symcheck.terms.shapes import NEGATIONS, RANGES
from symcheck.terms.symbols import SCALAR, ZERO, Size, Symbol
from symcheck.terms.term import Term, integer, number
from symcheck.terms.text import to_text
from symcheck.work import uncounted

Corner = Mapping[Symbol, Size]  # each index at an end of its range

_LARGE = 10**12
_MOST_INDICES = 5
_MOST_BOUNDS = 16


@lru_cache(maxsize=1024)
@uncounted()
def size_fault(statement: Term, symbols: tuple[Symbol, ...], assumptions: tuple[Term, ...]) -> str | None:
    declared = integer_facts(symbols).args
    frames = [symbol.shape for symbol in symbols if "orthonormal" in symbol.properties]
    hypotheses = [*declared, *(Term("ge", integer(rows), integer(columns)) for rows, columns in frames), *assumptions]
    unguarded: list[Size] = []
    for part in parts(statement, symbols):
        for fact in _needs(part.term):
            for corner, gap in _doubtful_corners(fact, part):
                world = _world_at(corner, part, hypotheses)
                if world and world.excludes(fact.op, gap):
                    return _fault(part, fact, corner, world)
                if world and not part.reach.guards and fact.op != "ne" and world.fills(corner):
                    unguarded.append(gap)
    if len(unguarded) > 1 and (world := _World(hypotheses)).is_possible() and world.contradicts(unguarded):
        return "its side conditions on indices and sizes contradict each other, or keep a size below a constant"
    return None


def integer_facts(symbols: Iterable[Symbol]) -> Term:
    """What the declarations say of the dimensions and indices."""
    return Term("and", *(fact for symbol in symbols if symbol.is_integer for fact in type_facts(symbol)))


def _gap(statement: Term) -> tuple[str, Size] | None:
    """A comparison of integers as `size >= 0`, `= 0` or `!= 0`."""
    if statement.op == "not" and (inner := statement.args[0]).op in NEGATIONS:
        return _gap(Term(NEGATIONS[inner.op], *inner.args))
    if statement.op not in NEGATIONS or statement.args[0].shape != SCALAR:
        return None
    left, right = map(whole_value, statement.args)
    if left is None or right is None:
        return None
    gaps = {"le": right - left, "lt": right - left - 1, "gt": left - right - 1}
    return statement.op if statement.op in ("eq", "ne") else "ge", gaps.get(statement.op, left - right)


def _needs(node: Term) -> Iterator[Term]:
    """What the node's own side conditions say of integers."""
    for fact in node.operator.domain(node):
        if _gap(fact):
            yield fact
        elif (matrix := _nonsingular(fact)) is not None:
            yield from (Term("le", integer(matrix.shape[0]), integer(bound)) for bound in _rank_bounds(matrix))


def _nonsingular(fact: Term) -> Term | None:
    if fact.op == "is":
        return fact.args[0]
    is_nonzero = fact.op in ("ne", "gt") and fact.args[1] is number(0)
    return fact.args[0].args[0] if is_nonzero and fact.args[0].op == "det" else None


@lru_cache(maxsize=1024)
def _rank_bounds(matrix: Term) -> list[Size]:
    """Sizes that its rank cannot pass, as 1 for `u v'`."""
    bounds = list(matrix.shape)
    if matrix.op in ("def", "neg", "transpose", "pinv", "div", "mul"):
        factors = matrix.args if matrix.op == "mul" else matrix.args[:1]
        bounds += [bound for factor in factors if factor.shape != SCALAR for bound in _rank_bounds(factor)]
    elif matrix.op in ("add", "sub"):
        bounds += [a + b for a, b in product(*map(_rank_bounds, matrix.args))]
    return sorted(dict.fromkeys(bounds), key=lambda bound: len(bound.symbols))[:_MOST_BOUNDS]


def _doubtful_corners(fact: Term, part: Part) -> Iterator[tuple[Corner, Size]]:
    """Where the fact is not plainly true, and what it says there."""
    kind, gap = _gap(fact) or ("ge", ZERO)
    indices = [symbol for symbol in part.reach.symbols if symbol.is_integer]
    for ends in product((1, 0), repeat=len(indices)) if len(indices) <= _MOST_INDICES else ():
        corner: dict[Symbol, Size] = {}
        for index, end in zip(indices, ends, strict=True):
            corner[index] = index.range[end].replace(corner)
        there = gap.replace(corner)
        if not _grows(there - 1 if kind == "ne" else there):
            yield corner, there


def _grows(size: Size) -> bool:
    """Whether it is nonnegative just because dimensions are positive."""
    rises = all(factor > 0 for symbols, factor in size.parts if symbols)
    return rises and all(symbol.kind == "dimension" for symbol in size.symbols) and size.value(lambda _: 1) >= 0


class _World:
    """The integers that meet the hypotheses, with each dimension large unless a hypothesis may bound it."""

    def __init__(self, hypotheses: Iterable[Term], more: Sequence[Size] = ()) -> None:
        gaps, held = list(more), set[Symbol]()
        for statement in (link for hypothesis in hypotheses for link in links(hypothesis)):
            if found := _gap(statement):
                gaps += {"ge": [found[1]], "eq": [found[1], -found[1]], "ne": []}[found[0]]
            elif not counted(statement):
                held |= _compared(statement)
        self.plain = Integers(gaps, ())
        dimensions = {symbol for gap in gaps for symbol in gap.symbols if symbol.kind == "dimension"} - held
        large = (Size.of(dimension) - _LARGE for dimension in sorted(dimensions))
        self.large = Integers([*gaps, *(gap for gap in large if not self.plain.contradict([gap]))], ())
        self._gaps = gaps

    def is_possible(self) -> bool:
        return not self.large.contradict(self._gaps)

    def contradicts(self, gaps: list[Size]) -> bool:
        return self.large.contradict(gaps)

    def excludes(self, op: str, gap: Size) -> bool:
        return gap is ZERO if op == "ne" else self.contradicts([gap])

    def fills(self, corner: Corner) -> bool:
        """Whether the hypotheses alone keep the ranges from being empty."""
        return all(_grows(length) for length in _lengths(corner))

    def implies(self, guard: Term, corner: Corner) -> bool:
        if not (found := _gap(guard)):
            return False
        kind, gap = found[0], found[1].replace(corner)
        return self.large.nonzero(gap) if kind == "ne" else gap is ZERO if kind == "eq" else self.large.nonnegative(gap)


def _compared(statement: Term) -> set[Symbol]:
    """The symbols that stand in it as values, not just as sizes and ends of ranges."""
    if statement.op == "var":
        return {statement.symbol}
    if statement.op in ("identity", "zeros", "ones", "part", "member"):
        return set()
    return set().union(*map(_compared, statement.args[:1] if statement.op in RANGES else statement.args))


def _lengths(corner: Corner) -> list[Size]:
    """Each is nonnegative where its range is not empty."""
    return [(index.range[1] - index.range[0]).replace(corner) for index in corner]


def _world_at(corner: Corner, part: Part, hypotheses: list[Term]) -> _World | None:
    """None unless the part is certainly reached at this corner."""
    guards = [link for guard in part.reach.guards for link in links(guard)]
    premises = [guard for guard in guards if guard.free.isdisjoint(corner)]
    world = _World([*hypotheses, *premises], _lengths(corner))
    is_reached = all(world.implies(guard, corner) for guard in guards if guard not in premises)
    return world if is_reached and world.is_possible() else None


def _fault(part: Part, fact: Term, corner: Corner, world: _World) -> str:
    kind, gap = _gap(fact) or ("ge", ZERO)
    written = f"`{to_text(part.written)}`"
    if not (indices := [index for index in corner if index in gap.symbols]):
        if kind == "ne" or world.plain.contradict([gap]):
            return f"{written} is never defined: it needs `{to_text(fact)}`"
        return f"{written} needs `{to_text(fact)}`, which keeps a size below a constant; assume that if it is meant"
    index = indices[-1]
    places = ", ".join(f"{each.name} = {corner[each]}" for each in indices)
    first, last = index.range
    slope = dict(gap.parts).get((index,))
    is_last = corner[index] is last.replace(corner) if kind == "ne" else slope == -1
    if kind == "ne":
        first, last = (first, last - 1) if is_last else (first + 1, last)
    elif slope in (1, -1):
        first, last = (first, gap + Size.of(index)) if is_last else (Size.of(index) - gap, last)
    fits = (first, last) != index.range and not _grows(first - last - 1)
    advice = f"the range that fits is `{index.name} in {first}..{last}`" if fits else f"it needs `{to_text(fact)}`"
    return f"{written} is not defined for {places}, and a range is never trimmed: {advice}"
