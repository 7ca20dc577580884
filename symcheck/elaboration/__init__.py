"""A tree, or a SymPy object, and a scope into terms: all the readings that fit. `readings` is the way in."""
