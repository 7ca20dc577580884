"""The ways to prove a goal. No tactic imports another; `strategy` puts them in order."""
