"""Referees a page that has no declarations: infers its shapes and the role of each relation, and finds its slips."""
