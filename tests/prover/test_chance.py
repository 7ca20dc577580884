"""Each theory of chance and calculus proves a true claim, and not the slip beside it."""

import pytest

from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.prover.search import find_proof
from tests.kernel.phrases import claim

ANY = "let x, y, z : random scalar\nlet f, g : function(scalar) -> scalar\n"
PAIRWISE = ANY + "assume independent(x, y) and independent(x, z) and independent(y, z)\n"
MUTUAL = ANY + "assume independent(x, y, z)\n"
MARGINS = "let x, y ~ N(0, 1)\n"
VECTOR = "let m : vector p\nlet S : psd matrix p x p\nlet A, B : symmetric matrix p x p\nlet x ~ N(m, S)\n"
JOINT = "let x, y : random scalar\nlet r : scalar\nassume [x; y] ~ N(0, [1, r; r, 1])\n"
SAMPLE = "let x_i : iid random scalar for i in 1..n\nlet f : function(scalar) -> scalar\n"
NORMAL_SAMPLE = """let m : vector p
let S : pd matrix p x p
let a : nonzero vector p
let x_i ~ N(m, S) iid for i in 1..n
let xbar = sum(x_i for i in 1..n) / n
let A = sum((x_i - xbar) (x_i - xbar)' for i in 1..n)
"""
DENSITY = "let x, m : vector p\nlet S : pd matrix p x p\nlet y ~ N(m, S)\n"
SMOOTH = "let f : function(vector n) -> scalar\nlet x : vector n\n"
PATH = "let A, B : symmetric matrix n x n\nlet t : scalar\nlet M = A + t B\n"

CASES = [
    (MUTUAL, "independent(f(x) + y, g(z))", "independent(f(x) + y, g(y))"),
    (PAIRWISE, "E(x f(y)) = E(x) E(f(y))", "E(x y z) = E(x) E(y) E(z)"),
    (MUTUAL, "E(x y | y, z) = y E(x)", "E(x y | y + z) = y E(x)"),
    (ANY, "Var(x) = E(Var(x | y)) + Var(E(x | y))", "Var(x) = E(Var(x | y))"),
    (ANY, "E(E(x | y, z) | y) = E(x | y)", "E(E(x | z) | y) = E(x | y)"),
    (ANY, "E((y + z) x | y + z) = (y + z) E(x | y + z)", "E(y x | y^2) = y E(x | y^2)"),
    (ANY, "E((x - E(x | y))^2) <= E((x - g(y))^2)", "E((x - E(x | y))^2) <= E((x - g(z))^2)"),
    (
        ANY + "assume independent(x, z) and E(z) = 0 and y = f(x) + z\n",
        "E((y - g(x))^2) = Var(z) + E((f(x) - g(x))^2)",
        "E((y - g(y))^2) = Var(z) + E((f(x) - g(y))^2)",
    ),
    (MARGINS, "independent(x, y) implies x + y ~ N(0, 2)", "Cov(x, y) = 0 implies x + y ~ N(0, 2)"),
    (MARGINS, "independent(x, y) implies x^2 + y^2 ~ chi2(2)", "Cov(x, y) = 0 implies independent(x, y)"),
    (MARGINS, "E(x^6) = 15 and E(exp(x)^2) = exp(2)", "E(x^2 y^2) = 1 + 2 E(x y)^2"),
    (VECTOR, "x - m in range(S)", "x in range(S)"),
    (VECTOR, "(x - m)' pinv(S) (x - m) ~ chi2(rank(S))", "(x - m)' pinv(S) (x - m) ~ chi2(p)"),
    (VECTOR, "Var(x' A x) = 2 tr(A S A S) + 4 m' A S A m", "Var(x' A x) = 2 tr(A S A S)"),
    (VECTOR, "A S B = 0 implies independent(x' A x, x' B x)", "A B = 0 implies independent(x' A x, x' B x)"),
    (
        "let C : symmetric matrix n x n\nlet z ~ N(0, I(n))\nlet k : dimension\n",
        "z' C z ~ chi2(k) iff C is idempotent and rank(C) = k",
        "z' C z ~ chi2(k) iff tr(C) = k",
    ),
    (JOINT, "y | x ~ N(r x, 1 - r^2)", "y | x ~ N(r x, 1)"),
    (JOINT, "E(y^2 | x) = r^2 x^2 + 1 - r^2", "E(y | x^2) = r x"),
    (SAMPLE, "Var(sum(f(x_i) for i in 1..n)) = n Var(f(x_1))", "Var(sum(f(x_1) for i in 1..n)) = n Var(f(x_1))"),
    (SAMPLE, "n E(x_1 | sum(x_i for i in 1..n)) = sum(x_i for i in 1..n)", "E(x_n | x_1) = E(x_1)"),
    (
        SAMPLE + "let k : index n\n",
        "independent(sum(x_i for i in 1..k), sum(x_i for i in k + 1..n))",
        "independent(sum(x_i for i in 1..k), sum(x_i for i in k..n))",
    ),
    (MARGINS + "let f : function(scalar) -> scalar\n", "E(f(-x)) = E(f(y))", "E(y f(-x)) = E(y f(x))"),
    (NORMAL_SAMPLE, "independent(xbar, A)", "independent(x_1, A)"),
    (NORMAL_SAMPLE, "a' A a / (a' S a) ~ chi2(n - 1)", "a' A a / (a' S a) ~ chi2(n)"),
    (DENSITY, "normal_pdf(m, m, S) = 1 / sqrt((2 pi)^p det(S))", "normal_pdf(m, m, S) = 1 / sqrt(2 pi det(S))"),
    (DENSITY, "-2 E(log(normal_pdf(y, m, S))) = p + log(det(2 pi S))", "E(log(normal_pdf(y, m, S))) = p"),
    (
        "let x : nonzero scalar\nlet v : positive scalar\n",
        "normal_pdf(x, 0, v) <= normal_pdf(x, 0, x^2)",
        "normal_pdf(x, 0, v) <= normal_pdf(x, 0, abs(x))",
    ),
    (SMOOTH, "(f(x) <= f(w) for w : vector n) implies grad(f(x), x) = 0", "f(x) <= f(0 x) implies grad(f(x), x) = 0"),
    (
        PATH,
        "eigval(M, 1) > eigval(M, 2) implies diff(eigval(M, 1), t) = eigvec(M, 1)' B eigvec(M, 1)",
        "diff(eigval(M, 1), t) = eigvec(M, 1)' B eigvec(M, 1)",
    ),
]


def is_proved(declared, text, seconds):
    found = claim(f"{declared}claim {text}", separator="\n")
    proofs = [(link, find_proof(found, link, {}, seconds)) for link in found.links]
    return all(isinstance(proof, Certificate) and check_certificate(found, x.statement, proof) for x, proof in proofs)


@pytest.mark.parametrize(("declared", "true", "slip"), CASES, ids=[case[1] for case in CASES])
def test_the_claim_is_proved_and_the_slip_is_not(declared, true, slip):
    assert is_proved(declared, true, 1)
    assert not is_proved(declared, slip, 0.05)
