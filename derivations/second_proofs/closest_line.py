"""Largest variance is smallest error, and the best direction is the first eigenvector."""

from identity import prove
from sympy import Matrix, eye, sqrt, symbols

t = symbols("t", real=True)

for p in (2, 3):
    z = Matrix(symbols(f"z1:{p + 1}", real=True))  # any one point, measured from the centroid
    w = Matrix(symbols(f"w1:{p + 1}", real=True))  # any direction; the unit vector is w / |w|
    line = w * w.T / w.dot(w)
    # Both identities are linear in z z', so they carry over to the mean S of any number of points.
    for name, P in {"a line": line, "a plane": eye(p) - line}.items() if p == 3 else [("a line", line)]:
        kept, lost = P * z, z - P * z
        spread, error = kept.dot(kept), lost.dot(lost)
        prove(f"the spread on {name} in {p} dimensions is tr(P S)", spread, (P * z * z.T).trace())
        prove(f"spread + error = tr(S) for {name} in {p} dimensions", spread + error, (z * z.T).trace())

    S = Matrix(p, p, lambda j, k: symbols(f"s{min(j, k)}{max(j, k)}", real=True))
    lagrangian = w.dot(S * w) - t * (w.dot(w) - 1)
    prove(f"Lagrange's condition is S w = t w in {p} dimensions", lagrangian.diff(w), 2 * (S * w - t * w))

a, b, c, w1, w2 = symbols("a b c w1 w2", real=True)
S, w = Matrix([[a, b], [b, c]]), Matrix([w1, w2])
gap = sqrt((a - c) ** 2 + 4 * b**2)  # zero only if S is a multiple of I, when all directions are alike
largest = (a + c + gap) / 2
miss = largest * w - S * w
prove("the largest eigenvalue is a root of det(S - t I)", (S - largest * eye(2)).det(), 0)
prove("w' S w falls short of it by a square, zero at its eigenvector", gap * w.dot(miss), miss.dot(miss))
