"""Runs claims to verdicts, under limits and on all cores, and suggests repairs."""
