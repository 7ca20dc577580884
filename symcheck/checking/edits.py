"""All the edits of a false statement, the likeliest slip first.

An edit's surprise is that of its kind of slip plus that of its place. One more point means about half as likely.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from symcheck.checking.confusions import CONFUSIONS, renaming
from symcheck.checking.outlines import conclusion
from symcheck.checking.places import NAMED, RANKED, Route, places, put, rewritten, tidied
from symcheck.checking.results import Repair
from symcheck.checking.slips import SLIPS, Slip, dimensions_in, guesses, summands
from symcheck.kernel.conditions import type_facts
from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Monomial, Number, Unsupported
from symcheck.prover.core.as_terms import monomial_term
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import NOTHING, ORDERS, ShapeError
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, conjunction, identity, number, zeros
from symcheck.work import is_used_up, meter

RENAME, THROUGHOUT = "mend a name", " throughout"
_SURPRISE = {
    "reverse the inequality": 0,
    "mend the strictness": 0,
    "take the opposite": 0,
    "exchange the quantifiers": 0,
    "mend an index": 1,
    "change a sign": 1,
    "change the order of the factors": 1,
    "transpose": 1,
    "use the other divisor": 1,
    "invert": 1,
    "square a length": 1,
    "move the transpose": 1.5,
    "use the other operation": 1.5,
    "count from the other end": 1.5,
    "mend a power or root": 1.5,
    "mend the range": 1.5,
    "mend a constant": 2,
    "keep the cross terms apart": 2,
    "exchange two names": 2,
    RENAME: 2,
    "it is an equation": 2.5,
    "add a factor": 2.5,
    "invert the whole": 2.5,
    "take the root or the square": 2.5,
    "mend a scale": 3,
    "drop a term": 3,
    "constrain the length": 3,
    "mend the property": 3,
    "mend the logic": 3,
    "take the complement": 2.5,
    "mend the arithmetic": 3.5,
    "allow either sign": 3.5,
    "drop a factor": 3.5,
    "add a term": 3.75,
    "add a missing factor": 4,
    "it holds one way": 4,
    "it is an inequality": 5,
}
# Some factor or term makes nearly any inequality true.
_LOOSENING = (
    *("add a factor", "mend a scale", "mend a constant", "drop a term", "drop a factor", "change a sign"),
    *("take the root or the square", "take the complement"),
)
_IN_INEQUALITY = 2
_ON_THE_LEFT = 1.5  # which says what the statement is about
_IN_CONDITION = 3  # an edit to a premise or under "for some" easily leaves nothing to prove
_IN_DEFINITION = 4
_IN_SPECTRUM = 0.75  # `sqrt(eigval(S, k))` before `eigval(sqrtm(S), k)`
_IN_NORMALISATION = 1.0  # the scale of the whole left side, or the 1 or I that it is said to equal
_EVERYWHERE = {False: 0.5, True: 2.25}  # on the last side, or on both
_HABIT_OF_NAMES = 0.75  # a wrong name is likelier throughout than once
_MOST_SURPRISE = 5.5
_MOST_PLACES = 500
_MOST_MISSING_TERMS = 2
_RELATIONS = ("eq", "ne", "eq_up_to_sign", *ORDERS)
_PLACE_UNITS = 10

_Batch = Callable[[], Iterator[Term]]


def edits(statement: Term, claim: Claim, names: Sequence[Term] = ()) -> Iterator[tuple[float, Repair]]:
    """Each with its surprise. Of two that are as surprising, the outer or later one comes first.

    `names` may have been meant for a name of the statement, though it does not use them.
    """
    renamed = renaming([*_names(statement), *names])
    slips: dict[str, Slip] = SLIPS | CONFUSIONS | {RENAME: renamed, "add a term": partial(_missing_terms, claim)}
    written = list(islice(places(statement, into_definitions=False), _MOST_PLACES))
    spots = dict.fromkeys([*written, *islice(places(statement), _MOST_PLACES)])
    batches: list[tuple[float, str, _Batch]] = []
    for change, surprise in _SURPRISE.items():
        slip = slips[change]
        for term, route in spots:
            batches.append(
                (surprise + _of_place(change, term, route), change, partial(_in_one_place, slip, term, route))
            )
        for on_both_sides, extra in _EVERYWHERE.items() if _may_be_habit(change) else ():
            extra -= _HABIT_OF_NAMES if change == RENAME else 0
            batches.append(
                (surprise + extra, change + THROUGHOUT, partial(_throughout, slip, statement, on_both_sides))
            )
    for surprise, change, batch in sorted(batches, key=lambda entry: entry[0]):
        meter.spent += _PLACE_UNITS
        if surprise > _MOST_SURPRISE or is_used_up():
            return
        yield from ((surprise, Repair(change, edited)) for edited in batch())


def other_divisors(statement: Term) -> Iterator[Term]:
    slip = SLIPS["use the other divisor"]
    yield rewritten(statement, lambda term: next(slip(term, statement)) if term.op == "cov" else None)
    for term, route in places(statement):
        yield from _in_one_place(slip, term, route)


def _may_be_habit(change: str) -> bool:
    """With another operation throughout, a statement is about something else."""
    return _SURPRISE[change] <= _SURPRISE["mend a scale"] and change != "use the other operation"


def _of_place(change: str, term: Term, route: Route) -> float:
    surprise = 0.0
    if route and route[-1][0].op in _RELATIONS:
        is_scaled_subject = route[-1][1] == 0 and change in _LOOSENING
        if is_scaled_subject or term is number(1) or term.op == "identity":
            surprise += _IN_NORMALISATION
    for parent, position in route:
        if parent.op == "def":
            surprise += _IN_DEFINITION
        if parent.op in RANKED:
            surprise += _IN_SPECTRUM
        if parent.op in ("some", "forsome") or (
            parent.op in ("implies", "iff") and position == 0 and term.shape != NOTHING
        ):
            surprise += _IN_CONDITION
        if parent.op in _RELATIONS and position == 0 and _has_room_for_a_slip(parent.args[1]):
            surprise += _ON_THE_LEFT
        if parent.op in (*ORDERS, "is") and change in _LOOSENING:
            surprise += _IN_INEQUALITY
    return surprise


def _has_room_for_a_slip(side: Term) -> bool:
    return side.op not in ("var", "def", "identity", "zeros", "num") or bool(side.size and side.size.symbols)


def _in_one_place(slip: Slip, term: Term, route: Route) -> Iterator[Term]:
    around = next((parent for parent, _ in reversed(route) if parent.is_statement), term)
    for meant in guesses(slip, term, around):
        with suppress(ShapeError):
            if is_subspace(meant) == is_subspace(term):
                yield _with_zero_or_identity_refitted(tidied(meant), route)


def _with_zero_or_identity_refitted(meant: Term, route: Route) -> Term:
    """Where it is the other side, it takes the shape that the edited side now has."""
    for depth, (parent, position) in enumerate(route):
        if parent.op == "eq" and (other := parent.args[1 - position]).op in ("identity", "zeros"):
            side = put(meant, route[depth + 1 :])
            other = identity(side.shape[0]) if other.op == "identity" else zeros(side.shape)
            return put(parent.with_args((other, side) if position else (side, other)), route[:depth])
    return put(meant, route)


def _throughout(slip: Slip, statement: Term, on_both_sides: bool) -> Iterator[Term]:
    """At each occurrence of one term, or of one operation."""
    core, around = conclusion(statement)
    if not core.args:
        return
    region = statement if on_both_sides else core.args[-1]
    terms = Counter(term for term, _ in islice(places(region, into_definitions=False), _MOST_PLACES))
    ops = Counter(term.op for term in terms if term.args and term.shape != NOTHING)

    def first_guess(op: str, term: Term) -> Term | None:
        return next(guesses(slip, term, statement), None) if term.op == op else None

    # To change a name on both sides would be to speak of something else.
    repeated = [term for term in terms if terms[term] > 1 and not (on_both_sides and term.op in NAMED)]
    rules: Iterator[Callable[[Term], Term | None]] = chain(
        ({term: meant}.get for term in repeated for meant in guesses(slip, term, statement)),
        (partial(first_guess, op) for op in ops if ops[op] > 1),
    )
    for rule in rules:
        with suppress(ShapeError):
            edited = rewritten(region, rule)
            yield edited if on_both_sides else around(core.with_args((*core.args[:-1], edited)))


def _names(statement: Term) -> list[Term]:
    used = [part for part in statement.walk() if part.op in NAMED]
    return used + dimensions_in(statement)


def _missing_terms(claim: Claim, term: Term, statement: Term) -> Iterator[Term]:
    """What the left side has beyond the right, if that is little, and neither copies the one nor cancels the other."""
    if term.op != "eq":
        return
    left, right = term.args
    facts = [fact for symbol in sorted(term.free) for fact in type_facts(symbol)]
    with suppress(Unsupported):
        normal_form = NormalForm(conjunction([*facts, *claim.assumptions]))

        def monomials(side: Term) -> dict[Monomial, Number]:
            return normal_form(rewritten(side, _without_root)).terms

        lacking = monomials(left - right)
        is_new = not any(monomials(part).keys() <= lacking.keys() for part in (left, *summands(right)))
        for cross in _covariances(left) if is_new else ():
            yield from (Term("eq", left, right + cross), Term("eq", left, right - cross))
        if len(lacking) <= _MOST_MISSING_TERMS and is_new:
            for monomial, factor in lacking.items():
                right = tidied(right + monomial_term(monomial, factor, right.shape))
            yield Term("eq", left, right)


def _covariances(side: Term) -> Iterator[Term]:
    """The cross terms of the variance of a sum. The normal form would spell them as expectations."""
    if side.op == "Var" and len(parts := summands(side.args[0])) == 2:
        one, other = Term("Cov", *parts), Term("Cov", *parts[::-1])
        yield number(2) * one if side.shape == SCALAR else one + other


def _without_root(term: Term) -> Term | None:
    if term.op == "pow" and term.args[1] is number(2) and term.args[0].op == "norm":
        return Term("tr", term.args[0].args[0].T * term.args[0].args[0])
    return None
