"""Printed terms read back as themselves, and no text makes a reader fail."""

import re
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.elaboration.statements import read_claims
from symcheck.elaboration.subspaces import OF_SUBSPACES
from symcheck.syntax.claim_files import with_commas
from symcheck.syntax.plain_tokens import tokenize
from symcheck.syntax.words import FUNCTIONS
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, integer, number, var, zeros
from symcheck.terms.text import to_text

LETS = """let A, B : matrix n x n
let X : matrix m x n
let x, y : vector n
let a, T : scalar
let z_i : vector n for i in 1..m
let j : index n
"""
quick = settings(derandomize=True, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck))
UNARY = [*sorted(set(FUNCTIONS.values()) - {"range", "null", *OF_SUBSPACES}), *["neg", "transpose", "norm2"] * 9]
BINARY = [*["add", "sub", "mul", "mul", "div", "pow"] * 5, "kron", "dot", "larger", "part", "eigval", "grad", "cov"]
BINARY += ["eq", "lt", "ne", "eq_up_to_sign", "or", "implies", "iff"] * 2


def statement_of(text):
    item = read_claims(f"{LETS}claim {text}").sections[0].items[-1]
    assert isinstance(item, Claim), (text, item)
    return item.statement


def random_terms(random):
    symbols = read_claims(LETS + "claim a = a").sections[0].items[-1].symbols
    (family,) = (symbol for symbol in symbols if symbol.is_family)
    n, i = integer(family.shape[0]), Symbol("i", kind="integer")
    pool = [var(symbol) for symbol in symbols if symbol is not family]
    pool += [number(0), number(2), Term("num", data="0.50"), Term("identity", n), zeros((n.size, n.size))]
    pool += [Term("member", n + number(1), data=family), zeros(family.shape)]
    pool.append(Term("sum", Term("member", var(i), data=family), number(1), n, data=(i,)))
    for _ in range(150):
        a, b, c, d = (random.choice(pool) for _ in range(4))
        try:
            match random.randrange(8):
                case 0 | 1:
                    pool.append(Term(random.choice([*UNARY, "not"]), a))
                case 2:
                    pool.append(Term("block", a, b, data=random.choice([(2,), (1, 1)])))
                case 3:
                    pool.append(Term("block", a, b, c, d, data=(2, 2)))
                case _:
                    pool.append(Term(random.choice(BINARY), a, b))
        except ShapeError:
            continue
    terms = [term for term in pool[17:] if number(0).T not in term.walk()]  # `0'` is a row of any length
    return [term if term.is_statement else Term("eq", term, term) for term in terms]


@settings(quick, max_examples=25)
@given(st.randoms(use_true_random=True))
def test_printed_terms_read_back(random):
    for term in random_terms(random):
        if not with_commas(tokenize("claim " + to_text(term))):  # `[A B; C D]` may be refused for its two readings
            assert statement_of(to_text(term)) is term


FORMULAS = [
    re.split(" ==> | !!> ", line)
    for line in Path(__file__).with_name("formulas.txt").read_text(encoding="utf-8").splitlines()
    if " ==> " in line
]


def mangled(random, texts):
    words, others = (re.findall(r"\\[a-zA-Z]+|\\?.", random.choice(texts)) for _ in range(2))
    for _ in range(random.randrange(1, 4)):
        start, source = random.randrange(len(words) + 1), random.randrange(len(others))
        words[start : start + random.randrange(3)] = others[source : source + random.randrange(4)]
    return "".join(word + " " * word[1:].isalpha() for word in words)


@settings(quick, max_examples=15)
@given(random=st.randoms(use_true_random=True), role=st.sampled_from(["", "define", "assume"]))
def test_a_mangled_display_is_never_passed_over(read_file, random, role):
    lets = "".join(f"<!-- symcheck: {line} -->\n" for line in LETS.splitlines())
    formulas = [mangled(random, [formula for formula, _ in FORMULAS]) for _ in range(40)]
    text = "".join(f"<!-- symcheck: section s -->\n<!-- symcheck: {role} -->\n$$ {f} = 0 $$\n" for f in formulas)
    sections = read_file(lets + text, "notes.md").source.sections[1:]
    assert len(sections) == 40
    assert all(section.items for section in sections)


@pytest.mark.parametrize("seed", range(3))
def test_a_mangled_page_is_refereed_without_a_fault(tmp_path, seed):
    random = Random(seed)
    formulas = [mangled(random, [formula for formula, _ in FORMULAS]) for _ in range(12)]
    (path := tmp_path / "page.md").write_text("".join(f"Hence\n\n$$ {formula} $$\n\n" for formula in formulas), "utf-8")
    results = symcheck.check(path, timeout=0.05, repairs=False)  # a fault of symcheck's own warns, and so fails
    assert any(result.verdict in ("proved", "given", "unchecked") for result in results)


@quick
@given(st.randoms(use_true_random=True), st.sampled_from(["claim ", "let q = ", "let ", "assume ", "let f(x) = "]))
def test_a_mangled_statement_is_never_passed_over(random, start):
    text = mangled(random, [reading for _, reading in FORMULAS] + LETS.replace("let ", "").splitlines())
    items = read_claims(f"{LETS}{start}{text}\nclaim f(x) = q").sections[0].items
    assert items[-1].place.line == 8
    assert items[-2].place.line == 7 or start == "let f(x) = "


@quick
@given(text=st.text(st.sampled_from([*"\\$`{}[]%<>!-#&\"' \n\n=aé²\0", "\ud7ff"]) | st.characters(codec="utf-8")))
def test_any_text_is_read(read_file, text):
    for name, start in (("a.claims", "claim "), ("a.tex", "% symcheck:\n\\[ a"), ("a.md", "<!-- symcheck: -->$$a")):
        assert read_file(start + re.sub("[\0-\x08\x0b-\x1f\x7f]", " ", text), name).items
