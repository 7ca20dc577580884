"""Tables as people save them, read as exact numbers."""

from symcheck.reading.tables.exact import Table, read_exact

__all__ = ["Table", "read_exact"]
