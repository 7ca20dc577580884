"""How many proved claims are still proved in other words.

python -m benchmarks.rewordings SECONDS FILE... [--every N]

Each rewording follows from the claim, so a failure is the prover's. No hint or earlier claim is at hand.
In a file of the library, only the lemmas that the search tries by itself are taken.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from symcheck.elaboration.sources import read_source
from symcheck.kernel.certificates import Certificate
from symcheck.prover.core.statements import negation
from symcheck.prover.library.loading import FOLDER
from symcheck.prover.search import find_proof
from symcheck.terms.claims import Claim, Link
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, conjunction, identity, integer, number, substitute, var, zeros
from symcheck.terms.text import to_text

MIRRORED = {"eq": "eq", "le": "ge", "ge": "le", "lt": "gt", "gt": "lt"}
Rewording = Callable[[Claim], Claim | None]


def saying(claim: Claim, statement: Term, assumptions: tuple[Term, ...]) -> Claim:
    return claim._replace(statement=statement, links=(Link(statement, claim.place),), assumptions=assumptions)


def at_the_conclusion(change: Callable[[Term], Term | None]) -> Rewording:
    def changed(statement: Term) -> Term:
        if statement.op == "implies":
            return Term("implies", statement.args[0], changed(statement.args[1]))
        return change(statement) or statement

    return lambda claim: saying(claim, changed(claim.statement), claim.assumptions)


def everywhere(change: Callable[[Term], Term | None]) -> Rewording:
    def changed(term: Term) -> Term:
        term = term.with_args(map(changed, term.args))
        return change(term) or term

    return lambda claim: saying(claim, changed(claim.statement), tuple(map(changed, claim.assumptions)))


def swapped(term: Term) -> Term | None:
    return Term(MIRRORED[term.op], *term.args[::-1]) if term.op in MIRRORED else None


def on_one_side(term: Term) -> Term | None:
    return Term(term.op, term.args[0] - term.args[1], zeros(term.args[0].shape)) if term.op in MIRRORED else None


def halved(term: Term) -> Term | None:
    return term.with_args(side / number(2) for side in term.args) if term.op in MIRRORED else None


def transposed(term: Term) -> Term | None:
    return term.with_args(side.T for side in term.args) if term.op == "eq" and term.args[0].shape != SCALAR else None


def denied(term: Term) -> Term | None:
    return Term("not", negation(term)) if term.op in ("le", "ge", "lt", "gt") else None


def norm_as_trace(term: Term) -> Term | None:
    if term.op == "pow" and term.args[0].op == "norm" and term.args[1] is number(2):
        inside = term.args[0].args[0]
        return inside.T * inside if inside.shape[1] is ONE else Term("tr", inside * inside.T)
    return None


def norm_as_eigenvalue(term: Term) -> Term | None:
    return Term("sqrt", Term("eigval", term.args[0].T * term.args[0], number(1))) if term.op == "norm2" else None


def turned_trace(term: Term) -> Term | None:
    is_product = term.op == "tr" and term.args[0].op == "mul" and SCALAR not in (x.shape for x in term.args[0].args)
    return Term("tr", term.args[0].args[1] * term.args[0].args[0]) if is_product else None


def commuted_sum(term: Term) -> Term | None:
    return term.args[1] + term.args[0] if term.op == "add" and term.size is None else None


def order_by_forms(term: Term) -> Term | None:
    if term.op != "is" or term.data != "psd" or term.args[0].shape == SCALAR:
        return None
    x = var(Symbol("x", (term.args[0].shape[0], ONE), serial=9))
    return Term("each", Term("ge", x.T * term.args[0] * x, number(0)), data=(x.symbol,))


def as_implication(claim: Claim) -> Claim | None:
    return (
        saying(claim, Term("implies", conjunction(claim.assumptions), claim.statement), ())
        if claim.assumptions
        else None
    )


def contraposed(claim: Claim) -> Claim | None:
    if claim.statement.op != "implies" or any(part.op not in MIRRORED for part in claim.statement.args):
        return None
    return saying(claim, Term("implies", *map(negation, claim.statement.args[::-1])), claim.assumptions)


def for_a_matrix(change: Callable[[Symbol], tuple[Term, list[Term]] | None]) -> Rewording:
    """`change` gives another value for the first matrix that it can, and what is to be assumed of that value."""

    def reworded(claim: Claim) -> Claim | None:
        for symbol in claim.symbols:
            is_plain = symbol.kind == "real" and symbol.is_single and symbol.shape != SCALAR
            if is_plain and symbol in claim.statement.free and (found := change(symbol)):
                value, assumed = found
                place = claim.symbols.index(symbol)
                new = sorted(value.free - set(claim.symbols), key=lambda other: not other.is_integer)
                claim = claim._replace(symbols=(*claim.symbols[:place], *new, *claim.symbols[place + 1 :]))
                statement, *assumptions = (
                    substitute(x, {symbol: value}) for x in (claim.statement, *claim.assumptions)
                )
                return saying(claim, statement, (*assumed, *assumptions))
        return None

    return reworded


def a_transpose(symbol: Symbol) -> tuple[Term, list[Term]] | None:
    return None if symbol.properties else (var(Symbol(symbol.name, symbol.shape[::-1], serial=7)).T, [])


def a_difference(symbol: Symbol) -> tuple[Term, list[Term]] | None:
    if set(symbol.properties) - {"symmetric"}:
        return None
    first, second = (var(Symbol(symbol.name, symbol.shape, "real", symbol.properties, serial=i)) for i in (7, 8))
    return first - second, []


def a_gram_matrix(symbol: Symbol) -> tuple[Term, list[Term]] | None:
    if symbol.properties not in (("symmetric",), ("psd",)):
        return None
    rows = Size.of(Symbol("rows", kind="dimension"))
    data = var(Symbol(symbol.name, (rows, symbol.shape[0]), serial=7))
    return data.T * data / integer(rows), []


def its_property_as_a_formula(symbol: Symbol) -> tuple[Term, list[Term]] | None:
    x, columns = var(Symbol(symbol.name, symbol.shape, serial=7)), symbol.shape[1]
    if symbol.properties in (("orthonormal",), ("orthogonal",)):
        return x, [Term("eq", x.T * x, identity(columns))]
    if symbol.properties == ("unit",):
        return x, [Term("eq", Term("norm", x), number(1))]
    if symbol.properties == ("invertible",):
        return x, [Term("ne", Term("det", x), number(0))]
    if symbol.properties == ("full column rank",):
        return x, [Term("eq", Term("rank", x), integer(columns))]
    if symbol.properties == ("symmetric",):
        return x, [Term("eq", x.T, x)]
    if symbol.properties == ("projection",):
        return x, [Term("eq", x.T, x), Term("eq", Term("pow", x, number(2)), x)]
    if symbol.properties in (("pd",), ("psd",)):
        least = Term("eigval", x, integer(columns))
        return x, [Term("eq", x.T, x), Term("gt" if symbol.properties == ("pd",) else "ge", least, number(0))]
    return None


REWORDINGS: dict[str, Rewording] = {
    "sides swapped": everywhere(swapped),
    "all on one side": at_the_conclusion(on_one_side),
    "both sides halved": at_the_conclusion(halved),
    "both sides transposed": everywhere(transposed),
    "the opposite denied": at_the_conclusion(denied),
    "norms as traces": everywhere(norm_as_trace),
    "norms as eigenvalues": everywhere(norm_as_eigenvalue),
    "traces turned": everywhere(turned_trace),
    "sums commuted": everywhere(commuted_sum),
    "psd by its form": at_the_conclusion(order_by_forms),
    "assumptions as a premise": as_implication,
    "contraposed": contraposed,
    "of a transpose": for_a_matrix(a_transpose),
    "of a difference": for_a_matrix(a_difference),
    "of a Gram matrix": for_a_matrix(a_gram_matrix),
    "a property as a formula": for_a_matrix(its_property_as_a_formula),
}


def statements(path: Path) -> Iterator[Claim]:
    """Each link of each true claim, as a claim of its own."""
    for section in read_source(path).sections:
        for claim in (item for item in section.items if isinstance(item, Claim) and item.expected == "proved"):
            if claim.triggers or path.resolve().parent != FOLDER:
                yield from (saying(claim, link.statement, claim.assumptions) for link in claim.links)


def reworded(claim: Claim) -> Iterator[tuple[str, Claim]]:
    for name, rewording in REWORDINGS.items():
        with suppress(ShapeError):
            if (other := rewording(claim)) and other != claim:
                yield name, other


def is_proved(claim: Claim, seconds: float) -> bool:
    return isinstance(find_proof(claim, claim.links[0], {}, seconds), Certificate)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("seconds", type=float)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take only every N-th statement")
    parser.add_argument("--start", type=int, default=0)
    options = parser.parse_args()
    tried, proved = Counter[str](), Counter[str]()
    for original in [one for path in options.files for one in statements(path)][options.start :: options.every]:
        for kind, other in reworded(original) if is_proved(original, options.seconds / 2) else ():
            tried[kind] += 1
            if is_proved(other, options.seconds):
                proved[kind] += 1
            else:
                print(f"  {other.name}, {kind}: {to_text(other.statement)}", flush=True)
    print(*(f"{kind}: {proved[kind]} of {count}" for kind, count in tried.items()), sep="\n")
    print(f"{proved.total()} of {tried.total()} rewordings are proved")
