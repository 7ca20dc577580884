"""LaTeX formulas: macros are expanded, typography is cleaned away, and the rest feeds the one grammar."""
