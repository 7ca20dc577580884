"""The state of one reading of one statement: what its names stand for, and which choices it has made."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from symcheck import limits
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.building import Builder
from symcheck.elaboration.faults import Misfit, Undeclared
from symcheck.elaboration.scope import Broken, Meaning, Scope
from symcheck.syntax.parser import unexpected
from symcheck.syntax.tree import Node, spelling
from symcheck.terms.claims import Citation
from symcheck.terms.logic import conjuncts
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, conjunction, number, substitute, var


class Step(NamedTuple):
    """Where a relation stands, and what the author says of it."""

    statement: Term
    at: Token
    reason: str = ""
    citations: tuple[Citation, ...] = ()
    is_sure: bool = False  # none of the statement's doubts is about this relation


class Doubt(NamedTuple):
    """The formula may be meant with these words, so a proof of it stands and a counterexample does not."""

    words: str
    fault: Fault  # for a hypothesis or a definition, which cannot be left in doubt


class Range(NamedTuple):
    variable: Symbol
    first: Term
    last: Term


class Choice(NamedTuple):
    at: Token
    advice: str  # what the readings are, and how to write each
    options: int
    taken: int
    is_fallback: bool  # the later options count only if no shapes fit the first


class Reader:
    """`rules` has a function for each kind of node. `plan` says which option to take at a choice, if not the first."""

    def __init__(self, scope: Scope, rules: Mapping[str, Callable[[Reader, Node], Term]], plan: dict[str, int]) -> None:
        self.scope, self.rules, self.plan = scope, rules, plan
        self.builder = Builder(scope)
        self.build = self.builder.build
        self.choices: dict[str, Choice] = {}
        self.steps: list[Step] = []
        self.doubts: list[Doubt] = []
        self.identities: list[Token] = []  # each `\equiv` that may mean "for all values of some of these names"
        self.local: dict[str, Term] = {}  # bound variables and parameters
        self.bound: tuple[Symbol, ...] = ()  # by the binders around this point, hidden or not
        self.varied: dict[Symbol, Term] = {}  # the declared variables of the optima around, and their bound twins
        self.spans: dict[Symbol, tuple[Size | None, Size | None]] = {}  # the ranges of bound integers, where written
        self.sizing = False  # a new name declares a dimension
        self.is_latex = False
        self.following: list[tuple[Token, Node]] = []  # the later terms of the sum at hand, the next one last
        self.lower_sign = False  # `\pm` stands for minus
        self.double_signs = 0  # how many `\pm` were read, and not yet read the other way
        self.bare_functions = 0  # how many functions were written without their arguments
        self.unwritten: set[str] = set()  # the indices of sums that do not name them
        self.evaluated: list[Symbol] = []  # what bars such as `|_{t = 0}` have given values to
        self.barred: set[str] = set()  # what single bars have been read as
        self.looks: dict[str, str] = {}  # the alphabet in which each name was printed
        self.constraints: Sequence[Node] = ()  # that follow the statement, for its one optimum
        self.guards: dict[Token, list[Node]] = {}  # the conditions that stand beside single relations
        self.has_cases = False  # each relation that has a guard starts from the first side of its chain
        self.outer: list[Any] = []

    def term(self, node: Node) -> Term:
        if node.kind not in self.rules:
            raise unreadable(node)
        return self.rules[node.kind](self, node)

    def choose(self, subject: str | Node, at: Token, advice: str, options: int = 2, is_fallback: bool = False) -> int:
        """Which option holds in this reading. What is written alike in a statement is read alike."""
        key = advice + (subject if isinstance(subject, str) else spelling(subject))
        if (taken := self.plan.get(key, 0)) >= options:
            raise Misfit(advice, at)
        self.choices.setdefault(key, Choice(at, advice, options, taken, is_fallback))
        return taken

    def doubt(self, words: str, message: str, at: Token, hint: str) -> None:
        self.doubts.append(Doubt(words, Fault(message, at, hint)))

    def refuse_identities(self) -> None:
        """Beside an arrow or in a hypothesis, it matters which names "for all" speaks of."""
        if self.identities:
            message = "`\\equiv` has two readings: for the given values, and for all values of a name"
            raise Fault(message, self.identities[0], "write `=`, with any `\\forall x` after it")

    def substituted(self, term: Term, values: Mapping[Symbol, Term], at: Token) -> Term:
        self.scope.counts.hold_fixed(term, values, at)
        try:
            return substitute(term, values)
        except ShapeError as error:
            raise Misfit(str(error), at) from None

    def all_of(self, statements: Sequence[Term], at: Token) -> Term:
        if len(statements) == 1:
            return statements[0]
        return conjunction(conjuncts(self.build(at, "and", *statements)))

    def nested(self, at: Token) -> Reader:
        """For `with`: one level deeper. Names bound in there are forgotten afterwards."""
        if len(self.outer) >= limits.NESTING:
            raise Fault(f"this passes the limit of {limits.NESTING} levels of nesting", at)
        return self

    def __enter__(self) -> None:
        self.outer.append((self.scope, self.local, self.bound, self.varied, self.sizing))

    def __exit__(self, *_: object) -> None:
        self.scope, self.local, self.bound, self.varied, self.sizing = self.outer.pop()

    def end(self, node: Node) -> Term:
        """The end of a range, in which a new name declares a dimension."""
        with self.nested(node.at):
            self.sizing = True
            end = self.term(node)
        if end.size is None and (value := constant(end)) and value.denominator == 1 and 0 < value < 10**100:
            return number(value)  # such as 2^10
        return end

    def size(self, node: Node) -> Term:
        return self.as_integer(self.end(node), node.at)

    def as_integer(self, term: Term, at: Token) -> Term:
        return self.build(at, "span", term, term).args[0]

    def integer(self, node: Node) -> Size:
        return self.size(node).size or ONE

    @property
    def is_in_call(self) -> bool:
        """Whether the body of a defined function is being read."""
        return bool(self.outer) and self.outer[0][0] is not self.scope

    def knows(self, name: str) -> bool:
        return name in self.local or name in self.scope.names

    def is_declared(self, name: str) -> bool:
        """As itself, or as a family."""
        return self.knows(name) or name + "_" in self.scope.names

    def is_integer(self, name: str) -> bool:
        meaning = self.local.get(name) or self.scope.names.get(name)
        return isinstance(meaning, Term) and self.scope.counts.integer(meaning).size is not None

    def meaning(self, name: str, at: Token) -> Meaning | None:
        if name in self.local:
            return self.local[name]
        meaning = self.scope.names.get(name)
        if isinstance(meaning, Broken):
            raise Fault(f"`{name.rstrip('_')}` has no meaning, as line {meaning.line} could not be read", at)
        return self.substituted(meaning, self.varied, at) if self.varied and isinstance(meaning, Term) else meaning

    def new_dimension(self, name: str) -> Term:
        return var(self.scope.declare(Symbol(name, kind="dimension")))

    def unknown(self, name: str, at: Token, declaration: str = "") -> Fault:
        if self.knows(name + "_") and not declaration:
            return Fault(f"`{name}` is a family, so it needs an index, as in `{name}_i`", at)
        if not declaration:
            greek = len(name) > 1 and name[0].islower() and not name.endswith(("bar", "hat", "tilde"))
            kind = "matrix n x p" if name[0].isupper() else "scalar" if greek or name in "cst" else "vector p"
            declaration = f"{name} : {'index n' if name in 'ijkl' else 'dimension' if name in 'mnpd' else kind}"
        return Undeclared(f"`{name}` is not declared", at, f"declare it, as in `let {declaration}`")

    def bind(self, name: str, at: Token, like: Symbol | None = None) -> Symbol:
        """A new bound variable, an integer unless it is to be `like` another, until the end of the nested part."""
        if len(self.bound) >= limits.DEPTH:
            raise Fault(f"this passes the limit of {limits.DEPTH} bound variables", at)
        symbol = self.fresh(like or Symbol(name, kind="integer"))
        self.local, self.bound = {**self.local, name: var(symbol)}, (*self.bound, symbol)
        return symbol

    def fresh(self, like: Symbol, *near: Term) -> Symbol:
        """A twin of the symbol that is not declared, bound, or free in the terms."""
        free = (symbol for term in near for symbol in term.free)
        return like.fresh((*self.scope.namesakes.get(like.name, ()), *self.bound, *free))

    def last_of(self, index: Term) -> Size | None:
        """The end of the range of an index, if that is known."""
        if index.op != "var":
            return None
        bounds: tuple[Size | None, Size | None] = index.symbol.bounds or self.spans.get(index.symbol, (None, None))
        return bounds[1]


def ready(term: Term, at: Token) -> Node:
    """A node for a term that has been read already."""
    return Node("ready", at.respelt("ready", ""), value=term)


def unreadable(node: Node) -> Fault:
    """Why a node has no meaning where it stands."""
    at = node.at
    if isinstance(node.value, Fault):
        return node.value
    if node.kind == "unreadable":
        return Fault(at.text, at)
    if node.kind == "unpaired":
        return Fault(f"this `{at.text.strip('<>')}` is not closed, or closes nothing", at)
    if node.kind == "prose":
        hint = "put a remark after `&&` or in brackets, or write `symcheck: skip` before the display"
        return Fault(f'cannot read the words "{at.text[:60]}"', at, hint)
    if node.kind == "given":
        return Fault("a condition with `|` cannot stand here", node.signs[1], "write `E(x | y)` or `x | y ~ N(m, C)`")
    if node.kind == "span":
        return Fault("a range or a list of values can stand only in a condition, as in `i = 1, \\dots, n`", at)
    return unexpected(at, "a value")
