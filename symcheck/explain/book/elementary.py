"""The axioms and lemmas that a class takes for granted. They are named in a clause, and not in the appendix."""

import re
from functools import cache

from symcheck.explain.wording import CIRCLE, PENROSE

SPECTRAL, SVD = "spectral theorem", "singular value decomposition"
# Lemmas that only repeat an axiom.
RESTATED = dict.fromkeys(("decomposition", "two_eigenvectors", "eigenvalue_as_form", "top_pair"), SPECTRAL)
RESTATED |= dict.fromkeys(("own_basis", "own_pair"), SPECTRAL)
RESTATED |= dict.fromkeys(("singular_entry", "right_vector_image", "left_vector_image", "singular_diagonal"), SVD)
RESTATED |= dict.fromkeys(("svd_factors", "thin_svd_factors", "gram_by_right_vectors", "singular_value_as_form"), SVD)
RESTATED["det_upper"] = "determinant of a block triangular matrix"
AXIOM_TITLES = {
    "determinant of a product": "the product rule for determinants",
    "determinant of the transpose": "the transpose rule for determinants",
    "determinant of a multiple": "the scaling rule for determinants",
    "determinant of a block triangular matrix": "the rule for block triangular determinants",
    "determinant of a Kronecker product": "the rule for the determinant of a Kronecker product",
    "definition of the adjugate": "the adjugate formula",
    "definition of rank": "the trace formula for the rank",
    "exponential of a sum": "the law of exponents",
    "the exponential lies above its tangent": "the tangent bound for the exponential",
    "sine and cosine of a sum": "the addition formulas",
}
# The kernel states these of the vectors that it names. A reader knows them as theorems of existence.
AXIOM_STATEMENTS = {
    SPECTRAL: """let S : symmetric matrix n x n
claim S = U diag(eigvals(S)) U' for some U : orthogonal matrix n x n""",
    SVD: """let A : matrix m x n
claim A = U D V' and (D[j, j] = singval(A, j) for j in 1..min(m, n))
    for some U : orthogonal matrix m x m and D : diagonal matrix m x n and V : orthogonal matrix n x n""",
}
# Lemmas that the search brings in wherever it can. They are cited where a step turns on them, and not otherwise.
BYSTANDERS = frozenset(
    (
        *("psd_eigenvalue", "pd_eigenvalue", "trace_is_sum", "trace_and_spectrum", "gram_eigenvalues", "rank_range"),
        *(
            "rank_transpose",
            "psd_pinv",
            "pd_root",
            "inverse_root",
            "pd_form",
            "det_psd",
            "nonzero_eigenvalue",
            "adjugate_by_inverse",
        ),
    )
)
# An empty clause marks what goes without saying.
_CLAUSES = {
    r"orthonormal_fit|root_positive|positive_(norm|square)|nonzero_norm|norm_(positive|given|within|is_root)": "",
    r"definition of (the quotient|positive \w+|pi)|power_(nonnegative|positive|nonzero)|exp_(nonzero|positive)": "",
    r"power_and_(base|inverse)": "a matrix commutes with its powers",
    r"abs_of_\w+|abs_bounds|gap_within": "by the definition of the absolute value",
    r"pd_form|pd_form_vanishes": "by positive definiteness",
    r"rank_range": "a rank is at most the number of rows or of columns",
    r"full_(column|row)_rank|left_inverse_rank|full_rank_invertible": "a matrix of full rank has a one-sided inverse",
    r"abs_product": "the absolute value is multiplicative",
    r"(no_larger|smaller)_square": "squaring keeps the order of nonnegative numbers",
    r"equal_squares": "nonnegative numbers with equal squares are equal",
    r"zero_square": "only zero has a square that is not positive",
    r"zero_norm|norm_vanishes|gram_vanishes": "only zero has norm zero",
    r"invertible_(product|multiple)": "a product of invertible factors is invertible",
    r"invertible_\w*factor": "a square factor of an invertible matrix is invertible",
    r"nonzero_image": "an invertible matrix sends only zero to zero",
    r"(left|right)_inverse|two_sided|inverse_unique|invertible_by_(left|right)|orthonormal_square": (
        "a one-sided inverse of a square matrix is its inverse"
    ),
    r"definition of the pseudo-inverse": PENROSE,
    r"definition of the square root|root_of_square": "by the definition of the square root",
    r"definition of sine and cosine": CIRCLE,
    r"definition of the logarithm|exp(onential)?_of_log|log_of_exp(onential)?": "the logarithm undoes the exponential",
    r"exp_(monotone|increasing|reflects|injective)": "the exponential is increasing",
    r"log_monotone": "the logarithm is increasing",
    r"exp_(zero|opposite|double|multiple)|exponential_(power|product)": "by the laws of exponents",
    r"log_(one|product|reciprocal|root|power)": "by the laws of logarithms",
    r"given_(itself|function|mean)|independent_constant|no_spread|variance_psd": "",
    r"tower": "by the tower rule",
    r"taking_out|product_given": "what is known comes out of a conditional expectation",
    r"given_order": "conditional expectation keeps the order",
    r"independent_(function|pair)": "functions of independent variables are independent",
    r"independent_(mean|condition|product)": "by independence",
    r"sample_independent": "the observations are independent",
    r"sample_exchangeable": "the observations are exchangeable",
    r"normal_image": "an affine image of a normal vector is normal",
    r"normal_(pair|sample)": "independent normal vectors are jointly normal",
    r"normal_uncorrelated": "jointly normal vectors that are uncorrelated are independent",
    r"normal_generating": "by the moment generating function of a normal law",
    r"stein": "by Stein's identity for the moments of a normal law",
    r"chi_squared\w*": "by the definition of the chi-squared law",
    r"range_is|range_by_inverse": "the projection onto a range is the matrix times its pseudo-inverse",
    r"range_projects|vanishes_on_range|range_of_projection": "by the definition of the projection onto a range",
    r"range_dimension": "the rank is the dimension of the range",
    r"orthogonal_is_invertible": "an orthogonal matrix is invertible",
    r"max_norm_sign|one_norm_(sign|positive|opposite)|same_\w+_norm|same_singular|opposite_det|range_bounds": "",
    r"absorbed|chained|both_larger|product_below_sum|discriminant|odd_sign": "by elementary algebra",
    r"largest_\w+": "by the definition of the maximum",
    r"vector_(one|max)_norm|one_norm_(is|beside_largest|of_identity|multiple)|columns?_below|entry_below_column": (
        "by the definition of the norm"
    ),
    r"abs_triangle|size_of_(sum|product)": "by the triangle inequality for numbers",
    r"singular_(det|by_det)|invertible_by_det|det_low_rank": "a matrix is singular exactly if its determinant is zero",
    r"singular_(low_|by_)?rank|rank_gap": "a square matrix is singular exactly if its rank is not full",
    r"singular_(by_vector|null_vector)|det_with_null_vector": "a matrix is singular exactly if it has a null vector",
    r"null_vector|only_zero|injective|least_is_null|rank_with_null_vector|rank_zero": "by the rank-nullity theorem",
    r"eigenvector_(by_value|has_value|value)|eigenvalue_is_root": "by the definition of an eigenvector",
    r"ps?d_by_forms": "by the definition of definiteness",
    r"whole_range|range_of_frame": "by the formula for the projection onto a range",
    r"nested_dimensions|smaller_range": "a subspace has no larger dimension than one that contains it",
    r"same_(dimension|range)": "nested subspaces of equal dimension are equal",
    r"upper_(sum|shift)|transposed_lower|\w+_by_transpose|both_triangular": "by the pattern of the zeros",
    r"vanishes_on_basis": "a matrix that vanishes on a basis is zero",
    r"singular_order": "the singular values decrease",
    r"power_monotone": "powers keep the order of nonnegative numbers",
    r"angle_(double|triple)|half_arctangent": "by the multiple-angle formulas",
    r"angle_(zero|opposite|bounds)|\w+_turn|cos_positive|sin_nonnegative": "by the properties of sine and cosine",
}


@cache
def clause(source: str) -> str | None:
    """None if the axiom or lemma has to be cited."""
    found = next((said for pattern, said in _CLAUSES.items() if re.fullmatch(pattern, source)), None)
    is_definition = source.startswith("definition of ") and source not in AXIOM_TITLES
    return f"by the {source}" if found is None and is_definition else found
