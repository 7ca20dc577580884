"""The author's macros: the commands that define them, and their expansion."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from symcheck import limits
from symcheck.documents.stream import Stream, spelt
from symcheck.documents.tokens import Fault, Token, token_of
from symcheck.documents.vocabulary import CUSTOMARY_MACROS, DISPLAYS, INPUTS, UNREAD_DISPLAYS

_NEW = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand", "\\newrobustcmd")
_DEF = ("\\def", "\\gdef", "\\edef", "\\xdef")
_DOCUMENT = tuple(f"\\{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare"))
_PAIRED = ("\\DeclarePairedDelimiter", "\\DeclarePairedDelimiterX")
_DOCUMENT_ENVIRONMENT = tuple(name.replace("Command", "Environment") for name in _DOCUMENT)
_ENVIRON = ("\\NewEnviron", "\\RenewEnviron")
_ENVIRONMENT = ("\\newenvironment", "\\renewenvironment", *_DOCUMENT_ENVIRONMENT, *_ENVIRON)
_LET = ("\\let", "\\NewCommandCopy", "\\LetLtxMacro")
DEFINERS = frozenset((*_NEW, *_DEF, *_DOCUMENT, *_PAIRED, *_ENVIRONMENT, *_LET, "\\DeclareMathOperator"))
# Outside formulas, only macros that lead to one of these are expanded.
_STRUCTURE = re.compile(
    "|".join(map(re.escape, ("\\[", "\\]", "$$", "\\newcommand ", "\\def \\csname ", *(f"{name} " for name in INPUTS))))
    + rf"|\\(begin|end) \{{({'|'.join(DISPLAYS | UNREAD_DISPLAYS)})"
)
_CALL = re.compile(r"\\(?:begin|end) \{[^{}]*\}|\\[@a-zA-Z]+|\\.")


class Parameter(NamedTuple):
    default: Sequence[Token] | None = None  # if it is optional
    closing: tuple[str, ...] = ()  # what ends it, in a `\def`


class Macro(NamedTuple):
    body: Sequence[Token]
    parameters: tuple[Parameter, ...] = ()
    opening: tuple[str, ...] = ()  # what must follow the name
    sized: bool = False  # a star or a size in brackets may come first
    usable: bool = True  # False if its parameters are beyond this reader


def _lexed(text: str) -> list[Token]:
    return Stream(text, lambda _: (1, 1)).rest()


@cache
def _customary() -> dict[str, Macro]:
    macros, stream = Macros({}), Stream(CUSTOMARY_MACROS, lambda _: (1, 1))
    while (token := stream.take()).kind != "end":
        macros.define(token, stream)
    return macros.known


class Macros:
    """An environment `name` is the pair of macros `\\begin{name}` and `\\end{name}`."""

    def __init__(self, fallbacks: dict[str, Macro] | None = None) -> None:
        self.known: dict[str, Macro] = {}
        self.fallbacks = _customary() if fallbacks is None else fallbacks
        self.supplied: dict[str, Macro] = {}  # by symcheck comments; the document's own do not replace these
        self.groups: list[dict[str, Macro]] = []  # what each open group has redefined
        self.expanded = 0  # tokens, since the count was last reset
        self.runaways: list[Token] = []  # the calls at which the count passed its limit, also in snapshots
        self._shared = False  # with a snapshot
        self._reaching: dict[str, bool] = {}

    def get(self, token: Token) -> Macro | None:
        return self._named(token.text) if token.kind == "command" else None

    def _named(self, name: str) -> Macro | None:
        return self.supplied.get(name) or self.known.get(name) or self.fallbacks.get(name)

    def snapshot(self) -> Macros:
        """The macros as they are now, with a count of their own."""
        self._shared, frozen = True, copy.copy(self)
        frozen.expanded = 0
        return frozen

    def _update(self, macros: dict[str, Macro], supplied: bool = False) -> None:
        if self._shared:
            self.known, self.supplied, self._shared = dict(self.known), dict(self.supplied), False
        (self.supplied if supplied else self.known).update(macros)
        self._reaching = {}

    def close_group(self) -> None:
        if self.groups and (earlier := self.groups.pop()):
            self._update(earlier)

    def define(self, definer: Token, stream: Stream, supplied: bool = False) -> None:
        """Read the definition that follows one of `DEFINERS`."""
        stream.accept("*")
        if definer.text in _ENVIRONMENT:
            name, (begin, end) = stream.word(definer), _environment(definer, stream)
            made = {f"\\begin{{{name}}}": begin, f"\\end{{{name}}}": end}
        else:
            name = _name(stream, definer)
            made = {name: _without_boxes(self._definition(definer, stream))}
            if definer.text.lower().startswith("\\provide") and name in self.known:
                return
            if any(token.text == "\\mathchar" for token in made[name].body):  # a glyph's number says less than a name
                return
        if self.groups and definer.text not in ("\\gdef", "\\xdef"):
            self.groups[-1] = {name: self.known[name] for name in made if name in self.known} | self.groups[-1]
        self._update(made, supplied)

    def _definition(self, definer: Token, stream: Stream) -> Macro:
        if definer.text in _NEW:
            parameters = _counted_parameters(stream)
            return Macro(stream.argument(definer), parameters)
        if definer.text in _LET:
            stream.accept("=")
            target = stream.argument(definer)[:1]
            fixed = [token.respelt("primitive", token.text) if token.kind == "command" else token for token in target]
            return (self.get(target[0]) if target else None) or Macro(fixed)
        if definer.text in _DEF:
            opening, *closings = " ".join(token.text for token in stream.until("{", definer)).split("#")
            parameters = tuple(Parameter(closing=tuple(text.split()[1:])) for text in closings)
            return Macro(stream.until("}", definer), parameters, tuple(opening.split()))
        if definer.text in _DOCUMENT:
            return _document_command(Stream.of(stream.argument(definer), definer), stream.argument(definer))
        if definer.text in _PAIRED:
            parameters = _counted_parameters(stream) or (Parameter(),)
            left, right = stream.argument(definer), stream.argument(definer)
            inner = stream.argument(definer) if definer.text.endswith("X") else _lexed("#1")
            return Macro([*_lexed("\\left"), *left, *inner, *_lexed("\\right"), *right], parameters, sized=True)
        start, end = _lexed("\\operatorname{}")[:2], _lexed("{}")[1:]
        return Macro([*start, *stream.argument(definer), *end])

    def expand(self, call: Token, macro: Macro, stream: Stream) -> None:
        """Put the macro's text back into the stream. It takes the place of the call; arguments keep theirs."""
        if not macro.usable:
            raise Fault(f"the definition of `{call.text}` is beyond this reader", call, supply_hint(call.text))
        if macro.sized and not stream.accept("*"):
            stream.option()
        if macro.opening and not all(stream.accept(text) for text in macro.opening):
            raise Fault(f"`{call.text}` must be followed by `{''.join(macro.opening)}`", call)
        arguments = []
        for default, closing in macro.parameters:
            if default is None:
                arguments.append(stream.until(closing, call) if closing else stream.argument(call))
            else:
                given = stream.option()
                arguments.append([_moved(token, call) for token in default] if given is None else given)
        tokens: list[Token] = []
        body = iter(macro.body)
        for token in body:
            if token.text == "#" and (token := next(body, token)).text in "123456789"[: len(arguments)]:
                tokens += arguments[int(token.text) - 1]
            else:
                tokens.append(_moved(token, call))
            if len(tokens) > limits.MACRO_TOKENS:
                break
        self.expanded += len(tokens) + 1
        limit = limits.MACRO_TOKENS if len(self.runaways) < limits.MACRO_RUNAWAYS else limits.MACRO_TOKENS_THEREAFTER
        if self.expanded > limit:
            self.runaways.append(call)
            message = f"expanding `{call.text}` passes the limit of {limit:,} tokens"
            raise Fault(message, call, "does a macro call itself? " + supply_hint(call.text))
        if tokens and tokens[0].spaced != call.spaced:
            tokens[0] = tokens[0]._replace(spaced=call.spaced)
        stream.push(tokens)

    def expand_structure(self, call: Token, stream: Stream) -> bool:
        """Expands a macro if it leads to a display's edge, a file or a definition, and says whether it did."""
        macro = self.get(call)
        if macro is None or not self._reaches_structure(call.text):
            return False
        self.expand(call, macro, stream)
        return True

    def may_hold_structure(self, text: str) -> bool:
        names = dict.fromkeys(_CALL.findall(text))  # in one order, as `_reaching` goes into the cache's keys
        return any(name in DEFINERS or name in INPUTS or self._reaches_structure(name) for name in names)

    def _reaches_structure(self, name: str) -> bool:
        if name not in self._reaching:
            seen, waiting, found = {name}, [name], False
            while waiting and not found:
                body = macro.body if (macro := self._named(waiting.pop())) else ()
                text = "".join(token.text + " " * token.text[1:].replace("@", "a").isalpha() for token in body)
                found = _STRUCTURE.search(text) is not None
                for called in (call.replace(" ", "") for call in _CALL.findall(text)):
                    if called not in seen and self._reaching.get(called, True):
                        seen.add(called)
                        waiting.append(called)
            self._reaching |= {name: True} if found else dict.fromkeys(sorted(seen), False)
        return self._reaching[name]


def supply_hint(name: str) -> str:
    return f"a comment can supply its meaning: `symcheck: \\newcommand{{{name}}}{{...}}`"


def _moved(token: Token, call: Token) -> Token:
    return token_of((token.kind, token.text, call.line, call.column, token.spaced, "", 0))


def _without_boxes(macro: Macro) -> Macro:
    """Authors measure boxes to give a bar the right width. What that prints is a bar over the last argument."""
    words = {token.text for token in macro.body}
    if macro.parameters and "\\overline" in words and not words.isdisjoint(("\\sbox", "\\setbox", "\\hbox")):
        return macro._replace(body=_lexed(f"\\overline{{#{len(macro.parameters)}}}"))
    return macro


def _name(stream: Stream, definer: Token) -> str:
    name = spelt(stream.argument(definer))
    if name == "\\csname":
        return "\\" + "".join(token.text for token in stream.until(["\\endcsname"], definer) if token.text not in "{}")
    return name


def _counted_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = spelt(stream.option() or ())
    if len(count) != 1 or count not in "123456789":
        return ()
    return Parameter(stream.option()), *[Parameter()] * (int(count) - 1)


def _environment(definer: Token, stream: Stream) -> tuple[Macro, Macro]:
    if definer.text in _DOCUMENT_ENVIRONMENT:
        begin = _document_command(Stream.of(stream.argument(definer), definer), stream.argument(definer))
        return begin, Macro(stream.argument(definer))
    parameters, body = _counted_parameters(stream), stream.argument(definer)
    if definer.text in _ENVIRON:
        middle = next((index for index, token in enumerate(body) if token.text == "\\BODY"), len(body))
        return Macro(body[:middle], parameters), Macro(body[middle + 1 :])
    return Macro(body, parameters), Macro(stream.argument(definer))


def _document_command(specification: Stream, body: list[Token]) -> Macro:
    parameters = []
    while (letter := specification.take()).kind != "end":
        if letter.text not in ("m", "O"):
            return Macro(body, usable=False)
        parameters.append(Parameter(specification.argument(letter) if letter.text == "O" else None))
    return Macro(body, tuple(parameters))
