"""The slips that people make, as edits that would undo them. Nothing here is trusted: each guess is then proved."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from symcheck.checking.places import SIZED, put, rewritten, tidied
from symcheck.terms.arithmetic import factors_of, multiplied
from symcheck.terms.shapes import BINDERS, NOTHING, OPTIMA, ORDERS, RANGES, ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number, var, zeros

__all__ = ["SLIPS", "Slip", "rewritten"]

# A slip takes a subterm and the statement around it, and gives what may have been meant in the subterm's place.
Slip = Callable[[Term, Term], Iterator[Term]]


def is_square(term: Term) -> bool:
    return term.shape[0] is term.shape[1] and term.shape not in (SCALAR, NOTHING)


def transposed(term: Term) -> Term:
    if term.op == "transpose":
        return term.args[0]
    if term.op == "mul":
        parts = factors_of(term)
        matrices = [transposed(part) for part in reversed(parts) if part.shape != SCALAR]
        return multiplied([part for part in parts if part.shape == SCALAR] + matrices)
    if term.op == "div":
        return transposed(term.args[0]) / term.args[1]
    if term.op == "block" and all(cell.shape == SCALAR for cell in term.args):
        rows, columns = len(term.row_lengths), term.row_lengths[0]
        return Term(
            "block", *(cell for at in range(columns) for cell in term.args[at::columns]), data=(rows,) * columns
        )
    return term.T


def _inverted(term: Term, statement: Term) -> Term:
    """Spelt as the statement spells it."""
    if term.op in ("inv", "pinv"):
        return term.args[0]
    if term.op == "pow":
        return tidied(Term("pow", term.args[0], tidied(-term.args[1])))
    has_powers = any(part.op == "pow" and part.args[1] is number(-1) for part in statement.walk())
    return Term("pow", term, number(-1)) if has_powers else Term("inv", term)


def dimensions_in(statement: Term) -> list[Term]:
    return [var(symbol) for symbol in sorted(statement.free) if symbol.kind == "dimension"]


def variables(symbols: Iterable[Symbol]) -> list[Term]:
    """Those that stand for one real scalar, vector or matrix."""
    return [var(symbol) for symbol in symbols if symbol.is_single and not symbol.is_integer]


def _sign(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub"):
        yield Term("sub" if term.op == "add" else "add", *term.args)
        yield (-term.args[0] + term.args[1]) if term.op == "add" else term.args[1] - term.args[0]
    elif term.op == "neg":
        yield term.args[0]
    elif term.op == "block":
        for position, cell in enumerate(term.args):
            yield term.with_args((*term.args[:position], -cell, *term.args[position + 1 :]))
    if term is number(1) or (term in statement.args and term.op != "neg" and statement.op not in ORDERS):
        yield -term
    if term.op == "neg" and term in statement.args and "det" in statement.ops:
        yield from (Term("pow", number(-1), size) * term.args[0] for size in dimensions_in(statement))


def _transpose(term: Term, statement: Term) -> Iterator[Term]:
    if term.shape not in (SCALAR, NOTHING) and term.op not in SIZED:
        yield transposed(term)


def _order(term: Term, statement: Term) -> Iterator[Term]:
    if (term.operator.linear == "each" or term.op == "Cov") and term.op != "mul" and not term.operator.is_symmetric:
        yield term.with_args(term.args[::-1])
    parts = factors_of(term)
    for i, j in combinations([at for at, part in enumerate(parts) if part.shape != SCALAR], 2):
        swapped = list(parts)
        swapped[i], swapped[j] = parts[j], parts[i]
        with suppress(ShapeError):
            yield multiplied(swapped)


def _moved_transpose(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("mul", "kron"):
        parts = factors_of(term) if term.op == "mul" else list(term.args)
        flipped = [part if part.shape == SCALAR else transposed(part) for part in parts]
        with suppress(ShapeError):
            yield multiplied(flipped) if term.op == "mul" else term.with_args(flipped[::-1])


def _inverse(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "div" and term.shape == SCALAR:
        yield tidied(term.args[1] / term.args[0])
    if term.op == "div":
        yield tidied(term.args[1] * term.args[0])
    parts = factors_of(term) if term.op == "mul" else []
    for at, part in enumerate(parts):
        if part.shape == SCALAR and part.op != "div":
            before, after = parts[:at], parts[at + 1 :]
            if before and all(factor.shape == SCALAR for factor in before):
                yield multiplied([multiplied(before) / part, *after])
            else:
                yield multiplied(before + after) / part
    if term.op == "div" and is_square(term):
        yield term.args[1] * _inverted(term.args[0], statement)
    if (
        is_square(term)
        and term.op in ("var", "def", "inv", "pinv", "pow")
        or term.op == "pow"
        and term.args[1].op == "neg"
    ):
        yield _inverted(term, statement)


def _inverse_of_whole(term: Term, statement: Term) -> Iterator[Term]:
    if is_square(term) and term.op not in SIZED:
        yield _inverted(term, statement)
    elif term.shape == SCALAR and term.free and statement.op == "eq" and term in statement.args and term.op != "div":
        yield number(1) / term


def _divisor(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "cov" and (ddof := term.args[1].size if term.args[1:] else ONE):
        yield Term("cov", term.args[0], number(0)) if ddof is ONE else Term("cov", term.args[0])
    elif term.op in ("div", "mul"):
        for position, arg in enumerate(term.args):
            if arg.size and (arg.size.symbols or (term.op == "div" and position and (arg.size.constant or 0) > 2)):
                for step in (-1, 1):
                    yield term.with_args(
                        integer(arg.size + step) if at == position else old for at, old in enumerate(term.args)
                    )


def _range(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in RANGES and (first := term.args[1].size) and (last := term.args[2].size):
        ends = [(first + 1, last), (first - 1, last), (first, last - 1), (first, last + 1)]
        if first.constant is None:
            ends.append((ONE, first - 1))
        for size in (Size.of(symbol) for symbol in sorted(statement.free) if symbol.is_integer):
            ends += [(last + 1, size), (first, size), (size + 1, last)]
        for start, end in (pair for pair in ends if pair[0] is not pair[1] + 1):
            yield term.with_args((term.args[0], integer(start), integer(end)))


def _scaled(term: Term, statement: Term) -> Iterator[Term]:
    parts = factors_of(term)
    if term.op == "mul" and (scalars := [at for at, part in enumerate(parts) if part.size]):
        yield from (multiplied(parts[:at] + parts[at + 1 :]) for at in scalars)
    if term.op == "div":
        yield term.args[0]
    if term.size and term.size.symbols and term in statement.args:
        yield from (integer(term.size + step) for step in (-1, 1))
    if term.op == "num" and term.size and term.size.constant and term.size.constant > 1:
        yield from (number(value) for value in (term.size.constant + 1, term.size.constant - 1, 2 * term.size.constant))


def summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in summands(arg)] if term.op in ("add", "sub", "neg") else [term]


def _factor(term: Term, statement: Term) -> Iterator[Term]:
    """Only of a whole side or one of its terms."""
    if term.shape == NOTHING or term is zeros(term.shape):
        return
    if term in statement.args or any(term in summands(side) for side in statement.args):
        sizes = dimensions_in(statement)
        less = [size - number(1) for size in sizes]
        for factor in (number(2), *sizes, *less):
            yield factor if term is number(1) else multiplied([factor, *factors_of(term)])
            yield term / factor
        for size, fewer in zip(sizes, less, strict=True):
            yield from (multiplied([ratio, *factors_of(term)]) for ratio in (size / fewer, fewer / size))


def _exponent(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("sqrt", "sqrtm", "abs") or (term.op == "pow" and term.args[1] in (number(2), number(1) / number(2))):
        yield term.args[0]
    elif (
        term.size is None
        and term.op != "num"
        and (statement.op == "eq" or sum(bool(a.free) for a in statement.args) > 1)
    ):
        if term.shape == SCALAR and term.op not in ("add", "sub", "neg", "mul", "pow"):
            yield from (Term("pow", term, number(2)), Term("sqrt", term), Term("abs", term))
            yield from (Term("pow", term, size) for size in dimensions_in(statement) if term.op == "var")
        elif is_square(term) and term.op in ("var", "def"):
            yield from (Term("sqrtm", term), Term("pow", term, number(2)))


def _root_or_square(term: Term, statement: Term) -> Iterator[Term]:
    """One for the other, or around a whole sum, product or matrix function."""
    root = "sqrt" if term.shape == SCALAR else "sqrtm"
    if term.op == "pow" and term.args[1] is number(2):
        yield Term(root, term.args[0])
    elif term.op == root:
        yield Term("pow", term.args[0], number(2))
    elif term.free and term.op != "neg" and (term.shape == SCALAR or is_square(term)) and term.op not in SIZED:
        yield from (Term(root, term), Term("pow", term, number(2)))
        if term.shape == SCALAR and term.size is None:
            yield Term("abs", term)


def _inner_factor(term: Term, statement: Term) -> Iterator[Term]:
    """A size or a scalar's name, in a root, a divisor or a term of a sum, or of a whole side."""
    names = dimensions_in(statement) + [name for name in variables(sorted(statement.free)) if name.shape == SCALAR]
    if term in statement.args and term.shape != NOTHING:
        yield from _rescaled(term, names + [Term("sqrt", size) for size in dimensions_in(statement)])
    for position in {"sqrt": (0,), "exp": (0,), "add": (1, 0), "sub": (1, 0)}.get(term.op, ()):
        for changed in _rescaled(term.args[position], [number(2), *names]):
            yield put(changed, ((term, position),))


def _rescaled(term: Term, factors: list[Term]) -> Iterator[Term]:
    for factor in factors if term.op not in ("add", "sub") or term.size is None else ():
        yield from (tidied(multiplied([factor, *factors_of(term)])), term / factor)


def _extra_term(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub") and all(part not in statement.args for part in term.args):
        yield term.args[0]
        yield term.args[1] if term.op == "add" else -term.args[1]


def _extra_factor(term: Term, statement: Term) -> Iterator[Term]:
    parts = factors_of(term) if term.op == "mul" else []
    for at, part in enumerate(parts):
        if part.shape == SCALAR or is_square(part):
            yield multiplied(parts[:at] + parts[at + 1 :])


def _missing_factor(term: Term, statement: Term) -> Iterator[Term]:
    """A square matrix that the statement names elsewhere; for a whole side, also a determinant or a scalar part."""
    if term.shape == NOTHING or (
        term.op not in ("mul", "var", "def", "inv", "transpose") and term not in statement.args
    ):
        return
    parts = factors_of(term)
    for name in (part for part in statement.walk() if part.op in ("var", "def") and is_square(part)):
        for factor in (name, name.T, _inverted(name, statement)) if name.free <= statement.free else ():
            for at in reversed(range(len(parts) + 1)):
                with suppress(ShapeError):
                    yield multiplied([*parts[:at], factor, *parts[at:]])
        if term in statement.args and name.free <= statement.free:
            yield from _rescaled(term, [Term("det", name)])
    if term in statement.args and statement.op == "eq":
        scalars = [
            part for part in statement.walk() if part.shape == SCALAR and part.args and part not in statement.args
        ]
        yield from _rescaled(term, [part for part in scalars if part.free <= statement.free])


def _cross_terms(term: Term, statement: Term) -> Iterator[Term]:
    """`2 A B` for `A B + B A`, or for `A + A'`."""
    parts = factors_of(term)
    if len(parts) > 1 and parts[0] is number(2):
        rest = parts[1:]
        if is_square(multiplied(rest)):
            yield multiplied(rest) + transposed(multiplied(rest))
            with suppress(ShapeError):
                yield multiplied(rest) + multiplied(rest[::-1])
        for at, part in enumerate(rest):
            if len(rest) > 1 and is_square(part):
                yield multiplied([*rest[:at], part + transposed(part), *rest[at + 1 :]])


def _exchange(term: Term, statement: Term) -> Iterator[Term]:
    if term in statement.args:
        bound = {symbol for part in term.walk() if part.op in BINDERS for symbol in part.bound}
        names = [part for part in term.walk() if part.op in ("var", "def") and part.free.isdisjoint(bound)]
        for a, b in combinations(names, 2):
            if a.shape == b.shape:
                with suppress(ShapeError):
                    yield rewritten(term, {a: b, b: a}.get)


def _constraint(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in OPTIMA and len(term.bound) == 1 and (symbol := term.bound[0]).shape != SCALAR:
        kind = "unit" if symbol.shape[1] is ONE else "orthonormal"
        yield term.with_args((*term.args, Term("is", var(symbol), data=kind)))


def _squared_norm(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("norm", "norm2", "singval"):
        yield Term("pow", term, number(2))


SLIPS: dict[str, Slip] = {
    "change a sign": _sign,
    "change the order of the factors": _order,
    "transpose": _transpose,
    "move the transpose": _moved_transpose,
    "use the other divisor": _divisor,
    "invert": _inverse,
    "invert the whole": _inverse_of_whole,
    "mend a constant": _scaled,
    "add a factor": _factor,
    "mend a scale": _inner_factor,
    "mend the range": _range,
    "keep the cross terms apart": _cross_terms,
    "square a length": _squared_norm,
    "mend a power or root": _exponent,
    "take the root or the square": _root_or_square,
    "exchange two names": _exchange,
    "constrain the length": _constraint,
    "drop a term": _extra_term,
    "drop a factor": _extra_factor,
    "add a missing factor": _missing_factor,
}


def guesses(slip: Slip, term: Term, statement: Term) -> Iterator[Term]:
    with suppress(ShapeError):
        yield from slip(term, statement)
