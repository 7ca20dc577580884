"""All the readings of a tree that fit a scope.

A rule that meets a notation with several meanings asks `Reader.choose` for one. The tree is then read again for each
other answer, and the readings whose shapes do not fit are dropped.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration import arithmetic, logic, plain, plain_binders
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.reader import Choice, Reader
from symcheck.elaboration.scope import Scope
from symcheck.syntax.tree import Node
from symcheck.terms.term import Term
from symcheck.terms.text import to_text


def _latex(reader: Reader, node: Node) -> Term:
    return _latex_rules()[node.kind](reader, node)


@cache
def _latex_rules() -> dict[str, Callable[[Reader, Node], Term]]:
    """Imported late, so that a claim file does not wait for them."""
    from symcheck.elaboration.latex import factors, quantifiers

    return {"list": quantifiers.listed_statement, "run": factors.run}


RULES: dict[str, Callable[[Reader, Node], Term]] = {
    "list": _latex,
    "for": plain_binders.quantified,
    "remarked": logic.remarked,
    "iff": logic.arrows,
    "implies": logic.arrows,
    "or": logic.disjunction,
    "and": logic.conjunction,
    "not": logic.negation,
    "either sign": logic.either_sign,
    "chain": logic.chain,
    "sum": arithmetic.sum_of,
    "signed": arithmetic.signed,
    "product": plain.product,
    "run": _latex,
    "ready": lambda _, node: node.value,
}


class Reading(NamedTuple):
    term: Term
    reader: Reader  # as it was left, with its steps and its choices

    def keep(self) -> None:
        """Later statements rest on this one, so the scope takes note of how it was read."""
        scope = self.reader.scope
        scope.constraining += tuple(self.reader.builder.constraining)
        scope.looks |= {
            name: look for name, look in self.reader.looks.items() if self.reader.is_declared(name.rstrip("_"))
        }

    def parts_from(self, other: "Reading") -> Choice:
        """The first choice that the two made differently."""
        theirs = other.reader.choices
        return next(mine for key, mine in self.reader.choices.items() if mine.taken != theirs[key].taken)


def elaborate(tree: Node, scope: Scope) -> list[Term]:
    r"""The customary reading comes first. If none fits, that one's `Fault` is raised.

    >>> from pathlib import Path
    >>> from symcheck.syntax.latex.layout import parse_latex
    >>> from symcheck.terms.symbols import Symbol
    >>> scope = Scope(Path())
    >>> _ = [scope.declare(Symbol(name)) for name in "abt"]
    >>> [to_text(term) for term in elaborate(parse_latex(r"\cos(a + b) t \le 1"), scope)]
    ['cos(a + b) t <= 1', 'cos((a + b) t) <= 1']
    """
    return [reading.term for reading in readings(scope, lambda reader: reader.term(tree), tree.at)]


def readings(scope: Scope, read: Callable[[Reader], Term], at: Token) -> list[Reading]:
    """What `read` gives for each way to make its choices."""
    found: dict[Term, Reading] = {}
    misfits: list[Misfit] = []
    plans: list[dict[str, int]] = [{}]
    for plan in plans:
        reader, fits = Reader(scope, RULES, plan), True
        try:
            term = reader.builder.finish(read(reader), at)
            if reader.double_signs:
                raise Fault("`\\pm` can stand only in a side of an equation", at)
            if "every" in term.ops:
                raise Fault("only the last `for` of a claim can be over a dimension or a random variable", at)
            scope.counts.check(term, at)
            found.setdefault(term, Reading(term, reader))
        except Misfit as misfit:
            misfits.append(misfit)
            fits = False
        for key, choice in reader.choices.items():
            if key not in plan:
                if not (choice.is_fallback and fits):
                    plans += [{**plan, key: option} for option in range(1, choice.options)]
                plan = {**plan, key: 0}
        if len(plans) > limits.READINGS:
            raise Fault(f"this passes the limit of {limits.READINGS} readings", at, "add brackets")
    if not found:
        raise misfits[0]
    return list(found.values())


def two_readings(first: Reading, second: Reading) -> Fault:
    choice = first.parts_from(second)
    return Fault(
        f"this has two readings: `{to_text(first.term)}` and `{to_text(second.term)}`", choice.at, choice.advice
    )


def only_reading(scope: Scope, read: Callable[[Reader], Term], at: Token) -> Reading:
    """For a hypothesis or a definition, which cannot wait for verdicts to agree."""
    first, *others = readings(scope, read, at)
    if others:
        raise two_readings(first, others[0])
    if first.reader.doubts:
        raise first.reader.doubts[0].fault
    first.reader.refuse_identities()
    return first
