"""Numbers and matrices as terms: exact where they are short, and else in digits."""

from contextlib import suppress
from decimal import Decimal

from flint import arb, ctx, fmpq, fmpq_poly, fmpz, fmpz_mat

from symcheck.evaluate.limits import Unsure, check_size, work_limit
from symcheck.evaluate.matrices import Matrix, column, echelon
from symcheck.evaluate.reals import Number, enclosure, real_roots
from symcheck.evaluate.scalars import evident_sign, height, rationalised, sign
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import Size
from symcheck.terms.term import Term, number, zeros

DIGITS = 12
_MAX_EXACT_BITS = 256
_MAX_PRECISION = 1 << 16
_MAX_POWER = 9000  # of ten, in a literal


def matrix_term(a: Matrix, digits: int = DIGITS, in_digits: bool = False) -> tuple[Term, bool]:
    """The term, and whether it is exact."""
    if not a.entries:
        return zeros((Size.of(a.rows), Size.of(a.columns))), True
    with work_limit(0.2):
        exact = [None if in_digits else _exact(x) for x in a.entries]
    return block([term or _approximate(x, digits) for term, x in zip(exact, a.entries, strict=True)], a), all(exact)


def value_of(name: Term, a: Matrix, digits: int = DIGITS) -> tuple[Term, bool]:
    """As `matrix_term`, but a subspace is a span."""
    if not is_subspace(name):
        return matrix_term(a, digits)
    basis = [matrix_term(_whole_multiple(column(row)), digits) for row in echelon(a)[0]]
    return Term("spanned", *(vector for vector, _ in basis)) if basis else number(0), all(exact for _, exact in basis)


def _whole_multiple(vector: Matrix) -> Matrix:
    return vector * vector.flint().numer_denom()[1] if vector.is_rational else vector


def block(cells: list[Term], shape: Matrix) -> Term:
    return cells[0] if len(cells) == 1 else Term("block", *cells, data=(shape.columns,) * shape.rows)


def decimal(value: Decimal) -> Term:
    digits = Term("num", data=format(value.copy_abs(), "f" if -40 < value.adjusted() < 40 else "e"))
    return -digits if value < 0 else digits


def _rational(x: fmpq) -> Term:
    if x < 0:
        return -_rational(-x)
    places = next((k for k in range(80) if 10**k % x.q == 0), 0)
    if x.q > 64 and places:
        return decimal(Decimal(f"{x * 10**places}e-{places}"))
    return number(int(x.p)) if x.q == 1 else number(int(x.p)) / number(int(x.q))


def _exact(x: Number) -> Term | None:
    x = rationalised(x)
    if type(x) is fmpq:
        return _rational(x) if x.height_bits() <= _MAX_EXACT_BITS else None
    if not 1e-6 < abs(x.ball) < 1e9:
        return None
    with ctx.workprec(256), suppress(Unsure):
        ball = enclosure(x)
        rows = [
            [1 if i == k else 0 for i in range(3)] + [(ball**k * 2**100).mid().floor().unique_fmpz()] for k in range(3)
        ]
        c, b, a, _ = fmpz_mat(rows).lll().tolist()[0]
        if a and max(abs(a), abs(b), abs(c)) < 10**6:
            for root in real_roots(fmpq_poly([c, b, a])):
                if not sign(root - x):
                    return _surd(fmpq(-b, 2 * a), fmpq(b * b - 4 * a * c, 4 * a * a), x)
    return None


def _surd(middle: fmpq, square: fmpq, x: Number) -> Term:
    """x is `middle` plus or minus the root of `square`."""
    inside, outside = fmpz(1), fmpq(1, square.q)
    for prime, times in (square.p * square.q).factor():
        inside, outside = inside * prime ** (times % 2), outside * prime ** (times // 2)
    root = Term("sqrt", number(int(inside)))
    root = root if outside.p == 1 else number(int(outside.p)) * root
    root = root if outside.q == 1 else root / number(int(outside.q))
    if sign(x - middle) > 0:
        return _rational(middle) + root if middle else root
    return _rational(middle) - root if middle else -root


def _approximate(x: Number, digits: int) -> Term:
    """Raises `Unsure` if the digits cannot be had."""
    precision = max(640, 8 * digits)
    while True:
        check_size(precision, _MAX_PRECISION)
        with ctx.workprec(precision):
            ball = enclosure(x)
            if ball.contains(0) and ball.rad() < 1e-150:
                return number(0)
            if ball.rel_accuracy_bits() > 4 * digits + 8:
                power = int((abs(ball).mid().log() / arb.const_log10()).mid().floor().unique_fmpz())
                if abs(power) < _MAX_POWER:
                    return decimal(Decimal(ball.mid().str(digits, radius=False)))
                leading = decimal(Decimal((ball / arb(10) ** power).mid().str(digits, radius=False)))
                return leading * Term("pow", number(10), number(power))
        precision *= 4


def rounded(x: Number, unit: fmpq) -> Term:
    """To a multiple of a power of ten."""
    ratio = x / unit
    if type(ratio) is not fmpq:
        check_size(height(ratio), _MAX_PRECISION)
        with ctx.workprec(2 * height(ratio) + 4 * unit.height_bits() + 256):
            ratio = enclosure(ratio).mid().fmpq()
    count = ratio.round()
    check_size(count.bit_length() + unit.height_bits(), _MAX_POWER)
    return decimal(Decimal(f"{count}e{len(str(unit.p)) - len(str(unit.q))}"))


def digits_to_tell(left: Matrix, right: Matrix) -> int:
    """How many digits show that two values differ."""
    needs = [
        float((abs(enclosure(x)) / abs(enclosure(x - y))).mid().max(arb(1)).log()) / 2.3
        for x, y in zip(left.entries, right.entries, strict=True)
        if evident_sign(x - y)
    ]
    return max(DIGITS, int(min(200, *needs)) + 3) if needs else DIGITS
