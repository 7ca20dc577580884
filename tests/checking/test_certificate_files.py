import json
from pathlib import Path

import pytest

from symcheck.checking.certificate_files import digest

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


def test_a_file_of_the_first_version_still_replays(cli):
    assert cli("replay", str(Path(__file__).parent / "data" / "certificates_1.json")).exit_code == 0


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
    assert run.exit_code == 2 and "stored instance" in run.stdout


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
