"""Signs that show in the way a term is written, such as that of a sum of squares."""

from __future__ import annotations

from symcheck.kernel.definitions import definition
from symcheck.prover.core import (
    inequalities,
    nearby,
    pieces,
    pointwise,
)
from symcheck.prover.core.context import Context, NonnegativePiece, for_each
from symcheck.prover.core.facts import surely
from symcheck.prover.core.matching import factors, transposed, view
from symcheck.prover.core.tactic import tactic
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number, substitute, var


def structural(ctx: Context, term: Term, effort: int, strict: bool = False) -> NonnegativePiece | None:
    """A piece equal to the term, following the way in which it is written."""
    plain = view(term)

    def part(inner: Term) -> NonnegativePiece | None:
        return (
            structural(ctx, inner, effort, strict)
            or pieces.shown(ctx, ctx.nf(inner), effort, strict)
            or (pieces.shown(ctx, ctx.nf(inner), effort) if strict else None)
        )

    if plain.op == "sub" and not ctx.nf(plain.args[1]).terms:
        return structural(ctx, plain.args[0], effort, strict)
    if plain.op == "add":
        a = part(plain.args[0])
        return a and (b := part(plain.args[1])) and pieces.plus([a, b])
    if plain.op == "tr":
        return (inner := structural(ctx, plain.args[0], effort)) and pieces.traced(ctx, inner)
    if plain.op in ("sum", "E"):
        return _accumulated(ctx, plain, effort)
    if plain.op in ("count", "cov", "corr", "diag") and (meaning := definition(plain)):
        return structural(ctx, meaning, effort)
    if (
        plain.op == "pow"
        and (size := plain.args[1].size)
        and size.constant
        and size.constant % 2 == 0
        and plain.shape == SCALAR
    ):
        return pieces.sandwich(ctx, None, ctx.nf(Term("pow", plain.args[0], number(size.constant // 2))))
    if plain.op != "mul":
        return None
    value, scalars, chain = factors(plain)
    parts = [pieces.constant(abs(value))]
    single: list[Term] = []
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
    for factor in [*single, multiplied(middle)] if middle else single:
        if not (found := part(factor)):
            return None
        parts.append(found)
    if half:
        parts.append(pieces.sandwich(ctx, parts.pop() if middle else None, ctx.nf(multiplied(chain[-half:]))))
    return pieces.times(ctx, *parts)


def _accumulated(ctx: Context, total: Term, effort: int) -> NonnegativePiece | None:
    body = total.args[0]
    if body.shape[0] is not body.shape[1]:
        return None
    if total.op == "E":
        fact = ctx.prove(Term("is", body, data="psd"), effort)
        return fact and ctx.piece(pointwise.summed(surely(fact)))
    index = ctx.search.index()
    each = Term("is", substitute(body, {total.bound[0]: var(index)}), data="psd")
    fact = ctx.within(index, *total.args[1:]).prove(each, effort)
    return fact and ctx.piece(pointwise.summed(for_each(index, total.args[1], total.args[2], fact)))


@tactic("evident signs")
def learn_evident_signs(ctx: Context, statement: Term, scalars: bool = True) -> None:
    """Learn the signs of sums of squares and their like as they are written, which the normal form would hide."""
    for term in (term for source in (statement, *ctx.subjects) for term in nearby.subterms(source)):
        plain = view(term)
        if (
            plain.op == "pinv"
            and term.shape == SCALAR
            and view(plain.args[0]).op == "add"
            and ("evident", plain) not in ctx.done
        ):
            ctx.done.add(("evident", plain))
            if fact := inequalities.conclude(
                ctx, Term("gt", plain.args[0], number(0)), structural(ctx, plain.args[0], 0, strict=True)
            ):
                ctx.learn(fact)
        compound = plain.op in ("sum", "E", "count", "cov") or (
            plain.op in ("mul", "pow") and not {"add", "sub"}.isdisjoint(plain.ops)
        )
        if (
            compound
            and term.shape[0] is term.shape[1]
            and (scalars or term.shape != SCALAR)
            and ("evident", plain) not in ctx.done
        ):
            ctx.done.add(("evident", plain))
            piece = structural(ctx, term, 0)
            useful = piece and 1 < len(piece.poly.terms) + (0 if plain.op == "mul" else 1) <= 40
            if useful and (fact := inequalities.conclude(ctx, Term("is", term, data="psd"), piece)):
                ctx.learn(fact)
