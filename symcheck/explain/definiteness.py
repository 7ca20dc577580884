"""Arguments that a matrix is semidefinite, definite or invertible."""

from collections.abc import Iterator
from itertools import permutations

from symcheck.explain import signs
from symcheck.explain.assumptions import assumed_equations
from symcheck.explain.book.elementary import SPECTRAL
from symcheck.explain.chains import chains_of
from symcheck.explain.eigenvectors import at_eigenvalue
from symcheck.explain.evident import base_of, has_independent_columns, is_evidently
from symcheck.explain.inequalities import pieces_of
from symcheck.explain.lines import Line, are_true, displayed
from symcheck.explain.names import free_name, taken_names
from symcheck.explain.products import (
    factorised,
    joined,
    length,
    product_of,
    summands,
    tidy,
    total,
    unbracketed,
)
from symcheck.explain.proofs import Chain, Cite, Proof, Step
from symcheck.explain.retelling import concluded, retold, stated
from symcheck.explain.setting import Setting
from symcheck.explain.wording import Reason, because, since, text, words
from symcheck.terms.arithmetic import added, flipped, multiplied, vanishes
from symcheck.terms.logic import ascending_sides
from symcheck.terms.shapes import ORDERS
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var, zeros

MOST_FORMS = 12


def _sandwiched(matrix: Term) -> Term | None:
    """`C' A C - C' B C` as `C' (A - B) C`."""
    parts = summands(matrix)
    ends = {(part.word[0], part.word[-1]) if part.word[1:] else None for part in parts}
    if len(parts) < 2 or len(ends) > 1 or not (outer := ends.pop()) or outer[0] is not flipped(outer[1]):
        return None
    shape = (outer[1].shape[0], outer[1].shape[0])
    return outer[0] * total((part._replace(shape=shape, word=part.word[1:-1]) for part in parts), shape) * outer[1]


def _plain_forms(setting: Setting) -> Iterator[tuple[Term, tuple[Reason, ...], Proof]]:
    """The matrix as a sum of parts that are plainly semidefinite: that sum, why they are, and the way to it."""
    matrix, chains = setting.goal.args[0], chains_of(setting)
    forms = [unbracketed(route.end) for route in chains.routes(matrix)[:MOST_FORMS]]
    if pieces := pieces_of(setting):
        gaps = [piece.high - piece.low if summands(piece.low) else piece.high for piece in pieces]
        forms += (
            [added(gaps, matrix.shape)] if all(setting.scope.is_given(Term("is", x, data="psd")) for x in gaps) else []
        )
        forms += [factorised(tidy(total((part for one in gaps for part in summands(one)), matrix.shape)))]
    given = [b for pair in assumed_equations(setting) for a, b in permutations(pair) if a is matrix]
    for form in (*given, *forms, *filter(None, map(_sandwiched, forms[:1]))):
        if (reasons := signs.why(setting, form)) is None:
            continue
        if form in given:
            yield form, reasons, (text("We have {}.", Term("eq", matrix, form)),)
        elif (lines := chains.between(matrix, form)) is not None:
            yield form, reasons, (text("We have"), *displayed(setting, lines)) if lines else ()


def semidefinite(setting: Setting) -> Proof:
    goal = setting.goal
    for form, reasons, work in _plain_forms(setting):
        is_cited = any(isinstance(reason[-1], Cite) for reason in reasons)
        if setting.is_main and is_cited and (rest := _without_factor(setting, form)):
            return *work, *rest
        if setting.is_main and (squares := _by_quadratic_form(setting, form)):
            return *work, *squares
        if reasons == (signs.GRAM,) and not work:
            return stated(("As a Gram matrix,",), goal)
        return *work, *stated(words("So, {}," if work else "{},", because(reasons)), goal)
    return _by_an_assumed_form(setting) or _by_eigenvalues(setting) or retold(setting)


def _without_factor(setting: Setting, matrix: Term) -> Proof | None:
    """Where a theorem about the rest of the matrix is all there is to the claim, that theorem is proved."""
    whole = product_of(matrix)
    sign, rest = Term("ge", whole.factor.term, number(0)), Term("is", joined(whole.word).term, data="psd")
    if not (whole.scalars and setting.scope.recorded(rest) and setting.scope.check(sign)):
        return None
    return text("As {}, it is enough to show that {}.", sign, rest), *setting.argue(rest, is_main=True)


def definite(setting: Setting) -> Proof | None:
    if found := _by_an_assumed_form(setting):
        return found
    weaker = setting.about(Term("is", *setting.goal.args, data="psd")).with_evidence()
    for form, _, work in _plain_forms(weaker):
        if found := _by_quadratic_form(setting, form, is_strict=True):
            return *work, *found, text("So {}.", setting.goal)
    return _by_eigenvalues(setting)


def _by_an_assumed_form(setting: Setting) -> Proof | None:
    """A hypothesis about every vector gives the sign of the quadratic form."""
    goal, z = setting.goal, _any_vector(setting, setting.goal.args[0])
    is_strict = goal.property_name == "pd"
    for fact in (one for one in setting.scope.stated if one.op == "each" and one.args[0].op in ORDERS):
        if [symbol.shape for symbol in fact.bound] != [z.shape]:
            continue
        nonzero, (low, high) = (
            Term("ne", z, zeros(z.shape)),
            ascending_sides(substitute(fact.args[0], {fact.bound[0]: z})),
        )
        inner = setting.assuming(*([nonzero] if is_strict else []), symbols=[z.symbol])
        gap = high - low if summands(low) else high
        sign = Line(Term("gt" if is_strict else "ge", gap, number(0)), ("by assumption",))
        lines = chains_of(inner.about(sign.statement)).full(z.T * goal.args[0] * z, gap)
        if lines is not None and inner.scope.is_true(sign.statement):
            opening = text("The matrix is symmetric, and for any vector {},", nonzero if is_strict else z)
            return opening, *displayed(inner, [*lines, sign]), text("So {}.", goal)
    return None


def _any_vector(setting: Setting, matrix: Term) -> Term:
    shape = (matrix.shape[1], ONE)
    taken = taken_names(setting.page) | {symbol.name for symbol in setting.scope.symbols}
    return var(Symbol(free_name("z w a", var(Symbol("z", shape)), taken), shape))


def _form(setting: Setting, matrix: Term, z: Term) -> Term:
    """`z' matrix z`, with each Gram matrix as a square."""

    def of_word(word: tuple[Term, ...]) -> Term:
        if len(word) == 1 and word[0].op in ("sum", "E"):
            return word[0].with_args((_form(setting, word[0].args[0], z), *word[0].args[1:]))
        image = multiplied([*word[(len(word) + 1) // 2 :], z])
        if len(word) % 2:
            return flipped(image) * word[len(word) // 2] * image
        return Term("pow", image if image.shape == SCALAR else Term("norm", image), number(2))

    terms = [part.factor.times(joined([of_word(part.word)])).term for part in signs.as_given(setting, matrix)]
    return added(terms, SCALAR)


def _by_quadratic_form(setting: Setting, matrix: Term, is_strict: bool = False) -> Proof | None:
    if matrix.shape == SCALAR:
        return None
    z = _any_vector(setting, matrix)
    squares, written = _form(setting, matrix, z), tidy(z.T * matrix * z)
    nonzero = Term("ne", z, zeros(z.shape))
    inner = setting.assuming(*([nonzero] if is_strict else []), symbols=[z.symbol])
    reasons, remark = signs.why(setting, squares), _why_not_zero(inner, matrix, z) if is_strict else ()
    if not reasons or remark is None:
        return None
    sign = Line(Term("gt" if is_strict else "ge", squares, number(0)), reasons)
    lines = [sign] if written is squares else [Line(Term("eq", written, squares), ("regroup",)), sign]
    if not all(map(inner.scope.is_true if is_strict else inner.scope.holds, (line.statement for line in lines))):
        return None
    subject = words("The matrix {}", matrix) if length(matrix) <= 5 else "This matrix"
    opening = text("{} is symmetric, and for any vector {},", subject, nonzero if is_strict else z)
    return opening, *displayed(setting, lines), *remark


def _why_not_zero(setting: Setting, matrix: Term, z: Term) -> Proof | None:
    """Which term of the form is positive. None if there is no plain reason."""
    scope, parts = setting.scope, signs.as_given(setting, matrix)
    for part in parts:
        middle, outer = (
            part.word[len(part.word) // 2 : (len(part.word) + 1) // 2],
            part.word[(len(part.word) + 1) // 2 :],
        )
        needs = [Term("gt", part.factor.term, number(0)), *(Term("is", letter, data="pd") for letter in middle)]
        is_definite = all(is_evidently(setting, letter, "pd") for letter in middle)
        if not is_definite or not scope.check(needs[0]):
            continue
        if not outer:
            return (text("The inequality is strict, as {}.", needs[-1]),) if parts[1:] and middle else ()
        image = Term("ne", multiplied([*outer, z]), zeros((outer[0].shape[0], ONE)))
        if has_independent_columns(setting, factor := multiplied(outer)):
            return (text("The inequality is strict: the columns of {} are independent, so {}.", factor, image),)
    return None


def _by_eigenvalues(setting: Setting) -> Proof | None:
    """For a function of one symmetric matrix."""
    goal, page = setting.goal, setting.page
    letters = {node for node in goal.args[0].walk() if node.op == "var" and node.shape != SCALAR}
    if len(letters) != 1 or not setting.scope.check(Term("is", matrix := letters.pop(), data="symmetric")):
        return None
    j = var(Symbol(free_name("j i", number(1), taken_names(page)), kind="integer"))
    if not (value := at_eigenvalue(goal.args[0], matrix, Term("eigval", matrix, j))) or matrix is goal.args[0]:
        return None
    bounds = Term("and", Term("le", number(1), j), Term("le", j, integer(matrix.shape[0])))
    sign = Term("gt" if goal.property_name == "pd" else "ge", value, number(0))
    inner, vector = setting.assuming(bounds, symbols=[j.symbol]), Term("eigvec", matrix, j)
    image = Term("eq", goal.args[0] * vector, value * vector)
    if not inner.scope.is_true(image):
        return None
    known = _of_the_eigenvalue(inner, matrix, Term("eigval", matrix, j))
    if not inner.scope.is_true(sign):
        return None
    basis = "By {}, {} has an orthonormal basis of eigenvectors. For {},"
    work = stated(("Hence",), sign) if known else inner.argue(sign)
    return (
        text(basis, Cite(SPECTRAL, f"the {SPECTRAL}"), matrix, bounds),
        Chain((Step(image, ("the eigenvector equation",)),)),
        text("So the factors on the right are the eigenvalues of {}, and we check their sign.", goal.args[0]),
        *known,
        *((text("We have"), *work) if isinstance(work[0], Chain) else work),
    )


def _of_the_eigenvalue(setting: Setting, matrix: Term, eigenvalue: Term) -> Proof:
    """What follows where other functions of the matrix are assumed to be definite. The setting learns it."""
    sentences = []
    for fact in (x for x in setting.scope.hypotheses if x.op == "is" and x.property_name in ("psd", "pd")):
        if fact.args[0] is not matrix and (value := at_eigenvalue(fact.args[0], matrix, eigenvalue)):
            sign = Term("gt" if fact.property_name == "pd" else "ge", value, number(0))
            vector = Term("eigvec", *eigenvalue.args)
            form = vector.T * fact.args[0] * vector
            if setting.scope.is_true(Term("eq", value, form)) and setting.scope.is_true(
                sign.with_args((form, number(0)))
            ):
                setting.scope.learn(sign)
                sentences.append(text("In the same way {}, since {}.", sign, fact))
    return tuple(sentences)


def invertible(setting: Setting) -> Proof | None:
    goal, scope = setting.goal, setting.scope
    matrix = goal.args[0]
    if base_of(matrix) is not matrix and is_evidently(setting, matrix, "invertible"):
        return concluded([since(Term("is", base_of(matrix), data="invertible"))], goal)
    if is_evidently(setting, matrix, "invertible") and all(x.shape == matrix.shape for x in product_of(matrix).word):
        return stated(("As a product of invertible matrices,",), goal) if product_of(matrix).word[1:] else None
    x = _any_vector(setting, matrix)
    inner = setting.assuming(symbols=[x.symbol]).scope
    skew = [part for part in summands(matrix) if inner.check(Term("eq", x.T * part.term * x, number(0)))]
    rest = total((part for part in summands(matrix) if part not in skew), matrix.shape)
    positive = Term("is", rest, data="pd")
    if not summands(rest) or not (scope.is_given(positive) or scope.check(positive) or scope.afresh(positive, 1)):
        return None
    work = () if scope.is_given(positive) or rest.op == "identity" else definite(setting.about(positive))
    if work is None:
        return None
    if not skew:
        return *work, text("A positive definite matrix is invertible.")
    zero, form = number(0), tidy(x.T * rest * x)
    lines = [
        Line(Term("eq", zero, x.T * matrix * x), (since(vanishes(matrix * x)),)),
        Line(Term("eq", x.T * matrix * x, form), ("the form of a skew-symmetric matrix vanishes",)),
    ]
    if not are_true(setting.assuming(vanishes(matrix * x), symbols=[x.symbol]), lines):
        return None
    ending = text("This form is positive unless {}. So the null space is trivial, and {}.", vanishes(x), goal)
    return *work, text("Suppose that {}. Then", vanishes(matrix * x)), *displayed(setting, lines), ending
