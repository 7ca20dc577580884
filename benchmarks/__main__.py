"""Time every feature beside its peer: `python -m benchmarks [AREA...]` prints Markdown tables."""

import os
import sys
from importlib import import_module
from pathlib import Path

# Pages and repairs are run by themselves, on files.
AREAS = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"timing", "pages", "repairs"})


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


os.environ["SYMCHECK_NO_CACHE"] = "1"
for area in sys.argv[1:] or AREAS:
    print(f"\n## {area}\n\n| work | symcheck | peer | peer's time | speed-up | target |\n" + "| --- " * 6 + "|")
    for row in import_module(f"benchmarks.{area}").measure():
        versus = [shown(row.peer_seconds), f"{row.peer_seconds / row.seconds:.2f} x"] if row.peer_seconds else ["", ""]
        print("| " + " | ".join([row.work, shown(row.seconds), row.peer, *versus, row.target]) + " |", flush=True)
