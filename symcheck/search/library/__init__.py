"""The lemma library: claims in the claim language, with the certificates that `python -m symcheck.search.library` finds."""
