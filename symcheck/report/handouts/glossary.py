"""What notation means, in words: for the place where it first appears, and for the names that an author gives it."""

from symcheck.report.document import Formula, Spans
from symcheck.report.handouts.prose import filled, joined, sentence
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.letters import SPECTRAL
from symcheck.report.notation.names import name_latex
from symcheck.terms.claims import Definition
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, var

_ORDERED = "in order of decreasing eigenvalue"
_NOUNS = {
    "eigval": "the {largest} eigenvalue of {A}",
    "eigvals": "the vector of the eigenvalues of {A} in decreasing order",
    "eigvec": f"the {{nth}} of a basis of {{orthonormal}} eigenvectors of {{A}}, {_ORDERED}",
    "eigvecs": f"a matrix whose columns are a basis of {{orthonormal}} eigenvectors of {{A}}, {_ORDERED}",
    "singval": "the {largest} singular value of {A}",
    "singvals": "the vector of the singular values of {A} in decreasing order",
    **{f"{side}vec": f"the {{nth}} {side} singular vector of {{A}}" for side in ("left", "right")},
    **{f"{side}vecs": f"the orthogonal matrix of {side} singular vectors of {{A}}" for side in ("left", "right")},
}
_FIRST_FEW = {
    "eigvecs": "the matrix of {orthonormal} eigenvectors of {A} for its {k} largest eigenvalues",
    **{f"{side}vecs": f"the matrix of the first {{k}} {side} singular vectors of {{A}}" for side in ("left", "right")},
}
_ALL = {
    "eigval": "the eigenvalues of {A} in decreasing order",
    "eigvec": f"{{orthonormal}} eigenvectors of {{A}}, {_ORDERED}",
    "singval": "the singular values of {A} in decreasing order",
}
_ORDINALS = {1: "first", 2: "second", 3: "third"}
# The notation, and what it is, of a matrix M or a vector v.
_SIGNS = {
    "pinv": ("M^{+}", "the Moore–Penrose pseudoinverse of {M}"),
    "sqrtm": ("M^{1/2}", "the positive semidefinite square root of {M}"),
    "adj": (r"\operatorname{adj}(M)", "the adjugate of {M}"),
    "chol": (r"\operatorname{chol}(M)", "the lower triangular Cholesky factor of {M}"),
    "cond": (r"\operatorname{cond}(M)", "the condition number of {M} in the spectral norm"),
    "vec": (r"\operatorname{vec}(M)", "the columns of {M} stacked into one vector"),
    "norm2": (r"\lVert \cdot \rVert_{2}", "the spectral norm"),
    "nuclear": (r"\lVert \cdot \rVert_{*}", "the nuclear norm"),
    "hadamard": (r"\odot", "the entrywise product"),
    "ones": (r"\mathbf{1}", "a vector of ones"),
    "indicator": (r"\mathbf{1}\{\cdot\}", "1 if the condition holds and 0 otherwise"),
    "proj": ("P_{V}", "the orthogonal projection onto {V}"),
    "normal_pdf": (r"\mathcal{N}(x; \mu, \Sigma)", "the normal density"),
    "mean": (r"\operatorname{mean}(M)", "the mean of the rows of {M}, as a column"),
    "cov": (r"\operatorname{cov}(M)", "the sample covariance matrix of the rows of {M}"),
    "corr": (r"\operatorname{corr}(M)", "the sample correlation matrix of the rows of {M}"),
    "divisor": (r"\operatorname{cov}_{d}(M)", "the covariance matrix of the {n} rows of {M}, with divisor {divisor}"),
    "column": ("M_{:,j}", "column {j} of {M}"),
    "row": ("M_{j,:}", "row {j} of {M}"),
    "span": ("i:j", "the range of indices from {i} to {j}"),
}
_GENERIC = {letter: Formula(letter) for letter in "MVnij"} | {"divisor": Formula("n - d")}


def _noun(printer: Printer, term: Term, table: dict[str, str] = _NOUNS) -> Spans:
    function = term.op.removeprefix("pair_")
    count = 2 if function != term.op else 1
    names, index = [Formula(printer.text(matrix)) for matrix in term.args[:count]], term.args[count:]
    parts: dict[str, Spans] = {"A": joined(((name,) for name in names), " relative to ")}
    parts["orthonormal"] = (names[1], "-orthonormal") if names[1:] else ("orthonormal",)
    if index and function != "singvals":
        place, latex = index[0].size or ONE, printer.text(index[0])
        nth: Spans = (Formula(latex if index[0].op in ("var", "num") else f"({latex})"), "th")
        parts["nth"] = (_ORDINALS[place.constant],) if place.constant in _ORDINALS else nth
        parts["largest"], parts["k"] = (*parts["nth"], " largest"), (Formula(latex),)
        if place is ONE or term.args[0].shape == (place, place):
            parts["largest"] = ("largest" if place is ONE else "smallest",)
            if term.op == "eigvec":
                return filled("a unit eigenvector of {A} for its {largest} eigenvalue", **parts)
        table = _FIRST_FEW if function in _FIRST_FEW else table
    return filled(table[function], **parts)


def described(printer: Printer, definition: Definition) -> Spans:
    """ "S be the covariance matrix of ...", if the definition only names what has a name in words."""
    term, body, bounds = definition.term, definition.term.args[0], definition.bounds
    if body.op == "data":
        name, *columns = body.table.words
        what = f"the columns {', '.join(columns)} of the table" if columns else "the table"
        subject = Formula(rf"{printer.text(term)} \in {printer.space(body.shape)}")
        return (subject, f" be {what} “{name}”, with one observation in each row")
    if bounds and body.args[-1:] == term.args[1:] and bounds[0].size is ONE:
        members = Formula(r", \dots, ".join(printer.member(printer.spelled(term.name), end).text for end in bounds))
        if body.op.removeprefix("pair_") in _ALL and bounds[1].size is body.args[0].shape[1]:
            return (members, " be ", *_noun(printer, body, _ALL))
        if body.op == "part" and body.args[1:-1] == (Term("all"),) and bounds[1].size is body.args[0].shape[1]:
            whole = body.args[0]
            what, of = ("standard basis", printer.space(body.shape)) if whole.op == "identity" else ("columns", "")
            return (members, f" be the {what} of ", Formula(of or printer.text(whole)))
    if body.op in SPECTRAL:
        noun = _noun(printer, body)
    elif body.op in ("mean", "cov", "corr"):
        matrix, *lost = body.args
        parts = {"M": Formula(printer.text(matrix)), "n": Formula(str(matrix.shape[0]))}
        parts["divisor"] = Formula(str(matrix.shape[0] - (lost[0].size or ONE))) if lost else parts["n"]
        noun = filled(_SIGNS["divisor" if lost else body.op][1], **parts)
    else:
        return ()
    members_range = (", for ", Formula(f"{printer.text(term.args[1])} = {printer.dots(*bounds)}")) if bounds else ()
    return (Formula(printer.text(term)), " be ", *noun, *members_range)


class Glossary:
    """Says what each piece of notation means, once, or again if its letter has meant something else since."""

    def __init__(self) -> None:
        self.told: dict[str, Spans] = {}

    def news(self, printer: Printer) -> Spans:
        """A sentence on what the printer has used since the last call."""
        assert printer.letters
        noted, printer.letters.noted = printer.letters.noted, {}
        clauses = []
        for term, letter in noted.items():
            for latex, meaning in _meanings(term, letter):
                if self.told.get(latex) != meaning:
                    self.told[latex] = meaning
                    clauses.append((Formula(latex), " is ", *meaning))
        return sentence(("Here ", *joined(clauses, "; ", "; and " if clauses[2:] else ", and "))) if clauses else ()


def _meanings(term: Term, letter: str) -> list[tuple[str, Spans]]:
    if term.op == "identity":
        space = Formula(Printer(()).space((term.shape[0], ONE)))
        basis = filled("the {i}th standard basis vector of {R}", i=_GENERIC["i"], R=space)
        return [(f"{name_latex(letter)}_{{i}}", basis)]
    if term.op in SPECTRAL:
        count = 2 if term.op.startswith("pair_") else 1
        matrices = [var(Symbol(name, term.args[0].shape)) for name in "MN"[:count]]
        index = [var(Symbol("k", kind="integer"))] if term.args[count:] else []
        script = "_{k}" if index and term.op != "singvals" else ""
        latex = f"{name_latex(letter)}{script}({', '.join(matrix.name for matrix in matrices)})"
        return [(latex, _noun(Printer(()), Term(term.op, *matrices, *index)))]
    kinds = ["divisor" if term.op == "cov" and term.args[1:] else term.op]
    if term.op == "part":
        selectors = [selector.op for selector in term.args[1:]]
        kinds = [kind for kind, selector in zip(("column", "row"), selectors, strict=False) if selector == "all"]
        kinds = ["span"] if "span" in selectors else kinds
    if term.op in ("pinv", "sqrtm") and term.shape == SCALAR:
        return []
    return [(_SIGNS[kind][0], filled(_SIGNS[kind][1], **_GENERIC)) for kind in kinds if kind in _SIGNS]
