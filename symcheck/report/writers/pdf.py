"""Compiling LaTeX with the user's pdfLaTeX, in a folder of its own and with shell escape off."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from symcheck.errors import InputError

_SECONDS = 300


def find_pdflatex() -> str:
    if (program := shutil.which("pdflatex")) is None:
        raise InputError(
            "a PDF needs pdflatex, which is not on the PATH. Install TeX Live (on Debian or Ubuntu: apt install "
            "texlive-latex-base) or MiKTeX, or write .html, .md or .tex instead"
        )
    return program


def as_pdf(latex: str, files: Mapping[str, bytes]) -> bytes:
    """`files` are those that the document includes."""
    options = [find_pdflatex(), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    passes = [["-draftmode"], []] if r"\tableofcontents" in latex else [[]]
    with tempfile.TemporaryDirectory(prefix="symcheck-") as folder:
        for name, content in {**files, "document.tex": latex.encode()}.items():
            Path(folder, name).write_bytes(content)
        for more in passes:
            try:
                run = subprocess.run(
                    [*options, *more, "document.tex"],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise InputError(f"pdflatex did not finish within {_SECONDS} s") from None
            if run.returncode:
                log = (run.stdout + run.stderr).decode(errors="replace")
                complaint = log[max(log.find("\n!"), 0) :].strip().splitlines()[:5]
                raise InputError("\n  ".join(["pdflatex failed; write a .tex file to look into it:", *complaint]))
        return Path(folder, "document.pdf").read_bytes()
