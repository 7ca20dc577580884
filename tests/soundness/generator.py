"""Seeded random sections of claim files: a story from `grammar.txt`, perhaps with slips, and perhaps a sequel."""

import re
from contextlib import suppress
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_UP, Decimal
from functools import cache
from pathlib import Path
from random import Random

from tests.soundness.naive.interpreter import Interpreter
from tests.soundness.naive.matrices import grid
from tests.soundness.naive.scalars import Undefined, Unknown
from tests.soundness.naive.scopes import Claim
from tests.soundness.parsing import parse
from tests.soundness.trees import (
    ABSENT,
    BINDERS,
    CONNECTIVES,
    QUANTIFIERS,
    RANGES,
    STATEMENTS,
    Node,
    name,
    names_in,
    number,
)

# Names that can stand for each other, and the declarations that they may get.
SORTS = {
    "a b c s t": ["? : scalar"] * 9 + ["? : positive scalar", "? : nonnegative scalar", "? : nonzero scalar"],
    "i j k": ["? : index n"],
    "u v w": ["? : vector n"] * 8 + ["? : unit vector n", "? : nonzero vector n"],
    "r": ["? : vector m"],
    "A B": ["? : matrix n x n"] * 9
    + [f"? : {word} matrix n x n" for word in ("invertible", "orthogonal", "diagonal", "skew", "symmetric")]
    + [f"? : {word} matrix n x n" for word in ("singular", "upper triangular")],
    "L": ["? : lower triangular matrix n x n", "? : upper triangular matrix n x n"],
    "P": ["? : pd matrix n x n"],
    "U V W": ["? : subspace n"],
    "R S": ["? : symmetric matrix n x n"] * 4 + ["? : psd matrix n x n", "? : pd matrix n x n"],
    "X": ["? : matrix m x n"],
    "x": ["?_i : scalar for i in 1..n"] * 5
    + ["?_i : positive scalar for i in 1..n", "?_i : scalar for i in 0..n", "?_i : scalar for i in 3..n"],
    "y z": ["? : random scalar"] * 12 + ["? : positive random scalar", "? : scalar"],
    "q": ["? : random vector n"],
}
KIN = {word: words.split() for words in SORTS for word in words.split()}
DECLARATIONS = {
    word: [parse("let " + text.replace("?", word)) for text in texts]
    for words, texts in SORTS.items()
    for word in words.split()
}
SWAPS = ["max min", "argmax argmin", "sum prod", "tr det rank", "sqrt abs log exp", "E Var", "psd pd symmetric"]
SWAPS += ["range null", "singular invertible"]
DUALS = {"each": "some", "some": "each", "forsome": "for"}
OTHER_SIGNS = {"=": "<= >= !=", "<=": "< >= =", ">=": "> <= =", "<": "<= >", ">": ">= <", "!=": "= >"}
BATCH = 2000  # sections in a file
DEPTH = 3  # of holes inside holes, after which the productions with the fewest holes are taken


def _is_hole(node):
    return node.label.startswith("$")


@cache
def grammar():
    """For each kind of hole: its parameters, and its productions as (weight, lines, number of holes)."""
    kinds = {}
    for line in Path(__file__).with_name("grammar.txt").read_text().splitlines():
        if header := re.fullmatch(r"(\w+)(?:\((.*)\))?:", line):
            productions = []
            kinds[header[1]] = (header[2] or "").replace(",", "").split(), productions
        elif line and not line.lstrip().startswith("#"):
            weight, text = re.fullmatch(r" +(?:(\d+)x )?(.*)", line).groups()
            productions.append((int(weight or 1), [parse(part) for part in text.split(" | ")], text.count("$")))
    return kinds


class _Writer:
    def __init__(self, random):
        self.random, self.lines, self.definitions = random, [], 0

    def production(self, kind, depth):
        """Its lines are written, and the last of its parts is returned."""
        productions = grammar()[kind][1]
        fewest = min(holes for *_, holes in productions)
        weights = [weight * max(0, 1 - depth / DEPTH) ** min(holes - fewest, 1) for weight, _, holes in productions]
        *lines, last = self.random.choices(productions, weights)[0][1]
        fillings = {}
        for line in lines:
            self.lines.append(self.filled(line, fillings, depth))
        return self.filled(last, fillings, depth)

    def filled(self, node, fillings, depth):
        node = node.mapped(lambda arg: self.filled(arg, fillings, depth))
        if not _is_hole(node):
            return node
        kind = node.label.strip("$0123456789")
        if kind == "digits":
            return self.digits(*node.args)
        parameters = grammar()[kind][0]
        if node.label not in fillings or not node.label[-1].isdigit():
            body = self.production(kind, depth if kind in ("statement", "fact") else depth + 1)
            if parameters and body.op not in STATEMENTS and self.random.random() < 0.3:
                body = Node("call", tuple(map(name, parameters)), self.define(body, parameters))
            fillings[node.label] = body
        found = fillings[node.label].substituted(dict(zip(parameters, node.args, strict=True)))
        if found.args and found.op not in STATEMENTS and self.random.random() < 0.06:
            return name(self.define(found, []))
        return found

    def define(self, body, parameters):
        word = "fgh"[self.definitions % 3] + "f" * (self.definitions // 3)
        self.definitions += 1
        self.lines.append(Node("define" if parameters else "let", (body,), " ".join([word, *parameters])))
        return word

    def digits(self, expression):
        """Its value as a book might print it, rightly or not."""
        entries = [0]
        with suppress(Unknown, Undefined):
            entries = grid(Interpreter(Claim(expression, (), {}, {})).value(expression, {})).flat
        unit = Decimal(10) ** -self.random.choice((0, 1, 1, 2, 3))
        rounding = self.random.choice((ROUND_HALF_EVEN, ROUND_HALF_EVEN, ROUND_DOWN, ROUND_DOWN, ROUND_UP))
        sign = self.random.choice((1, -1)) if "eigvec" in names_in(expression) else 1
        printed = [str(Decimal(sign * float(entry)).quantize(unit, rounding) + 0) for entry in entries]
        return parse(printed[0] if len(printed) == 1 else f"[{'; '.join(printed)}]")


def _slips(node, random):
    """What a careless hand might write for it."""
    op, args, label = node
    if op == "name" and label in KIN:
        yield name(random.choice(KIN[label]))
    if (op == "name" and label in ("i", "j", "k", "n")) or (op == "number" and label in ("1", "2", "3")):
        yield Node(random.choice(("add", "sub")), (node, number(1))) if op == "name" else number(int(label) + 1)
    if op in ("add", "sub"):
        yield Node("sub" if op == "add" else "add", args)
        yield args[0]
    if op in CONNECTIVES:
        yield random.choice([Node(random.choice(CONNECTIVES), args), Node(op, args[::-1]), args[1]])
    if op in ("neg", "not") or label in ("abs", "perp"):
        yield args[0]
    if op in DUALS:
        yield node._replace(op=DUALS[op])
    if op in BINDERS and args[1] != ABSENT:
        yield node.replaced((1,), ABSENT)
    if op == "chain" and label in OTHER_SIGNS:
        yield node._replace(label=random.choice(OTHER_SIGNS[label].split()))
    for group in map(str.split, SWAPS):
        if op in ("call", "is") and label in group:
            yield node._replace(label=random.choice(group))


def _slipped(tree, random):
    sizes = {(*path, 0) for path, node in tree.places() if node.op == "type" or node.label in ("I", "ones")}
    places = [(path, node) for path, node in tree.places() if path not in sizes]
    slips = [(path, slip) for path, node in places for slip in _slips(node, random) if slip != node]
    printed = any("~=" in node.words for node in tree.walk())  # whose right side must stay a number
    return tree if printed or not slips else tree.replaced(*random.choice(slips))


def needed_names(node, bound=frozenset()):
    """The names that must be declared."""
    if node.op in ("name", "member"):
        yield from {node.label} - bound
    binds = node.op in (*RANGES, *QUANTIFIERS, "define") or (node.op == "over" and node.args[2] != ABSENT)
    if node.op == "over" and not binds:
        yield from node.words
    for position, arg in enumerate(node.args):
        yield from needed_names(arg, bound | set(node.words) if binds and position < 2 else bound)


def _sequel(claim, writer):
    """The claim again, with the first as a lemma, after something has changed."""
    random, (statement,) = writer.random, claim.args
    words = sorted(set(needed_names(claim)) & set(KIN))
    if words and random.random() < 0.6:
        writer.lines.append(random.choice(DECLARATIONS[random.choice(words)]))
    elif random.random() < 0.5:
        writer.lines.append(Node("assume", (writer.production("condition", 1),)))
    if statement.op in ("implies", "or") and random.random() < 0.5:
        return Node("claim", statement.args[1:])
    return _slipped(claim, random) if random.random() < 0.6 else claim


def _declarations(lines, random):
    """For the names that are used before the story declares them, if it does."""
    declared = set()
    for line in lines:
        for word in needed_names(line):
            if word in KIN and word not in declared:
                declared.add(word)
                yield random.choice(DECLARATIONS[word])
        declared.add(line.label)


def random_section(seed):
    random = Random(seed)
    writer = _Writer(random)
    last = writer.production("story", 0)
    story = Node("section", (*writer.lines, last))
    for _ in range(random.choice((0, 0, 0, 1, 1, 2))):
        story = _slipped(story, random)
    writer.lines = list(story.args)
    if random.random() < 0.15:
        writer.lines.append(_sequel(story.args[-1], writer))
    section = Node("section", (*_declarations(writer.lines, random), *writer.lines))
    if "n" not in names_in(section):
        return section
    if random.random() < 0.12:
        return section.substituted({"n": number(random.choice((2, 3)))})
    return section._replace(args=(parse("let n : dimension"), *section.args))


def batches(count, seed):
    """Lists of sections, each for one file, until they hold `count` claims."""
    batch, serial = [], 0
    while count > 0:
        batch.append(section := random_section(f"{seed} {serial}"))
        serial += 1
        count -= len([line for line in section.args if line.op == "claim"])
        if len(batch) == BATCH or count <= 0:
            yield batch
            batch = []
