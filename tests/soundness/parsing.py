"""Reads the fuzzer's grammar, its recorded examples and the values of counterexamples. It trusts its input."""

import re

from tests.soundness.trees import ABSENT, CONNECTIVES, Node, name, number

TOKEN = re.compile(r"( *)(\d+(?:\.\d+)?|\$[a-z]+\d?|[A-Za-z]+|\"[a-z]+\"|\.\.|[<>!~]=|\S)")
RELATIONS = ("=", "!=", "<", "<=", ">", ">=", "~=", "in", "subset")
KEYWORDS = (*CONNECTIVES, "for", "over", "where", "in", "is", "subset")
KINDS = {"scalar": 0, "dimension": 0, "vector": 1, "index": 1, "subspace": 1, "matrix": 2}  # and their sizes
LEADING_WORDS = ("upper", "lower", "full", "row", "column")  # of properties


def parse(text):
    """A line, a statement or an expression."""
    parser = _Parser(text)
    tree = parser.line()
    if parser.next:
        raise SyntaxError(f"unexpected `{parser.next}` in: {text}")
    return tree


def parse_section(text):
    return Node("section", tuple(map(parse, text.strip().splitlines())))


class _Parser:
    def __init__(self, text):
        self.tokens = [("", ""), ("", ""), *reversed(TOKEN.findall(text.replace(" x ", " × ")))]

    @property
    def next(self):
        return self.tokens[-1][1]

    def take(self):
        return self.tokens.pop()[1]

    def accept(self, *tokens):
        return self.take() if self.next in tokens else None

    def adjoins(self, token):
        return self.tokens[-1] == ("", token) and self.take()

    def expect(self, token, result=None):
        if not self.accept(token):
            raise SyntaxError(f"expected `{token}`, found `{self.next}`")
        return result

    def several(self, read, separator=","):
        found = [read()]
        while self.accept(separator):
            found.append(read())
        return tuple(found)

    def line(self):
        if word := self.accept("assume", "claim"):
            return Node(word, (self.statement(),))
        if not self.accept("let"):
            return self.statement()
        label = self.take()
        if self.accept("("):
            parameters = self.expect(")", self.several(self.take))
            self.expect("=")
            return Node("define", (self.sum(),), " ".join((label, *parameters)))
        if self.accept("_"):
            self.take()
        return Node("let", (self.binders(self.sum() if self.accept("=") else self.type()),), label)

    def type(self):
        if self.accept("in"):
            return Node("type", self.several(self.sum, ".."), "range")
        self.expect(":")
        words = [self.take()]
        while words[-1] not in KINDS:
            words.append(self.take())
        return Node("type", self.several(self.sum, "×") if KINDS[words[-1]] else (), " ".join(words))

    def statement(self):
        return self.binders(self.connected())

    def binders(self, body):
        while op := self.accept("for", "over"):
            is_some = self.accept("some")
            names = " ".join(self.several(self.take))
            kind = self.type() if self.next in (":", "in") else ABSENT
            where = self.connected() if self.accept("where") else ABSENT
            if op == "over":
                body = Node(op, (body, where, kind), names)
            elif kind.label == "range":
                body = Node("forsome" if is_some else "for", (body, where, *kind.args), names)
            else:
                body = Node("some" if is_some else "each", (body, where, kind), names)
        return body

    def connected(self, level=0):
        if level == len(CONNECTIVES):
            return Node("not", (self.connected(level),)) if self.accept("not") else self.chain()
        left = self.connected(level + 1)
        return Node(op, (left, self.connected(level))) if (op := self.accept(CONNECTIVES[level])) else left

    def chain(self):
        sides, signs = [self.sum()], []
        if self.accept("is"):
            words = [self.take()]
            if self.accept("of"):
                return Node("eigen", (*sides, self.sum()), words[0])
            while words[-1] in LEADING_WORDS:
                words.append(self.take())
            return Node("is", tuple(sides), " ".join(words))
        while sign := self.accept(*RELATIONS):
            signs.append(sign)
            sides.append(self.sum())
        return Node("chain", tuple(sides), " ".join(signs)) if signs else sides[0]

    def sum(self):
        left = self.signed()
        while sign := self.accept("+", "-"):
            left = Node("add" if sign == "+" else "sub", (left, self.signed()))
        return left

    def signed(self):
        if self.accept("-"):
            return Node("neg", (self.signed(),))
        left = self.factor()
        while (sign := self.accept("*", "/")) or (re.match(r"[\w$(\[]", self.next) and self.next not in KEYWORDS):
            left = Node("div" if sign == "/" else "mul", (left, self.factor()))
        return left

    def factor(self):
        base = self.atom()
        while True:
            if self.accept("'"):
                base = Node("transpose", (base,))
            elif self.accept("^"):
                base = Node("pow", (base, self.atom()))
            elif self.adjoins("["):
                base = Node("index", (base, *self.expect("]", self.several(self.part))))
            else:
                return base

    def part(self):
        if self.accept(":"):
            return Node("all")
        ends = self.several(self.sum, "..")
        return Node("span", ends) if len(ends) == 2 else ends[0]

    def atom(self):
        if self.accept("("):
            inside = self.expect(")", self.several(self.statement))
            return inside[0] if len(inside) == 1 else Node("tuple", inside)
        if self.accept("["):
            return Node("matrix", self.expect("]", self.several(lambda: Node("row", self.several(self.sum)), ";")))
        token = self.take()
        if token == "inf" or token.startswith('"'):
            return Node("word", label=token)
        if not re.match(r"[\w$]", token):
            raise SyntaxError(f"unexpected `{token}`")
        if token[0].isdigit():
            return number(token)
        if self.adjoins("("):
            return Node("call", self.expect(")", self.several(self.statement)), token)
        return Node("member", (self.atom(),), token) if self.adjoins("_") else name(token)
