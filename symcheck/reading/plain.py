"""The operands of the claim language: names, calls, brackets, indices and powers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symcheck import limits
from symcheck.errors import InputError
from symcheck.reading.cursor import T
from symcheck.reading.grammar import Grammar
from symcheck.reading.scope import Function
from symcheck.reading.tokens import Fault, Token
from symcheck.terms.shapes import FUNCTIONS, OPTIMA, Data
from symcheck.terms.symbols import ONE, SCALAR, Kind, Shape, Size, Symbol
from symcheck.terms.term import Term, number, var
from symcheck.terms.text import KEYWORDS

ALIASES = {"trace": "tr", "Tr": "tr", "ln": "log", "arccos": "acos", "arctan": "atan"}
_SIZED = {"I": "identity", "ones": "ones", "zeros": "zeros"}
BUILT_IN = frozenset((*FUNCTIONS, *ALIASES, *OPTIMA, *_SIZED, "sum", "prod", "count", "data", "transpose", "indicator"))


class Plain(Grammar):
    def starts_factor(self) -> bool:
        token = self.next
        if token.kind != "name":
            return token.kind == "number" or self.sees("(", "[")
        if token.text == "because":
            return self.peek(1).kind != "string"
        if token.text == "by":
            return self.peek(1).kind != "name" or self.peek(1).text in KEYWORDS or self.knows("by")
        return token.text not in KEYWORDS or self.knows(token.text)

    def sees_attached(self, text: str) -> bool:
        return self.sees(text) and not self.next.spaced

    def factor(self) -> Term:
        is_numeral = self.next.kind == "number"
        term, raised = self.operand(), False
        while True:
            at = self.next
            if self.accept("'"):
                term, raised = self.build(at, "transpose", term), False
            elif self.accept("^"):
                term, raised = self.superscript(term, at, raised)
            elif self.sees_attached("[") and not (is_numeral and term.op == "num"):
                term, raised = self.build(at, "part", term, *self.bracketed("[", "]", self.selector)), False
            elif at.kind == "number" and term.op == "num":
                raise Fault("two numbers stand side by side", at, "put `,` between entries, or `*` between factors")
            else:
                return term

    def superscript(self, base: Term, at: Token, raised: bool) -> tuple[Term, bool]:
        """What `^` makes of the base, and whether that is a power."""
        if self.accept("+", "†"):
            return self.build(at, "pinv", base), False
        minus = self.accept("-")
        if self.next.kind == "name" and self.next.text.startswith("T") and not self.knows(self.next.text):
            self.put_back(*self.pieces(self.next, ["T", self.take().text[1:]]))
        if self.accept("T"):
            transpose = self.to_the_t(base, at)
            return self.build(at, "pow", transpose, number(-1)) if minus else transpose, False
        if raised and (base.shape == SCALAR or not minus):
            raise Fault("`a^b^c` has two readings: `(a^b)^c` and `a^(b^c)`", at, "add brackets")
        exponent = self.bracketed("{", "}", self.expression)[0] if self.sees("{") else self.operand()
        return self.power(base, self.build(minus, "neg", exponent) if minus else exponent, at), True

    def bracketed(self, opening: str, closing: str, read: Callable[[], T]) -> list[T]:
        self.expect(opening)
        with self.nested():
            items = self.separated(read) if opening != "{" else [read()]
        self.expect(closing)
        return items

    def selector(self) -> Term:
        at = self.next
        if self.accept(":"):
            return self.build(at, "all")
        first = self.expression()
        return self.build(at, "span", first, self.size()) if self.accept("..", ":") else first

    def operand(self) -> Term:
        at = self.next
        if at.kind == "number":
            return self.literal(self.take())
        if at.kind == "name" and (at.text not in KEYWORDS or self.knows(at.text)):
            return self.named(self.take())
        if self.sees("("):
            inner = self.bracketed("(", ")", self.statement)
            if len(inner) == 1:
                return inner[0]
            where = self.expect("in")
            with self.nested():
                return self.build(where, "in", self.expression(), *inner)
        if not self.accept("["):
            hint = "write `norm(x)`, `abs(a)` or `det(A)`" if self.sees("|", "‖") else ""
            raise self.unexpected("a value", "LaTeX is read in .tex and .md files only" if self.sees("\\") else hint)
        with self.nested():
            rows = self.separated(lambda: self.separated(self.expression), ";")
        self.expect("]")
        return self.block(rows, at)

    def named(self, at: Token) -> Term:
        name = at.text
        while self.sees_attached("'") and self.knows(name + "'"):
            name += self.take().text
        meaning = self.meaning(name, at)
        if isinstance(meaning, Term):
            return meaning
        if isinstance(meaning, Function):
            return self.call(name, meaning, self.bracketed("(", ")", self.expression), at)
        if name.endswith("_") and self.sees("(", "{"):
            if meaning is None:
                raise self.unknown(name + "i", at, f"{name}i : vector p for i in 1..n")
            (index, *more) = self.bracketed(self.next.text, ")" if self.sees("(") else "}", self.expression)
            if more:
                raise Fault("a family has one index", at)
            return self.member(name[:-1], index, at)
        if self.knows(name + "_") and self.sees_attached("["):
            self.take()
            with self.nested():
                index = self.expression()
            self.expect("]")
            return self.member(name, index, at)
        if name in BUILT_IN and (self.sees_attached("(") or (self.sees("(") and name != "I")):
            return self.built_in(ALIASES.get(name, name), at)
        if name == "E" and self.sees_attached("["):
            return self.build(at, "E", *self.bracketed("[", "]", self.expression))
        if name == "I" and not self.sizing:
            return self.builder.open_term("identity", at)
        if name == "pi":
            return self.build(at, "pi")
        return self.compound(at)

    def compound(self, at: Token) -> Term:
        """A name that is not declared as a whole: a member `x_i`, an entry `A_ij`, or a product `AB`."""
        name = at.text
        if len(name) > limits.NAME_LENGTH:
            raise Fault(f"this name passes the limit of {limits.NAME_LENGTH} characters", at)
        if (subscripted := self.subscripted(name)) is not None:
            base, words = subscripted
            indices = [self.within([at.respelt("number" if w.isdigit() else "name", w)], self.operand) for w in words]
            if self.knows(base + "_"):
                return self.member(base, indices[0], at)
            if not self.knows(base):
                return self.build(at, "identity", *indices)
            return self.build(at, "part", self.within([at.respelt("name", base)], self.operand), *indices)
        readings = self.readings(name)
        if self.sizing and not any(all(map(self.is_integer, reading)) for reading in readings):
            return self.new_dimension(name)
        if len(readings) > 1:
            raise Fault(f"`{name}` has two readings: `{' '.join(readings[0])}` and `{' '.join(readings[1])}`", at)
        if not readings or len(readings[0]) == 1:
            raise self.not_declared(at)
        self.put_back(*self.pieces(at, readings[0]))
        return self.operand()

    def subscripted(self, name: str) -> tuple[str, list[str]] | None:
        base, _, script = name.rpartition("_")
        whole = [script] if (script.isdigit() and script.isascii()) or self.is_integer(script) else None
        if self.knows(base + "_") or (base == "I" and not self.knows("I")):
            return (base, whole) if whole else None
        meaning = self.local.get(base) or self.scope.names.get(base)
        if not isinstance(meaning, Term) or meaning.shape == SCALAR:
            return None
        if ONE in meaning.shape:
            return (base, whole) if whole else None
        pair = len(script) == 2 and all(letter in "123456789" or self.is_integer(letter) for letter in script)
        return (base, list(script)) if pair else None

    def readings(self, name: str) -> list[list[str]]:
        """Up to two ways to cut the name into declared ones."""
        tails: dict[int, list[list[str]]] = {len(name): [[]]}
        for start in reversed(range(len(name))):
            tails[start] = [
                [piece, *tail]
                for end in range(start + 1, len(name) + 1)
                if tails[end] and self.is_piece(piece := name[start:end])
                for tail in tails[end]
            ][:2]
        return tails[0]

    def is_piece(self, piece: str) -> bool:
        return piece == "I" or (not piece.endswith("_") and self.knows(piece)) or self.subscripted(piece) is not None

    def pieces(self, at: Token, words: list[str]) -> Iterator[Token]:
        column = at.column
        for word in filter(None, words):
            yield Token("name", word, at.line, column, False)
            column += len(word)

    def not_declared(self, at: Token) -> Fault:
        name = at.text
        base, _, script = name.rpartition("_")
        if name in BUILT_IN:
            return Fault(f"`{name}` is a function", at, f"write `{name}(...)`, or declare the name")
        if self.knows(base + "_") and script:
            return self.unknown(script, at, f"{script} : index n")
        if base and re.fullmatch("[i-l]", script):
            return self.unknown(name, at, f"{name} : vector p for {script} in 1..n")
        if self.sees_attached("(") and len(name) > 1:
            from difflib import get_close_matches

            if close := get_close_matches(name, sorted(BUILT_IN), 1):
                return Fault(f"there is no function `{name}`", at, f"did you mean `{close[0]}`?")
            return self.unknown(name, at, f"{name}(x) = ...")
        return self.unknown(name, at)

    def built_in(self, name: str, at: Token) -> Term:
        self.expect("(")
        with self.nested():
            term = self.arguments_of(name, at)
        self.expect(")")
        return term

    def arguments_of(self, name: str, at: Token) -> Term:
        if name in ("sum", "prod", "count"):
            if (distance := self.find(("for",))) is None:
                raise Fault(f"`{name}` needs a range", at, f"write `{name}(... for i in 1..n)`")
            _, ranges, condition = self.ranges_ahead(distance)
            return self.over_ranges(name, self.equivalence(), ranges, condition, at)
        if name in OPTIMA and (distance := self.find(("over",))) is not None:
            return self.optimum_ahead(name, distance, at)
        if name == "data":
            return self.table(at)
        if name in _SIZED:
            return self.build(at, _SIZED[name], *self.separated(self.size))
        if name == "indicator":
            return self.build(at, name, self.statement())
        arguments = [self.expression()]
        while self.accept(","):
            if name == "cov" and self.accept("ddof"):
                self.expect("=")
            elif name == "cov":
                raise self.unexpected("`ddof=`", "the covariance of two random variables is `Cov(X, Y)`")
            arguments.append(self.expression())
        return self.function(name, arguments, at)

    def optimum_ahead(self, op: str, distance: int, at: Token) -> Term:
        objective, _ = self.cut(distance), self.take()
        declared, variables = [], []
        for name, like in self.separated(self.variable):
            if like is None:
                original, twin = self.vary(name.text, name)
                declared.append(original)
            variables.append(twin if like is None else self.bind_typed(like))
        given = self.assumed_of(declared, at) + (self.separated(self.statement) if self.keyword("where") else [])
        return self.optimum(op, self.within(objective, self.expression), variables, given, at)

    def variable(self) -> tuple[Token, Symbol | None]:
        """A variable of an optimum, with its type if that is given in place."""
        name = self.expect_kind("name", "the name of a variable")
        if self.accept("in"):
            first, last = (end.size or ONE for end in self.range_ends())
            return name, Symbol(name.text, kind="index", bounds=(first, last))
        return name, self.typed(name.text) if self.accept(":") else None

    def new_name(self) -> Token:
        """A name that is being declared. It may end in primes, which then are no transposes."""
        name = self.expect_kind("name", "a name")
        while self.accept("'"):
            name = name.respelt("name", name.text + "'")
        return name

    def typed(self, name: str) -> Symbol:
        """A symbol of the type that follows."""
        properties: dict[str, Token] = {}
        marks = set()
        while True:
            at = self.next
            if self.accept("random", "iid", "real"):
                marks.add(at.text)
            elif word := self.property_name():
                properties[word] = at
            else:
                break
        kind: Kind = "iid" if "iid" in marks else "random" if "random" in marks else "real"
        if self.sees("index", "dimension", "integer"):
            if marks or properties.keys() - {"positive"} or (self.sees("integer") and not properties):
                raise Fault("an integer is an `index n` or a `dimension`, and has no properties", at)
            if self.take().text != "index":
                return Symbol(name, kind="dimension")
            return Symbol(name, kind="index", bounds=(ONE, self.dimension()))
        shape = SCALAR if marks == {"real"} and self.next.kind == "end" else self.shape()
        for word, where in properties.items():
            self.build(where, "is", var(Symbol(name, shape)), data=word)
        self.build(at, "var", data=Symbol(name, shape))
        return Symbol(name, shape, kind, tuple(properties))

    def shape(self) -> Shape:
        if self.accept("scalar"):
            return SCALAR
        if self.accept("vector"):
            return self.dimension(), ONE
        if not self.accept("matrix"):
            hint = "a type is `scalar`, `vector n`, `matrix m x n` or `index n`, with any properties in front"
            raise self.unexpected("a type", hint)
        separators = ("x", "×", "X", "by")
        joined = "".join(token.text for token in self.stack[:-4:-1][: 1 + (not self.peek(1).spaced)])
        if self.find(separators) is None and (match := re.fullmatch(r"(\w+?)x(\w+)", joined)):
            at = self.cut(1 + (joined != self.next.text))[0]
            words = match[1], "x", match[2]
            self.put_back(*(at.respelt("number" if word.isdigit() else "name", word) for word in words))
        rows = self.cut(self.sees(*separators))  # a size may itself be called x
        if (distance := self.find(separators)) is None:
            raise Fault("a matrix needs two sizes", self.next, "write `matrix m x n`")
        rows += self.cut(distance + 1)[:-1]
        return self.within(rows, self.dimension), self.dimension()

    def dimension(self) -> Size:
        at, size = self.next, self.size().size or ONE
        if size.constant is not None and size.constant < 1:
            raise Fault("a size must be at least 1", at)
        return size

    def table(self, at: Token) -> Term:
        from symcheck.reading.data_tables import read_data

        words = tuple(self.separated(lambda: self.expect_kind("string", "a name in quotes").text))
        key = (self.scope.folder, *words)
        if key not in self.scope.tables:
            try:
                rows = read_data(words, self.scope.folder)
            except InputError as error:
                raise Fault(str(error), at) from None
            if not rows or not rows[0]:
                raise Fault(f"{words[0]} holds no numbers", at)
            self.scope.tables[key] = self.build(at, "data", data=Data(words, rows))
        return self.scope.tables[key]
