"""Finding where an optimum lies."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from symcheck.kernel import products
from symcheck.kernel.definitions import ALL, optimal
from symcheck.kernel.polynomials import Poly, Unsupported, nested
from symcheck.kernel.proofs import optimum_value
from symcheck.prover.core import (
    denominators,
    exploring,
    nearby,
    quadratics,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context, vanishes
from symcheck.prover.core.equations import Placed
from symcheck.prover.core.facts import Fact, by, discharged, generalised, logic
from symcheck.prover.core.matching import view
from symcheck.prover.core.tactic import tactic
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var

MOST_POINTS = 40


def optima_in(statement: Term) -> list[Term]:
    return [node for node in statement.walk() if node.op in ("max", "min") and node.free <= statement.free]


@tactic("likely points for the optimum")
def evaluate(ctx: Context, statement: Term, effort: int) -> None:
    """Try stationary points, eigenvectors and named values as the best point, since an optimum is proved by one."""
    for optimum in optima_in(statement):
        if not effort or Term("attained", optimum) in ctx.known or not ctx.is_worth_trying(optimum, effort):
            continue
        ctx.note_failure(optimum, effort)
        if effort > 1:  # a lemma may name the point
            exploring.explore(ctx, Term("attained", optimum), effort, signs=True)
        where = Term("arg" + optimum.op, *optimum.args, data=optimum.bound)
        for points in _feasible_points(ctx, optimum, where, statement, effort):
            if best := _by_claimed_value(ctx, optimum, Term("in", where, *points), statement, effort) or ctx.prove(
                Term("in", where, *points), effort
            ):
                ctx.learn(by("optimum", optimum_value(best.statement), best))
                break


def _claimed_value(optimum: Term, statement: Term) -> Term | None:
    for side, other in (statement.args, statement.args[::-1]) if statement.op == "eq" else ():
        if view(side) is optimum and not optima_in(other):
            return other
    return None


def _by_claimed_value(ctx: Context, optimum: Term, best: Term, statement: Term, effort: int) -> Fact | None:
    """The claimed value is often a simpler bound to prove than the objective at the point."""
    if (value := _claimed_value(optimum, statement)) is None:
        return None
    feasible, nowhere_better = optimal(best.args[0], best.args[1:]).args
    constraints, order = nowhere_better.args[0].args
    reached = ctx.prove(_replaced(statement, optimum, order.args[1]), effort)
    ctx.search.points += best.args[1:]
    child = ctx.about(nowhere_better.bound).assuming(constraints)
    bound = reached and child.prove(Term(order.op, order.args[0], value), effort)
    if not reached or not bound or not (possible := ctx.prove(feasible, effort)):
        return None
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
        islice(_candidates(ctx, optimum, symbol, statement), MOST_POINTS // len(optimum.bound) ** 2)
        for symbol in optimum.bound
    ]
    left, seen = 3 + effort, set()
    for values in zip(*choices, strict=False) if len(choices) == 1 else product(*choices):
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
        wanted = Term("and", feasible, _replaced(statement, optimum, value)) if claims_value else feasible
        if ctx.prove(wanted, effort):
            yield values
            if not (left := left - 1):
                return


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return (
        new
        if term is old
        else term.with_args(_replaced(arg, old, new) for arg in term.args)
        if old.op in term.ops
        else term
    )


def _candidates(ctx: Context, optimum: Term, symbol: Symbol, statement: Term) -> Iterator[Term]:
    hints = [
        point for point in ctx.search.points if point.shape == symbol.shape and point.free.isdisjoint(optimum.bound)
    ]
    yield from reversed(hints)
    try:
        directions = [
            x
            for x in _directions(ctx, optimum, symbol, statement)
            if x.shape == symbol.shape and x.free.isdisjoint(optimum.bound)
        ]
    except (Unsupported, ShapeError):
        return
    levels = [
        fact
        for fact in optimum.args[1:]
        if fact.op in ("eq", "le") and fact.args[0].shape == SCALAR and symbol in fact.args[0].free
    ]
    if "unit" in symbol.properties:
        levels.append(Term("eq", var(symbol).T * var(symbol), number(1)))
    for direction in dict.fromkeys(directions):
        yield direction
        for level in levels if symbol.shape[1] is ONE else ():  # stretch it to meet a quadratic constraint
            size, wanted = substitute(level.args[0], {symbol: direction}), level.args[1]
            if symbol not in wanted.free and ctx.nf(wanted).terms and not ctx.prove(Term("eq", size, wanted), 1):
                exploring.explore(ctx, vanishes(size), 1, signs=False)
                size = term_of(ctx.rewriter.normal(ctx.nf(size)))
                twice = substitute(level.args[0], {symbol: number(2) * direction}) - number(2) * substitute(
                    level.args[0], {symbol: direction}
                )
                yield (Term("sqrt", wanted / size) if ctx.nf(twice).terms else wanted / size) * direction


def _directions(ctx: Context, optimum: Term, symbol: Symbol, statement: Term) -> Iterator[Term]:
    """Stationary points, and the eigenvectors of the matrices in sight."""
    nf, (rows, columns) = ctx.nf, symbol.shape
    inside = [term for source in optimum.args for term in nearby.subterms(source)]
    outside = list(nearby.subterms(statement))
    objective = nf(optimum.args[0])
    forms = [
        objective,
        *(atom.args[0] for atom in objective.atoms() if atom.op == "sqrtm"),
        *(products.multiply(nf, *[Poly.of(atom)] * 2) for atom in objective.atoms() if atom.op == "norm"),
    ]
    if (value := _claimed_value(optimum, statement)) is not None and any(
        atom.op == "pinv" for atom in objective.atoms()
    ):
        child = ctx.about(optimum.bound).assuming(Term("and", *optimum.args[1:]))
        exploring.explore(child, Term("eq", optimum.args[0], value), 1, signs=False)
        forms.append(denominators.cleared(child, objective - nf(value)).numerator)  # it has a double root at the point
    x = next(nf(var(symbol)).atoms())
    forms_in_x = [
        form
        for poly in forms
        if len(nf(var(symbol)).terms) == 1 and (form := quadratics.quadratic(ctx, ctx.rewriter.normal(poly), x))
    ]
    for form in forms_in_x:
        if form.b.terms:
            yield from map(term_of, quadratics.centres(ctx, form))
    spectra = [
        atom
        for term in outside
        if view(term).op != optimum.op
        for atom in nested(nf(term).atoms())
        if atom.op == "eigval"
    ]
    named = [
        (term_of(atom.args[0]), integer(atom.args[1])) for atom in dict.fromkeys(spectra) if nearby.is_closed(atom)
    ]
    matrices = [term_of(atom.args[0]) for atom in spectra if nearby.is_closed(atom.args[0])]
    matrices += [
        term
        for term in inside
        if term.op in ("var", "def") and term.shape == (rows, rows) != SCALAR and symbol not in term.free
    ]
    matrices += [
        term_of(form.Q) for form in forms_in_x if form.Q.constant is None and "eigval" not in term_of(form.Q).ops
    ]
    ends = [number(1), integer(rows)] if optimum.op == "max" else [integer(rows), number(1)]
    spans = [Term("span", number(1), integer(columns)), Term("span", integer(rows - columns + 1), integer(rows))]
    vectors = [Term("eigvec", matrix, index) for matrix, index in named]
    for matrix in dict.fromkeys(matrices):
        if matrix.shape[0] is rows:
            vectors += (
                [Term("eigvec", matrix, end) for end in ends]
                if columns is ONE
                else [Term("part", Term("eigvecs", matrix), ALL, span) for span in spans]
            )
    for term in outside:
        if term.op in ("singval", "norm2"):
            yield from (
                Term(op, term.args[0], term.args[1] if term.op == "singval" else number(1))
                for op in (("rightvec", "leftvec") if symbol is optimum.bound[-1] else ("leftvec", "rightvec"))
            )
    yield from vectors
    maps = [term for term in dict.fromkeys([*outside, *inside]) if term.shape[0] is rows and symbol not in term.free]
    plain = [term for term in maps if term.shape == symbol.shape and term.free.isdisjoint(optimum.bound)]
    yield from plain
    for matrix in maps:
        if matrix.shape[1] is not ONE and view(matrix).op in ("pinv", "var", "sqrtm"):
            yield from (matrix * vector for vector in [*vectors[:2], *plain[:2]] if matrix.shape[1] is vector.shape[0])
    yield from (-vector for vector in plain)
    yield Term("zeros", integer(rows), integer(columns))
    yield from (var(other) for other in sorted(ctx.symbols) if other.name == symbol.name and not other.is_family)
