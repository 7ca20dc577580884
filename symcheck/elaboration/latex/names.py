"""What the letters of a LaTeX formula name: `x_i`, `x^{(i)}`, `A_{ij}`, `w^*`, `SSE`, `\\lambda_{\\max}(S)`."""

from __future__ import annotations

import re

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import Run
from symcheck.elaboration.calls import call, member
from symcheck.elaboration.latex.applications import at_a_point, called
from symcheck.elaboration.latex.groups import filled
from symcheck.elaboration.latex.scripts import (
    entry,
    indices,
    is_transpose,
    name_token,
    refuse_free_index,
    refuse_order_statistic,
    run_of,
    script_of,
    take_script,
)
from symcheck.elaboration.reader import Reader
from symcheck.elaboration.scope import Family, Function
from symcheck.syntax.latex.commands import ALPHABETS, BRACKETS, INDEX_LETTERS, VARIANTS
from symcheck.syntax.tree import Node, items, leaf, lone, names_in, spelling, split, tokens_of
from symcheck.syntax.words import LATEX_FUNCTIONS, OPERATOR_NAMES
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number

_LONGEST_NAME = 16  # in single letters, as in `SSE`
MARKS = {"*": "star", "\\perp": "perp", "\\cdot": "dot", "\\infty": "inf"}  # signs that can be part of a name
_FUNCTION_LETTERS = re.compile(r"([fghFGHJLQR]|ell|[pP]hi|[pP]si)(_.*)?")


def script_name(script: Node | None) -> str:
    """A subscript as part of a name: `max`, `12`, `star`. Empty if it cannot be one."""
    parts = [token for token in tokens_of(script) if token.text not in ("(", ")", ",")] if script else []
    if len(parts) == 1 and parts[0].text in MARKS:
        return MARKS[parts[0].text]
    return "".join([token.text for token in parts]) if all(t.kind in ("name", "number") for t in parts) else ""


def word_ahead(run: Run) -> tuple[str, int]:
    """The name that the next items spell, and how many they are. Letters in a row may be one name."""
    reader, first = run.reader, run.next.at
    letters, second = first.text, run.stack[-2].at
    if second.spaced or second.kind == "sign":
        return letters, 1
    while len(first.text) == 1 and first.font in ("", "bold") and len(letters) < _LONGEST_NAME:
        token = run.peek(len(letters)).at
        if token.spaced or token.kind not in ("name", "number") or len(token.text) > 1 or token.font != first.font:
            break
        letters += token.text
    for count in range(len(letters) if letters != first.text else 1, 1, -1):
        word, after = letters[:count], run.peek(count).at
        if reader.is_declared(word) or (after.text == "_" and is_stem(reader, word)):
            return word, count
        if word in LATEX_FUNCTIONS and (after.text in (*BRACKETS, "_", "^") or after.spaced):
            if not all(map(reader.is_declared, word)):
                return word, count
            if after.text in BRACKETS:
                message = f"`{word}` has two readings: the function, and the product `{' '.join(word)}`"
                raise Fault(message, first, f"write `\\operatorname{{{word}}}`, or put spaces between the letters")
    return first.text, 1


def is_stem(reader: Reader, word: str) -> bool:
    return not all(map(reader.is_declared, word[:-1])) and any(n.startswith(word + "_") for n in reader.scope.names)


def function_named(run: Run, word: str, count: int) -> str | None:
    """The built-in function that the word ahead names."""
    if word not in LATEX_FUNCTIONS and word not in OPERATOR_NAMES and word != "V":
        return None
    font, after = run.next.at.font, run.peek(count).at.text
    has_random = word in ("E", "V") and any(symbol.is_random for symbol in run.reader.scope.symbols)
    is_moment = font == "upright" if word == "E" else has_random and not run.reader.is_declared(word)
    if word in ("E", "V") and (font == "bb" or (is_moment and after in BRACKETS)):
        return "E" if word == "E" else "Var"
    is_letter = word == "E" and after not in BRACKETS and font not in ("upright", "text")
    is_letter = is_letter and (after == "_" or not has_random)
    is_hidden = run.reader.is_declared(word) or (after == "_" and is_stem(run.reader, word))
    return None if is_letter or is_hidden else LATEX_FUNCTIONS.get(word) or OPERATOR_NAMES.get(word)


def spellings(name: str, at: Token) -> tuple[str, str]:
    """A letter's usual name, and the name of its variant: `phi` and `varphi`, or `X` and `Xcal`."""
    if name[:3] == "var" and name.startswith(VARIANTS) and at.font not in ("upright", "italic", "text"):
        return name[3:], name
    return name, name + at.font if at.font in ALPHABETS else name


def as_declared(reader: Reader, name: str, at: Token, has_subscript: bool = False) -> str:
    """A variant stands for its letter, unless it is declared itself or both are in use."""
    name, variant = spellings(name, at)
    if variant != name and any(declared.startswith(variant) for declared in reader.scope.names):
        return variant
    is_styled = at.font == "bold" or (at.font == "upright" and len(name) == 1)
    if is_styled and (symbol := reader.scope.variable(name)) and symbol.shape == SCALAR:
        variant += at.font  # such a letter is seldom the scalar of that name
    key = name + "_" if has_subscript else name
    other = reader.looks.setdefault(key, reader.scope.looks.get(key, variant))
    if other != variant and reader.is_declared(name):
        message = f"`{name}` is printed in two ways, so this has two readings: with one name, and with two"
        raise Fault(message, at, f"print it in one way, or declare `{max(other, variant, key=len)}` too")
    return name


def named(run: Run, name: str, at: Token) -> Term:
    """A name that is no built-in function, with the scripts that belong to it."""
    reader = run.reader
    if name in ("\\ones", "\\zeros"):
        if at.font == "bb" and name == "\\ones" and reader.choose("", at, "ones or the identity", is_fallback=True):
            return filled(reader, "identity", take_script(run, "_"), at)
        return filled(reader, name[1:], take_script(run, "_"), at)
    after = run.stack[-1]
    name = as_declared(reader, name, at, after.at.text == "_")
    is_alone = after.at.text not in ("_", "^", "'", "(", "[") or after.value in ("\\top", "T", "-1")
    if is_alone and isinstance(meaning := reader.meaning(name, at), Term):  # as most names are
        return meaning
    below = take_script(run, "_")
    if run.sees("'", "^") and (term := _decorated(run, name, below, at)):
        return term
    if below:
        return _subscripted(run, name, below, at)
    if reader.knows(name):
        return _declared(run, name, at)
    if name == "I" or (name in ("Id", "id") and at.font):
        return filled(reader, "identity", None, at)
    if name == "O" and run.is_lone and not reader.sizing:  # in a product it is some matrix
        return filled(reader, "zeros", None, at)
    if name == "pi":
        return reader.build(at, "pi")
    if name == "e" and run.sees("^") and not reader.knows("e_") and not is_transpose(reader, run.next):
        return reader.build(at, "exp", reader.term(run.take().parts[0]))
    if len(name) > 1 and at.font in ("upright", "italic", "text") and all(map(reader.is_declared, name)):
        run.put_back(*(leaf(at.respelt("name", letter)._replace(font="plain")) for letter in name[1:]))
        return named(run, name[0], at._replace(font="plain"))
    if reader.sizing:
        while run.accept("'"):
            name += "prime"
        return reader.new_dimension(name)
    if run.sees("^") and run.next.value.startswith("("):
        raise reader.unknown(name, at, f"{name}_i : vector p for i in 1..n")
    if run.sees("(") and not reader.knows(name + "_") and all(map(name_token, split(run.next.parts[0], ","))):
        raise reader.unknown(name, at, f"{name}{spelling(run.next)} = ...")
    raise reader.unknown(name, at)


def _declared(run: Run, name: str, at: Token) -> Term:
    reader = run.reader
    if isinstance(meaning := reader.meaning(name, at), Function | Symbol):
        return called(run, name, meaning, at)
    assert isinstance(meaning, Term)
    if run.sees("'") and meaning.op == "var" and meaning.shape == SCALAR and name not in reader.local:
        if reader.sizing and run.accept("'"):
            return reader.new_dimension(name + "prime")
        raise reader.unknown(name + "'", at, f"{name}' : {'dimension' if meaning.size else 'scalar'}")
    if not run.sees("(", "[") or run.peek(1).at.text == "_":
        return meaning
    inner = run.next.parts[0]
    are_simple = [len(items(part)) == 1 and not part.parts[0].parts for part in split(inner, ",")]
    is_function_like = bool(_FUNCTION_LETTERS.fullmatch(name)) or at.font in ("text", "upright", "italic")
    is_function_like |= name.isupper() and meaning.shape == SCALAR
    is_index = are_simple[0] and (inner.at.text.isdigit() or reader.is_integer(inner.at.text))
    if meaning.shape != SCALAR and is_index and not run.next.at.spaced:
        if run.sees("("):
            raise Fault(f"`{name}({inner.at.text})` has two readings: a product, and an entry", at, "use a subscript")
        return entry(run, meaning, run.take().parts[0], at)
    if meaning.op == "def" and (run.sees("(") or are_simple == [True]) and (inner.kind != "sum" or is_function_like):
        return at_a_point(run, name, meaning, at, is_plain=is_function_like and are_simple == [True])
    is_applied = run.sees("(") and name_token(inner) and run.peek(1).at.text not in ("^", "'")
    if meaning.op == "var" and meaning.shape == SCALAR and is_applied:
        message = f"`{name}{spelling(run.next)}` has two readings: a product, and the value of a function"
        raise Fault(message, at, f"drop the brackets, or define `let {name}{spelling(run.next)} = ...`")
    return meaning


def _decorated(run: Run, name: str, below: Node | None, at: Token) -> Term | None:
    """A name of which primes or a superscript are part: `x'`, `w^*`, `r^F`, `x^{(i)}`."""
    reader, tail = run.reader, "_" + script_name(below) if below else ""
    for suffix, count, rest in _suffixes(run):
        whole = next((whole for whole in (name + suffix + tail, name + tail + suffix) if reader.knows(whole)), None)
        if whole or (below and reader.is_declared(name + suffix)):
            _pass_over(run, count, rest)
            return (
                _subscripted(run, name + suffix, below, at) if below and not whole else _declared(run, whole or "", at)
            )
    if not run.sees("^") or is_transpose(reader, run.next):
        return None
    script = run.next.parts[0]
    first, *rest = items(script) or [script]
    if first.kind == "group" and first.at.text == "(":
        script, label = first.parts[0], script_name(first)
        is_member, is_name = (
            reader.knows(name + "_") or reader.knows(f"{name}_{label}"),
            label and reader.knows(name + label),
        )
        if is_member and is_name:
            raise Fault(f"`{name}^{{({label})}}` has two readings: `{name}_{label}` and `{name}{label}`", at)
        is_member = is_member or bool(is_name)
    else:  # of a family, nothing else could `x^i` mean
        is_member, rest = reader.knows(name + "_") and not reader.knows(name) and not below, []
    if not is_member:
        return None
    _pass_over(run, 1, rest)
    if below:
        run.put_back(script_of(at, "_", below))
    return _subscripted(run, name, script, at, has_entries=False)


def _suffixes(run: Run) -> list[tuple[str, int, list[Node]]]:
    """What the next items may add to a name. With each, how many items that takes, and what is left of a script."""
    if run.sees("'"):
        primes = next(count for count in range(99) if run.peek(count).at.text != "'" or count == 98)
        return [(mark * count, count, []) for count in range(primes, 0, -1) for mark in ("'", "prime")]
    script = run.next.parts[0]
    first, *rest = items(script) or [script]
    if first.kind == "sign" and first.at.text in MARKS:
        return [(MARKS[first.at.text], 1, rest), ("_" + MARKS[first.at.text], 1, rest)]
    label = script_name(script) if first.kind == "name" else ""
    return [("_" + label, 1, [])] if label not in ("", "T") and not is_scalar(run.reader, label) else []


def _pass_over(run: Run, count: int, rest: list[Node]) -> None:
    mark = run.next.at
    del run.stack[-count:]
    if rest:
        run.put_back(*(rest if rest[0].at.text in ("^", "'") else [script_of(mark, "^", run_of(*rest))]))


def is_scalar(reader: Reader, name: str) -> bool:
    meaning = reader.local.get(name) or reader.scope.names.get(name)
    return isinstance(meaning, Term) and meaning.shape == SCALAR


def _subscripted(run: Run, name: str, script: Node, at: Token, has_entries: bool = True) -> Term:
    reader, tail = run.reader, script_name(script)
    whole, letters = f"{name}_{tail}", [token.text for token in names_in(script)]
    is_bound = any(letter in reader.local and reader.is_integer(letter) for letter in letters)
    if tail and reader.knows(whole) and not (is_bound and reader.knows(name + "_")):
        if is_bound:
            raise Fault(f"`{whole}` is one name, not a family", at, f"end its `let` with `for {tail} in 1..n`")
        return _declared(run, whole, at)
    if reader.knows(name + "_"):
        chosen = _family_member(reader, name, script, at, has_entries)
        is_applied = chosen.op == "def" and run.sees("(") and _FUNCTION_LETTERS.fullmatch(name)
        return at_a_point(run, name, chosen, at, is_plain=False) if is_applied else chosen
    base, is_name = reader.meaning(name, at), bool(tail) and reader.knows(name + tail)
    if isinstance(base, Function):
        arguments = [reader.term(part) for part in indices(script, len(base.parameters))]
        if run.sees("(") or any(argument.size is None for argument in arguments):
            raise Fault(f"the subscript of `{name}` has two readings: an argument, and a derivative", at)
        return call(reader, name, base, arguments, at)
    is_index = tail not in MARKS.values() and all(
        any(reader.is_integer(letter + suffix) for suffix in ("", "'", "prime"))
        or (not is_name and (letter in INDEX_LETTERS or (letter.islower() and len(letter) == 1 < len(letters) < 3)))
        for letter in letters
    )
    if isinstance(base, Term) and base.shape != SCALAR and has_entries and is_index:
        return entry(run, base, script, at)
    if is_name and not is_bound:
        return _declared(run, name + tail, at)
    if name == "I" and base is None:
        return filled(reader, "identity", script, at)
    if name == "delta" and len(parts := indices(script, 2)) == 2:
        i, j = map(reader.term, parts)
        if (last := reader.last_of(i)) and last is reader.last_of(j):
            return reader.build(at, "part", reader.build(at, "identity", integer(last)), i, j)
        return reader.build(at, "indicator", reader.build(at, "eq", i, j))
    raise reader.unknown(whole if tail else name, at, _suggestion(reader, name, script))


def _suggestion(reader: Reader, name: str, script: Node) -> str:
    tail, capital = script_name(script), reader.scope.names.get(name.capitalize())
    if name == "lambda":
        index = {"max": "1", "min": "p"}.get(tail)
        return f"lambda_{tail} = eigval(S, {index})" if index else "lambda_i = eigval(S, i) for i in 1..p"
    if name == "e":
        return "e_i = I(n)[:, i] for i in 1..n"
    if isinstance(capital, Term) and ONE not in capital.shape and name.islower():
        if len(indices(script, 2)) == 2:
            return f"{name} = {name.capitalize()}"
        return f"{name}_j = {name.capitalize()}[:, j] for j in 1..{capital.shape[1]}"
    is_family = not tail or tail in ("i", "j", "k", "l", "n") or tail in reader.local
    return f"{name}_i : vector p for i in 1..n" if is_family else ""


def _family_member(reader: Reader, name: str, script: Node, at: Token, is_subscript: bool) -> Term:
    family, text = reader.meaning(name + "_", at), spelling(script)
    assert isinstance(family, Family | Symbol)
    body = family.body if isinstance(family, Family) else None
    last = family.bounds[1].size if isinstance(family, Family) else family.bounds and family.bounds[1]
    if text in ("max", "min") and body and body.op == "eigval" and last is body.args[0].shape[0]:
        return member(reader, name, number(1) if text == "max" else integer(last or ONE), at)
    shape = family.body.shape if isinstance(family, Family) else family.shape
    if is_subscript and shape == SCALAR:
        refuse_order_statistic(script, at)
    refuse_free_index(reader, script, last, text in INDEX_LETTERS)
    is_number = lone(script, "number") is not None
    if is_number and len(text) == 2 and shape != SCALAR and (last or ONE).constant is None and shape[0].constant:
        raise Fault(f"`{name}_{{{text}}}` has two readings: a member, and an entry of a member", at)
    found = [reader.term(part) for part in indices(script, 1 if shape == SCALAR or is_number else 2)]
    if len(found) == 2 and reader.last_of(found[1]) is last and reader.last_of(found[0]) is shape[0] is not last:
        found.reverse()
    chosen = member(reader, name, found[0], at)
    return reader.build(at, "part", chosen, *found[1:]) if found[1:] else chosen
