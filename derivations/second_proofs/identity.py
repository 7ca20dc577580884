"""The one test that the second proofs use."""

from sympy import Matrix, expand, numer, together


def prove(description, left, right):
    """Stop with exit code 1 unless the two sides, scalars or matrices, are identical."""
    for entry in Matrix([left - right]):
        if expand(numer(together(entry))) != 0:
            raise SystemExit(f"FAILS: {description}")
    print(f"holds: {description}")
