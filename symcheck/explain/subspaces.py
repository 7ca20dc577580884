"""Arguments about subspaces, by their vectors: take one in this subspace, and show that it lies in that."""

from collections.abc import Iterator
from typing import NamedTuple

from symcheck.explain.chains import chains_of
from symcheck.explain.logic import each_of
from symcheck.explain.names import free_name, taken_names
from symcheck.explain.products import Product, length, product_of, summands, tidy, total, unbracketed, unfolded
from symcheck.explain.proofs import Chain, Proof, Text
from symcheck.explain.retelling import Unexplained, stated
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.wording import listed, text, words
from symcheck.terms.arithmetic import added, flipped, vanishes
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Shape, Symbol
from symcheck.terms.term import Term, integer, number, var


class Member(NamedTuple):
    """Any vector of a subspace, in new letters that satisfy the facts."""

    value: Term
    letters: list[Symbol]
    facts: list[Term]


def _plainly(space: Term) -> Term:
    """The complement of a range is a null space, and the other way round."""
    space = unfolded(space, lambda node: node is space)
    inner = _plainly(space.args[0]) if space.op == "perp" else space
    if space.op == "perp" and inner.op in ("range", "null"):
        return Term("null" if inner.op == "range" else "range", flipped(inner.args[0]))
    return space


def _is_concrete(space: Term) -> bool:
    space = _plainly(space)
    is_compound = space.op in ("intersect", "subspace_sum")
    return all(map(_is_concrete, space.args)) if is_compound else space.op in ("range", "null", "spanned")


def _member(setting: Setting, space: Term, taken: set[str]) -> Member:
    def new(preferred: str, shape: Shape) -> Symbol:
        taken.add(name := free_name(preferred, var(Symbol("x", shape)), taken))
        return Symbol(name, shape)

    space = _plainly(space)
    if space.op in ("range", "spanned"):
        weights = [new("a b c" if part.shape[1] is ONE else "w z", (part.shape[1], ONE)) for part in space.args]
        terms = [
            var(w) * part if w.shape == SCALAR else part * var(w) for part, w in zip(space.args, weights, strict=True)
        ]
        return Member(added(terms, SCALAR), weights, [])
    if space.op == "null":
        x = new("x y z", (space.shape[0], ONE))
        return Member(var(x), [x], [vanishes(space.args[0] * var(x))])
    first = _member(setting, space.args[0], taken)
    if space.op == "intersect" and (other := _plainly(space.args[1])).op == "null":
        return first._replace(facts=[*first.facts, vanishes(other.args[0] * first.value)])
    second = _member(setting, space.args[1], taken)
    letters, facts = first.letters + second.letters, first.facts + second.facts
    if space.op == "subspace_sum":
        return Member(first.value + second.value, letters, facts)
    return Member(first.value, letters, [*facts, Term("eq", first.value, second.value)])


def _weights(setting: Setting, matrix: Term, vector: Term) -> Iterator[Term]:
    """Candidates for a `w` with `vector = matrix w`."""
    start = product_of(matrix).word
    for route in chains_of(setting.about(Term("eq", vector, vector))).routes(vector):
        parts = summands(unbracketed(route.end))
        if start and parts and all(part.word[: len(start)] == start for part in parts):
            shape = (matrix.shape[1], vector.shape[1])
            yield tidy(
                total((part._replace(shape=shape, word=part.word[len(start) :]) for part in parts), shape)
                / product_of(matrix).factor.term
            )
    letters = (var(x) for x in sorted(setting.scope.symbols) if not (x.is_family or x.is_function or x.is_integer))
    yield from (
        x
        for x in letters
        if x.shape == (matrix.shape[1], vector.shape[1]) and setting.scope.holds(Term("eq", vector, matrix * x))
    )
    yield (Term("pinv", matrix.args[0]).T if matrix.op == "transpose" else Term("pinv", matrix)) * vector


def _combination(setting: Setting, vector: Term, space: Term) -> Term | None:
    """The vector as a combination of the spanning vectors, where each of them brings in a new letter."""
    rest = [part for summand in summands(vector) for part in _opened(summand)]
    terms: list[Term] = []
    for at, spanning in reversed(list(enumerate(space.args))):
        earlier = {part.word for other in space.args[:at] for part in summands(other)}
        lead = next((part for part in summands(spanning) if part.word not in earlier), None)
        if not lead or spanning.shape[1] is not ONE:
            return None
        weight = tidy(total((part.factor for part in rest if part.word == lead.word), SCALAR) / lead.factor.term)
        terms.insert(0, weight * spanning)
        rest += [product_of(-weight).times(other) for other in summands(spanning) if other != lead]
    found = added(terms, vector.shape)
    return found if setting.scope.is_true(Term("eq", vector, found)) else None


def _opened(product: Product) -> list[Product]:
    is_bracket = len(product.word) == 1 and summands(product.word[0])[1:]
    return [product.factor.times(part) for part in summands(product.word[0])] if is_bracket else [product]


def _lies_in(setting: Setting, vector: Term, space: Term, lead: str = "Then") -> Proof:
    """Raises `Unexplained` if no way is seen."""
    known, space = space, _plainly(space)
    if space.op == "intersect":
        return tuple(part for half in space.args for part in _lies_in(setting, vector, half, lead))
    wanted = None
    if space.op == "null":
        wanted = vanishes(space.args[0] * vector)
    elif space.op == "spanned" and (combination := _combination(setting, vector, space)):
        wanted = Term("eq", vector, combination)
    elif space.op == "range":
        forms = (Term("eq", vector, space.args[0] * w) for w in _weights(setting, space.args[0], vector))
        wanted = next(filter(setting.scope.is_true, forms), None)
    if not wanted:
        raise Unexplained
    is_plain = tidy(wanted.args[0]) is tidy(wanted.args[1])
    work = (text("{} {}.", lead, wanted),) if is_plain else setting.argue(wanted)
    opening = (text(lead),) if isinstance(work[0], Chain) else ()
    meaning = words(", which is {}", space) if _plainly(known) is not unfolded(known) else ""
    return (
        *opening,
        *work,
        text("So {} lies in {}{}.", vector if length(vector) <= 6 else "this vector", known, meaning),
    )


def membership(setting: Setting) -> Proof | None:
    vector, space = setting.goal.args
    if not _is_concrete(space):
        return None
    return _lies_in(setting, vector, space, "We have")


def _taking(space: Term, vector: Term, facts: list[Term]) -> Text:
    return text("Take any vector {} of {}{}.", vector, space, words(", so that {}", listed(facts)) if facts else "")


def inclusion(setting: Setting, small: Term, large: Term) -> Proof | None:
    if not (_is_concrete(small) and _is_concrete(large)):
        return None
    taken = taken_names(setting.page) | {symbol.name for symbol in setting.scope.symbols}
    vector, letters, facts = _member(setting, small, taken)
    return _taking(small, vector, facts), *_lies_in(setting.assuming(*facts, symbols=letters), vector, large)


def _only_zero(setting: Setting, space: Term) -> Proof | None:
    """Any vector of it vanishes, or else the certificate has counted its dimension."""
    if _is_concrete(space):
        vector, letters, facts = _member(setting, space, taken_names(setting.page))
        inner = setting.assuming(*facts, symbols=letters)
        if facts and inner.scope.check(vanishes(vector)):
            return _taking(space, vector, facts), *inner.argue(vanishes(vector)), text("So {}.", setting.goal)
    dimension = Term("dim", space)
    counted = (x for one in setting.grounds for x in plain(setting, one.statement).walk() if x.op == "dim")
    none = Term("eq", dimension, number(0))
    if setting.value(dimension) in map(setting.value, counted) and setting.scope.is_true(none):
        return *setting.argue(none), *stated(("So",), setting.goal)
    return None


def same_subspace(setting: Setting) -> Proof:
    first, second = sorted(setting.goal.args, key=lambda side: not is_subspace(side))
    if first.op == "null" and not is_subspace(second):
        full = Term("eq", Term("rank", first.args[0]), integer(first.args[0].shape[1]))
        return text("By the rank-nullity theorem, it is enough to show that {}.", full), *setting.argue(full, True)
    if not is_subspace(second) and not summands(second) and (found := _only_zero(setting, first)):
        return found
    if is_subspace(second) and (forth := inclusion(setting, first, second)):
        return (
            text("We show both inclusions."),
            *forth,
            text("Now for the other inclusion."),
            *(inclusion(setting, second, first) or ()),
        )
    if is_subspace(second) and any(ground.statement.op == "subset" for ground in setting.grounds):
        inclusions = [Term("subset", first, second), Term("subset", second, first)]
        return text("We show both inclusions."), *each_of(setting, inclusions, is_main=True)
    projections = Term("eq", *(Term("proj", side) if is_subspace(side) else side for side in setting.goal.args))
    return text("Subspaces are equal if their orthogonal projections are."), *setting.argue(projections, is_main=True)
