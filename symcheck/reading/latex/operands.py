"""The operands of LaTeX formulas: names with their scripts, brackets, norms and matrices."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.reading.cursor import OPENING
from symcheck.reading.grammar import Grammar
from symcheck.reading.latex.cleaning import braced, sign
from symcheck.reading.latex.joining import ends_operand, group_end, holds, outer, split
from symcheck.reading.latex.patterns import DOTS, listed
from symcheck.reading.latex.vocabulary import INFIX
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.shapes import describe
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number, var

BRACKETS = ("(", "[", "\\{")
_WHOLE = (":", "\\cdot", "*", ".")


def spelling(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def square_name(name: str) -> str:
    """What a definition of `s^2` or `sigma_w^2` is called: `s2`, `sigma2_w`. `s` is then its root."""
    stem, mark, script = name.partition("_")
    return f"{stem}2{mark}{script}"


def is_square_of(square: Term, root: Term) -> bool:
    return square.op == "def" and square.data.name == square_name(root.data.name)


class Operands(Grammar):
    def operand(self) -> Term:
        raise NotImplementedError

    def group(self) -> list[Token]:
        """The unread tokens inside the next bracket."""
        opening = self.take()
        if opening.text not in OPENING or (distance := self.find((OPENING[opening.text],))) is None:
            raise Fault("the brackets do not match here", opening)
        return self.cut(distance + 1)[:-1]

    def script(self, mark: str) -> list[Token]:
        return self.group() if self.accept(mark) else []

    def value(self, tokens: Sequence[Token]) -> Term:
        with self.nested():
            return self.within(tokens, self.expression)

    def sized(self, tokens: Sequence[Token]) -> Term:
        return self.within(tokens, self.size)

    def last_of(self, index: Term) -> Size | None:
        if index.op != "var":
            return None
        bounds: tuple[Size | None, Size | None] = index.data.bounds or self.spans.get(index.data, (None, None))
        return bounds[1]

    def factor(self) -> Term:
        term = self.operand()
        while True:
            at = self.next
            if self.accept("'", "\\top"):
                term = self.build(at, "transpose", term)
            elif self.accept("^"):
                term = self.raised(term, self.group(), at)
            elif self.accept("_"):
                term = self.entry(term, self.group(), at)
            elif at.kind == "number" and term.op == "num":
                raise Fault("two numbers stand side by side", at, "put `\\cdot` between factors")
            else:
                return term

    def is_transpose(self, script: Sequence[Token]) -> bool:
        text = spelling(script)
        return text in ("\\top", "T", "'") or (
            text in ("t", "H", "tr") and (bool(script[0].font) or not self.knows(text))
        )

    def raised(self, base: Term, script: list[Token], at: Token) -> Term:
        text = spelling(script)
        if text.startswith("^"):  # a macro that holds its own `^`
            self.put_back(*script)
            return base
        if self.is_transpose(rest := script[text.startswith("-") :]):
            plain_t = rest[0].text == "T" and rest[0].font in ("", "plain")
            transpose = self.to_the_t(base, at) if plain_t else self.build(at, "transpose", base)
            return self.build(at, "pow", transpose, number(-1)) if len(rest) < len(script) else transpose
        if text in ("+", "†"):
            return self.build(at, "pinv", base)
        if (
            text == "2"
            and base.op == "def"
            and (root := base.args[0]).op == "sqrt"
            and is_square_of(root.args[0], base)
        ):
            return root.args[0]
        if text == "*":
            raise Fault(
                "`^*` has two readings: a transpose, and part of a name", at, "write `^\\top`, or declare `xstar`"
            )
        if len(script) == 3 and text[0] == "(" and base.op in ("var", "def"):
            name = base.data.name
            hint = f"declare the family, as in `let {name}_i : vector p for i in 1..n`, or drop the brackets"
            raise Fault(f"`{name}^{text}` has two readings: a power, and a member of a family", at, hint)
        return self.power(base, self.value(script), at)

    def indices(self, script: list[Token], count: int) -> list[list[Token]]:
        """`ij` is two indices where two are needed, as are `12`, `i1` and `i(j+1)`."""
        parts = split(script, ",")
        if len(parts) > 1:
            return parts
        if count == 2 and len(script) == 1 and len(script[0].text) == 2:
            return [[script[0].respelt(script[0].kind, letter)] for letter in script[0].text]
        pieces = [script[position : group_end(script, position)] for position, _ in outer(script)]
        if len(pieces) == 2 and count == 1 and pieces[0][0].kind == "name":
            raise Fault(f"`{spelling(script)}` looks like two indices, but one is needed here", script[0])
        return pieces if len(pieces) == 2 == count and pieces[0][0].text != "-" else parts

    def selector(self, tokens: list[Token], at: Token) -> Term:
        if spelling(tokens) in _WHOLE:
            return self.build(at, "all")
        ends = split(tokens, ":", "...")
        return self.build(at, "span", *map(self.value, ends)) if len(ends) > 1 else self.value(tokens)

    def entry(self, whole: Term, script: list[Token], at: Token) -> Term:
        if len(sizes := split(script, "×")) == 2:  # a reminder of the shape
            if (shape := tuple(self.sized(size).size for size in sizes)) != whole.shape:
                raise Misfit(f"this is {describe(whole.shape)}, not {shape[0]} x {shape[1]}", at)
            return whole
        parts = self.indices(script, 1 if ONE in whole.shape else 2)
        if len(parts) == 1 and ONE not in whole.shape:
            name, index = whole.data.name if whole.op in ("var", "def") else "A", spelling(script)
            hint = f"write `{name}_{{:,{index}}}` or `{name}_{{{index},:}}`, or define `{name}_{index}` with `let`"
            raise Fault("one index on a matrix has two readings: a column, and a row", at, hint)
        selectors = [self.selector(part, at) for part in parts]
        if len(parts) == 2 and self.sees("^", "'") and all(selector.size is not None for selector in selectors):
            mark = self.take()
            above = self.group() if mark.text == "^" else [mark]
            if self.is_transpose(above):
                whole = self.raised(whole, above, mark)
            elif whole.shape[0] is whole.shape[1] and spelling(above)[0] in "-+†":
                hint = "write `(A^{-1})_{ij}` or `(A_{ij})^{-1}`"
                raise Fault("this has two readings: an entry of the inverse, and the inverse of an entry", at, hint)
            else:
                self.put_back(mark, *braced(mark, above))
        return self.build(at, "part", whole, *selectors)

    def bracketed(self) -> Term:
        at = self.next
        inner = self.group()
        rows = [split(row, ",") for row in split(inner, ";")]
        if (len(rows) > 1 or len(rows[0]) > 1) and at.text != "\\{" and not holds(inner, ("\\for",)):
            if self.sees("in") or (self.sees("=") and self.peek(1).text in ("argmax", "argmin")):
                return self.build(self.take(), "in", self.expression(), *map(self.value, rows[0]))
            return self.table(rows, at)
        if at.text == "[" and (row := self.spaced_row(inner, at)):
            return row
        with self.nested():
            return self.within(inner, self.statement)

    def spaced_row(self, inner: list[Token], at: Token) -> Term | None:
        """`[u \\; v]` or `[A | b]`, unless that is a product."""
        cuts = [
            p
            for p, t in outer(inner)
            if p and t.gap > 1 and t.text not in INFIX and (ends_operand(inner[p - 1]) or inner[p - 1].text == "...")
        ]
        cells = [inner[start:end] for start, end in zip([0, *cuts], [*cuts, len(inner)], strict=True)]
        if len(cells := [cell for part in cells for cell in split(part, "|") if cell]) < 2:
            return None
        try:
            row = self.table([cells], at)
        except Misfit:
            return None
        try:
            self.value(inner)
        except Fault:
            return row
        raise Fault("this has two readings: a product, and a row of entries", at, "put commas between entries")

    def cell(self, tokens: list[Token]) -> Term:
        return DOTS if spelling(tokens) == "..." else self.value(tokens) if tokens else number(0)

    def table(self, rows: list[list[list[Token]]], at: Token) -> Term:
        """A matrix. An empty cell is zero, and dots may fill a row, a column or the diagonal."""
        rows = [row for row in rows if {spelling(cell) for cell in row} - {"", "|"}]  # `|` may draw a column
        cells = [[self.cell(cell) for cell in row] for row in rows]
        if not cells:
            raise Fault("this matrix is empty", at)
        if not any(DOTS in row for row in cells):
            return self.block(cells, at)
        if len(cells) == 1 or all(len(row) == 1 for row in cells):
            return listed(self, [cell for row in cells for cell in row], at, across=len(cells) == 1)
        beside = {cell for j, row in enumerate(cells) for k, cell in enumerate(row) if j != k}
        if beside <= {DOTS, number(0)} and all(j < len(row) <= len(cells) for j, row in enumerate(cells)):
            return self.build(at, "diag", listed(self, [row[j] for j, row in enumerate(cells)], at, across=False))
        raise Fault("dots can fill one row, one column or the diagonal of a matrix, but not all of it", at)

    def matrix(self) -> Term:
        at = self.next
        if at.font == "cases":
            raise Fault("`cases` can stand only as the whole right side of an equation", at)
        return self.table([split(row, "\\cell") for row in split(self.group(), "\\row")], at)

    def bars(self) -> Term:
        at, inner = self.next, self.group()
        doubled = bool(inner) and at.text == inner[0].text == "<|" and group_end(inner, 0) == len(inner)
        term = self.value(inner[1:-1] if doubled else inner)
        is_vector = ONE in term.shape
        if doubled and term.shape == SCALAR and not self.sees("_"):
            return self.build(at, "abs", self.build(at, "abs", term))
        if doubled and term.shape[0] is term.shape[1] and not is_vector and not self.sees("_"):
            raise Fault(
                "`||A||` has two readings: a norm, and the size of the determinant",
                at,
                "write `\\|A\\|_F`, or `|\\det A|`",
            )
        if at.text == "<|" and not doubled and not self.sees("_"):
            return self.build(at, "abs" if term.shape == SCALAR else "norm" if is_vector else "det", term)
        script = self.script("_")
        kind = spelling(script).removeprefix("ell_{").removeprefix("ell^{").removesuffix("}") or (
            "F" if is_vector else self.scope.matrix_norm
        )
        if kind in ("F", "f", "Fro", "fro", "Frob", "HS", "2", "op"):
            return self.build(at, "norm2" if kind in ("2", "op") and not is_vector else "norm", term)
        if not kind:
            hint = "write `\\|A\\|_F` or `\\|A\\|_2`, or say which once, as in `symcheck: norm frobenius`"
            raise Fault("the norm of a matrix has two readings: Frobenius and spectral", at, hint)
        if kind == "*":
            return self.build(at, "tr", self.build(at, "sqrtm", self.build(at, "mul", term.T, term)))
        if kind in ("1", "\\infty") and is_vector:
            return self.entrywise_norm(term, kind, at)
        if is_vector and script[0].kind == "name" and (weight := self.value(script)).shape != SCALAR:
            return self.build(at, "sqrt", self.build(at, "mul", self.build(at, "mul", term.T, weight), term))
        raise Fault(
            f"cannot read the norm `{kind}` of this", at, "the norms are 2, F and *, and for vectors 1 and \\infty"
        )

    def entrywise_norm(self, vector: Term, kind: str, at: Token) -> Term:
        length = vector.shape[0] * vector.shape[1]
        with self.nested():
            self.bound += tuple(vector.free)
            index = self.bind("i", None if kind == "1" else Symbol("i", kind="index", bounds=(ONE, length)))
        size = self.build(at, "abs", self.build(at, "part", vector, var(index)))
        if kind == "1":
            return self.build(at, "sum", size, number(1), integer(length), data=(index,))
        return self.build(at, "max", size, data=(index,))

    def inner_product(self) -> Term:
        at = self.next
        sides = [self.value(side) for side in split(self.group(), ",", "|")]
        if len(sides) != 2:
            raise Fault("an inner product has two sides, with a comma between", at)
        left, right = sides
        if (script := self.script("_")) and spelling(script) not in ("F", "2"):
            return self.build(at, "mul", self.build(at, "mul", left.T, self.value(script)), right)
        if left.shape[1] is ONE:
            return self.build(at, "dot", left, right)
        self.build(at, "add", left, right)
        return self.build(at, "tr", self.build(at, "mul", left.T, right))

    def root(self) -> Term:
        at, degree, radicand = self.take(), self.group(), self.value(self.group())
        if degree and spelling(degree) != "2":
            return self.build(at, "pow", radicand, self.build(at, "div", number(1), self.value(degree)))
        return self.build(at, "sqrt" if radicand.shape == SCALAR else "sqrtm", radicand)

    def filled(self, op: str, at: Token) -> Term:
        """`I`, ones or zeros, with the size in a subscript or else from the place."""
        if not (script := self.script("_")):
            return self.builder.open_term(op, at)
        sizes = [self.sized(size) for size in split(script, "×", ",")]
        if op == "zeros":
            return self.build(at, op, *sizes, *[number(1)][len(sizes) - 1 :])
        if op == "ones" and len(sizes) == 2:
            return self.build(at, "mul", self.build(at, op, sizes[0]), self.build(at, op, sizes[1]).T)
        return self.build(at, op, *dict.fromkeys(sizes))

    def put_back_superscript(self, rest: list[Token], at: Token) -> None:
        if rest:
            self.put_back(*(rest if rest[0].text in ("^", "'") else [sign(at, "^"), *braced(at, rest)]))
