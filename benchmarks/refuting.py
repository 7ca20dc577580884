"""The evaluator and the search for instances."""

import statistics
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import sympy

from benchmarks.timing import Row, best_time
from symcheck.elaboration.sources import read_source
from symcheck.elaboration.statements import read_claims
from symcheck.refuter.counterexamples import find_counterexample, settle
from symcheck.refuter.examples import Settled
from symcheck.refuter.instances import find_witness
from symcheck.terms.claims import Claim, Source

SETS = Path(__file__).parents[1] / "tests" / "data" / "claims"


def _claims(source: Source) -> list[Claim]:
    return [item for section in source.sections for item in section.items if isinstance(item, Claim)]


def _count(rows: int) -> Row:
    points = [(Fraction(7 * k % 101, 10), Fraction(k * k % 103, 10)) for k in range(rows)]
    table = sympy.Matrix(points)

    def with_sympy() -> int:
        mean = table.T * sympy.ones(rows, 1) / rows
        precision = (table.T * table / rows - mean * mean.T).inv()
        offsets = (table[k, :].T - mean for k in range(rows))
        return sum(bool((x.T * precision * x)[0] < 2) for x in offsets)

    text = f"""let X = [{"; ".join(f"{float(x)}, {float(y)}" for x, y in points)}]
let d(x) = (x - mean(X))' inv(cov(X, ddof=0)) (x - mean(X))
claim count(d(X[i, :]') < 2 for i in 1..{rows}) = {with_sympy()}"""
    (claim,) = _claims(read_claims(text, "count.claims", Path()))
    assert isinstance(settle(claim, claim.statement, 60), Settled)
    seconds = best_time(partial(settle, claim, claim.statement, 60))
    return Row(f"count {rows} points inside an ellipse, exactly", seconds, "SymPy", best_time(with_sympy))


def measure() -> Iterator[Row]:
    claims = [claim for name in ("cookbook", "textbook") for claim in _claims(read_source(SETS / f"{name}.claims"))]
    for work, expected, job in (
        ("a witness, median of the true claims", "proved", find_witness),
        ("the quick round, median of the true claims", "proved", partial(find_counterexample, effort=1)),
        ("a shrunk counterexample, median of the false claims", "refuted", find_counterexample),
    ):
        chosen = [claim for claim in claims if claim.expected == expected]
        times = (best_time(partial(job, claim, claim.links[0].statement, 5), budget=0.005) for claim in chosen)
        yield Row(work, statistics.median(times))
    yield from map(_count, (900, 9000))
