"""The normal form of one word, of its trace, and of one letter's transpose.

Beside ordinary letters there are a few whose products simplify:

- `shift(d)` has ones where row - column = d. Basis vectors, slices and the places of blocks are all shifts.
- `diag(f, j)` is the diagonal matrix with the scalar monomial `f` at `[j, j]`.
- `sum(body, i, j, ...)` is a sum that no product of matrices expresses. It takes in its neighbours.
- `ones`, `kron`, `vec` and `power`, whose exponent is symbolic.
"""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from symcheck.kernel import functions, sums
from symcheck.kernel.polynomials import Atom, Poly, Word, word_key
from symcheck.kernel.products import UNIT, multiply, ones, product, shift, spell, trace, transpose
from symcheck.terms.symbols import ONE

if TYPE_CHECKING:
    from symcheck.kernel.normal_form import NormalForm

SPECIAL = frozenset(("shift", "diag", "sum", "ones", "kron", "vec", "power"))


def settled(nf: NormalForm, word: Word) -> Poly:
    def around(start: int, end: int, middle: Poly) -> Poly:
        left, right = (nf.settle(part) if part else UNIT for part in (word[:start], word[end:]))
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
                p, q = (functions.sole(nf.flip(letter)) for letter in (b, a))
                if p and q and (joined := _pair(nf, p, q)) is not None:
                    return around(i, i + 2, transpose(nf, joined))
            ends = (a, *word[i + 2 : i + 3])
            if b.op == "diag" and [end.op for end in ends] == ["shift"] * 2 and not nf.settle(ends).terms:
                return Poly(spell(word).shape, {})
    start = next((i for i, letter in enumerate(word) if letter.shape[0] is ONE), len(word))
    end = next((i + 1 for i in range(start, len(word)) if word[i].shape[1] is ONE), None)
    if end is None:
        return spell(word)
    return _closed(nf, word) if end - start == len(word) else around(start, end, nf.settle(word[start:end]))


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
    flips = [nf.flip(letter) for letter in reversed(word)]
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


def rotated(nf: NormalForm, word: Word) -> Poly:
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
        if scalars:
            continue
        for i in range(len(letters)):
            turned = nf.settle(letters[i:] + letters[:i]).times(c)
            (extra, other), factor = next(iter(turned.terms.items()), (((), ()), 0))
            if len(turned.terms) != 1 or extra or (len(other), word_key(other)[0]) < (len(word), word_key(word)[0]):
                return trace(nf, turned)
            equals.append((other, Fraction(factor)))
    return _least(word, equals)


def flipped(nf: NormalForm, a: Atom) -> Poly:
    shape = a.shape[::-1]
    if a.op == "diag" or (a.op == "var" and a.args[0] in nf.symmetric) or functions.is_hessian(a):
        return Poly.of(a)
    if a.op == "var" and a.args[0] in nf.skew:
        return Poly.of(a).times(-1)
    if a.op == "shift":
        return Poly.of(Atom("shift", (-a.args[0],), shape))
    if a.op == "sum":
        body, indices = sums.opened(nf, a, [])
        return sums.over(nf, transpose(nf, body), indices)
    if a.op == "E_given":
        return Poly.of(Atom(a.op, (transpose(nf, a.args[0]), a.args[1]), shape))
    if a.op in ("pinv", "sqrtm", "adj", "power", "kron", "E"):
        args = tuple(transpose(nf, arg) if isinstance(arg, Poly) else arg for arg in a.args)
        return functions.apply(nf, a.op, args, shape)
    return Poly.of(Atom(a.op, a.args, shape, not a.flipped))
