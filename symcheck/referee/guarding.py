"""A fault of symcheck's own costs one formula, not the page."""

from collections.abc import Iterator
from contextlib import contextmanager

from symcheck.checking.results import INTERNAL_ERROR, report_internal_error
from symcheck.terms.claims import Place


@contextmanager
def guarded(place: Place) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        report_internal_error(f"{INTERNAL_ERROR}: {error!r}", place)
