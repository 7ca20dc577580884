"""The places in a statement where a slip may stand, and how to put something else there."""

from collections.abc import Callable, Iterator, Sequence

from symcheck.terms.shapes import BINDERS, DERIVATIVES, OPTIMA, VECTORS
from symcheck.terms.term import Term, number

Route = tuple[tuple[Term, int], ...]  # from the statement down: each term on the way, and which argument comes next

NAMED = ("var", "member", "def")
SIZED = ("identity", "zeros", "ones")
RANKED = ("eigval", "singval", "pair_eigval", "pair_eigvec", *VECTORS)


def _editable(term: Term) -> Sequence[int]:
    """The arguments in which to look. Sizes, limits and the variable of a derivative are not among them."""
    if term.op in SIZED:
        return ()
    if term.op in (*RANKED, "cov"):
        return [at for at, arg in enumerate(term.args) if at == 0 or arg.size is None]
    if term.op in ("def", "singvals", *DERIVATIVES) or (term.op in BINDERS and term.op not in OPTIMA):
        return (0,)
    return range(len(term.args))


def places(term: Term, into_definitions: bool = True, route: Route = ()) -> Iterator[tuple[Term, Route]]:
    """Each term before its parts, and those from right to left."""
    yield term, route
    for position in reversed(_editable(term)) if into_definitions or term.op != "def" else ():
        yield from places(term.args[position], into_definitions, (*route, (term, position)))


def put(new: Term, route: Route) -> Term:
    """The whole statement, with this at the end of the route."""
    for parent, position in reversed(route):
        new = _rebuilt(parent, [*parent.args[:position], new, *parent.args[position + 1 :]])
    return new


def rewritten(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node not in done:
            editable = _editable(node)
            done[node] = rule(node) or _rebuilt(
                node, [visit(arg) if at in editable else arg for at, arg in enumerate(node.args)]
            )
        return done[node]

    return visit(term)


def _rebuilt(term: Term, args: list[Term]) -> Term:
    """A definition whose body has changed no longer goes by its name."""
    if tuple(args) == term.args:
        return term
    return args[0] if term.op == "def" else tidied(term.with_args(args))


def tidied(term: Term) -> Term:
    """Without what an edit leaves over at the top: a factor or exponent 1, two signs, a root under a square."""
    op, args, one = term.op, term.args, number(1)
    if op in ("mul", "div", "pow") and args[1] is one:
        return args[0]
    if op == "mul" and args[0] is one:
        return args[1]
    if op == "mul" and args[0].op == "div" and args[0].args[0] is one and args[1].op == "num":
        return args[1] / args[0].args[1]
    if op in ("mul", "div") and "neg" in (args[0].op, args[1].op):
        position = 0 if args[0].op == "neg" else 1
        return tidied(-tidied(term.with_args(arg.args[0] if at == position else arg for at, arg in enumerate(args))))
    if op in ("add", "sub") and args[1].op == "neg":
        return Term("sub" if op == "add" else "add", args[0], args[1].args[0])
    if op in ("neg", "transpose", "inv") and args[0].op == op:
        return args[0].args[0]
    if op == "pow" and args[1] is number(2) and args[0].op in ("sqrt", "sqrtm"):
        return args[0].args[0]
    return term
