"""How the factors of a LaTeX product hold together."""

from collections.abc import Callable, Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import Run, Signed, add_factor, multiplied
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.patterns import DOTS, pattern
from symcheck.elaboration.reader import Reader, ready
from symcheck.syntax.latex.commands import TIMES
from symcheck.syntax.tree import BLANK, leaf
from symcheck.syntax.words import LOOSE_PRODUCTS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term

BIG = ("\\sum", "\\prod")
DERIVATIVES = ("\\nabla", "\\partial")


def product(run: Run) -> Term:
    return run.tensor(_factors)


def _factors(run: Run) -> Term:
    factors, stack = [(BLANK, run.signed())], run.stack
    while len(stack) > 1 and (start := stack[-1].at).text not in LOOSE_PRODUCTS:
        at, term = next_factor(run)
        add_factor(run.reader, factors, at, term, not (at.text or start.gap or start.text in BIG))
    return fold(run.reader, factors) if len(factors) > 1 else factors[0][1]


def next_factor(run: Run) -> Signed:
    at = run.stack[-1].at
    if at.text in TIMES and len(run.stack) > 2:
        return run.take().at, run.signed()
    return at.respelt("sign", ""), run.factor()


def side_by_side(run: Run, goes_on: Callable[[list[Signed]], bool]) -> list[Signed]:
    """The factors that an operator without brackets may reach over."""
    with run.reader.nested(run.last):
        factors = [(run.last.respelt("sign", ""), run.signed())]
        while len(run.stack) > 1 and not run.sees(*LOOSE_PRODUCTS, "...") and goes_on(factors):
            factors.append(next_factor(run))
    return factors


def give_back(run: Run, factors: Sequence[Signed]) -> None:
    for at, term in reversed(factors):
        run.put_back(*([leaf(at)] if at.text else []), ready(term, at))


def reaches(reader: Reader, factors: list[Signed], apply: Callable[[Term], Term]) -> dict[int, Term]:
    """What an operator makes of the first so many factors, for each count at which the shapes fit."""
    results, misfits = {}, []
    for count in range(1, min(len(factors), 64) + 1):
        try:
            results[count] = apply(fold(reader, factors[:count]))
        except Misfit as misfit:
            misfits.append(misfit)
    if not results:
        raise misfits[-1]
    return results


def fold(reader: Reader, factors: Sequence[Signed]) -> Term:
    if not any(at.text or term is DOTS for at, term in factors):
        return multiplied(reader, factors)
    factors = list(factors)
    while DOTS in (terms := [term for _, term in factors]):
        at = factors[terms.index(DOTS) or -1][0]
        template, over, start, end = pattern(reader, terms, at)
        if any(sign.text == "/" for sign, _ in factors[start:end]):
            raise Fault("cannot tell what these dots stand for", at)
        factors[start:end] = [(factors[start][0], over_ranges(reader, "prod", template, [over], None, at))]
    done, rest = factors[:1], factors[:0:-1]
    while rest:
        at, term = rest.pop()
        if at.text in ("/", "\\cdot"):
            left = multiplied(reader, done)
            while rest and not rest[-1][0].text and _waits(left, at, term):
                term = multiplied(reader, [(at, term), rest.pop()])
            if at.text == "\\cdot" and left.shape[1] is ONE is term.shape[1] and SCALAR not in (left.shape, term.shape):
                done = [(at, reader.build(at, "dot", left, term))]
                continue
            advice = "`\\bullet` is a product or an inner product; write `AB`, or `\\langle A, B \\rangle`"
            if at.font == "bullet" and left.shape == term.shape != SCALAR and reader.choose("", at, advice):
                done = [(at, reader.build(at, "tr", left.T * term))]
                continue
        done.append((at, term))
    return multiplied(reader, done)


def _waits(left: Term, sign: Token, right: Term) -> bool:
    """Whether what stands after the sign needs its next factor first, as in `a / x^T x` and `A \\cdot x^T y`."""
    if sign.text == "/":
        return right.shape != SCALAR
    if left.shape[1] is ONE:
        return left.shape != SCALAR and (right.shape[1] is not ONE or right.shape == SCALAR)
    return left.shape[1] is not right.shape[0] and right.shape[1] is not ONE
