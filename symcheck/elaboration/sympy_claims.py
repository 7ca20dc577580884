"""A SymPy relation, or a chain of expressions, with its assumptions as a source of one claim."""

from collections.abc import Iterator, Sequence
from typing import Any

import sympy
from sympy.assumptions.assume import global_assumptions
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from symcheck.documents.tokens import Fault
from symcheck.elaboration.functions import declared_property
from symcheck.elaboration.sympy_terms import HERE, PROPERTIES, Translator, counts_from_one, refusal
from symcheck.terms.claims import Claim, Link, Place, Section, Source, Unreadable, links
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, ZERO, Size, Symbol
from symcheck.terms.term import Term, number, var

PLACE = Place("<claim>", 1)

_STEPS = ("=", "<", "<=", ">", ">=")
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
                Link(self.term.finish(self.term.related(sign, left, right)), PLACE, reason)
                for (sign, _, reason), left, right in zip(steps[1:], sides, sides[1:], strict=False)
            ]
            whole = Term("and", *(part.statement for part in parts)) if parts[1:] else parts[0].statement
        else:
            whole = self._statement(statement)
            parts = [Link(link, PLACE) for link in links(whole)]
        drawn = [var(symbol) for node, symbol in self.symbols.items() if _distribution(node)]
        hypotheses += [Term("independent", *drawn)] if drawn[1:] else []  # as `sympy.stats` takes them to be
        counts = self.term.reader.scope.counts
        symbols = counts.in_order([*self.symbols.values(), *counts.assumptions])
        return Claim(
            name, whole, tuple(parts), symbols, (*self._facts, *hypotheses, *counts.assumptions.values()), PLACE
        )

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
        if isinstance(node, AppliedUndef):
            return self._function(node)
        if node not in self.symbols:
            if type(node).__name__ == "RandomSymbol":
                return self._random(node)
            symbol = self._matrix(node) if isinstance(node, sympy.MatrixSymbol) else self._scalar(node)
            self.symbols[node] = symbol = symbol.fresh(self.symbols.values())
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
        bare, stated = var(Symbol(node.name, shape)), dict.fromkeys(self._stated.get(node, ()))
        properties = (declared_property(self.term.reader, bare, name, HERE) for name in stated)
        return Symbol(node.name, shape, properties=tuple(properties))

    def _function(self, call: Any) -> Symbol:
        if call.func not in self.symbols:
            _require_real(call, may_be_integer=False)
            if call.is_nonpositive:
                raise refusal(f"the values of {call.func} can be positive, nonnegative or nonzero; negate it")
            takes = tuple(self.term(argument).shape for argument in call.args)
            symbol = Symbol(call.func.name, properties=_sign_of(call), takes=takes)
            self.symbols[call.func] = symbol.fresh(self.symbols.values())
        return self.symbols[call.func]

    def _random(self, node: Any) -> Symbol:
        """A variable of `sympy.stats`. A bare `RandomSymbol` has any law."""
        law, kind = _distribution(node), type(_distribution(node)).__name__
        if kind not in ("NormalDistribution", "ChiSquaredDistribution") and type(node.pspace).__name__ != "PSpace":
            raise refusal(f"of SymPy's laws, only Normal and ChiSquared of a scalar can be checked, not that of {node}")
        given = [self.term(parameter) for parameter in law.args] if law else []
        self.symbols[node] = symbol = Symbol(node.name, kind="random").fresh(self.symbols.values())
        if kind == "NormalDistribution":
            variance = Term("pow", given[1], number(2))
            self._facts += [Term("gt", given[1], number(0)), self.term.build("normal", var(symbol), given[0], variance)]
        elif law:
            self._facts.append(self.term.build("chi2", var(symbol), given[0]))
        return symbol

    def _scalar(self, node: Any) -> Symbol:
        _require_real(node, may_be_integer=True)
        is_integer = node.is_integer or node in self._integers
        if node in self._dimensions or (is_integer and node.is_positive):
            return Symbol(node.name, kind="dimension")
        if node in self._indexed and node not in self._integers:
            return Symbol(node.name, kind="index", bounds=(ONE, self.term.size(self._indexed[node])))
        if is_integer:  # a dimension has no upper bound, so neither has an index up to one
            most = Size.of(self._declare(sympy.Dummy(f"{node.name}_max", integer=True, positive=True)))
            return Symbol(node.name, kind="index", bounds=(ZERO if node.is_nonnegative else -most, most))
        return Symbol(node.name, properties=_sign_of(node))


def _require_real(node: Any, may_be_integer: bool) -> None:
    narrower = not node.is_zero and any(getattr(node, f"is_{name}") for name in _BEYOND_US)
    is_algebraic = node.is_algebraic and not (may_be_integer and node.is_integer)
    if narrower or node.is_real is False or not node.is_commutative or is_algebraic:
        integers = " or the integers" if may_be_integer else ""
        raise refusal(f"{node} must range over the real numbers{integers}, with at most a sign")


def _sign_of(node: Any) -> tuple[str, ...]:
    return tuple(name for name in ("positive", "nonnegative", "nonzero") if getattr(node, f"is_{name}"))[:1]


def _distribution(node: Any) -> Any:
    return getattr(getattr(node, "pspace", None), "distribution", None)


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
        yield relation, parts[0], reason
