"""Sums over symbolic ranges in normal form.

A sum runs over a whole dimension, with indicators for a shorter range. An index that joins at most two vectors
is contracted into a product of matrices; any other stays bound in a `sum` atom, under a canonical name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import permutations, product
from typing import TYPE_CHECKING

from symcheck.kernel import products
from symcheck.kernel.integers import is_dummy
from symcheck.kernel.polynomials import Atom, Poly, Unsupported, Word, monomial_key, nested
from symcheck.kernel.products import MOST_PEELED, atleast
from symcheck.terms.symbols import ONE, Size, Symbol

if TYPE_CHECKING:
    from symcheck.kernel.normal_form import NormalForm

MOST_INDICES = 6
Taken = Iterable[Iterable[Symbol]]


def dummy(first: Size, last: Size, taken: Taken) -> Symbol:
    """An index in first..last that occurs in none of `taken`."""
    groups = [*taken, first.symbols, last.symbols]
    serial = max((symbol.serial for group in groups for symbol in group if symbol.name == "#"), default=0)
    return Symbol("#", kind="integer", bounds=(first, last), serial=serial + 1)


def extent(index: Symbol) -> Size:
    assert index.bounds
    return index.bounds[1]


def rename(nf: NormalForm, a: Poly, values: Mapping[Symbol, Size]) -> Poly:
    """Put sizes for indices, and restore the normal form."""
    if a.free.isdisjoint(values):
        return a
    shape = (a.shape[0].replace(values), a.shape[1].replace(values))
    parts = []
    for (scalars, word), factor in a.terms.items():
        factors = [nf.raised(_renamed(nf, atom, values), exponent) for atom, exponent in scalars]
        letters = [_renamed(nf, letter, values) for letter in word] or [products.spell((), shape)]
        parts.append(products.product(nf, products.product(nf, *factors), products.product(nf, *letters)).times(factor))
    return Poly.sum(shape, parts)


def _renamed(nf: NormalForm, a: Atom, values: Mapping[Symbol, Size]) -> Poly:
    if a.free.isdisjoint(values):
        return Poly.of(a)
    key = (a, *((symbol, size) for symbol, size in values.items() if symbol in a.free))
    if key not in nf.renamings:
        shape = (a.shape[0].replace(values), a.shape[1].replace(values))
        if a.op == "trace":
            result = products.trace(nf, products.product(nf, *(_renamed(nf, letter, values) for letter in a.args)))
        elif a.op in ("sum", "diag"):
            body, indices = opened(nf, a, [values, *(size.symbols for size in values.values())], values)
            result = over(nf, body, indices)
        elif a.op == "var" and a.args[0] in values:
            result = nf.integer(values[a.args[0]])
        else:
            args = [
                rename(nf, x, values) if isinstance(x, Poly) else x.replace(values) if isinstance(x, Size) else x
                for x in a.args
            ]
            if a.op == "opaque" or any(isinstance(x, Symbol) and not x.needs.isdisjoint(values) for x in args):
                raise Unsupported("an optimum or a declaration depends on a summation index")
            result = nf.apply(a.op, tuple(args), shape[::-1] if a.flipped else shape)
            result = products.transpose(nf, result) if a.flipped else result
        nf.renamings[key] = result
    return nf.renamings[key]


def opened(
    nf: NormalForm, a: Atom, taken: Taken, values: Mapping[Symbol, Size] | None = None
) -> tuple[Poly, list[Symbol]]:
    """The terms of a `sum` or `diag` atom, under new indices. `values` renames its free indices as well."""
    indices: list[Symbol] = []
    taken, values = [*taken, a.free], values or {}
    for index in a.args[1:]:
        indices.append(dummy(ONE, extent(index).replace(values), [*taken, indices]))
    outer = {symbol: size for symbol, size in values.items() if symbol in a.free}
    body = rename(nf, a.args[0], outer | dict(zip(a.args[1:], map(Size.of, indices), strict=True)))
    if a.op == "diag":
        e = products.basis(nf, extent(indices[0]), Size.of(indices[0]))
        body = products.product(nf, body, e, products.transpose(nf, e))
    return body, indices


def at(nf: NormalForm, a: Atom, index: Size) -> Poly:
    """An entry on the diagonal of a `diag` letter."""
    return rename(nf, a.args[0], {a.args[1]: index})


def diagonal(nf: NormalForm, size: Size, taken: Taken, value: Callable[[Size], Poly]) -> Poly:
    if size is ONE:
        return value(ONE)
    j = dummy(ONE, size, taken)
    e = products.basis(nf, size, Size.of(j))
    return over(nf, products.product(nf, value(Size.of(j)), e, products.transpose(nf, e)), [j])


def window(nf: NormalForm, size: Size, first: Size, last: Size) -> Poly:
    """The diagonal matrix with ones at first..last, given that last >= first - 1."""
    return diagonal(nf, size, [first.symbols, last.symbols], lambda j: _within(nf, j, first, last))


def restricted(nf: NormalForm, a: Atom, shift: Atom) -> Poly | None:
    """`a shift` without those indicators of `a` that are settled on the rows where the shift is not zero."""
    j, offset = a.args[1], shift.args[0]
    row = Size.of(dummy(offset + 1, offset + shift.shape[1], [a.free]))
    for atom in a.args[0].atoms():
        if atom.op == "atleast" and (value := _renamed(nf, atom, {j: row}).constant) is not None:
            rest = a.args[0].without(atom).times(value)
            break
    else:
        return None
    return products.multiply(nf, diagonal(nf, a.shape[0], [a.free], lambda i: rename(nf, rest, {j: i})), Poly.of(shift))


def counted(nf: NormalForm, a: Atom) -> Size | None:
    """The k for which a `diag` letter has k ones and then zeros."""
    test = next(a.args[0].atoms(), None)
    if test is None or test.op != "atleast" or a.args[0] != Poly.of(test):
        return None
    count, known = test.args[0] + Size.of(a.args[1]), nf.integers.nonnegative
    return count if a.args[1] not in count.symbols and known(count) and known(a.shape[0] - count) else None


def _within(nf: NormalForm, index: Size, first: Size, last: Size) -> Poly:
    return atleast(nf, last - index) - atleast(nf, first - 1 - index)


def slope(size: Size, index: Symbol) -> int:
    """The coefficient of the index, or 0 unless it occurs only linearly."""
    factor = dict(size.parts).get((index,), 0)
    return 0 if index in (size - Size.of(index) * factor).symbols else factor


def _anchors(atoms: Iterable[Atom], index: Symbol) -> Iterator[tuple[Size, Size]]:
    """Each place that the index picks out, with the dimension that it lies in."""
    for atom in nested(atom for atom in atoms if index in atom.free):
        if index not in atom.free:
            continue
        if atom.op == "shift" and ONE in atom.shape:
            yield (atom.args[0] + 1, atom.shape[0]) if atom.shape[1] is ONE else (ONE - atom.args[0], atom.shape[1])
        elif atom.op in ("eigval", "entry"):
            yield atom.args[1], atom.args[0].shape[0]
        elif atom.op == "member" and atom.is_random:
            first, last = atom.args[0].range
            yield atom.args[1] - first + 1, last - first + 1


def ranged(nf: NormalForm, body: Poly, index: Symbol) -> Poly:
    """The sum over the bounds of a dummy index, given that the last is at least the first less one."""
    return body.map(lambda monomial: _ranged(nf, monomial, index))


def _ranged(nf: NormalForm, body: Poly, index: Symbol) -> Poly:
    assert index.bounds
    (first, last), known = index.bounds, nf.integers.nonnegative
    best = None
    # Outside its range, an index that sets a size could make that negative.
    inner_ranges = [extent(j) for atom in nested(body.atoms()) if atom.op in ("sum", "diag") for j in atom.args[1:]]
    may_widen = not any(index in size.symbols for atom in nested(body.atoms()) for size in (*atom.shape, *inner_ranges))
    for place, size in sorted(_anchors(body.atoms(), index), key=lambda pair: (-slope(pair[0], index), str(pair))):
        step = slope(place, index)
        low, high = (place.replace({index: end}) for end in ((last, first) if step < 0 else (first, last)))
        fits = may_widen and abs(step) == 1 and place.symbols | size.symbols <= body.free
        fits = fits and known(low - 1) and known(size - high)
        if fits and (best is None or (size is not best[1] and known(size - best[1]))):
            best = (place, size, low, high, step)
    if best:
        place, size, low, high, step = best
        j = dummy(ONE, size, [body.free, [index]])
        moved = rename(nf, body, {index: (Size.of(j) - place) * step + Size.of(index)})
        return over(nf, products.multiply(nf, _within(nf, Size.of(j), low, high), moved), [j])
    length = last - first + 1
    extra = dict(length.parts).get((), 0)
    if not ((may_widen or extra > 0) and abs(extra) <= MOST_PEELED and known(length - extra)):
        extra = 0
    j = dummy(ONE, length - extra, [body.free, [index]])

    def summed(start: Size, step: int) -> Poly:
        def term(count: Size) -> Poly:
            return rename(nf, body, {index: start + (count - 1) * step})

        ends = [term(length - i) for i in range(extra)] + [term(length + 1 + i).times(-1) for i in range(-extra)]
        return Poly.sum(body.shape, [over(nf, term(Size.of(j)), [j]), *ends])

    return min(summed(first, 1), summed(last, -1), key=lambda total: total.key)


def over(nf: NormalForm, body: Poly, indices: list[Symbol]) -> Poly:
    """The sum over dummy indices that each run from 1."""
    return body.map(lambda monomial: _over(nf, monomial, indices)) if indices else body


def _over(nf: NormalForm, body: Poly, indices: list[Symbol]) -> Poly:
    ((scalars, word),) = body.terms
    for atom in body.atoms():
        bounds = [symbol for index in atom.args[1:] for symbol in index.needs] if atom.op == "sum" else []
        if atom.op == "sum" and not atom.free.isdisjoint(indices) and set(bounds).isdisjoint(indices):
            inner, more = opened(nf, atom, [body.free, indices])
            return over(nf, products.multiply(nf, body.without(atom), inner), indices + more)
    for index in indices:
        if (total := _eliminated(nf, body, index)) is not None:
            return over(nf, total, [other for other in indices if other is not index])
    # What is tied to the first index, and to the word if that depends on an index, stays in one sum.
    pieces = [*(atom.free for atom, _ in scalars), frozenset().union(*(letter.free for letter in word))]
    tied = {indices[0]}
    for _ in indices:
        tied.update(*(free.intersection(indices) for free in pieces if free & tied))
    if len(tied) > MOST_INDICES:
        raise Unsupported("too many nested sums")
    inside = tuple(pair for pair in scalars if pair[0].free & tied)
    outside = tuple(pair for pair in scalars if not pair[0].free & tied)
    holds_word = bool(pieces[-1] & tied)
    inner = Poly(body.shape, {(inside, word): 1}) if holds_word else products.scalar(inside)
    rest = products.scalar(outside) if holds_word else Poly(body.shape, {(outside, word): 1})
    bound = _bind(nf, "sum", inner, [index for index in indices if index in tied])
    return products.multiply(nf, bound, over(nf, rest, [index for index in indices if index not in tied]))


def _bind(nf: NormalForm, op: str, body: Poly, indices: list[Symbol]) -> Poly:
    """Bind the indices under names that depend only on the body, in the order that makes it least."""
    choices = []
    for order in permutations(indices):
        taken = [
            symbol.serial
            for symbol in body.free.union(*(j.needs for j in order))
            if symbol.name == "##" and symbol not in order
        ]
        start = max([body.height, *taken])
        names = [Symbol("##", kind="integer", bounds=j.bounds, serial=start + i + 1) for i, j in enumerate(order)]
        places = [
            [Size.of(name), extent(j) + 1 - Size.of(name)]
            if op == "sum" and not any(_anchors(body.atoms(), j))
            else [Size.of(name)]
            for j, name in zip(order, names, strict=True)
        ]  # an index that picks out no place may as well run backwards
        choices += [(rename(nf, body, dict(zip(order, chosen, strict=True))), names) for chosen in product(*places)]
    renamed, names = min(choices, key=lambda choice: (sorted(map(monomial_key, choice[0].terms)), choice[1]))
    shape = body.shape if op == "sum" else (extent(indices[0]),) * 2
    return renamed.map(lambda monomial: Poly.of(Atom(op, (monomial, *names), shape)), shape)


def _eliminated(nf: NormalForm, body: Poly, index: Symbol) -> Poly | None:
    """The sum of one monomial over one index, if it can be written without that index."""
    ((scalars, word),) = body.terms
    size, j = extent(index), Size.of(index)
    if size is ONE or nf.is_spelled_out(size) or size.constant == 0:
        return Poly.sum(body.shape, (rename(nf, body, {index: Size.of(i + 1)}) for i in range(size.constant or 0)))
    for atom, _ in scalars:
        if atom.op == "delta" and abs(step := slope(atom.args[0], index)) == 1:
            value = j - atom.args[0] * step
            return products.multiply(nf, _within(nf, value, ONE, size), rename(nf, body, {index: value}))

    def cut(letters: Word) -> Poly | None:
        """M, if the word is `M e_j` and M does not depend on j."""
        last = letters[-1]
        if last.op != "shift" or last.shape[1] is not ONE or slope(last.args[0], index) != 1:
            return None
        rest = products.multiply(
            nf, products.spell(letters[:-1]), products.shift(nf, last.shape[0], size, last.args[0] + 1 - j)
        )
        return None if index in rest.free else rest

    def turned(letters: Word) -> Word:
        return tuple(letter for atom in reversed(letters) for letter in nf.flip(atom).atoms())

    def cut_row(letters: Word) -> Poly | None:
        """M, if the word is `e_j' M` and M does not depend on j."""
        if letters[0].op != "shift" or (start := cut(turned(letters[:1]))) is None:
            return None
        rest = products.multiply(nf, products.transpose(nf, start), products.spell(letters[1:]))
        return None if index in rest.free else rest

    split = next((i + 1 for i, letter in enumerate(word) if letter.shape[1] is ONE), 0)
    column, row = word[:split], word[split:]
    in_column, in_row = (any(index in letter.free for letter in part) for part in (column, row))
    left, right = cut(column) if in_column else None, cut_row(row) if in_row else None
    if (in_column and left is None) or (in_row and right is None):
        return None
    vectors, loops, weights, constants = [], [], [], []
    for atom, exponent in scalars:
        if index not in atom.free:
            constants.append((atom, exponent))
        elif atom.op == "trace" and (start := cut(atom.args)) is not None:
            vectors += [start] * exponent
        elif atom.op == "trace" and (end := cut_row(atom.args)) is not None:
            vectors += [products.transpose(nf, end)] * exponent
        elif (
            atom.op == "trace"
            and (end := cut_row(atom.args[:-1] or atom.args)) is not None
            and (start := cut(atom.args[-1:])) is not None
        ):
            loops += [products.multiply(nf, end, start)] * exponent
        elif any(is_dummy(symbol) and symbol is not index and symbol not in size.symbols for symbol in atom.free):
            return None
        else:
            weights.append((atom, exponent))
    if [in_column, in_row].count(True) + len(vectors) + 2 * len(loops) > 2:
        return None
    if any(atom.op in ("power", "trace") for atom, _ in weights) and not any(_anchors(body.atoms(), index)):
        return None  # a bound index can still be reversed, to match another sum
    core = _bind(nf, "diag", products.scalar(tuple(weights)), [index]) if weights else products.spell((), (size, size))
    if loops:
        core = products.trace(nf, products.multiply(nf, loops[0], core))
    else:
        vectors = [products.transpose(nf, products.ones(nf, size))] * 2 + vectors
        left = left if left is not None else vectors.pop()
        right = right if right is not None else products.transpose(nf, vectors.pop())
        core = products.product(nf, left, core, right)
    before = products.spell(() if in_column else column, None if word else body.shape)
    return products.product(nf, before, core, products.spell(() if in_row else row), products.scalar(tuple(constants)))
