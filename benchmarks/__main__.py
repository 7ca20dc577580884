"""Time every feature beside its peer: `python -m benchmarks [AREA...]` prints Markdown tables."""

import sys
from importlib import import_module
from pathlib import Path

AREAS = sorted(
    {path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"timing", "pages"}
)  # pages takes files


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


for area in sys.argv[1:] or AREAS:
    print(f"\n## {area}\n\n| work | symcheck | peer | peer's time | speed-up | target |\n" + "| --- " * 6 + "|")
    for row in import_module(f"benchmarks.{area}").measure():
        versus = [shown(row.peer_seconds), f"{row.peer_seconds / row.seconds:.2f} x"] if row.peer_seconds else ["", ""]
        print("| " + " | ".join([row.work, shown(row.seconds), row.peer, *versus, row.target]) + " |", flush=True)
