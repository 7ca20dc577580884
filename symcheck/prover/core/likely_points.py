"""Guessing where an optimum lies. A guess costs nothing but time, since the point must then be proved best."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.kernel import products
from symcheck.kernel.definitions import ALL
from symcheck.kernel.polynomials import Poly, Unsupported, nested
from symcheck.prover.core import (
    denominators,
    exploring,
    nearby,
    quadratics,
    witnesses,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.matching import factors, view
from symcheck.terms.arithmetic import vanishes
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, substitute, var


def optima_in(statement: Term) -> list[Term]:
    return [node for node in statement.walk() if node.op in ("max", "min") and node.free <= statement.free]


def claimed_value(optimum: Term, statement: Term) -> Term | None:
    for side, other in (statement.args, statement.args[::-1]) if statement.op == "eq" else ():
        if view(side) is optimum and not optima_in(other):
            return other
    return None


def candidates(ctx: Context, optimum: Term, symbol: Symbol, statement: Term) -> Iterator[Term]:
    hints = [
        point for point in ctx.search.points if point.shape == symbol.shape and point.free.isdisjoint(optimum.bound)
    ]
    yield from (var(name) for name in reversed(ctx.witnesses) if name.shape == symbol.shape)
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
        for fact in map(view, optimum.args[1:])
        if fact.op in ("eq", "le") and fact.args[0].shape == SCALAR and symbol in fact.args[0].free
    ]
    levels += [
        Term("eq", *fact.args[::-1])
        for fact in optimum.args[1:]
        if fact.op == "eq" and fact.args[0].shape == SCALAR and symbol not in fact.args[0].free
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
    if (value := claimed_value(optimum, statement)) is not None and any(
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
    yield from _truncations(optimum, symbol, inside)
    yield from _polar_factors(symbol, statement)
    for form in forms_in_x:
        yield from _constrained_centres(ctx, optimum, symbol, form)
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
    if "subspace" in symbol.properties:
        yield from _eigenspaces(optimum, symbol, statement)
    for term in outside:
        if term.op == "pair_eigval":
            yield Term("pair_eigvec", *term.args)
        if term.op == "sqrtm" and len(chain := factors(term.args[0]).chain) == 2:  # the polar factor
            yield chain[1] * Term("pinv", term)
        if term.op in ("singval", "norm2"):
            yield from _singular_vectors(term, is_right=symbol is optimum.bound[-1])
    yield from vectors
    maps = [term for term in dict.fromkeys([*outside, *inside]) if term.shape[0] is rows and symbol not in term.free]
    plain = [term for term in maps if term.shape == symbol.shape and term.free.isdisjoint(optimum.bound)]
    yield from plain
    for matrix in maps:
        if matrix.shape[1] is not ONE and view(matrix).op in ("pinv", "var", "sqrtm"):
            yield from (matrix * vector for vector in [*vectors[:2], *plain[:2]] if matrix.shape[1] is vector.shape[0])
    yield from (-vector for vector in plain)
    yield Term("zeros", integer(rows), integer(columns))
    yield from (var(other) for other in sorted(ctx.symbols) if other.name == symbol.name and other.is_single)


def _eigenspaces(optimum: Term, symbol: Symbol, statement: Term) -> Iterator[Term]:
    """Of each dimension that is asked for, those of the first and of the last eigenvectors."""
    size = symbol.shape[0]
    counts = [side.size for fact in optimum.args[1:] if "dim" in fact.ops for side in fact.args if side.size]
    spectra = (view(node) for node in statement.walk() if node.op in ("eigval", "singval"))
    matrices = [node.args[0] for value in spectra for node in value.walk() if node.op == "eigval"]
    for matrix in dict.fromkeys(matrices):
        for count in counts if matrix.shape == symbol.shape else ():
            first, others = (Term("eigvecs", matrix, integer(many)) for many in (count, size - count))
            spaces = [first * first.T, identity(size) - others * others.T]
            yield from spaces if optimum.op == "max" else reversed(spaces)


def _singular_vectors(value: Term, is_right: bool) -> Iterator[Term]:
    """Those of a singular value. Of a whitened matrix `P A Q`, they are first taken back through P and Q."""
    matrix, place = value.args[0], value.args[1] if value.op == "singval" else number(1)
    left, right = Term("leftvec", matrix, place), Term("rightvec", matrix, place)
    if len(chain := factors(matrix).chain) > 2:
        yield chain[-1] * right if is_right else chain[0].T * left
    yield from (right, left) if is_right else (left, right)


def _truncations(optimum: Term, symbol: Symbol, inside: list[Term]) -> Iterator[Term]:
    """Under a bound on the rank, each matrix in the objective cut down to its leading components."""
    for constraint in map(view, optimum.args[1:]):
        if (most := _most_rank(constraint, symbol)) is None:
            continue
        for matrix in inside:
            if matrix.shape == symbol.shape and symbol not in matrix.free:
                leading = Term("part", Term("eigvecs", matrix.T * matrix), ALL, Term("span", number(1), integer(most)))
                yield matrix * (leading * leading.T)


def _most_rank(constraint: Term, symbol: Symbol) -> Size | None:
    if constraint.data == "singular" and constraint.args[0] is var(symbol):
        return symbol.shape[0] - 1
    if constraint.op not in ("le", "lt") or view(constraint.args[0]) is not Term("rank", var(symbol)):
        return None
    most = constraint.args[1].size
    return most - 1 if most is not None and constraint.op == "lt" else most


def _polar_factors(symbol: Symbol, statement: Term) -> Iterator[Term]:
    """For a rotation, the nearest one to each matrix whose singular values are spoken of."""
    for node in statement.walk() if "orthogonal" in symbol.properties else ():
        if node.op == "singval" and node.args[0].shape == symbol.shape and node.args[0].free <= statement.free:
            nearest = Term("leftvecs", node.args[0]) * Term("rightvecs", node.args[0]).T
            yield from (nearest, nearest.T)


def _constrained_centres(ctx: Context, optimum: Term, symbol: Symbol, form: quadratics.Quadratic) -> Iterator[Term]:
    """Lagrange's point for a quadratic in a vector, under a linear equation."""
    for constraint in optimum.args[1:] if symbol.shape[1] is ONE and symbol.shape != SCALAR else ():
        if constraint.op != "eq" or constraint.args[0].shape[1] is not ONE:
            continue
        gap = constraint.args[0] - constraint.args[1]
        if slopes := witnesses.slope_of(ctx, gap, symbol):
            inverse = Term("pinv", term_of(form.Q))
            centre = -(inverse * term_of(form.b))
            multiplier = Term("pinv", slopes * inverse * slopes.T) * substitute(gap, {symbol: centre})
            yield centre - inverse * slopes.T * multiplier
