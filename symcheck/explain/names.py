"""Names: the author's put back into the prover's terms, and new ones for what recurs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial

from symcheck.explain.laws import transposes
from symcheck.explain.products import (
    SUMS,
    inverted,
    length,
    on_nodes,
    product_of,
    replaced,
    shown,
    summands,
    tidy,
    unfolded,
)
from symcheck.explain.proofs import Case, Chain, Cite, Proof, Step, Text, Words
from symcheck.explain.setting import Page, Setting
from symcheck.explain.wording import listed, text, words
from symcheck.kernel.conditions import type_facts
from symcheck.kernel.normal_form import is_background
from symcheck.kernel.polynomials import Poly
from symcheck.prover.core.quantifiers import is_existence
from symcheck.terms.arithmetic import flipped
from symcheck.terms.entries import unit
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import BINDERS, DERIVATIVES, NOTHING, OPTIMA, RANGES, Label
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, conjunction, integer, number, substitute, var

CHOSEN = "chosen"  # the style of a name that the proof's own words introduce
MOST_NEW_NAMES = 4
LEAST_SAVING = 10  # in signs, for a name to be worth learning
_BY_OPERATOR = {
    "eigvecs": "U V Q P",
    "leftvecs": "U P",
    "rightvecs": "V Q",
    "cov": "S C",
    "Var": "Sigma S C",
    "sqrtm": "R T",
    "diag": "Lambda D L",
}
_DESCRIPTIONS = {
    "eigvecs": "{} be the orthogonal matrix of eigenvectors of {}",
    "leftvecs": "{} be the orthogonal matrix of left singular vectors of {}",
    "rightvecs": "{} be the orthogonal matrix of right singular vectors of {}",
}
_INFERRING = [(word,) for word in ("Hence", "Therefore", "Thus", "Now")]
Change = Callable[[Term], Term]


def mapped(proof: Proof, change: Change, recite: Callable[[Cite], str | Cite] = lambda cite: cite) -> Proof:
    def said(spans: Words) -> Words:
        return tuple(change(x) if isinstance(x, Term) else recite(x) if isinstance(x, Cite) else x for x in spans)

    def part(one: Text | Chain | Case) -> Text | Chain | Case:
        if isinstance(one, Chain):
            return Chain(tuple(Step(change(step.statement), said(step.reason)) for step in one.steps))
        return Text(said(one.words)) if isinstance(one, Text) else Case(said(one.heading), tuple(map(part, one.parts)))

    return tuple(map(part, proof))


def spans_of(proof: Proof) -> Iterator[str | Term | Cite]:
    """All that is printed, in order."""
    for part in proof:
        if isinstance(part, Chain):
            for at, step in enumerate(part.steps):
                yield from (step.statement.args[-1] if at else step.statement, *step.reason)
        else:
            yield from part.words if isinstance(part, Text) else (*part.heading, *spans_of(part.parts))


def terms_of(proof: Proof) -> list[Term]:
    return [span for span in spans_of(proof) if isinstance(span, Term)]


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
    preferred = preferred or ("W V" if _is_run(body) else "")
    label = Label(free_name(preferred or _BY_OPERATOR.get(body.op, ""), body, taken), CHOSEN if is_witness else "name")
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
            preferred = same.name if same else _BY_OPERATOR.get(node.args[0].op, "") if node.args else ""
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


def is_guard(statement: Term) -> bool:
    """Whether it only keeps an index within its range."""
    while statement.op in ("forall", "every", "each") or (statement.op == "implies" and statement.args[1].op != "is"):
        last, statement = statement, statement.args[1 if statement.op == "implies" else 0]
        if last.op == "implies" and is_background(statement):
            return True
    return False


def _quantified(statement: Term) -> Term:
    """The kernel's forms of "for some" and "for every", as an author writes them."""
    is_some = is_existence(statement) and statement.args[0].args[0].op == "not"
    if statement.op == "surely":
        return statement.args[0]
    if not is_some and statement.op != "every":
        return statement
    general = statement.args[0] if is_some else statement
    typed = {fact for symbol in general.bound for fact in type_facts(symbol)}
    body = general.args[0].args[0] if is_some else general.args[0]
    if is_some:
        parts = (part for part in conjuncts(body) if part not in typed and not is_guard(part))
        return Term("some", conjunction(parts), data=general.bound)
    if body.op == "implies" and typed.issuperset(conjuncts(body.args[0])):
        body = body.args[1]
    return statement if any(symbol.is_integer for symbol in general.bound) else Term("each", body, data=general.bound)


def plain(setting: Setting, term: Term) -> Term:
    """A term of a certificate, with the author's names and spellings put back. It has the same normal form."""
    if term.is_statement or term.shape == NOTHING:
        term = _quantified(term)
        args = [plain(setting, arg) for arg in term.args] if term.op not in OPTIMA else term.args
        is_of_matrices = term.op == "is" or (term.op == "eq" and not all(map(is_subspace, args)) and summands(args[1]))
        return term.with_args(Term("proj", arg) if is_of_matrices and is_subspace(arg) else arg for arg in args)
    spellings = _spellings(setting)

    @cache
    def visit(node: Term) -> Term:
        if node.size is not None:
            return integer(node.size)
        if node.shape == NOTHING:
            return node.with_args(map(visit, node.args))
        value = setting.value(node) if node.free <= setting.scope.symbols else None
        if isinstance(value, Poly) and node.shape == SCALAR and value.constant is not None:
            return number(value.constant)
        if (known := spellings.get(value)) and length(known) <= length(node) + 1:
            return known
        if node.op == "def":  # a lemma's own names mean nothing to the reader
            is_ours = any(other.data == node.data for other in setting.subterms if other.op == "def")
            return node if is_ours and node.args[1:] else visit(node.args[0])
        return _respelled(setting, node.with_args(map(visit, node.args)))

    result = visit(term)
    tidied = tidy(on_nodes(on_nodes(result, _with_transpose_inside), partial(_without_idle_transpose, setting)))
    return next((form for form in (tidied, result) if setting.value(form) == setting.value(term)), term)


def as_stated(setting: Setting, term: Term) -> Term:
    """Like `plain`, but a form or a trace in a lemma is not respelled as a whole, which would hide the lemma's use."""
    whole = plain(setting, term)
    if term.op not in ("mul", "tr") or not product_of(whole).scalars or term.shape != SCALAR:
        return whole
    if _averages_in(whole) > _averages_in(term):
        return tidy(term.with_args(as_stated(setting, arg) for arg in term.args))
    return whole


def _averages_in(product: Term) -> set[str]:
    return {factor.op for factor in product_of(product).scalars} & {"Var", "E", "sum"}


def _without_idle_transpose(setting: Setting, node: Term) -> Term | None:
    is_of_letter = node.op == "transpose" and node.args[0].op not in (*SUMS, "mul")
    return node.args[0] if is_of_letter and setting.value(node) == setting.value(node.args[0]) else None


def _with_transpose_inside(node: Term) -> Term | None:
    return transposes(node, len) if node.op == "transpose" and node.args[0].op not in SUMS else None


@lru_cache(maxsize=16)
def _spellings(setting: Setting) -> dict[object, Term]:
    found: dict[object, Term] = {}
    for node in sorted(setting.subterms, key=lambda node: (length(node), node.op != "def")):
        if node.ops.isdisjoint((*DERIVATIVES, *OPTIMA)):
            found.setdefault(setting.value(node), node)
    for node in [node for node in found.values() if not is_subspace(node)]:
        found.setdefault(setting.value(flipped(node)), flipped(node))
    return found


def _respelled(setting: Setting, node: Term) -> Term:
    a, written = node.args[0] if node.args else node, setting.page.claim.statement.ops
    if node.op in (*SUMS, "mul", "transpose", "tr", "block", "neg") and any(map(is_subspace, node.args)):
        return (
            Term("dim", a)
            if node.op == "tr"
            else node.with_args(Term("proj", x) if is_subspace(x) else x for x in node.args)
        )
    if node.op in ("tr", "transpose", "det") and a.shape == SCALAR:
        return a
    if inverted(a) and (found := _without_idle_transpose(setting, node)):
        return found
    if found := _without_unit_vectors(node):
        return found
    if node.op in ("pinv", "inv") and inverted(a):
        return a.args[0]
    if node.op == "add" and product_of(node.args[1]).coefficient < 0:
        return tidy(node)
    if node.op == "norm" and a.shape == SCALAR:
        return Term("abs", a)
    if node.op == "pinv" and (a.shape == SCALAR or "pinv" not in written) and a.shape[0] is a.shape[1]:
        is_defined = setting.scope.is_defined(setting.inverse(a.args[0] if a.op == "eigval" else a))
        return setting.inverse(a) if is_defined or setting.scope.is_defined(setting.inverse(a)) else node
    if node.op in ("sqrtm", "sqrt") and a.shape == SCALAR:
        gram = a.args[0] if a.op == "eigval" and not written.isdisjoint(("singval", "norm2")) else a
        if gram is not a and gram.op == "mul" and gram.args[0] is flipped(gram.args[1]):
            singular = Term("singval", gram.args[1], a.args[1])
            return singular if setting.scope.is_defined(singular) else Term("sqrt", a)
        return Term("sqrt", a)
    if node.op == "part" and a.op in ("eigvecs", "leftvecs", "rightvecs") and len(a.args) == 1:
        is_column = node.args[1].op == "all" and node.args[2].size is not None and a.op == "eigvecs"
        if node.args[1].op == "all" and node.args[2].op == "span" and node.args[2].args[0] is number(1):
            return Term(a.op, a.args[0], node.args[2].args[1])
        return Term("eigvec", a.args[0], node.args[2]) if is_column else node
    return node


def _without_unit_vectors(node: Term) -> Term | None:
    """The normal form keeps a list of values as a diagonal matrix, which is a sum over the unit vectors."""
    word = product_of(node.args[0]).word if node.op in ("tr", "largest", "entry_sum", "part") else ()
    whole = word[0] if len(word) == 1 or [letter.op for letter in word[1:]] == ["ones"] else None
    if not whole or whole.op != "sum" or whole.args[1] is not number(1) or summands(node.args[0])[1:]:
        return None
    each, e = product_of(whole.args[0]), unit(whole.shape[0], var(whole.bound[0]))
    if each.word not in ((e,), (e, e.T)):
        return None
    value = product_of(node.args[0]).factor.times(each.factor).term
    if node.op == "part":
        return (
            substitute(value, {whole.bound[0]: node.args[1]})
            if node.shape == SCALAR and node.args[0].shape[1] is ONE
            else None
        )
    return Term("max_of" if node.op == "largest" else "sum", value, *whole.args[1:], data=whole.bound)


def abbreviated(page: Page, proof: Proof) -> Proof:
    """With a name for each matrix of eigenvectors, and for the long terms that recur most."""
    for _ in range(MOST_NEW_NAMES):
        nodes = [node for term in terms_of(proof) for node in shown(term)]
        bound = {symbol for node in nodes if node.op in BINDERS and node.op not in OPTIMA for symbol in node.bound}
        counts = Counter(arg for node in nodes for arg in _worth_naming(node) if arg.free.isdisjoint(bound))
        savings = {
            node: (count - 1) * _weight(node)
            for node, count in counts.items()
            if count > 2 or _weight(node) >= LEAST_SAVING
        }
        if not savings or savings[best := max(savings, key=lambda node: savings[node])] < LEAST_SAVING:
            break
        name = name_for(page, best)
        proof = mapped(proof, lambda term: replaced(term, {best: name, name: name}))  # noqa: B023
    return proof


def _is_run(node: Term) -> bool:
    """Of eigenvectors."""
    return node.op == "part" and node.args[0].op == "eigvecs" and [arg.op for arg in node.args[1:]] == ["all", "span"]


def _weight(node: Term) -> int:
    if _is_run(node):
        return 2 * LEAST_SAVING
    is_spectral = node.op in _DESCRIPTIONS or (node.op == "diag" and node.args[0].op == "eigvals")
    return LEAST_SAVING if is_spectral and len(node.args) == 1 else length(node) - 2


def _worth_naming(node: Term) -> Iterator[Term]:
    """What the eye takes in as one piece."""
    if (
        _is_run(node)
        or (node.op in _BY_OPERATOR and (node.op != "Var" or node.args[0].op == "var"))
        or node.op == "block"
    ):
        yield node
    if node.op in ("eigval", "eigvec", "eigvals", "eigvecs", "singval", "sqrtm", "pinv", "sqrt") or inverted(node):
        yield node.args[0]


def introduced(page: Page, proof: Proof, known: set[Label] | None = None) -> Proof:
    """With a sentence for each new name, before the sentence that first uses it."""
    known = {node.label for node in page.written if node.op == "def"} if known is None else known
    fixed = frozenset(page.claim.symbols)
    result: list[Text | Chain | Case] = []
    for at, part in enumerate(proof):
        if isinstance(part, Case):
            later = {name.label for name in _new_names(proof[at + 1 :], known)}
            shared = [name for name in _new_names((part,), known) if name.label in later and name.free <= fixed]
            new = list(dict.fromkeys([*_new_names((Text(part.heading),), known), *shared]))
        else:
            runs_on = isinstance(part, Text) and not str(part.words[-1]).endswith(".")
            new = _new_names(proof[at : at + 2] if runs_on else (part,), known)
        known |= {name.label for name in new}
        if new and isinstance(part, Text) and part.words in _INFERRING:
            part = text("Then")
        result += _introduction(new)
        if isinstance(part, Chain) and result and isinstance(result[-1], Chain):
            result.append(text("Now"))
        result.append(replace(part, parts=introduced(page, part.parts, set(known))) if isinstance(part, Case) else part)
    return tuple(result if not result or isinstance(result[0], Case) else _announced(result))


def _announced(proof: list[Text | Chain | Case]) -> Iterator[Text | Chain | Case]:
    """Once a proof has begun, its parts are no longer headed "Proof that"."""
    lead = "First"
    for part in proof:
        if isinstance(part, Case) and part.heading[0] == "Proof that ":
            part, lead = replace(part, heading=(f"{lead} we show that ", *part.heading[1:])), "Next"
        yield part


def _new_names(proof: Proof, known: set[Label]) -> list[Term]:
    """Each after those in its body. Of a family, a member with a letter for its index."""
    found: dict[Label, Term] = {}

    def visit(term: Term) -> None:
        for node in shown(term):
            if node.op == "def" and node.label not in known and node.label.style != CHOSEN:
                if node.label not in found:
                    visit(node.args[0])
                if node.label not in found or any(arg.op != "var" for arg in found[node.label].args[1:]):
                    found[node.label] = node

    for term in terms_of(proof):
        visit(term)
    return list(found.values())


def _introduction(names: list[Term]) -> list[Text]:
    sentences: list[Text] = []
    waits = any(node in names for name in names if _description(name) for node in name.args[0].walk())
    names = names if waits else sorted(names, key=lambda name: not _description(name))
    run: list[Words] = []
    for at, name in enumerate(names):
        if name.args[1:] and name.args[0].op in ("eigval", "eigvec", "singval") and len(names) == 1:
            return [text("Write {} for {}.", name, name.args[0])]
        run.append(_description(name) or (Term("eq", name, name.args[0]),))
        if at + 1 == len(names) or bool(_description(names[at + 1])) != bool(_description(name)):
            sentences.append(text("Let {}." if _description(name) else "Put {}.", listed(run)))
            run = []
    return sentences


def _description(name: Term) -> Words | None:
    body = name.args[0]
    if body.op == "diag" and body.args[0].op == "eigvals":
        return words("{} be the diagonal matrix of eigenvalues of {}", name, body.args[0].args[0])
    if _is_run(body):
        return words(
            "{} hold the eigenvectors {} to {} of {} as its columns", name, *body.args[2].args, body.args[0].args[0]
        )
    factors = [unfolded(letter) for letter in product_of(body).word]
    if len(factors) > 2 and factors[-1].op == "rightvecs" and factors[0] is Term("leftvecs", *factors[-1].args).T:
        return words("{} be the diagonal matrix of its singular values", name) if not factors[-1].args[1:] else None
    if body.op == "eigvecs" and body.args[1:]:
        return words("{} hold the first {} eigenvectors of {} as its columns", name, body.args[1], body.args[0])
    return words(_DESCRIPTIONS[body.op], name, body.args[0]) if body.op in _DESCRIPTIONS and not body.args[1:] else None


def opened_at(term: Term, point: Mapping[Symbol, Term]) -> Term:
    """At other values of its variables, and without the names whose meaning that would change."""
    there = substitute(unfolded(term, lambda node: not node.free.isdisjoint(point) and not node.args[1:]), point)
    # The prover gives a subspace as the matrix that projects onto it.
    spaces = [node for node in there.walk() if node.op in ("proj", "dim") and not is_subspace(node.args[0])]
    return replaced(there, {x: x.args[0] if x.op == "proj" else Term("tr", x.args[0]) for x in spaces})
