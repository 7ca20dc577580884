"""Checked claims as theorems with their proofs."""
