"""A solver in any language: a program that reads a problem from each line of its input, and prints an answer."""

import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.kinds.base import Kind
from symcheck.solvers.measures import Unreadable


class ProgramError(Exception):
    """The program answered with `error`."""


class ProgramCrash(Exception):
    """The program ended without an answer."""


class Program:
    """Runs in a worker, whose end is also the program's."""

    def __init__(self, words: Sequence[str], folder: str, kind: Kind) -> None:
        self._words, self._folder, self._kind = words, folder, kind
        self._start()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self._has_answered = False
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
        try:
            self._process = subprocess.Popen(self._words, cwd=self._folder, **pipes, text=True, errors="replace")
        except OSError as error:
            raise InputError(f"cannot run {self._words[0]}: {error.strerror}") from None

    def __call__(self, *matrices: Any, seed: int, k: int | None = None) -> Any:
        rows, columns = matrices[0].shape
        word, _, rest = self._exchange(problem_line(matrices, k or min(rows, columns), seed)).partition(" ")
        if word == "error":
            raise ProgramError(rest)
        try:
            arrays = answer_arrays(rest, *answer_form(self._kind, rows, columns))
        except ValueError as error:
            raise Unreadable(f"its {len(rest.split())} words after `ok` are no answer: {error}") from None
        return arrays if len(arrays) > 1 else arrays[0]

    def _exchange(self, request: str) -> str:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # a program that has ended shows in its output
            self._process.stdin.write(request)
            self._process.stdin.flush()
        for line in self._process.stdout:
            if (words := line.split(maxsplit=1)) and words[0] in ("ok", "error"):
                self._has_answered = True
                return " ".join(words).strip()
        code, had_answered = self._process.wait(), self._has_answered
        self._log.seek(max(self._log.seek(0, 2) - 300, 0))
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        self._start()
        if code == 0 and had_answered:  # a program may take one problem and end
            return self._exchange(request)
        raise ProgramCrash("; ".join([f"the program ended with exit code {code} and no answer", *last_words]))


def answer_form(kind: Kind, rows: int, columns: int) -> tuple[list[tuple[int, ...]], list[bool]]:
    """Each output's shape, with -1 for the number of values, and whether it is complex."""
    return kind.shapes(rows, columns, -1)[0], [kind.is_complex(place) for place in range(len(kind.outputs))]


# Reproducers quote these, so they use nothing but NumPy.


def problem_line(matrices: Sequence[Any], k: int, seed: int) -> str:
    numbers = [*matrices[0].shape, k, seed]
    for matrix in matrices:
        numbers += matrix.astype(np.result_type(matrix, float), order="C").view(float).ravel().tolist()
    return " ".join(map(repr, numbers)).replace("nan", "NaN").replace("inf", "Infinity") + "\n"


def answer_arrays(text: str, shapes: Sequence[tuple[int, ...]], are_complex: Sequence[bool]) -> list[Any]:
    numbers = np.array(text.split(), float)
    sizes = np.abs([np.prod(shape, dtype=int) for shape in shapes]) * np.where(are_complex, 2, 1)
    if len(numbers) % sizes.sum():
        raise ValueError(f"each value, with its vectors, takes {sizes.sum()} numbers")
    parts = np.split(numbers, np.cumsum(sizes[:-1]) * (len(numbers) // sizes.sum()))
    return [part.view(complex if are_complex[i] else float).reshape(shapes[i]) for i, part in enumerate(parts)]
