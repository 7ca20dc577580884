"""The fuzzer's own tree of a line of a claim file, and its text."""

from typing import NamedTuple


class Node(NamedTuple):
    """
    | op | args | label |
    | number, name, word | | the text |
    | member | index | the family |
    | call | arguments | the function |
    | chain | sides | the relations between them |
    | is | subject | the property |
    | index | base, then an index, `span` or `all` for each side | |
    | for, forsome | body, where, first, last | the bound names |
    | each, some | body, where, type | the bound names |
    | eigen | subject, matrix | `eigenvalue` or `eigenvector` |
    | over | objective, where, type | the variables |
    | type | sizes, or the ends of a `range` | the properties and the kind |
    | let | type or value, or a `for` of one | the name |
    | define | body | the name and the parameters |
    """

    op: str
    args: tuple = ()
    label: str = ""

    @property
    def words(self):
        return self.label.split()

    def walk(self):
        yield self
        for arg in self.args:
            yield from arg.walk()

    def mapped(self, change):
        return self._replace(args=tuple(map(change, self.args)))

    def places(self):
        """Each node, with the path that leads to it."""
        yield (), self
        for position, arg in enumerate(self.args):
            for path, node in arg.places():
                yield (position, *path), node

    def replaced(self, path, new):
        if not path:
            return new
        args = list(self.args)
        args[path[0]] = args[path[0]].replaced(path[1:], new)
        return self._replace(args=tuple(args))

    def substituted(self, values):
        """Blind to binders."""
        if self.op == "name":
            return values.get(self.label, self)
        return self.mapped(lambda arg: arg.substituted(values))


ABSENT = Node("absent")
CONNECTIVES = ("iff", "implies", "or", "and")
RANGES, QUANTIFIERS = ("for", "forsome"), ("each", "some")
BINDERS = (*RANGES, *QUANTIFIERS, "over")
STATEMENTS = (*CONNECTIVES, "not", "chain", "is", "eigen", *RANGES, *QUANTIFIERS)
SIGNS = {"add": " + ", "sub": " - ", "div": " / "}
LEVELS = [BINDERS, *zip(CONNECTIVES), ("not",), ("chain", "is", "eigen"), ("add", "sub"), ("neg",), ("mul", "div")]
LEVELS += [("pow", "transpose")]
TIGHTNESS = {op: level for level, ops in enumerate(LEVELS) for op in ops}


def name(label):
    return Node("name", label=label)


def number(value):
    return Node("number", label=str(value))


def names_in(node):
    return {part.label for part in node.walk() if part.op in ("name", "member", "call")}


def to_text(node, spaces_multiply=True):
    """With no more brackets than the language needs. Between the entries of a matrix, products get a `*`."""

    def show(arg, at_least=0):
        text = to_text(arg, spaces_multiply and node.op != "row")
        return f"({text})" if TIGHTNESS.get(arg.op, len(LEVELS)) < at_least else text

    def where(condition):
        return "" if condition == ABSENT else f" where {show(condition, 1)}"

    level, words = TIGHTNESS.get(node.op), node.words
    quantifier = "for some" if node.op.endswith("some") else "for"
    match node.op, node.args:
        case "number" | "name" | "word", _:
            return node.label
        case "member", (index,):
            return f"{node.label}_{show(index)}" if index.op in ("name", "number") else f"{node.label}_({show(index)})"
        case "call" | "tuple", args:
            return f"{node.label}({', '.join(map(show, args))})"
        case "add" | "sub" | "div", (left, right):
            return show(left, level) + SIGNS[node.op] + show(right, level + 1)
        case "mul", (left, right):
            factor = show(right, level + 1)
            is_spaced = spaces_multiply and not factor[0].isdigit()
            return show(left, level) + (" " if is_spaced else " * ") + factor
        case "neg", (operand,):
            return "-" + show(operand, level + 1)
        case "pow", (base, exponent):
            return f"{show(base, level + 1)}^" + (show(exponent) if not exponent.args else f"({show(exponent)})")
        case "transpose", (operand,):
            return show(operand, level + 1) + "'"
        case "index", (base, *parts):
            return f"{show(base, len(LEVELS))}[{', '.join(map(show, parts))}]"
        case "all", _:
            return ":"
        case "span", (first, last):
            return f"{show(first)}..{show(last)}"
        case "matrix", rows:
            return f"[{'; '.join(map(show, rows))}]"
        case "row", entries:
            return ", ".join(map(show, entries))
        case "chain", (first, *rest):
            return show(first) + "".join(f" {sign} {show(side)}" for sign, side in zip(words, rest, strict=True))
        case "is", (subject,):
            return f"{show(subject)} is {node.label}"
        case "eigen", (subject, matrix):
            return f"{show(subject)} is {node.label} of {show(matrix)}"
        case "not", (statement,):
            return f"not ({show(statement)})"
        case op, (left, right) if op in CONNECTIVES:
            return f"{show(left, level + 1)} {op} {show(right, level + 1)}"
        case "for" | "forsome", (body, condition, first, last):
            return f"{show(body, 1)} {quantifier} {', '.join(words)} in {show(first)}..{show(last)}{where(condition)}"
        case "each" | "some", (body, condition, kind):
            return f"{show(body, 1)} {quantifier} {node.label} : {show(kind)}{where(condition)}"
        case "over", (objective, condition, kind):
            typed = "" if kind == ABSENT else f" in {show(kind)}" if kind.label == "range" else f" : {show(kind)}"
            return f"{show(objective)} over {', '.join(word + typed for word in words)}{where(condition)}"
        case "type", sizes if node.label == "range":
            return "..".join(map(show, sizes))
        case "type", sizes:
            return f"{node.label} {' x '.join(map(show, sizes))}".strip()
        case "let", (meaning,):
            is_family = meaning.op == "for"
            sign = ":" if (meaning.args[0] if is_family else meaning).op == "type" else "="
            return f"let {node.label}{'_' + meaning.label if is_family else ''} {sign} {show(meaning)}"
        case "define", (body,):
            return f"let {words[0]}({', '.join(words[1:])}) = {show(body)}"
        case "assume" | "claim", (statement,):
            return f"{node.op} {show(statement)}"
        case "section", lines:
            return "\n".join(map(show, lines))
    raise ValueError(f"no text for {node}")
