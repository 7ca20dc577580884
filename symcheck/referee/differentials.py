"""The rules of matrix calculus for `d(...)`, which leave only the differentials of names."""

from symcheck.referee.expressions import ATOMS, Expr, Unsupported, atoms, make, name, number, rewritten, walk

_D, _NONE = name("d"), number(0)


def is_differential(part: Expr) -> bool:
    return part.op == "call" and part.args[0] == _D and not part.text


def expanded_differentials(left: Expr, right: Expr) -> tuple[Expr, Expr]:
    """A name is held fixed unless it stands under a differential on the right, where the page has applied the rules."""
    varying = {atom for part in walk(right) if is_differential(part) for atom in atoms(part.args[1])}

    def expanded(part: Expr) -> Expr | None:
        return _differential(part.args[1], varying) if is_differential(part) and part.args[1].op not in ATOMS else None

    try:
        return (rewritten(left, expanded), rewritten(right, expanded)) if varying else (left, right)
    except Unsupported:
        return left, right


def _differential(expr: Expr, varying: set[Expr]) -> Expr:
    if varying.isdisjoint(atoms(expr)):
        return _NONE
    if expr.op in ATOMS:
        return make("call", _D, expr)
    op, args = expr.text if expr.op == "apply" else expr.op, list(expr.args)
    changes = {at: change for at, arg in enumerate(args) if (change := _differential(arg, varying)) != _NONE}
    if op in ("add", "neg", "transpose", "tr", "vec", "sum"):
        return make("add", *changes.values()) if op == "add" else expr.with_args([changes[0], *args[1:]])
    if op in ("mul", "dot", "hadamard", "kron"):
        return make("add", *(expr.with_args([*args[:at], change, *args[at + 1 :]]) for at, change in changes.items()))
    if changes.keys() != {0}:
        raise Unsupported
    inverse = make("pow", args[0], number(-1))
    if expr == inverse:
        return make("neg", make("mul", inverse, changes[0], inverse))
    if op == "div":
        return make("div", changes[0], args[1])
    if op == "det":
        return make("mul", expr, make("apply", make("mul", inverse, changes[0]), text="tr"))
    if op == "log":
        return make("div", changes[0], args[0])
    raise Unsupported
