"""The trace is the sum of the eigenvalues."""

from identity import prove
from sympy import Matrix, diag, expand, eye, prod, symbols

a, b, c, d, e, f, t = symbols("a b c d e f t", real=True)

S = Matrix([[a, b], [b, c]])
prove("2 x 2: the two roots in closed form add up to the trace", sum(S.eigenvals(multiple=True)), S.trace())

# The eigenvalues are the roots of det(t I - S), so the two polynomials below are the same. Compare their t^2 terms.
S = Matrix([[a, b, d], [b, c, e], [d, e, f]])
roots = symbols("lambda1:4", real=True)
prove("3 x 3: the t^2 term of det(t I - S) is minus the trace", expand((t * eye(3) - S).det()).coeff(t, 2), -S.trace())
prove("3 x 3: it is also minus the sum of the roots", expand(prod(t - root for root in roots)).coeff(t, 2), -sum(roots))

# Every rotation of space is Q / size for some quaternion (d, a, b, c).
K = Matrix([[0, -c, b], [c, 0, -a], [-b, a, 0]])
size = a**2 + b**2 + c**2 + d**2
Q = size * eye(3) + 2 * d * K + 2 * K**2
prove("3 x 3: a quaternion gives a rotation", Q.T * Q, size**2 * eye(3))
prove("3 x 3: turning the axes keeps the total", (Q * diag(*roots) * Q.T).trace() / size**2, sum(roots))
