"""Finding the entry that stands for a lemma: a written one, or else the library's own claim."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path

from symcheck.elaboration.statements import read_claims
from symcheck.explain.book.elementary import AXIOM_STATEMENTS, AXIOM_TITLES, RESTATED, SPECTRAL, clause
from symcheck.explain.proofs import Cite
from symcheck.explain.record import Ground
from symcheck.explain.wording import Reason, since
from symcheck.kernel.axioms import axiom_claims
from symcheck.kernel.conditions import goal
from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.normal_form import NormalForm
from symcheck.prover.core.matching import Binding, Matcher
from symcheck.prover.library.loading import FOLDER
from symcheck.terms.claims import Claim, Unreadable
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import ORDERS, ShapeError
from symcheck.terms.term import Term, conjunction, substitute, var

_SPELLINGS = {
    "singval": {"norm2", "singval"},
    "inv": {"inv", "pow"},
    "norm": {"norm", "norm2", "norm1", "norm_inf", "nuclear"},
}
_SPELLINGS |= {
    "max": {"max", "max_of", "larger"},
    "min": {"min", "min_of", "smaller"},
    "sum": {"sum", "entry_sum"},
    "span": {"spanned", "range"},
}
_SPELLINGS |= {"range": {"range", "spanned"}, "prod": {"prod", "entry_product"}, "zeros": {"zeros"}}
_SPELLINGS |= {name: {name, f"pair_{name}"} for name in ("eigval", "eigvec", "eigvecs")}
_IMPLIED = {
    "orthogonal": ("orthonormal", "invertible"),
    "pd": ("psd", "symmetric", "invertible"),
    "psd": ("symmetric",),
}
_BOUNDS = (
    *("rayleigh_upper", "rayleigh_lower", "ky_fan_upper", "ky_fan_lower", "best_rotation", "best_prediction"),
    *("image_bound", "max_norm_image", "schwarz_norms", "pair_rayleigh", "pair_rayleigh_lower"),
)


def read(text: str, name: str) -> list[Claim]:
    items = [item for section in read_claims(text, name).sections for item in section.items]
    if fault := next((item for item in items if isinstance(item, Unreadable)), None):
        raise ValueError(f"{name}: {fault.message}: {text.splitlines()[fault.place.line - 1]}")
    return [item for item in items if isinstance(item, Claim)]


def _with_premise_assumed(claim: Claim) -> Claim:
    if claim.statement.op != "implies":
        return claim
    premise, statement = claim.statement.args
    links = tuple(link._replace(statement=link.statement.args[1]) for link in claim.links)
    return claim._replace(statement=statement, links=links, assumptions=(*claim.assumptions, premise))


def _needed(claim: Claim) -> Claim:
    used = claim.statement.free.union(*(assumption.free for assumption in claim.assumptions))
    return claim._replace(symbols=tuple(symbol for symbol in claim.symbols if symbol in used))


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    title: str
    heading: str  # in the language of claims, down to the statement
    script: str = ""  # the written proof
    stands_for: str = ""  # the library's lemmas, each with our terms for its variables where the names differ
    is_axiom: bool = False

    @cached_property
    def claim(self) -> Claim:
        if self.heading:
            return _needed(_with_premise_assumed(read(self.heading, self.name)[-1]._replace(name=self.name)))
        parts = [claim for title, claim in axiom_claims() if title == self.name]
        return _needed(parts[-1]._replace(name=self.name, statement=conjunction(part.statement for part in parts)))

    @property
    def cite(self) -> Cite:
        return Cite(self.name, self.title)

    @cached_property
    def functions(self) -> list[set[str]]:
        """Those that each part of its statement calls. They are read off the text, so that few entries are parsed."""
        parts = self.heading.rpartition("\nclaim ")[2].partition(" for some ")[0].split(" and ")
        return [set(re.findall(r"(?<!\.\.)\b([a-z]{2,})\(", part)) for part in parts]  # not the ends of ranges

    def premises(self, binding: Binding) -> list[Term] | None:
        """What it asks of these values. None if they do not fit it."""
        claim = self.claim
        if binding.keys() >= set(claim.symbols):
            with suppress(ShapeError):
                asked = goal(claim.symbols, claim.assumptions, claim.statement).hypotheses
                return [part for fact in asked for part in conjuncts(substitute(fact, binding))]
        return None

    @cached_property
    def sources(self) -> list[str]:
        return re.findall(r"(?:^|,) *(\w+)", re.sub(r"\(.*?\)(?=, \w+[(,]|, \w+$|$)", "", self.stands_for))

    @cached_property
    def _patterns(self) -> list[tuple[str, dict[str | None, Term]]]:
        text = f"{self.heading}\nclaim 1 = 1 by {self.stands_for}"
        citations = read(text, self.name)[-1].links[-1].citations if "(" in self.stands_for else ()
        return [(one.name, dict(one.arguments)) for one in citations] or [(name, {}) for name in self.sources]

    def bindings(self, ground: Ground, nf: NormalForm) -> Iterator[Binding]:
        """The values of our variables in this use of a library lemma."""
        own = {symbol.name: var(symbol) for symbol in self.claim.symbols if not symbol.is_family}
        matcher = Matcher(nf, frozenset(self.claim.symbols))
        for source, renamed in self._patterns:
            if source == ground.source:
                # Sizes follow from the shapes.
                patterns = {name: term for name, term in own.items() if term.symbol.kind != "dimension"} | renamed
                pairs = [(patterns[name], value) for name, value in ground.values if name in patterns]
                pairs.sort(key=lambda pair: pair[0].size is not None)
                for found in matcher.each([one for one, _ in pairs], [value for _, value in pairs], {}):
                    yield {own[name].symbol: value for name, value in ground.values if name in own} | found


@cache
def written() -> dict[str, Entry]:
    """In the order of the files, in which each proof cites only those before it."""
    entries = {}
    for path in sorted(Path(__file__).parent.glob("*.proofs")):
        for block in re.split(r"^lemma ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            found = re.fullmatch(r'(\w+)(?: "(.*?)")?\n(?:for (.*?)\n)?(.*?^claim .*?)\n(.*)', block, re.S | re.M)
            assert found, block
            name, title, stands_for, heading, script = found.groups()
            entries[name] = Entry(name, title or "", heading, script, stands_for or name)
    return entries


@cache
def _standing_for() -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in written().values():
        for source in entry.sources:
            found.setdefault(source, []).append(entry)
    return found


def _own_name(source: str) -> str:
    """Of a library lemma in its own words, which must not be taken for the written one that stands for it."""
    return f"{source}_in_general" if is_written(source) or source in written() else source


@cache
def _unwritten() -> dict[str, Entry]:
    entries = {}
    for path in sorted(FOLDER.glob("*.claims")):
        context = ""
        for statement in re.split(r"\n(?=\S)", path.read_text(encoding="utf-8")):
            if found := re.match(r"claim (\w+)", statement):
                name = _own_name(found[1])
                entries[name] = Entry(name, "", context + statement, stands_for=found[1])
            else:
                context = "" if statement.startswith("section") else f"{context}{statement}\n"
    return entries


@cache
def _axioms() -> dict[str, Entry]:
    """By title, and by the names of their parts."""
    entries: dict[str, Entry] = {}
    for title, claim in axiom_claims():
        said = AXIOM_TITLES.get(title, f"the {title.removeprefix('the ')}")
        entries[claim.name] = entries.setdefault(
            title, Entry(title, said, AXIOM_STATEMENTS.get(title, ""), is_axiom=True)
        )
    return entries


def is_written(source: str) -> bool:
    return source in _standing_for()


def entry_named(name: str) -> Entry | None:
    name = RESTATED.get(name, name)
    if found := written().get(name) or _axioms().get(name):
        return found
    return _standing_for()[name][0] if name in _standing_for() else _unwritten().get(name)


@cache
def inequalities() -> list[tuple[Entry, Term]]:
    """Those that a bound is first sought among."""
    entries = (written()[name] for name in _BOUNDS)
    return [(entry, next(conjuncts(entry.claim.statement))) for entry in entries]


@lru_cache(maxsize=256)
def _within(ops: frozenset[str]) -> list[Entry]:
    """The written entries with a part that calls no other functions."""

    def is_within(part: set[str]) -> bool:
        return all(_SPELLINGS.get(name, {name}) & ops for name in part)

    return [entry for entry in written().values() if any(map(is_within, entry.functions))]


def instances(statement: Term, nf: NormalForm) -> Iterator[tuple[Entry, Binding]]:
    """The written entries whose statements match this one."""
    forms = [statement, Term("eq", *statement.args[::-1])] if statement.op == "eq" else [statement]
    for entry in _within(frozenset(statement.ops)):
        for part, form in product(conjuncts(entry.claim.statement), forms):
            if part.op == form.op == "some" and not _promises_as_much(part, form):
                continue
            if part.op == form.op or {part.op, form.op} in ({"le", "ge"}, {"lt", "gt"}):
                matcher = Matcher(nf, frozenset(entry.claim.symbols))
                yield from ((entry, binding) for binding in matcher.match(part, form, {}))


def _promises_as_much(lemma: Term, goal: Term) -> bool:
    """Of two statements of existence. The matcher does not look at the kinds of their variables."""
    return len(lemma.bound) == len(goal.bound) and all(
        set(wanted.properties) <= {*given.properties, *(x for name in given.properties for x in _IMPLIED.get(name, ()))}
        for given, wanted in zip(lemma.bound, goal.bound, strict=True)
    )


def entry_for(ground: Ground, nf: NormalForm, holds: Callable[[Term], bool]) -> tuple[Entry, Binding]:
    """The first written entry that fits the values and whose premises hold, and else the library's own statement."""
    if ground.is_written:
        entry, values = written()[ground.source], dict(ground.values)
        return entry, {symbol: values[symbol.name] for symbol in entry.claim.symbols}
    if axiom := _axioms().get(RESTATED.get(ground.source, ground.source if ground.kind == "axiom" else "")):
        return axiom, {}
    for entry in _standing_for().get(ground.source, ()):
        for binding in entry.bindings(ground, nf):
            asked = entry.premises(binding)  # none for a family, whose members cannot be put in
            if all(fact in ground.premises or _is_plain(fact, nf) or holds(fact) for fact in asked or ()):
                return entry, binding
    # The prover may have come to a familiar fact by way of a more general lemma.
    for entry, binding in instances(ground.statement, nf) if ground.source not in _standing_for() else ():
        asked = entry.premises(binding) if all(entry.functions) else None
        if asked and all(fact in ground.premises or _is_plain(fact, nf) for fact in asked):
            return entry, binding
    entry = _unwritten()[_own_name(ground.source)]
    return entry, next(entry.bindings(ground, nf), {})


def _is_plain(fact: Term, nf: NormalForm) -> bool:
    compared = integer_gap(fact)
    return compared is not None and compared[0] == "ge" and nf.integers.nonnegative(compared[1])


def plain_reason(ground: Ground) -> Reason | None:
    """Empty if it goes without saying. None if a lemma has to be cited."""
    if ground.kind == "given":
        return since(ground.statement)
    if ground.kind == "earlier":
        return "by ", Cite(ground.source, "", is_earlier_claim=True)
    if (
        ground.source == SPECTRAL
        and not ground.statement.ops.isdisjoint(ORDERS)
        and "eigvecs" not in ground.statement.ops
    ):
        return "the eigenvalues are in decreasing order"
    return None if ground.is_written else clause(ground.source)
