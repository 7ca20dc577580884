"""Reading a written proof. `README.md` beside this file describes the form."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from symcheck.explain.book.entries import Entry, entry_named, read
from symcheck.explain.names import CHOSEN
from symcheck.explain.proofs import Case, Chain, Cite, Proof, Step, Text, Words
from symcheck.explain.traversal import mapped
from symcheck.prover.hints import METHODS
from symcheck.prover.library.loading import library
from symcheck.terms.claims import Claim
from symcheck.terms.term import Term

_RELATION = re.compile(r"(?:^| )(=|<=|>=|<|>) ")
_STATEMENT = re.compile(r" (=|<=|>=|<|>|!=|~|is|subset) | in (perp|span|range|null|[UVW])\b|^independent\(")
_LAST_WORDS = re.compile(r"(?<=\.) (?=[A-Z][\w ]*,?(?: @@.*)?$)")
_ARGUMENTS = r"(?:\{[^{}]*\})?"
_SPAN = re.compile(rf"(`[^`]*`| ?@@\w+{_ARGUMENTS}|@\w+{_ARGUMENTS})")


class Assertion(NamedTuple):
    claim: Claim  # its link has the hints of its line
    supposing: tuple[Term, ...]  # in a case


class Script(NamedTuple):
    proof: Proof
    assertions: list[Assertion]


class _Reader:
    """Goes through the script twice: to collect its formulas, which are read together, and to put them in."""

    def __init__(self, claims: list[Claim] | None) -> None:
        self.claims = claims
        self.formulas: list[str] = []
        self.assertions: list[Assertion] = []
        self.supposing: tuple[Term, ...] = ()

    def formula(self, source: str, hints: str = "", is_asserted: bool = True) -> Term:
        is_statement = bool(_STATEMENT.search(source))
        self.formulas.append(f"claim {source}{hints}" if is_statement else f"claim {source} = {source}")
        if self.claims is None:
            return Term("and")
        claim = self.claims[len(self.formulas) - 1]
        if is_statement and is_asserted:
            self.assertions.append(Assertion(claim, self.supposing))
        return claim.statement if is_statement else claim.statement.args[0]

    def words(self, source: str, hints: str, is_asserted: bool = True) -> Words:
        spans: list[str | Term | Cite] = []
        for span in filter(None, _SPAN.split(source)):
            if span.startswith("`"):
                spans.append(self.formula(span.strip("`?"), hints, is_asserted and span[1] != "?"))
            elif not span.lstrip().startswith("@@"):
                spans.append(_cited(span).cite if span.startswith("@") else span)
        return tuple(spans)

    def proof(self, lines: list[str]) -> Proof:
        """Each case runs to the next, or to the end."""
        starts = [at for at, line in enumerate(lines) if line.startswith("case ")]
        parts = list(self.passage(lines[: starts[0]] if starts else lines))
        for start, end in pairwise([*starts, len(lines)]):
            heading = self.words(lines[start].removeprefix("case "), "", is_asserted=False)
            self.supposing = tuple(span for span in heading if isinstance(span, Term))
            parts.append(Case(heading, self.passage(lines[start + 1 : end])))
        return tuple(parts)

    def passage(self, lines: list[str]) -> Proof:
        parts: list[Text | Chain | Case] = []
        last = ""
        for line in lines:
            hints = _hints(line)
            if not line.startswith(" "):
                # Names are introduced between sentences, so one that runs on into a chain stands alone.
                parts += [Text(self.words(sentences, hints)) for sentences in _LAST_WORDS.split(line)]
                continue
            formula, _, remark = (half.strip() for half in line.partition("#"))
            earlier = parts.pop() if _RELATION.match(formula) else None
            reason = tuple(self.words(remark, hints))
            step = Step(self.formula(f"{last} {formula}" if earlier else formula, hints), reason)
            parts.append(Chain((*earlier.steps, step) if isinstance(earlier, Chain) else (step,)))
            last = _RELATION.split(formula, maxsplit=1)[-1]
        return tuple(parts)


def _cited(span: str) -> Entry:
    entry = entry_named(span.strip("@ ").partition("{")[0])
    assert entry, span
    return entry


def _hints(line: str) -> str:
    """For the prover: each library lemma that is named, or that a named entry stands for."""
    hints = []
    for name, arguments in re.findall(r"@(\w+)(?:\{([^{}]*)\})?", line):
        is_library_name = name in (*METHODS, *library().by_name)
        for source in [name] if is_library_name else (one for one in _cited(name).sources if one in library().by_name):
            hints.append(f"{source}({arguments})" if arguments else source)
    return f"  by {', '.join(hints)}" if hints else ""


@cache
def script_of(entry: Entry) -> Script:
    lines = [line for line in entry.script.splitlines() if line.strip() and not line.startswith("#")]
    lets = [line for line in lines if line.startswith(("let ", "choose "))]
    lines = [line for line in lines if line not in lets]
    (collector := _Reader(None)).proof(lines)
    declarations = (re.sub("^choose", "let", line) for line in lets)
    reader = _Reader(read("\n".join([entry.heading, *declarations, *collector.formulas]), entry.name)[1:])
    chosen = {line.split()[1] for line in lets if line.startswith("choose")}

    def hidden(term: Term) -> Term:
        """The reader is told that such a value exists, and not how it is made."""
        term = term.with_args(map(hidden, term.args)) if "def" in term.ops else term
        is_chosen = term.op == "def" and term.name in chosen
        return Term("def", *term.args, data=term.label._replace(style=CHOSEN)) if is_chosen else term

    return Script(mapped(reader.proof(lines), hidden), reader.assertions)
