"""What the language demands of a claim by its form alone."""

from tests.soundness.naive.scopes import conjuncts, expectations, free_symbols
from tests.soundness.trees import ABSENT, BINDERS, CONNECTIVES, QUANTIFIERS, RANGES


def _calls(node, *functions):
    return [part for part in node.walk() if part.op == "call" and part.label in functions]


def demanded_error(claim):
    """The cause, if the claim must be an error."""
    if expectations(claim.statement) and not any(map(claim.is_random, claim.types)):
        return "nothing is random"
    ties = [free_symbols(assumption) for assumption in claim.assumptions if assumption.label == "="]
    for derivative in _calls(claim.statement, "diff", "grad"):
        body, variable = derivative.args
        held = free_symbols(body)
        reals = {symbol for symbol in held if not claim.is_integer(symbol)}
        if variable.label not in held and any(variable.label in tie and reals & tie for tie in ties):
            return "a derivative's variable is only tied to its expression"
    return None


def omits_finiteness(claim, conditions):
    """Whether the claim has the expectation of an exponential, which may be infinite, and no condition says so."""
    powers = [call.args[0] for mean in expectations(claim.statement) for call in _calls(mean, "exp")]
    is_listed = any("E(" in condition or "finite" in condition for condition in conditions)
    return not is_listed and any(claim.is_random(power.label) for power in powers)


def has_plain_conditions(claim):
    """Whether all that can exclude an instance compares integers, or single values with small constants.

    If such conditions can be met at all, they can be met with the sizes and values that are drawn.
    """

    def is_integer(node):
        is_linear = all(part.op in ("number", "name", "add", "sub", "neg") for part in node.walk())
        is_small = all(part.label in "01234" for part in node.walk() if part.op == "number")
        return is_linear and is_small and all(map(claim.is_integer, free_symbols(node)))

    def is_plain(node):
        if node.op in (*CONNECTIVES, "not", "chain", "neg"):
            return all(map(is_plain, node.args))
        if node.op in ("add", "sub") and node.args[1].op == "number":
            return is_integer(node.args[1]) and is_plain(node.args[0])
        if node.op == "index":
            return node.args[0].op == "name" and is_plain(node.args[0])
        if node.op in ("name", "member"):
            kind = claim.types.get(node.label, ABSENT)
            return kind != ABSENT and not {"unit", "orthogonal", "psd", "pd", "subspace", "singular"} & set(kind.words)
        return node == ABSENT or is_integer(node)

    conditions = list(claim.assumptions)
    for part in (part for statement in (claim.statement, *claim.assumptions) for part in statement.walk()):
        if part.op in ("implies", "or") or part.label in ("sqrt", "log", "inv", "indicator"):
            conditions.append(part.args[0])
        elif part.op == "pow" and not part.args[1].label.isdigit():
            conditions += part.args
        elif part.op == "div":
            conditions.append(part.args[1])
        elif part.op in QUANTIFIERS or part.label == "cond":
            return False
        elif part.op in BINDERS:
            conditions += conjuncts(part.args[1])
            conditions += [end for end in part.args[2:] if part.op in RANGES and _calls(end, "rank", "dim", "min")]
    return all(map(is_plain, conditions))
