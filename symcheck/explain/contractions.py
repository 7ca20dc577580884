"""The move from a sum over entries, rows or columns to the product of matrices that it spells out."""

from symcheck.explain.laws import Say
from symcheck.explain.products import joined, letters, on_nodes, summands
from symcheck.explain.setting import Setting
from symcheck.explain.wording import CONTRACTION
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number, var

Word = list[Term | None]  # with None where the coordinate vector of the index stands


def as_products(setting: Setting, term: Term, say: Say) -> Term:
    def change(node: Term) -> Term | None:
        parts = summands(node.args[0]) if node.op == "sum" and node.args[1] is number(1) else []
        if len(parts) != 1 or "part" not in node.ops:
            return None
        i, product = var(node.bound[0]), parts[0]
        varying = [letters(x) for x in product.scalars if i.symbol in x.free]
        rest = joined(x for x in product.scalars if i.symbol not in x.free).times(
            product._replace(scalars=(), word=(), shape=SCALAR)
        )
        words = [_spelled(word, i) for word in (*varying, *([product.word] if product.word else []))]
        whole = _contracted(words, bool(product.word), node.args[2])
        if not whole or whole.shape != node.shape or setting.value(result := rest.term * whole) != setting.value(node):
            return None
        say("definition of the trace" if whole.op == "tr" else CONTRACTION)
        return result

    return on_nodes(term, change)


def _turned(word: Word) -> Word:
    return [x and flipped(x) for x in reversed(word)]


def _spelled(word: tuple[Term, ...], i: Term) -> Word:
    """`A[:, i]` is `A e`, and `x[i]` is `e' x`."""
    found: Word = []
    for letter in word:
        node = letter.args[0] if letter.op == "transpose" else letter
        if node.op != "part" or i not in node.args[1:]:
            found.append(letter)
            continue
        whole, *places = node.args
        if len(places) == 1:
            spelled: Word = [None, whole] if whole.shape[0].constant != 1 else [whole, None]
        else:
            kept = [Term("all") if place is i else place for place in places]
            core = whole if all(place.op == "all" for place in kept) else Term("part", whole, *kept)
            spelled = [*[None] * (places[0] is i), core, *[None] * (places[1] is i)]
        found += spelled if node is letter else _turned(spelled)
    return found


def _contracted(words: list[Word], has_word: bool, count: Term) -> Term | None:
    """The outer products of the coordinate vectors add up to the identity, and the vectors themselves to ones."""
    if len(words) == 2:
        first, second = words
        if has_word and second[-1] is None:
            first, second = second, first
        words = [
            [*(first if first[-1] is None else _turned(first)), *(second if second[0] is None else _turned(second))]
        ]
    word = words[0] if len(words) == 1 else []
    places, factors = [at for at, x in enumerate(word) if x is None], list(filter(None, word))
    if len(places) == 1:
        ones = Term("ones", count)
        return multiplied([x or (ones if places[0] else ones.T) for x in word])
    if len(places) == 2 and places[1] == places[0] + 1:
        return multiplied(factors)
    return Term("tr", multiplied(factors)) if places == [0, len(word) - 1] and factors else None
