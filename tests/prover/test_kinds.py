"""One claim of each kind that a library lemma settles, in other words than the lemma's."""

import pytest

from symcheck.kernel.certificates import Certificate
from tests.prover.test_proving import attempt

SQUARE = "let M : matrix d x d | let t : scalar"
KINDS = {
    "a geometric series": f"{SQUARE} | assume I - M is invertible"
    " | claim sum(M^j for j in 1..k) = M (I - M^k) inv(I - M)",
    "an eigenvector": f"{SQUARE} | assume t is eigenvalue of M | claim t^3 - t is eigenvalue of M^3 - M",
    "stability": f"{SQUARE} | let P, Q : pd matrix d x d"
    " | assume M' P + P M = -Q and t is eigenvalue of M | claim t < 0",
    "a block of a norm": "let M : matrix r x s | assume [I(r), M; M', I(s)] is psd | claim norm(M, 2) <= 1",
    "the last block": "let G : symmetric matrix r x r | let C : matrix s x r | let H : pd matrix s x s"
    " | assume [G, C'; C, H] is psd | claim G >= C' inv(H) C",
    "moments": "let y : random vector d | assume E(y y') is pd | claim E(y)' inv(E(y y')) E(y) <= 1",
    "a pencil": "let G, H : pd matrix d x d | claim eigval(G, H, d) eigval(H, G, 1) = 1",
    "a change of inverse": "let F, G : invertible matrix d x d"
    " | claim norm(inv(G) - inv(F), 2) <= norm(G - F, 2) norm(inv(F), 2) norm(inv(G), 2)",
    "ranks of shifts": f"{SQUARE} | assume rank(M - I) + rank(M - 2 I) = d | claim M^2 = 3 M - 2 I",
    "an entrywise product": "let G, H : psd matrix d x d | assume G <= H | claim hadamard(G, G) <= hadamard(H, H)",
    "a parallel sum": "let G, H : psd matrix d x d | claim H pinv(G + H) G is symmetric",
    "the nuclear norm": 'let M : matrix r x s | claim norm(M, "nuc") = norm(M\', "nuc")',
    "a skew matrix": "let K : skew matrix d x d | claim det(K + I) > 0",
    "a nilpotent matrix": f"{SQUARE} | let k : dimension | assume M^k = 0 | claim I - M is invertible",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_claim_of_the_kind_is_proved(kind):
    _, found = attempt(KINDS[kind], effort=1)
    assert isinstance(found, Certificate), found
