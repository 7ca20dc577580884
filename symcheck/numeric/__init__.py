"""Certified eigenvalues, Jacobi's and the power method, exact moments and PCA. Nothing here knows of terms."""
