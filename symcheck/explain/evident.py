"""Properties that a reader sees from the form of a matrix and the hypotheses, with no argument."""

from symcheck.explain.products import Product, inverted, product_of
from symcheck.explain.setting import Setting
from symcheck.terms.arithmetic import flipped
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer


def base_of(factor: Term) -> Term:
    """Without its transposes and inverses."""
    inner = factor.args[0] if factor.op in ("transpose", "def") else inverted(factor)
    return base_of(inner) if inner else factor


def is_evidently(setting: Setting, matrix: Term, name: str) -> bool:
    """The prover is not asked: it knows the certificate's conclusions, and so might argue in a circle."""
    scope, product = setting.scope, product_of(matrix)
    if scope.is_given(Term("is", matrix, data=name)) or (matrix.op == "identity" and name in _KEPT):
        return True
    if name in _KEPT and base_of(matrix) is not matrix:
        return is_evidently(setting, base_of(matrix), name)
    word, is_bare = product.word, product.factor == Product(SCALAR)
    is_square = all(letter.shape == matrix.shape for letter in word)
    if name in ("invertible", "orthogonal") and word[1:] and is_bare and is_square:
        return all(is_evidently(setting, letter, name) for letter in word)
    is_gram = len(word) == 2 and is_bare and setting.value(word[0]) == setting.value(flipped(word[1]))
    if name == "orthonormal":
        return is_evidently(setting, matrix, "orthogonal")
    if name == "invertible":
        return is_evidently(setting, matrix, "orthogonal") or is_evidently(setting, matrix, "pd")
    if name == "pd" and is_gram:
        return has_independent_columns(setting, word[1]) or scope.is_given(Term("is", matrix, data="invertible"))
    return name == "psd" and is_gram


_KEPT = ("invertible", "orthogonal", "pd", "psd")  # by a transpose and an inverse


def has_independent_columns(setting: Setting, matrix: Term) -> bool:
    full = Term("eq", Term("rank", matrix), integer(matrix.shape[1]))
    if any(map(setting.scope.is_given, (full, Term("is", matrix, data="orthonormal")))):
        return True
    if matrix.op == "transpose" and setting.scope.is_given(
        full.with_args((Term("rank", matrix.args[0]), full.args[1]))
    ):
        return True
    return matrix.shape[0] is matrix.shape[1] and is_evidently(setting, matrix, "invertible")


def is_evident(setting: Setting, fact: Term) -> bool:
    """Of the premise of a theorem."""
    scope = setting.scope
    if fact.op == "is" and fact.args[0].shape != SCALAR:
        if fact.property_name == "symmetric":
            return setting.value(fact.args[0].T) == setting.value(fact.args[0])
        return is_evidently(setting, fact.args[0], fact.property_name)
    if fact.op == "eq" and (rank := fact.args[0]).op == "rank":
        matrix = rank.args[0] if fact.args[1].size is rank.args[0].shape[1] else flipped(rank.args[0])
        return scope.is_given(fact) or (
            fact.args[1].size is matrix.shape[1] and has_independent_columns(setting, matrix)
        )
    return bool(scope.is_given(fact) or scope.check(fact) or (fact.op == "ne" and scope.afresh(fact, 1)))
