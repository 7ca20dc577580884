from pathlib import Path

import pytest

from symcheck.elaboration.statements import read_claims, read_statement
from symcheck.terms.claims import Note, Place, Unreadable
from symcheck.terms.text import declaration_text, to_text

LETS = """let A, B : matrix n x n
let X : matrix m x n
let x, y : vector n
let a, b : scalar
let z_i : vector n for i in 1..m
let j : index n
"""


@pytest.mark.parametrize(
    ("written", "reading"),
    [
        ("AB' = A^Tx x'", "A B' = A' x x'"),
        ("-a b + a / b a = -a^2", "-a b + a / b * a = -a^2"),
        ("A^-T = (A^-1)^T", "(A')^-1 = (A^-1)'"),
        ("A^(1/2) = A^(-1/2)", "sqrtm(A) = inv(sqrtm(A))"),
        ("ax + by = 0", "a x + b y = 0"),
        ("A (x) = a(x)", "A x = a x"),
        ("x [1, 2] = [x, 2x]", "x * [1, 2] = [x, 2 x]"),
        ("X' X + a I = I", "X' X + a I(n) = I(n)"),
        ("[A, 0; 0, X X'] = I", "[A, 0; 0, X X'] = I(m + n)"),
        ("[I, 0; X, I] = 0", "[I(n), zeros(n, m); X, I(m)] = zeros(m + n, m + n)"),
        ("[I, 0; 0, X X'] * [x; X x] = 0", "[I(n), 0; 0, X X'] * [x; X x] = zeros(m + n, 1)"),
        ("kron(I, A) vec(X') = 0", "kron(I(m), A) vec(X') = zeros(m n, 1)"),
        ("[x; 0; 0] = [y; a; b]", "[x; 0; 0] = [y; a; b]"),
        ("x' A = 0'", "x' A = zeros(n, 1)'"),
        ("0 in argmin(x' x over x)", "zeros(n, 1) in argmin(x' x over x)"),
        ("z_1 = z_(m - 1) + z[2]", "z_1 = z_(m - 1) + z_2"),
        ("A_1j = x_j", "A[1, j] = x[j]"),
        ("A[:, j+1..n]' x = 0", "A[:, j + 1..n]' x = 0"),
        ("not a = b and a < b or a > b implies a != b iff x = +-y", None),
        ("(a = 0 or b = 0) and A is not psd", "(a = 0 or b = 0) and not A is psd"),
        ("A is positive semi-definite", "A is psd"),
        ("z_i' z_k = 0 for i, k in 1..m where i != k", "(i != k implies z_i' z_k = 0 for k in 1..m) for i in 1..m"),
        ("max(a, b) >= max(x' y over x where x' x = 1)", "max(a, b) >= max(x' y over x : vector n where x' x = 1)"),
        ("(a, b) in argmin(a^2 + b^2 over a, b)", "(a, b) in argmin(a^2 + b^2 over a : scalar, b : scalar)"),
        ("x ~= x", "error: the right side of `~=` must be a printed number, vector or matrix"),
        ("[a; b] ≈ [1.50, −2]′", "[a; b] ~= [1.50; -2]"),
        ("x’ A⁻¹ x ≤ a² × b", "x' A^-1 x <= a^2 b"),
    ],
)
def test_statement(read_file, written, reading):
    wanted = read_file(LETS + f"claim {reading or written}") if not (reading or "").startswith("error") else None
    found = read_file(LETS + f"claim {written}")
    if wanted is None:
        assert found.lines == [reading]
    else:
        assert found.errors == []
        assert found.claims[0].statement is wanted.claims[0].statement
        assert reading or found.lines == [written]


@pytest.mark.parametrize(
    ("written", "column", "message", "hint"),
    [
        ("x A x' = a", 9, "cannot multiply n x 1 by n x n", "`x' A x`"),
        ("X = X'", 9, "m x n and n x m", "`X' = X'`"),
        ("A + 1 = A", 9, "n x n and a scalar", "multiply it by `I`"),
        ("Q x = x", 7, "`Q` is not declared", "let Q : matrix"),
        ("w_i = x", 7, "`w_i` is not declared", "for i in 1..n"),
        ("z = x", 7, "is a family", ""),
        ("rnak(A) = n", 7, "no function `rnak`", "`rank`"),
        ("tr(I) = n", 10, "size of I", "I(n)"),
        ("[I, 0; 0, 0] = A", 8, "size of I", ""),
        ("[1 2; 3 4] = A", 10, "side by side", ""),
        ("norm([1 -2]) = a", 12, "two readings", ""),
        ("a^b^2 = a", 10, "two readings", ""),
        ("A B", 7, "not a statement", ""),
        ("(A = B", 13, "expected `)`", ""),
        ("a = 1 implies b = 1 implies a = b", 27, "two readings", ""),
    ],
)
def test_error(read_file, written, column, message, hint):
    (error,) = read_file(LETS + f"claim {written}").errors
    assert (error.place.line, error.place.column) == (7, column)
    assert message in error.message
    assert hint in error.hint


def test_a_name_with_two_readings(read_file):
    (error,) = read_file("let a, b, c, ab, bc : scalar\nclaim abc = 0").errors
    assert error.message == "`abc` has two readings: `a b c` and `a bc`"


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ("A : matrix 3x3", "A : matrix 3 x 3"),
        ("A : matrix nxp", "A : matrix n x p"),
        ("A : pd matrix k + 1 × k + 1", "A : pd matrix (k + 1) x (k + 1)"),
        ("Σ : positive definite matrix x x x", "Sigma : pd matrix x x x"),
        ("x_k, y_k : iid random vector p for k in 0..n", "x_i, y_i : iid random vector p for i in 0..n"),
        ("x̄, λ₁ : nonzero scalar", "xbar, lambda_1 : nonzero scalar"),
    ],
)
def test_declaration(read_file, written, declared):
    assert declaration_text(read_file(f"let {written}").items[0].symbols) == declared


@pytest.mark.parametrize(
    "written",
    [
        "A : symmetric matrix m x n",
        "v : unit matrix 2 x 2",
        "v : vector 0",
        "v : vector",
        "n : vector n",
        "x : iid random scalar",
        "x_i : vector i for i in 1..n",
        "x_i : vector n_i for i in 1..n",
        "x : scalar for i in 1..n",
        "f(x, x) = x",
        "f(x) = x + nothing",
    ],
)
def test_bad_declaration(read_file, written):
    assert len(read_file(f"let {written}").errors) == 1


def test_sections_share_the_top_and_may_hide_it(read_file):
    first, second, third = read_file(
        'let A : matrix n x n\nassume A = A\'\nsection one "Title"\nassume A = 0\nclaim A = A\n'
        "section two\nlet A : matrix n x n\nclaim A = A\nsection three\nclaim A = A"
    ).claims
    assert [len(claim.assumptions) for claim in (first, second, third)] == [2, 1, 1]
    assert first.statement is third.statement is not second.statement
    assert second.statement.free - second.assumptions[0].free


def test_a_hidden_declaration_holds_only_where_its_symbol_is_still_used(read_file):
    text = "let W : orthonormal matrix p x k\nlet P = W\nsection s\nlet W : scalar\nclaim k <= p\nclaim P = 0"
    assert [list(map(repr, claim.symbols)) for claim in read_file(text).claims] == [
        ["p", "k", "W#1"],
        ["p", "k", "W#1", "W"],
    ]


def test_nothing_is_checked_without_a_failed_hypothesis(read_file):
    for failed in ("assume a >", "asume a > 0", "a > 0"):
        lines = read_file(
            f"let a : scalar\nsection s\nclaim a = a\n{failed}\nclaim a > 0\nsection t\nclaim a = 1"
        ).lines
        assert lines[0] == "a = a"
        assert lines[2:] == ["error: this may depend on line 4, which could not be read", "a = 1"]


def test_a_failed_declaration_hides_the_earlier_one(read_file):
    lines = read_file("let a, b : scalar\nlet a : postive scalar\nlet c = a\nclaim c = a\nclaim b = b").lines
    assert lines[2:] == ["error: `c` has no meaning, as line 3 could not be read", "b = b"]


def test_an_optimum_binds_through_definitions_and_keeps_earlier_assumptions(read_file):
    (claim,) = read_file(
        "let u, v : unit vector p\nlet s = v' u\nlet g(t) = s + t\nassume v[1] = 0 and u[1] = 1\n"
        "let best = max(g(s) over v)\nassume v[2] = 0\nclaim best = 1"
    ).claims
    optimum = claim.statement.args[0].args[0]
    assert sorted(symbol.name for symbol in optimum.free) == ["p", "u"]
    assert to_text(optimum) == "max(g(s) over v : unit vector p where v[1] = 0)"


def test_bound_variables_capture_nothing(read_file):
    summed, optimised = read_file(
        "let x, v : vector n\nlet j : index n\nlet f(t) = sum(t x[j] for j in 1..n)\nlet g(w) = max(w' v over v)\n"
        "claim f(x[j]) = 0\nclaim g(v) = 0"
    ).claims
    assert to_text(summed.statement.args[0].args[0]) == "sum(x[j] x[j2] for j2 in 1..n)"
    assert to_text(optimised.statement.args[0].args[0]) == "max(v' v2 over v2 : vector n)"


def test_a_defined_family_keeps_its_range(read_file):
    (claim,) = read_file(
        "let x : vector n\nlet k, j : index n\nlet y_i = x[i] for i in 1..k\nlet z_i = x[i] for i in 1..n\n"
        "claim y_j = y_k + z_j + sum(y_i for i in 2..k)"
    ).claims
    members = [to_text(term.args[0]) for term in claim.statement.walk() if term.op == "def"]
    assert members == ["ones(k)[j] x[j]", "x[k]", "x[j]", "x[i]"]


def test_links_have_their_own_places_reasons_and_citations(read_file):
    reading = read_file(
        'let a, b : scalar\nnote "Two # lines,\n  let us say."\nclaim split "A title": (a + b)^2  # a comment\n'
        '    = a^2 + 2 a b + b^2  because "expand"\n\n    >= 0 by square(x = a + b), cases(a = 0, a != 0) when a b, a'
    )
    (claim,) = reading.claims
    assert reading.items[1] == Note("Two # lines, let us say.", reading.items[1].place)
    assert (claim.name, claim.title, len(claim.triggers[0])) == ("split", "A title", 2)
    assert [(link.place.line, link.reason) for link in claim.links] == [(5, "expand"), (7, "")]
    cited = [(c.name, [(name, to_text(value)) for name, value in c.arguments]) for c in claim.links[1].citations]
    assert cited == [("square", [("x", "a + b")]), ("cases", [(None, "a = 0"), (None, "a != 0")])]


def test_keywords_can_be_names(read_file):
    assert read_file("let by, when, over : scalar\nclaim 2 by = when over").lines == ["2 by = when over"]


def test_data_is_read_from_the_files_folder(read_file):
    (claim,) = read_file('claim mean(data("t.csv", "b")) = 3', t_csv="a,b\n1,2.5\n2,3.5\n").claims
    assert claim.statement.args[0].args[0].data.rows == ((2.5,), (3.5,))
    assert "missing.csv" in read_file('let X = data("missing.csv")').errors[0].message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(read_file, encoding):
    text = "section s “Über”\r\nlet\tx :\u00a0vector n \r\nclaim a: x’ x\r\n\t>= 1 – 1\r\n"
    reading = read_file(text.encode(encoding))
    assert (reading.lines, reading.source.sections[0].title) == (["x' x >= 1 - 1"], "Über")


def test_one_statement():
    (section,) = read_statement("A' = A", ["A : matrix n x n"], ["A is symetric"]).sections
    assert [item.place for item in section.items if isinstance(item, Unreadable)] == [
        Place("<assume 1>", 1, 6),
        Place("<claim>", 1, 1),
    ]


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("data/claims/*.claims")), ids=lambda p: p.stem)
def test_claim_sets_read_and_print_back(path):
    def statements(lines):
        items = [item for section in read_claims("\n".join(lines)).sections for item in section.items]
        assert not [item for item in items if isinstance(item, Unreadable)]
        return {item.place.line: item.statement for item in items if hasattr(item, "links")}

    lines = path.read_text(encoding="utf-8").splitlines()
    read = statements(lines)
    assert len(read) == sum(line.startswith(("claim", "refute")) for line in lines)
    assert statements(f"claim {to_text(read[n])}" if n in read else line for n, line in enumerate(lines, 1)) == read
