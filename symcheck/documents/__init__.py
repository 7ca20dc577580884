"""Files into prose, formulas and comments, with their places. This package knows nothing of terms or scopes."""
