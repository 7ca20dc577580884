"""A chain of equations between two terms: both are rewritten, and the cheapest meeting is kept."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from symcheck.kernel.certificates import Certificate, verify
from symcheck.kernel.normal_form import is_background
from symcheck.search.explaining import wording
from symcheck.search.explaining.moves import Edge, Moves
from symcheck.search.explaining.products import length, shown, summands
from symcheck.search.explaining.setting import Line, Setting
from symcheck.search.explaining.wording import BACKWARD, COLLECT, DEFINITION
from symcheck.terms.term import Term

MOST_STEPS = 8
MOST_LENGTH = 130  # of one line
MOST_DEPTH = 24
MOST_STARTS = 24
MOST_MEETINGS = 3
_PLAIN_ALGEBRA = {
    "kron": "rules of the Kronecker product",
    "vec": "compare entries",
    "hadamard": "compare entries",
    "block": "compare entries",
    "part": "compare entries",
    "diag": "compare entries",
    "sum": "compare the sums term by term",
    "div": "put over a common denominator",
}


class Route(NamedTuple):
    cost: float
    terms: tuple[Term, ...]
    edges: tuple[Edge, ...]


def _routes(moves: Moves, start: Term) -> list[Route]:
    """The cheapest route to each term that is found by trying any two moves and then always the first that applies."""
    graph: dict[Term, dict[Term, Edge]] = {}

    def onward(term: Term, unfolded: frozenset[str]) -> Iterator[tuple[Term, frozenset[str]]]:
        for option, edge in moves.edges(term, unfolded):
            if length(edge.result) <= MOST_LENGTH:
                graph.setdefault(term, {}).setdefault(edge.result, edge)
                yield edge.result, unfolded | {option.unfolds} - {""}

    starts = [(start, frozenset[str]())]
    for _ in range(3):
        starts = list(dict.fromkeys([*starts, *(after for state in starts for after in onward(*state))]))[:MOST_STARTS]
    for state in starts:
        seen = {state[0]}
        while len(seen) < MOST_DEPTH and (after := next((s for s in onward(*state) if s[0] not in seen), None)):
            seen.add((state := after)[0])
    best: dict[Term, Route] = {}
    queue, count = [(0.0, 0, Route(0, (start,), ()))], 0
    while queue:
        route = heapq.heappop(queue)[2]
        if best.setdefault(route.terms[-1], route) is route:
            for term, edge in graph.get(route.terms[-1], {}).items():
                cost, count = route.cost + 0.6 + length(term) / 25, count + 1
                heapq.heappush(queue, (cost, count, Route(cost, (*route.terms, term), (*route.edges, edge))))
    return list(best.values())


def justified(setting: Setting, statement: Term) -> Line | None:
    """One step, with the lemmas and hypotheses of its own proof as the reason. That is empty if it needs none."""
    if statement is setting.link.statement:
        return Line(statement, grounds(setting, setting.certificate), setting.link.citations)
    for citations in setting.hints():
        if proof := setting.proof(statement, citations):
            return Line(statement, grounds(setting, proof), citations)
    return None


def grounds(setting: Setting, proof: Certificate) -> tuple[str, ...]:
    names = wording.sources(proof)
    if any(node.op == "inv" or (node.op == "pow" and node.args[1].op == "neg") for node in setting.subterms) and all(
        node.op != "pinv" for node in setting.subterms
    ):
        names = [name for name in names if "pseudo-inverse" not in name]
    used = [fact for fact in verify(proof).hypotheses if not is_background(fact) and fact not in setting.conditions]
    facts = dict.fromkeys(
        wording.since(fact, "by assumption")
        for fact in used
        if fact in setting.claim.assumptions or (fact.op == "is" and fact.args[0].op == "var")
    )
    return (*[f"by {wording.listed(names[-2:])}"] * bool(names), *list(facts)[: 1 if names else 2])


class Chains:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.moves = setting, Moves(setting)
        self._found: dict[Term, list[Route]] = {}

    def routes(self, term: Term) -> list[Route]:
        if term not in self._found:
            self._found[term] = _routes(self.moves, term)
        return self._found[term]

    def full(self, left: Term, right: Term) -> list[Line] | None:
        """A chain in which every step is one that the moves know."""
        loosest = self.moves.likenesses[-1]
        ends: dict[Hashable, list[Route]] = {}
        for route in self.routes(right):
            ends.setdefault(loosest.key(route.terms[-1]), []).append(route)
        meetings = []
        for down in self.routes(left):
            for up in ends.get(loosest.key(down.terms[-1]), [])[:4]:
                a, b = down.terms[-1], up.terms[-1]
                laws = next(one.laws for one in self.moves.likenesses if one.key(a) == one.key(b))
                counts = [sum(node.op in ("add", "sub") for node in shown(end)) + bool(summands(end)) for end in (a, b)]
                reasons = laws + (COLLECT if counts[0] > counts[1] else BACKWARD[COLLECT],) * (counts[0] != counts[1])
                # Work is best done from left to right.
                cost = down.cost + 1.1 * up.cost + (0.5 + length(b) / 25 if reasons else 0) - length(b) / 25
                meetings.append((cost, down, up, Line(Term("eq", a, b), reasons)))
        meetings.sort(key=lambda meeting: meeting[0])
        return self._first_sound(_lines(*meeting[1:]) for meeting in meetings)

    def partial(self, left: Term, right: Term) -> list[Line] | None:
        """A chain that brings the sides as near as the moves can, with one step that only the prover sees through."""
        likeness, value = self.moves.likenesses[-1], self.setting.value

        def weighed(term: Term) -> dict[Hashable, int]:
            return {(likeness.product(part), part.coefficient): _weight(part.term) for part in summands(term)}

        downs, ups = ([(route, weighed(route.terms[-1])) for route in self.routes(side)[:60]] for side in (left, right))
        gaps = []
        for down, ours in downs:
            for up, theirs in ups:
                apart = sum(
                    size
                    for one, other in ((ours, theirs), (theirs, ours))
                    for key, size in one.items()
                    if key not in other
                )
                is_algebra = value(down.terms[-1]) == value(up.terms[-1])
                gaps.append((down.cost + up.cost + apart / 3 + 4 * (not is_algebra), down, up))
        gaps.sort(key=lambda gap: gap[0])

        def bridged() -> Iterator[list[Line]]:
            for _, down, up in gaps[:MOST_MEETINGS]:
                if line := justified(self.setting, Term("eq", down.terms[-1], up.terms[-1])):
                    ops = {node.op for node in shown(line.statement)}
                    plain = next((words for op, words in _PLAIN_ALGEBRA.items() if op in ops), "simplify")
                    if line.reasons or down.edges or up.edges:
                        yield _lines(down, up, line._replace(reasons=line.reasons or (plain,)))

        return self._first_sound(bridged())

    def between(self, left: Term, right: Term) -> list[Line] | None:
        found = self.full(left, right)
        return self.partial(left, right) if found is None else found

    def _first_sound(self, chains: Iterator[list[Line]]) -> list[Line] | None:
        return next((chain for chain in islice(chains, MOST_MEETINGS) if all(map(self.setting.holds, chain))), None)


def _weight(term: Term) -> int:
    """How much a reader has to take on trust about it: a name or a derivative hides more than it shows."""
    hidden = (length(node.args[0]) + 2 for node in shown(term) if node.op in ("def", "grad", "diff"))
    return length(term) + sum(hidden)


def _lines(down: Route, up: Route, middle: Line) -> list[Line]:
    lines = [
        Line(Term("eq", a, edge.result), edge.reasons, edge.citations)
        for a, edge in zip(down.terms, down.edges, strict=False)
    ]
    lines.append(middle)
    for b, edge in reversed(list(zip(up.terms, up.edges, strict=False))):
        lines.append(
            Line(Term("eq", edge.result, b), tuple(BACKWARD.get(r, r) for r in reversed(edge.reasons)), edge.citations)
        )
    if not middle.reasons:
        at = len(down.edges)
        if len(lines) == 1:
            return [middle._replace(reasons=("rearrange",))] * (
                middle.statement.args[0] is not middle.statement.args[1]
            )
        at -= not up.edges
        lines[at : at + 2] = [_merged(lines[at], lines[at + 1])]
    return _shortened(lines)


def _merged(first: Line, second: Line) -> Line:
    statement = Term("eq", first.statement.args[0], second.statement.args[1])
    return Line(
        statement,
        tuple(dict.fromkeys(first.reasons + second.reasons)),
        tuple(dict.fromkeys(first.citations + second.citations)),
    )


def _shortened(lines: Sequence[Line]) -> list[Line]:
    """Steps of one kind are put together, and then others, until there are few enough."""
    lines = list(lines)

    def cost(at: int) -> float:
        both = _merged(lines[at], lines[at + 1])
        if all(reason.startswith(DEFINITION) for reason in both.reasons) or len(both.reasons) == 1:
            return -1000
        return len(wording.sentence(both.reasons)) - length(lines[at].statement.args[1]) / 2

    while len(lines) > 1:
        at = min(range(len(lines) - 1), key=cost)
        if cost(at) > -1000 and len(lines) <= MOST_STEPS:
            break
        lines[at : at + 2] = [_merged(lines[at], lines[at + 1])]
    return lines
