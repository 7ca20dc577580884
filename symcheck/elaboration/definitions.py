"""A display as a definition: of a name, a function, a family, or a matrix by its entries."""

from __future__ import annotations

from dataclasses import dataclass, field

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import over_ranges
from symcheck.elaboration.declarations import define, define_function
from symcheck.elaboration.equations import Equation
from symcheck.elaboration.latex.names import MARKS, script_name, spellings
from symcheck.elaboration.latex.ranges import Binding
from symcheck.elaboration.latex.scripts import square_name
from symcheck.elaboration.patterns import DOTS
from symcheck.elaboration.reader import Range, Reader
from symcheck.elaboration.readings import only_reading
from symcheck.elaboration.scope import Scope
from symcheck.elaboration.spaces import is_in_space
from symcheck.syntax.latex.commands import ALPHABETS
from symcheck.syntax.tree import Node, items, lone, named_in, names_in, split, tokens_of
from symcheck.syntax.words import LATEX_FUNCTIONS
from symcheck.terms.claims import Assumption, Declaration, Item, Place
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, integer, var


@dataclass
class Head:
    """The left side of a definition: a name, with a script or with parameters."""

    stem: str
    look: str  # its variant, as it is printed
    script: Node | None = None
    parameters: list[str] = field(default_factory=list)
    squared: bool = False

    @property
    def name(self) -> str:
        return f"{self.stem}_{script_name(self.script)}" if self.script else self.stem

    @property
    def names(self) -> list[str]:
        """All that it may define."""
        return [self.name, self.stem + "_", self.stem] if self.script and names_in(self.script) else [self.name]


def head_of(scope: Scope, side: Node) -> Head | None:
    found = items(side)
    count = next((count for count, item in enumerate(found) if item.kind not in ("name", "number")), len(found))
    if not count or side.at.kind != "name" or side.at.text[0] == "\\" or any(item.at.spaced for item in found[1:count]):
        return None
    usual, variant = spellings("".join(item.at.text for item in found[:count]), side.at)
    head = Head(variant if {usual, variant} & scope.names.keys() else usual, variant)
    for item in found[count:]:
        mark, inner, is_last = item.at.text, item.parts[0] if item.parts else item, item is found[-1]
        is_word = inner.at.font in ("text", "upright") and len(inner.at.text) > 1
        is_label = is_word or (inner.at.text.isupper() and inner.at.text not in ("T", "H", "N"))
        if mark == "'":
            head.stem += mark
        elif mark == "^" and item.value in ("*", "\\perp"):
            head.stem += MARKS[item.value]
        elif mark == "^" and item.value == "2" and is_last:
            head.squared = True
        elif mark == "^" and lone(inner, "name") and is_label:
            head.stem += "_" + item.value
        elif (mark == "_" or (mark == "^" and lone(inner, "group"))) and script_name(inner) and not head.script:
            head.script = inner if mark == "_" else inner.parts[0].parts[0]
        elif mark == "(" and is_last:
            parameters = [head_of(scope, part) for part in split(inner, ",", ";")]
            head.parameters = [each.name for each in parameters if each and not (each.parameters or each.squared)]
            if len(head.parameters) < len(parameters):
                return None
        else:
            return None
    return head


def is_new(scope: Scope, side: Node) -> bool:
    head, names = head_of(scope, side), scope.names
    if head is None or head.name in names or (head.script and names.keys() & {head.stem, head.stem + "_"}):
        return False
    is_product = len(head.stem) > 1 and all(letter in names for letter in head.stem) and len(side.parts) > 1
    is_built_in = head.stem in (*LATEX_FUNCTIONS, "I") and (head.stem != "E" or len(side.parts) > 1)
    return not (is_product or is_built_in or (head.script and head.parameters))


def define_head(scope: Scope, head: Head, body: Equation, space: Node | None, at: Token, place: Place) -> list[Item]:
    if head.parameters:
        if body.conditions or body.constraints:
            raise Fault("a function is defined for all its arguments, without a condition", at)
        return define_function(scope, head.name, head.parameters, body.tree, place)
    letters = [token for token in tokens_of(head.script) if token.text != ","] if head.script else []
    ranges: list[Range] = []

    def read(reader: Reader) -> Term:
        body.prepare(reader, body.tree)
        binding = Binding(reader, body.clauses(body.conditions))
        if binding.conditions or binding.variables:
            hint = "put it in a `symcheck: assume` line"
            raise Fault("a definition cannot have a condition", body.conditions[0].tree.at, hint)
        mentioned = named_in(body.tree)
        for letter in letters:
            if letter.text in mentioned and not reader.is_declared(letter.text):
                binding.bind(letter)
        value = reader.term(body.tree)
        if space and not is_in_space(reader, value, space, at):
            raise Fault("only a space such as `\\mathbb{R}^n` can follow a definition", space.at)
        ranges[:] = _ranges_of(reader, letters, binding, value) if value.op not in ("argmax", "argmin") else []
        if len(ranges) == 2:
            return _from_entries(reader, reader.build(at, "sqrt", value) if head.squared else value, ranges, at)
        return value

    reading = only_reading(scope, read, at)
    reading.keep()
    value, reader = reading.term, reading.reader
    if value.op in ("argmax", "argmin") and len(value.bound) == 1 and not head.squared:  # it names some optimal point
        like = value.bound[0]
        symbol = scope.declare(Symbol(head.name, like.shape, like.kind, like.properties, like.bounds))
        scope.assume(optimal := Term("in", value, var(symbol)))
        return [Declaration((symbol,), place), Assumption(optimal, place)]
    name, family, done = head.stem if ranges else head.name, ranges[0] if len(ranges) == 1 else None, list[Item]()
    if head.squared and len(ranges) < 2:
        done.append(square := define(reader, square_name(name), value, family, at, place))
        value = reader.build(at, "sqrt", square.term)
    done.append(define(reader, name, value, family, at, place))
    if name == head.stem and spellings(head.look, at)[0] != head.look or at.font in ALPHABETS:
        scope.looks[name] = head.look
    return done


def _ranges_of(reader: Reader, letters: list[Token], binding: Binding, value: Term) -> list[Range]:
    """The ranges of the indices in a definition's subscript. There are none if that is just part of the name."""
    bound = {each.variable.name: each for each in binding.ranges(value)}
    ranges = []
    for letter in letters:
        declared = reader.scope.variable(letter.text)
        if letter.text in bound:
            ranges.append(bound.pop(letter.text))
        elif declared and declared.kind == "index" and declared.bounds and declared in value.free:
            ranges.append(Range(declared, *map(integer, declared.bounds)))
    if any(each.variable in value.free for each in bound.values()) or len(ranges) > 2:
        raise Fault(
            "the indices of a definition must be the one or two in its subscript",
            letters[0] if letters else binding.indices[0].at,
        )
    if len(ranges) < len(letters) and any(each.variable.kind == "integer" for each in ranges):
        raise Fault("the subscript of a family must be its index alone", letters[0])
    return ranges if len(ranges) == len(letters) else []


def _from_entries(reader: Reader, entry: Term, ranges: list[Range], at: Token) -> Term:
    """The matrix that `s_{jk} = entry` defines."""
    units, bound = [], []
    for variable, first, last in ranges:
        index = reader.bind(variable.name, at) if variable.kind == "index" else variable
        entry = reader.substituted(entry, {variable: var(index)}, at)
        if first.size is not ONE:
            raise Fault("the rows and columns of a matrix count from 1", at)
        units.append(reader.build(at, "part", reader.build(at, "identity", last), DOTS, var(index)))
        bound.append(Range(index, first, last))
    reader.build(at, "abs", entry)
    return over_ranges(reader, "sum", entry * units[0] * units[1].T, bound, None, at)
