"""Testing floating-point solvers: a gallery of matrices, error measures, shrinking and baselines."""
