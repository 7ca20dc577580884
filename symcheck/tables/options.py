"""What a user can say about how a table is to be read, and what they are told about how it was."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

from symcheck.errors import InputError
from symcheck.plurals import listed

Caller = Literal["command", "python", "claim", "matrix"]


@dataclass
class Reading:
    """How a table was read, for the report to say."""

    columns: list[str]
    left_out: dict[str, str]
    notes: list[str] = field(default_factory=list)
    dropped: int = 0


@dataclass(frozen=True)
class Options:
    columns: Sequence[str | int] = ()  # an integer is a place from 0
    exclude: Sequence[str | int] = ()
    drop_missing: bool = False
    decimal: str | None = None
    header_line: int | None = None  # 0: there is no header
    sheet: str | None = None
    encoding: str | None = None
    footer: int | None = None  # how many closing rows are no data
    missing: Sequence[str] = ()  # numbers that stand for a missing value
    keep: Sequence[str] = ()  # columns and numbers that are data, whatever they look like
    caller: Caller = "command"

    def advice(self, **effects: str) -> str:
        """The end of an error message: what each named option would do, spelled as the caller would write it."""
        spelling = {"command": "; --{} {}", "python": "; {}= {}", "claim": '; "{}=..." in data(...) {}', "matrix": ""}
        dash = "-" if self.caller == "command" else "_"
        return "".join(spelling[self.caller].format(name.replace("_", dash), text) for name, text in effects.items())

    @property
    def advice_on_gaps(self) -> str:
        return self.advice(drop_missing="drops such rows", exclude="leaves the column out")

    def choose(
        self, names: Sequence[str], unfit: dict[int, str], file: str | None, quoting: bool = True
    ) -> tuple[list[int], Reading]:
        """The columns to read. `unfit` has the reason for each that is left out unless it is asked for."""
        excluded, asked = (self.find(wanted, names, file, quoting) for wanted in (self.exclude, self.columns))
        left_out = {names[j]: why for j, why in unfit.items() if why and not asked and j not in excluded}
        if not (chosen := [j for j in asked or range(len(names)) if j not in excluded and (asked or j not in unfit)]):
            found = [f"{quoted(name)} ({why})" for name, why in left_out.items() if quoting]
            raise InputError("no column of numbers is left" + (f"; found {listed(found)}" if found else ""), file)
        return chosen, Reading([names[j] for j in chosen], left_out)

    def find(self, wanted: Sequence[str | int], names: Sequence[str], file: str | None, quoting: bool) -> list[int]:
        """The places of columns given by name, by number from 1, or as a list with commas."""
        found: list[int] = []
        for word in wanted:
            if isinstance(word, int):
                if not -len(names) <= word < len(names):
                    raise InputError(f"there is no column {word}; places run from 0 to {len(names) - 1}", file)
                found.append(word % len(names))
            elif word.strip() in names:
                found.append(names.index(word.strip()))
            elif len(alike := [j for j, n in enumerate(names) if n.casefold().split() == word.casefold().split()]) == 1:
                found += alike
            elif not alike and word.strip() in map(str, range(1, len(names) + 1)):
                found.append(int(word) - 1)
            elif "," in word:
                found += self.find([part for part in word.split(",") if part.strip()], names, file, quoting)
            else:
                hint = next((f"did you mean {quoted(near)}? The" for near in get_close_matches(word, names, 1)), "the")
                known = f"; {hint} columns are {listed(list(map(quoted, names)))}" if quoting else ""
                raise InputError(f"there is no column {quoted(word)}{known}", file)
        return found


def distinct_names(labels: Sequence[str]) -> list[str]:
    """Labels made fit to name columns: on one line, never empty, never twice."""
    printable = (t if t.isprintable() else "".join(c if c.isprintable() else " " for c in t) for t in labels)
    uses = Counter(names := [" ".join(text.split()) for text in printable])
    return [f"column {j}" if not n else f"{n} (column {j})" if uses[n] > 1 else n for j, n in enumerate(names, 1)]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")
