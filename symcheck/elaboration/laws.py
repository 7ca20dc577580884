"""Conditioning, and the laws after `~`."""

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.building import NOUGHT
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.patterns import DOTS, listed
from symcheck.elaboration.reader import Reader, unreadable
from symcheck.elaboration.spaces import require_shape
from symcheck.syntax.tree import Node, items, split, unbracketed
from symcheck.terms.symbols import ONE, SCALAR, Size
from symcheck.terms.term import Term

LAW_SIGNS = ("~", "\\sim")


def as_given(node: Node) -> Node | None:
    """The `x | y` of conditioning, which in LaTeX is a list."""
    if node.kind == "given":
        return node
    if node.kind != "list":
        return None
    if node.parts[-1].kind == "given":  # `Cov(x, y | z)`
        last = node.parts[-1]
        return last._replace(parts=(node._replace(parts=(*node.parts[:-1], last.parts[0])), last.parts[1]))
    return Node("given", node.at, tuple(sides)) if len(sides := split(node, "|")) == 2 else None


def law_of(node: Node) -> Node:
    """`\\mathcal{N}(m, C)`, `N_p(m, C)`, `\\chi^2_k` or `\\chi^2(k)`, as plain text has them. A size comes last."""
    if node.kind == "law":
        return node
    name, *rest = items(node) or [node]
    if stray := [item for item in rest if item.kind == "unpaired"]:
        raise unreadable(stray[0])
    marks, held = (
        "".join(item.at.text for item in rest).replace("[", "("),
        [part for item in rest for part in item.parts],
    )
    if name.at.text in ("N", "Normal") and marks in ("(", "_("):
        return Node("law", name.at, (rest[-1], *held[:-1]), value="normal")
    if name.at.text == "chi" and marks in ("_^", "^(") and rest[marks.index("^")].value == "2":
        return Node("law", name.at, (rest[1 - marks.index("^")],), value="chi2")
    raise Fault("of the laws, only `\\mathcal{N}(m, C)` and `\\chi^2_k` can be checked", node.at)


def taken_together(reader: Reader, node: Node) -> Term:
    """What is conditioned on, or is independent of something. Several things are stacked into one column."""
    things = [reader.term(part) for part in split(unbracketed(node), ",")]
    if any(thing.is_statement for thing in things):
        raise Fault("a condition is a random variable, not an event", node.at, "write `E(x | y)`, a function of `y`")
    if len(things) == 1:
        return things[0]
    if DOTS in things:
        return listed(reader, things, node.at, across=True)
    columns = [thing if thing.shape[1] is ONE else reader.build(node.at, "vec", thing) for thing in things]
    return reader.build(node.at, "block", *columns, data=(1,) * len(columns))


def conditional(reader: Reader, name: str, given: Node, at: Token) -> Term:
    """`E(x | z)`, `Var(x | z)` or `Cov(x, y | z)`."""
    operands = split(given.parts[0], ",")
    if (name, len(operands)) not in (("E", 1), ("Var", 1), ("Cov", 1), ("Cov", 2)):
        raise Fault("only `E(x | z)`, `Var(x | z)` and `Cov(x, y | z)` can have a condition", at)
    terms, known = [reader.term(operand) for operand in operands], taken_together(reader, given.parts[1])
    if len(terms) == 1:
        return reader.build(at, "E_given" if name == "E" else "Var_given", terms[0], known)
    reader.build(at, "Cov", *terms)
    x, y = (term - reader.build(at, "E_given", term, known) for term in terms)
    return reader.build(at, "E_given", x * y.T, known)


def parameters(reader: Reader, law: Node, x: Term | None = None) -> list[Term]:
    if x and law.parts[1:]:
        require_shape(reader, x, (reader.integer(law.parts[1]), ONE), law.at)
    written = split(law.parts[0].parts[0], ",")
    if len(written) != (2 if law.value == "normal" else 1):
        raise Fault("a law is `N(mean, variance)` or `chi2(k)`", law.at)
    return [reader.term(part) if law.value == "normal" else reader.size(part) for part in written]


def length_under(reader: Reader, law: Node, given: Sequence[Term]) -> Size:
    """That of a vector which has this law."""
    if law.value == "chi2" or all(term is NOUGHT for term in given):
        return ONE
    sizes = [reader.builder.resolved(term).shape[0] for term in given if term is not NOUGHT]
    if not (settled := [size for size in sizes if size.symbols.isdisjoint(reader.builder.open)]):
        raise Misfit("nothing here tells the size of I", law.at, "give the size: `N(0, I(n))`")
    return settled[0]


def has_law(reader: Reader, x: Term, law: Node, given: Sequence[Term], at: Token, known: Term | None = None) -> Term:
    if law.value == "normal" and x.shape != SCALAR and given[1].shape == SCALAR and given[1] is not NOUGHT:
        raise Misfit("the variance of a vector is a matrix", law.at, "multiply it by `I`")
    if known is None:
        return reader.build(at, law.value, x, *given)
    if law.value != "normal":
        raise Fault("only a normal law can have a condition", law.at)
    return reader.build(at, "normal_given", x, *given, known)


def conditioned_law(reader: Reader, left: Node, law: Node, at: Token) -> Term | None:
    """`x | y ~ N(m, C)`, if the left side has a condition."""
    if not (given := as_given(unbracketed(left))):
        return None
    x = reader.term(given.parts[0])
    return has_law(reader, x, law, parameters(reader, law, x), at, taken_together(reader, given.parts[1]))
