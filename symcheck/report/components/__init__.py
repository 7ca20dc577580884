"""The report of a principal component analysis."""
