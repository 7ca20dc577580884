"""A function that is defined by others takes one record and one line of the evaluator."""

import re
import subprocess
import sys
from pathlib import Path

import symcheck

NEW_FUNCTION = r"""
from symcheck.terms.functions import function
from symcheck.terms.records import register
from symcheck.terms.shapes import same, square, then

register(function("commutator", lambda a, b: then(square(a), same(a, b)), lambda a, b: a * b - b * a))

from symcheck.evaluate import operators

operators.RULES["commutator"] = operators._of_matrices(lambda a, b: a @ b - b @ a)

from symcheck.checking import attempts
from symcheck.checking.results import LinkResult
from symcheck.elaboration.sources import read_source
from symcheck.report.notation.formulas import to_latex
from symcheck.terms.claims import Claim
from symcheck.terms.text import to_text

for claim in read_source(__import__("pathlib").Path("a.tex")).sections[0].items:
    if isinstance(claim, Claim):
        known, setting = LinkResult(claim.links[0], "undecided"), attempts.Setting(claim, 1, 1)
        for attempt in (attempts.refute, attempts.exemplify, attempts.prove):
            known = attempt(known, setting) if known.verdict == "undecided" else known
        print(known.verdict, to_text(claim.statement), "|", to_latex(claim.statement))
"""
PAGE = r"""
% symcheck: let A, B : matrix n x n
% symcheck: claim commutator(A, B) = 0
\[ \nabla_A \operatorname{tr}(B^T \operatorname{commutator}(A, B)) = B B^T - B^T B \]
"""


def test_it_is_read_printed_differentiated_proved_and_refuted(tmp_path):
    (tmp_path / "a.tex").write_text(PAGE)
    run = subprocess.run([sys.executable, "-c", NEW_FUNCTION], cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr == ""
    refuted, proved = run.stdout.splitlines()
    assert refuted == r"refuted commutator(A, B) = 0 | \operatorname{commutator}(A, B) = 0"
    assert proved.startswith("proved grad(tr(B' commutator(A, B)), A) = ")


def test_the_evaluator_keeps_its_own_semantics():
    sources = (Path(symcheck.__file__).parent / "evaluate").glob("*.py")
    assert [path.name for path in sources if re.search(r"\.(definition|domain)\b", path.read_text())] == []
