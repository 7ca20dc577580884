"""Makes a failing instance simpler: smaller sizes first, then fewer outcomes, then shorter entries."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, combinations, islice

from flint import fmpq

from symcheck.evaluate.chance.moments import labels
from symcheck.evaluate.chance.noise import Polynomial, has_noise, polynomial
from symcheck.evaluate.limits import NoValue
from symcheck.evaluate.matrices import Matrix, column
from symcheck.evaluate.properties import mirror_of
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import estimate
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.evaluate.trials import Trial
from symcheck.refuter.customs import customs
from symcheck.refuter.problems import Sizes
from symcheck.refuter.sampler import plain_matrices, with_entry
from symcheck.refuter.streams import InstanceStream, sizes_of
from symcheck.terms.symbols import Symbol
from symcheck.work import is_used_up

_SMALLER_SIZES = 40
_ATTEMPTS = 12
_MAX_EDITS = 300
_SCALES = (-ONE, fmpq(1, 2), fmpq(1, 4), fmpq(-1, 2), fmpq(-1, 4))


def shrunk(stream: InstanceStream, instance: Instance, is_failure: Callable[[Trial], bool]) -> Instance:
    """It also keeps to each custom under which a failure is soon found."""
    instance = _smallest(stream, instance, is_failure)
    for symbol, custom in [(each, custom) for each in stream.problem.symbols for custom in customs(each)]:
        narrower = InstanceStream(stream.whole._replace(assumptions=(*stream.whole.assumptions, custom)))
        (a,), sizes = instance.values[symbol], sizes_of(stream.problem, instance)
        scaled = (replace(instance, values={**instance.values, symbol: [a * factor]}) for factor in _SCALES)
        draws = chain(narrower.simple(sizes, _ATTEMPTS), islice(narrower.varied(), _ATTEMPTS))
        for candidate in chain([instance], scaled, (draw.instance for draw in draws if draw)):
            if (trial := narrower.question.trial(candidate, hasty=True)) and is_failure(trial):
                stream = narrower
                instance = instance if candidate is instance else _smallest(stream, candidate, is_failure)
                break
    return instance


def _smallest(stream: InstanceStream, instance: Instance, is_failure: Callable[[Trial], bool]) -> Instance:
    def fails(candidate: Instance) -> bool:
        trial = stream.question.trial(candidate, hasty=True)
        return trial is not None and is_failure(trial)

    def fails_wholly(candidate: Instance) -> bool:
        trial = stream.completed(candidate) if fails(candidate) else None
        return trial is not None and is_failure(trial)

    total = sum(sizes_of(stream.problem, instance).values())
    for sizes in islice(stream.problem.smallest_sizes(), _SMALLER_SIZES):
        if sum(sizes.values()) >= total or is_used_up():
            break
        candidates = chain(_cut(stream, instance, sizes), (draw.instance for draw in stream.simple(sizes, _ATTEMPTS)))
        if found := next(filter(fails_wholly, candidates), None):
            instance = found
            break
    if stream.problem.symbols:
        count = sum(len(a.entries) for members in instance.values.values() for a in members)
        limit = cost(instance)
        attempts = _ATTEMPTS * (8 if limit[1] > 5 * count else 1)
        others = (draw.instance for draw in stream.simple(sizes_of(stream.problem, instance), attempts))
        instance = next(filter(fails, sorted((o for o in others if cost(o) < limit), key=cost)), instance)
    if instance.turns and fails(plain := replace(instance, turns={})):
        instance = plain
    rebuilders = (
        partial(stream.problem.rebuilt, seed=seed) for seed in range(_ATTEMPTS if instance.has_normals else 0)
    )
    if rebuilt := next((each for each in rebuilders if fails(each(instance))), None):  # so that the laws follow edits
        constants = [symbol for symbol in instance.values if not symbol.is_random]
        instance = min(instance, _edited(stream, rebuilt(instance), constants, rebuilt, fails), key=cost)
    while fewer := next(filter(fails, _with_simpler_chances(instance)), None):
        instance = fewer
    instance = _edited(stream, instance, list(instance.values), stream.problem.recounted, fails)
    while lower := next(filter(fails, islice(_with_lower_terms(instance), _MAX_EDITS)), None):
        instance = lower
    return instance


def _edited(
    stream: InstanceStream,
    instance: Instance,
    symbols: Sequence[Symbol],
    mended: Callable[[Instance], Instance],
    fails: Callable[[Instance], bool],
) -> Instance:
    edits, before = 0, None
    while instance is not before:
        before = instance
        for symbol in symbols:
            for k, member in enumerate(before.values[symbol]):
                for edit in _edits(member, stream.problem.properties[symbol]):
                    current = list(instance.values[symbol])
                    for simpler in edit(current[k]):
                        if (edits := edits + 1) > _MAX_EDITS or is_used_up():
                            return instance
                        values = {**instance.values, symbol: [*current[:k], simpler, *current[k + 1 :]]}
                        candidate = mended(replace(instance, values=values))
                        if (not instance.has_normals or cost(candidate) < cost(instance)) and fails(candidate):
                            instance = candidate
                            break
    return instance


def _cost(x: Number) -> float:
    if type(x) is Polynomial:
        return sum(_cost(factor) + len(monomial) for monomial, factor in x.terms.items())
    if type(x) is not fmpq:
        return 200
    top = int(x.p)
    return (top * top).bit_length() + 3 * (int(x.q) - 1).bit_length() + (0.5 if top < 0 else 0)


def cost(instance: Instance) -> tuple[int, float]:
    entries = [x for members in instance.values.values() for a in members for x in a.entries]
    return len(instance.weights), sum(map(_cost, [*entries, *instance.weights]))


def _with_simpler_chances(instance: Instance) -> Iterator[Instance]:
    """Without an atom, with two that are alike made one, or with equal chances."""
    weights, count = instance.weights, len(instance.weights)
    chancy = {symbol: members for symbol, members in instance.values.items() if symbol.is_random}

    def weighted(shares: Mapping[int, Number]) -> Instance:
        kept = {s: [a for k, a in enumerate(members) if k % count in shares] for s, members in chancy.items()}
        total = sum(shares.values())
        return replace(instance, values={**instance.values, **kept}, weights=[w / total for w in shares.values()])

    def stacked(atom: int) -> Matrix:
        return column([x for members in chancy.values() for a in members[atom::count] for x in a.entries])

    if count == 1:
        return
    with suppress(NoValue):
        alike = labels(list(map(stacked, range(count))))
        if len(set(alike)) < count:
            yield weighted(
                {k: sum(w for w, label in zip(weights, alike, strict=True) if label == k) for k in sorted(set(alike))}
            )
    for step, parts in ((step, parts) for parts in (2, 3) for step in range(1, count) if count % (step * parts) == 0):
        yield weighted({k: weights[k] for k in range(count) if k // step % parts == 0})  # undoes a split
    if len(set(weights)) > 1:
        yield weighted(dict.fromkeys(range(count), ONE))
    for dropped in range(count):
        yield weighted({k: weights[k] for k in range(count) if k != dropped})


def _with_lower_terms(instance: Instance) -> Iterator[Instance]:
    """A coefficient of a function moves to an earlier term that has none."""
    for symbol, coefficients in instance.values.items():
        for low, high in combinations(range(len(coefficients) if symbol.is_function else 0), 2):
            if any(coefficients[high].entries) and not any(coefficients[low].entries):
                moved = list(coefficients)
                moved[low], moved[high] = moved[high], moved[low]
                yield replace(instance, values={**instance.values, symbol: moved})


def _cut(stream: InstanceStream, instance: Instance, sizes: Sizes) -> Iterator[Instance]:
    """The leading part of each value."""
    if all(size <= instance.integers[symbol] for symbol, size in sizes.items()):
        scope = Scope.on(Instance({**instance.integers, **sizes}))
        values = {}
        for symbol, members in instance.values.items():
            rows, columns = scope.extent(symbol.shape)
            if symbol.bounds and symbol.kind != "iid":
                first, last = scope.extent(symbol.bounds)
                members = members[: (last - first + 1) * (len(instance.weights) if symbol.is_random else 1)]
            values[symbol] = [a.part(range(min(rows, a.rows)), range(min(columns, a.columns))) for a in members]
        yield stream.problem.recounted(replace(instance, integers=scope.integers, values=values))


def _edits(shape: Matrix, properties: tuple[str, ...]) -> Iterator[Callable[[Matrix], Iterator[Matrix]]]:
    """Each edit gives simpler versions of a matrix, the simplest first."""
    mirror = mirror_of(properties)

    def whole(a: Matrix) -> Iterator[Matrix]:
        scaled = [a * fmpq(a.flint().numer_denom()[1])] if a.is_rational and len(a.entries) > 1 else []
        if 2 < (largest := max(abs(estimate(x)) for x in a.entries)) < 1e300:
            scaled += [a.like(fmpq(round(estimate(x) / largest * top)) for x in a.entries) for top in (1, 2, 4, 10, 30)]
        limit = sum(map(_cost, a.entries))
        return (b for b in [*plain_matrices(a.rows, a.columns)[:4], *scaled] if sum(map(_cost, b.entries)) < limit)

    def entry(i: int, j: int) -> Callable[[Matrix], Iterator[Matrix]]:
        return lambda a: (with_entry(a, i, j, x, mirror) for x in _simpler(a[i, j]))

    if len(shape.entries) > 1 and not has_noise(shape):
        yield whole
    yield from (entry(i, j) for i in range(shape.rows) for j in range(i if mirror else 0, shape.columns))


def _simpler(x: Number) -> list[Number]:
    if type(x) is Polynomial:
        return [polynomial({**x.terms, monomial: c}) for monomial in x.terms for c in _simpler(x.terms[monomial])[:2]]
    near = x if type(x) is fmpq else fmpq(round(max(-1e15, min(1e15, estimate(x))) * 1000), 1000)
    roundings = [fmpq((near * scale).round(), scale) for scale in (1, 2, 10, 100, 1000)]
    whole = roundings[0]
    options = [ZERO, ONE, -ONE, 2 * ONE, abs(near), *roundings, fmpq((whole / 2).trunc()), fmpq((whole / 10).trunc())]
    limit = _cost(x)
    return sorted(dict.fromkeys(option for option in options if _cost(option) < limit), key=_cost)
