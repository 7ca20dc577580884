"""Puts a trial into the terms and words of an `Example`."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse

from symcheck.evaluate import optima, printed
from symcheck.evaluate.limits import NoValue, check_size
from symcheck.evaluate.matrices import Matrix, column, echelon, scalar
from symcheck.evaluate.optima import Point
from symcheck.evaluate.scalars import evident_sign
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import link_truth, truth
from symcheck.evaluate.trials import Question, Trial
from symcheck.refuter.examples import Counterexample, Example, Misuse, Value
from symcheck.refuter.numerals import DIGITS, block, digits_to_tell, matrix_term, rounded
from symcheck.refuter.problems import MAX_DRAWN, RandomTurns
from symcheck.refuter.storing import stored
from symcheck.terms.counts import is_count
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, number, var
from symcheck.terms.text import to_text

_MAX_SHOWN = 400  # entries of one value


def _value(name: Term, a: Matrix, digits: int = DIGITS) -> Value:
    if not is_subspace(name):
        return Value(name, *matrix_term(a, digits))
    basis = [matrix_term(_whole_multiple(column(row)), digits) for row in echelon(a)[0]]
    space = Term("spanned", *(vector for vector, _ in basis)) if basis else number(0)
    return Value(name, space, all(exact for _, exact in basis))


def _whole_multiple(vector: Matrix) -> Matrix:
    return vector * vector.flint().numer_denom()[1] if vector.is_rational else vector


def _text(a: Matrix) -> str:
    return to_text(matrix_term(a)[0])


def example(trial: Trial, shown: Collection[Symbol]) -> Example:
    scope, values, notes = trial.scope, [], []
    weights = scope.run.instance.weights
    for symbol in filterfalse(is_count, shown):
        if symbol.is_integer:
            values.append(Value(var(symbol), number(scope.integers[symbol]), True))
            continue
        members = scope.indices(symbol)[: 1 if symbol.kind == "iid" else None] if symbol.is_family else None
        names = [var(symbol)] if members is None else [Term("member", number(k), data=symbol) for k in members]
        step = len(weights) if symbol.is_random else 1
        for k, name in enumerate(names):
            atoms = scope.values[symbol][k * step : (k + 1) * step]
            columns = [a.column(j) for a in atoms for j in range(a.columns)]
            try:
                check_size(len(columns) * atoms[0].rows, MAX_DRAWN)
                values.append(_value(name, Matrix.of_columns(atoms[0].rows, columns)))
            except NoValue:
                notes.append(f"{to_text(name)} is too large to show")
        if symbol.kind == "iid":
            notes.append(f"the other members of {symbol.name} are independent copies of the first")
    if any(symbol.is_random for symbol in shown):
        chances = ", ".join(map(str, weights))
        notes.insert(0, f"random variables show their outcomes side by side, with probabilities {chances}")
    return Example(tuple(values), notes=tuple(notes), stored=stored(scope.run.instance))


def misuse(trial: Trial, shown: Collection[Symbol]) -> Misuse:
    base, (argument, lacking) = example(trial, shown), trial.misuses[0]
    sides: list[Value] = []
    if all(symbol in shown for symbol in argument.free):
        with suppress(NoValue):
            sides += _shown_sides(trial.scope, (argument,))
    message = f"{to_text(argument)} must be {lacking} here, and the hypotheses do not make it so"
    return Misuse(base.values, tuple(sides), (), base.notes, base.stored, message)


def counterexample(question: Question, trial: Trial, shown: Collection[Symbol]) -> Counterexample:
    base = example(trial, shown)
    sides, choices, notes, digits = list[Value](), list[Value](), list(base.notes), None
    notes += [
        f"{to_text(term)} is not attained: each feasible point has a better one"
        for term in dict.fromkeys(trial.scope.run.unattained)
    ]
    with suppress(NoValue):  # the verdict stands without these
        scope, part = _failing_part(trial.scope, question.statement, notes)
        if part.op == "approx":
            value = printed.closest(scope, part)[0].value
            units = printed.last_places(scope, part.args[1])
            longest = max((len(term.digits) for term in part.args[1].walk() if term.op == "num"), default=0)
            if len(value.entries) <= _MAX_SHOWN:
                sides.append(Value(part.args[0], *matrix_term(value, max(DIGITS, longest + 3), in_digits=True)))
            digits = block(list(map(rounded, value.entries, units.entries)), value)
        else:
            sides += _shown_sides(scope, _sides(part))
            notes += _remarks(scope, part)
        if trial.scope.chosen and _choice_matters(question, trial):
            names = [
                term for term in dict.fromkeys(trial.scope.chosen.values()) if term.free <= {*shown, *scope.integers}
            ]
            choices += [_value(name, scope.value(name)) for name in names]
    return Counterexample(base.values, tuple(sides), tuple(choices), tuple(notes), base.stored, digits)


def _fails(scope: Scope, statement: Term) -> bool:
    with suppress(NoValue):
        return (truth if scope.outcome else link_truth)(scope, statement, True) is False
    return False


def _failing_part(scope: Scope, statement: Term, notes: list[str]) -> tuple[Scope, Term]:
    if statement.is_random and scope.outcome is None:
        for _, inner in scope.outcomes(statement):
            if inner.outcome and truth(inner, statement, hasty=True) is False:
                notes.append(f"it fails at outcome {', '.join(str(atom + 1) for atom in inner.outcome)}")
                return _failing_part(inner, statement, notes)
    if statement.op == "forall":
        for inner in scope.each(statement):
            if _fails(inner, statement.args[0]):
                notes.append(f"it fails at {statement.bound[0].name} = {inner.integers[statement.bound[0]]}")
                return _failing_part(inner, statement.args[0], notes)
    if statement.op in ("and", "implies"):
        for part in statement.args:
            if _fails(scope, part):
                return _failing_part(scope, part, notes)
    return scope, statement


def _sides(statement: Term) -> tuple[Term, ...]:
    if statement.op in ("in", "same_set", "attained", "forall"):
        return statement.args[1:] if statement.op == "in" else ()
    if statement.op == "implies":
        return _sides(statement.args[0])
    return tuple(side for arg in statement.args for side in (_sides(arg) if arg.is_statement else (arg,)))


def _shown_sides(scope: Scope, sides: tuple[Term, ...]) -> Iterator[Value]:
    known = {}
    for side in sides:
        with suppress(optima.OnlyBounded):
            known[side] = scope.value(side)
    pair = list(known.values())
    digits = digits_to_tell(*pair) if len(pair) == 2 and len({side.shape for side in known}) == 1 else DIGITS
    return (_value(side, a, digits) for side, a in known.items() if len(a.entries) <= _MAX_SHOWN)


def _point(term: Term, point: Point) -> str:
    return ", ".join(f"{symbol.name} = {_text(x)}" for symbol, x in zip(term.bound, point, strict=True))


def _remarks(scope: Scope, statement: Term) -> Iterator[str]:
    if statement.op == "in":
        best, claimed = statement.args[0], tuple(map(scope.value, statement.args[1:]))
        if (own := optima.score(scope, best, claimed)) is None:
            yield "the claimed point is not feasible"
        else:
            found, way = optima.optimum(scope, best), optima.direction(best)
            there, here = _text(scalar(found.score * way)), _text(scalar(own * way))
            yield f"the objective is {here} at the claimed point, but {there} at {_point(best, found.point)}"
    elif statement.op == "same_set" and (telling := optima.telling_point(scope, statement)):
        point, inside, outside = telling
        yield f"{_point(inside, point)} is in {to_text(inside)}, but not in {to_text(outside)}"
    for term, found in scope.optima.items():
        if term.op in ("max", "min") and term not in scope.run.unattained:
            reached = _text(scalar(found.score * optima.direction(term)))
            yield f"{to_text(term.args[0])} is {reached} at {_point(term, found.point)}"
    if statement.op == "eq" and not statement.ops & {"max", "min"}:
        left, right = map(scope.value, statement.args)
        if len(left.entries) > _MAX_SHOWN:
            k = next(k for k, x in enumerate((left - right).entries) if evident_sign(x) or k + 1 == len(left.entries))
            place = f"[{k // left.columns + 1}, {k % left.columns + 1}]"
            yield f"at {place} the sides are {_text(scalar(left.entries[k]))} and {_text(scalar(right.entries[k]))}"


def _choice_matters(question: Question, trial: Trial) -> bool:
    choices = [{}, *map(RandomTurns, range(6))]
    others = (question.trial(replace(trial.scope.run.instance, turns=turns), hasty=True) for turns in choices)
    return any(other is None or other.holds is not False for other in others)
