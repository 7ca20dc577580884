"""A first guess at the kind of value that each name stands for, from the strongest evidence that there is."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.referee.corrections import PROPERTIES
from symcheck.referee.expressions import MOMENTS, RANGES, Expr, is_plain_name, letters, make, name, number, spelt, walk
from symcheck.referee.naming import PLAIN_TYPE
from symcheck.referee.page import Chain, Formula, Page
from symcheck.referee.statements import Statement

# What it costs to overturn a guess. From `FIRM` on, a formula that does not fit the guess may be the one at fault.
DEFAULT, LEARNT, USED, FIRM, STATED, CORRECTED = 1, 2, 3, 8, 10, 1000
_AHEAD = 12  # formulas: how far after a use its name may be explained
_MEMORY = 120  # formulas: how long a stated shape is firm
_NEAREST = 24  # statements
_AGREEING, _BOLD_AGREEING = 3, 2  # formulas that make a guess firm
_USUALLY_SYMMETRIC = ("Sigma", "Lambda", "Omega", "S", "D", "H", "K", "P")
_FACTORS = (("U", "V"), ("Q", "R"), ("Q", "Lambda"), ("L", "U"))
_BOLD = "printed in bold"
_ACCENTS = ("hat", "bar", "tilde", "star", "prime")


class Guess(NamedTuple):
    kind: str  # "scalar", "vector", "row" or "matrix"
    weight: int
    origin: str
    sizes: tuple[Expr, ...] = ()
    stated_at: int | None = None  # the number of the formula that gives the sizes

    @property
    def type_text(self) -> str:
        return f"{self.kind} {' x '.join(map(spelt, self.sizes))}".strip()


def stem(text: str) -> str:
    """The letter of a name, without accents and labels."""
    text = text.partition("_")[0].partition("^")[0]
    while accent := next((accent for accent in _ACCENTS if text.endswith(accent) and text != accent), ""):
        text = text.removesuffix(accent)
    return text


class Guesses:
    def __init__(self, page: Page) -> None:
        self.notation = page.notation
        self._stated: dict[str, list[Statement]] = defaultdict(list)
        self._corrected: dict[str, list[Statement]] = defaultdict(list)
        for statement in sorted(page.statements, key=lambda statement: statement.number):
            (self._corrected if statement.by == "comment" else self._stated)[self.key(statement.subject)].append(
                statement
            )
        self._uses: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)  # by section; -1 is the whole page
        self._fitted: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
        self._with_matrices: set[int] = set()
        self._formulas = page.formulas
        self._defined: dict[str, list[int]] = defaultdict(list)  # the formulas that start with each name
        for formula in page.formulas:
            for chain in formula.chains:
                if chain.signs and chain.sides[0].op == "name" and chain.signs[0].text != "in":
                    self._defined[self.key(chain.sides[0])].append(formula.number)
                for side in chain.sides:
                    self._survey(side, formula.section)

    def key(self, atom: Expr) -> str:
        """The same for all the members of a family."""
        if atom.op == "name" and any(letters(arg) & self.notation.indices for arg in atom.args):
            return f"{atom.text}_{'ijklm'[: len(atom.args)]}"
        return spelt(atom)

    def _survey(self, side: Expr, section: int) -> None:
        for part in walk(side):
            for operand, use in _uses(part):
                if use in ("array", "matrix"):
                    self._with_matrices.add(section)
                if operand.op == "name":
                    for scope in (section, -1):
                        self._uses[scope, self.key(operand)][use] += 1

    def learn(self, chain: Chain, kinds: dict[str, str]) -> None:
        """Note the kinds with which a formula fits."""
        for key, kind in kinds.items():
            self._fitted[chain.formula.section, key][kind] += 1
            self._fitted[-1, key][kind] += 1

    def forget_defaults(self) -> None:
        """Where one formula needed a vector, the others that were content with a scalar say nothing against it."""
        for counts in self._fitted.values():
            if len(counts) > 1 and "scalar" in counts and counts["scalar"] < 4 * (counts.total() - counts["scalar"]):
                del counts["scalar"]

    def _near(self, key: str, formula: Formula) -> list[Statement]:
        """The nearest statements on a name, so that a long book costs no more for each formula, and all comments."""
        stated = self._stated.get(key, [])
        middle = bisect(stated, formula.number, key=lambda statement: statement.number)
        comments = [comment for comment in self._corrected.get(key, ()) if comment.number <= formula.number]
        return [*stated[max(middle - _NEAREST, 0) : middle + _NEAREST], *comments]

    def properties(self, atom: Expr, formula: Formula) -> dict[str, Statement]:
        stated = [each for each in self._near(self.key(atom), formula) if each.number <= formula.number + _AHEAD]
        return {each.what: each for each in stated if each.what in PROPERTIES}

    def may_be_symmetric(self, atom: Expr, chain: Chain) -> bool:
        """Not data, nor a factor of a decomposition, nor one whose transpose stands in a result here or soon after."""
        number, written = chain.formula.number, letters(make("list", *chain.sides))
        if any(atom.text in pair and written.issuperset(pair) for pair in _FACTORS) or atom.text in ("X", "U"):
            return False
        chains = [later for formula in self._formulas[number : number + _AHEAD] for later in formula.chains]
        chains = [later for later in chains if later.signs[1:] and later.formula.section == chain.formula.section]
        results = [later.sides[-1] for later in chains]
        is_transposed = any(make("transpose", atom) in walk(result) for result in results)
        return not is_transposed or stem(atom.text) in _USUALLY_SYMMETRIC

    def is_random(self, atom: Expr, formula: Formula) -> bool:
        return "random" in self.properties(atom, formula) or self._uses[formula.section, self.key(atom)]["random"] > 0

    def _statement(self, key: str, formula: Formula) -> Statement | None:
        stated = [each for each in self._near(key, formula) if each.what not in PROPERTIES]
        before = [each for each in stated if each.number <= formula.number]
        ahead = [each for each in stated if 0 < each.number - formula.number <= _AHEAD]
        here = [each for each in [*reversed(before), *ahead] if each.section == formula.section]
        corrected = [each for each in before if each.by == "comment"]
        sized = [each for each in here if each.by == "shape" and each.what.replace("row", "vector") == here[0].what]
        return next(iter([*reversed(corrected), *sized, *here, *reversed(before)]), None)

    def _stands(self, statement: Statement, key: str, formula: Formula) -> bool:
        """A later definition may give the name another shape, and a statement further on may be about a later use."""
        shapes = {
            (each.what, each.sizes)
            for each in self._near(key, formula)
            if each.by == "shape" and each.section == formula.section
        }
        there = self._formulas[statement.number]
        is_local = bool(there.zone) and (not formula.zone or there.theorem != formula.theorem)
        if len(shapes) > 1 or is_local or formula.number - statement.number > _MEMORY:
            return False
        squaring = self.properties(statement.subject, formula).get("symmetric")
        if squaring and squaring.number > statement.number and len(set(statement.sizes)) > 1:
            return False
        if statement.number > formula.number:
            return all(later.is_inline for later in self._formulas[formula.number + 1 : statement.number + 1])
        defined = self._defined[key]
        return bisect(defined, statement.number) >= bisect(defined, formula.number - 1)

    def guess(self, atom: Expr, formula: Formula) -> Guess:
        guess, spelling = self._guess(atom, formula), atom.text + "_" * bool(atom.args)
        may_be_number = guess.origin.startswith(_BOLD) and guess.kind == "vector" and self.notation.plain[spelling]
        return guess._replace(weight=USED) if may_be_number and guess.weight == FIRM else guess

    def _guess(self, atom: Expr, formula: Formula) -> Guess:
        key, section = self.key(atom), formula.section
        fitted = self._fitted.get((section, key)) or Counter()
        if atom.op == "derivative" and (kind := self.guess(atom.args[1], formula).kind) != "row":
            return self._confirmed(Guess(kind, DEFAULT, "the kind of its variable"), key, _AGREEING + 1)
        if atom.op != "name":
            return Guess(fitted.most_common(1)[0][0] if fitted else "scalar", DEFAULT, "an unknown")
        statement = self._statement(key, formula)
        if statement and statement.by == "comment":
            return Guess(statement.what, CORRECTED, f"the comment in line {statement.place.line}", statement.sizes)
        if statement and statement.by == "shape" and statement.section == section:
            weight = STATED if self._stands(statement, key, formula) else USED
            return Guess(
                statement.what, weight, f"stated in line {statement.place.line}", statement.sizes, statement.number
            )
        guess = self._by_use(atom, key, section, statement)
        if guess.kind == "vector" and guess.weight >= LEARNT and not statement:
            guess = self._confirmed(guess, key, _BOLD_AGREEING if self._is_bold(atom, key) else 2 * _AGREEING)
        if not fitted or guess.weight == FIRM:
            return guess
        kind, count = fitted.most_common(1)[0]
        if kind != guess.kind:
            return guess if guess.weight >= USED and fitted[guess.kind] else Guess(kind, LEARNT, "its uses nearby")
        if count >= _AGREEING and len(fitted) == 1 and guess.weight >= USED:
            return guess._replace(weight=FIRM, origin=f"{guess.origin}, and {count} formulas agree")
        return guess

    def _confirmed(self, guess: Guess, key: str, needed: int) -> Guess:
        """Firm, if all the page's formulas agree, but for the one at hand."""
        fitted = self._fitted.get((-1, key)) or Counter()
        if fitted[guess.kind] < needed or fitted.total() - fitted[guess.kind] > 1:
            return guess
        return guess._replace(weight=FIRM, origin=f"{guess.origin}, and {fitted[guess.kind]} formulas agree")

    def _is_bold(self, atom: Expr, key: str) -> bool:
        spelling = stem(atom.text) + "_" * ("_" in key)
        is_bold = self.notation.bold[spelling] > self.notation.plain[spelling] or self.notation.has_two_fonts(key)
        return is_bold and not key.endswith(PLAIN_TYPE)

    def _by_use(self, atom: Expr, key: str, section: int, statement: Statement | None) -> Guess:
        letter = stem(atom.text)
        is_capital = letter[:1].isupper() and (len(letter) == 1 or letter[1:].islower())
        array = "matrix" if is_capital else "vector"
        is_bold, uses = self._is_bold(atom, key), self._uses[section, key]
        if statement and (statement.section == section or not uses) and not key.endswith("_ij"):
            weight = USED if statement.section == section else LEARNT
            return Guess(statement.what, weight, f"said in line {statement.place.line}", statement.sizes)
        if uses["matrix"]:
            return Guess("matrix", USED, "under a trace or determinant")
        if uses["array"]:
            return Guess(array, USED, "transposed, or in a norm")
        if uses["inverted"] and is_capital and section in self._with_matrices:
            return Guess("matrix", USED, "a capital letter, inverted or between bars")
        if uses["scalar"] or (uses["power"] and not is_bold and section not in self._with_matrices):
            return Guess("scalar", USED, "used as a number")
        if key.endswith("_ij"):
            return Guess("scalar", DEFAULT if is_bold or is_capital else USED, "it has two indices")
        if is_bold:
            return Guess(array, USED, _BOLD)
        if self._uses[-1, key]["array"]:
            return Guess(array, LEARNT, "transposed elsewhere")
        is_variable = self._uses[-1, key]["averaged"] and section not in self._with_matrices
        if is_capital and not is_variable and not (key.endswith("_i") and section not in self._with_matrices):
            return Guess("matrix", DEFAULT, "a capital letter")
        return Guess("scalar", DEFAULT, "nothing says otherwise")


def _uses(part: Expr) -> Iterator[tuple[Expr, str]]:
    """What an operation tells of its operands."""
    op = part.text if part.op == "apply" else part.op
    if op in ("transpose", "norm", "norm2", "dot"):
        terms = [term for operand in part.args for term in (operand.args if operand.op == "add" else [operand])]
        yield from ((term.args[0] if term.op == "neg" else term, "array") for term in terms)
    elif op == "bars" or (op == "pow" and part.args[1] == number(-1)):
        yield part.args[0], "inverted"
    elif op in ("tr", "det", "frobenius", "rank"):
        yield part.args[0], "matrix"
    elif op in ("log", "sqrt", "exp", "sin", "cos", "div"):
        yield part.args[-1], "scalar"
    elif op == "pow":
        yield part.args[1], "scalar"
        if part.args[1] == number(2):
            yield part.args[0], "power"
    elif op in MOMENTS:
        yield from ((operand, "random") for operand in part.args)
        yield from ((inner, "averaged") for inner in walk(part) if inner.op == "name")
    elif op in ("identity", "ones", "zeros", *RANGES):
        sizes = part.args[1:] if op in RANGES else part.args
        yield from ((inner, "scalar") for size in sizes for inner in walk(size) if is_plain_name(inner))
        yield from [(name(part.text), "scalar")] if op in RANGES else []
