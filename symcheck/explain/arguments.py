"""The plan of an argument for each kind of statement."""

from collections.abc import Callable, Iterator, Sequence

from symcheck.explain import signs
from symcheck.explain.chains import Chains
from symcheck.explain.grounds import justified
from symcheck.explain.products import (
    exponent,
    factorised,
    inverted,
    length,
    on_sums,
    product_of,
    shown,
    summands,
    tidy,
    total,
    unbracketed,
)
from symcheck.explain.setting import Line, Setting
from symcheck.kernel.definitions import meaning
from symcheck.kernel.proofs import gap
from symcheck.terms.logic import ascending_sides, conjuncts
from symcheck.terms.shapes import ORDERS
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, substitute, var

_BY_EQUATIONS = ("symmetric", "skew", "idempotent", "projection", "unit", "orthonormal", "orthogonal")


class Arguments:
    """Each method gives steps that establish the statement, or None."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.chains = setting, Chains(setting)

    def steps(self, statement: Term) -> list[Line] | None:
        plans = {"eq": self._equation, "is": self._property, "in": self._optimal_point, "same_set": self._same_optima}
        plan = self._inequality if statement.op in ORDERS else plans.get(statement.op)
        if plan and (lines := plan(statement)) is not None:
            return lines
        line = justified(self.setting, statement)
        return [line] if line and line.reasons else None

    def _concluded(self, lines: list[Line] | None, statement: Term, reason: str) -> list[Line] | None:
        last = justified(self.setting, statement) if lines else None
        return [*lines, last._replace(reasons=(reason,))] if lines and last else None

    def _equation(self, statement: Term) -> list[Line] | None:
        left, right = statement.args
        for best, value in ((left, right), (right, left)):
            while best.op == "def":
                best = best.args[0]
            if best.op in ("max", "min"):
                return self._optimal_value(statement, best, value)
        direct = self.chains.full(left, right, may_split=statement is self.setting.link.statement)
        # "Inverse of a product" is no proof of that very law.
        if direct is not None and not (len(direct) == 1 and direct[0].reasons[0].startswith("inverse")):
            return direct
        return (
            self._without_inverses(statement)
            or direct
            or self._by_squares(statement)
            or self.chains.partial(left, right)
        )

    def _by_squares(self, statement: Term) -> list[Line] | None:
        if not any(map(_root, statement.args)) or any(
            signs.why(self.setting, side, {}) is None for side in statement.args
        ):
            return None
        left, right = _squared(statement).args
        return self._concluded(self.chains.full(left, right), statement, "take square roots")

    def _without_inverses(self, statement: Term) -> list[Line] | None:
        """`inv(M) B = C inv(N)` follows from `M C = B N`."""
        for sides in (statement.args, statement.args[::-1]):
            first, second = map(product_of, sides)
            if not first.word or not (m := inverted(first.word[0])):
                continue
            n = inverted(second.word[-1]) if second.word and first.word[1:] else None
            rest = first._replace(word=first.word[1:]).term
            left, right = (m * second._replace(word=second.word[:-1]).term, rest * n) if n else (m * sides[1], rest)
            reason = "multiply by the two inverses" if n else "multiply by the inverse"
            if lines := self._concluded(self.chains.full(left, tidy(right)), statement, reason):
                return lines
        return None

    def _property(self, statement: Term) -> list[Line] | None:
        a, name = statement.args[0], statement.property_name
        if name == "psd":
            for route in self.chains.routes(a):
                if reasons := signs.why(self.setting, unbracketed(route.end), {}):
                    return [
                        *(self.chains.full(a, unbracketed(route.end)) or []),
                        Line(statement, reasons),
                    ]
        if name not in _BY_EQUATIONS:
            return None
        lines: list[Line] = []
        for part in conjuncts(meaning(statement) or statement):
            equation = meaning(part) or part
            if (found := self.chains.between(*equation.args)) is None:
                return None
            lines += found
        return lines

    def _inequality(self, statement: Term) -> list[Line] | None:
        """The difference of the sides, or of their squares, is written as something that is plainly nonnegative."""
        if (lines := self._difference(statement)) or all(_root(side) is None for side in statement.args):
            return lines
        return self._concluded(self._difference(_squared(statement)), statement, "take square roots")

    def _difference(self, statement: Term) -> list[Line] | None:
        low, high = ascending_sides(statement)
        difference = high - low if summands(low) else high
        relation = "gt" if statement.op in ("lt", "gt") else "ge"
        ends = []
        for rest, reasons in (*self._certified(statement, difference), *self._pythagoras(high, low)):
            sign = justified(self.setting, Term(relation, rest, number(0)))
            if sign and self.setting.holds(sign):
                ends.append(sign._replace(reasons=reasons))
        for connect in (self.chains.full, self.chains.partial):
            found = [[*lines, end] for end in ends if (lines := connect(difference, end.statement.args[0])) is not None]
            if found:
                return min(
                    found, key=lambda lines: sum(length(line.statement) + 8 * len(line.reasons) for line in lines)
                )
        return None

    def _pythagoras(self, high: Term, low: Term) -> Iterator[tuple[Term, tuple[str, ...]]]:
        """Where the cross term vanishes, a difference of two squares is the square of the difference."""
        if square := _square_of_difference(high, low, lambda term: factorised(self._shortest(term))):
            rest = on_sums(self._shortest(square), lambda parts: sorted(parts, key=lambda part: part.coefficient < 0))
            is_equal = self.setting.proof(Term("eq", high - low, rest))
            if is_equal and (reasons := signs.why(self.setting, rest, {})):
                yield rest, reasons

    def _shortest(self, term: Term) -> Term:
        return min((unbracketed(route.end) for route in self.chains.routes(term)), key=length)

    def _certified(self, statement: Term, difference: Term) -> Iterator[tuple[Term, tuple[str, ...]]]:
        """The nonnegative terms that the proof equates with the difference, and why they are so."""
        line = justified(self.setting, statement)
        proof = self.setting.proof(statement, line.citations) if line else None
        key = self.chains.moves.likenesses[-1].key
        for step in reversed(proof.steps if proof else ()):
            found = gap(step.conclusion) if step.rule == "algebra" else None
            if not (proof and found and found[0]) or self.setting.value(found[1]) != self.setting.value(difference):
                continue
            rest, known = signs.certified(self.setting, proof, step)
            if rest in known and (key(rest) == key(difference) or any(map(_root, statement.args))):
                continue
            if not summands(rest) or length(rest) > 2 * length(difference) + 30:
                continue
            forms = [
                form
                for route in self.chains.routes(rest)
                for end in [unbracketed(route.end)]
                for form in (factorised(end), end)
            ]
            for form in sorted(forms, key=length):
                if self.setting.is_readable(form) and (reasons := signs.why(self.setting, form, known)):
                    yield form, reasons
                    break

    def _variables(self, best: Term) -> list[Symbol] | None:
        """The declared twins of an optimum's variables, which stand for any feasible point."""
        declared = {
            (symbol.name, symbol.shape): symbol for symbol in self.setting.claim.symbols if not symbol.is_family
        }
        twins = [declared[key] for symbol in best.bound if (key := (symbol.name, symbol.shape)) in declared]
        return twins if len(twins) == len(best.bound) else None

    def _objective(self, best: Term) -> Term | None:
        twins = self._variables(best)
        return substitute(best.args[0], dict(zip(best.bound, map(var, twins), strict=True))) if twins else None

    def _optimum(self, best: Term, points: Sequence[Term], value: Term | None) -> list[Line] | None:
        """The objective is simplified once, then bounded, and then taken at the points."""
        twins, written = self._variables(best), self._objective(best)
        if not twins or not written or [point.shape for point in points] != [twin.shape for twin in twins]:
            return None
        anywhere = min(
            (unbracketed(route.end) for route in self.chains.routes(written)), key=lambda term: _effort(term, twins)
        )
        opening = (
            self.chains.full(written, anywhere) if 4 * _effort(anywhere, twins) <= 3 * _effort(written, twins) else None
        )
        anywhere = anywhere if opening else written
        there = _opened(substitute(anywhere, dict(zip(twins, points, strict=True))), anywhere)
        if not self.setting.is_readable(there):
            return None
        relation = "le" if best.op.endswith("max") else "ge"
        shortest = self._shortest(there)
        is_much_shorter = not value and 2 * length(shortest) <= length(there)
        for bound in [shortest, there] if is_much_shorter else [value or there]:
            lines = self.steps(Term(relation, anywhere, bound))
            if lines and (reached := self.chains.between(there, bound)) is not None:
                return [*(opening or []), *lines, *reached]
        return None

    def _optimal_point(self, statement: Term) -> list[Line] | None:
        lines = self._optimum(statement.args[0], statement.args[1:], None)
        return self._concluded(lines, statement, "so no other point does better")

    def _optimal_value(self, statement: Term, best: Term, value: Term) -> list[Line] | None:
        steps = self.setting.certificate.steps
        for step in steps:
            if step.rule == "optimum":
                points = [self.setting.named(point) for point in steps[step.premises[0]].conclusion.args[1:]]
                if lines := self._optimum(best, points, value):
                    return self._concluded(lines, statement, "so the bound is attained")
        return None

    def _same_optima(self, statement: Term) -> list[Line] | None:
        """One objective is a constant plus a multiple of the other."""
        f, g = map(self._objective, statement.args)
        if not f or not g:
            return None
        if length(f.args[0] if f.op == "def" else f) > length(g.args[0] if g.op == "def" else g):
            f, g = g, f
        names = {symbol.name for symbol in statement.args[0].bound}
        sign = 1 if statement.args[0].op == statement.args[1].op else -1
        sizes = [var(symbol) for symbol in self.setting.claim.symbols if symbol.kind == "dimension"]
        lines = []
        for route in self.chains.routes(g):
            end = unbracketed(route.end)
            constant = [part for part in summands(end) if all(symbol.name not in names for symbol in part.term.free)]
            for multiple in (f, *(size * f for size in sizes), *(f / size for size in sizes)):
                line = total([*constant, product_of(multiple).scaled(sign)], SCALAR)
                if self.setting.value(line) == self.setting.value(end):
                    lines.append((route.cost + length(line) / 4, line))
        if not lines:
            return None
        line = min(lines, key=lambda found: found[0])[1]
        reason = "only the last term varies" if summands(line)[1:] else "a positive factor moves no optimum"
        return self._concluded(self.chains.between(g, line), statement, reason)


def _square_of_difference(high: Term, low: Term, simplest: Callable[[Term], Term]) -> Term | None:
    while "def" in (high.op, low.op):
        high, low = (side.args[0] if side.op == "def" else side for side in (high, low))
    if high.op != low.op or high.op not in ("div", "sum", "pow", "E") or high.args[1:] != low.args[1:]:
        return None
    a, b = high.args[0], low.args[0]
    if exponent(high) == 2:
        inner = (
            Term("norm", simplest(a.args[0] - b.args[0]))
            if a.op == b.op == "norm" and a.args[0].shape == b.args[0].shape
            else None
        )
        return high.with_args((inner or simplest(a - b), high.args[1]))
    if high.op == "sum":
        b = substitute(b, {low.bound[0]: var(high.bound[0])})
    inner = _square_of_difference(a, b, simplest)
    return inner and high.with_args((inner, *high.args[1:]))


def _effort(term: Term, variables: Sequence[Symbol]) -> int:
    """Its length, with the definitions that hide a variable written out."""
    hiding = (node for node in shown(term) if node.op == "def" and not node.free.isdisjoint(variables))
    return length(term) + sum(_effort(node.args[0], variables) for node in hiding)


def _squared(relation: Term) -> Term:
    return relation.with_args(tidy(Term("pow", side, number(2))) for side in relation.args)


def _root(side: Term) -> Term | None:
    return next(
        (
            scalar
            for scalar in product_of(side).scalars
            if side.shape == SCALAR
            and scalar.op in ("norm", "sqrt", "abs")
            and product_of(side).scalars.count(scalar) == 1
        ),
        None,
    )


def _opened(term: Term, like: Term) -> Term:
    """Without the names of definitions whose bodies now speak of another point."""
    if term is like:
        return term
    if term.op == "def" and like.op == "def":
        return _opened(term.args[0], like.args[0])
    if term.op != like.op or len(term.args) != len(like.args) or like.op == "var":
        return term
    return term.with_args(map(_opened, term.args, like.args))
