"""The slips that people make, as edits that would undo them. Nothing here is trusted: each guess is then proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from symcheck.terms.arithmetic import factors_of, multiplied
from symcheck.terms.shapes import BINDERS, NOTHING, OPTIMA, ORDERS, ShapeError
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, integer, number, var, zeros

# A slip takes a subterm and the whole statement, and gives what may have been meant in the subterm's place.
Slip = Callable[[Term, Term], Iterator[Term]]

_SIZED = ("identity", "zeros", "ones")
_OPPOSITES = {"max": "min", "argmax": "argmin", "larger": "smaller", "sin": "cos"}
_OPPOSITES |= {b: a for a, b in _OPPOSITES.items()}
_REVERSED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_RANKED = ("eigval", "eigvec", "singval", "leftvec", "rightvec")


def is_square(term: Term) -> bool:
    return term.shape[0] is term.shape[1] and term.shape not in (SCALAR, NOTHING)


def _transposed(term: Term) -> Term:
    if term.op == "transpose":
        return term.args[0]
    if term.op == "mul":
        parts = factors_of(term)
        matrices = [_transposed(part) for part in reversed(parts) if part.shape != SCALAR]
        return multiplied([part for part in parts if part.shape == SCALAR] + matrices)
    if term.op == "div":
        return _transposed(term.args[0]) / term.args[1]
    if term.op == "block" and all(cell.shape == SCALAR for cell in term.args):
        rows, columns = len(term.row_lengths), term.row_lengths[0]
        return Term(
            "block", *(cell for at in range(columns) for cell in term.args[at::columns]), data=(rows,) * columns
        )
    return term.T


def _inverted(term: Term) -> Term:
    if term.op == "inv" or (term.op == "pow" and term.args[1] is number(-1)):
        return term.args[0]
    return Term("pow", term, number(-1))


def dimensions_in(statement: Term) -> list[Term]:
    return [var(symbol) for symbol in sorted(statement.free) if symbol.kind == "dimension"]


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
    if term.shape not in (SCALAR, NOTHING) and term.op not in _SIZED:
        yield _transposed(term)


def _order(term: Term, statement: Term) -> Iterator[Term]:
    if term.operator.linear == "each" and term.op != "mul" and not term.operator.is_symmetric:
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
        flipped = [part if part.shape == SCALAR else _transposed(part) for part in parts]
        with suppress(ShapeError):
            yield multiplied(flipped) if term.op == "mul" else term.with_args(flipped[::-1])


def _inverse(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "div" and term.shape == SCALAR:
        yield term.args[1] if term.args[0] is number(1) else term.args[1] / term.args[0]
    if term.op == "div":
        yield term.args[1] * term.args[0]
    if term.op == "mul" and term.args[0].shape == SCALAR and term.args[0].op in ("var", "num"):
        yield term.args[1] / term.args[0]
    if term.op == "div" and is_square(term):
        yield term.args[1] * _inverted(term.args[0])
    if is_square(term) and term.op in ("var", "def", "inv", "pow") or term.op == "pow" and term.args[1].op == "neg":
        yield _inverted(term)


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


def _extreme(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in _OPPOSITES:
        yield Term(_OPPOSITES[term.op], *term.args, data=term.bound)
    elif term.op in _RANKED and (position := term.args[1].size):
        size = term.args[0].shape[0]
        for other in (size + 1 - position, ONE, position + 1, position - 1):
            if other.constant is None or other.constant > 0:
                yield term.with_args((term.args[0], integer(other)))


def _range(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("sum", "prod") and (first := term.args[1].size) and (last := term.args[2].size):
        ends = [(first + 1, last), (first - 1, last), (first, last - 1), (first, last + 1)]
        if first.constant is None:
            ends.append((ONE, first - 1))
        for size in dimensions_in(statement):
            ends += [(last + 1, size.size or ONE), (first, size.size or ONE)]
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


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if term.op in ("add", "sub", "neg") else [term]


def _factor(term: Term, statement: Term) -> Iterator[Term]:
    """Only of a whole side or one of its terms."""
    if term.shape == NOTHING or term is zeros(term.shape):
        return
    if term in statement.args or any(term in _summands(side) for side in statement.args):
        sizes = dimensions_in(statement)
        less = [size - number(1) for size in sizes]
        for factor in (number(2), *sizes, *less):
            yield factor if term is number(1) else multiplied([factor, *factors_of(term)])
            yield term / factor
        for size, fewer in zip(sizes, less, strict=True):
            yield from (multiplied([ratio, *factors_of(term)]) for ratio in (size / fewer, fewer / size))


def _exponent(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("sqrt", "sqrtm", "abs") or (term.op == "pow" and term.args[1] is number(2)):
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


def _extra_term(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub") and all(part not in statement.args for part in term.args):
        yield term.args[0]
        yield term.args[1] if term.op == "add" else -term.args[1]


def _cross_terms(term: Term, statement: Term) -> Iterator[Term]:
    """`2 A B` for `A B + B A`, or for `A + A'`."""
    parts = factors_of(term)
    if len(parts) > 1 and parts[0] is number(2):
        rest = parts[1:]
        if is_square(multiplied(rest)):
            yield multiplied(rest) + _transposed(multiplied(rest))
            with suppress(ShapeError):
                yield multiplied(rest) + multiplied(rest[::-1])
        if len(rest) > 1 and is_square(rest[0]):
            yield multiplied([rest[0] + _transposed(rest[0]), *rest[1:]])


def _index(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "var" and term.symbol.kind == "index":
        yield from (var(other) for other in sorted(statement.free) if other.kind == "index")
    elif term.op == "part" and len(term.args) == 3:
        yield term.with_args((term.args[0], term.args[2], term.args[1]))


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
    if term.op == "norm":
        yield Term("pow", term, number(2))


SLIPS: dict[str, Slip] = {
    "change a sign": _sign,
    "change the order of the factors": _order,
    "transpose": _transpose,
    "move the transpose": _moved_transpose,
    "use the other divisor": _divisor,
    "invert": _inverse,
    "mend a constant": _scaled,
    "add a factor": _factor,
    "take the other extreme": _extreme,
    "mend the range": _range,
    "mend an index": _index,
    "keep the cross terms apart": _cross_terms,
    "mend a power or root": _exponent,
    "exchange two names": _exchange,
    "constrain the length": _constraint,
    "drop a term": _extra_term,
}
# Slips that an author may make at every occurrence.
_HABITS = (_transpose, _order, _divisor, _extreme, _index)


def edits(statement: Term) -> Iterator[tuple[str, Term]]:
    """Slips are likeliest on the right side, so that comes first; and in what is written out, not in definitions."""
    for into_definitions in (False, True) if "def" in statement.ops else (False,):
        for position in reversed(range(len(statement.args))):
            for change, slip in SLIPS.items():
                for side in once(statement.args[position], statement, slip, into_definitions):
                    with suppress(ShapeError):
                        yield change, _with_side(statement, position, side)
    for change, slip in SLIPS.items():
        for term in statement.walk() if slip in _HABITS else ():
            for meant in _guesses(slip, term, statement):
                with suppress(ShapeError):
                    changed = rewritten(statement, {term: meant}.get)
                    yield f"{change} throughout", changed
                    yield f"{change} throughout", statement.with_args((*statement.args[:-1], changed.args[-1]))
    with suppress(ShapeError):
        yield "square the norms", throughout(statement, _squared_norm)
    yield from _relations(statement)


def throughout(statement: Term, slip: Slip) -> Term:
    """The statement with the slip's first guess in every place that has one."""
    return rewritten(statement, lambda term: next(_guesses(slip, term, statement), None))


def other_divisors(statement: Term) -> Iterator[Term]:
    yield throughout(statement, lambda term, whole: _divisor(term, whole) if term.op == "cov" else iter(()))
    yield from once(statement, statement, _divisor)


def _relations(statement: Term) -> Iterator[tuple[str, Term]]:
    if statement.op in ORDERS:
        if statement.op[1] == "t":
            yield "allow equality", Term(statement.op[0] + "e", *statement.args)
        yield "reverse the inequality", Term(_REVERSED[statement.op], *statement.args)
    elif statement.op == "eq":
        if not statement.ops.isdisjoint(("eigvec", "leftvec", "rightvec", "det", "sqrt")):
            yield "allow either sign", Term("eq_up_to_sign", *statement.args)
        if statement.args[0].shape == SCALAR:
            yield from (("it is an inequality", Term(op, *statement.args)) for op in ("le", "ge"))


def _guesses(slip: Slip, term: Term, statement: Term) -> Iterator[Term]:
    with suppress(ShapeError):
        yield from slip(term, statement)


def _with_side(statement: Term, position: int, side: Term) -> Term:
    """An identity or zero on the other side takes the new shape."""
    args = list(statement.args)
    for at, arg in enumerate(args):
        if arg.op in ("identity", "zeros") and side.shape not in (arg.shape, NOTHING):
            args[at] = identity(side.shape[0]) if arg.op == "identity" else zeros(side.shape)
    args[position] = side
    return statement.with_args(args)


def _editable(term: Term) -> range:
    """The arguments in which to look. Sizes, limits and the variable of a derivative are not among them."""
    only_first = term.op in (*BINDERS, *_RANKED, "def", "grad", "diff", "cov", "eigvecs")
    return range(0 if term.op in _SIZED else 1 if only_first else len(term.args))


def _rebuilt(term: Term, args: list[Term]) -> Term:
    """A definition whose body has changed no longer goes by its name."""
    return args[0] if term.op == "def" and args[0] is not term.args[0] else term.with_args(args)


def once(term: Term, statement: Term, slip: Slip, into_definitions: bool = True) -> Iterator[Term]:
    """The term with one of the slip's guesses in one place."""
    yield from _guesses(slip, term, statement)
    for position in _editable(term) if into_definitions or term.op != "def" else ():
        for arg in once(term.args[position], statement, slip, into_definitions):
            with suppress(ShapeError):
                yield _rebuilt(term, [*term.args[:position], arg, *term.args[position + 1 :]])


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            editable = _editable(node)
            done[node] = rule(node) or _rebuilt(
                node, [visit(arg) if at in editable else arg for at, arg in enumerate(node.args)]
            )
        return done[node]

    return visit(term)
