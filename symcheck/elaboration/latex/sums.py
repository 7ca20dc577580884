"""Sums, products and counts over ranges."""

from __future__ import annotations

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import Run
from symcheck.elaboration.latex.products import BIG, fold, give_back, product, side_by_side
from symcheck.elaboration.latex.ranges import Binding, clauses_of
from symcheck.elaboration.latex.scripts import run_of, take_script
from symcheck.syntax.latex.commands import BRACKETS, INDEX_LETTERS
from symcheck.syntax.tree import Node, joined, leaf, lone, names_in, split, tokens_of
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term


def big_operator(run: Run) -> Term:
    reader, at, below, above = run.reader, run.take().at, take_script(run, "_"), take_script(run, "^")
    if not below or lone(below, "number"):
        index = _unwritten_index(run)
        below = joined("chain", [index, below], at.respelt("sign", "=")) if index and below else index
    with reader.nested(at):
        binding = Binding(reader, clauses_of(below) if below else [], True, reader.integer(above) if above else None)
        if not binding.indices or binding.variables:
            raise Fault("cannot tell the index of this sum", at, "write `\\sum_{i=1}^n`")
        symbols, is_bracketed = {index.symbol for index in binding.indices}, run.sees(*BRACKETS, "\\frac")
        body = run.signed(product) if at.text == "\\sum" else _multiplicand(run, symbols, at)
        _refuse_stray_index(run, binding, at)
        if at.text == "\\prod" and body.shape != SCALAR and (binding.descends or binding.indices[1:]):
            raise Fault("cannot tell in which order these matrices are multiplied", at, "write `\\prod_{i=1}^n`")
        if body.op in ("mul", "div") and not is_bracketed:  # as in the quotient of two sums
            inner, other = body.args
            if other.op in ("sum", "prod") and symbols.isdisjoint(other.free):
                return reader.build(at, body.op, binding.over(at.text[1:], inner, at), other)
        return binding.over(at.text[1:], body, at)


def _unwritten_index(run: Run) -> Node | None:
    """The one undeclared index letter in the product that follows, if there is one."""
    names = {token.text: token for item in run.stack for token in names_in(item)}
    letters = [name for name in (*INDEX_LETTERS, "n", "t") if name in names and not run.reader.is_declared(name)]
    letters = letters or [name for name in INDEX_LETTERS if name in names and name in run.reader.unwritten]
    run.reader.unwritten.update(letters)
    return run_of(leaf(names[letters[0]])) if len(letters) == 1 else None


def _refuse_stray_index(run: Run, binding: Binding, at: Token) -> None:
    """In `\\sum_i a_i + b_i` with a declared `i`, the second term may be meant as part of the sum."""
    declared = {index.at.text for index in binding.indices if index.at.text in run.reader.scope.names}
    for _, term in run.following if declared else ():
        texts = {token.text for token in tokens_of(term)}
        if declared & texts and texts.isdisjoint((*BIG, "max", "min")):
            raise Fault("this has two readings: with the later term inside the sum, and outside it", at, "add brackets")


def _multiplicand(run: Run, symbols: set[Symbol], at: Token) -> Term:
    """Unlike a sum, a product changes with a constant factor, so one at the end must be plainly outside."""
    factors = side_by_side(run, lambda _: run.starts_factor() or run.peek(1).at.text not in BIG)
    advice = "the last factor is inside the product or outside it; add brackets"
    while len(factors) > 1 and symbols.isdisjoint(factors[-1][1].free):
        if factors[-1][1].op not in ("prod", "sum") and run.reader.choose("", at, advice):
            break
        give_back(run, [factors.pop()])
    return fold(run.reader, factors)


def count(run: Run) -> Term:
    reader, at = run.reader, run.take().at
    if not run.sees("\\{") or len(parts := split(run.take().parts[0], ":", "|")) != 2:
        raise Fault("a count is written `\\#\\{ 1 \\le i \\le n : ... \\}`", at)
    with reader.nested(at):
        binding = Binding(reader, clauses_of(parts[0]), summing=True)
        return binding.over("count", reader.term(parts[1]), at)
