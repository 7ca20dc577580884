"""symcheck referees the linear algebra behind principal component analysis."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that the command line and the pytest plugin start fast.
_HOMES = {
    "InputError": "symcheck.errors",
    "check": "symcheck.api.claims",
    "prove": "symcheck.api.claims",
    "assert_dominant": "symcheck.api.solver_checks",
    "assert_eigh": "symcheck.api.solver_checks",
    "assert_eigvalsh": "symcheck.api.solver_checks",
    "assert_pca": "symcheck.api.solver_checks",
    "assert_solver": "symcheck.api.solver_checks",
    "assert_svd": "symcheck.api.solver_checks",
    "check_solver": "symcheck.api.solver_checks",
    "solver_tests": "symcheck.api.solver_testing",
    "pca": "symcheck.api.analysis",
    "derive": "symcheck.api.derivations",
    "NotConverged": "symcheck.numeric.iteration",
    "certified_eigh": "symcheck.numeric.certified",
    "certified_svdvals": "symcheck.numeric.certified",
    "exact_covariance": "symcheck.numeric.moments",
    "jacobi": "symcheck.numeric.jacobi_method",
    "power": "symcheck.numeric.power_method",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symcheck' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
