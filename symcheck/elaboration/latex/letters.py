"""Letters that stand for functions by custom, such as `\\lambda_k(S)`, `\\kappa(A)`, `\\mathcal{N}(A)` and `P_V`."""

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import Run
from symcheck.elaboration.functions import function
from symcheck.elaboration.reader import Reader
from symcheck.syntax.latex.commands import BRACKETS
from symcheck.syntax.parser import CONNECTIVES
from symcheck.syntax.tree import Node, lone, names_in, spelling, split
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term, integer

_SPECTRA = {"lambda": "eigval", "sigma": "singval"}
_OF_A_MATRIX = {"kappa": "cond", "N": "null", "R": "range", "C": "range"}
_LETTERS = frozenset((*_SPECTRA, *_OF_A_MATRIX, "P", "Pi", "\\ones", "I"))
_STATEMENTS = ("chain", "not", *CONNECTIVES)


def customary(run: Run, name: str, at: Token) -> Term | None:
    """The letter has been taken from the run. If it means nothing of this kind, the run is left as it is."""
    reader = run.reader
    if name not in _LETTERS and name not in reader.scope.letters:
        return None
    below = run.next.parts[0] if run.sees("_") else None
    place = 1 if below else 0  # of the bracket, which may follow a power
    place += 1 if run.peek(place).at.text == "^" else 0
    group, taken = run.peek(place), [0, place] if below else [place]
    inner = group.parts[0] if group.kind == "group" and group.at.text == "(" else None
    is_free = not reader.is_declared(name + at.font if at.font in ("cal", "scr", "bb") else name)
    if name in reader.scope.letters:
        is_hidden = not is_free or reader.knows(f"{name}_{spelling(below)}")
        term = _written_as(reader, reader.scope.letters[name], inner, below, at) if inner and not is_hidden else None
    elif name in _SPECTRA:
        term = _spectrum(reader, name, inner, below, at) if inner and below else None
    elif name in ("\\ones", "I"):
        term, taken = _indicator(reader, below or (group if place == 0 else None), at), [0]
    elif name in ("P", "Pi"):
        term, taken = _projector(reader, name, below, at) if below and is_free else None, [0]
    elif name == "R" and at.font == "bb" and run.sees("^"):
        term, taken = Term("range", reader.build(at, "identity", reader.size(run.next.parts[0]))), [0]
    else:
        is_plain = not below or (name, spelling(below)) == ("kappa", "2")
        term = _of_a_matrix(reader, name, inner, at) if inner and is_free and is_plain else None
    for distance in reversed(taken if term else []):
        del run.stack[-1 - distance]
    return term


def _written_as(reader: Reader, functions: tuple[str, ...], inner: Node, below: Node | None, at: Token) -> Term:
    """After `write eigvec as u`, the subscript is the last argument. With one, `eigval` goes before `eigvals`."""
    arguments = [reader.term(part) for part in (*split(inner, ","), *([below] if below else []))]
    return function(reader, (min if below else max)(functions, key=len), arguments, at)


def _spectrum(reader: Reader, name: str, inner: Node, below: Node, at: Token) -> Term | None:
    which, whole = spelling(below), reader.scope.names.get(name)
    has_members = reader.knows(name + "_") or (isinstance(whole, Term) and whole.shape != (ONE, ONE))
    is_hidden = reader.knows(f"{name}_{which}") or (has_members and which not in ("max", "min"))
    is_lone = inner.kind == "run" and len(names_in(inner)) == 1 and inner.at.kind == "name"
    if is_hidden and not is_lone and not reader.choose("", at, "a factor or an eigenvalue", is_fallback=True):
        return None
    matrices = [reader.term(part) for part in split(inner, ",")]
    if ONE in matrices[0].shape:
        return None
    rows, columns = matrices[0].shape
    if which == "min" and (rows - columns).constant is None:
        index = reader.build(at, "smaller", integer(rows), integer(columns))
    else:
        ends = {"max": ONE, "min": columns if ((rows - columns).constant or 0) > 0 else rows}
        index = integer(ends[which]) if which in ends else reader.term(below)
    return function(reader, _SPECTRA[name], [*matrices, index], at)


def _indicator(reader: Reader, node: Node | None, at: Token) -> Term | None:
    """`\\mathbf{1}\\{x > 0\\}`, also with the statement as a subscript."""
    group = node and (lone(node, "group") or node)
    inner = group.parts[0] if group and group.kind == "group" and group.at.text in BRACKETS else group
    if not inner or inner.kind not in _STATEMENTS or (at.text == "I" and at.font != "bb" and reader.knows("I")):
        return None
    return reader.build(at, "indicator", reader.term(inner))


def _projector(reader: Reader, name: str, below: Node, at: Token) -> Term | None:
    if reader.knows(f"{name}_{spelling(below)}"):
        return None
    try:
        space = reader.term(below)
    except Fault:
        return None  # it is a name with a label
    return reader.build(at, "proj", space) if is_subspace(space) else None


def _of_a_matrix(reader: Reader, name: str, inner: Node, at: Token) -> Term | None:
    """But `\\mathcal{N}(x; m, C)` is the normal density."""
    if name == "N" and len(sides := split(inner, ";", "|")) == 2:
        return reader.build(at, "normal_pdf", *map(reader.term, (sides[0], *split(sides[1], ","))))
    if inner.kind == "list" and name == "N":
        raise Fault("a law can stand only after `\\sim`", at, "its density is `\\mathcal{N}(x; m, C)`")
    is_marked = at.font in ("cal", "scr") or name == "kappa"
    if name == "R" and not is_marked:  # it is the rank in many books
        return None
    matrix = reader.term(inner)
    return reader.build(at, _OF_A_MATRIX[name], matrix) if is_marked or ONE not in matrix.shape else None
