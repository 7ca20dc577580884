"""The shipped derivations are right, rest on little, and would be caught if they were wrong."""

import re
import shutil
import subprocess
import sys

import pytest

from symcheck.api.demonstration import second_proofs
from symcheck.checking.runner import Checker
from symcheck.checking.stored_proofs import check_with_stored
from symcheck.elaboration.statements import read_claims

HEADLINE_FILES = ("02_spectrum", "03_closest_line", "04_closest_subspace", "05_ellipse", "06_pearson_line")

# The file, a claim in it, and a slip: of a sign, of a factor, and of a hypothesis for each headline theorem.
SLIPS = [
    ("02", "trace_is_eigenvalue_sum", "= sum(lambda_j for j", "= -sum(lambda_j for j"),
    ("02", "trace_is_eigenvalue_sum", "= sum(lambda_j for j", "= sum(lambda_j / p for j"),
    ("02", "trace_is_eigenvalue_sum", "let U = eigvecs(S)", "let U : matrix p x p"),
    ("03", "spread_plus_error", "= tr(S) - spread", "= tr(S) + spread"),
    ("03", "spread_plus_error", "= tr(S) - spread", "= n tr(S) - spread"),
    ("03", "spread_plus_error", "unit vector p", "vector p"),
    ("03", "max_variance_is_min_error", "z_i - v v' z_i", "z_i + v v' z_i"),
    ("03", "max_variance_is_min_error", "z_i - v v' z_i", "z_i - 3 v v' z_i"),
    ("03", "max_variance_is_min_error", "unit vector p", "vector p\nassume v' v = 4"),
    ("03", "first_component", "max(spread over v) = lambda_1", "max(spread over v) = -lambda_1"),
    ("03", "first_component", "max(spread over v) = lambda_1", "max(spread over v) = n lambda_1"),
    ("03", "first_component", "unit vector p", "vector p\nassume v' v = 4"),
    ("03", "stationary_is_eigenvector", "- t (w' w - 1)", "+ t (w' w - 1)"),
    ("03", "lagrangian_gradient", "= 2 (S w - t w)", "= (S w - t w)"),
    ("03", "lagrangian_gradient", "let S : symmetric matrix", "let S : matrix"),
    ("04", "subspace_split", "= tr(S) - spread", "= tr(S) + spread"),
    ("04", "subspace_split", "let S = Z' Z / n", "let S = Z' Z / (n - 1)"),
    ("04", "subspace_split", "orthonormal matrix", "matrix"),
    ("04", "subspace_equivalence", "Z - Z W W')^2 / n\n", "Z + Z W W')^2 / n\n"),
    ("04", "ky_fan_bound", "bound\": tr(W' S W)", "bound\": 2 tr(W' S W)"),
    ("04", "ky_fan_bound", "orthonormal matrix", "matrix"),
    ("05", "axis_ratio", "= sqrt(lambda_2 / lambda_1)", "= -sqrt(lambda_2 / lambda_1)"),
    ("05", "axis_ratio", "= sqrt(lambda_2 / lambda_1)", "= lambda_2 / lambda_1"),
    ("05", "semi_axes", "major = sqrt(c lambda_1)", "major = 2 sqrt(c lambda_1)"),
    ("05", "axis_ratio", "assume x' S^-1 x = c", "assume x' S^-2 x = c"),
    ("05", "no_farther", "pd matrix", "symmetric matrix"),
    ("06", "intercept", "ybar - t xbar in", "ybar + t xbar in"),
    ("06", "intercept", "ybar - t xbar in", "ybar - 2 t xbar in"),
    ("06", "intercept", "let xbar = sum(x_i for i in 1..n) / n", "let xbar : scalar"),
    ("06", "slope_is_best", "(c - a + sqrt(", "(c - a - sqrt("),
    ("06", "slope_is_best", "/ (2 b) in argmin", "/ b in argmin"),
    ("06", "slope_is_best", "+ c) / (1 + t^2)\n", "+ c)\n"),
]


def test_every_claim_gets_its_expected_verdict(shipped):
    assert len(shipped.results) > 90
    assert [(result.item.name, result.verdict) for result in shipped.results if not result.as_expected] == []


def test_the_saved_certificates_are_up_to_date(demo_run):
    """If not, save them again with the command in docs/derivations.md."""
    shipped, replayed = demo_run
    assert replayed == sum(bool(result.links[0].certificate) for result in shipped.results) > 70


def test_a_saved_certificate_proves_only_its_own_claim(folder):
    text = (folder / "01_projection.claims").read_text(encoding="utf-8")
    source = read_claims(text.replace("    >= norm(loss)^2 ", "    <= norm(loss)^2 "))
    results, replayed = check_with_stored([source], folder / "certificates.json", 30)
    assert ([result.verdict for result in results], replayed) == (["proved", "proved", "refuted", "proved"], 3)


def test_every_step_outside_the_data_has_its_reason(shipped):
    proofs = [r.item for r in shipped.results if r.expected == "proved" and "galton" not in r.item.place.file]
    chains = [claim for claim in proofs if len(claim.links) > 1 and claim.links[0].reason]
    assert all(claim.links[-1].reason for claim in proofs)
    assert len(chains) > 40 and all(link.reason for claim in chains for link in claim.links)


def test_the_headline_theorems_rest_on_the_spectral_theorem_alone(shipped):
    results = [r for r in shipped.results if any(name in r.item.place.file for name in HEADLINE_FILES)]
    used = {axiom for result in results for link in result.links for axiom in link.axioms}
    assert {axiom for axiom in used if not axiom.startswith("definition of ")} == {"spectral theorem"}


@pytest.mark.parametrize(("file", "name", "right", "wrong"), SLIPS)
def test_a_slip_is_refuted(folder, file, name, right, wrong):
    text = next(folder.glob(f"{file}_*.claims")).read_text(encoding="utf-8")
    assert right in text
    sections = re.split(r"(?m)^(?=section)", text.replace(right, wrong))
    section = next(section for section in sections if re.search(rf"claim {name}\b", section))
    alone = re.sub(rf"(?m)^(claim|refute) (?!{name}\b).*\n(\s.*\n)*", "", re.sub(r"\n+", "\n", section))
    alone = re.sub(r'" by .*', '"', alone)
    (result,) = Checker([read_claims(alone)]).check([0], repairs=False)
    assert (result.item.name, result.verdict) == (name, "refuted")


def test_the_second_proofs_hold_and_never_import_symcheck(folder):
    with second_proofs(folder / "second_proofs") as outcome:
        proofs = outcome()
    assert (proofs.held, proofs.fault) == (24, "")
    sources = "".join(path.read_text() for path in (folder / "second_proofs").glob("*.py"))
    assert set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", sources)) == {"sympy", "identity", "importlib"}


@pytest.mark.parametrize(
    ("module", "right", "wrong"),
    [
        ("closest_line", "spread + error, ", "spread - error, "),
        ("closest_line", "4 * b**2", "2 * b**2"),
        ("total_variance", "-sum(roots)", "sum(roots)"),
        ("ellipse", ", lambda2 / lambda1)", ", lambda1 / lambda2)"),
        ("pearson_line", "(c - a + gap)", "(c - a - gap)"),
    ],
)
def test_a_second_proof_can_fail(folder, monkeypatch, module, right, wrong):
    monkeypatch.syspath_prepend(folder / "second_proofs")
    text = (folder / "second_proofs" / f"{module}.py").read_text()
    assert right in text
    with pytest.raises(SystemExit, match="FAILS"):
        exec(text.replace(right, wrong), {})


def test_a_failing_second_proof_is_reported(folder, tmp_path):
    shutil.copy(folder / "second_proofs" / "identity.py", tmp_path)
    (tmp_path / "__main__.py").write_text("from identity import prove\nprove('one is two', 1, 2)\n")
    with second_proofs(tmp_path) as outcome:
        assert outcome().fault == "FAILS: one is two"


def test_the_sympy_chain_is_proved_and_typeset(folder, tmp_path):
    run = subprocess.run([sys.executable, folder / "sympy_chain.py", tmp_path / "chain.md"], capture_output=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "the trace is cyclic" in (tmp_path / "chain.md").read_text(encoding="utf-8")
