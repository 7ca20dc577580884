"""The displays that were not checked, counted by reason."""

from collections.abc import Sequence

from symcheck.report.console import harmless
from symcheck.terms.claims import Place, Unchecked

_PLACES = 8  # named for each reason; JSON has them all


def unchecked_lines(displays: Sequence[Unchecked]) -> list[str]:
    return [line for _, line in unchecked_groups(displays)]


def unchecked_groups(displays: Sequence[Unchecked]) -> list[tuple[Place, str]]:
    """For each file and reason, the first place and a line of text."""
    groups: dict[tuple[str, str], list[Place]] = {}
    for display in displays:
        groups.setdefault((display.place.file, display.reason), []).append(display.place)
    return [(places[0], harmless(_line(places, reason))) for (_, reason), places in groups.items()]


def _line(places: list[Place], reason: str) -> str:
    if len(places) == 1:
        return f"{places[0].file}:{places[0].line}: 1 display not checked: {reason}"
    lines = ", ".join(str(place.line) for place in places[:_PLACES]) + (", ..." if len(places) > _PLACES else "")
    return f"{places[0].file}:{places[0].line}: {len(places)} displays not checked: {reason} (lines {lines})"
