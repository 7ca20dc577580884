"""Putting cleaned tokens together: digits into numbers, and bars and brackets into pairs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from symcheck.documents.tokens import Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.reach import with_reaches
from symcheck.syntax.latex.sequences import (
    BREAKS,
    DEPTH_CHANGES,
    depth_change,
    ends_operand,
    group_end,
    holds,
    outer,
    sign,
)
from symcheck.syntax.latex.wording import worded
from symcheck.syntax.parser import CONNECTIVES

_PAIRS = {":=": ":=", "=:": "=:", "<=": "<=", ">=": ">=", "!=": "!=", "==": "=", "=>": "implies"}
_PAIRS |= {"argmax": "argmax", "argmin": "argmin", "\\perp\\perp": "\\indep", "not \\perp\\perp": "not \\indep"}
_RENAMED = {"arg max": "argmax", "arg min": "argmin", "maximize": "max", "minimize": "min"}
_RENAMED |= {"maximise": "max", "minimise": "min"}
_ENDS_COMPOUND = frozenset(("=", ":", ">", ".", "%", "max", "min", "Sigma", "\\perp", *_RENAMED))
_LOOSE = words.RELATIONS | {*CONNECTIVES, *BREAKS, ",", ".", ";", "\\cell", "\\row", "+"}
_NUMERAL = re.compile(r"\.\.+|[1-9]\d{0,2}(?:[_,]\d{3})+(?!\d)(?:\.\d+)?|\d+,\d+|\d*\.\d+|\d+|[.,]")
# A range, in a text with a letter for each token: `a` a name, `n` a number, `d` dots, `E` the sign `in`, `S` a `\{`.
_END = "n?[an](?:[-+][an])*"
_RANGE = re.compile(
    rf"(?:(?<=[a'&]=|=&|ES){_END}(?:,{_END})*,?|(?<=_\{{){_END})d,?(?=[an(])|(?<=a=)n(?:,n)*,d(?![,an(])|(?<=a=|ES)n(?:,n)+(?![-+an=<_^])"
)
_SYSTEMS = {(1, "\\{"): "and", (-1, "\\}"): "and", (1, "["): "or"}  # by the balance of brackets, and the lone one
_CUT_DECIMAL = re.compile(r"(?=[0.]*[1-9]\.?\d)\d*\.\d+(?<!99)")  # two digits at least, and no `0.999...`
_CLASSES = {"...": "d", "in": "E", "\\{": "S", "!=": "<", "<=": "<", ">=": "<", ">": "<"}


def joined(tokens: list[Token]) -> list[Token]:
    """Each pass runs only if it has something to do."""
    texts, kinds = {token.text for token in tokens}, {token.kind for token in tokens}
    if "digit" in kinds:
        tokens = _numbers(tokens)
    tokens = _compounds(tokens)
    if "mark" in kinds:
        tokens = _unmarked(tokens)
    if not texts.isdisjoint(("|", "||", "<", "<|", "|>")):
        tokens = _paired_bars(tokens)
    if "_" in texts:
        _put_subscripts_first(tokens)
    if "×" in texts or "\\cdot" in texts:
        tokens = list(_scientific(tokens))
    if not texts.isdisjoint((",", "...", ".")):
        tokens = _with_cut_decimals(tokens) if "digit" in kinds else tokens
        _mark_ranges(tokens)
    tokens = worded(tokens)
    if "\\\\" in texts and not texts.isdisjoint(words.ARROWS):
        tokens = _with_systems_joined(tokens)
    if not texts.isdisjoint(("\\{", "\\}", "\\begin")):
        tokens = _without_lone_brace(tokens)
    return _paired_brackets(with_reaches(tokens))


def _numbers(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    for kind, group in groupby(tokens, attrgetter("kind")):
        if kind != "digit":
            done += group
            continue
        for is_bold, digits in groupby(group, lambda digit: digit.font in ("bold", "bb", "under")):
            done += _numerals(list(digits), is_bold)
    return done


def _numerals(digits: list[Token], is_bold: bool) -> Iterator[Token]:
    text = digits[0].text + "".join([("", "_", "_", " ")[digit.gap] + digit.text for digit in digits[1:]])
    if text.isdigit() and not is_bold:  # as most are
        yield digits[0].respelt("number", text)
        return
    start = 0
    for word in _NUMERAL.findall(text):
        at, start = digits[start], start + len(word.replace("_", ""))
        if "," in word and re.fullmatch(r"[1-9]\d{0,2},\d{3}", word):
            readings = f"{word.replace(',', '')} and {word.replace(',', '.')}"
            yield at.respelt("unreadable", f"`{word}` has two readings: {readings}")
        elif is_bold and word in ("0", "1", "11"):
            yield from (at.respelt("name", "\\zeros" if word == "0" else "\\ones") for _ in word)
        elif word[-1].isdigit():
            is_decimal = word.count(",") == 1 and "." not in word
            yield at.respelt("number", word.replace(",", "." if is_decimal else "").replace("_", ""))
        else:
            yield at.respelt("sign", "..." if len(word) > 1 else word)


def _compounds(tokens: list[Token]) -> list[Token]:
    done = tokens[:1] and [sign(tokens[0], "")]
    for position, token in enumerate(tokens):
        if token.text not in _ENDS_COMPOUND:
            done.append(token)
            continue
        text, last = token.text, done[-1]
        pair = _PAIRS.get(last.text + text) if last.text and (text[-1].isalpha() or not token.spaced) else None
        if pair == "!=" and not last.spaced and (done[-2].kind == "number" or done[-2].text in "nmk)"):
            pair = None  # `n!=1` prints as a factorial
        if pair:
            done[-1] = last.respelt(token.kind, pair)
        elif text == "." and [letter.text for letter in done[-3:]] == list("s.t"):
            done[-3:] = [sign(done[-3], "\\st")]
        elif text == "%" and last.kind == "number":
            done[-1] = last.respelt("number", last.text + "e-2")
        elif text in ("max", "min") and [letter.text for letter in done[-3:]] == list("arg"):
            done[-3:] = [token.respelt("name", "arg" + text)]
        elif text == "Sigma" and [part.text for part in tokens[position + 1 : position + 5 : 3]] == ["_", "="]:
            done.append(token.respelt("sign", "\\sum"))
        elif text in _RENAMED:
            done.append(token.respelt("name", _RENAMED[text]))
        else:
            done.append(token)
    return done[1:]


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
            before = done[start - 1] if start else sign(token, "+")
            after = next((t for t in tokens[position + 1 : position + 9] if t.kind != "mark"), sign(token, "+"))
            free_before = before.text in _LOOSE or depth_change(before) > 0 or mark.gap > 2
            free_after = after.text in (*_LOOSE, "-", "\\note") or depth_change(after) < 0 or after.gap > 2
            if holds(done[start + 1 :], ("+", "-")) and not (free_before and (free_after or after.kind == "prose")):
                message = "this marked sum has two readings: with brackets around it, and without"
                done[start:] = [mark.respelt("unreadable", message)]
    return done


def _paired_bars(tokens: list[Token]) -> list[Token]:
    """A bar closes the one that is open, if an operand has just ended; else it opens. `<a, b>` is paired alike."""
    done: list[Token] = []
    opened: list[tuple[int, str]] = []  # a position, and the bar as written if it may turn out to have no partner

    def give_up_bars() -> None:
        while opened and opened[-1][1]:
            position, text = opened.pop()
            done[position] = done[position].respelt("sign", text)

    remaining = enumerate(tokens)
    for position, token in remaining:
        text, top = token.text, opened[-1][1] if opened else ""
        is_paired = top == "|" or (opened and done[opened[-1][0]].text == "<|")
        if text in ("|", "|>") and not is_paired and _gives_point(tokens[position + 1 : position + 20]):
            token = token.respelt("sign", "\\at")
        elif token.kind == "sign" and text in ("|", "||"):
            after_operand = bool(done) and ends_operand(done[-1])
            is_double = text == "|" and [after.text for after in tokens[position + 1 : position + 2]] == ["|"]
            if is_double and not (top == "|" and after_operand):
                text += next(remaining)[1].text
            if after_operand and top == text:
                opened.pop()
                token = token.respelt("sign", text + ">")
            else:
                opened.append((len(done), text))
                token = token.respelt("sign", "<" + text)
        elif text == "<" and _opens_inner_product(tokens[position + 1 : position + 100], done):
            opened.append((len(done), text))
            token = token.respelt("sign", "\\langle")
        elif text == ">" and top == "<":
            opened.pop()
            token = token.respelt("sign", "\\rangle")
        elif text == "\\sim":  # as in `x | y \sim`
            give_up_bars()
        elif (change := depth_change(token)) > 0:
            opened.append((len(done), ""))
        elif change < 0:
            give_up_bars()
            while text != "|>" and opened and done[opened[-1][0]].text == "<|":  # as in `p(t \lvert x)`
                opened[-1] = opened[-1][0], "|"
                give_up_bars()
            del opened[-1:]
        done.append(token)
    give_up_bars()
    return done


def _gives_point(following: list[Token]) -> bool:
    """Whether a bar is that of `f |_{t = 0}`."""
    return following[:1] != [] and following[0].text == "_" and holds(following[2 : group_end(following, 1)], ("=",))


def _opens_inner_product(following: list[Token], before: list[Token]) -> bool:
    """Whether a `<` is that of `<a, b>`, rather than the relation."""
    end = next((p for p, token in outer(following) if token.text in words.RELATIONS or depth_change(token) < 0), None)
    if end is None or following[end].text != ">" or [token.text for _, token in outer(following[:end])].count(",") != 1:
        return False
    after = following[end + 1] if following[end + 1 :] else sign(following[0], ".")
    return not (before and ends_operand(before[-1])) or after.text in (*_LOOSE, "^") or depth_change(after) < 0


def _put_subscripts_first(tokens: list[Token]) -> None:
    """`x^T_i` prints as `x_i^T` does."""
    for start, token in enumerate(tokens):
        if token.text in ("^", "'") and token.kind == "sign":
            middle = group_end(tokens, start + 1) if token.text == "^" else start + 1
            if middle < len(tokens) and tokens[middle].text == "_":
                end = group_end(tokens, middle + 1)
                tokens[start:end] = tokens[middle:end] + tokens[start:middle]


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


def _with_cut_decimals(tokens: list[Token]) -> list[Token]:
    """`= 3.14\\dots` is `\\approx 3.14`."""
    done: list[Token] = []
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        is_cut = token.text == "..." and len(done) > 2 and _CUT_DECIMAL.fullmatch(done[-1].text)
        place = -3 if is_cut and done[-2].text == "-" else -2
        if is_cut and done[place].text in ("=", "~=") and (not after or after.text in (".", *BREAKS)):
            done[place] = sign(done[place], "~=")
        else:
            done.append(token)
    return done


def _mark_ranges(tokens: list[Token]) -> None:
    """In `i = 1, 2, ..., n` and `i = 1, 2, 3` the dots become `..` and the commas `.,`, which divide no phrases."""
    kinds = {"name": "a", "number": "n", "prose": " ", "unreadable": " "}
    text = "".join(kinds.get(token.kind) or _CLASSES.get(token.text, token.text[0]) for token in tokens)
    for match in _RANGE.finditer(text):
        for position in range(*match.span()):
            if text[position] in ",d":
                tokens[position] = sign(tokens[position], ".." if text[position] == "d" else ".,")


def _with_systems_joined(tokens: list[Token]) -> list[Token]:
    """Beside an arrow, rows with a brace on one side are one statement."""
    done: list[Token] = []
    for _, group in groupby(tokens, lambda token: token.text in words.ARROWS):
        side = list(group)
        printed = [token for token in side if token.text not in BREAKS]
        balance = sum(map(depth_change, side))
        brace = printed[0 if balance > 0 else -1] if printed else None
        if brace and (balance, brace.text) in _SYSTEMS:
            rows = _bare_rows([token for token in side if token is not brace])
            joint = sign(brace, _SYSTEMS[balance, brace.text])
            if len(rows) > 1 and all(holds(row, words.RELATIONS) for row in rows):
                side = [token for row in rows for token in (joint, *row)][1:]
        done += side
    return done


def _bare_rows(tokens: list[Token]) -> list[list[Token]]:
    """Without their tab stops, and the punctuation at their ends."""
    rows = [[t for t in row if t.text not in BREAKS] for _, row in groupby(tokens, lambda t: t.text == "\\\\")]
    return [row[:-1] if row[-1].text in (",", ".", ";") else row for row in rows if row]


def _without_lone_brace(tokens: list[Token]) -> list[Token]:
    """A system of equations has a brace on one side, or stands in `cases`."""
    tokens = [
        t
        for t, after in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True)
        if (t.text, after.font) != ("\\{", "cases")
    ]
    if tokens and tokens[0].font == "cases" and all(t.text in ".," for t in tokens[group_end(tokens, 0) :]):
        inner = tokens[1 : group_end(tokens, 0) - 1]
        top = {position for position, _ in outer(inner)}
        breaks = {"\\cell": "&&", "\\row": "\\\\"}
        return [sign(t, breaks[t.text]) if p in top and t.text in breaks else t for p, t in enumerate(inner)]
    if tokens and tokens[0].text == "\\{" and sum(map(depth_change, tokens)) == 1:
        return tokens[1:]
    return tokens[:-1] if tokens and tokens[-1].text == "\\}" and sum(map(depth_change, tokens)) == -1 else tokens


def _paired_brackets(tokens: list[Token]) -> list[Token]:
    """A bracket without a partner becomes `unpaired`. Between partners, a new line or a tab stop means nothing."""
    opened, breaks, unpaired, inside = list[int](), list[int](), list[int](), set[int]()

    for position, token in enumerate(tokens):
        if token.text in BREAKS:
            breaks.append(position)
        elif token.text not in DEPTH_CHANGES or token.kind != "sign":
            continue
        elif token.text in words.CLOSING:
            opened.append(position)
        else:
            while token.text in ("}", "\\end") and opened and words.CLOSING[tokens[opened[-1]].text] != token.text:
                unpaired.append(opened.pop())
            pair = tokens[opened[-1]].text + token.text if opened else ""
            is_interval = pair in ("[)", "(]") and tokens[opened[-1] - 1].text == "in"
            if not is_interval and (not opened or words.CLOSING[tokens[opened[-1]].text] != token.text):
                unpaired.append(position)
                continue
            start = opened.pop()
            while breaks and breaks[-1] > start:
                inside.add(breaks.pop())
    if lone_braces := [position for position in opened if tokens[position].text == "\\{"]:  # they span the later rows
        inside.update(position for position in breaks if position > lone_braces[0])
    for position in opened + unpaired:
        tokens[position] = tokens[position]._replace(kind="unpaired")
    return [token for position, token in enumerate(tokens) if position not in inside] if inside else tokens
