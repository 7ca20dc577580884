"""The last pass over a proof: what a careful author strikes out when reading it through."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from symcheck.explain.names import mapped
from symcheck.explain.products import inverted, length, reading
from symcheck.explain.proofs import Case, Chain, Proof, Text
from symcheck.explain.setting import Page
from symcheck.explain.wording import text
from symcheck.terms.arithmetic import flipped
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NOTHING
from symcheck.terms.term import Term, integer, number, substitute

_ANNOUNCING = ("We first show that", "We show first that", "Next we show that")
_REPEATING = ("Hence", "So", "By the above,", "By the identity above,", "Rearranging gives", "By assumption,")
_IN_TURN = {"Hence": "Therefore", "Therefore": "Thus", "Thus": "Hence", "So": "Thus", "Next,": "Moreover,"}


def polished(page: Page, proof: Proof) -> Proof:
    return _read_through(mapped(proof, partial(_respelled, page)))


def _respelled(page: Page, term: Term) -> Term:
    """In the author's notation, and without what putting in values has left to cancel."""
    written, own = page.claim.statement.ops, set(page.written)

    @cache
    def visit(node: Term) -> Term:
        if node in own or not node.args or (node.op == "def" and node.label in labels):
            return node
        node = node.with_args(map(visit, node.args))
        a = node.args[0]
        if node.size is not None:
            return min(node, integer(node.size), key=length)
        if node.op == "transpose" and a.op in ("transpose", "identity"):
            return a.args[0] if a.op == "transpose" else a
        if inverted(node) and (base := inverted(a)):
            return base
        if node.op == "mul" and a is number(1):
            return node.args[1]
        if node.op == "sum" and node.args[1] is node.args[2]:
            return substitute(a, {node.bound[0]: node.args[1]})
        if node.op == "singval" and node.args[1] is number(1) and "norm2" in written and "singval" not in written:
            return Term("norm2", a)
        gram = a.args[0] if node.op == "tr" and a.op == "sqrtm" else node
        if "nuclear" in written and gram is not node and gram.op == "mul" and gram.args[0] is flipped(gram.args[1]):
            return Term("nuclear", gram.args[1])
        return node

    labels = {node.label for node in own if node.op == "def"}
    return visit(term)


def _last_said(part: Text | Chain | Case | None) -> Iterator[Term]:
    """The statement with which it ends, and the parts of that."""
    if isinstance(part, Chain):
        first, last = part.steps[0].statement, part.steps[-1].statement
        signs = {step.statement.op for step in part.steps} - {"eq"} or {"eq"}
        if len(signs) == 1 and first.args and first.args[0].shape != NOTHING and len(last.args) == 2:
            yield Term(signs.pop(), first.args[0], last.args[1])
        yield from [last] if first is last else ()
    elif isinstance(part, Text):
        statements = [word for word in part.words if isinstance(word, Term) and word.is_statement]
        yield from (*statements[-1:], *(conjuncts(statements[-1]) if statements else ()))


def _start(part: Text | Chain | Case | None) -> str:
    return part.words[0].strip() if isinstance(part, Text) and isinstance(part.words[0], str) else ""


def _is_echo(before: Text | Chain | Case | None, part: Text, after: Text | Chain | Case | None) -> bool:
    """Whether the sentence only repeats the last one, or announces the next."""
    said = part.words[1] if len(part.words) == 3 else None
    other = before if _start(part) in _REPEATING else after if _start(part) in _ANNOUNCING else None
    return isinstance(said, Term) and reading(said) in map(reading, _last_said(other))


def _read_through(proof: Proof) -> Proof:
    kept: list[Text | Chain | Case] = []
    for part, after in zip(proof, (*proof[1:], None), strict=False):
        before = kept[-1] if kept else None
        if isinstance(part, Case):
            part = replace(part, parts=_read_through(part.parts))
        elif isinstance(part, Chain):
            part = Chain(tuple(step for step in part.steps if len(set(step.statement.args)) != 1) or part.steps)
            if part.steps[0].reason == ("since ", statement := part.steps[0].statement) and not part.steps[1:]:
                if isinstance(before, Text) and not str(before.words[-1]).endswith("."):
                    kept.pop()
                part = text("By assumption, {}.", statement)
        elif _is_echo(before, part, after):
            continue
        else:
            part = _varied(part, next((one for one in reversed(kept[-2:]) if isinstance(one, Text)), None))
        kept.append(part)
    return tuple(kept)


def _varied(part: Text, before: Text | None) -> Text:
    """Two sentences in a row do not open with the same word."""
    word = _start(part).partition(" ")[0]
    if word not in _IN_TURN or word != _start(before).partition(" ")[0]:
        return part
    return Text((str(part.words[0]).replace(word, _IN_TURN[word], 1), *part.words[1:]))
