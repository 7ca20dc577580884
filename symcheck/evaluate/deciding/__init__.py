"""Statements with quantifiers over real values: on an instance they are sentences about polynomials."""
