"""From normal forms back to terms, for certificates and for people."""

from collections.abc import Mapping
from functools import lru_cache, reduce
from typing import Any

from symcheck.kernel.definitions import ALL
from symcheck.kernel.polynomials import Atom, Monomial, Number, Poly, Word
from symcheck.prover.core.partials import unknown_term
from symcheck.terms.arithmetic import added, multiplied, unless_one
from symcheck.terms.entries import total, unit
from symcheck.terms.symbols import ONE, SCALAR, Shape, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, var

INDEX_NAMES = "jlmrst"


def term_of(a: Poly) -> Term:
    shape = (_size(a.shape[0]), _size(a.shape[1]))
    ordered = sorted(a.terms.items(), key=lambda item: item[1] < 0)
    return added([monomial_term(monomial, factor, shape) for monomial, factor in ordered], shape)


def monomial_term(monomial: Monomial, factor: Number, shape: Shape) -> Term:
    scalars, word = monomial
    top, bottom = unless_one(abs(factor.numerator)), unless_one(factor.denominator)
    divisors: list[Term] = []  # each on its own, as a product of them could be expanded
    for atom, exponent in scalars:
        if atom.op == "pinv":
            divisors += [term_of(atom.args[0])] * exponent
        else:
            base = atom_term(atom)
            (top if exponent > 0 else bottom).append(
                base if abs(exponent) == 1 else Term("pow", base, number(abs(exponent)))
            )
    if shape != SCALAR:
        top.append(word_term(word) if word else identity(shape[0]))
    if bottom:
        divisors.insert(0, multiplied(bottom))
    result = reduce(Term.__truediv__, divisors, multiplied(top))
    return -result if factor < 0 else result


def _selector(shift: Atom, along: int) -> Term:
    first = _size(shift.args[0] if along else -shift.args[0]) + 1
    count = _size(shift.shape[along])
    return integer(first) if count is ONE else Term("span", integer(first), integer(first + count - 1))


def word_term(word: Word) -> Term:
    factors: list[Term] = []
    for i, letter in enumerate(word):
        if letter.op == "shift" and letter.shape[1] is ONE and factors and word[i - 1].op != "shift":
            factors[-1] = _picked(factors[-1], _selector(letter, 1))
        elif i and word[i - 1].op == "shift" and word[i - 1].shape[0] is ONE and letter.op != "shift":
            inner = atom_term(letter)
            factors[-1] = _picked(inner.args[0] if inner.op == "transpose" else inner.T, _selector(word[i - 1], 0)).T
        else:
            factors.append(atom_term(letter))
    return multiplied(factors)


def _picked(matrix: Term, index: Term) -> Term:
    """One column of the matrix."""
    if matrix.op == "eigvecs":
        return Term("eigvec", *matrix.args, index)
    if matrix.op == "transpose" and matrix.shape[0] is ONE:
        inner = matrix.args[0]
        if inner.op == "part" and inner.args[1] is ALL:
            if inner.args[0].op == "transpose":
                return Term("part", inner.args[0].args[0], inner.args[2], index)
            return Term("part", inner.args[0], index, inner.args[2])
        return Term("part", inner, index)
    return Term("part", matrix, ALL, index)


def _index(dummy: Symbol) -> Symbol:
    return Symbol(INDEX_NAMES[(dummy.serial - 1) % len(INDEX_NAMES)], kind="integer", serial=1000 + dummy.serial)


def _size(size: Size) -> Size:
    return size.replace({symbol: Size.of(_index(symbol)) for symbol in size.symbols if symbol.name == "##"})


@lru_cache(maxsize=16384)
def atom_term(a: Atom) -> Term:
    return rebuilt(a, {})


def rebuilt(a: Atom, replaced: Mapping[int, Term]) -> Term:
    """The atom as a term, with the given terms for some of its arguments."""
    args: list[Any] = [
        replaced.get(i) or (term_of(x) if isinstance(x, Poly) else integer(_size(x)) if isinstance(x, Size) else x)
        for i, x in enumerate(a.args)
    ]
    rows, columns = map(_size, a.shape[::-1] if a.flipped else a.shape)
    match a.op:
        case "var":
            result = var(_index(args[0]) if args[0].name == "##" else args[0])
        case "opaque":
            result = args[0]
        case "member":
            result = Term("member", args[1], data=args[0])
        case "family":
            first = args[0].bounds[0]
            result = total(
                columns,
                lambda i: (
                    Term("member", i if first is ONE else i + integer(first - 1), data=args[0]) * unit(columns, i).T
                ),
            )
        case "apply" | "partial" | "partials":
            result = unknown_term(a.op, args, (rows, columns))
        case "entry":
            result = Term("part", var(args[0]), args[1], args[1])
        case "trace":
            inner = word_term(a.args)
            result = inner if inner.shape == SCALAR else Term("tr", inner)
        case "shift":
            wide = rows is ONE or (columns is not ONE and (columns - rows).value(lambda _: 1) > 0)
            result = (
                Term("part", identity(columns), ALL, _selector(a, 0)).T
                if wide
                else Term("part", identity(rows), ALL, _selector(a, 1))
            )
        case "ones":
            result = Term("ones", integer(rows))
        case "delta" | "atleast":
            result = Term("indicator", comparison("eq" if a.op == "delta" else "ge", _size(a.args[0])))
        case "diag" | "sum":
            result = _bound(a, args[0])
        case "root" | "sqrtm" | "norm" if args[0].shape == SCALAR:
            result = Term("abs" if a.op == "norm" else "sqrt", *args)
        case _:
            result = Term("pow" if a.op == "power" else a.op, *args)
    return result.T if a.flipped else result


def comparison(op: str, size: Size) -> Term:
    """`size op 0`, with the negative part moved to the right."""
    left = Size(part for part in size.parts if part[1] > 0)
    return Term(op, integer(left), integer(left - size))


def _bound(a: Atom, body: Term) -> Term:
    if a.op == "diag":
        j = var(_index(a.args[1]))
        if (
            body.op == "eigval"
            and body.args[1] is j
            and j.symbol not in body.args[0].free
            and body.args[0].shape == a.shape
        ):
            return Term("diag", Term("eigvals", body.args[0]))
        if body.op == "part" and body.args[1:] == (j, j) and body.args[0].op == "var" and body.args[0].shape == a.shape:
            return body.args[0]
        e = unit(_size(a.shape[0]), j)
        body = body * (e * e.T)
    for index in reversed(a.args[1:]):
        body = Term("sum", body, number(1), integer(_size(index.bounds[1])), data=(_index(index),))
    return body
