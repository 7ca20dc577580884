"""Seeded random terms over every operator, in which bound indices also serve as sizes, exponents and ends of ranges."""

from fractions import Fraction
from random import Random
from unittest.mock import patch

from flint import fmpq

from symcheck.evaluate import matrices, scopes
from symcheck.evaluate.limits import BRISK, NoValue, Undefined, work_limit
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.operators import RULES
from symcheck.evaluate.scalars import evident_sign, sign
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.kernel.conditions import type_facts
from symcheck.terms.shapes import SCALAR_FUNCTIONS, Data, Label, selection
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, var, zeros

M, N = (Symbol(name, kind="dimension") for name in "mn")
K = Symbol("k", kind="index", bounds=(ONE, Size.of(N)))
POINTS = [{M: m, N: n, K: k} for m in (1, 2, 3) for n in (1, 2, 3, 4) for k in range(1, n + 1)]
m, n, k = map(Size.of, (M, N, K))
SIZES = [ONE, Size.of(2), m, n, n, n, n, n - 1, k, n - k, m + n]
ALL = Term("all")


class Terms:
    """`points` lists the values that the integers in scope take together, so that indices can be kept in range."""

    def __init__(self, random, bound=(), points=POINTS, by_chance=False):
        self.random, self.bound, self.points, self.by_chance = random, bound, points, by_chance

    def integer(self, low, high=None):
        """Some integer expression that stays between the two sizes."""
        choice = self.random.choice
        names = [*map(Size.of, self.bound)] * 4 + [k, n, ONE]
        for _ in range(12):
            a, b, end = choice(names), choice(names), high or n
            size = choice([a, a, a, a + 1, a - 1, end + 1 - a, end - a, end - 1 - a, a + b, a - b, a + b - 1, end])
            gaps = [size - low] + ([high - size] if high else [])
            if all(gap.value(point.get) >= 0 for gap in gaps for point in self.points):
                return size
        return Size.of(low)

    def index(self, size):
        return integer(self.integer(1, size))

    def size(self):
        return self.integer(0) if self.bound and self.random.random() < 0.2 else self.random.choice(SIZES)

    def ranged(self, op, body):
        first = self.random.choice([ONE, ONE, ONE, self.integer(0)])
        last = self.random.choice([n, n, n - 1, m, self.integer(first - 1), self.integer(first - 1)])
        first = first if all((last - first).value(point.get) >= -1 for point in self.points) else last
        i = Symbol("i", kind="integer", serial=len(self.bound))
        points = [p | {i: x} for p in self.points for x in range(first.value(p.get), last.value(p.get) + 1)]
        inner = Terms(self.random, (*self.bound, i), points[:: 1 + len(points) // 60], self.by_chance)
        return Term(op, body(inner), integer(first), integer(last), data=(i,))

    def span(self, count, size):
        first = self.integer(1, size - count + 1)
        return Term("span", integer(first), integer(first + count - 1))

    def leaf(self, shape):
        random, (rows, columns) = self.random, shape
        if not set(self.bound).isdisjoint(rows.symbols | columns.symbols):
            whole = self.leaf((n + 2, n + 2))
            return Term("part", whole, self.span(rows, n + 2), self.span(columns, n + 2))
        kind = random.choice(["real", "random", "iid"] if self.by_chance and columns is ONE else ["real"])
        if kind == "iid" or random.random() < 0.25:
            return Term("member", self.index(n), data=Symbol(kind[0], shape, kind, bounds=(ONE, n)))
        if random.random() < 0.2:
            constants = [zeros(shape)] + [identity(rows)] * 2 * (rows is columns)
            constants += [Term("ones", integer(rows))] * 3 * (columns is ONE)
            numbers = [number(-2), Term("num", data="0.5"), Term("pi"), *[integer(self.integer(-9))] * 9]
            return random.choice(constants + numbers * (shape == SCALAR))
        square = ["symmetric", "skew", "diagonal", "diagonal"] * (rows is columns)
        name = random.choice([None, None, *(["positive", "nonzero"] if shape == SCALAR else square)])
        properties = (name,) if name and kind == "real" else ()
        return var(Symbol(random.choice("AAB"), shape, kind, properties))

    def statement(self, depth):
        sides = [integer(self.integer(-9)) for _ in "ab"]
        sides = self.random.choice([sides, sides, [self.term(SCALAR, depth - 1) for _ in "ab"]])
        found = Term(self.random.choice(("eq", "ne", "le", "lt", "ge", "gt", "eq_up_to_sign")), *sides)
        if depth > 0 and self.random.random() < 0.3:
            return Term(self.random.choice(("and", "or", "implies", "iff")), found, self.statement(depth - 1))
        return found

    def term(self, shape, depth):
        if depth <= 0:
            return self.leaf(shape)
        random, (rows, columns), inner = self.random, shape, self.size()
        filled = random.choice([ONE, Size.of(2), m, n, n, n])  # a size that is never zero

        def sub(*wanted):
            return self.term(wanted or shape, depth - random.randint(1, 2))

        def gram(size):
            return (factor := self.term((size, inner), depth - 2)) * factor.T

        def definite(size):
            return gram(size) + identity(size)

        def space(size):
            first, second = Term("range", sub(size, inner)), Term("null", sub(filled, size))
            joined = [Term(op, first, second) for op in ("subspace_sum", "intersect")]
            spanned = Term("spanned", sub(size, ONE), sub(size, ONE))
            return random.choice([first, second, Term("perp", first), spanned, *joined])

        def chance(*wanted):
            return Terms(random, self.bound, self.points, True).term(wanted or shape, depth - 1)

        def given(op, x):
            return Term(op, x, Terms(random, self.bound, self.points, True).leaf((filled, ONE)))

        def blocks():
            heights, widths = ([cut := self.integer(0, size), size - cut] for size in shape)
            return Term("block", *(self.term((h, w), depth - 2) for h in heights for w in widths), data=(2, 2))

        def flattened():
            a, b = (self.term((filled, inner), depth - 2) for _ in "ab")
            return Term("vec", a).T * Term("kron", sub(inner, inner), sub(filled, filled)) * Term("vec", b)

        forms = [
            lambda: Term(random.choice(("add", "sub", "hadamard")), sub(), sub()),
            *[lambda: sub(rows, inner) * sub(inner, columns)] * 3,
            *[lambda: sub(*SCALAR) * sub()] * 2,
            *[lambda: self.ranged("sum", lambda terms: terms.term(shape, depth - 1))] * 5,
            lambda: -sub() / sub(*SCALAR),
            lambda: sub(columns, rows).T,
            lambda: Term("pinv", sub(columns, rows)),
            lambda: Term("def", sub(), data=Label("M")),
            lambda: Term("E", chance()),
            lambda: Term("E", given("E_given", chance()) * chance(*SCALAR)),
            lambda: Term("part", sub(rows + inner, columns), self.span(rows, rows + inner), ALL),
            lambda: Term("part", sub(rows, columns + inner), ALL, self.span(columns, columns + inner)),
            lambda: Term("kron", *random.sample([sub(rows, ONE), sub(ONE, columns)], 2)),
            lambda: Term("Cov", chance(rows, ONE), chance(columns, ONE)),
            blocks,
        ]
        if columns is ONE:
            forms += [
                *[lambda: Term("part", sub(rows, filled), ALL, self.index(filled))] * 3,
                lambda: Term("diag", sub(rows, rows)),
                lambda: Term("eigvals", gram(rows)),
                lambda: Term(random.choice(("eigvec", "leftvec", "rightvec")), gram(rows), self.index(rows)),
                lambda: Term("mean", sub(filled, rows)),
                lambda: Term("singvals", sub(*random.sample([rows, rows + inner], 2)), integer(rows)),
                lambda: Term("pair_eigvec", gram(rows), definite(rows), self.index(rows)),
            ]
        if rows is columns:
            forms += [
                *[lambda: Term("pow", sub(), integer(self.integer(0) * random.choice((1, 1, 1, -1))))] * 3,
                lambda: Term(random.choice(("inv", "adj")), sub()),
                lambda: Term("diag", sub(rows, ONE)),
                lambda: Term(random.choice(("sqrtm", "eigvecs", "leftvecs", "rightvecs")), gram(rows)),
                lambda: Term(random.choice(("cov", "corr")), self.term((filled + 1, rows), depth - 2)),
                lambda: Term("Var", chance(rows, ONE)),
                lambda: Term("E", given("Var_given", chance(rows, ONE))),
                *[lambda: Term("proj", space(rows))] * 2,
                lambda: Term("chol", definite(rows)),
                lambda: Term("pair_eigvecs", gram(rows), definite(rows)),
                lambda: self.ranged("ordered_product", lambda terms: terms.term(shape, depth - 1)),
            ]
        if shape == SCALAR:
            table = Data(("table",), ((Fraction(1), Fraction(-1, 2)), (Fraction(3), Fraction(4))))
            forms += [
                *[lambda: Term("part", sub(filled, n), self.index(filled), self.index(n))] * 4,
                *[lambda: Term(random.choice(("tr", "tr", "det")), sub(inner, inner))] * 3,
                lambda: Term(random.choice(("rank", "norm", "norm", "norm2")), sub(filled, inner)),
                *[lambda: Term(random.choice(SCALAR_FUNCTIONS), sub())] * 2,
                lambda: Term(random.choice(("eigval", "singval")), gram(filled), self.index(filled)),
                lambda: Term(random.choice(("larger", "smaller")), sub(), sub()),
                lambda: Term("dot", sub(inner, ONE), sub(inner, ONE)),
                lambda: Term("Corr", chance(), chance()),
                lambda: Term("normal_pdf", sub(filled, ONE), sub(filled, ONE), definite(filled)),
                *[lambda: Term("apply", sub(filled, ONE), sub(), data=Symbol("F", takes=((filled, ONE), SCALAR)))] * 2,
                lambda: Term("tr", Term("data", data=table) * sub(Size.of(2), Size.of(2))),
                lambda: self.ranged("prod", lambda terms: terms.term(shape, depth - 1)),
                lambda: self.ranged("count", lambda terms: terms.statement(depth - 1)),
                lambda: Term("indicator", self.statement(depth - 1)),
                flattened,
                lambda: Term(random.choice(("norm1", "norm_inf", "nuclear")), sub(filled, inner)),
                lambda: Term(random.choice(("entry_sum", "entry_product")), sub(*random.sample([inner, ONE], 2))),
                lambda: self.ranged(random.choice(("max_of", "min_of")), lambda terms: terms.term(shape, depth - 1)),
                lambda: Term("cond", sub(filled, filled)),
                lambda: Term("sign", sub()),
                lambda: Term("largest", sub(filled, ONE)),
                lambda: Term("dim", space(filled)),
                lambda: Term("pair_eigval", gram(filled), definite(filled), self.index(filled)),
            ]
        return random.choice(forms)()


def random_term(seed, depth=3):
    random = Random(seed)
    shape = random.choice([SCALAR, SCALAR, (n, n), (n, ONE), (random.choice(SIZES), random.choice(SIZES))])
    return Terms(random).term(shape, depth)


def background(term):
    return Term("and", *(fact for symbol in sorted(term.free | {M, N, K}) for fact in type_facts(symbol)))


def _matrix(random, symbol, rows, columns):
    a = Matrix.build(rows, columns, lambda i, j: fmpq(random.choice((-2, -1, 0, 1, 1, 2, 3))))
    match symbol.properties:
        case ("symmetric",):
            return a + a.T
        case ("skew",):
            return a - a.T
        case ("diagonal",):
            return matrices.diagonal_matrix(a.diagonal())
        case ("positive",) | ("nonzero",):
            return matrices.scalar(a.scalar + 3 if symbol.properties == ("positive",) else a.scalar or fmpq(-3))
    return a


def random_instance(random, symbols):
    """Chance has two outcomes."""
    point, values = random.choice(POINTS), {}
    for symbol in sorted(symbol for symbol in symbols if not symbol.is_integer):
        members = point[N] if symbol.is_family and symbol.kind != "iid" else 1
        members = 12 if symbol.is_function else members  # its coefficients
        extent = [max(size.value(point.get), 0) for size in symbol.shape]
        values[symbol] = [_matrix(random, symbol, *extent) for _ in range(members * (1 + symbol.is_random))]
    return Instance(point, values, (fmpq(1, 3), fmpq(2, 3)))


def value(term, instance, bases=None):
    """None where it is not defined. Terms that share `bases` share their choice of eigenvectors."""
    scope = Scope.on(instance)
    scope.run.bases = bases or scope.run.bases
    try:
        with work_limit(5, BRISK):
            found = scope.value(term)
    except NoValue:
        return None
    return None if scope.run.misuses else found


def _zero(scope, term):
    return matrices.filled(*(max(size, 0) for size in scope.extent(term.shape)))


def _total_sum(scope, term):
    places = range(scope.integer(term.args[1]), scope.integer(term.args[2]) + 1)
    return sum((scope.with_integer(term.data[0], i).value(term.args[0]) for i in places), _zero(scope, term))


def _zero_if_undefined(op):
    def rule(scope, term):
        try:
            return RULES[op](scope, term)
        except Undefined:
            return _zero(scope, term)

    return rule


def _padded_part(scope, term):
    a, ((top, rows), (left, columns)) = scope.value(term.args[0]), map(scope.extent, selection(*term.args))

    def entry(i, j):
        return a[i, j] if 0 <= i < a.rows and 0 <= j < a.columns else fmpq(0)

    return Matrix.build(max(rows, 0), max(columns, 0), lambda i, j: entry(top + i - 1, left + j - 1))


def _total_power(scope, term):
    base, exponent = scope.value(term.args[0]), scope.integer(term.args[1])
    return matrices.power(base if exponent >= 0 else matrices.pseudo_inverse(base), abs(exponent))


def _total_root(scope, term):
    a = scope.value(term.args[0])
    return a * 0 if sign(a.scalar) < 0 else RULES["sqrt"](scope, term)


_TOTAL = {
    op: _zero_if_undefined(op)
    for op in ("member", "div", "eigval", "eigvec", "log", "acos", "identity", "zeros", "ones")
}
_TOTAL |= {"part": _padded_part, "pow": _total_power, "sqrt": _total_root, "sum": _total_sum}


def total_value(term, instance, bases=None):
    """As the kernel means it: a normal form may hold an entry out of range or a zero divisor, times zero."""
    with patch.object(scopes, "RULES", RULES | _TOTAL):
        return value(term, instance, bases)


def differ(a, b):
    with work_limit(5, BRISK):
        return (a.rows, a.columns) != (b.rows, b.columns) or any(map(evident_sign, (a - b).entries))
