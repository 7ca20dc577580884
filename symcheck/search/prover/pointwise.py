"""Reasoning about sums and diagonal matrices one index at a time."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from symcheck.kernel import products, sums
from symcheck.kernel.definitions import integer_gap, unit
from symcheck.kernel.polynomials import Atom, Monomial, Poly, merge, nested
from symcheck.kernel.proofs import accumulated, gap
from symcheck.search.prover import denominators, exploring, goals, pieces, scenes, signs
from symcheck.search.prover.context import Context, for_each
from symcheck.search.prover.equations import Placed
from symcheck.search.prover.facts import Fact, by
from symcheck.search.prover.rewriting import inverted, quotient
from symcheck.search.prover.spelling import term_of
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var


def summed(general: Fact) -> Fact:
    return by("accumulate", accumulated(general.statement), general)


def _term_at(child: Context, atom: Atom, j: Size) -> Poly:
    """What the atom is the sum of, over its first index."""
    nf = child.nf
    if atom.op == "diag":
        e = products.basis(nf, atom.shape[0], j)
        return products.product(nf, sums.at(nf, atom, j), e, products.transpose(nf, e))
    body, indices = sums.opened(nf, atom, [])
    return sums.over(nf, sums.rename(nf, body, {indices[0]: j}), indices[1:])


def _length(atom: Atom) -> Size:
    return sums.extent(atom.args[1])


def simplify(ctx: Context, poly: Poly, power: int) -> None:
    """Rewrite inside the sums and diagonal matrices of the polynomial."""
    for _ in range(3):
        version = ctx.rewriter.version
        for atom in dict.fromkeys(nested(ctx.rewriter.normal(poly).atoms())):
            plain = atom.op == "diag" and len(list(nested(atom.args[0].atoms()))) == 1
            promising = atom.op in ("sum", "diag") and scenes.is_closed(atom) and (ctx.generals or not plain)
            if promising and goals.is_worth_trying(ctx, ("inside", atom), power):
                goals.note_failure(ctx, ("inside", atom), power)
                _simplify(ctx, atom, power)
        if version == ctx.rewriter.version:
            return


def _simplify(ctx: Context, atom: Atom, power: int) -> None:
    index, last = ctx.search.index(), integer(_length(atom))
    child = ctx.within(index, number(1), last)
    child.depth["exploring"] = ctx.depth["exploring"] + 1
    body = _term_at(child, atom, Size.of(index))
    exploring.explore(child, goals.vanishes(term_of(body)), power, signs=False)
    if len(child.indices) < 6:
        simplify(child, body, power)
    simpler, record = child.rewriter.reduce(body)
    if record:
        fact = child.algebra.step(Term("eq", term_of(body), term_of(simpler)), record)
        ctx.learn(summed(for_each(index, number(1), last, fact)))


def collect(ctx: Context) -> None:
    """Turn each hypothesis that is an equation for every index into one equation between matrices."""
    for statement in list(ctx.known):
        if statement.op == "forall" and statement in ctx.subjects and ("collected", statement) not in ctx.done:
            ctx.done.add(("collected", statement))
            for diagonal in (False, True):
                if (term := _collected(ctx, statement, diagonal)) and (fact := vanishing(ctx, term, 1)):
                    ctx.learn(fact)
        elif statement.op == "surely" and ("collected", statement) not in ctx.done:
            ctx.done.add(("collected", statement))
            inner = statement.args[0]
            if gap(inner) or inner.op == "is":
                parts = [known for known in ctx.known if known.is_random and gap(known) and known.free <= inner.free]
                for part in parts:
                    ctx.learn(summed(by("generalise", Term("surely", part), ctx.known[part])))


def _collected(ctx: Context, statement: Term, diagonal: bool) -> Term | None:
    ranges: list[tuple[Symbol, Term, Term]] = []
    tests: list[Term] = []
    while statement.op in ("forall", "implies", "is") and statement.data != "psd":
        if statement.op == "forall":
            index = ctx.search.index()
            ranges.append((index, statement.args[1], statement.args[2]))
            statement = substitute(statement.args[0], {statement.data[0]: var(index)})
        elif statement.op == "implies" and integer_gap(statement.args[0]):
            tests.append(Term("indicator", statement.args[0]))
            statement = statement.args[1]
        elif statement.op == "is" and statement.data == "unit":
            statement = Term("eq", statement.args[0].T * statement.args[0], number(1))
        else:
            return None
    if statement.op != "eq" or statement.is_random:
        return None
    body = statement.args[0] - statement.args[1]
    body = body.T if body.shape[1] is not ONE else body
    columns = [unit(((last - first).size or ONE) + 1, var(j) - first + number(1)) for j, first, last in ranges]
    columns += columns * diagonal
    if body.shape[1] is not ONE or len(columns) + (body.shape != SCALAR) > 2:
        return None
    for test in tests:
        body = test * body
    body = body * columns[0].T if len(columns) == 1 else body * (columns[0] * columns[1].T)
    for index, first, last in reversed(ranges):
        body = Term("sum", body, first, last, data=(index,))
    return body


def vanishing(ctx: Context, term: Term, power: int) -> Fact | None:
    """That nested sums vanish, because each term does."""
    if term.op != "sum":
        return goals.prove(ctx, goals.vanishes(term), power)
    (index,), (body, first, last) = term.data, term.args
    inner = vanishing(ctx.within(index, first, last), body, power)
    return inner and summed(for_each(index, first, last, inner))


def vanishing_entries(ctx: Context, matrix: Term, power: int) -> Fact | None:
    """That a matrix vanishes, because each entry does."""

    def each(ctx: Context, inside: Term, side: int, close: Callable[[Context, Term], Fact | None]) -> Fact | None:
        size = inside.shape[side]
        if size is ONE:
            return close(ctx, inside)
        index, last = ctx.search.index(), integer(size)
        child, e = ctx.within(index, number(1), last), unit(size, var(index))
        if not (fact := close(child, inside * e if side else e.T * inside)):
            return None
        spread = child.algebra.congruence(fact, lambda part: part * e.T if side else e * part)
        return summed(for_each(index, number(1), last, spread))

    def column(ctx: Context, inside: Term) -> Fact | None:
        return each(ctx, inside, 0, lambda ctx, entry: goals.prove(ctx, goals.vanishes(entry), power))

    return each(ctx, matrix, 1, column)


def _opened(ctx: Context, child: Context, poly: Poly, size: Size, j: Size) -> Poly | None:
    """A polynomial whose sum over j is most of `poly`: its sums and diagonal matrices of that size, opened."""
    nf = child.nf
    e = products.basis(nf, size, j)
    projector = products.multiply(nf, e, products.transpose(nf, e))
    parts: list[Poly] = []
    frames: dict[Monomial, Poly] = {}
    rest: list[tuple[Monomial, Poly]] = []

    picked = (
        place
        for atom in nested(poly.atoms())
        if scenes.is_closed(atom) and atom.op == "shift"
        for place in scenes.places(atom)
    )
    singles = [sums.delta(nf, j - place) for place in dict.fromkeys(picked)]

    def is_open(atom: Atom) -> bool:
        return atom.op in ("sum", "diag") and _length(atom) is size

    def filled(letters: tuple[Atom, ...], place: int, middle: Poly, traced: bool) -> Poly:
        whole = products.product(nf, *map(Poly.of, letters[:place]), middle, *map(Poly.of, letters[place + 1 :]))
        return products.trace(nf, whole) if traced else whole

    for (scalars, word), factor in poly.terms.items():
        holders = [
            atom for atom, _ in scalars if is_open(atom) or (atom.op == "trace" and any(map(is_open, atom.args)))
        ]
        if any(map(is_open, word)):
            letters, outer, traced = word, products.scalar(scalars, factor), False
        elif holders:
            letters = holders[0].args if holders[0].op == "trace" else (holders[0],)
            outer, traced = Poly(poly.shape, {(merge(scalars, ((holders[0], -1),)), word): factor}), True
        else:
            rest.append(((scalars, word), Poly(poly.shape, {(scalars, word): factor})))
            continue
        place = next(i for i, letter in enumerate(letters) if is_open(letter))
        parts.append(products.multiply(nf, outer, filled(letters, place, _term_at(child, letters[place], j), traced)))
        if letters[place].op == "diag":  # other monomials may have the same frame round a plainer diagonal matrix
            tests = [
                sums.rename(nf, Poly.of(x), {letters[place].args[1]: j})
                for x in letters[place].args[0].atoms()
                if x.op == "atleast"
            ]
            for weight in [products.UNIT, *tests, *singles]:
                matrix = sums.diagonal(ctx.nf, size, [poly.free], partial(_moved, ctx, weight, j))
                whole = ctx.rewriter.normal(filled(letters, place, matrix, traced))
                if len(whole.terms) == 1:
                    ((monomial, c),) = whole.terms.items()
                    inside = products.multiply(nf, weight, filled(letters, place, projector, traced))
                    frames.setdefault(monomial, inside.times(1 / Fraction(c)))
    frames.update(
        {monomial: products.UNIT for monomial in nf.integer(size).terms if len(size.parts) == 1 and size.symbols}
    )
    if poly.shape == projector.shape or size.constant:
        frames.setdefault(
            ((), ()), projector if poly.shape == projector.shape else Poly.number(Fraction(1, size.constant or 1))
        )
    if not parts:
        return None
    for (scalars, word), alone in rest:
        fitting = [
            (own, frame)
            for (own, letters), frame in frames.items()
            if (not letters if frame.shape == SCALAR else letters == word and frame.shape == poly.shape)
            and quotient(scalars, own) is not None
        ]
        if fitting:
            own, frame = fitting[0]
            left = {(merge(scalars, inverted(own)), word if frame.shape == SCALAR else ()): alone.terms[scalars, word]}
            parts.append(products.multiply(nf, Poly(poly.shape if frame.shape == SCALAR else SCALAR, left), frame))
    return Poly.sum(poly.shape, parts)


def _moved(ctx: Context, weight: Poly, old: Size, new: Size) -> Poly:
    return sums.rename(ctx.nf, weight, dict.fromkeys(old.symbols, new))


def prove_sum(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    """An equation or inequality between sums, term by term."""
    poly = left.numerator
    holders = [
        x for atom in poly.atoms() for x in (atom.args if atom.op == "trace" else (atom,)) if x.op in ("sum", "diag")
    ]
    for size in dict.fromkeys(map(_length, holders)) if len(ctx.indices) < 6 else ():
        index, last = ctx.search.index(), integer(size)
        child = ctx.within(index, number(1), last)
        if (body := _opened(ctx, child, poly, size, Size.of(index))) is None:
            continue
        ctx.search.tried["comparing sums term by term"] = None
        if statement.op == "eq":
            if fact := goals.prove(child, goals.vanishes(term_of(body)), power):
                total = ctx.algebra.of_fact(summed(for_each(index, number(1), last, fact)))
                if found := denominators.at_hand(ctx, statement, Placed(total, products.scalar(left.scalars))):
                    return found
        elif fact := goals.prove(child, pieces.relation(body), power):
            ctx.learn(summed(for_each(index, number(1), last, fact)))
            if found := signs.combination(ctx, statement, power):
                return found
    return None
