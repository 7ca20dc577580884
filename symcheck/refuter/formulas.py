"""Values that are polynomials, as terms: those of unknown functions, and those that hold normal variables."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import reduce
from itertools import count, groupby

from symcheck.evaluate.calculus import inputs, is_normalised, monomials
from symcheck.evaluate.chance.laws import entries_of
from symcheck.evaluate.chance.noise import Monomial, terms_of
from symcheck.evaluate.matrices import Matrix, scalar
from symcheck.evaluate.reals import Number
from symcheck.evaluate.scalars import evident_sign, rationalised
from symcheck.evaluate.scopes import Scope
from symcheck.refuter.examples import Value
from symcheck.refuter.numerals import block, matrix_term
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, number, var

Namer = Callable[[int], Term]


def unused_names(wanted: str, taken: Collection[Symbol]) -> Iterator[str]:
    names = {symbol.name for symbol in taken}
    everything = (letter * length for length in count(1) for letter in wanted)
    return (name for name in everything if name not in names)


def normal_names(variables: Collection[int], taken: Collection[Symbol]) -> dict[int, Term]:
    letter = next(unused_names("zgw", taken))
    if len(variables) == 1:
        return dict.fromkeys(variables, var(Symbol(letter, kind="random")))
    family = Symbol(letter, kind="iid", bounds=(ONE, Size.of(len(variables))))
    return {k: Term("member", number(place), data=family) for place, k in enumerate(sorted(variables), 1)}


def noisy_value(name: Term, a: Matrix, variable: Namer) -> Value:
    return _value(name, a, map(terms_of, a.entries), variable)


def parameters_of(function: Symbol, taken: Collection[Symbol]) -> list[Term]:
    return [var(Symbol(*named)) for named in zip(unused_names("tuvws", taken), function.takes, strict=False)]


def function_value(scope: Scope, function: Symbol, taken: Collection[Symbol]) -> Value:
    parameters = parameters_of(function, taken)
    entries = [entry for parameter in parameters for entry in entries_of(scope, parameter)]
    coefficients = dict(zip(monomials(inputs(scope, function)), scope.values[function], strict=False))
    shape = coefficients[()]
    cells = ({monomial: a.entries[k] for monomial, a in coefficients.items()} for k in range(len(shape.entries)))
    found = _value(Term("apply", *parameters, data=function), shape, cells, entries.__getitem__)
    if not is_normalised(function) or not any(x for a in scope.values[function][1:] for x in a.entries):
        return found
    a = found.value
    return found._replace(value=a / Term("norm", a) if shape.columns == 1 else a * Term("inv", Term("chol", a.T * a)).T)


def _value(name: Term, shape: Matrix, cells: Iterable[Mapping[Monomial, Number]], variable: Namer) -> Value:
    if not shape.entries:
        return Value(name, *matrix_term(shape))
    terms, exact = zip(*(_polynomial(cell, variable) for cell in cells), strict=True)
    return Value(name, block(list(terms), shape), all(exact))


def _polynomial(terms: Mapping[Monomial, Number], variable: Namer) -> tuple[Term, bool]:
    total, exact = None, True
    for monomial in sorted(terms, key=lambda monomial: (len(monomial), monomial)):
        if not (sign := evident_sign(factor := rationalised(terms[monomial]))):
            continue
        size, is_exact = matrix_term(scalar(factor * sign))
        top, *bottom = size.args if size.op == "div" else (size,)
        powers = [(variable(k), len(list(same))) for k, same in groupby(monomial)]
        factors = [x if power == 1 else Term("pow", x, number(power)) for x, power in powers]
        part = reduce(Term.__mul__, factors if top is number(1) and factors else [top, *factors])
        part = part / bottom[0] if bottom else part
        total = (part if sign > 0 else -part) if total is None else total + part if sign > 0 else total - part
        exact &= is_exact
    return total or number(0), exact
