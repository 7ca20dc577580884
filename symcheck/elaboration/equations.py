"""The phrases of a display as equations, each with its conditions, constraints and remarks."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.latex.optima import OPTIMA
from symcheck.elaboration.latex.quantifiers import qualified
from symcheck.elaboration.latex.ranges import Clause, clauses_of, is_name
from symcheck.elaboration.reader import Reader, unreadable
from symcheck.elaboration.scope import Scope
from symcheck.syntax.latex.commands import ARROWS, INDEX_LETTERS, ORDERS, QUALIFIERS, RELATIONS
from symcheck.syntax.latex.layout import REMARKS, Phrase
from symcheck.syntax.tree import BLANK, Node, items, joined, leaf, lone, names_in, spelling, tokens_of
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term

_OF_NAMES = ("is", "subset", "\\supset", "\\sim", "\\indep", "\\perp", "\\succ", "\\succeq", "\\prec", "\\preceq")
_ROW_ADVICE = "a condition or a formula beside one step may restrict that step, others too, or none; "
_ROW_ADVICE += "write `\\text{since }` before a reason, and give a step with a condition a display of its own"


@dataclass
class Equation:
    tree: Node
    conditions: list[Phrase] = field(default_factory=list)
    constraints: list[Node] = field(default_factory=list)  # after "subject to"
    remarks: list[Phrase] = field(default_factory=list)

    @property
    def relations(self) -> tuple[Token, ...]:
        return self.tree.signs[1:] if self.tree.kind == "chain" else ()

    def clauses(self, phrases: list[Phrase]) -> list[Clause]:
        if not phrases:
            return []
        signs = tuple(tree.at.respelt("sign", joint if joint in QUALIFIERS else ",") for joint, tree, *_ in phrases)
        return clauses_of(Node("list", signs[0], tuple(phrase.tree for phrase in phrases), signs))

    def reach(self, phrase: Phrase) -> tuple[Token, ...]:
        """The most relations that a remark may bear on: from its own row on, or all if it alone closes the chain."""
        own = [place for place, relation in enumerate(self.relations) if relation in phrase.beside]
        is_last = not own or own[-1] + 1 == len(self.relations)
        if is_last and all(other.row == phrase.row for other in self.conditions if self.is_local(other)):
            return self.relations
        return self.relations[min(own, default=0) :]

    def read(self, reader: Reader, tree: Node, is_claim: bool = True) -> Term:
        """The tree, which is this equation or some of its links, under the conditions.

        What stands beside a row is read in up to three ways: conditions restrict their own row, and asides nothing;
        both restrict all that they may reach; each row with a condition is a case of the chain's first side.
        """
        self.prepare(reader, tree)
        if not self.conditions and not self.remarks:
            return reader.term(tree)
        local = [phrase for phrase in self.conditions if self.is_local(phrase)]
        whole = [phrase for phrase in self.conditions if phrase not in local]
        asides = [phrase for phrase in self.remarks if phrase.joint == "aside"]
        ways = 3 if len({phrase.row for phrase in local}) > 1 else 2
        way = reader.choose("", (local + asides)[0].tree.at, _ROW_ADVICE, ways) if local or asides else 0
        reader.has_cases = way == 2
        for phrase in local + (asides if way == 1 else []):
            if phrase in asides and self.reach(phrase) == self.relations:
                whole.append(phrase._replace(joint="\\if"))
                continue
            for relation in self.reach(phrase) if way == 1 else phrase.beside:
                reader.guards.setdefault(relation, []).append(phrase.tree)
        clauses = self.clauses(whole)
        named = {token.text for _, part in clauses for token in names_in(part)}
        for token in (token for phrase in local for token in names_in(phrase.tree)):
            if token.text in INDEX_LETTERS and token.text not in named and not reader.knows(token.text):
                clauses.append((";", Node("run", token, (leaf(token),))))
                named.add(token.text)
        return qualified(reader, tree, clauses, is_claim) if clauses else reader.term(tree)

    def prepare(self, reader: Reader, tree: Node) -> None:
        for phrase in self.remarks:
            if phrase.joint == "words" and (not self.relations or set(phrase.beside[-1:]) <= set(tokens_of(tree))):
                raise unreadable(phrase.tree)
        reader.constraints = self.constraints
        if self.constraints and _count_optima(self.tree) != 1:
            hint = "write the constraints under each"
            raise Fault('"subject to" needs exactly one optimum before it', self.constraints[0].at, hint)

    def is_local(self, phrase: Phrase) -> bool:
        """Whether this condition stands beside just one of several rows. A range holds for them all."""
        if not phrase.beside or not set(phrase.beside) < set(self.relations) or phrase.joint == "\\forall":
            return False
        closes_sentence = phrase.beside[-1] == self.relations[-1] and (phrase.opens_row or phrase.joint in (",", ";"))
        is_alone = all(other.row == phrase.row for other in self.conditions)
        is_range = phrase.tree.kind == "run" or any(t.text in ("..", ".,", "in") for t in tokens_of(phrase.tree))
        return not is_range and not (closes_sentence and is_alone)


def _count_optima(node: Node) -> int:
    own = [item for item in items(node) if item.at.text in OPTIMA]
    return len(own) + sum(_count_optima(part) for part in node.parts if part.kind != "script")


def equations(phrases: list[Phrase], scope: Scope, assumed: bool) -> list[Equation]:
    done: list[Equation] = []
    leading = Equation(Node("empty", BLANK))  # holds what comes before its equation
    dangling = None  # an "if" that has a row to itself
    for row in (list(group) for _, group in groupby(phrases, lambda phrase: phrase.row)):
        first, is_condition = len(done), False
        for phrase in row:
            if phrase.joint == "\\then" and is_condition and not phrase.opens_row:
                raise _between_equations(phrase)
            is_premise = phrase is row[0] and not assumed and _opens_with_premise(row, scope)
            is_condition = is_premise or _is_condition(phrase, scope, assumed, is_condition, done[-1] if done else None)
            if is_condition and (phrase.opens_row or not done):
                leading.conditions.append(phrase)
            elif is_condition:
                _qualify(done[first:] or done[-1:], [phrase])
            elif phrase.joint in REMARKS:
                (done[-1] if done else leading).remarks.append(phrase)
            elif phrase.joint == "\\st":
                (done[-1] if done else leading).constraints.append(phrase.tree)
            elif phrase.joint == "beside":
                hint = "write `\\text{since }` before a reason, or a comma before a claim"
                raise Fault(
                    "what stands beside this step has two readings: a reason, and a claim", phrase.tree.at, hint
                )
            elif dangling:
                raise _between_equations(dangling)
            else:
                leading.tree = phrase.tree
                done.append(leading)
                leading = Equation(phrase.tree)
        if done and leading.conditions:  # nothing followed them in their row
            _qualify(done[first:] or done[-1:], leading.conditions)
            dangling = leading.conditions[0] if leading.conditions[0].joint == "\\if" else None
            leading.conditions = []
        done[first:] = _joined_by_arrow(done[first:])
    _doubt_premises(done)
    if len(done) > 1 and any(token.text == "-+" for each in done for token in tokens_of(each.tree)):
        return _joined_by_signs(done)
    return done


def _doubt_premises(done: list[Equation]) -> None:
    """An arrow that opens a row may lead from all the equations above it, and then none of them is claimed."""
    for place, equation in enumerate(done[1:], 1):
        is_drawn = equation.tree.kind in ARROWS and equation.tree.signs[1].font == "row"
        if is_drawn and all(above.tree.kind not in ARROWS for above in done[:place]):
            words = leaf(equation.tree.at.respelt("prose", "each row above the arrow"))
            for each in done[: place + 1]:
                each.remarks.append(Phrase("proviso", words, 0))


def _between_equations(condition: Phrase) -> Fault:
    message = "this condition has two readings: of the equation before it, and of the one after it"
    return Fault(message, condition.tree.at, "put each equation on a row of its own, with its condition")


def _opens_with_premise(row: list[Phrase], scope: Scope) -> bool:
    """As `x > 0: |x| = x` does, where nothing could prove `x > 0` as a claim."""
    if len(row) < 2 or not row[0].opens_row or row[1].joint not in (",", ";") or not _is_bound(row[0].tree, scope):
        return False
    symbols = [scope.variable(token.text) for token in names_in(row[0].tree)]
    is_free = all(symbol and not symbol.properties and symbol not in scope.assumed_symbols for symbol in symbols)
    return bool(symbols) and is_free and row[1].tree.kind == "chain" and not _is_bound(row[1].tree, scope)


def _qualify(row: list[Equation], phrases: list[Phrase]) -> None:
    """A condition holds for the last equation, and for those before it in its row that have no other."""
    shared = row[-1].conditions
    for equation in row:
        if equation.conditions == shared:
            equation.conditions = [*shared, *phrases]


def _is_condition(phrase: Phrase, scope: Scope, assumed: bool, continuing: bool, before: Equation | None) -> bool:
    """Whether this is a range such as `i = 1, ..., n`, or a condition such as `i != j` or `x != 0`."""
    if phrase.joint in QUALIFIERS or (continuing and phrase.joint == "," and not phrase.opens_row):
        return True
    if (phrase.joint in ("\\then", "\\st", *REMARKS) and phrase.joint != "aside") or not (before or continuing):
        return False
    tree, tokens = phrase.tree, list(tokens_of(phrase.tree))
    texts, names = [token.text for token in tokens], [token.text for token in tokens if token.kind == "name"]
    if RELATIONS.isdisjoint(texts):
        return continuing
    if texts[0] in RELATIONS or not names or tree.kind not in ("chain", "list", "and"):
        return False
    follows_claim = before and not assumed and phrase.joint != "aside" and not _only_describes(before.tree, scope)
    if follows_claim and _only_describes(tree, scope):
        return not phrase.opens_row or continuing
    if "in" in texts:
        return continuing or (texts[1] in ("in", ",") and not {"argmax", "argmin"} & set(texts))
    signs = (*ORDERS, "!=", "=", "+", "-", ",", "..", ".,", "'")
    is_simple = all(token.kind in ("name", "number") or token.text in signs for token in tokens)
    is_index = [
        name not in scope.names or bool((symbol := scope.variable(name)) and symbol.is_integer) for name in names
    ]
    if ".." in texts or (is_simple and all(is_index) and all(len(name) == 1 for name in names)):
        if "=" in texts:
            return continuing or ".." in texts or (texts[0] in "ijkl" and texts[1] in "=,")
        if not assumed or continuing or any(name not in scope.names for name in names):
            return True
        if "!=" in texts and len(names) > 1:
            message = "this has two readings: a condition on all indices, and an assumption about the declared ones"
            raise Fault(message, tokens[0], "write `\\forall i, j` before it, or `\\text{ and }`")
        return False
    has_number = any(token.kind == "number" or token.text == "\\zeros" for token in tokens)
    is_assumed_of = not scope.assumed_symbols.isdisjoint(map(scope.variable, names))
    follows_bound = before is not None and _is_bound(before.tree, scope)
    may_be_claim = assumed or follows_bound or (not has_number and (phrase.opens_row or is_assumed_of))
    return _is_bound(tree, scope) and (continuing or not may_be_claim)


def _only_describes(tree: Node, scope: Scope) -> bool:
    """Whether it gives a law, a property, a size or an inclusion to bare names of which nothing is assumed."""
    if [sign.text for sign in tree.signs[1:]] == ["="] and tree.at.text in ("rank", "dim", "det", "<||"):
        named = [scope.variable(token.text) for token in names_in(tree) if token.text in scope.names]
        measured = [symbol for symbol in named if not (symbol and symbol.is_integer)]
        is_bare = len(measured) == 1 and len(list(tokens_of(tree.parts[0]))) <= 4 and "^" not in spelling(tree.parts[0])
        return is_bare and all(s and not s.properties and s not in scope.assumed_symbols for s in measured)
    if tree.kind != "chain" or len(tree.parts) != 2 or (sign := tree.signs[1].text) not in (*_OF_NAMES, *ORDERS):
        return False
    is_one_sided = sign in ("is", "\\sim") or not names_in(tree.parts[1])
    symbols = [lone(side, "name") and scope.variable(side.at.text) for side in tree.parts[: 1 if is_one_sided else 2]]
    return all(
        symbol and symbol not in scope.assumed_symbols and (sign in _OF_NAMES or symbol.shape != SCALAR)
        for symbol in symbols
    )


def _is_bound(tree: Node, scope: Scope) -> bool:
    """Whether this only compares variables with numbers or with each other, as `0 < a, b < 1` does."""

    def is_simple(side: Node) -> bool:
        if side.at.text in ("<|", "<||", "det") and len(names := names_in(side)) == (2 if side.at.text == "det" else 1):
            return bool(scope.variable(names[-1].text)) and "^" not in spelling(side)  # the size of a variable
        if lone(side, "name"):
            return bool(scope.variable(side.at.text)) or side.at.text not in scope.names
        if tree.kind == "list" and is_name(side):  # as in `x_1, x_2 > 0`
            return bool(scope.variable(side.at.text)) or isinstance(scope.names.get(side.at.text + "_"), Symbol)
        return all(token.text == "pi" for token in names_in(side))

    chains = [part for _, part in clauses_of(tree)]
    is_ordered = all(c.kind == "chain" and {sign.text for sign in c.signs[1:]} <= {*ORDERS, "!="} for c in chains)
    return is_ordered and all(is_simple(side) for chain in chains for side in chain.parts)


def _joined_by_arrow(row: list[Equation]) -> list[Equation]:
    """In a row with one arrow, the equations before it are all premises, and those after it all conclusions."""
    arrows = [place for place, equation in enumerate(row) if equation.tree.kind in ARROWS]
    if len(arrows) in (0, len(row)):
        return row
    if arrows[1:]:
        loose = next(equation for equation in row if equation.tree.kind not in ARROWS)
        raise Fault("cannot tell which arrow this belongs to", loose.tree.at, "give each arrow a row of its own")
    main, trees = row[arrows[0]], [equation.tree for equation in row]
    first, *middle, last = main.tree.parts
    subjects = [spelling(tree.parts[0]) for tree in (last, *trees[arrows[0] + 1 :]) if tree.kind == "chain"]
    if len(set(subjects)) < len(subjects) or any(tree.kind == "or" for tree in trees):
        raise Fault("this comma has two readings: `and`, and `or`", trees[-1].at, "write `\\text{ or }`")
    sides = joined("and", [*trees[: arrows[0]], first]), *middle, joined("and", [last, *trees[arrows[0] + 1 :]])
    return [_merged(main.tree._replace(parts=sides, at=trees[0].at), row)]


def _joined_by_signs(done: list[Equation]) -> list[Equation]:
    """A `\\mp` ties an equation to the others that hold a `\\pm`."""
    signed = [each for each in done if {"+-", "-+"} & {token.text for token in tokens_of(each.tree)}]
    if len(signed) == 1:
        return done
    if any(len(each.relations) != 1 for each in signed):
        raise Fault("cannot tell which of these signs go together", signed[0].tree.at, "write the cases with `or`")
    merged = _merged(joined("either sign", [each.tree for each in signed]), signed)
    return [merged, *(each for each in done if each not in signed)]


def _merged(tree: Node, parts: list[Equation]) -> Equation:
    conditions = {phrase: None for part in parts for phrase in part.conditions}
    constraints = [node for part in parts for node in part.constraints]
    return Equation(tree, list(conditions), constraints, [phrase for part in parts for phrase in part.remarks])
