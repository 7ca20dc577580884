"""How many slips get the repair that was meant: `python -m benchmarks.repairs benchmarks/slips/*.claims`.

Each section has one `refute`, and then a `claim` for each way to write what was meant. A hypothesis that was left out
is written as `HYPOTHESIS implies STATEMENT`.
"""

import sys
from pathlib import Path

from symcheck.checking.outlines import outline
from symcheck.checking.paths import read_paths
from symcheck.checking.results import Repair
from symcheck.checking.runner import check_sources
from symcheck.terms.claims import Claim, Section
from symcheck.terms.term import Term
from symcheck.terms.text import to_text


def whole(repair: Repair) -> Term:
    return Term("implies", repair.assumption, repair.statement) if repair.assumption else repair.statement


def meant_in(section: Section) -> list[Claim]:
    return [item for item in section.items if isinstance(item, Claim) and item.expected == "proved"]


def missed(path: Path) -> tuple[dict[str, list[str]], int]:
    """What the slips that miss get instead, by section, and how many slips there are."""
    (source,) = read_paths([path])
    sections = [section for section in source.sections if section.name]
    slips = [one._replace(items=tuple(item for item in one.items if item not in meant_in(one))) for one in sections]
    misses = {}
    for section, result in zip(sections, check_sources([source._replace(sections=tuple(slips))]), strict=True):
        found = [whole(repair) for link in result.links for repair in link.repairs]
        if {outline(claim.statement) for claim in meant_in(section)}.isdisjoint(map(outline, found)):
            misses[section.name] = [result.verdict, *map(to_text, found)]
    return misses, len(sections)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        misses, total = missed(Path(name))
        print(*(f"  {section}: {'; '.join(found)}" for section, found in misses.items()), sep="\n")
        print(f"{name}: {total - len(misses)} of {total} slips get the repair that was meant")
