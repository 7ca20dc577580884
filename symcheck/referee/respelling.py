"""Edits that no term can show: inside an unknown function, or of a range that is written with dots."""

from collections.abc import Iterator, Sequence

from symcheck.referee.context import Fact
from symcheck.referee.expressions import (
    ATOMS,
    RANGES,
    Expr,
    atoms,
    is_plain_name,
    letters,
    make,
    name,
    number,
    substituted,
    walk,
)
from symcheck.referee.relations import Relation
from symcheck.referee.steps import Step


def respellings(step: Step, facts: Sequence[Fact]) -> Iterator[tuple[str, Relation]]:
    """Each costs a new reading, so only a part that gives cause for suspicion is edited."""
    left, sign, right = step.relation
    around = [part for fact in facts for side in fact.relation.sides for part in walk(side)]
    defined = {fact.relation.left for fact in facts if not fact.remark and fact.relation.left != step.chain.sides[0]}
    for side, other in ((right, left), (left, right)):
        nearby = [*walk(other), *around]
        edits = [*_strays(side, nearby, step), *_ends(side, nearby), *_heads(side, other)]
        for change, edited in dict.fromkeys([*edits, *_repeats(side, other), *_arguments(side, defined)]):
            yield change, Relation(left, sign, edited) if side is right else Relation(edited, sign, right)


def _strays(side: Expr, nearby: Sequence[Expr], step: Step) -> Iterator[tuple[str, Expr]]:
    """A letter that occurs nowhere else, if another in its place gives an unknown that stands nearby."""
    others = dict.fromkeys(part for part in nearby if is_plain_name(part))
    for stray in sorted(step.strays & letters(side)):
        calls = [atom for atom in atoms(side) if atom.op == "call" and stray in letters(atom)]
        for other in others:
            if any(substituted(call, {name(stray): other}) in nearby for call in calls):
                yield "mend a name", substituted(side, {name(stray): other})


def idle_sum(relation: Relation) -> str:
    """Says so if the terms of a sum lack its variable, and have in its place one that the other side has not."""
    sums = [part for side in relation.sides for part in walk(side) if part.op in ("sum", "over")]
    variables = {total: letters(total.args[1]) if total.op == "over" else {total.text} for total in sums}
    loose = (letters(relation.left) ^ letters(relation.right)) & set().union(*variables.values())
    for total, own in variables.items():
        if (others := loose & letters(total.args[0])) and letters(total.args[0]).isdisjoint(own):
            return f"the terms of the sum over {min(own)} have {min(others)} in its place"
    return ""


def _repeats(side: Expr, other: Expr) -> Iterator[tuple[str, Expr]]:
    """A sum is written out, and its last term is a copy of the first, number and all."""
    if side.op == other.op == "add" and side.args[0] == side.args[-1]:
        first, last = ([part for part in walk(other.args[end]) if part.op == "number"] for end in (0, -1))
        meant = substituted(side.args[-1], {a: b for a, b in zip(first, last, strict=False) if a != b})
        yield "mend the last term", side.with_args([*side.args[:-1], meant])
    if side.op == other.op == "sum" and other.args[1:] and not side.args[1:] and side.text not in letters(side.args[0]):
        meant = substituted(side.args[0], {other.args[1]: name(other.text)})
        yield "mend the last term", other.with_args([meant, *other.args[1:]])


def _ends(side: Expr, nearby: Sequence[Expr]) -> Iterator[tuple[str, Expr]]:
    """A row or column of a family that runs to another end nearby. A sum may stop where its terms become 0."""
    ends = dict.fromkeys(part.args[2] for part in nearby if part.op in RANGES and part.args[1:])
    for end in dict.fromkeys(part.args[2] for part in walk(side) if part.op in ("row", "column") and part.args[1:]):
        yield from (("mend the range", substituted(side, {end: other})) for other in ends if other != end)


def _heads(side: Expr, opposite: Expr) -> Iterator[tuple[str, Expr]]:
    """One function for another, where the side has both."""
    calls = [atom for atom in atoms(side) if atom.op == "call"]
    for call in (call for call in calls if call not in atoms(opposite)):
        for other in (other for other in calls if other.text == call.text and other.args[0] != call.args[0]):
            meant = call.with_args([other.args[0], *call.args[1:]])
            if meant not in calls and len(call.args) == 2 and call.args[1].op == "name":
                yield "mend a name", substituted(side, {call: meant})


def _arguments(side: Expr, defined: set[Expr]) -> Iterator[tuple[str, Expr]]:
    """A matrix in the argument of a function that the page defines."""
    for call in (atom for atom in atoms(side) if atom.op == "call" and atom in defined):
        for matrix in (
            atom for arg in call.args[1:] for atom in atoms(arg) if atom.op == "name" and atom.text[0].isupper()
        ):
            for change, marked in (
                ("transpose", make("transpose", matrix)),
                ("invert", make("pow", matrix, number(-1))),
            ):
                meant = substituted(call, {marked: matrix, matrix: marked})
                yield change, substituted(side, {call: meant})


def transposals(relation: Relation, suspects: Sequence[Expr]) -> Iterator[Relation]:
    """With one of these factors transposed in one place."""
    for position, side in reversed(list(enumerate(relation.sides))):
        for edited in _transposed_once(side, suspects):
            yield relation._replace(right=edited) if position else relation._replace(left=edited)


def _transposed_once(expr: Expr, suspects: Sequence[Expr]) -> Iterator[Expr]:
    for position, arg in enumerate(expr.args if expr.op not in ATOMS else ()):
        flipped = [arg.args[0] if arg.op == "transpose" else make("transpose", arg)]
        for meant in [*(flipped if expr.op == "mul" and arg in suspects else []), *_transposed_once(arg, suspects)]:
            yield expr.with_args([*expr.args[:position], meant, *expr.args[position + 1 :]])
