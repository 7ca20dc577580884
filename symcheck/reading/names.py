"""What names stand for while a formula is read: declared ones, bound ones and calls of definitions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from symcheck import limits
from symcheck.reading.building import Builder
from symcheck.reading.cursor import Cursor
from symcheck.reading.scope import Broken, Family, Function, Meaning, Scope
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.shapes import DERIVATIVES, EXPECTATIONS, ShapeError
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Label, Term, conjunction, integer, substitute, var

_DERIVATIVE_WORDS = ("grad", "diff", "nabla", "partial")


class Names(Cursor):
    def __init__(self, tokens: Sequence[Token], scope: Scope, builder: Builder | None = None) -> None:
        super().__init__(tokens)
        self.scope, self.builder = scope, builder or Builder(scope.weights)
        self.local: dict[str, Term] = {}  # bound variables and parameters
        self.bound: tuple[Symbol, ...] = ()  # by the binders around this point, hidden or not
        self.varied: dict[Symbol, Term] = {}  # the declared variables of the optima around, and their bound twins
        self.spans: dict[Symbol, tuple[Size | None, Size | None]] = {}  # the ranges of bound integers, where written
        self.sizing = False  # a new name declares a dimension
        self.builder.tokens_read += len(tokens)
        if self.builder.tokens_read > limits.FORMULA_TOKENS:
            raise Fault(f"this passes the limit of {limits.FORMULA_TOKENS:,} tokens in one statement", tokens[0])

    def build(self, at: Token, op: str, *args: Term, data: Any = None) -> Term:
        return self.builder.build(at, op, *args, data=data)

    def knows(self, name: str) -> bool:
        return name in self.local or name in self.scope.names

    def is_integer(self, name: str) -> bool:
        meaning = self.local.get(name) or self.scope.names.get(name)
        return isinstance(meaning, Term) and meaning.size is not None

    def meaning(self, name: str, at: Token) -> Meaning | None:
        if name in self.local:
            return self.local[name]
        meaning = self.scope.names.get(name)
        if isinstance(meaning, Broken):
            raise Fault(f"`{name.rstrip('_')}` has no meaning, as line {meaning.line} could not be read", at)
        return self.substituted(meaning, self.varied, at) if self.varied and isinstance(meaning, Term) else meaning

    def substituted(self, term: Term, values: dict[Symbol, Term], at: Token) -> Term:
        try:
            return substitute(term, values)
        except ShapeError as error:
            raise Misfit(str(error), at) from None

    def new_dimension(self, name: str) -> Term:
        return var(self.scope.declare(Symbol(name, kind="dimension")))

    def unknown(self, name: str, at: Token, declaration: str = "") -> Fault:
        if self.knows(name + "_") and not declaration:
            return Fault(f"`{name}` is a family, so it needs an index, as in `{name}_i`", at)
        if not declaration:
            greek = len(name) > 1 and name[0].islower() and not name.endswith(("bar", "hat", "tilde"))
            kind = "matrix n x p" if name[0].isupper() else "scalar" if greek or name in "cst" else "vector p"
            declaration = f"{name} : {'index n' if name in 'ijkl' else 'dimension' if name in 'mnpd' else kind}"
        return Fault(f"`{name}` is not declared", at, f"declare it, as in `let {declaration}`")

    def member(self, name: str, index: Term, at: Token) -> Term:
        family = self.meaning(name + "_", at)
        if not isinstance(family, Family):
            return self.build(at, "member", index, data=family)
        body = self.substituted(family.body, {**self.varied, family.variable: index}, at)
        first, last = (end.size or ONE for end in family.bounds)
        if index.size is not None and not family.guards_itself and not self.is_within(index.size, first, last):
            # This entry of a column of ones gives the member its side condition.
            body = Term("part", Term("ones", integer(last - first + 1)), integer(index.size - first + 1)) * body
        return self.build(at, "def", body, index, data=Label(name, "member"))

    def is_within(self, index: Size, first: Size, last: Size) -> bool:
        """Whether the index is plainly in the range. A bound one whose range is not written will be given this one."""
        return index in (first, last) or (self.is_at_most(first, index) and self.is_at_most(index, last))

    def is_at_most(self, small: Size, large: Size) -> bool:
        """Puts for each index, the innermost first, the worst end of its range."""
        gap = large - small
        for _ in range(8):
            indices = [(p[0], factor) for p, factor in gap.parts if len(p) == 1 and p[0].kind != "dimension"]
            if not indices:
                break
            symbol, factor = max(indices, key=lambda pair: (pair[0].kind == "integer", len(pair[0].needs)))
            if (end := (symbol.bounds or self.spans.get(symbol, (None, None)))[factor < 0]) is None:
                return True
            gap = gap.replace({symbol: end})
        grows = all(factor > 0 and symbol.kind == "dimension" for product, factor in gap.parts for symbol in product)
        return grows and gap.value(lambda _: 1) >= 0

    def call(self, name: str, function: Function, arguments: Sequence[Term], at: Token) -> Term:
        if len(arguments) != (count := len(function.parameters)):
            raise Fault(f"`{name}` takes {count} argument{'s' * (count != 1)}, not {len(arguments)}", at)
        try:
            body = self.applied_to(function, arguments, at)
        except Fault as fault:
            context = "" if fault.message.startswith("in the definition") else f"in the definition of `{name}`: "
            raise type(fault)(context + fault.message, at, fault.hint) from None
        return self.build(at, "def", body, *arguments, data=Label(name, "call"))

    def applied_to(self, function: Function, arguments: Sequence[Term], at: Token) -> Term:
        """The body with the arguments put in. Its derivatives and expectations must not take them in."""
        try:
            direct = self.body_of(function, arguments)
        except Misfit:
            if not any(word in token.text for token in function.body for word in _DERIVATIVE_WORDS):
                raise
            direct = None  # perhaps it is a derivative by a parameter, taken at a value
        if direct and direct.ops.isdisjoint((*DERIVATIVES, *EXPECTATIONS)):
            return direct
        stand_ins: dict[Symbol, Term] = {}
        apart = list(arguments)
        for i, (parameter, argument) in enumerate(zip(function.parameters, arguments, strict=True)):
            is_itself = argument.op == "var" and argument.data.name == parameter
            is_fixed = all(symbol.is_integer for symbol in argument.free)
            if not is_itself and not (direct and is_fixed) and argument.free.isdisjoint(self.builder.open):
                taken = [*self.bound, *self.scope.namesakes.get(parameter, ())]
                symbol = Symbol(parameter, argument.shape, "random" if argument.is_random else "real").fresh(taken)
                stand_ins[symbol], apart[i] = argument, var(symbol)
        body = self.body_of(function, apart)
        for symbol in [symbol for symbol in stand_ins if _is_constant_under_expectations(body, symbol, stand_ins)]:
            held = Symbol(symbol.name, symbol.shape, serial=symbol.serial)
            body, stand_ins[held] = substitute(body, {symbol: var(held)}), stand_ins.pop(symbol)
        body = self.substituted(body, stand_ins, at)
        return direct if direct and "at" not in body.ops else body

    def body_of(self, function: Function, arguments: Sequence[Term]) -> Term:
        reader = function.grammar(function.body, function.scope, self.builder)
        reader.local = dict(zip(function.parameters, arguments, strict=True))
        reader.bound = (*self.bound, *(symbol for argument in arguments for symbol in argument.free))
        reader.varied, reader.spans = self.varied, self.spans
        with self.nested():
            body = reader.expression()
        reader.expect_end()
        return body

    @contextmanager
    def nested(self) -> Iterator[None]:
        """One level deeper. Names bound in here are forgotten afterwards."""
        if self.builder.nesting >= limits.NESTING:
            raise Fault(f"this passes the limit of {limits.NESTING} levels of nesting", self.next)
        saved = self.local, self.bound, self.varied, self.sizing
        self.builder.nesting += 1
        try:
            yield
        finally:
            self.builder.nesting -= 1
            self.local, self.bound, self.varied, self.sizing = saved

    def bind(self, name: str, like: Symbol | None = None) -> Symbol:
        """A new bound variable, an integer unless it is to be `like` another, until the end of the nested part."""
        if len(self.bound) >= limits.DEPTH:
            raise Fault(f"this passes the limit of {limits.DEPTH} bound variables", self.next)
        symbol = (like or Symbol(name, kind="integer")).fresh((*self.scope.namesakes.get(name, ()), *self.bound))
        self.local, self.bound = {**self.local, name: var(symbol)}, (*self.bound, symbol)
        return symbol

    def bind_typed(self, like: Symbol) -> Symbol:
        """Bind an optimum's variable that has its type in place. Inside definitions too, it stands for its namesake."""
        twin, declared = self.bind(like.name, like), self.scope.names.get(like.name)
        if isinstance(declared, Term) and declared.op == "var" and declared.data.kind in ("real", "index"):
            self.varied = {**self.varied, declared.data: var(twin)}
        return twin

    def vary(self, name: str, at: Token) -> tuple[Symbol, Symbol]:
        """Bind a twin of a declared variable, which also stands for it inside definitions. Returns both."""
        declared = self.scope.names.get(name)
        if declared is None and not self.knows(name + "_"):
            raise self.unknown(name, at)
        if not isinstance(declared, Term) or declared.op != "var" or declared.data.kind not in ("real", "index"):
            self.meaning(name, at)
            raise Fault(f"cannot optimise over `{name}`: it is not a declared scalar, vector, matrix or index", at)
        twin = self.bind(name, declared.data)
        self.varied = {**self.varied, declared.data: var(twin)}
        return declared.data, twin

    def assumed_of(self, variables: Sequence[Symbol], at: Token) -> list[Term]:
        """The earlier assumptions that constrain these variables, said of their bound twins."""
        parts = (part for whole in self.scope.assumptions for part in conjuncts(whole))
        naming = [part for part in parts if part.free & set(variables) and not _gives_value(part, variables)]
        self.builder.constraining += naming
        return [self.substituted(part, self.varied, at) for part in naming]

    def all_of(self, statements: Sequence[Term], at: Token) -> Term:
        if len(statements) == 1:
            return statements[0]
        return conjunction(part for whole in self.build(at, "and", *statements).args for part in conjuncts(whole))


def conjuncts(statement: Term) -> tuple[Term, ...]:
    return statement.args if statement.op == "and" else (statement,)


def _gives_value(assumption: Term, variables: Sequence[Symbol]) -> bool:
    """Whether it says which point a variable is, as `t in argmin(...)` and `b = inv(A) y` do."""
    if assumption.op == "in":
        return any(point.op == "var" and point.data in variables for point in assumption.args[1:])
    if assumption.op not in ("eq", "eq_up_to_sign", "approx"):
        return False
    for side, other in (assumption.args, assumption.args[::-1]):
        if other.free.isdisjoint(variables) and (side.op == "var" or _unfolded(other).op in ("max", "min")):
            return True
    return False


def _unfolded(term: Term) -> Term:
    return _unfolded(term.args[0]) if term.op == "def" else term


def _is_constant_under_expectations(body: Term, parameter: Symbol, arguments: Mapping[Symbol, Term]) -> bool:
    """Whether each expectation round a random parameter is over a name of its own, which the argument holds too.

    So `c` is a constant in `E((z - c)^2)`, also for the argument `z`; but `u` is random in `E(u z) - E(u) E(z)`.
    """
    if not parameter.is_random:
        return False
    shared = {symbol for symbol in arguments[parameter].free if symbol.is_random}
    around = [node for node in body.walk() if node.op in EXPECTATIONS and parameter in node.free]
    return all(
        not operand.free.isdisjoint(shared) for node in around for operand in node.args if parameter in operand.free
    )
