"""The value of a term in unknowns, as quotients of polynomials. What is no such quotient gets an unknown of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from symcheck.evaluate import matrices
from symcheck.evaluate.deciding.conditions import filled_from, has_rank, having
from symcheck.evaluate.deciding.sentences import Sentence, all_of, any_of, compared, denial, vanishing
from symcheck.evaluate.limits import Unsure, check_size, spend
from symcheck.evaluate.matrices import Matrix, assembled, column, diagonal_matrix, dot, filled, identity, scalar
from symcheck.evaluate.reals import ONE, ZERO, Number, Real
from symcheck.evaluate.scalars import unknown
from symcheck.evaluate.towers import Tower
from symcheck.terms.numbers import is_natural, is_whole, whole_value
from symcheck.terms.shapes import DERIVATIVES
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, var

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

_MOST_UNKNOWNS = 60
_MOST_ORDER = 3  # of a matrix whose eigenvalues or pseudo-inverse are unknowns
# The evaluator's own rules for these only add and multiply. The first kind needs nothing but its arguments' values.
_OF_VALUES = frozenset(
    ("def", "add", "sub", "neg", "mul", "transpose", "tr", "det", "adj", "dot", "kron", "vec", "hadamard", "block")
    + ("part", "diag", "entry_sum", "entry_product", "mean", "cov", "perp", "proj", "apply")
)
_POLYNOMIAL = _OF_VALUES | {"var", "sum", "prod", "ordered_product", "at", "E", "Var", "Cov", *DERIVATIVES}


class Need(NamedTuple):
    """What must hold for a formula to be the term's value."""

    sentence: Sentence
    is_domain: bool  # it may fail, and then the term has no value; or else it only ties down a further unknown


class Reading(NamedTuple):
    """Where a statement is defined and true, and where defined and false, for some values of the further unknowns."""

    true: Sentence
    false: Sentence
    is_total: bool = True  # it is defined everywhere


@lru_cache(maxsize=4096)
def _is_polynomial(term: Term, variables: frozenset[Symbol]) -> bool:
    if term.free.isdisjoint(variables):
        return True
    if term.op in ("div", "pow"):
        a, b = term.args
        is_plain = term.op == "div" or (is_whole(b) and is_natural(b))
        return is_plain and b.free.isdisjoint(variables) and _is_polynomial(a, variables)
    if term.op == "at":  # its own variable takes a value that may be a formula
        variables |= set(term.bound)
    return term.op in _POLYNOMIAL and all(_is_polynomial(arg, variables) for arg in term.args)


class Formulator:
    """For the body of one quantifier. `variables` are the symbols that have unknowns for entries."""

    def __init__(self, variables: frozenset[Symbol], read: Callable[[Scope, Term], Reading]) -> None:
        self.variables, self._read = variables, read
        self.unknowns: list[Real] = []
        self._needs: list[Need] = []
        self._known: dict[tuple[Scope, Term], tuple[Matrix, list[Need]]] = {}

    def unknown(self) -> Real:
        check_size(len(self.unknowns), _MOST_UNKNOWNS)
        self.unknowns.append(unknown())
        return self.unknowns[-1]

    def formula(self, scope: Scope, term: Term) -> tuple[Matrix, list[Need]]:
        key = scope.home(term), term
        if key not in self._known:
            spend(20)
            outer, self._needs = self._needs, []
            value = scope.value(term) if _is_polynomial(term, self.variables) else self._worked_out(scope, term)
            self._known[key], self._needs = (value, self._needs), outer
        return self._known[key]

    def _value(self, scope: Scope, term: Term) -> Matrix:
        value, needs = self.formula(scope, term)
        self._needs += needs
        return value

    def _worked_out(self, scope: Scope, term: Term) -> Matrix:
        op, args = term.op, term.args
        if op == "mul" and args[0].op == "indicator" and args[0].free.isdisjoint(self.variables):
            return self._value(scope, args[1]) if scope.number(args[0]) else filled(*scope.extent(term.shape))
        if op == "mul" and args[0].op == "indicator" and any(n.is_domain for n in self.formula(scope, args[1])[1]):
            raise Unsure("a term that `where` may leave out is not defined everywhere")
        if op in _OF_VALUES:
            return self._by_own_rule(scope, term)
        if op in ("sum", "prod", "ordered_product", "max_of", "min_of"):
            return self._of_range(scope, term, [self._value(inner, args[0]) for inner in scope.each(term)])
        if op in ("indicator", "count"):
            scopes = scope.each(term) if op == "count" else [scope]
            return scalar(sum((self._indicator(self._read(inner, args[0])) for inner in scopes), ZERO))
        if op == "E" and not scope.is_noisy(args[0]):
            parts = (self._value(inner, args[0]) * weight for weight, inner in scope.outcomes(args[0]))
            return sum(parts, filled(*scope.extent(term.shape)))
        if op == "pow":
            return self._power(scope, *args)
        if op in ("eigval", "singval", "singvals"):
            a, k = self._value(scope, args[0]), scope.integer(args[1])
            values = self._eigenvalues(a) if op == "eigval" else self._singular_values(a)
            _expect(1 <= k <= len(values))
            return column(values[:k]) if op == "singvals" else scalar(values[k - 1])
        _expect(op in _RULES)
        found = _RULES[op](self, *(self._value(scope, arg) for arg in args))
        return found if isinstance(found, Matrix) else scalar(found)

    def _by_own_rule(self, scope: Scope, term: Term) -> Matrix:
        """A new symbol stands in for each argument that holds unknowns."""
        stand_ins = {
            arg: Symbol(f"#{place}", arg.shape)
            for place, arg in enumerate(term.args)
            if not arg.free.isdisjoint(self.variables)
        }
        inner = scope.with_values({symbol: [self._value(scope, arg)] for arg, symbol in stand_ins.items()})
        return inner.value(term.with_args(var(stand_ins[arg]) if arg in stand_ins else arg for arg in term.args))

    def _of_range(self, scope: Scope, term: Term, parts: list[Matrix]) -> Matrix:
        if term.op == "sum":
            return sum(parts, filled(*scope.extent(term.shape)))
        if term.op in ("prod", "ordered_product"):
            return reduce(Matrix.__matmul__, parts, identity(scope.size(term.shape[0])))
        numbers = [part.scalar for part in parts]
        return scalar(self._largest(numbers) if term.op == "max_of" else self._smallest(numbers))

    def _power(self, scope: Scope, base: Term, exponent: Term) -> Matrix:
        if (size := whole_value(exponent)) is None:
            raise Unsure("an exponent is no integer")
        count = scope.size(size)
        if base.op in ("norm", "abs") and count > 0 and count % 2 == 0:
            entries = self._value(scope, base.args[0]).entries
            return matrices.power(scalar(dot(entries, entries)), count // 2)
        a = self._value(scope, base)
        check_size(abs(count), 16)
        return matrices.power(a if count >= 0 else self._inverse(a), abs(count))

    def _define(self, *sentences: Sentence) -> None:
        self._needs.append(Need(all_of(sentences), is_domain=False))

    def _demand(self, sentence: Sentence) -> None:
        self._needs.append(Need(sentence, is_domain=True))

    def _by_cases(self, cases: Iterable[tuple[Sentence, Number]]) -> Number:
        y = self.unknown()
        self._define(any_of(all_of((condition, compared(y - value, "eq"))) for condition, value in cases))
        return y

    def _indicator(self, reading: Reading) -> Number:
        if not reading.is_total:
            self._demand(any_of((reading.true, reading.false)))
        return self._by_cases(((reading.true, ONE), (reading.false, ZERO)))

    def _largest(self, numbers: list[Number]) -> Number:
        _expect(bool(numbers))
        if len(numbers) == 1:
            return numbers[0]
        y = self._by_cases((True, x) for x in numbers)
        self._define(*(compared(y - x, "ge") for x in numbers))
        return y

    def _smallest(self, numbers: list[Number]) -> Number:
        return -self._largest([-x for x in numbers])

    def _absolute(self, x: Number) -> Number:
        return self._largest([x, -x])

    def _sign(self, a: Matrix) -> Number:
        return self._by_cases((compared(a.scalar, name), x) for name, x in (("lt", -ONE), ("eq", ZERO), ("gt", ONE)))

    def _largest_column_sum(self, a: Matrix) -> Number:
        _expect(bool(a.entries))
        return self._largest([sum(map(self._absolute, a.column(j)), ZERO) for j in range(a.columns)])

    def _root(self, x: Number) -> Number:
        y = self.unknown()
        self._define(compared(y, "ge"), compared(y * y - x, "eq"))
        return y

    def _sqrt(self, a: Matrix) -> Number:
        self._demand(compared(a.scalar, "ge"))
        return self._root(a.scalar)

    def _inverse(self, a: Matrix) -> Matrix:
        coefficients, adjugate = matrices.characteristic(a)
        determinant = coefficients[0] * (-1) ** a.rows
        _expect(not _is_identically_zero([determinant]))
        self._demand(compared(determinant, "ne"))
        return adjugate.times(ONE / determinant)

    def _rank(self, a: Matrix) -> Number:
        ranks = range(min(a.rows, a.columns) + 1)
        return self._by_cases((all_of((has_rank(a, r), denial(has_rank(a, r + 1)))), ONE * r) for r in ranks)

    def _pseudo_inverse(self, a: Matrix) -> Matrix:
        """Penrose's four equations have exactly one solution."""
        check_size(len(a.entries), _MOST_ORDER**2)
        is_symmetric = a.rows == a.columns and _is_identically_zero((a - a.T).entries)
        x = filled_from(iter(self.unknown, None), ["symmetric"] if is_symmetric else [], a.columns, a.rows)
        left, right = a @ x, x @ a
        self._define(*(vanishing(r.entries) for r in (left @ a - a, right @ x - x, left - left.T, right - right.T)))
        return x

    def _column_space(self, *parts: Matrix) -> Matrix:
        a = assembled(parts, [len(parts)])
        return a @ self._pseudo_inverse(a)

    def _kernel(self, a: Matrix) -> Matrix:
        return identity(a.columns) - self._column_space(a.T)

    def _descending(self, a: Matrix, eigenvalue: Callable[[Number], Number]) -> list[Number]:
        """Unknowns that give the eigenvalues of a symmetric matrix."""
        check_size(a.rows, _MOST_ORDER)
        values: list[Number] = [self.unknown() for _ in range(a.rows)]
        theirs = matrices.characteristic(diagonal_matrix(list(map(eigenvalue, values))))[0]
        self._define(vanishing((column(theirs) - column(matrices.characteristic(a)[0])).entries))
        self._define(*(compared(larger - smaller, "ge") for larger, smaller in pairwise(values)))
        return values

    def _eigenvalues(self, a: Matrix) -> list[Number]:
        _expect(_is_identically_zero((a - a.T).entries))
        return self._descending(a, lambda y: y)

    def _singular_values(self, a: Matrix) -> list[Number]:
        _expect(bool(a.entries))
        values = self._descending(a.T @ a if a.columns <= a.rows else a @ a.T, lambda y: y * y)
        self._define(compared(values[-1], "ge"))
        return values

    def _factor(self, a: Matrix, properties: tuple[str, ...]) -> Matrix:
        """An `L` of this type with `L L' = A`. Where there is none, the term has no meaning."""
        factor = filled_from(iter(self.unknown, None), properties, a.rows, a.rows)
        self._demand(vanishing((factor @ factor.T - a).entries))
        self._demand(all_of(having(factor, name) for name in properties))
        return factor

    def _cholesky(self, a: Matrix) -> Matrix:
        factor = self._factor(a, ("lower triangular",))
        self._demand(all_of(compared(x, "gt") for x in factor.diagonal()))
        return factor

    def _condition_number(self, a: Matrix) -> Number:
        values = self._singular_values(a)
        return values[0] * self._inverse(scalar(values[-1])).scalar


def _expect(condition: bool) -> None:
    if not condition:
        raise Unsure("it is no statement about polynomials")


def _is_identically_zero(numbers: list[Number]) -> bool:
    tower = Tower(numbers)
    return all(tower.form(x)[0].is_zero() for x in numbers)


_RULES: dict[str, Callable[..., Matrix | Number]] = {
    "div": lambda self, a, b: a * self._inverse(b).scalar,
    "inv": Formulator._inverse,
    "pinv": Formulator._pseudo_inverse,
    "sqrt": Formulator._sqrt,
    "abs": lambda self, a: self._absolute(a.scalar),
    "sign": Formulator._sign,
    "larger": lambda self, a, b: self._largest([a.scalar, b.scalar]),
    "smaller": lambda self, a, b: self._smallest([a.scalar, b.scalar]),
    "largest": lambda self, v: self._largest(v.entries),
    "norm": lambda self, a: self._root(dot(a.entries, a.entries)),
    "norm1": Formulator._largest_column_sum,
    "norm_inf": lambda self, a: self._largest_column_sum(a.T),
    "norm2": lambda self, a: self._singular_values(a)[0],
    "nuclear": lambda self, a: sum(self._singular_values(a), ZERO),
    "cond": Formulator._condition_number,
    "eigvals": lambda self, a: column(self._eigenvalues(a)),
    "sqrtm": lambda self, a: self._factor(a, ("psd",)),
    "chol": Formulator._cholesky,
    "rank": Formulator._rank,
    "dim": lambda _, space: matrices.trace(space),
    **dict.fromkeys(("range", "spanned"), Formulator._column_space),
    "null": Formulator._kernel,
    # Projectors are positive semidefinite, so nothing cancels in their sum.
    "subspace_sum": lambda self, v, w: self._column_space(v + w),
    "intersect": lambda self, v, w: self._kernel(identity(v.rows) * 2 - v - w),
}
