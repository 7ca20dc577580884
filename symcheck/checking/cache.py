"""What earlier runs worked out, kept in the user's cache folder.

Searches count their work and are seeded, so each is a function of its arguments and of the code. Both go into the key,
and so a hit is exactly what a fresh run would give. A cache that cannot be read or written is the same as an empty one.
"""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import symcheck
from symcheck.terms.symbols import Frozen
from symcheck.work import meter

Value = TypeVar("Value")

SIZE_LIMIT = 200_000_000  # bytes; the oldest entries go first
_LIBRARIES = ("flint", "mpmath", "numpy", "sympy", "z3")  # those that a search may call
_WAIT_SECONDS = 2  # for another run that is writing


def key_of(*values: object) -> bytes | None:
    """Unequal values never share a key. Equal ones nearly always do, unless they hold sets."""
    with suppress(Exception):  # what cannot be pickled is not cached
        return _hashed(values, notes_sharing=True)
    return None


class _KeyWriter(pickle.Pickler):
    """A pickle shows which equal strings are one object. In a term that depends on how it was first made."""

    def reducer_override(self, value: object) -> Any:
        return (bytes, (_key_of_interned(value),)) if isinstance(value, Frozen) else NotImplemented


@lru_cache(maxsize=50_000)
def _key_of_interned(value: Frozen) -> bytes:
    return _hashed(value.__reduce__(), notes_sharing=False)


def _hashed(value: object, notes_sharing: bool) -> bytes:
    writer = _KeyWriter(pickled := BytesIO(), pickle.HIGHEST_PROTOCOL)
    writer.fast = not notes_sharing
    writer.dump(value)
    return hashlib.blake2b(pickled.getvalue(), digest_size=20).digest()


class Cache:
    """One run's view of the store. What it adds is written at the end, all at once."""

    def __init__(self, store: Any) -> None:
        self._store, self._code = store, _key_of_code()
        self._added: dict[bytes, bytes] = {}
        self.is_sound = True  # until an internal error shows that this run's results are not to be kept

    def get(self, key: bytes) -> Any:
        with suppress(Exception):  # a missing or damaged entry; zlib has a checksum
            return pickle.loads(zlib.decompress(self._added.get(key) or self._store[self._code + key]))
        return None

    def put(self, key: bytes, value: object) -> None:
        with suppress(Exception):
            self._added[key] = zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), 1)

    def save(self) -> None:
        if self._added and self.is_sound and _is_code_unchanged():
            with suppress(Exception), self._store.transact(retry=False):
                for key, value in self._added.copy().items():
                    self._store.set(self._code + key, value)


active: ContextVar[Cache | None] = ContextVar("cache", default=None)


@contextmanager
def caching(wanted: bool = True) -> Iterator[None]:
    """Only what runs inside this uses the cache."""
    opened = None
    if wanted and not os.environ.get("SYMCHECK_NO_CACHE"):
        with suppress(Exception):  # such as a read-only home folder
            opened = Cache(_store(os.environ.get("SYMCHECK_CACHE_DIR")))
    token = active.set(opened)
    try:
        yield
    finally:
        active.reset(token)
        if opened:
            opened.save()


def _key_of_call(work: Callable[..., object], args: tuple[object, ...]) -> bytes | None:
    return key_of(work, args, meter.limit - meter.spent)


def recalled(work: Callable[..., Value], *args: object) -> Value | None:
    """What `remembered` has kept for these arguments, if anything."""
    if (opened := active.get()) is None or (key := _key_of_call(work, args)) is None:
        return None
    found: tuple[Value, int] | None = opened.get(key)
    return found[0] if found else None


def remembered(work: Callable[..., Value], *args: object, beside: Mapping[str, object] | None = None) -> Value:
    """`work(*args, **beside)`, for a function of a module whose result depends on `args` alone.

    A hit counts the same work.
    """
    if (opened := active.get()) is None or (key := _key_of_call(work, args)) is None:
        return work(*args, **beside or {})
    value: Value
    if found := opened.get(key):
        value, units = found
        meter.spent += units
    else:
        start, stops = meter.spent, meter.clock_stops
        value = work(*args, **beside or {})
        if meter.clock_stops == stops:
            opened.put(key, (value, meter.spent - start))
    return value


@cache
def _store(folder: str | None) -> Any:
    import diskcache
    import platformdirs

    path = Path(folder) if folder else platformdirs.user_cache_path("symcheck", appauthor=False)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = path.stat()
    if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        raise PermissionError("others can write to the folder, and its entries are pickles")
    return diskcache.Cache(path, _WAIT_SECONDS, size_limit=SIZE_LIMIT)


def _code_files() -> list[str]:
    files = []
    for parent, folders, names in os.walk(os.path.dirname(symcheck.__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        files += [os.path.join(parent, name) for name in sorted(names)]
    return files


@cache
def _key_of_code() -> bytes:
    """Of symcheck's own files, which hold its version, and of which Python and libraries are installed."""
    if not _is_code_unchanged():
        raise OSError("the files are not those that this process runs")
    installed = [os.stat(spec.origin) for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    digest = hashlib.sha256(repr([sys.version, *((file.st_size, file.st_mtime_ns) for file in installed)]).encode())
    for file in _code_files():
        digest.update(Path(file).read_bytes() + os.path.basename(file).encode(errors="replace"))
    return digest.digest()[:20]


def _is_code_unchanged() -> bool:
    """Modules load lazily, also in workers. So after an edit or an upgrade, a process runs a mixture."""
    try:
        return all(os.stat(file).st_ctime < symcheck.IMPORTED_AT for file in _code_files())
    except OSError:
        return False
