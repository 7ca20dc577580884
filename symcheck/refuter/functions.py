"""Draws unknown functions: polynomials of low degree, whose values have the declared properties."""

from itertools import islice, takewhile

from symcheck.evaluate.calculus import REGULAR, inputs, is_square, kept_by, monomials
from symcheck.evaluate.limits import Undefined
from symcheck.evaluate.matrices import Matrix, filled
from symcheck.evaluate.scopes import Scope
from symcheck.refuter.sampler import Sampler, has_all
from symcheck.terms.symbols import Symbol

_MAX_TERMS = 40
# Laws for all values are mostly met by one of the special forms, and seldom by one that has every term.
_FORMS = ("any", "inner product", "linear", "any", "constant", "homogeneous", "linear")


def drawn_function(scope: Scope, function: Symbol, sampler: Sampler, has_laws: bool) -> list[Matrix]:
    """Its coefficients. All the functions of an instance have one form."""
    (rows, columns), count, properties = scope.extent(function.shape), inputs(scope, function), function.properties
    form, zero = _FORMS[sampler.seed % len(_FORMS)] if has_laws else "any", filled(rows, columns)
    first = zero if form != "any" and has_all(zero, properties) else sampler.matrix(rows, columns, properties)
    if first is None:
        raise Undefined("no value has the properties")
    degrees = (1, 2, 2) if count > 2 else (1, 2, 2, 3) if form == "any" else (2, 3, 4)
    degree = {"constant": 0, "linear": 1, "inner product": 2}.get(form, sampler.random.choice(degrees))

    def later(monomial: tuple[int, ...]) -> Matrix | None:
        if properties and set(properties) <= REGULAR and columns <= rows:
            turn = sampler.matrix(rows, rows, ["psd" if is_square(monomial) else "skew"])
            return turn and turn @ first
        wanted = [kept_by(name, monomial) for name in properties]
        return None if None in wanted else sampler.matrix(rows, columns, list(filter(None, wanted)))

    def is_used(monomial: tuple[int, ...]) -> bool:
        if form == "inner product":  # of the two arguments, or of the only one with itself
            return len(monomial) == 2 and monomial[1] - monomial[0] == (count // 2 if len(function.takes) == 2 else 0)
        return form == "any" or len(monomial) == degree

    chosen = islice(takewhile(lambda monomial: len(monomial) <= degree, monomials(count)), 1, _MAX_TERMS)
    return [first, *((later(monomial) if is_used(monomial) else None) or zero for monomial in chosen)]
