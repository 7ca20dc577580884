"""What primes, superscripts and subscripts do to a value."""

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import Run, power, to_the_t
from symcheck.elaboration.faults import FreeIndex, Misfit
from symcheck.elaboration.patterns import DOTS
from symcheck.elaboration.plain import selector
from symcheck.elaboration.reader import Reader
from symcheck.elaboration.spaces import sizes_in
from symcheck.syntax.latex.commands import INDEX_LETTERS
from symcheck.syntax.tree import Node, items, leaf, lone, spelling, split, tokens_of
from symcheck.terms.shapes import describe
from symcheck.terms.symbols import ONE, SCALAR, Size
from symcheck.terms.term import Term, number, var

_PRIMES = "a prime is a transpose or a derivative; write `^\\top`, or `\\frac{d}{dt}`"
_POWER_OF_ENTRY = "write `(A^k)_{ij}` for an entry of the power, or `(A_{ij})^k` for the power of an entry"
_WHOLE_LINE = ("\\cdot", "*", ".")


def run_of(*parts: Node) -> Node:
    return Node("run", parts[0].at, parts)


def script_of(at: Token, mark: str, inner: Node) -> Node:
    sign = at.respelt("sign", mark)
    return Node("script", sign, (inner,), (sign,), spelling(inner))


def take_script(run: Run, mark: str) -> Node | None:
    """What the next item holds, if it is a script with this mark."""
    script = run.accept(mark)
    return script.parts[0] if script and script.parts[0].kind != "empty" else None


def name_token(node: Node) -> Token | None:
    """The name, with its primes, if the node is no more than that."""
    first, *primes = items(node) or [node]
    if first.kind != "name" or any(prime.at.text != "'" for prime in primes):
        return None
    return first.at.respelt("name", spelling(node))


def square_name(name: str) -> str:
    """What a definition of `s^2` or `sigma_w^2` is called: `s2`, `sigma2_w`. `s` is then its root."""
    stem, mark, script = name.partition("_")
    return f"{stem}2{mark}{script}"


def is_transpose(reader: Reader, script: Node) -> bool:
    """Of a prime, a `\\top` or a superscript."""
    if script.kind == "sign" or script.at.text != "^":
        return script.kind == "sign" and script.at.text in ("'", "\\top")
    return _is_transpose_mark(reader, script.value, script.parts[0].at)


def _is_transpose_mark(reader: Reader, text: str, at: Token) -> bool:
    return text in ("\\top", "T", "'") or (text in ("t", "H", "tr") and (bool(at.font) or not reader.knows(text)))


def primed(reader: Reader, base: Term, at: Token) -> Term:
    """A prime is the transpose. On a scalar, or on a function of `t` or `x`, it may be a derivative."""
    reals = sorted(symbol for symbol in base.free if not symbol.is_integer)
    scalars = [symbol for symbol in reals if symbol.shape == SCALAR and symbol.kind == "real" and not symbol.is_family]
    variables = [symbol for symbol in scalars if symbol.name in ("t", "x")] or (scalars if base.shape == SCALAR else [])
    if not variables and reader.plan.get(_PRIMES):
        raise Misfit("the primes of one formula are all derivatives, or all transposes", at)
    is_calculus = base.shape == SCALAR and scalars == reals
    if not variables or not (is_calculus or reader.choose("", at, _PRIMES)):
        return reader.build(at, "transpose", base)
    advice = "say by which variable, as in `\\frac{d}{dt}`"
    return reader.build(at, "diff", base, var(variables[reader.choose(repr(variables), at, advice, len(variables))]))


def raised(run: Run, base: Term, script: Node) -> Term:
    reader, at, inner, text = run.reader, script.at, script.parts[0], script.value
    if text == "\\top":
        return reader.build(at, "transpose", base)
    if text in ("\\perp", "\\indep"):  # the second is twice the first
        return reader.build(at, "perp", base if text == "\\perp" else reader.build(at, "perp", base))
    if text.startswith("^") and items(inner):  # a macro that holds its own `^`
        run.put_back(*items(inner))
        return base
    mark = inner.parts[0].at if inner.kind == "signed" else inner.at
    if _is_transpose_mark(reader, text.removeprefix("-"), mark):
        is_letter = mark.text == "T" and mark.font in ("", "plain")
        transpose = to_the_t(reader, base, at) if is_letter else reader.build(at, "transpose", base)
        return reader.build(at, "pow", transpose, number(-1)) if text.startswith("-") else transpose
    if text in ("+", "†"):
        advice = "`a^+` is a pseudoinverse or the positive part; write `a^\\dagger`, or `\\max(a, 0)`"
        if text == "+" and base.shape == SCALAR and reader.choose("", at, advice):
            return reader.build(at, "larger", base, number(0))
        return reader.build(at, "pinv", base)
    if text == "2" and base.op == "def" and base.args[0].op == "sqrt":
        square = base.args[0].args[0]
        if square.op == "def" and square.name == square_name(base.name):
            return square
    if text == "⊙" and base.op == "num":  # degrees
        return base * Term("pi") / number(180)
    if text == "*":
        raise Fault("`^*` has two readings: a transpose, and part of a name", at, "write `^\\top`, or declare `xstar`")
    if (group := lone(inner, "group")) and len(list(tokens_of(group))) == 3 and base.op in ("var", "def"):
        name = base.name
        hint = f"declare the family, as in `let {name}_i : vector p for i in 1..n`, or drop the brackets"
        raise Fault(f"`{name}^{text}` has two readings: a power, and a member of a family", at, hint)
    if not text:
        raise Fault("this superscript is empty", at)
    return power(reader, base, reader.term(inner), at)


def indices(script: Node, count: int) -> list[Node]:
    """`ij` is two indices where two are needed, as are `12`, `i1` and `i(j+1)`."""
    pieces: list[list[Node]] = []
    for item in items(script):
        if pieces and item.at.text in ("'", "_", "^"):
            pieces[-1].append(item)
        else:
            pieces.append([item])
    if count == 2 and lone(script, script.at.kind) and len(script.at.text) == 2:
        return [run_of(leaf(script.at.respelt(script.at.kind, letter))) for letter in script.at.text]
    if len(pieces) == 2 and count == 1 and script.at.kind == "name":
        raise Fault(f"`{spelling(script)}` looks like two indices, but one is needed here", script.at)
    return [run_of(*piece) for piece in pieces] if len(pieces) == 2 == count else split(script, ",")


def refuse_order_statistic(script: Node, at: Token) -> None:
    group = lone(script, "group")
    if group and group.at.text in ("(", "["):
        message = f"the subscript `{spelling(script)}` has two readings: an index, and a rank among the sorted values"
        raise Fault(message, at, "for an index, drop the brackets")


def refuse_free_index(reader: Reader, script: Node, last: Size | None, is_plain: bool) -> None:
    """`is_plain` says that the script can only be an index, and no label as in `A_k` or `x_c`."""
    if (index := name_token(script)) and len(index.text) == 1 and not reader.is_declared(index.text):
        fault = reader.unknown(index.text, index, f"{index.text} : index {last}")
        raise FreeIndex(fault.message, index, fault.hint) if is_plain else fault


def _may_raise_matrix(whole: Term, below: Node, above: Node) -> bool:
    """`A^k_{ij}`, with the power written first. By custom a square is that of the entry."""
    is_first = (above.at.line, above.at.column) < (below.at.line, below.at.column)
    return is_first and above.value != "2" and whole.shape[0] is whole.shape[1]


def entry(run: Run, whole: Term, script: Node, at: Token) -> Term:
    reader = run.reader
    if script.kind == "run" and len(sizes := sizes_in(script)) == 2:  # a reminder of the shape
        if (shape := tuple(map(reader.integer, sizes))) != whole.shape:
            raise Misfit(f"this is {describe(whole.shape)}, not {shape[0]} x {shape[1]}", at)
        return whole
    if whole.shape == SCALAR and spelling(script) == "+":
        return reader.build(at, "larger", whole, number(0))
    if whole.shape == SCALAR and whole.op != "var" and run.sees("^"):
        raise Fault("a value between two limits cannot be checked", at, "write the difference")
    refuse_order_statistic(script, at)
    parts = indices(script, 1 if ONE in whole.shape else 2)
    for part, size in zip(parts, whole.shape[::-1] if whole.shape[0] is ONE else whole.shape, strict=False):
        refuse_free_index(reader, part, size, len(parts) == 2 or (ONE in whole.shape and part.at.text in INDEX_LETTERS))
    selectors = [DOTS if spelling(part) in _WHOLE_LINE else selector(reader, part) for part in parts]
    if len(parts) == 1 and ONE not in whole.shape:
        name, j = whole.name if whole.op in ("var", "def") else "A", spelling(script)
        advice = f"one index picks a column or a row; write `{name}_{{:,{j}}}` or `{name}_{{{j},:}}`, or define it"
        way = reader.choose("", at, advice, 3)
        line = reader.build(at, "part", whole, *((*selectors, DOTS) if way else (DOTS, *selectors)))
        return line.T if way == 2 else line
    if len(parts) == 2 and run.sees("^", "'") and all(each.size is not None for each in selectors):
        advice = "write `(A^{-1})_{ij}` for an entry of the inverse, or `(A_{ij})^{-1}` for the inverse of an entry"
        is_inverted = whole.shape[0] is whole.shape[1] and (run.next.value or " ")[0] in "-+†"
        if run.accept("'"):
            whole = reader.build(at, "transpose", whole)
        elif (
            is_transpose(reader, run.next)
            or (is_inverted and not reader.choose("", at, advice))
            or not is_inverted
            and _may_raise_matrix(whole, script, run.next)
            and reader.choose("", at, _POWER_OF_ENTRY)
        ):
            whole = raised(run, whole, run.take())
    return reader.build(at, "part", whole, *selectors)
