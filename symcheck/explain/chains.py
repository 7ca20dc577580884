"""A chain of equations between two terms: both are rewritten, and the cheapest meeting is kept."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from symcheck.explain.assumptions import assumed_equations
from symcheck.explain.book.elementary import clause
from symcheck.explain.lemmas import citation
from symcheck.explain.lines import Line, are_true, shortened
from symcheck.explain.moves import Edge, Moves
from symcheck.explain.products import (
    SUMS,
    bracketed,
    is_shut,
    length,
    product_of,
    shown,
    summands,
    tidy,
    unbracketed,
    unfolded,
)
from symcheck.explain.record import Ground
from symcheck.explain.retelling import telling
from symcheck.explain.setting import Scope, Setting
from symcheck.explain.theorems import Theorems, has_theorems
from symcheck.explain.wording import (
    BACKWARD,
    BY_ENTRIES,
    COLLECT,
    DEFINITION,
    INVERSE,
    PENROSE,
    TRANSPOSING,
    Reason,
    opening,
    since,
)
from symcheck.kernel.conditions import side_conditions
from symcheck.terms.shapes import DERIVATIVES, ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term
from symcheck.work import allowance, is_used_up

INSIDE = "simplify inside the brackets"
COMMON_DENOMINATOR = "put over a common denominator"
MOST_REASONS = 3
MOST_UNMERGED = 2  # lines
SECONDS_PER_TERM = 0.4  # of counted work
MOST_LENGTH = 130  # of one line
MOST_DEPTH = 24
MOST_STARTS = 24
MOST_MEETINGS = 3
MOST_BACKWARD = 3  # hypotheses
_PLAIN_ALGEBRA = {
    "grad": "differentiate entry by entry",
    "diff": "differentiate entry by entry",
    "det": "expand the determinant",
    "kron": "compare the blocks",
    **dict.fromkeys(("vec", "hadamard", "block", "part", "diag"), BY_ENTRIES),
    "sum": "rearrange the sums",
    "div": COMMON_DENOMINATOR,
    "pow": "the laws of powers",
}


class Route(NamedTuple):
    cost: float
    terms: tuple[Term, ...]
    edges: tuple[Edge, ...]

    @property
    def end(self) -> Term:
        return self.terms[-1]

    @property
    def lines(self) -> list[Line]:
        return [_line(term, edge.result, edge.reasons) for term, edge in zip(self.terms, self.edges, strict=False)]


class _State(NamedTuple):
    term: Term
    unfolded: frozenset[str]
    keeps_brackets: bool


def _line(left: Term, right: Term, reasons: tuple[Reason, ...]) -> Line:
    return Line(Term("eq", unbracketed(left), unbracketed(right)), reasons)


def _graph(moves: Moves, start: Term) -> dict[Term, dict[Term, Edge]]:
    """The terms reached by any few moves, and from there by always the first that applies."""
    graph: dict[Term, dict[Term, Edge]] = {}

    def onward(state: _State) -> Iterator[_State]:
        if is_used_up():
            return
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
    def __init__(self, moves: Moves) -> None:
        self.moves, self.setting = moves, moves.setting
        self._found: dict[Term, list[Route]] = {}

    def routes(self, term: Term) -> list[Route]:
        if term not in self._found:
            with allowance(SECONDS_PER_TERM * (4 if self.moves.theorems else 1)):
                self._found[term] = _routes(self.moves, term)
        return self._found[term]

    def shortest(self, term: Term) -> Term:
        return min((unbracketed(route.end) for route in self.routes(term)), key=length)

    def full(self, left: Term, right: Term) -> list[Line] | None:
        """A chain in which every step is one that the moves know."""
        if left is right:
            return []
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
        return self._first_sound(self._spelled_out(_lines(*meeting[1:])) for meeting in meetings)

    def _spelled_out(self, lines: list[Line]) -> list[Line]:
        """A short chain has room for a line for each equation that it uses."""
        found: list[Line] = []
        for line in lines:
            left, right = line.statement.args
            edges = list(self.moves.one_by_one(left)) if line.reasons[1:] and len(lines) <= MOST_UNMERGED else []
            if len(lines) == 1 and [opening(reason) for reason in line.reasons] == [TRANSPOSING]:
                quoted = line.reasons[0][-1]
                assert isinstance(quoted, Term)
                middle = quoted.args[0].T
                if self.setting.value(middle) == self.setting.value(left):
                    return [_line(left, middle, ("transpose of a product",)), _line(middle, right, (since(quoted),))]
            if edges and edges[-1].result is tidy(right):
                terms = [left, *(edge.result for edge in edges[:-1]), right]
                found += [_line(a, b, edge.reasons) for a, b, edge in zip(terms, terms[1:], edges, strict=False)]
            else:
                found.append(line)
        return found

    def _meeting(self, a: Term, b: Term) -> tuple[Reason, ...]:
        """What is left to say of two terms that have the same key."""
        likeness = next(one for one in self.moves.likenesses if one.key(a) == one.key(b))
        shut = [{tuple(map(likeness.key, node.args[:1])) for node in shown(end) if is_shut(node)} for end in (a, b)]
        if shut[0] - shut[1] and shut[1] - shut[0]:
            return (*likeness.laws, INSIDE)
        value = self.setting.value
        turned = [
            {node for node in shown(end) if node.op == "transpose" and value(node) == value(node.args[0])}
            for end in (a, b)
        ]
        laws: tuple[Reason, ...] = likeness.laws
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
                    opening(edge.reasons[0]) == DEFINITION for edge in down.edges + up.edges
                ):
                    continue
                apart = sum(
                    size
                    for one, other in ((ours, theirs), (theirs, ours))
                    for key, size in one.items()
                    if key not in other
                )
                is_algebra = value(down.end) == value(up.end) or self._is_spent(down.end) and self._is_spent(up.end)
                gaps.append((down.cost + up.cost + apart / 1.5 + (0 if is_algebra else 4), down, up))
        gaps.sort(key=lambda gap: gap[0])

        def bridged() -> Iterator[list[Line]]:
            for _, down, up in gaps[:MOST_MEETINGS]:
                if line := self._bridge(unbracketed(down.end), unbracketed(up.end)):
                    yield _lines(down, up, line)
            if line := self._bridge(left, right):
                yield [line]

        return self._first_sound(bridged())

    def _is_spent(self, term: Term) -> bool:
        """Whether only its fractions are left to work on."""
        return "div" in self.setting.goal.ops and not any(self.moves.one_by_one(term))

    def nearly(self, left: Term, right: Term) -> list[Line] | None:
        """A chain whose one step that is no move takes only the algebra of numbers."""
        lines = self.between(left, right)
        return None if not lines or any(x.penalty and COMMON_DENOMINATOR not in x.reasons for x in lines) else lines

    def _bridge(self, left: Term, right: Term) -> Line | None:
        """Its reasons are what its own proof uses."""
        statement, scope = Term("eq", left, right), self.setting.scope
        if not (evidence := scope.check(statement) or scope.recorded(statement) or scope.check(statement, effort=2)):
            return None
        grounds = scope.grounds(evidence)
        if _is_of_numbers(left, right, grounds):
            return Line(statement, (_plain_algebra(left, right),), penalty=3 + length(statement) / 6)
        if any(one.kind != "given" for one in grounds) and (cited := citation(self.setting.about(statement))):
            return Line(statement, (cited,), penalty=1)
        declared = [one for one in grounds if one.kind == "given" and one.statement in side_conditions(statement)]
        reasons = (self.setting.reason(one) for one in telling([one for one in grounds if one not in declared]))
        is_by_penrose = "pinv" in statement.ops and any(clause(one.source) == PENROSE for one in grounds if one.source)
        said = tuple(dict.fromkeys(filter(None, (*reasons, PENROSE * is_by_penrose)))) or (
            INVERSE if declared else _plain_algebra(left, right),
        )
        if "apply" in statement.ops or "grad" in left.ops:  # then the hypotheses are only a part of the reason
            said = tuple(dict.fromkeys((_plain_algebra(left, right), *said)))
        return Line(statement, said, penalty=3 + length(statement) / 6) if len(said) <= MOST_REASONS else None

    def between(self, left: Term, right: Term) -> list[Line] | None:
        found = self.full(left, right)
        return self.partial(left, right) if found is None else found

    def are_sound(self, lines: Sequence[Line]) -> bool:
        """A line may rest on the instances of theorems that are about its own terms."""

        def scope_for(line: Line) -> Scope:
            nodes = set(line.statement.walk())
            used = [
                one for one in (self.moves.theorems.instances if self.moves.theorems else ()) if one.args[0] in nodes
            ]
            return self.setting.assuming(*used).scope if used else self.setting.scope

        return all(scope_for(line).holds(line.statement) for line in lines)

    def _first_sound(self, chains: Iterator[list[Line]]) -> list[Line] | None:
        tried = []
        for chain in islice(chains, MOST_MEETINGS + 1):
            if self.are_sound(chain):
                return chain
            tried.append(chain)
        return next((chain for chain in tried[:1] if are_true(self.setting, chain)), None)


@lru_cache(maxsize=16)
def chains_of(setting: Setting) -> Chains:
    return Chains(Moves(setting))


@lru_cache(maxsize=16)
def with_theorems(setting: Setting) -> Chains:
    return Chains(Moves(setting, theorems=Theorems(setting)))


def wider_chains(setting: Setting) -> Iterator[Chains]:
    """For where the usual moves do not meet: with the book's theorems, and with each hypothesis read backwards."""
    if has_theorems(setting):
        yield with_theorems(setting)
    if any(summands(unfolded(matrix))[1:] for matrix in setting.inverses()):
        yield Chains(Moves(setting, is_thorough=True))
    pairs = [pair for pair in assumed_equations(setting) if len(summands(pair[1])) == 1 and pair[1].free]
    # One such as `P x = x` would never stop.
    pairs = [
        (a, b) for a, b in pairs if not set(product_of(b).word) <= set(product_of(a).word) or length(a) == length(b)
    ]
    for left, right in pairs[:MOST_BACKWARD]:
        yield Chains(Moves(setting, backward=Term("eq", left, right)))


def chain_between(setting: Setting, left: Term, right: Term) -> list[Line] | None:
    """A chain in which every step is a move, by whichever moves give one."""
    searches = (chains for some in ([chains_of(setting)], wider_chains(setting)) for chains in some)
    return next((lines for chains in searches if (lines := chains.full(left, right)) is not None), None)


def _is_of_numbers(left: Term, right: Term, grounds: list[Ground]) -> bool:
    """Whether the sides combine the same determinants, eigenvalues and so on, of which only the signs matter."""
    ours, theirs = ({node for node in shown(side) if is_shut(node) and node.shape == SCALAR} for side in (left, right))
    is_by_signs = all(one.statement.op in ("ne", "is", *ORDERS) for one in grounds)
    return (
        is_by_signs
        and left.shape == SCALAR
        and bool(ours)
        and ours == theirs
        and not {"div", "pow"}.isdisjoint(left.ops)
    )


def _plain_algebra(left: Term, right: Term) -> str:
    """What to call an equation that needs no lemma and no hypothesis."""
    if any(symbol.kind == "iid" for symbol in left.free):
        return "the observations are independent and identically distributed"
    if "apply" in left.ops and not left.ops.isdisjoint(DERIVATIVES):
        is_composite = any(x.op == "apply" and any(arg.op != "var" for arg in x.args) for x in left.walk())
        return (
            "by the chain rule"
            if is_composite
            else "by the definitions, as mixed partial derivatives commute"
            if "hessian" in left.ops
            else "by the rules of differentiation"
        )
    if left.op == "block" and right.op == "identity":
        return "the blocks form an identity matrix"
    if any(node.op == "part" and node.args[0].op == "identity" for node in shown(left)):
        return "a coordinate vector picks out one entry"
    ops = {node.op for node in set(shown(left)) ^ set(shown(right))}
    return next((said for op, said in _PLAIN_ALGEBRA.items() if op in ops), "simplify")


def _weight(term: Term) -> int:
    """How much a reader has to take on trust about it: a name or a derivative hides more than it shows."""
    hidden = (length(x.args[0]) + (2 if x.op == "def" else 40) for x in shown(term) if x.op in ("def", "grad", "diff"))
    brackets = sum(node.op in SUMS for node in shown(term) if node.shape != SCALAR)
    unopened = sum(node.op == "det" and node.args[0].op not in ("var", *SUMS) for node in shown(term))
    return length(term) + sum(hidden) + 12 * brackets + 3 * unopened


def _lines(down: Route, up: Route, middle: Line) -> list[Line]:
    if BACKWARD[COLLECT] in middle.reasons:
        middle = middle._replace(is_turned=True)
    lines = [*down.lines, middle, *(line.turned for line in reversed(up.lines))]
    return shortened([line for line in lines if len(set(line.statement.args)) > 1], len(lines))
