"""A SymPy relation, or a chain of expressions, with its assumptions as a source of one claim."""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy
from sympy.assumptions.assume import global_assumptions
from sympy.matrices.expressions.matexpr import MatrixElement

from symcheck.documents.tokens import Fault
from symcheck.elaboration.sympy_terms import PROPERTIES, Translator, counts_from_one, refusal
from symcheck.terms.claims import Claim, Link, Place, Section, Source, Unreadable, links
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, ZERO, Size, Symbol
from symcheck.terms.term import Term, number, var

PLACE = Place("<claim>", 1)

_STEPS = {"=": "eq", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_ALWAYS = ("real", "real_elements", "finite", "commutative")  # true of everything that a claim speaks of
_BEYOND_US = ("even", "odd", "prime", "composite", "irrational", "transcendental", "noninteger", "infinite")


def read_sympy(statement: Any, assumptions: Sequence[Any], name: str) -> tuple[Source, dict[Symbol, Any]]:
    """Also gives SymPy's symbol for each of ours. The assumptions of an enclosing `sympy.assuming` count too."""
    reader = _Reader()
    item: Claim | Unreadable
    try:
        item = reader.claim(statement, [*assumptions, *sorted(global_assumptions, key=str)], name)
    except Fault as fault:
        item = Unreadable(name, fault.message, PLACE, fault.hint)
    except ShapeError as error:
        item = Unreadable(name, str(error), PLACE)
    except RecursionError:
        item = Unreadable(name, "this is nested too deeply", PLACE)
    originals = {symbol: node for node, symbol in reader.symbols.items()}
    return Source(PLACE.file, (Section("", "", (item,)),)), originals


class _Reader:
    def __init__(self) -> None:
        self.symbols: dict[Any, Symbol] = {}
        self.term = Translator(self._declare)
        self._stated: dict[Any, list[str]] = {}
        self._dimensions: set[Any] = set()
        self._integers: set[Any] = set()
        self._sizes: list[Any] = []  # that the ranges of their symbols do not keep positive
        self._indexed: dict[Any, Any] = {}  # the size that each index runs over
        self._facts: list[Term] = []

    def claim(self, statement: Any, assumptions: list[Any], name: str) -> Claim:
        steps = list(_steps(statement)) if isinstance(statement, list | tuple) else []
        self._survey([statement, *(node for _, node, _ in steps), *assumptions])
        given = [fact for node in assumptions for fact in self._beyond_types(node)]
        hypotheses = [self._statement(fact) for fact in given]
        hypotheses += [Term("ge", self.term(size), number(1)) for size in self._sizes]
        if steps:
            sides = [self.term(node) for _, node, _ in steps]
            parts = [
                Link(self.term.finish(self.term.build(op, left, right)), PLACE, reason)
                for (op, _, reason), left, right in zip(steps[1:], sides, sides[1:], strict=False)
            ]
            whole = Term("and", *(part.statement for part in parts)) if parts[1:] else parts[0].statement
        else:
            whole = self._statement(statement)
            parts = [Link(link, PLACE) for link in links(whole)]
        return Claim(name, whole, tuple(parts), tuple(self.symbols.values()), (*self._facts, *hypotheses), PLACE)

    def _statement(self, node: Any) -> Term:
        if not (term := self.term.finish(self.term(node))).is_statement:
            raise refusal("a relation is needed here, such as Eq(left, right), not an expression")
        return term

    def _survey(self, nodes: list[Any]) -> None:
        """Use as a size or an index narrows a symbol's range: `m` is positive in the size `2 m`, but not in `m + 1`."""
        trees = [node for node in nodes if isinstance(node, sympy.Basic)]
        bound, sizes = set(), list[Any]()
        for part in (part for tree in trees for part in sympy.preorder_traversal(tree)):
            if isinstance(part, sympy.MatrixSymbol | sympy.Identity | sympy.ZeroMatrix | sympy.OneMatrix):
                sizes += part.shape
            elif isinstance(part, MatrixElement):
                self._indexed = dict(zip(part.indices, part.parent.shape, strict=True)) | self._indexed
            elif isinstance(part, sympy.Sum | sympy.Product):
                bound.update(part.variables)
                ends = [end for *_, last in part.limits for end in last.free_symbols if not end.is_integer]
                self._integers.update(ends)
                self._dimensions.update(end for end in ends if not end.is_nonnegative)
        for size in dict.fromkeys(sizes):
            self._integers |= size.free_symbols
            self._dimensions.update(symbol for symbol in size.free_symbols if size.subs(symbol, 0).is_nonpositive)
        self._sizes = [
            size for size in dict.fromkeys(sizes) if not size.is_positive and size.free_symbols - self._dimensions
        ]
        self._indexed = {index: size for index, size in self._indexed.items() if index not in bound}

    def _beyond_types(self, node: Any) -> Iterator[Any]:
        """A property of a bare symbol becomes part of its type."""
        if isinstance(node, sympy.And):
            for part in node.args:
                yield from self._beyond_types(part)
            return
        if node is sympy.true:  # such as x > 0 of a positive x
            return
        if isinstance(node, sympy.AppliedPredicate):
            name, subject = str(node.function.name), node.arguments[0]
            bare = isinstance(subject, sympy.MatrixSymbol | sympy.Symbol)
            if bare and (name in _ALWAYS or (name == "square" and getattr(subject, "is_square", False))):
                return
            if name in PROPERTIES and isinstance(subject, sympy.MatrixSymbol):
                self._stated.setdefault(subject, []).append(PROPERTIES[name])
                return
        yield node

    def _declare(self, node: Any) -> Symbol:
        if node not in self.symbols:
            symbol = self._matrix(node) if isinstance(node, sympy.MatrixSymbol) else self._scalar(node)
            self.symbols[node] = symbol = symbol.fresh(self.symbols.values())
            for name in symbol.properties:
                self.term.build("is", var(symbol), data=name)  # refuses a property that does not fit the shape
            if node.is_Symbol and not node.is_Matrix:
                signs = {
                    "lt": node.is_negative,
                    "le": node.is_nonpositive,
                    "ne": node.is_nonzero and symbol.kind == "index",
                    "gt": node.is_positive and symbol.kind == "index",
                }
                zero = number(1 if counts_from_one(symbol) else 0)
                self._facts += [Term(op, var(symbol), zero) for op, holds in signs.items() if holds]
        return self.symbols[node]

    def _matrix(self, node: Any) -> Symbol:
        shape = self.term.size(node.rows), self.term.size(node.cols)
        return Symbol(node.name, shape, properties=tuple(dict.fromkeys(self._stated.get(node, ()))))

    def _scalar(self, node: Any) -> Symbol:
        narrower = not node.is_zero and any(getattr(node, f"is_{name}") for name in _BEYOND_US)
        if narrower or node.is_real is False or not node.is_commutative or (node.is_algebraic and not node.is_integer):
            raise refusal(f"{node} must range over the real numbers or the integers, with at most a sign")
        is_integer = node.is_integer or node in self._integers
        if node in self._dimensions or (is_integer and node.is_positive):
            return Symbol(node.name, kind="dimension")
        if node in self._indexed and node not in self._integers:
            return Symbol(node.name, kind="index", bounds=(ONE, self.term.size(self._indexed[node])))
        if is_integer:  # a dimension has no upper bound, so neither has an index up to one
            most = Size.of(self._declare(sympy.Dummy(f"{node.name}_max", integer=True, positive=True)))
            return Symbol(node.name, kind="index", bounds=(ZERO if node.is_nonnegative else -most, most))
        properties = [name for name in ("positive", "nonnegative", "nonzero") if getattr(node, f"is_{name}")]
        return Symbol(node.name, properties=tuple(properties[:1]))


def _steps(chain: Sequence[Any]) -> Iterator[tuple[str, Any, str]]:
    """Each entry is an expression, or a tuple of it with a relation before it, a reason after it, or both."""
    if len(chain) < 2:
        raise refusal("a chain needs two expressions at least")
    for entry in chain:
        parts = list(entry) if isinstance(entry, tuple) else [entry]
        relation = parts.pop(0) if len(parts) > 1 and isinstance(parts[0], str) else "="
        reason = parts.pop() if len(parts) > 1 and isinstance(parts[-1], str) else ""
        if len(parts) != 1 or relation not in _STEPS:
            raise refusal('a step is an expression, (expression, "reason") or ("<=", expression, "reason")')
        yield _STEPS[relation], parts[0], reason
