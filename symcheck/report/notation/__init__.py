"""Terms as LaTeX, and as words."""
