"""What a hypothesis on a quadratic form, made for every vector, says of the form's matrix."""

from __future__ import annotations

from symcheck.kernel import products
from symcheck.kernel.polynomials import Poly
from symcheck.prover.core import quadratics
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.lemmas import Lemma
from symcheck.prover.core.matching import view
from symcheck.prover.core.tactic import tactic
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, identity, integer, number, var

_LEMMAS = {"le": "psd_by_last_form", "lt": "pd_by_last_form", "eq": "zero_by_end_forms"}


@tactic("a form at its eigenvectors")
def learn_matrices(ctx: Context) -> None:
    """Take what is assumed of `x' Q x` for all x at the first and the last eigenvector, which gives the sign of Q."""
    for general in list(ctx.generals):
        if ("form", general.general.statement) in ctx.done or len(general.variables) != 1:
            continue
        ctx.done.add(("form", general.general.statement))
        (x,) = general.variables
        if not (relation := _relation(general)) or not (matrix := _matrix(ctx, relation, x)):
            continue
        ends = (number(1), integer(x.shape[0])) if relation.op == "eq" else (integer(x.shape[0]),)
        instances = [ctx.instance(general, {x: Term("eigvec", matrix, end)}, 1) for end in ends]
        for instance in filter(None, instances):
            ctx.learn(instance)
        if all(instances) and (fact := ctx.use(_LEMMAS[relation.op], 1, S=matrix)):
            ctx.learn(fact)


def _relation(general: Lemma) -> Term | None:
    relation = general.conclusion
    while relation.op == "implies":
        relation = relation.args[1]
    relation = view(relation)
    is_of_vectors = general.variables[0].shape[1] is ONE is not general.variables[0].shape[0]
    return relation if is_of_vectors and relation.op in _LEMMAS and relation.args[0].shape == SCALAR else None


def _matrix(ctx: Context, relation: Term, x: Symbol) -> Term | None:
    """Of the larger side less the smaller, as it is on unit vectors. Norms are compared by their squares."""
    small, large = (ctx.nf(side) for side in relation.args)
    if any(atom.op == "norm" for side in (small, large) for atom in side.atoms()):
        small, large = (products.multiply(ctx.nf, side, side) for side in (small, large))
    letter: Poly = ctx.nf(var(x))
    form = quadratics.quadratic(ctx, large - small, next(letter.atoms()))
    if not form or form.b.terms:
        return None
    return term_of(ctx.nf(term_of(form.Q) + term_of(form.c) * identity(x.shape[0])))
