"""A lemma's proof: in its own names for the appendix, or in the author's where the claim is that very lemma."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from symcheck.explain.book.elementary import clause
from symcheck.explain.book.entries import Entry, inequalities, instances
from symcheck.explain.names import adopted, free_name, name_for, taken_names
from symcheck.explain.products import SUMS, length, product_of, reading, shown, tidy, unfolded
from symcheck.explain.proofs import Proof
from symcheck.explain.record import Evidence, Ground
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.explain.traversal import mapped, terms_of
from symcheck.explain.wording import Reason
from symcheck.kernel.normal_form import is_background
from symcheck.prover.core.matching import Binding, Matcher
from symcheck.terms.logic import ascending_sides, conjuncts
from symcheck.terms.shapes import NOTHING, ShapeError
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, replaced, substitute, var

_INVERSES = ("inv", "pinv")


def matches(setting: Setting) -> list[tuple[Entry, Binding]]:
    """The written lemmas that the goal only rewords, the closest first."""
    return [pair for pair in _instances(setting) if _is_natural(setting, *pair) and _applies(setting, *pair)]


def citation(setting: Setting) -> Reason | None:
    """A written lemma of which the goal is an instance. It counts among the goal's grounds from now on."""
    for entry, binding in _instances(setting) if not setting.page.lemma else ():
        if all(entry.functions) and _is_alike(setting, entry, binding) and _applies(setting, entry, binding):
            return _cited(setting, setting.goal, entry, binding)
    return None


def _cited(setting: Setting, statement: Term, entry: Entry, binding: Binding) -> Reason:
    values = tuple((symbol.name, value) for symbol, value in binding.items())
    setting.scope.cited.append(ground := Ground(statement, "lemma", entry.name, values, is_written=True))
    return setting.reason(ground)


def bounds_for(setting: Setting, term: Term, is_above: bool) -> Iterator[tuple[Term, Reason]]:
    """By the lemmas that have a name."""
    # The matcher would open the matrix whose eigenvalues are wanted, so a letter stands in for it.
    named = [
        x.args[0] for x in setting.page.written if x.op in ("eigval", "eigvec", "eigvecs") and x.args[0].op != "var"
    ]
    matrices = {var(Symbol("#matrix", one.shape, properties=("symmetric",))): one for one in named[:1]}
    stand_ins = {matrix: stand_in for stand_in, matrix in matrices.items()}
    for entry, part in inequalities() if not setting.page.lemma else ():
        side, other = ascending_sides(part)[:: 1 if is_above else -1]
        if side.op not in (term.op, "tr") or side.op == "var":
            continue
        matcher = Matcher(setting.scope.nf, frozenset(entry.claim.symbols))
        pairs = [(x, y) for x in other.walk() for y in setting.subterms if x.op == y.op == "pair_eigval"][:1]
        patterns, terms = [side, *(x for x, _ in pairs)], [replaced(term, stand_ins), *(y for _, y in pairs)]
        for found in matcher.each(patterns, terms, {}):
            binding = {symbol: replaced(value, matrices) for symbol, value in found.items()}
            if _applies(setting, entry, binding):
                yield substitute(other, binding), _cited(setting, substitute(part, binding), entry, binding)


def _instances(setting: Setting) -> list[tuple[Entry, Binding]]:
    found = [
        (entry, whole)
        for entry, binding in instances(setting.goal, setting.scope.nf)
        for whole in islice(_completed(setting, entry, binding), 1)
    ]
    return sorted(found, key=lambda pair: len(pair[1]) + sum(map(length, pair[1].values())))


def _completed(setting: Setting, entry: Entry, binding: Binding) -> Iterator[Binding]:
    """A variable that occurs only in the lemma's assumptions gets its value from the hypotheses."""
    variables = frozenset(entry.claim.symbols)
    asked = (part for whole in entry.claim.assumptions for part in conjuncts(whole))
    if not (fact := next((part for part in asked if (part.free & variables) - binding.keys()), None)):
        yield binding
        return
    for given in (one for one in setting.scope.stated if one.op == fact.op):
        for found in Matcher(setting.scope.nf, variables).match(fact, given, binding):
            yield from _completed(setting, entry, found) if len(found) > len(binding) else ()


def _is_alike(setting: Setting, entry: Entry, binding: Binding) -> bool:
    """The matcher also takes a function for its value, which a reader would not."""

    def calls(term: Term) -> int:
        return sum(node.op in ("pinv", "det", "rank", "sqrtm", "kron", "vec") for node in shown(unfolded(term)))

    with suppress(ShapeError):
        parts = conjuncts(substitute(entry.claim.statement, binding))
        return any(calls(part) <= calls(setting.goal) for part in parts)
    return False


def _is_natural(setting: Setting, entry: Entry, binding: Binding) -> bool:
    if all(length(value) == 1 or value.size is not None for value in binding.values()):
        return _is_alike(setting, entry, binding)
    return all(entry.functions) and any(x.kind == "lemma" and clause(x.source) is None for x in setting.grounds)


def _applies(setting: Setting, entry: Entry, binding: Binding) -> bool:
    """A lemma as general as `A = B` fits anything, so its assumptions must be the claim's own."""
    if (asked := entry.premises(binding)) is None:
        return False
    scope = setting.scope
    given = {key for fact in scope.stated for key in (setting.value(fact), reading(fact))}
    own = {part for fact in entry.claim.assumptions for part in conjuncts(substitute(fact, binding))}
    own = {fact for fact in own if fact.op != "forall"}  # these have many wordings
    is_stated = all(is_background(x) or given & {setting.value(x), reading(x)} or scope.is_given(x) for x in own)
    if not is_stated or setting.value(setting.goal) in map(setting.value, asked):
        return False
    return all(scope.is_known(fact) or _is_prior(setting, scope.check(fact)) for fact in asked)


def _is_prior(setting: Setting, evidence: Evidence | None) -> bool:
    """Whether a lemma's premise is proved without the goal, which the prover may well find on its way."""
    steps = [one.statement for one in evidence.walk(into_lemmas=True)] if evidence else []
    alike = setting.value if setting.goal.op != "eq" else reading
    return bool(steps) and alike(setting.goal) not in map(alike, steps)


def premises(entry: Entry, binding: Binding, setting: Setting) -> list[Term] | None:
    """What the lemma asks of these values, if all of it holds here."""
    asked, scope = entry.premises(binding), setting.scope
    holds = asked is not None and all(scope.is_known(fact) or scope.check(fact, effort=2) for fact in asked)
    return asked if holds else None


def in_our_names(setting: Setting, proof: Proof, binding: Binding) -> Proof:
    """An instance of a checked proof. It is tidied only where the normal form stays the same."""
    page = setting.page
    values = {symbol: plain(setting, value) for symbol, value in binding.items()}
    for symbol, value in values.items():
        if is_subspace(value) and "subspace" not in symbol.properties:
            values[symbol] = Term("proj", value)
        elif value.shape != SCALAR and length(value) > 3:
            values[symbol] = name_for(page, value, symbol.name)
    sizes = {symbol: value.size for symbol, value in values.items() if value.size is not None}
    local = {symbol for term in terms_of(proof) for symbol in term.free} - values.keys()
    taken = taken_names(page) | {symbol.name for symbol in setting.scope.symbols & setting.goal.free}
    for symbol in sorted(local, key=lambda symbol: (len(symbol.needs), symbol.order)):
        others = {node.name for term in terms_of(proof) for node in term.walk() if node.op in ("var", "def")}
        name = symbol.name if symbol.name not in taken else free_name("", var(symbol), taken | others)
        resized = symbol.resized(sizes)
        taken.add(name)
        values[symbol] = var(Symbol(name, resized.shape, symbol.kind, symbol.properties, resized.bounds))
        if (size := values[symbol].size) is not None:
            sizes[symbol] = size

    def moved(term: Term) -> Term:
        return _tidied(setting, substitute(term, values), term)

    return adopted(setting, mapped(proof, moved), values.values())


def _tidied(setting: Setting, term: Term, original: Term) -> Term:
    """Only where putting in the values has left something to cancel."""
    if term.shape == NOTHING:
        sides = list(map(partial(_tidied, setting), term.args, original.args))
        is_the_point = original.op == "eq" and (original.args[0].op == "var" or length(term) == length(original))
        return term if is_the_point and sides[0] is sides[1] else term.with_args(sides)
    nodes = list(term.walk())
    new = {x: integer(x.size) for x in nodes if x.size is not None and length(integer(x.size)) < length(x)}
    new |= {x: x.args[0] for x in nodes if x.op in ("tr", "det") and x.args[0].shape == SCALAR}
    new |= {x: x.args[0].args[0] for x in nodes if x.op in _INVERSES and x.args[0].op in _INVERSES}
    new |= {
        x: tidy(x) for x in nodes if x.op == "add" and product_of(x.args[1]).coefficient < 0 and x.args[1].op != "neg"
    }
    letters = {setting.value(x): x for x in setting.subterms if x.op == "var"}
    sums = (x for x in nodes if x.op in SUMS and x.size is None and x.free <= setting.scope.symbols)
    new |= {
        x: letters[setting.value(x)] for x in sums if setting.value(x) in letters and length(term) > length(original)
    }
    names = (x for x in nodes if x.op == "def" and x.args[0].op in SUMS and x.free <= setting.scope.symbols)
    new |= {x: letters[setting.value(x)] for x in names if setting.value(x) in letters and x not in setting.subterms}
    result = replaced(replaced(term, new), new)
    is_renamed = length(result) == length(original) and result.ops - {"def", "var"} == original.ops - {"def", "var"}
    result = result if is_renamed else tidy(result)
    return result if result is term or setting.value(result) == setting.value(term) else term
