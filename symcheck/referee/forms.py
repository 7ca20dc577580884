"""Ways to put a step as equations or inequalities that can be decided. Each of them implies the step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symcheck.referee import chances, laws
from symcheck.referee.context import Context, Fact, is_atom
from symcheck.referee.differentials import expanded_differentials
from symcheck.referee.expressions import (
    OPTIMISED,
    RANGES,
    Expr,
    atoms,
    has_constant,
    is_too_long,
    letters,
    make,
    name,
    number,
    rewritten,
    spelt,
    substituted,
    walk,
)
from symcheck.referee.guesses import stem
from symcheck.referee.relations import RELATIONS, Relation, is_transparent
from symcheck.referee.steps import Step

_DEFINITIONS = 3  # one inside another
_SOLVED = ("hat", "star")
_ZEROED = "the derivative in line {} is set to zero"
_MIRRORED = {"min": "max", "inf": "sup", "argmin": "argmax"}


class Form(NamedTuple):
    goals: Sequence[Relation]
    used: Sequence[Fact] = ()  # the formulas that were put into it
    note: str = ""  # why it implies the step, where that takes more than putting equals for equals
    premises: Sequence[Fact] = ()  # they take the place of the row before
    translated: Callable[[Relation], Relation | None] | None = None  # gives a fact in the terms of the goals
    fixed: frozenset[str] = frozenset()  # names that are not random here
    is_remote: bool = False  # so unlikely a reading that no slip is sought in it


def forms(step: Step, context: Context) -> Iterator[Form]:
    seen = set()
    for rank, relation in enumerate((step.relation, *step.others)):
        for form in _forms(relation, step, context):
            if form.goals and (key := (tuple(form.goals), bool(form.premises))) not in seen:
                seen.add(key)
                yield form._replace(is_remote=rank > 1)


def _forms(relation: Relation, step: Step, context: Context) -> Iterator[Form]:
    if relation.sign == "\\sim":
        yield from _of_laws(relation, step, context)
    elif relation.sign == "\\propto" or any(map(has_constant, relation.sides)):
        yield from _up_to_a_constant(relation, step, context)
    if relation.sign in RELATIONS:
        yield Form([relation])
    if relation.sign == "=":
        yield from _of_equations(relation, step, context)
        yield from _of_chances(relation)
        yield Form([relation] if (premises := _at_solution(relation, step, context)) else [], premises=premises)


def _of_chances(relation: Relation) -> Iterator[Form]:
    if (joint := chances.by_product_rule(relation)) != relation:
        yield Form([joint], note="a conditional probability is taken for the ratio of joint ones")
    if law := chances.common_law(relation):
        translated = partial(chances.under_law, law)
        goals, fixed = [translated(relation) or relation], chances.conditions_of(relation)
        yield Form(goals, note=f"E stands for {law}", translated=translated, fixed=fixed)


def _at_solution(relation: Relation, step: Step, context: Context) -> list[Fact]:
    """What the page may mean by the rows above: a derivative is set to zero, and its solution gets a hat or a star."""
    if not step.row or any(part.op == "derivative" for side in relation.sides for part in walk(side)):
        return []
    premises = [step.row]
    if step.row.relation.left.op == "derivative":
        premises = [
            replace(
                fact, relation=Relation(fact.relation.right, "=", number(0)), remark=_ZEROED.format(fact.place.line)
            )
            for fact in context.derivatives_beside(step.row)
        ]
    own = {atom for side in relation.sides for atom in atoms(side) if atom.op == "name"}
    above = {atom for fact in premises for side in fact.relation.sides for atom in atoms(side)}
    marked = {new._replace(text=stem(new.text)): new for new in sorted(own - above) if new.text.endswith(_SOLVED)}
    if values := {old: new for old, new in marked.items() if old in above - own}:
        remark = ", at " + ", ".join(map(spelt, values.values()))
        premises = [
            replace(
                fact,
                relation=Relation(
                    substituted(fact.relation.left, values), "=", substituted(fact.relation.right, values)
                ),
                remark=(fact.remark or f"line {fact.place.line}") + remark,
            )
            for fact in premises
        ]
    return [fact for fact in premises if fact is not step.row]


def _of_equations(relation: Relation, step: Step, context: Context) -> Iterator[Form]:
    (left, _, right), formula = relation, step.chain.formula
    for wholly in (False, True):
        used: list[Fact] = []
        a, b = (context.expanded(side, formula, used, wholly) for side in (left, right))
        yield Form([Relation(a, "=", b)], used)
    if hidden := _differentiated_unknowns(left, right):
        a, b = (rewritten(substituted(side, hidden), partial(_chained, hidden)) for side in (left, right))
        yield Form([Relation(a, "=", b)], note="the chain rule is applied to each unknown function")
    if (sides := expanded_differentials(left, right)) != (left, right):
        yield Form([Relation(sides[0], "=", sides[1])], note="a name with no differential on the right is held fixed")
    events = [part for side in (left, right) for part in walk(side) if part.op == "call" and part.args[0].text == "="]
    if len({event.args[1] for event in events}) == 1:
        a, b = (substituted(side, {event: event.args[2] for event in events}) for side in (left, right))
        yield Form([Relation(a, "=", b)], note=f"{spelt(events[0].args[1])} = x is taken for the value x")
    if any(map(is_optimum, walk(left))) and any(map(is_optimum, walk(right))):
        a, b = (rewritten(side, _as_maximum) for side in (left, right))
        note = "optima are compared by their objectives, whose constant factors are taken as positive"
        yield Form(_congruent(a, b) or [Relation(a, "=", b)], note=note)
    elif goals := _congruent(left, right):
        yield Form(goals)
    elif is_atom(left) and (earlier := context.latest(left, "=", formula)):
        direct = [] if left.op == "name" else [Relation(earlier.relation.right, "=", right)]
        yield Form(_congruent(earlier.relation.right, right) or direct, [earlier])
    used = []
    a, b = (context.written_out(side, formula, used, ("=",)) for side in (left, right))
    yield Form(_congruent(a, b) if used else [], used)


def _differentiated_unknowns(*sides: Expr) -> dict[Expr, Expr]:
    """A name for each unknown function that stands inside a longer expression in a derivative."""
    derivatives = [part.args for side in sides for part in walk(side) if part.op == "derivative"]
    calls = [
        atom
        for body, variable in derivatives
        for atom in atoms(body)
        if atom.op == "call" and atom != body and variable.text in letters(atom)
    ]
    bound = {part.text for side in sides for part in walk(side) if part.op in RANGES}
    is_simple = all(part.op != "over" for side in sides for part in walk(side))
    is_simple &= all(bound.isdisjoint(letters(call)) for call in calls)
    return {call: name(spelt(call)) for call in calls} if is_simple else {}


def _chained(hidden: Mapping[Expr, Expr], part: Expr) -> Expr | None:
    if part.op != "derivative" or part.args[0] in hidden.values():
        return None
    body, variable = part.args
    inner = [value for call, value in hidden.items() if value in atoms(body) and variable.text in letters(call)]
    terms = [make("mul", make("derivative", body, value), make("derivative", value, variable)) for value in inner]
    return make("add", *terms, *([part] if variable in atoms(body) else [])) if terms else None


def is_optimum(expr: Expr) -> bool:
    return expr.op == "call" and expr.text == OPTIMISED


def _as_maximum(optimum: Expr) -> Expr | None:
    if not is_optimum(optimum):
        return None
    head, variables, objective = optimum.args
    function, _, below = head.text.partition("_")
    if function.startswith("arg") and variables.args:
        objective = _varying(objective, letters(variables))
    if function not in _MIRRORED:
        return optimum.with_args([head, variables, objective])
    negated = objective.args[0] if objective.op == "neg" else make("neg", objective)
    maximum = optimum.with_args([name(f"{_MIRRORED[function]}_{below}".rstrip("_")), variables, negated])
    return maximum if function == "argmin" else make("neg", maximum)


def _varying(objective: Expr, variables: frozenset[str]) -> Expr:
    """Without the terms, and the numbers in front, that do not move its best point."""
    varying = [arg for arg in objective.args if not variables.isdisjoint(letters(arg))]
    is_scaled = objective.op == "mul" and all(arg.op in ("number", "div") for arg in objective.args[:-1])
    if objective.op == "neg":
        return make("neg", _varying(objective.args[0], variables))
    if len(varying) == 1 and (objective.op == "add" or (is_scaled and varying[0] == objective.args[-1])):
        return _varying(varying[0], variables)
    return make("add", *varying) if objective.op == "add" and varying else objective


def _of_laws(relation: Relation, step: Step, context: Context) -> Iterator[Form]:
    (left, _, right), formula = relation, step.chain.formula
    yield Form(_same_parameters(left, right))
    if earlier := context.latest(left, "\\sim", formula):
        yield Form(_same_parameters(earlier.relation.right, right), [earlier])
        return
    used: list[Fact] = []
    for _ in range(_DEFINITIONS if laws.is_normal(right) else 0):
        if is_too_long(left):
            return
        if random := context.laws_in(left, formula):
            yield from _mapped_law(left, right, random, used)
            # The nearest law may be that of a general rule, which is quoted with the same letter.
            others = [] if random[1:] else context.laws_in(left, formula, besides=random[0])
            yield from _mapped_law(left, right, others, used)
            return
        definitions = [fact for atom in atoms(left) if (fact := context.latest(atom, "=", formula))]
        left = substituted(left, {fact.relation.left: fact.relation.right for fact in definitions})
        used += definitions


def _mapped_law(value: Expr, claimed: Expr, random: list[Fact], used: list[Fact]) -> Iterator[Form]:
    if len(random) == 1:
        variable, _, law = random[0].relation
        if laws.is_normal(law) and law.text == claimed.text and (parameters := laws.mapped(value, variable, law)):
            note = f"an affine map keeps {spelt(variable)} normal, and all else in it is taken as fixed"
            yield Form(
                _same_parameters(claimed.with_args([claimed.args[0], *parameters]), claimed), used + random, note
            )


def _same_parameters(law: Expr, other: Expr) -> list[Relation]:
    if law.op != "call" or _head(law) != _head(other):
        return []
    pairs = list(zip(law.args[1:], other.args[1:], strict=True))
    return [Relation(a, "=", b) for a, b in [(a, b) for a, b in pairs if a != b] or pairs]


def _up_to_a_constant(relation: Relation, step: Step, context: Context) -> Iterator[Form]:
    """The variables are those of the function at the head of the chain, as in `p(w | y)` or `log q(w)`."""
    head = next((atom for atom in atoms(step.chain.sides[0]) if atom.op == "call"), None)
    if not head or relation.sign not in ("=", "\\propto"):
        return
    used: list[Fact] = []
    signs = ("=", relation.sign)
    left, right = (context.written_out(side, step.chain.formula, used, signs) for side in relation.sides)
    if relation.sign == "\\propto":
        left, right = (make("apply", side, text="log") for side in (left, right))
    count = len(head.text) - len(head.text.lstrip(",")) + 1
    variables = [variable for variable in head.args[1 : count + 1] if variable in atoms(right)]
    for chosen in (variables, variables[-1:]):
        goals = [Relation(make("derivative", left, each), "=", make("derivative", right, each)) for each in chosen]
        if all(is_transparent(side) for goal in goals for side in goal.sides):
            yield Form(goals, used, f"the constant is taken to be free of {', '.join(map(spelt, chosen))}")


def _congruent(left: Expr, right: Expr) -> list[Relation]:
    """Where one unknown function or integral takes other arguments on the right, these must be equal."""
    firsts, seconds = (_wrappers(side, other) for side, other in ((left, right), (right, left)))
    goals: list[Relation] = []
    for first in firsts:
        second = next((each for each in seconds if _head(each) == _head(first)), None)
        if second:
            seconds.remove(second)
            right = substituted(right, {second: first})
            for a, b in zip(first.args, second.args, strict=True):
                goals += [] if a == b else _congruent(a, b) or [Relation(a, "=", b)]
    return goals + [Relation(left, "=", right)] if goals and left != right else goals


def _wrappers(side: Expr, other: Expr) -> list[Expr]:
    """The outermost unknown functions and integrals that the other side lacks. None stands in a derivative."""
    if side.op in ("call", "over"):
        return [] if side in walk(other) else [side]
    inner = () if side.op in ("derivative", "name", "opaque") else side.args
    return list(dict.fromkeys(found for arg in inner for found in _wrappers(arg, other)))


def _head(wrapper: Expr) -> object:
    return wrapper.op, wrapper.text, len(wrapper.args), wrapper.args[1:] if wrapper.op == "over" else wrapper.args[:1]
