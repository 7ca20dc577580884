"""The equations that hypotheses give, such as the moments of a normal law."""

from collections.abc import Iterator

from symcheck.explain.laws import grid_of
from symcheck.explain.products import (
    length,
    summands,
)
from symcheck.explain.setting import Setting
from symcheck.kernel.definitions import meaning
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import CONDITIONALS
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.term import Term, substitute, var

MOMENTS = ("E", "Var", "Cov")
OF_CHANCE = (*MOMENTS, *CONDITIONALS)


def _moments(x: Term, mean: Term, variance: Term) -> Iterator[Term]:
    """Of a normal vector, and of its blocks."""
    yield from (Term("eq", Term("E", x), mean), Term("eq", Term("Var", x), variance))
    parts, means, grid = (grid_of(whole.args[0] if whole.op == "def" else whole) for whole in (x, mean, variance))
    if parts and means and grid and [row[0].shape for row in parts] == [row[0].shape for row in means]:
        for (a,), (centre,), row in zip(parts, means, grid, strict=False):
            yield Term("eq", Term("E", a), centre)
            for (b,), cell in zip(parts, row, strict=False):
                if cell.shape == (a.shape[0], b.shape[0]):
                    yield Term("eq", Term("Var", a) if a is b else Term("Cov", a, b), cell)


def equations_in(statement: Term) -> Iterator[Term]:
    for part in conjuncts(statement):
        if part.op == "eq":
            yield part
        elif part.op == "surely":
            yield from equations_in(part.args[0])
        elif part.op == "normal":
            yield from _moments(*part.args)
        elif part.op == "normal_given":
            x, mean, variance, given = part.args
            yield from (Term("eq", Term("E_given", x, given), mean), Term("eq", Term("Var_given", x, given), variance))
        elif part.op == "forall" and part.args[0].op == "normal":
            yield from equations_in(substitute(part.args[0], {part.bound[0]: part.args[1]}))
        elif part.op in ("inside", "subset"):
            inside = Term("proj", part.args[0]) if part.op == "subset" else part.args[0]
            yield Term("eq", Term("proj", part.args[1]) * inside, inside)
            inside = inside.args[0].args[0] if part.op == "subset" and part.args[0].op == "range" else inside
            if part.args[1].op == "range":
                yield Term("eq", part.args[1].args[0] * Term("pinv", *part.args[1].args) * inside, inside)
        elif part.op == "is" and part.property_name in (
            "unit",
            "orthonormal",
            "orthogonal",
            "idempotent",
            "projection",
            "skew",
        ):
            matrix = Term("proj", part.args[0]) if is_subspace(part.args[0]) else part.args[0]
            yield from equations_in(meaning(part.with_args((matrix,))) or part)
        elif part.op == "is" and part.property_name == "symmetric" and part.args[0].op != "var":
            yield Term("eq", part.args[0].T, part.args[0])


def _at_our_indices(setting: Setting, fact: Term) -> Iterator[Term]:
    """The instances of an equation that is assumed for a range, at the indices of the goal."""
    if fact.op == "forall" and fact.args[0].op == "eq":
        for index in sorted(x for x in setting.goal.free if x.is_integer and x.kind != "dimension"):
            if setting.scope.check(there := substitute(fact.args[0], {fact.bound[0]: var(index)})):
                yield there


def assumed_equations(setting: Setting) -> Iterator[tuple[Term, Term]]:
    """The sides of each, in the direction in which it usually shortens a term."""
    known = (*setting.scope.hypotheses, *setting.scope.shown)
    for equation in equations_in(
        Term("and", *known, *(one for fact in known for one in _at_our_indices(setting, fact)))
    ):
        if setting.value(equation.args[0]) == setting.value(equation.args[1]):
            continue
        if equation.args[0].size is None or equation.args[1].size is None:
            left, right = equation.args
            yield (
                (right, left)
                if length(right) > length(left) + 2 and len(summands(right)) == 1 and left.op not in OF_CHANCE
                else (left, right)
            )
