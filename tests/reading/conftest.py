import pytest

from symcheck.elaboration.sources import read_source
from symcheck.terms.claims import Assumption, Claim, Definition, Unreadable
from symcheck.terms.text import to_text


def _line(item):
    if isinstance(item, Claim):
        return to_text(item.statement)
    if isinstance(item, Assumption):
        return f"assume {to_text(item.statement)}"
    if isinstance(item, Definition):
        return f"let {to_text(item.term)} = {to_text(item.term.args[0])}"
    return f"error: {item.message}"


class Reading:
    """A file's items, and a line of text for each claim, hypothesis, definition and error."""

    def __init__(self, source):
        self.source = source
        self.items = [item for section in source.sections for item in section.items]
        self.claims = [item for item in self.items if isinstance(item, Claim)]
        self.errors = [item for item in self.items if isinstance(item, Unreadable)]
        self.lines = [_line(i) for i in self.items if isinstance(i, Claim | Assumption | Definition | Unreadable)]


@pytest.fixture
def read_file(tmp_path):
    def read(text, name="notes.claims", **others):
        for other, content in others.items():
            (tmp_path / other.replace("_", ".")).write_text(content, encoding="utf-8")
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Reading(read_source(tmp_path / name))

    return read
