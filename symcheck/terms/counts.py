"""Integers that are no polynomials, such as `rank(A)` and `min(m, n)`, where a size or an index is needed.

Each gets a symbol that is named by its text, and an assumption that gives the symbol its value. Such an assumption
always has exactly one solution, so it restricts nothing.
"""

from symcheck.terms.logic import conjuncts
from symcheck.terms.numbers import is_plain
from symcheck.terms.symbols import ZERO, Size, Symbol
from symcheck.terms.term import Term, integer, var
from symcheck.terms.text import to_text


def named_count(term: Term) -> tuple[Symbol, Term] | None:
    """The symbol that stands for the term, and its assumption. None if the term is no such integer.

    >>> m, n = (var(Symbol(name, kind="dimension")) for name in "mn")
    >>> symbol, assumption = named_count(Term("smaller", m, n))
    >>> symbol, counted(assumption) == (symbol, Term("smaller", m, n))
    (min(m, n), True)
    """
    if not (limits := _limits(term)):
        return None
    symbol = Symbol(to_text(term), kind="index", bounds=(ZERO, limits[0]))
    facts = [Term("le", var(symbol), integer(limit)) for limit in limits[1:]]
    if term.op in ("smaller", "larger"):  # what follows, in the form in which integers are reasoned about
        facts += [Term("ge", var(symbol), side) for side in term.args if term.op == "larger"]
        facts.append(Term("or", *(Term("eq", var(symbol), side) for side in term.args)))
    return symbol, Term("and", Term("eq", var(symbol), term), *facts)


def _limits(term: Term) -> list[Size]:
    """Sizes that the count never passes. It is never negative."""
    if term.op in ("rank", "dim"):
        return list(dict.fromkeys(term.args[0].shape))
    sizes = [arg.size for arg in term.args if arg.size is not None and _is_natural(arg.size)]
    if term.op in ("smaller", "larger") and len(sizes) == 2:
        return list(dict.fromkeys(sizes)) if term.op == "smaller" else [sizes[0] + sizes[1]]
    return []


def _is_natural(size: Size) -> bool:
    return is_plain(size) or any(is_count(symbol) and size is Size.of(symbol) for symbol in size.symbols)


def is_count(symbol: Symbol) -> bool:
    return symbol.kind == "index" and symbol.name.endswith(")")


def counted(assumption: Term) -> tuple[Symbol, Term] | None:
    """The symbol and the term, if `named_count` made this assumption. Reports leave such assumptions out."""
    first = next(conjuncts(assumption), assumption)
    if first.op == "eq" and first.args[0].op == "var" and is_count(first.args[0].symbol):
        return first.args[0].symbol, first.args[1]
    return None
