"""The proofs that bare claims get: what they say, and that the prover accepts each step."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.elaboration.statements import read_claims
from symcheck.errors import InputError
from symcheck.explain.arguments import argue
from symcheck.explain.book.elementary import AXIOM_STATEMENTS
from symcheck.explain.book.entries import entry_named, written
from symcheck.explain.book.scripts import script_of
from symcheck.explain.laws import factorise, multiply_out, transposes
from symcheck.explain.linearity import linearity
from symcheck.explain.plurals import with_plurals
from symcheck.explain.products import bracketed, factorised, tidy, unbracketed
from symcheck.explain.proofs import Chain, Cite
from symcheck.explain.setting import Page, Setting
from symcheck.explain.traversal import spans_of
from symcheck.explain.wording import text as sentence
from symcheck.explain.writing import cited_lemmas, explain, known_lemmas
from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.kernel.normal_form import NormalForm
from symcheck.prover.search import find_proof
from symcheck.terms.claims import Claim, Link
from symcheck.terms.term import Term
from symcheck.terms.text import to_text
from tests.explain import book

DECLARED = """let A, B : matrix n x n
let S : symmetric matrix n x n
let X : matrix m x n
let x, y : vector n
let b : vector m
let v : unit vector n
let t : scalar
let r : random vector n
let z_i : vector n for i in 1..m
let mu = sum(z_i for i in 1..m) / m
let C = sum((z_i - mu) (z_i - mu)' for i in 1..m) / m
"""


def claims(text):
    sections = read_claims(f"{DECLARED}{text if 'claim ' in text else f'claim {text}'}\n").sections
    return [item for section in sections for item in section.items if isinstance(item, Claim)]


def certificate(claim, link, lemmas=None):
    found = find_proof(claim, link, lemmas or {}, 20)
    assert isinstance(found, Certificate), to_text(link.statement)
    return found


def proof(text, detail="normal"):
    (claim,) = claims(text)
    return explain(claim, [(link.statement, certificate(claim, link)) for link in claim.links], detail)


def said(parts):
    def spelled(span):
        return f"[{span.name}]" if isinstance(span, Cite) else span if isinstance(span, str) else f"`{to_text(span)}`"

    return "".join(map(spelled, spans_of(parts)))


def steps(parts):
    return [step for part in parts if isinstance(part, Chain) for step in part.steps]


@pytest.mark.parametrize(
    ("statement", "pattern"),
    [
        ("norm(x - v v' x)^2 = x' x - (v' x)^2", "inner product.*multiply out.*`v' v = 1`.*collect terms"),
        ("Var(r) = E(r r') - E(r) E(r)'", "definition of the variance.*multiply out.*linearity of expectation"),
        ("Var(x' r) = x' Var(r) x", "^(?!.*bilinear).*linearity of expectation"),
        ("sum(z_i - mu for i in 1..m) = 0", "linearity of the sum.*definition of `mu`"),
        ("tr(A B) = tr(B A)", "entries.*order of summation"),
        ("grad(x' S x, x) = 2 S x", r"dx' S x \+ x' S dx`by the product rule.*`S is symmetric`"),
        ("grad(log(det(A)), A) = inv(A)'", "Jacobi's formula"),
        ("assume A B = B A\nclaim (A + B) (A - B) = A A - B B", "multiply out.*`A B = B A`"),
        ("inv(A + x y') = inv(A) - inv(A) x y' inv(A) / (1 + y' inv(A) x)", r"check.*Put `c = 1 \+ y' inv\(A\) x`"),
        ("[t, 1; 0, t] * [t, 1; 0, t] = [t^2, 2 t; 0, t^2]", "multiply the matrices"),
        ("x' x + y' y >= 2 x' y", "a square is nonnegative"),
        ("C is psd", "for any vector.*a square is nonnegative"),
        ("inv(X' X) X' b in argmin(norm(b - X x)^2 over x)", r"xhat = .*since `X' \w = .*a square is nonnegative"),
        ("max(v' S v over v) = eigval(S, 1)", "Take any unit vector `v`.*Now take.*attained"),
        ("argmin(norm(X - X v v')^2 over v) = argmax(norm(X v)^2 over v)", "Only the last term depends on `v`"),
        ("norm(x + y)^2 = norm(x)^2 + norm(y)^2 implies x' y = 0", "by assumption.*multiply out.*Hence `x' y = 0`"),
        ("A' A z = norm(A, 2)^2 z for some z : unit vector n", "Take `z = eigvec.*the required properties"),
        ("let w ~ N(x, I(n))\nclaim A w ~ N(A x, A A')", "affine image.*linearity of expectation"),
        ("A = sqrtm(A A') Q for some Q : orthogonal matrix n x n", "singular value decomposition.*sqrtm_unique"),
        ("S = Q D Q' for some Q : orthogonal matrix n x n and D : diagonal matrix n x n", "^(?!.*at once).*So `S = Q"),
        ("det(I + A B') = det(I + A' B)", "^(?!.*sylvester_det).*in two ways"),
        ("hadamard(A A', x x') = sum(hadamard(A[:, i], x) hadamard(A[:, i], x)' for i in 1..n)", "We compare entries"),
        ("A' A = 0 iff A = 0", "Suppose that.*Conversely"),
        ("let k : dimension\nassume A A = A\nclaim A^k = A", "induction on `k`.*The case.*From `k` to"),
        ("let M = A + A'\nclaim M is symmetric", "^(?!.*since `M is symmetric`).*transpose of a sum"),
        ("tr(S S S) = sum(eigval(S, j)^3 for j in 1..n)", r"\[spectral theorem\].*orthonormal.*is diagonal"),
        (
            "let Q : orthogonal symmetric matrix n x n\nlet j : index n\nclaim eigval(Q, j)^2 = 1",
            "^(?!.*diagonal).*`Q is orthogonal`",
        ),
        ("sum((X inv(X' X) X')[i, i] for i in 1..m) = n", "definition of the trace.*cyclic"),
        ("tr(A' B) = sum(sum(A[i, j] B[i, j] for j in 1..n) for i in 1..n)", "In terms of the entries"),
        ("A B = 0 implies range(B) subset null(A)", r"Take any vector `B w`.*lies in `null\(A\)`"),
        ("A A = A implies null(A) = range(I - A)", "both inclusions.*Take any vector.*other inclusion"),
        ("t is eigenvalue of A implies t + 1 is eigenvalue of A + I", r"Take a vector `\w != 0`.*factorise"),
        ("S + c I is pd for some c : scalar", "least eigenvalue"),
        ("A A = A and A' = A implies tr(A' A) = tr(A) and A' A = A", "^Suppose that(?!.*Suppose)"),
        ("let Q : orthogonal matrix n x n\nclaim pinv(Q A) = pinv(A) Q'", "Penrose conditions.*symmetric.*pinv_unique"),
        (
            "let W : pd matrix m x m\nclaim inv(X' W X) X' W b in argmin((b - X x)' W (b - X x) over x)",
            r"`X' W \w = .*`W is pd`",
        ),
        ("let w ~ N(x, I(n))\nclaim Var(w' S w) = 2 tr(S S) + 4 x' S S x", "odd moments.*Isserlis"),
        (
            "let w ~ N(x, I(n))\nlet T : symmetric matrix n x n\nassume S T = 0\nclaim independent(w' S w, w' T w)",
            "function of `S w`.*uncorrelated",
        ),
        ("let w : random vector m\nassume E(w | r) = X r\nclaim E(w) = X E(r)", "tower rule.*linearity of expectation"),
        ("A A = A and t is eigenvalue of A implies t = 0 or t = 1", r"unit eigenvector.*`t\^2 = \w' A A \w`.*Hence"),
        ("let P : invertible matrix n x n\nclaim S = P' P implies S is pd", "for any vector.*strict.*independent"),
        ("(z' S z > 0 for z : nonzero vector n) implies S is pd", "^(?!.*rayleigh).*by assumption"),
        ("let K : skew matrix n x n\nclaim I + K is invertible", "skew-symmetric.*null space is trivial"),
        ("let P : pd matrix n x n\nclaim P + inv(P) - 2 I is psd", "eigenvector equation.*a square is nonnegative"),
        ("let P : invertible matrix n x n\nclaim cond(P) >= 1", "condition_by_singular.*singular values decrease"),
        ("let P : invertible matrix n x n\nclaim P P = P implies P = I", r"^(?!.*Multiplying).*`P = inv\(P\) \(P P\)`"),
        ("let P : pd matrix n x n\nclaim null(A' P A) = null(A)", "both inclusions.*As `P is pd`"),
        ("sum(x) / n <= max(x[i] for i in 1..n)", "No term of the sum exceeds the largest"),
        ("tr(A A) <= tr(A' A)", r"^(?!.*Case).*\[trace_schwarz\]"),
        ("A' B = 0 implies pinv(A) B = 0", r"pinv\(A\) pinv\(A\)' \(A' B\)`by the Penrose"),
        ("tr(A B A B) = vec(B')' kron(A', A) vec(B)", r"cyclic.*\[vec_of_product\]"),
        ("let s : scalar\nclaim inv(s I - A) - inv(t I - A) = (t - s) inv(s I - A) inv(t I - A)", "right side to see"),
        ("norm(x) = norm(y) implies (H x = y for some H : orthogonal matrix n x n)", "^Suppose(?!.*can choose)"),
        ("max(t, 0) >= 0", "^(?!.*Case).*maximum"),
        ("let P : idempotent matrix n x n\nclaim intersect(range(P), null(P)) = 0", "^(?!.*dim).*Take any vector"),
    ],
)
def test_the_argument_is_a_lecturers(statement, pattern):
    assert re.search(pattern, said(proof(statement)))


@pytest.mark.parametrize(
    "statement",
    [
        "inv(X' X) X' b in argmin(norm(b - X x)^2 over x)",
        "sum((z_i - x) (z_i - x)' for i in 1..m) = m C + m (mu - x) (mu - x)'",
        "tr(B' B) + 1 > 0",
        "y' S y <= eigval(S, 1) y' y",
    ],
)
def test_each_step_is_proved_afresh_and_continues_the_one_before(statement):
    (claim,) = claims(statement)
    found = proof(statement)
    for step in steps(found):
        twins = tuple(sorted(step.statement.free - set(claim.symbols)))
        inverses = [Term("is", x.args[0], data="invertible") for x in claim.statement.walk() if x.op == "inv"]
        certificate(
            claim._replace(symbols=claim.symbols + twins, assumptions=tuple(inverses)),
            Link(step.statement, claim.place),
        )
    for chain in (part.steps for part in found if isinstance(part, Chain)):
        assert all(a.statement.args[1] is b.statement.args[0] for a, b in zip(chain, chain[1:], strict=False))
    assert found


@pytest.mark.parametrize(
    ("statement", "barred"),
    [
        ("abs(x' y) <= norm(x) norm(y)", "schwarz"),
        ("(v' x)^2 <= x' x", "schwarz"),
        ("v' S v <= eigval(S, 1)", "rayleigh"),
        ("sum(eigval(S, j) for j in 1..n) = tr(S)", "trace_is_sum"),
        ("det(I + A B) = det(I + B A)", "sylvester_det|det_update"),
    ],
)
def test_a_lemma_in_any_wording_is_proved_and_not_cited(statement, barred):
    found = proof(statement)
    assert not re.search(rf"\[({barred})", said(found)) and len(said(found)) > 120


def test_a_claim_that_is_proved_by_its_general_case_gets_that_proof():
    (claim,) = claims("det(X' X / m) <= (tr(X' X / m) / n)^n")
    found = find_proof(claim, claim.links[0], {}, 20)
    text = said(explain(claim, [(claim.statement, found)]))
    assert text.startswith("Put `M = X' X / m`")
    assert "geometric mean" in text


def test_a_claim_about_numbers_shows_the_values_on_the_way():
    (claim,) = claims("let T = [0, -4; 1, 0]\nclaim singval(T, 1) = 4")
    text = said(explain(claim, [(claim.statement, None)]))
    assert "`T' T = [1, 0; 0, 16]`" in text and "- 17 " in text and "`16` and `1`" in text


def test_an_example_is_worked_and_its_eigenvalues_are_not_those_of_its_symmetric_part():
    (claim,) = claims("(s is eigenvalue of T iff s = 0 for s : scalar) and norm(T, 2) = 5 for some T : matrix 2 x 2")
    text = said(explain(claim, [(claim.statement, None)]))
    assert text.startswith("Take `T = ") and "Its roots are the eigenvalues of `T`" in text


def test_a_proof_does_not_rest_on_the_claim_itself():
    text = said(proof("let Y : matrix n x p\nclaim pinv(X Y) = pinv(pinv(X) X Y) pinv(X Y pinv(Y))"))
    assert "[cline]" not in text and "same row space" in text


def test_a_lemma_is_cited_only_where_its_premises_hold():
    parts = proof("let P : psd matrix n x n\nclaim x' pinv(P) x + x' x >= 0")
    lemmas = cited_lemmas([parts], "brief", ())
    cited = [lemmas[span.name].claim for span in spans_of(parts) if isinstance(span, Cite)]
    assert [symbol.properties for claim in cited for symbol in claim.symbols if symbol.properties] == [("psd",)]


def test_facts_of_one_kind_are_said_at_once_but_a_conclusion_stays_apart():
    a, b = (claims(f"{name} is pd")[0].statement for name in "AB")
    assert (
        said(with_plurals((sentence("Since {} and {}, go on.", a, b),)))
        == "Since `A` and `B` are positive definite, go on."
    )
    assert said(with_plurals((sentence("Since {}, {}.", a, b),))) == "Since `A is pd`, `B is pd`."


def test_a_lemmas_names_give_way_to_the_authors():
    found = said(proof("y' S y <= eigval(S, 1) y' y"))
    assert re.search(r"`[^y] = U' y`", found)
    assert "U" not in said(proof("let Q = eigvecs(S)\nclaim tr(S) = sum(eigval(S, j) for j in 1..n) and Q' Q = I"))


def test_the_appendix_goes_down_to_the_axioms_or_to_what_is_known():
    found = proof("eigval(S + x x', 1) >= eigval(S, 1)")
    lemmas = cited_lemmas([found], "normal", set())
    for at, lemma in enumerate(lemmas.values()):
        cited = {span.name for span in spans_of(lemma.proof) if isinstance(span, Cite)}
        assert cited <= set(list(lemmas)[:at]) and bool(lemma.proof) == (lemma.status == "proved")
    assert lemmas["spectral theorem"].status == "axiom"
    direct = [span.name for span in spans_of(found) if isinstance(span, Cite)]
    assert list(cited_lemmas([found], "normal", known_lemmas(direct))) == list(dict.fromkeys(direct)) != list(lemmas)
    with pytest.raises(InputError, match="did you mean schwarz"):
        known_lemmas(["schwartz"])


def test_more_detail_gives_more_steps():
    statement = "Var(x' r) = x' Var(r) x"
    brief, normal, full = (len(steps(proof(statement, detail))) for detail in ("brief", "normal", "full"))
    assert brief < normal <= full


def test_an_earlier_claim_is_cited_by_name():
    first, second = claims("claim first: det(A B) = det(B A)\nclaim 2 det(A B) = det(A B) + det(B A) by first")
    lemmas = {"first": [check_certificate(first, first.statement, certificate(first, first.links[0]))]}
    found = explain(second, [(second.statement, certificate(second, second.links[0], lemmas))])
    assert Cite("first", "", is_earlier_claim=True) in spans_of(found)


def test_a_step_may_not_be_false_or_narrow_the_claim():
    claim, *others = claims("claim A A = A^2\nclaim A I = A\nclaim A B = B A\nclaim A inv(B) B = A")
    scope = Setting.of_link(Page(claim, "normal", argue), claim.statement, certificate(claim, claim.links[0])).scope
    assert [scope.holds(other.statement) for other in others] == [True, False, False]


def test_the_kernel_accepts_every_step_of_the_written_proofs():
    stored = book.stored()
    tasks = (task for entry in written().values() for task in book.tasks(entry))
    unproved = [task.key for task in tasks if task.key not in stored or not task.is_proved_by(stored[task.key])]
    assert not unproved, "run python -m tests.explain.book"


def test_the_axioms_as_a_reader_gets_them_follow_from_the_kernels():
    for title in AXIOM_STATEMENTS:
        claim = entry_named(title).claim
        assert check_certificate(claim, claim.statement, certificate(claim, claim.links[0])).axioms


def test_a_slip_in_a_written_proof_is_caught():
    entry, stored = written()["triangle"], book.stored()
    slipped = replace(entry, script=entry.script.replace("2 x' y", "x' y"))
    assert any(task.key not in stored and not task.search() for task in book.tasks(slipped))


def test_a_written_proof_cites_only_earlier_ones():
    later = set(written())
    for name, entry in written().items():
        assert later.isdisjoint(span.name for span in spans_of(script_of(entry).proof) if isinstance(span, Cite)), name
        later.remove(name)


def _leaf(text):
    return claims(f"claim {text} = {text}")[0].statement.args[0]


def _combined(matrices):
    two = st.tuples(matrices, matrices)
    x, y, t = map(_leaf, ("x", "y", "t"))
    return st.one_of(
        *(two.map(lambda pair, op=op: Term(op, *pair)) for op in ("add", "sub", "mul")),
        matrices.map(lambda a: a.T),
        matrices.map(lambda a: -(t * a)),
        two.map(lambda pair: Term("tr", pair[0]) * pair[1]),
        two.map(lambda pair: (x.T * pair[0] * y) * pair[1]),
        matrices.map(lambda a: Term("E", a)),
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.recursive(st.sampled_from([*map(_leaf, ("A", "B", "I(n)", "x y'", "r r'", "x r'"))]), _combined, max_leaves=6)
)
def test_moves_keep_the_value(term):
    nf = NormalForm(Term("and", *(Term("ge", _leaf(size), _leaf("1")) for size in "mn")))
    changed = [tidy(term), factorised(term), unbracketed(bracketed(term))]
    changed += [move(term, len) for move in (multiply_out, transposes, linearity, factorise)]
    assert all(nf(other) == nf(term) for other in changed)
