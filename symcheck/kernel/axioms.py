"""The axioms, read from the `.claims` files beside this one."""

import re
from functools import cache
from pathlib import Path

from symcheck.kernel.conditions import goal
from symcheck.terms.claims import Claim
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term

FILES = [Path(__file__).with_name(name) for name in ("axioms.claims", "chance.claims")]


@cache
def _sections() -> dict[str, str]:
    """The text of each, by its title. A proof needs few of them, so each is read only when it is named."""
    texts = (text for path in FILES for text in re.split("(?m)^(?=section )", path.read_text(encoding="utf-8"))[1:])
    return {text.split('"')[1]: text for text in texts}


@cache
def _claims(title: str) -> list[Claim]:
    from symcheck.elaboration.statements import read_claims  # slow to import, and seldom needed

    return [item for item in read_claims(_sections()[title]).sections[-1].items if isinstance(item, Claim)]


def axiom_claims() -> list[tuple[str, Claim]]:
    """Each section is one axiom, stated in one or more claims."""
    return [(title, claim) for title in _sections() for claim in _claims(title)]


def axiom_statement(claim: Claim, link: Term) -> Term:
    """Conditions imply statement. The symbols that it does not use are left out: every axiom's types have values."""
    used = link.free.union(*(assumption.free for assumption in claim.assumptions))
    found = goal([symbol for symbol in claim.symbols if symbol in used], claim.assumptions, link)
    return Term("implies", Term("and", *found.hypotheses), next(conjuncts(found.conclusion)))


@cache
def axiom(title: str) -> list[Term]:
    return [axiom_statement(claim, link.statement) for claim in _claims(title) for link in claim.links]


def axioms() -> dict[str, list[Term]]:
    return {title: axiom(title) for title in _sections()}
