"""LaTeX in many authors' habits reads as the statement beside it in the .txt files, or gives the error there."""

import re
from pathlib import Path

import pytest

from symcheck.elaboration.sources import read_source
from symcheck.elaboration.statements import read_claims
from symcheck.terms.claims import Claim, Unreadable
from symcheck.terms.shapes import BINDERS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var
from symcheck.terms.text import to_text

ARROW = " (?:==|!!|~~|\\?\\?)> "


def cases():
    lets = []
    texts = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("formulas.txt", "misreadings.txt"))
    for line in "".join(texts).splitlines():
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
    formula, reading = re.split(ARROW, case)
    path = tmp_path / "notes.tex"
    path.write_text("".join(f"% symcheck: {let}\n" for let in lets) + f"\\[ {formula} \\]\n", encoding="utf-8")
    source = read_source(path)
    found, errors = items(source, Claim), [error.message for error in items(source, Unreadable)]
    if " !!> " in case:
        assert [to_text(claim.statement) for claim in found] == []
        assert reading in errors[0]
        return
    provisos = {link.proviso for claim in found for link in claim.links} - {""}
    assert provisos == ({reading} if " ~~> " in case else set())
    if provisos:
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


def meanings(section):
    return [
        [(link.statement, link.rivals, link.proviso) for link in item.links] if isinstance(item, Claim) else type(item)
        for item in section.items
    ]


# These tokens may say only what the rest of the formula says too: a size, an end of a range, a variable, a label.
REDUNDANT = re.compile(
    r"\\(text|mbox|tag|eqno|begin|end|mkern|kern|raisebox|hskip|alert|uncover|textcolor|operatorname|stackrel|underbrace)"
    r"|\\(sum|prod|max|min|nabla|forall|arg|underset|because)|\\ddots|\\rm|where|_\{?[F2n]|\\cdot"
)
MEANINGFUL = re.compile(
    r"(?<!\\)\b[A-Za-z]\b|[-+=<>'/\d]|\\(?:le|ge|ne|top|pm|bar|hat|det|sin|cos|log|lambda)(?![a-z])"
)


def test_deleting_a_meaningful_token_changes_the_reading(tmp_path):
    unnoticed, tried = [], 0
    for lets, case in (each.values for each in cases() if " !!> " not in each.values[1]):
        formula = re.split(ARROW, case)[0]
        if REDUNDANT.search(formula):
            continue
        shorter = [formula[: m.start()] + " " + formula[m.end() :] for m in MEANINGFUL.finditer(formula)]
        displays = "".join(f"% symcheck: section s\n\\[ {text} \\]\n" for text in (formula, *shorter))
        (path := tmp_path / "notes.tex").write_text("".join(f"% symcheck: {let}\n" for let in lets) + displays, "utf-8")
        whole, *others = map(meanings, read_source(path).sections[1:])
        unnoticed += [text for text, other in zip(shorter, others, strict=True) if other == whole]
        tried += len(shorter)
    assert tried > 1000
    assert unnoticed == []
