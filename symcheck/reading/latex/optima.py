"""Optima in LaTeX: their variables, their constraints, and how far their objectives reach."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.reading.latex.binding import Binding, Clauses, with_ranges
from symcheck.reading.latex.cleaning import sign
from symcheck.reading.latex.joining import group_end, holds, outer, split
from symcheck.reading.latex.naming import script_name
from symcheck.reading.latex.operands import BRACKETS, spelling
from symcheck.reading.latex.vocabulary import CONNECTIVES, INDEX_LETTERS, INFIX, RELATIONS
from symcheck.reading.tokens import Fault, Token
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, var

OPTIMA = ("max", "min", "sup", "inf", "argmax", "argmin")


class Optima(Binding):
    def optimum_ahead(self, name: str, at: Token) -> Term:
        below, objective = self.script("_"), None
        if self.sees(*BRACKETS) and (not below or self.sees("\\{")):
            saved, inner = list(self.stack), self.group()
            objective, *conditions = split(inner, ":", "|", "\\st")
            if conditions:
                below = [*below, *(token for part in conditions for token in (sign(at, ","), *part))]
            elif below:
                self.stack, objective = saved, None
            else:
                return self.function(name, [self.value(part) for part in split(inner, ",")], at)
        if not below:
            raise Fault(f"`{name}` needs its variable", at, f"write `\\{name[-3:]}_{{v}}`")
        with self.nested():
            return self.optimum_over(
                name,
                [part for part in split(with_ranges(below), ",", ":", "|", ";", "\\st", "and") if part],
                objective,
                below,
                at,
            )

    def optimum_over(
        self, name: str, parts: list[list[Token]], tokens: list[Token] | None, below: list[Token], at: Token
    ) -> Term:
        op = {"sup": "max", "inf": "min"}.get(name, name)
        for count in reversed(range(1, len(parts))):
            if (
                holds(parts[count - 1], ("\\perp",))
                and holds(parts[count], ("...",))
                and not holds(parts[count], RELATIONS)
            ):
                parts[count - 1] += [sign(at, ","), *parts.pop(count)]
        names = [self.variable_name(part) for part in parts]
        constraints = [part for part, word in zip(parts, names, strict=True) if not word]
        has_index = any(token.text in INDEX_LETTERS and self.is_index_name([token]) for token in below[:3])
        if has_index and all(self.is_integer(token.text) for token in below if self.is_declared(token.text)):
            return self.optimum_over_index(op, self.clauses(below, summing=True), tokens, at)
        declared, variables = [], []
        typed = [(word, part) for word, part in zip(names, parts, strict=True) if word]
        for word, part in typed or [(word, []) for word in self.constrained(constraints, tokens, at)]:
            space = self.real_space(split(part, "in")[-1]) if holds(part, ("in",)) else None
            if space and not self.knows(word):
                variables.append(self.bind(word, Symbol(word, space)))
                continue
            original, twin = self.vary(word, at)
            if space and space != twin.shape:
                raise Fault(f"`{word}` is declared with another shape", part[0])
            declared.append(original)
            variables.append(twin)
        given = self.assumed_of(declared, at) + self.constraints(constraints)
        objective = self.value(tokens) if tokens else self.objective(op, variables, declared)
        if op != name and not _is_attained(objective, variables, given):
            raise Fault(f"`\\{name}` can be checked only where it is plainly attained", at, f"write `\\{op}` if it is")
        return self.optimum(op, objective, variables, given, at)

    def constraints(self, parts: list[list[Token]]) -> list[Term]:
        """Some may be ranges, as in `v^T u_j = 0, j < k`, for those that have a new index."""

        def is_new(token: Token) -> bool:
            return token.text in INDEX_LETTERS and not self.is_declared(token.text)

        parts = [piece for part in parts for piece in split(part, "\\for") if piece]
        ranges = [part for part in parts if any(is_new(token) for _, token in outer(part))]
        tail = [token for part in ranges for token in (sign(part[0], "\\for"), *part)]
        parts = [part + tail * any(map(is_new, part)) for part in parts if part not in ranges]
        return [self.within(part, self.statement) for part in parts]

    def variable_name(self, part: list[Token]) -> str | None:
        """The name in `v`, `v_1` or `v \\in \\mathbb{R}^p`. None if this is a constraint."""
        name, *space = split(part, "in")
        if holds(name, RELATIONS) or not name or (space and not self.real_space(space[0])):
            return None
        return f"{name[0].text}_{script_name(name[3:-1])}" if spelling(name[1:2]) == "_" else spelling(name)

    def constrained(self, constraints: list[list[Token]], objective: list[Token] | None, at: Token) -> list[str]:
        """The variables of an optimum that shows only its constraints, such as `\\|v\\| = 1`."""
        found: dict[str, int] = {}
        first = constraints[0] if constraints else []
        for count, part in enumerate(constraints):
            names = []
            for position, token in enumerate(left := split(part, *RELATIONS)[0]):
                word = (
                    self.variable_name(left[position : group_end(left, position + 2)])
                    if spelling(left[position + 1 : position + 2]) == "_"
                    else None
                )
                meaning = self.scope.names.get(word := word if word and self.knows(word) else token.text)
                if isinstance(meaning, Term) and meaning.op == "var" and meaning.data.kind == "real":
                    names.append(word)
            repeated = [word for word in names if names.count(word) > 1]
            is_norm = len(set(names)) == 1 and part[0].text in ("<||", "<|") or bool(repeated)
            if len(set(repeated or names)) == 1 and (count == 0 or (is_norm and found.keys().isdisjoint(names))):
                found[(repeated or names)[0]] = count
        if found and 0 in found.values():
            return list(found)
        unknown = [
            t
            for t in first
            if t.kind == "name" and len(t.text) == 1 and not self.is_declared(t.text) and t.text not in "TIF"
        ]
        if unknown:
            raise self.unknown(unknown[0].text, unknown[0])
        raise Fault("cannot tell which variable this optimum is over", at, "name it, as in `\\max_{v : \\|v\\| = 1}`")

    def optimum_over_index(self, op: str, clauses: Clauses, tokens: list[Token] | None, at: Token) -> Term:
        symbols = [index.symbol for index in clauses.indices]
        objective = self.value(tokens) if tokens else self.objective(op, symbols, [])
        typed = {
            symbol: var(Symbol(symbol.name, SCALAR, "index", (), (first.size or ONE, last.size or ONE), symbol.serial))
            for symbol, first, last in self.ranges(clauses.indices, objective)
        }
        objective, *given = (self.substituted(term, typed, at) for term in (objective, *clauses.conditions))
        return self.optimum(op, objective, [variable.data for variable in typed.values()], given, at)

    def objective(self, op: str, variables: Sequence[Symbol], declared: Sequence[Symbol]) -> Term:
        """The next product, and the terms after it up to the last one that holds a variable."""
        if op.startswith("arg"):
            return self.expression()
        tokens = self.cut(len(self.ahead((*RELATIONS, *CONNECTIVES, ",", "\\for"))))
        stems = {symbol.name.partition("_")[0] for symbol in variables}

        def varies(part: list[Token]) -> bool:
            texts = {token.text for token in part}
            terms = [meaning for text in texts if isinstance(meaning := self.scope.names.get(text), Term)]
            return bool(texts & stems) or any(term.free.intersection(declared) for term in terms)

        end = len(tokens)
        for position, token in outer(tokens):
            if position and token.text in OPTIMA:
                below = tokens[position : group_end(tokens, min(position + 2, len(tokens) - 1))]
                is_own = tokens[position + 1 : position + 2] and tokens[position + 1].text == "_" and varies(below[:4])
                if is_own or not varies(tokens[position:]):
                    end = position - (tokens[position - 1].text in INFIX)
                    break
        starts = [position for position, token in outer(tokens[:end]) if position and token.text in ("+", "-")]
        while starts and not varies(tokens[starts[-1] : end]):
            end = starts.pop()
        self.put_back(*tokens[end:])
        return self.value(tokens[:end])


def _is_attained(objective: Term, variables: Sequence[Symbol], given: Sequence[Term]) -> bool:
    """Whether this is a continuous function on a sphere or a ball."""
    closed = all(part.op in ("eq", "le", "ge") for part in given)
    partial = {
        "div",
        "inv",
        "pinv",
        "log",
        "tan",
        "rank",
        "indicator",
        "count",
        "eigvec",
        "eigvecs",
        "max",
        "min",
        "neg",
    }
    smooth = all(term.ops.isdisjoint(partial) for term in (objective, *given))
    lengths = {part.args[0] for part in given if part.op in ("eq", "le") and not part.args[1].free}

    def is_bounded(symbol: Symbol) -> bool:
        v = var(symbol)
        return "unit" in symbol.properties or not lengths.isdisjoint((Term("norm", v), v.T * v))

    return closed and smooth and all(is_bounded(s) and set(s.properties) <= {"unit"} for s in variables)
