"""From the tree of a formula to an expression. What is not understood becomes an unknown, so the rest is still read."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from symcheck.referee import binders, functions, naming
from symcheck.referee.expressions import (
    OPTIMISED,
    Expr,
    Unsupported,
    letters,
    make,
    name,
    number,
    substituted,
)
from symcheck.referee.notation import Notation, letter_run
from symcheck.referee.opaque import NOTHING, opaque, outlined
from symcheck.referee.patterns import DOTS, filled, ranged, summed
from symcheck.syntax.tree import Node, items, leaf, names_in, spelling, split, tokens_of

_TIMES = ("\\cdot", "*", "×")
_NORMS = {"": "norm", "2": "norm2", "F": "frobenius"}


@dataclass
class Reader:
    """Serves one side of a formula."""

    notation: Notation
    contrary: Collection[str] = ()  # the kinds of choice in which it takes the less likely reading
    choices: list[str] = field(default_factory=list)  # the kinds that it has met
    is_doubtful: bool = False  # some part could be read in yet other ways, so a counterexample shows nothing

    def takes(self, choice: str, is_likelier: bool) -> bool:
        """Whether to take one of two readings."""
        self.choices.append(kind := f"{choice} {is_likelier}")
        return is_likelier != (kind in self.contrary)

    def read(self, node: Node) -> Expr:
        try:
            if node.kind == "sum":
                return self.terms(node)
            if node.kind == "signed" and node.at.text in ("+", "-"):
                return _signed(node.at.text, self.read(node.parts[0]))
            if node.kind == "run":
                return self.product(node.parts)
            if node.kind == "chain" and len(node.parts) == 2:  # an event, such as `X = x`
                return make("call", name(node.signs[1].text), *map(self.read, node.parts), text=",")
        except Unsupported:
            pass
        return opaque(node)

    def product(self, run: Sequence[Node]) -> Expr:
        return Run(self, run).product()

    def terms(self, node: Node) -> Expr:
        if any(sign.text in ("+-", "-+") for sign in node.signs):
            raise Unsupported
        terms = [_signed(sign, self.read(part)) for sign, part in _signed_parts(node)]
        if DOTS in terms or make("neg", DOTS) in terms:
            return summed(terms) or opaque(node)
        joined = terms[:1]
        for term in terms[1:]:
            wider = _widened(joined[-1], term)
            is_waiting = NOTHING in _last_factor(joined[-1]).args
            if wider and (is_waiting or self.takes("terms", True)):
                joined[-1] = wider
            else:
                joined.append(term)
        return make("add", *joined)

    def arguments(self, inner: Node) -> tuple[str, list[Expr]]:
        """The separators, and what stands between them."""
        if inner.kind != "list":
            return "", [self.read(inner)]
        return "".join(sign.text[:1] for sign in inner.signs[1:]), [self.read(part) for part in inner.parts]

    def table(self, inner: Node) -> Expr:
        rows = [split(row, "\\cell", ",") for row in split(inner, "\\row", ";")]
        rows = [[cell for cell in row if spelling(cell) not in ("-", "--")] for row in rows if not _is_ruled(row)]
        cells = [
            [self.read(cell) if spelling(cell) else number(0) for cell in row]
            for row in rows
            if row[1:] or any(map(spelling, row))
        ]
        if any(DOTS in row for row in cells):
            return filled(cells) or opaque(inner)
        if not cells:
            return opaque(inner)
        return make("block", *(cell for row in cells for cell in row), text=",".join(str(len(row)) for row in cells))

    def subscripts(self, inner: Node) -> list[Expr] | None:
        """The indices that a subscript may be. It gives None for a label."""
        tokens = list(tokens_of(inner))
        named = [token for token in tokens if token.kind == "name"]
        if any(token.kind not in ("name", "number") and token.text not in "+-,'" for token in tokens):
            return None
        if any(token.font not in ("", "greek") or (len(token.text) > 1 and token.text != "ell") for token in named):
            return None
        if not tokens or (len(named) > 2 and not {token.text for token in named} <= self.notation.indices):
            return None
        if inner.kind == "list":
            return [self.read(part) for part in inner.parts]
        if inner.kind != "run":
            return [self.read(inner)]
        found: list[Expr] = []
        for token in tokens:
            if token.text == "'" and found:
                found[-1] = name(found[-1].text + "prime")
            elif token.kind == "number":
                found += [Expr("number", digits) for digits in (token.text if len(token.text) == 2 else [token.text])]
            else:
                found.append(name(token.text))
        return found

    def size(self, node: Node) -> Expr:
        """In a size, a prime is never a transpose."""
        if node.kind == "run" and [item.at.text for item in node.parts[1:]] == ["'"]:
            return name(node.at.text + "prime")
        return self.read(node)


def _signed(sign: str, expr: Expr) -> Expr:
    return make("neg", expr) if sign == "-" else expr


def _signed_parts(total: Node) -> list[tuple[str, Node]]:
    """The terms of a sum. A minus that follows a summation sign or a derivative belongs to its operand."""
    parts: list[tuple[str, Node]] = []
    for sign, part in zip(total.signs, total.parts, strict=True):
        if parts and sign.text == "-" and part.kind == "run" and binders.lacks_operand(items(before := parts[-1][1])):
            parts[-1] = parts[-1][0], before._replace(parts=(*before.parts, leaf(sign), *part.parts))
        else:
            parts.append((sign.text, part))
    return parts


def _is_ruled(row: Sequence[Node]) -> bool:
    """Whether it holds only the strokes that show which way the columns run."""
    return {spelling(cell) for cell in row} - {""} in ({"|"}, {"|", "..."})


def _last_factor(term: Expr) -> Expr:
    return _last_factor(term.args[-1]) if term.op in ("mul", "neg") else term


def _widened(before: Expr, term: Expr) -> Expr | None:
    """With the term taken into the sum or optimum before it, if it has the variable of that."""
    last = _last_factor(before)
    if last.op in ("sum", "over"):
        position, variables = 0, letters(last.args[0]) - letters(last)
    elif last.op == "call" and last.text == OPTIMISED:
        position, variables = 2, letters(term if last.args[0].text.startswith("arg") else last.args[1]) or letters(term)
    else:
        return None
    args = list(last.args)
    if variables.isdisjoint(letters(term)) and args[position] != NOTHING:
        return None
    args[position] = term if args[position] == NOTHING else make("add", args[position], term)
    return substituted(before, {last: last.with_args(args)})


class Run:
    """The items of one product, read from left to right."""

    def __init__(self, reader: Reader, run: Sequence[Node]) -> None:
        self.reader, self.notation, self.items, self.position = reader, reader.notation, run, 0

    def peek(self) -> Node | None:
        return self.items[self.position] if self.position < len(self.items) else None

    def sees(self, kind: str, *texts: str) -> bool:
        item = self.peek()
        return item is not None and item.kind == kind and item.at.text in texts

    def take(self) -> Node:
        if (item := self.peek()) is None:
            raise Unsupported
        self.position += 1
        return item

    def script(self, mark: str) -> Node | None:
        return self.take().parts[0] if self.sees("script", mark) else None

    def product(self) -> Expr:
        factors = [self.factor()]
        while item := self.peek():
            self.reader.is_doubtful |= item.at.gap > 2  # so wide a space may end the product
            if self.sees("sign", *_TIMES):
                is_dot = self.take().at.text == "\\cdot"
                following = self.factor()
                factors += [Expr("cdot"), following] if is_dot else [following]
            elif self.sees("sign", "/"):
                self.take()
                factors = [make("div", make("mul", *factors), self.operand())]
            elif self.sees("sign", "⊗", "⊙"):
                function = "kron" if self.take().at.text == "⊗" else "hadamard"
                self.reader.is_doubtful |= len(factors) > 1 or function == "hadamard"
                return make("apply", make("mul", *factors), self.product(), text=function)
            else:
                # After a number, another may be the next entry of a row, and a word may be a unit.
                is_apart = item.kind == "number" or len(letter_run(self.items, self.position)) > 3
                self.reader.is_doubtful |= is_apart and self.items[self.position - 1].kind == "number"
                factors.append(self.factor())
        if DOTS in factors and len(factors) > 1:
            if pattern := ranged("prod", [factor for factor in factors if factor.op != "cdot"]):
                return pattern
            raise Unsupported
        return make("mul", *factors)

    def operand(self) -> Expr:
        """What a function without brackets, or a slash, takes: the factors up to a sign or the next operator."""
        factors = [self.factor()]
        is_closed = self.items[self.position - 1].kind == "group" and factors[0].op != "call"
        while (item := self.peek()) and item.kind != "sign":
            is_apart = item.at.gap > 0 or item.kind == "group" or functions.function_ahead(self) is not None
            if self.reader.takes("operand", is_closed or is_apart):
                break
            factors.append(self.factor())
        return make("mul", *factors)

    def factor(self) -> Expr:
        if self.peek() and (ahead := functions.function_ahead(self)):
            self.position += ahead[1]
            return functions.function(self, ahead[0])
        item = self.take()
        text = item.at.text
        if text == "\\nabla" or (text == "\\partial" and self.sees("script", "_")):
            return binders.gradient(self)
        is_increment = text in ("d", "Delta", "\\partial") and item.at.font != "bold" and self.is_operand_ahead()
        if is_increment and (text == "\\partial" or self.reader.takes("increment", True)):  # or else it is a factor
            operand = self.factor()
            self.reader.is_doubtful |= text != "d" and operand.op != "name"
            return make("call", name(text), operand)
        if item.kind == "name":
            self.reader.is_doubtful |= text == "delta" and self.sees("group", "(", "[")  # perhaps a variation
            return self.raised(naming.named(self, item))
        if item.kind == "number":
            size = self.script("_") if text in ("0", "1") else None
            return self.raised(
                naming.filler(self, "ones" if text == "1" else "zeros", size) if size else Expr("number", text)
            )
        if item.kind == "group":
            return self.raised(self.group(item))
        if item.kind == "fraction":
            return binders.derivative(self, item) or self.raised(make("div", *map(self.reader.read, item.parts)))
        if item.kind == "root" and item.parts[0].kind == "empty":
            return self.raised(make("apply", self.reader.read(item.parts[1]), text="sqrt"))
        if text in ("\\sum", "\\prod"):
            return binders.summation(self, text[1:])
        if text in binders.INTEGRALS:
            return binders.integral(self)
        if text in ("\\Pr", "\\binom") and self.sees("group", "(", "["):
            return self.raised(self.call(name(text[1:]), self.take()))
        if text == "..." and item.kind == "sign":
            return DOTS
        if text in ("+", "-") and item.kind == "sign":
            return _signed(text, self.factor())
        raise Unsupported

    def is_operand_ahead(self) -> bool:
        item, word = self.peek(), letter_run(self.items, self.position - 1)
        is_in_word = len(word) > 1 and self.notation.is_word(word)
        return bool(item and item.kind in ("name", "group") and not is_in_word and not functions.function_ahead(self))

    def call(self, head: Expr, group: Node) -> Expr:
        marks, arguments = self.reader.arguments(group.parts[0])
        return make("call", head, *arguments, text=marks)

    def raised(self, base: Expr) -> Expr:
        while (item := self.peek()) and (item.kind == "script" or item.at.text in ("'", "!")):
            self.take()
            if item.at.text == "!":
                base = make("call", name("factorial"), base)
            elif item.at.text == "_" and "×" in item.value:  # a reminder of the shape
                continue
            elif item.at.text == "_":
                base = self.entry(base, item)
            elif item.at.text == "'" and self.notation.primes_are_names and base.op != "name":
                self.reader.is_doubtful = True  # it may yet be a transpose
                base = make("call", name("prime"), base)
            elif item.at.text == "'" or item.value in self.notation.transposes:
                base = make("transpose", base)
            elif item.value in ("-T", "-\\top", "-t"):
                base = make("transpose", make("pow", base, number(-1)))
            elif base == name("e") and item.value not in naming.MARKS:
                base = make("apply", self.reader.read(item.parts[0]), text="exp")
            elif mark := naming.mark(self, item.value):
                base = make("call", name(mark), base)
            elif mark := naming.mark(self, item.value.removesuffix("T").removesuffix("\\top")):
                base = make("transpose", make("call", name(mark), base))
            elif item.value == "t" and not self.notation.marks_transposes:
                self.reader.is_doubtful = True
                base = make("transpose", base)
            else:
                self.reader.is_doubtful |= any(token.font in ("upright", "text") for token in names_in(item))  # a label
                base = make("pow", base, self.reader.read(item.parts[0]))
        return base

    def entry(self, whole: Expr, script: Node) -> Expr:
        indices = self.reader.subscripts(script.parts[0])
        if indices and len(indices) < 3 and all(index.text in self.notation.indices for index in indices):
            return make("entry", whole, *indices)
        return make("call", name("part"), whole, *(indices or [opaque(script)]), text=",,")

    def group(self, item: Node) -> Expr:
        inner, opening = item.parts[0], item.at.text
        if opening == "\\begin":
            return opaque(item) if item.at.font == "cases" else self.reader.table(inner)
        if opening == "<||":
            subscript = self.script("_")
            kind, body = spelling(subscript), self.reader.read(inner)
            return (
                make("apply", body, text=_NORMS[kind]) if kind in _NORMS else make("call", name(f"norm_{kind}"), body)
            )
        if opening == "<|":
            return make("bars", self.reader.read(inner))
        if opening == "\\langle":
            marks, arguments = self.reader.arguments(inner)
            below = self.script("_")
            if marks == "," and spelling(below) in ("", "F", "2"):
                return make("dot", *arguments)
            return make("call", name(f"E_{outlined(below) if below else '<>'}"), *arguments, text=marks)
        if inner.kind == "list" and opening != "\\{" and {sign.text for sign in inner.signs[1:]} in ({","}, {";"}):
            table = self.reader.table(inner)  # of which a row may stand for a column
            return table if self.reader.takes("row", True) else make("transpose", table, text="derived")
        if inner.kind in ("list", "chain") or item.signs[-1].text != {"(": ")", "[": "]"}.get(opening, "\\}"):
            return opaque(item)
        return self.reader.read(inner)
