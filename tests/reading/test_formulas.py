"""LaTeX in many authors' habits reads as the statement beside it in formulas.txt, or gives the error there."""

from pathlib import Path

import pytest

from symcheck.elaboration.sources import read_source
from symcheck.elaboration.statements import read_claims
from symcheck.terms.claims import Claim, Unreadable
from symcheck.terms.shapes import BINDERS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var
from symcheck.terms.text import to_text


def cases():
    lets = []
    for line in Path(__file__).with_name("formulas.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("let "):
            lets = line.split(" ;; ")
        elif line and not line.startswith("#"):
            yield pytest.param(lets, line, id=line[:60])


def items(source, kind):
    return [item for section in source.sections for item in section.items if isinstance(item, kind)]


def with_numbered_binders(term, depth=0):
    args, data = term.args, term.data
    if term.op in BINDERS:
        data = tuple(Symbol("#", s.shape, s.kind, s.properties, s.bounds, depth + k) for k, s in enumerate(data))
        args = [substitute(arg, dict(zip(term.data, map(var, data), strict=True))) for arg in args]
    return Term(term.op, *(with_numbered_binders(arg, depth + 9) for arg in args), data=data)


@pytest.mark.parametrize(("lets", "case"), list(cases()))
def test_formula(lets, case, tmp_path):
    formula, _, reading = case.replace(" !!> ", " ==> ").replace(" ??> ", " ==> ").partition(" ==> ")
    path = tmp_path / "notes.tex"
    path.write_text("".join(f"% symcheck: {let}\n" for let in lets) + f"\\[ {formula} \\]\n", encoding="utf-8")
    source = read_source(path)
    found, errors = items(source, Claim), [error.message for error in items(source, Unreadable)]
    if " !!> " in case:
        assert [to_text(claim.statement) for claim in found] == []
        assert reading in errors[0]
        return
    statements = [part if part.startswith("let ") else f"claim {part}" for part in reading.split(" ;; ")]
    plain = read_claims("\n".join(lets + statements))
    assert errors == items(plain, Unreadable) == []
    rivals = [rival for claim in found for link in claim.links for rival in link.rivals]
    assert bool(rivals) == (" ??> " in case)
    found = [with_numbered_binders(term) for term in (*(claim.statement for claim in found), *rivals)]
    wanted = [with_numbered_binders(claim.statement) for claim in items(plain, Claim)]
    assert list(map(to_text, found)) == list(map(to_text, wanted))
    assert found == wanted
