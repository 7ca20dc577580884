"""The prover's terms as the author would write them."""

from functools import cache, lru_cache, partial

from symcheck.explain.laws import transposes
from symcheck.explain.products import SUMS, inverted, length, on_nodes, product_of, summands, tidy
from symcheck.explain.setting import Setting
from symcheck.kernel.conditions import type_facts
from symcheck.kernel.normal_form import is_background
from symcheck.kernel.polynomials import Poly
from symcheck.prover.core.quantifiers import is_existence
from symcheck.terms.arithmetic import flipped
from symcheck.terms.entries import unit
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import DERIVATIVES, NOTHING, OPTIMA
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, conjunction, integer, number, substitute, var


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
