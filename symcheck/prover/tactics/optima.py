"""Finding where an optimum lies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations, product

from symcheck.kernel.definitions import optimal
from symcheck.kernel.polynomials import Poly
from symcheck.kernel.proofs import optimum_value
from symcheck.prover.core import (
    exploring,
    nearby,
)
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import Placed
from symcheck.prover.core.facts import Fact, by, discharged, generalised, logic
from symcheck.prover.core.likely_points import candidates, claimed_value, optima_in
from symcheck.prover.core.tactic import tactic
from symcheck.terms.shapes import ShapeError
from symcheck.terms.term import Term, replaced, substitute, var

MOST_POINTS = 40
_REACHED = {"norm1": "one_norm_reached", "norm_inf": "max_norm_reached"}


@tactic("likely points for the optimum")
def evaluate(ctx: Context, statement: Term, effort: int) -> None:
    """Try stationary points, eigenvectors and named values as the best point, since an optimum is proved by one."""
    for optimum in optima_in(statement):
        if not effort or Term("attained", optimum) in ctx.known or not ctx.is_worth_trying(optimum, effort):
            continue
        ctx.note_failure(optimum, effort)
        if _learn_best_direction(ctx, optimum):
            return
        # A lemma may name the point.
        exploring.explore(ctx, Term("attained", optimum), effort if effort > 1 else 0, signs=True)
        where = Term("arg" + optimum.op, *optimum.args, data=optimum.bound)
        for points in _feasible_points(ctx, optimum, where, statement, effort):
            if best := _by_claimed_value(ctx, optimum, Term("in", where, *points), statement, effort) or ctx.prove(
                Term("in", where, *points), effort
            ):
                ctx.learn(by("optimum", optimum_value(best.statement), best))
                break


def _learn_best_direction(ctx: Context, optimum: Term) -> bool:
    """Some optima are known to be reached though no formula says where. True if that is news, and needs a name."""
    if ("direction", optimum) in ctx.done:
        return False
    ctx.done.add(("direction", optimum))
    for name, values in _theorems_for(optimum):
        if fact := ctx.use(name, 1, **values):
            ctx.learn(fact)
            return True
    return False


def _theorems_for(optimum: Term) -> Iterator[tuple[str, dict[str, Term]]]:
    """A quadratic form has a best direction in each subspace, and an induced norm is reached."""
    x, inside = var(optimum.bound[0]), nearby.subterms(optimum.args[0])
    fixed = [term for term in inside if x.symbol not in term.free]
    for space in (fact.args[1] for fact in optimum.args[1:] if fact.op == "inside" and fact.args[0] is x):
        name = "best_direction" if optimum.op == "max" else "worst_direction"
        yield from ((name, {"S": matrix, "N": space}) for matrix in fixed if matrix.shape == space.shape)
    for norm in (term for term in inside if term.op in _REACHED and term.args[0].op == "mul"):
        matrix, vector = norm.args[0].args
        if vector is x and matrix in fixed:
            yield _REACHED[norm.op], {"A": matrix}


def _by_claimed_value(ctx: Context, optimum: Term, best: Term, statement: Term, effort: int) -> Fact | None:
    """The claimed value is often a simpler bound to prove than the objective at the point."""
    if (value := claimed_value(optimum, statement)) is None:
        return None
    feasible, nowhere_better = optimal(best.args[0], best.args[1:]).args
    constraints, order = nowhere_better.args[0].args
    reached = ctx.prove(replaced(statement, {optimum: order.args[1]}), effort)
    ctx.search.points += best.args[1:]
    child = ctx.about(nowhere_better.bound).assuming(constraints)
    bound = reached and child.prove(Term(order.op, order.args[0], value), effort)
    if not reached or not bound or not (possible := ctx.prove(feasible, effort)):
        return None
    ctx.learn(reached)
    sign = (1 if order.op == "le" else -1) * (1 if value is statement.args[1] else -1)
    piece = child.piece(bound)
    step = child.algebra.step(
        order, [Placed(child.algebra.of_fact(reached), Poly.number(sign))], piece.term, piece.facts
    )
    return logic(best, possible, generalised(nowhere_better.bound, discharged(constraints, step)))


def _feasible_points(
    ctx: Context, optimum: Term, where: Term, statement: Term, effort: int
) -> Iterator[tuple[Term, ...]]:
    """Those that give the claimed value, if the statement claims one, or else the first few."""
    claims_value = statement.op == "eq" and sum(node.op in ("max", "min") for node in statement.walk()) == 1
    choices = [
        islice(candidates(ctx, optimum, symbol, statement), MOST_POINTS // len(optimum.bound) ** 2)
        for symbol in optimum.bound
    ]
    left, seen = 3 + effort, set()
    for values in _combinations(choices, _in_turn(ctx, optimum, statement)):
        if (key := tuple(nearby.value_key(ctx, value) for value in values)) in seen:
            continue
        seen.add(key)
        try:
            feasible, value = (
                optimal(where, values).args[0],
                substitute(optimum.args[0], dict(zip(optimum.bound, values, strict=True))),
            )
        except ShapeError:
            continue
        wanted = Term("and", feasible, replaced(statement, {optimum: value})) if claims_value else feasible
        if ctx.prove(wanted, effort):
            yield values
            if not (left := left - 1):
                return


def _in_turn(ctx: Context, optimum: Term, statement: Term) -> Iterator[tuple[Term, ...]]:
    """Of two variables, guess one that has properties, and seek the best value of the other for that guess."""
    for guessed, other in permutations(optimum.bound, 2) if len(optimum.bound) == 2 else ():
        for value in islice(candidates(ctx, optimum, guessed, statement), 2) if guessed.properties else ():
            rest = Term(optimum.op, *(substitute(arg, {guessed: value}) for arg in optimum.args), data=(other,))
            for best in islice(candidates(ctx, rest, other, statement), 2):
                yield (value, best) if guessed is optimum.bound[0] else (best, value)


def _combinations(choices: Sequence[Iterator[Term]], in_turn: Iterator[tuple[Term, ...]]) -> Iterator[tuple[Term, ...]]:
    """The first guesses go together before the rest are made, as making them takes work."""
    if len(choices) == 1:
        yield from zip(*choices, strict=True)
        return
    firsts = [list(islice(guesses, 1)) for guesses in choices]
    yield from product(*firsts)
    yield from in_turn
    yield from product(*(chain(first, rest) for first, rest in zip(firsts, choices, strict=True)))
