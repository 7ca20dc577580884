"""The equations that one claim has to hand, as rules for rewriting products."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from symcheck.explain.assumptions import MOMENTS, OF_CHANCE, assumed_equations
from symcheck.explain.book.elementary import clause
from symcheck.explain.book.entries import written
from symcheck.explain.evident import is_evidently
from symcheck.explain.laws import expanded
from symcheck.explain.products import (
    BRACKET,
    MOST_REPEATS,
    Product,
    exponent,
    inverted,
    joined,
    length,
    letters,
    mirrored,
    product_of,
    summands,
    tidy,
    total,
    transposed,
    unfolded,
)
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.wording import (
    CIRCLE,
    INVERSE,
    PENROSE,
    ROOT,
    TRANSPOSING,
    Reason,
    definition_of,
    opening,
    since,
    words,
)
from symcheck.kernel.definitions import definition
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.shapes import DERIVATIVES, OPTIMA
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, integer, number, zeros

_ORTHONORMAL = ("eigvec", "eigvecs", "leftvec", "leftvecs", "rightvec", "rightvecs")


class Rule(NamedTuple):
    """Scalars, or else a word, and what they equal."""

    scalars: tuple[Term, ...]
    word: tuple[Term, ...]
    result: Term
    reason: Reason
    is_mirrored: bool = False

    def applied(self, setting: Setting, product: Product) -> Product | None:
        if not self.word:
            left = list(product.scalars)
            for wanted in self.scalars:
                found = next((s for s in left if _is_same_kind(s, wanted) and _is_alike(setting, s, wanted)), None)
                if found is None:
                    return None
                left.remove(found)
            return product_of(self.result).times(product._replace(scalars=tuple(left)))
        if changed := self._in_word(setting, product.word):
            return product.factor.times(changed)
        for at, scalar in enumerate(product.scalars):
            if scalar.op == "mul" and (changed := self._in_word(setting, letters(scalar))):
                before = Product(SCALAR, scalars=product.scalars[:at])
                return before.times(changed).times(product._replace(scalars=product.scalars[at + 1 :]))
        for at, below in enumerate(product.divisors):
            if below.op == "mul" and (changed := self._in_word(setting, letters(below))) and changed.coefficient:
                rest = product._replace(divisors=(*product.divisors[:at], *product.divisors[at + 1 :]))
                return rest.times(product_of(number(1) / changed.term))
        return None

    def _in_word(self, setting: Setting, word: Sequence[Term]) -> Product | None:
        size = len(self.word)
        for at in range(len(word) - size + 1):
            if all(_is_alike(setting, a, b) for a, b in zip(word[at:], self.word, strict=False)):
                return joined([*word[:at], self.result, *word[at + size :]])
        return None


def _is_same_kind(scalar: Term, wanted: Term) -> bool:
    return all((scalar.op == op) == (wanted.op == op) for op in ("mul", "sum"))


def _is_alike(setting: Setting, letter: Term, wanted: Term) -> bool:
    """Dropping a transpose is a step of its own, and so are a derivative and the moment of a sum."""
    if not letter.ops.isdisjoint(DERIVATIVES) and wanted.ops.isdisjoint(DERIVATIVES):
        return False
    if (letter.op == "transpose" and wanted.op != "transpose") or (
        wanted.op in MOMENTS and "sum" in letter.ops - wanted.ops
    ):
        return False
    is_same_moment = letter.op == wanted.op or not {letter.op, wanted.op} <= set(OF_CHANCE)
    return is_same_moment and setting.value(letter) == setting.value(wanted)


def is_of_eigenvectors(statement: Term) -> bool:
    """Whether it only says that eigenvectors or singular vectors are orthonormal."""
    if statement.op != "is" or statement.property_name not in ("unit", "nonzero", "orthonormal", "orthogonal"):
        return False
    term = unfolded(statement.args[0])
    return (term.args[0] if term.op == "part" and term.args[1].op == "all" else term).op in _ORTHONORMAL


def _rules(left: Term, right: Term, reason: Reason, both_ways: bool = True) -> Iterator[Rule]:
    """The rule for an equation whose left side is one product, and that for its transpose."""
    pattern = product_of(left)
    if left.shape != SCALAR and 1 < (count := exponent(left) or 0) <= MOST_REPEATS:  # also once it is multiplied out
        yield from _rules(multiplied([left.args[0]] * count), right, reason, both_ways)
    if not pattern.coefficient or not (pattern.word or (pattern.scalars and left.shape == SCALAR)):
        return
    factor = pattern.factor if pattern.word else pattern._replace(scalars=())
    result = product_of(right / factor.term).term if summands(right) else right
    yield Rule(() if pattern.word else pattern.scalars, pattern.word, result, reason)
    if pattern.word and both_ways:
        turned = total(map(transposed, summands(result)), result.shape[::-1])
        is_quoted = opening(reason) == "since " and isinstance(last := reason[-1], Term) and last.op == "eq"
        said = (TRANSPOSING, reason[-1]) if is_quoted else reason
        yield Rule((), tuple(mirrored(pattern.word)), turned, said, is_mirrored=True)


def _stated(left: Term, right: Term, otherwise: str) -> Iterator[Rule]:
    return _rules(left, right, since(Term("eq", left, right), otherwise))


def _spectral(setting: Setting, node: Term) -> Iterator[Rule]:
    """For one eigenvector, all of them, or a run of them."""
    whole = node.args[0] if node.op == "part" else node
    s, v = plain(setting, whole.args[0]), node
    if node.op == "eigvec":
        value = Term("eigval", s, node.args[1])
        yield from _stated(s * v, value * v, "the eigenvector equation")
        if s in setting.invertible:
            yield from _stated(setting.inverse(s) * v, v / value, "the eigenvector equation")
        for size in (v.T * v, Term("norm", v)):
            yield from _rules(size, number(1), "eigenvectors have unit length")
        for other in setting.subterms:
            alike = other.op == "eigvec" and setting.value(other.args[0]) == setting.value(s)
            if alike and setting.scope.nf.integers.nonzero((other.args[1] - node.args[1]).size or ONE - ONE):
                yield from _rules(v.T * other, number(0), "eigenvectors are orthogonal")
        return
    yield from _rules(v.T * v, identity(v.shape[1]), "the eigenvectors are orthonormal")
    first, last = node.args[2].args if node.op == "part" else (number(1), integer(v.shape[1]))
    values = Term("eigvals", s)
    if v.shape[0] is v.shape[1]:
        yield from _rules(v * v.T, identity(v.shape[0]), "the eigenvectors are an orthonormal basis")
    else:
        values = Term("part", values, Term("span", first, last))
    diagonal = plain(setting, Term("diag", values))
    yield from _rules(s * v, v * diagonal, words("the columns of {} are eigenvectors", v))
    for other in (x for x in setting.subterms if x.op == "eigvec" and setting.value(x.args[0]) == setting.value(s)):
        if node.op == "eigvecs" and setting.scope.nf.integers.nonnegative(
            (other.args[1] - last - number(1)).size or -ONE
        ):
            yield from _rules(v.T * other, zeros((v.shape[1], ONE)), "the eigenvectors are orthogonal")


def _singular(node: Term) -> Iterator[Rule]:
    unit = "singular vectors are orthonormal"
    yield from _rules(node.T * node, identity(node.shape[1]), unit)
    if node.op in ("leftvecs", "rightvecs") and not node.args[1:]:
        yield from _rules(node * node.T, identity(node.shape[0]), unit)
    if node.op in ("leftvec", "rightvec"):
        yield from _rules(Term("norm", node), number(1), unit)
        yield from _rules(Term("norm", Term("leftvec", *node.args)), number(1), unit)
        a, other = (node.args[0], "leftvec") if node.op == "rightvec" else (node.args[0].T, "rightvec")
        image = Term("singval", *node.args) * Term(other, *node.args)
        yield from _stated(a * node, image, "by the singular value decomposition")
        yield from _rules(Term(other, *node.args).T * Term(other, *node.args), number(1), unit)


def _of_pair(setting: Setting, v: Term) -> Iterator[Rule]:
    a, b = v.args[:2]
    equation, basis = (("by ", written()[name].cite) for name in ("pair_equation", "pair_basis"))
    yield from _rules(v.T * b * v, identity(v.shape[1]), basis)
    if v.op == "pair_eigvec":
        yield from _rules(a * v, Term("pair_eigval", *v.args) * b * v, equation)
        for other in (x for x in setting.subterms if x.op == v.op and x.args[:2] == v.args[:2] and x is not v):
            yield from _rules(v.T * b * other, Term("indicator", Term("eq", v.args[2], other.args[2])), basis)
    else:
        yield from _rules(v * v.T, setting.inverse(b), basis)


def _by_conditioning(x: Term, given: Term, mean: Term) -> Iterator[Rule]:
    """From `E(x | given) = mean`."""
    tower = words("by the tower rule, as {}", Term("eq", Term("E_given", x, given), mean))
    yield from _rules(Term("E", x), Term("E", mean), tower, both_ways=False)
    yield from _rules(Term("Cov", x, given), Term("Cov", mean, given), tower, both_ways=False)
    yield from _rules(Term("Cov", given, x), Term("Cov", given, mean), tower, both_ways=False)
    parts = Term("E", Term("Var_given", x, given)) + Term("Var", Term("E_given", x, given))
    yield from _rules(Term("Var", x), parts, ("by ", written()["total_variance"].cite), both_ways=False)


def _by_projecting(setting: Setting, left: Term, right: Term) -> Reason | None:
    """For `A pinv(A) b = b`, where the author has said that b lies in the range."""
    for fact in (one for one in setting.scope.hypotheses if one.op == "inside" and one.args[1].op == "range"):
        projection = (matrix := fact.args[1].args[0]) * Term("pinv", matrix)
        if left is projection * right:
            return words("{} projects onto the range, and {}", projection, fact)
    return None


def _cleared(name: Term) -> Iterator[Rule]:
    """`b = inv(M) c` is best used as `M b = c`."""
    whole = product_of(name.args[0])
    if "sqrtm" in name.ops:  # there the roots cancel by themselves
        return
    if whole.word[1:] and (matrix := inverted(whole.word[0])):
        yield from _stated(matrix * name, whole._replace(word=whole.word[1:]).term, "by definition")
    if whole.word[1:] and (matrix := inverted(whole.word[-1])):
        yield from _stated(name * matrix, whole._replace(word=whole.word[:-1]).term, "by definition")


def shortening(setting: Setting, backward: Term | None = None) -> Iterator[Rule]:
    """Hypotheses, and the equations that define the functions in the claim."""
    for left, right in assumed_equations(setting):
        if Term("eq", left, right) is backward:
            yield from _rules(right, left, since(backward))
            continue
        if flipped(left) is right:
            turned = left if left.op == "transpose" else right
            yield from _rules(turned, flipped(turned), since(Term("eq", left, right)), both_ways=False)
            continue
        if is_subspace(left) and not summands(right):
            yield from _rules(Term("dim", left), number(0), since(Term("eq", left, right)))
        yield from _rules(left, right, _by_projecting(setting, left, right) or since(Term("eq", left, right)))
        if left.op == "E_given":
            yield from _by_conditioning(left.args[0], left.args[1], right)
        if left.op == "norm" and left.args[0].shape[1] is ONE:
            yield from _rules(left.args[0].T * left.args[0], right * right, "by assumption")
    for fact in setting.scope.hypotheses:
        for x, y in combinations(fact.args, 2) if fact.op == "independent" else ():
            for pair in ((x, y), (y, x)) if x.shape[1] is y.shape[1] is ONE else ():
                yield from _rules(covariance := Term("Cov", *pair), zeros(covariance.shape), "by independence")
                means = Term("E", pair[0]) * flipped(Term("E", pair[1]))
                yield from _rules(
                    Term("E", pair[0] * flipped(pair[1])), means, "the means of independent variables multiply"
                )
    for a, inverse in setting.inverses().items():
        if a.op == "sqrtm":
            yield from _stated(inverse * a.args[0] * inverse, identity(a.shape[0]), ROOT)
        for matrix in (a, a.args[0]) if a.op == "def" else (a,):
            for product in (matrix * inverse, inverse * matrix):
                yield from _stated(product, identity(a.shape[0]), INVERSE)
        if Term("is", a, data="orthogonal") in setting.scope.hypotheses:
            yield from _rules(inverse, a.T, since(Term("eq", inverse, a.T)))
    summed = [node for node in setting.goal.walk() if node.op in _ORTHONORMAL and node not in setting.subterms]
    for node in (*setting.subterms, *summed):
        a = node.args[0] if node.args else node
        if node.op == "part" and node.args[1].op == "all" and node.args[2:] and node.args[2].size is not None:
            yield from _of_columns(setting, node)
        if node.op == "pinv" and node.shape != SCALAR:
            for outer, inner in ((a, node), (node, a)):
                yield from _rules(outer * inner * outer, outer, PENROSE)
                yield from _rules(inner.T * outer.T, outer * inner, PENROSE, both_ways=False)
            yield from _rules(a.T * a * node, a.T, ("the Penrose conditions give ", Term("eq", a.T * a * node, a.T)))
            yield from _rules(node * a * a.T, a.T, ("the Penrose conditions give ", Term("eq", node * a * a.T, a.T)))
        elif node.op == "def" and not node.args[1:]:
            yield from _cleared(node)
        elif node.op == "sqrtm":
            yield from _rules(node * node, a, ROOT)
        elif node.op in ("ones", "mean", "cov"):
            count = a if node.op == "ones" else integer(a.shape[0])
            yield from _rules(Term("ones", count).T * Term("ones", count), count, "the ones add up to their number")
        elif node.op in ("eigvec", "eigvecs") or (
            a.op == "eigvecs" and node.op == "part" and (node.args[1].op, node.args[2].op) == ("all", "span")
        ):
            yield from _spectral(setting, node)
        elif node.op == "part" and unfolded(a).op == "eigvecs" and node.args[1].op == "all" and node.args[2].size:
            value = Term("eigval", s := unfolded(a).args[0], node.args[2])
            yield from _rules(s * node, value * node, words("the columns of {} are eigenvectors", a))
        elif node.op in ("leftvec", "rightvec", "leftvecs", "rightvecs"):
            yield from _singular(node)
        elif node.op in ("pair_eigvec", "pair_eigvecs"):
            yield from _of_pair(setting, node)
        elif node.op == "range":
            yield from _stated(Term("proj", node) * a, a, "a projection fixes its range")
        elif node.op == "eigval" and not setting.page.claim.statement.ops.isdisjoint(OPTIMA):
            yield from _spectral(setting, Term("eigvec", *node.args))


def cancelling(setting: Setting) -> Iterator[Rule]:
    """Equations between sums, solved for each term. They are of use only where the other terms then cancel."""
    equations: list[tuple[Term, Reason]] = [
        (left - right, since(Term("eq", left, right)))
        for left, right in assumed_equations(setting)
        if summands(left)[1:]
    ]
    for a in setting.inverses():
        body = a.args[0] if a.op == "def" else a
        if summands(body)[1:]:
            whole, reason = (a, definition_of(a)) if a.op == "def" else (Term("def", a, data=BRACKET), "factorise")
            equations.append((body - whole, reason))
    for angle in dict.fromkeys(node.args[0] for node in setting.subterms if node.op in ("sin", "cos")):
        sine, cosine = Term("sin", angle), Term("cos", angle)
        equations.append((sine * sine + cosine * cosine - number(1), CIRCLE))
    for zero, reason in equations:
        parts = [part for summand in summands(zero) for part in expanded(summand)]
        for chosen in (part for part in parts if part.term.op != "def" or part.coefficient > 0):
            yield from _rules(
                chosen.term, total((part.scaled(-1) for part in parts if part is not chosen), zero.shape), reason
            )


def folding(node: Term) -> Iterator[Rule]:
    """A definition read backwards: a sum of observations is n times their mean."""
    body = node.args[0] if node.op == "def" else definition(node)
    if body and len(summands(body)) == 1:
        for rule in _rules(body, node, definition_of(node)):
            parts = (*rule.word, *rule.scalars)
            if rule.word[1:] or any(way.op in ("sum", "E", "Var") for part in parts for way in (part, flipped(part))):
                yield rule


def solved(setting: Setting) -> Iterator[Rule]:
    """The name of an inverted sum, solved for its longest term: then the inverse cancels."""
    divisors = (node.args[1] if node.op == "div" else inverted(node) for node in setting.subterms)
    for name in dict.fromkeys(one for one in divisors if one and one.op == "def"):
        parts = summands(name.args[0])
        for chosen in sorted(parts, key=lambda part: -length(part.term))[:1] if parts[1:] else ():
            rest = total([product_of(name), *(part.scaled(-1) for part in parts if part is not chosen)], name.shape)
            yield from _rules(chosen.term, rest, since(Term("eq", chosen.term, rest), "definition of the inverted sum"))


def beside_an_inverse(setting: Setting) -> Iterator[Rule]:
    """For `K = F + G`, the product `F inv(K)` is `I - G inv(K)`, and so on for each term and side."""
    for matrix, inverse in setting.inverses().items():
        parts = summands(matrix.args[0] if matrix.op == "def" else matrix)
        for chosen in (part for part in parts if part.word and parts[1:]):
            rest = total((part for part in parts if part is not chosen), matrix.shape)
            for before, after in ((chosen.term * inverse, rest * inverse), (inverse * chosen.term, inverse * rest)):
                yield from _stated(before, identity(matrix.shape[0]) - tidy(after), INVERSE)


def _of_columns(setting: Setting, column: Term) -> Iterator[Rule]:
    """Of a matrix whose columns are orthonormal."""
    matrix, index = column.args[0], column.args[2]
    is_orthonormal = is_of_eigenvectors(Term("is", matrix, data="orthonormal")) or matrix.op == "identity"
    if not is_orthonormal and not is_evidently(setting, matrix, "orthonormal"):
        return
    reason = (
        "a coordinate vector has length 1"
        if matrix.op == "identity"
        else words("the columns of {} are orthonormal", matrix)
    )
    yield from _rules(column.T * column, number(1), reason)
    for other in (x for x in setting.subterms if x.op == "part" and x.args[:2] == column.args[:2] and x is not column):
        if (gap := (other.args[2] - index).size) and setting.scope.nf.integers.nonzero(gap):
            yield from _rules(column.T * other, number(0), words("the columns of {} are orthogonal", matrix))


def lemmas(setting: Setting) -> Iterator[Rule]:
    """The instances of axioms and lemmas that the goal's proof uses, where they are equations."""
    is_recorded = setting.scope.recorded(setting.goal)
    for ground in (
        setting.grounds if is_recorded else [one for one in setting.scope.uses.values() if clause(one.source) is None]
    ):
        stated, reason = ground.statement, setting.reason(ground)
        if (
            stated.op != "eq"
            or not reason
            or stated not in setting.scope.uses
            or ("normal_pdf" in setting.goal.ops and "log" in setting.goal.ops and "exp" in stated.ops)
            or (setting.scope.is_claimed(stated) and not setting.is_main)
            or "square" in ground.source.removesuffix("_square")
        ):
            continue
        left, right = plain(setting, stated).args
        is_the_goal = clause(ground.source) is not None and setting.value(stated) == setting.value(setting.goal)
        if setting.is_readable(left - right) and setting.value(left) != setting.value(right) and not is_the_goal:
            yield from _rules(left, right, reason)
