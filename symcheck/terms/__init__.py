"""Immutable typed expressions and statements, as the author wrote them."""
