"""The value of an expression or statement on one instance, as docs/language.md defines it.

A node `op` is evaluated by the method `on_op`, and a call of `f` by `FUNCTIONS[f]` or the method `call_f`. Whatever
has none of these is unknown, so the grammar may run ahead of the interpreter.
"""

from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import product
from random import Random

import numpy as np

from tests.soundness.naive import matrices, optima, scalars, subspaces
from tests.soundness.naive.matrices import Sizeless, add, grid, multiply, scalar, subtract, tidy, transpose
from tests.soundness.naive.optima import Unattained
from tests.soundness.naive.scalars import Step, Undefined, Unknown, sign, whole
from tests.soundness.naive.scopes import conjuncts, free_symbols
from tests.soundness.naive.subspaces import Subspace
from tests.soundness.naive.values import properties_of, value_of_type
from tests.soundness.trees import ABSENT, Node, number, to_text

OUTCOME, CHANCES = "outcome", "chances"  # the entries of an instance that are no symbols
ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def _diag(value):
    matrix = grid(value)
    return tidy(np.diag(matrix[:, 0]) if matrix.shape[1] == 1 else np.diag(matrix).reshape(-1, 1))


def _position(index, size):
    if not 1 <= whole(index) <= size:
        raise Undefined
    return whole(index) - 1


def _eigval(matrix, *rest):
    roots = matrices.pair_spectrum(matrix, rest[0]) if rest[1:] else matrices.spectrum(matrix)[0]
    return roots[_position(rest[-1], len(roots))]


FUNCTIONS = {
    "sqrt": lambda a: scalars.sqrt(scalar(a)),
    "exp": lambda a: scalars.exp(scalar(a)),
    "log": lambda a: scalars.log(scalar(a)),
    "abs": lambda a: a * sign(scalar(a)),
    "indicator": lambda holds: 1 if holds else 0,
    "tr": lambda A: matrices.square(A).trace(),
    "det": matrices.det,
    "inv": matrices.inverse,
    "rank": matrices.rank,
    "norm": matrices.norm,
    "sign": lambda a: sign(scalar(a)),
    "cond": matrices.condition_number,
    "chol": matrices.cholesky,
    "singvals": lambda A: tidy(np.array([matrices.singular_values(A)], dtype=object).T),
    "range": subspaces.span,
    "span": subspaces.span,
    "null": subspaces.null,
    "perp": subspaces.perp,
    "intersect": subspaces.intersect,
    "dim": subspaces.dim,
    "proj": subspaces.projector,
    "diag": _diag,
    "ones": lambda n: tidy(np.ones((whole(n), 1), dtype=object)),
    "I": lambda n: tidy(matrices.identity(whole(n))),
    "eigval": _eigval,
}
OPERATORS = {
    "add": lambda left, right: (subspaces.joined if isinstance(left, Subspace) else add)(left, right),
    "sub": subtract,
    "div": lambda top, bottom: multiply(top, scalars.divide(1, scalar(bottom))),
    "neg": lambda value: multiply(-1, value),
    "transpose": transpose,
    "not": lambda holds: not holds,
    "iff": lambda left, right: left == right,
    "tuple": lambda *values: values,
}


def _is_tie(constraint, over):
    parts = list(constraint.walk())
    is_linear = sum(part.label in over.words for part in parts) == 1 and all(part.op != "pow" for part in parts)
    return constraint.label == "=" and is_linear and bool(free_symbols(constraint) - set(over.words))


def _gathered(function, items):
    """Every item is evaluated, since what is undefined outranks an optimum that is not attained."""
    results, is_attained = [], True
    for item in items:
        try:
            results.append(function(item))
        except Unattained:
            is_attained = False
    if not is_attained:
        raise Unattained
    return results


def _all_hold(function, items):
    """One part that is false beside one that is undefined may be read either way."""
    results = set()
    for item in items:
        try:
            results.add(function(item))
        except Undefined:
            results.add(None)
        except Unattained:
            results.add(Unattained)
    if None in results:
        raise Undefined if results <= {None, True} else Unknown
    if Unattained in results:
        raise Unattained
    return False not in results


class Interpreter:
    """`at` is always the instance: a dictionary from symbols to values."""

    def __init__(self, claim, sign_of_eigenvectors=1):
        self.claim, self.sign_of_eigenvectors = claim, sign_of_eigenvectors
        self.eigenvectors = set()  # those that were asked for
        self.reached, self.busy = set(), set()  # ranges and premises; the busy ones let something through

    def value(self, node, at):
        if node.op == "call":
            function, method = FUNCTIONS.get(node.label), "call_" + node.label
        else:
            function, method = OPERATORS.get(node.op), "on_" + node.op
        if function:
            return function(*self.values(node.args, at))
        if not hasattr(self, method):
            raise Unknown
        return getattr(self, method)(node, at)

    def values(self, nodes, at):
        return _gathered(lambda node: self.value(node, at), nodes)

    def note(self, guard, is_busy):
        self.reached.add(guard)
        if is_busy:
            self.busy.add(guard)
        return is_busy

    def on_absent(self, node, at):
        return True

    def on_number(self, node, at):
        return Fraction(node.label) if "." in node.label else int(node.label)

    def on_word(self, node, at):
        return node.label

    def on_name(self, node, at):
        if node.label == "I":
            return Sizeless(1)
        if node.label not in at:
            raise Unknown
        found = at[node.label]
        return found[at[OUTCOME]] if isinstance(found, list) else found

    def on_member(self, node, at):
        members, index = self.on_name(node, at), whole(self.value(node.args[0], at))
        if index not in members:
            raise Undefined
        return members[index]

    def on_apply(self, node, at):
        body, *arguments = node.args
        return self.value(body, at | dict(zip(node.words, self.values(arguments, at), strict=True)))

    def on_mul(self, node, at):
        first = node
        while first.op == "mul":
            first = first.args[0]
        if first.label == "indicator" and not self.value(first, at):
            return 0
        return multiply(*self.values(node.args, at))

    def on_pow(self, node, at):
        base, exponent = node.args
        if base.label == "norm" and len(base.args) == 1 and exponent == number(2):  # exact, and smooth at zero
            return matrices.squared_norm(self.value(base.args[0], at))
        base, power = self.values(node.args, at)
        symbols = free_symbols(exponent)
        divides = any(part.op == "div" for part in exponent.walk())
        is_integer = all(map(self.claim.is_integer, symbols)) and not (symbols and divides)
        if not is_integer or Fraction(scalar(power)).denominator != 1:
            return scalars.real_power(scalar(base), scalar(power))
        factors = [matrices.inverse(base) if power < 0 else base] * abs(whole(power))
        return reduce(multiply, factors) if factors else tidy(matrices.identity(len(matrices.square(base))))

    def on_matrix(self, node, at):
        rows = [[None if cell == number(0) else self.value(cell, at) for cell in row.args] for row in node.args]
        return matrices.blocks(rows)

    def on_index(self, node, at):
        base, *parts = node.args
        matrix = grid(self.value(base, at))
        if len(parts) == 1 and matrix.shape[1] > 1:
            raise Unknown
        chosen = []
        for part, size in zip(parts, matrix.shape, strict=False):
            ends = (1, size) if part.op == "all" else self.values(part.args if part.op == "span" else [part], at)
            if ends[-1] < ends[0]:
                raise Unknown  # an empty slice
            chosen.append(slice(_position(ends[0], size), _position(ends[-1], size) + 1))
        return tidy(matrix[tuple(chosen)])

    # Statements

    def on_chain(self, node, at):
        if len(node.args) > 2:
            return _all_hold(lambda link: self.value(link, at), conjuncts(node))
        if node.label == "in" and node.args[1].label in ("argmax", "argmin"):
            return self.is_optimal(*node.args, at)
        if node.label == "~=":
            value, printed = grid(self.value(node.args[0], at)), to_text(node.args[1]).strip("[]").split("; ")
            if value.shape != (len(printed), 1):
                raise Unknown
            return all(map(scalars.is_printed_as, value.flat, printed))
        left, right = self.values(node.args, at)
        if isinstance(left, Subspace) or isinstance(right, Subspace):
            return subspaces.is_related(left, node.label, right)
        difference = subtract(left, right)
        if node.label in ORDERS and not matrices.is_scalar(difference):
            larger = multiply(1 if ">" in node.label else -1, difference)
            return matrices.has_property(larger, "psd" if "=" in node.label else "pd")
        if node.label in ORDERS:
            return sign(scalar(difference)) in ORDERS[node.label]
        return matrices.is_zero(difference) == (node.label == "=")

    def on_is(self, node, at):
        return matrices.has_property(self.value(node.args[0], at), node.label)

    def on_eigen(self, node, at):
        subject, matrix = self.values(node.args, at)
        if node.label == "eigenvalue":
            return matrices.has_property(subtract(matrix, Sizeless(subject)), "singular")
        line = subspaces.span(subject)
        return subspaces.dim(line) == 1 and subspaces.is_related(multiply(matrix, subject), "in", line)

    def on_and(self, node, at):
        try:
            holds = self.value(node.args[0], at)
        except Undefined:
            holds = _all_hold(lambda side: self.value(side, at), node.args)
        return holds and self.value(node.args[1], at)

    def on_or(self, node, at):
        return self.value(node.args[0], at) or self.value(node.args[1], at)

    def on_implies(self, node, at):
        return not self.note(node.args[0], self.value(node.args[0], at)) or self.value(node.args[1], at)

    def on_for(self, node, at):
        return _all_hold(lambda inner: self.value(node.args[0], inner), self.members(node, at))

    def on_forsome(self, node, at):
        return not _all_hold(lambda inner: not self.value(node.args[0], inner), self.members(node, at))

    def on_each(self, node, at):
        return not self.on_some(node._replace(args=(Node("not", node.args[:1]), *node.args[1:])), at)

    def on_some(self, node, at):
        """Some values are tried. That none will do is known only where an optimum has no feasible point."""
        body, where, kind = node.args
        wanted = body if where == ABSENT else Node("and", (where, body))
        sizes, random, is_defined = list(map(whole, self.values(kind.args, at))), Random(0), False
        if min(sizes, default=1) < 1 or any(map(self.claim.is_random, free_symbols(node))):
            raise Unknown
        for _ in range(12):
            value = value_of_type(kind, sizes, random.choices((0, 1, -1, 2, -3), k=3), random)
            try:
                if self.has_type(value, kind, at):
                    if self.value(wanted, at | {node.label: value}):
                        return True
                    is_defined = True
            except Undefined:
                continue
            except (Unattained, matrices.Meaningless):
                raise Unknown from None
        if not is_defined:
            raise Unknown
        try:
            self.greatest(Node("over", (number(0), wanted, kind), node.label), 1, at)
        except Undefined:
            return False
        except Unattained:
            raise Unknown from None
        return True

    # Ranges

    def indices(self, ends, at):
        first, last = map(whole, self.values(ends, at))
        if last < first - 1:
            raise Undefined
        return range(first, last + 1)

    def members(self, node, at):
        _, where, *ends = node.args
        tuples = product(self.indices(ends, at), repeat=len(node.words))
        inner = (at | dict(zip(node.words, indices, strict=True)) for indices in tuples)
        found = [member for member in inner if self.value(where, member)]
        self.note(node._replace(args=(ABSENT, *node.args[1:])), bool(found))
        return found

    def terms(self, node, at):
        (ranged,) = node.args
        if ranged.op != "for":
            return list(grid(self.value(ranged, at)).flat)
        return _gathered(lambda inner: self.value(ranged.args[0], inner), self.members(ranged, at))

    def call_sum(self, node, at):
        return reduce(add, self.terms(node, at) or [0])

    def call_prod(self, node, at):
        factors = self.terms(node, at)
        if not factors and any(symbol[0].isupper() for symbol in free_symbols(node)):
            raise Unknown  # perhaps an identity matrix
        return reduce(multiply, factors, 1)

    def call_count(self, node, at):
        return self.terms(node, at).count(True)

    # Calculus, probability and eigenvectors

    def call_diff(self, node, at):
        body, variable = node.args
        step = Step()
        moved = at | {variable.label: scalar(self.on_name(variable, at)) + step.series()}
        return matrices.entrywise(lambda entry: scalars.slope(entry, step), self.value(body, moved))

    def call_grad(self, node, at):
        body, variable = node.args
        point = grid(self.on_name(variable, at))
        gradient = point.copy()
        for position in np.ndindex(point.shape):
            step, moved = Step(), point.copy()
            moved[position] += step.series()
            gradient[position] = scalars.slope(scalar(self.value(body, at | {variable.label: tidy(moved)})), step)
        return tidy(gradient)

    def mean(self, function, at):
        values = _gathered(lambda outcome: function(at | {OUTCOME: outcome}), range(len(at[CHANCES])))
        return reduce(add, map(multiply, at[CHANCES], values))

    def call_E(self, node, at):
        return self.mean(partial(self.value, node.args[0]), at)

    def call_Cov(self, node, at):
        left, right = partial(self.value, node.args[0]), partial(self.value, node.args[-1])
        moment = self.mean(lambda inner: multiply(left(inner), transpose(right(inner))), at)
        return subtract(moment, multiply(self.mean(left, at), transpose(self.mean(right, at))))

    call_Var = call_Cov

    def call_eigvec(self, node, at):
        matrix, index = self.values(node.args, at)
        roots, vectors = matrices.spectrum(matrix)
        k = _position(index, len(roots))
        self.eigenvectors.add((tuple(grid(matrix).flat), k))
        if len(self.eigenvectors) > 1 or any(sign(root - roots[k]) == 0 for root in roots[:k] + roots[k + 1 :]):
            raise Unknown  # there is more to choose than one sign
        return tidy(vectors[:, k : k + 1] * self.sign_of_eigenvectors)

    # Optima. A minimum is the maximum of the negative, so `direction` is 1 or -1.

    def call_max(self, node, at):
        direction = 1 if node.label == "max" else -1
        if node.args[0].op == "over":
            return direction * self.greatest(self.untied(node.args[0], at), direction, at)
        values = self.values(node.args, at) if node.args[1:] else self.terms(node, at)
        return direction * optima.greatest_of(lambda a: direction * scalar(a), values)

    call_min = call_max

    def is_optimal(self, point, optimum, at):
        over, direction = self.untied(optimum.args[0], at), 1 if optimum.label == "argmax" else -1
        values = self.values(point.args if point.op == "tuple" else [point], at)
        try:
            best = self.greatest(over, direction, at)
        except Unattained:
            return False  # The set is empty.
        height = self.height(over, direction, values, at)
        return height is not None and sign(height - best) == 0

    def untied(self, over, at):
        """Where a linear tie to other names leaves the objective constant, a verdict must also be right without it."""
        loose = over._replace(args=over.args[:3] + tuple(link for link in over.args[3:] if not _is_tie(link, over)))
        with suppress(Unattained):
            if loose != over and sign(self.greatest(over, 1, at) + self.greatest(over, -1, at)) == 0:
                return loose
        return over

    def has_type(self, value, kind, at):
        if kind.label in ("range", "index"):
            return value in self.indices((number(1), *kind.args)[-2:], at)
        if kind.label == "dimension":
            return value >= 1
        if kind.label == "subspace":
            return len(value.columns) == self.value(kind.args[0], at)
        if grid(value).shape != (*self.values(kind.args, at), 1, 1)[:2]:
            raise Unknown
        return all(matrices.has_property(value, words) for words in properties_of(kind))

    def height(self, over, direction, values, at):
        """The objective at a point, or None if that is not feasible."""
        objective, where, kind, *constraints = over.args
        inner = at | dict(zip(over.words, values, strict=True))
        try:
            is_typed = all(self.has_type(value, kind, at) for value in values)
            if is_typed and all(self.value(condition, inner) for condition in (*constraints, where)):
                return direction * scalar(self.value(objective, inner))
        except Undefined:
            pass
        return None

    def greatest(self, over, direction, at):
        objective, where, kind, *constraints = over.args
        count = len(over.words)
        if kind.label in ("range", "index"):
            points = product(self.indices((number(1), *kind.args)[-2:], at), repeat=count)
            return optima.greatest_of(lambda point: self.height(over, direction, point, at), points)
        if kind.words[-1] == "scalar" and count == 1:
            return optima.greatest_on_line(lambda t: self.height(over, direction, [t], at))
        equations = [*conjuncts(where), *constraints]
        is_unit = kind.label == "unit vector" and count == 1
        if not (is_unit or kind.label in ("scalar", "vector")) or any(link.label != "=" for link in equations):
            raise Unknown

        def placed(column):
            return at | dict(zip(over.words, map(tidy, np.split(column, count)), strict=True))

        def residuals(column):
            return [r for link in equations for r in grid(subtract(*self.values(link.args, placed(column)))).flat]

        def height(column):
            try:
                return direction * scalar(self.value(objective, placed(column)))
            except Undefined:
                raise Unknown from None  # perhaps at this point only

        size = whole(self.value(kind.args[0], at)) if kind.args else 1
        return optima.greatest_in_space(height, residuals, size * count, is_unit)
