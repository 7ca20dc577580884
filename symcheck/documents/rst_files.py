"""Walking through reStructuredText, as Sphinx reads it.

docutils keeps no columns, and drops the content of each directive that an extension adds, so blocks are told here by
their indentation.
"""

import re
from functools import partial
from typing import NamedTuple

from symcheck.documents.parts import Environment, Heading, Prose
from symcheck.documents.stream import Locate, locator
from symcheck.documents.tex_displays import emit_display, emit_inline
from symcheck.documents.tex_files import pass_comment
from symcheck.documents.vocabulary import CODE_DIRECTIVES
from symcheck.documents.walks import Walk, mark

_MARGIN = re.compile(r"[ \t]*(?:(?:[-*+•]|\(?(?:\d+|#|[a-zA-Z])[.)]|:[^:`\n]+:)[ \t]+)*")  # with the marks of lists
_COMMENT = re.compile(r"\.\.\s+symcheck\s*::?", re.IGNORECASE)
_DIRECTIVE = re.compile(r"\.\.[ \t]+(\|[^|\n]+\|[ \t]+)?(\w[\w.+:-]*?)[ ]?::(?=\s|$)")
_EXPLICIT = re.compile(r"\.\.(?=\s|$)")
_FOOTNOTE = re.compile(r"\.\.[ \t]+\[[^]\s]+\]")
_OPTION = re.compile(r"[ \t]*:([\w-]+):(?:[ \t]+(.*))?$")
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+[ \t]*$")
_SPAN = re.compile(r"\\.|``.{1,2000}?``|(:[\w.+:-]{1,50}:)?`([^`]{1,2000})`(:math:|_)?", re.DOTALL)
_BETWEEN_EQUATIONS = re.compile(r"(?<=[^\s\\])[ \t]*\n\s*\n[ \t]")


class _Line(NamedTuple):
    start: int
    end: int
    indent: int | None  # None if it is blank


def walk_rst(walk: Walk, text: str, locate: Locate) -> None:
    _Walker(walk, text, locate).run()


class _Walker:
    """Each method that takes a block is given the number of its first line, and returns that of the next block."""

    def __init__(self, walk: Walk, text: str, locate: Locate) -> None:
        self.walk, self.text, self.locate = walk, text, locate
        self.lines = [
            _Line(*line.span(), len(line[1].expandtabs()) if line[2].strip() else None)
            for line in re.finditer(r"^([ \t]*)(.*)", text, re.MULTILINE)
        ]
        self.directives: list[tuple[str, int]] = []  # those that are open, each with its indentation
        self.title_styles: list[tuple[str, bool]] = []  # the first one used is the highest

    def run(self) -> None:
        number = 0
        while number < len(self.lines):
            line = self.lines[number]
            if line.indent is None:
                number += 1
            else:
                self.close_directives(line.indent, line.start)
                number = self.title(number) or self.block(number)
        self.close_directives(0, len(self.text))

    def close_directives(self, indent: int, offset: int) -> None:
        while self.directives and self.directives[-1][1] >= indent:
            self.walk.emit(Environment(self.walk.file, mark(self.locate, offset), self.directives.pop()[0], False))

    def words(self, number: int) -> str:
        return self.text[self.lines[number].start : self.lines[number].end] if number < len(self.lines) else ""

    def margin(self, number: int) -> tuple[int, int]:
        """The offset and the column at which a line's own text starts."""
        margin = _MARGIN.match(self.text, *self.lines[number][:2])
        assert margin
        return margin.end(), len(margin[0].expandtabs())

    def block_end(self, number: int, indent: int) -> int:
        """The first line from this one on that is indented no further."""
        while number < len(self.lines) and ((own := self.lines[number].indent) is None or own > indent):
            number += 1
        return number

    def title(self, number: int) -> int | None:
        has_overline = _RULE.match(self.words(number)) is not None
        if has_overline:
            number += 1
        title, rule = self.words(number).strip(), self.words(number + 1).rstrip()
        if not (title and _RULE.match(rule) and len(rule) >= min(len(title), 4)):
            return None
        if (style := (rule[0], has_overline)) not in self.title_styles:
            self.title_styles.append(style)
        start, end, _ = self.lines[number]
        self.walk.emit(Heading(self.walk.file, mark(self.locate, start), self.title_styles.index(style) + 1, title))
        self.inline_text(start, end, is_prose=False)
        return number + 2

    def block(self, number: int) -> int:
        start, column = self.margin(number)
        if not _EXPLICIT.match(self.text, start) or _FOOTNOTE.match(self.text, start):
            return self.paragraph(number)
        if comment := _COMMENT.match(self.text, start):
            return self.comment(number, comment.end(), column)
        if directive := _DIRECTIVE.match(self.text, start):
            return self.directive(number, directive, column)
        if not (self.text[start + 2 : self.lines[number].end] + self.words(number + 1)).strip():
            return number + 1  # an empty comment only ends the block before it
        return self.leave_out(number, start + 2, column, "inside a comment")

    def leave_out(self, number: int, start: int, indent: int, where: str) -> int:
        end = self.block_end(number + 1, indent)
        self.walk.pass_over(self.text, start, self.lines[end - 1].end, self.locate, where)
        return end

    def comment(self, number: int, start: int, indent: int) -> int:
        """Each further line of it is a statement too, up to a blank one."""
        while True:
            text = self.text[start : self.lines[number].end]
            pass_comment(self.walk, text, mark(self.locate, start))
            number += 1
            if number >= len(self.lines) or (self.lines[number].indent or 0) <= indent:
                return number
            start = self.lines[number].start

    def paragraph(self, first: int) -> int:
        """A directive ends it even without the blank line that Sphinx asks for."""
        last = first
        while self.words(last + 1).strip() and not _EXPLICIT.match(self.text, self.margin(last + 1)[0]):
            last += 1
        start, end = self.lines[first].start, self.lines[last].end
        if self.words(first).lstrip().startswith(">>>"):
            self.walk.pass_over(self.text, start, end, self.locate, "inside code")
            return last + 1
        self.inline_text(start, end)
        if self.words(last).rstrip().endswith("::"):
            return self.leave_out(last, end, self.margin(last)[1], "inside code")
        return last + 1

    def inline_text(self, start: int, end: int, is_prose: bool = True) -> None:
        for span in _SPAN.finditer(self.text, start, end):
            role = span[1] or span[3] or self.walk.default_role
            if span[2] and role.strip(":") == "math":
                if is_prose:
                    self.prose(start, span.start())
                emit_inline(self.walk, span[2], span.start(2), self.locate, mark(self.locate, span.start()))
                start = span.end()
        if is_prose:
            self.prose(start, end)

    def prose(self, start: int, end: int) -> None:
        if (text := self.text[start:end]).strip():
            self.walk.emit(Prose(self.walk.file, mark(self.locate, start), text))
            self.walk.pass_over(self.text, start, end, self.locate, "outside a `.. math::` directive")

    def directive(self, number: int, directive: re.Match[str], indent: int) -> int:
        name, start, end = directive[2].lower(), directive.end(), self.lines[number].end
        options, body = self.options(number + 1, indent)
        if directive[1]:
            return self.leave_out(number, directive.start(), indent, "in a substitution")
        if CODE_DIRECTIVES.match(name):
            return self.leave_out(number, start, indent, "inside code")
        if name == "math":
            return self.formula(number, directive, indent)
        if name == "default-role":
            self.walk.default_role = self.text[start:end].strip()
        elif name == "include":
            if options.keys().isdisjoint(("literal", "code")):
                self.include(self.text[start:end].strip(), options, directive.start())
        else:
            self.directives.append((directive[2], indent))
            self.walk.emit(Environment(self.walk.file, mark(self.locate, directive.start()), directive[2], True))
            self.inline_text(start, end)
        return body

    def options(self, number: int, indent: int) -> tuple[dict[str, str], int]:
        options = {}
        while (option := _OPTION.match(self.words(number))) and (self.lines[number].indent or 0) > indent:
            options[option[1]] = (option[2] or "").strip()
            number += 1
        return options, number

    def formula(self, number: int, directive: re.Match[str], indent: int) -> int:
        """Sphinx sets the equations between blank lines as the rows of one display."""
        end, options = self.block_end(number + 1, indent), {}
        rows = [self.text[directive.end() : self.lines[number].end]]
        for row in map(self.words, range(number + 1, end)):
            if option := _OPTION.match(row):
                options[option[1]] = (option[2] or "").strip()
            rows.append(" " * len(row) if option else row)
        content = "\n".join(rows)
        if options.keys().isdisjoint(("nowrap", "no-wrap")) and "\\begin" not in content:
            content = _BETWEEN_EQUATIONS.sub(lambda gap: "\n\\\\".ljust(len(gap[0])), content)
        label = options.get("label") or options.get("name", "")
        emit_display(self.walk, content, directive.end(), self.locate, mark(self.locate, directive.start()), label)
        return end

    def include(self, name: str, options: dict[str, str], offset: int) -> None:
        """A name in angle brackets is one of docutils' lists of characters, and `/` stands for the site's folder."""
        if not name.startswith("<"):
            read = partial(self.walk_excerpt, options=options)
            self.walk.include(name.lstrip("/"), mark(self.locate, offset), read, beside_first=not name.startswith("/"))

    def walk_excerpt(self, text: str, options: dict[str, str]) -> None:
        """Of an included file, the lines and the stretch that the options ask for."""
        lines = text.split("\n")
        first, last = (_line_number(options.get(name, "")) for name in ("start-line", "end-line"))
        start = sum(len(line) + 1 for line in lines[: first or 0])
        excerpt, locate = "\n".join(lines[first:last]), locator(text)
        if (after := options.get("start-after")) and after in excerpt:
            skipped = excerpt.index(after) + len(after)
            start, excerpt = start + skipped, excerpt[skipped:]
        if before := options.get("end-before"):
            excerpt = excerpt.partition(before)[0]
        walk_rst(self.walk, excerpt, lambda offset: locate(start + offset))


def _line_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else None
