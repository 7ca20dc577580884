"""Statements: connectives, chains and their relations."""

from __future__ import annotations

from itertools import groupby, pairwise

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import closed_implication, over_ranges, refuse_condition_on_optimum
from symcheck.elaboration.building import NOUGHT
from symcheck.elaboration.functions import with_property
from symcheck.elaboration.laws import LAW_SIGNS, conditioned_law, has_law, law_of, parameters, taken_together
from symcheck.elaboration.patterns import DOTS, pattern
from symcheck.elaboration.plain_binders import quantified
from symcheck.elaboration.reader import Reader, Step, unreadable
from symcheck.elaboration.relations import SETS, compared, jointly
from symcheck.elaboration.spaces import is_in_space, require_shape, space_of
from symcheck.syntax.latex.commands import BEYOND
from symcheck.syntax.parser import unexpected
from symcheck.syntax.tree import Node, items, lone, spelling, split, stretch, unbracketed
from symcheck.syntax.words import LATEX_FUNCTIONS
from symcheck.terms.claims import Citation
from symcheck.terms.symbols import ONE, Size
from symcheck.terms.term import Term, integer

_EACH_OR_ONE = "`\\pm` has two readings here: for each sign, and for one of them"
_SOLVED_FOR = ("var", "def", "member", "part", "eigval", "singval")  # opposite these, `\pm` gives the choices


def arrows(reader: Reader, node: Node) -> Term:
    """In a document, each arrow of a chain leads from the statement just before it."""
    sides = [reader.term(part) for part in node.parts]
    reader.refuse_identities()
    if reader.is_latex and len(sides) == 2:
        first, last = sides
        sides[0] = closed_implication(reader, first, last, node.at)
        sides[1] = closed_implication(reader, last, first, node.at) if node.kind == "iff" else last
    if [sign.text for sign in node.signs[1:]] == ["iff", "implies"]:
        advice = "these arrows are two steps, or the second is part of the right side; use brackets, or two displays"
        if reader.choose("", node.signs[2], advice):
            return _step(reader, node.signs[1], "iff", sides[0], reader.build(node.at, "implies", *sides[1:]))
    links = [_step(reader, at, at.text, *pair) for at, *pair in zip(node.signs[1:], sides, sides[1:], strict=False)]
    return reader.all_of(links, node.at)


def disjunction(reader: Reader, node: Node) -> Term:
    return _step(reader, node.signs[1], "or", *map(reader.term, node.parts))


def conjunction(reader: Reader, node: Node) -> Term:
    """In "A and B are symmetric", what is said of the last is said of each."""
    parts = list(node.parts)
    for place in reversed(range(len(parts) - 1)):
        said = parts[place + 1]
        if (
            parts[place].kind == "run"
            and not lone(parts[place], "group")
            and said.kind == "chain"
            and said.signs[1].text == "is"
        ):
            parts[place] = said._replace(at=parts[place].at, parts=(parts[place], *said.parts[1:]))
    return reader.all_of([reader.term(part) for part in parts], node.at)


def negation(reader: Reader, node: Node) -> Term:
    return _step(reader, node.at, "not", reader.term(node.parts[0]))


def either_sign(reader: Reader, node: Node) -> Term:
    """Equations that share their `\\pm` and `\\mp`. They hold with all the upper signs, or with all the lower ones."""
    readings = []
    for reader.lower_sign in (False, True):
        sides = [(reader.term(link.parts[0]), reader.term(link.parts[1]), link.signs[1]) for link in node.parts]
        readings.append(reader.all_of([compared(reader, *each) for each in sides], node.at))
    reader.lower_sign, reader.double_signs = False, 0
    return _step(reader, node.at, "or", *readings)


def _step(reader: Reader, at: Token, op: str, *parts: Term) -> Term:
    reader.steps.append(Step(reader.build(at, op, *parts), at))
    return reader.steps[-1].statement


def remarked(reader: Reader, node: Node) -> Term:
    """A statement in brackets, or with ranges, and then `because` or `by`."""
    inner = node.parts[0]

    def read(written: Node) -> Term:
        if not (body := reader.term(written)).is_statement:
            raise unexpected(node.signs[1])
        is_ranged = inner.kind == "for" and reader.steps
        reader.steps.append(annotated(reader, reader.steps[-1] if is_ranged else Step(body, node.at), node))
        return body

    return quantified(reader, inner, read) if inner.kind == "for" else read(inner)


def annotated(reader: Reader, step: Step, node: Node) -> Step:
    for remark in node.parts[1:] if node.kind == "remarked" else ():
        if remark.kind == "string":
            step = step._replace(reason=remark.at.text)
        else:
            step = step._replace(citations=step.citations + citations(reader, remark))
    return step


def citations(reader: Reader, node: Node) -> tuple[Citation, ...]:
    def argument(lemma: str, part: Node) -> tuple[str | None, Term]:
        if lemma != "cases" and part.kind == "chain" and part.signs[1].text == "=" and lone(part.parts[0], "name"):
            return part.at.text, reader.term(stretch(part, 1))
        return None, reader.term(part)

    found = []
    for cited in split(node, ","):
        given = [part for group in cited.parts[1:] for part in split(group.parts[0], ",") if part.kind != "empty"]
        found.append(Citation(cited.at.text, tuple(argument(cited.at.text, part) for part in given)))
    return tuple(found)


def chain(reader: Reader, node: Node) -> Term:
    if faulty := [part for part in node.parts if part.kind == "fault"]:
        raise unreadable(faulty[0])
    if len(node.parts) == 2 and (
        whole := _of_several(reader, _bare(node.parts[0]), node.signs[1], _bare(node.parts[1]))
    ):
        reader.steps.append(annotated(reader, Step(whole, node.signs[1]), node.parts[1]))
        return whole
    if len(node.parts) > 2 and all(sign.text == "\\indep" for sign in node.signs[1:]):
        return _step(reader, node.signs[1], "independent", *map(reader.term, node.parts))
    if len(node.parts) == 2 and "list" in (node.parts[0].kind, node.parts[1].kind):
        return _for_each(reader, node)
    earlier_doubts = len(reader.doubts)  # those that came before the left side of the link at hand
    sides, links = [_both_signs(reader, _bare(node.parts[0]))], list[Term]()
    remaining = list(zip(node.signs[1:], node.parts[1:], strict=True))[::-1]
    while remaining:
        at, written = remaining.pop()
        side, left = _bare(written), sides[0] if reader.has_cases and at in reader.guards else sides[-1]
        right, doubts = left, len(reader.doubts)
        if remaining and reader.is_latex:
            _doubt_wide_space(reader, node, side)
        if side.at.text == "..." and lone(side, "sign") and remaining and remaining[-1][0].text == at.text:
            right = [reader.term(remaining.pop()[1])]
            link = _dotted_chain(reader, [terms[0] for terms in sides], right[0], links, at)
        elif at.text == "in" and is_in_space(reader, left[0], side, at):
            if links or remaining:
                continue
            link = reader.build(at, "eq", left[0], left[0])
        elif special := _special_link(reader, left, at, side):
            if remaining and at.text in ("=", *LAW_SIGNS):
                raise unexpected(remaining[-1][0], hint="`cases`, `\\pm` and a law must end their chain")
            link = special
        else:
            right = _both_signs(reader, side)
            if len(right) > len(left) and remaining:
                raise unexpected(remaining[-1][0], hint="a side with `\\pm` must end its chain")
            link = _signed_link(reader, left, right, at)
        if at in reader.guards:
            guards = [reader.term(guard) for guard in reader.guards[at]]
            refuse_condition_on_optimum(guards, link, at)
            link = reader.build(at, "implies", reader.all_of(guards, at), link)
        sides.append(right)
        links.append(link)
        reader.steps.append(annotated(reader, Step(link, at, is_sure=len(reader.doubts) == earlier_doubts), written))
        earlier_doubts = doubts
    return reader.all_of(links, node.at)


def _doubt_wide_space(reader: Reader, chain: Node, side: Node) -> None:
    """In `|t| = t \\; t > 0` the chain's one wide space may end an equation."""
    spaced = _after_wide_space(side)
    if spaced and sum(len(_after_wide_space(each)) for each in chain.parts) == 1:
        message = "this space has two readings: between factors, and between two formulas"
        reader.doubt("what follows the space", message, spaced[0].at, "drop it, or put a comma before it")


def _after_wide_space(side: Node) -> list[Node]:
    """The factors that one parts from the factor before them."""
    return [
        item
        for term in (side.parts if side.kind in ("sum", "signed") else [side])
        for before, item in pairwise(items(term))
        if item.at.gap > 1 and "sign" not in (before.kind, item.kind) and before.at.text not in LATEX_FUNCTIONS
    ]


def _bare(side: Node) -> Node:
    return side.parts[0] if side.kind == "remarked" else side


def _of_several(reader: Reader, left: Node, at: Token, right: Node) -> Term | None:
    """A link with a side that is no value: `x | y ~ N(m, C)`, "x, y are independent", or `(a, b) in argmax(...)`."""
    if at.text in LAW_SIGNS:
        return conditioned_law(reader, left, law_of(right), at)
    if at.text == "=" and any(item.at.text == "\\oplus" for side in (left, right) for item in items(side)):
        return _direct_sum(reader, left, at, right)
    if at.text.endswith("\\indep"):
        return compared(reader, taken_together(reader, left), taken_together(reader, right), at)
    said = right.parts[0] if right.kind == "not" else right
    if said.kind == "joint":
        if DOTS in (things := [reader.term(part) for part in split(unbracketed(left), ",")]):
            raise Fault("cannot read dots here", at, "name the matrix of these columns, or declare the family `iid`")
        link = jointly(reader, things, said.at.text[1:], at)
        return link if said is right else reader.build(at, "not", link)
    for side, other in ((left, right), (right, left)) if at.text in ("in", "=") else ():
        if other.at.text in SETS and side.at.text == "\\{":
            raise Fault(
                "that these are all the best points cannot be checked", side.at, "write `a \\in \\arg\\max ...`"
            )
        if other.at.text in SETS and len(points := split(unbracketed(side), ",")) > 1:
            return reader.build(at, "in", reader.term(other), *map(reader.term, points))
    return None


def _direct_sum(reader: Reader, left: Node, at: Token, right: Node) -> Term:
    """`U = V \\oplus W` says that `U = V + W`, and that `V` and `W` meet only in 0."""
    sides, direct = [], []
    for side in (left, right):
        groups = groupby(items(side), lambda item: item.at.text == "\\oplus")
        runs = [tuple(found) for is_sign, found in groups if not is_sign]
        total, *others = [reader.term(side._replace(parts=run)) for run in runs] if runs[1:] else [reader.term(side)]
        for other in others:
            direct.append(reader.build(at, "eq", reader.build(at, "intersect", total, other), NOUGHT))
            total = reader.build(at, "add", total, other)
        sides.append(total)
    return reader.all_of([reader.build(at, "eq", *sides), *direct], at)


def _for_each(reader: Reader, node: Node) -> Term:
    """A relation with a list for one side, as in `v \\perp u_1, ..., u_k` and `x_1, ..., x_n > 0`."""
    (left, right), at = node.parts, node.signs[1]
    listed = left if left.kind == "list" else right
    members, links = [reader.term(part) for part in listed.parts], []

    def link(member: Term) -> Term:
        if listed is left and (special := _special_link(reader, [member], at, right)):
            return special
        pair = member, reader.term(right if listed is left else left)
        return compared(reader, *pair, at) if listed is left else compared(reader, *pair[::-1], at)

    if DOTS in members:
        template, over, start, end = pattern(reader, members, at)
        links.append(over_ranges(reader, "forall", link(template), [over], None, at))
        del members[start:end]
    return reader.all_of([*links, *map(link, members)], at)


def _both_signs(reader: Reader, side: Node) -> list[Term]:
    """The side, and if it holds a `\\pm`, the side with the lower sign too."""
    before = reader.double_signs
    terms = [reader.term(side)]
    if reader.double_signs > before:
        reader.lower_sign = True
        terms.append(reader.term(side))
        reader.lower_sign, reader.double_signs = False, before
    return terms


def _signed_link(reader: Reader, left: list[Term], right: list[Term], at: Token) -> Term:
    """With `\\pm` on both sides it holds for each sign, and with `\\pm` on one side for some sign."""
    upper = compared(reader, left[0], right[0], at)
    if len(left) == len(right) == 1:
        return upper
    if len(left) != len(right) and at.text not in ("=", "~="):
        raise Fault(_EACH_OR_ONE, at, "write `and` or `or`")
    lower = compared(reader, left[-1], right[-1], at)
    if len(left) == len(right):
        return reader.all_of([upper, lower], at)
    (plain,), (signed, other) = sorted((left, right), key=len)
    if signed.op == "add" and all(part.op == "num" and "." in part.digits for part in signed.args):
        raise Fault("`\\pm` has two readings here: two values, and a margin", at, "write `\\approx`, or bounds")
    if plain.op not in _SOLVED_FOR and plain.free and plain.free == signed.free and other is not -signed:
        raise Fault(_EACH_OR_ONE, at, "put `\\pm` on both sides, or write `or`")
    return reader.build(at, "or", upper, lower)


def _special_link(reader: Reader, sides: list[Term], at: Token, side: Node) -> Term | None:
    """A link whose right side is no value."""
    left, group = sides[0], lone(side, "group")
    if at.text in BEYOND:
        raise Fault(f"a formula with `{at.text}` cannot be checked", at, "write `symcheck: skip` before it")
    if len(sides) > 1:
        return None
    if at.text == "is":
        said = side.parts[0] if side.kind == "not" else side
        if said.kind == "joint":
            raise Fault(f"cannot tell which of these are said to be {said.at.text[1:]}", at)
        if said.kind == "eigen":
            link = reader.build(at, said.value, left, reader.term(said.parts[-1]))
        else:
            link = with_property(reader, left, said.value, at)
        return reader.build(at, "not", link) if side.kind == "not" else link
    if at.text in LAW_SIGNS:
        return has_law(reader, left, law := law_of(side), parameters(reader, law, left), at)
    if at.text == "in" and (space := space_of(reader, side)):
        require_shape(reader, left, space.shape, at)
        return reader.all_of([reader.build(at, "is", left, data=name) for name in space.properties], at)
    if at.text == "=" and side.kind == "signed" and side.at.text == "+-":
        return reader.build(at, "eq_up_to_sign", left, reader.term(side.parts[0]))
    if at.text == "=" and group and group.at.font == "cases":
        return _cases(reader, left, group.parts[0], at)
    if at.text == "in" and side.at.font == "bb":
        raise Fault(f"cannot read the set `{spelling(side)}`", side.at, "write a bound, such as `x > 0`")
    if at.text in ("in", "not in") and group and group.parts[0].kind in ("list", "span"):
        link = _in_set(reader, left, group, at)
        return link if at.text == "in" else reader.build(at, "not", link)
    return None


def _in_set(reader: Reader, left: Term, group: Node, at: Token) -> Term:
    """An interval, or a few values in braces."""
    values = group.parts[0].parts
    if any(sign.text not in ("", ",", ".,") for sign in group.parts[0].signs):
        raise unreadable(group.parts[0])
    if group.at.text == "\\{":
        return reader.build(at, "or", *(reader.build(at, "eq", left, reader.term(value)) for value in values))
    if len(values) != 2 or group.at.text not in ("(", "["):
        raise Fault("an interval has two ends", group.at)
    low, high = ("le" if bracket.text in "[]" else "lt" for bracket in group.signs)
    bounds = [] if spelling(values[0]) == "-\\infty" else [reader.build(at, low, reader.term(values[0]), left)]
    bounds += (
        [] if spelling(values[1]).lstrip("+") == "\\infty" else [reader.build(at, high, left, reader.term(values[1]))]
    )
    return reader.all_of(bounds or [reader.build(at, "le", left, left)], at)


def _dotted_chain(reader: Reader, sides: list[Term], right: Term, links: list[Term], at: Token) -> Term:
    """`a_1 >= a_2 >= ... >= a_n` says that each is at least the next. This takes the place of the links before."""
    template, (index, first, last), start, _ = pattern(reader, [*sides, DOTS, right], at)
    link = compared(reader, template, reader.substituted(template, {index: integer(Size.of(index) + 1)}, at), at)
    if any(earlier.op != link.op for earlier in links[start:]):
        raise Fault("cannot tell which relation these dots repeat", at)
    del links[start:]
    return reader.build(at, "forall", link, first, integer((last.size or ONE) - 1), data=(index,))


def _cases(reader: Reader, left: Term, table: Node, at: Token) -> Term:
    conditions, links = list[Term](), []
    for row in split(table, "\\row"):
        if cells := [part for part in (row.parts if row.kind == "list" else [row]) if spelling(part).strip(".")]:
            if stray := [sign for sign in row.signs if sign.text in (":", "|", "\\st") and row.kind == "list"]:
                raise unexpected(stray[0])
            value, *rest = map(_without_full_stop, cells)
            if not rest:
                raise Fault("each case needs its condition", row.at)
            is_rest = [spelling(part) for part in rest] == ["otherwise"]
            given = [reader.build(at, "not", earlier) for earlier in conditions] if is_rest else map(reader.term, rest)
            conditions.append(reader.all_of(list(given), at))
            links.append(
                _step(reader, row.at, "implies", conditions[-1], reader.build(at, "eq", left, reader.term(value)))
            )
    if not links:
        raise Fault("there is no case here", at)
    return reader.all_of(links, at)


def _without_full_stop(node: Node) -> Node:
    if node.kind not in ("run", "chain", "sum", "signed"):
        return node
    last = () if node.parts[-1].at.text == "." and node.kind == "run" else (_without_full_stop(node.parts[-1]),)
    return node._replace(parts=node.parts[:-1] + last) if node.parts[:-1] + last else node
