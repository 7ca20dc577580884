"""Learning what the axioms and lemmas say of the things that a goal mentions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from symcheck.kernel.proofs import Rejected
from symcheck.search.prover import denominators, goals, scenes
from symcheck.search.prover.context import Context
from symcheck.search.prover.facts import Fact, logic
from symcheck.search.prover.lemmas import Lemma, Trigger, head
from symcheck.search.prover.matching import Binding, Matcher, view
from symcheck.search.prover.spelling import multiplied, word_term
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, identity, number

MOST_MATCHES = 12
MOST_GUESSES = 24
MOST_DEPTH = 5


def conclude(ctx: Context, lemma: Lemma, binding: Binding, power: int) -> Fact | None:
    try:
        instance = lemma.instance(binding)
    except (ShapeError, Rejected):
        return None
    if instance.statement.op != "implies":
        return instance
    premise = goals.prove(ctx, instance.statement.args[0], power)
    return premise and logic(instance.statement.args[1], instance, premise)


def _bindings(scene: scenes.Scene, lemma: Lemma, trigger: Trigger) -> Iterator[Binding]:
    ctx = scene.ctx
    matcher = Matcher(ctx.nf, frozenset(lemma.variables).union(*(pattern.free for pattern in trigger)))

    def matched(place: int, binding: Binding) -> Iterator[Binding]:
        if place == len(trigger):
            yield from islice(guessed(binding), MOST_GUESSES)
            return
        for target in scene.candidates(trigger[place], lemma.backward and not place):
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
        if symbol.is_family or any(symbol in other.needs for other in lemma.variables if symbol.kind == "dimension"):
            return
        fitting = (
            found for value in scene.guesses(symbol) if (found := matcher.bind(symbol, value, binding)) is not None
        )
        for found in islice(fitting, 8):
            yield from guessed(found)

    return matched(0, lemma.given)


def _try(scene: scenes.Scene, lemma: Lemma, power: int) -> list[Term]:
    ctx, learnt = scene.ctx, []
    for trigger in lemma.triggers:
        for binding in list(islice(_bindings(scene, lemma, trigger), 200)):
            matrices = [binding[symbol] for symbol in lemma.variables if symbol.shape != SCALAR]
            if lemma.effort and matrices and all(value.shape == SCALAR for value in matrices):
                continue  # scalars have lemmas of their own
            key = (lemma.general.statement, *(scenes.value_key(ctx, binding[symbol]) for symbol in lemma.variables))
            if key in ctx.done or not goals.is_worth_trying(ctx, key, power):
                continue
            goals.note_failure(ctx, key, power)
            if fact := conclude(ctx, lemma, binding, power):
                ctx.done.add(key)
                ctx.learn(fact)
                learnt.append(fact.statement)
            else:
                goals.note_failure(ctx, key, power)
    return learnt


def _inverse(ctx: Context, target: Term, power: int) -> None:
    """An inverse cancels where that can be shown; any pseudo-inverse meets Penrose's conditions."""
    a, inverse = view(target).args[0], view(target)
    if (key := ("inverse", scenes.value_key(ctx, a))) in ctx.done or not goals.is_worth_trying(ctx, key, power):
        return
    goals.note_failure(ctx, key, power)
    square = a.shape[0] is a.shape[1]
    ctx.wake()
    if square and not any(
        ctx.rewriter.normal(ctx.nf(both - identity(a.shape[0]))).terms for both in (a * inverse, inverse * a)
    ):
        ctx.done.add(key)
        _reverse_product(ctx, a)
        return
    if a.shape == SCALAR:
        fact = goals.prove(ctx, Term("ne", a, number(0)), power) and ctx.use("quotient", x=a)
    else:
        fact = goals.prove(ctx, Term("is", a, data="invertible"), power) if square else None
    if fact:
        ctx.done.add(key)
    elif fact := ctx.use("penrose", A=a):
        goals.note_failure(ctx, key, power)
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


def use_cited(ctx: Context, goal: Term, power: int) -> None:
    """Learn what the author points to, which may be all that the goal needs."""
    search = ctx.search
    if goal in search.main_goals and search.cited:
        scene, cited = scenes.Scene(ctx, goal), search.cited
        search.cited = []  # not again within their own hypotheses
        try:
            for lemma in cited:
                ctx.mentioned += _try(scene, lemma, power)
        finally:
            search.cited = cited


def explore(ctx: Context, goal: Term, power: int, signs: bool) -> None:
    """Learn the instances of lemmas that the goal and the hypotheses suggest. Inequalities only if `signs`."""
    if (depth := ctx.depth["exploring"]) >= MOST_DEPTH:
        return
    with ctx.using("exploring"):
        _explore(ctx, scenes.Scene(ctx, goal), power, signs, depth)


def _explore(ctx: Context, scene: scenes.Scene, power: int, signs: bool, depth: int) -> None:
    fresh = [subject for subject in ctx.subjects if (power and not depth) or _is_near(subject, scene.goal)]
    fresh += ctx.mentioned * (not depth)
    below = max(power - 1, 0)
    for round_ in range(power + 1 + (not depth)):
        for statement in fresh:
            scene.add(statement)
        fresh = []
        for implication in list(ctx.implications):
            if implication in ctx.implications and (premise := goals.prove(ctx, implication.statement.args[0], below)):
                ctx.implications = [other for other in ctx.implications if other is not implication]
                ctx.learn(logic(implication.statement.args[1], implication, premise))
                fresh.append(implication.statement.args[1])
        for target in reversed(list(scene.targets.get("pinv", ()))):
            _inverse(ctx, target, power)
        for lemma in list(ctx.generals):
            if lemma.effort <= power:
                fresh += _try(scene, lemma, below)
        heads = {*scene.targets, *map(head, scene.aims), *map(head, ctx.subjects)}
        entries = dict.fromkeys(entry for name in sorted(heads) for entry in ctx.search.library.by_head.get(name, ()))
        for entry in sorted(entries, key=lambda entry: (not entry.backward, entry.effort)):
            # Each round beyond the first looks at the lemmas' own terms, so it takes only the surer lemmas.
            effort = entry.effort + (entry.order and not signs) + (entry.effort and round_ and round_ - 1 + entry.order)
            if effort <= power and any(heads.issuperset(needed) for needed in entry.heads):
                if entry.lemma.speaks_of_entries and not ctx.nf.entrywise:
                    continue
                fresh += (learnt := _try(scene, entry.lemma, below))
                if learnt and (
                    scene.goal in ctx.known or (scene.goal.op == "eq" and denominators.at_hand(ctx, scene.goal))
                ):
                    return
        if not fresh:
            break


def _is_near(subject: Term, goal: Term) -> bool:
    shared = subject.free & goal.free
    return subject.op not in ("is", "ne") and any(not symbol.is_integer for symbol in shared)
