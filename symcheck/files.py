"""Reading users' text files, and writing files without losing any."""

import hashlib
import os
import re
import stat
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from symcheck.errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp1251", "gb18030", "cp932"]
_SEAL = "Written by symcheck, which will not replace it once it is edited. Checksum "
_COMMENTS = {".tex": "% {}", ".pdf": "% {}"} | dict.fromkeys((".html", ".htm", ".md", ".svg"), "<!-- {} -->")
_LARGEST_OUTPUT = 500_000_000  # bytes; a larger file is not read to see whose it is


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


def decode(content: bytes, file: str) -> str:
    from chardet import detect

    encoding = detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding:
        with suppress(UnicodeError):
            return content.decode(encoding)
    raise InputError("this is not a text file; save it as UTF-8", file)


class Output(NamedTuple):
    """A file that a command is to write. Call `check` before the long work, and `write` after it.

    It replaces only an empty file, or one that symcheck wrote and nobody has edited, unless `force` is set; and never
    one of the `inputs`. A last line with a checksum shows which those are, on any computer. A format that can tell by
    itself gives `is_ours`, and gets no such line.
    """

    path: Path
    inputs: Collection[str | os.PathLike[str]] = ()
    force: bool = False
    is_ours: Callable[[Path], bool] | None = None

    def check(self) -> None:
        try:
            if fault := self._fault():
                raise InputError(fault, str(self.path))
        except OSError as error:
            raise _unwritable(self.path, error) from None

    def write(self, content: str | bytes) -> None:
        self.check()
        if _is_stream(self.path):
            try:
                with self.path.open("ab") as stream:
                    stream.write(_as_bytes(content))
            except OSError as error:
                raise _unwritable(self.path, error) from None
        else:
            write_atomically(self.path, content if self.is_ours else _sealed(_as_bytes(content), self.path.suffix))

    def _fault(self) -> str:
        try:
            found = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return _folder_fault(self.path)
        if stat.S_ISDIR(found.st_mode):
            return "cannot write the file: it is a folder"
        if stat.S_ISREG(found.st_mode) and any(os.path.exists(one) and self.path.samefile(one) for one in self.inputs):
            return "this file is one of the inputs, so it is never overwritten"
        if _is_stream(self.path):
            return ""
        if not self.force:
            advice = "choose another name, or replace it with --force (force=True in Python)"
            if not os.access(self.path, os.W_OK):
                return f"this file is read-only; {advice}"
            if found.st_size > _LARGEST_OUTPUT or (found.st_size and not (self.is_ours or is_sealed)(self.path)):
                return f"symcheck did not write this file, or it was edited since, so it is not overwritten; {advice}"
        return _folder_fault(self.path)


def is_sealed(path: Path) -> bool:
    """Whether the file is as `Output.write` left it."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    content = path.read_bytes()
    seal = re.search(rb"%b([0-9a-f]{16})" % re.escape(_SEAL.encode()), content[-200:])
    return seal is not None and seal[1] == _checksum(content.replace(seal[1], b""))


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replaces whatever is there, so a path that a user gave goes through `Output`. Links and the mode are kept."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".symcheck-{os.urandom(6).hex()}.tmp")
    try:
        old = target.stat() if target.exists() else None
        draft.touch(0o600 if old else 0o666, exist_ok=False)  # a private file must not be public on the way
        with draft.open("wb") as file:
            file.write(_as_bytes(content))
            file.flush()
            os.fsync(file.fileno())
        if old:
            with suppress(AttributeError, OSError):  # not on every system, nor for every user
                os.chown(draft, -1, old.st_gid)
                os.chown(draft, old.st_uid, -1)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _as_bytes(content: str | bytes) -> bytes:
    """Text is written as UTF-8. It may quote a file's name that the locale could not decode."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def _sealed(content: bytes, suffix: str) -> bytes:
    if suffix.lower() == ".json":  # which has no comments, so the seal is the object's last member
        content, form = content.rstrip().removesuffix(b"}").rstrip() + b",", ' "seal": "{}"\n}'
    else:
        form = _COMMENTS.get(suffix.lower(), "# {}")
    before, after = form.encode().split(b"{}")
    head, tail = content.removesuffix(b"\n") + b"\n" + before + _SEAL.encode(), after + b"\n"
    return head + _checksum(head + tail) + tail


def _checksum(content: bytes) -> bytes:
    """Git may change the line ends, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n").rstrip()).hexdigest()[:16].encode()


def _is_stream(path: Path) -> bool:
    """A device, a pipe, or a name such as /dev/stdout for a file that is open already."""
    is_open = re.fullmatch(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+", os.path.abspath(path)) is not None
    return os.path.exists(path) and (is_open or not os.path.isfile(path))


def _folder_fault(path: Path) -> str:
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        return "cannot write the file: there is no such folder"
    return "" if os.access(folder, os.W_OK | os.X_OK) else "cannot write the file: its folder is read-only"


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write the file: {error.strerror}", str(path))
