"""`symcheck.prove` and `symcheck.check`."""

from collections.abc import Iterable
from typing import Any

from symcheck.api.claim_results import ClaimResult, FileResult
from symcheck.checking.cache import caching
from symcheck.checking.paths import PathLike, Paths, as_paths, read_strings, read_with_pages
from symcheck.checking.pool import warm_up
from symcheck.checking.runner import DEFAULT_SECONDS, check_sources
from symcheck.errors import InputError
from symcheck.projects import Project
from symcheck.referee.documents import check_all
from symcheck.report.verdicts.terminal import Quoter


def prove(
    statement: Any,
    assume: Any = (),
    *,
    let: str | Iterable[str] = (),
    timeout: float = DEFAULT_SECONDS,
    repairs: bool = True,
    allow: Paths = (),
) -> ClaimResult:
    """Prove or refute one statement, for every dimension.

    `statement` is a string in the claim language, with strings for `let` and `assume`. Or it is a SymPy relation, or a
    list of SymPy expressions that are all said to be equal, with `assume` such as `Q.symmetric(A)`.
    A statement that has no meaning gets the verdict `error`.
    """
    warm_up()
    lets, assumptions = _listed(let), _listed(assume)
    if isinstance(statement, str):
        if not all(isinstance(text, str) for text in (*lets, *assumptions)):
            raise InputError("a statement given as a string takes strings for `let` and `assume`")
        (source, texts), originals = read_strings(statement, lets, assumptions, as_paths(allow)), None
    else:
        from symcheck.elaboration.sympy_claims import read_sympy

        if lets:
            raise InputError("`let` goes with a statement given as a string; SymPy's symbols carry their own shapes")
        (source, originals), texts = read_sympy(statement, assumptions, "claim"), {}
    results = check_sources([source], timeout, repairs)
    # A faulty declaration or assumption comes before the claim, and is the cause of whatever becomes of that.
    return ClaimResult(results[0], Quoter(texts), source.inputs, originals)


def check(
    *paths: PathLike,
    timeout: float = DEFAULT_SECONDS,
    repairs: bool = True,
    allow: Paths = (),
    all: bool = False,
    cache: bool = True,
) -> FileResult:
    """Check `.claims` files, documents and folders. A document that declares nothing is refereed.

    In a folder that also holds annotated files, that happens only with `all`.
    """
    if not paths:
        raise InputError("name a file or folder to check")
    warm_up()
    named, allowed = as_paths(paths), as_paths(allow)
    with caching(cache):
        return FileResult(*check_all(read_with_pages(named, allowed, all), Project(named, allowed), timeout, repairs))


def _listed(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
