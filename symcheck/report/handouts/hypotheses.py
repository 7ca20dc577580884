"""The sentences with which a theorem begins: its names, its definitions and what it supposes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby

from symcheck.report.document import Spans
from symcheck.report.handouts.declaring import declared
from symcheck.report.handouts.glossary import described
from symcheck.report.handouts.prose import in_words, joined, sentence, words_apart
from symcheck.report.notation.binders import is_declared, is_restricted
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.statements import ADJECTIVES, NOUNS, POSSESSIONS, continues
from symcheck.terms.claims import Claim, Definition
from symcheck.terms.counts import counted, is_count
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import DERIVATIVES, OPTIMA
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, conjunction, integer


def opening(
    printer: Printer,
    claim: Claim,
    conditions: Sequence[Term],
    definitions: Mapping[str, Definition],
    told: Collection[Symbol | Definition] = (),
) -> Spans:
    """Ends with "Then", unless it is empty. What the running text has `told` is repeated only if it is a hypothesis."""
    supposed = [*_assumptions(claim), *conditions, *_smoothness(claim)]
    named = definitions_in([claim.statement, *supposed], definitions)
    used = claim.statement.free.union(*(statement.free for statement in supposed))
    optima = [node for term in (claim.statement, *supposed) for node in term.walk() if node.op in OPTIMA]
    varied = {x.name for node in optima for x in node.bound if is_declared(printer, node, x)}
    in_definitions = frozenset[Symbol]().union(*(each.term.free for each in named if each not in told))

    fixed, ranging = [], []
    for symbol in claim.symbols:
        if (
            symbol.name in varied
            and symbol not in used
            and (is_restricted(printer, symbol) or symbol in in_definitions)
        ):
            ranging.append(symbol)
        elif (symbol in used or _limits_sizes(symbol, used)) and (symbol not in told or symbol.properties):
            fixed.append(symbol)
    late = [statement for statement in supposed if not set(definitions_in([statement], definitions)) <= set(told)]
    early = [statement for statement in supposed if statement not in late]
    fixed = _without_idle_bounds(fixed, [claim.statement, *supposed])
    fixed, early = _with_properties(fixed, early, printer.renamed)
    first = declared(printer, fixed, ranging) + supposing(printer, early)
    second = defined(printer, [each for each in named if each not in told]) + supposing(printer, late)
    return joined([*sentences(first), *sentences(second), ("Then",)], " ") if first or second else ()


def sentences(clauses: Sequence[Spans]) -> list[Spans]:
    """One for these clauses, or several if they are many."""
    size = len(clauses) if len(clauses) <= 4 else 3
    return [sentence(joined(clauses[at : at + size], last=", and ")) for at in range(0, len(clauses), size or 1)]


def _assumptions(claim: Claim) -> list[Term]:
    """Without those that the statement shows as constraints, or that have no name in common with it."""
    parts = [part for whole in claim.assumptions if not counted(whole) for part in conjuncts(whole)]
    reach = set(claim.statement.free)
    if all(not link.statement.ops.isdisjoint(OPTIMA) for link in claim.links):
        varied = {x.name for node in claim.statement.walk() if node.op in OPTIMA for x in node.bound}
        fixed = reach.union(*(part.free for part in parts if part not in claim.constraining))
        parts = [part for part in parts if not any(symbol.name in varied for symbol in part.free - fixed)]
    for _ in parts:
        reach.update(*(part.free for part in parts if not part.free.isdisjoint(reach)))
    return [part for part in parts if not part.free.isdisjoint(reach)]


def _smoothness(claim: Claim) -> list[Term]:
    """An unknown function under a derivative is a smooth one."""
    nodes = (node for term in (*claim.assumptions, claim.statement) for node in term.walk())
    calls = (call for node in nodes if node.op in DERIVATIVES for call in node.walk() if call.op == "apply")
    return [Term("smooth", call) for call in {call.symbol: call for call in calls}.values()]


def _limits_sizes(symbol: Symbol, used: frozenset[Symbol]) -> bool:
    """That an n x k matrix has orthonormal columns says that k <= n, even where the matrix is not mentioned."""
    if not symbol.needs or not symbol.needs <= used:
        return False
    if symbol.is_integer:
        return symbol.kind == "index" and integer(symbol.range[1]).op != "var"
    return symbol.shape[0] is not symbol.shape[1] and not POSSESSIONS.keys().isdisjoint(symbol.properties)


def _without_idle_bounds(symbols: Sequence[Symbol], statements: Sequence[Term]) -> list[Symbol]:
    """An index whose bound is a dimension that occurs nowhere else is any positive integer."""
    shown = {node.symbol for statement in statements for node in statement.walk() if node.op == "var"}
    needs = Counter(size for symbol in {*symbols, *shown} for size in symbol.needs)
    ends = {symbol: integer(symbol.range[1]) for symbol in symbols if symbol.kind == "index" and not is_count(symbol)}
    idle = {symbol: end.symbol for symbol, end in ends.items() if end.op == "var" and end.symbol.kind == "dimension"}
    idle = {symbol: size for symbol, size in idle.items() if needs[size] == 1 and size not in shown}
    return [Symbol(x.name, kind="dimension") if x in idle else x for x in symbols if x not in idle.values()]


def _with_properties(
    symbols: Sequence[Symbol], statements: Sequence[Term], renamed: Collection[Symbol]
) -> tuple[list[Symbol], list[Term]]:
    """ "Let A be invertible" is shorter than supposing so. Gives the statements that are left, too."""
    said: dict[Symbol, tuple[str, ...]] = {x: () for x in symbols if x.kind == "real" and x not in renamed}
    left = []
    for statement in statements:
        if statement.op == "is" and (subject := statement.args[0]).op == "var" and subject.symbol in said:
            said[subject.symbol] += (statement.property_name,)
        else:
            left.append(statement)
    return [Symbol(x.name, x.shape, x.kind, x.properties + said[x]) if said.get(x) else x for x in symbols], left


def definitions_in(terms: Iterable[Term], definitions: Mapping[str, Definition]) -> list[Definition]:
    """Each after those that it uses."""
    found: dict[Definition, None] = {}
    for node in (node for term in terms for node in term.walk() if node.op == "def"):
        if definition := definitions.get(key_of(node)):
            found[definition] = None
    return [definition for definition in definitions.values() if definition in found]


def key_of(defined: Term) -> str:
    """A family `x_i` and a name `x` can both be defined."""
    return defined.name + ("_" if defined.label.style == "member" else "")


def supposing(printer: Printer, statements: Sequence[Term]) -> list[Spans]:
    runs: list[list[Term]] = []
    for statement in statements:
        if runs and (continues(runs[-1][-1], statement) or _is_alike(runs[-1][-1], statement)):
            runs[-1].append(statement)
        else:
            runs.append([statement])
    parts = [_run_in_words(printer, run) for run in runs]
    if all(len(part) == 1 for part in parts):  # formulas, with no words that a bare "and" might run into
        return [("suppose that ", *joined(parts, last=" and "))] if parts else []
    return [("suppose that ", *joined(parts, ", that ", " and that "))]


def _is_alike(one: Term, other: Term) -> bool:
    return one.op == other.op == "is" and one.data == other.data and one.data not in (*NOUNS, *POSSESSIONS)


def _run_in_words(printer: Printer, run: Sequence[Term]) -> Spans:
    if run[0].op != "is" or len(run) == 1:
        return in_words(printer, conjunction(run))
    subjects, name = (in_words(printer, statement.args[0]) for statement in run), run[0].property_name
    return (*joined(subjects, last=" and "), f" are {ADJECTIVES.get(name, name)}")


def equated(printer: Printer, definition: Definition) -> tuple[str, str]:
    """Its two sides, the second with the equals sign and a family's range."""
    term = definition.term
    right = f"= {printer.text(term.args[0])}"
    if definition.bounds:
        right += rf" \quad \text{{for }} {printer.text(term.args[1])} = {printer.dots(*definition.bounds)}"
    return printer.text(term), right


def defined(printer: Printer, definitions: Sequence[Definition]) -> list[Spans]:
    clauses: list[Spans] = []
    for is_in_words, run in groupby(definitions, lambda definition: bool(described(printer, definition))):
        if is_in_words:
            clauses += [("let ", *described(printer, definition)) for definition in run]
        else:
            clauses.append(
                ("put ", *joined((words_apart(" ".join(equated(printer, each))) for each in run), last=" and "))
            )
    return clauses
