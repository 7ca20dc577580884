"""What a page states about its names: shapes, and properties such as symmetry."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from symcheck.documents.parts import Comment
from symcheck.referee.corrections import PROPERTIES, correction_in, dismisses
from symcheck.referee.cues import Cues
from symcheck.referee.expressions import Expr, atoms, letters, name, number, spelt, walk
from symcheck.referee.guarding import guarded
from symcheck.referee.laws import NORMAL_LAWS
from symcheck.referee.notation import Notation, nodes
from symcheck.referee.patterns import DOTS
from symcheck.referee.reading import Reader
from symcheck.syntax.latex.layout import parse_latex
from symcheck.syntax.tree import Node, items, names_in
from symcheck.terms.claims import Place

if TYPE_CHECKING:
    from symcheck.referee.page import Formula

_IS = re.compile(r"\s*((is|be|are|est|ist|es|là)\b|是|为|は|—)")
_KINDS = ("scalar", "vector", "matrix")


class Statement(NamedTuple):
    subject: Expr
    what: str  # a kind of value, or a property
    sizes: tuple[Expr, ...]
    place: Place
    number: int  # of the formula
    section: int
    by: str  # "shape" if a formula gives it, "word" if the prose does, or "comment"


def statements_in(
    formulas: Sequence[Formula], comments: Sequence[tuple[Comment, int]], notation: Notation, cues: Cues
) -> Iterator[Statement]:
    reader = Reader(notation)
    for position, formula in enumerate(formulas):
        found: list[tuple[Expr, str, tuple[Expr, ...], str]] = []
        with guarded(formula.place()):
            found += [(*each, "shape") for each in _in_formula(formula, reader)]
            if formula.is_inline:
                beside = formulas[max(position - 1, 0) : position + 2]
                found += [(*each, "shape") for each in _beside_size(formula, beside, reader, cues)]
                found += [(subject, what, (), "word") for subject, what in _in_words(formula, cues)]
        for subject, what, sizes, by in found:
            yield Statement(subject, what, sizes, formula.place(), formula.number, formula.section, by)
    for comment, following in comments:
        if not dismisses(comment):
            correction, place = correction_in(comment), Place(comment.file, comment.at.line, comment.at.column)
            sizes = tuple(map(_plain_size, correction.sizes))
            for text in correction.names:
                stem, _, label = text.partition("_")
                is_indexed = 0 < len(label) < 3
                parts = tuple(number(int(sign)) if sign.isdigit() else name(sign) for sign in label if is_indexed)
                subject = Expr("name", stem if is_indexed else text, parts)
                for what in (correction.kind, *correction.properties):
                    yield Statement(subject, what, sizes, place, following, -1, "comment")


def _plain_size(text: str) -> Expr:
    if len(text) > 1 and text.isalpha():
        return name(text)
    return Reader(Notation([])).read(parse_latex(text))


def _in_formula(formula: Formula, reader: Reader) -> Iterator[tuple[Expr, str, tuple[Expr, ...]]]:
    for phrase in formula.phrases:
        for node in nodes(phrase.tree):
            listed = node.parts if node.kind == "list" else (node,)
            chain = listed[-1]
            if (
                chain.kind != "chain"
                or chain.signs[-1].text != "in"
                or (sizes := _space(chain.parts[-1], reader)) is None
            ):
                continue
            subjects = [*listed[:-1], *chain.parts[:-1]]
            for subject in map(reader.read, subjects):
                if subject.op == "name":
                    yield subject, *_shaped(sizes)
    for chain_of_sides in formula.chains:
        sides = chain_of_sides.sides
        for side, sign in zip(sides, chain_of_sides.signs, strict=False):
            if sign.text == "\\sim" and side.op == "name":
                yield side, "random", ()
        for law in (part for side in sides for part in walk(side) if part.op == "call"):
            if law.args[0].text in NORMAL_LAWS and law.text in (",", ";,", "|,", ",,", ";,,"):
                count = 2 if law.args[0].text == "calMN" else 1
                for spread in law.args[-count:]:
                    if all(part.op != "transpose" for part in walk(spread)):
                        yield from ((atom, "symmetric", ()) for atom in atoms(spread) if atom.op == "name")


def _space(node: Node, reader: Reader) -> tuple[Expr, ...] | None:
    """The sizes of `R`, `R^n` or `R^{m x n}`, or of a set of numbers such as `{-1, 1}`."""
    run = items(node)
    if len(run) == 1 and run[0].kind == "group" and run[0].parts[0].kind == "list" and not names_in(node):
        return ()
    if not run or run[0].at.text not in ("R", "\\Re") or len(run) > 2 or (run[1:] and run[1].at.text != "^"):
        return None
    return _sizes(run[1].parts[0], reader) if run[1:] else ()


def _sizes(node: Node, reader: Reader) -> tuple[Expr, ...] | None:
    run = items(node)
    crosses = [position for position, item in enumerate(run) if item.at.text in ("×", "*")]
    stretches = [run[: crosses[0]], run[crosses[0] + 1 :]] if crosses else []
    if len(crosses) > 1 or not all(stretches):
        return None
    sizes = tuple(reader.size(part) for part in [Node("run", each[0].at, each) for each in stretches] or [node])
    parts = [part for size in sizes for part in walk(size)]
    is_clear = all(part.op in ("name", "number", "add", "neg", "mul") and part != DOTS for part in parts)
    return sizes if is_clear and (crosses or "×" not in spelt(sizes[0])) else None


def _shaped(sizes: tuple[Expr, ...]) -> tuple[str, tuple[Expr, ...]]:
    longer = tuple(size for size in sizes if size != number(1))
    if len(longer) == 1:
        return "row" if len(sizes) == 2 and sizes[0] == number(1) else "vector", longer
    return "matrix" if longer else "scalar", longer


def _subjects(formula: Formula) -> list[Expr]:
    """The names that an inline formula is about."""
    heads = [chain.sides[0] for chain in formula.chains]
    if len(heads) == 1 and formula.phrases[0].tree.kind == "list" and heads[0].op == "opaque":
        return list(heads[0].args) if re.fullmatch(r"\w+( ,\w+)*", heads[0].text) else []
    return [head for head in heads if head.op == "name"]


def _beside_size(
    formula: Formula, beside: Sequence[Formula], reader: Reader, cues: Cues
) -> Iterator[tuple[Expr, str, tuple[Expr, ...]]]:
    """As in "an $n x p$ matrix $X$" and "$X$ is an $n x p$ matrix"."""
    if len(formula.phrases) != 1:
        return
    space = (
        _space(formula.phrases[0].tree, reader) if re.search(r"\$\s*((is|are|be)\s+)?in\s*$", formula.before) else None
    )
    if space:
        yield from ((subject, *_shaped(space)) for subject in _subjects(beside[0]))
    if not (sizes := _sizes(formula.phrases[0].tree, reader)):
        return
    if len(sizes) == 1 and not re.match(r"-dimensional\s+(\w+\s+){0,2}vector", formula.after):
        return
    words_after, has_next, _ = formula.after.partition("$")
    _, has_previous, words_before = formula.before.rpartition("$")
    names_a_kind = cues.has("matrix", words_after) or cues.has("vector", words_after)
    if has_previous and _IS.match(words_before) and _is_close(words_before):
        subject = beside[0]
    elif has_next and names_a_kind and _is_close(words_after) and beside[-1].is_inline:
        subject = beside[-1]
    elif has_previous and _is_close(words_before) and cues.has("matrix", words_before + formula.before[-40:]):
        subject = beside[0]
    else:
        return
    yield from (
        (each, *_shaped(sizes)) for each in _subjects(subject) if not any(each.text in letters(size) for size in sizes)
    )


def _is_close(words: str) -> bool:
    return len(words.split()) <= 5 and not re.search(r"[,;:，]|\n\s*(-|$)|\b(and|with|where|by)\b", words)


def _in_words(formula: Formula, cues: Cues) -> Iterator[tuple[Expr, str]]:
    """A kind counts only beside the name. A property counts in its whole sentence, as it is used only where needed."""
    before, after = formula.before.rpartition("$")[2], formula.after.partition("$")[0]
    for subject in _subjects(formula):
        for kind in _KINDS:
            is_before = any(not before[match.end() :].strip() for match in cues.find(kind, before))
            is_after = _IS.match(after) and cues.has(kind, after[:32])
            if is_before or (is_after and sum(cues.has(other, after[:48]) for other in _KINDS) == 1):
                yield subject, kind
        for word in PROPERTIES:
            near = (
                f"{before[-40:]} {after[:40]}"
                if word != "symmetric" or subject.text in ("X", "Y", "Z", "U")
                else f"{formula.before[-90:]} {formula.after[:90]}"
            )
            if cues.has(word, near):
                yield subject, word
