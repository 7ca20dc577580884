"""What the search for instances hands to a report. All of it can be pickled."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from symcheck.terms.term import Term
from symcheck.terms.text import to_text

Remark = tuple[str | Term, ...]  # words and formulas
_PLAIN = ("num", "zeros", "identity")  # sides whose value goes without saying


class Value(NamedTuple):
    """`value` is a number or a block of numbers, with square roots where those are exact, and else with digits.

    That of a subspace is a span. Those of functions and of normal variables are polynomials.
    """

    name: Term
    value: Term
    exact: bool

    def __str__(self) -> str:
        return f"{to_text(self.name)} {'=' if self.exact else '~='} {to_text(self.value)}"

    def to_sympy(self) -> Any:
        import sympy

        def convert(term: Term) -> Any:
            if term.op == "num":
                return sympy.Rational(term.digits) if self.exact or term.digits.isdigit() else sympy.Float(term.digits)
            if term.op in ("var", "member", "part"):
                return sympy.Symbol(to_text(term))
            if term.op == "block":
                return sympy.Matrix(len(term.row_lengths), term.row_lengths[0], list(map(convert, term.args)))
            return builders[term.op](*map(convert, term.args))

        builders = {
            "spanned": lambda *vectors: [sympy.Matrix([vector]) for vector in vectors],
            "zeros": sympy.zeros,
            "transpose": sympy.transpose,
            "inv": lambda a: a**-1,
            "chol": lambda a: a.cholesky(hermitian=False),
            "norm": lambda a: sympy.Matrix([a]).norm(),
            "sqrt": sympy.sqrt,
            "add": sympy.Add,
            "mul": lambda a, b: a * b,
            "pow": sympy.Pow,
            "neg": lambda a: -a,
            "sub": lambda a, b: a - b,
            "div": lambda a, b: a / b,
        }
        return convert(self.value)


@dataclass(frozen=True)
class Example:
    """An instance that certainly meets every declaration, assumption and side condition."""

    values: tuple[Value, ...]  # of the symbols that bear on the link; a random one has its outcomes side by side
    sides: tuple[Value, ...] = ()
    choices: tuple[Value, ...] = ()  # of eigenvectors, if they matter
    remarks: tuple[Remark, ...] = ()
    chances: tuple[Term, ...] = ()  # of the outcomes, if there are several
    stored: Any = field(default=None, hash=False, repr=False)  # the whole instance, for JSON

    @property
    def notes(self) -> tuple[str, ...]:
        """The chances and the remarks, in plain text."""
        notes = ["".join(part if isinstance(part, str) else to_text(part) for part in each) for each in self.remarks]
        if self.chances:
            chances = ", ".join(to_text(chance).replace(" ", "") for chance in self.chances)
            notes.insert(0, f"random variables show their outcomes side by side, with probabilities {chances}")
        return tuple(notes)

    def lines(self) -> list[str]:
        telling = [
            side
            for side in self.sides
            if side.name.op not in _PLAIN and side.name is not side.value and side not in self.values
        ]
        choices = [f"choosing {choice}" for choice in self.choices]
        return [
            *map(str, self.values),
            *choices,
            *(str(side) for side in telling if side not in self.choices),
            *self.notes,
        ]


@dataclass(frozen=True)
class Counterexample(Example):
    digits: Term | None = None  # for a false `~=`: the right side as it should be printed


@dataclass(frozen=True)
class Misuse(Example):
    """The matrix in `eigval` or its kin is not symmetric here, or that in `sqrtm` is not psd."""

    message: str = ""


class Settled(NamedTuple):
    """The link is true in each of its finitely many cases."""

    cases: int
    notes: tuple[str, ...] = ()


class Empty(NamedTuple):
    """The link has finitely many cases, and a condition fails in each."""

    reason: str
