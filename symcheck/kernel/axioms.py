"""The axioms, read from the `.claims` files beside this one."""

from functools import cache
from pathlib import Path

from symcheck.kernel.conditions import goal
from symcheck.terms.claims import Claim
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term

FILES = [Path(__file__).with_name(name) for name in ("axioms.claims", "chance.claims")]


@cache
def axiom_claims() -> list[tuple[str, Claim]]:
    """Each section is one axiom, stated in one or more claims."""
    from symcheck.elaboration.statements import read_claims  # slow to import, and seldom needed

    sources = (read_claims(path.read_text(encoding="utf-8"), path.name, path.parent) for path in FILES)
    sections = [section for source in sources for section in source.sections]
    return [(section.title, item) for section in sections for item in section.items if isinstance(item, Claim)]


def axiom_statement(claim: Claim, link: Term) -> Term:
    """Conditions imply statement. The symbols that it does not use are left out: every axiom's types have values."""
    used = link.free.union(*(assumption.free for assumption in claim.assumptions))
    found = goal([symbol for symbol in claim.symbols if symbol in used], claim.assumptions, link)
    return Term("implies", Term("and", *found.hypotheses), next(conjuncts(found.conclusion)))


@cache
def axioms() -> dict[str, list[Term]]:
    statements: dict[str, list[Term]] = {}
    for name, claim in axiom_claims():
        statements.setdefault(name, []).extend(axiom_statement(claim, link.statement) for link in claim.links)
    return statements
