"""Inequalities that are seen term by term: between sums, maxima and minima, and in a basis of eigenvectors."""

from symcheck.explain import signs
from symcheck.explain.book.elementary import SPECTRAL
from symcheck.explain.eigenvectors import at_eigenvalue
from symcheck.explain.evident import is_evidently
from symcheck.explain.lines import Line, are_true, displayed
from symcheck.explain.names import free_name, taken_names
from symcheck.explain.products import (
    SUMS,
    Product,
    exponent,
    inverted,
    length,
    letters,
    mirrored,
    product_of,
    tidy,
    unfolded,
)
from symcheck.explain.proofs import Cite, Proof
from symcheck.explain.retelling import stated
from symcheck.explain.setting import Setting
from symcheck.explain.wording import because, since, text, words
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.logic import ascending_sides
from symcheck.terms.shapes import ORDERS
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, identity, integer, number, substitute, var

_EXTREMES = ("max_of", "min_of")
_OF_ENTRIES = {"entry_sum": "sum", "largest": "max_of"}


def _body(side: Term, index: Symbol) -> tuple[str, Term, Term, Term] | None:
    """For a sum, a maximum or a minimum over `1..n`, perhaps with a factor: its kind, its term, `n` and that factor."""
    product = product_of(side)
    ranges = [x for x in product.scalars if x.op in ("sum", *_EXTREMES, *_OF_ENTRIES)]
    if len(ranges) != 1:
        return None
    whole, factor = ranges[0], product._replace(scalars=tuple(x for x in product.scalars if x is not ranges[0])).term
    if whole.op in _OF_ENTRIES and whole.args[0].shape[1] is ONE:
        return _OF_ENTRIES[whole.op], Term("part", whole.args[0], var(index)), integer(whole.args[0].shape[0]), factor
    if whole.op in _OF_ENTRIES or whole.args[1] is not number(1) or whole.args[3:]:
        return None
    return whole.op, substitute(whole.args[0], {whole.bound[0]: var(index)}), whole.args[2], factor


def among_its_arguments(setting: Setting) -> Proof | None:
    if setting.goal.op not in ("le", "ge"):
        return None
    low, high = ascending_sides(setting.goal)
    if unfolded(high).op == "larger" and low in unfolded(high).args:
        return stated(("By the definition of the maximum,",), setting.goal)
    if unfolded(low).op == "smaller" and high in unfolded(low).args:
        return stated(("By the definition of the minimum,",), setting.goal)
    return None


def among_its_terms(setting: Setting) -> Proof | None:
    """The sides are the sum, the mean, the largest or the least of the same numbers."""
    index = Symbol("#index", kind="integer")
    low, high = (_body(side, index) for side in ascending_sides(setting.goal))
    if not low or not high or low[1:3] != high[1:3] or setting.goal.op not in ("le", "ge"):
        return None
    match low[0], high[0]:
        case "min_of", "max_of":
            why = "The least of some numbers does not exceed the largest."
        case "sum", "max_of":
            why = "No term of the sum exceeds the largest."
        case "min_of", "sum":
            why = "No term of the sum is below the least."
        case "max_of", "sum" if signs.why(setting, low[1]):
            why = "The largest term is one of those in the sum, and no term is negative."
        case _:
            return None
    count = low[2]
    scale = {("sum", "max_of"): count, ("min_of", "sum"): number(1) / count}.get((low[0], high[0]), number(1))
    if not setting.scope.check(Term("eq", low[3] * scale, high[3])):
        return None
    return text(why), *stated(("So",), setting.goal)


def _as_form(side: Term) -> tuple[Term, list[Term]] | None:
    """A squared norm or a quadratic form, as `z' (product of square matrices) z`."""
    if exponent(side) == 2 and side.args[0].op == "norm":
        word = list(product_of(side.args[0].args[0]).word)
        word = [*mirrored(word), *word] if product_of(side.args[0].args[0]).factor == Product(SCALAR) else []
    else:
        word = list(letters(side))
    is_form = len(word) > 1 and word[-1].shape[1] is ONE and word[0] is flipped(word[-1])
    return (word[-1], word[1:-1]) if is_form else None


def in_an_eigenbasis(setting: Setting) -> Proof | None:
    """The sides are quadratic forms of one vector, in two functions of one symmetric matrix."""
    goal, page = setting.goal, setting.page
    forms = [_as_form(unfolded(side)) for side in goal.args]
    if not forms[0] or not forms[1] or forms[0][0] is not forms[1][0] or goal.op not in ("le", "ge"):
        return None
    vector, middles = forms[0][0], [forms[0][1], forms[1][1]]
    while all(
        word[1:] and word[0] is flipped(word[-1]) and word[-1] is middles[0][-1] and not inverted(word[-1])
        for word in middles
    ):
        vector, middles = middles[0][-1] * vector, [word[1:-1] for word in middles]
    nodes = (
        node for word in middles for letter in word for node in letter.walk() if node.shape == (vector.shape[0],) * 2
    )
    symmetric = [
        node
        for node in nodes
        if node.op != "identity"
        and node.op not in (*SUMS, "inv", "pow", "transpose")
        and "identity" not in node.ops
        and setting.value(node.T) == setting.value(node)
    ]
    if not symmetric:
        return None
    matrix, j = min(symmetric, key=length), var(Symbol(free_name("j i", number(1), taken_names(page)), kind="integer"))
    eigenvalue, order = Term("eigval", matrix, j), integer(matrix.shape[0])
    weights = [
        at_eigenvalue(multiplied(word) if word else identity(matrix.shape[0]), matrix, eigenvalue) for word in middles
    ]
    if not weights[0] or not weights[1]:
        return None
    square = Term("pow", Term("eigvec", matrix, j).T * vector, number(2))
    sums = [Term("sum", tidy(weight * square), number(1), order, data=(j.symbol,)) for weight in filter(None, weights)]
    bounds = Term("and", Term("le", number(1), j), Term("le", j, order))
    inner, compared = setting.assuming(bounds, symbols=[j.symbol]), goal.with_args(filter(None, weights))
    spectral = (("by ", Cite(SPECTRAL, f"the {SPECTRAL}")),)
    ends = [Line(Term("eq", side, spread), spectral) for side, spread in zip(goal.args, sums, strict=True)]
    if not inner.scope.is_true(compared) or not are_true(setting, ends):
        return None
    given = [one for one in setting.grounds if one.kind == "given" and one.statement.op in ORDERS]
    signs_used = [since(Term("ge", eigenvalue, number(0)))] if is_evidently(setting, matrix, "psd") else []
    why = because([*signs_used, *map(setting.reason, given)])
    return (
        text(
            "We work in a basis of eigenvectors of {}. For {} we have {}{}.",
            matrix,
            bounds,
            compared,
            words(", {}", why) if why else "",
        ),
        text("Hence"),
        *displayed(setting, [ends[0], Line(goal.with_args(sums), ("compare term by term",)), ends[1].turned]),
    )
