"""Fitting displays to a page. Widths are estimates in ems, from the proportions of Computer Modern."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from symcheck.report.document import Formula, Row, Spans, Styled

_TOKEN = re.compile(r"\\text\{[^{}]*\}|\\(?:begin|end)\{\w+\}|\\operatorname\*?|\\[A-Za-z]+|\\.|\S")
_WIDTHS = {
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\approx", r"\in"), 1.34),
    **dict.fromkeys((r"\sim", r"\subseteq", r"\succeq", r"\succ", r"\to"), 1.34),
    **dict.fromkeys(("+", "-", r"\times", r"\otimes", r"\odot", r"\pm", r"\dots"), 1.23),
    **dict.fromkeys("()[]ijlt", 0.39),
    **dict.fromkeys((r"\lvert", r"\rvert", r"\;", "."), 0.28),
    **dict.fromkeys((r"\bigl", r"\bigr", r"\,", r"\Bigl", r"\Bigr"), 0.17),
    **dict.fromkeys((r"\biggl", r"\biggr", r"\left", r"\right", r"\bar", r"\hat", r"\tilde"), 0.3),
    **dict.fromkeys((r"\mathit", r"\mathrm", r"\mathbf", r"\mathbb", r"\mathcal", r"\operatorname", r"\!"), 0.0),
    **dict.fromkeys((r"\det", r"\exp", r"\log", r"\sin", r"\cos", r"\tan", r"\sum", r"\prod"), 1.6),
    **dict.fromkeys((r"\max", r"\min", r"\qquad", r"\operatorname*"), 2.0),
    **dict.fromkeys((r"\iff", r"\implies", r"\arccos", r"\arctan"), 2.9),
    **dict.fromkeys((r"\quad", r"\sqrt", "W", "M", "m"), 1.0),
    **dict.fromkeys((r"\top", r"\cdot", r"\nabla", r"\#", ":"), 0.8),
}
_WITH_LIMITS = (r"\sum", r"\prod", r"\max", r"\min", r"\operatorname*")
_OPENING = ("(", "[", r"\{", r"\lVert", r"\lvert", r"\langle")
_CLOSING = (")", "]", r"\}", r"\rVert", r"\rvert", r"\rangle")
_RELATIONS = ("=", "<", ">", r"\le", r"\ge", r"\ne", r"\approx", r"\in", r"\iff", r"\implies", r"\quad", r"\sim")
_CONNECTIVES = {r"\iff": -12, r"\implies": -12, r"\quad": -9, r"\text{ or }": -9}
_FACTORS = ("(", r"\bigl", r"\Bigl", r"\biggl", r"\left", r"\begin{bmatrix}", r"\frac", r"\sum", r"\operatorname")
_NARROWEST_REASON = 10.0
_RAISED = 40.0  # the cost of a break inside the bracket of an inverse or another power


@lru_cache(4096)
def width(latex: str) -> float:
    return _measure(iter(_TOKEN.findall(latex)))[0]


def _measure(tokens: Iterator[str]) -> tuple[float, str]:
    """The width up to the end of the group or cell, and the token that ends it."""
    total = nucleus = scripts = 0.0
    limits = False
    for token in tokens:
        if token in ("}", "&", r"\\") or token.startswith(r"\end"):
            return total, token
        if token in "^_":
            next(tokens)
            script = 0.68 * _measure(tokens)[0] - (nucleus if limits else 0)
            total, scripts = total + max(script - scripts, 0), max(script, scripts)
            continue
        if token == r"\frac":
            nucleus = 0.25 + max(_measure(tokens)[0] for _ in range(2) if next(tokens))
        elif token == r"\operatorname*":
            next(tokens)
            nucleus = _measure(tokens)[0] + 0.3
        elif token.startswith(r"\begin"):
            nucleus = _matrix(tokens)
        elif token.startswith(r"\text{"):
            nucleus = 0.46 * (len(token) - 7)
        else:
            nucleus = _measure(tokens)[0] if token == "{" else _WIDTHS.get(token, 0.8 if token.isupper() else 0.52)
        total, scripts, limits = total + nucleus, 0.0, token in _WITH_LIMITS
    return total, ""


def _matrix(tokens: Iterator[str]) -> float:
    columns: dict[int, float] = {}
    column, end = 0, "&"
    while end in ("&", r"\\"):
        cell, end = _measure(tokens)
        columns[column] = max(cell, columns.get(column, 0))
        column = column + 1 if end == "&" else 0
    return sum(columns.values()) + len(columns) + 0.3


def text_width(spans: Spans) -> float:
    """Of a reason, which is set in small type."""
    texts = (span.text if isinstance(span, Styled) else span for span in spans)
    return 0.92 * sum(width(text.latex) if isinstance(text, Formula) else 0.47 * len(text) for text in texts)


def fitted(rows: Sequence[Row], page: float) -> list[Row]:
    """The rows, with those that are too long broken, and with room for the reasons where that can be had."""
    left = max(width(row.left) for row in rows)
    is_chain = not any(row.left for row in rows[1:])
    needs = [width(row.right) + (min(text_width(row.reason), _NARROWEST_REASON) + 1 if is_chain else 0) for row in rows]
    if left + max(needs) > page and left > 4:
        if is_chain and (len(rows) > 1 or left + needs[0] > page > 2 + needs[0]):
            rows = [Row("", rows[0].left), *(Row("", rf"\quad {{}} {row.right}", row.reason) for row in rows)]
        else:
            rows = [Row("", f"{row.left} {row.right}".strip(), row.reason) for row in rows]
        left = 0
    broken = []
    for row in rows:
        first, *rest = _lines(row.right, page - left)
        lines = [(row.left, first), *(("", line) for line in rest)]
        broken += [Row(*line) for line in lines[:-1]] + [Row(*lines[-1], row.reason)]
    return broken


def reason_widths(rows: Sequence[Row], page: float) -> list[float]:
    """The reasons stand in a column. One whose row reaches into it makes do with less, or else stands underneath."""
    left = max(width(row.left) for row in rows)
    rooms = [page - left - width(row.right) - 1.5 for row in rows]
    needs = [text_width(row.reason) + 1 for row in rows]
    longest = max(needs)
    fitting = [
        room for room, row in zip(rooms, rows, strict=True) if row.reason and room >= min(longest, _NARROWEST_REASON)
    ]
    column = min([longest if longest < 4 else 0.5 * page, *fitting])
    return [
        room if min(need - 0.5, _NARROWEST_REASON) <= room < column else column
        for room, need in zip(rooms, needs, strict=True)
    ]


def _lines(latex: str, room: float) -> Iterator[str]:
    breaks, start, lead = list(_breaks(latex)), 0, ""
    while width(lead + latex[start:]) > room:
        choices: list[tuple[float, int, str]] = []
        for position, cost, joint in (each for each in breaks if each[0] > start):
            if (used := width(lead + latex[start:position])) > room and choices:
                break
            if used > width(lead) + (1 if cost < _RAISED else 4):
                choices.append((cost + 12 * (1 - used / room), position, joint))
        if not choices:
            break
        _, position, joint = min(choices)
        yield lead + latex[start:position].rstrip()
        start, lead = (
            position + (len(r"\quad ") if latex.startswith(r"\quad ", position) else 0),
            rf"\qquad {{}} {joint}",
        )
    yield lead + latex[start:]


def _breaks(latex: str) -> Iterator[tuple[int, float, str]]:
    """Where a line may break: the position, the cost, and the sign that the next line needs."""
    found = list(_TOKEN.finditer(latex))
    costs = _bracket_costs([token[0] for token in found])
    shut, previous, operand = 0, "", False
    for match, inside in zip(found, costs, strict=True):
        token, start = match[0], match.start()
        spaced = not shut and latex[start - 1 : start] == " " and previous not in (r"\qquad", r"\quad")
        if (token, previous) == (r"\quad", ",") and not shut:
            yield start, inside + _CONNECTIVES[token], ""
        elif spaced and operand and latex[max(start - 3, 0) : start] != "{} ":
            if token in _CONNECTIVES or token.startswith(r"\text{ and "):
                yield start, inside + _CONNECTIVES.get(token, -9), ""
            elif token in _RELATIONS or token.startswith(r"\text{ "):
                yield start, inside + (-4 if token in _RELATIONS else 2), ""
            elif token in ("+", "-", r"\otimes", r"\odot", r"\cdot"):
                yield start, inside, ""
            elif (previous in (*_CLOSING, r"\end{bmatrix}", "}") or previous.isalpha()) and _starts_factor(token):
                yield start, inside + (5 if previous in _CLOSING else 8), r"\times "
        if token in ("{", r"\left") or token.startswith(r"\begin"):
            shut += 1
        elif token in ("}", r"\right") or token.startswith(r"\end"):
            shut -= 1
        previous, operand = token, token not in (*_RELATIONS, *_OPENING, ",", ":")


def _starts_factor(token: str) -> bool:
    return token in _FACTORS or token.isalpha()


def _bracket_costs(tokens: Sequence[str]) -> list[float]:
    """For each token, the cost of the brackets round it. A break inside one with an exponent comes last."""
    costs, opened = [0.0] * len(tokens), []
    for position, token in enumerate(tokens):
        if token in _OPENING:
            opened.append(position)
        elif token in _CLOSING and opened:
            cost = _RAISED if tokens[position + 1 : position + 2] == ["^"] else 4
            for inner in range(opened.pop() + 1, position + 1):
                costs[inner] += cost
    return costs
