"""Claims' results as JSON. Formulas are in the claim language."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from symcheck.checking.results import VERDICTS, Grounds, LinkResult, Result, exit_code
from symcheck.refuter.examples import Value
from symcheck.report.verdicts.corrections import correction
from symcheck.terms.claims import Unchecked, Unreadable
from symcheck.terms.table_rows import table_notes
from symcheck.terms.text import to_text


def as_json(results: Sequence[Result], unchecked: Sequence[Unchecked] = ()) -> str:
    counts = Counter(result.verdict for result in results)
    report = {
        "stopped_by_clock": sum(link.stopped for result in results for link in result.links),
        "claims": [_claim(result) for result in results],
        "unchecked_displays": [{**display.place._asdict(), "reason": display.reason} for display in unchecked],
        "summary": {verdict: counts[verdict] for verdict in (*VERDICTS, *counts)},
        "exit_code": exit_code(results),
    }
    return json.dumps(report, indent=2)


def _claim(result: Result) -> dict[str, Any]:
    item, deciding = result.item, result.deciding
    head = {"name": item.name, **result.place._asdict(), "verdict": result.verdict, "expected": result.expected}
    if isinstance(item, Unreadable):
        return head | {"message": item.message, "hint": item.hint, "seconds": 0.0, "steps": []}
    steps = [_step(link) for link in result.links]
    whole = steps[result.links.index(deciding)] if deciding else {}
    for key in ("conditions", "axioms", "lemmas", "notes"):
        whole = whole | {key: list(dict.fromkeys(value for step in steps for value in step[key]))}
    return (
        head
        | whole
        | head
        | {"statement": to_text(item.statement), "seconds": round(result.seconds, 4), "steps": steps}
    )


def _step(link: LinkResult) -> dict[str, Any]:
    example = link.counterexample
    step = {
        **link.link.place._asdict(),
        "verdict": link.verdict,
        "statement": to_text(link.link.statement) if link.is_read else "",
        "message": link.message,
        "conditions": [to_text(condition) for condition in link.conditions],
        "axioms": link.axioms,
        "lemmas": link.lemmas,
        "counterexample": example
        and {
            "values": _values(example.values),
            "sides": _values(example.sides),
            "choices": _values(example.choices),
            "exact": all(value.exact for value in (*example.values, *example.sides, *example.choices)),
            "notes": example.notes,
        },
        "repairs": [
            {
                "change": repair.change,
                "statement": to_text(repair.statement),
                "assumption": repair.assumption and to_text(repair.assumption),
            }
            for repair in link.repairs
        ],
        "notes": (*link.notes, *table_notes(link.link.statement)),
        "tried": link.tried,
        "left_to_prove": [to_text(goal) for goal in link.goals],
    }
    return step | _grounds(link.grounds) | {"correction": correction(link)} if link.grounds else step


def _grounds(grounds: Grounds) -> dict[str, Any]:
    assumed = zip(grounds.assumptions, grounds.sources, strict=True)
    return {
        "names": [{"name": name, "type": kind, "from": origin} for name, kind, origin in grounds.names],
        "rests_on": [{"statement": to_text(statement), "from": source} for statement, source in assumed],
        "rewritten_by": [place.line for place in grounds.rewritten_by],
        "hint": grounds.hint,
    }


def _values(values: Iterable[Value]) -> dict[str, str]:
    return {to_text(value.name): to_text(value.value) for value in values}
