"""Matching a lemma's patterns against terms, up to the order of sums and the grouping of products."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from symcheck.kernel.definitions import definition
from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.sums import slope
from symcheck.terms.arithmetic import added, flipped, multiplied, negated, unless_one
from symcheck.terms.shapes import BINDERS, VECTORS, ShapeError
from symcheck.terms.symbols import SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, substitute, var
from symcheck.work import meter

Binding = dict[Symbol, Term]
SYNONYMS = frozenset(
    (
        "def",
        "inv",
        "sqrt",
        "abs",
        "div",
        "dot",
        "singval",
        "norm2",
        "Var",
        "Var_given",
        "Cov",
        "Corr",
        "mean",
        "tan",
        "eigvec",
        "leftvec",
        "rightvec",
        "norm_inf",
        "nuclear",
        "cond",
        "sign",
        "proj",
        "dim",
        "spanned",
        "max_of",
        "min_of",
        "pair_eigval",
        "pair_eigvec",
        "pair_eigvecs",
    )
)


@lru_cache(maxsize=8192)
def view(term: Term) -> Term:
    """The term, with synonyms at its top replaced."""
    if term.op in SYNONYMS:
        return view(definition(term) or term)
    if term.op == "pow" and (size := term.args[1].size) and size.constant in (-1, 1, 2, 3):
        return view(Term("pinv", term.args[0]) if size.constant < 0 else multiplied([term.args[0]] * size.constant))
    if term.op in ("ge", "gt"):
        return Term("le" if term.op == "ge" else "lt", *term.args[::-1])
    return term


_LANDMARKS = frozenset(("add", "pinv", "sqrtm", "eigval", "block", "kron", "hadamard", "E", "det", "rank", "norm"))


@lru_cache(maxsize=8192)
def landmarks(term: Term) -> frozenset[str]:
    """Operators that matching does not see through, so that a term matches a pattern only if it has the pattern's."""
    plain = view(term)
    if plain.size is not None or (plain.op == "pinv" and view(plain.args[0]).op == "num"):
        return frozenset()
    return (_LANDMARKS & {"add" if plain.op == "sub" else plain.op}).union(*map(landmarks, plain.args))


def _as_columns(term: Term) -> Term:
    """`eigvecs(S, k)` and `eigvec(S, k)` are also written as parts of `eigvecs(S)`."""
    return (definition(term) or term) if term.op in VECTORS and term.args[1:] else term


def transposed(term: Term) -> Term:
    return term if term.shape == SCALAR or term.op == "identity" else flipped(term)


class Factors(NamedTuple):
    number: Fraction
    scalars: tuple[Term, ...]
    chain: tuple[Term, ...]


@lru_cache(maxsize=8192)
def factors(term: Term, top: bool = True) -> Factors:
    """An inner product counts as one scalar, unless it is the whole term."""
    term = view(term)
    if term.op == "num":
        return Factors(Fraction(term.digits), (), ())
    if term.op == "pinv" and view(term.args[0]).op == "num" and (value := Fraction(view(term.args[0]).digits)):
        return Factors(1 / value, (), ())
    if term.op in ("neg", "transpose"):
        value, scalars, chain = factors(term.args[0], top)
        return (
            Factors(-value, scalars, chain)
            if term.op == "neg"
            else Factors(value, scalars, tuple(map(transposed, chain[::-1])))
        )
    if term.op == "mul" and (top or term.shape != SCALAR or term.args[0].shape == SCALAR):
        a, b = (factors(arg, False) for arg in term.args)
        return Factors(a.number * b.number, a.scalars + b.scalars, a.chain + b.chain)
    return Factors(Fraction(1), (term,), ()) if term.shape == SCALAR else Factors(Fraction(1), (), (term,))


def summands(term: Term) -> list[Term]:
    plain = view(term)
    if plain.op in ("add", "sub"):
        rest = summands(plain.args[1])
        return summands(plain.args[0]) + (rest if plain.op == "add" else [negated(part) for part in rest])
    return [term]


def _coefficient(value: Fraction, scalars: Sequence[Term]) -> Term:
    return multiplied([*unless_one(value), *scalars])


def _is_multiple_of_identity(term: Term) -> bool:
    return [part.op for part in factors(term).chain] == ["identity"]


class Matcher:
    def __init__(self, nf: NormalForm, variables: frozenset[Symbol]) -> None:
        self._nf, self._variables = nf, variables

    def _open(self, pattern: Term, binding: Binding) -> bool:
        return any(symbol not in binding for symbol in pattern.free & self._variables)

    def _is_variable(self, pattern: Term, binding: Binding) -> bool:
        inner = pattern.args[0] if pattern.op in ("transpose", "neg") else pattern
        return inner.op == "var" and inner.symbol in self._variables and inner.symbol not in binding

    def size(self, pattern: Size, target: Size, binding: Binding) -> Binding | None:
        if pattern.constant is not None and target.constant is not None:
            return binding if pattern is target else None
        unknown = sorted(symbol for symbol in pattern.symbols & self._variables if symbol not in binding)
        known = {symbol: binding[symbol].size or Size.of(0) for symbol in pattern.symbols if symbol in binding}
        if not unknown:
            difference = pattern.replace(known) - target
            same = self._nf.integers.nonnegative(difference) and self._nf.integers.nonnegative(-difference)
            return binding if same else None
        if len(unknown) == 1 and abs(step := slope(pattern, unknown[0])) == 1:
            return binding | {unknown[0]: integer((target - pattern.replace(known | {unknown[0]: Size.of(0)})) * step)}
        return binding

    def bind(self, symbol: Symbol, value: Term, binding: Binding) -> Binding | None:
        if symbol.is_integer and value.size is None or value.shape[0].constant == -1:
            return None
        found: Binding | None = binding
        for pattern, target in zip(symbol.shape, value.shape, strict=True):
            found = self.size(pattern, target, found) if found is not None else None
        return None if found is None else found | {symbol: value}

    def match(self, pattern: Term, target: Term, binding: Binding) -> Iterator[Binding]:
        meter.spent += 20
        found: Binding | None
        if pattern.size is not None and target.size is not None:
            if (found := self.size(pattern.size, target.size, binding)) is not None:
                yield found
            return
        if not self._open(pattern, binding) and pattern.shape[0].constant != -1:
            if self._equal(pattern, target, binding):
                yield binding
            return
        pattern, plain = view(pattern), view(target)
        if "part" in (pattern.op, plain.op):
            pattern, plain = _as_columns(pattern), _as_columns(plain)
        if pattern.op == "var":
            if (found := self.bind(pattern.symbol, target, binding)) is not None:
                yield found
        elif target.shape[0].constant == -1 and pattern.op != plain.op:
            return
        elif pattern.op == "transpose":
            yield from self.match(pattern.args[0], transposed(target), binding)
        elif pattern.op == "neg":
            yield from self._summand(pattern, target, binding) if factors(target).number < 0 else ()
        elif pattern.op in ("add", "sub"):
            yield from self._sum(summands(pattern), self._gathered(summands(target)), binding)
        elif pattern.op == "tr" and target.shape == SCALAR:
            value, scalars, chain = factors(plain.args[0] if plain.op == "tr" else plain)
            if plain.op == "tr" and view(pattern.args[0]).op != "mul":
                yield from self.match(pattern.args[0], plain.args[0], binding)
            elif value == 1 and not scalars and view(pattern.args[0]).op == "mul":
                for i in range(len(chain) if plain.op == "tr" else 1):
                    yield from self._product(
                        factors(pattern.args[0]), Factors(value, (), chain[i:] + chain[:i]), binding
                    )
        elif pattern.op == "mul":
            yield from self._product(factors(pattern), factors(target), binding)
        elif pattern.op == plain.op and len(pattern.args) == len(plain.args):
            if pattern.op in BINDERS:
                inner = Matcher(self._nf, self._variables | set(pattern.bound))
                bound = dict(zip(pattern.bound, map(var, plain.bound), strict=False))
                for found in inner.each(pattern.args, plain.args, binding | bound):
                    if all(
                        value.free.isdisjoint(plain.bound) for symbol, value in found.items() if symbol not in bound
                    ):
                        yield {symbol: value for symbol, value in found.items() if symbol not in bound}
            elif pattern.data == plain.data:
                yield from self.each(pattern.args, plain.args, binding)
                if pattern.op in ("eq", "ne"):
                    yield from self.each(pattern.args, plain.args[::-1], binding)

    def each(self, patterns: Sequence[Term], targets: Sequence[Term], binding: Binding) -> Iterator[Binding]:
        if not patterns:
            yield binding
            return
        for found in self.match(patterns[0], targets[0], binding):
            yield from self.each(patterns[1:], targets[1:], found)

    def _equal(self, pattern: Term, target: Term, binding: Binding) -> bool:
        try:
            value = substitute(pattern, binding)
            return value is target or (value.shape == target.shape and self._nf(value) == self._nf(target))
        except (ShapeError, Unsupported):
            return False

    def _gathered(self, parts: list[Term]) -> list[Term]:
        """The multiples of the identity count as one summand."""
        multiples = [factors(part) for part in parts if _is_multiple_of_identity(part)]
        if len(multiples) < 2:
            return parts
        scalar = added([_coefficient(value, scalars) for value, scalars, _ in multiples], SCALAR)
        return [part for part in parts if not _is_multiple_of_identity(part)] + [scalar * identity(parts[0].shape[0])]

    def _summand(self, pattern: Term, target: Term, binding: Binding) -> Iterator[Binding]:
        if pattern.op == "neg":
            return self.match(pattern.args[0], negated(target), binding)
        return self.match(pattern, target, binding)

    def _sum(self, patterns: list[Term], targets: list[Term], binding: Binding) -> Iterator[Binding]:
        if len(targets) < len(patterns) or len(targets) > 12:
            return
        first, *others = sorted(
            patterns, key=lambda part: (self._is_variable(part, binding), not _is_multiple_of_identity(part))
        )
        if not others:
            yield from self._summand(first, added(targets, targets[0].shape), binding)
            return
        if len(targets) > len(patterns) == 2 and self._is_variable(first, binding):  # either may take the longer part
            head = added(targets[:-1], targets[0].shape)
            for found in self._summand(first, head, binding):
                yield from self._sum(others, targets[-1:], found)
        for i, target in enumerate(targets):
            if _is_multiple_of_identity(first) and _is_multiple_of_identity(target):
                value, scalars, chain = factors(first)
                matches = self.each(
                    [_coefficient(Fraction(1), scalars), *chain],
                    [_coefficient(factors(target).number / value, factors(target).scalars), *factors(target).chain],
                    binding,
                )
            else:
                matches = self._summand(first, target, binding)
            for found in matches:
                yield from self._sum(others, targets[:i] + targets[i + 1 :], found)

    def _product(self, pattern: Factors, target: Factors, binding: Binding) -> Iterator[Binding]:
        value = target.number / pattern.number
        if bool(pattern.chain) != bool(target.chain) or (abs(pattern.number) != 1 and value.denominator != 1):
            return
        if pattern.scalars:
            for found in self._chain(pattern.chain, target.chain, binding):
                yield from self._scalars(list(pattern.scalars), value, list(target.scalars), found)
        elif value == 1 and not target.scalars:
            yield from self._chain(pattern.chain, target.chain, binding)
        elif target.chain:  # a factor takes in the scalars
            head = _coefficient(value, target.scalars) * target.chain[0]
            yield from self._chain(pattern.chain, (head, *target.chain[1:]), binding)

    def _scalars(
        self, patterns: list[Term], value: Fraction, targets: list[Term], binding: Binding
    ) -> Iterator[Binding]:
        first, *others = sorted(patterns, key=lambda part: self._is_variable(part, binding))
        if not others:
            if (targets or value != 1) and (first.op == "var" or (value == 1 and len(targets) == 1)):
                yield from self.match(first, _coefficient(value, targets), binding)
            return
        choices = [(target, value, targets[:i] + targets[i + 1 :]) for i, target in enumerate(targets)]
        if value != 1:
            choices.append((number(value), Fraction(1), targets))
        for target, left, rest in choices:
            for found in self.match(first, target, binding):
                yield from self._scalars(others, left, rest, found)

    def _chain(self, patterns: tuple[Term, ...], targets: tuple[Term, ...], binding: Binding) -> Iterator[Binding]:
        if not patterns:
            if not targets:
                yield binding
            return
        stretchy = self._is_variable(patterns[0], binding) or not self._open(patterns[0], binding)
        longest = len(targets) - len(patterns) + 1
        for length in range(longest if len(patterns) == 1 else 1, (longest if stretchy else min(longest, 1)) + 1):
            if length > 0:
                for found in self.match(patterns[0], multiplied(targets[:length]), binding):
                    yield from self._chain(patterns[1:], targets[length:], found)
