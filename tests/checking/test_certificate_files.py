import json
import re
from pathlib import Path

import pytest

from symcheck.checking import replaying
from symcheck.checking.certificate_files import digest
from symcheck.elaboration.statements import read_claims
from symcheck.prover.search import Stuck, find_proof

DATA = Path(__file__).parent / "data"
EARLIER_MEANING = (DATA / "earlier_meaning.claims").read_text(encoding="utf-8")
CLAIMS = """let A, B : matrix n x n
claim reversed: (A B)' = B' A'
claim chain: inv(A) A B = B = B''
claim figures: sqrt(2) ~= 1.414
refute commuting: A B = B A
"""


@pytest.fixture
def stored(cli):
    Path("a.claims").write_text(CLAIMS)
    assert cli("check", "a.claims", "--no-repairs", "--certificates", "proofs.json").exit_code == 0
    Path("a.claims").unlink()
    return json.loads(Path("proofs.json").read_text())


def replayed(cli, stored, sealed=True):
    """Whoever tampers with care also mends the checksum."""
    seal = {"sha256": digest(stored["claims"], stored["proofs"])} if sealed else {}
    Path("proofs.json").write_text(json.dumps(stored | seal))
    return cli("replay", "proofs.json")


def test_proofs_replay_without_their_source(cli, stored):
    run = replayed(cli, stored)
    assert run.exit_code == 0 and run.stdout.endswith("3 claims: 3 proved\n")


COUNTS = """let A : matrix m x n
let V : subspace n
claim least: singval(A, min(m, n)) >= 0
claim last: singval(A, rank(A)) > 0
claim whole: tr(I(dim(V))) = dim(V)
"""


def test_a_count_replays_and_is_shown_by_its_assumption_not_by_its_name(cli):
    Path("a.claims").write_text(COUNTS)
    assert cli("check", "a.claims", "--certificates", "proofs.json").exit_code == 0
    text = Path("proofs.json").read_text()
    assert '"rank(A)"' in text
    run = replayed(cli, json.loads(text.replace('"rank(A)"', '"max(m, n)"')))
    assert run.stdout.endswith("3 claims: 3 proved\n") and "max" not in run.stdout
    assert "singval(A, k) > 0" in run.stdout and "assume k = rank(A)" in run.stdout


def test_a_file_of_the_first_version_still_replays(cli):
    assert cli("replay", str(DATA / "certificates_1.json")).exit_code == 0


def test_any_change_is_noticed(cli, stored):
    stored["claims"][0]["line"] += 1
    assert "changed after it was written" in replayed(cli, stored, sealed=False).stderr


def test_a_statement_is_stored_and_shown_only_as_the_term_that_is_proved(cli, stored):
    assert "B' A'" not in json.dumps(stored)
    stored["claims"][0]["statement"] = "(A B)' = A' B'"
    shown = replayed(cli, stored).stdout
    assert "(A B)' = B' A'" in shown and "A : matrix n x n" in shown and "A' B'" not in shown


def test_a_proof_must_be_of_its_own_statement(cli, stored):
    table, roots = stored["proofs"]["table"], stored["proofs"]["roots"]
    first, second = (table[table[root][-1]] for root in roots[:2])
    second[1] = first[1]
    run = replayed(cli, stored)
    assert run.exit_code == 2 and "proves another statement" in run.stdout


def test_figures_are_computed_again(cli, stored):
    table = stored["proofs"]["table"]
    table[table.index("1.414")] = "1.424"
    run = replayed(cli, stored)
    assert run.exit_code == 1 and "refuted: figures" in run.stdout


@pytest.mark.parametrize("witness", [{}, [], "anything"])
def test_the_witness_is_checked(cli, stored, witness):
    stored["claims"][1]["witnesses"][0] = witness
    run = replayed(cli, stored)
    assert run.exit_code == 2 and "stored instance is damaged" in run.stdout


def test_a_later_version_is_refused(cli, stored):
    assert "version 1, not 2" in replayed(cli, stored | {"version": 2}).stderr


@pytest.mark.parametrize(
    "text", ["", "[]", '{"format": "symcheck certificates", "version": 1}', "[" * 100_000], ids=len
)
def test_what_is_no_file_of_certificates(cli, text):
    Path("x.json").write_text(text)
    run = cli("replay", "x.json")
    assert run.exit_code == 2 and run.stderr.startswith("error: x.json")


def test_another_file_is_never_overwritten(cli):
    Path("a.claims").write_text(CLAIMS)
    assert cli("check", "--certificates", "a.claims", "a.claims").exit_code == 2
    assert Path("a.claims").read_text() == CLAIMS


def test_a_table_is_stored_with_its_claims(cli):
    Path("t.csv").write_text("x,y\n1,2.5\n3,0.1\n")
    Path("a.claims").write_text('claim tr(inv(cov(data("t.csv")) + I)) < 2')
    assert cli("check", "a.claims", "--certificates", "proofs.json").exit_code == 0
    Path("t.csv").unlink()
    assert cli("replay", "proofs.json").exit_code == 0


@pytest.mark.parametrize(
    ("name", "reason"),
    [("approx", "must be a printed number"), ("galton", "other rows stand"), ("two_is_one", "no file of claims could")],
)
def test_a_forged_file_is_rejected(cli, name, reason):
    run = cli("replay", str(DATA / "forged" / f"{name}.json"))
    assert run.exit_code == 2 and reason in run.stderr


@pytest.mark.parametrize(("old", "new"), [("A", "2"), ("A", "B + B"), ("real", "imaginary"), ("dimension", "integer")])
def test_a_symbol_is_one_that_could_be_declared(cli, stored, old, new):
    table = stored["proofs"]["table"]
    table[table.index(old)] = new
    assert "no file of claims could give this statement" in replayed(cli, stored).stderr


def test_what_is_printed_is_what_was_checked(cli):
    Path("a.claims").write_text(
        "let x : positive scalar\nlet old = x\nlet x : scalar\nlet M = 1\nlet N = M\nlet M = 2\nclaim old + M > N"
    )
    assert cli("check", "a.claims", "--certificates", "proofs.json").exit_code == 0
    shown = cli("replay", "proofs.json").stdout
    assert "read as: x2 + 2 > 1" in shown and "let x : scalar; let x2 : positive scalar" in shown


def test_proofs_of_the_first_release_are_held_to_todays_meaning(cli):
    """0.1.0 proved all of earlier_meaning.claims."""
    report = json.loads(cli("replay", "--format", "json", "--timeout", "1", str(DATA / "earlier_meaning.json")).stdout)
    verdicts = {claim["name"]: claim["verdict"] for claim in report["claims"]}
    assert verdicts == {name: name.rpartition("_")[2] for name in re.findall(r"claim (\w+):", EARLIER_MEANING)}


def test_each_reading_is_saved_and_replayed(cli):
    Path("a.tex").write_text("% symcheck: let A : matrix n x n\n\\[ \\|2 A\\| = 2 \\|A\\| \\]\n")
    assert cli("check", "a.tex", "--certificates", "proofs.json").exit_code == 0
    claims = json.loads(cli("replay", "proofs.json", "--format", "json").stdout)["claims"]
    assert [(claim["statement"], claim["verdict"]) for claim in claims] == [
        ("norm(2 A) = 2 norm(A)", "proved"),
        ("norm(2 A, 2) = 2 norm(A, 2)", "proved"),
    ]


@pytest.mark.parametrize(
    ("claim", "verdict"), [("E(x^4) = 3", "proved"), ("E(x exp(x)) = exp(1 / 2)", "error")], ids=["tame", "wild"]
)
def test_a_stored_proof_that_may_average_what_has_no_mean_needs_the_search(claim, verdict, monkeypatch):
    claim = read_claims(f"let x ~ N(0, 1)\nclaim {claim}").sections[0].items[-1]
    proof = find_proof(claim, claim.links[0], {}, 5), None
    assert replaying._replayed(claim, claim.links[0], proof, 5).verdict == "proved"
    monkeypatch.setattr(replaying, "find_proof", lambda *_: Stuck((), ()))
    assert replaying._replayed(claim, claim.links[0], proof, 5).verdict == verdict
