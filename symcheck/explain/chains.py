"""A chain of equations between two terms: both are rewritten, and the cheapest meeting is kept."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from symcheck.explain import wording
from symcheck.explain.grounds import justified
from symcheck.explain.moves import Edge, Moves
from symcheck.explain.products import OPEN, SUMS, bracketed, inverted, length, shown, summands, unbracketed
from symcheck.explain.setting import Line, Setting
from symcheck.explain.wording import BACKWARD, COLLECT, DEFINITION, REARRANGE
from symcheck.terms.claims import Citation
from symcheck.terms.term import Term

MOST_STEPS = 8
MOST_LENGTH = 130  # of one line
MOST_DEPTH = 24
MOST_STARTS = 24
MOST_MEETINGS = 3


class Route(NamedTuple):
    cost: float
    terms: tuple[Term, ...]
    edges: tuple[Edge, ...]

    @property
    def end(self) -> Term:
        return self.terms[-1]

    @property
    def lines(self) -> list[Line]:
        return [
            _line(term, edge.result, edge.reasons, edge.citations)
            for term, edge in zip(self.terms, self.edges, strict=False)
        ]


class _State(NamedTuple):
    term: Term
    unfolded: frozenset[str]
    keeps_brackets: bool


def _line(left: Term, right: Term, reasons: tuple[str, ...], citations: tuple[Citation, ...] = ()) -> Line:
    return Line(Term("eq", unbracketed(left), unbracketed(right)), reasons, citations)


def _graph(moves: Moves, start: Term) -> dict[Term, dict[Term, Edge]]:
    """The terms reached by any few moves, and from there by always the first that applies."""
    graph: dict[Term, dict[Term, Edge]] = {}

    def onward(state: _State) -> Iterator[_State]:
        term = bracketed(state.term) if state.keeps_brackets else state.term
        for option, edge in moves.edges(term, state.unfolded):
            if length(edge.result) <= MOST_LENGTH:
                graph.setdefault(state.term, {}).setdefault(edge.result, edge)
                yield _State(edge.result, state.unfolded | {option.unfolds} - {""}, state.keeps_brackets)

    for keeps_brackets in (True, False):
        starts = [_State(start, frozenset(), keeps_brackets)]
        for _ in range(3):
            starts = list(dict.fromkeys([*starts, *(after for state in starts for after in onward(state))]))[
                :MOST_STARTS
            ]
        for state in starts:
            seen = {state.term}
            while len(seen) < MOST_DEPTH and (after := next((s for s in onward(state) if s.term not in seen), None)):
                seen.add((state := after).term)
    return graph


def _routes(moves: Moves, start: Term) -> list[Route]:
    """The cheapest route to each term within reach, cheapest first."""
    graph, best = _graph(moves, start), dict[Term, Route]()
    queue, count = [(0.0, 0, Route(0, (start,), ()))], 0
    while queue:
        route = heapq.heappop(queue)[2]
        if best.setdefault(route.end, route) is route:
            for term, edge in graph.get(route.end, {}).items():
                cost, count = route.cost + edge.cost, count + 1
                heapq.heappush(queue, (cost, count, Route(cost, (*route.terms, term), (*route.edges, edge))))
    return list(best.values())


class Chains:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.moves = setting, Moves(setting)
        self._found: dict[Term, list[Route]] = {}

    def routes(self, term: Term) -> list[Route]:
        if term not in self._found:
            self._found[term] = _routes(self.moves, term)
        return self._found[term]

    def full(self, left: Term, right: Term, may_split: bool = False) -> list[Line] | None:
        """A chain in which every step is one that the moves know. If it may, it works on each side in turn."""
        loosest = self.moves.likenesses[-1]
        ends: dict[Hashable, list[Route]] = {}
        for route in self.routes(right):
            ends.setdefault(loosest.key(unbracketed(route.end)), []).append(route)
        meetings = []
        for down in self.routes(left):
            for up in ends.get(loosest.key(unbracketed(down.end)), [])[:4]:
                a, b = unbracketed(down.end), unbracketed(up.end)
                reasons = self._meeting(a, b)
                # Work is best done from left to right.
                cost = down.cost + 1.1 * up.cost + (0.5 + length(b) / 25 if reasons else 0) - length(b) / 25
                meetings.append((cost, down, up, _line(a, b, reasons)))
        meetings.sort(key=lambda meeting: meeting[0])
        return self._first_sound(_lines(*meeting[1:], may_split) for meeting in meetings)

    def _meeting(self, a: Term, b: Term) -> tuple[str, ...]:
        """What is left to say of two terms that have the same key."""
        likeness = next(one for one in self.moves.likenesses if one.key(a) == one.key(b))
        shut = [{tuple(map(likeness.key, node.args[:1])) for node in shown(end) if _is_shut(node)} for end in (a, b)]
        if shut[0] - shut[1] and shut[1] - shut[0]:
            return (*likeness.laws, "simplify inside the brackets")
        value = self.setting.value
        turned = [
            {node for node in shown(end) if node.op == "transpose" and value(node) == value(node.args[0])}
            for end in (a, b)
        ]
        laws = likeness.laws
        if laws and turned[0] != turned[1]:
            laws += ("by symmetry",)
        before, after = (sum(node.op in SUMS for node in shown(end)) + (1 if summands(end) else 0) for end in (a, b))
        return laws if before == after else (*laws, COLLECT if before > after else BACKWARD[COLLECT])

    def partial(self, left: Term, right: Term) -> list[Line] | None:
        """A chain that brings the sides as near as the moves can, with one step that only the prover sees through."""
        likeness, value = self.moves.likenesses[-1], self.setting.value

        def weighed(term: Term) -> dict[Hashable, int]:
            return {(likeness.product(part), part.coefficient): _weight(part.term) for part in summands(term)}

        downs, ups = ([(route, weighed(route.end)) for route in self.routes(side)[:60]] for side in (left, right))
        gaps = []
        for down, ours in downs:
            for up, theirs in ups:
                # Spelling out names brings the reader no nearer.
                if down.edges + up.edges and all(
                    edge.reasons[0].startswith(DEFINITION) for edge in down.edges + up.edges
                ):
                    continue
                apart = sum(
                    size
                    for one, other in ((ours, theirs), (theirs, ours))
                    for key, size in one.items()
                    if key not in other
                )
                is_algebra = value(down.end) == value(up.end)
                gaps.append((down.cost + up.cost + apart / 3 + (0 if is_algebra else 4), down, up))
        gaps.sort(key=lambda gap: gap[0])

        def bridged() -> Iterator[list[Line]]:
            for _, down, up in gaps[:MOST_MEETINGS]:
                line = justified(self.setting, _line(down.end, up.end, ()).statement)
                if line and line.reasons:
                    yield _lines(down, up, line)
            if (line := justified(self.setting, Term("eq", left, right))) and line.reasons:
                yield [line]

        return self._first_sound(bridged())

    def between(self, left: Term, right: Term) -> list[Line] | None:
        found = self.full(left, right)
        return self.partial(left, right) if found is None else found

    def _first_sound(self, chains: Iterator[list[Line]]) -> list[Line] | None:
        return next((chain for chain in islice(chains, MOST_MEETINGS + 1) if all(map(self.setting.holds, chain))), None)


def _is_shut(node: Term) -> bool:
    """Whether it is a function whose argument the moves leave alone."""
    return bool(inverted(node)) or (bool(node.operator.spellings) and node.op not in (*OPEN, "grad", "diff"))


def _weight(term: Term) -> int:
    """How much a reader has to take on trust about it: a name or a derivative hides more than it shows."""
    hidden = (length(node.args[0]) + 2 for node in shown(term) if node.op in ("def", "grad", "diff"))
    return length(term) + sum(hidden)


def _lines(down: Route, up: Route, middle: Line, may_split: bool = False) -> list[Line]:
    forward, backward = down.lines, up.lines
    # Read backwards, collecting terms pulls them out of the air, which is too much to follow in a long chain.
    if (
        may_split
        and len(backward) > 3
        and any({COLLECT, BACKWARD[COLLECT]} & set(line.reasons) for line in (*backward, middle))
    ):
        if COLLECT in middle.reasons:
            forward.append(middle)
        else:
            reasons = tuple(COLLECT if reason == BACKWARD[COLLECT] else reason for reason in middle.reasons)
            backward.append(_line(up.end, down.end, reasons))
        second = _shortened(backward, MOST_STEPS - 2)
        if not forward:
            return second
        both = _line(down.terms[0], up.terms[0], ("the two sides agree",))
        return [*_shortened(forward, MOST_STEPS - 3), *second, both]
    turned = [
        Line(
            Term("eq", *line.statement.args[::-1]),
            tuple(BACKWARD.get(r, r) for r in line.reasons[::-1]),
            line.citations,
        )
        for line in reversed(backward)
    ]
    return _shortened([*forward, middle, *turned])


def _merged(first: Line, second: Line) -> Line:
    statement = Term("eq", first.statement.args[0], second.statement.args[1])
    return Line(
        statement,
        tuple(dict.fromkeys(first.reasons + second.reasons)),
        tuple(dict.fromkeys(first.citations + second.citations)),
    )


def _shortened(lines: Sequence[Line], most: int = MOST_STEPS) -> list[Line]:
    """Steps of one kind are put together, and then others, until there are few enough."""
    lines = list(lines)

    def cost(at: int) -> float:
        both = _merged(lines[at], lines[at + 1])
        if not (lines[at].reasons and lines[at + 1].reasons):
            return -2000
        if all(reason.startswith(DEFINITION) for reason in both.reasons) or len(both.reasons) == 1:
            return -1000
        return len(wording.sentence(both.reasons)) - length(lines[at].statement.args[1]) / 2

    while len(lines) > 1:
        at = min(range(len(lines) - 1), key=cost)
        if cost(at) > -1000 and len(lines) <= most:
            break
        lines[at : at + 2] = [_merged(lines[at], lines[at + 1])]
    return [line._replace(reasons=line.reasons or (REARRANGE,)) for line in lines if len(set(line.statement.args)) > 1]
