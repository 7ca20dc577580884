"""The seeded matrices that solvers are tried on. A new matrix is one more `Family` in one of the lists."""
