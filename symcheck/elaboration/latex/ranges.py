"""Ranges and conditions as authors write them, and the indices that they bind."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import bind_typed, over_ranges
from symcheck.elaboration.latex.scripts import name_token, run_of
from symcheck.elaboration.latex.variables import in_place_or_declared, new_in_subspace, typed_in_place
from symcheck.elaboration.reader import Range, Reader, unreadable
from symcheck.elaboration.spaces import real_space
from symcheck.syntax.latex.commands import EXISTENTIALS, INDEX_LETTERS, ORDERS, QUALIFIERS, QUANTIFIERS
from symcheck.syntax.parser import unexpected
from symcheck.syntax.tree import BLANK, Node, items, joined, leaf, lone, named_in, names_in, spelling, split, stretch
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, integer, var

Clause = tuple[str, Node]  # one range or condition, with the sign or word before it
INTEGER_LETTERS = (*INDEX_LETTERS, "m", "n")
_POSITIVE_INTEGERS = re.compile(r"=1(\.,2(\.,3)?)?\.,\.\.|inN|in[NZ](\^\+|_>0|_\+\+)|inN(\^\*|_\+)")
_CONSTANTS = ("I", "pi", "\\ones", "\\zeros")


def clauses_of(node: Node, word: str = ",") -> list[Clause]:
    """Each item of a list. Names that share a relation each get it: `x, y > 0` is `x > 0, y > 0`."""
    done: list[Clause] = []
    for sign, part in _flattened(node, word):
        sign = "," if sign == "and" and done and is_name(done[-1][1]) else sign
        last, comma = done[-1][1] if done and sign == "," else None, part.at.respelt("sign", ",")
        is_relation = part.kind == "chain" and (len(part.parts) == 2 or _is_type(part))
        if last and last.kind == "chain" and last.signs[-1].text == "\\perp" and part.kind == "run":
            sign, _ = done.pop()  # `v \perp u_1, ..., u_k`
            part = last._replace(parts=(*last.parts[:-1], joined("list", [*split(last.parts[-1], ","), part], comma)))
        elif last and _opens_with_bound(last) and part.kind == "run":  # `0 < a, b`
            part = last._replace(parts=(last.parts[0], part))
        elif last and is_relation and len(part.parts) == 2 and _closes_list(last, part):
            members = [part.parts[0]]
            while done and done[-1][1].kind == "run":
                sign, member = done.pop()
                members.insert(0, member)
            part = part._replace(parts=(joined("list", members, comma), part.parts[1]))
        elif last and is_relation and is_name(part.parts[0]):
            part = _shared(done, part)
        done.append((sign, part))
    return done


def _closes_list(last: Node, relation: Node) -> bool:
    """`x_1, ..., x_n > 0` has a list for its left side. So has `x, y \\indep z`, which speaks of the pair."""
    return spelling(last) == "..." or (last.kind == "run" and relation.signs[1].text == "\\indep")


def _is_type(chain: Node) -> bool:
    return all(sign.text in ("in", "is") for sign in chain.signs[1:])


def _shared(done: list[Clause], relation: Node) -> Node:
    """Give the relation to the names just before it. Returns it with any bound that opens their list."""
    whole = relation
    for place, (sign, earlier) in reversed(list(enumerate(done))):
        if not _shares(earlier, relation):
            break
        parts, signs = (earlier.parts, earlier.signs) if earlier.kind == "chain" else ((earlier,), (BLANK,))
        done[place] = sign, Node("chain", earlier.at, (*parts, *relation.parts[1:]), (*signs, *relation.signs[1:]))
        if earlier.kind == "chain":
            whole = Node("chain", relation.at, (parts[0], *relation.parts), (*signs, relation.signs[1]))
        if sign != "," or earlier.kind == "chain":
            break
    return whole


def _flattened(node: Node, word: str) -> Iterator[Clause]:
    if node.kind not in ("list", "and"):
        yield from [(word, node)] if node.kind != "empty" else []
        return
    for sign, part in zip(node.signs, node.parts, strict=True):
        word = sign.text if sign is not BLANK and not (word in QUALIFIERS and sign.text not in QUALIFIERS) else word
        yield from _flattened(part, word)
        word = word if part.kind == "empty" else ""


def is_name(node: Node) -> bool:
    """With any subscript and primes."""
    return node.at.kind == "name" and node.kind == "run" and all(item.at.text in "_'" for item in node.parts[1:])


def _opens_with_bound(node: Node) -> bool:
    """Whether this is a number, an order and a name, as the `0 < a` of `0 < a, b < 1` is."""
    is_pair = node.kind == "chain" and len(node.parts) == 2 and node.signs[1].text in ORDERS
    return is_pair and not names_in(node.parts[0]) and is_name(node.parts[1])


def _shares(earlier: Node, relation: Node) -> bool:
    """Whether the relation of a later name holds for this one too."""
    sign, subject = relation.signs[1].text, earlier.parts[-1] if _opens_with_bound(earlier) else earlier
    if not is_name(subject) or spelling(subject) in (spelling(relation.parts[0]), *named_in(relation.parts[1])):
        return False
    return sign[0] == earlier.signs[1].text[0] if subject is not earlier else sign != "\\perp"


def _counted_from_one(part: Node) -> Token | None:
    """The `k` of `k = 1, 2, \\dots` or `k \\in \\mathbb{N}`."""
    name = name_token(part.parts[0]) if part.kind == "chain" and len(part.parts) == 2 else None
    return name if name and _POSITIVE_INTEGERS.fullmatch(part.signs[1].text + spelling(part.parts[1])) else None


class Index(NamedTuple):
    at: Token
    symbol: Symbol
    first: Size | None  # None where it is not written
    last: Size | None


class Binding:
    """Reads `i, j = 1, ..., n`, `1 <= i < j <= n`, `j != i` and the like, and binds the indices in them.

    Under a sum, the first name is bound even if it is declared, and `last` is what stands above the sum.
    """

    def __init__(
        self, reader: Reader, clauses: Sequence[Clause], summing: bool = False, last: Size | None = None
    ) -> None:
        self.reader, self.summing, self.last = reader, summing, last
        self.indices: list[Index] = []
        self.conditions: list[Term] = []
        self.variables: list[tuple[Token, Term]] = []  # "for all x", where x is no index
        self.descends = False  # a range is written from its end to its start
        self.has_premise = any(word == "\\if" for word, _ in clauses)
        self.word = next((word for word, _ in clauses if word in QUANTIFIERS), "")
        ranged = {part.at.text for _, part in clauses if self.span(part)}

        def rank(part: Node) -> int:
            """Ranges come first, each after any whose index is in its ends. Then come bare names, and conditions."""
            if span := self.span(part):
                return 0 if ranged.isdisjoint(named_in(span)) else 1
            return 2 if part.kind == "run" or (part.kind == "chain" and _is_type(part)) else 3

        if stray := [part.parts[0] for _, part in clauses if lone(part, "unreadable")]:
            raise unreadable(stray[0])
        quantifies, marked = False, list[tuple[Node, bool]]()
        for word, part in clauses:
            is_word = word in (*QUALIFIERS, "\\st", ":")
            quantifies = word in (*QUANTIFIERS, "\\for") if is_word else quantifies or not marked
            marked.append((part, quantifies and not summing))
        for part, quantifies in sorted(marked, key=lambda pair: rank(pair[0])):
            self.read(part, quantifies)

    def span(self, part: Node) -> Node | None:
        """What follows `i =` or `i \\in`, if that is a range of integers."""
        if part.kind != "chain" or len(part.parts) != 2 or not (name := name_token(part.parts[0])):
            return None
        sign, side, group = part.signs[1].text, part.parts[1], lone(part.parts[1], "group")
        if sign == "in" and group and group.at.text == "[" and group.parts[0].kind != "list":  # `i \in [n]`
            one = run_of(leaf(part.at.respelt("number", "1")))
            return joined("span", [one, *group.parts], part.at.respelt("sign", ".."))
        side = group.parts[0] if sign == "in" and group and group.at.text == "\\{" else side
        is_integer = self.summing or self.is_free(name) or any(each.text == ".." for each in side.signs)
        return side if side.kind == "span" and is_integer and sign in ("=", "in") else None

    def ends(self, span: Node) -> tuple[Size, Size]:
        values = [self.reader.integer(part) for part in span.parts if part.kind != "empty"]
        listed = values[:-1] if any(sign.text == ".." for sign in span.signs) else values
        descends = values[-1].constant is not None and values[0].value(lambda _: 10**9) > values[-1].constant
        step, self.descends = -1 if descends else 1, self.descends or descends
        if any(later - earlier is not Size.of(step) for earlier, later in zip(listed, listed[1:], strict=False)):
            raise Fault("a range goes in steps of 1", span.at, "write the general value, as in `2i - 1`")
        return (values[0], values[-1]) if step > 0 else (values[-1], values[0])

    def is_free(self, name: Token | None) -> bool:
        """Whether this is a name that is free to be bound: a new one, or that of a declared index."""
        if name is None or name.text in self.reader.local:
            return False
        declared = self.reader.scope.variable(name.text)
        return declared.kind == "index" if declared else not isinstance(self.reader.scope.names.get(name.text), Term)

    def is_new(self, name: Token | None) -> bool:
        return name is not None and name.text not in _CONSTANTS and not self.reader.is_declared(name.text)

    def binds(self, name: Token) -> bool:
        return any(name.text == other.text for other in self.names)

    @property
    def names(self) -> list[Token]:
        return [index.at for index in self.indices] + [name for name, _ in self.variables]

    def bind(self, name: Token, first: Size | None = None, last: Size | None = None) -> None:
        self.indices.append(Index(name, self.reader.bind(name.text, name), first, last))
        self.reader.spans[self.indices[-1].symbol] = first, last

    def read(self, part: Node, quantifies: bool) -> None:
        if quantifies and (name := _counted_from_one(part)) and self.counts_on(name):
            return
        if span := self.span(part):
            self.bind(name_token(part.parts[0]) or part.at, *self.ends(span))
        elif quantifies and (variable := self.declared_by(part)):
            self.variables.append((part.at.respelt("name", variable.name), var(variable)))
        elif part.kind == "chain":
            self.relation(part, quantifies)
        elif names := [name] if (name := name_token(part)) else names_in(part) if self.summing else []:
            if not name and len(names) != len(items(part)):
                raise unexpected(part.at)
            for name in names:
                if self.summing or self.is_free(name):
                    self.bind(name, None, self.last)
                elif name.text not in self.reader.local:
                    self.variables.append((name, self.reader.term(part)))
        elif is_name(part):
            self.variables.append((part.at, self.reader.term(part)))
        else:
            self.conditions.append(self.reader.term(part))

    def counts_on(self, name: Token) -> bool:
        """A name that runs through all positive integers is a dimension, of which the whole claim speaks."""
        declared = self.reader.scope.variable(name.text)
        if self.word in EXISTENTIALS or not (self.is_new(name) or (declared and declared.kind == "dimension")):
            return False
        symbol = declared or self.reader.bind(name.text, name, Symbol(name.text, kind="dimension"))
        self.variables.append((name, var(symbol)))
        return True

    def declared_by(self, part: Node) -> Symbol | None:
        """Bind a variable that has its type in place. Unless a quantifier says so, it must be a new name."""
        reader, is_existential = self.reader, self.word in EXISTENTIALS
        like = typed_in_place(reader, part, needs_space=not is_existential)
        if not like and self.word and (like := new_in_subspace(reader, part)):
            variable = bind_typed(reader, like, part.at)
            self.conditions.append(reader.term(part))
            return variable
        if not like or any(like.name == name.text for name, _ in self.variables):
            return None
        if declared := reader.scope.variable(like.name):
            if not self.word or (not is_existential and not like.properties and like.shape == declared.shape):
                return None
            if like.shape == declared.shape and in_place_or_declared(reader, like, part.at) is not like:
                return None
        elif reader.is_declared(like.name) and not self.word:
            return None
        return bind_typed(reader, like, part.at)

    def relation(self, part: Node, quantifies: bool) -> None:
        reader, signs = self.reader, [sign.text for sign in part.signs[1:]]
        names = [name_token(side) for side in part.parts]
        leads = self.summing and not self.conditions and (not self.indices or _opens_with_bound(stretch(part, 0, 2)))
        can_bind = [name if self.is_free(name) or leads else None for name in names]
        subject, group = names[1] if len(names) > 2 else names[0], lone(part.parts[1], "group")
        space = real_space(reader, part.parts[1]) if signs == ["in"] else None
        is_bounded = (len(names) == 3 and not any(map(names_in, part.parts[::2]))) or (signs == ["in"] and group)
        has_sign = self.word and signs[0] in ORDERS and not any(map(names_in, part.parts[1:]))
        is_real = space or ((is_bounded or has_sign) and subject and subject.text.rstrip("'") not in INTEGER_LETTERS)
        if subject and is_real and not self.summing and self.is_new(subject):  # it is declared in place
            reader.bind(subject.text, subject, Symbol(subject.text, space or (ONE, ONE)))
            can_bind, quantifies = [None] * len(names), True
        if signs == ["="] and self.summing and names[0]:
            self.bind(names[0], reader.integer(part.parts[1]), self.last)
        elif signs == ["in"] and can_bind[0] and not space:
            ends = split(group.parts[0], ",") if group and [each.text for each in group.signs] == ["[", "]"] else []
            if len(ends) != 2:
                hint = 'write a range, as in `i = 1, \\dots, n`; or, before a subspace, "for all" or "for some"'
                raise Fault(f"an index cannot run over the set `{spelling(part.parts[1])}`", part.parts[1].at, hint)
            self.bind(can_bind[0], *map(reader.integer, ends))
        elif len(names) > 2 and set(signs) <= {"<", "<="} and all(can_bind[1:-1]):
            low, high = reader.integer(part.parts[0]), reader.integer(part.parts[-1])
            for name, sign in zip(filter(None, names[1:-1]), signs, strict=False):
                self.bind(name, low + 1 if sign == "<" else low, high - 1 if signs[-1] == "<" else high)
                low = Size.of(self.indices[-1].symbol)
        elif len(names) == 2 and can_bind[0] and (leads or self.is_new(names[0])):
            self.compared_index(part, can_bind[0], names[1], leads)
        else:
            for name in filter(None, names):
                if self.is_new(name):
                    self.bind(name)
            condition = reader.term(part)
            self.conditions += [] if space else [condition]
            if quantifies and self.word in EXISTENTIALS and "=" in signs and subject and not self.binds(subject):
                raise Fault(f"cannot tell whether `{subject.text}` is chosen here", subject, 'write "such that"')
            if (quantifies or space) and subject and not reader.is_integer(subject.text) and not self.binds(subject):
                self.variables.append((subject, reader.term(part.parts[names.index(subject)])))

    def compared_index(self, part: Node, name: Token, other: Token | None, leads: bool) -> None:
        """`j != i`, `i < j` or `j > k`. The right side is bound too if it is a new name."""
        sign = part.signs[1].text
        if other and self.is_new(other):
            self.bind(other, None, self.last)
        elif leads and self.is_free(other) and self.is_free(name) and not self.is_new(name):
            message = f"this sum has two readings: over `{name.text}`, and over both indices"
            raise Fault(message, name, "write the ranges, as in `\\sum_{j=1, j \\ne i}^n`")
        bound = self.reader.term(part.parts[1]).size if sign in ORDERS else None
        if bound is None:
            self.bind(name, None, self.last)
            self.conditions.append(self.reader.term(part))
        elif sign.startswith(">"):
            self.bind(name, bound + 1 if sign == ">" else bound, self.last)
        else:
            self.bind(name, None, bound - 1 if sign == "<" else bound)

    def ranges(self, body: Term) -> list[Range]:
        """The ends that are not written come from what the indices pick in the body."""
        ranges = []
        for at, symbol, first, last in self.indices:
            if first is None or last is None:
                declared = self.reader.scope.variable(at.text)
                found = self.reader.scope.extents(body, symbol)
                if not found and declared and declared.bounds:
                    found = {declared.bounds}
                firsts, lasts = {first or low for low, _ in found}, {last or high for _, high in found}
                if len(firsts) > 1 or len(lasts) > 1:
                    both = " and ".join(sorted(f"{low}..{high}" for low, high in found))
                    raise Fault(f"the range of `{at.text}` has two readings: {both}", at, "write the range")
                low, high = (firsts.pop(), lasts.pop()) if found else (first or ONE, last)
                for start, end in self.reader.scope.extents(body, symbol, shifted=True):  # `x_{i+1}` must exist too
                    low = start if ((start - low).constant or 0) > 0 else low
                    high = end if high and ((high - end).constant or 0) > 0 else high
                first, last = first or low, last or high
            if last is None:
                hint = f"write it, as in `{at.text} = 1, \\dots, n`, or declare `let {at.text} : scalar`"
                raise Fault(f"nothing here tells the range of `{at.text}`", at, hint)
            ranges.append(Range(symbol, integer(first), integer(last)))
        return ranges

    def condition(self, at: Token) -> Term | None:
        return self.reader.all_of(self.conditions, at) if self.conditions else None

    def over(self, op: str, body: Term, at: Token) -> Term:
        return over_ranges(self.reader, op, body, self.ranges(body), self.condition(at), at)
