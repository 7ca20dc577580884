"""Arguments for an inequality: the prover's nonnegative pieces, each as one step from a side towards the other."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from symcheck.explain import signs
from symcheck.explain.book.elementary import clause
from symcheck.explain.book.entries import is_written
from symcheck.explain.bounds import by_a_bound, by_simplifying
from symcheck.explain.chains import chains_of
from symcheck.explain.equations import by_squares
from symcheck.explain.gradients import paired
from symcheck.explain.laws import multiply_out
from symcheck.explain.lemmas import citation
from symcheck.explain.likeness import Likeness
from symcheck.explain.linearity import linearity
from symcheck.explain.lines import Line, cost, displayed
from symcheck.explain.names import name_for
from symcheck.explain.products import (
    Product,
    exponent,
    inverted,
    length,
    product_of,
    shown,
    summands,
    tidy,
    total,
    unbracketed,
    unfolded,
)
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.quadratics import about_the_best_point, best_point
from symcheck.explain.record import Evidence
from symcheck.explain.retelling import concluded, retold, stated
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import as_stated, plain
from symcheck.explain.termwise import among_its_terms, in_an_eigenbasis
from symcheck.explain.wording import DEFINITION, Reason, as_clause, listed, opening, since, text, words
from symcheck.kernel.proofs import gap
from symcheck.terms.logic import ascending_sides
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number, replaced, zeros

MOST_PIECES = 5
MOST_REPEATED_LENGTH = 20  # of a goal that is said again at the end
_OPPOSITE = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt"}


class Piece(NamedTuple):
    """A part of the gap between the sides: `high - low`, which is nonnegative by a fact or by its form."""

    high: Term
    low: Term
    fact: Evidence | None = None


def _gap(evidence: Evidence) -> Term:
    found = gap(evidence.statement)
    return found[1] if found else evidence.statement


def _compares(evidence: Evidence) -> bool:
    """Whether it rests on a comparison of two things, and not only on signs."""
    grounds = (one for one in evidence.walk() if one.ground or one.step.rule == "accumulate")
    gaps = (found[1] for one in grounds if (found := gap(one.statement)) and found[0])
    return any(part.coefficient < 0 for term in gaps for part in summands(linearity(term, len)))


def _pieces(evidence: Evidence, wrap: Callable[[Term], Term]) -> Iterator[Piece]:
    core = evidence.core
    if core.step.rule != "algebra":
        fact = core if gap(core.statement) else evidence
        parts = summands(linearity(_gap(fact), len) if core.step.rule == "accumulate" else _gap(fact))
        high, low = ([part.scaled(sign) for part in parts if sign * part.coefficient > 0] for sign in (1, -1))
        if fact.statement.op in _OPPOSITE:
            low_side, high_side = ascending_sides(fact.statement)
        elif fact.ground and fact.ground.kind == "given":
            high_side, low_side = _gap(fact), zeros(_gap(fact).shape)
        else:
            high_side, low_side = total(high, _gap(fact).shape), total(low, _gap(fact).shape)
        yield Piece(wrap(high_side), wrap(low_side) if summands(low_side) else zeros(wrap(low_side).shape), fact)
        return
    known = {_gap(one): one for one in core.premises[len(core.step.data[1]) :] if _compares(one)}
    waiting = [core.step.data[2]]
    for part in waiting:
        inside = [node for node in shown(part) if node in known]
        if part.op == "add" and part not in known:
            waiting += part.args
        elif len(inside) == 1:
            yield from _pieces(known[inside[0]], lambda term, p=part, k=inside[0]: wrap(replaced(p, {k: term})))  # type: ignore[misc]
        elif summands(tidy(part)):
            yield Piece(wrap(part), zeros(wrap(part).shape))


def pieces_of(setting: Setting) -> list[Piece] | None:
    if not setting.evidence or not gap(setting.evidence.statement):
        return None

    def spelled(side: Term, fact: Evidence | None) -> Term:
        is_lemma = fact and fact.ground and fact.ground.kind == "lemma"
        return signs.as_squares((as_stated if is_lemma else plain)(setting, side))

    found = [
        Piece(spelled(piece.high, piece.fact), spelled(piece.low, piece.fact), piece.fact)
        for piece in _pieces(setting.evidence, lambda term: term)
    ]
    is_itself = any(
        piece.fact and not piece.fact.ground and setting.value(piece.fact.statement) == setting.value(setting.goal)
        for piece in found
    )
    is_readable = all(setting.is_readable(side) and side.free <= setting.scope.symbols for x in found for side in x[:2])
    return found if len(found) <= MOST_PIECES and is_readable and not is_itself else None


def inequality(setting: Setting) -> Proof:
    low, high = ascending_sides(setting.goal)
    if (point := best_point(high, low)) and (found := about_the_best_point(setting, high, point)):
        return found
    for plan in (
        among_its_terms,
        by_a_bound,
        by_simplifying,
        by_squares,
        _without_divisor,
        _by_pythagoras,
        _by_eigenvalues_or_steps,
    ):
        if found := plan(setting):
            return found
    return retold(setting)


def _by_eigenvalues_or_steps(setting: Setting) -> Proof | None:
    """Eigenvalues are the plainer way to compare inverses."""
    has_inverses = any(map(inverted, unfolded(setting.goal).walk()))
    return (has_inverses and in_an_eigenbasis(setting)) or _stepwise(setting)


def _squared_norm(side: Term) -> Term | None:
    """The `a` of `norm(a)^2`, `a^2` or their expectations."""
    square = side.args[0] if side.op == "E" else side
    if exponent(square) != 2 or square.shape != SCALAR:
        return None
    return square.args[0].args[0] if square.args[0].op == "norm" else square.args[0]


def _by_pythagoras(setting: Setting) -> Proof | None:
    """One error is smaller than another if it is orthogonal to their difference."""
    low, high = ascending_sides(setting.goal)
    small, large = _squared_norm(low), _squared_norm(high)
    if not small or not large or small.shape != large.shape or low.op != high.op or not summands(small)[1:]:
        return None

    def mean(term: Term) -> Term:
        return Term("E", term) if low.op == "E" else term

    def size(term: Term) -> Term:
        return mean(Term("pow", term if term.shape == SCALAR else Term("norm", term), number(2)))

    others = [*summands(large), *(part.scaled(-1) for part in summands(small))]
    difference = total(Likeness(setting).collected(others), small.shape)
    if setting.goal.op in ("lt", "gt") or not setting.scope.check(
        Term("eq", mean(paired(difference, small)), number(0)), effort=2
    ):
        return None
    r, d = (
        name_for(setting.page, small, "r e" if ONE in small.shape else "R"),
        name_for(setting.page, difference, "d h" if ONE in small.shape else "D"),
    )
    vanishing = Term("eq", cross := mean(paired(d, r)), number(0))
    work = setting.argue(vanishing)
    setting.scope.learn(vanishing)
    terms = (high, size(r + d), size(r) + number(2) * cross + size(d), size(r) + size(d), size(r), low)
    of_r, of_d = (DEFINITION, r), (DEFINITION, d)
    reasons: list[tuple[Reason, ...]] = [(of_r, of_d), ("expand",), (since(vanishing),), (signs.SQUARE,), (of_r,)]
    relations = ("eq", "eq", "eq", "ge", "eq")
    lines = [Line(Term(sign, *pair), why) for sign, pair, why in zip(relations, pairwise(terms), reasons, strict=True)]
    if not all(setting.scope.holds(line.statement) for line in lines):
        return None
    return *([text("First,")] if isinstance(work[0], Chain) else []), *work, text("Hence"), *displayed(setting, lines)


def _without_divisor(setting: Setting) -> Proof | None:
    """For a quotient, such as Rayleigh's, against a bound."""
    goal = setting.goal
    sides = list(map(product_of, goal.args))
    divisors = [divisor for side in sides for divisor in side.divisors]
    if len(divisors) != 1 or divisors[0].size is not None or any(summands(side)[1:] for side in goal.args):
        return None
    cleared = goal.with_args(side.times(product_of(divisors[0])).term for side in sides)
    positive = Term("gt", divisors[0], number(0))
    if not setting.scope.check(positive) or not setting.about(cleared).evidence:
        return None
    return *setting.argue(cleared, is_main=True), *stated(words("Dividing by {} gives", positive), goal)


def _stepwise(setting: Setting) -> Proof | None:
    if (pieces := pieces_of(setting)) is None:
        return None
    before: Proof = ()
    reasons: dict[Piece, tuple[Reason, ...]] = {}
    for piece in pieces:
        if piece.fact is None:
            reasons[piece] = signs.why(setting, piece.high) or ()
        else:
            proof, reasons[piece] = _established(setting, piece, piece.fact)
            before += proof
    if not all(reasons.values()):
        return None
    options = [lines for plan in (_from_the_left, _from_the_right, _as_difference) if (lines := plan(setting, reasons))]
    if not options:
        return None
    lines = min(options, key=cost)
    if len(reasons) == 1 and lines[0].reasons == ("regroup",) and lines[1].statement.op != "eq":
        # The chain would add and subtract a whole side, only to rearrange one inequality.
        used = [
            reason for line in lines[1:] for reason in line.reasons if as_clause(reason) and reason != "by the above"
        ]
        return *before, *(concluded(used, setting.goal) if used else stated(("Rearranging gives",), setting.goal))
    if len(reasons) == 1 and len(lines) > 3 and (found := _by_rearranging(setting, reasons, lines)):
        return *before, *found
    if len(lines) == 1 and not before:
        return concluded(list(lines[0].reasons), setting.goal)
    is_rearranged = {lines[0].statement.args[0], lines[-1].statement.args[1]} != set(setting.goal.args)
    ending = (
        stated(("Rearranging gives",), setting.goal)
        if is_rearranged and length(setting.goal) <= MOST_REPEATED_LENGTH
        else ()
    )
    return *before, *([text("Hence")] if before else []), *displayed(setting, lines), *ending


def _by_rearranging(setting: Setting, reasons: dict[Piece, tuple[Reason, ...]], lines: list[Line]) -> Proof | None:
    """A long chain that only moves the terms of one known inequality about is not worth reading."""
    ((piece, why),) = reasons.items()
    known = Term("le", piece.low, piece.high)
    others = [reason for line in lines if line.statement.op == "eq" for reason in line.reasons]
    used = [reason for reason in others if not isinstance(reason, str)]
    is_difference = not all(map(summands, (lines[0].statement.args[0], lines[-1].statement.args[1])))
    is_plain = all(opening(reason) == "since " for reason in used) and len(used) <= 2
    if not (is_difference and is_plain and summands(piece.low) and piece.high.shape == SCALAR):
        return None
    if any(line.penalty for line in lines if line.statement.op == "eq") or not setting.scope.holds(known):
        return None
    lead = words("Rearranging, and using {}, gives", listed([x[1:] for x in used])) if used else ("Rearranging gives",)
    return *concluded(list(why), known), *stated(lead, setting.goal)


def _established(setting: Setting, piece: Piece, fact: Evidence) -> tuple[Proof, tuple[Reason, ...]]:
    """A fact that takes an argument of its own gets it first."""
    ground = fact.ground and setting.scope.as_used(fact.ground)
    is_cited = ground and ground.kind != "given" and clause(ground.source) is None
    is_unfamiliar = not ground or (is_cited and (ground.statement.op == "is" or not is_written(ground.source)))
    bound = Term("le", piece.low, piece.high) if is_unfamiliar and piece.high.shape == SCALAR else None
    if bound and (cited := citation(setting.about(bound)) or citation(setting.about(fact.statement))):
        return (), (cited,)
    if ground and is_cited and ground.statement.op == "is":  # the step would not show which matrix is meant
        statement = plain(setting, ground.statement)
        return concluded([setting.reason(ground)], statement), (since(statement, "by the above"),)
    if ground and (ground.kind == "given" or is_cited):
        return (), (setting.reason(ground),)
    if fact.step.rule == "accumulate":
        inside = (setting.reason(one) for one in setting.scope.grounds(fact) if one.statement.op != "eq")
        return (), ("compare term by term", *filter(None, inside))
    statement = plain(setting, fact.statement)
    if setting.depth > 3 or setting.value(statement) == setting.value(setting.goal):
        return (), ()
    return (text("We first show that {}.", statement), *setting.argue(statement)), (since(statement, "by the above"),)


def _from_the_left(setting: Setting, reasons: dict[Piece, tuple[Reason, ...]]) -> list[Line] | None:
    return _walk(setting, setting.goal, reasons)


def _from_the_right(setting: Setting, reasons: dict[Piece, tuple[Reason, ...]]) -> list[Line] | None:
    goal = setting.goal
    lines = _walk(setting, Term(_OPPOSITE[goal.op], *goal.args[::-1]), reasons)
    return lines and [line._replace(penalty=line.penalty + 1) for line in lines]


def _walk(setting: Setting, goal: Term, reasons: dict[Piece, tuple[Reason, ...]]) -> list[Line] | None:
    """From the goal's left side to its right. Each piece replaces a term that can be seen, or drops one."""
    (here, end), rises = goal.args, goal.op in ("le", "lt")
    chains, weak = chains_of(setting), "le" if rises else "ge"
    lines: list[Line] = []
    waiting = [piece for piece in reasons if summands(piece.low)]
    dropped = [piece for piece in reasons if piece not in waiting]
    while waiting:
        sides = {piece: (piece.low, piece.high) if rises else (piece.high, piece.low) for piece in waiting}
        seen = ((piece, *swap) for piece in waiting if (swap := _swapped(setting, here, *sides[piece])))
        piece, before, after = next(seen, None) or (waiting[0], *_forced(setting, here, *sides[waiting[0]]))
        if (leg := chains.between(here, before)) is None:
            return None
        lines += [*leg, Line(Term(weak, before, after), reasons[piece])]
        here = after
        waiting.remove(piece)
    if dropped:
        slack = [part for piece in dropped for part in summands(piece.high)]
        why = tuple(dict.fromkeys(reason for piece in dropped for reason in reasons[piece]))
        larger = total([*summands(here if rises else end), *slack], SCALAR)
        if (leg := chains.between(larger, end) if rises else chains.between(here, larger)) is None:
            return None
        drop = Line(Term(weak, here, larger) if rises else Term(weak, larger, end), why, penalty=5 if rises else 0)
        lines += [drop, *leg] if rises else [*leg, drop]
    elif (leg := chains.between(here, end)) is not None:
        lines += leg
    else:
        return None
    return _checked(setting, lines, goal.op)


def _checked(setting: Setting, lines: list[Line], relation: str) -> list[Line] | None:
    """Each step is as strict as the goal, if it can be."""
    result = []
    for line in lines:
        if line.statement.op != "eq":
            forms = dict.fromkeys((Term(relation, *line.statement.args), line.statement))
            if not (statement := next(filter(setting.scope.holds, forms), None)):
                return None
            line = line._replace(statement=statement)
        result.append(line)
    return result if relation in ("le", "ge") or any(line.statement.op == relation for line in result) else None


def _swapped(setting: Setting, term: Term, old: Term, new: Term) -> tuple[Term, Term] | None:
    """The nearest form of the term that shows `old`, and that form with `new` in its place."""
    chains = chains_of(setting)
    likeness = chains.moves.likenesses[-1]

    def keys(parts: list[Product]) -> list[object]:
        return [(likeness.product(part), part.coefficient) for part in parts]

    forms = [(keys(summands(form)), other) for form, other in ((old, new), map(_opened, (old, new)))]
    for route in chains.routes(term):
        form = unbracketed(route.end)
        if setting.value(form) == setting.value(old) and not route.edges[1:] and len(summands(old)) == 1:
            return (form if keys(summands(form)) == forms[0][0] else old), new
        parts = summands(form)
        for wanted, other in forms:
            places = [at for at, key in enumerate(keys(parts)) if key in wanted]
            if wanted and len(places) == len(wanted):
                kept = [part for at, part in enumerate(parts) if at not in places]
                return form, total([*kept[: places[0]], *summands(other), *kept[places[0] :]], SCALAR)
    return None


def exposed(setting: Setting, side: Term) -> Term | None:
    """A form of one side of the goal that shows the term which a lemma bounds."""
    is_low = side is ascending_sides(setting.goal)[0]
    for piece in pieces_of(setting) or ():
        old, new = (piece.low, piece.high) if is_low else (piece.high, piece.low)
        if summands(piece.low):
            return (_swapped(setting, side, old, new) or _forced(setting, side, old, new))[0]
    return None


def _opened(term: Term) -> Term:
    return tidy(linearity(tidy(multiply_out(term, len)), len))


def _forced(setting: Setting, term: Term, old: Term, new: Term) -> tuple[Term, Term]:
    if setting.scope.check(Term("eq", term, old)):
        return old, new
    forms = (chains_of(setting).shortest(term - old), plain(setting, setting.scope.reduced(term - old)))
    rest = summands(min(forms, key=length))
    return total([*summands(old), *rest], SCALAR), total([*summands(new), *rest], SCALAR)


def _as_difference(setting: Setting, reasons: dict[Piece, tuple[Reason, ...]]) -> list[Line] | None:
    low, high = ascending_sides(setting.goal)
    gaps = (piece.high - piece.low if summands(piece.low) else piece.high for piece in reasons)
    rest = total((part for one in gaps for part in ([product_of(one)] if one.op == "sub" else summands(one))), SCALAR)
    if not summands(low) or (lines := chains_of(setting).between(high - low, rest)) is None:
        return None
    why = tuple(dict.fromkeys(reason for some in reasons.values() for reason in some))
    is_strict = setting.goal.op in ("lt", "gt")
    if 2 * sum(line.is_turned for line in lines) > len(lines):  # it is easier to expand a square than to find it
        first = Line(Term("le", number(0), rest), why, penalty=2)
        return _checked(setting, [first, *(line.turned for line in reversed(lines))], "lt" if is_strict else "le")
    return _checked(setting, [*lines, Line(Term("ge", rest, number(0)), why, penalty=2)], "gt" if is_strict else "ge")
