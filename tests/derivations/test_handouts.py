"""What a theorem says, and how a proof and its appendix are set."""

import re

import pytest

from symcheck.api.derivations import Derivations
from symcheck.checking.results import LinkResult, Result
from symcheck.elaboration.sources import read_source
from symcheck.elaboration.statements import read_claims
from symcheck.explain.proofs import Case, Chain, Cite, Handout, Lemma, Step, Text
from symcheck.kernel.conditions import asserted_conditions
from symcheck.terms.claims import Claim


def set_as_proved(text, handout=None):
    """The claims are not checked, as only their setting is tested."""
    source = read_claims(text.replace("; ", "\n"))
    results = []
    for claim in (item for section in source.sections for item in section.items if isinstance(item, Claim)):
        parts = (*claim.assumptions, claim.statement)
        conditions = tuple(fact for part in parts for fact in asserted_conditions(part))
        proved = (
            LinkResult(link, "proved", conditions=conditions, axioms=("spectral theorem",)) for link in claim.links
        )
        results.append(Result(claim, tuple(proved)))
    return Derivations([source], results, handout or Handout(), "Title")


def words(derivations):
    return " ".join(derivations.to_text(1000).split())


@pytest.mark.parametrize(
    ("claims", "opening"),
    [
        (
            "let X : matrix n x p; let y : vector n; assume X' X is invertible; let H = X inv(X' X) X'; claim H H = H",
            "Let X ∈ ℝⁿˣᵖ, and suppose that XᵀX is invertible. Put H = X(XᵀX)⁻¹Xᵀ. Then",
        ),
        (
            "let A : pd matrix n x n; let B : pd matrix m x m; let t : positive scalar; claim tr(inv(A + t I)) < tr(B)",
            "Let A ∈ ℝⁿˣⁿ and B ∈ ℝᵐˣᵐ be symmetric positive definite, and let t > 0. Then",
        ),
        (
            "let A, B : matrix n x n; claim inv(A B) = inv(B) inv(A) / sqrt(2)",
            "Let A, B ∈ ℝⁿˣⁿ be invertible. Then",
        ),
        (
            "let x, y : vector n; claim x' y / (2 norm(x) norm(y)) <= 1",
            "Let x, y ∈ ℝⁿ, and suppose that x ≠ 0 and y ≠ 0. Then",
        ),
        (
            "let S : symmetric matrix p x p; let v : unit vector p; let u = eigvec(S, 1); "
            "claim u in argmax(v' S v over v)",
            "Let S ∈ ℝᵖˣᵖ be symmetric, and let v range over the unit vectors in ℝᵖ. "
            "Let u be a unit eigenvector of S for its largest eigenvalue. Then",
        ),
        ("let W : orthonormal matrix n x k; claim k <= n", "Let W ∈ ℝⁿˣᵏ have orthonormal columns. Then"),
        (
            "let a, c : scalar; assume a^2 = c; claim max(a over a)^2 = c",
            "Let c ∈ ℝ, and let a range over the real numbers. Then",
        ),
        (
            "let a, c : scalar; assume a^2 = c; claim max(a over a)^2 = c and c >= 0",
            "Let a, c ∈ ℝ, and suppose that a² = c. Then",
        ),
        (
            "let z_i : vector p for i in 1..n; claim sum(1 / norm(z_i) for i in 1..n) / (n - 1) > 0",
            "Let z₁, …, zₙ ∈ ℝᵖ, and suppose that zᵢ ≠ 0 for i = 1, …, n and that n ≠ 1. Then",
        ),
        (
            "let f : function(scalar) -> scalar; let t : scalar; claim diff(2 f(t), t) = 2 diff(f(t), t)",
            "Let f:ℝ → ℝ and t ∈ ℝ, and suppose that f is smooth. Then",
        ),
        ("let a, b : scalar; assume b > 0; claim a^2 >= 0", "Let a ∈ ℝ. Then"),
        ("let a : scalar; let k : index N; claim a^(2 k) >= 0", "Let a ∈ ℝ, and let k be a positive integer. Then"),
        ("let A : matrix n x n; claim A' A + I is invertible and inv(A' A + I) is pd", "Let A ∈ ℝⁿˣⁿ. Then"),
        (
            "let x_i : iid random vector p for i in 1..n; claim E(x_1) = E(x_n)",
            "Let x₁, …, xₙ ∈ ℝᵖ be independent, identically distributed random vectors. Then",
        ),
    ],
)
def test_a_theorem_states_its_hypotheses_and_no_idle_ones(claims, opening):
    assert re.search(r"1\. (.*?Then)", words(set_as_proved(claims)))[1] == opening


def test_prose_comes_after_the_names_that_it_speaks_of():
    text = words(set_as_proved('let x : vector n; let s = x\' x; note "`s` is a square."; claim s >= 0'))
    assert text.startswith("Let x ∈ ℝⁿ. Define s = xᵀx. s is a square. Result 1. s ≥ 0.")


def test_there_is_no_code_and_notation_and_axioms_are_told_once():
    derivations = set_as_proved(
        "let X : matrix n x p; let lambda : scalar; let S = cov(X, ddof=0); "
        "claim eigval(S, 1) >= lambda eigvec(S, 1)[1]; claim eigvecs(S) = diag(eigvals(S)) + cov(2 X, ddof=0); "
        "claim eigval(S, 1) >= singval(X, 1) indicator(lambda > 0)"
    )
    text = words(derivations)
    assert not re.search("eigva|eigvec(?!tor)|singval|ddof|indicator", text)
    assert text.count("λₖ(M) is the kth largest eigenvalue of M") == text.count("spectral theorem") == 1
    assert derivations.to_html().count("spectral theorem") == 1


def test_a_counterexample_is_set_as_mathematics(derived):
    text = words(
        derived("let X : random scalar\nlet x : unit vector 2\nrefute E(X^2) = E(X)^2\nrefute max(norm(x) over x) = 2")
    )
    assert re.search(r"outcomes ω₁, ω₂ have probabilities .*Take X\(ω₁\) = .*X\(ω₂\) = ", text)
    assert "‖x‖ is 1 at x = [" in text and "norm" not in text


@pytest.fixture
def with_appendix():
    text = "let a, b : scalar; claim first: (a - b)^2 >= 0; claim second: a^2 + b^2 >= 2 a b"
    first, second = (result.item for result in set_as_proved(text).results)
    square, earlier = Cite("square", "the law of squares"), Cite("first", "", is_earlier_claim=True)
    chain = Chain((Step(first.statement, ("by ", Cite("order", ""))),))
    proofs = {
        0: (Text((square, " gives ", first.statement, ".")),),
        1: (Case(("Case ", second.statement, "."), (Text(("Use ", earlier, ".")),)), Case(("Else.",), (chain,))),
    }
    lemmas = {"order": Lemma(second, "", "axiom"), "square": Lemma(first, square.title, "proved", (chain,))}
    return set_as_proved(text, Handout(proofs, lemmas))


def test_what_a_proof_cites_is_numbered_and_stated(with_appendix):
    text = words(with_appendix)
    assert "Proof. The law of squares (Lemma A.2) gives (a − b)² ≥ 0. ∎" in text
    assert "Proof. Case a² + b² ≥ 2ab. Use Result 1. Else. We have (a − b)² ≥ 0. by Fact A.1 ∎" in text
    assert "Fact A.1. Let a, b ∈ ℝ. Then a² + b² ≥ 2ab. Lemma A.2 (Law of squares). Let a, b ∈ ℝ. Then" in text


def test_the_appendix_compiles_and_is_not_read_back(with_appendix, compiled, tmp_path):
    for suffix in (".md", ".tex"):
        (path,) = with_appendix.save(tmp_path / f"out{suffix}")
        items = (item for section in read_source(path).sections for item in section.items)
        assert [item.name for item in items if hasattr(item, "name")] == ["first", "second"]
    assert "Overfull" not in compiled(path)
