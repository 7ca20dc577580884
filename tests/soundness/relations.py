"""Changes to a section whose effect on its verdicts needs no oracle. Each gives None where it does not apply."""

from itertools import count

from tests.soundness.trees import ABSENT, BINDERS, QUANTIFIERS, RANGES, Node, name, names_in

SPARE_NAMES = [first + second for first in "op" for second in "opldeg"]


def _defined(section):
    """The position of each definition, by its name."""
    lines = enumerate(section.args)
    return {line.words[0]: k for k, line in lines if line.label and line.args[0].op not in ("type", "for")}


def _is_variable(word, node):
    """Whether a derivative, an optimum or a quantifier in the node varies it."""
    return any(
        (part.op in ("over", *QUANTIFIERS) and word in part.words)
        or (part.label in ("diff", "grad") and part.args[1].label == word)
        for part in node.walk()
    )


def _renamed_ranges(node, spare):
    """Each `for` gets new names."""
    node = node.mapped(lambda arg: _renamed_ranges(arg, spare))
    if node.op not in RANGES or any(_is_variable(word, node) for word in node.words):
        return node
    return _rebound(node, spare)


def _rebound(binder, spare):
    new = {word: name(next(spare)) for word in binder.words}
    inside = (arg.substituted(new) for arg in binder.args[:2])
    return Node(binder.op, (*inside, *binder.args[2:]), " ".join(variable.label for variable in new.values()))


def _spare_names():
    return (word + "o" * length for length in count() for word in SPARE_NAMES)


def renamed(section):
    """Every bound name that can be is renamed: of ranges, of parameters, and of optima with the type in place."""
    spare, defined = _spare_names(), set(_defined(section))

    def optima(node):
        node = node.mapped(optima)
        is_typed = node.op in ("over", *QUANTIFIERS) and node.args[2] != ABSENT
        reaches = names_in(node) & defined or any(_is_variable(word, arg) for word in node.words for arg in node.args)
        return _rebound(node, spare) if is_typed and not reaches else node

    def line_renamed(line):
        line = optima(_renamed_ranges(line, spare))
        if line.op != "define" or any(_is_variable(word, line) for word in line.words):
            return line
        new = {word: name(next(spare)) for word in line.words[1:]}
        return line.substituted(new)._replace(label=" ".join([line.words[0], *(n.label for n in new.values())]))

    changed = section.mapped(line_renamed)
    return changed if changed != section else None


def written_out(section):
    """The last definition is written out, unless that would capture a name or lose an argument's conditions."""
    if not (defined := _defined(section)):
        return None
    word = max(defined, key=defined.get)
    definition, later = section.args[defined[word]], section.args[defined[word] + 1 :]
    parameters, spare = definition.words[1:], _spare_names()
    (body,) = _renamed_ranges(definition, spare).args
    ops = {part.label if part.op == "call" else part.op for part in body.walk()}
    if any(line.op == "let" or (line.op == "assume" and "over" in ops) for line in later):
        return None
    clashes = []

    def write(node):
        node = node.mapped(write)
        if node.label != word:
            return node
        for parameter, argument in zip(parameters, node.args, strict=True):
            may_be_skipped = ops & {*BINDERS, "indicator"}
            is_total = all(part.op in ("name", "number", "add", "sub", "mul", "neg") for part in argument.walk())
            is_opaque = names_in(argument) & set(defined) or names_in(body) & set(defined)
            clashes.append(parameter not in names_in(body) or (may_be_skipped and not is_total))
            clashes.append(ops & {"E", "Var", "Cov"} or (is_opaque and ops & {"over", *QUANTIFIERS, "diff", "grad"}))
            clashes.extend(_is_variable(other, body) for other in (parameter, *names_in(argument)))
        return body.substituted(dict(zip(parameters, node.args, strict=True)))

    lines = tuple(write(_renamed_ranges(line, spare)) for line in later)
    changed = section._replace(args=section.args[: defined[word] + 1] + lines)
    return None if any(clashes) else changed


def moved(section):
    """The section itself, which is checked again among other neighbours and in the opposite order."""
    return section


def negated(section):
    last = section.args[-1]
    return section._replace(args=(*section.args[:-1], Node("claim", (Node("not", last.args),))))


RELATIONS = {"written out": written_out, "renamed": renamed, "moved": moved, "negated": negated}


def breach(relation, before, after):
    """The fault in these lists of verdicts, if any. A change to or from `undecided` is none."""
    if relation == "negated":
        return "proved, and so is its negation" if before[-1] == after[-1] == "proved" else None
    for old, new in zip(before, after, strict=True):
        if old != new and "undecided" not in (old, new):
            return f"{old}, but {new} when {relation}"
    return None
