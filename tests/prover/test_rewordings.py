"""A theorem of the library is found in other words too. `benchmarks/rewordings.py` tries them all."""

import pytest

from benchmarks.rewordings import is_proved, reworded, statements
from symcheck.prover.library.loading import FOLDER

LEMMAS = {
    "20_inverses": ("schwarz", "inversion_reverses_order"),
    "30_rank": ("rank_of_sum",),
    "40_spectra": ("rayleigh_upper", "trace_and_spectrum"),
    "50_determinants": ("det_order",),
}


@pytest.mark.parametrize(("theory", "name"), [(theory, name) for theory, names in LEMMAS.items() for name in names])
def test_a_lemma_is_proved_in_each_wording(theory, name):
    claim = next(claim for claim in statements(FOLDER / f"{theory}.claims") if claim.name == name)
    others = dict(reworded(claim))
    assert len(others) > 2
    assert [kind for kind, other in others.items() if not is_proved(other, 2)] == []
