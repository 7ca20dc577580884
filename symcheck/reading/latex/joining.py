"""Putting cleaned tokens together: digits into numbers, bars into pairs, and subscripts before superscripts."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from symcheck import limits
from symcheck.reading.cursor import CLOSING, OPENING, depth_change
from symcheck.reading.latex.cleaning import sign
from symcheck.reading.latex.vocabulary import CONNECTIVES, RELATIONS
from symcheck.reading.tokens import Fault, Token

_PAIRS = {":=": ":=", "=:": "=:", "<=": "<=", ">=": ">=", "!=": "!=", "==": "=", "=>": "implies"}
_PAIRS |= {"argmax": "argmax", "argmin": "argmin"}
_BRACKETS = CLOSING.union(OPENING)
_RENAMED = {"arg max": "argmax", "arg min": "argmin", "maximize": "max", "minimize": "min"}
_LOOSE = RELATIONS | CONNECTIVES | {",", ".", ";", "&", "&&", "\\\\", "\\cell", "\\row", "+"}


def joined(tokens: list[Token]) -> list[Token]:
    return list(_scientific(_subscripts_first(_paired_bars(_unmarked(_compounds(list(_numbers(tokens))))))))


def ends_operand(token: Token) -> bool:
    if token.kind == "sign":
        return token.text in CLOSING or token.text in ("'", "\\top")
    return token.kind in ("name", "number")


def group_end(tokens: Sequence[Token], start: int) -> int:
    """The position after the bracket that closes the one at `start`, or after the token if it opens none."""
    depth = 0
    for position in range(start, len(tokens)):
        if (depth := depth + depth_change(tokens[position])) <= 0:
            return position + 1
    return len(tokens)


def outer(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens outside all brackets, and the opening ones, with their positions."""
    depth = 0
    for position, token in enumerate(tokens):
        if not depth:
            yield position, token
        if token.text in _BRACKETS:
            depth = max(depth + depth_change(token), 0)


def holds(tokens: Sequence[Token], texts: Collection[str]) -> bool:
    return any(token.text in texts for _, token in outer(tokens))


def check_brackets(tokens: Sequence[Token]) -> None:
    opened: list[Token] = []
    for token in tokens:
        if (change := depth_change(token)) > 0:
            opened.append(token)
            if len(opened) > 2 * limits.NESTING:
                raise Fault(f"this passes the limit of {limits.NESTING} levels of nesting", token)
        elif change < 0 and not opened:
            raise Fault(f"this `{token.text.removesuffix('>')}` closes nothing", token)
        elif change < 0 and OPENING[opened[-1].text] != token.text:
            break
        elif change < 0:
            opened.pop()
    if opened:
        raise Fault(f"this `{opened[-1].text.removeprefix('<')}` is not closed", opened[-1])


def split(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    cuts = [position for position, token in outer(tokens) if token.text in separators]
    return [list(tokens[start + 1 : end]) for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def _numbers(tokens: list[Token]) -> Iterator[Token]:
    for (is_digit, is_bold), group in groupby(tokens, lambda t: (t.kind == "digit", t.font in ("bold", "blackboard"))):
        if not is_digit:
            yield from group
            continue
        digits = list(group)
        text = "".join(
            ("" if not digit.gap or not count else "_ "[digit.gap > 2]) + digit.text
            for count, digit in enumerate(digits)
        )
        start = 0
        for word in re.findall(r"\.\.+|[1-9]\d{0,2}(?:[_,]\d{3})+(?!\d)(?:\.\d+)?|\d+,\d+|\d*\.\d+|\d+|[.,]", text):
            at, start = digits[start], start + len(word.replace("_", ""))
            if re.fullmatch(r"[1-9]\d{0,2},\d{3}", word):
                raise Fault(f"`{word}` has two readings: {word.replace(',', '')} and {word.replace(',', '.')}", at)
            if is_bold and word in ("0", "1", "11"):
                yield from (at.respelt("name", "\\zeros" if word == "0" else "\\ones") for _ in word)
            elif word[-1].isdigit():
                yield at.respelt(
                    "number",
                    word.replace(",", "." if word.count(",") == 1 and "." not in word else "").replace("_", ""),
                )
            else:
                yield at.respelt("sign", "..." if len(word) > 1 else word)


def _compounds(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    for position, token in enumerate(tokens):
        if token.text in ("max", "min") and [letter.text for letter in done[-3:]] == list("arg"):
            done[-3:] = [token.respelt("name", "arg" + token.text)]
        elif token.text == "Sigma" and [part.text for part in tokens[position + 1 : position + 5 : 3]] == ["_", "="]:
            done.append(token.respelt("sign", "\\sum"))
        elif done and (pair := _PAIRS.get(done[-1].text + token.text)) and (token.kind == "name" or not token.spaced):
            done[-1] = done[-1].respelt(token.kind, pair)
        elif token.text == "%" and done and done[-1].kind == "number":
            done[-1] = done[-1].respelt("number", done[-1].text + "e-2")
        else:
            word = _RENAMED.get(token.text.replace("ise", "ize")) if token.font else None
            done.append(token.respelt("name", word) if word else token)
    return done


def _unmarked(tokens: list[Token]) -> list[Token]:
    """Drop braces and boxes over parts. Around a sum, one may or may not be meant as brackets."""
    done: list[Token] = []
    starts: list[tuple[int, Token]] = []
    gap = 0
    for position, token in enumerate(tokens):
        if token.kind != "mark":
            done.append(token._replace(gap=gap) if gap > token.gap else token)
            gap = 0
        elif token.text == "(":
            starts.append((len(done), token))
            gap = max(gap, token.gap)
        else:
            start, mark = starts.pop()
            before = done[start - 1].text if start else "+"
            after = next((t for t in tokens[position + 1 : position + 9] if t.kind != "mark"), sign(token, "+"))
            free_before = before in _LOOSE or before in OPENING or mark.gap > 2
            free_after = after.text in _LOOSE or after.text in CLOSING or after.text == "-" or after.gap > 2
            if holds(done[start + 1 :], ("+", "-")) and not (
                free_before and (free_after or after.kind in ("prose", "reason"))
            ):
                raise Fault(
                    "this marked sum has two readings: with brackets around it, and without", mark, "add the brackets"
                )
    return done


def _paired_bars(tokens: list[Token]) -> list[Token]:
    """A bar closes the one that is open, if an operand has just ended; else it opens. `<a, b>` is paired alike."""
    done: list[Token] = []
    opened: list[tuple[int, str]] = []  # a position, and the bar as written if it may turn out to have no partner
    skip = False

    def give_up_bars() -> None:
        while opened and opened[-1][1]:
            position, text = opened.pop()
            done[position] = done[position].respelt("sign", text)

    for position, token in enumerate(tokens):
        if skip:
            skip = False
            continue
        text, top = token.text, opened[-1][1] if opened else ""
        after_operand = bool(done) and ends_operand(done[-1])
        if token.kind == "sign" and text in ("|", "||"):
            twin = text == "|" and position + 1 < len(tokens) and tokens[position + 1].text == "|"
            if twin and not (top == "|" and after_operand):
                text, skip = "||", True
            if after_operand and top == text:
                opened.pop()
                token = token.respelt("sign", text + ">")
            else:
                opened.append((len(done), text))
                token = token.respelt("sign", "<" + text)
        elif text == "<" and _opens_inner_product(tokens[position + 1 : position + 100], after_operand):
            opened.append((len(done), text))
            token = token.respelt("sign", "\\langle")
        elif text == ">" and top == "<":
            opened.pop()
            token = token.respelt("sign", "\\rangle")
        elif (change := depth_change(token)) > 0:
            opened.append((len(done), ""))
        elif change < 0:
            give_up_bars()
            del opened[-1:]
        done.append(token)
    give_up_bars()
    return done


def _opens_inner_product(following: list[Token], after_operand: bool) -> bool:
    """Whether a `<` is that of `<a, b>`, rather than the relation."""
    end = next((p for p, token in outer(following) if token.text in RELATIONS or token.text in CLOSING), None)
    if end is None or following[end].text != ">" or len(split(following[:end], ",")) != 2:
        return False
    after = following[end + 1].text if following[end + 1 :] else "."
    return not after_operand or after in _LOOSE or after in CLOSING or after == "^"


def _subscripts_first(tokens: list[Token]) -> list[Token]:
    """`x^T_i` prints as `x_i^T` does."""
    tokens = list(tokens)
    for start in range(len(tokens)):
        if tokens[start].text in ("^", "'") and tokens[start].kind == "sign":
            middle = group_end(tokens, start + 1) if tokens[start].text == "^" else start + 1
            if middle < len(tokens) and tokens[middle].text == "_":
                end = group_end(tokens, middle + 1)
                tokens[start:end] = tokens[middle:end] + tokens[start:middle]
    return tokens


def _scientific(tokens: list[Token]) -> Iterator[Token]:
    """`1.5 \\times 10^{-3}` is one number, so that it counts as printed to two digits."""
    position = 0
    while position < len(tokens):
        token, position = tokens[position], position + 1
        if token.kind == "number" and "e" not in token.text and tokens[position - 2].text != "/":
            following = " ".join(part.text for part in tokens[position : position + 8])
            if match := re.match(r"(?:×|\\cdot) 10 \^ \{ ((?:- )?\d{1,4}) \}(?! [\^_])", following):
                token = token.respelt("number", f"{token.text}e{match[1].replace(' ', '')}")
                position += len(match[0].split())
        yield token
