"""A formula with two readings has a verdict only if they agree, and one unreadable link costs only its own."""

import re
from pathlib import Path

import pytest
import sympy

import symcheck
from symcheck.checking.runner import check_sources
from symcheck.elaboration.sources import read_source
from symcheck.terms.text import to_text

LETS = "% symcheck: let A, B : matrix n x n\n% symcheck: let a, b : scalar\n% symcheck: let x : vector n\n"


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    """The steps of each display, all checked in one run."""
    displays = {
        "agree": r"\|A\| \ge 0",
        "both false": r"\|A\| < 0",
        "differ": r"\|A\|^2 = \operatorname{tr}(A^T A) = \|A\|_F^2",
        "proviso, true": r"AB + 0 = AB \quad \text{(nice matrices)}",
        "proviso, false": r"AB = BA \quad \text{(nice matrices)}",
        "reason": r"AB = BA \quad \text{(cyclic property)}",
    }
    path = tmp_path_factory.mktemp("readings") / "notes.tex"
    path.write_text(LETS + "".join(f"\\[ {text} \\]\n" for text in displays.values()))
    return dict(
        zip(displays, (result.links for result in check_sources([read_source(path)], repairs=False)), strict=True)
    )


def test_verdicts_of_readings(steps):
    assert {name: [step.verdict for step in found] for name, found in steps.items()} == {
        "agree": ["proved"],
        "both false": ["refuted"],
        "differ": ["error", "proved"],
        "proviso, true": ["proved"],
        "proviso, false": ["error"],
        "reason": ["refuted"],
    }
    assert steps["differ"][0].message == (
        "this has two readings: `norm(A)^2 = tr(A' A)` is proved, but `norm(A, 2)^2 = tr(A' A)` is refuted"
    )


def test_no_verdict_on_the_misreadings_is_wrong_and_half_are_decided():
    path = Path(__file__).parents[1] / "data" / "misreadings.tex"
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 2)
    expected = {number: found[1] for number, line in lines if (found := re.search(r"expect: (\w+)", line))}
    verdicts = {number: set() for number in expected}
    for result in symcheck.check(path, repairs=False, timeout=1):
        verdicts.get(result.line, set()).add(result.verdict)
    assert [line for line, found in verdicts.items() if found - {expected[line], "error", "undecided"}] == []
    assert sum(found == {expected[line]} for line, found in verdicts.items()) >= 28


@pytest.mark.parametrize(
    ("display", "lines"),
    [
        (r"\[ a = b \propto 1 = a \]", ["error: a formula with `\\propto` cannot be checked", "a = b and 1 = a"]),
        (r"\[ a = b = (1 + a \]", ["error: this `(` is not closed, or closes nothing", "a = b"]),
        (r"\[ a = b = \hat{1} \]", ["error: `\\hat` can stand only over a name", "a = b"]),
        (r"\[ a = b \text{ and } a = \foo \]", ["error: the command `\\foo` is not defined", "a = b"]),
        (r"\[ a = 0 \to b = 0 = a \]", ["error: a formula with `\\to` cannot be checked"]),
        (r"\[ a + b \] that is \[ = b + a \]", ["a + b = b + a"]),
        (r"\[ x_{i+1} \le x_i \quad \forall i \]", ["x[i + 1] <= x[i] for i in 1..n - 1"]),
        (r"\[ x_i = 0, \quad i = 1,2,...,n^{\prime} \]", ["x[i] = 0 for i in 1..nprime"]),
        (r"\[ x = (x_1, \dots, x_n) \]", ["x = x"]),
        (r"\[ a = b \quad \textcircled{1} \]", ["a = b"]),
        ("% symcheck: assume\n\\[ b = 2a \\text{ where } a > 0 \\]", ["assume b = 2 a", "assume a > 0"]),
        (
            "% symcheck: assume\n\\[ \\|A\\| = 1 \\]",
            ["error: this has two readings: `norm(A) = 1` and `norm(A, 2) = 1`"],
        ),
        ("% symcheck: define\n\\[ 2A = E \\]", ["let E = 2 A"]),
        ("% symcheck: define\n\\[ Y = AB; Y \\in \\mathbb{R}^{n \\times n} \\]", ["let Y = A B"]),
        ("% symcheck: define\n\\[ J(x_1, a) = a x_1 \\]", ["let J(x_1, a) = a x_1"]),
        ("% symcheck: define\n\\[ x^B = Bx \\] \\[ x^B = x \\]", ["let x_B = B x", "x_B = x"]),
        (
            "% symcheck: define\n\\[ K(A) = \\operatorname{tr}(A) + A \\]",
            ["error: the shapes differ: a scalar and n x n"],
        ),
        ("% symcheck: let A_star : scalar\n\\[ A_* = a \\]", ["A_star = a"]),
        ("% symcheck: let y_t : scalar for t in 1..n\n\\[ y^2 = \\sum_t y^t \\]", ["y_2 = sum(y_t for t in 1..n)"]),
        ("% symcheck: let D = diag(x_1, ..., x_n)", ["let D = diag(x)"]),
        ("% symcheck: let d(i, j) = x_i - x_j\n\\[ d_{12} = a \\]", ["let d(i, j) = x[i] - x[j]", "d(1, 2) = a"]),
        ("% symcheck: let f(a) = a^3\n\\[ f'(2) = 12 \\]", ["let f(a) = a^3", "(diff(f(a), a) at a = 2) = 12"]),
    ],
)
def test_display(read_file, display, lines):
    assert read_file(LETS + display, "notes.tex").lines == lines


def test_a_hypothesis_fixes_how_a_name_is_printed(read_file):
    text = "% symcheck: let theta : scalar\n% symcheck: assume\n\\[ \\vartheta > 0 \\]\n\\[ \\theta > 0 \\]"
    assert "printed in two ways" in read_file(text, "notes.tex").errors[0].message


def test_a_variable_with_its_space_may_or_may_not_keep_its_type(read_file):
    text = "% symcheck: let v : unit vector n\n\\[ \\min_{v \\in \\mathbb{R}^n} v^T v = 0 \\]"
    (link,) = read_file(text, "notes.tex").claims[0].links
    assert [term.args[0].data[0].properties for term in (link.statement, *link.rivals)] == [("unit",), ()]


@pytest.mark.parametrize(
    ("display", "words"),
    [
        (r"x A x^T = a", "`x' A x`"),
        (r"A + x = A", "`c ones(n)'`"),
        (r"\sum_{k \in K} x_k = a", "cannot run over the set `K`"),
        (r"A_k = x", "`let k : index n`"),
        (r"a \le b \text{ avec } b = 1", 'cannot read the words "avec'),
        (r"\psi(x) = a", "`let psi(x) = ...`"),
    ],
)
def test_message(read_file, display, words):
    error = read_file(f"{LETS}\\[ {display} \\]", "notes.tex").errors[0]
    assert words in f"{error.message} {error.hint}"


def test_too_many_readings(read_file):
    terms = " + ".join(rf"\cos(a + {k}) b" for k in range(6))
    assert "limit of 32 readings" in read_file(f"{LETS}\\[ {terms} = a \\]", "notes.tex").errors[0].message


@pytest.mark.parametrize(("sign", "verdict"), [("nonnegative", "refuted"), ("positive", "proved")])
def test_a_sympy_symbol_keeps_its_stated_range(sign, verdict):
    m = sympy.Symbol("m", integer=True, **{sign: True})
    assert symcheck.prove(sympy.Ge(sympy.Trace(sympy.Identity(m + 1)), 2, evaluate=False)).verdict == verdict


def test_a_letter_stands_for_a_function_until_it_is_declared(read_file):
    comments = ("let S : symmetric matrix n x n", "write eigvec as u", "write eigval as mu", "write eigvals as mu")
    text = "".join(f"% symcheck: {line}\n" for line in comments)
    text += r"\[ u_{1}(S)^\top \mu(S) = \mu_2(S)^2 \]" + "\n% symcheck: let mu : scalar\n" + r"\[ \mu (S + S) = S \]"
    assert read_file(text, "notes.tex").lines == ["eigvec(S, 1)' eigvals(S) = eigval(S, 2)^2", "mu (S + S) = S"]


@pytest.mark.parametrize(
    ("role", "display", "proviso"),
    [
        ("assume", r"y = Qx \quad \text{(orthogonal transformation)}", "orthogonal transformation"),
        ("assume", r"\|y\| = 1 \tag{positive entries}", "positive entries"),
        ("define", r"y = Qx \quad \text{(a rotation)}", "a rotation"),
        ("assume", r"y^T x = 0 \quad \text{(orthogonal)}", ""),
        ("assume", r"y = Qx \quad \text{(by definition)}", ""),
        ("define", r"y = x / \|x\| \quad \text{(a unit vector)}", ""),
    ],
)
def test_words_beside_a_hypothesis_are_a_proviso_of_later_claims_about_it(read_file, role, display, proviso):
    lets = "% symcheck: let x, y, z : vector n\n% symcheck: let Q : matrix n x n\n"
    found = read_file(f"{lets}% symcheck: {role}\n\\[ {display} \\]\n\\[ y = 0 \\] \\[ z = 0 \\]", "notes.tex")
    assert [claim.links[0].proviso for claim in found.claims] == [proviso, ""]


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("a = b = c = 1 = 2", ["error: `c` is not declared", "a = b and 1 = 2"]),
        ("a = b = 1 + = 2 = a", ["error: expected a value, but found `=`", "a = b and 2 = a"]),
        ("a = b = |a| and x = 0", ["error: expected a value, but found `|`", "a = b and x = 0"]),
        ("a > 0 implies a = b = x", ["error: the shapes differ: a scalar and n x 1", "a > 0 implies a = b"]),
        ("x[i] = a = c for i in 1..n", ["error: `c` is not declared", "x[i] = a for i in 1..n"]),
        ("a = b = 1 if a > 0", ["error: `if` is not declared"]),
        ("c > 0 implies a = b = 1", ["error: `c` is not declared"]),
        ("x[i] = a = c for some i in 1..n", ["error: `c` is not declared"]),
        ("a = b = (1 for i in 1..n where a > 0", ["error: expected `)`, but found the end"]),
    ],
)
def test_in_a_claim_file_an_unreadable_link_costs_only_itself(read_file, claim, lines):
    found = read_file(f"let a, b : scalar\nlet x : vector n\nclaim {claim}").lines
    assert found == lines


def test_a_later_display_may_mean_the_witness_of_an_earlier_one(read_file):
    found = read_file(LETS + r"\[ A = B^T \text{ for some } B \] \[ B = A^T \] \[ A = 0 \]", "notes.tex")
    assert [claim.links[0].proviso for claim in found.claims] == ["", "for some B", ""]


@pytest.mark.parametrize(
    ("claim", "readings"),
    [
        ("-b/2a = 1", ["-b / 2 * a = 1", "-b / (2 a) = 1"]),
        ("b/ab = 1", ["b / a * b = 1", "b / (a b) = 1"]),
        ("1/2 a = 1/2x'x", ["1 / 2 * a = 1 / 2 * x' x"]),
        ("a^2n = a^2b", ["a^2 n = a^2 b", "a^(2 n) = a^2 b"]),
        ("(a^2)' = 2 a", ["(a^2)' = 2 a", "diff(a^2, a) = 2 a"]),
        ("a^1/2 = 1", []),
        ("x(1) = x", []),
        ("g(a) = 1", []),
    ],
)
def test_plain_text_as_it_is_typed_in_haste(read_file, claim, readings):
    found = read_file(f"let a, b : scalar\nlet x : vector n\nlet g = a^2\nclaim {claim}")
    links = [link for claim in found.claims for link in claim.links]
    assert [to_text(term) for link in links for term in (link.statement, *link.rivals)] == readings
    assert readings or "two readings" in found.errors[0].message


def test_a_derivative_is_taken_at_the_point_that_follows_it(tmp_path):
    (path := tmp_path / "notes.tex").write_text(
        LETS + "% symcheck: let g = (a + 1)^2\n\\[ g'(0) = 2 \\] \\[ g'(0) = 0 \\]"
    )
    assert [result.verdict for result in symcheck.check(path, repairs=False)] == ["proved", "refuted"]


def test_markdown_may_double_a_backslash(read_file):
    text = "<!-- symcheck: let x : vector n -->\n$$ \\\\|x\\\\| \\\\, 2 = \\max\\\\{1, 2\\\\} $$"
    assert read_file(text, "notes.md").lines == ["norm(x) * 2 = max(1, 2)"]
