"""What a page may know without a formula for it. A step that one of these would save is no finding."""

from dataclasses import replace

from symcheck.checking.outlines import is_trivial, outline
from symcheck.checking.results import Repair
from symcheck.referee.context import is_atom
from symcheck.referee.edits import OF_INDICES, OF_LONG_FORMULAS
from symcheck.referee.expressions import is_zero, letters
from symcheck.referee.guesses import USED, Guesses, stem
from symcheck.referee.samples import Sample, sample
from symcheck.referee.steps import Step
from symcheck.referee.trials import Trial
from symcheck.referee.unknowns import Unknown
from symcheck.terms.claims import links
from symcheck.terms.shapes import NAMES
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term, substitute, var
from symcheck.terms.text import to_text

_ROUNDING = 0.1
_USUALLY_DIAGONAL = {"D", "Lambda", "Sigma", "S", "W"}
_USUALLY_ORTHONORMAL = {"Q", "U", "V", "W", "P", "O"}


def with_ordinary_hypotheses(step: Step, trial: Trial, guesses: Guesses) -> Trial | str:
    """A hypothesis under which the step holds, or else the trial in which to seek its slip.

    That has its matrices symmetric where they may be, as even the mended step may need it.
    """
    unknowns = trial.reading.shaper.unknowns
    known, suspect = list(unknowns.known.values()), trial
    if {"rank", "tr"} <= trial.goal.ops:
        return "a matrix is idempotent"
    if fixed := _constant_that_saves(trial):
        return f"{fixed} is not random"
    plausible = [each for each in known if guesses.may_be_symmetric(each.atom, step.chain)]
    marked = {symbol for part in trial.goal.walk() if part.op == "transpose" for symbol in part.args[0].free}
    transposed = [each for each in known if not each.whole and unknowns.symbol(each) in marked]
    candidates = {
        "symmetric": plausible,
        "diagonal": plausible if any(stem(each.atom.text) in _USUALLY_DIAGONAL for each in trial.reading.own) else [],
        "orthonormal": [each for each in transposed if stem(each.atom.text) in _USUALLY_ORTHONORMAL],
    }
    for word, matrices in candidates.items():
        terms = (unknowns.with_property(unknown, word) for unknown in matrices)
        extra = [term for term in terms if term and term not in trial.point.facts]
        point = sample(trial.goal, [*trial.point.facts, *extra]) if extra else None
        if point and point.holds(trial.goal):
            return " and ".join(to_text(term) for term in point.needed(trial.goal) if term in extra) or word
        if extra and word == "symmetric" and not point and not (point := sample(trial.goal, extra)):
            return "its matrices are symmetric"  # it could not be ruled out
        if point and word == "symmetric":
            if point.holds(trial.goal):
                return "its matrices are symmetric"
            sources = trial.sources | dict.fromkeys(extra, "the page may say so in words")
            suspect = replace(trial, point=point, sources=sources)
    return suspect


def _constant_that_saves(trial: Trial) -> str:
    """A value such as `f(x)` that is taken for random, though the step holds if only the others are."""
    random = [symbol for symbol in sorted(trial.goal.free) if symbol.is_random and not symbol.is_family]
    for symbol in random if random[1:] else ():
        if "(" in symbol.name and trial.point.holds(substitute(trial.goal, {symbol: Term("E", var(symbol))})):
            return symbol.name
    return ""


def may_testify(step: Step, trial: Trial) -> bool:
    """Not with rounded numbers or a doubtful entry or slice, nor with formulas of another section."""
    parts = (part for term in (trial.goal, *trial.point.facts) for part in term.walk())
    has_decimals = any(part.op == "num" and not part.digits.isdigit() for part in parts)
    is_rounded = has_decimals and trial.point.holds(trial.goal, tolerance=_ROUNDING)
    is_unclear = is_rounded or trial.reading.shaper.unknowns.has_doubtful_parts
    is_unclear |= any(_is_odd_matrix(unknown) for unknown in trial.reading.own)
    is_unclear |= _has_identity_of_no_size(trial)
    return not is_unclear and all(fact.may_testify(step.chain.formula) for fact in trial.form.used)


def _has_identity_of_no_size(trial: Trial) -> bool:
    """In `tr(I) - tr(H)`, nothing ties the size of `I` to that of anything else."""
    tied = {symbol.name for named in trial.goal.free for size in named.shape for symbol in size.symbols}
    sizes = {symbol.name for part in trial.goal.walk() if part.op == "identity" for symbol in part.free}
    return bool(sizes & trial.reading.shaper.unknowns.spare - tied)


def _is_odd_matrix(unknown: Unknown) -> bool:
    """A small letter that is a matrix or a row only so that some formula fits."""
    is_small = unknown.atom.op == "name" and unknown.text[0].islower()
    return is_small and unknown.guess.kind in ("matrix", "row") and unknown.guess.weight < USED


def is_innocent(repair: Repair, step: Step, trial: Trial) -> bool:
    """Whether the repair shows only what the page may know, or that two of its equations look alike."""
    edited = repair.statement
    is_idle = any(is_trivial(Repair("", link)) for link in links(edited))
    is_said = outline(edited) in {outline(link) for fact in trial.point.facts for link in links(fact)}
    if step.offer in ("row", "identity") and (is_idle or is_said):
        return True
    if all(side.op == "call" for side in step.relation.sides) and _is_between_matrices(trial.goal):
        return True  # two things may well have the same rank, or the same value of any other function
    if is_zero(step.relation.right) and "index" in repair.change and _is_factored_out(edited, trial.goal):
        return True
    if _is_variant(repair, step, is_said) or _only_gives_a_value(repair, step, trial.goal):
        return True
    if is_idle and (
        all(side.op == "name" for side in step.relation.sides) or (step.offer != "link" and "name" in repair.change)
    ):
        return True
    if not any(map(is_zero, step.relation.sides)) and not is_idle and trial.point.holds(edited, sign=-1):
        return True  # two things that are 0 have nothing in common
    if _idle_sums(edited) > _idle_sums(trial.goal):
        return True
    if is_idle and "order" in repair.change and all(side.op == "call" for side in step.relation.sides):
        return True  # the function may be blind to it, as the eigenvalues of a product are
    names_a_size = not trial.reading.shaper.unknowns.spare.isdisjoint(_sizes_as_numbers(edited))
    return names_a_size or _cancelling(edited, trial.point) > _cancelling(trial.goal, trial.point)


def _only_gives_a_value(repair: Repair, step: Step, goal: Term) -> bool:
    """A step may put in a value that a figure or the words have given, or set up the equation that yields one."""
    if "name" in repair.change and _unknown_values(repair.statement) < _unknown_values(goal):
        return True
    gone = [symbol.name for symbol in goal.free - repair.statement.free]
    is_solved_for = step.offer == "row" and any(stem(name) in step.ahead for name in gone)
    return not letters(step.relation.right) and (is_solved_for or "add a factor" in repair.change)


def _unknown_values(term: Term) -> int:
    """How often it has the value of a function, a derivative or a set that is not understood."""
    is_unknown = term.op in NAMES and ("(" in term.name or "{" in term.name)
    return is_unknown + sum(map(_unknown_values, term.args))


def _idle_sums(statement: Term) -> int:
    return sum(part.op in ("sum", "prod") and part.bound[0] not in part.args[0].free for part in statement.walk())


def _is_between_matrices(goal: Term) -> bool:
    return goal.op == "eq" and (ONE not in goal.args[0].shape or all(side.op == "var" for side in goal.args))


def _is_factored_out(edited: Term, goal: Term) -> bool:
    """Whether the edit makes a member of a family the same in all the terms of a sum."""

    def fixed_members(statement: Term) -> set[Term]:
        members = (part for part in statement.walk() if part.op == "member")
        return {part for part in members if all(symbol.kind != "integer" for symbol in part.args[0].free)}

    return bool(fixed_members(edited) - fixed_members(goal))


def _is_variant(repair: Repair, step: Step, is_said: bool) -> bool:
    """Another formula for the same name may be another choice, as of a loss or its penalty."""
    left, formula, row = step.relation.left, step.chain.formula, step.row
    if not is_atom(left) or formula.zone:
        return False
    if row and row.formula is formula and row.relation.left == left:
        return repair.change in ("mend a power or root", "mend an operation")
    return step.offer == "restatement" and is_said and repair.change not in dict(OF_LONG_FORMULAS + OF_INDICES)


def _sizes_as_numbers(statement: Term) -> set[str]:
    arithmetic = (part for part in statement.walk() if part.op in ("mul", "div", "pow", "eq"))
    return {symbol.name for part in arithmetic for arg in part.args if arg.size for symbol in arg.size.symbols}


def _cancelling(statement: Term, point: Sample) -> int:
    """How many pairs of terms in its sums cancel each other. The page may know that both are 0."""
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
