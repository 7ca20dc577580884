"""Learning what the axioms and lemmas say of the things that a goal mentions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import definition
from symcheck.kernel.polynomials import Atom, Poly, Unsupported
from symcheck.kernel.proofs import Rejected, gap
from symcheck.search.prover import goals, identities
from symcheck.search.prover.context import Context
from symcheck.search.prover.facts import Fact, logic
from symcheck.search.prover.lemmas import Lemma, Trigger, head
from symcheck.search.prover.matching import Binding, Matcher, view
from symcheck.search.prover.ordering import SPECTRAL
from symcheck.search.prover.rewriting import nested
from symcheck.search.prover.spelling import atom_term, multiplied, rebuilt, term_of, word_term
from symcheck.terms.shapes import BINDERS, NOTHING, ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, var

FACTORED = ("eigval", "det", "rank", "sqrtm", "pinv")
MOST_MATCHES = 12
MOST_GUESSES = 24
MOST_DEPTH = 5


def conclude(ctx: Context, lemma: Lemma, binding: Binding, power: int) -> Fact | None:
    try:
        instance = lemma.instance(binding)
    except (ShapeError, Rejected, KeyError):
        return None
    if instance.statement.op != "implies":
        return instance
    premise = goals.prove(ctx, instance.statement.args[0], power)
    return premise and logic(instance.statement.args[1], instance, premise)


@lru_cache(maxsize=4096)
def subterms(term: Term) -> tuple[Term, ...]:
    """The values in a term that mention none of its bound variables, with those in the definitions of synonyms."""
    found = [term] if term.shape != NOTHING and term.size is None else []
    plain = view(term)
    for arg in plain.args if plain.op not in ("max", "min") else ():
        found += [part for part in subterms(arg) if plain.op not in BINDERS or part.free.isdisjoint(plain.data)]
    if plain.op in ("eigvals", "cov", "corr", "prod") and (inner := definition(plain)):
        found += subterms(inner)
    return tuple(dict.fromkeys(found))


def is_closed(atom: Atom | Poly) -> bool:
    return not any(symbol.name == "##" for symbol in atom.free)


def _atom_terms(poly: Poly) -> Iterator[Term]:
    yield from (atom_term(atom) * atom_term(atom) for scalars, _ in poly.terms for atom, exponent in scalars if exponent > 1 and is_closed(atom))
    for atom in dict.fromkeys(nested(poly.atoms())):
        if is_closed(atom) and atom.op not in ("shift", "ones", "family"):
            term = atom_term(atom)
            yield term.args[0] if term.op == "transpose" else term
        if atom.op in SPECTRAL and is_closed(atom.args[0]) and atom.op.startswith("eig"):
            yield (values := Term("eigvals", term_of(atom.args[0])))
            if not is_closed(atom):  # the eigenvalues all at once, as in a sum
                yield Term("diag", values)


def _factored_terms(ctx: Context, polys: list[Poly]) -> Iterator[Term]:
    """Functions of sums, with what the summands have in common taken out, so that patterns can see it."""
    atoms = [x for x in dict.fromkeys(nested(x for poly in polys for x in poly.atoms())) if x.op in FACTORED and is_closed(x)]
    split = {atom: functions.content_of(ctx.nf, atom.args[0]) for atom in atoms if len(atom.args[0].terms) > 1}
    for atom, (factor, shared, rest) in split.items():
        if any(other.args[0] != atom.args[0] and parts[2] == rest for other, parts in split.items()):
            yield rebuilt(atom, {0: term_of(products.scalar(shared, abs(factor))) * term_of(rest.times(1 if factor > 0 else -1))})
        words = [word for _, word in atom.args[0].terms]
        if min(map(len, words)) > 2 and len({(word[0], word[-1]) for word in words}) == 1:
            first, last = words[0][0], words[0][-1]
            middle = Poly((first.shape[1], last.shape[0]), {(s, word[1:-1]): c for (s, word), c in atom.args[0].terms.items()})
            if ONE not in middle.shape:
                yield rebuilt(atom, {0: atom_term(first) * term_of(middle) * atom_term(last)})


class Scene:
    """What patterns are matched against, and what open variables are guessed from."""

    def __init__(self, ctx: Context, goal: Term) -> None:
        self.ctx, self.goal = ctx, goal
        self.targets: dict[str, dict[Term, None]] = {}
        self.polys: list[Poly] = []
        self.aims: list[Term] = [goal]
        self.add(goal)
        self.near = [term for group in self.targets.values() for term in group]
        if goal.op != "or" and (found := gap(goal)):
            self.aims += self._isolated(ctx.rewriter.normal(ctx.nf(found[1])), goal)

    def add(self, statement: Term) -> None:
        nf, forms = self.ctx.nf, []
        try:
            forms = [nf(side) for side in _sides(statement)]
            forms = list(dict.fromkeys([*forms, *map(self.ctx.rewriter.normal, forms)]))
            # A function that drops out, such as a norm that is squared, is no reason to try a lemma.
            present = {atom for form in forms for atom in nested(form.atoms())}
            terms = [term for term in subterms(statement) if head(term) != "norm" or not present.isdisjoint(x for x in nf(term).atoms() if x.op == "norm")]
        except Unsupported:
            terms = []
        self.polys += forms
        for term in [*terms, *(term for form in forms for term in _atom_terms(form)), *_factored_terms(self.ctx, forms)]:
            self.targets.setdefault(head(term), {})[term] = None
            if head(term) == "mul" and term.shape == SCALAR:  # an inner product is its own trace
                self.targets.setdefault("tr", {})[term] = None

    def _isolated(self, poly: Poly, goal: Term) -> Iterator[Term]:
        """The goal, solved for each atom that stands alone in it."""
        for monomial, factor in poly.terms.items() if goal.op != "is" and len(poly.terms) < 40 else ():
            alone = Poly(poly.shape, {monomial: 1})
            atoms = list(alone.atoms())
            if len(atoms) == 1 and alone == Poly.of(atoms[0]) and atoms[0].op not in ("var", "trace"):
                sides = atom_term(atoms[0]), term_of(alone - poly.times(1 / Fraction(factor)))
                yield Term(view(goal).op, *sides[:: 1 if goal.op == "eq" or factor < 0 else -1])
        if goal.op == "eq":
            yield Term("eq", *goal.args[::-1])

    def candidates(self, pattern: Term, first_of_backward: bool) -> Iterable[Term]:
        if first_of_backward:
            return [aim for aim in self.aims if view(aim).op == view(pattern).op]
        if pattern.is_statement:
            return [fact for fact in self.ctx.subjects if view(fact).op == view(pattern).op and fact.data == pattern.data]
        return list(self.targets.get(head(pattern), ()))

    def guesses(self, symbol: Symbol) -> list[Term]:
        ctx = self.ctx
        if symbol.is_integer:
            picked = [integer(size) for poly in self.polys[:2] for atom in nested(poly.atoms()) if is_closed(atom) for size in places(atom)]
            return list(dict.fromkeys([*reversed(ctx.indices), *picked, *[var(symbol)] * (symbol in ctx.symbols)]))
        found = [*reversed(ctx.unknowns)]
        if symbol.shape[1] is ONE and symbol.shape != SCALAR:
            for atom in (atom for poly in self.polys[:2] for atom in nested(poly.atoms()) if atom.op == "trace" and is_closed(atom)):
                if atom.args[0].shape[0] is ONE:
                    found += [word_term(atom.args[-1:]), word_term(atom.args[:1]).T]
            spectra = {x.args[0]: x for poly in self.polys[:1] for x in nested(poly.atoms()) if x.op == "eigval" and is_closed(x)}
            found += [Term("eigvec", *atom_term(atom).args) for atom in spectra.values() if len(spectra) > 1]
        everything = [*self.near, *(term for group in self.targets.values() for term in group)]
        found += sorted(everything, key=lambda term: (term.op not in ("var", "def"), term not in self.near))
        fitting = [term for term in found if all((a is ONE) == (b is ONE) for a, b in zip(term.shape, symbol.shape, strict=True))]
        return list({value_key(ctx, term): term for term in reversed(fitting) if term.op not in ("identity", "zeros", "num", "eigvals", "diag")}.values())[::-1]


def places(atom: Atom) -> list[Size]:
    if atom.op in ("eigval", "entry", "member"):
        return [atom.args[1]]
    if atom.op == "diag":
        return [test.args[0] + Size.of(atom.args[1]) for test in atom.args[0].atoms() if test.op == "atleast"]
    if atom.op == "shift" and ONE in atom.shape:
        return [atom.args[0] + 1 if atom.shape[1] is ONE else ONE - atom.args[0]]
    return []


def _sides(statement: Term) -> Iterator[Term]:
    if statement.op in ("and", "surely", "not"):
        for part in statement.args:
            yield from _sides(part)
    elif statement.op != "or" and (found := gap(statement)):
        yield found[1]
    elif statement.op in ("ne", "is", "eq_up_to_sign"):
        yield from statement.args


def value_key(ctx: Context, term: Term) -> object:
    try:
        return term.size or ctx.nf(term)
    except Unsupported:
        return term


def _bindings(scene: Scene, lemma: Lemma, trigger: Trigger) -> Iterator[Binding]:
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
        fitting = (found for value in scene.guesses(symbol) if (found := matcher.bind(symbol, value, binding)) is not None)
        for found in islice(fitting, 8):
            yield from guessed(found)

    return matched(0, lemma.given)


def _try(scene: Scene, lemma: Lemma, power: int) -> list[Term]:
    ctx, learnt = scene.ctx, []
    for trigger in lemma.triggers:
        for binding in list(islice(_bindings(scene, lemma, trigger), 200)):
            matrices = [binding[symbol] for symbol in lemma.variables if symbol.shape != SCALAR]
            if lemma.effort and matrices and all(value.shape == SCALAR for value in matrices):
                continue  # scalars have lemmas of their own
            key = (lemma.general.statement, *(value_key(ctx, binding[symbol]) for symbol in lemma.variables))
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


def _inverse(ctx: Context, target: Term, power: int) -> list[Term]:
    """An inverse cancels where that can be shown; any pseudo-inverse meets Penrose's conditions."""
    a, inverse = view(target).args[0], view(target)
    if (key := ("inverse", value_key(ctx, a))) in ctx.done or not goals.is_worth_trying(ctx, key, power):
        return []
    goals.note_failure(ctx, key, power)
    square = a.shape[0] is a.shape[1]
    ctx.wake()
    if square and not any(ctx.rewriter.normal(ctx.nf(both - identity(a.shape[0]))).terms for both in (a * inverse, inverse * a)):
        ctx.done.add(key)
        _reverse_product(ctx, a)
        return []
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
    return []


def _reverse_product(ctx: Context, a: Term) -> None:
    """The square factors of an invertible product are invertible, and its inverse is theirs in reverse."""
    poly = ctx.nf(a)
    word = next(iter(poly.terms))[1] if len(poly.terms) == 1 else ()
    cuts = [0, *(i + 1 for i, letter in enumerate(word) if letter.shape[1] is a.shape[0])]
    parts = [word_term(word[start:end]) for start, end in zip(cuts, cuts[1:], strict=False)]
    if len(parts) < 2 or a.shape == SCALAR:
        return
    whole = multiplied(parts)
    for i, part in enumerate(parts):
        before, after = multiplied([identity(a.shape[0]), *parts[:i]]), multiplied([*parts[i + 1 :], identity(a.shape[0])])
        if fact := ctx.use("invertible_factor", A=before, B=part, C=after):
            ctx.learn(fact)
    ctx.wake()
    inverse = multiplied([Term("pinv", part) for part in reversed(parts)])
    if fact := ctx.use("inverse_unique", A=whole, B=inverse):
        ctx.learn(fact)


def use_cited(ctx: Context, goal: Term, power: int) -> None:
    """Learn what the author points to, which may be all that the goal needs."""
    search = ctx.search
    if goal in search.stuck and search.cited:
        scene, cited = Scene(ctx, goal), search.cited
        search.cited = []  # not again within their own hypotheses
        try:
            for lemma in cited:
                ctx.mentioned += _try(scene, lemma, power)
        finally:
            search.cited = cited


def explore(ctx: Context, goal: Term, power: int, signs: bool) -> None:
    """Learn the instances of lemmas that the goal and the hypotheses suggest. Inequalities only if `signs`."""
    depth = ctx.memo.get("depth", 0)
    if depth >= MOST_DEPTH:
        return
    ctx.memo["depth"] = depth + 1
    try:
        _explore(ctx, Scene(ctx, goal), power, signs, depth)
    finally:
        ctx.memo["depth"] = depth


def _explore(ctx: Context, scene: Scene, power: int, signs: bool, depth: int) -> None:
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
                if learnt and (scene.goal in ctx.known or (scene.goal.op == "eq" and identities.at_hand(ctx, scene.goal))):
                    return
        if not fresh:
            break


def _is_near(subject: Term, goal: Term) -> bool:
    shared = subject.free & goal.free
    return subject.op not in ("is", "ne") and any(not symbol.is_integer for symbol in shared)
