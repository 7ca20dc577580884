"""The library's lemmas as a reader meets them: their names, statements and written proofs."""
