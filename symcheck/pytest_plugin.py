"""The pytest plugin. It is loaded by every project in the environment, so it imports nothing until it is used."""

import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

# Where a test of `symcheck.solver_tests` leaves its measurements, on the test item and then on its report.
RECORD = "symcheck_record"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("symcheck")
    group.addoption(
        "--symcheck-update-baselines", action="store_true", help="Record the solvers' accuracy in their baselines."
    )
    group.addoption("--symcheck-timeout", type=float, default=5.0, metavar="SECONDS", help="The work for each claim.")
    group.addoption(
        "--symcheck-allow", action="append", default=[], type=Path, metavar="PATH", help="Let documents read this too."
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A document counts if it has a symcheck comment."""
    suffix = file_path.suffix.lower()
    suffixes = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".rst", ".ipynb")
    is_document = suffix in suffixes and os.access(file_path, os.R_OK)
    if suffix != ".claims" and not (is_document and b"symcheck:" in file_path.read_bytes().replace(b"\0", b"")):
        return None
    from symcheck.api.claim_tests import ClaimFile

    return ClaimFile.from_parent(parent, path=file_path)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """The displays that the documents' tests left unchecked."""
    reports = (*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed"))
    properties = (pair for report in reports for pair in getattr(report, "user_properties", ()))
    for line in dict.fromkeys(value for name, value in properties if name == "symcheck"):
        terminalreporter.write_line(f"symcheck: {line}")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(BaselineRecorder(), "symcheck-baselines")


class BaselineRecorder:
    """Gathers measurements from test reports, so that under pytest-xdist only the controller writes baselines."""

    def __init__(self) -> None:
        self.records: dict[str, list[dict[str, Any]]] = {}
        self.notes: list[str] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "call" and hasattr(item, RECORD):
            setattr(report, RECORD, getattr(item, RECORD))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if record := getattr(report, RECORD, None):
            self.records.setdefault(record["path"], []).append(record)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if not self.records or hasattr(session.config, "workerinput") or exitstatus == pytest.ExitCode.INTERRUPTED:
            return
        from symcheck.api.solver_testing import save_records
        from symcheck.errors import InputError

        update = session.config.getoption("--symcheck-update-baselines")
        for path, records in self.records.items():
            try:
                self.notes.append(save_records(Path(session.config.rootpath, path), records, update))
            except InputError as error:
                self.notes.append(f"error: {error}")
                session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for note in self.notes:
            terminalreporter.write_line(f"symcheck: {note}")
