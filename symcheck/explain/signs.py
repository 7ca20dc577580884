"""Why a term is nonnegative, or a matrix semidefinite, in words."""

from symcheck.explain.products import (
    Product,
    exponent,
    joined,
    length,
    letters,
    on_products,
    product_of,
    summands,
)
from symcheck.explain.proofs import Cite
from symcheck.explain.retelling import telling
from symcheck.explain.setting import Setting
from symcheck.explain.wording import MOST_QUOTED_LENGTH, Reason, listed, since
from symcheck.terms.arithmetic import flipped
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number

GRAM, SQUARE = "a Gram matrix is semidefinite", "a square is nonnegative"
_NEVER_NEGATIVE = {
    "norm": "a norm is a nonnegative square root",
    "abs": "an absolute value is nonnegative",
    "sqrt": "a square root is nonnegative",
    "exp": "the exponential is positive",
}


def as_squares(term: Term) -> Term:
    """`(a - b)' (a - b)` as a squared norm."""

    def change(product: Product) -> list[Product]:
        scalars = list(product.scalars)
        for at, scalar in enumerate(scalars):
            word = letters(scalar.args[0] if scalar.op == "tr" else scalar)
            if len(word) == 2 and word[0] is flipped(word[1]) and word[1].op in ("add", "sub"):
                scalars[at] = Term("pow", Term("norm", word[1]), number(2))
        return [product._replace(scalars=()).times(joined(scalars))]

    return on_products(term, change)


def as_given(setting: Setting, term: Term) -> list[Product]:
    """Its summands, where a difference that is known to be semidefinite stays in one piece."""
    if term.op == "sub" and term.shape != SCALAR and setting.scope.is_given(Term("is", term, data="psd")):
        return [product_of(term)]
    return [part for arg in term.args for part in as_given(setting, arg)] if term.op == "add" else summands(term)


def why(setting: Setting, term: Term) -> tuple[Reason, ...] | None:
    """None if its form does not show it."""
    reasons = _reasons(setting, term)
    return None if reasons is None else tuple(dict.fromkeys(reasons)) or ("no term is negative",)


def _reasons(setting: Setting, term: Term) -> list[Reason] | None:
    reasons: list[Reason] = []
    for product in as_given(setting, term):
        parts = [*product.scalars, *product.divisors]
        squares = [part for part in parts if parts.count(part) % 2 == 0]
        reasons += [SQUARE for part in squares if part.size is None]
        for word in filter(None, [*(letters(part) for part in parts if part not in squares), product.word]):
            if product.coefficient < 0 or (found := _of_word(setting, word)) is None:
                return None
            reasons += found
        if product.coefficient < 0:
            return None
    return reasons


def _of_word(setting: Setting, word: tuple[Term, ...]) -> list[Reason] | None:
    """`B' M B` is positive semidefinite if M is."""
    if len(word) == 1:
        return _of_factor(setting, word[0])
    if setting.value(word[0]) != setting.value(flipped(word[-1])):
        return None
    if len(word) > 2 and (inner := _of_word(setting, word[1:-1])) != [GRAM]:
        return inner
    return [SQUARE if word[0].shape[0] is ONE else GRAM]


def _of_factor(setting: Setting, factor: Term) -> list[Reason] | None:
    if factor.op in _NEVER_NEGATIVE:
        return [_NEVER_NEGATIVE[factor.op]]
    if (count := exponent(factor)) and count % 2 == 0 and factor.shape == SCALAR:
        return [SQUARE]
    if factor.op in ("sum", "E", "tr", "add", "def") or (factor.op == "sub" and as_given(setting, factor)[1:]):
        inside = factor if factor.op in ("add", "sub") else factor.args[0]
        if (inner := _reasons(setting, inside)) is not None:
            return [SQUARE if factor.op == "tr" and reason == GRAM else reason for reason in inner]
    sign = Term("ge", factor, number(0)) if factor.shape == SCALAR else Term("is", factor, data="psd")
    if setting.value(sign) == setting.value(setting.goal) or not (evidence := setting.scope.check(sign)):
        return None
    if factor.size is not None:
        return []
    if factor.op in ("Var", "cov"):
        return ["a variance is nonnegative" if factor.shape == SCALAR else "a covariance matrix is semidefinite"]
    reasons = [*filter(None, map(setting.reason, telling(setting.scope.grounds(evidence))))]
    cites = [reason[-1] for reason in reasons if isinstance(reason[-1], Cite)]
    if not cites or length(sign) > MOST_QUOTED_LENGTH:
        return reasons or [since(sign)]
    strict = Term("gt", *sign.args) if factor.shape == SCALAR else sign
    # A lemma alone would not say which factor it is about.
    return [("since ", strict if setting.scope.check(strict) else sign, " by ", *listed(cites))]
