"""Proofs for a reader, of claims that came with none. Untrusted: each step is checked again."""
