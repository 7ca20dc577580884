"""`rank(A)`, `dim(V)` and `min(m, n)` where an integer is needed. `terms.counts` gives each a symbol."""

from collections.abc import Collection, Iterable

from symcheck.documents.tokens import Token
from symcheck.elaboration.faults import Misfit
from symcheck.terms.counts import named_count
from symcheck.terms.numbers import is_plain
from symcheck.terms.shapes import BINDERS, DERIVATIVES
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var


class Counts:
    """Those of one section. A claim assumes only the ones that it uses."""

    def __init__(self, assumptions: dict[Symbol, Term] | None = None) -> None:
        self.assumptions = dict(assumptions or {})

    def term_of(self, symbol: Symbol) -> Term:
        return self.assumptions[symbol].args[0].args[1]

    def integer(self, term: Term) -> Term:
        """The term with a symbol for each count in it. Its `size` tells whether that has made it an integer."""
        if term.size is not None or term.is_random:
            return term
        if term.op == "def":
            return term.with_args((self.integer(term.args[0]), *term.args[1:]))
        if term.op in ("add", "sub", "mul", "neg", "smaller", "larger"):
            term = term.with_args(map(self.integer, term.args))
        if term.op in ("smaller", "larger"):
            term = Term(term.op, *sorted(term.args, key=lambda side: str(side.size)))
            for low, high in (term.args, term.args[::-1]):
                if low.size is not None and high.size is not None and is_plain(high.size - low.size):
                    return low if term.op == "smaller" else high
        known = next((symbol for symbol in self.assumptions if self.term_of(symbol) is term), None)
        if known or not (named := named_count(term)):
            return var(known) if known else term
        symbol = named[0].fresh(self.assumptions)
        equation, *bounds = named[1].args
        bounds = [substitute(bound, {named[0]: var(symbol)}) for bound in bounds]
        self.assumptions[symbol] = Term("and", equation.with_args((var(symbol), term)), *bounds)
        return var(symbol)

    def in_order(self, symbols: Iterable[Symbol]) -> tuple[Symbol, ...]:
        """The symbols, each after all that its declaration or its count rests on."""
        placed: dict[Symbol, None] = {}

        def place(symbol: Symbol) -> None:
            if symbol not in placed:
                for earlier in sorted(self.term_of(symbol).free if symbol in self.assumptions else symbol.needs):
                    place(earlier)
                placed[symbol] = None

        for symbol in symbols:
            place(symbol)
        return tuple(placed)

    def hold_fixed(self, term: Term, varying: Collection[Symbol], at: Token) -> None:
        """A count's symbol hides what it depends on, so nothing of that may vary."""
        for symbol in sorted(term.free & self.assumptions.keys()):
            if moved := [each for each in self.in_order([symbol]) if each in varying]:
                message = f"`{symbol.name}` cannot be a size or an index here, where `{moved[0].name}` varies"
                raise Misfit(message, at, f"use an index `k`, with the condition `k = {symbol.name}`")

    def check(self, term: Term, at: Token) -> None:
        for node in term.walk() if self.assumptions else ():
            if node.op in BINDERS or node.op in DERIVATIVES:
                self.hold_fixed(node, node.bound if node.op in BINDERS else [node.args[1].symbol], at)
