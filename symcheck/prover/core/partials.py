"""The derivatives of unknown functions, from their normal form back to terms."""

from typing import Any

from symcheck.terms.entries import by_entries
from symcheck.terms.symbols import ONE, Shape, Symbol
from symcheck.terms.term import Term, number


def unknown_term(op: str, args: list[Any], shape: Shape) -> Term:
    """`args` are those of the atom, as terms."""
    count = next(i for i, arg in enumerate(args) if isinstance(arg, Symbol))
    f, rest = args[count], args[count + 1 :]
    call = Term("apply", *args[:count], data=f)
    if op == "apply":
        return call
    if op == "partial":
        places = tuple(place.size.constant for place in rest[2::3])
        return Term("partial", call, *rest[:2], *(x for i, x in enumerate(rest[2:]) if i % 3), data=places)
    places = tuple(place.size.constant for place in rest)
    sizes = [*f.shape, *(size for place in places for size in f.takes[place])]

    def entry(*indices: Term) -> Term:
        running = iter(indices)
        return Term("partial", call, *(number(1) if size is ONE else next(running) for size in sizes), data=places)

    return by_entries(shape, entry, call)
