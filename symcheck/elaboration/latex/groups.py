"""The items that hold formulas: brackets, matrices, bars and roots."""

from itertools import pairwise

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import BARS, BARS_HINT, Run, matrix
from symcheck.elaboration.functions import norm
from symcheck.elaboration.latex.scripts import is_transpose, run_of, take_script
from symcheck.elaboration.reader import Reader
from symcheck.elaboration.spaces import sizes_in
from symcheck.syntax.latex.commands import QUALIFIERS, TIMES
from symcheck.syntax.tree import BLANK, Node, items, lone, spelling, split
from symcheck.terms.arithmetic import flipped
from symcheck.terms.numbers import constant
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number

_ORDERS = {"1": "1", "\\infty": "inf", "*": "nuc"}
DIAGONAL = "`\\operatorname{diag}(A)` is a vector or a matrix; give the entries"


def bracketed(run: Run) -> Term:
    reader, group = run.reader, run.take()
    at, inner = group.at, group.parts[0]
    if lone(inner, "number") or lone(inner, "name"):
        _refuse_label(run, group)
    signs = {sign.text for sign in inner.signs} if inner.kind == "list" else set()
    if signs & {",", ";"} and signs.isdisjoint(QUALIFIERS) and at.text != "\\{":
        rows = _cells(reader, [split(row, ",") for row in split(inner, ";")], at)
        return _tuple(reader, rows[0], group) if len(rows) == 1 else matrix(reader, rows, at)
    return (at.text != "\\{" and spaced_row(reader, group, has_bars=at.text == "[")) or reader.term(inner)


def _refuse_label(run: Run, group: Node) -> None:
    """Brackets round one symbol may be more than brackets."""
    at, inner = group.at, group.parts[0].at
    is_last = len(run.stack) == 1 and not run.following
    if not run.is_lone and (at.gap > 1 if is_last else run.starts_factor() and run.next.at.gap > 1):
        message = f"`{spelling(group)}` has two readings: a factor, and the number of an equation"
        raise Fault(message, at, "write `\\cdot` beside a factor, or `\\tag{...}` for a number")
    symbol = run.reader.scope.variable(inner.text)
    is_real = "." in inner.text or (symbol and symbol.shape == SCALAR and symbol.kind == "real")
    if at.text != "(" and is_real and not run.sees("_"):
        message = f"`{spelling(group)}` has two readings: `{inner.text}`, and its whole or fractional part"
        raise Fault(message, at, "drop the brackets")


def _tuple(reader: Reader, cells: list[Term], group: Node) -> Term:
    """A row, unless custom gives it another meaning."""
    at, (first, *others) = group.at, cells
    is_pair = len(others) == 1 and first.shape == others[0].shape != SCALAR
    if is_pair and at.text == "[" and first.shape[0] is first.shape[1]:
        if reader.choose("", at, "`[A, B]` is two blocks or a commutator; write a `bmatrix`, or `AB - BA`"):
            return reader.build(at, "sub", first * others[0], others[0] * first)
    elif is_pair and at.text == "(" and first.shape[1] is ONE:
        if reader.choose("", at, "`(x, y)` is two columns or an inner product; write `[x, y]`, or `x^\\top y`"):
            return reader.build(at, "dot", first, others[0])
    elif at.text == "(" and first.shape == SCALAR and reader.choose("", at, "a row or a column", is_fallback=True):
        return matrix(reader, [[cell] for cell in cells], at)
    return matrix(reader, [cells], at)


def spaced_row(reader: Reader, group: Node, has_bars: bool) -> Term | None:
    """`[u \\; v]` or `[A | b]`, unless that is to be read as a product."""
    at, (inner,) = group.at, group.parts
    cells = [cell for part in (split(inner, "|") if has_bars else [inner]) for cell in _parted_by_spaces(part)]
    if len(cells) < 2:
        return None
    try:
        row = matrix(reader, _cells(reader, [cells], at), at)
    except Fault:
        return None
    try:
        reader.term(inner)
    except Fault:
        return row
    advice = "these spaces part entries, or they do not; put commas between entries, or drop the spaces"
    return row if reader.choose(at.text, at, advice) else None


def _parted_by_spaces(node: Node) -> list[Node]:
    """A space ends an entry unless it stands at an operator. But in `a \\; -b` the minus may open an entry."""
    if node.kind == "signed":
        first, *others = _parted_by_spaces(node.parts[0])
        return [node._replace(parts=(first,)), *others]
    if node.kind == "sum":
        cells = _parted_by_spaces(node.parts[0])
        for sign, term in zip(node.signs[1:], node.parts[1:], strict=True):
            first, *others = _parted_by_spaces(term)
            if sign.gap > 1 and not term.at.gap and sign.text == "-":
                cells.append(Node("signed", sign, (first,), (sign,)))
            else:
                parts, signs = cells[-1][2:4] if cells[-1].kind == "sum" else ((cells[-1],), (BLANK,))
                cells[-1] = Node("sum", cells[-1].at, (*parts, first), (*signs, sign))
            cells += others
        return cells
    found = items(node)
    starts = [
        k
        for k in range(1, len(found))
        if found[k].at.gap > 1 and not {found[k - 1].at.text, found[k].at.text} & {*TIMES}
    ]
    return [run_of(*found[start:end]) for start, end in pairwise([0, *starts, len(found)])] if starts else [node]


def _cells(reader: Reader, rows: list[list[Node]], at: Token) -> list[list[Term]]:
    """An empty cell is zero, and a row of bars only draws the columns."""
    rows = [row for row in rows if {spelling(cell) for cell in row} - {"", "|"}]
    if not rows:
        raise Fault("this matrix is empty", at)
    return [[number(0) if cell.kind == "empty" else reader.term(cell) for cell in row] for row in rows]


def table(run: Run) -> Term:
    at, (inner,) = run.next.at, run.take().parts
    if at.font == "cases" and all(row.kind in ("chain", "empty") for row in split(inner, "\\row")):  # a system
        return run.reader.all_of([run.reader.term(row) for row in split(inner, "\\row") if row.kind == "chain"], at)
    if at.font == "cases":
        raise Fault("`cases` can stand only as the whole right side of an equation", at)
    return matrix(run.reader, _cells(run.reader, [split(row, "\\cell") for row in split(inner, "\\row")], at), at)


def bars(run: Run) -> Term:
    reader, at, (inner,) = run.reader, run.next.at, run.take().parts
    doubled = lone(inner, "group") if at.text == inner.at.text == "<|" else None
    term, script = reader.term(doubled.parts[0] if doubled else inner), take_script(run, "_")
    is_vector = ONE in term.shape
    if at.text == "<||" and inner.at.text == "<|" and term.op in ("norm", "det"):
        raise Fault(BARS, inner.at, BARS_HINT)
    if term.shape == SCALAR and term.is_random and (at.text == "<||" or script) and spelling(script) not in ("", "F"):
        raise Fault("the norm of a random scalar has two readings: of its value, and of its law", at, "write `E[X^2]`")
    if doubled and not script and term.shape == SCALAR:
        return reader.build(at, "abs", reader.build(at, "abs", term))
    if doubled and not script and term.shape[0] is term.shape[1]:
        hint = "write `\\|A\\|_F`, or `|\\det A|`"
        raise Fault("`||A||` has two readings: a norm, and the size of the determinant", at, hint)
    if at.text == "<|" and not doubled and not script:
        reader.barred.add(op := "abs" if term.shape == SCALAR else "norm" if is_vector else "det")
        if reader.barred >= {"norm", "det"} or (op != "abs" and is_transpose(reader, run.next)):
            raise Fault(BARS, at, BARS_HINT)
        return reader.build(at, op, term)
    kind = spelling(script).removeprefix("ell_").removeprefix("ell^") or (
        "F" if is_vector else reader.scope.matrix_norm
    )
    if not kind:
        advice = (
            "the norm is Frobenius or spectral; write `\\|A\\|_F` or `\\|A\\|_2`, or `symcheck: norm frobenius` once"
        )
        kind = ("F", "2")[reader.choose("", at, advice)]
    if kind == "*" and is_vector:
        raise Fault("this norm has two readings: the nuclear norm, and the dual of some other", at, "name the norm")
    if kind in ("2", "1") and is_vector and term.op == "diag" and reader.choose("", at, DIAGONAL):
        term, is_vector = reader.build(at, "diag", term), False
    if kind in ("F", "f", "Fro", "fro", "Frob", "HS", "2", "op"):
        return reader.build(at, "norm2" if kind in ("2", "op") and not is_vector else "norm", term)
    if kind in ("*", "1", "\\infty"):
        return norm(reader, flipped(term) if term.shape[0] is ONE else term, _ORDERS[kind], at)
    if is_vector and script and script.at.kind == "name" and (weight := reader.term(script)).shape != SCALAR:
        return reader.build(at, "sqrt", reader.build(at, "mul", reader.build(at, "mul", term.T, weight), term))
    raise Fault(f"cannot read the norm `{kind}` of this", at, "the norms are 1, 2, F, * and \\infty")


def inner_product(run: Run) -> Term:
    reader, at, (inner,) = run.reader, run.next.at, run.take().parts
    if len(sides := split(inner, ",", "|")) != 2:
        raise Fault("an inner product has two sides, with a comma between", at)
    left, right = map(reader.term, sides)
    if left.shape == SCALAR and left.is_random and right.is_random:
        raise Fault("this has two readings: a product, and its expectation", at, "write `XY` or `E[XY]`")
    if (script := take_script(run, "_")) and spelling(script) not in ("F", "2"):
        return reader.build(at, "mul", reader.build(at, "mul", left.T, reader.term(script)), right)
    if left.shape[1] is ONE:
        return reader.build(at, "dot", left, right)
    reader.build(at, "add", left, right)
    return reader.build(at, "tr", reader.build(at, "mul", left.T, right))


def root(run: Run) -> Term:
    reader, at, (written, inner) = run.reader, run.next.at, run.take().parts
    radicand = reader.term(inner)
    if spelling(written) in ("", "2"):
        return reader.build(at, "sqrt" if radicand.shape == SCALAR else "sqrtm", radicand)
    degree = reader.term(written)
    exponent = reader.build(at, "div", number(1), degree)
    is_positive = (constant(radicand) or 0) > 0 or (radicand.op == "var" and "positive" in radicand.symbol.properties)
    if is_positive or (constant(degree) or 0) % 2 != 1:
        return reader.build(at, "pow", radicand, exponent)
    size = reader.build(at, "pow", reader.build(at, "abs", radicand), exponent)  # an odd root keeps the sign
    return (number(1) - number(2) * Term("indicator", Term("lt", radicand, number(0)))) * size


def filled(reader: Reader, op: str, script: Node | None, at: Token) -> Term:
    """`I`, ones or zeros, with the size in a subscript or else from the place."""
    if not script:
        return reader.builder.open_term(op, at)
    sizes = [reader.size(size) for size in sizes_in(script)]
    if op == "zeros":
        return reader.build(at, op, *sizes, *([] if sizes[1:] else [number(1)]))
    if op == "ones" and len(sizes) == 2:
        return reader.build(at, "mul", reader.build(at, op, sizes[0]), reader.build(at, op, sizes[1]).T)
    return reader.build(at, op, *dict.fromkeys(sizes))
