"""Instances of a claim: drawn from small sizes and values, or read from a report. And what the claim is on one."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from tests.soundness.naive import subspaces
from tests.soundness.naive.interpreter import CHANCES, OUTCOME, Interpreter
from tests.soundness.naive.matrices import grid, tidy
from tests.soundness.naive.optima import Unattained
from tests.soundness.naive.scalars import Undefined, Unknown, whole
from tests.soundness.naive.scopes import EXPECTATIONS, free_symbols, spelling
from tests.soundness.naive.values import value_of_type
from tests.soundness.parsing import parse

TRUE, FALSE, UNDEFINED, UNKNOWN = "true", "false", "undefined", "unknown"
SIZES, WIDE_SIZES = (1, 2, 2, 3, 3), (1, 2, 3, 4, 5, 6)
VALUES = (-3, -2, -1, -1, 0, 0, 1, 1, 2, 3, Fraction(1, 2), Fraction(-1, 2))
WIDE_VALUES = (*VALUES, -9, 9, Fraction(1, 4), Fraction(-1, 4), *(Fraction(k, 2) for k in range(-8, 9)))
DISTRIBUTIONS = ([Fraction(1, 2)] * 2, [Fraction(1, 4), Fraction(3, 4)], [Fraction(1, 3)] * 3)


def draw(claim, random, is_wide):
    """Values of the right types, which may still break the assumptions. None if the sizes drawn allow none."""
    interpreter, at = Interpreter(claim), {CHANCES: random.choice(DISTRIBUTIONS), OUTCOME: 0}

    def of_type(kind):
        if kind.op == "for":
            return {index: of_type(kind.args[0]) for index in interpreter.indices(kind.args[2:], at)}
        if kind.label == "dimension":
            return random.choice(WIDE_SIZES if is_wide else SIZES)
        shape = (*map(whole, interpreter.values(kind.args, at)), 1, 1)[:2]
        if min(shape) < 1:
            raise Undefined
        if kind.label == "index":
            return random.randint(1, shape[0])
        while True:
            value = value_of_type(kind, shape, pool, random)
            if interpreter.has_type(value, kind, at):
                return value
            pool.append(random.choice(VALUES))

    with suppress(Undefined, Unknown):
        for symbol, kind in claim.declared.items():
            # With few values to choose from, entries are often all equal or all of one sign.
            pool = random.choices(WIDE_VALUES if is_wide else VALUES, k=random.choice((1, 2, 6, 6)))
            at[symbol] = [of_type(kind) for _ in at[CHANCES]] if claim.is_random(symbol) else of_type(kind)
        for assumption in claim.assumptions:
            if assumption.label == "=" and isinstance(at.get(assumption.args[0].label), int | Fraction | np.ndarray):
                with suppress(Unknown, Unattained):
                    _solve(claim, assumption, at)
        return at
    return None


def _solve(claim, equation, at):
    symbol, interpreter = equation.args[0].label, Interpreter(claim)
    value = interpreter.value(equation.args[1], at)
    if not claim.is_integer(symbol) and interpreter.has_type(value, claim.types[symbol], at):
        at[symbol] = value


def reported(claim, counterexample):
    """The instance in a report, which leaves out the symbols that do not matter. Unknown if it is not clear."""
    interpreter, at = Interpreter(claim), {CHANCES: [1], OUTCOME: 0}
    if not counterexample["exact"] or counterexample["choices"]:
        raise Unknown
    for note in counterexample["notes"]:
        if "with probabilities " in note:
            at[CHANCES] = [Fraction(chance) for chance in note.partition("with probabilities ")[2].split(", ")]
    try:
        given = {word: interpreter.value(parse(text), {}) for word, text in counterexample["values"].items()}
    except SyntaxError:
        raise Unknown from None
    spellings = [spelling(symbol) for symbol in claim.declared]
    for word, (symbol, kind) in zip(spellings, claim.declared.items(), strict=True):
        members = {int(key.partition("_")[2]): value for key, value in given.items() if key.startswith(word + "_")}
        if spellings.count(word) > 1:
            continue
        if kind.op == "for" and members:
            at[symbol] = members
        elif word in given and claim.is_random(symbol):
            at[symbol] = [tidy(outcome) for outcome in np.hsplit(grid(given[word]), len(at[CHANCES]))]
        elif word in given and kind.label == "subspace" and not isinstance(given[word], subspaces.Subspace):
            at[symbol] = subspaces.zero(interpreter.value(kind.args[0], at))
        elif word in given:
            at[symbol] = given[word]
    return at


def has_declared_types(claim, at):
    """As far as is known."""
    interpreter = Interpreter(claim)
    for symbol, kind in claim.declared.items():
        with suppress(Unknown):
            if kind.op == "for" and symbol in at:
                if not all(interpreter.has_type(member, kind.args[0], at) for member in at[symbol].values()):
                    return False
            elif symbol in at:
                outcomes = at[symbol] if claim.is_random(symbol) else [at[symbol]]
                if not all(interpreter.has_type(outcome, kind, at) for outcome in outcomes):
                    return False
    return True


def _has_bare_random(claim, node):
    if node.op == "call" and node.label in EXPECTATIONS:
        return False
    return claim.is_random(node.label) or any(_has_bare_random(claim, arg) for arg in node.args)


class Reading:
    """A statement of a claim, ready to be tried on instances."""

    def __init__(self, claim, statement):
        parts = list(statement.walk())
        self.claim, self.statement, self.symbols = claim, statement, free_symbols(statement)
        self.is_random = _has_bare_random(claim, statement)
        self.signs = (1, -1) if any(part.label == "eigvec" for part in parts) else (1,)
        self.is_printed = any("~=" in part.words for part in parts)
        # "For every outcome" and "for one of the signs" may govern the whole statement or each side.
        is_quantified = self.is_random or (self.is_printed and len(self.signs) > 1)
        self.has_two_readings = is_quantified and any(part.op in ("iff", "implies", "or", "not") for part in parts)

    def truth(self, at, reached=None, busy=None):
        """The ranges and premises that were met are added to the two sets."""
        if self.has_two_readings:
            return UNKNOWN
        outcomes = range(len(at[CHANCES])) if self.is_random else [0]
        found = set()
        for sign in self.signs:
            interpreter = Interpreter(self.claim, sign)
            found |= {_truth(interpreter, self.statement, at | {OUTCOME: outcome}) for outcome in outcomes}
            if reached is not None:
                reached |= interpreter.reached
                busy |= interpreter.busy
        if found == {TRUE, FALSE}:
            return TRUE if self.is_printed and not self.is_random else FALSE  # a printed eigenvector has either sign
        return UNDEFINED if UNDEFINED in found else found.pop() if len(found) == 1 else UNKNOWN


def _truth(interpreter, statement, at):
    try:
        return TRUE if interpreter.value(statement, at) else FALSE
    except Unattained:
        return FALSE
    except Undefined:
        return UNDEFINED
    except (Unknown, OverflowError):
        return UNKNOWN
