"""Settles what each name stands for, so that nothing is captured and the interpreter needs no scopes.

Each declared or bound name becomes a symbol such as `a#3`. A definition is put in its place, as an `apply` if it has
arguments. An optimum gets its type and its constraints. A derivative, an optimum or a quantifier takes over the
symbol of its variable, and so reaches inside definitions; a range makes a new one, and does not.
"""

from itertools import count
from typing import NamedTuple

from tests.soundness.naive.scalars import Unknown
from tests.soundness.trees import ABSENT, BINDERS, QUANTIFIERS, RANGES, Node, name

INTEGER = Node("type", label="integer")
DIMENSION = Node("type", label="dimension")
EXPECTATIONS = ("E", "Var", "Cov")


class Claim(NamedTuple):
    statement: Node
    assumptions: tuple
    declared: dict  # the type of each symbol that an instance gives a value, in order
    types: dict  # of every symbol but parameters

    def is_random(self, symbol):
        return "random" in self.types.get(symbol, ABSENT).words

    def is_integer(self, symbol):
        return self.types.get(symbol, ABSENT).label in ("integer", "dimension", "index", "range")


def spelling(symbol):
    return symbol.partition("#")[0]


def free_symbols(node):
    found = set().union(*map(free_symbols, node.args))
    if node.op in ("name", "member") and "#" in node.label:
        found.add(node.label)
    return found - set(node.words) if node.op in (*BINDERS, "apply") else found


def expectations(node):
    return [part for part in node.walk() if part.op == "call" and part.label in EXPECTATIONS]


def conjuncts(statement):
    """The links of chains and the sides of `and`, also under `for`."""
    op, args = statement.op, statement.args
    if op == "and":
        return [link for side in args for link in conjuncts(side)]
    if op == "chain":
        return [Node(op, args[k : k + 2], sign) for k, sign in enumerate(statement.words)]
    if op == "for":
        return [statement._replace(args=(link, *args[1:])) for link in conjuncts(args[0])]
    return [] if statement == ABSENT else [statement]


def claims_of(section):
    """A `Claim` for each claim of the section, or None where the meaning of its scope is in doubt."""
    scope, claims, is_in_doubt = _Scope(), [], False
    for line in section.args:
        try:
            claim = None if is_in_doubt else scope.read(line)
        except Unknown:
            claim, is_in_doubt = None, line.op != "claim"
        if line.op == "claim":
            claims.append(claim)
    return claims


class _Scope:
    def __init__(self):
        self.visible, self.types, self.declared, self.assumptions, self.serials = {}, {}, [], [], count()

    def symbol(self, word, kind=None):
        symbol = f"{word}#{next(self.serials)}"
        if kind:
            self.types[symbol] = kind
        return symbol

    def declare(self, word, kind):
        self.declared.append(symbol := self.symbol(word, kind))
        self.visible[word] = name(symbol)

    def read(self, line):
        (body,), word = line.args, line.label
        if line.op == "let" and body.op == "for" and body.args[0].op != "type":
            raise Unknown
        if line.op == "define":
            word, *parameters = line.words
            bound = {parameter: name(self.symbol(parameter)) for parameter in parameters}
            self.visible[word] = Node("apply", (self.resolve(body, bound),), " ".join(n.label for n in bound.values()))
        elif line.op == "let" and body.op in ("type", "for"):
            self.declare(word, self.resolve(body, {}))
        elif line.op == "let":
            self.visible[word] = self.resolve(body, {})
        elif line.op == "assume":
            self.assumptions += conjuncts(self.resolve(body, {}))
        else:
            statement = self.resolve(body, {})
            if statement.op == "each":  # Its variable is as good as declared, and a report gives its value.
                (inside, where, kind), (symbol,) = statement.args, statement.words
                if symbol in self.declared:
                    raise Unknown
                statement = inside if where == ABSENT else Node("implies", (where, inside))
                return self.claim(statement, {symbol: kind})
            return self.claim(statement, {})
        return None

    def claim(self, statement, own):
        alive = set().union(*map(free_symbols, (statement, *self.assumptions, *self.visible.values())))
        declared = {symbol: self.types[symbol] for symbol in self.declared if symbol in alive}
        return Claim(statement, tuple(self.assumptions), declared | own, self.types)

    def resolve(self, node, bound):
        known = bound.get(node.label) or self.visible.get(node.label)
        if node.op == "name" and not known and node.label != "I":
            self.declare(node.label, DIMENSION)
            return self.visible[node.label]
        if node.op == "name":
            return known or node
        if node.op in RANGES:
            inner = bound | {word: name(self.symbol(word, INTEGER)) for word in node.words}
            args = [self.resolve(arg, inner if k < 2 else bound) for k, arg in enumerate(node.args)]
            return Node(node.op, tuple(args), " ".join(inner[word].label for word in node.words))
        if node.op in ("over", *QUANTIFIERS):
            return self.optimum(node, bound)
        node = node.mapped(lambda arg: self.resolve(arg, bound))
        if node.op == "member" and not known:
            raise Unknown
        if node.op == "member":
            return node._replace(label=known.label)
        return self.applied(known, node.args) if node.op == "call" and known else node

    def applied(self, definition, arguments):
        """An argument is worked out first, unless the expectations of the definition are also over it."""
        (body,) = definition.args
        inside = [arg for mean in expectations(body) for arg in mean.args]
        own = self.random_in(body)
        for parameter, argument in zip(definition.words, arguments, strict=True):
            if not inside or not (held := self.random_in(argument)):
                continue
            if expectations(argument) and own & held:
                raise Unknown  # Does `y + E(z)` hold z?
            if not own & held or any(parameter in free_symbols(arg) and not self.random_in(arg) for arg in inside):
                body = body.substituted({parameter: argument})
        return definition._replace(args=(body, *arguments))

    def random_in(self, node):
        return {symbol for symbol in free_symbols(node) if "random" in self.types.get(symbol, ABSENT).words}

    def optimum(self, node, bound):
        """Its arguments become the objective, the `where`, the type, and the assumptions that are constraints."""
        objective, where, kind = node.args
        outer = {word: bound.get(word) or self.visible.get(word, ABSENT) for word in node.words}
        constraints = []
        if kind == ABSENT:
            symbols = [variable.label for variable in outer.values()]
            if not set(symbols) <= set(self.declared) or len({self.types[symbol] for symbol in symbols}) > 1:
                raise Unknown
            kind = self.types[symbols[0]]
            constraints = [a for a in self.assumptions if _constrains(a, set(symbols))]
        else:
            kind = self.resolve(kind, bound)
            symbols = [n.label if n.op == "name" else self.symbol(word, kind) for word, n in outer.items()]
        inner = bound | dict(zip(node.words, map(name, symbols), strict=True))
        args = (self.resolve(objective, inner), self.resolve(where, inner), kind, *constraints)
        return Node(node.op, args, " ".join(symbols))


def _constrains(assumption, symbols):
    if not symbols & free_symbols(assumption):
        return False
    if assumption.label not in ("in", "="):
        return True
    left, right = assumption.args
    if assumption.label == "=" and (right.label in symbols or (left.label in symbols & free_symbols(right))):
        raise Unknown  # `s = t` and `t = t^2` may or may not be said to give t its value
    return left.label not in symbols or (assumption.label == "=" and bool(symbols & free_symbols(right)))
