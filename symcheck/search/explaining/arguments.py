"""The plan of an argument for each kind of statement."""

from symcheck.kernel.conditions import prepared
from symcheck.kernel.definitions import meaning
from symcheck.kernel.normal_form import conjuncts
from symcheck.kernel.proofs import gap
from symcheck.search.explaining import signs
from symcheck.search.explaining.chains import Chains, justified
from symcheck.search.explaining.products import inverted, length, product_of, summands, tidy, total
from symcheck.search.explaining.setting import Line, Setting
from symcheck.terms.shapes import ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number, substitute, var, zeros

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
        direct = self.chains.full(left, right)
        # "Inverse of a product" is no proof of that very law.
        if direct is not None and not (len(direct) == 1 and direct[0].reasons[0].startswith("inverse")):
            return direct
        return self._without_inverses(statement) or direct or self.chains.partial(left, right)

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
        a, name = statement.args[0], statement.data
        if name == "psd":
            for route in self.chains.routes(a):
                if reasons := signs.why(self.setting, route.terms[-1], {}):
                    return [
                        *(self.chains.full(a, route.terms[-1]) or []),
                        Line(Term("is", route.terms[-1], data=name), reasons),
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
        squares = statement.with_args(tidy(Term("pow", side, number(2))) for side in statement.args)
        return self._concluded(self._difference(squares), statement, "take square roots")

    def _difference(self, statement: Term) -> list[Line] | None:
        line = justified(self.setting, statement)
        proof = line and self.setting.proof(statement, line.citations)
        if not line or not proof:
            return None
        low, high = statement.args[:: 1 if statement.op in ("le", "lt") else -1]
        difference = high - low if summands(low) else high
        wanted = self.setting.value(prepared(difference))
        for step in reversed(proof.steps):
            found = gap(step.conclusion) if step.rule == "algebra" else None
            if not found or not found[0] or self.setting.value(found[1]) != wanted:
                continue
            rest, known = signs.certified(self.setting, proof, step)
            likeness = self.chains.moves.likenesses[-1]
            if not self.setting.is_readable(rest) or length(rest) > 2 * length(difference) + 20:
                continue
            reasons = signs.why(self.setting, rest, known)
            if not reasons or (
                rest in known and (likeness.key(rest) == likeness.key(difference) or any(map(_root, statement.args)))
            ):
                continue
            sign = justified(self.setting, Term("gt" if statement.op in ("lt", "gt") else "ge", rest, zeros(SCALAR)))
            if sign and self.setting.holds(sign) and (lines := self.chains.between(difference, rest)) is not None:
                return [*lines, sign._replace(reasons=reasons)]
        return None

    def _objective(self, best: Term) -> Term | None:
        """As a function of the declared variables, which stand for any feasible point."""
        declared = {
            (symbol.name, symbol.shape): var(symbol) for symbol in self.setting.claim.symbols if not symbol.is_family
        }
        if any((symbol.name, symbol.shape) not in declared for symbol in best.data):
            return None
        return substitute(best.args[0], {symbol: declared[symbol.name, symbol.shape] for symbol in best.data})

    def _optimal_point(self, statement: Term) -> list[Line] | None:
        best, *points = statement.args
        if not (anywhere := self._objective(best)):
            return None
        there = _opened(substitute(best.args[0], dict(zip(best.data, points, strict=True))), anywhere)
        value = min((route.terms[-1] for route in self.chains.routes(there)), key=length)
        relation = "le" if best.op == "argmax" else "ge"
        lines = None
        if 2 * length(value) <= length(there) and (bound := self.steps(Term(relation, anywhere, value))):
            lines = (reached := self.chains.between(there, value)) and bound + reached
        return self._concluded(
            lines or self.steps(Term(relation, anywhere, there)), statement, "so no other point does better"
        )

    def _optimal_value(self, statement: Term, best: Term, value: Term) -> list[Line] | None:
        anywhere, steps = self._objective(best), self.setting.certificate.steps
        for step in steps:
            if anywhere and step.rule == "optimum":
                points = [self.setting.named(point) for point in steps[step.premises[0]].conclusion.args[1:]]
                if [point.shape for point in points] != [symbol.shape for symbol in best.data]:
                    continue
                there = _opened(substitute(best.args[0], dict(zip(best.data, points, strict=True))), anywhere)
                bound = self.setting.is_readable(there) and self.steps(
                    Term("le" if best.op == "max" else "ge", anywhere, value)
                )
                if bound and (reached := self.chains.between(there, value)):
                    return self._concluded(bound + reached, statement, "so the bound is attained")
        return None

    def _same_optima(self, statement: Term) -> list[Line] | None:
        """One objective is a constant plus a multiple of the other."""
        f, g = map(self._objective, statement.args)
        if not f or not g:
            return None
        if length(f.args[0] if f.op == "def" else f) > length(g.args[0] if g.op == "def" else g):
            f, g = g, f
        names = {symbol.name for symbol in statement.args[0].data}
        sign = 1 if statement.args[0].op == statement.args[1].op else -1
        sizes = [var(symbol) for symbol in self.setting.claim.symbols if symbol.kind == "dimension"]
        for multiple in (f, *(size * f for size in sizes), *(f / size for size in sizes)):
            for route in self.chains.routes(g):
                parts = summands(route.terms[-1])
                constant = [part for part in parts if all(symbol.name not in names for symbol in part.term.free)]
                line = total([*constant, product_of(multiple).scaled(sign)], SCALAR)
                if self.setting.value(line) == self.setting.value(route.terms[-1]):
                    reason = "the first term is constant" if constant else "a positive factor moves no optimum"
                    return self._concluded(self.chains.between(g, line), statement, reason)
        return None


def _root(side: Term) -> Term | None:
    return next(
        (
            scalar
            for scalar in product_of(side).scalars
            if scalar.op in ("norm", "sqrt", "abs") and product_of(side).scalars.count(scalar) == 1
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
