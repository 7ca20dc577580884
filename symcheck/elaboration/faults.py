"""The faults that tell something of their cause."""

from symcheck.documents.tokens import Fault


class Misfit(Fault):
    """A fault of shapes alone. It rules out one reading, and leaves the others."""


class Undeclared(Fault):
    """A name has no meaning in the scope."""


class FreeIndex(Undeclared):
    """It picks an entry or a member, so a claim may speak of all its values."""
