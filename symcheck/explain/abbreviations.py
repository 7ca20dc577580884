"""Names for what recurs in a finished proof, and the sentences that introduce them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from symcheck.explain.names import CHOSEN, USUAL_LETTERS, free_name, is_run_of_eigenvectors, name_for, taken_names
from symcheck.explain.products import inverted, length, product_of, shown, unfolded
from symcheck.explain.proofs import Case, Chain, Proof, Text, Words
from symcheck.explain.setting import Page
from symcheck.explain.traversal import mapped, terms_of
from symcheck.explain.wording import listed, text, words
from symcheck.terms.shapes import BINDERS, OPTIMA, Label
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, number, replaced, var

MOST_NEW_NAMES = 4
LEAST_SAVING = 10  # in signs, for a name to be worth learning
_DESCRIPTIONS = {
    "eigvecs": "{} be the orthogonal matrix of eigenvectors of {}",
    "leftvecs": "{} be the orthogonal matrix of left singular vectors of {}",
    "rightvecs": "{} be the orthogonal matrix of right singular vectors of {}",
}
_SPECTRAL_NOUNS = {
    "eigval": "eigenvalues",
    "eigvec": "eigenvectors",
    "singval": "singular values",
    "leftvec": "left singular vectors",
    "rightvec": "right singular vectors",
}
LEAST_SPECTRAL_SAVING = 7
SHORT = "short"  # the style of `lambda_j` for `lambda_j(S)`
_INFERRING = [(word,) for word in ("Hence", "Therefore", "Thus", "Now")]


def _short(node: Term) -> Term:
    return Term("def", node, node.args[1], data=Label(node.op, SHORT))


def _of_one_matrix(page: Page, proof: Proof) -> Proof:
    """Where all eigenvalues and eigenvectors are those of one matrix, that is said once."""
    nodes = [node for term in terms_of(proof) for node in shown(term)]
    spectral = [node for node in nodes if node.op in _SPECTRAL_NOUNS]
    matrices = {node.args[0] for node in spectral}
    has_own_family = any(node.op == "def" and node.args[1:] for node in nodes)
    if len(matrices) != 1 or has_own_family or not (matrix := matrices.pop()).free <= set(page.claim.symbols):
        return proof
    if len(spectral) * length(matrix) < LEAST_SPECTRAL_SAVING or len(spectral) < 3:
        return proof
    indices = (
        node.args[1] for node in spectral if node.args[1].op == "var" and node.args[1].symbol.kind != "dimension"
    )
    j = next(indices, var(Symbol(free_name("j i k", number(1), taken_names(page)), kind="integer")))
    ops = [op for op in _SPECTRAL_NOUNS if any(node.op == op for node in spectral)]
    signs, nouns = [_short(Term(op, matrix, j)) for op in ops], [_SPECTRAL_NOUNS[op] for op in ops]
    opening = text("Write {} for the {} of {}.", listed(signs), listed(nouns), matrix)
    new = {node: _short(node) for node in spectral} | {node: node for node in page.written if node.op == "def"}
    return opening, *mapped(proof, lambda term: replaced(term, new))


def abbreviated(page: Page, proof: Proof) -> Proof:
    """With a name for each matrix of eigenvectors, and for the long terms that recur most."""
    proof = _of_one_matrix(page, proof)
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


def _weight(node: Term) -> int:
    if is_run_of_eigenvectors(node):
        return 2 * LEAST_SAVING
    is_spectral = node.op in _DESCRIPTIONS or (node.op == "diag" and node.args[0].op == "eigvals")
    return LEAST_SAVING if is_spectral and len(node.args) == 1 else length(node) - 2


def _worth_naming(node: Term) -> Iterator[Term]:
    """What the eye takes in as one piece."""
    if (
        is_run_of_eigenvectors(node)
        or (node.op in USUAL_LETTERS and (node.op != "Var" or node.args[0].op == "var"))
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
            if node.op == "def" and node.label not in known and node.label.style not in (CHOSEN, SHORT):
                if node.label not in found:
                    visit(node.args[0])
                if node.label not in found or any(arg.op != "var" for arg in found[node.label].args[1:]):
                    found[node.label] = node

    for term in terms_of(proof):
        visit(term)
    return list(found.values())


def _decomposition(names: list[Term]) -> tuple[Text, list[Term]] | None:
    """Left and right singular vectors belong together. The sentence that says so, and the names that it covers."""
    bodies = {name.args[0]: name for name in names}
    for left in (name for name in names if name.args[0].op == "leftvecs" and not name.args[0].args[1:]):
        matrix = left.args[0].args[0]
        if not (right := bodies.get(Term("rightvecs", matrix))) or any(x in names for x in matrix.walk()):
            continue
        if middle := next((name for name in names if _is_of_singular_values(name.args[0])), None):
            product = Term("eq", matrix, left * middle * right.T)
            return text("Let {} be a singular value decomposition.", product), [left, middle, right]
        said = "Let {} and {} be the left and right orthogonal factors of a singular value decomposition of {}."
        return text(said, left, right, matrix), [left, right]
    return None


def _is_of_singular_values(body: Term) -> bool:
    factors = [unfolded(letter) for letter in product_of(body).word]
    if len(factors) < 3 or factors[-1].op != "rightvecs" or factors[-1].args[1:]:
        return False
    return factors[0] is Term("leftvecs", *factors[-1].args).T


def _introduction(names: list[Term]) -> list[Text]:
    sentences: list[Text] = []
    if found := _decomposition(names):
        return [found[0], *_introduction([name for name in names if name not in found[1]])]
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
    if is_run_of_eigenvectors(body):
        return words(
            "{} hold the eigenvectors {} to {} of {} as its columns", name, *body.args[2].args, body.args[0].args[0]
        )
    if _is_of_singular_values(body):
        return words("{} be the diagonal matrix of its singular values", name)
    if body.op == "eigvecs" and body.args[1:]:
        return words("{} hold the first {} eigenvectors of {} as its columns", name, body.args[1], body.args[0])
    return words(_DESCRIPTIONS[body.op], name, body.args[0]) if body.op in _DESCRIPTIONS and not body.args[1:] else None
