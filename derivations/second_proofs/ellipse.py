"""The ellipse x' S^-1 x = c has its axes along the eigenvectors, in the ratio sqrt(lambda2 / lambda1)."""

from identity import prove
from sympy import Matrix, diag, eye, sqrt, symbols

# Every positive definite 2 x 2 matrix is U diag(lambda1, lambda2) U' for a rotation U and lambda1 >= lambda2 > 0.
lambda1, lambda2, c = symbols("lambda1 lambda2 c", positive=True)
t, x1, x2 = symbols("t x1 x2", real=True)  # t is the tangent of half the angle
U = Matrix([[1 - t**2, -2 * t], [2 * t, 1 - t**2]]) / (1 + t**2)
S = U * diag(lambda1, lambda2) * U.T
inverse = U * diag(1 / lambda1, 1 / lambda2) * U.T
prove("S^-1 has the same axes as S, and the inverse eigenvalues", S * inverse, eye(2))


def level(point):
    return point.dot(inverse * point)


x = Matrix([x1, x2])
y1, y2 = U.T * x
gap = lambda1 - lambda2
prove("no point is farther than sqrt(c lambda1)", lambda1 * level(x) - x.dot(x), gap * y2**2 / lambda2)
prove("no point is nearer than sqrt(c lambda2)", x.dot(x) - lambda2 * level(x), gap * y1**2 / lambda1)

major, minor = sqrt(c * lambda1) * U[:, 0], sqrt(c * lambda2) * U[:, 1]
prove("the end of the major axis lies on the ellipse", level(major), c)
prove("the end of the minor axis lies on the ellipse", level(minor), c)
prove("the squared ratio of the axes is lambda2 / lambda1", minor.dot(minor) / major.dot(major), lambda2 / lambda1)
