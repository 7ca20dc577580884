"""A page's habits of notation, from one look at all its formulas: which names are functions, indices or words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from symcheck.documents.tokens import Token
from symcheck.syntax.latex.commands import ALPHABETS, INDEX_LETTERS
from symcheck.syntax.tree import Node, items, names_in, spelling
from symcheck.syntax.words import LATEX_FUNCTIONS

_WORDS = ("SSE", "SSR", "SST", "RSS", "TSS", "ESS", "MSE", "KL", "SS", "LL", "Bin", "Gam", "Dir", "Cat", "Ber", "Poi")
_USUAL_FUNCTIONS = ("f", "g", "Gamma")
DEVIATIONS = ("sigma", "sigmahat", "s")


def name_of(token: Token) -> str:
    """Only a special alphabet makes a letter another name."""
    return token.font + token.text if token.font in ALPHABETS and token.font != "under" else token.text


def nodes(tree: Node) -> Iterator[Node]:
    stack = [tree]
    while stack:
        yield (node := stack.pop())
        stack.extend(node.parts)


def letter_run(run: Sequence[Node], start: int) -> str:
    """The plain letters that stand side by side from here."""
    text = ""
    for item in run[start:]:
        if item.kind != "name" or item.at.font or len(item.at.text) > 1 or (text and item.at.gap):
            break
        text += item.at.text
    return text


class Notation:
    def __init__(self, trees: Iterable[Node]) -> None:
        self.indices = set(INDEX_LETTERS)
        self.marks_transposes = False  # by `^T`
        self._primed_squares = 0  # such as `X'X`
        self._primes_in_products = 0  # such as those of `a'b`, `a a'` and `(A B)'`
        self.varies_pi = False  # it is a probability, unless a number stands before it
        self.bold: Counter[str] = Counter()
        self.plain: Counter[str] = Counter()
        self._bare: set[str] = set()  # names that somewhere have no bracket after them
        self._called: set[str] = set()  # names that somewhere have one plain argument
        self._unsquared: set[str] = set()
        self._runs: dict[str, set[str]] = defaultdict(set)  # for each letter, the runs of letters that hold it
        self._updated: set[tuple[str, str]] = set()
        self._numbered: set[str] = set()  # vectors with a superscript that counts them, as in `(w^1)^T`
        self._summed: set[str] = set()
        self._subscripts: set[str] = set()
        self._powers: Counter[tuple[str, bool]] = Counter()  # each superscript, and whether a factor follows it
        for tree in trees:
            for node in nodes(tree):
                self._survey(items(node))
                self._survey_update(node)
                self._survey_numbered(items(node))
                self.varies_pi |= node.kind == "sum" and len(node.parts) == 2 and _is_complement_of_pi(node)
        # With `w^{t+1}` on a page, that and `w^t` are the values at two steps of an iteration.
        self.iterates = {(text, step) for text, now in self._updated for step in (now, f"{now}+1", f"{now}-1")}
        self.primes_are_names = self._primed_squares < 2 if self.marks_transposes else not self._primes_in_products
        self.iterates |= {(text, step) for text in self._numbered for step in "0123"}
        self.indices |= self._summed & self._subscripts
        # An adjoint is read as a transpose, so what is said of it is checked for real entries.
        stars, others = self._powers["*", True], self._powers["T", True] + self._powers["\\top", True]
        self.transposes = {"T", "\\top", "H", *(["*"] if stars > max(3, 2 * others, self._powers["*", False]) else [])}
        if self._powers["t", True] > 2 and not self.marks_transposes and "t" not in self._subscripts:
            self.transposes.add("t")

    def _survey(self, run: Sequence[Node]) -> None:
        word, left = "", 0
        for position, item in enumerate(run):
            if item.kind == "script":
                self._survey_script(item, run[position - 1])
                self._powers[item.value, any(after.kind == "name" for after in run[position + 1 : position + 2])] += 1
            if item.at.text == "'" and position:
                self._survey_prime(run[:position], run[position + 1 :])
            if item.kind != "name":
                continue
            if left <= 0:
                word = letter_run(run, position)
                left = len(word)
            text, left = name_of(item.at), left - 1
            self._runs[text].add(word)
            after = position + 1
            is_labelled = after < len(run) and run[after].kind == "script" and run[after].at.text == "_"
            (self.bold if item.at.font == "bold" else self.plain)[text + "_" * is_labelled] += 1
            while after < len(run) and run[after].at.text in ("_", "'"):
                after += 1
            following = run[after] if after < len(run) else item
            if following.kind != "script" or following.value not in ("2", "4"):
                self._unsquared.add(text + "_" * is_labelled)
            if following.kind != "group" or following.at.text != "(":
                self._bare.add(text + "_" * is_labelled)
            elif is_one_name(following.parts[0]) and not any(p.kind == "script" for p in run[after + 1 : after + 2]):
                self._called.add(text + "_" * is_labelled)

    def _survey_prime(self, before: Sequence[Node], after: Sequence[Node]) -> None:
        primed = spelling(before[-1])
        if after and spelling(after[0]) == primed:
            self._primed_squares += 1
        is_repeated = any(spelling(item) == primed for item in before[:-1])
        if after or is_repeated or before[-1].kind == "group" or primed.isupper():
            self._primes_in_products += 1

    def _survey_numbered(self, run: Sequence[Node]) -> None:
        for group, mark in pairwise(run):
            inner = items(group.parts[0]) if group.kind == "group" and mark.value in ("T", "\\top") else ()
            if len(inner) == 2 and inner[1].at.text == "^" and inner[1].value == "1":
                self._numbered.add(name_of(inner[0].at))

    def _survey_update(self, node: Node) -> None:
        """One such as `w^{t+1} = w^t + ...`."""
        head = items(node.parts[0]) if node.kind == "chain" else ()
        if len(head) not in (2, 3) or head[-1].at.text != "^" or str(head[-1].value) not in ("t+1", "tau+1", "k+1"):
            return
        if head[0].at.text.islower() and spelling(node.parts[1]).startswith(head[0].at.text):
            self._updated.add((name_of(head[0].at), head[-1].value.removesuffix("+1")))

    def _survey_script(self, script: Node, before: Node) -> None:
        if script.at.text == "^":
            self.marks_transposes |= script.value in ("T", "\\top")
        elif before.at.text in ("\\sum", "\\prod"):
            self._summed.update(token.text for token in names_in(script)[:1])
        else:
            self._subscripts.update(token.text for token in names_in(script) if token.text.islower())

    def is_function(self, text: str, is_labelled: bool) -> bool:
        key = text + "_" * is_labelled
        return key in self._called or key not in self._bare or text in _USUAL_FUNCTIONS

    def may_be_factor(self, text: str, is_labelled: bool) -> bool:
        return text + "_" * is_labelled in self._bare or text not in _USUAL_FUNCTIONS

    def has_two_fonts(self, text: str) -> bool:
        """Whether the letter is one name in bold type and another in plain type."""
        return self.bold[text] > 1 and self.plain[text] > 3 and text not in self.indices

    def is_variance(self, text: str, is_labelled: bool) -> bool:
        """Whether its square is a name of its own, as the page never takes the root."""
        return text in DEVIATIONS and text + "_" * is_labelled not in self._unsquared

    def is_word(self, letters: str) -> bool:
        """Whether letters side by side are one name, rather than a product."""
        if letters in _WORDS or letters in LATEX_FUNCTIONS:
            return True
        if letters[1:] in ("exp", "log"):
            return False
        is_alone = any(self._runs[letter] == {letters} for letter in letters)
        return len(letters) > 3 and letters[1:].islower() and (is_alone or len(set(letters) & set("aeiou")) > 0)


def _is_complement_of_pi(total: Node) -> bool:
    return total.at.text == "1" and total.parts[1].at.text == "pi" and spelling(total) == "1-pi"


def is_one_name(node: Node) -> bool:
    run = items(node)
    is_scripted = all(item.at.text == "_" or item.value in ("*", "(i)") for item in run[1:])
    return bool(run) and run[0].kind in ("name", "number") and is_scripted and spelling(node) != "-1"
