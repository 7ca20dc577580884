"""Certificates as JSON: one table of values, in which each entry refers only to earlier ones.

Nothing here is trusted: terms are rebuilt through their shape rules, and the kernel checks the rest.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from symcheck.kernel.certificates import Certificate, Step
from symcheck.kernel.proofs import Rejected
from symcheck.terms.shapes import Data, Label
from symcheck.terms.symbols import Size, Symbol
from symcheck.terms.term import Term

# For each type: its tag, its parts, and how to build it from them.
KINDS: dict[type, tuple[str, Callable[[Any], Iterable[Any]], Callable[..., Any]]] = {
    Term: ("t", lambda t: (t.op, t.data, *t.args), lambda op, data, *args: Term(op, *args, data=data)),
    tuple: ("u", tuple, lambda *parts: parts),
    Step: ("p", tuple, Step),
    Size: ("z", lambda size: size.parts, lambda *parts: Size((tuple(sorted(p)), int(c)) for p, c in parts)),
    Symbol: (
        "s",
        lambda s: (s.name, s.shape, s.kind, s.properties, s.bounds, s.serial, *s.takes),
        lambda *parts: Symbol(*parts[:6], takes=parts[6:]),  # type: ignore[misc]
    ),
    Label: ("l", tuple, Label),
    Data: ("d", tuple, Data),
    Fraction: ("f", lambda x: (x.numerator, x.denominator), Fraction),
    Certificate: (
        "c",
        lambda c: (c.steps, tuple(c.cited.items())),
        lambda steps, cited: Certificate(steps, dict(cited)),
    ),
}
BUILDERS = {tag: build for tag, _, build in KINDS.values()}


def encode(values: Iterable[Any]) -> dict[str, Any]:
    """Certificates, terms, or tuples of these."""
    table: list[Any] = []
    places: dict[Any, int] = {}

    def place(value: Any) -> int:
        entry = value
        if type(value) in KINDS:
            if type(value) in (Term, Symbol, Size, Certificate) and value in places:
                return places[value]
            tag, parts, _ = KINDS[type(value)]
            entry = [tag, *map(place, parts(value))]
        key = tuple(entry) if isinstance(entry, list) else (type(entry), entry)
        if key not in places:
            places[key] = len(table)
            table.append(entry)
        if type(value) in (Term, Symbol, Size, Certificate):
            places[value] = places[key]
        return places[key]

    return {"roots": [place(value) for value in values], "table": table}


def decode(stored: Any) -> list[Any]:
    values: list[Any] = []
    try:
        for entry in stored["table"]:
            values.append(BUILDERS[entry[0]](*[values[i] for i in entry[1:]]) if isinstance(entry, list) else entry)
        return [values[i] for i in stored["roots"]]
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise Rejected(f"the stored proof is damaged: {error}") from error
