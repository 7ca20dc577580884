"""What `derive` writes, `check` reads back."""

from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.api.derivations import Derivations
from symcheck.checking import plan
from symcheck.checking.results import LinkResult, Result
from symcheck.elaboration.sources import read_source
from symcheck.elaboration.statements import read_claims
from symcheck.explain.proofs import Handout
from symcheck.report.notation.binders import OVER_ENTRIES, as_constraint, by_entries
from symcheck.terms.claims import Claim, Unreadable
from symcheck.terms.counts import counted
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import BINDERS, OPTIMA, QUANTIFIERS
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var

DATA = Path(__file__).parents[1] / "data"
FURTHER_FORMS = """
let S : symmetric matrix p x p
let v, u : unit vector p
claim global: v' v = 1
section forms
let A, B : matrix p x p
let k : index p
let a, b, xbar, theta_max, größe, two_words, ell : scalar
let w_i : vector p for i in 1..k
let z_i : iid random vector p for i in 1..n
let f(x, t) = t x' S x
assume w_i' w_j = 0 for i, j in 1..k where i != j
assume 0 < a < 1 and b != 0
assume A is invertible
claim slices: eigvecs(S)[:, k+1..p]' eigvecs(S, k) = 0
claim signs: eigvec(2 S, 1) = +-eigvec(S, 1)
claim constrained: max(v' S v over v where v' u = 0) + 1 <= 2 min(f(v, a) over v) - max(a, b)
claim logic: (A' A = 0 iff A = 0) and (a > 0 or not b > 0) and (a = b implies A is psd)
claim pair: (1, 2) in argmin((xbar - 1)^2 + (ell - 2)^2 over xbar, ell)
claim samples: E(z_1 z_2') = E(z_1) E(z_(1 + 1))'
claim singular: A rightvec(A, k) = singval(A, k) leftvec(A, k)
claim products: kron(A, B + A) vec(hadamard(A, B) A) = kron(A B, I(p)) vec(adj(A) pinv(A)')
claim names: theta_max größe two_words = xbar^(1/3) - (-a)^2 - (a - b) + 2 * 3 * (1 / 2) a / (b / 2)
claim tiny: a ~= 1.50e-3
claim derivatives: diff(a^2, a) b + grad(v' A v, v)' u = diff(diff(f(v, a), a), b)
claim counted: count(w_i' v > 0 for i in 1..k) <= k
claim each: w_i' w_i >= 0 and norm(w_i) >= 0 for i in 1..k
claim cited: v' S v <= eigval(S, 1) by rayleigh(S = S) <= norm(S, 2) by global
claim in_place: max(w_i' v over i in 1..k) <= max(y' S y over y : vector p)
let q = v' S v
let S12, wstar : matrix p x p
claim retyped: max(q over v : vector p where norm(v) <= 2) <= max(a^2 over a : scalar where a^2 < 1) by global
claim labelled: S12 wstar' I(p)[:, k] = wstar[:, k] sum(A[k, j] for j in 1..p where j != k) indicator(a > b)
claim lifted: a t = t a for t : scalar
claim roots: sqrtm(S^2)^-1 S^(k + 1) = (S')^2 [A, 0; 0, I(p)][1..p, 1..p]
section wider
let A : matrix p x p
let B : pd matrix p x p
let V, W : subspace p
let x, y : random vector p
let t : vector p
let g : function(vector p) -> vector p
claim factored: A = Q R for some Q : orthogonal matrix p x p and R : upper triangular matrix p x p
claim attained: (norm(v, inf) = abs(v[i]) for some i in 1..p) and max(v[i] for i in 1..p) <= sum(v) + norm(A, "nuc")
claim spaces: (intersect(V, perp(W)) subset range(A) + null(A) implies v in span(u, v)) and dim(V) = tr(proj(V))
claim pencil: eigval(S, B, 1) is eigenvalue of A and eigvec(S, B, rank(S)) = eigvecs(S, B) eigvals(S)
claim laws: independent(x + y, y) and x | y ~ N(E(x | y), Var(x | y)) and x' x ~ chi2(p)
claim calculus: jacobian(g(t), t) = hessian(normal_pdf(t, 0, B), t) chol(B) and A is full column rank
"""


def meaning(term):
    """A term without the differences that print cannot show: `A / n` is `1/n A`, and `inv(A)` is `A^-1`."""
    op, args = term.op, term.args
    if op == "def":
        return meaning(args[0])
    if op == "num":
        return Decimal(term.data).as_tuple()
    if op in ("mul", "div", "neg"):
        parts = sorted(factors(term), key=lambda factor: factor != "-")
        return ("product", *parts) if len(parts) != 1 else parts[0]
    if op == "inv":
        return ("pow", None, meaning(args[0]), meaning(-number(1)))
    if op == "sqrtm" and term.shape == SCALAR:
        return ("pow", None, meaning(args[0]), meaning(number(1) / number(2)))
    if op in ("abs", "norm") and args[0].shape == SCALAR:
        return meaning(args[0]) if args[0].op == "abs" else ("abs", meaning(args[0]))
    if op == "norm2" and ONE in args[0].shape:
        op = "norm"
    if op in OVER_ENTRIES:
        return meaning(by_entries(term))
    if op in BINDERS:
        return bound_meaning(term)
    if op in ("var", "member"):
        return (term.data.name, str(term.data.shape), term.data.kind, term.data.properties, *map(meaning, args))
    return (op, term.data, *map(meaning, args))


def bound_meaning(term):
    """A bound variable may get another letter, and that of an optimum may have its type as constraints."""
    body, *rest = term.args
    if term.op in ("max", "min") and not rest and len(term.bound) == 1 and (ends := term.bound[0].bounds):
        index = Symbol(term.bound[0].name, kind="integer").fresh(term.free)
        body = substitute(body, {term.bound[0]: var(index)})
        return bound_meaning(Term(f"{term.op}_of", body, *map(integer, ends), data=(index,)))
    if term.op in QUANTIFIERS:  # those of one kind may change places
        bound = term.bound
        while body.op == term.op:
            bound, body = bound + body.bound, body.args[0]
        term = Term(term.op, body, data=tuple(sorted(bound, key=lambda x: (str(x.shape), x.properties))))
    if term.op in OPTIMA:
        rest += [as_constraint(symbol, name) for symbol in term.bound for name in symbol.properties]
    depth = sum(symbol.name.startswith("#") for symbol in term.free)
    values = {
        symbol: var(Symbol(f"#{place}", symbol.shape, "integer" if symbol.is_integer else "real"))
        for place, symbol in enumerate(term.bound, depth)
    }
    types = [(str(x.shape), str(x.bounds), () if term.op in OPTIMA else x.properties) for x in term.bound]
    return (term.op, types, meaning(substitute(body, values)), {repr(meaning(substitute(a, values))) for a in rest})


def factors(term):
    if term.op == "def":
        return factors(term.args[0])
    if term.op == "neg":
        return ["-", *factors(term.args[0])]
    if term.op == "mul":
        return factors(term.args[0]) + factors(term.args[1])
    if term.op == "div":
        return [("over", meaning(term.args[1])), *factors(term.args[0])]
    return [] if term is number(1) else [meaning(term)]


def claims_of(sources):
    items = [item for source in sources for section in source.sections for item in section.items]
    return [item for item in items if isinstance(item, Claim | Unreadable)]


def told(claim):
    hints = [[(cited.name, len(cited.arguments)) for cited in link.citations] for link in claim.links]
    given = [part for whole in claim.assumptions if not counted(whole) for part in conjuncts(whole)]
    return [meaning(link.statement) for link in claim.links], list(map(meaning, given)), hints


def assert_read_back(sources, path):
    """Set as unproved, the claims need no checking; they must come back with the same meaning."""
    claims = claims_of(sources)
    assert [claim for claim in claims if isinstance(claim, Unreadable)] == []
    results = [Result(c, tuple(LinkResult(link, "undecided", "not tried") for link in c.links)) for c in claims]
    Derivations(sources, results, Handout(), "Title").save(path)
    again = claims_of([read_source(path)])
    assert [claim for claim in again if isinstance(claim, Unreadable)] == []
    assert [(claim.name, claim.expected) for claim in again] == [(claim.name, claim.expected) for claim in claims]
    assert [old.name for old, new in zip(claims, again, strict=True) if told(old) != told(new)] == []


@pytest.mark.parametrize("suffix", [".tex", ".md"])
def test_the_claim_sets_come_back_with_their_meaning(tmp_path, suffix):
    sources = [read_claims(FURTHER_FORMS), *map(read_source, sorted((DATA / "claims").glob("*.claims")))]
    assert_read_back(sources, tmp_path / f"all{suffix}")


def test_the_derivations_come_back_with_their_verdicts(shipped, tmp_path, monkeypatch):
    """Here every proof is found anew. To save time, only the first search for a counterexample is made."""
    later = (tuple(attempt for attempt in stage if attempt.name != "refute") for stage in plan.STAGES[1:])
    monkeypatch.setattr(plan, "STAGES", (plan.STAGES[0], *filter(None, later)))
    shipped.save(tmp_path / "out.tex")
    again = symcheck.check(tmp_path / "out.tex", repairs=False)
    assert [(claim.name, claim.verdict) for claim in again] == [(r.item.name, r.verdict) for r in shipped.results]
    assert again.exit_code == 0
    assert_read_back(shipped.sources, tmp_path / "out.md")


def test_a_slip_in_the_typeset_steps_is_caught(derived, tmp_path):
    handout = derived("let A, B : matrix n x n\nclaim (A B)' = B' A' because \"reverse\" = (A B)' because \"undo\"")
    (path,) = handout.save(tmp_path / "out.tex")
    path.write_text(path.read_text().replace(r"B^{\top} A^{\top}", r"A^{\top} B^{\top}"))
    assert [claim.verdict for claim in symcheck.check(path, repairs=False)] == ["refuted"]


@pytest.mark.parametrize("suffix", [".tex", ".md"])
def test_every_verdict_and_the_data_survive_a_move(derived, tmp_path, suffix):
    (tmp_path / "my_table 1.csv").write_text("a,b,c\n1,2,0\n3,5,0\n")
    (tmp_path / "elsewhere").mkdir()
    handout = derived(
        'let A : matrix n x n\nlet X = data("my_table 1.csv")\n'
        "claim mean(X)[1] = 2\nclaim A = A'\nclaim A + = 1\nclaim eigval(A, 1) = eigval(A', 1)\n"
    )
    handout.save(path := tmp_path / "elsewhere" / f"out{suffix}")
    verdicts = ["proved", "refuted", "error", "error"]
    assert [result.verdict for result in handout.results] == verdicts
    assert [claim.verdict for claim in symcheck.check(path, repairs=False, allow=tmp_path)] == verdicts


def test_a_variable_that_is_typed_in_place_keeps_its_meaning(derived, tmp_path):
    handout = derived(
        "let a : scalar\nlet f = (a - 1)^2\nassume a > 2\nclaim own: min(f over a : scalar) = 0\n"
        "refute each: f > 0 for a : positive scalar\nclaim declared: f > 0"
    )
    (path,) = handout.save(tmp_path / "out.tex")
    assert [claim.verdict for claim in symcheck.check(path, repairs=False)] == ["proved", "refuted", "proved"]


def _joined(*forms):
    return lambda parts: st.builds(str.format, st.sampled_from(forms), parts, parts)


MATRICES = st.recursive(
    st.sampled_from(["A", "B", "x x'", "I(n)", "2 A"]),
    _joined("{} + {}", "({}) - ({})", "({}) ({})", "({})'", "({})^-1", "(-({}))", "({}) / 3", "tr({}) ({})", "({})^2"),
    max_leaves=25,
)
SCALARS = st.recursive(
    st.sampled_from(["t", "2", "x[1]"]) | MATRICES.map("det({})".format) | MATRICES.map("x' ({}) x".format),
    _joined(
        *("{} + {}", "({}) - ({})", "({}) * ({})", "({}) / ({})", "({})^({})", "sqrt({})", "abs({})", "exp({})"),
        *("sum({} for i in 1..n)", "max({} over t)", "diff({}, t)"),
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(SCALARS, SCALARS)
def test_random_formulas_come_back_with_their_meaning(tmp_path_factory, left, right):
    source = read_claims(f"let A, B : matrix n x n\nlet x : vector n\nlet t : scalar\nclaim c: {left} <= {right}")
    assert_read_back([source], tmp_path_factory.getbasetemp() / "random.tex")
