"""Proving that a scalar is positive, nonnegative or nonzero, or that a matrix is positive semidefinite."""

from __future__ import annotations

from collections.abc import Hashable
from fractions import Fraction

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import FALSE, definition
from symcheck.kernel.polynomials import Number, Poly
from symcheck.kernel.proofs import POSITIVE, gap
from symcheck.search.prover import columns, exploring, goals, identities, pieces, pointwise, squares
from symcheck.search.prover.context import Context, Piece, for_each
from symcheck.search.prover.equations import Placed
from symcheck.search.prover.facts import Fact, assumed, by, discharged, logic
from symcheck.search.prover.factoring import factorised
from symcheck.search.prover.matching import factors, transposed, view
from symcheck.search.prover.pieces import relation, shown, signed, times
from symcheck.search.prover.simplex import solve
from symcheck.search.prover.spelling import multiplied, term_of
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number, substitute, var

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
    record = identities.zero(ctx, ctx.nf(term) - piece.poly)
    return None if record is None else ctx.algebra.step(statement, record, piece.term, piece.facts)


def _linear(ctx: Context, written: Poly, strict: bool, power: int) -> Piece | None:
    """A sum of pieces that equals the polynomial by the rules."""
    poly = ctx.rewriter.normal(written)
    if not poly.terms and not strict:
        return times(ctx, pieces.constant(0), pieces.unit_matrix(ctx, poly.shape[0]))
    return columns.Columns(ctx, written, power, strict).solve()


def combination(ctx: Context, statement: Term, power: int) -> Fact | None:
    """The statement by a linear programme, with its denominators and without."""
    strict, term = _wanted(statement)
    poly = ctx.nf(term)
    if fact := conclude(ctx, statement, _linear(ctx, poly, strict, power)):
        return fact
    left = identities.cleared(ctx, poly)
    if left.scalars and (outside := pieces.monomial_sign(ctx, left.scalars, strict)):
        inside = _linear(ctx, left.numerator.times(outside[0]), strict, power)
        return inside and conclude(ctx, statement, times(ctx, outside[1], inside))
    return None


def structural(ctx: Context, term: Term, power: int, strict: bool = False) -> Piece | None:
    """A piece equal to the term, following the way in which it is written."""
    plain = view(term)

    def part(inner: Term) -> Piece | None:
        return structural(ctx, inner, power, strict) or shown(ctx, ctx.nf(inner), power, strict) or (shown(ctx, ctx.nf(inner), power) if strict else None)

    if plain.op == "sub" and not ctx.nf(plain.args[1]).terms:
        return structural(ctx, plain.args[0], power, strict)
    if plain.op == "add":
        a = part(plain.args[0])
        return a and (b := part(plain.args[1])) and pieces.plus([a, b])
    if plain.op == "tr":
        return (inner := structural(ctx, plain.args[0], power)) and pieces.traced(ctx, inner)
    if plain.op in ("sum", "E"):
        return _accumulated(ctx, plain, power)
    if plain.op in ("count", "cov", "corr", "diag") and (meaning := definition(plain)):
        return structural(ctx, meaning, power)
    if plain.op == "pow" and (size := plain.args[1].size) and size.constant and size.constant % 2 == 0 and plain.shape == SCALAR:
        return pieces.sandwich(ctx, None, ctx.nf(Term("pow", plain.args[0], number(size.constant // 2))))
    if plain.op != "mul":
        return None
    value, scalars, chain = factors(plain)
    parts, single = [pieces.constant(abs(value))], []  # type: tuple[list[Piece], list[Term]]
    for scalar in scalars:
        if scalar in single and not strict:
            single.remove(scalar)
            parts.append(pieces.sandwich(ctx, None, ctx.nf(scalar)))
        else:
            single.append(scalar)
    half = 0
    while half < len(chain) // 2 and ctx.nf(transposed(chain[half])) == ctx.nf(chain[-1 - half]):
        half += 1
    if value < 0 or (chain and not half and len(chain) > 1):
        return None
    middle = chain[half : len(chain) - half]
    for inner in single + [multiplied(middle)] * bool(middle):
        if not (found := part(inner)):
            return None
        parts.append(found)
    if half:
        parts.append(pieces.sandwich(ctx, parts.pop() if middle else None, ctx.nf(multiplied(chain[-half:]))))
    return times(ctx, *parts)


def _accumulated(ctx: Context, total: Term, power: int) -> Piece | None:
    body = total.args[0]
    if body.shape[0] is not body.shape[1]:
        return None
    if total.op == "E":
        fact = goals.prove(ctx, Term("is", body, data="psd"), power)
        return fact and ctx.piece(pointwise.summed(by("generalise", Term("surely", fact.statement), fact)))
    index = ctx.search.index()
    each = Term("is", substitute(body, {total.data[0]: var(index)}), data="psd")
    fact = goals.prove(ctx.within(index, *total.args[1:]), each, power)
    return fact and ctx.piece(pointwise.summed(for_each(index, *total.args[1:], fact)))


def learn_evident_signs(ctx: Context, statement: Term, scalars: bool = True) -> None:
    """Sums of squares and their like in the goal and the hypotheses, whose signs the normal form would hide."""
    for term in (term for source in (statement, *ctx.subjects) for term in exploring.subterms(source)):
        plain = view(term)
        if plain.op == "pinv" and term.shape == SCALAR and view(plain.args[0]).op == "add" and ("evident", plain) not in ctx.done:
            ctx.done.add(("evident", plain))
            if fact := conclude(ctx, Term("gt", plain.args[0], number(0)), structural(ctx, plain.args[0], 0, strict=True)):
                ctx.learn(fact)
        compound = plain.op in ("sum", "E", "count", "cov") or (plain.op in ("mul", "pow") and not {"add", "sub"}.isdisjoint(plain.ops))
        if compound and term.shape[0] is term.shape[1] and (scalars or term.shape != SCALAR) and ("evident", plain) not in ctx.done:
            ctx.done.add(("evident", plain))
            if (piece := structural(ctx, term, 0)) and 1 < len(piece.poly.terms) + (plain.op != "mul") <= 40:
                if fact := conclude(ctx, Term("is", term, data="psd"), piece):
                    ctx.learn(fact)


def cancel_factors(ctx: Context) -> None:
    """Divide the known inequalities by those of their factors whose sign is known."""
    for piece in list(ctx.signs):
        poly = ctx.rewriter.normal(piece.poly)
        if not 1 < len(poly.terms) <= 12 or ("divided", poly) in ctx.done:
            continue
        ctx.done.add(("divided", poly))
        content, parts = factorised(poly)
        for part, _ in parts if len(parts) > 1 else ():
            known = signed(ctx, part, 0) if part.shape == SCALAR and len(part.terms) <= 3 else None
            if known and known[1].level == POSITIVE and (quotient := ctx.use("quotient", x=known[1].term)):
                ctx.learn(quotient)
                rest = products.product(ctx.nf, *(functions.raised(ctx.nf, p, n - (p is part)) for p, n in parts))
                wanted = relation(rest.times(content * known[0]), piece.level == POSITIVE)
                if fact := conclude(ctx, wanted, times(ctx, pieces.reciprocal(ctx, known[1]), piece)):
                    ctx.learn(fact)
                break


def prove_sign(ctx: Context, statement: Term, power: int) -> Fact | None:
    strict, term = _wanted(statement)
    poly = ctx.nf(term)
    if poly.shape == SCALAR and (value := poly.constant) is not None:
        return conclude(ctx, statement, pieces.constant(value)) if value >= 0 else None
    if poly.shape != SCALAR and not goals.prove(ctx, goals.vanishes(term.T - term), power):
        return None
    for stage, _ in enumerate(identities.prepare(ctx, statement, poly, power, with_signs=True)):
        if fact := ctx.known.get(statement) or combination(ctx, statement, min(stage, power)):
            return fact
        if not stage:
            if fact := conclude(ctx, statement, structural(ctx, term, 0, strict)):
                return fact
            if power and goals.integer_test(ctx, poly):
                return None
            if power:
                learn_evident_signs(ctx, statement)
                if fact := _by_pythagoras(ctx, statement):
                    return fact
                if _compares_radicals(poly) and (fact := conclude(ctx, statement, _by_radicals(ctx, poly, strict, power))):
                    return fact
    if strict and (weak := _nonzero_and_nonnegative(ctx, statement, power)):
        return weak
    if not power:
        return None
    ctx.search.tried["sums of squares and of products of the known inequalities"] = None
    if fact := combination(ctx, statement, power):
        return fact
    left = identities.cleared(ctx, poly)
    outside = pieces.monomial_sign(ctx, left.scalars, strict)
    if outside is None:  # a denominator of unknown sign: take it squared
        odd = [atom for atom, exponent in left.scalars if not pieces.monomial_sign(ctx, ((atom, exponent),))]
        divisors = [atom.args[0] if atom.op == "pinv" else Poly.of(atom) for atom in odd]
        numerator = products.product(ctx.nf, *divisors, left.numerator)
        scalars = products.product(ctx.nf, products.scalar(left.scalars), *(functions.pinv(ctx.nf, x) for x in divisors))
        outside = pieces.monomial_sign(ctx, next(iter(scalars.terms))[0], strict)
    else:
        numerator = left.numerator
    if outside is None:
        return None
    numerator = ctx.rewriter.normal(numerator.times(outside[0]))
    if not strict and (fact := pointwise.prove_sum(ctx, statement, left._replace(numerator=numerator), power)):
        return fact
    for method in (_by_factors, squares.as_gram_matrix, squares.without_inverse, _by_radicals, squares.completed, _by_multiplier):
        if (inside := method(ctx, numerator, strict, power)) and (fact := conclude(ctx, statement, times(ctx, outside[1], inside))):
            return fact
    return conclude(ctx, statement, structural(ctx, term, power, strict))


def _by_pythagoras(ctx: Context, statement: Term) -> Fact | None:
    """At a least-squares solution, the gap between two squared norms is the squared norm of the difference."""
    inside = [view(term).args[0] for term in exploring.subterms(statement) if view(term).op == "norm"]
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
    sign, found, unknown = (1 if content > 0 else -1), [pieces.constant(abs(content))], []
    for part, count in parts:
        if count % 2 == 0 and not strict:
            found.append(pieces.sandwich(ctx, None, functions.raised(ctx.nf, part, count // 2)))
        elif part.shape == SCALAR and (known := signed(ctx, part, power - 1)):
            sign *= known[0] ** count
            found += [known[1]] * count
        else:
            unknown.append(functions.raised(ctx.nf, part, count))
    if len(unknown) == len(parts) or (sign < 0 and not unknown):
        return None
    rest = shown(ctx, products.product(ctx.nf, *unknown).times(sign), power, strict)
    return rest and times(ctx, *found, rest)


def _by_radicals(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """Compare the squares of two parts."""
    radicals = [atom for atom in dict.fromkeys(poly.atoms()) if atom.op in RADICALS and atom.shape == SCALAR]
    linear = power > 1 and len(poly.terms) <= 3 and not ctx.memo.get("squared")
    if poly.shape != SCALAR or not (radicals or linear) or ctx.memo.get("squared", 0) > 2:
        return None
    parts = [Poly(SCALAR, {m: c for m, c in poly.terms.items() if c > 0})]
    for atom in sorted(radicals or poly.atoms(), key=ctx.rewriter.order.weight, reverse=True)[:2]:
        holding = Poly(SCALAR, {m: c for m, c in poly.terms.items() if atom in dict(m[0])})
        parts += [holding, poly - holding]
    if len(radicals) == 1:  # squaring must get rid of it
        del parts[0]
    ctx.memo["squared"] = ctx.memo.get("squared", 0) + 1
    try:
        for large in dict.fromkeys(parts):
            if large.terms and large != poly and shown(ctx, large, power - 1):
                name = "smaller_square" if strict else "no_larger_square"
                if fact := ctx.use(name, power - (not radicals), a=term_of(large - poly), b=term_of(large)):
                    return ctx.piece(fact)
    finally:
        ctx.memo["squared"] -= 1
    return None


def _by_multiplier(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """Some positive multiple of the goal may be a plain sum."""
    if power < 2:
        return None
    positive = [piece for piece in ctx.signs if piece.level == POSITIVE and not piece.poly.free.isdisjoint(poly.free)]
    for piece in positive[:8]:
        if piece.poly.constant is None:
            product = ctx.rewriter.normal(products.multiply(ctx.nf, piece.poly, poly))
            if (inside := _linear(ctx, product, strict, 1)) and (quotient := ctx.use("quotient", x=piece.term)):
                ctx.learn(quotient)
                return times(ctx, pieces.reciprocal(ctx, piece), inside)
    return None


def prove_nonzero(ctx: Context, statement: Term, power: int) -> Fact | None:
    a, b = statement.args
    poly, same = ctx.rewriter.normal(ctx.nf(a - b)), Term("eq", a, b)
    if not poly.terms:
        return None

    def refuted(by_factor: Poly, differ: Fact | None) -> Fact | None:
        """If it vanished, so would its product with this factor, which is what `differ` denies, or else 1."""
        other = Term("eq", *differ.statement.args) if differ else Term("eq", number(1), number(0))
        fact = identities.at_hand(ctx, other, Placed(ctx.algebra.of_fact(assumed(same)), by_factor))
        differ = differ or goals.prove(ctx, Term("ne", *other.args), 0)
        return fact and differ and logic(statement, discharged(same, fact), differ)

    def as_factor() -> Fact | None:
        for known, differ in ctx.nonzeros:
            factor = known.shape == poly.shape and squares.divided(ctx, *map(ctx.rewriter.normal, (known, poly)))
            if factor and (fact := refuted(factor, differ)):
                return fact
        return None

    if fact := as_factor():
        return fact
    if poly.shape == SCALAR:
        if poly.constant is None and ctx.rewriter.normal(products.multiply(ctx.nf, poly, inverse := functions.pinv(ctx.nf, poly))).constant == 1:
            return refuted(inverse, None)
        for op in ("gt", "lt"):
            if fact := goals.prove(ctx, Term(op, a, b), min(power, 1)):
                ctx.learn(fact)
                return logic(statement, fact)
        left = identities.cleared(ctx, poly)
        parts = [part for part, _ in factorised(left.numerator)[1]]
        if len(parts) > 1 or left.scalars or factorised(left.numerator)[1][0][1] > 1:
            quotients = [ctx.use("quotient", power, x=term_of(part)) for part in parts]
            if all(quotients):
                for quotient in filter(None, quotients):
                    ctx.learn(quotient)
                inverses = [functions.raised(ctx.nf, part, -count) for part, count in factorised(left.numerator)[1]]
                scale = Fraction(1) / factorised(left.numerator)[0]
                return refuted(products.product(ctx.nf, functions.pinv(ctx.nf, products.scalar(left.scalars)), *inverses).times(scale), None)
    if power:
        exploring.explore(ctx, statement, power, signs=True)
        if fact := as_factor():
            return fact
    elif not any(not known.free.isdisjoint(poly.free) for known, _ in ctx.nonzeros):
        return None
    absurd = goals.contradiction(ctx.assuming(same), power) if ctx.memo.get("depth", 0) < 4 and _nesting(ctx) < 3 else None
    if absurd:
        return logic(statement, discharged(same, absurd))
    for op in ("gt", "lt") if power > 1 and poly.shape == SCALAR else ():
        if fact := goals.prove(ctx, Term(op, a, b), power):
            return logic(statement, fact)
    return None


def _nesting(ctx: Context) -> int:
    return sum(subject.op == "eq" for subject in ctx.subjects[len(_root(ctx).subjects) :])


def _root(ctx: Context) -> Context:
    return _root(ctx.parent) if ctx.parent else ctx


