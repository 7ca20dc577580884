"""Moves that use the linearity of sums, traces, expectations and covariances."""

from collections.abc import Callable, Sequence

from symcheck.explain.laws import Say, transpose_of
from symcheck.explain.products import (
    BRACKET,
    SUMS,
    Product,
    exponent,
    letters,
    mirrored,
    on_nodes,
    product_of,
    shown,
    summands,
    tidy,
    total,
    unbracketed,
    unfolded,
)
from symcheck.explain.setting import Setting
from symcheck.explain.wording import CYCLIC, OWN_TRACE, SCALAR_TRANSPOSE, since, words
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, integer, number, substitute, zeros


def _varies(node: Term) -> Callable[[Term], bool]:
    return (lambda part: node.bound[0] in part.free) if node.op == "sum" else lambda part: part.is_random


def _constant_ends(word: Sequence[Term], varies: Callable[[Term], bool]) -> tuple[int, int]:
    places = [at for at, letter in enumerate(word) if varies(letter)]
    return (places[0], places[-1] + 1) if places else (0, 0)


def _pulled_out(node: Term, product: Product) -> Term:
    """The sum or expectation of one product, with the constant factors outside."""
    varies = _varies(node)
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
    start, end = _constant_ends(word, varies)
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
        if any(map(_varies(outer), word)) or len(product_of(outer.args[0]).word) < 2:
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
        if [_varies(node)(letter) for letter in word] != [True, *[False] * (len(word) - 2), True]:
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
        varies, before, after = _varies(node), summands(node.args[0]), []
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


def bilinearity(term: Term, say: Say) -> Term:
    def pieces(x: Term) -> list[tuple[Term, Term]]:
        """Each random summand as a constant times a random column."""
        found = []
        for product in (part for part in summands(x) if part.term.is_random):
            random = [scalar for scalar in product.scalars if scalar.is_random]
            word = [*product.word, *(letter for scalar in random for letter in letters(scalar))]
            outer = product.factor._replace(scalars=tuple(s for s in product.scalars if not s.is_random)).term
            start, _ = _constant_ends(word, lambda letter: letter.is_random)
            simple = not outer.is_random and start == len(word) - 1
            if simple:
                varying = total((part for part in summands(word[start]) if part.term.is_random), word[start].shape)
            found.append((multiplied([outer, *word[:start]]), varying) if simple else (number(1), product.term))
        return found

    def split(node: Term) -> Term | None:
        if node.op not in ("Var", "Cov"):
            return None
        x, y = node.args[0], node.args[-1]
        if y.op == "part" and y.shape == x.shape == SCALAR and len(y.args) == 2 and y.args[0].shape[1] is ONE:
            whole, index = y.args
            if x.op == "part" and x.args[0] is whole:
                return Term("part", Term("Var", whole), x.args[1], index)
            return Term("part", Term("Cov", whole, x), index)
        if x.op == "part" and y.shape == x.shape == SCALAR and len(x.args) == 2 and x.args[0].shape[1] is ONE:
            return Term("part", Term("Cov", x.args[0], y), x.args[1])
        terms = [
            a * (Term("Var", x) if x is y else Term("Cov", x, y)) * transpose_of(b)
            for a, x in pieces(node.args[0])
            for b, y in pieces(node.args[-1])
        ]
        result = total(map(product_of, terms), node.shape)
        return (
            None
            if result.op == node.op and [summands(x) for x in result.args] == [summands(x) for x in node.args]
            else result
        )

    say("covariance is bilinear")
    return on_nodes(term, split)


def moments(term: Term, say: Say) -> Term:
    def split(node: Term) -> Term | None:
        if node.op not in ("Var", "Cov"):
            return None
        x, y = node.args[0], node.args[-1]
        moments = Term("E", x * flipped(y)) - Term("E", x) * flipped(Term("E", y))
        say(since(Term("eq", node, tidy(moments)), "by the moment formula for the covariance"))
        return moments

    return on_nodes(term, split)


def of_data(term: Term, say: Say) -> Term:
    """A linear map of the observations comes out of their mean and covariance."""

    def split(node: Term) -> Term | None:
        word = product_of(node.args[0]).word if node.op in ("cov", "mean") else ()
        if len(word) < 2 or len(summands(node.args[0])) > 1 or product_of(node.args[0]).factor != Product(SCALAR):
            return None
        inner = node.with_args((multiplied(word[:-1]), *node.args[1:]))
        say("the sample covariance is bilinear" if node.op == "cov" else "the mean is linear")
        return flipped(word[-1]) * inner * word[-1] if node.op == "cov" else flipped(word[-1]) * inner

    return on_nodes(term, split)


def about_the_mean(setting: Setting, term: Term, say: Say) -> Term:
    """Under a sum or an expectation, `x - a` becomes `(x - m) + (m - a)`, and each bracket stays in one piece."""

    def mean_of(node: Term, x: Term) -> Term | None:
        if node.op == "E":
            return Term("E", x)
        average = setting.value(node.with_args((x, *node.args[1:])) / node.args[2])
        return next((name for name in setting.subterms if name.op == "def" and setting.value(name) == average), None)

    def split(node: Term) -> Term | None:
        varies = _varies(node) if node.op in ("sum", "E") else None
        for part in shown(body := unbracketed(node.args[0])) if varies else ():
            is_offset = varies and part.op == "sub" and varies(part.args[0]) and not varies(part.args[1])
            if is_offset and part is not body and (mean := mean_of(node, part.args[0])):
                if setting.value(mean) == setting.value(part.args[1]):
                    return None
                say(("add and subtract ", mean))
                first, second = (Term("def", x, data=BRACKET) for x in (part.args[0] - mean, mean - part.args[1]))
                return node.with_args((on_nodes(body, {part: first + second}.get), *node.args[1:]))
        return None

    return on_nodes(term, split)


def deviations(setting: Setting, term: Term, say: Say) -> Term:
    def vanish(node: Term) -> Term | None:
        is_total = node.op in ("sum", "E") and node.args[0].data == BRACKET
        return zeros(node.shape) if is_total and setting.value(node) == setting.value(zeros(node.shape)) else None

    say("deviations from the mean cancel")
    return on_nodes(term, vanish)


def of_a_sample(setting: Setting, term: Term, say: Say) -> Term:
    """A moment of the observations, or of their sum or mean, in terms of the first observation's."""

    def known(node: Term) -> Term | None:
        families = [symbol for symbol in node.free if symbol.kind == "iid"] if node.op in ("E", "Var", "Cov") else []
        if len(families) != 1 or any(part.op in SUMS for part in shown(node)) or families[0].shape[1] is not ONE:
            return None
        if node.op != "Cov" and unfolded(node.args[0]).op in ("member", "div", "sum"):  # these go term by term
            return None
        first, n = Term("member", integer(families[0].range[0]), data=families[0]), integer(families[0].range[1])
        mean, variance = Term("E", first), Term("Var", first)
        squared = mean * flipped(mean)
        spreads = (variance, variance / n, n * variance)
        values = [
            mean,
            n * mean,
            *spreads,
            squared,
            variance + squared,
            variance / n + squared,
            n * (variance + squared),
        ]
        values += [n * variance + n * n * squared, variance + n * squared, zeros(node.shape)]
        return next((x for x in values if x.shape == node.shape and setting.value(x) == setting.value(node)), None)

    def quoted(node: Term) -> Term | None:
        if value := known(node):
            if len({x for x in unfolded(node).walk() if x.op == "member"}) > 1 or "sum" in node.ops:
                say("the observations are independent")
            say(("since ", Term("eq", node, tidy(value))))
        return value

    return on_nodes(term, quoted)


def term_by_term(setting: Setting, term: Term, say: Say) -> Term:
    """The mean or the variance of a sum of observations."""

    def change(node: Term) -> Term | None:
        if not any(symbol.kind == "iid" for symbol in node.free):
            return None
        if node.op == "sum" and node.args[0].op in ("E", "Var") and node.args[1] is number(1):
            result = node.args[2] * substitute(node.args[0], {node.bound[0]: number(1)})
            reason = "the observations are identically distributed"
        elif node.op in ("E", "Var") and (inner := node.args[0]).op == "sum":
            result = inner.with_args((Term(node.op, inner.args[0]), *inner.args[1:]))
            reason = "linearity of expectation" if node.op == "E" else "the variances of independent variables add"
        elif node.op == "E" and (deviation := _squared(node.args[0])) and deviation.op == "sub":
            result, reason = Term("Var", deviation), "this difference has mean zero"
        else:
            return None
        if setting.value(result) != setting.value(node):
            return None
        say(reason)
        return result

    return on_nodes(term, change)


def by_conditioning(setting: Setting, term: Term, say: Say) -> Term:
    """The mean of a product whose first factor is known, given the condition of an expectation in the claim."""
    conditions = dict.fromkeys(node.args[1] for node in setting.subterms if node.op == "E_given")

    def change(node: Term) -> Term | None:
        for given in conditions if node.op == "E" and node.args[0].op == "mul" else ():
            first, second = node.args[0].args
            if _is_function_of(first, given) and first.is_random and not _is_function_of(second, given):
                say(
                    words(
                        "by the tower rule, as {} is a function of {}",
                        first.args[0] if first.op == "transpose" else first,
                        given,
                    )
                )
                return Term("E", first * Term("E_given", second, given))
        if node.op != "E_given":
            return None
        parts, given = summands(node.args[0]), node.args[1]
        if len(parts) < 2 or not any(_is_function_of(part.term, given) for part in parts):
            return None
        say("what is known comes out of a conditional expectation")
        means = (
            part
            if _is_function_of(part.term, given)
            else product_of(Term("E_given", part.scaled(1 / part.coefficient).term, given)).scaled(part.coefficient)
            for part in parts
        )
        return total(means, node.shape)

    return on_nodes(term, change)


def _is_function_of(term: Term, given: Term) -> bool:
    if term is given or not term.is_random or (term.op in ("E_given", "Var_given") and term.args[1] is given):
        return True
    return term.op not in ("var", "member", "E_given", "Var_given") and all(
        _is_function_of(x, given) for x in term.args
    )


def _squared(term: Term) -> Term | None:
    """The `d` of `d d'` or `d^2`."""
    term = unbracketed(term)
    is_square = exponent(term) == 2 or (term.op == "mul" and term.args[1] is flipped(term.args[0]))
    return term.args[0] if is_square and term.args[0].shape[1] is ONE else None


def second_moments(setting: Setting, term: Term, say: Say) -> Term:
    """`E(x x')` in terms of a variance that the claim speaks of."""
    variances = {Term("E", x.args[0] * flipped(x.args[0])): x for x in setting.subterms if x.op == "Var"}

    def change(node: Term) -> Term | None:
        if not (variance := variances.get(node)) or variance.args[0].op != "var":
            return None
        mean = Term("E", variance.args[0])
        say(since(Term("eq", node, result := variance + mean * flipped(mean))))
        return result

    return on_nodes(term, change)
