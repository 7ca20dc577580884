"""The side conditions that a statement must name, in their plainest form: those that its hypotheses do not give."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from symcheck.kernel.certificates import Certificate
from symcheck.prover.search import find_proof
from symcheck.refuter.counterexamples import find_counterexample
from symcheck.terms.claims import Claim, Link, Place
from symcheck.terms.logic import conjuncts
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, zeros

_GLANCE, _SEARCH = 0.01, 0.08  # seconds of counted work. A condition that takes longer to prove is worth stating.
_NOWHERE = Place("<condition>", 1)


def needed(claim: Claim, conditions: Iterable[Term]) -> list[Term]:
    """Of conditions that some instance meets, so that those without variables are true."""
    stated = {part for whole in (*claim.assumptions, claim.statement) for part in conjuncts(whole)}
    plain = dict.fromkeys(part for whole in conditions if whole not in stated for part in _plainly(whole))
    kept: list[Term] = []
    for condition in (each for each in plain if each.free and each not in stated):
        given = (*claim.assumptions, *(fact for fact in kept if _bears_on(fact, condition)))
        used = condition.free.union(*(fact.free for fact in given))
        symbols = tuple(x for x in claim.symbols if x in used or (x.properties and x.needs and x.needs <= used))
        if not _follows_by_parts(symbols, given, condition, plain):
            kept.append(condition)
    return kept


def _plainly(condition: Term) -> Iterator[Term]:
    is_size = condition.op == "gt" and condition.args[0].op == "abs"
    if (condition.op == "ne" or is_size) and condition.args[1] is number(0):
        yield from _nonzero(condition.args[0])
    elif condition.op == "forall":
        yield from (condition.with_args((part, *condition.args[1:])) for part in _plainly(condition.args[0]))
    elif condition.op == "le" and condition.args[0].op == "num":
        yield Term("ge", *reversed(condition.args))
    else:
        yield condition


def _nonzero(value: Term) -> Iterator[Term]:
    """What it takes for a value that is defined not to be zero."""
    op, args = value.op, value.args
    is_power = op == "pow" and value.shape == SCALAR and args[1].size and args[1].size.constant
    if op == "mul" and args[0].shape == args[1].shape == SCALAR:
        yield from (*_nonzero(args[0]), *_nonzero(args[1]))
    elif (op == "mul" and args[0] is args[1].T) or (op == "dot" and args[0] is args[1]):
        yield from _nonzero(args[1])
    elif op in ("norm", "norm2", "abs", "neg", "div") or is_power or (op == "sqrt" and args[0].op == "dot"):
        yield from _nonzero(args[0])
    elif op == "sub" and args[0].op == "var" and args[1].op in ("var", "num"):
        yield Term("ne", *args)
    else:
        yield Term("gt", args[0], number(0)) if op == "sqrt" else Term("ne", value, zeros(value.shape))


def _bears_on(fact: Term, condition: Term) -> bool:
    """Of two conditions that are equivalent only for a deep reason, a reader wants both."""
    return all(symbol.is_integer for symbol in fact.free) or any(part is fact.args[0] for part in condition.walk())


def _follows_by_parts(
    symbols: tuple[Symbol, ...], given: tuple[Term, ...], condition: Term, others: Collection[Term]
) -> bool:
    """What is said of the parts is quicker to prove, and may be among the other conditions."""
    parts = _of_parts(condition)
    if parts and all(part in others or _follows_by_parts(symbols, given, part, others) for part in parts):
        return True
    return _follows(symbols, given, condition)


def _of_parts(condition: Term) -> list[Term]:
    """Statements about its parts from which a sign, or that a matrix is invertible, would follow."""
    if condition.op == "ne" and condition.args[0].op in ("det", "singval") and condition.args[1] is number(0):
        matrix = condition.args[0].args[0]
        return [Term("is", matrix, data="invertible")] if matrix.shape[0] is matrix.shape[1] else []
    is_sign = condition.op in ("ge", "gt") and condition.args[1] is number(0)
    if not is_sign and (condition.op, condition.data) != ("is", "invertible"):
        return []
    value, zero = condition.args[0].meant, condition.args[1:]
    parts = value.args if value.op in (("add", "mul", "div") if is_sign else ("mul", "kron", "transpose")) else ()
    if not is_sign and value.op == "block" and value.row_lengths == (2, 2):
        is_triangular = any(corner is zeros(corner.shape) for corner in value.args[1:3])
        parts = value.args[::3] if is_triangular else ()
    if any(part.shape[0] is not part.shape[1] or (part.shape == SCALAR) != is_sign for part in parts):
        return []
    return [condition.with_args((part, *zero)) for part in parts]


@lru_cache(1024)
def _follows(symbols: tuple[Symbol, ...], given: tuple[Term, ...], condition: Term) -> bool:
    if condition.op in ("finite", "interchangeable"):
        return False
    link = Link(condition, _NOWHERE)
    claim = Claim("condition", condition, (link,), symbols, given, _NOWHERE)
    if isinstance(find_proof(claim, link, {}, _GLANCE, most_effort=1), Certificate):
        return True
    if find_counterexample(claim, condition, _GLANCE, effort=1):  # far quicker than a search that fails
        return False
    # A condition that holds only "whenever" something else does is a mouthful, and so is worth a longer search.
    seconds = 10 * _SEARCH if condition.op == "implies" else _SEARCH
    return isinstance(find_proof(claim, link, {}, seconds, most_effort=2), Certificate)
