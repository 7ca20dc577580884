"""Reading users' text files, and writing files whole or not at all."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from symcheck.errors import InputError

ENCODINGS = ("utf_8", "utf_32", "utf_16", "cp1252")


def read_text(path: Path, limit: int) -> str:
    """The file's text, with `\\n` for every kind of line end. `limit` is the most bytes that it may have."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", str(path)) from None
    if len(content) > limit:
        raise InputError(f"the file is larger than the limit of {limit:,} bytes", str(path))
    return decode(content, str(path)).replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes, file: str, encodings: Sequence[str] = ENCODINGS) -> str:
    """The text in the first of the encodings that fits."""
    if content.isascii() and b"\0" not in content:  # spares the import below, which is slow
        return content.decode()
    from charset_normalizer import from_bytes

    # No threshold: formulas and tables would look like noise to it.
    matches = from_bytes(content, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: encodings.index(match.encoding), default=None)
    if match is None:
        raise InputError("this is not a text file; save it as UTF-8", file)
    return str(match)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Text is written as UTF-8. It may quote a file's name that the locale could not decode."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write the file: {error.strerror}", str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
