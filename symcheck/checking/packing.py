"""Proofs on their way between the workers, the parent and the cache.

A proof holds those of its lemmas, and most runs only ask whether there is one. To build its terms again would take as
long as to read its claim.
"""

import pickle
from functools import cached_property
from typing import Any

from symcheck.kernel.certificates import Certificate


class Packed(Certificate):
    """It stays a pickle until a part of it is asked for."""

    _pickled: bytes

    def __init__(self, pickled: bytes) -> None:
        object.__setattr__(self, "_pickled", pickled)

    @cached_property
    def _whole(self) -> Any:
        return pickle.loads(self._pickled)

    def __getattribute__(self, name: str) -> Any:
        is_part = name in Certificate.__dataclass_fields__
        return getattr(self._whole, name) if is_part else super().__getattribute__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self._pickled,)


def packed(certificate: Certificate) -> Packed:
    return Packed(pickle.dumps(certificate, pickle.HIGHEST_PROTOCOL))
