"""What the letters of a LaTeX formula name: `x_i`, `x^{(i)}`, `A_{ij}`, `w^*`, `SSE`, `\\lambda_{\\max}(S)`."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.reading.latex.cleaning import braced, sign
from symcheck.reading.latex.joining import group_end, holds, split
from symcheck.reading.latex.operands import BRACKETS, Operands, spelling
from symcheck.reading.latex.vocabulary import FUNCTION_NAMES, INDEX_LETTERS, INFIX
from symcheck.reading.scope import Family, Function
from symcheck.reading.tokens import Fault, Token
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number

_LONGEST_NAME = 16  # in single letters, as in `SSE`
RAISED_SUFFIXES = {"*": "star", "\\perp": "perp"}


def script_name(script: Sequence[Token]) -> str:
    """A subscript as part of a name: `max`, `12`. Empty if it cannot be one."""
    parts = [token for token in script if token.text not in ("(", ")", ",")]
    return spelling(parts) if all(token.kind in ("name", "number") for token in parts) else ""


class Naming(Operands):
    spectral = False  # `\\lambda_1 (A + B)` is an eigenvalue of the sum, even though `lambda_1` is declared

    def applied(self, name: str, at: Token) -> Term:
        """A built-in function or operator, with what it applies to."""
        raise NotImplementedError

    def is_declared(self, name: str) -> bool:
        return self.knows(name) or self.knows(name + "_")

    def word_ahead(self) -> tuple[str, int]:
        """The name that the next tokens spell, and how many they are. Letters in a row may be one name."""
        first = self.next
        if len(first.text) > 1 or first.font not in ("", "bold"):
            return first.text, 1
        letters = first.text
        while len(letters) < _LONGEST_NAME:
            token = self.peek(len(letters))
            if token.kind not in ("name", "number") or len(token.text) > 1 or token.spaced or token.font != first.font:
                break
            letters += token.text
        for count in range(len(letters), 1, -1):
            word, after = letters[:count], self.peek(count)
            if self.is_declared(word) or (after.text == "_" and self.stem_is_declared(word)):
                return word, count
            if word in FUNCTION_NAMES and (after.text in (*BRACKETS, "_", "^") or after.spaced):
                if not all(map(self.is_declared, word)):
                    return word, count
                if after.text in BRACKETS:
                    message = f"`{word}` has two readings: the function, and the product `{' '.join(word)}`"
                    raise Fault(message, first, f"write `\\operatorname{{{word}}}`, or put spaces between the letters")
        return first.text, 1

    def stem_is_declared(self, word: str) -> bool:
        return not all(map(self.is_declared, word[:-1])) and any(n.startswith(word + "_") for n in self.scope.names)

    def function_ahead(self) -> str | None:
        """The built-in function that the next tokens name."""
        if (token := self.next).kind != "name":
            return None
        if token.font == "blackboard" and token.text in ("E", "V"):
            return "E" if token.text == "E" else "Var"
        word = self.word_ahead()[0]
        if word == "E" and token.font == "upright" and self.peek(1).text in BRACKETS:
            return word
        is_entry = word == "E" and self.peek(1).text not in BRACKETS and token.font not in ("upright", "text")
        return None if self.is_declared(word) or is_entry else FUNCTION_NAMES.get(word)

    def named(self) -> Term:
        at = self.next
        function = self.function_ahead()
        name = spelling(self.cut(self.word_ahead()[1]))
        if name in ("\\ones", "\\zeros"):
            return self.filled(name[1:], at)
        if function and not (self.sees("_") and self.stem_is_declared(name)):
            return self.applied(function, at)
        below = self.script("_")
        if term := self.eigenvalue(name, below, at) or self.decorated(name, below, at):
            return term
        if below:
            return self.subscripted(name, below, at)
        if self.knows(name):
            return self.declared(name, at)
        if name == "I" or (name == "Id" and at.font):
            return self.filled("identity", at)
        if name == "pi":
            return self.build(at, "pi")
        if name == "e" and self.sees("^") and not self.knows("e_") and not self.is_transpose([self.peek(2)]):
            return self.build(at, "exp", self.value(self.script("^")))
        if len(name) > 1 and at.font in ("upright", "italic", "text") and all(map(self.is_declared, name)):
            self.put_back(*(at.respelt("name", letter)._replace(font="plain") for letter in name))
            return self.operand()
        if self.sizing:
            return self.new_dimension(name)
        raise self.not_declared(name, at)

    def not_declared(self, name: str, at: Token) -> Fault:
        if self.sees("^") and self.peek(2).text == "(":
            return self.unknown(name, at, f"{name}_i : vector p for i in 1..n")
        if self.sees("(") and self.peek(2).text in (")", ",") and not self.knows(name + "_"):
            return self.unknown(name, at, f"{name}({self.peek(1).text}) = ...")
        return self.unknown(name, at)

    def declared(self, name: str, at: Token) -> Term:
        meaning = self.meaning(name, at)
        if isinstance(meaning, Function):
            if self.sees(*BRACKETS):
                return self.call(name, meaning, [self.value(part) for part in split(self.group(), ",", ";")], at)
            arguments = [self.value([at.respelt("name", word)._replace(font="accent")]) for word in meaning.parameters]
            return self.call(name, meaning, arguments, at)
        assert isinstance(meaning, Term)
        if self.sees("'") and meaning.op == "var" and meaning.shape == SCALAR and name not in self.local:
            raise self.unknown(name + "'", at, f"{name}' : scalar")
        if not self.sees("(", "[") or self.peek(2).text not in (")", "]", ",") or self.peek(3).text == "_":
            return meaning
        inner = self.peek(1).text
        if meaning.shape != SCALAR and (inner.isdigit() or self.is_integer(inner)) and not self.next.spaced:
            if self.sees("("):
                raise Fault(f"`{name}({inner})` has two readings: a product, and an entry", at, "use a subscript")
            return self.entry(meaning, self.group(), at)
        if meaning.op == "def" and self.sees("(") and any(symbol.name == inner for symbol in meaning.free):
            hint = f"define it as a function, `let {name}({inner}) = ...`, or write `{name}` alone"
            raise Fault(f"`{name}({inner})` has two readings: a product, and the value of `{name}`", at, hint)
        return meaning

    def decorated(self, name: str, below: list[Token], at: Token) -> Term | None:
        """A name of which a prime or a superscript is part, or the member `x^{(i)}`."""
        tail = "_" + script_name(below) if below else ""
        primes = next(count for count in range(99) if self.peek(count).text != "'" or count == 98)
        for count in range(primes, 0, -1):
            for stem in (name + "'" * count, name + "prime" * count):
                for whole in (stem + tail, name + tail + stem[len(name) :]):
                    if self.knows(whole):
                        self.cut(count)
                        return self.declared(whole, at)
                if below and self.is_declared(stem):
                    self.cut(count)
                    return self.subscripted(stem, below, at)
        if not self.sees("^"):
            return None
        mark, above = self.take(), self.group()
        if not above:
            raise Fault("this superscript is empty", mark)
        if suffix := RAISED_SUFFIXES.get(above[0].text):
            for stem in (name + suffix, f"{name}_{suffix}"):
                if self.is_declared(stem) or self.knows(stem + tail):
                    self.put_back_superscript(above[1:], mark)
                    return self.subscripted(stem, below, at) if below else self.declared(stem, at)
        if above[0].text == "(":
            end = group_end(above, 0)
            script = script_name(above[:end])
            if self.knows(name + "_") or (script and any(self.knows(stem + script) for stem in (f"{name}_", name))):
                self.put_back_superscript(above[end:], mark)
                if below:
                    self.put_back(sign(at, "_"), *braced(at, below))
                return self.subscripted(name, above[1 : end - 1], at, entries=False)
        elif above[0].font in ("text", "upright") and self.knows(whole := f"{name}{tail}_{script_name(above)}"):
            return self.declared(whole, at)
        self.put_back(mark, *braced(mark, above))
        return None

    def subscripted(self, name: str, script: list[Token], at: Token, entries: bool = True) -> Term:
        tail = script_name(script)
        whole = f"{name}_{tail}"
        is_bound = any(token.text in self.local and self.is_integer(token.text) for token in script)
        if tail and self.knows(whole) and not (is_bound and self.knows(name + "_")):
            if is_bound:
                raise Fault(f"`{whole}` is one name, not a family", at, f"end its `let` with `for {tail} in 1..n`")
            return self.declared(whole, at)
        if self.knows(name + "_"):
            return self.family_member(name, script, at)
        base = self.meaning(name, at)
        is_index = all(self.is_integer(token.text) for token in script if token.kind == "name")
        if not is_index and not self.knows(name + tail):  # then the error will name the index
            is_index = all(self.is_integer(t.text) or t.text in INDEX_LETTERS for t in script if t.kind == "name")
        if isinstance(base, Term) and base.shape != SCALAR and entries and is_index:
            return self.entry(base, script, at)
        if tail and self.knows(name + tail) and not is_bound:
            return self.declared(name + tail, at)
        if name == "I" and base is None:
            self.put_back(sign(at, "_"), *braced(at, script))
            return self.filled("identity", at)
        if name == "delta" and len(parts := self.indices(script, 2)) == 2:
            i, j = map(self.value, parts)
            if (last := self.last_of(i)) and last is self.last_of(j):
                return self.build(at, "part", self.build(at, "identity", integer(last)), i, j)
            return self.build(at, "indicator", self.build(at, "eq", i, j))
        raise self.unknown(whole if tail else name, at, self.suggestion(name, script))

    def suggestion(self, name: str, script: list[Token]) -> str:
        tail, capital = script_name(script), self.scope.names.get(name.capitalize())
        has_matrix = isinstance(capital, Term) and ONE not in capital.shape and name.islower()
        if name == "lambda":
            index = {"max": "1", "min": "p"}.get(tail)
            return f"lambda_{tail} = eigval(S, {index})" if index else "lambda_i = eigval(S, i) for i in 1..p"
        if name == "e":
            return "e_i = I(n)[:, i] for i in 1..n"
        if has_matrix and len(self.indices(script, 2)) == 2:
            return f"{name} = {name.capitalize()}"
        if isinstance(capital, Term) and has_matrix:
            return f"{name}_j = {name.capitalize()}[:, j] for j in 1..{capital.shape[1]}"
        if not tail or tail in ("i", "j", "k", "l", "n") or tail in self.local:
            return f"{name}_i : vector p for i in 1..n"
        return ""

    def family_member(self, name: str, script: list[Token], at: Token) -> Term:
        family = self.meaning(name + "_", at)
        assert isinstance(family, Family | Symbol)
        body = family.body if isinstance(family, Family) else None
        last = family.bounds[1].size if isinstance(family, Family) else family.bounds and family.bounds[1]
        if spelling(script) in ("max", "min") and body and body.op == "eigval" and last is body.args[0].shape[0]:
            return self.member(name, number(1) if spelling(script) == "max" else integer(last or ONE), at)
        shape = family.body.shape if isinstance(family, Family) else family.shape
        is_number = len(script) == 1 and script[0].kind == "number"
        length = shape[0].constant
        if is_number and len(script[0].text) == 2 and shape != SCALAR and (last or ONE).constant is None and length:
            raise Fault(f"`{name}_{{{script[0].text}}}` has two readings: a member, and an entry of a member", at)
        parts = self.indices(script, 1 if shape == SCALAR or is_number else 2)
        indices = [self.value(part) for part in parts]
        if len(indices) == 2 and self.last_of(indices[1]) is last and self.last_of(indices[0]) is shape[0] is not last:
            indices.reverse()
        member = self.member(name, indices[0], at)
        return self.build(at, "part", member, *indices[1:]) if indices[1:] else member

    def eigenvalue(self, name: str, script: list[Token], at: Token) -> Term | None:
        """`\\lambda_k(S)` or `\\sigma_k(A)`, also with a power before the bracket."""
        if name not in ("lambda", "sigma") or not script or not self.sees("^", "("):
            return None
        saved, power = list(self.stack), self.script("^")
        if self.sees("("):
            inner, which = self.group(), spelling(script)
            whole = self.scope.names.get(name)
            has_members = self.knows(name + "_") or (isinstance(whole, Term) and whole.shape != SCALAR)
            is_hidden = self.knows(f"{name}_{which}") or (has_members and which not in ("max", "min"))
            is_lone = not holds(inner, INFIX) and sum(token.kind == "name" for token in inner) == 1
            if (is_lone or self.spectral or not is_hidden) and ONE not in (matrix := self.value(inner)).shape:
                self.put_back_superscript(power, at)
                index = self.spectral_index(script, matrix, at)
                return self.build(at, "eigval" if name == "lambda" else "singval", matrix, index)
        self.stack = saved
        return None

    def spectral_index(self, script: list[Token], matrix: Term, at: Token) -> Term:
        if (which := spelling(script)) != "min":
            return number(1) if which == "max" else self.value(script)
        rows, columns = matrix.shape
        if (excess := (rows - columns).constant) is None:
            raise Fault(f"the smallest singular value has two readings: number {rows}, and number {columns}", at)
        return integer(columns if excess > 0 else rows)
