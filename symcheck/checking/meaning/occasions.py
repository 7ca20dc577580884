"""A proof must be about something. These are the situations that a link speaks of, each of which needs an instance."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from symcheck.checking.meaning.reaches import Part, Reach, arguments, parts
from symcheck.checking.meaning.sizes import integer_facts, size_fault
from symcheck.checking.meaning.ties import ties_of
from symcheck.kernel.conditions import side_conditions, stands_alone
from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.normal_form import NormalForm
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import OPTIMA, QUANTIFIERS, RANGES
from symcheck.terms.term import Term, conjunction, number
from symcheck.terms.text import to_text

_LARGE = 4
_ENCLOSING = frozenset((*RANGES, *QUANTIFIERS, "implies", "iff", "and", "or"))


class Occasion(NamedTuple):
    """With no instance, an occasion is a fault, unless it is of these kinds and has the excuse:

    - "branch": what follows `or` or `and`. It would not be reached even without side conditions.
    - "growth" and "side": sizes that are not small; one side of an `iff`. Side conditions do not seem to exclude them.
    - "variation": two feasible points of a tied optimum with different values. The link holds without the ties too.
    """

    kind: Literal["whole", "steps", "range", "guard", "branch", "side", "growth", "variation"]
    subject: Term  # what it is an occasion for
    reach: Reach = Reach()
    conditions: tuple[Term, ...] = ()  # of what stands there

    def within(self, claim: Claim, defined: bool = False) -> Claim:
        """The claim with the occasion among its hypotheses, and if `defined` its side conditions too."""
        guards = self.reach.guards
        if self.kind in ("guard", "branch", "side", "range") and not all(map(stands_alone, guards)):
            at_some_outcome = Term("gt", Term("E", Term("indicator", conjunction(guards))), number(0))
            guards = (*(guard for guard in guards if guard.is_random and stands_alone(guard)), at_some_outcome)
        # Evaluating the link shows that it is defined, but not that it is so at these values of its bound variables.
        variables = [symbol for symbol in self.reach.symbols if not symbol.is_integer]
        conditions = [fact for fact in self.conditions if defined or not fact.free.isdisjoint(variables)]
        symbols = (*claim.symbols, *self.reach.symbols)
        return claim._replace(symbols=symbols, assumptions=(*claim.assumptions, *guards, *conditions))

    def __str__(self) -> str:
        if self.kind == "range" and self.subject.op in QUANTIFIERS:
            names = " and ".join(f"`{symbol.name}`" for symbol in self.subject.bound)
            return f"`{to_text(self.subject.args[0])}` is defined for some {names} of that type"
        if self.kind == "range":
            first, last = map(to_text, self.subject.args[1:])
            return f"the range `{self.subject.bound[0].name} in {first}..{last}` is not empty"
        return {
            "whole": "the statement is defined",
            "steps": "all the steps are defined",
            "variation": f"the objective of `{to_text(self.subject)}` is not constant",
        }.get(self.kind, f"`{to_text(self.subject)}`")


def occasions(claim: Claim, link: Term) -> list[Occasion]:
    own = tuple(side_conditions(link))
    found = [Occasion("whole", link, conditions=own)]
    if others := _conditions_of_other_links(claim, link):
        found.append(Occasion("steps", claim.statement, Reach((), others), own))
    if not link.ops.isdisjoint(_ENCLOSING):
        inner = {(each.kind, each.reach): each for part in parts(link, claim.symbols) for each in _inside(part, claim)}
        found += [each._replace(conditions=(*each.conditions, *own)) for each in inner.values()]
    return [*found, *_growth(own), *_variations(claim, link)]


def _conditions_of_other_links(claim: Claim, link: Term) -> tuple[Term, ...]:
    """The last link that has side conditions answers for all of them together."""
    conditional = [each.statement for each in claim.links if side_conditions(each.statement)]
    if link not in conditional[-1:]:
        return ()
    sound = (each for each in conditional[:-1] if not size_fault(each, claim.symbols, claim.assumptions))
    others = dict.fromkeys(fact for each in sound for fact in side_conditions(each))
    return tuple(fact for fact in others if fact not in side_conditions(link))


def _inside(part: Part, claim: Claim) -> Iterator[Occasion]:
    term = part.term
    if term.op not in _ENCLOSING:
        return
    first, *later = arguments(part, claim.symbols)
    if term.op in RANGES:
        if not _is_never_empty(first.reach, claim):
            yield _occasion("range", term, first._replace(reach=first.reach.guarded(Term("le", *term.args[1:]))))
        if body := _behind_where(term.op, first, claim):
            yield _occasion("guard", body.reach.guards[-1], body)
    elif term.op in QUANTIFIERS:
        if side_conditions(first.term) or any(symbol.properties for symbol in term.bound):
            yield _occasion("range", term, first)
    elif term.op == "iff":
        for side, other in (term.args, term.args[::-1]):
            if conditions := side_conditions(other):
                yield Occasion("side", side, part.reach.guarded(side), tuple(conditions))
    elif term.op == "implies":
        yield _occasion("guard", first.term, later[0])
    else:
        yield from (_occasion("branch", each.reach.guards[-1], each) for each in later if side_conditions(each.term))


def _behind_where(op: str, body: Part, claim: Claim) -> Part | None:
    """The body of a range, without the `where` that the reader has built into it."""
    term = body.term
    if op in ("prod", "ordered_product") and term.op == "add" and "indicator" in term.args[1].ops:
        return _behind_where("sum", next(arguments(body, claim.symbols)), claim)
    is_chosen = op == "sum" and term.op == "mul" and term.args[0].op == "indicator"
    if is_chosen or (op in ("count", "forsome") and term.op == "and"):
        return list(arguments(body, claim.symbols))[1]
    return None


def _occasion(kind: Literal["range", "guard", "branch"], subject: Term, part: Part) -> Occasion:
    return Occasion(kind, subject, part.reach, tuple(side_conditions(part.term)))


def _is_never_empty(reach: Reach, claim: Claim) -> bool:
    *outer, index = reach.symbols
    integers = NormalForm(integer_facts((*claim.symbols, *outer))).integers
    return integers.nonnegative(index.range[1] - index.range[0])


def _growth(conditions: tuple[Term, ...]) -> Iterator[Occasion]:
    """Plain comparisons of integers have been looked at before."""
    others = [fact for fact in conditions if not integer_gap(fact)]
    nodes = [node for fact in others for node in fact.walk()]
    if dimensions := dict.fromkeys(node for node in nodes if node.op == "var" and node.symbol.kind == "dimension"):
        constants = (node.size.constant or 0 for node in nodes if node.size)
        least = max([_LARGE, *(constant + 2 for constant in constants if constant < 10)])
        guards = tuple(Term("ge", dimension, number(least)) for dimension in dimensions)
        yield Occasion("growth", conjunction(guards), Reach((), guards), conditions)


def _variations(claim: Claim, link: Term) -> Iterator[Occasion]:
    for statement in (*claim.assumptions, link) if claim.constraining else ():
        for part in parts(statement, claim.symbols):
            if part.term.op in OPTIMA and ties_of(part.term, claim):
                yield Occasion("variation", part.term, part.reach)
