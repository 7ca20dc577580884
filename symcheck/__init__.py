"""symcheck referees the linear algebra behind principal component analysis."""

import time
from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"
IMPORTED_AT = time.time()  # the cache is not used if the package has changed since

# Loaded on first use, so that the command line and the pytest plugin start fast.
_HOMES = {
    "InputError": "symcheck.errors",
    "check": "symcheck.api.claims",
    "prove": "symcheck.api.claims",
    "assert_dominant": "symcheck.api.solver_checks",
    "assert_eig": "symcheck.api.solver_checks",
    "assert_eigh": "symcheck.api.solver_checks",
    "assert_eigvalsh": "symcheck.api.solver_checks",
    "assert_pca": "symcheck.api.solver_checks",
    "assert_solver": "symcheck.api.solver_checks",
    "assert_svd": "symcheck.api.solver_checks",
    "check_solver": "symcheck.api.solver_checks",
    "Command": "symcheck.solvers.targets",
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

if TYPE_CHECKING:  # the same names, for type checkers and editors
    from symcheck.api.analysis import pca as pca
    from symcheck.api.claims import check as check
    from symcheck.api.claims import prove as prove
    from symcheck.api.derivations import derive as derive
    from symcheck.api.solver_checks import assert_dominant as assert_dominant
    from symcheck.api.solver_checks import assert_eig as assert_eig
    from symcheck.api.solver_checks import assert_eigh as assert_eigh
    from symcheck.api.solver_checks import assert_eigvalsh as assert_eigvalsh
    from symcheck.api.solver_checks import assert_pca as assert_pca
    from symcheck.api.solver_checks import assert_solver as assert_solver
    from symcheck.api.solver_checks import assert_svd as assert_svd
    from symcheck.api.solver_checks import check_solver as check_solver
    from symcheck.api.solver_testing import solver_tests as solver_tests
    from symcheck.errors import InputError as InputError
    from symcheck.numeric.certified import certified_eigh as certified_eigh
    from symcheck.numeric.certified import certified_svdvals as certified_svdvals
    from symcheck.numeric.iteration import NotConverged as NotConverged
    from symcheck.numeric.jacobi_method import jacobi as jacobi
    from symcheck.numeric.moments import exact_covariance as exact_covariance
    from symcheck.numeric.power_method import power as power
    from symcheck.solvers.targets import Command as Command
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'symcheck' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__():
        return __all__
