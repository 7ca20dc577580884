"""The notation of sums, optima and quantifiers. A bound variable gets a new letter where its own would mislead."""

from symcheck.report.notation.pieces import (
    FOR,
    FRACTION,
    IFF,
    OPERATOR,
    OR,
    Piece,
    at_least,
    fence,
    join,
    lowered,
    prefixed,
)
from symcheck.report.notation.printer import Printer, rule
from symcheck.report.notation.statements import ADJECTIVES, ORDER_SIGNS, POSSESSIONS, RELATIONS
from symcheck.terms.entries import new_index
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import OPTIMA, QUANTIFIERS
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, identity, integer, number, var, zeros
from symcheck.terms.text import to_text

OVER_ENTRIES = {"entry_sum": "sum", "entry_product": "prod", "largest": "max_of"}


def is_declared(printer: Printer, optimum: Term, variable: Symbol) -> bool:
    """Whether an optimum's variable ranges over just what is declared and assumed of its name."""
    if not printer.declared:
        return variable.serial > 0  # as the twin of a declared symbol is
    like = printer.declared.get(variable.name)
    if not like or (like.shape, like.properties, like.bounds) != (variable.shape, variable.properties, variable.bounds):
        return False
    return {to_text(part) for part in _assumed_of(printer, like)} <= set(map(to_text, optimum.args[1:]))


def is_restricted(printer: Printer, symbol: Symbol) -> bool:
    return bool(symbol.properties or symbol.bounds or symbol.is_random or _assumed_of(printer, symbol))


def _assumed_of(printer: Printer, symbol: Symbol) -> list[Term]:
    return [part for whole in printer.assumptions for part in conjuncts(whole) if symbol in part.free]


def _bound_names(printer: Printer, binder: Term) -> list[str]:
    outer = {printer.renamed.get(symbol, symbol.name) for symbol in (*binder.free, *printer.indices)}
    for symbol in binder.bound:
        if printer.renamed.get(symbol, symbol.name) in outer or _is_retyped(printer, binder, symbol):
            printer.rename(symbol, (node.name for node in binder.walk() if node.op == "var"))
    return [printer.name(symbol) for symbol in binder.bound]


def _is_retyped(printer: Printer, binder: Term, variable: Symbol) -> bool:
    """Whether it has its type in place, and a declared namesake whose type or assumptions a reader would add."""
    like = printer.declared.get(variable.name)
    if binder.op not in (*OPTIMA, *QUANTIFIERS) or not like or variable in printer.renamed:
        return False
    if binder.op in OPTIMA and is_declared(printer, binder, variable):
        return False
    return like.shape != variable.shape or like.is_integer or is_restricted(printer, like)


def _is_on_integers(condition: Term) -> bool:
    return all(part.op in RELATIONS and part.args[0].size and part.args[1].size for part in conjuncts(condition))


@rule("sum", "prod", "ordered_product")
def _ranged(printer: Printer, term: Term, body: Term, first: Term, last: Term) -> Piece:
    (index,) = _bound_names(printer, term)
    below = f"{index}={printer.text(first)}"
    if term.op == "sum" and body.op == "mul" and body.args[0].op == "indicator":
        condition = body.args[0].args[0]
        if condition.op != "and" and _is_on_integers(condition) and term.bound[0] in condition.free:
            below, body = rf"{below},\, {printer.text(condition)}", body.args[1]
    op = "sum" if term.op == "sum" else "prod"
    return prefixed(rf"\{op}_{{{below}}}^{{{printer.text(last)}}}", printer.piece(body), OPERATOR, op)


@rule(*OVER_ENTRIES)
def _over_entries(printer: Printer, term: Term, _vector: Term) -> Piece:
    return printer.piece(by_entries(term))


def by_entries(term: Term) -> Term:
    """`sum(v)` and its like, with an index."""
    (vector,), index = term.args, new_index(term)
    i, length = var(index), integer(vector.shape[0] * vector.shape[1])
    if vector.op in ("eigvals", "singvals"):
        entry = Term(vector.op.removesuffix("s"), vector.args[0], i)
    else:
        entry = Term("part", *vector.args, i, i) if vector.op == "diag" else Term("part", vector, i)
    return Term(OVER_ENTRIES[term.op], entry, number(1), length, data=(index,))


def _between(printer: Printer, first: Term, index: str, last: Term) -> str:
    return rf"{printer.text(first)} \le {index} \le {printer.text(last)}"


@rule("count")
def _count(printer: Printer, term: Term, body: Term, first: Term, last: Term) -> Piece:
    (index,) = _bound_names(printer, term)
    return fence(join(" : ", (Piece(_between(printer, first, index, last)), printer.piece(body))), r"\{", r"\}", r"\#")


@rule("max_of", "min_of")
def _extreme(printer: Printer, term: Term, body: Term, first: Term, last: Term) -> Piece:
    (index,) = _bound_names(printer, term)
    head = rf"\{term.op[:3]}_{{{_between(printer, first, index, last)}}}"
    return prefixed(head, printer.piece(body), FRACTION, "optimum")


@rule(*OPTIMA)
def _optimum(printer: Printer, term: Term, objective: Term, *constraints: Term) -> Piece:
    head = rf"\operatorname*{{arg\,{term.op[3:]}}}" if term.op.startswith("arg") else f"\\{term.op}"
    variables, typed = [], []
    for symbol, name in zip(term.bound, _bound_names(printer, term), strict=True):
        like = printer.declared.get(symbol.name)
        if is_declared(printer, term, symbol) and (not like or is_restricted(printer, like)):
            variables.append(name)
            continue
        variables.append(_in_its_space(printer, symbol))
        typed += [as_constraint(symbol, word) for word in symbol.properties if "subspace" not in symbol.properties]
    below = ", ".join(variables)
    if given := (*typed, *constraints):
        below += r" \,:\, " + r",\; ".join(_constraint(printer, part) for part in given)
    return prefixed(rf"{head}_{{{below}}}", printer.piece(objective), FRACTION, "optimum")


def _constraint(printer: Printer, statement: Term) -> str:
    if statement.op == "is" and statement.property_name in ORDER_SIGNS:
        return f"{printer.text(statement.args[0])} {ORDER_SIGNS[statement.property_name]}"
    return at_least(OR, printer.piece(statement)).text


def as_constraint(symbol: Symbol, property_name: str) -> Term:
    """A property as a formula, if it has a short one."""
    x = var(symbol)
    match property_name:
        case "unit":
            return Term("eq", Term("norm", x), number(1))
        case "orthonormal" | "orthogonal":
            return Term("eq", x.T * x, identity(x.shape[1]))
        case "nonzero" | "positive" | "nonnegative":
            return Term({"nonzero": "ne", "positive": "gt", "nonnegative": "ge"}[property_name], x, zeros(x.shape))
    return Term("is", x, data=property_name)


def _in_its_space(printer: Printer, symbol: Symbol) -> str:
    name = printer.name(symbol)
    if symbol.bounds:
        return _between(printer, integer(symbol.bounds[0]), name, integer(symbol.bounds[1]))
    if "subspace" in symbol.properties:
        return rf"{name} \subseteq {printer.space((symbol.shape[0], ONE))}"
    return rf"{name} \in {printer.space(symbol.shape)}"


@rule("at")
def _at(printer: Printer, term: Term, body: Term, value: Term) -> Piece:
    (name,) = _bound_names(printer, term)
    return lowered(fence(printer.piece(body), "[", "]"), f"{name} = {printer.text(value)}")


def _qualified(body: Piece, words: str, variables: str) -> Piece:
    return join(" ", (body, Piece(rf"\quad \text{{{words} }} {variables}")), FOR)


@rule("forall")
def _for_each_index(printer: Printer, term: Term, body: Term, first: Term, last: Term) -> Piece:
    indices = _bound_names(printer, term)
    while body.op == "forall" and body.args[1:] == (first, last):
        indices += _bound_names(printer, body)
        body = body.args[0]
    ranges = f"{', '.join(indices)} = {printer.dots(first, last)}"
    if body.op == "implies" and _is_on_integers(body.args[0]) and body.args[0].op != "and":
        ranges, body = rf"{ranges} \text{{ with }} {printer.text(body.args[0])}", body.args[1]
    inner = printer.piece(body)
    return _qualified(inner if body.op == "forall" else at_least(IFF, inner), "for", ranges)


@rule("forsome")
def _for_some_index(printer: Printer, term: Term, body: Term, first: Term, last: Term) -> Piece:
    (index,) = _bound_names(printer, term)
    return _qualified(at_least(IFF, printer.piece(body)), "for some", rf"{index} \in \{{{printer.dots(first, last)}\}}")


@rule(*QUANTIFIERS)
def _quantified(printer: Printer, term: Term, body: Term) -> Piece:
    _bound_names(printer, term)
    variables = list(term.bound)
    while body.op == term.op:
        _bound_names(printer, body)
        variables, body = [*variables, *body.bound], body.args[0]
    variables.sort(key=lambda symbol: bool(_adjectives(symbol)))  # or an adjective might seem to reach further
    words, text = "for all" if term.op == "each" else "for some", ""
    for symbol in variables:
        owned = (name for name in symbol.properties if name in POSSESSIONS)
        after = "".join(rf" \text{{ {'with' if x == 'orthonormal' else 'of'} {POSSESSIONS[x]}}}" for x in owned)
        text += rf" \text{{{words} {_adjectives(symbol)}}} {_in_its_space(printer, symbol)}{after}"
        words = " and"
    return join(r" \quad", (at_least(IFF, printer.piece(body)), Piece(text)), FOR)


def _adjectives(symbol: Symbol) -> str:
    names = () if "subspace" in symbol.properties else symbol.properties
    return "".join(f"{ADJECTIVES.get(name, name)} " for name in names if name not in POSSESSIONS)


@rule("every")
def _for_every_value(printer: Printer, term: Term, body: Term) -> Piece:
    names = ", ".join(_bound_names(printer, term))
    return _qualified(printer.piece(body), "for all", names)
