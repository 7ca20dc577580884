"""The terms in and around a goal, which patterns are matched against and open variables guessed from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import definition
from symcheck.kernel.polynomials import Atom, Poly, Unsupported, nested
from symcheck.kernel.proofs import gap
from symcheck.prover.core.as_terms import atom_term, comparison, rebuilt, term_of, word_term
from symcheck.prover.core.context import Context
from symcheck.prover.core.lemmas import head
from symcheck.prover.core.matching import factors, transposed, view
from symcheck.prover.core.ordering import SPECTRAL
from symcheck.terms.shapes import BINDERS, NOTHING
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, var

FACTORED = ("eigval", "det", "rank", "sqrtm", "pinv")


@lru_cache(maxsize=4096)
def subterms(term: Term) -> tuple[Term, ...]:
    """The values in a term that mention none of its bound variables, with those in the definitions of synonyms."""
    found = [term] if term.shape != NOTHING and term.size is None else []
    plain = view(term)
    for arg in plain.args if plain.op not in ("max", "min") else ():
        found += [part for part in subterms(arg) if plain.op not in BINDERS or part.free.isdisjoint(plain.bound)]
    if plain.op in ("eigvals", "cov", "corr", "prod") and (inner := definition(plain)):
        found += subterms(inner)
    return tuple(dict.fromkeys([*found, *_squared_distances(plain)]))


def _squared_distances(term: Term) -> Iterator[Term]:
    """`tr((A - B)' (A - B))` as the lemmas write it."""
    value, scalars, chain = factors(term.args[0]) if term.op == "tr" else (0, (), ())
    if value == 1 and not scalars and len(chain) == 2 and chain[0] is transposed(chain[1]):
        yield from (Term("norm", one) * Term("norm", one) for one in chain if view(one).op in ("add", "sub"))


def is_closed(atom: Atom | Poly) -> bool:
    return not any(symbol.name == "##" for symbol in atom.free)


def _atom_terms(poly: Poly) -> Iterator[Term]:
    yield from (
        atom_term(atom) * atom_term(atom)
        for scalars, _ in poly.terms
        for atom, exponent in scalars
        if exponent > 1 and is_closed(atom)
    )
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
    atoms = [
        x for x in dict.fromkeys(nested(x for poly in polys for x in poly.atoms())) if x.op in FACTORED and is_closed(x)
    ]
    split = {atom: functions.content_of(ctx.nf, atom.args[0]) for atom in atoms if len(atom.args[0].terms) > 1}
    for atom, (factor, shared, rest) in split.items():
        if any(other.args[0] != atom.args[0] and parts[2] == rest for other, parts in split.items()):
            yield rebuilt(
                atom,
                {
                    0: term_of(products.scalar(shared, max(factor, -factor)))
                    * term_of(rest.times(1 if factor > 0 else -1))
                },
            )
        words = [word for _, word in atom.args[0].terms]
        if min(map(len, words)) > 2 and len({(word[0], word[-1]) for word in words}) == 1:
            first, last = words[0][0], words[0][-1]
            middle = Poly(
                (first.shape[1], last.shape[0]), {(s, word[1:-1]): c for (s, word), c in atom.args[0].terms.items()}
            )
            if ONE not in middle.shape:
                yield rebuilt(atom, {0: atom_term(first) * term_of(middle) * atom_term(last)})


def _scaled_spectra(ctx: Context, polys: list[Poly]) -> Iterator[Term]:
    """The eigenvalues of a matrix such as a covariance, written as those of a multiple of a plainer one."""
    for atom in dict.fromkeys(nested(x for poly in polys for x in poly.atoms())):
        if atom.op == "eigvecs" and is_closed(atom) and atom.args[0].terms:
            factor, shared, rest = functions.content_of(ctx.nf, atom.args[0])
            if shared:
                yield Term("eigvals", term_of(products.scalar(shared)) * term_of(rest.times(factor)))


class Surroundings:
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
            terms = [
                term
                for term in subterms(statement)
                if head(term) != "norm" or not present.isdisjoint(x for x in nf(term).atoms() if x.op == "norm")
            ]
        except Unsupported:
            terms = []
        self.polys += forms
        for term in [
            *terms,
            *(term for form in forms for term in _atom_terms(form)),
            *_factored_terms(self.ctx, forms),
            *_scaled_spectra(self.ctx, forms),
        ]:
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
                yield Term(view(goal).op, *(sides if goal.op == "eq" or factor < 0 else reversed(sides)))

    def candidates(self, pattern: Term, first_of_backward: bool) -> Iterable[Term]:
        if first_of_backward:
            return [aim for aim in self.aims if view(aim).op == view(pattern).op]
        if pattern.is_statement:
            alike = (fact for fact in self.ctx.subjects if view(fact).op == view(pattern).op)
            facts = [fact for fact in alike if fact.op in BINDERS or fact.data == pattern.data]
            turned = (fact for fact in facts if fact.op == "eq" and any(x.op == "transpose" for x in fact.args))
            return facts + [fact.with_args(map(transposed, fact.args)) for fact in turned]
        return list(self.targets.get(head(pattern), ()))

    def guesses(self, symbol: Symbol) -> list[Term]:
        ctx = self.ctx
        if symbol.is_integer:
            picked = [
                integer(size)
                for poly in self.polys[:2]
                for atom in nested(poly.atoms())
                if is_closed(atom)
                for size in places(atom)
            ]
            itself = [var(symbol)] if symbol in ctx.symbols else []
            hinted = [value for value in ctx.search.values if value.size]
            return list(dict.fromkeys([*hinted, *reversed(ctx.indices), *picked, *itself]))
        found = [*reversed(ctx.unknowns), *ctx.search.values]
        if symbol.shape[1] is ONE and symbol.shape != SCALAR:
            for atom in (
                atom
                for poly in self.polys[:2]
                for atom in nested(poly.atoms())
                if atom.op == "trace" and is_closed(atom)
            ):
                if atom.args[0].shape[0] is ONE:
                    found += [word_term(atom.args[-1:]), word_term(atom.args[:1]).T]
            spectra = {
                x.args[0]: x
                for poly in self.polys[:1]
                for x in nested(poly.atoms())
                if x.op == "eigval" and is_closed(x)
            }
            found += [Term("eigvec", *atom_term(atom).args) for atom in spectra.values() if len(spectra) > 1]
        everything = [*self.near, *(term for group in self.targets.values() for term in group)]
        found += sorted(everything, key=lambda term: (term.op not in ("var", "def"), term not in self.near))
        fitting = [
            term
            for term in found
            if all((a is ONE) == (b is ONE) for a, b in zip(term.shape, symbol.shape, strict=True))
        ]
        return list(
            {
                value_key(ctx, term): term
                for term in reversed(fitting)
                if term.op not in ("identity", "zeros", "num", "eigvals", "diag")
            }.values()
        )[::-1]


def places(atom: Atom) -> list[Size]:
    if atom.op in ("eigval", "entry", "member"):
        return [atom.args[1]]
    if atom.op == "det":  # a leading minor
        return [atom.args[0].shape[0]]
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


def integer_test(ctx: Context, poly: Poly) -> Term | None:
    """A comparison of indices on which the polynomial depends. Nothing is lost by taking it both ways at once."""
    tests = [
        atom
        for atom in nested(ctx.rewriter.normal(poly).atoms())
        if atom.op in ("delta", "atleast") and is_closed(atom)
    ]
    atom = min(tests, key=lambda atom: atom.op, default=None)
    return atom and comparison("eq" if atom.op == "delta" else "ge", atom.args[0])
