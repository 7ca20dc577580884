"""The laws of matrix algebra themselves are proved entry by entry."""

from collections import Counter
from collections.abc import Callable, Hashable

from symcheck.explain.likeness import Likeness
from symcheck.explain.names import free_name, taken_names
from symcheck.explain.products import exponent, length, tidy
from symcheck.explain.proofs import Chain, Proof, Step, Words
from symcheck.explain.setting import Setting
from symcheck.explain.wording import listed, text, words
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number, var

MOST_LENGTH = 45  # of the equation
_NOUNS = {
    "mul": "the product",
    "transpose": "the transpose",
    "tr": "the trace",
    "add": "the sum",
    "diag": "the diagonal",
    "hadamard": "the entrywise product",
    "norm": "the norm",
    "E": "the expectation of a matrix",
}
_FIRST = number(1)


class _Indices:
    """Both sides call the first index of each range by one name, and so the second."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._made: dict[Hashable, Term] = {}

    def named(self, key: Hashable) -> Term:
        if key not in self._made:
            self._taken.add(name := free_name("i j k l r s", _FIRST, self._taken))
            self._made[key] = var(Symbol(name, kind="integer"))
        return self._made[key]


class _Entries:
    def __init__(self, indices: _Indices) -> None:
        self._indices, self._counts = indices, Counter[Size]()
        self.used: dict[str, None] = {}  # the definitions

    def _summed(self, size: Size, body: Callable[[Term], Term]) -> Term:
        if size is ONE:
            return body(_FIRST)
        self._counts[size] += 1
        index = self._indices.named((size, self._counts[size]))
        return Term("sum", body(index), _FIRST, integer(size), data=(index.symbol,))

    def of(self, term: Term, i: Term = _FIRST, j: Term = _FIRST) -> Term:
        a, b = (*term.args, term, term)[:2]
        if term.op in ("var", "member", "num") or term.size is not None:
            return picked(term, i, j)
        if term.op in _NOUNS and (a.shape != SCALAR or b.shape != SCALAR):
            self.used[_NOUNS[term.op]] = None
        match term.op:
            case "add" | "sub" | "neg" | "E":
                return term.with_args(self.of(arg, i, j) for arg in term.args)
            case "transpose":
                return self.of(a, j, i)
            case "mul" | "div" if SCALAR in (a.shape, b.shape):
                return term.with_args(self.of(x) if x.shape == SCALAR else self.of(x, i, j) for x in term.args)
            case "mul" if a.op == "diag" and ONE in a.args[0].shape:
                return self.of(a.args[0], i, i) * self.of(b, i, j)
            case "mul" if b.op == "diag" and ONE in b.args[0].shape:
                return self.of(a, i, j) * self.of(b.args[0], j, j)
            case "mul":
                return self._summed(a.shape[1], lambda k: _times(self.of(a, i, k), self.of(b, k, j)))
            case "hadamard":
                return _times(self.of(a, i, j), self.of(b, i, j))
            case "dot":
                return self.of(a.T * b)
            case "tr":
                return self._summed(a.shape[0], lambda k: self.of(a, k, k))
            case "diag" if ONE not in a.shape:
                return self.of(a, i, i)
            case "ones":
                return _FIRST
            case "zeros":
                return number(0)
            case "part" if term.shape == SCALAR and all(arg.size is not None for arg in term.args[1:]):
                return self.of(a, b, term.args[-1])
            case "part" if len(term.args) == 3 and b.op == "all" and term.args[2].size is not None:
                return self.of(a, i, term.args[2])
            case "part" if len(term.args) == 3 and b.size is not None and term.args[2].op == "all":
                return self.of(a, b, j)
            case "sum":
                return term.with_args((self.of(a, i, j), *term.args[1:]))
            case "pow" if exponent(term) == 2 and a.op == "norm":
                self.used[_NOUNS["norm"]] = None
                inside = a.args[0]
                return self._summed(
                    inside.shape[0],
                    lambda k: self._summed(inside.shape[1], lambda m: Term("pow", self.of(inside, k, m), b)),
                )
            case "pow" if term.shape == SCALAR:
                return Term("pow", self.of(a), b)
        raise Unsupported(f"no entries for {term.op}")


def _times(a: Term, b: Term) -> Term:
    """With all the signs of summation in front."""
    if a.op == "sum":
        return a.with_args((_times(a.args[0], b), *a.args[1:]))
    return b.with_args((_times(a, b.args[0]), *b.args[1:])) if b.op == "sum" else a * b


def picked(term: Term, i: Term, j: Term) -> Term:
    chosen = [index for index, size in zip((i, j), term.shape, strict=True) if size is not ONE]
    return Term("part", term, *chosen) if chosen else term


def by_entries(setting: Setting) -> Proof | None:
    left, right = setting.goal.args
    if length(setting.goal) > MOST_LENGTH or "def" in setting.goal.ops:
        return None
    names = _Indices(taken_names(setting.page))
    i, j = (_FIRST if size is ONE else names.named(side) for side, size in enumerate(left.shape))
    indices = [(index, integer(size)) for index, size in zip((i, j), left.shape, strict=True) if size is not ONE]
    ours, theirs = _Entries(names), _Entries(names)
    try:
        first, second = tidy(ours.of(left, i, j)), tidy(theirs.of(right, i, j))
    except Unsupported:
        return None
    if not theirs.used and Likeness(setting).key(first) == Likeness(setting).key(second):
        first = second
    ranges = [Term("and", Term("le", _FIRST, index), Term("le", index, last)) for index, last in indices]
    scope = setting.assuming(*ranges, symbols=[index.symbol for index, _ in indices]).scope
    nested = any(node.op == "sum" and "sum" in node.args[0].ops for node in (*first.walk(), *second.walk()))
    rearranged = "change the order of summation" if nested else "rearrange"
    rearranged = "the mean of numbers is linear" if "E" in first.ops else rearranged
    terms = (picked(left, i, j), first, second, picked(right, i, j))
    reasons = (_definitions(ours), (rearranged,), _definitions(theirs))
    if right.op == "zeros":
        return None
    steps = [Step(Term("eq", a, b), why) for a, b, why in zip(terms, terms[1:], reasons, strict=False) if a is not b]
    if not steps or not all(scope.holds(step.statement) for step in steps):
        return None
    opening = text("We compare entries. For {},", listed(ranges)) if ranges else text("In terms of the entries,")
    return opening, Chain(tuple(steps))


def _definitions(entries: _Entries) -> Words:
    nouns = list(entries.used)
    return words(f"definition{'s' if nouns[1:] else ''} of {{}}", listed(nouns)) if nouns else ("entry by entry",)
