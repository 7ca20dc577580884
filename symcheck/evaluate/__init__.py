"""The value of a term, and the truth of a statement, on one instance. Exact, and independent of the kernel."""
