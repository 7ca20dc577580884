"""Proofs about independence, conditioning and laws. `tactics/chance.py` is the way in."""
