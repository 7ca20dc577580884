"""A derivation as a chain of SymPy expressions: what a subspace loses is the total less what it keeps.

Run it to check the steps. Give it a file name (.tex, .pdf, .html or .md) to typeset them too.
"""

import sys

from sympy import Eq, Identity, MatrixSymbol, Trace, symbols

import symcheck

n, p, k = symbols("n p k", integer=True, positive=True)
X, W = MatrixSymbol("X", n, p), MatrixSymbol("W", p, k)
kept = X * W * W.T

result = symcheck.prove(
    [
        Trace((X - kept).T * (X - kept)),
        (Trace(X.T * X) - 2 * Trace(X.T * kept) + Trace(kept.T * kept), "expand the product"),
        (
            Trace(X.T * X) - 2 * Trace(W.T * X.T * X * W) + Trace(W.T * X.T * X * W * W.T * W),
            "the trace is cyclic",
        ),
        (Trace(X.T * X) - Trace(W.T * X.T * X * W), "the columns of `W` are orthonormal"),
    ],
    assume=Eq(W.T * W, Identity(k)),
)
print(result)
for name in sys.argv[1:]:
    result.derivation("The error of a projection").save(name)
sys.exit(not result)
