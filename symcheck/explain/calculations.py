"""A claim about given numbers: the values that a reader would work out on the way, from the exact evaluator."""

from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from symcheck.evaluate.deciding.quantifiers import search
from symcheck.evaluate.limits import NoValue, Undefined, Unsure
from symcheck.evaluate.matrices import Matrix, characteristic
from symcheck.evaluate.reals import Number
from symcheck.evaluate.scalars import rationalised
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.explain.laws import block_of
from symcheck.explain.names import free_name, name_for, taken_names
from symcheck.explain.products import product_of, total, unfolded
from symcheck.explain.proofs import Proof
from symcheck.explain.retelling import stated
from symcheck.explain.setting import Page
from symcheck.explain.wording import listed, text
from symcheck.kernel.definitions import meaning
from symcheck.refuter.streams import whole_question
from symcheck.terms.arithmetic import flipped
from symcheck.terms.shapes import EIGEN, NOTHING, ORDERS
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, identity, number, substitute, var

MOST_ORDER = 5  # of a matrix that is printed
MOST_BITS = 24  # of its entries
_SINGULAR = ("singval", "singvals", "norm2", "nuclear", "cond")
_WORKED = ("mul", "add", "sub", "pow", "inv", "pinv", "det", "tr", "rank", "cov", "mean", "kron", "adj", "chol")
_BY_PRODUCTS = ("orthogonal", "orthonormal", "unit", "idempotent", "projection")


def calculation(page: Page, statement: Term) -> Proof:
    """Empty if there is nothing to show on the way."""
    if statement.op == "some" and not statement.free:
        return _by_example(page, statement)
    if statement.free or statement.op not in ("eq", "approx", "is", *ORDERS):
        return ()
    has_products = statement.op == "is" and statement.property_name in _BY_PRODUCTS
    with suppress(Undefined, Unsure):
        work = _work(page, meaning(statement) or statement if has_products else statement)
        if work or page.proved_here:
            return *work, *stated(("Hence" if work else "Likewise",), statement)
    return ()


def _by_example(page: Page, statement: Term) -> Proof:
    """Values that exist are those which the evaluator finds."""
    with suppress(NoValue):
        proposer = whole_question(page.claim, statement).proposer
        point = search(Scope.on(Instance({}), None, proposer), statement).point or ()
        values = list(filter(None, map(_literal, point)))
        if len(values) == len(statement.bound):
            pairs = zip(statement.bound, values, strict=True)
            names = {symbol: name_for(page, value, symbol.name, is_witness=True) for symbol, value in pairs}
            body = substitute(statement.args[0], names)
            choices = [Term("eq", name, name.args[0]) for name in names.values()]
            return text("Take {}.", listed(choices)), *_work(page, body), *stated(("Hence",), body)
    return ()


def _work(page: Page, term: Term) -> Proof:
    """Each value after those that it needs, and once in a proof."""
    if term.op == "eigenvalue_of" and not term.args[1].free:
        return _eigenvalues(page, term.args[1], are_squares=False)
    if term in page.proved_here or (term.free and term.shape != NOTHING):
        return ()
    if term.op == "is" and term.property_name in _BY_PRODUCTS:
        return _work(page, meaning(term) or term.args[0])
    matrix = flipped(term.args[0]) * term.args[0] if term.op in _SINGULAR else None
    before = tuple(part for arg in ([matrix] if matrix else term.args) for part in _work(page, arg))
    if term.op in (*_SINGULAR, *EIGEN):
        return *before, *_eigenvalues(page, matrix or term.args[0], are_squares=bool(matrix))
    is_arithmetic = unfolded(term).ops <= {"num", "neg", "div", "mul", "block"} and SCALAR in (
        arg.shape for arg in term.args
    )
    if term.shape == NOTHING or term.op not in (*_WORKED, "sqrtm") or is_arithmetic:
        return before
    if not (value := _literal(_value(term))):
        return before
    page.proved_here.add(term)
    if term.op == "sqrtm":
        lead = text("The matrix {} is positive semidefinite, and its square is {}.", value, term.args[0])
        return *before, lead, text("So it is {}.", term)
    return *before, *stated(("Then" if before else "We have",), Term("eq", term, value))


def _eigenvalues(page: Page, matrix: Term, are_squares: bool) -> Proof:
    value, order = _value(matrix), matrix.shape[0]
    coefficients = _literal(Matrix(1, value.rows + 1, characteristic(value)[0])) if value.rows <= MOST_ORDER else None
    if not coefficients or (key := Term("eigvals", matrix)) in page.proved_here:
        return ()
    page.proved_here.add(key)
    t = var(Symbol(free_name("t s", number(1) / number(2), taken_names(page))))
    powers = (product_of(c * Term("pow", t, number(k))) for k, c in enumerate(coefficients.args))
    polynomial = total(reversed(list(powers)), SCALAR)
    proof = stated(
        ("The characteristic polynomial is",), Term("eq", Term("det", t * identity(order) - matrix), polynomial)
    )
    is_symmetric = _literal(value) is _literal(_value(matrix.T)) is not None  # else the evaluator has no `eigvals`
    roots = _literal(_value(key)) if is_symmetric else None
    which = ("the squares of the singular values",) if are_squares else ("the eigenvalues of ", matrix)
    if roots and roots.op == "block":
        return *proof, text("Its roots, {}, are {}.", listed(roots.args), which)
    return *proof, text("Its roots are {}.", which)


def _value(term: Term) -> Matrix:
    return Scope.on(Instance({})).value(term)


def _literal(value: Matrix) -> Term | None:
    """If it is small and rational."""
    if value.rows > MOST_ORDER or value.columns > MOST_ORDER + 1:
        return None
    rows = [[_number(x) for x in value.row(i)] for i in range(value.rows)]
    return block_of([list(filter(None, row)) for row in rows]) if all(map(all, rows)) else None


def _number(x: Number) -> Term | None:
    exact = rationalised(x)
    is_small = isinstance(exact, fmpq) and exact.height_bits() <= MOST_BITS
    return number(Fraction(int(exact.p), int(exact.q))) if isinstance(exact, fmpq) and is_small else None
