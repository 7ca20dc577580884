"""What checking a claim yields."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from symcheck.kernel.certificates import Certificate
from symcheck.refuter.examples import Example
from symcheck.terms.claims import Claim, Link, Place, Unreadable
from symcheck.terms.term import Term
from symcheck.work import Tally

if TYPE_CHECKING:
    from symcheck.checking.meaning.occasions import Occasion

Verdict = Literal["given", "proved", "unchecked", "undecided", "refuted", "error"]  # from best to worst
VERDICTS: tuple[Verdict, ...] = ("proved", "undecided", "refuted", "error")  # those of a claim
FINDINGS: tuple[Verdict, ...] = ("refuted", "error")
INTERNAL_ERROR = "internal error"


class Repair(NamedTuple):
    """A statement near a refuted link, which was proved under the claim's hypotheses and `assumption`."""

    change: str  # such as "swap two factors"
    statement: Term
    assumption: Term | None = None


class Effort(NamedTuple):
    """One attempt on a link: what it did, its counted work, and for the prover where that went."""

    doing: str
    seconds: float
    tallies: tuple[Tally, ...] = ()


class Grounds(NamedTuple):
    """What the referee inferred for a step of a page. The verdict is true of this reading."""

    names: tuple[tuple[str, str, str], ...] = ()  # each with its type, and where that came from
    assumptions: tuple[Term, ...] = ()
    sources: tuple[str, ...] = ()  # where each assumption came from
    rewritten_by: tuple[Place, ...] = ()  # the formulas that were put into the step
    spellings: tuple[tuple[str, str], ...] = ()  # the page's own LaTeX for its names, and under `'` for a transpose
    hint: str = ""


class LinkResult(NamedTuple):
    link: Link
    verdict: Verdict
    message: str = ""  # why it is an error or undecided
    conditions: tuple[Term, ...] = ()
    certificate: Certificate | None = None  # of a link that the kernel proved; None if arithmetic settled it
    settled: bool = False  # arithmetic showed it to be true in each of its finitely many cases
    axioms: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()
    witness: Example | None = None  # of a proved link: an instance that meets every condition
    idle: Occasion | None = None  # without a witness: what no instance was found for
    counterexample: Example | None = None  # or, for an error, the instance that shows it
    repairs: tuple[Repair, ...] = ()
    notes: tuple[str, ...] = ()
    tried: tuple[str, ...] = ()
    goals: tuple[Term, ...] = ()  # what was left to prove
    disputed: bool = False  # the kernel and the evaluator disagree, so it stays undecided
    stopped: bool = False  # the clock ended a search, so another machine might have decided it
    seconds: float = 0.0
    trace: tuple[Effort, ...] = ()
    grounds: Grounds | None = None  # of a refereed step
    rivals: tuple[LinkResult, ...] = ()  # of its other readings, which all have this verdict

    @property
    def is_read(self) -> bool:
        """A refereed step has a statement only if it is proved or refuted."""
        return self.grounds is None or self.verdict in ("proved", "refuted")


class Result(NamedTuple):
    item: Claim | Unreadable
    links: tuple[LinkResult, ...] = ()  # one for each of a claim's links

    @property
    def verdict(self) -> Verdict:
        return max((link.verdict for link in self.links), key=get_args(Verdict).index, default="error")

    @property
    def expected(self) -> Verdict:
        return self.item.expected if isinstance(self.item, Claim) else "proved"

    @property
    def is_refereed(self) -> bool:
        return any(link.grounds for link in self.links)

    @property
    def as_expected(self) -> bool:
        return self.verdict not in FINDINGS if self.is_refereed else self.verdict == self.expected

    @property
    def deciding(self) -> LinkResult | None:
        """The first link that has the claim's verdict."""
        verdict = self.verdict
        return next((link for link in self.links if link.verdict == verdict), None)

    @property
    def place(self) -> Place:
        """Where to look: at the first wrong step of a chain, if it has one."""
        link = self.deciding
        return link.link.place if link and link.verdict != "proved" and len(self.links) > 1 else self.item.place

    @property
    def seconds(self) -> float:
        return sum(link.seconds for link in self.links)


def exit_code(results: Iterable[Result]) -> int:
    surprises = {result.verdict for result in results if not result.as_expected}
    return 2 if "error" in surprises else 1 if surprises - {"undecided"} else 3 if surprises else 0


def report_internal_error(message: str, place: Place) -> None:
    """A fault of symcheck's own costs only one verdict, but is always shown. The tests turn it into a failure."""
    from symcheck.checking import cache  # workers have no use for it

    if opened := cache.active.get():
        opened.is_sound = False
    warnings.warn_explicit(message, RuntimeWarning, place.file, place.line)
