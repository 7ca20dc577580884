"""Declarations in words: "let S ∈ R^(p x p) be symmetric"."""

from collections.abc import Sequence

from symcheck.report.document import Formula, Spans
from symcheck.report.handouts.prose import joined
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.statements import ADJECTIVES, NOUNS, POSSESSIONS
from symcheck.terms.counts import is_count
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import integer

_SIGNS: dict[tuple[str, ...], str] = {("positive",): "> 0", ("nonnegative",): r"\ge 0"}
_KINDS = {"random": ["random"], "iid": ["independent, identically distributed random"], "dimension": ["positive"]}


def declared(printer: Printer, symbols: Sequence[Symbol], ranging: Sequence[Symbol] = ()) -> list[Spans]:
    """Clauses that begin with "let". Dimensions need none, unless nothing else shows what they are."""
    implied = frozenset[Symbol]().union(*(symbol.needs for symbol in (*symbols, *ranging)))
    groups: dict[Spans, dict[str, list[Symbol]]] = {}  # by what is said of them, and then by their space
    for symbol in symbols:
        if not is_count(symbol) and not (symbol.kind == "dimension" and symbol in implied):
            alike = groups.setdefault(_predicate(printer, symbol, plural=True), {})
            alike.setdefault(_space(printer, symbol), []).append(symbol)
    clauses = []
    for alike in groups.values():
        subjects = ((Formula(", ".join(_name(printer, x) for x in each) + space),) for space, each in alike.items())
        first, *others = (symbol for each in alike.values() for symbol in each)
        predicate = _predicate(printer, first, plural=bool(others) or first.is_family)
        clauses.append(("let ", *joined(subjects, last=" and "), *predicate))
    return clauses + [("let ", Formula(printer.name(x)), " range over the ", *_range(printer, x)) for x in ranging]


def _name(printer: Printer, symbol: Symbol) -> str:
    if not symbol.is_family:
        return printer.name(symbol)
    first, last = (printer.member(printer.name(symbol), integer(end)).text for end in symbol.range)
    if (symbol.range[1] - symbol.range[0]).constant == 2:
        return f"{first}, {printer.member(printer.name(symbol), integer(symbol.range[0] + ONE)).text}, {last}"
    return f"{first}, {last}" if (symbol.range[1] - symbol.range[0]) is ONE else rf"{first}, \dots, {last}"


def _sign(symbol: Symbol) -> str:
    return _SIGNS.get(symbol.properties, "") if symbol.kind == "real" and not symbol.is_function else ""


def _space(printer: Printer, symbol: Symbol) -> str:
    """What follows its name in the formula."""
    if symbol.is_function:
        return " : " + r" \times ".join(map(printer.space, symbol.takes)) + rf" \to {printer.space(symbol.shape)}"
    if symbol.kind == "index":
        return rf" \in \{{{printer.dots(*map(integer, symbol.range))}\}}"
    if _sign(symbol):
        return f" {_sign(symbol)}"
    is_in_words = "subspace" in symbol.properties or (symbol.kind != "real" and symbol.shape == SCALAR)
    return "" if is_in_words else rf" \in {printer.space(symbol.shape)}"


def _predicate(printer: Printer, symbol: Symbol, plural: bool) -> Spans:
    """What the formula leaves unsaid."""
    adjectives, noun, owned = _words(symbol)
    if symbol.is_function:
        return (" take values that are ", *_range(printer, symbol)) if symbol.properties else ()
    if symbol.kind == "index" or _sign(symbol):
        return ()
    if noun or symbol.kind != "real":
        phrase = " ".join([*adjectives, noun or _common_noun(symbol)])
        article = "an" if phrase.startswith((*"aeio", "up")) else "a"
        return (" be ", _plural(phrase) if plural else f"{article} {phrase}", *_rest(printer, symbol))
    verbs = [f"{verb} {' and '.join(words)}" for verb, words in (("be", adjectives), ("have", owned)) if words]
    return (" " + " and ".join(verbs),) if verbs else ()


def _range(printer: Printer, symbol: Symbol) -> Spans:
    """All the values of its type: "unit vectors in R^p"."""
    if symbol.is_integer:
        return ("integers from 1 to ", Formula(printer.text(integer(symbol.range[1]))))
    adjectives, noun, _ = _words(symbol)
    space = () if symbol.shape == SCALAR or noun == "subspace" else (" in ", Formula(printer.space(symbol.shape)))
    return (_plural(" ".join([*adjectives, noun or _common_noun(symbol)])), *space, *_rest(printer, symbol))


def _words(symbol: Symbol) -> tuple[list[str], str, list[str]]:
    """Its properties as adjectives, as a noun, and as what it has."""
    names = symbol.properties
    adjectives = [ADJECTIVES.get(name, name) for name in names if name not in NOUNS and name not in POSSESSIONS]
    if "symmetric" not in names:
        adjectives = [f"symmetric {word}" if word.endswith("definite") else word for word in adjectives]
    noun = next((NOUNS[name] for name in reversed(names) if name in NOUNS), "")
    noun = "orthogonal projection" if noun == "projection" else noun
    return adjectives + _KINDS.get(symbol.kind, []), noun, [POSSESSIONS[name] for name in names if name in POSSESSIONS]


def _common_noun(symbol: Symbol) -> str:
    if symbol.shape == SCALAR:
        return "integer" if symbol.is_integer else "variable" if symbol.is_random else "real number"
    return "vector" if symbol.shape[1] is ONE else "matrix"


def _plural(phrase: str) -> str:
    return phrase.removesuffix("x") + "ces" if phrase.endswith("matrix") else phrase + "s"


def _rest(printer: Printer, symbol: Symbol) -> Spans:
    """What follows the noun."""
    if "subspace" in symbol.properties:
        return (" of ", Formula(printer.space((symbol.shape[0], ONE))))
    return (f" with {' and '.join(owned)}",) if (owned := _words(symbol)[2]) else ()
