"""What the names mean at one point of a file, and what has been assumed by then."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from symcheck.elaboration.counts import Counts
from symcheck.syntax.tree import Node
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, var


class Family(NamedTuple):
    """`let y_i = body for i in first..last`."""

    body: Term
    variable: Symbol
    bounds: tuple[Term, Term]
    guards_itself: bool  # the body is undefined wherever the index is out of bounds


class Function(NamedTuple):
    """Its parameters have no types, so each call reads the body again, in the scope of the definition."""

    parameters: tuple[str, ...]
    body: Node
    words: tuple[str, ...]  # the text of each token in it
    scope: Scope


class Broken(NamedTuple):
    """A name whose `let` could not be read."""

    line: int


Meaning = Term | Symbol | Family | Function | Broken  # a Symbol is a declared family or an unknown function


@dataclass
class Scope:
    """A family `x_i` stands in `names` as `x_`, so that `x` can be something else."""

    folder: Path
    names: dict[str, Meaning] = field(default_factory=dict)
    symbols: tuple[Symbol, ...] = ()
    namesakes: dict[str, tuple[Symbol, ...]] = field(default_factory=dict)  # the symbols by name, hidden ones too
    assumptions: tuple[Term, ...] = ()
    assumed_symbols: frozenset[Symbol] = frozenset()
    constraining: tuple[Term, ...] = ()  # the assumptions that constrain optima in definitions and assumptions
    lost_line: int | None = None  # of a statement that may be a hypothesis, and could not be read
    provisos: dict[Symbol, str] = field(default_factory=dict)  # unread words beside a hypothesis; replaced, not changed
    matrix_norm: str = ""  # what LaTeX's norm of a matrix means without a subscript: "F" or "2"
    looks: dict[str, str] = field(default_factory=dict)  # how hypotheses and definitions print a name: `phi`, `varphi`
    letters: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of `write eigvec as u`; replaced, not changed
    weights: dict[Term, int] = field(default_factory=dict)  # shared by the whole file; see `building.weight`
    built: dict[tuple[object, ...], Term] = field(default_factory=dict)  # likewise; what `Builder` has checked
    tables: dict[tuple[object, ...], Term] = field(default_factory=dict)  # likewise shared, so each is read once
    counts: Counts = field(default_factory=Counts)  # shared by a section

    def copy(self) -> Scope:
        return replace(self, names=dict(self.names), namesakes=dict(self.namesakes), looks=dict(self.looks))

    def declare(self, symbol: Symbol) -> Symbol:
        """Add a symbol like this one, but distinct from all earlier ones."""
        earlier = self.namesakes.get(symbol.name, ())
        symbol = symbol.fresh(earlier)
        self.namesakes[symbol.name] = (*earlier, symbol)
        if symbol.is_family:
            self.give_meaning(symbol.name + "_", symbol)
        else:
            self.give_meaning(symbol.name, symbol if symbol.is_function else var(symbol))
        self.symbols += (symbol,)
        return symbol

    def variable(self, name: str) -> Symbol | None:
        """The symbol, if the name is declared, and is neither defined nor a family."""
        meaning = self.names.get(name)
        return meaning.symbol if isinstance(meaning, Term) and meaning.op == "var" else None

    def assume(self, statement: Term) -> None:
        self.assumptions += (statement,)
        self.assumed_symbols |= statement.free

    def give_meaning(self, name: str, meaning: Meaning) -> None:
        """A declaration that this hides holds no longer, except where its symbol is still spoken of."""
        hidden, self.names[name] = self.variable(name) or self.names.get(name), meaning
        self.looks.pop(name, None)
        if name.endswith("_") and isinstance(hidden, Broken):  # a failed `let x_i` has marked `x_i` too
            self.names = {
                other: each for other, each in self.names.items() if each != hidden or not other.startswith(name)
            }
        if isinstance(hidden, Symbol) and not hidden.is_integer:
            self.symbols = tuple(symbol for symbol in self.symbols if symbol is not hidden)

    def symbols_for(self, used: frozenset[Symbol]) -> tuple[Symbol, ...]:
        """All that is declared, with the other symbols that are used or that the assumptions hold."""
        needed = self.assumed_symbols | used
        missing = sorted(needed.difference(self.symbols), key=lambda symbol: (len(symbol.needs), symbol.order))
        hiding = {symbol.name for symbol in missing if symbol not in self.namesakes.get(symbol.name, ())}
        shown = [symbol for symbol in self.symbols if symbol in needed or symbol.name not in hiding]
        return self.counts.in_order([*shown, *missing])

    def proviso_of(self, statement: Term) -> str:
        """Words that may be a further hypothesis about its names, or about those that hypotheses tie them to."""
        if not self.provisos:
            return ""
        named = {symbol for symbol in statement.free if not symbol.is_integer}
        tied = named if named.isdisjoint(self.assumed_symbols) else named | self.assumed_symbols
        return next((words for symbol, words in self.provisos.items() if symbol in tied), "")

    def extents(self, body: Term, index: Symbol, shifted: bool = False) -> set[tuple[Size, Size]]:
        """The ranges that the index has in the places where it picks a member, an entry or an eigenvalue.

        If `shifted`, the places count too where a number is added to it.
        """
        uses: list[tuple[Term, Size, Size]] = []
        seen, waiting = set(), [body]
        while waiting:
            term = waiting.pop()
            if term in seen or index not in term.free:
                continue
            seen.add(term)
            family = self.names.get(term.name + "_") if term.op == "def" else None
            if isinstance(family, Family) and term.label.style == "member" and index in term.args[1].free:
                uses.append((term.args[1], family.bounds[0].size or ONE, family.bounds[1].size or ONE))
                continue
            if term.op == "member":
                uses.append((term.args[0], *term.symbol.range))
            elif term.op in ("part", "eigval", "eigvec"):
                whole, *selectors = term.args
                sizes = whole.shape[1:] if whole.shape[0] is ONE and len(selectors) == 1 else whole.shape
                uses += [(selector, ONE, size) for size, selector in zip(sizes, selectors, strict=False)]
            elif term.op in ("singval", "leftvec", "rightvec"):
                uses += [(term.args[1], ONE, size) for size in term.args[0].shape]
            waiting += term.args
        shifts = [((use.size - Size.of(index)).constant, first, last) for use, first, last in uses if use.size]
        return {(first - by, last - by) for by, first, last in shifts if by == 0 or (by and shifted)}
