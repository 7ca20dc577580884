"""Plain text and LaTeX into one untyped tree. It needs no declarations, and leaves open what only they can settle."""
