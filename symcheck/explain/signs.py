"""Why a term is nonnegative, in words."""

from collections.abc import Mapping

from symcheck.explain import wording
from symcheck.explain.products import Product, factorised, joined, letters, on_products, product_of, summands
from symcheck.explain.setting import Setting
from symcheck.kernel.certificates import Certificate, Step
from symcheck.kernel.proofs import gap
from symcheck.terms.arithmetic import flipped
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term, number

Known = Mapping[Term, tuple[str, ...]]
_TOTALS = {"sum": "sum", "E": "mean"}
GRAM = "a Gram matrix is semidefinite"
SQUARE, PLAINLY = "a square is nonnegative", "no factor is negative"


def certified(setting: Setting, proof: Certificate, step: Step) -> tuple[Term, Known]:
    """The nonnegative rest of a step of algebra, and the reason for each sign that it takes as given."""
    known: dict[Term, tuple[str, ...]] = {}
    for place in step.premises[1 + len(step.data[1]) :]:
        if found := gap(proof.steps[place].conclusion):
            term, reasons = _plain(setting, found[1]), _origin(proof, place)
            shared = product_of(factorised(term))
            is_scaled = len(shared.word) == 1 and all(scalar.size for scalar in shared.scalars)
            known |= dict.fromkeys([term, *shared.word] if is_scaled else [term], reasons)
    return _plain(setting, step.data[2]), known


def _origin(proof: Certificate, place: int) -> tuple[str, ...]:
    """The nearest lemma or hypothesis behind a step."""
    waiting = [place]
    for at in waiting:
        step = proof.steps[at]
        if step.rule in ("lemma", "axiom") and (name := wording.source(step.rule, step.data)) not in (
            "",
            wording.SQUARES,
        ):
            return (name,)
        if step.rule == "assume" and at == place:
            return (wording.since(step.conclusion),)
        premises = step.premises[1:] if step.rule == "algebra" else step.premises
        waiting += [premise for premise in premises if premise not in waiting]
    return ()


def _plain(setting: Setting, term: Term) -> Term:
    def as_square(product: Product) -> list[Product] | None:
        scalars = [s.args[0] if s.op == "transpose" else s for s in product.scalars]
        for at, scalar in enumerate(scalars):
            if (
                scalar.op == "mul"
                and len(word := letters(scalar)) == 2
                and word[0] is flipped(word[1])
                and word[1].op in ("add", "sub")
            ):
                scalars[at] = Term("pow", Term("norm", word[1]), number(2))
        return [product._replace(scalars=()).times(joined(scalars))]

    return on_products(setting.named(term), as_square)


def why(setting: Setting, term: Term, known: Known) -> tuple[str, ...] | None:
    """For a matrix, why it is positive semidefinite. None if its form does not show it."""
    reasons = _reasons(setting, term, known)
    return None if reasons is None else tuple(dict.fromkeys(reasons)) or (PLAINLY,)


def _reasons(setting: Setting, term: Term, known: Known) -> list[str] | None:
    for other, reasons in known.items():
        if reasons and setting.value(other) == setting.value(term) and term.size is None:
            return list(reasons) if (plain := _evident(setting, term)) is None else plain
    return _evident(setting, term, known)


def _evident(setting: Setting, term: Term, known: Known | None = None) -> list[str] | None:
    known = known or {}
    if term.size is not None:
        return [] if setting.nf.integers.nonnegative(term.size) else None
    for fact in setting.hypotheses:
        if fact.op == "is" and fact.args[0] is term and fact.property_name in ("psd", "pd", "positive", "nonnegative"):
            return [wording.since(fact)]
    if term.op in ("norm", "abs", "sqrt", "identity", "num"):
        return []
    if term.op in ("sum", "E", "tr"):
        inner = _reasons(setting, term.args[0], known)
        return (
            [f"a {_TOTALS[term.op]} of Gram matrices is semidefinite"]
            if inner == [GRAM] and term.op in _TOTALS
            else inner
        )
    products, reasons = summands(term), []
    for product in products:
        parts = [*product.scalars, *product.divisors]
        squares = [part for part in parts if parts.count(part) % 2 == 0]
        if product.coefficient < 0:
            return None
        if any(part.size is None for part in squares):
            reasons.append(SQUARE)
        words = [letters(part) for part in parts if part not in squares]
        for word in [*words, product.word] if product.word else words:
            if word == (term,) or (found := _of_word(setting, word, known)) is None:
                return None
            reasons += found
    return reasons


def _of_word(setting: Setting, word: tuple[Term, ...], known: Known) -> list[str] | None:
    """`B' M B` is positive semidefinite if M is."""
    if len(word) == 1:
        return _reasons(setting, word[0], known)
    if setting.value(word[0]) != setting.value(flipped(word[-1])):
        return None
    if len(word) > 2 and (inner := _of_word(setting, word[1:-1], known)) != [GRAM]:
        return inner
    return ["a squared length is nonnegative" if word[0].shape[0] is ONE else GRAM]
