"""The first context of a search: the hypotheses, the earlier claims, and what the author cites."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from symcheck.kernel.conditions import Goal, prepared, type_facts
from symcheck.prover.core import inequalities
from symcheck.prover.core.attempt import Search
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, assumed, by
from symcheck.prover.core.lemmas import Lemma
from symcheck.prover.core.matching import Binding, Matcher, view
from symcheck.terms.claims import Citation, Claim, Link
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NEGATIONS, NOTHING
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, mention, var

METHODS = ("point", "cases", "induction", "definition", "entries", "effort", "backward")
_TELLING = {  # the lemmas that give a property from each function of a matrix
    "eigval": ("nonnegative_spectrum", "definite_by_spectrum"),
    "det": ("nonzero_det",),
    "rank": ("full_rank_invertible",),
    "mul": ("orthonormal_square",),
}


def _relevant(claim: Claim, link: Link, wanted: Goal) -> list[Term]:
    """The hypotheses, less the types of unused symbols, so that the theorem is as general as it reads."""
    mentioned = [
        link.statement,
        *claim.assumptions,
        *(value for citation in link.citations for _, value in citation.arguments),
    ]
    used = frozenset().union(*(term.free for term in mentioned))
    unused = [
        symbol
        for symbol in claim.symbols
        if symbol not in used and not ("orthonormal" in symbol.properties and symbol.needs <= used)
    ]
    return [fact for fact in wanted.hypotheses if fact.free.isdisjoint(unused)]


def first_context(
    search: Search, claim: Claim, link: Link, wanted: Goal, earlier: Mapping[str, list[Lemma]], effort: int
) -> Context:
    hypotheses = _relevant(claim, link, wanted)
    facts = list(map(assumed, hypotheses))
    search.cited, search.generals, search.points, search.splits, search.inductions = [], [], [], [], []
    search.values, search.named = [], {citation.name for citation in link.citations}
    spoken = wanted.conclusion.free.union(*(fact.free for fact in hypotheses))
    plain = [symbol for symbol in claim.symbols if symbol.kind == "real" and symbol.is_single]
    named = {x.name for statement in _statements(search, link, wanted, earlier) for x in _bound(statement)}
    search.spare = [symbol for symbol in plain if symbol not in spoken and symbol.name in named]
    ctx = Context(search, facts)
    for consequences in (_background, _spelled_out_properties) if effort else ():
        if more := list(consequences(ctx, hypotheses)):
            facts += more
            ctx = Context(search, facts)
    ctx.indices += [
        var(s) for s in claim.symbols if s.kind == "index" and all(fact in ctx.known for fact in type_facts(s))
    ]
    for citation in link.citations:
        values = [prepared(value) for _, value in citation.arguments]
        if citation.name in earlier:
            search.cited += [_in_scope(ctx, lemma, citation, claim.symbols) for lemma in earlier[citation.name]]
        elif citation.name in METHODS:
            if citation.name == "point":
                search.points += values
                search.values += values
            elif citation.name == "definition":
                for fact in _definitions(link.statement):
                    ctx.learn(fact)
            elif citation.name == "entries":
                search.by_entries = True
            elif citation.name == "cases":
                search.splits += [value for value in values if value.is_statement]
            elif citation.name == "induction":
                search.inductions += [value.symbol for value in values if value.op == "var"]
        else:
            search.cited += [
                one for entry in search.library.by_name[citation.name] for one in _cited(ctx, entry.lemma, citation)
            ]
    search.generals = [lemma for lemma in search.cited if any(_is_open_integer(lemma, s) for s in lemma.variables)]
    ctx.generals += search.generals
    for name, lemmas in earlier.items():
        for lemma in lemmas:
            if lemma.conclusion.op == "in":
                search.points += lemma.conclusion.args[1:]
            if name not in (citation.name for citation in link.citations):
                search.cited.append(_in_scope(ctx, lemma, Citation(name), claim.symbols))
    return ctx


def _statements(search: Search, link: Link, wanted: Goal, earlier: Mapping[str, list[Lemma]]) -> Iterator[Term]:
    """Those whose quantified variables a hint may name."""
    for citation in link.citations:
        yield from (wanted.conclusion, *wanted.hypotheses)
        yield from (lemma.conclusion for lemma in earlier.get(citation.name, ()))
        yield from (entry.lemma.conclusion for entry in search.library.by_name.get(citation.name, ()))


def _bound(statement: Term) -> list[Symbol]:
    return [symbol for node in statement.walk() if node.op == "every" for symbol in node.bound]


def _definitions(statement: Term) -> Iterator[Fact]:
    """What each function stands for that the normal form keeps folded."""
    for term in map(view, statement.walk()):
        if term.operator.is_folded and term.free <= statement.free and (inner := term.operator.definition(term)):
            yield by("definition", Term("eq", term, inner))


def _is_open_integer(lemma: Lemma, symbol: Symbol) -> bool:
    sizes = any(symbol in other.needs for other in lemma.variables)
    return symbol.is_integer and symbol not in lemma.given and not sizes


def _background(ctx: Context, hypotheses: list[Term]) -> Iterator[Fact]:
    """Consequences of the hypotheses that the normal form can build in, or that lemmas look for."""
    nf = ctx.nf
    for equation in (fact for hypothesis in hypotheses for fact in conjuncts(hypothesis) if fact.op == "eq"):
        yield from _within_sides(ctx, *equation.args)
        yield from _within_sides(ctx, *equation.args[::-1])
    constrained = frozenset[Symbol]().union(*(x.free for x in hypotheses if x.op == "eq"))
    for symbol in sorted(s for s in ctx.symbols if s.is_single and s.kind == "real" and s.shape[0] is not ONE):
        # A property counts the same whether it is declared or assumed as an equation.
        rows, columns = symbol.shape
        names = ["unit"] if columns is ONE else ["orthonormal", "projection"] if rows is columns else ["orthonormal"]
        for name in names:
            statement = Term("is", var(symbol), data=name)
            if fact := ctx.prove(statement, 0) if symbol in constrained else ctx.known.get(statement):
                if statement not in hypotheses:
                    yield fact
                yield from filter(None, [ctx.use("orthonormal_fit", W=var(symbol))] if name == "orthonormal" else [])
    for symbol in sorted(ctx.symbols):
        if symbol.kind != "real" or not symbol.is_single or symbol.shape[0] is not symbol.shape[1]:
            continue
        poly = nf(var(symbol))
        if symbol.shape == SCALAR:
            bounded = any(symbol in piece.poly.free and len(piece.poly.terms) <= 2 for piece in ctx.signs)
            wanted = ["positive"] if bounded and not nf.is_positive(next(poly.atoms())) else []
        else:
            rewritten = any(len(rule.word) == 1 and symbol in rule.word[0].free for rule in ctx.rewriter.rules)
            wanted = ["symmetric", "skew"] if rewritten and symbol not in nf.symmetric | nf.skew else []
        yield from filter(None, (ctx.prove(Term("is", var(symbol), data=name), 0) for name in wanted))


def _spelled_out_properties(ctx: Context, hypotheses: list[Term]) -> Iterator[Fact]:
    """What a hypothesis on the spectrum, determinant, rank or Gram matrix of a square matrix says of it."""
    for hypothesis in (part for whole in hypotheses for part in conjuncts(whole)):
        for term in (term for side in hypothesis.args if hypothesis.op in NEGATIONS for term in (side, *side.args)):
            matrix = term.args[-1 if term.op == "mul" else 0] if term.op in _TELLING else term
            if matrix is not term and matrix.op == "var" and matrix.shape[0] is matrix.shape[1] is not ONE:
                with ctx.using("exploring"):
                    facts = [ctx.use(name, S=matrix, A=matrix, Q=matrix) for name in _TELLING[term.op]]
                yield from (fact for fact in facts if fact and fact.statement not in hypotheses)


def _within_sides(ctx: Context, rank: Term, count: Term) -> Iterator[Fact]:
    """An integer that is the rank of a matrix passes neither of its sides."""
    if rank.op != "rank" or count.size is None:
        return
    for side in rank.args[0].shape:
        if not ctx.nf.integers.nonnegative(side - count.size) and (bounds := ctx.use("rank_range", A=rank.args[0])):
            ctx.learn(bounds)
            yield from filter(None, [inequalities.combination(ctx, Term("le", count, integer(side)), 0)])


def _given(ctx: Context, lemma: Lemma, citation: Citation) -> Binding:
    matcher = Matcher(ctx.nf, frozenset(lemma.variables))
    binding: Binding = {}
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
            binding[symbol] = mention(symbol)
    return replace(lemma, triggers=((),), effort=0, backward=False, given=binding)


def _cited(ctx: Context, lemma: Lemma, citation: Citation) -> Iterator[Lemma]:
    """A cited lemma is tried against the goal, by its own triggers, and wherever a function in it occurs."""
    given, conclusion = _given(ctx, lemma, citation), lemma.conclusion
    cited = replace(lemma, effort=0, given=given, backward=False)
    if all(symbol in given for symbol in lemma.variables if not symbol.is_integer):
        yield replace(cited, triggers=((),))
        return
    plain = ("add", "sub", "mul", "neg", "var", "num", "transpose", "identity", "zeros")
    functions = [
        (node,)
        for node in conclusion.walk()
        if node.shape != NOTHING and view(node).op not in plain and node.free <= conclusion.free
    ]
    yield replace(cited, triggers=((conclusion,),), backward=True)
    yield replace(cited, triggers=lemma.triggers or tuple(functions[:3]) or ((),), backward=lemma.backward)
