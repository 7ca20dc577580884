"""Walking through LaTeX. Macros are defined on the way, and included files are walked where they stand."""

from __future__ import annotations

import re

from symcheck.documents.macros import DEFINERS
from symcheck.documents.parts import Comment, Environment, Heading, Inline, Prose, Unread
from symcheck.documents.spotting import closing_dollar, closing_sign, is_bare_formula
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tex_displays import collect_display, takes_second_dollar
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import DISPLAYS, HEADINGS, IMPORTS, INPUTS, PACKAGES, UNREAD_DISPLAYS, VERBATIM
from symcheck.documents.walks import Walk, missing_file

_PROSE = re.compile(r"[^\\%${}]*")
_COMMENT = re.compile(r"%+\s*symcheck\s*:", re.IGNORECASE)
_COMMAND = re.compile(r"%.*|\\(?:[a-zA-Z@]+|.)")
_BARE_NAME = re.compile(r"[ \t]+([^\s{}\\%]+)")
_OPTION, _GROUP = r"(?:\[[^]\n]{0,500}\])?", r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,500}\}){0,500}+\}){0,500}+\}"
_TITLE = re.compile(rf"\*?\s*{_OPTION}\s*({_GROUP})")
_ARGUMENT = re.compile(_GROUP)
_OF_TEXT = re.compile(r"\\(text|emph|ensuremath|\w*(set|setup|ref|box|note|label|index)$)")
_LITERAL = r"(?:\{(?:[^{}\n]|\{[^{}\n]{0,500}\}){0,2000}+\}|(\S).{0,2000}?\1)"
# Commands whose argument TeX takes character by character.
_INLINE_CODE = {
    **dict.fromkeys(("\\verb", "\\spverb"), re.compile(r"\*?(\S).{0,2000}?\1")),
    **dict.fromkeys(("\\lstinline", "\\Verb"), re.compile(rf"\*?{_OPTION}{_LITERAL}")),
    **dict.fromkeys(("\\mintinline", "\\mint"), re.compile(rf"{_OPTION}\{{[^}}\n]{{0,50}}\}}{_LITERAL}")),
    **dict.fromkeys(("\\url", "\\href", "\\nolinkurl", "\\path"), re.compile(r"\{[^}\n]{0,2000}\}")),
}
_BRACED_ARGUMENTS = re.compile(r"\s*\{")
_CUSTOMARY_OPENINGS = ("\\be", "\\beq", "\\bea", "\\beqn", "\\beqa")


def walk_tex(walk: Walk, stream: Stream, supplied: bool = False) -> None:
    """`supplied` says that the text comes from a symcheck comment."""
    _Walker(walk, stream, supplied).run()


def pass_comment(walk: Walk, text: str, at: Token) -> None:
    """What follows `symcheck:`. If it is LaTeX, it supplies macros."""
    walk.emit(Comment(walk.file, at, text))
    if text.lstrip().startswith("\\"):
        walk_tex(walk, Stream(text, lambda offset: (at.line, at.column + offset)), supplied=True)


class _Walker:
    def __init__(self, walk: Walk, stream: Stream, supplied: bool) -> None:
        self.walk, self.macros, self.stream, self.supplied = walk, walk.macros, stream, supplied
        self.is_package = stream.at_is_letter = walk.file.endswith(tuple(PACKAGES.values()))
        self.words: list[str] = []  # the prose since the last part
        self.words_at = Token("end", "", 1, 1)
        self.formula_end = self.title_end = -1  # text before these offsets is no prose
        self.conditionals = 0  # that are open
        self.last_fi = stream.text.rfind("\\fi", stream.offset, stream.end)

    def run(self) -> None:
        stream = self.stream
        while True:
            if not stream.pending and (prose := _PROSE.match(stream.text, stream.offset, stream.end)):
                stream.offset, self.macros.expanded = prose.end(), 0
                self.add_words(prose[0])
            token = stream.take()
            self.pass_comments()
            if token.kind == "end":
                self.end_prose()
                return
            try:
                self.step(token)
            except Fault as fault:
                stream.pending.clear()
                loses_text = token.text in INPUTS or token.text in PACKAGES
                if loses_text or "@" not in token.text:  # the inner macros of a class need more of TeX than is here
                    self.walk.problem(fault, loses_text)

    def add_words(self, text: str, at: Token | None = None) -> None:
        if text and self.stream.offset > max(self.formula_end, self.title_end):
            if not self.words:
                self.words_at = at or Token("char", text[0], *self.stream.locate(self.stream.offset - len(text)))
            self.words.append(text)

    def end_prose(self) -> None:
        text, self.words = "".join(self.words), []
        if text.strip() and not (self.walk.in_preamble or self.is_package or self.supplied):
            self.walk.emit(Prose(self.walk.file, self.words_at, text))

    def pass_comments(self) -> None:
        comments, self.stream.comments = self.stream.comments, []
        for comment in comments:
            if match := _COMMENT.match(comment.text):
                self.end_prose()
                at = comment._replace(column=comment.column + match.end())
                pass_comment(self.walk, comment.text[match.end() :], at)
            elif self.words:
                self.words.append("\n")

    def step(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text in DEFINERS:
            self.macros.define(token, stream, self.supplied)
        elif text in INPUTS:
            self.include(token)
        elif text in PACKAGES:
            self.load_packages(token)
        elif text in ("\\makeatletter", "\\makeatother"):
            stream.at_is_letter = text == "\\makeatletter"
        elif text == "\\iffalse" and not stream.pending:
            self.leave_out(self.false_branch_end(), "inside `\\iffalse`")
        elif text == "\\endinput":
            self.end_file(text)
        elif self.is_package or not self.take_structure(token):
            self.follow_nesting(token)
            self.add_words(" " * token.spaced + text, token)

    def take_structure(self, token: Token) -> bool:
        """Deals with a token that is more than prose, and says whether it was."""
        text, stream = token.text, self.stream
        if text == "$":
            self.dollar(token)
        elif text == "\\[":
            self.display(token, "\\]")
        elif text == "\\(":
            self.inline(token, "\\)", closing_sign(stream.text, stream.offset, stream.end, "\\)"))
        elif text in ("\\begin", "\\end") and stream.peek().text == "{":
            self.environment(token, stream.word(token))
        elif text in _INLINE_CODE and (code := self.ahead(_INLINE_CODE[text])):
            self.leave_out(code.end(), "inside code")
        elif text in HEADINGS and (title := self.ahead(_TITLE)):
            self.end_prose()
            self.walk.emit(Heading(self.walk.file, token, HEADINGS[text], title[1][1:-1]))
            self.title_end = title.end()
        elif token.kind == "command" and self.may_open_display(token):
            self.unread(token, f"`{text}` is not defined")
        else:
            is_internal = stream.at_is_letter and self.walk.in_preamble
            return not is_internal and self.macros.expand_structure(token, stream)
        return True

    def ahead(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return None if self.stream.pending else pattern.match(self.stream.text, self.stream.offset, self.stream.end)

    def may_open_display(self, command: Token) -> bool:
        """Whether a macro that was defined out of sight looks like one for displays, as in `\\beq` or `\\eq{a = b}`."""
        if self.walk.in_preamble or self.stream.offset <= self.formula_end or self.macros.get(command):
            return False
        if command.text in _CUSTOMARY_OPENINGS:
            return True
        argument = self.ahead(_ARGUMENT) if not _OF_TEXT.match(command.text) else None
        return argument is not None and is_bare_formula(argument[0])

    def follow_nesting(self, token: Token) -> None:
        if token.text in ("{", "\\begingroup") and self.walk.in_body:
            self.macros.groups.append({})
        elif token.text in ("}", "\\endgroup"):
            self.macros.close_group()
        elif token.text == "\\newif":
            self.stream.take()
        elif token.text == "\\fi":
            self.conditionals = max(self.conditionals - 1, 0)
        elif self.opens_conditional(token.text, self.stream.offset):
            self.conditionals += 1

    def opens_conditional(self, name: str, end: int) -> bool:
        """Macros such as `\\ifthenelse` and `\\iftoggle` take their branches as arguments, and have no `\\fi`."""
        if not name.startswith("\\if") or name == "\\iff":
            return False
        if name in ("\\iffalse", "\\iftrue", "\\ifmmode"):
            return True
        macro = self.macros.known.get(name)
        return not (macro and macro.parameters) and not _BRACED_ARGUMENTS.match(self.stream.text, end)

    def false_branch_end(self) -> int:
        depth = 1
        for match in _COMMAND.finditer(self.stream.text, self.stream.offset, self.stream.end):
            if self.opens_conditional(match[0], match.end()):
                depth += 1
            elif match[0] in ("\\fi", "\\else") and depth == 1:
                self.conditionals += 1  # closed by the `\fi`, which is still to be read
                return match.start()
            elif match[0] == "\\fi":
                depth -= 1
        return self.stream.end

    def end_file(self, command: str) -> None:
        """Unless that depends on a condition, as in a guard against being read twice."""
        stream = self.stream
        in_branch = self.conditionals and stream.offset <= self.last_fi
        if not (in_branch or stream.pending or stream.text.startswith("}", stream.offset)):
            self.leave_out(stream.end, f"after `{command}`")

    def leave_out(self, end: int, where: str) -> None:
        stream = self.stream
        if not self.is_package:
            self.end_prose()
            self.walk.pass_over(stream.text, stream.offset, end, stream.locate, where)
        stream.offset = end

    def unread(self, at: Token, reason: str) -> None:
        self.end_prose()
        self.walk.emit(Unread(self.walk.file, at, reason, typeset=True))

    def dollar(self, token: Token) -> None:
        stream = self.stream
        if stream.offset <= self.formula_end:
            return
        if takes_second_dollar(stream):
            self.display(token, "$")
        else:
            self.inline(token, "$", closing_dollar(stream.text, stream.offset, stream.end))

    def inline(self, opening: Token, closing: str, end: int | None) -> None:
        stream, start = self.stream, self.stream.offset
        self.end_prose()
        if any(token.text == closing for token in stream.pending[-2000:]):  # it came out of a macro
            tokens = stream.until([closing], opening)
            text, locate = " ".join(token.text for token in tokens), lambda offset: (opening.line, opening.column)
        elif end is not None:
            text, locate = stream.text[start:end], lambda offset: stream.locate(start + offset)
            self.formula_end = end + len(closing)
            # Otherwise the walk goes on through it, for its comments and definitions.
            if not (stream.pending or "%" in text or self.macros.may_hold_structure(text)):
                stream.offset = self.formula_end
        else:
            return
        self.walk.emit(Inline(self.walk.file, opening, text, locate, self.macros.snapshot()))

    def display(self, opening: Token, closing: str, environment: str = "") -> None:
        self.end_prose()
        display = collect_display(self.walk, self.stream, opening, closing, environment)
        self.pass_comments()
        if display:
            self.walk.emit(display)

    def environment(self, token: Token, name: str) -> None:
        stream, begins, plain = self.stream, token.text == "\\begin", name.removesuffix("*")
        closing = f"\\end{{{name}}}"
        self.end_prose()
        if name == "document":
            self.walk.in_body, self.walk.in_preamble = True, False
            if not begins:
                self.end_file(closing)
        elif begins and plain in DISPLAYS:
            self.display(token, closing, name)
        elif begins and name == "math":
            self.inline(token, closing, closing_sign(stream.text, stream.offset, stream.end, closing))
        elif begins and plain in VERBATIM and not stream.pending:
            end = stream.text.find(closing, stream.offset, stream.end)
            self.leave_out(stream.end if end < 0 else end + len(closing), f"inside the environment `{name}`")
        elif self.macros.expand_structure(token.respelt("command", f"{token.text}{{{name}}}"), stream):
            return
        elif begins:
            self.macros.groups.append({})
            self.begin(token, name)
        elif name != "math":
            self.macros.close_group()
            if stream.offset > self.formula_end:
                self.walk.emit(Environment(self.walk.file, token, name, begins=False))

    def begin(self, token: Token, name: str) -> None:
        """A package that is not read here may have made this environment a display."""
        stream, closing = self.stream, f"\\end{{{name}}}"
        if stream.offset <= self.formula_end:
            return
        end = -1 if stream.pending else stream.text.find(closing, stream.offset, stream.offset + 2000)
        if name.rstrip("*!") in UNREAD_DISPLAYS or (end > 0 and is_bare_formula(stream.text[stream.offset : end])):
            self.unread(token, f"the environment `{name}` is not read")
            self.formula_end = end + len(closing) if end > 0 else -1
        else:
            self.walk.emit(Environment(self.walk.file, token, name, begins=True))

    def load_packages(self, token: Token) -> None:
        walk = self.walk
        walk.in_preamble |= token.text == "\\documentclass" and not walk.in_body
        self.stream.option()
        if self.stream.peek().text != "{":
            return
        for name in self.file_name(token).split(","):
            path = walk.find([name.strip() + PACKAGES[token.text]], token)
            if path and path.resolve() not in walk.packages:
                walk.packages.add(path.resolve())
                with walk.inside(path, token) as text:
                    walk_tex(walk, Stream(text, locator(text)), self.supplied)

    def include(self, token: Token) -> None:
        stream, walk = self.stream, self.walk
        self.end_prose()
        if bare := self.ahead(_BARE_NAME):
            name, stream.offset = bare[1], bare.end()
        else:
            stream.accept("*")
            stream.option()
            name = self.file_name(token)
            if token.text in IMPORTS:
                name = f"{name or '.'}/{self.file_name(token)}"
        if path := walk.find([name + ".tex", name], token, beside_first=token.text.startswith("\\sub")):
            with walk.inside(path, token) as text:
                walk_tex(walk, Stream(text, locator(text)), self.supplied)
        elif not (walk.in_preamble or self.is_package or token.text == "\\InputIfFileExists"):
            # In the preamble, and as a rule without braces, the name is that of one of TeX's own files.
            walk.problem(missing_file(name, token), loses_text=not bare)

    def file_name(self, of: Token) -> str:
        """The next argument, with its macros expanded."""
        name, inner, after_macro = "", Stream.of(self.stream.argument(of), of), False
        while (token := inner.take()).kind != "end":
            if macro := self.macros.get(token):
                self.macros.expand(token, macro, inner)
                after_macro = True  # a space there only ends the macro's name
            else:
                name += token.text if after_macro or not token.spaced else f" {token.text}"
        return name.replace('"', "").strip()
