"""The logic of "for every" and "for some": renaming, giving a witness, and naming one that is known to exist."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.kernel.proofs import instantiate
from symcheck.prover.core.facts import Fact, assumed, by, discharged, generalised, logic
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, var


def is_existence(statement: Term) -> bool:
    """Whether it is `not every ...`, which is how the kernel writes "for some"."""
    return statement.op == "not" and statement.args[0].op == "every"


def says_some(statement: Term) -> bool:
    return statement.op == "forsome" or is_existence(statement)


def variables_of(existence: Term) -> tuple[Symbol, ...]:
    return existence.args[0].bound


def said_of(existence: Term, values: Sequence[Term]) -> Term:
    """What it means that these values are a witness."""
    denied = _instance(existence.args[0], values)
    if denied.op == "implies":
        return Term("and", denied.args[0], Term("not", denied.args[1]))
    return denied.args[0] if denied.op == "not" else Term("not", denied)


def _instance(general: Term, values: Sequence[Term]) -> Term:
    return instantiate(general.args[0], dict(zip(general.bound, values, strict=True)))


def specialised(general: Fact, values: Sequence[Term]) -> Fact:
    return by("specialise", _instance(general.statement, values), general, data=tuple(values))


def renamed(general: Term, symbols: tuple[Symbol, ...]) -> Term:
    return Term("every", _instance(general, list(map(var, symbols))), data=symbols)


def with_variables(general: Fact, symbols: tuple[Symbol, ...]) -> Fact:
    """The same fact under other names. It is shown apart from the hypotheses, which may use these names."""
    if symbols == general.statement.bound:
        return general
    other = generalised(symbols, specialised(assumed(general.statement), list(map(var, symbols))))
    return logic(other.statement, discharged(general.statement, other), general)


def witnessed(existence: Term, values: Sequence[Term], *facts: Fact) -> Fact:
    """The existence, given facts that show the values to be a witness."""
    general = existence.args[0]
    return logic(existence, discharged(general, specialised(assumed(general), values)), *facts)


def without_witness(existence: Fact, names: tuple[Symbol, ...], fact: Fact) -> Fact:
    """A fact that was shown with these names for a witness, and does not mention them, holds as it is."""
    general, values = existence.statement.args[0], list(map(var, names))
    doubt = Term("not", fact.statement)
    witness = said_of(existence.statement, values)
    no_witness = logic(_instance(general, values), discharged(witness, fact), assumed(doubt))
    none = with_variables(generalised(names, no_witness), general.bound)
    return logic(fact.statement, discharged(doubt, none), existence)
