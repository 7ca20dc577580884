"""Optima in LaTeX: their variables, their constraints, and how far their objectives reach."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import Run, next_summand, total
from symcheck.elaboration.binders import extreme, optimum, vary
from symcheck.elaboration.functions import function
from symcheck.elaboration.latex.products import product
from symcheck.elaboration.latex.quantifiers import qualified
from symcheck.elaboration.latex.ranges import Binding, Clause, clauses_of
from symcheck.elaboration.latex.scripts import run_of, take_script
from symcheck.elaboration.latex.variables import in_place_or_declared, name_of, new_in_subspace, typed_in_place
from symcheck.elaboration.reader import Reader, ready
from symcheck.syntax.latex.commands import BRACKETS, INDEX_LETTERS, TIMES
from symcheck.syntax.tree import Node, items, names_in, split, tokens_of
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, var

OPTIMA = ("max", "min", "sup", "inf", "argmax", "argmin")
_PARTIAL = (
    "div",
    "inv",
    "pinv",
    "log",
    "tan",
    "rank",
    "sign",
    "indicator",
    "count",
    "eigvec",
    "eigvecs",
    "max",
    "min",
    "neg",
)


def optimum_ahead(run: Run, name: str, at: Token) -> Term:
    reader, below, written = run.reader, take_script(run, "_"), None
    op, under = {"sup": "max", "inf": "min"}.get(name, name), [below] if below else []
    if run.sees(*BRACKETS) and (not below or run.sees("\\{")):
        inner, *conditions = split(run.next.parts[0], ":", "|", "\\st")
        if conditions or not (below or reader.constraints):
            run.take()
            if not conditions:
                return function(reader, op, [reader.term(part) for part in split(inner, ",")], at)
            written, under = inner, under + conditions
    clauses = [clause for node in (*under, *reader.constraints) for clause in clauses_of(node, ":")]
    if not clauses:
        raise Fault(f"`{name}` needs its variable", at, f"write `\\{name[-3:]}_{{v}}`")
    with reader.nested(at):
        letters = [token.text for _, part in clauses for token in names_in(part)]
        declared = [symbol for letter in letters[:1] if (symbol := reader.scope.variable(letter))]
        has_index = letters[:1] and letters[0] in INDEX_LETTERS and all(symbol.kind == "index" for symbol in declared)
        if has_index and letters[0] not in reader.local:
            return _over_index(run, op, Binding(reader, clauses, summing=True), written, at)
        variables, constraints = _variables(reader, clauses, at)
        twins, given = vary(reader, variables, at)
        given += _constraints(reader, constraints)
        objective = reader.term(written) if written else _objective(run, op, twins)
        if op != name and not _is_attained(objective, twins, given):
            message = f"`\\{name}` can be used only where it is plainly attained"
            reader.doubt(f"the {name} is attained", message, at, f"write `\\{op}` if it is")
        return optimum(reader, op, objective, twins, given, at)


def _variables(reader: Reader, clauses: list[Clause], at: Token) -> tuple[list[Token | Symbol], list[Node]]:
    """Those that stand alone or with their space, and those that only a constraint shows. Then the constraints."""
    found: dict[str, Token | Symbol] = {}
    constraints, is_named, may_follow = [], False, True
    for joint, part in clauses:
        may_follow &= not is_named or joint == ","  # after a name and a colon come only constraints
        typed = typed_in_place(reader, part, needs_space=bool(found))
        if name := name_of(reader, items(part.parts[0] if typed else part)):
            found[name.text], is_named = in_place_or_declared(reader, typed, name) if typed else name, True
            continue
        if not found and (inside := new_in_subspace(reader, part)):
            found[inside.name] = inside
        constraints.append(part)
        uses = _variables_in(reader, part.parts[len(part.parts) // 3] if part.kind == "chain" else part)
        subjects = {name for name in uses if uses.count(name) > 1} or set(uses)
        is_shared = len(part.parts) > 2 and {sign.text for sign in part.signs[1:]} == {"="}  # `\|x\| = \|y\| = 1`
        if is_shared and not found and all(len(set(_variables_in(reader, side))) == 1 for side in part.parts[:-1]):
            found = {
                name: part.at.respelt("name", name) for side in part.parts[:-1] for name in _variables_in(reader, side)
            }
        elif len(subjects) == 1 and may_follow and found.keys().isdisjoint(_variables_in(reader, part)):
            found |= {name: part.at.respelt("name", name) for name in subjects}
        elif not found:
            letters = [token for token in names_in(part) if len(token.text) == 1 and token.text not in "TIF"]
            if unknown := [token for token in letters if not reader.is_declared(token.text)]:
                raise reader.unknown(unknown[0].text, unknown[0])
            hint = "name it, as in `\\max_{v : \\|v\\| = 1}`"
            raise Fault("cannot tell which variable this optimum is over", at, hint)
    return list(found.values()), constraints


def _variables_in(reader: Reader, node: Node) -> list[str]:
    """Each use of a declared real variable."""
    names = []
    for place, part in enumerate(node.parts):
        options = [name.text for end in (place + 2, place + 1) if (name := name_of(reader, node.parts[place:end]))]
        symbols = [symbol for option in options if (symbol := reader.scope.variable(option)) and symbol.kind == "real"]
        names += [symbols[0].name] if symbols else _variables_in(reader, part)
    return names


def _constraints(reader: Reader, parts: list[Node]) -> list[Term]:
    """Some may be ranges, as in `v^T u_j = 0, j < k`, for those that have a new index."""

    def is_new(token: Token) -> bool:
        return token.text in INDEX_LETTERS and not reader.is_declared(token.text)

    def is_range(part: Node) -> bool:
        sides = part.parts if part.kind == "chain" else [part]
        return any(is_new(item.at) for side in sides for item in items(side))

    ranges = [("\\for", part) for part in reversed(parts) if is_range(part)]
    return [
        qualified(reader, part, ranges, False) if ranges and any(map(is_new, names_in(part))) else reader.term(part)
        for part in parts
        if not is_range(part)
    ]


def _over_index(run: Run, op: str, binding: Binding, written: Node | None, at: Token) -> Term:
    reader = run.reader
    objective = reader.term(written) if written else _objective(run, op, [index.symbol for index in binding.indices])
    return extreme(reader, op, objective, binding.ranges(objective), binding.condition(at), at)


def _objective(run: Run, op: str, variables: Sequence[Symbol]) -> Term:
    """The next product, and the terms after it up to the last one that holds a variable. Another optimum may end it."""
    reader, stems = run.reader, {symbol.name.partition("_")[0] for symbol in variables}
    run.open_end()

    def ends_it(found: Sequence[Node], place: int) -> bool:
        if op.startswith("arg") or found[place].at.text not in OPTIMA:
            return False
        own = [script.parts[0].at.text for script in found[place + 1 : place + 2] if script.at.text == "_"]
        texts = run.later_words().union(token.text for node in found[place:] for token in tokens_of(node))
        held = [meaning for text in texts if isinstance(meaning := reader.scope.names.get(text), Term)]
        return not stems.isdisjoint(own) or not (
            texts & stems or any(term.free & reader.varied.keys() for term in held)
        )

    rest = run.stack[:0:-1]
    if end := next((place for place in range(1, len(rest)) if ends_it(rest, place)), None):
        end -= 1 if end > 1 and rest[end - 1].at.text in TIMES else 0
        return reader.term(run_of(*(run.take() for _ in range(end))))
    advice = "the objective ends with its brackets, or goes on; put brackets round all of it, or round the optimum"
    is_closed = len(rest) == 1 and run.sees(*BRACKETS) and not op.startswith("arg")
    parts = [(run.last.respelt("sign", "+"), run.signed(product))]
    if not op.startswith("arg") and _leaves_last_factor(reader, parts[0][1], rest, variables):
        run.put_back(ready(parts[0][1].args[1], run.last))
        return parts[0][1].args[0]
    later = run.later_words()
    if is_closed and later & stems and later.isdisjoint(OPTIMA) and reader.choose(rest[0], rest[0].at, advice):
        return parts[0][1]
    while run.following:
        found = items(node.parts[0] if (node := run.following[-1][1]).kind == "signed" else node)
        if any(ends_it(found, place) for place in range(len(found))):
            break
        parts.append(next_summand(reader, run.following))
    while parts[1:] and not op.startswith("arg") and parts[-1][1].free.isdisjoint(variables):
        sign, term = parts.pop()
        run.following.append((sign, ready(term, sign)))
    return total(reader, parts)


def _leaves_last_factor(reader: Reader, term: Term, written: list[Node], variables: Sequence[Symbol]) -> bool:
    """A constant factor after a dot, or a sum, may stand outside. That matters only if it can be negative."""
    marks = [item.at for item in written[1:] if item.at.text in ("\\cdot", "\\sum")]
    if (
        not marks
        or term.op != "mul"
        or (factor := term.args[1]).shape != SCALAR
        or not factor.free.isdisjoint(variables)
    ):
        return False
    core = factor.args[0] if factor.op == "sum" else factor
    if core.op in ("abs", "norm", "norm1", "norm2", "norm_inf", "sqrt", "num"):
        return not reader.following and not any(node.at.text in OPTIMA for node in written)
    return bool(reader.choose("", marks[-1], "the last factor is inside the optimum or outside it; add brackets"))


def _is_attained(objective: Term, variables: Sequence[Symbol], given: Sequence[Term]) -> bool:
    """Whether this is a continuous function on a sphere or a ball."""
    closed = all(part.op in ("eq", "le", "ge") for part in given)
    smooth = all(term.ops.isdisjoint(_PARTIAL) for term in (objective, *given))
    lengths = {part.args[0] for part in given if part.op in ("eq", "le") and not part.args[1].free}

    def is_bounded(symbol: Symbol) -> bool:
        v = var(symbol)
        return "unit" in symbol.properties or not lengths.isdisjoint((Term("norm", v), v.T * v))

    return closed and smooth and all(is_bounded(s) and set(s.properties) <= {"unit"} for s in variables)
