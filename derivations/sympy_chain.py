"""A derivation as a chain of SymPy expressions: what a projection loses is the total less what it keeps.

`python sympy_chain.py` checks each step for all n, p and k. `python sympy_chain.py out.tex` also typesets them.
"""

import sys

from sympy import Eq, Identity, MatrixSymbol, Trace, symbols

import symcheck

n, p, k = symbols("n p k", integer=True, positive=True)
X = MatrixSymbol("X", n, p)
W = MatrixSymbol("W", p, k)
S, P = X.T * X, W * W.T

STEPS = [
    Trace((X - X * P).T * (X - X * P)),
    (Trace(S) - Trace(S * P) - Trace(P * S) + Trace(P * S * P), "multiply out"),
    (Trace(S) - 2 * Trace(W.T * S * W) + Trace(W.T * S * W * W.T * W), "the trace is cyclic"),
    (Trace(S) - Trace(W.T * S * W), "the columns of `W` are orthonormal"),
]

if __name__ == "__main__":
    result = symcheck.prove(STEPS, assume=Eq(W.T * W, Identity(k)))
    print(result)
    for output in sys.argv[1:]:
        result.derivation("Error and variance add up").save(output)
    sys.exit(0 if result else 1)
