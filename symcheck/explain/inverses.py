"""Arguments for an equation between inverses: they are multiplied away."""

from functools import partial
from itertools import pairwise

from symcheck.explain.chains import chain_between, chains_of
from symcheck.explain.lines import Line, are_true, displayed
from symcheck.explain.names import name_for
from symcheck.explain.products import SUMS, inverted, length, product_of, shown, tidy
from symcheck.explain.proofs import Proof
from symcheck.explain.setting import Setting
from symcheck.explain.wording import (
    COLLECT,
    text,
)
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, identity, replaced


def with_named_divisors(setting: Setting, term: Term) -> Term:
    """A sum that is inverted is best kept in one piece."""
    divisors = (node.args[1] if node.op == "div" else inverted(node) for node in shown(term))
    sums = [one for one in divisors if one and one.op in SUMS and one.free <= setting.scope.symbols]
    sums = [one for one in sums if one.shape != SCALAR or length(one) > 3]
    return replaced(term, {one: name_for(setting.page, one, "" if one.shape == SCALAR else "K") for one in sums})


def inverse_checked(setting: Setting) -> Proof | None:
    """`inv(M) = C` follows from `M C = I`."""
    for inverse, other in (setting.goal.args, setting.goal.args[::-1]):
        if (
            (matrix := _inverted_by_name(inverse))
            and matrix.shape != SCALAR
            and (matrix.op != "var" or matrix in other.walk() and not any(map(inverted, other.walk())))
        ):
            candidate, one = with_named_divisors(setting, other), identity(matrix.shape[0])
            chains = chains_of(product_is_one := setting.about(Term("eq", matrix * candidate, one)))
            ways = (
                (chains.full, matrix * candidate),
                (chains.full, candidate * matrix),
                (partial(chain_between, product_is_one), matrix * candidate),
                (chains.partial, matrix * candidate),
            )
            for connect, both in ways:
                if (lines := connect(both, one)) and (lines[1:] or not lines[0].penalty):
                    plan = "It is enough to check that the product of {} with the claimed inverse is {}."
                    return text(plan, matrix, one), text("We have"), *displayed(setting, lines)
    return None


def inverses_cleared(setting: Setting) -> Proof | None:
    """`inv(M) B = C inv(N)` follows from `M C = B N`."""
    for sides in (setting.goal.args, setting.goal.args[::-1]):
        first, second = map(product_of, sides)
        if not first.word or not (m := _inverted_by_name(first.word[0])):
            continue
        n = _inverted_by_name(second.word[-1]) if second.word and first.word[1:] else None
        rest = first._replace(word=first.word[1:]).term
        left, right = (m * second._replace(word=second.word[:-1]).term, rest * n) if n else (m * sides[1], rest)
        named = Term("eq", m * with_named_divisors(setting, sides[1]), tidy(rest))
        lines = chains_of(setting).full(left, tidy(right))
        if lines := lines or (None if n else chains_of(setting.about(named)).nearly(*named.args)):
            then = text("Now multiply on the left by {}.", first.word[0])
            both = n and text("Now multiply on the left by {} and on the right by {}.", first.word[0], second.word[-1])
            return text("We have"), *displayed(setting, lines), both or then
    return None


def between_inverses(setting: Setting) -> Proof | None:
    """A difference of inverses has the difference of the matrices between them."""
    for side, other in (setting.goal.args, setting.goal.args[::-1]):
        if side.op != "sub" or side.shape == SCALAR or not all(map(inverted, side.args)):
            continue
        (first, second), (a, b) = side.args, (x.args[0] for x in side.args)
        gap = chains_of(setting).shortest(b - a)
        for left, right in ((first, second), (second, first)):
            steps = (side, left * (b - a) * right, left * gap * right)
            reasons = ("multiply out the right side to see this", COLLECT)
            lines = [Line(Term("eq", *pair), (why,)) for pair, why in zip(pairwise(steps), reasons, strict=True)]
            if (rest := chains_of(setting).full(steps[-1], other)) is not None and are_true(setting, lines):
                return displayed(setting, [*lines, *rest])
    return None


def _inverted_by_name(factor: Term) -> Term | None:
    return inverted(factor.args[0] if factor.op == "def" else factor)
