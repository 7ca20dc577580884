"""Values of a type, made from any entries."""

import re

import numpy as np

from tests.soundness.naive import subspaces
from tests.soundness.naive.matrices import grid, identity, inverse, tidy


def _rotation(matrix):
    """Cayley's transform, which has rational entries."""
    one, skew = identity(len(matrix)), matrix - matrix.T
    return (one - skew).dot(grid(inverse(one + skew)))


def _unit(column):
    axis = identity(len(column))[:, :1]
    return _rotation(column.dot(axis.T)).dot(axis) * (-1 if column[0, 0] < 0 else 1)


# Each makes a matrix of any entries into one that is likely to have the property.
SHAPERS = {
    "positive": abs,
    "nonnegative": abs,
    "unit": _unit,
    "symmetric": lambda M: np.triu(M) + np.triu(M, 1).T,
    "skew": lambda M: M - M.T,
    "diagonal": lambda M: np.diag(np.diag(M)),
    "orthogonal": lambda M: _rotation(M) * (-1 if M[0, 0] < 0 else 1),
    "upper triangular": np.triu,
    "lower triangular": np.tril,
    "singular": lambda M: M.dot(np.diag([0] + [1] * (len(M) - 1))).dot(M.T[::-1]),
    "psd": lambda M: M.dot(M.T),
    "pd": lambda M: M.dot(M.T),
}


def properties_of(kind):
    return [words for words in re.findall(r"(?:upper |lower )?\w+", kind.label)[:-1] if words != "random"]


def value_of_type(kind, sizes, pool, random):
    """Or likely so."""
    rows, columns = (sizes[0], random.randint(1, sizes[0])) if kind.label == "subspace" else (*sizes, 1, 1)[:2]
    matrix = np.array(random.choices(pool, k=rows * columns), dtype=object).reshape(rows, columns)
    for words in properties_of(kind):
        matrix = SHAPERS[words](matrix) if words in SHAPERS else matrix
    return subspaces.span(matrix) if kind.label == "subspace" else tidy(matrix)
