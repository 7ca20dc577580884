"""From the tree of a formula to an expression. What is not understood becomes an unknown, so the rest is still read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symcheck.referee import binders
from symcheck.referee.expressions import (
    MOMENTS,
    Expr,
    Unsupported,
    letters,
    make,
    name,
    number,
    spelt,
)
from symcheck.referee.notation import Notation, letter_run, name_of
from symcheck.referee.opaque import opaque, outlined
from symcheck.referee.patterns import DOTS, filled, ranged
from symcheck.syntax.tree import Node, items, lone, names_in, spelling, split, tokens_of
from symcheck.syntax.words import LATEX_FUNCTIONS

PLAIN_TYPE = "_plain"
_SCALAR_FUNCTIONS = ("log", "exp", "sin", "cos", "tan", "sqrt", "abs")
_KNOWN = {*_SCALAR_FUNCTIONS, *MOMENTS, "tr", "det", "rank", "diag", "vec"}
_OPTIMA = ("max", "min", "argmax", "argmin", "sup", "inf", "\\lim", "arg")
_TIMES = ("\\cdot", "*", "×")
_MARKS = {"*": "star", "+": "plus", "†": "dagger", "\\perp": "perp", "-": "minus"}
_NORMS = {"": "norm", "2": "norm2", "F": "frobenius"}


@dataclass
class Reader:
    """Serves one formula."""

    notation: Notation
    is_doubtful: bool = False  # some part could be read otherwise, so a counterexample shows nothing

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
        terms = [_signed(sign.text, self.read(part)) for sign, part in zip(node.signs, node.parts, strict=True)]
        if DOTS in terms or make("neg", DOTS) in terms:
            return ranged("sum", terms) or opaque(node)
        for before, after in zip(terms, terms[1:], strict=False):
            last = before.args[-1] if before.op in ("mul", "neg") else before
            self.is_doubtful |= last.op in ("sum", "over") and bool(
                letters(after) & (letters(last.args[0]) - letters(last))
            )
        return make("add", *terms)

    def arguments(self, inner: Node) -> tuple[str, list[Expr]]:
        """The separators, and what stands between them."""
        if inner.kind != "list":
            return "", [self.read(inner)]
        return "".join(sign.text[:1] for sign in inner.signs[1:]), [self.read(part) for part in inner.parts]

    def table(self, inner: Node) -> Expr:
        rows = [split(row, "\\cell", ",") for row in split(inner, "\\row", ";")]
        cells = [
            [self.read(cell) if spelling(cell) else number(0) for cell in row]
            for row in rows
            if spelling(row[0]) or row[1:]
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
        while (item := self.peek()) and item.kind != "sign" and not self.function_ahead():
            self.reader.is_doubtful = True
            if is_closed or item.at.gap or item.kind == "group":
                break
            factors.append(self.factor())
        return make("mul", *factors)

    def function_ahead(self) -> tuple[str, int] | None:
        """A known function, and the number of items that spell it."""
        item, word = self.items[self.position], letter_run(self.items, self.position)
        word = next(
            (
                start
                for start in ("tr", "Tr", "det", "log", "exp")
                if word[len(start) :].isupper() and word.startswith(start)
            ),
            word,
        )
        count = len(word) if len(word) > 1 and word in LATEX_FUNCTIONS else 1
        text = word if count > 1 else item.at.text
        function = LATEX_FUNCTIONS.get(text, text if text in _OPTIMA else "")
        after = self.items[self.position + count : self.position + count + 2]
        if text == "E" and item.at.font not in ("bb", "upright", "text"):
            is_bracketed = bool(after) and after[0].kind == "group" and after[0].at.text in ("(", "[", "\\{")
            if not is_bracketed or (after[0].at.text == "(" and not self.notation.is_function("E", False)):
                return None
        if item.at.font == "bb" and text == "V":
            function = "Var"
        if function == "cov":
            function = "Cov"
        return (function, count) if item.kind in ("name", "sign") and function and after else None

    def factor(self) -> Expr:
        if self.peek() and (ahead := self.function_ahead()):
            self.position += ahead[1]
            return self.function(ahead[0])
        item = self.take()
        text = item.at.text
        if text in ("d", "Delta", "\\partial") and item.at.font != "bold" and self.is_operand_ahead():
            self.reader.is_doubtful = True  # a differential or an increment, or else a factor
            return make("call", name(text), self.factor())
        if item.kind == "name":
            return self.raised(self.named(item))
        if item.kind == "number":
            size = self.script("_") if text in ("0", "1") else None
            return self.raised(self.filler("ones" if text == "1" else "zeros", size) if size else Expr("number", text))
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
        if text == "\\nabla":
            return binders.gradient(self)
        if text == "\\Pr" and self.sees("group", "(", "["):
            return self.call(name("Pr"), self.take())
        if text == "\\binom" and len(self.items) == self.position + 2:
            return make("call", name("binom"), self.factor(), self.factor(), text=",")
        if text == "..." and item.kind == "sign":
            return DOTS
        if text in ("+", "-") and item.kind == "sign":
            return _signed(text, self.factor())
        raise Unsupported

    def is_operand_ahead(self) -> bool:
        item, word = self.peek(), letter_run(self.items, self.position - 1)
        is_in_word = len(word) > 1 and self.notation.is_word(word)
        return bool(item and item.kind in ("name", "group") and not is_in_word and not self.function_ahead())

    def filler(self, op: str, size: Node | None) -> Expr:
        sizes = [item for item in items(size) if item.at.text != "×"] if size else []
        if size and len(items(size)) == 3 and len(sizes) == 2 or size and op == "zeros" and len(sizes) == 2:
            return make(op, *(self.reader.product([item]) for item in sizes))
        if size and (size.kind not in ("run", "sum") or any(token.text in "\\{([" for token in tokens_of(size))):
            raise Unsupported
        return make(op, self.reader.size(size)) if size else Expr(op)

    def named(self, item: Node) -> Expr:
        text, word = name_of(item.at), letter_run(self.items, self.position - 1)
        if len(word) > 1 and self.notation.is_word(word):
            text, self.position = word, self.position + len(word) - 1
        while item.at.font == "cal" and (after := self.peek()) and after.at.font == "cal" and not after.at.spaced:
            text += self.take().at.text
        if text == "e" and self.sees("script", "^") and self.items[self.position].value not in ("T", "\\top", "2"):
            return name("e")
        if item.at.text in ("\\ones", "\\zeros"):
            return self.filler(item.at.text[1:], self.script("_"))
        subscript = self.script("_")
        if subscript and "×" in spelling(subscript) and text not in ("I", "bbI"):
            subscript = None
        is_bracketed = self.sees("group", "(", "[")
        if text in ("I", "bbI") and not (is_bracketed and self.is_call(item, text, bool(subscript))):
            return self.filler("identity", subscript)
        indices = self.reader.subscripts(subscript) if subscript else []
        is_variance = self.notation.is_variance(text, bool(subscript))
        base, text = text, text if indices is not None or not subscript else f"{text}_{outlined(subscript)}"
        text, indices = self.marks(text, indices or [])
        if item.at.font in ("", "greek") and not subscript and not indices and self.notation.has_two_fonts(text):
            text += PLAIN_TYPE
        if is_variance and self.sees("script", "^"):
            squared = Expr("name", text + "2", tuple(indices))
            return squared if self.take().value == "2" else make("pow", squared, number(2))
        named = Expr("name", text, tuple(indices))
        start = self.position
        power = self.script("^")
        if self.sees("group", "(", "[") and self.is_call(item, base, bool(subscript)):
            if not power:
                return self.call(named, self.take())
            if self.notation.is_function(base, bool(subscript)) or base in ("chi", "h", "F"):
                return self.call(name(f"{spelt(named)}^{spelling(power)}"), self.take())
        self.position = start
        return named

    def marks(self, text: str, indices: list[Expr]) -> tuple[str, list[Expr]]:
        """Primes, stars and superscripts that belong to the name."""
        while item := self.peek():
            inner = item.parts[0] if item.kind == "script" and item.at.text == "^" else None
            group = lone(inner, "group") if inner else None
            if item.at.text == "'" and (self.notation.marks_transposes or self.is_primed_function(text)):
                text += "prime"
            elif inner and item.value in _MARKS:
                text += _MARKS[item.value]
            elif inner and item.value in self.notation.indices and item.value in ("i", "j"):
                indices = [name(item.value), *indices]
            elif group and group.at.text in ("(", "[") and (found := self.reader.subscripts(group.parts[0])):
                indices = [*found, *indices]
            elif inner and (group or _is_label(inner)):
                text += f"^{item.value}"
            else:
                break
            self.take()
        return text, indices

    def is_primed_function(self, text: str) -> bool:
        after = next((item for item in self.items[self.position :] if item.at.text != "'"), None)
        return bool(after and after.at.text == "(" and self.notation.is_function(text.replace("prime", ""), False))

    def is_call(self, item: Node, text: str, is_labelled: bool) -> bool:
        group = self.items[self.position]
        inner = group.parts[0]
        if inner.kind in ("list", "chain"):
            return group.at.text == "(" or item.at.font in ("upright", "text", "bb", "cal")
        if lone(inner, "group") and inner.at.text == "\\begin":
            return False
        if item.at.font in ("upright", "text", "cal", "bb") and (
            group.at.text == "[" or len(item.at.text) > 1 or item.at.font != "upright"
        ):
            return True
        if group.at.text != "(" or (inner.kind == "sum" and text in [token.text for token in names_in(inner)]):
            return False
        after = self.items[self.position + 1 : self.position + 2]
        if text in ("lambda", "sigma") and is_labelled and not after and any(t.text.isupper() for t in names_in(inner)):
            return True  # an eigenvalue or a singular value
        if item.at.font == "bold" and inner.kind == "sum" or any(part.value == "-1" for part in after):
            return False
        return text != "I" and self.notation.is_function(text, is_labelled)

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
                base = make(
                    "call", name("part"), base, *(self.reader.subscripts(item.parts[0]) or [opaque(item)]), text=",,"
                )
            elif item.at.text == "'" and self.notation.marks_transposes:
                base = make("call", name("prime"), base)
            elif item.at.text == "'" or item.value in ("T", "\\top"):
                base = make("transpose", base)
            elif item.value in ("-T", "-\\top"):
                base = make("transpose", make("pow", base, number(-1)))
            elif item.value in _MARKS or item.value == "H":
                base = make("call", name(_MARKS.get(item.value, "H")), base)
            elif base == name("e"):
                base = make("apply", self.reader.read(item.parts[0]), text="exp")
            elif item.value == "t" and not self.notation.marks_transposes:
                self.reader.is_doubtful = True
                base = make("transpose", base)
            else:
                base = make("pow", base, self.reader.read(item.parts[0]))
        return base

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
            if marks == "," and not self.sees("script", "_"):
                return make("dot", *arguments)
            return make("call", name("mean"), *arguments, text=marks)
        if inner.kind == "list" and opening != "\\{" and {sign.text for sign in inner.signs[1:]} in ({","}, {";"}):
            self.reader.is_doubtful = True  # a row, a column or a tuple
            return self.reader.table(inner)
        if inner.kind in ("list", "chain") or item.signs[-1].text != {"(": ")", "[": "]"}.get(opening, "\\}"):
            return opaque(item)
        return self.reader.read(inner)

    def function(self, function: str) -> Expr:
        subscript, power = self.script("_"), self.script("^")
        head = name(f"{function}_{outlined(subscript)}" if subscript else function)
        if function in _OPTIMA and (subscript or not self.sees("group", "(", "[", "\\{")):
            self.reader.is_doubtful = True  # the objective may go on in the next term
            return make("call", head, self.product())
        is_bracketed = self.sees("group", "(", "[", "\\{")
        is_round = self.sees("group", "(")
        marks, arguments = self.reader.arguments(self.take().parts[0]) if is_bracketed else ("", [self.operand()])
        if function == "Cov" and not marks:
            function = "Var"
        is_known = function in _KNOWN and not subscript and marks == ("," if function in ("Cov", "Corr") else "")

        def applied(*args: Expr) -> Expr:
            return make("apply", *args, text=function) if is_known else make("call", head, *args, text=marks)

        if is_round and not marks and self.sees("script", "^") and function in ("E", "tr", "log"):
            self.reader.is_doubtful = True
            if arguments[0].op == "add" or function == "tr":
                inner = self.raised(arguments[0])
                return applied(make("mul", inner, self.product()) if inner.op == "transpose" and self.peek() else inner)
        value = applied(*arguments)
        return self.raised(make("pow", value, self.reader.read(power)) if power else value)


def _is_label(script: Node) -> bool:
    """Whether a superscript is a word, as in `w^{new}`."""
    named = names_in(script)
    is_upright = any(token.font in ("upright", "text") and token.text not in ("T", *LATEX_FUNCTIONS) for token in named)
    return script.kind == "run" and all(part.kind == "name" for part in script.parts) and (is_upright or len(named) > 2)
