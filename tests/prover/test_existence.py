"""Witnesses, names for what exists, subspaces, and products over a range."""

import pytest

from symcheck.elaboration.statements import read_claims
from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.prover.search import find_proof

SQUARE = "let A, B : matrix n x n\nlet x : vector n\n"
FAMILY = "let A_i : nonsingular matrix n x n for i in 1..k\n"


def is_proved(text, seconds):
    claim = read_claims(text).sections[0].items[-1]
    found = [(link, find_proof(claim, link, {}, seconds)) for link in claim.links]
    return all(
        isinstance(proof, Certificate) and check_certificate(claim, link.statement, proof) for link, proof in found
    )


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "claim A' A y = A' x for some y : vector n",
        SQUARE + "claim A = L Q for some L : lower triangular matrix n x n and Q : orthogonal matrix n x n",
        SQUARE + "claim A = S + K for some S : symmetric matrix n x n and K : skew matrix n x n",
        # The bound name is also a declared one.
        SQUARE + "claim (A x = 0 for some x : nonzero vector n) implies (B A x = 0 for some x : nonzero vector n)",
        SQUARE + "claim range(A B) subset range(A) and null(A' A) = null(A)",
        SQUARE + "claim max(x[i] for i in 1..n) = x[j] for some j in 1..n",
        "let A : matrix m x n\nclaim sum(singval(A, j)^2 for j in 1..min(m, n)) = tr(A' A)",
        FAMILY + "claim inv(prod(A_i for i in 1..k)) = prod(inv(A_(k + 1 - i)) for i in 1..k)",
        FAMILY + "claim prod(A_i for i in 1..k)' = prod(A_(k + 1 - i)' for i in 1..k)",
    ],
)
def test_a_true_claim_is_proved(text):
    assert is_proved(text, 3)


@pytest.mark.parametrize(
    "text",
    [
        # A witness may depend on what is outside its quantifier, and on nothing else.
        "let n : dimension\nclaim (y = x for x : vector n) for some y : vector n",
        SQUARE + "claim (A y = 0 for some y : nonzero vector n) implies A x = 0",
        SQUARE + "claim (A x = 0 for some x : vector n) implies A x = 0",
        FAMILY + "claim prod(A_i for i in 1..k) = prod(A_(k + 1 - i) for i in 1..k)",
        FAMILY + "claim prod(A_i for i in 1..k)' = prod(A_i' for i in 1..k)",
    ],
)
def test_a_false_claim_is_not(text):
    assert not is_proved(text, 0.2)
