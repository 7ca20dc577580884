"""Files of claims as pytest collects them: a test for each claim."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import pytest

from symcheck.checking.cache import caching
from symcheck.checking.paths import asks_to_be_checked, read_file
from symcheck.checking.runner import Checker
from symcheck.projects import Project
from symcheck.report.verdicts.terminal import Quoter, entry
from symcheck.report.verdicts.unchecked import unchecked_lines
from symcheck.terms.claims import Place


class ClaimFile(pytest.File):
    """Collecting only reads. A claim is checked when its test runs, so pytest-xdist and `-k` spare the others."""

    def collect(self) -> Iterator["ClaimTest"]:
        named = [path for path in (self.path, *self.path.parents) if self.session.isinitpath(path)]
        source = read_file(self.path, Project(named, self.config.getoption("--symcheck-allow")))
        if not asks_to_be_checked(source):
            return
        self.checker = Checker([source], self.config.getoption("--symcheck-timeout"))
        self.unchecked = unchecked_lines(source.unchecked)
        if self.unchecked and not self.checker.items:
            pytest.skip("; ".join(self.unchecked))
        seen: Counter[str] = Counter()
        for position, item in enumerate(self.checker.items):
            name = item.name.replace(" ", "_")
            seen[name] += 1
            if seen[name] > 1:
                name += f"[{seen[name]}]"
            yield ClaimTest.from_parent(self, name=name, position=position, place=item.place)


class ClaimTest(pytest.Item):
    def __init__(self, *, position: int, place: Place, **details: Any) -> None:
        super().__init__(**details)
        self.position, self.place = position, place

    def runtest(self) -> None:
        assert isinstance(self.parent, ClaimFile)
        checker = self.parent.checker
        # The plugin prints these at the end. As properties they also reach it from the workers of pytest-xdist.
        self.user_properties += [("symcheck", line) for line in self.parent.unchecked]
        wants_repairs = getattr(checker.items[self.position], "expected", "") == "proved"
        with caching():
            (result,) = checker.check([self.position], wants_repairs)
        if not result.as_expected:
            pytest.fail(click.unstyle(entry(result, Quoter())), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.place.file), self.place.line - 1, self.name
