"""The repair of a refereed step, in the page's own LaTeX."""

from symcheck.checking.results import LinkResult
from symcheck.report.notation.formulas import Printer, names_in
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term


class _Mimic(Printer):
    def __init__(self, term: Term, spellings: dict[str, str]) -> None:
        super().__init__(names_in(term))
        self.spellings = spellings

    def name(self, symbol: Symbol) -> str:
        stem, _, label = symbol.name.partition("_")
        if stem not in self.spellings:
            return super().name(symbol)
        return self.spellings[stem] + (f"_{{{label}}}" if label else "")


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
