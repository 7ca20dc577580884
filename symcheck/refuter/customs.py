"""What a reader expects of a value from its name. A counterexample keeps to that where it can."""

import re
from collections.abc import Iterator

from symcheck.terms.shapes import SYMMETRIC_PROPERTIES
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, var

_CORRELATION = re.compile(r"(r|rho|ρ)(_?\w?\d*)|corr.*")
_CHANCE = re.compile(r"(p|alpha|α)_?\d*|prob.*")
_SPREAD = re.compile(r"(sigma|σ|var|tau|τ).*|s2|sd")
_COVARIANCE = re.compile(r"(S|Sigma|Σ|C|R)_?\d*")


def customs(symbol: Symbol) -> Iterator[Term]:
    if symbol.kind != "real" or symbol.is_family or symbol.is_function:
        return
    x, (rows, columns) = var(symbol), symbol.shape
    if symbol.shape == SCALAR:
        if _CORRELATION.fullmatch(symbol.name):
            yield Term("lt", x * x, number(1))
        elif _CHANCE.fullmatch(symbol.name):
            yield Term("lt", x * x, x)
        elif _SPREAD.fullmatch(symbol.name):
            yield Term("is", x, data="positive")
    elif rows is columns and _COVARIANCE.fullmatch(symbol.name) and SYMMETRIC_PROPERTIES & set(symbol.properties):
        yield Term("is", x, data="psd")
        if symbol.name.startswith("R"):
            yield Term("eq", Term("diag", x), Term("ones", integer(rows)))
