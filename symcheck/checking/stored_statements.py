"""A stored statement may come from anywhere. It must be one that a reader could make, and is shown as it is checked."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path

from symcheck import limits
from symcheck.errors import InputError
from symcheck.kernel.proofs import Rejected
from symcheck.tables import galton, read_exact
from symcheck.terms.claims import Claim
from symcheck.terms.counts import is_count
from symcheck.terms.shapes import BINDERS, NAMES, RANGES, Data, ShapeError
from symcheck.terms.symbols import SCALAR, Size, Symbol
from symcheck.terms.term import Term, number, var
from symcheck.terms.text import CALLED, KEYWORDS, declaration_text, to_text

_NAME = re.compile(r"[^\W\d_][\w.\u0300-\u036f]*'*")
_NOT_IN_STATEMENTS = frozenset(("every", "surely", "attained", "finite", "interchangeable", "partial", "smooth"))
_MOST_SHOWN = 400  # numbers of a table


def check_readable(claim: Claim) -> None:
    """Raises `Rejected`. The shapes have been checked as the terms were built."""
    whole = Term("and", *claim.assumptions, claim.statement)
    _need(whole.free.union(*(symbol.needs for symbol in claim.symbols)) <= set(claim.symbols), "a name is not declared")
    _need(whole.ops.isdisjoint(_NOT_IN_STATEMENTS), "it has a form that only proofs have")
    _need(whole.depth <= 2 * limits.DEPTH and _weight(whole) <= 10 * limits.EXPANDED_SIZE, "it is too large")
    for symbol in claim.symbols:
        _check_symbol(symbol)
    tables: dict[tuple[str, ...], Term] = {}
    for node in whole.walk():
        _need(node.op not in ("and", "or") or node.args, f"an `{node.op}` is empty")
        if node.op == "data":
            _check_table(node.table)
            _need(tables.setdefault(node.table.words, node) is node, f"two tables stand under {to_text(node)}")
        for symbol in node.bound if node.op in BINDERS else ():
            _check_symbol(symbol, is_range=node.op in RANGES)


def _need(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(f"no file of claims could give this statement: {fault}")


def _weight(whole: Term) -> int:
    """With its definitions written out."""

    @cache
    def weight(term: Term) -> int:
        return 1 + sum(map(weight, term.args[:1] if term.op == "def" else term.args))

    return weight(whole)


def _check_symbol(symbol: Symbol, is_range: bool = False) -> None:
    name, is_plain = _plain_name(symbol), symbol.shape == SCALAR and not symbol.properties
    _need(_NAME.fullmatch(name) and len(name) <= limits.NAME_LENGTH, f"{name[:40]!r} is no name")
    _need(type(symbol.serial) is int and all(size.is_integer for size in symbol.needs), f"{name} is malformed")
    fits = {
        "real": True,
        "random": True,
        "iid": symbol.bounds is not None,
        "index": is_plain and symbol.bounds is not None,
        "dimension": is_plain and symbol.bounds is None,
        "integer": is_plain and is_range,
    }
    _need(fits.get(symbol.kind) and len(symbol.shape) == 2, f"{name} has no type of the language")
    _need(all(size.constant is None or size.constant > 0 for size in symbol.shape), f"{name} has no entries")
    try:
        for word in symbol.properties:
            Term("is", var(Symbol(name, symbol.shape)), data=word)
    except ShapeError as error:
        _need(False, str(error))


def _plain_name(symbol: Symbol) -> str:
    """A count is named by its text, such as `rank(A)`. Only its assumption says what it is, so the text is hidden."""
    return "k" if is_count(symbol) and symbol.name.isprintable() else symbol.name


def _check_table(table: Data) -> None:
    words, rows = table
    _need(words and all(type(word) is str for word in words), "a table has no name")
    is_table = all(len(row) == len(rows[0]) > 0 and all(type(x) is Fraction for x in row) for row in rows)
    _need(is_table, f"{words[0]} is no table of numbers")
    if words[0] in galton.COLUMNS:
        try:
            own = tuple(read_exact(words[0], Path(), words[1:]).rows)
        except InputError:
            own = ()
        _need(tuple(rows) == own, f'other rows stand under data("{words[0]}")')


class Shown:
    """A claim's terms for a report with no source beside it: definitions written out, and no two names alike."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._whole = claim, Term("and", *claim.assumptions, claim.statement)
        built_in = {CALLED.get(op, op) for op in self._whole.ops}
        self._reserved, self._taken = built_in | KEYWORDS, set[tuple[str, bool]]()
        self._families = {symbol.name for symbol in claim.symbols if symbol.is_family}
        self._symbols: dict[Symbol, Symbol] = {}
        self.term = cache(self._written_out)
        for symbol in claim.symbols:
            self._symbol(symbol)

    def given(self) -> str:
        """What the claim takes for granted."""
        lets = [f"let {declaration_text([self._symbol(symbol)])}" for symbol in self._claim.symbols]
        assumed = [f"assume {to_text(self.term(assumption))}" for assumption in self._claim.assumptions]
        return "; ".join([*lets, *assumed, *self._tables()])

    def _tables(self) -> Iterator[str]:
        for node in self._whole.walk():
            if node.op == "data" and node.table.words[0] not in galton.COLUMNS:
                rows = node.table.rows
                if len(rows) * len(rows[0]) <= _MOST_SHOWN:
                    yield f"{to_text(node)} is the stored table {_listed(rows)}"
                else:
                    sums = _listed([[sum(column, Fraction(0)) for column in zip(*rows, strict=True)][:_MOST_SHOWN]])
                    yield f"{to_text(node)} is a stored table of {len(rows)} rows, whose columns add up to {sums}"

    def _written_out(self, term: Term) -> Term:
        if term.op == "def":
            return self.term(term.args[0])
        data = term.data
        if term.op in NAMES:
            data = self._symbol(term.symbol)
        elif term.op in BINDERS:
            data = tuple(map(self._symbol, term.bound))
        return Term(term.op, *map(self.term, term.args), data=data)

    def _symbol(self, symbol: Symbol) -> Symbol:
        if symbol not in self._symbols:
            resized = symbol.resized({size: Size.of(self._symbol(size)) for size in sorted(symbol.needs)})
            name = _plain_name(symbol)
            stem, _, script = name.partition("_")
            if script and stem in self._families:  # it would look like a member
                name = stem + script
            choices = (name + (str(n) if n > 1 else "") for n in count(1))
            if symbol in self._claim.symbols:
                name = next(x for x in choices if x not in self._reserved and (x, symbol.is_family) not in self._taken)
                self._taken.add((name, symbol.is_family))
            else:  # the printer keeps a bound name apart from those around it
                name = next(x for x in choices if x not in self._reserved)
            self._symbols[symbol] = Symbol(
                name, resized.shape, symbol.kind, symbol.properties, resized.bounds, len(self._symbols), resized.takes
            )
        return self._symbols[symbol]


def _listed(rows: Sequence[Sequence[Fraction]]) -> str:
    return "[" + "; ".join(", ".join(to_text(number(x)) for x in row) for row in rows) + "]"
