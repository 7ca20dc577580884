"""The built-in tables, computed exactly from Galton's family heights."""

from collections import Counter
from fractions import Fraction
from functools import cache
from importlib.resources import files

from symcheck.tables.options import Options, Reading

CREDIT = (
    "Francis Galton's family heights (1880s, inches), transcribed by J. A. Hanley "
    "(2004, The American Statistician 58(3), 237-243)"
)
COLUMNS = {
    "galton": ("mid-parent height", "family's mean child height"),
    "galton-children": ("mid-parent height", "child's height"),
    "galton-nkids": ("mid-parent height", "family's summed height / nkids"),
}
_SCALE = {"M": Fraction(1), "F": Fraction("1.08")}  # Galton's factor, which puts women on men's scale


def galton_table(name: str, options: Options) -> tuple[Reading, tuple[tuple[Fraction, ...], ...]]:
    chosen, reading = options.choose(COLUMNS[name], {}, name)
    reading.notes.append(f"From {CREDIT}.")
    rows = galton_rows(name)
    return reading, rows if chosen == [0, 1] else tuple(tuple(row[j] for j in chosen) for row in rows)


@cache
def galton_rows(name: str) -> tuple[tuple[Fraction, ...], ...]:
    """One row for each child: the mid-parent height, and the second column that `COLUMNS[name]` names."""
    names, *lines = (line.split(",") for line in files("symcheck").joinpath("data/galton.csv").read_text().split())
    children = [dict(zip(names, line, strict=True)) for line in lines]
    exact = cache(Fraction)
    recorded = Counter(child["family"] for child in children)
    totals = dict.fromkeys(recorded, Fraction(0))
    for child in children:
        totals[child["family"]] += exact(child["height"]) * _SCALE[child["sex"]]

    def second(child: dict[str, str]) -> Fraction:
        if name == "galton-children":
            return exact(child["height"])
        return totals[child["family"]] / (recorded[child["family"]] if name == "galton" else int(child["nkids"]))

    return tuple(((exact(c["father"]) + _SCALE["F"] * exact(c["mother"])) / 2, second(c)) for c in children)
