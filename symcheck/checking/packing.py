"""Proofs on their way between the workers, the parent and the cache.

Most runs only ask whether there is one, and to build its terms again would take as long as to read its claim. The
proofs that it cites from the library go by name.
"""

import pickle
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from symcheck.kernel.certificates import Certificate, Step


class Packed(Certificate):
    """It stays a pickle until a part of it is asked for."""

    _pickled: bytes

    def __init__(self, pickled: bytes) -> None:
        object.__setattr__(self, "_pickled", pickled)

    @cached_property
    def _whole(self) -> Any:
        from symcheck.prover.library.loading import library  # slow to import, and the parent seldom needs it

        steps, cited, tactics = pickle.loads(self._pickled)
        lemmas: Any = {name: proof or library().source(name) for name, proof in cited.items()}
        return Certificate(tuple(map(Step._make, steps)), lemmas, tactics)

    def __getattribute__(self, name: str) -> Any:
        is_part = name in Certificate.__dataclass_fields__
        return getattr(self._whole, name) if is_part else super().__getattribute__(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self._pickled,)


def packed(certificate: Certificate, shelved: Mapping[str, object]) -> Packed:
    """`shelved` holds the library's proofs by name."""
    cited = {name: None if shelved.get(name) is proof else proof for name, proof in certificate.cited.items()}
    parts = list(map(tuple, certificate.steps)), cited, certificate.tactics
    return Packed(pickle.dumps(parts, pickle.HIGHEST_PROTOCOL))
