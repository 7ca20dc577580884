"""Assumptions that tie the variable of an optimum or a derivative to other names, as `y = X b + e` ties `b`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from symcheck.checking.meaning.reaches import parts
from symcheck.checking.meaning.sizes import integer_facts
from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.claims import Claim, links
from symcheck.terms.shapes import DERIVATIVES, OPTIMA, QUANTIFIERS, ShapeError
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var
from symcheck.terms.text import to_text

_EQUATIONS = ("eq", "eq_up_to_sign", "approx", "in")


def ties_of(optimum: Term, claim: Claim) -> list[Term]:
    """Its constraints that come from assumptions and hold other names."""
    found = []
    for assumption in claim.constraining:
        twins = {old: var(new) for old in assumption.free for new in optimum.bound if old.name == new.name}
        with suppress(ShapeError):
            if twins and _names(assumption) - twins.keys():
                found.append(substitute(assumption, twins))
    return [constraint for constraint in optimum.args[1:] if constraint in found]


def tied_optima(claim: Claim, statement: Term) -> list[Term]:
    nodes = Term("and", *claim.assumptions, statement).walk() if claim.constraining else ()
    return [node for node in nodes if node.op in OPTIMA and ties_of(node, claim)]


def untied(claim: Claim, statement: Term) -> Claim:
    """The other reading, in which those assumptions constrain nothing. Its statement stands for the link."""
    assumptions = tuple(_untied(assumption, claim) for assumption in claim.assumptions)
    return claim._replace(statement=_untied(statement, claim), assumptions=assumptions, constraining=())


def _untied(term: Term, claim: Claim) -> Term:
    if term.ops.isdisjoint(OPTIMA):
        return term
    ties = ties_of(term, claim) if term.op in OPTIMA else ()
    return term.with_args(_untied(arg, claim) for arg in term.args if arg not in ties)


def two_readings(claim: Claim, optimum: Term) -> str:
    tie, names = to_text(ties_of(optimum, claim)[0]), ", ".join(symbol.name for symbol in optimum.bound)
    return (
        f"the assumption `{tie}` ties `{names}` to other names, so this has two readings: write "
        f"`{to_text(_untied(optimum, claim))}` to leave it out, or `{to_text(optimum)}` to keep it as a constraint"
    )


def cancelled_variable(statement: Term) -> str | None:
    """After `let y = X b + e`, `norm(y - X b)` does not depend on `b`: nobody asks where it is least."""
    for optimum in (node for node in statement.walk() if node.op in ("argmax", "argmin")):
        objective, variables = optimum.args[0], set(optimum.bound)
        defined = [node for node in objective.walk() if node.op == "def" and node.free & variables]
        simplified = NormalForm(integer_facts(sorted(objective.free)))
        with suppress(Unsupported):
            if defined and variables.isdisjoint(simplified(objective).free):
                name, variable = defined[-1].name, optimum.bound[0].name
                return (
                    f"`{to_text(objective)}` does not depend on `{variable}`, as the definition of `{name}` varies "
                    f"with it; to hold `{name}` fixed, give the optimum a variable of another name"
                )
    return None


def tied_derivative(claim: Claim, statement: Term) -> str | None:
    for derivative, tied in _tied_derivatives(claim, statement):
        function, variable = derivative.args
        if variable.symbol not in function.free:
            return (
                f"`{to_text(function)}` does not hold `{to_text(variable)}`, but a hypothesis ties `{tied[0].name}` to "
                f"it, so `{to_text(derivative)}` has two readings: define `let {tied[0].name} = ...` to differentiate "
                "through it, or leave out the hypothesis to hold it fixed"
            )
    return None


def held_fixed(claim: Claim, statement: Term) -> Iterator[str]:
    """Notes on what a reader might expect to vary."""
    for derivative, tied in _tied_derivatives(claim, statement):
        names = ", ".join(symbol.name for symbol in tied)
        yield f"the derivative by {to_text(derivative.args[1])} is partial: the tied {names} is held fixed"
    for node in statement.walk() if "at" in statement.ops else ():
        if node.op == "at" and node.args[0].op not in DERIVATIVES and node.args[1].is_random:
            yield f"the argument {to_text(node.args[1])} is held fixed inside {to_text(node.args[0])}"


def _tied_derivatives(claim: Claim, statement: Term) -> Iterator[tuple[Term, list[Symbol]]]:
    """Each with the names in its function that equations tie to its variable."""
    if statement.ops.isdisjoint(DERIVATIVES):
        return
    for part in parts(statement, claim.symbols):
        if part.term.op in DERIVATIVES:
            function, variable = part.term.args
            related = _related(variable.symbol, (*claim.assumptions, *part.reach.guards))
            if tied := sorted(related & function.free - {variable.symbol}):
                yield part.term, tied


def _related(symbol: Symbol, hypotheses: Iterable[Term]) -> set[Symbol]:
    groups = [_names(link) for hypothesis in hypotheses for link in links(hypothesis) if _is_equation(link)]
    related = {symbol}
    while joining := [group for group in groups if group & related and group - related]:
        related.update(*joining)
    return related


def _is_equation(link: Term) -> bool:
    if link.op in ("forall", "forsome", *QUANTIFIERS, "implies"):
        return any(map(_is_equation, links(link.args[1 if link.op == "implies" else 0])))
    return link.op in _EQUATIONS


def _names(term: Term) -> set[Symbol]:
    return {symbol for symbol in term.free if not symbol.is_integer}
