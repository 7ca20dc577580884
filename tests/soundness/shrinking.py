"""Makes the section of a fault smaller, for as long as it shows a fault of that kind."""

from tests.soundness.campaign import examine
from tests.soundness.generator import KIN, needed_names
from tests.soundness.trees import ABSENT, BINDERS, STATEMENTS, number, to_text

EXPRESSIONS = ("add", "sub", "mul", "div", "neg", "pow", "transpose", "call", "index", "member", "name", "number")
CANDIDATES = 120  # in each round


def _simpler(node):
    if node.op == "section":
        yield from (node._replace(args=node.args[:k] + node.args[k + 1 :]) for k in range(len(node.args)))
    if node.op == "type":
        yield node._replace(label=node.words[-1])
    if node.op in BINDERS:
        yield node.replaced((1,), ABSENT)
    if node.op == "chain" and len(node.args) > 2:
        yield node._replace(args=node.args[1:], label=" ".join(node.words[1:]))
        yield node._replace(args=node.args[:-1], label=" ".join(node.words[:-1]))
    if node.op in STATEMENTS:
        yield from (arg for arg in node.args if arg.op in STATEMENTS)
    if node.op in EXPRESSIONS and node.args and not node.label.startswith("arg"):
        yield from (arg for arg in node.args if arg.op in EXPRESSIONS)
        yield from (number(0), number(1))


def _is_whole(section):
    """It ends in a claim, and declares what it uses."""
    declared = {line.words[0] for line in section.args if line.label}
    return section.args[-1].op == "claim" and set(needed_names(section)) & set(KIN) <= declared


def _candidates(section):
    found = {section.replaced(path, new) for path, node in section.places() for new in _simpler(node)} - {section}
    texts = {to_text(candidate): candidate for candidate in found if candidate.args and _is_whole(candidate)}
    shorter = sorted((len(text), text) for text in texts if len(text) < len(to_text(section)))
    return [texts[text] for _, text in shorter[:CANDIDATES]]


def shrunk(fault, timeout):
    shares = {fault.relation: 1} if fault.relation else {}
    while True:
        _, faults = examine(_candidates(fault.section), timeout, shares)
        alike = [other for other in faults if other.kind == fault.kind]
        if not alike:
            return fault
        fault = alike[0]
