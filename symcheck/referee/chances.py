"""What a page takes as known of probabilities, and of means under a condition or a law that it names."""

from symcheck.referee.expressions import Expr, letters, make, plain_moment, rewritten, walk
from symcheck.referee.naming import PROBABILITIES
from symcheck.referee.relations import Relation


def _is_probability(part: Expr) -> bool:
    return part.op == "call" and part.args[0].text in PROBABILITIES and part.text.count("|") < 2


def by_product_rule(relation: Relation) -> Relation:
    """With `p(a | b)` as `p(a, b) / p(b)`. Parameters after a semicolon stay where they are."""

    def joint(head: Expr, events: list[Expr], parameters: list[Expr]) -> Expr:
        events = sorted(set(events))
        marks = "," * (len(events) - 1) + ";" * len(parameters)
        return make("call", head, *events, *parameters, text=marks)

    def ratio(part: Expr) -> Expr | None:
        if not _is_probability(part):
            return None
        head, *arguments = part.args
        marks = part.text.partition(";")[0]
        events, parameters = arguments[: len(marks) + 1], arguments[len(marks) + 1 :]
        whole = joint(head, events, parameters)
        return make("div", whole, joint(head, events[marks.index("|") + 1 :], parameters)) if "|" in marks else whole

    probabilities = {part for side in relation.sides for part in walk(side) if _is_probability(part)}
    if len(probabilities) < 3 or all("|" not in part.text for part in probabilities):
        return relation
    return Relation(rewritten(relation.left, ratio), relation.sign, rewritten(relation.right, ratio))


def _laws(relation: Relation) -> set[str]:
    return {moment[0] for side in relation.sides for part in walk(side) if (moment := plain_moment(part))}


def common_law(relation: Relation) -> str:
    """The one that all its means are taken under, unless they are plain."""
    laws = _laws(relation)
    return min(laws) if len(laws) == 1 and "E" not in laws else ""


def under_law(law: str, relation: Relation) -> Relation | None:
    """With the means under this law as plain ones. A relation that has other means cannot be put so."""

    def plain(part: Expr) -> Expr | None:
        moment = plain_moment(part)
        return moment[1].with_args([rewritten(arg, plain) for arg in moment[1].args]) if moment else None

    if _laws(relation) - {law}:
        return None
    return Relation(rewritten(relation.left, plain), relation.sign, rewritten(relation.right, plain))


def conditions_of(relation: Relation) -> frozenset[str]:
    """The names that its means are conditioned on. Under that law they are fixed."""
    means = [(part, moment[1]) for side in relation.sides for part in walk(side) if (moment := plain_moment(part))]
    given = [arg for part, plain in means if part.op == "call" for arg in part.args[len(plain.args) + 1 :]]
    return letters(make("list", *(arg for arg in given if arg.op == "name")))
