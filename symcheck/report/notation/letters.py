"""The letters that stand for eigenvectors and their like in one section, chosen among those that its author left."""

from collections.abc import Collection

from symcheck.terms.term import Term
from symcheck.terms.text import to_text

_CHOICES = {
    "eigval": ("lambda", "mu", "nu", "theta", "kappa"),
    "singval": ("sigma", "s", "tau", "omega"),
    "eigvec": ("u", "v", "q", "w", "phi", "psi", "xi"),
    "leftvec": ("u", "p", "phi", "xi"),
    "rightvec": ("v", "q", "psi", "omega"),
}
SPECTRAL = (*_CHOICES, *(f"{name}s" for name in _CHOICES), "pair_eigval", "pair_eigvec", "pair_eigvecs")
_UNIT_VECTORS = ("e", "f", "g", "epsilon")


class Letters:
    """`directives` are the comments by which `symcheck check` will read the letters.

    `noted` has the terms, each with its letter, whose notation a reader may need to be told.
    """

    def __init__(self, names: Collection[str]) -> None:
        self.taken = {name.partition("_")[0] for name in names}
        self.chosen: dict[str | Term, str | None] = {}
        self.written: set[str] = set()
        self.directives: list[str] = []
        self.noted: dict[Term, str] = {}

    def note(self, term: Term, letter: str = "") -> None:
        self.noted.setdefault(term, letter)

    def for_function(self, function: str) -> str | None:
        """A matrix of vectors has the capital of their letter."""
        family = function.removesuffix("s")
        if family not in self.chosen:
            has_capital = family.endswith("vec")
            free = (
                x for x in _CHOICES[family] if x not in self.taken and not (has_capital and x.title() in self.taken)
            )
            self.chosen[family] = letter = next(free, None)
            self.taken |= {letter, letter.title()} if letter else set()
        if not (letter := self.chosen[family]):
            return None
        letter = letter.title() if function.endswith("vecs") else letter
        for name in (family, f"{family}s") if family in ("eigval", "singval") else (function,):
            if name not in self.written:
                self.written.add(name)
                self.directives.append(f"write {name} as {letter}")
        return letter

    def for_unit_vectors(self, identity: Term) -> str | None:
        """The columns of one identity matrix are a family, such as `e_i`."""
        if any(symbol.kind == "integer" or symbol.name in "ij" for symbol in identity.free):
            return None
        if identity not in self.chosen:
            self.chosen[identity] = letter = next((x for x in _UNIT_VECTORS if x not in self.taken), None)
            if letter:
                self.taken.add(letter)
                size = to_text(identity.args[0])
                self.directives.append(f"let {letter}_i = {to_text(identity)}[:, i] for i in 1..{size}")
        if letter := self.chosen[identity]:
            self.note(identity, letter)
        return letter
