"""Goes through a page in the order of reading, and gives each relation its role and its verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from symcheck.checking.outlines import outline
from symcheck.checking.results import FINDINGS, Grounds, LinkResult, Result, Verdict
from symcheck.documents.parts import Part
from symcheck.referee.context import Context, Fact, is_atom, topics
from symcheck.referee.deciding import claim_of
from symcheck.referee.differentials import is_differential
from symcheck.referee.expressions import is_plain_name, is_too_long, is_zero, letters, make, walk
from symcheck.referee.fitting import Choices, Fit, Fitter
from symcheck.referee.forms import is_optimum
from symcheck.referee.guarding import guarded
from symcheck.referee.guesses import Guesses, stem
from symcheck.referee.judging import Judge
from symcheck.referee.laws import density
from symcheck.referee.misfits import equations, shape_finding
from symcheck.referee.page import DEFINING, Chain, Formula, Page
from symcheck.referee.relations import RELATIONS, Relation, is_transparent
from symcheck.referee.spelling import explained
from symcheck.referee.steps import Offer, Step
from symcheck.referee.trials import Trials
from symcheck.terms.claims import Link, Place
from symcheck.terms.term import Term
from symcheck.work import allowance

_UNREAD = Term("and")  # stands for a step that has no reading
_LIKENESSES = ("=", "\\sim", "\\propto")
_CHECKED = (*RELATIONS, *_LIKENESSES)
_COUNTED = (*_CHECKED, *DEFINING, "!=", "~=")
_DETOUR = 5  # sides
_LONG = 10  # operations and names
_STEP_SHARE = 0.4  # of the time limit


class Referee:
    def __init__(self, parts: Sequence[Part], seconds: float, repairs: bool) -> None:
        self.page = Page(parts)
        self.fitter, self.context = Fitter(Guesses(self.page)), Context()
        self.judge = Judge(Trials(self.fitter, self.context), seconds, repairs)
        self.row: Fact | None = None  # the latest equation
        self.chains = [chain for formula in self.page.formulas for chain in formula.chains]
        # How many chains have each letter: in the theorem of that number, or with 0 on the whole page.
        self.mentions: Counter[tuple[int, str]] = Counter()
        for chain in self.chains:
            scopes = {0, chain.formula.theorem if chain.formula.zone == "theorem" else 0}
            self.mentions.update((scope, letter) for scope in scopes for letter in letters(make("list", *chain.sides)))
        self.clashes: set[frozenset[str]] = set()
        self.found: dict[Formula, list[LinkResult]] = {formula: [] for formula in self.page.formulas}

    def results(self, advance: Callable[[], None]) -> list[Result]:
        """One for each formula that has a relation. `advance` is called after each formula."""
        for chain in self.chains:
            with guarded(chain.formula.place()):
                self._learn(chain)
        self.fitter.guesses.forget_defaults()
        for chain in self._in_order(advance):
            with guarded(chain.formula.place()):
                self.found[chain.formula] += self._steps(chain)
        for formula, steps in self.found.items():
            if formula.fault and not formula.is_inline:
                steps.append(_without_verdict(formula.place(), "unchecked", formula.fault))
        return [_result(formula, steps) for formula, steps in self.found.items() if steps]

    def _in_order(self, advance: Callable[[], None]) -> Iterator[Chain]:
        """What a theorem asserts waits for the end of its proof, which must not rest on it."""
        waiting: list[Chain] = []
        formulas = self.page.formulas
        for formula, following in zip(formulas, [*formulas[1:], None], strict=False):
            for chain in formula.chains:
                is_asserted = chain.role != "imposed" or (chain.formula.is_concluding and not is_atom(chain.sides[0]))
                if formula.zone == "theorem" and is_asserted and chain.signs and not formula.is_inline:
                    waiting.append(chain)
                else:
                    yield chain
            if not following or (following.zone != formula.zone and following.zone != "proof"):
                yield from waiting
                waiting = []
            advance()

    def _fit(self, chain: Chain) -> Fit | None:
        return None if is_too_long(*chain.sides) else self.fitter.attempt(equations(chain), chain.formula)

    def _learn(self, chain: Chain) -> None:
        """A name that stands alone says nothing of its kind."""
        if (chain.signs or chain.sides[0].op != "name") and (fit := self._fit(chain)) and fit.is_found:
            self.fitter.guesses.learn(chain, {key: guess.kind for key, guess in fit.choices.items()})

    def _steps(self, chain: Chain) -> Iterator[LinkResult]:
        formula, fit = chain.formula, self._fit(chain)
        choices = fit.choices if fit and fit.is_found else {}
        finding = shape_finding(chain, self.fitter) if fit and fit.misfit and not formula.is_dismissed else None
        if finding and self._is_known(finding[1]):
            finding = finding[0], _without_verdict(finding[1].link.place, "unchecked", "its shapes misfit as above")
        if finding and not chain.signs:
            yield finding[1]
        row, head = self.row, chain.sides[0]
        is_spoilt = has_slipped = False  # by a slip anywhere in the chain; and with no step proved since
        for position, token in enumerate(chain.signs):
            relation, place = _relation(chain, position), formula.place(token)
            if finding and finding[0] == position:
                yield finding[1]
            elif token.text in _COUNTED and not _is_trifle(relation, formula):
                step = self._posed(relation, position, chain, choices, row)
                result = self._step(replace(step, offer="") if has_slipped else step, position, place)
                yield result
                if result.verdict in FINDINGS:
                    self._blame_proof(step, place)
                    self.context.forget(head)
                    is_spoilt = True
                elif result.verdict != "proved" and _may_be_assumed(relation, chain) and not (finding or has_slipped):
                    self._remember(Fact(relation, formula, place, choices), chain, replaces=token.text in DEFINING)
                has_slipped = result.verdict in FINDINGS or (has_slipped and result.verdict != "proved")
        signs = {"=" if token.text in DEFINING else token.text for token in chain.signs}
        if signs and signs <= set(_LIKENESSES) and len(signs - {"="}) < 2 and not finding:
            whole = Relation(head, max(signs), chain.sides[-1])
            if _may_be_assumed(whole, chain) and not _is_trifle(whole, formula):
                self._remember(
                    Fact(whole, formula, formula.place(chain.signs[-1]), choices, is_unsafe=is_spoilt), chain
                )

    def _is_known(self, misfit: LinkResult) -> bool:
        """Whether the same two stated shapes have clashed before. One of them is then the slip."""
        names = misfit.grounds.names if misfit.grounds else ()
        origins = frozenset(origin for *_, origin in names if "stated" in origin)
        is_known = len(origins) > 1 and origins in self.clashes
        self.clashes.add(origins)
        return is_known

    def _blame_proof(self, step: Step, place: Place) -> None:
        """Where a theorem and the end of its proof disagree, and that end is not proved, either may be at fault."""
        formula, (left, sign, _) = step.chain.formula, step.relation
        end = self.context.latest(left, sign, formula) if step.offer == "restatement" else None
        if formula.zone != "theorem" or step.strays or not end or end.formula.zone != "proof":
            return
        self.context.forget(left)
        self.context.add(Fact(step.relation, formula, place, step.choices))
        results = self.found[end.formula]
        for position, result in enumerate(results):
            if result.link.place == end.place and result.verdict == "unchecked" and not end.formula.is_dismissed:
                chain = replace(step.chain, formula=end.formula)
                again = self._step(Step(end.relation, chain, end.choices, "restatement"), 0, end.place)
                results[position] = again if again.verdict == "refuted" else result

    def _remember(self, fact: Fact, chain: Chain, replaces: bool = False) -> None:
        left, sign, right = fact.relation
        if sign == "=" and right.op == "name" and not is_atom(left) and right.text not in letters(left):
            fact = replace(fact, relation=Relation(right, sign, left))
        if any(kind.startswith("operand") for rivals in chain.rivals for kind in rivals):  # as `a/b c` has
            fact = replace(fact, is_unsafe=True)
        self.context.add(fact, replaces or (chain.role == "imposed" and fact.relation.left.op in ("name", "call")))
        if sign == "=" and not chain.formula.is_inline:
            self.row = fact

    def _posed(self, relation: Relation, position: int, chain: Chain, choices: Choices, row: Fact | None) -> Step:
        own = topics(relation.left) | topics(relation.right)
        above = row.topics[0] | row.topics[1] if row else frozenset()
        is_related = row and (row.relation.left.op == "derivative" or not own.isdisjoint(above))
        is_closed = len(own) > 2 and {stem(topic) for topic in own} <= {stem(topic) for topic in above}
        is_renamed = position == 1 and all(map(is_atom, chain.sides[:2]))  # as in `x = g(y) = ...`
        if (position and not is_renamed) or (chain.role == "imposed" and not is_closed) or not is_related:
            row = None
        offer = "" if chain.formula.is_dismissed else self._offer(relation, position, chain, row)
        if not offer and row and is_closed and _is_just_after(row, chain.formula) and not chain.formula.is_dismissed:
            offer = "row"
        if not offer and not chain.formula.is_inline and not chain.formula.is_dismissed and _is_long(relation):
            offer = "aside"
        following = (_relation(chain, later) for later in range(position + 1, len(chain.signs)))
        alike = takewhile(lambda later: later.sign == relation.sign and later.sign in _LIKENESSES, following)
        later = tuple(each.right for each in alike)[:_DETOUR]
        strays = frozenset[str]() if offer == "identity" else self._strays(relation, chain)
        rows = chain.formula.chains[chain.formula.chains.index(chain) + 1 :]
        ahead = letters(make("list", *(later[:1] or (rows[0].sides if rows and rows[0].role == "row" else ()))))
        others = tuple(Relation(left, relation.sign, right) for left, right in chain.other_readings(position))
        return Step(relation, chain, choices, offer, row, others, later, ahead, strays, position in chain.doubts)

    def _step(self, step: Step, position: int, place: Place) -> LinkResult:
        (left, sign, _), chain = step.relation, step.chain
        if chain.signs[position].text in DEFINING:
            return _without_verdict(place, "given", "a definition")
        if is_too_long(*step.relation.sides):
            return _without_verdict(place, "unchecked", "it is too long")
        if sign not in _CHECKED:
            return _without_verdict(place, "unchecked", "this kind of relation is not checked")
        with allowance(_STEP_SHARE * self.judge.seconds):
            found = self.judge.decide(step)
        if isinstance(found, LinkResult) and not (chain.role == "imposed" and not position and _is_repeated(found)):
            notes = (*found.notes, *self.page.undefined.notes(chain.formula.part))
            found = found._replace(link=found.link._replace(place=place), notes=notes)
            return (
                explained(found, chain.formula, self.page.undefined.beside(chain.formula.part.macros))
                if found.verdict in FINDINGS
                else found
            )
        is_new = is_atom(left) and step.offer != "restatement"
        is_quoted = step.offer in ("", "aside", "echo", "identity") and chain.role != "row"
        is_zeroed = is_zero(step.relation.right) and chain.sides[0].op == "derivative"
        if (position == 0 and (chain.role == "imposed" or is_new or is_quoted)) or (position and is_zeroed):
            return _without_verdict(place, "given", "a definition, a hypothesis or a quoted result")
        return _without_verdict(place, "unchecked", str(found))

    def _strays(self, relation: Relation, chain: Chain) -> frozenset[str]:
        """The letters that occur nowhere else on the page or in their theorem, unless the step may introduce them."""
        if any(side.op == "name" for side in relation.sides):
            return frozenset()
        scope = chain.formula.theorem if chain.formula.zone == "theorem" else 0
        counts = Counter(letter for side in chain.sides for letter in letters(side))
        heads = {part.args[0].text for side in chain.sides for part in walk(side) if part.op == "call"}
        lone = [letter for letter, count in counts.items() if count == self.mentions[scope, letter] == 1]
        return frozenset(letter for letter in lone if stem(letter) == letter and letter not in heads)

    def _offer(self, relation: Relation, position: int, chain: Chain, row: Fact | None) -> Offer:
        """How the page offers the relation as following from what stands before it."""
        (left, sign, right), formula, role = relation, chain.formula, chain.role
        if position:
            is_imposed = is_zero(right) or right.op == "number" or right.op == "identity"
            is_condition = sign in ("<", "<=", ">", ">=") and is_plain_name(left) and is_plain_name(right)
            return "" if is_condition or (is_imposed and letters(left)) else "link"
        if left.op == "derivative" and is_transparent(left) and letters(right) and not is_atom(right):
            return "restatement"
        if is_differential(left) and not is_atom(left.args[1]) and not is_atom(right):
            return "link"
        if left.op == "call" and density(left, of_vectors=False) and not is_atom(right):
            return "link"
        is_between_expressions = all(letters(side) and not is_atom(side) for side in (left, right))
        if formula.is_inline:
            return ""
        if left.op == "derivative":
            return "" if is_zero(right) else "restatement"
        earlier = self.context.latest(left, sign, formula)
        if role == "imposed" and earlier and _is_said_again(relation, formula, earlier):
            return "restatement"
        if role == "imposed":  # but it may be a "with" in a sentence that goes on to conclude
            if not is_between_expressions or not (chain.signs[1:] or formula.is_concluding):
                return ""
            row = None
        is_arithmetic = not letters(left) and not letters(right) and left.op in ("add", "mul", "pow", "bars", "apply")
        if is_arithmetic or (is_optimum(left) and is_optimum(right)):
            return "link"
        is_quantity = is_atom(left) or sign == "\\sim" or (left.op == "apply" and bool(letters(right)))
        is_argued = earlier and formula.zone in ("theorem", "proof") and earlier.formula.zone == "proof"
        if earlier and (is_quantity or (is_argued and formula.zone == "theorem")):
            return "" if earlier.formula is formula else "restatement" if is_argued or role == "follows" else "echo"
        if sign == "\\sim":
            return "restatement" if role else ""
        if row and role in ("row", "follows") and row.formula.section == formula.section:
            return "row"
        return "identity" if is_between_expressions else ""


def _relation(chain: Chain, position: int) -> Relation:
    """After `x ~ N(a, b)`, an equation between laws says that `x` has the next one too."""
    left, sign, right = chain.sides[position], chain.signs[position].text, chain.sides[position + 1]
    if left.op == right.op == "call" and any(token.text == "\\sim" for token in chain.signs[:position]):
        sign = "\\sim"
    return Relation(left, "=" if sign in DEFINING else sign, right)


def _is_said_again(relation: Relation, formula: Formula, earlier: Fact) -> bool:
    """Whether a proof defines a name as its theorem does, by the same names."""
    is_own = (earlier.formula.zone, earlier.formula.theorem, formula.zone) == ("theorem", formula.theorem, "proof")
    return is_own and len(earlier.topics[1]) > 1 and earlier.topics[1] == topics(relation.right)


def _is_long(relation: Relation) -> bool:
    """So long that it is no coincidence if one edit makes it follow."""
    return relation.sign == "=" and len(walk(make("list", *relation.sides))) > _LONG and bool(letters(relation.right))


def _is_just_after(row: Fact, formula: Formula) -> bool:
    return not formula.is_inline and row.formula.section == formula.section and formula.number - row.formula.number < 9


def _is_repeated(result: LinkResult) -> bool:
    """A hypothesis that is stated again is still a hypothesis."""
    assumptions = result.grounds.assumptions if result.grounds else ()
    return result.verdict == "proved" and outline(result.link.statement) in map(outline, assumptions)


def _is_trifle(relation: Relation, formula: Formula) -> bool:
    """Such as `i = 1` or `n > 0` in a sentence."""
    left, _, right = relation
    is_index = is_plain_name(left) and left.text in ("i", "j", "k", "l") and not is_atom(right)
    return formula.is_inline and (is_index or relation.sign not in ("=", "\\sim"))


def _may_be_assumed(relation: Relation, chain: Chain) -> bool:
    """Not `a_ij = 0`, which the page means for some indices only."""
    left, sign, right = relation
    indices = (letters(left) | letters(right)) & set("ijkl")
    is_partial = len(indices) > 1 and not (letters(left) and letters(right))
    lefts, rights = (letters(side) & set("ijkl") for side in relation.sides)
    is_partial |= bool(lefts and rights) and lefts.isdisjoint(rights)
    return sign in _LIKENESSES and not chain.is_conditional and not is_partial and left != right


def _without_verdict(place: Place, verdict: Verdict, reason: str) -> LinkResult:
    return LinkResult(Link(_UNREAD, place), verdict, reason, grounds=Grounds())


def _result(formula: Formula, steps: list[LinkResult]) -> Result:
    claim = claim_of(Term("and", *(step.link.statement for step in steps if step.is_read)), (), formula.place())
    name = formula.labels[0] if formula.labels else claim.name
    return Result(claim._replace(name=name, links=tuple(step.link for step in steps)), tuple(steps))
