"""Proving that a scalar is positive, nonnegative or nonzero, or that a matrix is positive semidefinite."""

from __future__ import annotations

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import FALSE
from symcheck.kernel.polynomials import Poly
from symcheck.kernel.proofs import POSITIVE, gap
from symcheck.search.prover import (
    cases,
    columns,
    denominators,
    evident,
    exploring,
    goals,
    pieces,
    pointwise,
    preparing,
    scenes,
    squares,
)
from symcheck.search.prover.context import Context, Piece
from symcheck.search.prover.factoring import factorised
from symcheck.search.prover.facts import Fact, logic
from symcheck.search.prover.matching import view
from symcheck.search.prover.spelling import term_of
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term

RADICALS = ("sqrtm", "norm", "root")


def _wanted(statement: Term) -> tuple[bool, Term]:
    found = gap(statement)
    assert found
    return found[0] == POSITIVE, found[1]


def conclude(ctx: Context, statement: Term, piece: Piece | None) -> Fact | None:
    """The statement, if its gap is this piece by the rules as they stand."""
    strict, term = _wanted(statement)
    if piece is None or (strict and piece.level < POSITIVE):
        return None
    record = denominators.zero(ctx, ctx.nf(term) - piece.poly)
    return None if record is None else ctx.algebra.step(statement, record, piece.term, piece.facts)


def _linear(ctx: Context, written: Poly, strict: bool, power: int) -> Piece | None:
    """A sum of pieces that equals the polynomial by the rules."""
    poly = ctx.rewriter.normal(written)
    if not poly.terms and not strict:
        return pieces.times(ctx, pieces.constant(0), pieces.unit_matrix(ctx, poly.shape[0]))
    return columns.Columns(ctx, written, power, strict).solve()


def combination(ctx: Context, statement: Term, power: int) -> Fact | None:
    """The statement by a linear programme, with its denominators and without."""
    strict, term = _wanted(statement)
    poly = ctx.nf(term)
    if fact := conclude(ctx, statement, _linear(ctx, poly, strict, power)):
        return fact
    left = denominators.cleared(ctx, poly)
    if left.scalars and (outside := pieces.monomial_sign(ctx, left.scalars, strict)):
        inside = _linear(ctx, left.numerator.times(outside[0]), strict, power)
        return inside and conclude(ctx, statement, pieces.times(ctx, outside[1], inside))
    return None


def cancel_factors(ctx: Context) -> None:
    """Divide the known inequalities by those of their factors whose sign is known."""
    for piece in list(ctx.signs):
        poly = ctx.rewriter.normal(piece.poly)
        if not 1 < len(poly.terms) <= 12 or ("divided", poly) in ctx.done:
            continue
        ctx.done.add(("divided", poly))
        content, parts = factorised(poly)
        for part, _ in parts if len(parts) > 1 else ():
            known = pieces.signed(ctx, part, 0) if part.shape == SCALAR and len(part.terms) <= 3 else None
            if known and known[1].level == POSITIVE and ctx.may_divide_by(known[1].term):
                rest = products.product(ctx.nf, *(functions.raised(ctx.nf, p, n - (p is part)) for p, n in parts))
                wanted = pieces.relation(rest.times(content * known[0]), piece.level == POSITIVE)
                if fact := conclude(ctx, wanted, pieces.times(ctx, pieces.reciprocal(ctx, known[1]), piece)):
                    ctx.learn(fact)
                break


def prove_sign(ctx: Context, statement: Term, power: int) -> Fact | None:
    strict, term = _wanted(statement)
    poly = ctx.nf(term)
    if poly.shape == SCALAR and (value := poly.constant) is not None:
        return conclude(ctx, statement, pieces.constant(value)) if value >= 0 else None
    if poly.shape != SCALAR and not goals.prove(ctx, goals.vanishes(term.T - term), power):
        return None
    for stage, _ in enumerate(preparing.prepare(ctx, statement, poly, power, with_signs=True)):
        if fact := ctx.known.get(statement) or combination(ctx, statement, min(stage, power)):
            return fact
        if not stage:
            if fact := conclude(ctx, statement, evident.structural(ctx, term, 0, strict)):
                return fact
            if power and cases.integer_test(ctx, poly):
                return None
            if power:
                evident.learn_evident_signs(ctx, statement)
                if fact := _by_pythagoras(ctx, statement):
                    return fact
                if _compares_radicals(poly) and (
                    fact := conclude(ctx, statement, _by_radicals(ctx, poly, strict, power))
                ):
                    return fact
    if strict and (weak := _nonzero_and_nonnegative(ctx, statement, power)):
        return weak
    if not power:
        return None
    ctx.search.tried["sums of squares and of products of the known inequalities"] = None
    if fact := combination(ctx, statement, power):
        return fact
    left = denominators.cleared(ctx, poly)
    outside = pieces.monomial_sign(ctx, left.scalars, strict)
    if outside is None:  # a denominator of unknown sign: take it squared
        odd = [atom for atom, exponent in left.scalars if not pieces.monomial_sign(ctx, ((atom, exponent),))]
        divisors = [atom.args[0] if atom.op == "pinv" else Poly.of(atom) for atom in odd]
        numerator = products.product(ctx.nf, *divisors, left.numerator)
        scalars = products.product(
            ctx.nf, products.scalar(left.scalars), *(functions.pinv(ctx.nf, x) for x in divisors)
        )
        outside = pieces.monomial_sign(ctx, next(iter(scalars.terms))[0], strict)
    else:
        numerator = left.numerator
    if outside is None:
        return None
    numerator = ctx.rewriter.normal(numerator.times(outside[0]))
    if not strict and (fact := pointwise.prove_sum(ctx, statement, left._replace(numerator=numerator), power)):
        return fact
    for method in (
        _by_factors,
        squares.as_gram_matrix,
        squares.without_inverse,
        _by_radicals,
        squares.completed,
        _by_multiplier,
    ):
        if (inside := method(ctx, numerator, strict, power)) and (
            fact := conclude(ctx, statement, pieces.times(ctx, outside[1], inside))
        ):
            return fact
    return conclude(ctx, statement, evident.structural(ctx, term, power, strict))


def _by_pythagoras(ctx: Context, statement: Term) -> Fact | None:
    """At a least-squares solution, the gap between two squared norms is the squared norm of the difference."""
    inside = [view(term).args[0] for term in scenes.subterms(statement) if view(term).op == "norm"]
    if len(inside) != 2 or inside[0].shape != inside[1].shape or _wanted(statement)[0]:
        return None
    exploring.explore(ctx, statement, 0, signs=False)
    square = pieces.traced(ctx, pieces.sandwich(ctx, None, ctx.nf(inside[0] - inside[1])))
    return conclude(ctx, statement, square) if square.poly.shape == _wanted(statement)[1].shape else None


def _compares_radicals(poly: Poly) -> bool:
    return len(poly.terms) == 2 and all(any(atom.op in RADICALS for atom, _ in scalars) for scalars, _ in poly.terms)


def _nonzero_and_nonnegative(ctx: Context, statement: Term, power: int) -> Fact | None:
    if statement is FALSE or (not power and not ctx.nonzeros):
        return None
    weak = goals.prove(ctx, Term("le" if statement.op == "lt" else "ge", *statement.args), power)
    differ = weak and goals.prove(ctx, Term("ne", *statement.args), power)
    return weak and differ and logic(statement, weak, differ)


def _by_factors(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    content, parts = factorised(poly)
    if len(parts) == 1 and parts[0][1] == 1:
        return None
    sign, found, unknown = (1 if content > 0 else -1), [pieces.constant(max(content, -content))], []
    for part, count in parts:
        if count % 2 == 0 and not strict:
            found.append(pieces.sandwich(ctx, None, functions.raised(ctx.nf, part, count // 2)))
        elif part.shape == SCALAR and (known := pieces.signed(ctx, part, power - 1)):
            sign *= known[0] ** count
            found += [known[1]] * count
        else:
            unknown.append(functions.raised(ctx.nf, part, count))
    if len(unknown) == len(parts) or (sign < 0 and not unknown):
        return None
    rest = pieces.shown(ctx, products.product(ctx.nf, *unknown).times(sign), power, strict)
    return rest and pieces.times(ctx, *found, rest)


def _by_radicals(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """Compare the squares of two parts."""
    radicals = [atom for atom in dict.fromkeys(poly.atoms()) if atom.op in RADICALS and atom.shape == SCALAR]
    linear = power > 1 and len(poly.terms) <= 3 and not ctx.depth["squared"]
    if poly.shape != SCALAR or not (radicals or linear) or ctx.depth["squared"] > 2:
        return None
    parts = [Poly(SCALAR, {m: c for m, c in poly.terms.items() if c > 0})]
    for atom in sorted(radicals or poly.atoms(), key=ctx.rewriter.order.weight, reverse=True)[:2]:
        holding = Poly(SCALAR, {m: c for m, c in poly.terms.items() if atom in dict(m[0])})
        parts += [holding, poly - holding]
    if len(radicals) == 1:  # squaring must get rid of it
        del parts[0]
    with ctx.using("squared"):
        for large in dict.fromkeys(parts):
            if large.terms and large != poly and pieces.shown(ctx, large, power - 1):
                name = "smaller_square" if strict else "no_larger_square"
                if fact := ctx.use(name, power - (not radicals), a=term_of(large - poly), b=term_of(large)):
                    return ctx.piece(fact)
    return None


def _by_multiplier(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """Some positive multiple of the goal may be a plain sum."""
    if power < 2:
        return None
    positive = [piece for piece in ctx.signs if piece.level == POSITIVE and not piece.poly.free.isdisjoint(poly.free)]
    for piece in positive[:8]:
        if piece.poly.constant is None:
            product = ctx.rewriter.normal(products.multiply(ctx.nf, piece.poly, poly))
            if (inside := _linear(ctx, product, strict, 1)) and ctx.may_divide_by(piece.term):
                return pieces.times(ctx, pieces.reciprocal(ctx, piece), inside)
    return None
