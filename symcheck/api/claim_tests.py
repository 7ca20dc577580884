"""Files of claims as pytest collects them: a test for each claim."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import pytest

from symcheck.checking.cache import caching
from symcheck.checking.paths import asks_to_be_checked, read_file
from symcheck.checking.results import Result
from symcheck.checking.runner import Checker
from symcheck.projects import Project
from symcheck.report.verdicts.terminal import Quoter, entry
from symcheck.report.verdicts.unchecked import unchecked_lines
from symcheck.terms.claims import Place
from symcheck.workers import core_count

_AHEAD = 32  # claims for each core


class ClaimFile(pytest.File):
    """Collecting only reads. Claims are checked when their tests run, so pytest-xdist and `-k` spare the others."""

    def collect(self) -> Iterator["ClaimTest"]:
        named = [path for path in (self.path, *self.path.parents) if self.session.isinitpath(path)]
        source = read_file(self.path, Project(named, self.config.getoption("--symcheck-allow")))
        if not asks_to_be_checked(source):
            return
        self.checker = Checker([source], self.config.getoption("--symcheck-timeout"))
        self.results: dict[int, Result] = {}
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

    def result(self, test: "ClaimTest") -> Result:
        if test.position not in self.results:
            positions = [each.position for each in self._batch(test) if each.position not in self.results]
            to_prove = [at for at in positions if getattr(self.checker.items[at], "expected", "") == "proved"]
            to_refute = [at for at in positions if at not in to_prove]
            with caching():
                for some, repairs in ((to_prove, True), (to_refute, False)):
                    self.results.update(zip(some, self.checker.check(some, repairs), strict=True))
        return self.results[test.position]

    def _batch(self, test: "ClaimTest") -> list["ClaimTest"]:
        """With the tests that come next, to fill the cores. Under pytest-xdist those may be another process's."""
        if hasattr(self.config, "workerinput") or test not in self.session.items:
            return [test]
        following = self.session.items[self.session.items.index(test) :][: _AHEAD * core_count()]
        return [each for each in following if isinstance(each, ClaimTest) and each.parent is self]


class ClaimTest(pytest.Item):
    def __init__(self, *, position: int, place: Place, **details: Any) -> None:
        super().__init__(**details)
        self.position, self.place = position, place

    def runtest(self) -> None:
        assert isinstance(self.parent, ClaimFile)
        # The plugin prints these at the end. As properties they also reach it from the workers of pytest-xdist.
        self.user_properties += [("symcheck", line) for line in self.parent.unchecked]
        result = self.parent.result(self)
        if not result.as_expected:
            pytest.fail(click.unstyle(entry(result, Quoter())), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.place.file), self.place.line - 1, self.name
