import pytest

from symcheck.refuter.counterexamples import find_counterexample, settle
from symcheck.refuter.examples import Counterexample, Empty, Misuse, Settled
from symcheck.refuter.instances import find_witness
from symcheck.terms.text import to_text

CUBIC = "let S = [4, 1, 1; 1, 3, 0.5; 1, 0.5, 2] | let v : unit vector 3 | "
TABLE = "let R = corr([1, 2, 3; 2, 1, 5; 4, 4, 4; 0, 3, 9; 7, 1, 1]) | "
TIED = "let S = [2, 0, 0; 0, 2, 0; 0, 0, 1] | "


@pytest.fixture
def settled(read):
    def result(text):
        claim = read(text)
        return settle(claim, claim.statement, 60)

    return result


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(3 + 2 sqrt(2)) = 1 + sqrt(2)",
        "cos(pi / 5) = (1 + sqrt(5)) / 4",
        "4 atan(1/5) - atan(1/239) = pi / 4",
        "acos(1/2) = pi / 3",
        "log(6) = log(2) + log(3)",
        "sin(1)^2 + cos(1)^2 = 1",
        "8^(1/3) = 2 and 0^0 = 1 and (-1)^3 = -1",
        "exp(pi) > pi^exp(1)",
        "sum(1 / j for j in 3..2) = 0 and det(I(0)) = 1",
        "sum(1 / (j - 2) for j in 1..4 where j != 2) = 1 / 2",
        "1 = 2 implies 1 / 0 = 3",
        "(j - 2) / (j - 2) = 1 for j in 1..3 where j != 2",
        CUBIC + "sqrtm(S) sqrtm(S) = S",
        CUBIC + "S eigvec(S, 2) = eigval(S, 2) eigvec(S, 2)",
        CUBIC + "prod(eigval(S, j) for j in 1..3) = det(S)",
        CUBIC + "max(v' S v over v) = eigval(S, 1)",
        CUBIC + "eigvec(S, 3) in argmin(v' S v over v)",
        CUBIC + "let j, k : index 3 | assume j < k | eigval(S, j) > eigval(S, k)",
        TABLE + "sum(eigval(R, j) for j in 1..3) = 3",
        TIED + "eigvecs(S, 2) eigvecs(S, 2)' = [1, 0, 0; 0, 1, 0; 0, 0, 0]",
        TIED + "eigvec(S, 1) = eigvec(S', 1) and eigvec(S, 1)[3] = 0",
        "eigvecs(I(3)) is orthogonal",
        "let x : vector 2 | min(norm(x) over x where x[1] + x[2] = 2) = sqrt(2)",
        "let B : matrix 2 x 2 | min(norm([3, 0; 0, 2] - B)^2 over B where rank(B) <= 1) = 4",
        "let W : orthonormal matrix 3 x 2 | max(tr(W' [1, 0, 0; 0, 5, 0; 0, 0, 2] W) over W) = 7",
        "let t : scalar | min((2 t^2 - 2 t + 2) / (1 + t^2) over t) = 1",
        "eigvecs([2, 1; 1, 2]) ~= [-0.707, 0.707; -0.707, -0.707]",
        "eigval(I(40) + ones(40) ones(40)', 1) = 41",
        "1 / 3000 ~= 3.33e-4",
    ],
)
def test_true(settled, text):
    assert isinstance(settled(text), Settled)


@pytest.mark.parametrize(
    "text",
    [
        "exp(pi sqrt(163)) = 262537412640768744",
        "sqrt(2) = sqrt(2 + 10^-400)",
        "acos(-1/2) = pi / 3",
        "atan(tan(2)) = 2",
        "1 / (j - 2) > 0 for j in 1..3 where j != 2",
        "eigvec([2, 1; 1, 2], 1) = [1; 1] / sqrt(2)",
        "eigvec([2, 1; 1, 2], 1) = eigvec([4, 2; 2, 4], 1)",
        "eigvec([2, 1; 1, 2], 1) ~= [0.707; -0.707]",
        "det(eigvecs(I(2))) = 1",
        "exp(100000) ~= 3",
        "2 / 3 ~= 0.68",
        "-2 / 3 ~= -0.65",
        CUBIC + "let j : index 3 | eigval(S, j) > 2",
        CUBIC + "max(v' S v over v) = tr(S)",
        "let x : positive scalar | min(x over x) = 0",
        "let x : positive scalar | min(x + 1 / x over x) = 1",
        "let x : scalar | max(x^2 over x) >= 0",
        "let t : scalar | max(t^2 / (1 + t^2) over t) = 1",
    ],
)
def test_false(settled, text):
    assert isinstance(settled(text), Counterexample)


@pytest.mark.parametrize("text", ["abs(eigvec(S, 1)[1]) = 1", "eigvec(S, 1) ~= [1.0; 0.0; 0.0]"])
def test_false_for_some_rotations(read, text):
    claim = read(TIED + text)
    assert not isinstance(settle(claim, claim.statement, 60), Settled)
    assert find_counterexample(claim, claim.statement, 60, 1).choices


@pytest.mark.parametrize(
    "text",
    [
        "inv([1, 2; 2, 4]) = I",
        "tan(pi / 2) = 0",
        "1 / (sqrt(2) sqrt(3) - sqrt(6)) = 0",
        "(-8)^(1/3) = -2",
        "sum(1 for j in 3..1) = 0",
        "1 = 2 or log(0) = 1",
        "assume 1 = 2 | 3 = 3",
    ],
)
def test_a_claim_about_nothing(settled, text):
    assert isinstance(settled(text), Empty)


@pytest.mark.parametrize(
    "text",
    [
        "let a : scalar | assume a^2 < 0 | 1 = 2",
        "let t : scalar | max(atan(t) over t) >= 0",
        "let t : scalar | max(sin(t) over t) = 1",
        "let a : scalar | a = a",
    ],
)
def test_what_cannot_be_known_is_left_open(read, text):
    claim = read(text)
    assert settle(claim, claim.statement, 0.3) is None


@pytest.mark.parametrize("text", ["eigval([1, 2; 3, 4], 1) > 0", "sqrtm([1, 0; 0, -1]) = I"])
def test_misuse(settled, text):
    assert isinstance(settled(text), Misuse)


@pytest.mark.parametrize(
    ("digits", "words"),
    [("[0.67; 0.33]", "value rounded"), ("[0.66; 0.33]", "truncated, not"), ("[0.66; 0.3]", "some truncated")],
)
def test_how_digits_matched(settled, digits, words):
    assert words in settled(f"[2; 1] / 3 ~= {digits}").notes[0]


def test_the_right_digits(settled):
    assert to_text(settled("[sqrt(2); -2 / 3] ~= [1.400; -0.5]").digits) == "[1.414; -0.7]"


@pytest.mark.parametrize(
    "text",
    [
        "2^exp(25) = 1",
        "let k : index 2 | [1, 1; 1, 0]^(99999999999 k) = 0",
        "let k : index 2 | 10^(99999999999 k) = 0",
        "tr(I(2000)) = 1",
        "exp(exp(exp(100))) = 1",
        "prod(10^9999 for j in 1..1000) = 0",
        "let A : matrix 2000 x 2000 | A = 0",
        "let x_i : scalar for i in 1..100000 | x_1 = 0",
    ],
)
def test_huge_input_is_given_up(read, text):
    claim = read(text)
    assert settle(claim, claim.statement, 60) is None
    assert find_counterexample(claim, claim.statement, 0.2, effort=1) is None
    assert bool(find_witness(claim, claim.statement, 0.1)) == text.startswith(("let A", "let x"))  # no values needed
