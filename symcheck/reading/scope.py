"""What the names mean at one point of a file, and what has been assumed by then."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from symcheck.reading.tokens import Token
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, var

if TYPE_CHECKING:
    from symcheck.reading.grammar import Grammar


class Family(NamedTuple):
    """`let y_i = body for i in first..last`."""

    body: Term
    variable: Symbol
    bounds: tuple[Term, Term]
    guards_itself: bool  # the body is undefined wherever the index is out of bounds


class Function(NamedTuple):
    """Its parameters have no types, so each call reads the body again, in the scope of the definition."""

    parameters: tuple[str, ...]
    body: tuple[Token, ...]
    grammar: type[Grammar]
    scope: Scope


class Broken(NamedTuple):
    """A name whose `let` could not be read."""

    line: int


Meaning = Term | Symbol | Family | Function | Broken  # a Symbol is a declared family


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
    matrix_norm: str = ""  # what LaTeX's norm of a matrix means without a subscript: "F" or "2"
    weights: dict[Term, int] = field(default_factory=dict)  # shared by the whole file; see `building.weight`
    tables: dict[tuple[object, ...], Term] = field(default_factory=dict)  # likewise shared, so each is read once

    def copy(self) -> Scope:
        return replace(self, names=dict(self.names), namesakes=dict(self.namesakes))

    def declare(self, symbol: Symbol) -> Symbol:
        """Add a symbol like this one, but distinct from all earlier ones."""
        earlier = self.namesakes.get(symbol.name, ())
        symbol = symbol.fresh(earlier)
        self.namesakes[symbol.name] = (*earlier, symbol)
        if symbol.is_family:
            self.give_meaning(symbol.name + "_", symbol)
        else:
            self.give_meaning(symbol.name, var(symbol))
        self.symbols += (symbol,)
        return symbol

    def give_meaning(self, name: str, meaning: Meaning) -> None:
        """A declaration that this hides holds no longer, except where its symbol is still spoken of."""
        earlier, self.names[name] = self.names.get(name), meaning
        hidden = earlier.data if isinstance(earlier, Term) and earlier.op == "var" else earlier
        if isinstance(hidden, Symbol) and not hidden.is_integer:
            self.symbols = tuple(symbol for symbol in self.symbols if symbol is not hidden)

    def symbols_for(self, statement: Term) -> tuple[Symbol, ...]:
        """All that is declared, with the hidden symbols that the statement or the assumptions hold."""
        missing = (self.assumed_symbols | statement.free).difference(self.symbols)
        return self.symbols + tuple(sorted(missing, key=lambda symbol: (len(symbol.needs), symbol.order)))

    def extents(self, body: Term, index: Symbol) -> set[tuple[Size, Size]]:
        """The ranges that the index has in the places where it picks a member, an entry or an eigenvalue."""
        found, i = set(), var(index)
        seen, waiting = set(), [body]
        while waiting:
            term = waiting.pop()
            if term in seen or index not in term.free:
                continue
            seen.add(term)
            family = self.names.get(term.data.name + "_") if term.op == "def" else None
            if isinstance(family, Family) and term.data.style == "member" and term.args[1] is i:
                found.add((family.bounds[0].size or ONE, family.bounds[1].size or ONE))
                continue
            if term.op == "member" and term.args[0] is i:
                found.add(term.data.bounds)
            elif term.op in ("part", "eigval", "eigvec"):
                whole, *selectors = term.args
                sizes = whole.shape[whole.shape[0] is ONE and len(selectors) == 1 :]
                found |= {(ONE, size) for size, selector in zip(sizes, selectors, strict=False) if selector is i}
            elif term.op in ("singval", "leftvec", "rightvec") and term.args[1] is i:
                found |= {(ONE, size) for size in term.args[0].shape}
            waiting += term.args
        return found
