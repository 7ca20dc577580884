"""Results as Python users see them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

import click

from symcheck.checking.paths import inputs_of, unchecked_in
from symcheck.checking.results import Result, Verdict, exit_code
from symcheck.report.notation.formulas import to_latex
from symcheck.report.verdicts.terminal import Quoter, clock_warning, closing, entries, entry, repair_text
from symcheck.terms.claims import Claim, Section, Source, Unreadable
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.text import to_text

if TYPE_CHECKING:
    from symcheck.api.derivations import Derivations
    from symcheck.explain.proofs import Detail


class Values(dict[Any, Any]):
    """Found by SymPy symbol or by name."""

    def __missing__(self, wanted: Any) -> Any:
        for key, value in self.items():
            if str(key) == str(wanted):
                return value
        raise KeyError(wanted)


class _Typeset:
    _results: list[Result]
    _sources: list[Source]

    def derivation(
        self, title: str = "Derivation", *, detail: Detail = "normal", known: str | Collection[str] = ()
    ) -> Derivations:
        """The steps as a document, with `.to_text()` and `.save("FILE.tex")` (or .pdf, .html, .md)."""
        from symcheck.api.derivations import explained

        return explained(self._sources, self._results, title, detail=detail, known=known)

    def _repr_html_(self) -> str:
        return self.derivation().to_html(fragment=True)


class ClaimResult(_Typeset):
    """True only if the claim is proved."""

    def __init__(
        self, result: Result, quoter: Quoter, inputs: tuple[str, ...], originals: Mapping[Symbol, Any] | None = None
    ) -> None:
        self._result, self._results, self._quoter, self._originals = result, [result], quoter, originals or {}
        self._inputs = inputs
        self.name, self.file, self.line = result.item.name, result.place.file, result.place.line
        self.verdict: Verdict = result.verdict
        self.expected: Verdict = result.expected

    @property
    def _sources(self) -> list[Source]:  # type: ignore[override]
        """The claim alone, after the declarations, definitions and assumptions that it rests on."""
        from symcheck.report.handouts.composing import context_of

        item = self._result.item
        context = context_of(item) if isinstance(item, Claim) else []
        return [Source(self.file, (Section("", "", (*context, item)),), self._inputs)]

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    @property
    def steps(self) -> list[Verdict]:
        return [link.verdict for link in self._result.links]

    @property
    def message(self) -> str:
        """Why it is an error or undecided."""
        item, link = self._result.item, self._result.deciding
        return item.message if isinstance(item, Unreadable) else link.message if link else ""

    @property
    def statement(self) -> str:
        """How it was read, in the claim language."""
        return to_text(item.statement) if isinstance(item := self._result.item, Claim) else ""

    @property
    def latex(self) -> str:
        """The statement, without dollar signs."""
        return to_latex(item.statement) if isinstance(item := self._result.item, Claim) else ""

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(to_text(fact) for link in self._result.links for fact in link.conditions))

    @property
    def axioms(self) -> list[str]:
        return sorted({axiom for link in self._result.links for axiom in link.axioms})

    @property
    def repairs(self) -> list[str]:
        return [repair_text(repair) for link in self._result.links for repair in link.repairs]

    @property
    def counterexample(self) -> Values | None:
        """SymPy's matrices and numbers. The keys are the caller's SymPy symbols, or else names."""
        import sympy

        from symcheck.elaboration.sympy_terms import counts_from_one

        if self.verdict != "refuted" or not (link := self._result.deciding) or not link.counterexample:
            return None
        found = Values()
        for value in (*link.counterexample.values, *link.counterexample.choices):
            key = self._originals.get(value.name.symbol, to_text(value.name))
            number = value.to_sympy()
            if value.name.symbol in self._originals and counts_from_one(value.name.symbol):
                number -= 1
            if value.name.shape != SCALAR or isinstance(key, sympy.MatrixSymbol):
                number = sympy.ImmutableMatrix(number if number.is_Matrix else [number])
            found[key] = number
        return found

    def _repr_latex_(self) -> str:
        return f"$\\text{{{self.verdict}{': ' if self.latex else ''}}}{self.latex}$"

    def __repr__(self) -> str:
        return click.unstyle(entry(self._result, self._quoter))


class FileResult(_Typeset, Sequence[ClaimResult]):
    """The results in order, also found by name. True only if every verdict is the expected one."""

    def __init__(self, results: list[Result], sources: list[Source]) -> None:
        self._results, self._sources, quoter = results, sources, Quoter()
        inputs = inputs_of(sources)
        self.claims = [ClaimResult(result, quoter, inputs) for result in results]
        self.unchecked = list(unchecked_in(sources))
        self.exit_code = exit_code(results)

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __len__(self) -> int:
        return len(self.claims)

    @overload
    def __getitem__(self, key: int | str) -> ClaimResult: ...
    @overload
    def __getitem__(self, key: slice) -> list[ClaimResult]: ...
    def __getitem__(self, key: int | str | slice) -> ClaimResult | list[ClaimResult]:
        if not isinstance(key, str):
            return self.claims[key]
        named = [claim for claim in self.claims if claim.name == key]
        if len(named) != 1:
            raise KeyError(f"{len(named)} claims are called {key!r}")
        return named[0]

    def __repr__(self) -> str:
        return click.unstyle(
            "\n\n".join(
                [
                    *clock_warning(self._results),
                    *entries(self._results, Quoter()),
                    closing(self._results, self.unchecked),
                ]
            )
        )
