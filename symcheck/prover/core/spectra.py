"""Functions of one symmetric matrix, such as `A inv(A + t I)`, taken one eigenvalue at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from symcheck.kernel.polynomials import Atom, Poly, nested
from symcheck.prover.core import denominators, nearby
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context, for_each
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.pointwise import summed
from symcheck.prover.core.tactic import tactic
from symcheck.terms.entries import unit
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, integer, number, var

_ACTIONS = {"pinv": "inverse_acts", "sqrtm": "root_acts"}


def _parts(poly: Poly) -> Iterator[Atom]:
    """The matrices in it, the innermost first."""
    for letter in dict.fromkeys(letter for _, word in poly.terms for letter in word):
        if letter.op in _ACTIONS or letter.op == "power":
            yield from _parts(letter.args[0])
        yield letter


def base_of(ctx: Context, poly: Poly) -> Term | None:
    """The symmetric matrix that it may be a function of: its only letter, or that letter's Gram matrix."""
    size = poly.shape[0]
    letters = {atom_term(part) for part in _parts(poly) if part.op not in (*_ACTIONS, "power")}
    columns = [letter for letter in letters if letter.op != "transpose"]
    if size is ONE or size is not poly.shape[1] or len(columns) != 1 or not letters <= {columns[0], columns[0].T}:
        return None
    (letter,) = columns
    if letter.is_random or not nearby.is_closed(poly):
        return None
    if letter.shape == poly.shape and not ctx.nf(letter - letter.T).terms:
        return letter
    if len(letters) == 1:
        return None
    begins_turned = all(atom_term(word[0]) is not letter for _, word in poly.terms if word)
    return letter.T * letter if letter.shape[1] is size and begins_turned else letter * letter.T


@dataclass
class Eigenvector:
    """An arbitrary one of the base, with a context that knows how the functions of the base act on it."""

    ctx: Context
    base: Term
    index: Symbol

    @staticmethod
    def of(outer: Context, base: Term) -> Eigenvector:
        index = outer.search.index()
        one = Eigenvector(outer.within(index, number(1), integer(base.shape[0])), base, index)
        if pair := one.ctx.use("own_pair", S=base, j=var(index)):
            one.ctx.learn(pair)
        for piece in outer.signs:
            if base_of(outer, piece.poly) is base and (value := one.value(piece.poly)):
                one._learn_sign(piece.term, value)
        return one

    @property
    def vector(self) -> Term:
        return Term("eigvec", self.base, var(self.index))

    def value(self, poly: Poly) -> Term | None:
        """The number by which the matrix multiplies the eigenvector."""
        for part in _parts(poly):
            if part.op in _ACTIONS or part.op == "power":
                if part.shape != poly.shape:
                    return None
                inside = term_of(part.args[0])
                values = {"A": inside, "x": self.vector, "t": self._form(inside)}
                values |= {"k": integer(part.args[1] + 1)} if part.op == "power" else {}
                if not (fact := self.ctx.use(_ACTIONS.get(part.op, "eigenpair_power"), 1, **values)):
                    return None
                self.ctx.learn(fact)
        value = self._form(matrix := term_of(poly))
        return value if self.ctx.prove(Term("eq", matrix * self.vector, value * self.vector), 0) else None

    def _form(self, matrix: Term) -> Term:
        return term_of(self.ctx.rewriter.normal(self.ctx.nf(self.vector.T * (matrix * self.vector))))

    def _learn_sign(self, matrix: Term, value: Term) -> None:
        ctx = self.ctx
        if fact := ctx.use("psd_form", 0, S=matrix, x=self.vector, t=value):
            ctx.learn(fact)
        is_definite = Term("is", matrix, data="pd") in ctx.known
        if is_definite and (fact := ctx.use("pd_form_value", 0, S=matrix, x=self.vector, t=value)):
            ctx.learn(fact)

    def for_all(self, fact: Fact) -> Fact:
        return for_each(self.index, number(1), integer(self.base.shape[0]), fact)

    def learn_expansion(self, outer: Context, poly: Poly, value: Term) -> None:
        """That the matrix is the sum of its values times the projectors on the eigenvectors."""
        projector = self.vector * self.vector.T
        each = denominators.at_hand(self.ctx, Term("eq", term_of(poly) * projector, value * projector))
        for fact in (outer.use("own_basis", S=self.base), each and summed(self.for_all(each))):
            if fact:
                outer.learn(fact)


@tactic("each eigenvalue")
def learn_by_eigenvalues(ctx: Context, poly: Poly, relation: str, effort: int) -> None:
    """A function of a symmetric matrix vanishes or is psd if it is so at each eigenvalue: a goal on numbers."""
    if ctx.depth["eigenvalues"] or not (base := base_of(ctx, poly)):
        return
    one = Eigenvector.of(ctx, base)
    with ctx.using("eigenvalues"):
        value = one.value(poly)
        if not value or not (fact := one.ctx.prove(Term(relation, value, number(0)), effort)):
            return
        one.ctx.learn(fact)
        one.learn_expansion(ctx, poly, value if relation == "ge" else number(0))
        if relation == "ge" and (fact := one.ctx.use("scaled_outer", c=value, x=one.vector)):
            ctx.learn(summed(one.for_all(fact)))


@tactic("the spectrum of a function")
def learn_spectra(ctx: Context, goal: Poly, effort: int) -> None:
    """A function of a symmetric matrix has that function of its eigenvalues for its own, in order if it is monotone."""
    for atom in dict.fromkeys(nested(goal.atoms())):
        if atom.op not in ("eigval", "det") or not nearby.is_closed(atom) or ("spectrum", atom) in ctx.done:
            continue
        ctx.done.add(("spectrum", atom))
        base = base_of(ctx, poly := atom.args[0])
        if not base or ctx.nf(base) == poly or not (value := (one := Eigenvector.of(ctx, base)).value(poly)):
            continue
        one.learn_expansion(ctx, poly, value)
        size = base.shape[0]
        values = Term("sum", value * unit(size, var(one.index)), number(1), integer(size), data=(one.index,))
        given = {"M": term_of(poly), "V": Term("eigvecs", base), "d": values}
        for fact in _of_spectrum(ctx, atom, given, effort):
            ctx.learn(fact)
            ctx.mentioned.append(fact.statement)


def _of_spectrum(ctx: Context, atom: Atom, given: dict[str, Term], effort: int) -> Iterator[Fact]:
    if atom.op == "det":
        yield from filter(None, [ctx.use("det_by_spectrum", 1, **given)])
        return
    for name in ("falling_spectrum", "rising_spectrum"):
        if fact := ctx.use(name, effort, k=integer(atom.args[1]), **given):
            yield fact
            return
    ends = (number(1), integer(given["M"].shape[0]))
    yield from filter(None, (ctx.use("spectrum_within", 1, k=end, **given) for end in ends))
