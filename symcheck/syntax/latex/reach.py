"""Brackets that authors leave out: round what is quantified, what has a law, and what is independent."""

from symcheck.documents.tokens import Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.sequences import BREAKS, JOINING, braced, depth_change, ends_operand, outer, sign
from symcheck.syntax.parser import CONNECTIVES

Item = list[Token]  # a token, or a bracket with all that it holds

_NEEDING = frozenset((*words.QUANTIFIERS, "\\sim", "\\independent"))
_WORDS = frozenset((*CONNECTIVES, "not", *words.QUALIFIERS, "\\st", "\\then"))
_LINKING = JOINING | _WORDS | {":"}


def with_reaches(tokens: list[Token], is_display: bool = True) -> list[Token]:
    if _NEEDING.isdisjoint([token.text for token in tokens]):
        return tokens
    starts = [position for position, _ in outer(tokens)]
    found = [_inside(tokens[start:end]) for start, end in zip(starts, [*starts[1:], len(tokens)], strict=True)]
    sentences = _sentences(_with_subjects(found))
    is_existential = [_holds(sentence, words.EXISTENTIALS) for sentence in sentences]
    done: list[Item] = []
    for sentence, has_own in zip(sentences, is_existential, strict=True):
        end = next((place for place in range(1, len(sentence)) if _ends_formula(sentence, place)), len(sentence))
        formula = _quantified(sentence[:end])
        if has_own and is_display:
            formula = [_bracketed(formula)] if _holds(formula, words.EXISTENTIALS) else formula
        elif is_display and any(is_existential) and _holds(formula, words.RELATIONS):
            message = 'this row has two readings: a claim of its own, and a part of what "for some" says in another row'
            formula = [[formula[0][0].respelt("unreadable", message)]]
        done += formula + sentence[end:]
    return [token for item in done for token in item]


def _inside(item: Item) -> Item:
    is_closed = len(item) > 2 and depth_change(item[-1]) < 0
    return [item[0], *with_reaches(item[1:-1], is_display=False), item[-1]] if is_closed else item


def _holds(found: list[Item], signs: frozenset[str] | tuple[str, ...]) -> bool:
    return any(item[0].text in signs for item in found)


def _with_subjects(found: list[Item]) -> list[Item]:
    """`(x | y) \\sim`, and `(x, y, z) is \\independent`."""
    done: list[Item] = []
    for place, item in enumerate(found):
        is_list = item[0].text == "is" and _holds(found[place + 1 : place + 3], ("\\independent",))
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
    for place, item in enumerate(found):
        sentences[-1].append(item)
        if item[0].text == "\\\\":
            before = next((each for each in reversed(found[:place]) if each[0].text not in BREAKS), item)[0].text
            after = next((each for each in found[place:] if each[0].text not in BREAKS), item)[0].text
            is_open = before in _LINKING or (after in _LINKING and after not in ("\\exists", "\\forall", "not"))
            sentences += [] if is_open else [[]]
    return [sentence for sentence in sentences if sentence]


def _ends_formula(sentence: list[Item], place: int) -> bool:
    """Whether only a remark, a tag or punctuation follows."""
    token, rest = sentence[place][0], [item[0] for item in sentence[place:]]
    first = next((each for each in rest if each.text not in (*BREAKS, ",", ".", ";")), None)
    if first is None or first.kind == "prose" or first.font == "tag":
        return True
    return token.text == "(" and token.gap > 2 and any(each.kind == "prose" for each in sentence[place])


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
    gap, in_prefix = 0, found[0][0].text in words.QUANTIFIERS
    for item in found:
        first = item[0]
        if first.text in BREAKS:
            gap += 2
            continue
        gap += first.gap + (1 if first.text == "(" else 0)
        in_prefix &= first.text not in (":", "\\st")
        starts_operand = (
            first.kind in ("name", "number") or depth_change(first) > 0 or first.text in ("\\sum", "\\frac")
        )
        if tokens and ends_operand(tokens[-1]) and starts_operand and gap > (1 if in_prefix else 2):
            tokens.append(sign(first, ","))
        tokens, gap = tokens + item, 0
    return braced(found[0][0], tokens, "()")
