"""Functions in normal form. Each takes out what it plainly can, and leaves the rest as an atom for the axioms."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import gcd, isqrt
from typing import TYPE_CHECKING, Any

from symcheck.kernel import products, sums
from symcheck.kernel.polynomials import Atom, Number, Poly, Scalars, Unsupported, merge, monomial_key, whole
from symcheck.terms.symbols import ONE, SCALAR, Shape, Size, Symbol

if TYPE_CHECKING:
    from symcheck.kernel.normal_form import NormalForm

MOST_EXPONENT = 1000


def apply(nf: NormalForm, op: str, args: tuple[Any, ...], shape: Shape) -> Poly:
    """The normal form of an atom with these arguments."""
    if op == "shift":
        return products.shift(nf, *shape, args[0])
    if op == "ones":
        return products.ones(nf, shape[0])
    if op in ("delta", "atleast"):
        return (products.delta if op == "delta" else products.atleast)(nf, args[0])
    return BUILDERS[op](nf, *args) if op in BUILDERS else Poly.of(Atom(op, args, shape))


def raised(nf: NormalForm, a: Poly, exponent: int) -> Poly:
    if exponent < 0:
        return raised(nf, pinv(nf, a), -exponent)
    bits = max((c.numerator.bit_length() + c.denominator.bit_length() for c in a.terms.values()), default=0)
    if exponent > MOST_EXPONENT or exponent * bits > 10**5:
        raise Unsupported("a power is too large to expand")
    return products.product(nf, *[a] * exponent) if exponent else products.spell((), a.shape)


def content_of(
    nf: NormalForm, a: Poly, allowed: Callable[[Atom], bool] = lambda _: True
) -> tuple[Number, Scalars, Poly]:
    """Split a nonzero polynomial into a number, the allowed scalars that all its terms share, and the rest."""
    exponents = [dict(scalars) for scalars, _ in a.terms]
    atoms = dict.fromkeys(atom for term in exponents for atom in term if allowed(atom))
    shared = tuple((atom, least) for atom in atoms if (least := min(term.get(atom, 0) for term in exponents)))
    inverse = tuple((atom, -exponent) for atom, exponent in shared)
    rest = {
        (merge(scalars, inverse) if scalars else merge(inverse[:1], inverse[1:]), word): c
        for (scalars, word), c in a.terms.items()
    }
    factor = rest[max(rest, key=monomial_key)]
    return factor, shared, Poly(a.shape, rest).times(1 / Fraction(factor))


def _entrywise(
    nf: NormalForm, a: Poly, function: Callable[[NormalForm, Poly], Poly], exponent: Size = ONE
) -> Poly | None:
    """For a diagonal matrix, the function of each entry."""
    if (
        a.shape == SCALAR
        or a.shape[0] is not a.shape[1]
        or any(x.op not in ("diag", "sum") for _, word in a.terms for x in word)
    ):
        return None

    def of_diagonal(each: Callable[[NormalForm, Poly], Poly]) -> Poly:
        return sums.diagonal(
            nf, a.shape[0], [a.free, exponent.symbols], lambda j: each(nf, products.entry(nf, a, j, j))
        )

    return of_diagonal(function) if of_diagonal(lambda _, entry: entry) == a else None


def sole(a: Poly) -> Atom | None:
    atom = next(a.atoms(), None)
    return atom if atom and a == Poly.of(atom) else None


def pinv(nf: NormalForm, a: Poly) -> Poly:
    if not a.terms:
        return Poly(a.shape[::-1], {})
    if ONE in a.shape and a.shape != SCALAR:
        return products.multiply(nf, pinv(nf, products.square(nf, Atom("norm", (a,)))), products.transpose(nf, a))
    if atom := sole(a):
        if atom.op == "pinv":
            inner: Poly = atom.args[0]
            return inner
        if atom.op in ("root", "norm"):
            return products.multiply(nf, a, pinv(nf, products.square(nf, atom)))
        if nf.is_nonzero(atom):
            return products.scalar(((atom, -1),))
        if atom.op != "diag":
            return Poly.of(Atom("pinv", (a,), a.shape[::-1]))
    factor, shared, rest = content_of(nf, a)
    if rest.constant is not None:
        core = rest
    elif shared or factor != 1:
        core = pinv(nf, rest)
    else:
        core = _entrywise(nf, rest, pinv) or Poly.of(Atom("pinv", (rest,), a.shape[::-1]))
    inverses = (raised(nf, Poly.of(atom), -exponent) for atom, exponent in shared)
    return products.product(nf, *inverses, core).times(whole(1 / Fraction(factor)))


def _root_of_number(nf: NormalForm, value: Number) -> Poly:
    rest, result = value.numerator * value.denominator, Poly.number(Fraction(1, value.denominator))
    for prime in range(2, 1000):
        while rest % prime == 0:
            rest, result = rest // prime, products.multiply(nf, result, Poly.of(Atom("root", (Poly.number(prime),))))
        if isqrt(rest) ** 2 == rest:
            return result.times(isqrt(rest))
    return products.multiply(nf, result, Poly.of(Atom("root", (Poly.number(rest),))))


def sqrtm(nf: NormalForm, a: Poly) -> Poly:
    """`root` is the square root of a scalar that is known to be positive; `sqrtm` is any other."""
    if not a.terms:
        return a
    factor, shared, rest = content_of(nf, a, nf.is_positive)
    rest = rest.times(1 if factor > 0 else -1)
    core = rest if rest.constant == 1 else _entrywise(nf, rest, sqrtm) or Poly.of(Atom("sqrtm", (rest,), a.shape))
    roots = (raised(nf, Poly.of(Atom("root", (Poly.of(atom),))), exponent) for atom, exponent in shared)
    return products.product(nf, _root_of_number(nf, max(factor, -factor)), *roots, core)


def norm(nf: NormalForm, a: Poly) -> Poly:
    """Frobenius's norm, which for a scalar is the absolute value."""
    if not a.terms:
        return Poly.number(0)
    factor, shared, rest = content_of(nf, a)
    scale, _, turned = content_of(nf, products.transpose(nf, rest), lambda _: False)
    if (turned.shape[1] is not ONE, turned.key) < (rest.shape[1] is not ONE, rest.key):  # a vector stands as a column
        factor, rest = factor * scale, turned
    atom = Atom("norm", (rest,))
    gram = products.square(nf, atom) if len(rest.terms) == 1 else None
    plain = gram is not None and len(gram.terms) == 1 and all(map(nf.is_positive, gram.atoms()))
    parts = [sqrtm(nf, gram) if gram and plain else Poly.of(atom)]
    for atom, exponent in shared:
        size = Poly.of(atom if atom.op in ("norm", "root") or nf.is_positive(atom) else Atom("norm", (Poly.of(atom),)))
        parts.append(raised(nf, size, exponent))
    return products.product(nf, *parts).times(max(factor, -factor))


def power(nf: NormalForm, a: Poly, exponent: Size) -> Poly:
    """An integer power. A `power` atom's exponent is known to be nonnegative, but not to be positive."""
    known = nf.integers.nonnegative
    if exponent.constant is not None:
        return raised(nf, a, exponent.constant)
    parts = [(Size([(product, 1)]), factor) for product, factor in exponent.parts]
    mixed = sum(bool(part.symbols) for part, _ in parts) > 1 or not (known(exponent) or known(-exponent))
    nonzero = a.shape == SCALAR and len(a.terms) == 1 and all(map(nf.is_nonzero, a.atoms()))
    if mixed and nonzero and all(known(part) for part, _ in parts):  # the law of exponents holds whatever their signs
        return products.product(nf, *(raised(nf, power(nf, a, part), factor) for part, factor in parts))
    if known(-exponent):
        return power(nf, pinv(nf, a), -exponent) if not known(exponent) else raised(nf, a, 0)
    if not known(exponent) or known(exponent - 64):
        raise Unsupported("an exponent is large, or its sign is not known")
    if known(exponent - 1):
        return products.multiply(nf, a, power(nf, a, exponent - 1))
    if a.shape == SCALAR and (multiple := gcd(*(factor for _, factor in exponent.parts))) > 1:
        return raised(nf, power(nf, a, Size((part, factor // multiple) for part, factor in exponent.parts)), multiple)
    if a.constant == 1:
        return a
    if not a.terms:
        return products.multiply(nf, products.delta(nf, exponent), raised(nf, a, 0))
    factor, shared, rest = content_of(nf, a)
    if (atom := sole(a)) and atom.op == "pinv" and a.shape == SCALAR:
        return pinv(nf, power(nf, atom.args[0], exponent))
    if a.shape == SCALAR and (atom or a.constant is not None):
        return Poly.of(Atom("power", (a, exponent)))
    core = rest if rest.constant == 1 else _entrywise(nf, rest, lambda nf, x: power(nf, x, exponent), exponent)
    outer = [raised(nf, power(nf, Poly.of(atom), exponent), count) for atom, count in shared]
    core = core or Poly.of(Atom("power", (rest, exponent), a.shape))
    return products.product(nf, power(nf, Poly.number(factor), exponent), *outer, core)


def _minors(nf: NormalForm, a: Poly) -> Callable[[tuple[int, ...], tuple[int, ...]], Poly]:
    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Poly:
        terms = (
            products.multiply(
                nf, products.entry(nf, a, Size.of(rows[0]), Size.of(j)), minor(rows[1:], columns[:i] + columns[i + 1 :])
            ).times((-1) ** i)
            for i, j in enumerate(columns)
        )
        return Poly.sum(SCALAR, terms) if rows else products.UNIT

    return minor


def det(nf: NormalForm, a: Poly) -> Poly:
    size = a.shape[0]
    if size.constant in (0, 1) or nf.is_spelled_out(size):
        places = tuple(range(1, (size.constant or 0) + 1))
        return _minors(nf, a)(places, places)
    return products.UNIT if a.constant == 1 else Poly.of(Atom("det", (a,)))


def adj(nf: NormalForm, a: Poly) -> Poly:
    size = a.shape[0]
    if size is not ONE and not nf.is_spelled_out(size):
        return Poly.of(Atom("adj", (a,), a.shape))
    minor, places = _minors(nf, a), range(1, (size.constant or 0) + 1)
    cofactors = (
        products.product(
            nf,
            minor(tuple(k for k in places if k != j), tuple(k for k in places if k != i)).times((-1) ** (i + j)),
            products.basis(nf, size, Size.of(i)),
            products.shift(nf, ONE, size, Size.of(1 - j)),
        )
        for i in places
        for j in places
    )
    return Poly.sum(a.shape, cofactors)


def _linear(nf: NormalForm, a: Poly, shape: Shape, of_word: Callable[[Poly], Poly]) -> Poly:
    parts = (
        products.multiply(nf, products.scalar(scalars, c), of_word(products.spell(word, a.shape)))
        for (scalars, word), c in a.terms.items()
    )
    return Poly.sum(shape, parts)


def kron(nf: NormalForm, a: Poly, b: Poly) -> Poly:
    shape = (a.shape[0] * b.shape[0], a.shape[1] * b.shape[1])

    def of_words(x: Poly, y: Poly) -> Poly:
        if SCALAR in (x.shape, y.shape) or (x.shape[1] is ONE and y.shape[0] is ONE):
            return products.multiply(nf, x, y)
        if x.shape[0] is ONE and y.shape[1] is ONE:
            return products.multiply(nf, y, x)
        if x.constant == y.constant == 1:
            return products.spell((), shape)
        if (atom := sole(x)) and atom.op == "kron":
            return kron(nf, atom.args[0], kron(nf, atom.args[1], y))
        return Poly.of(Atom("kron", (x, y), shape))

    return _linear(nf, a, shape, lambda x: _linear(nf, b, shape, lambda y: of_words(x, y)))


def vec(nf: NormalForm, a: Poly) -> Poly:
    shape = (a.shape[0] * a.shape[1], ONE)
    if ONE in a.shape:
        return a if a.shape[1] is ONE else products.transpose(nf, a)

    def of_word(x: Poly) -> Poly:
        ((_, word),) = x.terms
        if word and word[0].op == "sum":
            body, indices = sums.opened(nf, word[0], [])
            return sums.over(nf, vec(nf, body), indices)
        for i, letter in enumerate(word):
            if letter.shape[0] is ONE:
                return kron(nf, products.transpose(nf, products.spell(word[i:])), products.spell(word[:i]))
        return Poly.of(Atom("vec", (x,), shape))

    return _linear(nf, a, shape, of_word)


def partial(nf: NormalForm, *args: Any) -> Poly:
    """The arguments of a call and its function; a row and a column; then a place, a row and a column at a time.

    The order of differentiation does not matter. Where at most two indices vary, this is an entry of a matrix.
    """
    count = next(i for i, arg in enumerate(args, 1) if isinstance(arg, Symbol))
    call, f, (row, column, *rest) = args[:count], args[count - 1], args[count:]
    steps = sorted(zip(rest[::3], rest[1::3], rest[2::3], strict=True), key=lambda step: repr([x.parts for x in step]))
    sizes = [*f.shape, *(size for place, _, _ in steps for size in f.takes[place.constant])]
    axes = list(zip(sizes, [row, column, *(index for step in steps for index in step[1:])], strict=True))
    long = [axis for axis in axes if axis[0] is not ONE]
    if len(long) > 2:
        return Poly.of(Atom("partial", (*call, row, column, *(x for step in steps for x in step))))
    (rows, i), (columns, j) = [*long, (ONE, ONE), (ONE, ONE)][:2]
    matrix = Poly.of(Atom("partials", (*call, *(place for place, _, _ in steps)), (rows, columns)))
    inside = (products.delta(nf, index - 1) for size, index in axes if size is ONE)
    return products.product(nf, *inside, products.entry(nf, matrix, i, j))


def is_hessian(a: Atom) -> bool:
    if a.op != "partials":
        return False
    f = next(arg for arg in a.args if isinstance(arg, Symbol))
    places = [arg.constant or 0 for arg in a.args if isinstance(arg, Size)]
    return any(places.count(place) == 2 and f.takes[place] != SCALAR for place in places)


BUILDERS: dict[str, Callable[..., Poly]] = {
    "pinv": pinv,
    "sqrtm": sqrtm,
    "root": sqrtm,
    "norm": norm,
    "power": power,
    "det": det,
    "adj": adj,
    "kron": kron,
    "vec": vec,
    "partial": partial,
}
