"""Products, transposes and traces in normal form.

Beside ordinary letters there are a few whose products simplify:

- `shift(d)` has ones where row - column = d. Basis vectors, slices and the places of blocks are all shifts.
- `diag(f, j)` is the diagonal matrix with the scalar monomial `f` at `[j, j]`.
- `sum(body, i, j, ...)` is a sum that no product of matrices expresses. It takes in its neighbours.
- `ones`, `kron`, `vec` and `power`, whose exponent is symbolic.
"""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from symcheck.kernel import functions, sums
from symcheck.kernel.polynomials import Atom, Monomial, Number, Poly, Scalars, Unsupported, Word, merge, word_key
from symcheck.terms.symbols import ONE, SCALAR, Shape, Size

if TYPE_CHECKING:
    from symcheck.kernel.normal_form import NormalForm

MOST_TERMS = 100_000
SPECIAL = frozenset(("shift", "diag", "sum", "ones", "kron", "vec", "power"))
SQUARED = frozenset(("norm", "root", "atleast", "delta"))  # scalars whose square is simpler
UNIT = Poly.number(1)


def spell(word: Word, shape: Shape | None = None) -> Poly:
    """A word that is already in normal form. The empty one is 1, unless a shape is given."""
    return Poly(shape or ((word[0].shape[0], word[-1].shape[1]) if word else SCALAR), {((), word): 1})


def scalar(scalars: Scalars, factor: Number = 1) -> Poly:
    return Poly(SCALAR, {(scalars, ()): factor})


def product(nf: NormalForm, *factors: Poly) -> Poly:
    return reduce(lambda a, b: multiply(nf, a, b), factors) if factors else UNIT


def multiply(nf: NormalForm, a: Poly, b: Poly) -> Poly:
    if a is UNIT or b is UNIT:
        return b if a is UNIT else a
    shape = b.shape if a.shape == SCALAR else a.shape if b.shape == SCALAR else (a.shape[0], b.shape[1])
    if SCALAR not in (a.shape, b.shape) and a.shape[1] is not b.shape[0]:
        raise Unsupported("the shapes do not fit")
    if len(a.terms) * len(b.terms) > MOST_TERMS:
        raise Unsupported(f"it expands to more than {MOST_TERMS:,} terms")
    terms: dict[Monomial, Number] = {}
    for (s, u), x in a.terms.items():
        for (t, w), y in b.terms.items():
            both = merge(s, t)
            for (extra, word), z in settle(nf, u + w).terms.items() if u and w else ((((), u or w), 1),):
                monomial = (merge(both, extra), word)
                terms[monomial] = terms.get(monomial, 0) + (x * y if z == 1 else x * y * z)
    result = Poly(shape, {monomial: factor for monomial, factor in terms.items() if factor})
    if any(exponent > 1 and atom.op in SQUARED for scalars, _ in result.terms for atom, exponent in scalars):
        return result.map(lambda monomial: _without_squares(nf, monomial))
    return result


def _without_squares(nf: NormalForm, monomial: Poly) -> Poly:
    for atom, exponent in next(iter(monomial.terms))[0]:
        if exponent > 1 and atom.op in SQUARED:
            return multiply(nf, functions.square(nf, atom), monomial.without(atom).without(atom))
    return monomial


def settle(nf: NormalForm, word: Word) -> Poly:
    """The normal form of a product of letters."""
    if word not in nf.words:
        nf.words[word] = _settle(nf, word)
    return nf.words[word]


def _settle(nf: NormalForm, word: Word) -> Poly:
    def around(start: int, end: int, middle: Poly) -> Poly:
        left, right = (settle(nf, part) if part else UNIT for part in (word[:start], word[end:]))
        return product(nf, left, middle, right)

    for i, a in enumerate(word):
        if a.op == "sum" and len(word) > 1:
            body, indices = sums.opened(nf, a, [letter.free for letter in word])
            return sums.over(nf, around(i, i + 1, body), indices)
    for i, (a, b) in enumerate(zip(word, word[1:], strict=False)):
        if (a.op in SPECIAL or b.op in SPECIAL) and a.shape[1] is not ONE:
            if (joined := _pair(nf, a, b)) is not None:
                return around(i, i + 2, joined)
            if a.op in SPECIAL and b.op in SPECIAL and a.op != b.op:  # the same rules, transposed
                p, q = (functions.sole(flip(nf, letter)) for letter in (b, a))
                if p and q and (joined := _pair(nf, p, q)) is not None:
                    return around(i, i + 2, transpose(nf, joined))
            ends = (a, *word[i + 2 : i + 3])
            if b.op == "diag" and [end.op for end in ends] == ["shift"] * 2 and not settle(nf, ends).terms:
                return Poly(spell(word).shape, {})
    start = next((i for i, letter in enumerate(word) if letter.shape[0] is ONE), len(word))
    end = next((i + 1 for i in range(start, len(word)) if word[i].shape[1] is ONE), None)
    if end is None:
        return spell(word)
    return _closed(nf, word) if end - start == len(word) else around(start, end, settle(nf, word[start:end]))


def _pair(nf: NormalForm, a: Atom, b: Atom) -> Poly | None:
    """The product of two neighbours, if it simplifies."""
    rows, inner, columns = a.shape[0], a.shape[1], b.shape[1]
    match a.op, b.op:
        case "shift", "shift":
            d, e, known = a.args[0], b.args[0], nf.integers.nonnegative
            joined = shift(nf, rows, columns, d + e)
            # The path through the inner index must stay within 1..inner.
            if not joined.terms or (
                (known(-d) or known(e)) and (known(inner + d - rows) or known(inner - columns - e))
            ):
                return joined
            if rows is columns and (d + e).constant == 0:
                return sums.window(nf, rows, d + 1, d + inner)
        case "shift", "ones":
            return multiply(nf, sums.window(nf, rows, a.args[0] + 1, a.args[0] + inner), ones(nf, rows))
        case "ones", "ones":
            return nf.integer(inner)
        case "diag", "diag":
            return sums.diagonal(
                nf, rows, [a.free, b.free], lambda j: product(nf, *(sums.at(nf, x, j) for x in (a, b)))
            )
        case "diag", "shift":
            if columns is ONE:
                return multiply(nf, sums.at(nf, a, b.args[0] + 1), Poly.of(b))
            return sums.restricted(nf, a, b)
        case "kron", "kron" if not a.flipped and all(
            x.shape[1] is y.shape[0] for x, y in zip(a.args, b.args, strict=True)
        ):
            return functions.kron(nf, multiply(nf, a.args[0], b.args[0]), multiply(nf, a.args[1], b.args[1]))
        case "kron", "vec" if b.args[0].shape == (a.args[1].shape[1], a.args[0].shape[1]):
            return functions.vec(nf, product(nf, a.args[1], b.args[0], transpose(nf, a.args[0])))
        case "vec", "vec" if a.args[0].shape == b.args[0].shape:
            return trace(nf, multiply(nf, transpose(nf, a.args[0]), b.args[0]))
        case "power", "power" if a.args[0] == b.args[0]:
            return functions.power(nf, a.args[0], a.args[1] + b.args[1])
        case "power", _ if a.args[0] == Poly.of(b):
            return spell((b, a))
    return None


def _closed(nf: NormalForm, word: Word) -> Poly:
    """A word that is 1 x 1 as a whole, and nowhere within. It equals its transpose."""
    if [letter.op for letter in word] == ["ones", "diag", "ones"]:
        return trace(nf, Poly.of(word[1]))
    flips = [flip(nf, letter) for letter in reversed(word)]
    if any(letter.op == "power" for letter in word):  # the order of a base and its power must be restored
        inner = transpose(nf, spell(word[1:-1]))
        flips = [flips[0], inner, flips[-1]]
    factor = Fraction(1)
    other: Word = ()
    for part in flips:
        if len(part.terms) != 1 or next(iter(part.terms))[0]:
            return Poly.of(Atom("trace", word))
        (((_, letters), c),) = part.terms.items()
        factor, other = factor * c, other + letters
    return _least(word, [(other, factor)])


def _least(word: Word, equals: list[tuple[Word, Fraction]]) -> Poly:
    """Name a trace by the least of the words whose trace, times a factor, it equals."""
    if any(other == word and factor != 1 for other, factor in equals):
        return Poly.number(0)
    best, factor = min([(word, Fraction(1)), *equals], key=lambda pair: word_key(pair[0]))
    return Poly.of(Atom("trace", best)).times(factor)


def trace(nf: NormalForm, a: Poly) -> Poly:
    if a.shape == SCALAR:
        return a
    parts = (
        multiply(nf, scalar(scalars, c), _cyclic(nf, word) if word else nf.integer(a.shape[0]))
        for (scalars, word), c in a.terms.items()
    )
    return Poly.sum(SCALAR, parts)


def _cyclic(nf: NormalForm, word: Word) -> Poly:
    if word not in nf.traces:
        nf.traces[word] = _rotated(nf, word)
    return nf.traces[word]


def _rotated(nf: NormalForm, word: Word) -> Poly:
    first = word[0]
    if first.op == "sum":
        body, indices = sums.opened(nf, first, [])
        return sums.over(nf, trace(nf, body), indices)
    if word == (first,) and first.op == "kron" and all(part.shape[0] is part.shape[1] for part in first.args):
        return product(nf, *(trace(nf, part) for part in first.args))
    if word == (first,) and first.op == "diag" and (count := sums.counted(nf, first)) is not None:
        return nf.integer(count)
    equals: list[tuple[Word, Fraction]] = []
    for start in (spell(word), transpose(nf, spell(word))):
        if len(start.terms) != 1:
            continue
        (((scalars, letters), c),) = start.terms.items()
        for i in range(len(letters) * (not scalars)):
            turned = settle(nf, letters[i:] + letters[:i]).times(c)
            (extra, other), factor = next(iter(turned.terms.items()), (((), ()), 0))
            if len(turned.terms) != 1 or extra or (len(other), word_key(other)[0]) < (len(word), word_key(word)[0]):
                return trace(nf, turned)
            equals.append((other, Fraction(factor)))
    return _least(word, equals)


def transpose(nf: NormalForm, a: Poly) -> Poly:
    shape = a.shape[::-1]
    if shape == SCALAR:
        return a
    parts = (
        product(nf, scalar(scalars, c), *(flip(nf, letter) for letter in reversed(word)))
        if word
        else Poly(shape, {(scalars, word): c})
        for (scalars, word), c in a.terms.items()
    )
    return Poly.sum(shape, parts)


def flip(nf: NormalForm, a: Atom) -> Poly:
    """The transpose of one letter."""
    if a not in nf.flips:
        shape = a.shape[::-1]
        if a.op == "diag" or (a.op == "var" and a.args[0] in nf.symmetric):
            result = Poly.of(a)
        elif a.op == "var" and a.args[0] in nf.skew:
            result = Poly.of(a).times(-1)
        elif a.op == "shift":
            result = Poly.of(Atom("shift", (-a.args[0],), shape))
        elif a.op == "sum":
            body, indices = sums.opened(nf, a, [])
            result = sums.over(nf, transpose(nf, body), indices)
        elif a.op in ("pinv", "sqrtm", "adj", "power", "kron", "E"):
            args = tuple(transpose(nf, arg) if isinstance(arg, Poly) else arg for arg in a.args)
            result = functions.apply(nf, a.op, args, shape)
        else:
            result = Poly.of(Atom(a.op, a.args, shape, not a.flipped))
        nf.flips[a] = result
    return nf.flips[a]


def shift(nf: NormalForm, rows: Size, columns: Size, offset: Size) -> Poly:
    if rows is ONE and columns is ONE:
        return sums.delta(nf, offset)
    if nf.integers.nonnegative(offset - rows) or nf.integers.nonnegative(-offset - columns):
        return Poly((rows, columns), {})
    if rows is columns and offset.constant == 0:
        return spell((), (rows, rows))
    return Poly.of(Atom("shift", (offset,), (rows, columns)))


def basis(nf: NormalForm, size: Size, index: Size) -> Poly:
    return shift(nf, size, ONE, index - 1)


def entry(nf: NormalForm, a: Poly, row: Size, column: Size) -> Poly:
    return product(nf, shift(nf, ONE, a.shape[0], ONE - row), a, basis(nf, a.shape[1], column))


def ones(nf: NormalForm, size: Size) -> Poly:
    return UNIT if size is ONE else Poly.of(Atom("ones", (), (size, ONE)))
