"""Naming a solver so that a worker process can load it."""

import importlib
import importlib.util
import keyword
import os
import pickle
import shlex
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from symcheck.errors import InputError

_loading = False


def is_loading() -> bool:
    """Whether this process is a worker that is importing its solver."""
    return _loading


@dataclass(frozen=True)
class Command:
    """A solver that is a program: `Command("./mysolver --fast")`, or the list of its words. No shell runs it."""

    words: str | Sequence[str | os.PathLike[str]]
    folder: str | os.PathLike[str] = "."  # in which it runs


@dataclass(frozen=True)
class Target:
    label: str
    folder: str = ""  # goes on the path, for the module and its neighbours
    module: str = ""
    name: str = ""
    file: str = ""
    pickled: bytes = b""
    module_files: dict[str, str] = field(default_factory=dict)  # of the process that made the pickle
    command: Sequence[str] = ()  # of a program, which runs in the folder

    @property
    def files(self) -> list[Path]:
        """Those that the solver may be in."""
        module = Path(self.folder, *self.module.split("."))
        words = [Path(self.folder, word) for word in self.command]
        return [Path(self.file), Path(f"{module}.py"), module / "__init__.py", *words]

    def load(self) -> Any:
        global _loading
        _loading = True
        try:
            solver = self._unpickled() if self.pickled else self._imported()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise self._load_error(error) from None
        finally:
            _loading = False
        if not callable(solver) and not hasattr(solver, "fit"):
            raise InputError(f"{self.label} is neither a function nor an estimator with a `fit` method")
        return solver

    def _unpickled(self) -> Any:
        sys.meta_path.append(_KnownFiles(self.module_files))
        return pickle.loads(self.pickled)

    def _imported(self) -> Any:
        sys.path.insert(0, self.folder)
        if not self.module:
            sys.meta_path.append(_KnownFiles({"solver_file": self.file}))
        module = importlib.import_module(self.module or "solver_file")
        try:
            return reduce(getattr, self.name.split("."), module)
        except AttributeError:
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {name}?" for name in get_close_matches(self.name, dir(module), 1))
            raise InputError(f"{self.label.rpartition(':')[0]} has nothing named {self.name}{hint}") from None

    def _load_error(self, error: BaseException) -> InputError:
        if isinstance(error, SyntaxError):
            return InputError(f"cannot load the solver: {error.msg}", error.filename, error.lineno, error.offset)
        message = f"cannot load the solver: {type(error).__name__}: {error}"
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        return InputError(message, frames[0].filename, frames[0].lineno) if frames else InputError(message)


class _KnownFiles:
    """An import hook for modules that are not on the path, as pytest's test modules often are not."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name in self._files:
            return importlib.util.spec_from_file_location(name, self._files[name])
        if any(known.startswith(f"{name}.") for known in self._files):
            return ModuleSpec(name, None, is_package=True)
        return None


def target_of(solver: Any) -> Target:
    """`solver` is `FILE.py:NAME`, `module:NAME`, a function, an estimator or its class, or a `Command`."""
    if _loading:
        raise InputError("the solver's module runs symcheck when it is imported; put that under `if __name__ == ...`")
    if isinstance(solver, Command):
        return _program(solver)
    return _named(solver) if isinstance(solver, str) else _pickled(solver)


def _program(command: Command) -> Target:
    try:
        words = shlex.split(command.words) if isinstance(command.words, str) else list(map(str, command.words))
    except ValueError as error:
        raise InputError(f"cannot read the command: {str(error).lower()}") from None
    if not words:
        raise InputError("the command is empty")
    return Target(shlex.join(words), os.path.abspath(command.folder), command=words)


def _named(text: str) -> Target:
    place, _, name = text.rpartition(":")
    if not place or not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"name the solver as FILE.py:NAME or module:NAME, such as numpy.linalg:eigh, not {text!r}")
    if not place.endswith(".py"):
        return Target(text, os.getcwd(), place, name)
    file = Path(place).expanduser().resolve()
    if not file.is_file():
        raise InputError("there is no such file", place)
    return Target(text, *_import_route(file), name, str(file))


def _import_route(file: Path) -> tuple[str, str]:
    """The folder from which the file is imported, and its module's name; none if `import` would not reach it."""
    folder, parts = file.parent, [] if file.stem == "__init__" else [file.stem]
    while _is_name(folder.name) and (folder / "__init__.py").is_file():
        folder, parts = folder.parent, [folder.name, *parts]
    if not parts or not all(map(_is_name, parts)):
        return str(file.parent), ""
    taken = parts[0] in sys.stdlib_module_names or (len(parts) == 1 and parts[0] in sys.modules)
    return (str(file.parent), "") if taken else (str(folder), ".".join(parts))


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)


def _pickled(solver: Any) -> Target:
    import cloudpickle

    label = getattr(solver, "__qualname__", None) or " ".join(repr(solver).split())
    try:
        pickled = cloudpickle.dumps(solver)
    except Exception as error:
        raise InputError(
            f"cannot send {label} to a worker process ({error}); define it at the top level of a module"
        ) from None
    namespaces = {name: getattr(module, "__dict__", {}) for name, module in list(sys.modules.items())}
    files = {name: file for name, names in namespaces.items() if isinstance(file := names.get("__file__"), str)}
    home = getattr(solver, "__module__", "")
    folder = module = file = ""
    if home != "__main__" and namespaces.get(home, {}).get(label) is solver:
        file = files.get(home, "")
        folder, module = _import_route(Path(file)) if file.endswith(".py") else ("", home)
        module = module or (home if file.endswith(f"{home}.py") and _is_name(home) else "")
    return Target(label, folder, module, label, file, pickled, files)
