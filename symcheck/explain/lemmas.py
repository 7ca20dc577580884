"""A lemma's proof: in its own names for the appendix, or in the author's where the claim is that very lemma."""

from functools import partial

from symcheck.explain.book.elementary import clause
from symcheck.explain.book.entries import Entry, instances
from symcheck.explain.names import adopted, free_name, mapped, name_for, plain, taken_names, terms_of
from symcheck.explain.products import SUMS, length, product_of, replaced, tidy
from symcheck.explain.proofs import Chain, Proof
from symcheck.explain.setting import Setting
from symcheck.kernel.normal_form import is_background
from symcheck.prover.core.matching import Binding
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NOTHING
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, substitute, var

_INVERSES = ("inv", "pinv")


def matches(setting: Setting) -> list[tuple[Entry, Binding]]:
    """The written lemmas that the goal is an instance of, the closest first."""
    found = [pair for pair in instances(setting.goal, setting.scope.nf) if _is_natural(setting, *pair)]
    return sorted(found, key=lambda pair: len(pair[1]) + sum(map(length, pair[1].values())))


def _is_natural(setting: Setting, entry: Entry, binding: Binding) -> bool:
    """A lemma as general as `A = B` fits anything, so its assumptions must be the claim's own."""
    is_renaming = all(length(value) == 1 or value.size is not None for value in binding.values())
    cites = any(one.kind == "lemma" and clause(one.source) is None for one in setting.grounds)
    if not (is_renaming or (cites and all(entry.functions))) or (asked := entry.premises(binding)) is None:
        return False
    given = set(map(setting.value, setting.scope.hypotheses))
    own = {part for fact in entry.claim.assumptions for part in conjuncts(substitute(fact, binding))}
    is_stated = all(is_background(fact) or setting.value(fact) in given for fact in own)
    if not is_stated or setting.value(setting.goal) in map(setting.value, asked):
        return False
    return all(fact in setting.scope.hypotheses or setting.scope.check(fact) for fact in asked)


def premises(entry: Entry, binding: Binding, setting: Setting) -> list[Term] | None:
    """What the lemma asks of these values, if all of it holds here."""
    asked, scope = entry.premises(binding), setting.scope
    holds = asked is not None and all(fact in scope.hypotheses or scope.check(fact, effort=2) for fact in asked)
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
    for symbol in sorted(local):
        others = {node.name for term in terms_of(proof) for node in term.walk() if node.op in ("var", "def")}
        name = symbol.name if symbol.name not in taken else free_name("", var(symbol), taken | others)
        resized = symbol.resized(sizes)
        taken.add(name)
        values[symbol] = var(Symbol(name, resized.shape, symbol.kind, symbol.properties, resized.bounds))

    def moved(term: Term) -> Term:
        return _tidied(setting, substitute(term, values), term)

    return _without_idle_steps(adopted(page, mapped(proof, moved), values.values()))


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
    new |= {x: x.args[0].args[0] for x in nodes if x.op == "transpose" and x.args[0].op == "transpose"}
    new |= {
        x: tidy(x) for x in nodes if x.op == "add" and product_of(x.args[1]).coefficient < 0 and x.args[1].op != "neg"
    }
    letters = {setting.value(x): x for x in setting.subterms if x.op == "var"}
    sums = (x for x in nodes if x.op in SUMS and x.size is None and x.free <= setting.scope.symbols)
    new |= {
        x: letters[setting.value(x)] for x in sums if setting.value(x) in letters and length(term) > length(original)
    }
    result = replaced(replaced(term, new), new)
    is_renamed = length(result) == length(original) and result.ops - {"def", "var"} == original.ops - {"def", "var"}
    result = result if is_renamed else tidy(result)
    return result if result is term or setting.value(result) == setting.value(term) else term


def _without_idle_steps(proof: Proof) -> Proof:
    def kept(chain: Chain) -> Chain:
        return Chain(tuple(step for step in chain.steps if len(set(step.statement.args)) > 1) or chain.steps)

    return tuple(kept(part) if isinstance(part, Chain) else part for part in proof)
