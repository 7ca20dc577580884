"""The lemma library: claims, with the certificates that `python -m symcheck.search.library` finds for them."""
