"""Claims with finitely many cases, settled by going through them all: each index, and each choice of eigenvectors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from symcheck.evaluate.limits import Undefined, Unsure, check_size
from symcheck.evaluate.matrices import Matrix, diagonal_matrix
from symcheck.evaluate.reals import ONE, any_rotation
from symcheck.evaluate.scopes import Instance, Proposer, Scope
from symcheck.evaluate.spectra import Space
from symcheck.evaluate.trials import Question, printed_before
from symcheck.terms.claims import Claim
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

_MAX_CHOICES = 1024
_MAX_SPACE = 4


@dataclass
class Survey:
    """`failure` is a case in which the link is false or misuses a function. Its turns may stand for many choices."""

    cases: int = 0  # in which all conditions are met
    last: Instance = field(default_factory=lambda: Instance({}))  # of those cases
    failure: Instance | None = None
    matches: set[str] = field(default_factory=set)
    excuse: str = ""  # a side condition that failed


def is_finite(term: Term) -> bool:
    return all(symbol.kind == "index" for symbol in term.free)


def survey(claim: Claim, statement: Term, proposer: Proposer | None = None) -> Survey:
    """Of a finite statement, under the finite assumptions: leaving out the others only adds cases. Raises `Unsure`."""
    assumptions = [assumption for assumption in claim.assumptions if is_finite(assumption)]
    needed = statement.free.union(*(assumption.free for assumption in assumptions))
    indices = sorted(needed, key=lambda symbol: (len(symbol.needs), symbol.order))
    question = Question(indices, assumptions, statement, None, proposer, printed_before(claim, statement))
    found = Survey()
    for integers in assignments(indices, {}):
        _go_through_choices(question, integers, found)
        if found.failure:
            break
    return found


def assignments(indices: list[Symbol], fixed: dict[Symbol, int]) -> Iterator[dict[Symbol, int]]:
    if not indices:
        yield fixed
        return
    try:
        values = Scope.on(Instance(fixed)).indices(indices[0])
    except Undefined:
        return
    for value in values:
        yield from assignments(indices[1:], {**fixed, indices[0]: value})


def _go_through_choices(question: Question, integers: Mapping[Symbol, int], found: Survey) -> None:
    """Evaluation shows which choices it meets. A run counts once it has met none that was left open."""
    waiting: list[dict[Space, Matrix]] = [{}]
    while waiting and not found.failure:
        instance = Instance(integers, turns=waiting.pop())
        scope = Scope.on(instance, None, question.proposer)
        try:
            trial, stop = question.evaluate(scope), None
        except (Undefined, Unsure) as error:
            trial, stop = None, error
        spaces = [space for space, _ in scope.chosen if space not in instance.turns]
        if trial and (trial.holds is False or trial.misuses):
            found.failure = instance
        elif spaces:
            check_size(2 ** (len(instance.turns) + len(set(spaces))), _MAX_CHOICES)
            waiting += [{**instance.turns, spaces[0]: turn} for turn in _every_turn(spaces[0].size)]
        elif trial and trial.holds:
            found.cases, found.last = found.cases + 1, instance
            found.matches |= scope.run.matches
        elif isinstance(stop, Undefined) and not scope.run.misuses:
            found.excuse = str(stop)
        else:
            raise stop if isinstance(stop, Unsure) else Unsure("it is too close to call")


def _every_turn(size: int) -> Iterator[Matrix]:
    """An orthogonal matrix is a product of plane rotations, one in each plane, after at most one reflection."""
    check_size(size, _MAX_SPACE)
    for last in (-ONE, ONE):
        turn = diagonal_matrix([ONE] * (size - 1) + [last])
        for i, j in reversed(list(combinations(range(size), 2))):
            cosine, sine = any_rotation()
            rotation = diagonal_matrix([cosine if k in (i, j) else ONE for k in range(size)])
            rotation.entries[i * size + j], rotation.entries[j * size + i] = -sine, sine
            turn = rotation @ turn
        yield turn
