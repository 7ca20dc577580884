"""Terms as LaTeX, with the author's names and order of factors, in notation that `symcheck check` reads back."""

from collections.abc import Collection

from symcheck.report.notation import binders, expressions, functions, statements  # noqa: F401 (they hold the rules)
from symcheck.report.notation.printer import Printer
from symcheck.terms.shapes import NAMES
from symcheck.terms.term import Term

__all__ = ["Printer", "names_in", "to_latex"]


def to_latex(term: Term, names: Collection[str] = ()) -> str:
    """An expression or statement, without dollar signs. `names` are in scope, so notation must not clash with them."""
    return Printer({*names, *names_in(term)}).text(term)


def names_in(term: Term) -> set[str]:
    named = (node.name for node in term.walk() if node.op in NAMES or node.op == "def")
    return {*named, *(symbol.name for symbol in term.free)}
