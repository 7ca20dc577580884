"""What can be told of a scalar's value from the way it is written."""

from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import isqrt, prod

from symcheck.terms.symbols import ONE, SCALAR, Size
from symcheck.terms.term import Term

Quotient = tuple[Size, int]  # a polynomial in dimensions and indices, and the positive integer that divides it

_COUNTS = ("rank", "dim", "count", "indicator")
_KEEP_WHOLE = ("add", "sub", "mul", "neg", "pow", "abs", "larger", "smaller")
_MOST_PARTS, _MOST_DEGREE, _MOST_POINTS = 64, 16, 4096


def constant(term: Term) -> Fraction | None:
    """The value of a small piece of arithmetic on numbers."""
    if term.op == "num":
        return Fraction(term.digits)
    if term.op == "def":
        return constant(term.args[0])
    if term.free or term.depth > 8 or term.op not in ("neg", "add", "sub", "mul", "div", "pow"):
        return None
    a, b = constant(term.args[0]), constant(term.args[-1])
    if a is None or b is None:
        return None
    if term.op == "pow":
        bits = (a.numerator.bit_length() + a.denominator.bit_length()) * abs(b)
        return a**b.numerator if b.denominator == 1 and a and bits < 10**6 else None
    return {"neg": -a, "add": a + b, "sub": a - b, "mul": a * b, "div": a / b if b else None}[term.op]


def whole_value(term: Term) -> Size | None:
    """The term as a polynomial with integer coefficients, however it is written: `n^2`, `2^2 + 1`, `4 / 2`."""
    if (found := _quotient(term)) is None:
        return None
    top, bottom = found
    if any(factor % bottom for _, factor in top.parts):
        return None
    return Size((symbols, factor // bottom) for symbols, factor in top.parts)


@lru_cache(maxsize=4096)
def is_whole(term: Term) -> bool:
    """Whether it is an integer by its form, as `n (n + 1) / 2`, `2^n` and `rank(A)` are, and `n / 2` is not."""
    if term.op in _COUNTS:
        return True
    if found := _quotient(term):
        return _always_divides(*found)
    if term.op in ("def", "sum", "prod"):
        return is_whole(term.args[0])
    return term.op in _KEEP_WHOLE and all(map(is_whole, term.args))


def _always_divides(top: Size, bottom: int) -> bool:
    """A polynomial is whole everywhere if it is so at one more point than its degree in each symbol."""
    symbols = sorted(top.symbols)
    points = [range(1 + max(factors.count(symbol) for factors, _ in top.parts)) for symbol in symbols]
    if bottom == 1 or prod(map(len, points)) > _MOST_POINTS:
        return bottom == 1
    values = (top.value(dict(zip(symbols, point, strict=True)).__getitem__) for point in product(*points))
    return all(value % bottom == 0 for value in values)


@lru_cache(maxsize=4096)
def _quotient(term: Term) -> Quotient | None:
    if term.size is not None:
        return term.size, 1
    if term.shape != SCALAR:
        return None
    if (value := constant(term)) is not None:
        return Size.of(value.numerator), value.denominator
    if term.op == "sqrt" and (value := constant(term.args[0])) and value > 0:
        root = isqrt(value.numerator)
        return (Size.of(root), 1) if root * root == value else None
    if term.op == "def":
        return _quotient(term.args[0])
    if term.op not in ("neg", "add", "sub", "mul", "div", "pow"):
        return None
    left, right = _quotient(term.args[0]), _quotient(term.args[-1])
    return _combined(term.op, left, right) if left and right else None


def _combined(op: str, left: Quotient, right: Quotient) -> Quotient | None:
    (a, b), (c, d) = left, right
    if max(len(a.parts), len(c.parts)) > _MOST_PARTS:
        return None
    if op == "neg":
        return -a, b
    if op in ("add", "sub"):
        return (a * d + c * b if op == "add" else a * d - c * b), b * d
    if op == "mul":
        return a * c, b * d
    if op == "div":
        return (a * (d if c.constant > 0 else -d), b * abs(c.constant)) if c.constant else None
    if c.constant is None or c.constant % d or not 0 <= c.constant // d <= _MOST_DEGREE:
        return None
    power: Quotient | None = ONE, 1
    for _ in range(c.constant // d):
        power = power and _combined("mul", power, left)
    return power


def is_plain(size: Size) -> bool:
    """Whether it is nonnegative by the declarations alone."""
    declared = all(
        s.kind == "dimension" or (s.kind == "index" and s.bounds and s.bounds[0] is ONE) for s in size.symbols
    )
    return declared and all(factor > 0 for product, factor in size.parts if product) and size.value(lambda _: 1) >= 0


def is_natural(whole: Term) -> bool:
    """Whether an integer is plainly not negative."""
    if size := whole_value(whole):
        return is_plain(size)
    return whole.op in ("abs", *_COUNTS) or (whole.op == "pow" and is_natural(whole.args[0]))
