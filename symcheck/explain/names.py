"""Choosing names for the terms of a proof, apart from those that the page has taken."""

from collections.abc import Collection, Mapping
from functools import cache

from symcheck.explain.products import unfolded
from symcheck.explain.proofs import Proof
from symcheck.explain.setting import Page, Setting
from symcheck.explain.traversal import mapped, terms_of
from symcheck.terms.shapes import BINDERS, OPTIMA, RANGES, Label
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, replaced, substitute, var

CHOSEN = "chosen"  # the style of a name that the proof's own words introduce
USUAL_LETTERS = {
    "eigvecs": "U V Q P",
    "leftvecs": "U P",
    "rightvecs": "V Q",
    "cov": "S C",
    "Var": "Sigma S C",
    "sqrtm": "R T",
    "diag": "Lambda D L",
}


def taken_names(page: Page) -> set[str]:
    nodes = [node for term in (*page.written, *page.names.values()) for node in term.walk()]
    bound = (symbol.name for node in page.claim.statement.walk() if node.op in OPTIMA for symbol in node.bound)
    return {*bound, *(node.name for node in nodes if node.op in ("var", "member", "def"))}


def free_name(preferred: str, like: Term, taken: Collection[str]) -> str:
    if like.size is not None:
        others = "i j l r s t q"
    elif like.shape == SCALAR:
        others = "c t s alpha beta gamma tau mu nu kappa rho"
    else:
        others = "w z q g h e f d" if like.shape[1] is ONE else "M K N G R T F D L Z Y C Q P"
    names = (*preferred.split(), *others.split(), *(f"{others[0]}_{count}" for count in range(1, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def name_for(page: Page, body: Term, preferred: str = "", is_witness: bool = False) -> Term:
    """The author's name for the term, or a new one. The proof introduces it when it is finished."""
    own = (node for node in page.written if node.op == "def" and node.args == (body,))
    if known := page.names.get(body) or next(own, None):
        return known
    taken = taken_names(page)
    if is_witness:  # a witness takes the name of its variable
        taken -= {preferred} - {name.name for name in page.names.values()} - {s.name for s in page.claim.statement.free}
    preferred = preferred or ("W V" if is_run_of_eigenvectors(body) else "")
    label = Label(free_name(preferred or USUAL_LETTERS.get(body.op, ""), body, taken), CHOSEN if is_witness else "name")
    return page.names.setdefault(body, Term("def", body, data=label))


def adopted(setting: Setting, proof: Proof, own: Collection[Term]) -> Proof:
    """Another proof's names and indices, changed where they clash with ours. `own` are terms of ours that it holds."""
    page, ours = setting.page, {node for term in own for node in term.walk()}
    nodes = [node for term in terms_of(proof) for node in term.walk() if node not in ours]
    # The claim's indices of summation are free for use outside their sums.
    free = {symbol.name for symbol in setting.scope.symbols if symbol.is_integer} | {
        x.name for x in ours if x.op == "var"
    }
    indices = {node.bound[0].name for node in page.claim.statement.walk() if node.op in RANGES}
    busy = (taken_names(page) - indices) | free
    theirs = {node.name: node for node in nodes if node.op in ("def", "var")}
    new: dict[str, str] = {}
    for name, node in theirs.items():
        if name in busy:
            same = page.names.get(node.args[0]) if node.op == "def" else None
            preferred = same.name if same else USUAL_LETTERS.get(node.args[0].op, "") if node.args else ""
            taken = () if same else {*busy, *theirs, *new.values()}
            new[name] = free_name(preferred, node, taken)
    authors = {node.args[0]: node for node in page.written if node.op == "def" and len(node.args) == 1}

    @cache
    def visit(node: Term) -> Term:
        if node in ours:
            return node
        if node.op in BINDERS and node.bound[0].name in new and node.bound[0].is_integer:
            index = Symbol(new[node.bound[0].name], kind="integer")
            body = substitute(node.args[0], {node.bound[0]: var(index)})
            ours.add(var(index))
            return Term(node.op, *map(visit, (body, *node.args[1:])), data=(index,))
        node = node.with_args(map(visit, node.args))
        if node.op != "def" or node.label.name == "()":
            return node
        if known := authors.get(node.args[0]):
            return known
        named = Term("def", *node.args, data=node.label._replace(name=new.get(node.name, node.name)))
        page.names.setdefault(node.args[0], named)
        return named

    return mapped(proof, visit)


def with_free_names(setting: Setting, proof: Proof, symbols: Collection[Symbol]) -> Proof:
    """The prover's symbols, renamed where the reader would take them for others."""
    others = {symbol.name for symbol in setting.scope.symbols}
    choices = (term.args for term in terms_of(proof) if term.op == "eq" and term.args[0].op in ("var", "def"))
    others |= {
        name.name
        for name, value in choices
        if any(symbol.name == name.name for symbol in value.free) and name.free.isdisjoint(symbols)
    }
    taken = taken_names(setting.page) | others
    new = {}
    for symbol in symbols:
        if symbol.name in others or any(name.name == symbol.name for name in setting.page.names.values()):
            name = free_name("", var(symbol), taken | {one.name for one in symbols})
            taken.add(name)
            new[symbol] = var(Symbol(name, symbol.shape, symbol.kind, symbol.properties, symbol.bounds))
    return mapped(proof, lambda term: substitute(term, new))


def opened_at(term: Term, point: Mapping[Symbol, Term]) -> Term:
    """At other values of its variables, and without the names whose meaning that would change."""
    there = substitute(unfolded(term, lambda node: not node.free.isdisjoint(point) and not node.args[1:]), point)
    # The prover gives a subspace as the matrix that projects onto it.
    spaces = [node for node in there.walk() if node.op in ("proj", "dim") and not is_subspace(node.args[0])]
    return replaced(there, {x: x.args[0] if x.op == "proj" else Term("tr", x.args[0]) for x in spaces})


def is_run_of_eigenvectors(node: Term) -> bool:
    return node.op == "part" and node.args[0].op == "eigvecs" and [arg.op for arg in node.args[1:]] == ["all", "span"]
