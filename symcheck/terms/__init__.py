"""Typed expressions and statements. Importing any part of this package fills the table of operators."""

from symcheck.terms import functions, operators

__all__ = ["functions", "operators"]
