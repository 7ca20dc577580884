"""Moves for means, variances and covariances."""

from symcheck.explain.laws import Say, multiply_out, transpose_of
from symcheck.explain.linearity import constant_ends, varying
from symcheck.explain.names import name_for
from symcheck.explain.products import (
    BRACKET,
    SUMS,
    Product,
    exponent,
    joined,
    letters,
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
from symcheck.explain.wording import since, words
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.shapes import CONDITIONALS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, integer, number, substitute, zeros


def bilinearity(term: Term, say: Say) -> Term:
    def pieces(x: Term) -> list[tuple[Term, Term]]:
        """Each random summand as a constant times a random column."""
        found = []
        for product in (part for part in summands(x) if part.term.is_random):
            random = [scalar for scalar in product.scalars if scalar.is_random]
            word = [*product.word, *(letter for scalar in random for letter in letters(scalar))]
            outer = product.factor._replace(scalars=tuple(s for s in product.scalars if not s.is_random)).term
            start, _ = constant_ends(word, lambda letter: letter.is_random)
            simple = not outer.is_random and start == len(word) - 1
            if simple:
                random_part = total((part for part in summands(word[start]) if part.term.is_random), word[start].shape)
            found.append((multiplied([outer, *word[:start]]), random_part) if simple else (number(1), product.term))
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
        varies = varying(node) if node.op in ("sum", "E") else None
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
    if term is given or not term.is_random or (term.op in CONDITIONALS and term.args[1] is given):
        return True
    return term.op not in ("var", "member", *CONDITIONALS) and all(_is_function_of(x, given) for x in term.args)


def _squared(term: Term) -> Term | None:
    """The `d` of `d d'` or `d^2`."""
    term = unbracketed(term)
    is_square = exponent(term) == 2 or (term.op == "mul" and term.args[1] is flipped(term.args[0]))
    return term.args[0] if is_square and term.args[0].shape[1] is ONE else None


def second_moments(setting: Setting, term: Term, say: Say) -> Term:
    """`E(x x')` in terms of a variance that the claim speaks of."""
    spoken_of = (*setting.subterms, *(Term("Var", law.args[0]) for law in _normal_laws(setting)))
    variances = {Term("E", x.args[0] * flipped(x.args[0])): x for x in spoken_of if x.op == "Var"}

    def change(node: Term) -> Term | None:
        if not (variance := variances.get(node)) or variance.args[0].op != "var":
            return None
        mean = Term("E", variance.args[0])
        say(since(Term("eq", node, result := variance + mean * flipped(mean))))
        return result

    return on_nodes(term, change)


def _normal_laws(setting: Setting) -> list[Term]:
    return [fact for fact in setting.scope.hypotheses if fact.op == "normal" and fact.args[0].op == "var"]


def about_the_centre(setting: Setting, term: Term, say: Say) -> Term:
    """In a moment of a quadratic form, a normal vector is written as its mean plus the rest."""

    def change(node: Term) -> Term | None:
        for x, mean, _ in (law.args for law in _normal_laws(setting) if node.op in ("Var", "Cov")):
            if summands(mean) and any(sum(y is x for y in shown(arg)) > 1 for arg in node.args):
                rest = name_for(setting.page, x - mean, "z w")
                say(("definition of ", rest))
                return node.with_args(multiply_out(on_nodes(arg, {x: mean + rest}.get), len) for arg in node.args)
        return None

    return on_nodes(term, change)


def isserlis(setting: Setting, term: Term, say: Say) -> Term:
    """The moments of a centred normal vector, up to those of two quadratic forms."""

    def change(node: Term) -> Term | None:
        for x, mean, spread in (law.args for law in _normal_laws(setting) if node.op in ("E", "Var", "Cov")):
            z = setting.page.names.get(x - mean, x - mean) if summands(mean) else x
            args = node.args * 2 if node.op == "Var" else node.args
            words = [[*(y for s in part.scalars for y in letters(s)), *part.word] for part in map(product_of, args)]
            random = [letter for word in words for letter in word if letter.is_random]
            if not random or not set(random) <= {z, z.T}:
                continue
            forms = [form for arg in args for s in product_of(arg).scalars if (form := _matrix_of(s, z))]
            if len(random) % 2 and random[1:]:
                say("odd moments of a centred normal vector vanish")
                return zeros(node.shape)
            if len(random) == 4 and len(forms) == 2 and all(arg.shape == SCALAR for arg in args):
                say("by Isserlis' formula for fourth moments")
                a, b = (form * spread for form in forms)
                is_symmetric = setting.value(forms[1].T) == setting.value(forms[1])
                pairs = Term("tr", a * b) + Term("tr", a * (b if is_symmetric else forms[1].T * spread))
                pairs = number(2) * Term("tr", a * b) if is_symmetric else pairs
                factors = (s for arg in args for s in product_of(arg).scalars if not s.is_random)
                rest = joined([*factors, *(product_of(arg)._replace(scalars=()).term for arg in args)]).term
                return rest * (pairs + Term("tr", a) * Term("tr", b) if node.op == "E" else pairs)
            if len(random) == 2 and node.op == "Var" and z is not x and args[0] is z:
                say(since(Term("eq", node, spread)))
                return spread
        return None

    return on_nodes(term, change)


def _matrix_of(scalar: Term, z: Term) -> Term | None:
    """The `A` of `z' A z`."""
    word = letters(scalar)
    is_form = len(word) > 1 and word[0] is z.T and word[-1] is z
    return (multiplied(word[1:-1]) if word[2:] else identity(z.shape[0])) if is_form else None
