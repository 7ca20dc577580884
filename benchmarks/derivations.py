"""The demo, and `symcheck derive`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import SYMCHECK, Row, command_time

SECTION = """section s{number} "Projection {number}"
let a : vector n
let v : unit vector n
claim split "Pythagoras": norm(a - v v' a)^2 + {number}
    = a' a - 2 (v' a)^2 + (v' a)^2 (v' v) + {number}   because "expand"
    = a' a - (v' a)^2 + {number}                       because "`v' v = 1`"
claim cyclic: tr(a v' v a') = a' a
"""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield Row("`symcheck demo`", command_time(*SYMCHECK, "demo", cwd=folder), target="10 s")
        for claims in (50, 500):
            source = Path(folder, "handout.claims")
            source.write_text("".join(SECTION.format(number=number) for number in range(claims // 2)))
            seconds = command_time(*SYMCHECK, "derive", source, "-o", "out.tex", cwd=folder)
            yield Row(f"`symcheck derive -o out.tex`, {claims} claims, half of them without steps", seconds)
