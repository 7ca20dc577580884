"""Input past a limit is refused by name, and costs only its own statement."""

import pickle

import pytest

from symcheck import limits
from symcheck.errors import InputError

LETS = "let A, B : matrix n x n\nlet a : scalar\n"


def doubling(first, step):
    return "\n".join([first, *(step.replace("NEW", str(k + 1)).replace("OLD", str(k)) for k in range(100))])


RUNAWAYS = {
    "power of a sum": "claim (A + B)^200 = A",
    "tower": "claim 10^(10^10) = a",
    "tower without brackets": "claim 10^10^10 = a",
    "taller tower": "claim 9^(9^(9^9)) = a",
    "power of a power": "claim ((10^1000)^1000)^1000 = a",
    "size": "claim I(10^9) = 0",
    "size in digits": "claim I(1000000000) = 0",
    "declared size": "let C : matrix 100000 x 100000",
    "range": "claim sum(i for i in 1..1000000000) = a",
    "digits": f"claim a = {'1' * 5000}",
    "exponent's digits": "claim a = 1e99999",
    "brackets": f"claim {'(' * 5000}a{')' * 5000} = a",
    "signs": f"claim {'-' * 5000}a = a",
    "negations": f"claim {'not ' * 5000}a = a",
    "transposes": "claim A" + "'" * 5000 + " = A",
    "factors": f"claim {'A ' * 5000} = A",
    "name": f"claim {'AB' * 5000} = A",
    "tokens": f"claim {'a + ' * 60000}a = a",
    "definitions": doubling("let c0 = a", "let cNEW = cOLD cOLD"),
    "functions": doubling("let f0(t) = t", "let fNEW(t) = fOLD(t) + fOLD(t + 1)"),
}


@pytest.mark.parametrize("text", RUNAWAYS.values(), ids=RUNAWAYS)
def test_runaway_statement(read_file, text):
    reading = read_file(f"{LETS}{text}\nclaim a = a")
    assert "limit" in reading.errors[0].message or "two readings" in reading.errors[0].message
    assert reading.lines[-1] == "a = a"


def test_a_long_sum_stays_shallow(read_file):
    (claim,) = read_file(LETS + "claim " + " - ".join(f"{k} A" for k in range(2000)) + " = 0").claims
    assert claim.statement.depth < 120
    assert pickle.loads(pickle.dumps(claim.statement)) is claim.statement


def test_a_long_sum_keeps_its_signs(read_file):
    (claim,) = read_file("claim " + " - ".join(f"{k} + 1" for k in range(200)) + " = 0").claims
    assert claim.statement.args[0].size.constant == 200 - sum(range(200))


DISPLAYS = {
    "loop": r"\def\x{\x} \[ \x = a \]",
    "growth": r"\def\x#1{\x{#1#1}} \[ \x a = a \]",
    "loop in prose": r"\def\x{\x\[} \x",
    "loop of displays": r"\def\x{\[ a = a \]\x} \x",
    "braces": rf"\[ {'{' * 5000}a{'}' * 5000} = a \]",
    "brackets": rf"\[ {'(' * 5000}a{')' * 5000} = a \]",
    "fractions": r"\[" + r"\frac{1}{" * 500 + "a" + "}" * 500 + r"= a \]",
    "sums": r"\[" + r"\sum_{i=1}^n" * 500 + r"a = a \]",
    "functions": r"\[" + r"\log" * 500 + r" a = a \]",
    "power": r"\[ 10^{10^{10}} = a \]",
    "commas": r"\[" + "a, " * 2000 + r"a > 0 \]",
    "labels": r"\[" + r"\underbrace{a}_{1} + " * 1001 + r"a = a \]",
    "factors": r"\[" + "a " * 1000 + r"= a \]",
    "quantifiers": r"\[" + r"(\exists a : " * 500 + "a = a" + ")" * 500 + r"\]",
    "optima": r"\[" + r"\max_a a + " * 1000 + r"a = a \]",
}


@pytest.mark.parametrize("text", DISPLAYS.values(), ids=DISPLAYS)
def test_runaway_display(read_file, text):
    reading = read_file(f"% symcheck: let a : scalar\n{text}\n\\[ a = 1 \\]", "notes.tex")
    assert "limit" in reading.errors[0].message
    assert reading.lines[-1] == "a = 1"


def test_files_that_include_each_other(read_file):
    reading = read_file(r"\input{other}", "notes.tex", other_tex=r"\input{notes}")
    assert reading.lines == ["error: `notes.tex` includes itself, directly or through other files"]


def test_included_files_that_double(read_file):
    parts = {f"p{k}_tex": rf"\input{{p{k + 1}}}" * 2 for k in range(30)}
    assert "limit" in read_file(r"\input{p0}", "notes.tex", p30_tex="", **parts).errors[0].message


def test_file_size(read_file):
    with pytest.raises(InputError, match="limit"):
        read_file(" " * (limits.FILE_BYTES + 1))


def test_a_runaway_macro_in_every_display_is_soon_given_less_room(read_file):
    head = "\\def\\a{x\\a}\\def\\b{1}\n% symcheck: let x : scalar\n"
    reading = read_file(head + "\\[ \\a = x \\]\n" * 8 + "\\[ \\b x = x \\]", "notes.tex")
    assert "50,000" in reading.errors[0].message and "2,000" in reading.errors[-1].message
    assert len(reading.claims) == 1
