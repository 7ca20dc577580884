"""The equations that one claim has to hand, as rules for rewriting products."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symcheck.explain.laws import expanded
from symcheck.explain.products import (
    Product,
    joined,
    length,
    letters,
    mirrored,
    product_of,
    summands,
    total,
    transposed,
)
from symcheck.explain.setting import Setting, instances
from symcheck.explain.wording import CIRCLE, INVERSE, PENROSE, ROOT, definition_of, since, source
from symcheck.kernel.definitions import definition, meaning
from symcheck.terms.arithmetic import flipped
from symcheck.terms.claims import Citation
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, integer, number


class Rule(NamedTuple):
    """Scalars, or else a word, and what they equal."""

    scalars: tuple[Term, ...]
    word: tuple[Term, ...]
    result: Term
    reason: str
    citations: tuple[Citation, ...] = ()

    def applied(self, setting: Setting, product: Product) -> Product | None:
        if not self.word:
            rest = list(product.scalars)
            for wanted in self.scalars:
                found = next(
                    (
                        s
                        for s in rest
                        if (s.op == "mul") == (wanted.op == "mul") and setting.value(s) == setting.value(wanted)
                    ),
                    None,
                )
                if found is None:
                    return None
                rest.remove(found)
            return product_of(self.result).times(product._replace(scalars=tuple(rest)))
        if changed := self._in_word(setting, product.word):
            return product.factor.times(changed)
        for at, scalar in enumerate(product.scalars):
            if scalar.op == "mul" and (changed := self._in_word(setting, letters(scalar))):
                before = Product(SCALAR, scalars=product.scalars[:at])
                return before.times(changed).times(product._replace(scalars=product.scalars[at + 1 :]))
        return None

    def _in_word(self, setting: Setting, word: Sequence[Term]) -> Product | None:
        size = len(self.word)
        for at in range(len(word) - size + 1):
            if all(setting.value(a) == setting.value(b) for a, b in zip(word[at:], self.word, strict=False)):
                return joined([*word[:at], self.result, *word[at + size :]])
        return None


def _rules(left: Term, right: Term, reason: str, citations: tuple[Citation, ...] = ()) -> Iterator[Rule]:
    """The rule for an equation whose left side is one product, and that for its transpose."""
    pattern = product_of(left)
    if not pattern.coefficient or not (pattern.word or (pattern.scalars and left.shape == SCALAR)):
        return
    factor = pattern.factor if pattern.word else pattern._replace(scalars=())
    result = product_of(right / factor.term).term if summands(right) else right
    yield Rule(() if pattern.word else pattern.scalars, pattern.word, result, reason, citations)
    if pattern.word:
        turned = total(map(transposed, summands(result)), result.shape[::-1])
        yield Rule((), tuple(mirrored(pattern.word)), turned, reason, citations)


def _stated(left: Term, right: Term, otherwise: str) -> Iterator[Rule]:
    return _rules(left, right, since(Term("eq", left, right), otherwise))


def _equations(statement: Term) -> Iterator[Term]:
    for part in conjuncts(statement):
        if part.op == "eq":
            yield part
        elif part.op == "is" and part.property_name in (
            "unit",
            "orthonormal",
            "orthogonal",
            "idempotent",
            "projection",
            "skew",
        ):
            yield from _equations(meaning(part) or part)
        elif part.op == "is" and part.property_name == "symmetric" and part.args[0].op != "var":
            yield Term("eq", part.args[0].T, part.args[0])


def _hypotheses(setting: Setting) -> Iterator[tuple[Term, Term]]:
    for equation in _equations(Term("and", *setting.hypotheses)):
        if equation.args[0].size is None or equation.args[1].size is None:
            left, right = equation.args
            yield (
                (right, left)
                if length(right) > length(left) + 2 and len(summands(right)) == 1 and left.op not in ("Var", "E", "Cov")
                else (left, right)
            )


def _spectral(setting: Setting, node: Term) -> Iterator[Rule]:
    s, v = setting.named(node.args[0]), setting.named(node)
    if node.op == "eigvec":
        yield from _rules(s * v, setting.named(Term("eigval", *node.args)) * v, "the eigenvector equation")
        if s in setting.invertible:
            yield from _rules(
                setting.inverse(s) * v, v / setting.named(Term("eigval", *node.args)), "the eigenvector equation"
            )
        yield from _rules(v.T * v, number(1), "eigenvectors have unit length")
        for other in setting.subterms:
            alike = other.op == "eigvec" and setting.value(other.args[0]) == setting.value(s)
            if alike and setting.nf.integers.nonzero((other.args[1] - node.args[1]).size or ONE - ONE):
                yield from _rules(v.T * other, number(0), "eigenvectors are orthogonal")
        return
    yield from _rules(v.T * v, identity(v.shape[1]), "the eigenvectors are orthonormal")
    if len(node.args) == 1:
        yield from _rules(v * v.T, identity(v.shape[0]), "the eigenvectors are an orthonormal basis")
        values = setting.named(Term("diag", Term("eigvals", node.args[0])))
        yield from _rules(s * v, v * values, "the eigenvector equations")


def shortening(setting: Setting) -> Iterator[Rule]:
    """Hypotheses, and the equations that define the functions in the claim."""
    for left, right in _hypotheses(setting):
        yield from _stated(left, right, "by assumption")
        if left.op == "norm" and left.args[0].shape[1] is ONE:
            yield from _rules(left.args[0].T * left.args[0], right * right, "by assumption")
    for a, inverse in setting.inverses().items():
        for matrix in (a, a.args[0]) if a.op == "def" else (a,):
            for product in (matrix * inverse, inverse * matrix):
                yield from _stated(product, identity(a.shape[0]), INVERSE)
        if (orthogonal := Term("is", a, data="orthogonal")) in setting.hypotheses:
            yield from _rules(inverse, a.T, since(orthogonal))
    for node in setting.subterms:
        a = node.args[0] if node.args else node
        if node.op == "pinv" and node.shape != SCALAR:
            for outer, inner in ((a, node), (node, a)):
                yield from _rules(outer * inner * outer, outer, PENROSE)
        elif node.op == "sqrtm":
            yield from _rules(node * node, a, ROOT)
        elif node.op in ("ones", "mean", "cov"):
            count = a if node.op == "ones" else integer(a.shape[0])
            yield from _rules(Term("ones", count).T * Term("ones", count), count, "the ones add up to their number")
        elif node.op in ("eigvec", "eigvecs"):
            yield from _spectral(setting, node)
        elif node.op == "eigval" and not setting.link.statement.ops.isdisjoint(OPTIMA):
            yield from _spectral(setting, Term("eigvec", *node.args))


def cancelling(setting: Setting) -> Iterator[Rule]:
    """Equations between sums, solved for each term. They are of use only where the other terms then cancel."""
    equations = [
        (left - right, since(Term("eq", left, right))) for left, right in _hypotheses(setting) if summands(left)[1:]
    ]
    for a, inverse in setting.inverses().items():
        body, one = a.args[0] if a.op == "def" else a, identity(a.shape[0])
        if summands(body)[1:]:
            reason = since(Term("eq", a * inverse, one), INVERSE)
            equations += [(body * inverse - one, reason), (inverse * body - one, reason)]
    for angle in dict.fromkeys(node.args[0] for node in setting.subterms if node.op in ("sin", "cos")):
        sine, cosine = Term("sin", angle), Term("cos", angle)
        equations.append((sine * sine + cosine * cosine - number(1), CIRCLE))
    for zero, reason in equations:
        parts = [part for summand in summands(zero) for part in expanded(summand)]
        for chosen in parts:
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


def lemmas(setting: Setting) -> Iterator[Rule]:
    """The instances of axioms and lemmas in the certificate that are equations."""
    for origin, stated in instances(setting.certificate):
        if (
            stated.op == "eq"
            and stated.free <= setting.symbols
            and (name := source(origin.rule, origin.data)) not in ("", ROOT)
        ):
            left, right = map(setting.named, stated.args)
            cited = origin.data.rpartition(".")[0]
            if setting.is_readable(left - right) and setting.value(left) != setting.value(right):
                yield from _rules(left, right, name, (Citation(cited),) if cited in setting.earlier else ())
