"""Tables as people save them, read as exact numbers."""

from symcheck.tables.exact import read_exact

__all__ = ["read_exact"]
