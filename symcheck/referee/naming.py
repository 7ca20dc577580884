"""Reading a name: which of its scripts and marks belong to it, and whether a bracket after it holds arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symcheck.referee.expressions import Expr, Unsupported, make, name, number, spelt
from symcheck.referee.notation import is_one_name, letter_run, name_of
from symcheck.referee.opaque import outlined
from symcheck.syntax.tree import Node, items, lone, names_in, spelling, tokens_of
from symcheck.syntax.words import LATEX_FUNCTIONS

if TYPE_CHECKING:
    from symcheck.referee.reading import Run

PLAIN_TYPE = "_plain"
PROBABILITIES = ("p", "P", "Pr", "Prob", "bbP")
MARKS = {"*": "star", "+": "plus", "†": "dagger", "\\perp": "perp", "-": "minus"}


def filler(run: Run, op: str, size: Node | None) -> Expr:
    sizes = [item for item in items(size) if item.at.text != "×"] if size else []
    if size and len(items(size)) == 3 and len(sizes) == 2 or size and op == "zeros" and len(sizes) == 2:
        return make(op, *(run.reader.product([item]) for item in sizes))
    if size and (size.kind not in ("run", "sum") or any(token.text in "\\{([" for token in tokens_of(size))):
        raise Unsupported
    return make(op, run.reader.size(size)) if size else Expr(op)


def named(run: Run, item: Node) -> Expr:
    text, word = name_of(item.at), letter_run(run.items, run.position - 1)
    if len(word) > 1 and run.notation.is_word(word):
        text, run.position = word, run.position + len(word) - 1
    while item.at.font == "cal" and (after := run.peek()) and after.at.font == "cal" and not after.at.spaced:
        text += run.take().at.text
    if text == "e" and run.sees("script", "^") and run.items[run.position].value not in ("T", "\\top", "2"):
        return name("e")
    if item.at.text in ("\\ones", "\\zeros"):
        return filler(run, item.at.text[1:], run.script("_"))
    subscript = run.script("_")
    if subscript and "×" in spelling(subscript) and text not in ("I", "bbI"):
        subscript = None
    is_bracketed = run.sees("group", "(", "[")
    if text in ("I", "bbI") and not (is_bracketed and _is_call(run, item, text, bool(subscript))):
        return filler(run, "identity", subscript)
    indices = run.reader.subscripts(subscript) if subscript else []
    if text == "delta" and indices and _are_two_indices(run, indices) and run.reader.takes("Kronecker", True):
        return make("entry", Expr("identity"), *indices)
    if text == "pi" and run.notation.varies_pi and not subscript and not _follows_number(run):
        text = "pi" + PLAIN_TYPE
    is_variance = run.notation.is_variance(text, bool(subscript))
    base, text = text, text if indices is not None or not subscript else f"{text}_{outlined(subscript)}"
    text, indices = _marks(run, text, _indices_within(subscript) if indices is None and subscript else indices or [])
    if item.at.font in ("", "greek") and not subscript and not indices and run.notation.has_two_fonts(text):
        text += PLAIN_TYPE
    if is_variance and run.sees("script", "^"):
        squared = Expr("name", text + "2", tuple(indices))
        return squared if run.take().value == "2" else make("pow", squared, number(2))
    named = Expr("name", text, tuple(indices))
    is_word = item.at.font in ("upright", "text") and len(item.at.text) > 2 and item.at.text.islower()
    if is_word and (operand := run.peek()) and operand.kind == "name":  # an operator, as in `dim V`
        return make("call", named, run.factor())
    start = run.position
    power = run.script("^")
    if run.sees("group", "(", "[", *(["\\{"] if base in PROBABILITIES else [])) and _is_call(
        run, item, base, bool(subscript)
    ):
        if not power:
            return run.call(named, run.take())
        if run.notation.is_function(base, bool(subscript)) or base in ("chi", "h", "F"):
            return run.call(name(f"{spelt(named)}^{spelling(power)}"), run.take())
    run.position = start
    return named


def _indices_within(label: Node) -> list[Expr]:
    """A name such as `y_{c(i)}` has a value for each `i`."""
    inner = [lone(item.parts[0], "name") for item in items(label) if item.kind == "group"]
    return [name(index.at.text) for index in inner if index and index.at.text in ("i", "j", "k")]


def _are_two_indices(run: Run, indices: list[Expr]) -> bool:
    return len(indices) == 2 and all(index.op == "name" and index.text in run.notation.indices for index in indices)


def _follows_number(run: Run) -> bool:
    return run.position > 1 and run.items[run.position - 2].kind == "number"


def mark(run: Run, script: str) -> str:
    """The word for a superscript that is no power. A `g` marks a generalised inverse, but may also be a power."""
    return "ginv" if script == "g" and run.reader.takes("generalised inverse", True) else MARKS.get(script, "")


def _marks(run: Run, text: str, indices: list[Expr]) -> tuple[str, list[Expr]]:
    """Primes, stars and superscripts that belong to the name."""
    while item := run.peek():
        inner = item.parts[0] if item.kind == "script" and item.at.text == "^" else None
        group = lone(inner, "group") if inner else None
        if item.at.text == "'" and (_is_primed_function(run, text) or _is_primed_name(run)):
            text += "prime"
        elif inner and item.value in run.notation.transposes:
            break
        elif inner and (word := mark(run, item.value)):
            text += word
        elif inner and item.value in run.notation.indices and item.value in ("i", "j"):
            indices = [name(item.value), *indices]
        elif group and group.at.text in ("(", "[") and (found := run.reader.subscripts(group.parts[0])):
            indices = [*found, *indices]
        elif inner and (found := _indices_before_transpose(run, inner)):
            run.items = [*run.items[: run.position], item._replace(value="T"), *run.items[run.position + 1 :]]
            return text, [*found, *indices]
        elif inner and (group or _is_label(inner) or (text, item.value) in run.notation.iterates):
            text += f"^{item.value}"
        else:
            break
        run.take()
    return text, indices


def _indices_before_transpose(run: Run, script: Node) -> list[Expr] | None:
    """Those of `x^{(i)T}`."""
    first, *rest = items(script) or [script]
    is_transposed = "".join(map(spelling, rest)).removeprefix("^") in ("T", "\\top")
    return run.reader.subscripts(first.parts[0]) if is_transposed and first.at.text == "(" and first.parts else None


def _is_primed_name(run: Run) -> bool:
    """Before another factor, it may be a transpose on any page."""
    is_followed = any(item.kind == "name" for item in run.items[run.position + 1 : run.position + 2])
    return run.notation.primes_are_names and (not is_followed or run.reader.takes("prime", True))


def _is_primed_function(run: Run, text: str) -> bool:
    after = next((item for item in run.items[run.position :] if item.at.text != "'"), None)
    return bool(after and after.at.text == "(" and run.notation.is_function(text.replace("prime", ""), False))


def _is_call(run: Run, item: Node, text: str, is_labelled: bool) -> bool:
    group = run.items[run.position]
    inner = group.parts[0]
    if inner.kind in ("list", "chain"):
        return group.at.text == "(" or inner.kind == "chain" or item.at.font in ("upright", "text", "bb", "cal")
    if lone(inner, "group") and inner.at.text == "\\begin":
        return run.notation.is_function(text, is_labelled) and run.reader.takes(f"call of {text}", False)
    if item.at.font in ("upright", "text", "cal", "bb") and (
        group.at.text == "[" or len(item.at.text) > 1 or item.at.font != "upright"
    ):
        return True
    if group.at.text != "(" or (inner.kind == "sum" and text in [token.text for token in names_in(inner)]):
        return False
    after = run.items[run.position + 1 : run.position + 2]
    if text in ("lambda", "sigma") and is_labelled and not after and any(t.text.isupper() for t in names_in(inner)):
        return True  # an eigenvalue or a singular value
    if item.at.font == "bold" and inner.kind == "sum" or any(part.value == "-1" for part in after):
        return False
    is_function = (text != "I" or is_one_name(inner)) and run.notation.is_function(text, is_labelled)
    is_open = is_function and not is_one_name(inner) and run.notation.may_be_factor(text, is_labelled)
    return run.reader.takes(f"call of {text}", True) if is_open else is_function


def _is_label(script: Node) -> bool:
    """Whether a superscript is a word, as in `w^{new}`."""
    named = names_in(script)
    is_upright = any(token.font in ("upright", "text") and token.text not in ("T", *LATEX_FUNCTIONS) for token in named)
    return script.kind == "run" and all(part.kind == "name" for part in script.parts) and (is_upright or len(named) > 2)
