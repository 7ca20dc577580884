"""Walking through Markdown: its blocks in turn, and in their text the formulas and comments."""

from __future__ import annotations

import re

from symcheck.documents.markdown_blocks import Block, blocks
from symcheck.documents.parts import Environment, Heading, Prose, Unread
from symcheck.documents.spotting import RELATION, closing_dollar, closing_sign, is_bare_formula
from symcheck.documents.stream import Locate, Stream, locator
from symcheck.documents.tex_displays import DEFINER, emit_display, emit_inline, unclosed
from symcheck.documents.tex_files import pass_comment, walk_tex
from symcheck.documents.tokens import Fault
from symcheck.documents.vocabulary import LAYOUTS, UNREAD_DISPLAYS
from symcheck.documents.walks import Walk, mark

# What markdown-it-py would not tell, or not with its place. The method of each group's name deals with it.
_LANDMARK = re.compile(
    rf"""(?P<comment><!--)
    |(?P<colon_math>:{{3,}}[ ]*\{{math\}})
    |(?P<script_math><script[ ]type=.math/tex;[ ]*mode=display.>)
    |(?P<inclusion>\{{\{{<[ ]*include[ ].{{1,500}}?>\}}\}}|:{{3,}}[ ]*\{{include\}}.+
        |^\\(?:input|include)\{{[^}}\n]+\}})
    |(?P<code_span>(?:\{{math\}})?`+)
    |(?P<code_element><(?:pre|code|script|style)(?=[\s>]))
    |(?P<dollars>\$\$)
    |(?P<dollar>\$)
    |(?P<brackets>\\\\?\[)
    |(?P<parentheses>\\\\?\()
    |(?P<environment>\\begin[ ]*\{{\w+\*?\}})
    |(?P<definition>(?:{DEFINER.pattern})\*?(?=[ ]*[\\{{].*\{{|[ ]*\\\w+[ =]*\\\w))
    |\\[\\$`]""",
    re.VERBOSE | re.MULTILINE,
)
_LAYOUT = re.compile(rf"\\begin\{{(?:{'|'.join(sorted(LAYOUTS | UNREAD_DISPLAYS))})")
_PREFIX = re.compile(r"\s*symcheck\s*:", re.IGNORECASE)
_MARGIN = " \t>*-+0123456789."  # the marks of quotes and lists
_PROSE_AFTER = re.compile(r"[ \t]*(?!\(\S{1,200}\)[ \t]*$)[\w(,:]", re.MULTILINE)  # MyST puts a (label) there
_OPTIONS = re.compile(r"\s*(?:---\n(?s:.*?)\n[ \t]*---\n|(?::[\w-]+:.*\n\s*)*)")
# The labels of bookdown and of MyST's directive; those of MyST and Quarto after `$$`.
_LABEL_WITHIN = re.compile(r"\(\\#(eq:[\w-]+)\)|^[ \t]*:?(?:label|name):[ \t]+(\S+)", re.MULTILINE)
_LABEL_AFTER = re.compile(r"[ \t]*(?:\(([\w:.-]{1,200})\)[ \t]*$|\{#(eq-[\w-]+))", re.MULTILINE)
_ESCAPED = re.compile(r"(?<!\\)\\(?=\\[{}|,;!])")  # for Markdown that takes one backslash away, as in `\\{`
_FILE_NAME = re.compile(r"""(?:child\s*=\s*(?:c\()?|include\}?\s|\\(?:input|include)\{)\s*["']?([^"'>}]*)""")


def walk_markdown(walk: Walk, text: str, locate: Locate) -> None:
    _Walker(walk, text, locate).run()


class _Walker:
    """A display or a comment may run on past the block that it starts in, as its lines can look like any block."""

    def __init__(self, walk: Walk, text: str, locate: Locate) -> None:
        self.walk, self.text, self.locate = walk, text, locate
        self.offset = 0  # all before it is dealt with
        self.end = 0  # of the block
        self.in_prose = True
        self.unclosed_definitions = 0
        self.sought: dict[str, re.Match[str] | None] = {}

    def run(self) -> None:
        starts = [0, *(match.end() for match in re.finditer("\n", self.text))]
        for block in blocks(self.text):
            start, self.end = (starts[line] if line < len(starts) else len(self.text) for line in block[1:3])
            if start < self.offset:
                block = block._replace(kind="text")
            self.in_prose = block.kind == "text"
            self.take_block(block, start)

    def take_block(self, block: Block, start: int) -> None:
        walk, at = self.walk, mark(self.locate, start)
        if block.kind == "code":
            walk.pass_over(self.text, start, self.end, self.locate, "inside code")
        elif block.kind == "math":
            fence = re.compile(r"(?:```+|~~~+)[ ]*(?:\{[^}\n]*\}|\S+)").search(self.text, start, self.end)
            assert fence
            closing = re.compile(r"^[ \t>]*(```+|~~~+)\s*\Z", re.MULTILINE).search(self.text, fence.end(), self.end)
            self.directive_formula(fence, closing.start() if closing else self.end)
        elif block.kind == "include":
            self.include(block.words, start)
        else:
            if block.kind == "heading":
                walk.emit(Heading(walk.file, at, block.level, block.words))
            elif block.kind != "text":
                walk.emit(Environment(walk.file, at, block.words, begins=block.kind == "begin"))
            self.take_text(self.text.find("{", start) if block.kind == "begin" else self.offset)
        self.offset = max(self.offset, self.end)

    def take_text(self, position: int) -> None:
        while position < self.end and (match := _LANDMARK.search(self.text, position, self.end)):
            if match.lastgroup:
                getattr(self, match.lastgroup)(match)
            position = max(self.offset, match.end())
        self.advance(self.end, self.end)

    def advance(self, start: int, end: int) -> None:
        """The next part lies between these offsets, and prose before it."""
        if self.in_prose and (prose := self.text[self.offset : start]).strip():
            self.walk.emit(Prose(self.walk.file, mark(self.locate, self.offset), prose))
        self.offset = max(self.offset, end)

    def seek(self, pattern: str, start: int) -> re.Match[str] | None:
        """Offsets only grow, so the last answer often stands, and no stretch of text is searched twice."""
        if pattern not in self.sought or ((known := self.sought[pattern]) and known.start() < start):
            self.sought[pattern] = re.compile(pattern, re.MULTILINE).search(self.text, start)
        return self.sought[pattern]

    def line_before(self, offset: int) -> str:
        return self.text[max(offset - 80, 0) : offset].rpartition("\n")[2]

    def leave_out(self, match: re.Match[str], end: int, where: str) -> None:
        self.advance(match.start(), end)
        self.walk.pass_over(self.text, match.end(), end, self.locate, where)

    def comment(self, match: re.Match[str]) -> None:
        text, start = self.text, match.end()
        end = self.seek(r"-?-->", start)
        if not _PREFIX.match(text, start):
            if end:
                self.leave_out(match, end.end(), "inside an HTML comment")
            return
        if end is None or ((another := self.seek("<!--", start)) and another.start() < end.start()):
            self.walk.problem(Fault("this comment lacks its `-->`", mark(self.locate, match.start())), loses_text=True)
            end = self.seek("$", start)
        assert end
        self.advance(match.start(), end.end())
        for line in re.compile(".+").finditer(text, start, end.start()):
            offset = prefix.end() if (prefix := _PREFIX.match(text, line.start(), line.end())) else line.start()
            pass_comment(self.walk, text[offset : line.end()], mark(self.locate, offset))

    def code_span(self, match: re.Match[str]) -> None:
        ticks = match[0].removeprefix("{math}")
        if (end := self.seek(rf"(?<!`){ticks}(?!`)", match.end())) and end.end() <= self.end:
            if ticks == match[0] or "\n" in self.text[match.end() : end.start()]:
                self.leave_out(match, end.end(), "inside code")
            else:
                self.inline(match, end.start(), end.end())

    def code_element(self, match: re.Match[str]) -> None:
        """A tag that is only spoken of has no end before the next of its kind."""
        name = match[0][1:]
        if (end := self.seek(rf"<(/?){name}(?=[\s>])>?", match.end())) and end[1]:
            self.leave_out(match, end.end(), "inside code")

    def inclusion(self, match: re.Match[str]) -> None:
        self.advance(match.start(), match.end())
        if match[0].startswith("\\"):
            walk_tex(self.walk, Stream(self.text, self.locate, match.start(), match.end()))
        else:
            self.include(match[0], match.start())

    def include(self, words: str, offset: int) -> None:
        name = named[1].strip() if (named := _FILE_NAME.search(words)) else words
        self.walk.include(name, mark(self.locate, offset), lambda text: walk_markdown(self.walk, text, locator(text)))

    def definition(self, match: re.Match[str]) -> None:
        """Pandoc takes definitions of macros bare."""
        longest = 5000 if self.unclosed_definitions < 5 else 100  # so that a page full of them is passed quickly
        stream = Stream(self.text, self.locate, match.start(), min(match.start() + longest, len(self.text)))
        try:
            self.walk.macros.define(stream.take(), stream)
        except Fault:
            self.unclosed_definitions += 1
            return
        self.advance(match.start(), stream.offset - sum(len(token.text) for token in stream.pending))

    def dollar(self, match: re.Match[str]) -> None:
        end = closing_dollar(self.text, match.end(), self.end)
        if end is None:
            return
        content = self.text[match.end() : end]
        is_price = self.text[end + 1 : end + 2].isdigit() and content[0].isdigit()
        holds_markup = re.search(r"`|<!--|</\w", content.strip("`")) or content.count("`") == 1
        if not (is_price or holds_markup or (content != content.strip() and _LAYOUT.search(content))):
            self.inline(match, end, end + 1)

    def parentheses(self, match: re.Match[str]) -> None:
        closing = match[0][:-1] + ")"
        end = closing_sign(self.text, match.end(), self.end, closing)
        if end is not None and "<!--" not in self.text[match.end() : end]:
            self.inline(match, end, end + len(closing))

    def inline(self, opening: re.Match[str], content_end: int, end: int) -> None:
        content = self.text[opening.end() : content_end].replace("`", " ")  # GitHub writes $`x`$
        self.advance(opening.start(), end)
        emit_inline(self.walk, content, opening.end(), self.locate, mark(self.locate, opening.start()))

    def dollars(self, match: re.Match[str]) -> None:
        self.delimited(match, r"\$\$")

    def brackets(self, match: re.Match[str]) -> None:
        """These are also how Markdown writes brackets that are no link."""
        self.delimited(match, re.escape(match[0][:-1] + "]"))

    def environment(self, match: re.Match[str]) -> None:
        name = match[0].partition("{")[2][:-1]
        closing = rf"\\end[ ]*\{{{re.escape(name)}\}}"
        if name.removesuffix("*") in LAYOUTS - {"subequations"}:
            self.delimited(match, closing)
        elif (end := self.seek(closing, match.end())) and end.end() <= self.end:
            self.unknown_environment(match, name, end)

    def unknown_environment(self, match: re.Match[str], name: str, end: re.Match[str]) -> None:
        """MathJax shows any environment as a display."""
        if name in UNREAD_DISPLAYS or is_bare_formula(self.text[match.end() : end.start()]):
            self.advance(match.start(), end.end())
            at = mark(self.locate, match.start())
            self.walk.emit(Unread(self.walk.file, at, f"the environment `{name}` is not read", typeset=True))

    def delimited(self, match: re.Match[str], closing: str) -> None:
        text, kind = self.text, match.lastgroup
        end = self.seek(rf"{closing}|^[ \t>]*(?P<stop><!--\s*symcheck|```)", match.end())
        before = self.line_before(match.start())
        follows_prose = bool(before.strip(_MARGIN)) and not before.rstrip().endswith("-->")
        # Signs in the middle of a sentence, with no partner in their paragraph, must not take that of a later display.
        is_stray = follows_prose and text[match.end() : match.end() + 1] != "\n" and kind != "environment"
        if end is None or end["stop"] or (is_stray and self.is_past_paragraph(match, end)):
            if kind != "brackets" or not follows_prose:
                self.advance(match.start(), match.end())
                self.walk.emit(unclosed(self.walk, mark(self.locate, match.start())))
            return
        content = text[match.end() : end.start()]
        is_formula = RELATION.search(content) or DEFINER.search(content)
        if kind == "brackets" and not (is_formula or re.search(r"[\\^\n]", content)):
            return
        is_in_sentence = not content.startswith("\n") and (follows_prose or _PROSE_AFTER.match(text, end.end()))
        if kind == "environment":
            self.display(match, match.start(), end.end(), end.end())
        elif is_formula or not is_in_sentence:
            self.display(match, match.end(), end.start(), end.end())
        elif kind == "dollars":
            self.inline(match, end.start(), end.end())  # as kramdown writes them

    def is_past_paragraph(self, opening: re.Match[str], closing: re.Match[str]) -> bool:
        gap = self.seek(r"\n[ \t>]*\n", opening.end())
        return gap is not None and gap.start() < closing.start()

    def script_math(self, match: re.Match[str]) -> None:
        if end := self.seek("</script>", match.end()):
            self.display(match, match.end(), end.start(), end.end())

    def colon_math(self, match: re.Match[str]) -> None:
        end = self.seek(r"^[ \t>]*:::+[ \t]*$|\Z", match.end())
        assert end
        self.directive_formula(match, end.start())
        self.offset = end.end()

    def directive_formula(self, fence: re.Match[str], end: int) -> None:
        options = _OPTIONS.match(self.text, fence.end(), end)
        self.display(fence, options.end() if options else fence.end(), end, end)

    def display(self, opening: re.Match[str], start: int, content_end: int, end: int) -> None:
        content, before = self.text[start:content_end], self.line_before(opening.start())
        if quotes := before[: len(before) - len(before.lstrip(_MARGIN))].count(">"):
            content = re.sub(rf"(?<=\n)(?:[ \t]*>){{1,{quotes}}}", _blank, content)
        label = _LABEL_WITHIN.search(self.text, opening.end(), content_end) or _LABEL_AFTER.match(self.text, end)
        content = re.sub(r"<!--.*?-->|\(\\#eq:[\w-]+\)", _blank, content)
        if "\\begin" not in content or "\\" * 4 in content:
            content = _ESCAPED.sub(" ", content)
        self.advance(opening.start(), end)
        name = label[1] or label[2] if label else ""
        emit_display(self.walk, content, start, self.locate, mark(self.locate, opening.start()), name)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
