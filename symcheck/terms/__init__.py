"""Typed expressions and statements. Importing any part of this package fills the table of operators."""

from symcheck.terms import chance, functions, measures, operators, subspaces

__all__ = ["chance", "functions", "measures", "operators", "subspaces"]
