"""Formulas whose shapes cannot fit, whatever the names that the page leaves open may stand for."""

from symcheck.checking.results import Grounds, LinkResult
from symcheck.referee.expressions import atoms, plain_moment, walk
from symcheck.referee.fitting import Fitter
from symcheck.referee.guesses import FIRM, STATED
from symcheck.referee.page import DEFINING, Chain
from symcheck.referee.relations import Relation, is_transparent
from symcheck.referee.shaping import Misfit, misfit_text
from symcheck.referee.spelling import hint
from symcheck.terms.claims import Link
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term

_TOGETHER = 10  # formulas


def equations(chain: Chain) -> list[Relation]:
    """What the shapes of a chain must allow."""
    pairs = zip(chain.sides, chain.signs, chain.sides[1:], strict=False)
    equations = [Relation(a, "=", b) for a, sign, b in pairs if sign.text in ("=", "~=", *DEFINING)]
    joined = {side for equation in equations for side in (equation.left, equation.right)}
    return equations + [Relation(side, "=", side) for side in chain.sides if side not in joined]


def shape_finding(chain: Chain, fitter: Fitter) -> tuple[int, LinkResult] | None:
    """The first step that does not fit, with its position."""
    formula = chain.formula
    is_listing = not chain.signs and any(part.op == "block" for part in walk(chain.sides[0]))
    if formula.is_inline or is_listing:
        return None
    relations = equations(chain)
    for count, relation in enumerate(relations, 1):
        if not (fit := fitter.attempt(relations[:count], formula, FIRM)):
            return None
        if fit.is_found:
            continue
        is_first = relation.left == chain.sides[0] and relation.left == relation.right
        position = 0 if is_first else max(chain.sides.index(relation.right) - 1, 0)
        if (
            not fit.is_exhausted
            or not fit.misfit
            or _is_customary(fit.misfit)
            or _may_be_misread(chain, position, fitter)
        ):
            return None
        if any(atom.op == "opaque" for side in relation.sides for atom in atoms(side)):
            return None
        keys = dict.fromkeys(fitter.guesses.key(atom) for part in fit.misfit.parts for atom in atoms(part))
        guesses = {key: fit.choices[key] for key in keys if key in fit.choices}
        heads = [guesses.get(fitter.guesses.key(side)) for side in relation.sides if side.op == "name"]
        is_circular = not set.isdisjoint(
            *({fitter.guesses.key(atom) for atom in atoms(side)} for side in relation.sides)
        )
        if (
            fit.misfit.what == "the two sides"
            and not is_circular
            and any(head and head.weight < STATED for head in heads)
        ):
            return None  # the name may be given a new meaning here
        stated = [guess.stated_at for guess in guesses.values() if guess.stated_at is not None]
        unsized = {key: guess._replace(sizes=()) for key, guess in fit.choices.items()}
        if (
            stated
            and max(stated) - min(stated) > _TOGETHER
            and fitter.fit(relations[:count], formula, unsized, FIRM).is_found
        ):
            return None  # two passages may use other letters for one size
        names = tuple((key, guess.type_text, guess.origin) for key, guess in guesses.items())
        place = formula.place(chain.signs[position] if chain.signs else None)
        grounds = Grounds(names=names, hint=hint(place.file, names))
        return position, LinkResult(Link(Term("and"), place), "error", misfit_text(fit.misfit), grounds=grounds)
    return None


def _may_be_misread(chain: Chain, position: int, fitter: Fitter) -> bool:
    """A step that is open to doubt must misfit by itself, and in each of its readings."""
    is_clear = not any(chain.rivals[: position + 2]) and chain.doubts.isdisjoint(range(position + 1))
    if is_clear or position in chain.doubts:
        return not is_clear
    pairs = [(chain.sides[position], chain.sides[: position + 2][-1]), *chain.other_readings(position)]
    fits = (fitter.attempt([Relation(left, "=", right)], chain.formula, FIRM) for left, right in pairs)
    return not all(fit and fit.is_exhausted for fit in fits)


def _is_customary(misfit: Misfit) -> bool:
    """Many write a function of each entry, a vector added to each row, or a row for a column, without saying so."""
    if misfit.what.startswith("a ") or misfit.what == "the blocks of a matrix":
        return True
    within = [inner for part in misfit.parts for inner in walk(part)]
    if any(inner.op in ("ones", "zeros") for inner in within):
        return True  # a bold 1 may also be the identity or an indicator, and a bold 0 has any shape
    if any(map(plain_moment, within)) and misfit.what != "the factors of a product":
        return True  # a vector may be a sample
    if any(inner.op == "apply" and inner.text == "diag" for inner in within):
        return True  # of a matrix, it may be a matrix or a vector
    first, second = misfit.shapes
    sizes = [size for shape in misfit.shapes for size in shape]
    if any((size.constant or 0) > 1 for size in sizes) and any(size.constant is None for size in sizes):
        return True  # an example may give a size its value
    if any(size.constant is None and size + 1 in sizes for size in sizes):
        return True  # an intercept may be counted or not
    has_blocks = any(inner.op in ("block", "row", "column") for inner in within)
    if has_blocks and any(size.constant is None for size in sizes):
        return True  # the page may know how the blocks add up
    has_vector = any(ONE in shape and shape != SCALAR for shape in misfit.shapes)
    if misfit.what == "the terms of a sum":
        is_objective = first == SCALAR and all(part.op not in ("name", "number") for part in misfit.parts)
        return not is_objective and (has_vector or misfit.parts[-1].op == "name")
    if misfit.what == "the two sides":
        if any(part.op in ("block", "row", "column") for part in misfit.parts):
            return True  # the blocks may be of any size
        is_filled = any(part.op == "number" for part in misfit.parts)
        has_derivative = any(inner.op == "derivative" and is_transparent(inner) for inner in within)
        return is_filled and SCALAR not in misfit.shapes or has_derivative or (has_vector and first == second[::-1])
    return first[1] is ONE and second[1] is ONE
