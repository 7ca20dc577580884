"""Finding a certificate for one link of a claim."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from symcheck.errors import InputError
from symcheck.kernel.certificates import Certificate, Theorem, verify
from symcheck.kernel.conditions import Goal, goal, prepared, type_facts
from symcheck.kernel.definitions import FALSE
from symcheck.kernel.normal_form import MOST_SPELLED_OUT, conjuncts
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import Rejected, gap
from symcheck.search.library.loading import library
from symcheck.search.prover import exploring, goals
from symcheck.search.prover.context import Context, OutOfTime, Search
from symcheck.search.prover.equations import sides
from symcheck.search.prover.facts import Fact, assumed, by, certificate
from symcheck.search.prover.identities import cleared
from symcheck.search.prover.lemmas import Lemma, Library
from symcheck.search.prover.matching import Binding, Matcher, view
from symcheck.search.prover.samples import first_samples
from symcheck.search.prover.signs import learn_evident_signs
from symcheck.terms.claims import Citation, Claim, Link
from symcheck.terms.shapes import NOTHING
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, var

MOST_POWER = 4
# The power of each attempt, and whether it recalls the earlier claims: they can as well mislead as help.
ROUNDS = ((0, False), (0, True), (1, False), (1, True), (2, False), (3, True), (4, False))
MOST_EARLIER_CLAIMS = 8
METHODS = ("point", "cases", "induction", "effort", "backward")


@dataclass(frozen=True)
class Stuck:
    goals: tuple[Term, ...]
    tried: tuple[str, ...]


def find_proof(
    claim: Claim, link: Link, lemmas: Mapping[str, Sequence[Theorem]], seconds: float, effort: int | None = None
) -> Certificate | Stuck:
    """`lemmas` are the earlier claims of the scope. `effort` bounds the power of the search, which starts at 0."""
    earlier = {
        name: [_as_lemma(f"{name}.here{i}", theorem) for i, theorem in enumerate(theorems)]
        for name, theorems in lemmas.items()
        if name in {citation.name for citation in link.citations} or name in list(lemmas)[-MOST_EARLIER_CLAIMS:]
    }
    return search_proof(claim, link, earlier, library(), seconds, effort)


def _as_lemma(name: str, theorem: Theorem) -> Lemma:
    return Lemma(name, by("lemma", verify(theorem.certificate).statement, data=(name, theorem.certificate)))


def find_contradiction(claim: Claim, seconds: float) -> bool:
    """Whether the kernel accepts a proof that no values meet the declarations and assumptions."""
    found = find_proof(claim, Link(FALSE, claim.place), {}, seconds, effort=2)
    return isinstance(found, Certificate)


def search_proof(
    claim: Claim, link: Link, earlier: Mapping[str, list[Lemma]], known: Library, seconds: float, effort: int | None = None
) -> Certificate | Stuck:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 6000))
    deadline = time.perf_counter() + seconds
    for citation in link.citations:
        if citation.name not in (*METHODS, *earlier, *known.by_name):
            place = link.place
            raise InputError(f"there is no proved claim or lemma named {citation.name}", place.file, place.line, place.column)
    tried: dict[str, None] = {}
    left: tuple[Term, ...] = ()
    try:
        wanted = goal(claim.symbols, claim.assumptions, link.statement)
        searches = [Search(known, deadline, entrywise, tried=tried) for entrywise in _modes(wanted)]
        cited = {name: earlier[name] for citation in link.citations if (name := citation.name) in earlier}
        rounds = [(*one, search) for one in ROUNDS for search in searches if one[0] <= (effort or MOST_POWER)]
        samples = None
        for power, recall, search in sorted(rounds, key=lambda one: one[0] and one[0] + 1.5 * searches.index(one[2])):
            if recall and len(cited) == len(earlier) and (power, False) in ROUNDS:
                continue
            if power and samples is None and link.statement is not FALSE:
                samples = first_samples(claim, link.statement, deadline - time.perf_counter())
            search.samples = samples or [] if power else []
            ctx = _context(search, claim, link, wanted, earlier if recall else cited, power)
            if fact := _attempt(ctx, wanted.conclusion, power):
                try:
                    verify(found := certificate(fact))
                    return found
                except Rejected as error:
                    tried[f"a proof that the kernel rejected ({error})"] = None
            elif power == 1 and search is searches[0]:
                left = tuple(_remainders(ctx, wanted.conclusion))
    except OutOfTime:
        tried["more, until the time was up"] = None
    except (Unsupported, RecursionError) as error:
        tried[f"algebra, but {error}"] = None
    return Stuck(left, tuple(tried))


def _attempt(ctx: Context, conclusion: Term, power: int) -> Fact | None:
    ctx.search.stuck = dict.fromkeys([*conjuncts(conclusion), conclusion])
    if power and not conclusion.ops.isdisjoint(("eigval", "eigvals", "sqrtm")):
        learn_evident_signs(ctx, conclusion, scalars=False)
    exploring.use_cited(ctx, next(conjuncts(conclusion), conclusion), power)
    for k in ctx.search.inductions:
        if fact := goals.by_induction(ctx, next(conjuncts(conclusion)), k, power):
            ctx.learn(fact)
    return goals.prove(ctx, conclusion, power)


def _remainders(ctx: Context, conclusion: Term) -> Iterator[Term]:
    """The parts that are not proved, an equation or inequality in its reduced form."""
    for part in conjuncts(conclusion):
        if part in ctx.memo or part in ctx.known or goals.prove(ctx, part, 0):
            continue
        found = gap(part)
        if found and part.op != "is" and part is not FALSE and part.ops.isdisjoint(("max", "min")):
            left = cleared(ctx, ctx.nf(found[1])).numerator if part.op == "eq" else ctx.rewriter.normal(ctx.nf(found[1]))
            part = Term(("eq", "ge", "gt")[found[0]], *sides(left)) if len(left.terms) <= 8 else part
        yield part


def _modes(wanted: Goal) -> list[bool]:
    """Whether to spell out matrices of small fixed size: first if the claim does so itself."""
    nodes = [node for statement in (wanted.conclusion, *wanted.hypotheses) for node in statement.walk() if node.shape != NOTHING]
    if not any(1 < (size.constant or 0) <= MOST_SPELLED_OUT for node in nodes for size in node.shape):
        return [False]
    explicit = any(node.op in ("block", "det", "adj") or (node.op == "part" and node.shape == SCALAR) for node in nodes)
    return [explicit, not explicit]


def _relevant(claim: Claim, link: Link, wanted: Goal) -> list[Term]:
    """The hypotheses, less the types of unused symbols, so that the theorem is as general as it reads."""
    mentioned = [link.statement, *claim.assumptions, *(value for citation in link.citations for _, value in citation.arguments)]
    used = frozenset().union(*(term.free for term in mentioned))
    unused = [symbol for symbol in claim.symbols if symbol not in used and not ("orthonormal" in symbol.properties and symbol.needs <= used)]
    return [fact for fact in wanted.hypotheses if fact.free.isdisjoint(unused)]


def _context(search: Search, claim: Claim, link: Link, wanted: Goal, earlier: Mapping[str, list[Lemma]], power: int) -> Context:
    hypotheses = _relevant(claim, link, wanted)
    facts = list(map(assumed, hypotheses))
    search.cited, search.generals, search.points, search.splits, search.inductions = [], [], [], [], []
    ctx = Context(search, facts)
    if power and (more := list(_background(ctx, hypotheses))):
        ctx = Context(search, facts + more)
    ctx.indices += [var(s) for s in claim.symbols if s.kind == "index" and all(fact in ctx.known for fact in type_facts(s))]
    for citation in link.citations:
        values = [prepared(value) for _, value in citation.arguments]
        if citation.name in earlier:
            search.cited += [_in_scope(ctx, lemma, citation, claim.symbols) for lemma in earlier[citation.name]]
        elif citation.name in METHODS:
            search.points += values * (citation.name == "point")
            search.splits += [value for value in values if value.is_statement] * (citation.name == "cases")
            search.inductions += [value.data for value in values if value.op == "var"] * (citation.name == "induction")
        else:
            search.cited += [one for entry in search.library.by_name[citation.name] for one in _cited(ctx, entry.lemma, citation)]
    search.generals = [lemma for lemma in search.cited if any(_is_open_integer(lemma, s) for s in lemma.variables)]
    ctx.generals += search.generals
    for name, lemmas in earlier.items():
        for lemma in lemmas:
            if lemma.conclusion.op == "in":
                search.points += lemma.conclusion.args[1:]
            if name not in (citation.name for citation in link.citations):
                search.cited.append(_in_scope(ctx, lemma, Citation(name), claim.symbols))
    return ctx


def _is_open_integer(lemma: Lemma, symbol: Symbol) -> bool:
    sizes = any(symbol in other.needs for other in lemma.variables)
    return symbol.is_integer and symbol not in lemma.given and not sizes


def _background(ctx: Context, hypotheses: list[Term]) -> Iterator[Fact]:
    """Consequences of the hypotheses that the normal form can build in."""
    nf = ctx.nf
    for hypothesis in hypotheses:
        if hypothesis.op == "is" and hypothesis.data == "orthonormal":
            yield from filter(None, [ctx.use("orthonormal_fit", W=hypothesis.args[0])])
    for symbol in sorted(ctx.symbols):
        if symbol.kind != "real" or symbol.is_family or symbol.shape[0] is not symbol.shape[1]:
            continue
        poly = nf(var(symbol))
        if symbol.shape == SCALAR:
            bounded = any(symbol in piece.poly.free and len(piece.poly.terms) <= 2 for piece in ctx.signs)
            wanted = ["positive"] * (bounded and not nf.is_positive(next(poly.atoms())))
        else:
            rewritten = any(len(rule.word) == 1 and symbol in rule.word[0].free for rule in ctx.rewriter.rules)
            wanted = ["symmetric", "skew"] * (rewritten and symbol not in nf.symmetric | nf.skew)
        yield from filter(None, (goals.prove(ctx, Term("is", var(symbol), data=name), 0) for name in wanted))


def _given(ctx: Context, lemma: Lemma, citation: Citation) -> Binding:
    matcher, binding = Matcher(ctx.nf, frozenset(lemma.variables)), {}  # type: tuple[Matcher, Binding]
    for name, value in citation.arguments:
        for symbol in lemma.variables:
            if symbol.name == name:
                binding = matcher.bind(symbol, prepared(value), binding) or binding
    return binding


def _in_scope(ctx: Context, lemma: Lemma, citation: Citation, symbols: Sequence[Symbol]) -> Lemma:
    """An earlier claim speaks of the same values, unless the citation gives others; its indices may be any."""
    binding = _given(ctx, lemma, citation)
    sized = {need for symbol in lemma.variables for need in symbol.needs}
    for symbol in lemma.variables:
        if symbol in symbols and symbol not in binding and (not symbol.is_integer or symbol in sized):
            binding[symbol] = Term("member", number(1), data=symbol) if symbol.is_family else var(symbol)
    return replace(lemma, triggers=((),), effort=0, backward=False, given=binding)


def _cited(ctx: Context, lemma: Lemma, citation: Citation) -> Iterator[Lemma]:
    """A cited lemma is tried against the goal, by its own triggers, and wherever a function in it occurs."""
    given, conclusion = _given(ctx, lemma, citation), lemma.conclusion
    cited = replace(lemma, effort=0, given=given, backward=False)
    if all(symbol in given for symbol in lemma.variables if not symbol.is_integer):
        yield replace(cited, triggers=((),))
        return
    plain = ("add", "sub", "mul", "neg", "var", "num", "transpose", "identity", "zeros")
    functions = [(node,) for node in conclusion.walk() if node.shape != NOTHING and view(node).op not in plain and node.free <= conclusion.free]
    yield replace(cited, triggers=((conclusion,),), backward=True)
    yield replace(cited, triggers=lemma.triggers or tuple(functions[:3]) or ((),), backward=lemma.backward)
