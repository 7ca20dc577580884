"""The repair of a refereed step, in the page's own LaTeX."""

import re

from symcheck.checking.results import LinkResult
from symcheck.report.notation.formulas import Printer, names_in
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

_WORD = re.compile(r"[^\W\d]\w*")


class _Mimic(Printer):
    def __init__(self, term: Term, spellings: dict[str, str]) -> None:
        super().__init__(names_in(term))
        self.spellings = spellings

    def name(self, symbol: Symbol) -> str:
        if "(" in symbol.name:  # the value of an unknown function
            return _WORD.sub(lambda word: self._word(word[0]) or self.spelled(word[0]), symbol.name)
        return self._word(symbol.name) or super().name(symbol)

    def _word(self, name: str) -> str:
        if name in self.spellings:
            return self.spellings[name]
        if bare := name.endswith("prime") and name.removesuffix("prime"):
            return (self._word(bare) or self.spelled(bare)) + "'"
        stem, _, label = name.partition("_")
        if label == "plain":
            return self.spelled(stem)
        return self.spellings[stem] + f"_{{{label}}}" if stem in self.spellings else ""


def correction(link: LinkResult) -> str:
    """Only the side that changes."""
    if not link.grounds or not link.repairs:
        return ""
    wrong, right = link.link.statement, link.repairs[0].statement
    while right.is_statement and right.op == wrong.op:
        wrong, right = next(pair for pair in zip(wrong.args, right.args, strict=True) if pair[0] is not pair[1])
    spellings = dict(link.grounds.spellings)
    text = _Mimic(right, spellings).text(right)
    return text.replace(r"^{\top}", r"^\top").replace(r"^\top", spellings.get("'", r"^\top"))
