"""The last pass over a proof: what a careful author strikes out when reading it through."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, pairwise

from symcheck.explain.products import inverted, length, reading, shown
from symcheck.explain.proofs import Case, Chain, Proof, Step, Text
from symcheck.explain.retelling import MOST_INLINE_LENGTH, concluded
from symcheck.explain.setting import Page
from symcheck.explain.traversal import mapped, terms_of
from symcheck.explain.wording import apart, as_clause, because, joined, listed, text
from symcheck.terms.arithmetic import flipped
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NOTHING, ORDERS, RANGES
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, replaced, substitute, var, zeros
from symcheck.terms.text import to_text

MOST_IN_MARGIN = 26  # signs of the formulas that one reason quotes
Part = Text | Chain | Case
_LEADS = (
    "We have",
    "Next,",
    "Moreover,",
    "Hence",
    "Then",
    "Now",
    "Likewise",
    "Note that",
    "First,",
    "Its mean is",
    "Its variance is",
    "At this point,",
    "This point is feasible, because",
)
_ANNOUNCING = ("We first show that", "We show first that", "Next we show that")
_REPEATING = ("Hence", "So", "By the above,", "By the identity above,", "Rearranging gives", "By assumption,")
_BLIND_TO_TRANSPOSES = ("rank", "singval", "norm", "norm2", "nuclear")
_FROM_ABOVE = (("by the above",), ("by the identity above",))
_IN_TURN = {"Hence": "Therefore", "Therefore": "Thus", "Thus": "Hence", "So": "Thus", "Next,": "Moreover,"}


def polished(page: Page, proof: Proof) -> Proof:
    proof = _without_idle_transposes(page, mapped(proof, partial(_respelled, page)))
    return _read_through(_with_the_authors_index(page, proof))


def _without_idle_transposes(page: Page, proof: Proof) -> Proof:
    """`rank(A')` is `rank(A)`, unless the proof or the claim is about just that."""
    nodes = {node for term in terms_of(proof) for node in shown(term)}
    turned = (node for node in nodes if node.op in _BLIND_TO_TRANSPOSES and node.args[0].op == "transpose")
    upright = {node: node.with_args((node.args[0].args[0], *node.args[1:])) for node in turned}
    idle = {old: new for old, new in upright.items() if old not in page.written and new not in nodes}
    return mapped(proof, lambda term: replaced(term, idle))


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
        if inverted(node) and a.op == "identity":
            return a
        if (
            node.op == "mul"
            and ONE not in node.shape
            and SCALAR not in (a.shape, node.args[1].shape)
            and "identity" in (a.op, node.args[1].op)
        ):
            return node.args[1] if a.op == "identity" else a
        if inverted(node) and (base := inverted(a)):
            return base
        if node.op == "mul" and (a is number(1) or a.op == node.args[1].op == "identity"):
            return node.args[1]
        if node.op == "add" and node.args[1] is number(0):
            return a
        if node.op == "pinv" and "pinv" not in written and a in invertible:
            return Term("inv", a)
        if node.op == "sum" and node.args[1] is node.args[2]:
            return substitute(a, {node.bound[0]: node.args[1]})
        if node.op == "singval" and node.args[1] is number(1) and "norm2" in written and "singval" not in written:
            return Term("norm2", a)
        gram = a.args[0] if node.op == "tr" and a.op == "sqrtm" else node
        if "nuclear" in written and gram is not node and gram.op == "mul" and gram.args[0] is flipped(gram.args[1]):
            return Term("nuclear", gram.args[1])
        return node

    invertible = {base for node in own if (base := inverted(node))}
    labels = {node.label for node in own if node.op == "def"}
    return visit(term)


def _with_the_authors_index(page: Page, proof: Proof) -> Proof:
    """Where the claim and the proof each have one index of summation, it is the same letter."""

    def indices(terms: Iterable[Term]) -> set[Symbol]:
        return {node.bound[0] for term in terms for node in term.walk() if node.op in RANGES}

    terms, own = terms_of(proof), indices([page.claim.statement])
    theirs = indices(terms) - own
    if len(own) != 1 or len(theirs) != 1:
        return proof
    (new,), (old,) = own, theirs
    nodes = {node for term in terms for node in term.walk()}
    is_nested = any(node.op in RANGES and len(indices([node])) > 1 for node in nodes)
    if is_nested or any(symbol.name in (new.name, old.name) for term in terms for symbol in term.free):
        return proof

    @cache
    def visit(node: Term) -> Term:
        if node.op in RANGES and node.bound[0] == old:
            return Term(node.op, substitute(node.args[0], {old: var(new)}), *node.args[1:], data=(new,))
        return node.with_args(map(visit, node.args))

    return mapped(proof, visit)


def _last_said(part: Part | None) -> Iterator[Term]:
    """The statement with which it ends, and the parts of that."""
    if isinstance(part, Chain):
        if ends := _ends([step.statement for step in part.steps]):
            yield ends
        yield from [part.steps[0].statement] if not part.steps[1:] else ()
    elif isinstance(part, Text):
        statements = [word for word in part.words if isinstance(word, Term) and word.is_statement]
        for last in statements[-1:]:
            links = list(conjuncts(last))
            is_chain = all(a.args[-1:] == b.args[:1] for a, b in pairwise(links))
            yield from (last, *links, *filter(None, [_ends(links)] if is_chain else []))


def _ends(links: Sequence[Term]) -> Term | None:
    """What a chain says of its two ends."""
    signs = {link.op for link in links} - {"eq"} or {"eq"}
    is_of_values = len(signs) == 1 and signs <= {"eq", *ORDERS} and links[0].args[0].shape != NOTHING
    return Term(signs.pop(), links[0].args[0], links[-1].args[1]) if is_of_values else None


def has_said(part: Part | None, statement: Term) -> bool:
    return reading(statement) in map(reading, _last_said(part))


def _start(part: Part | None) -> str:
    return part.words[0].strip() if isinstance(part, Text) and isinstance(part.words[0], str) else ""


def _runs_on(part: Part | None) -> bool:
    return isinstance(part, Text) and not str(part.words[-1]).endswith(".")


def _merged(part: Text) -> Text:
    """With one string between each two formulas."""
    runs = groupby(part.words, lambda span: isinstance(span, str))
    return Text(tuple(x for is_text, run in runs for x in (["".join(map(str, run))] if is_text else run)))


def _is_echo(before: Part | None, part: Text, after: Part | None) -> bool:
    """Whether the sentence only repeats the last one, or announces the next."""
    said = part.words[1] if len(part.words) == 3 else None
    other = before if _start(part) in _REPEATING else after if _start(part) in _ANNOUNCING else None
    return isinstance(said, Term) and has_said(other, said)


def _without_idle_steps(chain: Chain) -> Chain:
    """A line that only multiplies by zero goes on to the next."""
    steps: list[Step] = []
    for step in (one for one in chain.steps if len(set(map(to_text, one.statement.args))) != 1):
        line = steps[-1].statement.args[-1] if steps and step.statement.op == "eq" else None
        if line and any(map(_is_plainly_zero, shown(line))):
            last = steps.pop()
            step = Step(last.statement.with_args((last.statement.args[0], step.statement.args[1])), last.reason)
        steps.append(step)
    return Chain(tuple(steps) or chain.steps)


def _is_plainly_zero(node: Term) -> bool:
    return node.op in ("mul", "tr", "E", "part") and any(
        arg is zeros(arg.shape) for arg in node.args[: 2 if node.op == "mul" else 1]
    )


def _is_supposed(part: Part | None, statement: object) -> bool:
    return isinstance(part, Text) and _start(part).endswith("uppose that") and part.words[1:-1] == (statement,)


def _in_a_sentence(lead: Part | None, before: Part | None, chain: Chain) -> Proof | None:
    """One short step needs no display. It takes the place of the words that lead to it."""
    first, *rest = chain.steps
    statement, step = first.statement, first
    if len(rest) == 1 and _merged(Text(first.reason)).words in _FROM_ABOVE and has_said(before, statement):
        statement, step = _ends([statement, rest[0].statement]) or statement, rest[0]
    reasons = [clause for reason in apart(step.reason) if (clause := as_clause(reason))]
    is_short = length(statement) <= MOST_INLINE_LENGTH and "block" not in statement.ops
    if step is not chain.steps[-1] or not is_short or not reasons or len(reasons) < len(apart(step.reason)):
        return None
    if isinstance(lead, Text) and (_start(lead) not in _LEADS or lead.words[1:]):
        return None
    if _start(lead).endswith("because"):
        return (text("This point is feasible: {}, {}.", statement, because(reasons)),)
    if _is_supposed(before, step.reason[-1]) and len(step.reason) == 2:
        return (text("Then {}.", statement),)
    if step is not first:
        return (text("{}, it follows that {}.", because(reasons), statement),)
    if _start(lead) in ("", "We have", "Its mean is", "Its variance is"):
        return concluded(reasons, statement)
    return (text("{} {}, {}.", _start(lead), statement, because(reasons)),)


def _with_short_reasons(lead: Part | None, chain: Chain) -> Proof:
    """Formulas that would crowd the margin are stated before the chain."""
    steps, used = [], []
    for step in chain.steps:
        long = [
            one
            for one in apart(step.reason)
            if one[0] == "since " and sum(length(x) for x in one if isinstance(x, Term)) > MOST_IN_MARGIN
        ]
        others = [one for one in apart(step.reason) if one not in long]
        used += [x for one in long for x in one if isinstance(x, Term)]
        steps.append(Step(step.statement, joined([*others, "by the formulas above"])) if long else step)
    note = [text("We shall use that {}.", listed(list(dict.fromkeys(used))))] if used else []
    return *note, *([lead] if lead else []), Chain(tuple(steps))


def _read_through(proof: Proof, heading: Text | None = None) -> Proof:
    kept: list[Part] = []
    for part, after in zip(proof, (*proof[1:], None), strict=False):
        if isinstance(part, Case):
            kept.append(_headed(replace(part, parts=_read_through(part.parts, Text(part.heading)))))
        elif isinstance(part, Chain):
            chain = _without_idle_steps(part)
            lead = kept.pop() if kept and _runs_on(kept[-1]) else None
            before = kept[-1] if kept else heading
            if _start(lead) in _REPEATING and not chain.steps[1:] and has_said(before, chain.steps[0].statement):
                continue
            for one in _in_a_sentence(lead, before, chain) or _with_short_reasons(lead, chain):
                _append(kept, one, after)
        else:
            _append(kept, part, after)
    return tuple(kept)


def _append(kept: list[Part], part: Part, after: Part | None) -> None:
    before = kept[-1] if kept else None
    if not isinstance(part, Text):
        kept.append(part)
        return
    part = _merged(part)
    is_repeated = (
        part in kept and any(isinstance(x, Term) and x.is_statement for x in part.words) and not _runs_on(part)
    )
    is_repeated = is_repeated or (
        part in kept and _start(part).startswith(("Fix such", "Independent normal", "The conditional law"))
    )
    if _is_echo(before, part, after) or (is_repeated and after is not None):
        return
    if (
        isinstance(before, Text)
        and _start(before) == _start(part) in ("By assumption,", "By definition,")
        and len(before.words) == len(part.words) == 3
    ):
        kept[-1] = Text((*before.words[:-1], " and ", *part.words[1:]))
    else:
        kept.append(_varied(part, next((one for one in reversed(kept[-2:]) if isinstance(one, Text)), None)))


def _headed(case: Case) -> Case:
    """Under the heading "Proof that ...", one sentence need not print the statement again."""
    said = at_once(case.parts, case.heading[1]) if case.heading[0] == "Proof that " else None
    return replace(case, parts=said or case.parts)


def at_once(proof: Proof, statement: object) -> Proof | None:
    """For a proof that is only the statement, with a reason that is no formula."""
    if len(proof) == 1 and isinstance(proof[0], Chain) and len(steps := proof[0].steps) == 1:
        reasons = [as_clause(reason) or "" for reason in apart(steps[0].reason)]
        proof = (text("{}, {}.", because(reasons), steps[0].statement),) if reasons and all(reasons) else ()
    spans = _merged(proof[0]).words if len(proof) == 1 and isinstance(proof[0], Text) else ()
    if len(spans) < 3 or spans[-2] is not statement or not str(spans[0]).startswith("By "):
        return None
    start, *rest = (*spans[:-3], str(spans[-3]).removesuffix("we have ").removesuffix(", "))
    if str(start).startswith("By the definition of ") and " and " not in str(start):
        return (text("This is {}.", (str(start).removeprefix("By "), *rest)),)
    if start == "By definition":
        return (text("This holds by definition."),)
    is_one_source = str(start).startswith("By the ") or (start == "By " and rest)
    is_one_source = is_one_source and not any(
        " and by " in x or " since " in x or ". " in x for x in (start, *rest) if isinstance(x, str)
    )
    return (text("This follows at once from {}.", (str(start).removeprefix("By "), *rest)),) if is_one_source else None


def _varied(part: Text, before: Text | None) -> Text:
    """Two sentences in a row do not open with the same word."""
    word = _start(part).partition(" ")[0]
    if word not in _IN_TURN or word != _start(before).partition(" ")[0]:
        return part
    return Text((str(part.words[0]).replace(word, _IN_TURN[word], 1), *part.words[1:]))
