"""Two sides and the sign between them, before they have shapes."""

from __future__ import annotations

from typing import NamedTuple

from symcheck.referee.expressions import (
    Expr,
    atoms,
    is_plain_name,
    letters,
    walk,
)

RELATIONS = {"=": "eq", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


class Relation(NamedTuple):
    left: Expr
    sign: str
    right: Expr

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.left, self.right


def is_transparent(derivative: Expr) -> bool:
    """Whether the body shows all that it owes to the variable."""
    body, variable = derivative.args
    inside = atoms(body)
    is_hidden = any(atom.op != "name" and variable.text in letters(atom) for atom in inside)
    is_nested = any(part.op == "derivative" and not is_transparent(part) for part in walk(body))
    is_entry = any(is_plain_name(index) for index in variable.args)
    is_shown = variable in inside or (is_entry and any(atom.text.lower() == variable.text.lower() for atom in inside))
    return is_shown and variable.op == "name" and not is_hidden and not is_nested
