"""The reason for a step that no move makes, read from that step's own certificate."""

from symcheck.explain import wording
from symcheck.explain.products import length, shown
from symcheck.explain.setting import Line, Setting, instances
from symcheck.kernel.certificates import Certificate, verify
from symcheck.kernel.normal_form import is_background
from symcheck.kernel.proofs import gap
from symcheck.terms.term import Term

MOST_REASONS = 2
MOST_PLAIN_LENGTH = 60  # of a step that is left to the reader as plain algebra
_PLAIN_ALGEBRA = {
    "grad": "differentiate entry by entry",
    "diff": "differentiate entry by entry",
    "det": "expand the determinant",
    "kron": "compare the blocks",
    "vec": "compare entries",
    "hadamard": "compare entries",
    "block": "compare entries",
    "part": "compare entries",
    "diag": "compare entries",
    "eigvec": "compare entries",
    "sum": "multiply out under the sums",
    "div": "put over a common denominator",
}


def justified(setting: Setting, statement: Term) -> Line | None:
    """The statement as one step, if it is proved. It has no reasons if a few words would only mislead."""
    for citations in [setting.link.citations] if statement is setting.link.statement else setting.hints():
        if proof := setting.proof(statement, citations):
            return Line(
                statement, _quoted(setting, statement, proof) or _gathered(setting, statement, proof), citations
            )
    return None


def _quoted(setting: Setting, statement: Term, proof: Certificate) -> tuple[str, ...]:
    """The lemma that the statement is an instance of."""
    if not (wanted := gap(statement)):
        return ()
    values = [setting.value(wanted[1])]
    if statement.op == "eq":
        values.append(setting.value(-wanted[1]))
    for origin, stated in instances(proof):
        if (
            (found := gap(stated))
            and setting.value(found[1]) in values
            and (name := wording.source(origin.rule, origin.data)) not in ("", wording.SQUARES)
        ):
            return (name,)
    return ()


def _gathered(setting: Setting, statement: Term, proof: Certificate) -> tuple[str, ...]:
    ops = statement.ops
    names = [name for name in wording.sources(proof) if "pinv" in ops or name != wording.PENROSE]
    # The search brings these in wherever there is an eigenvalue, a root or an inverse.
    idle = [wording.ROOT, wording.INVERSE_SIGN]
    if ops.isdisjoint(("tr", "sum")):
        idle.append(wording.TRACE_SUM)
    telling = [name for name in names if name not in idle]
    if len(telling) > MOST_REASONS or telling == [wording.SQUARES]:
        return ()
    used = [fact for fact in verify(proof).hypotheses if not is_background(fact)]
    assumed = [wording.since(fact) for fact in used if fact in setting.claim.assumptions]
    declared = [
        wording.since(fact)
        for fact in used
        if fact.op == "is"
        and fact.args[0].op == "var"
        and fact.free <= statement.free
        and fact not in setting.conditions
    ]
    if telling or not names:
        reasons = tuple(dict.fromkeys([*assumed, *(telling or declared)]))
        return (reasons or _plain_algebra(setting, statement)) if len(reasons) <= MOST_REASONS + 1 else ()
    return ()


def _plain_algebra(setting: Setting, statement: Term) -> tuple[str, ...]:
    """What to call an equation that needs no lemma and no hypothesis."""
    if statement.op != "eq" or length(statement) > MOST_PLAIN_LENGTH:
        return ()
    if setting.value(statement.args[0]) != setting.value(statement.args[1]) and setting.inverses():
        return ("cancel the inverses",)
    if any(symbol.kind == "iid" for symbol in statement.free):
        return ("the observations are independent and identically distributed",)
    changed = set(shown(statement.args[0])) ^ set(shown(statement.args[1]))
    if any(node.op == "def" and "sum" in node.ops for node in changed):  # the work would be hidden in the names
        return ()
    ops = {
        node.op
        for node in changed
        if node.op != "div" or not (node.args[1].size or statement.ops & {"pinv", "sqrt", "norm"})
    }
    return tuple(words for op, words in _PLAIN_ALGEBRA.items() if op in ops)[:1]
