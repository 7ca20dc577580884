"""Moves that use the linearity of sums, traces and expectations."""

from collections.abc import Callable, Sequence

from symcheck.explain.laws import Say
from symcheck.explain.products import (
    Product,
    letters,
    mirrored,
    on_nodes,
    product_of,
    summands,
    total,
)
from symcheck.explain.wording import CYCLIC, OWN_TRACE, SCALAR_TRANSPOSE
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, integer, number


def varying(node: Term) -> Callable[[Term], bool]:
    return (lambda part: node.bound[0] in part.free) if node.op == "sum" else lambda part: part.is_random


def constant_ends(word: Sequence[Term], varies: Callable[[Term], bool]) -> tuple[int, int]:
    places = [at for at, letter in enumerate(word) if varies(letter)]
    return (places[0], places[-1] + 1) if places else (0, 0)


def _pulled_out(node: Term, product: Product) -> Term:
    """The sum or expectation of one product, with the constant factors outside."""
    varies = varying(node)
    if not varies(product.term):
        count = integer((node.args[2] - node.args[1] + number(1)).size or ONE) if node.op == "sum" else number(1)
        return count * product.term
    outer = product.factor._replace(
        scalars=tuple(s for s in product.scalars if not varies(s)),
        divisors=tuple(s for s in product.divisors if not varies(s)),
    )
    inner = [s for s in product.scalars if varies(s)]
    word = list(product.word)
    if word and not any(map(varies, word)):
        outer, word = outer._replace(shape=product.shape, word=product.word), []
    elif not word:
        outer = outer._replace(shape=product.shape)
    for scalar in [s for s in inner if s.op == "mul"]:
        if not word or word[-1].shape[1] is ONE:
            word += letters(scalar)
        elif word[0].shape[0] is ONE:
            word[:0] = letters(scalar)
        else:
            continue
        inner.remove(scalar)
    start, end = constant_ends(word, varies)
    body = multiplied([*inner, *word[start:end]])
    if below := [s for s in product.divisors if varies(s)]:
        body = body / multiplied(below)
    whole = (
        node.with_args((flipped(body), *node.args[1:])).T
        if body.op == "transpose"
        else node.with_args((body, *node.args[1:]))
    )
    return outer.term * multiplied([*word[:start], whole, *word[end:]])


def linearity(term: Term, say: Say) -> Term:
    def split(node: Term) -> Term | None:
        if node.op not in ("sum", "E", "tr"):
            return None
        parts = summands(node.args[0])
        if node.op == "tr":
            terms = [part.factor.term * _trace(part, say) for part in parts]
        else:
            terms = [_pulled_out(node, part) for part in parts]
        result = total((product for part in terms for product in summands(part)), node.shape)
        if len(parts) == 1 and result.op == node.op and summands(result.args[0]) == parts:
            return None
        if len(parts) != 1 or parts[0].word or node.op != "tr" or parts[0].factor != Product(SCALAR):
            say("linearity of " + {"sum": "the sum", "E": "expectation", "tr": "the trace"}[node.op])
        return result

    # Inner products must face the right way first.
    return on_nodes(term, split) if face_inwards(term, len) is term else term


def entries(term: Term, say: Say) -> Term:
    def split(node: Term) -> Term | None:
        if node.op == "E" and node.args[0].op == "part" and node.args[0].args[0].op == "def":
            return node.args[0].with_args((Term("E", node.args[0].args[0]), *node.args[0].args[1:]))
        if node.op != "part":
            return None
        parts = summands(node.args[0])
        taken = (
            part.factor.times(product_of(node.with_args((Product(part.shape, word=part.word).term, *node.args[1:]))))
            for part in parts
        )
        return total(taken, node.shape)

    say("take entries term by term")
    return on_nodes(term, split)


def _trace(product: Product, say: Say) -> Term:
    if not product.word:
        say("the trace of the identity" if product.shape != SCALAR else OWN_TRACE)
        return integer(product.shape[0])
    return Term("tr", multiplied(product.word))


def trace_inside(term: Term, say: Say) -> Term:
    def enter(node: Term) -> Term | None:
        if node.op != "tr":
            return None
        product = product_of(node.args[0])
        places = [at for at, letter in enumerate(product.word) if letter.op in ("sum", "E")]
        if len(places) != 1:
            return None
        word, outer = list(product.word), product.word[places[0]]
        if any(map(varying(outer), word)) or len(product_of(outer.args[0]).word) < 2:
            return None
        word[places[0]] = outer.args[0]
        say("linearity of the trace")
        return product.factor.term * outer.with_args((Term("tr", multiplied(word)), *outer.args[1:]))

    return on_nodes(term, enter)


def trace_outside(term: Term, say: Say) -> Term:
    """`E(x' A x)` becomes `tr(A E(x x'))`."""

    def leave(node: Term) -> Term | None:
        if node.op not in ("sum", "E") or (body := product_of(node.args[0])) != Product(
            SCALAR, scalars=body.scalars[:1]
        ):
            return None
        word = letters(body.term)
        if [varying(node)(letter) for letter in word] != [True, *[False] * (len(word) - 2), True]:
            return None
        say(CYCLIC)
        say("linearity of the trace")
        return Term("tr", multiplied([*word[1:-1], node.with_args((word[-1] * word[0], *node.args[1:]))]))

    return on_nodes(term, leave)


def face_inwards(term: Term, say: Say) -> Term:
    """Under a sum or an expectation, `(a' x)^2` becomes `a' x x' a`, so that the constants can come out."""

    def turned(scalar: Term, varies: Callable[[Term], bool], end: int) -> Term:
        word = letters(scalar)
        return multiplied(mirrored(word)) if not varies(word[end]) and varies(word[-1 - end]) else scalar

    def orient(node: Term) -> Term | None:
        if node.op not in ("sum", "E"):
            return None
        varies, before, after = varying(node), summands(node.args[0]), []
        for product in before:
            scalars = list(product.scalars)
            places = [at for at, scalar in enumerate(scalars) if scalar.op == "mul" and varies(scalar)]
            ends = [end for end, size in zip((-1, 0), product.shape, strict=True) if size is ONE]
            if len(places) == len(ends):
                for at, end in zip(places, ends, strict=True):
                    scalars[at] = turned(scalars[at], varies, end)
            after.append(product._replace(scalars=tuple(scalars)))
        return None if after == before else node.with_args((total(after, node.shape), *node.args[1:]))

    say(SCALAR_TRANSPOSE)
    return on_nodes(term, orient)
