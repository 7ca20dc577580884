"""Derivatives as a course takes them: the differential, and then the coefficient of `dX` in it."""

from collections.abc import Iterator

from symcheck.explain.laws import Say
from symcheck.explain.products import (
    Product,
    exponent,
    inverted,
    on_nodes,
    product_of,
    summands,
    tidy,
    total,
    transposed,
)
from symcheck.explain.setting import Setting
from symcheck.kernel.definitions import definition
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.arithmetic import added, flipped, multiplied
from symcheck.terms.entries import new_index, unit
from symcheck.terms.shapes import selection
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, identity, integer, number, var, zeros


def change_in(x: Term) -> Term:
    return var(Symbol(f"d{x.name}", x.shape))


def paired(a: Term, b: Term) -> Term:
    """The inner product, in the form that suits the shape."""
    if ONE not in a.shape:
        return Term("tr", flipped(a) * b)
    return flipped(a) * b if a.shape[1] is ONE else b * flipped(a)


def differentiate(setting: Setting, term: Term, say: Say) -> Term:
    def one(node: Term) -> Term | None:
        if node.op not in ("grad", "diff") or node.args[1].op != "var" or node.args[0].op == "apply":
            return None
        f, x = node.args
        if (inner := on_nodes(f, one)) is not f:  # one order at a time
            return node.with_args((inner, x))
        try:
            if node.op == "diff":
                return differential(setting, f, x, number(1), say)
            return coefficient(differential(setting, f, x, change_in(x), say), change_in(x))
        except Unsupported:
            return None

    return on_nodes(term, one)


def differential(setting: Setting, f: Term, x: Term, dx: Term, say: Say) -> Term:
    one, two = number(1), number(2)
    rules: list[str] = []

    def d(term: Term) -> Term:
        if x.symbol not in term.free:
            return zeros(term.shape)
        if term is x:
            return dx
        a, b = (*term.args, term, term)[:2]
        count = exponent(term)
        if term.op == "def":
            return d(a)
        if term.op == "apply" and term.args == (x,) and x.shape == SCALAR:
            return Term("diff", term, x) * dx
        if term.op == "tr" and a.op == "kron" and a.args[0].shape[0] is a.args[0].shape[1]:
            rules.append("the rule that the trace of a Kronecker product is the product of the traces")
            return d(Term("tr", a.args[0]) * Term("tr", a.args[1]))
        if term.op == "transpose":
            return total((_with_sign_outside(part) for part in summands(d(a))), term.shape)
        if term.op == "mul":
            rules.extend(["the product rule"] if x.symbol in a.free and x.symbol in b.free else [])
            products = [*(part.term * b for part in summands(d(a))), *(a * part.term for part in summands(d(b)))]
            return added(products, term.shape)
        if term.operator.linear == "jointly":
            return term.with_args(map(d, term.args))
        if term.operator.linear == "first":
            return term.with_args((d(a), *term.args[1:]))
        if term.operator.linear == "each":
            parts = [term.with_args(pair) for pair, side in (((d(a), b), a), ((a, d(b)), b)) if x.symbol in side.free]
            rules.extend(["the product rule"] if parts[1:] else [])
            return parts[0] + parts[1] if parts[1:] else parts[0]
        if term.op == "div" and x.symbol not in b.free:
            return d(a) / b
        if term.op == "div":
            rules.append("the quotient rule")
            return d(a) / b - a * d(b) / Term("pow", b, two)
        if inverted(term):
            rules.append("the derivative of an inverse")
            return -(term * d(a) * term)
        if term.op == "det" and (split := determinants(a)) and not setting.scope.is_defined(setting.inverse(a)):
            rules.append("the product rule for determinants")
            return d(split)
        if term.op == "det" or (term.op == "log" and _without_abs(a).op == "det"):
            matrix = _without_abs(a).args[0] if term.op == "log" else a
            rules.append("Jacobi's formula")
            if not setting.scope.is_defined(inverse := setting.inverse(matrix)):
                return Term("tr", Term("adj", matrix) * d(matrix)) / (_without_abs(a) if term.op == "log" else one)
            return (term if term.op == "det" else one) * Term("tr", inverse * d(matrix))
        if term.op == "pow" and term.shape != SCALAR:
            if count in (2, 3, 4):
                return d(multiplied([a] * count))
            rules.append("the product rule")
            r = var(new_index(term, name="r"))
            return Term("sum", Term("pow", a, r - one) * d(a) * Term("pow", a, b - r), one, b, data=(r.symbol,))
        if term.op in ("norm", "abs") or (count == 2 and a.op == "norm"):
            inside = a.args[0] if count else a
            rules.append("the chain rule")
            return two * paired(inside, d(inside)) if count else paired(inside, d(inside)) / term
        if term.op == "log" and (parts := logarithms(a)):
            return added([d(part) for part in parts], SCALAR)
        if term.op == "log":
            rules.append("the chain rule")
            return d(_without_abs(a)) / _without_abs(a)
        if slope := _slope(term, x):
            rules.append("the chain rule")
            return slope * d(a)
        if inner := definition(term):
            return d(inner)
        raise Unsupported(f"no rule for {term.op}")

    result = tidy(d(f))
    for rule in rules or ["linearity"]:
        say(("by ", rule))
    return result


def _with_sign_outside(product: Product) -> Product:
    """Its transpose, with the word left in one bracket."""
    word = Product(product.shape, word=product.word).term
    return product.factor.times(product_of(flipped(word)))


def determinants(matrix: Term) -> Term | None:
    """The determinant of a power or a product, from those of its square factors."""
    if matrix.op == "pow" and exponent(matrix) is None:
        return Term("pow", Term("det", matrix.args[0]), matrix.args[1])
    word = product_of(matrix).word
    if len(word) < 2 or product_of(matrix).factor != Product(SCALAR) or any(x.shape != matrix.shape for x in word):
        return None
    return tidy(multiplied([Term("det", x.args[0] if x.op == "transpose" else x) for x in word]))


def logarithms(term: Term) -> list[Term]:
    """Terms that add up to the logarithm of a density, or of an exponential over a constant."""
    if term.op == "normal_pdf" and (formula := definition(term)):
        return logarithms(formula)
    factors = product_of(term)
    if not any(factor.op == "exp" for factor in factors.scalars):
        return []
    above = [factor.args[0] if factor.op == "exp" else Term("log", factor) for factor in factors.scalars]
    return [*above, *(-Term("log", divisor) for divisor in factors.divisors)]


def logarithm_laws(term: Term, say: Say) -> Term:
    """The logarithm of a product of densities is written out."""

    def change(node: Term) -> Term | None:
        product = product_of(node.args[0]) if node.op == "log" else Product(SCALAR)
        factors = (*product.scalars, *product.divisors)
        if not factors or product.coefficient != 1 or any(factor.op != "normal_pdf" for factor in factors):
            return None
        if not factors[1:]:
            say("by the formula for the normal density")
            return added(logarithms(factors[0]), SCALAR)
        say("by the laws of logarithms")
        return added([*(Term("log", x) for x in product.scalars), *(-Term("log", x) for x in product.divisors)], SCALAR)

    return on_nodes(term, change)


def _without_abs(term: Term) -> Term:
    return term.args[0] if term.op == "abs" else term


def _slope(term: Term, x: Term) -> Term | None:
    """The derivative of a function of one scalar."""
    a = term.args[0]
    match term.op:
        case "exp":
            return term
        case "sqrt":
            return number(1) / (number(2) * term)
        case "sin" | "cos":
            return Term("cos", a) if term.op == "sin" else -Term("sin", a)
        case "pow" if x.symbol not in term.args[1].free:
            lower = number(count - 1) if (count := exponent(term)) else term.args[1] - number(1)
            return term.args[1] * Term("pow", a, lower)
    return None


def coefficient(linear: Term, dx: Term) -> Term:
    """The G for which a scalar that is linear in `dx` is the inner product of G with `dx`."""
    shares = _shares(linear, number(1), dx)
    return total((part for share in shares for part in summands(tidy(share))), dx.shape)


def _shares(term: Term, weight: Term, dx: Term) -> Iterator[Term]:
    """Terms that add up to the coefficient in `tr(weight' term)`."""
    if term is dx:
        yield weight
    if term is dx or dx.symbol not in term.free:
        return
    a, b = (*term.args, term, term)[:2]
    match term.op:
        case "neg" | "transpose":
            yield from _shares(a, -weight if term.op == "neg" else _turned(weight), dx)
        case "add" | "sub":
            yield from _shares(a, weight, dx)
            yield from _shares(b, weight if term.op == "add" else -weight, dx)
        case "tr":
            yield from _shares(a, weight * identity(a.shape[0]), dx)
        case "dot":
            yield from _shares(a.T * b, weight, dx)
        case "mul" if SCALAR in (a.shape, b.shape):
            scalar, other = (a, b) if a.shape == SCALAR else (b, a)
            yield from _shares(scalar, paired(other, weight), dx)
            yield from _shares(other, scalar * weight, dx)
        case "mul":
            yield from _shares(a, weight * _turned(b), dx)
            yield from _shares(b, _turned(a) * weight, dx)
        case "div":
            yield from _shares(a, weight / b, dx)
        case "part" if term.shape == SCALAR:
            row, column = (unit(size, integer(at[0])) for size, at in zip(a.shape, selection(*term.args), strict=True))
            yield from _shares(a, weight * (row if a.shape[1] is ONE else row * column.T), dx)
        case "sum" | "E" if not weight.is_random and (term.op == "E" or weight.free.isdisjoint(term.bound)):
            yield term.with_args((total(map(product_of, _shares(a, weight, dx)), dx.shape), *term.args[1:]))
        case _:
            raise Unsupported(f"no rule for {term.op}")


def _turned(term: Term) -> Term:
    """The transpose, with a product reversed and brackets left shut."""
    return transposed(product_of(term)).term
