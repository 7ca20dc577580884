"""All that is known at one point of a proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast, final

from symcheck.evaluate.scopes import Scope
from symcheck.kernel.definitions import meaning
from symcheck.kernel.normal_form import is_background
from symcheck.kernel.polynomials import Atom, Poly, Unsupported
from symcheck.kernel.proofs import NONNEGATIVE, Rejected, gap, normal_form
from symcheck.prover.core.attempt import Search
from symcheck.prover.core.completion import Completion
from symcheck.prover.core.equations import Algebra
from symcheck.prover.core.facts import Fact, assumed, by, discharged, generalised, logic, unfolded
from symcheck.prover.core.lemmas import Lemma
from symcheck.prover.core.matching import Binding, Matcher
from symcheck.prover.core.quantifiers import is_existence, said_of, says_some, variables_of
from symcheck.prover.core.rewriting import Rewriter
from symcheck.prover.core.samples import narrowed
from symcheck.prover.core.statements import is_about_integers, negation, plainer_forms
from symcheck.terms.arithmetic import vanishes
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, var

T = TypeVar("T")
MOST_RETRIES = 6
MOST_WITNESSES = 6  # statements of existence that one line of a proof gives names to


class NonnegativePiece(NamedTuple):
    """A term that is plainly nonnegative, or positive, given the facts."""

    term: Term
    poly: Poly
    facts: tuple[Fact, ...] = ()
    level: int = NONNEGATIVE


@final
class Context:
    def __init__(self, search: Search, facts: list[Fact], parent: Context | None = None) -> None:
        self.search, self.parent, self._assumed = search, parent, [fact.statement for fact in facts]
        self.mentioned: list[Term] = list(parent.mentioned) if parent else []  # what cited lemmas have said
        leaves = [logic(part, fact) for fact in facts for part in conjuncts(fact.statement)]
        built_in = [leaf for leaf in leaves if is_background(leaf.statement)]
        self.built_in: list[Fact] = (parent.built_in if parent else []) + built_in
        if parent and not built_in:
            self.algebra: Algebra = parent.algebra
        else:
            background = logic(Term("and", *(fact.statement for fact in self.built_in)), *self.built_in)
            self.algebra = Algebra(normal_form(background.statement, search.entrywise), background)
        self.nf = self.algebra.nf
        self.subjects: list[Term] = (parent.subjects if parent else []) + [leaf.statement for leaf in leaves]
        self.subjects += [other for leaf in leaves for other in plainer_forms(leaf.statement)]
        self.indices: list[Term] = list(parent.indices) if parent else []
        self.unknowns: list[Term] = list(parent.unknowns) if parent else []  # the variables of optima in hand
        self.witnesses: list[Symbol] = list(parent.witnesses) if parent else []  # names of what is known to exist
        self._opened: set[Term] = set(parent._opened) if parent else set()
        self._obtained: dict[Term, tuple[int, Context, tuple[Symbol, ...]]] = {}
        self.open_goals: set[Term] = set()
        self.failed: dict[Hashable, tuple[int, int, int]] = {}  # the effort, the stamp and the count of failures
        self._cache: dict[object, tuple[int, Any]] = {}
        self.settled: dict[Term, Fact | None] = {}  # None where a sample shows the statement to be false
        # Each with the stamp when it was sought.
        self.atom_signs: dict[Atom, tuple[int, tuple[int, NonnegativePiece] | None]] = {}
        self.depth: Counter[str] = Counter()  # how often each method is under way
        # Normal forms change with the background, unless it speaks only of new symbols.
        keeps = parent if parent and all(not fact.statement.free <= parent.symbols for fact in built_in) else None
        self.rewriter: Rewriter = Rewriter(self.algebra, search.tick, keeps and keeps.rewriter)
        self.completion: Completion = Completion(self.rewriter, keeps and keeps.completion)
        self.known: dict[Term, Fact] = dict(keeps.known) if keeps else {}
        self.symbols: set[Symbol] = set(keeps.symbols) if keeps else set()
        self.done: set[Any] = set(keeps.done) if keeps else set()  # instances of lemmas, and other work not to repeat
        self.signs: list[NonnegativePiece] = list(keeps.signs) if keeps else []
        self.nonzeros: list[tuple[Poly, Fact]] = list(keeps.nonzeros) if keeps else []
        self.implications: list[Fact] = list(keeps.implications) if keeps else []
        self.dormant: list[Fact] = list(keeps.dormant) if keeps else []
        self.forks: list[Fact] = list(keeps.forks) if keeps else []
        self.existences: list[Fact] = list(keeps.existences) if keeps else []
        self.singulars: list[Fact] = list(keeps.singulars) if keeps else []
        self.generals: list[Lemma] = list(keeps.generals) if keeps else list(search.generals)
        for fact in [*leaves, *(parent.known.values() if parent and not keeps else ())]:
            self.learn(fact)

    @cached_property
    def samples(self) -> list[Scope]:
        if not self.parent:
            return self.search.samples
        if any(not statement.free.isdisjoint(self.witnesses) for statement in self._assumed):
            return []  # a sample has no value for a witness
        return narrowed(self.parent.samples, self._assumed)

    @property
    def stamp(self) -> int:
        """Grows whenever something is learnt."""
        return len(self.known) + self.rewriter.version

    def cached(self, key: object, make: Callable[[], T]) -> T:
        """What `make` gives, until something is learnt."""
        stamp, value = self._cache.get(key, (-1, None))
        if stamp != self.stamp:
            value = make()
            self._cache[key] = (self.stamp, value)
        return cast(T, value)

    @contextmanager
    def using(self, method: str) -> Iterator[None]:
        self.depth[method] += 1
        try:
            yield
        finally:
            self.depth[method] -= 1

    def prove(self, statement: Term, effort: int) -> Fact | None:
        """A subgoal. What has been settled or has just failed is not searched for again."""
        if statement in self.known:
            return self.known[statement]
        if statement in self.settled:
            return self.settled[statement]
        if effort < 0 or statement in self.open_goals or not self.is_worth_trying(statement, effort):
            return None
        if self.search.is_impatient:
            return None
        self.search.tick()
        self.open_goals.add(statement)
        try:
            fact = self.search.strategy(self, statement, effort)
        except (Unsupported, ShapeError) as error:
            self.search.obstacles[f"algebra, but {error}"] = None
            fact = None
        finally:
            self.open_goals.discard(statement)
        if fact:
            self.settled[statement] = fact
        elif not self.search.is_impatient:
            self.note_failure(statement, effort)
        return fact

    def prove_zero(self, term: Term, effort: int) -> Fact | None:
        return self.prove(vanishes(term), effort)

    def is_worth_trying(self, key: Hashable, effort: int) -> bool:
        """Not if it has failed with this effort, unless that is the lowest and more has been learnt since."""
        failed, stamp, count = self.failed.get(key, (-1, 0, 0))
        return effort > failed or (failed == 0 and stamp != self.stamp and count < MOST_RETRIES)

    def note_failure(self, key: Hashable, effort: int) -> None:
        self.failed[key] = (effort, self.stamp, self.failed.get(key, (0, 0, 0))[2] + 1)

    def about(self, symbols: tuple[Symbol, ...]) -> Context:
        """A context for showing something of all values of these symbols."""
        child = Context(self.search, [], self)
        for symbol in symbols:
            (child.indices if symbol.is_integer else child.unknowns).append(var(symbol))
        return child

    def new_names(self, symbols: Iterable[Symbol], is_witness: bool = False) -> tuple[Symbol, ...]:
        """Symbols of which nothing is known. A spare one of the same name is taken first."""
        taken = self.symbols.union(*(term.free for term in (*self.unknowns, *self.indices)))
        spare = {(x.name, x.shape, x.kind): x for x in self.search.spare if x not in taken}
        return tuple(spare.get((x.name, x.shape, x.kind)) or self.search.twin(x, is_witness) for x in symbols)

    def unopened(self) -> list[Fact]:
        """What is known to exist, and has no name yet."""
        if len(self._opened) >= MOST_WITNESSES:
            return []
        return [fact for fact in self.existences if fact.statement not in self._opened]

    def obtaining(self, existence: Fact) -> tuple[Context, tuple[Symbol, ...]]:
        """A context in which new names stand for a witness."""
        stamp, child, names = self._obtained.get(existence.statement, (-1, self, ()))
        if stamp != self.stamp:
            names = self.new_names(variables_of(existence.statement), is_witness=True)
            child = self.assuming(said_of(existence.statement, list(map(var, names))))
            child.samples = self.samples  # each has a witness, though its value is not at hand
            child._opened.add(existence.statement)
            child.witnesses += names
            for name in names:
                (child.indices if name.is_integer else child.unknowns).append(var(name))
            self._obtained[existence.statement] = self.stamp, child, names
        return child, names

    def instance(self, lemma: Lemma, binding: Binding, effort: int) -> Fact | None:
        """The lemma's conclusion for these values, if its hypotheses can be shown."""
        try:
            instance = lemma.instance(binding)
        except (ShapeError, Rejected):
            return None
        if instance.statement.op != "implies":
            return instance
        wanted = instance.statement.args[0]
        if lemma.has_general_premise and not all(self.prove(part, effort) for part in _plain_parts(wanted)):
            return None
        premise = self.prove(wanted, effort)
        conclusion = instance.statement.args[1]
        if says_some(lemma.conclusion):  # without the obligations, which speak of every value
            conclusion = next(conjuncts(conclusion))
        return premise and logic(conclusion, instance, premise)

    def may_divide_by(self, term: Term, effort: int = 0) -> bool:
        """Learn that a scalar cancels against its inverse, if it can be shown not to vanish."""
        if quotient := self.use("quotient", effort, x=term):
            self.learn(quotient)
        return quotient is not None

    def assuming(self, statement: Term) -> Context:
        return Context(self.search, [assumed(statement)], self)

    def within(self, index: Symbol, first: Term, last: Term) -> Context:
        child = self.assuming(_range(index, first, last))
        child.indices.append(var(index))
        return child

    def learn(self, fact: Fact) -> None:
        statement = fact.statement
        if statement in self.known:
            return
        self.known[statement] = fact
        self.search.ledger.book(fact)
        self.symbols |= statement.free
        try:
            self._sort(fact)
        except Unsupported:
            return

    def _sort(self, fact: Fact) -> None:
        statement, op = fact.statement, fact.statement.op
        if op == "and":
            for part in statement.args:
                self.learn(logic(part, fact))
        elif op == "eq":
            self.rewriter.add(self.algebra.of_fact(fact))
        elif op in ORDERS or (op == "is" and statement.property_name == "psd" and statement.args[0].shape != SCALAR):
            piece = self.piece(fact)
            if (piece.poly.terms or piece.level > NONNEGATIVE) and not any(
                piece.poly == old.poly and piece.level <= old.level for old in self.signs
            ):
                self.signs.append(piece)
                for opposite in (
                    old for old in self.signs if old.poly.shape == SCALAR and old.poly == piece.poly.times(-1)
                ):
                    self._squeeze(piece, opposite)
            if op == "is":
                with self.using("exploring"):  # so that no witness is named while the context is being made
                    symmetric = self.use("psd_is_symmetric", S=statement.args[0])
                if symmetric:
                    self.learn(symmetric)
        elif op == "is" and statement.property_name == "invertible":
            self.dormant.append(fact)
        elif op == "ne":
            self.nonzeros.append((self.nf(statement.args[0] - statement.args[1]), fact))
        elif op == "implies":
            self.implications.append(fact)
        elif op == "or":
            self.forks.append(fact)
        elif op == "forall" and "implies" in statement.ops and is_about_integers(statement):
            pass  # that a guarded index is in its range
        elif op == "every":
            self.generals.append(general := Lemma("a hypothesis", fact, ((),), effort=0))
            if is_existence(general.conclusion):  # which of its many instances is wanted shows only in the goal
                self.generals.append(Lemma("a hypothesis", fact, ((general.conclusion,),), effort=0, backward=True))
        elif op == "surely":
            self.learn(by("outcome", statement.args[0], fact))
        elif is_existence(statement):
            self.existences.append(fact)
        elif op == "is" and statement.property_name == "singular":
            self.singulars.append(fact)
        elif op == "not":
            inner = statement.args[0]
            if negation(inner) is not statement:
                self.learn(logic(negation(inner), fact))
            elif inner.op in ("and", "or"):
                self.learn(logic(Term("or" if inner.op == "and" else "and", *map(negation, inner.args)), fact))
            else:
                self.learn(logic(negation(meaning(inner) or inner), fact))
        else:
            self.search.points += statement.args[1:] if op == "in" else ()
            self.learn(unfolded(fact))

    def _squeeze(self, piece: NonnegativePiece, opposite: NonnegativePiece) -> None:
        sides = (piece.term, number(0))
        bounds = [
            self.algebra.step(Term(op, *sides), (), one.term, one.facts)
            for op, one in (("ge", piece), ("le", opposite))
        ]
        self.learn(logic(Term("eq", *sides), *bounds))

    def wake(self) -> None:
        """Take in the equations of the invertible matrices, which are of no use until an inverse turns up."""
        while self.dormant:
            self.learn(unfolded(self.dormant.pop(0)))

    def piece(self, fact: Fact) -> NonnegativePiece:
        found = gap(fact.statement)
        assert found
        return NonnegativePiece(found[1], self.nf(found[1]), (fact,), max(found[0], NONNEGATIVE))

    def use(self, name: str, effort: int = 0, **values: Term) -> Fact | None:
        """The conclusion of a library lemma for these values, if its hypotheses can be shown."""
        found = []
        for entry in self.search.library.by_name.get(name, ()):
            lemma = entry.lemma
            binding: Binding | None = {}
            matcher = Matcher(self.nf, frozenset(lemma.variables))
            for symbol in lemma.variables:
                if symbol.name in values and binding is not None:
                    binding = matcher.bind(symbol, values[symbol.name], binding)
            if binding is None or not (fact := self.instance(lemma, binding, effort)):
                return None
            found.append(fact)
        return joined(found) if found else None


def _plain_parts(premise: Term) -> list[Term]:
    """These are quick to try, and the others are for all values."""
    return [part for part in conjuncts(premise) if part.ops.isdisjoint(("forall", "every"))]


def joined(facts: Iterable[Fact]) -> Fact:
    parts = list(facts)
    return parts[0] if len(parts) == 1 else logic(Term("and", *(fact.statement for fact in parts)), *parts)


def _range(index: Symbol, first: Term, last: Term) -> Term:
    return Term("and", Term("le", first, var(index)), Term("le", var(index), last))


def for_each(index: Symbol, first: Term, last: Term, fact: Fact) -> Fact:
    """Close what `Context.within` opened."""
    general = generalised((index,), discharged(_range(index, first, last), fact))
    return logic(Term("forall", fact.statement, first, last, data=(index,)), general)
