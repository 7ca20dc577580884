"""Puts a trial into the terms and words of an `Example`."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import filterfalse

from symcheck.evaluate import optima, printed
from symcheck.evaluate.chance import laws, noise
from symcheck.evaluate.limits import NoValue, check_size
from symcheck.evaluate.matrices import Matrix, scalar
from symcheck.evaluate.optima import Point
from symcheck.evaluate.reals import Number
from symcheck.evaluate.scalars import evident_sign, primal
from symcheck.evaluate.scopes import PER_DRAW, Scope
from symcheck.evaluate.statements import failing_point, link_truth, truth
from symcheck.evaluate.trials import Question, Trial
from symcheck.refuter import formulas
from symcheck.refuter.decisions import decisions
from symcheck.refuter.examples import Counterexample, Example, Misuse, Remark, Value
from symcheck.refuter.numerals import DIGITS, block, digits_to_tell, matrix_term, rounded, value_of
from symcheck.refuter.problems import MAX_DRAWN, RandomTurns, connected
from symcheck.refuter.storing import stored
from symcheck.terms.counts import is_count
from symcheck.terms.shapes import LAWS, QUANTIFIERS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, number, var
from symcheck.terms.text import to_text

_MAX_SHOWN = 400  # entries of one value


def _normal_names(scope: Scope) -> dict[int, Term]:
    values = scope.run.instance.values
    variables = noise.variables_of(x for members in values.values() for a in members for x in a.entries)
    return formulas.normal_names(variables, [*values, *scope.integers])


def _value(scope: Scope, name: Term, a: Matrix, digits: int = DIGITS) -> Value:
    if noise.has_noise(a):
        names = _normal_names(scope)
        check_size(len(set(noise.variables_of(a.entries)) - names.keys()), 0)
        return formulas.noisy_value(name, a, names.__getitem__)
    return Value(name, *value_of(name, a, digits))


def _numeral(x: Number) -> Term:
    return matrix_term(scalar(x))[0]


def _chance(x: Number) -> Term:
    return number(Fraction(int(x.p), int(x.q)))


def _listed(parts: Collection[Term], joint: str = ", ") -> Remark:
    return tuple(piece for part in parts for piece in (joint, part))[1:]


def _equalities(names: Collection[Term], values: Collection[Matrix], joint: str = ", ") -> Remark:
    """A value has plain sizes, so it cannot stand in one term with its name."""
    pairs = zip(names, values, strict=True)
    return tuple(piece for name, a in pairs for piece in (joint, name, " = ", value_of(name, a)[0]))[1:]


def _members(scope: Scope, symbol: Symbol) -> list[Term]:
    if not symbol.is_family:
        return [var(symbol)]
    return [Term("member", number(k), data=symbol) for k in scope.indices(symbol)]


def example(trial: Trial, shown: Collection[Symbol]) -> Example:
    scope, values, remarks = trial.scope, list[Value](), list[Remark]()
    weights = scope.run.instance.weights
    for symbol in filterfalse(is_count, shown):
        if symbol.is_integer:
            values.append(Value(var(symbol), number(scope.integers[symbol]), True))
            continue
        if symbol.is_function:
            values.append(formulas.function_value(scope, symbol, [*scope.values, *scope.integers]))
            continue
        step = len(weights) if symbol.is_random else 1
        for k, name in enumerate(_members(scope, symbol)[: 1 if symbol.kind == "iid" else None]):
            atoms = scope.values[symbol][k * step : (k + 1) * step]
            columns = [a.column(j) for a in atoms for j in range(a.columns)]
            try:
                check_size(len(columns) * atoms[0].rows, MAX_DRAWN)
                values.append(_value(scope, name, Matrix.of_columns(atoms[0].rows, columns)))
            except NoValue:
                remarks.append((name, " is too large to show"))
        if symbol.kind == "iid":
            remarks.append((f"the other members of {symbol.name} are independent copies of the first",))
    chances: tuple[Term, ...] = ()
    if any(symbol.is_random for symbol in shown):
        written = {part for value in values for part in value.value.walk()}
        remarks[:0] = _on_normals({k: z for k, z in _normal_names(scope).items() if z in written}, len(weights))
        chances = tuple(map(_chance, weights)) if len(weights) > 1 else ()
    return Example(tuple(values), remarks=tuple(remarks), chances=chances, stored=stored(scope.run.instance))


def _on_normals(names: dict[int, Term], atoms: int) -> Iterator[Remark]:
    if names:
        law = " is standard normal" if len(names) == 1 else " are independent and standard normal"
        yield (*_listed(names.values()), law, *([", whatever the outcome"] if atoms > 1 else []))
    for k, name in names.items():
        if k >= PER_DRAW and k % PER_DRAW in names:
            yield name, f" is what the independent copy number {k // PER_DRAW + 1} has for ", names[k % PER_DRAW]


def misuse(trial: Trial, shown: Collection[Symbol]) -> Misuse:
    base, (argument, lacking) = example(trial, shown), trial.misuses[0]
    sides: list[Value] = []
    if all(symbol in shown for symbol in argument.free):
        with suppress(NoValue):
            sides += _shown_sides(trial.scope, (argument,))
    message = f"{to_text(argument)} must be {lacking} here, and the hypotheses do not make it so"
    return Misuse(base.values, tuple(sides), (), base.remarks, base.chances, base.stored, message)


def counterexample(question: Question, trial: Trial, shown: Collection[Symbol]) -> Counterexample:
    shown, _ = connected(
        question.statement.free, [*shown], question.assumptions, through_sizes=False, through_chance=False
    )
    base = example(trial, shown)
    sides, choices, remarks, digits = list[Value](), list[Value](), list(base.remarks), None
    remarks += [
        (term, " is not attained: each feasible point has a better one")
        for term in dict.fromkeys(trial.scope.run.unattained)
    ]
    with suppress(NoValue):  # the verdict stands without these
        scope, part = _failing_part(trial.scope, question.statement, remarks)
        if part.op == "approx":
            value = printed.closest(scope, part)[0].value
            units = printed.last_places(scope, part.args[1])
            longest = max((len(term.digits) for term in part.args[1].walk() if term.op == "num"), default=0)
            if len(value.entries) <= _MAX_SHOWN:
                sides.append(Value(part.args[0], *matrix_term(value, max(DIGITS, longest + 3), in_digits=True)))
            digits = block(list(map(rounded, value.entries, units.entries)), value)
        else:
            sides += _shown_sides(scope, _sides(part))
            remarks += _remarks(scope, part)
        remarks += decisions(trial.scope, Term("and", *question.assumptions, question.statement))
        if trial.scope.chosen and _choice_matters(question, trial):
            names = [
                term for term in dict.fromkeys(trial.scope.chosen.values()) if term.free <= {*shown, *scope.integers}
            ]
            choices += [_value(scope, name, scope.value(name)) for name in names]
    return Counterexample(base.values, tuple(sides), tuple(choices), tuple(remarks), base.chances, base.stored, digits)


def _fails(scope: Scope, statement: Term) -> bool:
    with suppress(NoValue):
        return (truth if scope.outcome else link_truth)(scope, statement, True) is False
    return False


def _failing_part(scope: Scope, statement: Term, remarks: list[Remark]) -> tuple[Scope, Term]:
    if statement.is_random and scope.outcome is None and (found := _failing_outcome(scope, statement, remarks)):
        return _failing_part(found, statement, remarks)
    needs_moment = statement.op in LAWS and not _has_telling_values(scope, statement)
    if needs_moment and (equation := laws.differing_moment(scope, statement)):
        remarks.append(("independence needs " if statement.op == "independent" else "that law needs ", equation))
        return _failing_part(scope, equation, remarks)
    if statement.op == "forall":
        for inner in scope.each(statement):
            if _fails(inner, statement.args[0]):
                index = statement.bound[0]
                remarks.append(("it fails at ", Term("eq", var(index), number(inner.integers[index]))))
                return _failing_part(inner, statement.args[0], remarks)
    if statement.op in ("and", "implies"):
        for part in statement.args:
            if _fails(scope, part):
                return _failing_part(scope, part, remarks)
    return scope, statement


def _failing_outcome(scope: Scope, statement: Term, remarks: list[Remark]) -> Scope | None:
    outcomes = (inner for _, inner in scope.outcomes(statement) if _fails(inner, statement))
    if found := next(outcomes, None) or failing_point(scope, statement):
        if found.point is not None:
            names = [name for symbol in sorted(statement.free) if symbol.is_random for name in _members(scope, symbol)]
            remarks.append(("it fails at and near ", *_equalities(names, [_plain(found.value(x)) for x in names])))
        elif len(scope.run.instance.weights) > 1:
            remarks.append((f"it fails at outcome {', '.join(str(atom + 1) for atom in found.outcome or ())}",))
    return found


def _has_telling_values(scope: Scope, law: Term) -> bool:
    """Whether the chances of some values show that the parts are dependent."""
    values = (inner.value(arg) for _, inner in scope.outcomes(*law.args) for arg in law.args)
    return law.op == "independent" and not noise.has_noise(*values)


def _plain(a: Matrix) -> Matrix:
    return a.like(map(primal, a.entries))


def _sides(statement: Term) -> tuple[Term, ...]:
    if statement.op in ("in", "same_set", "attained", "forall", "forsome", *QUANTIFIERS, *LAWS):
        return statement.args[1:] if statement.op == "in" else ()
    if statement.op == "implies":
        return _sides(statement.args[0])
    return tuple(side for arg in statement.args for side in (_sides(arg) if arg.is_statement else (arg,)))


def _shown_sides(scope: Scope, sides: tuple[Term, ...]) -> Iterator[Value]:
    known = {}
    for side in sides:
        with suppress(optima.OnlyBounded):
            known[side] = _plain(scope.value(side))
    pair = list(known.values())
    is_pair = len(pair) == 2 and len({side.shape for side in known}) == 1 and not noise.has_noise(*pair)
    digits = digits_to_tell(*pair) if is_pair else DIGITS
    return (_value(scope, side, a, digits) for side, a in known.items() if len(a.entries) <= _MAX_SHOWN)


def _point(term: Term, point: Point) -> Remark:
    return _equalities(list(map(var, term.bound)), point)


def _remarks(scope: Scope, statement: Term) -> Iterator[Remark]:
    if statement.op == "in":
        best, claimed = statement.args[0], tuple(map(scope.value, statement.args[1:]))
        if (own := optima.score(scope, best, claimed)) is None:
            yield ("the claimed point is not feasible",)
        else:
            found, way = optima.optimum(scope, best), optima.direction(best)
            here = ("the objective is ", _numeral(own * way), " at the claimed point")
            yield *here, ", but ", _numeral(found.score * way), " at ", *_point(best, found.point)
    elif statement.op == "same_set" and (telling := optima.telling_point(scope, statement)):
        point, inside, outside = telling
        yield *_point(inside, point), " is in ", inside, ", but not in ", outside
    elif statement.op == "independent" and (dependence := laws.dependent_values(scope, statement)):
        values, together, apart = dependence
        event = ("the chance that ", *_equalities(statement.args, values, " and "), " is ", _chance(together))
        yield *event, ", but the product of their chances is ", _chance(apart)
    for term, found in scope.optima.items():
        if term.op in ("max", "min") and term not in scope.run.unattained:
            reached = _numeral(found.score * optima.direction(term))
            yield term.args[0], " is ", reached, " at ", *_point(term, found.point)
    if statement.op == "eq" and not statement.ops & {"max", "min"}:
        left, right = map(scope.value, statement.args)
        if len(left.entries) > _MAX_SHOWN and not noise.has_noise(left, right):
            k = next(k for k, x in enumerate((left - right).entries) if evident_sign(x) or k + 1 == len(left.entries))
            place = f"at [{k // left.columns + 1}, {k % left.columns + 1}] the sides are "
            yield place, _numeral(primal(left.entries[k])), " and ", _numeral(primal(right.entries[k]))


def _choice_matters(question: Question, trial: Trial) -> bool:
    choices = [{}, *map(RandomTurns, range(6))]
    others = (question.trial(replace(trial.scope.run.instance, turns=turns), hasty=True) for turns in choices)
    return any(other is None or other.holds is not False for other in others)
