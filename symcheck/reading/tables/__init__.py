"""Tables as people save them, read as exact numbers."""

from symcheck.reading.tables.exact import read_exact

__all__ = ["read_exact"]
