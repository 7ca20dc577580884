"""Asks symcheck for verdicts, through its command line alone. PYTHONPATH chooses the version."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.soundness.trees import to_text


def check(sections, timeout):
    """For each section, the JSON result of each of its claims."""
    lines, places = [], []
    for position, section in enumerate(sections):
        lines.append(f"section s{position}")
        places.append([len(lines) + 1 + k for k, line in enumerate(section.args) if line.op == "claim"])
        lines += map(to_text, section.args)
    if not lines:
        return []
    with TemporaryDirectory() as folder:
        Path(folder, "fuzz.claims").write_text("\n".join(lines))
        options = ["--format", "json", "--no-repairs", "--timeout", str(timeout)]
        command = [sys.executable, "-m", "symcheck", "check", "fuzz.claims", *options]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.stdout:
        # The rest of a claim that has an unreadable part gets a second result on the same line.
        results = {result["line"]: result for result in reversed(json.loads(run.stdout)["claims"])}
        return [[results[line] for line in claims] for claims in places]
    if len(sections) > 1:  # Find the section that brought the whole run down.
        half = len(sections) // 2
        return check(sections[:half], timeout) + check(sections[half:], timeout)
    return [[{"verdict": "undecided", "message": f"internal error: {run.stderr[-500:]}"} for _ in places[0]]]
