"""Pearson's line passes through the centroid, with the slope (c - a + sqrt((a - c)^2 + 4 b^2)) / (2 b)."""

from identity import prove
from sympy import Matrix, sqrt, symbols

t, q = symbols("t q", real=True)  # the line y = t x + q


def distance(a, b, c):
    """The mean squared distance from a line through the centroid, given the covariance matrix [a, b; b, c]."""
    return (a * t**2 - 2 * b * t + c) / (1 + t**2)


n = 3
points = [Matrix(symbols(f"x{i} y{i}", real=True)) for i in range(n)]
centroid = sum(points[1:], points[0]) / n
S = sum(((point - centroid) * (point - centroid).T for point in points), Matrix.zeros(2)) / n
mean_square = sum((y - t * x - q) ** 2 for x, y in points) / (n * (1 + t**2))
miss = centroid[1] - t * centroid[0] - q
prove("missing the centroid adds a square", mean_square, distance(S[0, 0], S[0, 1], S[1, 1]) + miss**2 / (1 + t**2))

a, b, c = symbols("a b c", real=True)  # b is not zero
gap = sqrt((a - c) ** 2 + 4 * b**2)
largest, smallest = (a + c + gap) / 2, (a + c - gap) / 2
slope = (c - a + gap) / (2 * b)
direction = Matrix([1, slope])
prove("Pearson's line is the first principal axis", Matrix([[a, b], [b, c]]) * direction, largest * direction)
# The weight is positive, since gap > |a - c|.
weight = (a - c + gap) / 2
prove("any other slope adds a square", distance(a, b, c), smallest + weight * (t - slope) ** 2 / (1 + t**2))
