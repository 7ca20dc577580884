"""Whether a sentence has a solution: by linear algebra, or by Z3's decision procedure for real arithmetic (nlsat).

Only the answer that there is none is trusted. A solution is a mere proposal, which the evaluator checks.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from flint import fmpq, fmpq_poly

from symcheck.evaluate.deciding.sentences import Exists, Joined, Sentence, Sign, pieces, walk
from symcheck.evaluate.limits import BRISK, THOROUGH, Unsure, algebra, check_size, spend
from symcheck.evaluate.matrices import Matrix, column, null_space
from symcheck.evaluate.polynomials import Formulas, degree
from symcheck.evaluate.reals import ONE, ZERO, Number, Real, real_roots
from symcheck.evaluate.scalars import estimate, sign
from symcheck.evaluate.towers import Generator, Polynomial, Tower
from symcheck.work import UNITS_PER_SECOND, meter, uncounted


class _Limits(NamedTuple):
    """Of what Z3 is given. Its count of steps leaves out its work on long numbers and roots, so those are limited."""

    steps: int  # each takes up to a microsecond
    variables: int  # this limit and the next two do not hold for a linear sentence
    bits: int  # of a coefficient; a quarter of them with more variables than a brisk search allows
    beside_roots: int  # variables, if one is an irrational constant


_BRISK, _PATIENT, _THOROUGH = _Limits(100_000, 8, 8, 3), _Limits(300_000, 12, 8, 3), _Limits(500_000, 12, 32, 6)
_MOST_DEGREE, _MOST_TERMS = 8, 400
_SETUP_UNITS = 3000
_RUNAWAY_SECONDS = 2  # A rare question escapes all those limits. It must not get its worker killed.
_SYMBOLS = {(0,): "=", (-1, 1): "distinct", (-1,): "<", (-1, 0): "<=", (1,): ">", (0, 1): ">="}


def linear_solutions(sentence: Exists) -> list[list[Number]]:
    """Proposals that meet those of its conditions that are linear equations. There are none if these contradict."""
    numbers = [part.number for part in pieces(sentence.body) if isinstance(part, Sign) and part.allowed == {0}]
    quotients = map(Formulas(numbers, sentence.unknowns).quotient, numbers)
    equations = [found[0] for found in quotients if found and degree(found[0]) < 2]
    count = len(sentence.unknowns)
    monomials = [tuple(1 if j == k else 0 for j in range(count)) for k in range(count + 1)]  # the constant is last
    system = Matrix(len(equations), count + 1, [terms.get(key, ZERO) for terms in equations for key in monomials])
    basis = null_space(system)
    if (first := next((vector for vector in basis if sign(vector[-1])), None)) is None:
        return []
    offset = column(first) * (ONE / first[-1])
    steps = [column(vector) - offset * vector[-1] for vector in basis if vector is not first]
    generic = sum((step * (k * k + 1) for k, step in enumerate(steps)), offset)
    return [point.entries[:-1] for point in dict.fromkeys((offset, generic))]


class Script:
    """The sentence in SMT-LIB. An irrational constant becomes a variable that keeps to its equation and enclosure.

    That can only add solutions.
    """

    def __init__(self, sentence: Exists) -> None:
        parts = list(walk(sentence))
        unknowns = [x for part in parts if isinstance(part, Exists) for x in part.unknowns]
        self._tower = Tower([*unknowns, *(part.number for part in parts if isinstance(part, Sign))])
        self._slots = {generator.node: generator.slot for generator in self._tower.generators}
        self._polynomials: list[Polynomial] = []
        self._outer, self._unknowns, self._is_nested = sentence.unknowns, set(unknowns), False
        self._body = self._written(sentence.body)
        self.is_plainly_false = self._body == "false"

    def solution(self) -> list[Number] | None:
        """A proposal, or None if there certainly is no solution. Raises `Unsure` if the work allowed does not tell."""
        limits = _BRISK if algebra.get() <= BRISK else _PATIENT if algebra.get() < THOROUGH else _THOROUGH
        answer = _ask(self._text(limits), self._is_nested, limits.steps)
        meter.clock_stops += answer.has_run_away
        spend(answer.work)
        if answer.verdict == "unknown":
            raise Unsure("the decision procedure gave up")
        return None if answer.verdict == "unsat" else [answer.values.get(self._name(x), ZERO) for x in self._outer]

    def _name(self, node: Real) -> str:
        return f"x{self._slots[node]}"

    def _text(self, limits: _Limits) -> str:
        involved = {g.slot: g for polynomial in self._polynomials for g in self._tower.involved(polynomial)}
        constants = [generator for generator in involved.values() if generator.node not in self._unknowns]
        facts = [fact for generator in constants for fact in self._facts(generator)]
        if (highest := max((p.total_degree() for p in self._polynomials), default=0)) > 1:
            check_size(highest, _MOST_DEGREE)
            check_size(sum(map(len, self._polynomials)), _MOST_TERMS)
            check_size(len(involved), limits.beside_roots if constants else limits.variables)
            if len(involved) > 2:
                bits = max(c.bit_length() for p in self._polynomials for c in p.coeffs())
                check_size(bits, limits.bits if len(involved) <= _BRISK.variables else limits.bits // 4)
                check_size(max((generator.degree for generator in constants), default=0), 2)
        names = map(self._name, [*(generator.node for generator in reversed(constants)), *self._outer])
        declarations = "".join(f"(declare-const {name} Real)" for name in names)
        return declarations + "".join(f"(assert {fact})" for fact in (*facts, self._body))

    def _facts(self, constant: Generator) -> Iterator[str]:
        if constant.relation is not None:
            yield f"(= {self._polynomial(constant.relation)} 0.0)"
        if not (ball := self._tower.balls()[constant.slot] * 2**20).is_finite():
            raise Unsure("a number is not known to be a constant")
        low, high = ball.lower().floor().fmpq() - 1, ball.upper().ceil().fmpq() + 1
        yield f"(<= {_numeral(low)} (* {_numeral(2**20)} {self._name(constant.node)}) {_numeral(high)})"

    def _written(self, sentence: Sentence) -> str:
        spend(2)
        match sentence:
            case Sign(number, allowed):
                top, bottom = self._tower.form(number)
                signed = top if (1 in allowed) == (-1 in allowed) else top * bottom
                if not signed.is_constant():
                    return f"({_SYMBOLS[tuple(sorted(allowed))]} {self._polynomial(signed)} 0.0)"
                return self._written(sign(fmpq(0 if signed.is_zero() else signed.leading_coefficient())) in allowed)
            case Joined(needs_all, parts):
                neutral, deciding = ("true", "false") if needs_all else ("false", "true")
                texts = [text for text in dict.fromkeys(map(self._written, parts)) if text != neutral]
                if deciding in texts or not texts:
                    return deciding if texts else neutral
                return f"({'and' if needs_all else 'or'} {' '.join(texts)})"
            case Exists(unknowns, body, is_denied):
                if (text := self._written(body)) in ("true", "false"):
                    return self._written((text == "true") != is_denied)
                if unknowns:
                    self._is_nested = True
                    text = f"(exists ({' '.join(f'({self._name(x)} Real)' for x in unknowns)}) {text})"
                return f"(not {text})" if is_denied else text
        return "true" if sentence else "false"

    def _polynomial(self, polynomial: Polynomial) -> str:
        spend(3 * len(polynomial))
        polynomial = polynomial / polynomial.content()
        self._polynomials.append(polynomial)
        products = (
            " ".join([_numeral(factor), *(f"x{slot}" for slot, power in enumerate(powers) for _ in range(power))])
            for powers, factor in polynomial.terms()
        )
        return f"(+ {' '.join(f'(* {product})' for product in products)})"


def _numeral(whole: Any) -> str:
    return f"{whole}.0" if whole >= 0 else f"(- {-whole}.0)"


class _Answer(NamedTuple):
    verdict: str  # "sat", "unsat" or "unknown"
    values: dict[str, Number]
    work: int
    has_run_away: bool


@lru_cache(maxsize=1024)
@uncounted()
def _ask(script: str, is_nested: bool, steps: int) -> _Answer:
    """Each question has a context of its own, so that no answer depends on earlier ones."""
    import z3

    solver = z3.Then("simplify", "nlqsat" if is_nested else "qfnra-nlsat", ctx=z3.Context()).solver()
    solver.set(rlimit=steps, timeout=1000 * _RUNAWAY_SECONDS, ctrl_c=False)  # Z3 would swallow an interrupt
    solver.from_string(script)
    verdict = str(solver.check())
    model = solver.model() if verdict == "sat" else ()
    values = {variable.name(): _number(model[variable]) for variable in model}
    taken = min(steps, solver.statistics().get_key_value("rlimit count"))
    has_run_away = verdict == "unknown" and taken < steps and solver.reason_unknown() in ("timeout", "canceled")
    work = _RUNAWAY_SECONDS * UNITS_PER_SECOND if has_run_away else _SETUP_UNITS + taken // 2
    return _Answer(verdict, values, work, has_run_away)


def _number(value: Any) -> Number:
    import z3

    if z3.is_rational_value(value):
        return fmpq(value.as_string())
    if not z3.is_algebraic_value(value):
        return ZERO
    near, roots = _number(value.approx(30)), real_roots(fmpq_poly(list(map(_number, value.poly()))))
    return min(roots, key=lambda root: abs(estimate(root - near)))
