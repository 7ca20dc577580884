"""Built-in functions, which need no brackets around what they apply to."""

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration import arithmetic, functions
from symcheck.elaboration.arithmetic import BARS, BARS_HINT, Run, Signed
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.latex.groups import DIAGONAL, spaced_row
from symcheck.elaboration.latex.names import function_named, word_ahead
from symcheck.elaboration.latex.products import BIG, DERIVATIVES, give_back, reaches, side_by_side
from symcheck.elaboration.latex.scripts import is_transpose, raised, take_script
from symcheck.elaboration.laws import as_given, conditional
from symcheck.elaboration.reader import Reader
from symcheck.syntax.latex.commands import BRACKETS
from symcheck.syntax.tree import items, lone, named_in, names_in, spelling, split, stretch, tokens_of
from symcheck.syntax.words import LATEX_FUNCTIONS, TAKES_FACTOR, TAKES_POWER, WRITTEN_OUT
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import OVER_OUTCOMES, SCALAR_FUNCTIONS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number

_OF_A_SCALAR = (*SCALAR_FUNCTIONS, *WRITTEN_OUT)
_OF_A_MATRIX = ("rank", "det", "range", "null")  # their brackets may be those of a row of blocks too


def function_call(run: Run, name: str, at: Token) -> Term:
    reader, below, above = run.reader, take_script(run, "_"), run.accept("^")
    if above and above.value == "-1" and name in ("cos", "tan", "sin"):
        if name == "sin":
            raise Fault("the arcsine cannot be checked", at, "write it as `\\pi/2 - \\arccos x`")
        name, above = "a" + name, None
    if above and above.value == "-1" and name in ("exp", "log", "vec", *WRITTEN_OUT):
        message = f"`{name}^{{-1}}` has two readings: a power, and the inverse function"
        raise Fault(message, at, f"for a power, write it after `{name}(...)`")
    if below and name == "proj":
        return reader.build(at, name, reader.term(below))
    if below and name == "cov" and lone(below, "number") and run.sees("("):
        term = reader.build(at, name, reader.term(run.take().parts[0]), reader.term(below))
        return raised(run, term, above) if above else term
    term = _after_bracket(run, name, at) if run.sees(*BRACKETS) else _without_brackets(run, name, at)
    if below and name == "log" and spelling(below) != "e":
        term = reader.build(at, "div", term, reader.build(at, "log", reader.term(below)))
    elif below and name in ("E", "Var", "Cov"):
        random, named = {s.name for s in term.free if s.is_random}, named_in(below)
        if (len(random) > 1 and not random <= named) or below.kind not in ("run", "list") or "|" in spelling(below):
            raise Fault("an expectation over only some of the random variables cannot be checked", at)
    elif below and name != "log":
        raise Fault(f"`{name}` takes no subscript", below.at)
    return raised(run, term, above) if above else term


def _after_bracket(run: Run, name: str, at: Token) -> Term:
    """The bracket holds the arguments, unless it is only the start of one, as in `tr (A - B)^T (A - B)`."""
    reader, group, after = run.reader, run.next, run.peek(1)
    inner, is_round = group.parts[0], group.at.text == "("
    is_sum, is_transposed = inner.kind == "sum", is_transpose(reader, after)
    if name in ("tr", "det") and is_transposed:
        return _without_brackets(run, name, at)
    if name == "E" and is_round and is_sum and (is_transposed or after.at.text == "("):
        return _without_brackets(run, name, at, least=1)
    advice = f"put brackets round all that `{name}` applies to, and round its value"
    if after.at.text == "^" and not is_transposed and name in TAKES_POWER and (is_round or name == "E"):
        operands = [item for item in items(inner) if item.kind not in ("script", "sign") or after.value[:1] == "-"]
        is_product = len(operands) > 1 or inner.at.text == "\\frac"
        if (is_sum or (is_product and is_round and name in ("tr", "log", "E"))) and reader.choose(group, at, advice):
            return function(reader, name, [run.factor()], at)
    run.take()
    may_go_on = (is_sum and name in TAKES_FACTOR) or (name == "E" and len(items(inner)) > 1 and run.sees("("))
    if is_round and may_go_on and _is_operand_next(run) and reader.choose(group, at, advice):
        run.put_back(group)
        return _without_brackets(run, name, at, least=2)
    if name in _OF_A_MATRIX and (row := spaced_row(reader, group, has_bars=True)):
        return function(reader, name, [row], at)
    if given := as_given(inner):
        return conditional(reader, name.capitalize(), given, at)
    parts = split(inner, ",")
    if name in _OF_A_MATRIX and parts[1:]:
        return function(reader, name, [arithmetic.matrix(reader, [[*map(reader.term, parts)]], at)], at)
    if name == "data":
        return arithmetic.data(reader, tuple(" ".join(token.text for token in tokens_of(part)) for part in parts), at)
    if name == "cov" and len(parts) == 2 and spelling(parts[1]).startswith("ddof="):
        return reader.build(at, name, reader.term(parts[0]), reader.term(stretch(parts[1], 1)))
    return function(reader, name, functions.arguments_of(reader, name, parts, at), at)


def function(reader: Reader, name: str, arguments: Sequence[Term], at: Token) -> Term:
    first = arguments[0]
    if name in ("tr", *_OF_A_MATRIX) and first.op == "det" and "det" in reader.barred:
        raise Fault(BARS, at, BARS_HINT)
    if name in _OF_A_MATRIX and first.op == "diag" and first.shape[1] is ONE and reader.choose("", at, DIAGONAL):
        arguments = [reader.build(at, "diag", first)]
    if name in WRITTEN_OUT:
        return _written_out(name, reader.build(at, "exp", *arguments).args[0])
    if name == "rowspace":
        return reader.build(at, "range", reader.build(at, "transpose", *arguments))
    if name == "nullity":
        return reader.build(at, "dim", reader.build(at, "null", *arguments))
    if name == "sd":
        return reader.build(at, "sqrt", reader.build(at, "Var", *arguments))
    if name in ("cov", "corr") and (len(arguments) > 1 or arguments[0].is_random):
        name = name.capitalize()
    if name == "Corr" and len(arguments) == 1 and not arguments[0].is_random:
        name = "corr"
    value = functions.function(reader, name, arguments, at)
    is_diagonal = name == "diag" and value.shape[1] is ONE is not value.shape[0]
    if is_diagonal and reader.choose(str(at), at, "the diagonal as a matrix", is_fallback=True):
        return reader.build(at, name, value)
    return value


def _written_out(name: str, x: Term) -> Term:
    rising, falling, sine, cosine = Term("exp", x), Term("exp", -x), Term("sin", x), Term("cos", x)
    above, below = {
        "sinh": (rising - falling, number(2)),
        "cosh": (rising + falling, number(2)),
        "tanh": (rising - falling, rising + falling),
        "cot": (cosine, sine),
        "sec": (number(1), cosine),
        "csc": (number(1), sine),
    }[name]
    return above / below


def _is_operand_next(run: Run) -> bool:
    if not run.starts_factor() or run.sees(*BIG, *DERIVATIVES, "^", "_", "'"):
        return False
    return run.next.kind != "name" or not function_named(run, *word_ahead(run))


def _is_random_ahead(run: Run) -> bool:
    """Whether the rest of the product holds a random name, and no moment that would take it."""
    names = {token.text for item in run.stack for token in names_in(item)}
    is_random = any(symbol.is_random and symbol.name in names for symbol in run.reader.scope.symbols)
    return is_random and not any(name == "V" or LATEX_FUNCTIONS.get(name) in OVER_OUTCOMES for name in names)


def _without_brackets(run: Run, name: str, at: Token, least: int = 0) -> Term:
    """With `least`, it reaches over so many factors, and then as far as they are of the kind that it applies to."""
    reader = run.reader

    def goes_on(factors: list[Signed]) -> bool:
        if name == "log" and run.sees("\\cdot"):  # `\log a \cdot b` may be the logarithm of a product
            return run.peek(1).kind == "name" and run.peek(1).at.text not in LATEX_FUNCTIONS
        if name == "E" and not _is_operand_next(run):
            return _is_random_ahead(run) and bool(reader.choose("", at, "put brackets round what `E` applies to"))
        is_set_apart = name in _OF_A_SCALAR and run.next.at.gap and factors[-1][1].op != "num"
        return _is_operand_next(run) and not is_set_apart

    def belongs(term: Term) -> bool:
        return term.is_random if name == "E" else name in _OF_A_SCALAR or term.shape != SCALAR

    factors = side_by_side(run, goes_on)
    results = reaches(reader, factors, lambda argument: function(reader, name, [argument], at))
    counts = sorted(results, reverse=True)
    if least:
        counts = [n for n in counts if n >= least and (n == 1 or belongs(factors[n - 1][1]))][:1]
        if not counts:
            raise Misfit(f"`{name}` cannot apply to this product", at)
    elif _is_one_argument(name, factors[: counts[0]]):
        del counts[1:]
    count = counts[reader.choose(str(counts), at, f"put brackets round what `{name}` applies to", len(counts))]
    give_back(run, factors[count:])
    if name in _OF_A_SCALAR and run.sees("/") and run.peek(1).at.text not in LATEX_FUNCTIONS:
        raise Fault(f"this has two readings: `{name}(a / b)` and `{name}(a) / b`", at, "add brackets")
    return results[count]


def _is_one_argument(name: str, factors: list[Signed]) -> bool:
    """Whether custom takes all these factors for the function's argument, as in `sin 2 t` and `det A B`."""
    if any(at.text for at, _ in factors):
        return False
    if name in _OF_A_SCALAR:
        return constant(factors[0][1]) is not None and all(term.op in ("var", "pi", "pow") for _, term in factors[2:])
    is_broken = any(at.gap and term.shape != SCALAR for at, term in factors[1:])
    if name == "Var":
        return all(not term.is_random for _, term in factors[:-1])
    return name == "E" or (not is_broken and (name == "tr" or factors[-1][1].shape != SCALAR))
