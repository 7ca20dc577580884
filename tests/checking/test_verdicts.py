import pytest

from symcheck.checking import attempts
from symcheck.checking.results import LinkResult, exit_code
from symcheck.elaboration.statements import read_statement

SQUARE = "let A, B : matrix n x n\n"


def verdicts(results):
    return {name: result.verdict for name, result in results.items()}


def test_each_kind_of_verdict(check):
    results = check(SQUARE + "claim a: tr(A B) = tr(B A)\nclaim b: A B = B A\nclaim c: A = C\nclaim d: 1 + 1 = 2")
    assert verdicts(results) == {"a": "proved", "b": "refuted", "c": "error", "d": "proved"}
    assert results["a"].links[0].certificate and results["a"].links[0].witness
    assert results["d"].links[0].certificate is None


def test_a_chain_is_judged_link_by_link(check):
    result = check(SQUARE + "claim c: (A B)'\n  = B' A'\n  = A' B'\n  = (B A)'")["c"]
    assert [link.verdict for link in result.links] == ["proved", "refuted", "proved"]
    assert (result.verdict, result.place.line) == ("refuted", 4)


def test_side_conditions_belong_to_their_own_link(check):
    result = check(SQUARE + "claim c: A is invertible and A^-1 A = I")["c"]
    assert [(link.verdict, len(link.conditions)) for link in result.links] == [("refuted", 0), ("proved", 1)]


@pytest.mark.parametrize("claim", ["a = 1", "1 = 1", "1 = 2"])
def test_contradictory_assumptions_are_an_error(check, claim):
    assert check(f"let a : positive scalar\nassume a < 0\nclaim c: {claim}")["c"].verdict == "error"


@pytest.mark.parametrize("claim", ["inv(A - A) = inv(A - A)", "sqrt(-1 - tr(A' A)) = 3", "1 / 0 = 1 / 0"])
def test_a_claim_about_nothing_is_neither_proved_nor_refuted(check, claim):
    assert check(SQUARE + f"claim c: {claim}", seconds=0.5)["c"].verdict in ("undecided", "error")


@pytest.mark.parametrize("claim", ["eigval(A, 1) = eigval(A, 1)", "eigval(A, 1) = 5", "sqrtm(A + A')^2 = A + A'"])
def test_the_spectrum_of_an_unfit_matrix_is_an_error(check, claim):
    assert check(SQUARE + f"claim c: {claim}")["c"].verdict == "error"


def test_citations(check):
    results = check(
        SQUARE + "claim wrong: A B = B A\nclaim a: tr(A B) = tr(B A) by wrong\nclaim b: tr(A) = tr(A') by no_such_lemma"
    )
    assert verdicts(results) == {"wrong": "refuted", "a": "proved", "b": "error"}
    assert results["a"].links[0].lemmas == ()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("claim 1 = 1\nrefute 1 = 2", 0),
        ("claim 1 = 2", 1),
        ("refute 1 = 1", 1),
        ("claim 1 = 2\nclaim 1 =", 2),
        ("let a : scalar\nclaim exp(a) >= 1 + a + a^2 / 2 + a^3 / 6\nclaim 1 = 2", 1),
        ("let a : scalar\nclaim exp(a) >= 1 + a + a^2 / 2 + a^3 / 6", 3),
    ],
)
def test_exit_codes(check, text, code):
    assert exit_code(check(text, seconds=0.5).values()) == code


def opened(statement):
    claim = read_statement(statement, ["A, B : matrix n x n"]).sections[0].items[-1]
    return LinkResult(claim.links[0], "undecided"), attempts.Setting(claim, 5.0, effort=1)


def test_a_proof_needs_a_witness():
    known, setting = opened("tr(A B) = tr(B A)")
    with_proof = attempts.prove(known, setting)
    assert with_proof.certificate and with_proof.verdict == "undecided"
    assert attempts.exemplify(with_proof, setting).verdict == "proved"


def test_a_proof_of_another_statement_counts_for_nothing(monkeypatch):
    other = attempts.prove(*opened("tr(A B) = tr(B A)")).certificate
    monkeypatch.setattr(attempts, "find_proof", lambda *args: other)
    known, setting = opened("A B = B A")
    result = attempts.prove(attempts.exemplify(known, setting), setting)
    assert (result.verdict, result.certificate) == ("undecided", None)
    assert "internal error" in result.message


def test_a_proof_and_a_counterexample_together_decide_nothing():
    other = attempts.prove(*opened("tr(A B) = tr(B A)")).certificate
    known, setting = opened("A B = B A")
    result = attempts.refute(known._replace(certificate=other), setting)
    assert result.verdict == "undecided" and result.disputed
