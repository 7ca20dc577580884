"""The edits of a term that count as evidence of a slip: those that no unstated hypothesis is likely to account for.

A page may know that a term is 0, that a factor is 1 or that two names are equal. But it would then not go on to write
that name. So only a name that the step keeps may be added, dropped or put for another.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from symcheck.checking.results import Repair
from symcheck.checking.slips import SLIPS, Slip, dimensions_in, is_square, rewritten
from symcheck.referee.expressions import letters, make, walk
from symcheck.referee.forms import is_optimum
from symcheck.referee.samples import Sample
from symcheck.referee.steps import Step
from symcheck.referee.trials import Trial
from symcheck.terms.arithmetic import factors_of, multiplied, negated
from symcheck.terms.claims import links
from symcheck.terms.shapes import DERIVATIVES, ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var
from symcheck.work import is_used_up, meter

_EDITING_UNITS, _EDIT_UNITS = 600_000, 200  # of work: for all the edits of a step, and for making one
_SHARED = 4  # operations and names: a part of this size that stands on both sides was copied, so is left alone
_LARGEST_DENOMINATOR = 12
_AS_IN_CLAIMS = (
    "mend a constant",
    "change the order of the factors",
    "move the transpose",
    "invert",
    "use the other divisor",
    "add a factor",
)
Put = Callable[[Term], Term]  # gives the whole, with this in the place of one part


class Mender:
    """Serves one reading of a step that fails."""

    def __init__(self, step: Step, trial: Trial) -> None:
        self.step, self.goal, self.point = step, trial.goal, trial.point
        wrong = [link for link in links(self.goal) if not self.point.holds(link)]
        self.equation = _core(wrong[0]) if wrong else self.goal
        self.known = frozenset[Symbol]().union(*(fact.free for fact in self.point.facts))
        left, right = self.equation.args[0], self.equation.args[-1]
        later = self.equation if step.offer == "row" or (step.offer == "restatement" and left.args[1:]) else right
        written = letters(step.relation.left) if step.row else frozenset()  # perhaps inside an unknown
        hidden = [var(symbol) for symbol in sorted(self.known) if symbol.name in written and not symbol.is_family]
        self.later = later.free
        before = [_core(fact) for fact in self.point.facts if _core(fact).args[0] is left and _core(fact).args[-1].free]
        expected = left.free.union(*(fact.free for fact in before)) if step.offer != "row" else frozenset()
        above = letters(make("list", *step.row.relation.sides)) if step.row else frozenset()
        is_comparable = step.offer in ("link", "row") or before
        self.sudden = {symbol for symbol in later.free - expected if is_comparable and symbol.name not in above}
        parts = [part for whole in (self.equation, *self.point.facts) for part in whole.walk()]
        self.names = [part for part in dict.fromkeys(parts) if part.op in ("var", "member") and part.size is None]
        self.names += [part for part in dimensions_in(self.equation) if part in later.walk()]
        self.kept = [part for part in (*later.walk(), *hidden) if _is_plain_number(part, self.equation)]

    def repairs(self) -> Iterator[Repair]:
        """Those that hold at the point, the likeliest first."""
        limit, turned = meter.spent + _EDITING_UNITS, []
        if self.equation.op != "eq":
            return
        places = list(_places(self.goal, lambda term: term, self.equation, _copied(self.equation)))
        if any(self.point.holds(put(part.args[0])) for part, put in places if _may_vanish(part)):
            return
        for change, edited in self._edits(places):
            meter.spent += _EDIT_UNITS
            if meter.spent > limit or is_used_up():
                break
            if edited.free <= self.goal.free | self.known:
                if self.point.holds(edited):
                    yield Repair(change, _without_ones(edited))
                elif self.step.offer == "link" and self.point.holds(edited, sign=-1) and _core(edited).op == "eq":
                    left, right = _core(edited).args
                    opposite = {_core(edited): Term("eq", left, negated(right))}
                    turned.append(Repair(f"{change}, and change a sign", rewritten(edited, opposite.get)))
        yield from turned

    def _edits(self, places: list[tuple[Term, Put]]) -> Iterator[tuple[str, Term]]:
        counts = Counter(part for part, _ in places)
        slips = self._slips(counts)
        for change, slip in slips:
            for part, put in places:
                with suppress(ShapeError):
                    for meant in slip(part, self.equation):
                        yield from _tried(change, put, meant)
        if len(slips) > 2 and self.step.offer in ("link", "identity"):
            yield from (("mend a number", edited) for part, put in places for edited in self._solved(part, put))
        sides = [(side, put) for side, put in places if side in self.equation.args]
        for change, slip in slips:
            for part in (part for part, count in counts.items() if count > 1 and part.op != "num"):
                with suppress(ShapeError):
                    for meant in slip(part, self.equation):
                        for side, put in sides:
                            yield from _tried(f"{change} throughout", put, rewritten(side, {part: meant}.get))

    def _slips(self, counts: Counter[Term]) -> list[tuple[str, Slip]]:
        signs = ("change a sign", SLIPS["change a sign"])
        if any(is_optimum(part) for part in walk(self.step.relation.right)):  # another objective may have the same best
            return [signs]
        if self.step.offer == "echo":  # it may be a new example, or the same up to a constant
            has_matrices = any(part.shape != SCALAR for part in counts)
            forms: list[tuple[str, Slip]] = [("transpose", _transpose), ("invert", _inverse), ("mend an index", _index)]
            return [*forms, ("change a sign", _inner_sign)] if has_matrices else forms[2:]
        names: list[tuple[str, Slip]] = [("mend a name", self._name), ("drop a factor", self._extra)]
        left, right = (side.free for side in self.equation.args)
        can_vanish = not self.equation.ops.isdisjoint(DERIVATIVES)
        alone = [part for part, count in counts.items() if count == 1 and part.op == "var" and not can_vanish]
        if any(part.symbol in left ^ right and part.symbol not in self.known and part.size is None for part in alone):
            return names  # no other edit can be rid of a name that stands only once
        slips = [signs, *((change, SLIPS[change]) for change in _AS_IN_CLAIMS)]
        slips += [
            ("transpose", _transpose),
            ("invert", _inverse),
            ("mend the range", _range),
            ("mend a power or root", _power),
            ("mend an index", _index),
        ]
        slips += [("add a factor", _small_factor), ("mend an operation", _operation), *names]
        return [*slips, ("add a factor", self._factor), ("mend a term", self._term)]

    def _name(self, term: Term, statement: Term) -> Iterator[Term]:
        if term.op not in ("var", "member") or term.size is not None and term not in self.kept:
            return
        own = term.symbol.name
        if own in self.step.strays:
            yield from dimensions_in(statement)
        for other in self.names:
            if (
                other.shape != term.shape
                or other in (term, *statement.args)
                or own.removesuffix("bar") == other.symbol.name
            ):
                continue
            comes_back = other.symbol.name in self.step.ahead and own not in self.step.ahead
            is_sudden = term.symbol in self.sudden and "(" not in own and (comes_back or other.symbol in self.later)
            if own in self.step.strays or is_sudden or (term in self.kept and other in self.kept):
                yield other

    def _extra(self, term: Term, statement: Term) -> Iterator[Term]:
        if self.step.offer != "link":
            return
        if term.op == "div" and term.args[1] in self.kept:
            yield term.args[0]
        if term.op == "mul":
            parts = factors_of(term)
            yield from (multiplied(parts[:at] + parts[at + 1 :]) for at, part in enumerate(parts) if part in self.kept)

    def _factor(self, term: Term, statement: Term) -> Iterator[Term]:
        for position in _positions_of_terms(term):
            for factor in self.kept:
                for meant in (factor * term.args[position], term.args[position] / factor):
                    yield term.with_args((*term.args[:position], meant, *term.args[position + 1 :]))
        if term in statement.args:
            yield from (meant for factor in self.kept for meant in (factor * term, term / factor))

    def _term(self, term: Term, statement: Term) -> Iterator[Term]:
        if term.op in ("add", "sub") and term.shape == SCALAR:
            yield from (meant for name in self.kept for meant in (term + name, term - name))
            yield from [term.args[0]] if term.args[1] in self.kept and term.args[1].free <= term.args[0].free else []

    def _solved(self, term: Term, put: Put) -> Iterator[Term]:
        """The number with which the equation would hold, if it is too much of a coincidence that there is one."""
        is_telling = self.equation.args[0].shape != SCALAR or (self.goal.free and not self.point.facts)
        if term.op == "num" and is_telling:
            with suppress(ShapeError):
                step = self.point.root(self.goal, put(number(int(term.digits) + 1)))
                value = Fraction(int(term.digits) + step).limit_denominator(_LARGEST_DENOMINATOR)
                yield put(number(value))


def _is_plain_number(term: Term, equation: Term) -> bool:
    """A name or the value of a function, but nothing that is often 0 or 1, or that changes within a sum."""
    if term.op not in ("var", "member") or term.shape != SCALAR or term.is_random or term.symbol.kind == "integer":
        return False
    is_summed = any(index.kind == "integer" for index in term.free - equation.free)
    return not is_summed and not term.symbol.name.startswith(("{", "d(", "p(", "P(", "Pr(", "one", "delta_"))


def _may_vanish(total: Term) -> bool:
    """Whether the page may know that the last term of a sum is 0."""
    return total.op in ("add", "sub") and not total.args[1].ops.isdisjoint(("E", "Cov", "sum", "transpose"))


def _without_ones(term: Term) -> Term:
    args = [_without_ones(arg) for arg in term.args]
    if term.op == "mul" and number(1) in args:
        return args[1] if args[0] is number(1) else args[0]
    return term.with_args(args)


def _core(statement: Term) -> Term:
    return _core(statement.args[0]) if statement.op == "forall" else statement


def _copied(equation: Term) -> set[Term]:
    left, right = (set(side.walk()) for side in equation.args)
    return {part for part in left & right if len(list(part.walk())) >= _SHARED}


def _places(term: Term, put: Put, equation: Term, copied: set[Term]) -> Iterator[tuple[Term, Put]]:
    """Each part of the equation in a statement, the right side first. Sizes, limits and variables are left out."""
    if not term.is_statement:
        yield term, put
    is_closed = term in copied or term.op in ("identity", "zeros", "ones", *ORDERS)
    if is_closed or (term.op == "eq" and term is not equation):
        return
    positions = range(1 if term.op in ("forall", "sum", "prod", *DERIVATIVES) else len(term.args))
    for position in reversed(positions) if term.is_statement else positions:

        def put_inside(part: Term, position: int = position) -> Term:
            return put(term.with_args((*term.args[:position], part, *term.args[position + 1 :])))

        yield from _places(term.args[position], put_inside, equation, copied)


def _tried(change: str, put: Put, meant: Term) -> Iterator[tuple[str, Term]]:
    with suppress(ShapeError):
        yield change, put(meant)


def _index(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("member", "part"):
        used = {arg for part in statement.walk() if part.op in ("member", "part", "sum") for arg in part.args[1:]}
        used |= {part.args[0] for part in statement.walk() if part.op == "member"}
        others = sorted((index for index in used if index.op == "var"), key=lambda index: index.symbol)
        for position in range(1 if term.op == "part" else 0, len(term.args)):
            if (index := term.args[position]).size is not None:
                near = [integer(index.size + step) for step in (1, -1)]
                yield from (
                    term.with_args((*term.args[:position], i, *term.args[position + 1 :])) for i in others + near
                )
    free = sorted(symbol for symbol in term.free if symbol.kind == "integer")
    if len(free) == 2:
        yield substitute(term, {free[0]: var(free[1]), free[1]: var(free[0])})


def _transpose(term: Term, statement: Term) -> Iterator[Term]:
    """Not of a square product, which the page may know to be symmetric."""
    if (
        not is_square(term)
        or term.op in ("var", "member")
        or term.args[0].op in ("var", "member")
        and not term.args[1:]
    ):
        yield from SLIPS["transpose"](term, statement)


def _inverse(term: Term, statement: Term) -> Iterator[Term]:
    if is_square(term) and term.op in ("mul", "add", "sub", "transpose", "var", "member"):
        yield Term("pow", term, number(-1))
    elif is_square(term) and term.op == "pow" and term.args[1] is number(-1):
        yield term.args[0]


def _inner_sign(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub"):
        yield Term("sub" if term.op == "add" else "add", *term.args)


def _range(term: Term, statement: Term) -> Iterator[Term]:
    """Off by one. Where a range ends at another name, the page may know that the further terms are 0."""
    if term.op in ("sum", "prod") and (first := term.args[1].size) and (last := term.args[2].size):
        for ends in ((first + 1, last), (first - 1, last), (first, last - 1), (first, last + 1)):
            yield term.with_args((term.args[0], *map(integer, ends)))


def _power(term: Term, statement: Term) -> Iterator[Term]:
    """Not of a matrix, which may be idempotent."""
    if term.shape == SCALAR:
        yield from SLIPS["mend a power or root"](term, statement)


def _operation(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub") and term.shape == SCALAR:
        yield Term("pow", term, number(2))
    if term.op == "add" and term.shape == SCALAR:
        first, last = term.args
        yield first.with_args((first.args[0], first.args[1] * last)) if first.op in ("add", "sub") else first * last
    if term.op in ("log", "exp"):
        yield term.args[0]
    if term.op == "exp":
        yield term.with_args([-term.args[0]])
    if term.op == "neg" and term.args[0].op == "exp":
        yield term.args[0].with_args([-term.args[0].args[0]])


def _positions_of_terms(term: Term) -> range:
    return range(len(term.args) if term.op in ("add", "sub", "block", "exp") else 0)


def _small_factor(term: Term, statement: Term) -> Iterator[Term]:
    """Also deep inside a formula, and with a sign."""
    for position in _positions_of_terms(term):
        for meant in (number(2) * term.args[position], term.args[position] / number(2)):
            yield term.with_args((*term.args[:position], meant, *term.args[position + 1 :]))
    if term in statement.args:
        yield from (-(number(2) * term), -(term / number(2)))


def cancelling(statement: Term, point: Sample) -> int:
    """How many pairs of terms in its sums cancel each other."""
    ranges = [part for part in statement.walk() if part.op in ("forall", "sum", "prod")]
    count = 0
    for total in (part for part in statement.walk() if part.op in ("add", "sub")):
        *others, last = _signed_terms(total)
        for other in others:
            pair = Term("eq", other, -last)
            for binder in (binder for binder in reversed(ranges) if binder.bound[0] in pair.free):
                pair = Term("forall", pair, *binder.args[1:], data=binder.bound)
            count += 1 if point.holds(pair) else 0
    return count


def _signed_terms(term: Term) -> list[Term]:
    if term.op not in ("add", "sub"):
        return [term]
    return [*_signed_terms(term.args[0]), term.args[1] if term.op == "add" else -term.args[1]]
