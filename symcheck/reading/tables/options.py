"""What a user can say about how a table is to be read, and what they are told about how it was."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Literal

from symcheck.errors import InputError

MAX_COLUMNS = 500


@dataclass(frozen=True)
class Options:
    columns: Sequence[str | int] = ()  # an integer is a place from 0
    exclude: Sequence[str | int] = ()
    drop_missing: bool = False
    decimal: str | None = None
    header_line: int | None = None  # 0: there is no header
    sheet: str | None = None
    encoding: str | None = None
    caller: Literal["command", "python", "claim"] = "command"

    def advice(self, **effects: str) -> str:
        """The end of an error message: what each named option would do, spelled as the caller would write it."""
        if self.caller == "claim":
            return '; data("FILE", "a", "b") reads only the columns a and b' if "exclude" in effects else ""
        command = self.caller == "command"
        return "".join(
            f"; {'--' + option.replace('_', '-') if command else option + '='} {effect}"
            for option, effect in effects.items()
        )

    def choose(self, names: Sequence[str], unfit: dict[int, str], file: str | None) -> tuple[list[int], dict[int, str]]:
        """The columns to read, and the reason for each that is left out unasked. `unfit` holds no numbers."""
        excluded = _find(self.exclude, names, file)
        left_out = {} if self.columns else {j: why for j, why in unfit.items() if j not in excluded}
        wanted = _find(self.columns, names, file) or range(len(names))
        chosen = [j for j in wanted if j not in excluded and j not in left_out]
        if not chosen:
            found = [f"{quoted(names[j])} ({why})" for j, why in left_out.items() if why]
            raise InputError("no column of numbers is left" + (f"; found {listed(found)}" if found else ""), file)
        if len(chosen) > MAX_COLUMNS:
            advice = self.advice(columns="chooses some")
            raise InputError(
                f"{len(chosen):,} columns of numbers are more than the limit of {MAX_COLUMNS}{advice}", file
            )
        return chosen, left_out


@dataclass
class Reading:
    """How a table was read, for the report to say."""

    columns: list[str]
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    dropped: int = 0


def bad_cell(name: str, cause: str, options: Options) -> str:
    advice = options.advice(drop_missing="drops such rows", exclude="leaves the column out")
    return f"column {quoted(name)} {cause}{advice}"


def _find(wanted: Sequence[str | int], names: Sequence[str], file: str | None) -> list[int]:
    """The places of columns given by name, by number from 1, or as a list with commas."""
    found: list[int] = []
    for word in wanted:
        if isinstance(word, int):
            if not -len(names) <= word < len(names):
                raise InputError(f"there is no column {word}; places run from 0 to {len(names) - 1}", file)
            found.append(word % len(names))
            continue
        exact = [j for j, name in enumerate(names) if name == word.strip()]
        alike = exact or [j for j, name in enumerate(names) if name.casefold() == " ".join(word.casefold().split())]
        if len(alike) == 1:
            found += alike
        elif not alike and word.strip() in map(str, range(1, len(names) + 1)):
            found.append(int(word) - 1)
        elif "," in word:
            found += _find([part for part in word.split(",") if part.strip()], names, file)
        else:
            near = get_close_matches(word, names, 1)
            hint = f"did you mean {quoted(near[0])}? The" if near else "the"
            raise InputError(
                f"there is no column {quoted(word)}; {hint} columns are {listed(list(map(quoted, names)))}", file
            )
    return found


def distinct_names(labels: Sequence[str]) -> list[str]:
    """Labels made fit to name columns: on one line, never empty, never twice."""
    names = [" ".join("".join(c if c.isprintable() else " " for c in label).split()) for label in labels]
    first: dict[str, int] = {}
    repeated = {name for j, name in enumerate(names) if first.setdefault(name, j) != j}
    return [
        f"column {j}" if not name else f"{name} (column {j})" if name in repeated else name
        for j, name in enumerate(names, 1)
    ]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[str], most: int = 12) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
