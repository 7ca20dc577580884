"""Learning what the axioms and lemmas say of the things that a goal mentions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symcheck.kernel.proofs import Rejected, gap
from symcheck.prover.core import (
    denominators,
    forms,
    nearby,
)
from symcheck.prover.core.as_terms import word_term
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, logic, unfolded
from symcheck.prover.core.lemmas import Entry, Lemma, Trigger, head
from symcheck.prover.core.matching import Binding, Matcher, landmarks, view
from symcheck.prover.core.quantifiers import says_some
from symcheck.prover.core.tactic import tactic
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, conjunction, identity, number, var

MOST_MATCHES = 12
MOST_GUESSES = 24
MOST_DEPTH = 5
PATIENCE = (0.05, 0.25, 1.0, 4.0, 16.0)  # seconds of work for the premises of a lemma that nobody cited, by effort
_BY_ORDER = ("eigval", "singval", "pair_eigval", "leftvecs", "rightvecs")


def _bindings(around: nearby.Surroundings, lemma: Lemma, trigger: Trigger) -> Iterator[Binding]:
    ctx = around.ctx
    matcher = Matcher(ctx.nf, frozenset(lemma.variables).union(*(pattern.free for pattern in trigger)))

    def matched(place: int, binding: Binding) -> Iterator[Binding]:
        if place == len(trigger):
            yield from islice(guessed(binding), MOST_GUESSES)
            return
        for target in around.candidates(trigger[place], lemma.backward and not place):
            if not binding and not landmarks(trigger[place]) <= landmarks(target):
                continue
            if (key := (trigger[place], target, *binding.items())) not in ctx.search.matches:
                ctx.search.tick()
                ctx.search.matches[key] = list(islice(matcher.match(trigger[place], target, binding), MOST_MATCHES))
            for found in ctx.search.matches[key]:
                yield from matched(place + 1, found)

    def guessed(binding: Binding) -> Iterator[Binding]:
        missing = [symbol for symbol in lemma.variables if symbol not in binding]
        if not missing:
            yield binding
            return
        symbol = min(missing, key=lambda s: (s.kind == "dimension", s.is_integer))
        if not symbol.is_single or any(
            symbol in other.needs for other in lemma.variables if symbol.kind == "dimension"
        ):
            return
        fitting = (
            found for value in around.guesses(symbol) if (found := matcher.bind(symbol, value, binding)) is not None
        )
        for found in islice(fitting, 8):
            yield from guessed(found)

    return matched(0, lemma.given)


def _try(around: nearby.Surroundings, lemma: Lemma, effort: int) -> list[Term]:
    ctx = around.ctx
    if lemma.has_general_premise and any(ctx.search.under_way.values()):
        return []  # each new index would suggest all such lemmas again
    learnt: list[Term] = []
    unnamed = [symbol for symbol in ctx.search.spare if var(symbol) not in ctx.unknowns]
    for trigger in lemma.triggers:
        for binding in list(islice(_bindings(around, lemma, trigger), 200)):
            if ctx.search.is_impatient:
                return learnt
            matrices = [binding[symbol] for symbol in lemma.variables if symbol.shape != SCALAR]
            if lemma.effort and matrices and all(value.shape == SCALAR for value in matrices):
                continue  # scalars have lemmas of their own
            if any(not binding[symbol].free.isdisjoint(unnamed) for symbol in lemma.variables):
                continue  # a hint on a witness that has no name yet
            key = (lemma.general.statement, *(nearby.value_key(ctx, binding[symbol]) for symbol in lemma.variables))
            if key in ctx.done or key in ctx.search.under_way or not ctx.is_worth_trying(key, effort):
                continue
            ctx.note_failure(key, effort)
            patience = math.inf if lemma.backward or not ctx.depth["exploring"] else PATIENCE[effort]
            with ctx.search.trying(key, lemma.has_general_premise), ctx.search.briefly(patience):
                fact = ctx.instance(lemma, binding, effort)
            if fact:
                ctx.done.add(key)
                ctx.learn(fact)
                learnt.append(fact.statement)
            else:
                ctx.note_failure(key, effort)
    return learnt


def _inverse(ctx: Context, target: Term, effort: int) -> None:
    """An inverse cancels where that can be shown; any pseudo-inverse meets Penrose's conditions."""
    a, inverse = view(target).args[0], view(target)
    if (key := ("inverse", nearby.value_key(ctx, a))) in ctx.done or not ctx.is_worth_trying(key, effort):
        return
    ctx.note_failure(key, effort)
    square = a.shape[0] is a.shape[1]
    ctx.wake()
    if square and not any(
        ctx.rewriter.normal(ctx.nf(both - identity(a.shape[0]))).terms for both in (a * inverse, inverse * a)
    ):
        ctx.done.add(key)
        _reverse_product(ctx, a)
        return
    if a.shape == SCALAR:
        fact = ctx.prove(Term("ne", a, number(0)), effort) and ctx.use("quotient", x=a)
    else:
        fact = ctx.prove(Term("is", a, data="invertible"), effort) if square else None
    if fact:
        ctx.done.add(key)
    elif fact := ctx.use("penrose", A=a):
        ctx.note_failure(key, effort)
    if fact:
        ctx.learn(fact)


def _reverse_product(ctx: Context, a: Term) -> None:
    """The square factors of an invertible product are invertible, and its inverse is theirs in reverse."""
    poly = ctx.nf(a)
    word = next(iter(poly.terms))[1] if len(poly.terms) == 1 else ()
    cuts = [0, *(i + 1 for i, letter in enumerate(word) if letter.shape[1] is a.shape[0])]
    parts = [word_term(word[start:end]) for start, end in zip(cuts, cuts[1:], strict=False)]
    if len(parts) < 2 or a.shape == SCALAR:
        return
    whole = multiplied(parts)
    for part, i in {part: i for i, part in enumerate(parts)}.items():
        if Term("is", part, data="invertible") in ctx.known:
            continue
        before, after = (
            multiplied([identity(a.shape[0]), *parts[:i]]),
            multiplied([*parts[i + 1 :], identity(a.shape[0])]),
        )
        if fact := ctx.use("invertible_factor", A=before, B=part, C=after):
            ctx.learn(fact)
    ctx.wake()
    inverse = multiplied([Term("pinv", part) for part in reversed(parts)])
    if fact := ctx.use("inverse_unique", A=whole, B=inverse):
        ctx.learn(fact)


@tactic("the cited lemmas")
def use_cited(ctx: Context, goal: Term, effort: int) -> None:
    """Learn what the author points to, which may be all that the goal needs."""
    search = ctx.search
    if search.has_hints_for(goal) and search.cited:
        around, cited = nearby.Surroundings(ctx, goal), search.cited
        search.cited = []  # not again within their own hypotheses
        try:
            for lemma in cited:
                ctx.mentioned += (learnt := _try(around, lemma, effort))
                if not learnt and lemma.name.partition(".")[0] in search.named:
                    _keep_for_later(ctx, lemma)
        finally:
            search.cited = cited


def _keep_for_later(ctx: Context, lemma: Lemma) -> None:
    """The premise of a cited instance may come to hold in one case of the proof, or under a supposition."""
    if not all(symbol in lemma.given for symbol in lemma.variables) or lemma.has_general_premise:
        return
    with suppress(ShapeError, Rejected):
        instance = lemma.instance(lemma.given)
        if instance.statement.op == "implies" and instance.statement.free.isdisjoint(ctx.search.spare):
            premise, conclusion = instance.statement.args
            found = {part: ctx.prove(part, 0) for part in conjuncts(premise)}
            if missing := [part for part, fact in found.items() if not fact]:
                ctx.learn(
                    logic(Term("implies", conjunction(missing), conclusion), instance, *filter(None, found.values()))
                )


@tactic("the lemmas")
def explore(ctx: Context, goal: Term, effort: int, signs: bool) -> None:
    """Learn the instances of lemmas that the goal and the hypotheses suggest; inequalities only where signs matter."""
    if (depth := ctx.depth["exploring"]) >= MOST_DEPTH or ctx.search.is_impatient:
        return
    with ctx.using("exploring"):
        _explore(ctx, nearby.Surroundings(ctx, goal), effort, signs, depth)


def _explore(ctx: Context, around: nearby.Surroundings, effort: int, signs: bool, depth: int) -> None:
    fresh = [subject for subject in ctx.subjects if (effort and not depth) or _is_near(subject, around.goal)]
    below, rounds = max(effort - 1, 0), effort + 1
    if depth == 0 and effort:
        _learn_ends(ctx)
        forms.learn_matrices(ctx)
    if depth == 0:
        fresh, rounds = fresh + ctx.mentioned, rounds + 1
    for round_ in range(rounds):
        for statement in fresh:
            around.add(statement)
        fresh = []
        for implication in list(ctx.implications):
            if implication in ctx.implications and (premise := _premise(ctx, implication.statement, below)):
                ctx.implications = [other for other in ctx.implications if other is not implication]
                ctx.learn(logic(implication.statement.args[1], implication, premise))
                fresh.append(implication.statement.args[1])
        for target in reversed(list(around.targets.get("pinv", ()))):
            _inverse(ctx, target, effort)
        for lemma in list(ctx.generals):
            if lemma.effort <= effort and _is_timely(lemma, around.goal, effort):
                fresh += _try(around, lemma, below)
        heads = {*around.targets, *map(head, around.aims), *map(head, ctx.subjects)}
        for entry in ctx.search.library.triggered_by(frozenset(heads), effort):
            if _least_effort(entry, signs, round_) <= effort:
                if entry.lemma.speaks_of_entries and not ctx.nf.entrywise:
                    continue
                if not _is_timely(entry.lemma, around.goal, effort):
                    continue
                fresh += (learnt := _try(around, entry.lemma, below))
                if learnt and _is_reached(ctx, around.goal):
                    return
        if not fresh:
            break


def _is_reached(ctx: Context, goal: Term) -> bool:
    """Whether the goal is known in some wording, so that more lemmas would only get in the way."""
    if goal in ctx.known:
        return True
    if goal.op == "eq":
        return denominators.at_hand(ctx, goal) is not None
    if goal.op not in (*ORDERS, "is") or not (found := gap(goal)):
        return False
    poly = ctx.nf(found[1])
    return any(piece.poly == poly and piece.level >= found[0] for piece in ctx.signs)


def _premise(ctx: Context, implication: Term, effort: int) -> Fact | None:
    """Of an implication that is known. One for all values is sought only where no other such is."""
    premise, search = implication.args[0], ctx.search
    if premise.ops.isdisjoint(("forall", "every")):
        return ctx.prove(premise, effort)
    if any(search.under_way.values()):
        return ctx.known.get(premise)
    with search.trying(implication, has_general_premise=True):
        return ctx.prove(premise, effort)


def _is_timely(lemma: Lemma, goal: Term, effort: int) -> bool:
    """Each new name makes the search start again, so existence is learnt late unless the goal is of that kind too."""
    if says_some(lemma.conclusion) and not says_some(goal):
        return effort > 1 and lemma.effort != 1
    return True


def _learn_ends(ctx: Context) -> None:
    """What is assumed of each eigenvalue is learnt of the first and the last, which the lemmas speak of."""
    for subject in ctx.subjects:
        if subject.op != "forall" or subject.ops.isdisjoint(_BY_ORDER) or ("ends", subject) in ctx.done:
            continue
        ctx.done.add(("ends", subject))
        each = Lemma("a hypothesis", unfolded(ctx.known[subject]))
        for end in subject.args[1:]:
            if fact := ctx.instance(each, {subject.bound[0]: end}, 0):
                ctx.learn(fact)
                ctx.mentioned.append(fact.statement)


def _least_effort(entry: Entry, signs_are_wanted: bool, round_: int) -> int:
    effort = entry.effort
    if entry.order and not signs_are_wanted:
        effort += 1
    if entry.effort and round_:  # a later round looks at the lemmas' own terms, so it takes only the surer lemmas
        effort += round_ if entry.order else round_ - 1
    return effort


def _is_near(subject: Term, goal: Term) -> bool:
    shared = subject.free & goal.free
    return subject.op not in ("is", "ne") and any(not symbol.is_integer for symbol in shared)
