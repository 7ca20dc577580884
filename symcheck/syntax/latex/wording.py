"""The text in a formula becomes keywords, properties, names or prose."""

import re

from symcheck.documents.tokens import Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.sequences import JOINING, ends_operand, group_end, sign
from symcheck.syntax.words import LATEX_FUNCTIONS, PROPERTY_NAMES

_NAMES = PROPERTY_NAMES | {"orthonormalcolumns": "orthonormal"}
_SPELLINGS = {name: spelling for spelling, name in PROPERTY_NAMES.items()}
_LONGEST_SPACE = 40  # tokens
_NOUN = r"(?: ?\b(?:matrix|matrices|scalars?|vectors?|subspaces?))?"
# What is said of the formula before it, and what is said of the name after it.
_PREDICATE = re.compile(
    rf"(is |are |has |have |(?:of|with) (?=full|orthonormal col))?(not )?(?:an? )?([\w ,-]+?){_NOUN}"
    r"(?: (and|or|if|for all|for some|for))?"
)
_ATTRIBUTE = re.compile(
    rf"(for (?:all|every|each|any|some)|there (?:exists?|is|are)|for|and)? ?(?:an? )?([\w ,-]*?){_NOUN}"
)
_EIGEN = re.compile(r"is (not )?(?:an? )?(eigenvalue|eigenvector) of")
_JOINT = re.compile(
    r"(are )?(not )?(?:mutually )?((?:linearly )?independent|(?(1)(?:orthogonal|orthonormal|uncorrelated)|(?!)))"
)


def worded(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    later: dict[int, list[Token]] = {}  # by position, the properties that were written before the names that end there
    for position, token in enumerate(tokens):
        if (token.font not in ("text", "upright") and token.kind != "prose") or token.text in LATEX_FUNCTIONS:
            done.append(token)
        else:
            done += _meaning(tokens, position, done, later)
        if later:
            done += later.pop(position + 1, [])
    return done


def _meaning(tokens: list[Token], position: int, done: list[Token], later: dict[int, list[Token]]) -> list[Token]:
    token, after = tokens[position], tokens[position + 1 : position + 2]
    phrase = token.text.lower().strip(" ,.:;")
    phrase = re.sub(r"\b(s\.p\.d|p\.s\.d|p\.d)\b\.?", lambda short: short[0].replace(".", ""), phrase)
    before = tokens[position - 1] if position else sign(token, "\\\\")
    if phrase in words.PHRASES:
        return [token.respelt("sign", words.PHRASES[phrase])]
    if match := _EIGEN.fullmatch(phrase):
        return [*_is(token, match[1]), _name(token, match[2]), _name(token, "of")]
    follows_subject = token.gap < 3 and _ends_subject(tokens, position)
    if (match := _JOINT.fullmatch(phrase)) and (match[1] or follows_subject):
        return [*_is(token, match[2]), _name(token, "\\" + match[3])]
    if after and after[0].kind == "name" and (match := _ATTRIBUTE.fullmatch(phrase)):
        is_quantified = any(each.text in words.QUANTIFIERS for each in (done if match[1] else done[-1:]))
        if (match[1] not in (None, "and") or is_quantified) and (names := _properties(match[2])) is not None:
            later[end := _end_of_names(tokens, position + 1)] = _stated(token, names)
            if names and _lists_another(tokens, end):
                message = f'"{match[2]}" has two readings: of the next name, and of all'
                later[end] = [sign(token, ","), token.respelt("unreadable", message), sign(token, ",")]
            return [sign(token, words.PHRASES[match[1]])] if match[1] else []
    match = _PREDICATE.fullmatch(phrase)
    if match and (match[1] or follows_subject) and (names := _properties(match[3])) and not (match[2] and names[1:]):
        return _stated(token, names, match[2]) + ([sign(token, words.PHRASES[match[4]])] if match[4] else [])
    is_prose = token.kind == "name" and token.font == "text" and _is_word(token, before, after)
    return [token.respelt("prose", token.text) if is_prose else token]


def _name(at: Token, text: str) -> Token:
    return Token("name", text, at.line, at.column)


def _is(at: Token, negation: str | None) -> list[Token]:
    return [sign(at, "is"), sign(at, "not")] if negation else [sign(at, "is")]


def _stated(at: Token, properties: list[str], negation: str | None = None) -> list[Token]:
    return [token for name in properties for token in (*_is(at, negation), _name(at, _SPELLINGS[name]))]


def _properties(text: str) -> list[str] | None:
    """Those that the text lists, if it holds nothing else."""
    pieces, found = [word for word in re.findall(r"\w+", text) if word not in ("and", "of", "with")], []
    while pieces:
        count = next((count for count in range(4, 0, -1) if "".join(pieces[:count]) in _NAMES), 0)
        if not count:
            return None
        found.append(_NAMES["".join(pieces[:count])])
        del pieces[:count]
    return found


def _after_scripts(tokens: list[Token], position: int) -> int:
    """The position after the name at this one, with its scripts and primes."""
    position += 1
    while position < len(tokens) and tokens[position].text in ("_", "^", "'"):
        position = position + 1 if tokens[position].text == "'" else group_end(tokens, position + 1)
    return position


def _end_of_names(tokens: list[Token], position: int) -> int:
    """Of a list such as `U, V`."""
    end = _after_scripts(tokens, position)
    is_listed = end + 1 < len(tokens) and tokens[end].text in (",", "and") and tokens[end + 1].kind == "name"
    if is_listed and tokens[end + 1].gap < 3:
        last = _after_scripts(tokens, end + 1)
        if last == len(tokens) or tokens[last].text in (",", ".", ":", "in", "and") or tokens[last].font == "text":
            return _end_of_names(tokens, end + 1)
    return end


def _lists_another(tokens: list[Token], position: int) -> bool:
    """Whether a space follows, and then another name with its own, as in `U \\in R^m, V \\in R^n`."""
    if [token.text for token in tokens[position : position + 1]] != ["in"]:
        return False
    comma = _after_scripts(tokens, position + 1)
    texts = [token.text for token in (*tokens[comma : comma + 1], *tokens[_after_scripts(tokens, comma + 1) :][:1])]
    return texts in ([",", "in"], ["and", "in"])


def _ends_subject(tokens: list[Token], position: int) -> bool:
    """Whether a name stands just before this position, or a space such as `\\in \\mathbb{R}^n`."""
    if position and tokens[position - 1].kind == "name":
        return tokens[position - 1].font != "text"
    near = range(position - 1, max(position - _LONGEST_SPACE, 0), -1)
    space = next((start for start in near if tokens[start].font == "bb"), 0)
    return space > 0 and tokens[space - 1].text in ("in", "subset") and _after_scripts(tokens, space) == position


def _is_word(word: Token, before: Token, after: list[Token]) -> bool:
    """Whether a lone word of text is prose, rather than a name."""
    if words.REASON.match(word.text.lower()):
        return True
    if len(word.text) == 1 or before.text in JOINING or (after and after[0].text in (*JOINING, "(", "_", "^", "&")):
        return False
    stands_between = word.gap > 1 and ends_operand(before) and bool(after) and after[0].text not in ("\\\\", ",", ".")
    return word.gap > 2 or before.text in ("&", "&&") or (stands_between and word.text.islower())
