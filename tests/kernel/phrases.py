"""Terms and claims from text."""

from functools import cache
from pathlib import Path

from symcheck.elaboration.statements import read_claims
from symcheck.terms.term import Term

DECLARED = """let A, B : matrix n x n | let R : matrix m x n | let u, v : vector n | let a, b, c : scalar
let j, k : index n | let x, y : random scalar | let f_i : scalar for i in 1..n
let z_i : iid random scalar for i in 1..n | let w_i : random scalar for i in 1..n"""


@cache
def claim(text, separator="|"):
    """The last claim of a text in which the separator parts the lines."""
    items = (
        read_claims("\n".join(line.strip() for line in text.split(separator)), "test.claims", Path()).sections[-1].items
    )
    assert not [item for item in items if hasattr(item, "message")]
    return items[-1]


def say(text):
    """A statement about the declared names."""
    return text if isinstance(text, Term) else claim(f"{DECLARED} | claim {text}").statement


def term(text):
    return say(f"{text} = {text}").args[0]


def symbol(name):
    return term(name).data
