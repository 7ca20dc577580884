"""Files of claims as pytest collects them: a test for each claim."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import pytest

from symcheck.checking.paths import asks_to_be_checked, read_file
from symcheck.checking.runner import Checker
from symcheck.report.terminal import Quoter, entry
from symcheck.terms.claims import Place


class ClaimFile(pytest.File):
    """Collecting only reads. A claim is checked when its test runs, so pytest-xdist and `-k` spare the others."""

    def collect(self) -> Iterator["ClaimTest"]:
        source = read_file(self.path)
        self.checker = Checker(
            [source] if asks_to_be_checked(source) else [], self.config.getoption("--symcheck-timeout")
        )
        seen: Counter[str] = Counter()
        for position, item in enumerate(self.checker.items):
            name = item.name.replace(" ", "_")
            seen[name] += 1
            name += f"[{seen[name]}]" * (seen[name] > 1)
            yield ClaimTest.from_parent(self, name=name, position=position, place=item.place)


class ClaimTest(pytest.Item):
    def __init__(self, *, position: int, place: Place, **details: Any) -> None:
        super().__init__(**details)
        self.position, self.place = position, place

    def runtest(self) -> None:
        assert isinstance(self.parent, ClaimFile)
        checker = self.parent.checker
        (result,) = checker.check(
            [self.position], repairs=getattr(checker.items[self.position], "expected", "") == "proved"
        )
        if not result.as_expected:
            pytest.fail(click.unstyle(entry(result, Quoter())), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.place.file), self.place.line - 1, self.name
