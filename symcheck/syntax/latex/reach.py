"""Brackets that authors leave out: round what is quantified, what has a law, and what is independent."""

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.sequences import BREAKS, JOINING, braced, depth_change, ends_operand, outer, sign
from symcheck.syntax.parser import CONNECTIVES
from symcheck.syntax.words import JOINT_PROPERTIES

Item = list[Token]  # a token, or a bracket with all that it holds

_NEEDING = frozenset((*words.QUANTIFIERS, "\\sim", *JOINT_PROPERTIES))
_WORDS = frozenset((*CONNECTIVES, "not", *words.QUALIFIERS, "\\st", "\\then"))
_LINKING = JOINING | _WORDS | {":"}


def with_reaches(tokens: list[Token], depth: int = 0) -> list[Token]:
    if _NEEDING.isdisjoint([token.text for token in tokens]):
        return tokens
    if depth > limits.NESTING:
        raise Fault(f"this passes the limit of {limits.NESTING} levels of nesting", tokens[0])
    starts = [position for position, _ in outer(tokens)]
    found = [_inside(tokens[start:end], depth) for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True)]
    sentences = _sentences(_with_subjects(found))
    is_existential = [_holds(sentence, words.EXISTENTIALS) for sentence in sentences]
    done: list[Item] = []
    for sentence, has_own in zip(sentences, is_existential, strict=True):
        end = _end_of_formula(sentence)
        formula = _quantified(sentence[:end])
        if has_own and not depth:
            start = max((place + 1 for place, item in enumerate(formula) if item[0].text == "\\then"), default=0)
            if _holds(formula[start:], words.EXISTENTIALS):
                formula[start:] = [_bracketed(formula[start:])]
        elif not depth and any(is_existential) and _holds(formula, words.RELATIONS):
            message = 'this row has two readings: a claim of its own, and a part of what "for some" says in another row'
            formula = [[formula[0][0].respelt("unreadable", message)]]
        done += formula + sentence[end:]
    return [token for item in done for token in item]


def _inside(item: Item, depth: int) -> Item:
    is_closed = len(item) > 2 and depth_change(item[-1]) < 0
    return [item[0], *with_reaches(item[1:-1], depth + 1), item[-1]] if is_closed else item


def _holds(found: list[Item], signs: frozenset[str] | tuple[str, ...]) -> bool:
    return any(item[0].text in signs for item in found)


def _with_subjects(found: list[Item]) -> list[Item]:
    """`(x | y) \\sim`, and `(x, y, z) is \\independent`."""
    done: list[Item] = []
    for place, item in enumerate(found):
        is_list = item[0].text == "is" and _holds(found[place + 1 : place + 3], JOINT_PROPERTIES)
        if is_list or item[0].text == "\\sim":
            stops = (words.RELATIONS | _WORDS | {"\\\\", ":", ";"}) - ({"and"} if is_list else set())
            start = next((k + 1 for k in reversed(range(len(done))) if done[k][0].text in stops), 0)
            texts = [each[0].text for each in done]
            if start and texts[start - 1] in words.RELATIONS:  # a statement stands before the subject
                start = next((k + 1 for k in range(start, len(done)) if texts[k] in (",", "and")), len(done))
            if done[start:] and (is_list or "|" in texts[start:]):
                listed = ([sign(each[0], ",")] if each[0].text == "and" else each for each in done[start:])
                done[start:] = [_bracketed(list(listed))]
        done.append(item)
    return done


def _sentences(found: list[Item]) -> list[list[Item]]:
    """The rows, joined where one goes on with another."""
    sentences: list[list[Item]] = [[]]
    last, is_new_row = "", False
    for item in found:
        if (text := item[0].text) not in BREAKS:
            goes_on = last in _LINKING or (text in _LINKING and text not in ("\\exists", "\\forall", "not"))
            sentences += [[]] if is_new_row and last and not goes_on else []
            last = text
        is_new_row = text == "\\\\" or (is_new_row and text in BREAKS)
        sentences[-1].append(item)
    return sentences


def _end_of_formula(sentence: list[Item]) -> int:
    """After it stand only remarks, a tag and punctuation."""
    end = 0
    for place, (token, *inside) in enumerate(sentence):
        is_aside = token.text == "(" and token.gap > 2 and any(each.kind == "prose" for each in inside)
        if end and (is_aside or token.kind == "prose" or token.font == "tag"):
            break
        end = end if token.text in (*BREAKS, ",", ".", ";") else place + 1
    return end


def _quantified(found: list[Item]) -> list[Item]:
    """A quantifier after a connective takes the rest of that side, and one before an arrow the side that it closes."""
    texts = [item[0].text for item in found]
    printed = [place for place, text in enumerate(texts) if text not in BREAKS]
    arrows = [place for place in printed if texts[place] in words.ARROWS]
    for before, place in zip(printed, printed[1:], strict=False):
        if texts[place] not in words.QUANTIFIERS:
            continue
        end = next((arrow for arrow in arrows if arrow > place), 0)
        if texts[before] in (*CONNECTIVES, "not"):
            end = next(
                (arrow for arrow in arrows if arrow > place and texts[arrow] == "iff" in texts[:place]), len(found)
            )
            return _quantified([*found[:place], _bracketed(_quantified(found[place:end])), *found[end:]])
        if end and texts[printed[0]] not in words.QUALIFIERS and {":", "\\st"}.isdisjoint(texts[place:end]):
            start = next((arrow + 1 for arrow in reversed(arrows) if arrow < place), 0)
            return _quantified([*found[:start], _bracketed(found[start:end]), *found[end:]])
    return found


def _bracketed(found: list[Item]) -> Item:
    """With a comma wherever only space parts two formulas, since inside brackets it would not."""
    tokens: list[Token] = []
    gap, in_prefix = 0, False
    for item in found:
        first = item[0]
        if first.text in BREAKS:
            gap += 2
            continue
        gap += first.gap + (1 if first.text == "(" else 0)
        in_prefix = (in_prefix and first.text not in (":", "\\st")) or (not tokens and first.text in words.QUANTIFIERS)
        starts_operand = (
            first.kind in ("name", "number") or depth_change(first) > 0 or first.text in ("\\sum", "\\frac")
        )
        if tokens and ends_operand(tokens[-1]) and starts_operand and gap > (1 if in_prefix else 2):
            tokens.append(sign(first, ","))
        tokens, gap = tokens + item, 0
    return braced(found[0][0], tokens, "()")
