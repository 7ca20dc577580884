"""What the rules of notation share: the names in scope, and a table with the rule of each operator."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from string import ascii_lowercase

from symcheck.report.notation.letters import Letters
from symcheck.report.notation.names import DIFFERENTIAL, name_latex, split_label
from symcheck.report.notation.pieces import LOWERED, PRODUCT, RAISED, Piece, at_least, fence, join, lowered
from symcheck.syntax.words import TAKES_FACTOR, TAKES_POWER
from symcheck.terms.counts import counted
from symcheck.terms.symbols import ONE, SCALAR, Shape, Symbol
from symcheck.terms.term import Term, integer

Rule = Callable[..., Piece]  # takes the printer, the term and its arguments
_RULES: dict[str, Rule] = {}


def rule(*ops: str) -> Callable[[Rule], Rule]:
    """An operator without a rule is printed as a function."""

    def register(function: Rule) -> Rule:
        _RULES.update(dict.fromkeys(ops, function))
        return function

    return register


class Printer:
    """`names` are in scope, so notation must not clash with them.

    With `letters`, eigenvectors and their like get letters, as in a book. A document must then say what they mean.
    """

    def __init__(
        self,
        names: Collection[str],
        declared: Iterable[Symbol] = (),
        assumptions: Sequence[Term] = (),
        letters: Letters | None = None,
    ) -> None:
        self.names, self.declared = names, {symbol.name: symbol for symbol in declared}
        self.assumptions, self.letters = assumptions, letters
        self.stems = {name.partition("_")[0] for name in names if "_" in name}
        self.counts = dict(filter(None, map(counted, assumptions)))
        self.indices: list[Symbol] = []  # those that a theorem fixes, whose letters no sum in it should take
        self.renamed: dict[Symbol, str] = {}
        self.is_read_back = True  # false inside a proof, which only people read

    def piece(self, term: Term) -> Piece:
        if special := _RULES.get(term.op):
            return special(self, term, *term.args)
        return self.function(term)

    def function(self, term: Term) -> Piece:
        self.gloss(term)
        piece = self.call(term.operator.latex or rf"\operatorname{{{term.op}}}", term.args)
        # A factor after `cos(a + b)` could be read as part of the argument.
        is_open = self.is_read_back and term.op in TAKES_FACTOR and term.args[0].op in ("add", "sub")
        return piece._replace(open=term.op) if is_open else piece

    def text(self, term: Term) -> str:
        return self.piece(term).text

    def side(self, term: Term) -> Piece:
        """A term whose place gives its shape."""
        return Piece("0") if term.op == "zeros" else self.piece(term)

    def listed(self, terms: Iterable[Term]) -> Piece:
        return join(", ", map(self.piece, terms))

    def name(self, symbol: Symbol) -> str:
        return self.spelled(self.renamed.get(symbol, symbol.name))

    def rename(self, symbol: Symbol, also_taken: Iterable[str] = ()) -> None:
        taken = {*self.names, *self.stems, *self.renamed.values(), *also_taken}
        taken |= self.letters.taken if self.letters else set()
        usual = "ijklmrs" if symbol.is_integer else "wzyst" if symbol.shape[1] is ONE else "WZYMNKLC"
        spare = (letter for letter in usual + ascii_lowercase if letter not in taken)
        self.renamed[symbol] = next(spare, f"{symbol.name}{len(taken)}")

    def spelled(self, name: str) -> str:
        """`S12` and `Sxy` have a subscript, unless that would make them parts of an `S`.

        `dX` is the differential of `X`, unless it is one of the author's names.
        """
        if name not in self.names and name.startswith("d") and (len(name) == 2 or name[1:] in self.names):
            return DIFFERENTIAL + self.spelled(name[1:])
        stem, script = split_label(name)
        return f"{name_latex(stem)}_{{{script}}}" if script and self.is_free(stem) else name_latex(name)

    def is_free(self, letter: str) -> bool:
        return letter not in self.names and letter not in self.stems

    def gloss(self, term: Term) -> None:
        """The notation of this term is one that a reader may not know."""
        if self.letters:
            self.letters.note(term)

    def call(self, head: str, arguments: Iterable[Term]) -> Piece:
        return fence(self.listed(arguments), head=head)

    def raised(self, base: Term, exponent: str) -> Piece:
        piece = at_least(LOWERED, self.piece(base))
        is_open = base.op in TAKES_POWER and base.args[0].op not in ("var", "def", "member")
        # Books mean the trace of the inverse by tr(A)^-1, and often a part of the inverse by A_{ij}^-1.
        is_of_matrix = base.op == "tr" or (base.op == "part" and len(base.args) == 3)
        is_block = is_of_matrix and base.shape != SCALAR and exponent != r"\top"
        if is_open or is_block or (is_of_matrix and exponent[0] in "-+"):
            piece = fence(piece)
        return Piece(f"{piece.text}^{{{exponent}}}", RAISED, piece.height)

    def member(self, name: str, index: Term) -> Piece:
        return lowered(Piece(f"{{{name}}}" if "_{" in name else name), self.text(index))

    def dimensions(self, sizes: Iterable[Term]) -> str:
        return r" \times ".join(at_least(PRODUCT, self.piece(size)).text for size in sizes)

    def space(self, shape: Shape) -> str:
        if shape == SCALAR:
            return r"\mathbb{R}"
        sizes = self.text(integer(shape[0])) if shape[1] is ONE else self.dimensions(map(integer, shape))
        return rf"\mathbb{{R}}^{{{sizes}}}"

    def dots(self, first: Term, last: Term) -> str:
        """The integers of a range."""
        is_pair = first.size is not None and last.size is first.size + 1
        return self.text(first) + (", " if is_pair and last.op == "num" else r", \dots, ") + self.text(last)
