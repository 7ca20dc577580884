"""The lemma library: claims, with the certificates that `python -m symcheck.prover.library` finds for them."""
