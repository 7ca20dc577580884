"""How a solver takes its problem. Most take `(A, B, k)` in turn; SciPy's and scikit-learn's have their own ways."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Problem

_NAMES_OF_K = ("k", "n_components")
_ALWAYS_TRUNCATED = ("eigsh", "eigs", "svds", "lobpcg", "randomized_svd", "TruncatedSVD")
# The keyword with which each of SciPy's functions is asked for the largest, the smallest, or by magnitude.
_WHICH: dict[str, tuple[str, dict[str, Any]]] = {
    "eigsh": ("which", {"largest": "LA", "smallest": "SA", "magnitude": "LM"}),
    "eigs": ("which", {"largest": "LR", "smallest": "SR", "magnitude": "LM"}),
    "svds": ("which", {"largest": "LM", "smallest": "SM", "magnitude": "LM"}),
    "lobpcg": ("largest", {"largest": True, "smallest": False}),
}
_NAME_OF_B = {"eigsh": "M", "eigs": "M", "lobpcg": "B"}


@dataclass(frozen=True)
class Convention:
    """Plain data, since it is found in a worker, and the parent writes reproducers from it."""

    style: str = "function"  # or "class", "estimator" or "program"
    library_name: str = ""
    keywords: Mapping[str, Any] = field(default_factory=dict)  # besides the user's arguments
    k_keyword: str = ""
    seed_keyword: str = ""
    spare: int = 0

    def applied_to(self, options: Options) -> Options:
        """With what the solver's own documentation says of its domain and its order."""
        if not options.truncated:
            return options
        any_order = options.any_order or self.library_name in ("svds", "eigs", "eigsh")
        return replace(options, spare=max(options.spare, self.spare), any_order=any_order)

    def arguments(
        self, problem: Problem, options: Options, given: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """`given` has A, B, the seed and a block of starting vectors: as values, or as the Python for them."""
        positional, keywords, n, k = [given["A"]], dict(self.keywords), problem.size, problem.k
        if problem.B is not None and self.library_name in _NAME_OF_B:
            keywords[_NAME_OF_B[self.library_name]] = given["B"]
        elif problem.B is not None:
            positional.append(given["B"])
        if self.library_name == "lobpcg":
            positional.append(given["block"])
        elif k and self.k_keyword == "subset_by_index":
            keywords[self.k_keyword] = [n - k, n - 1] if options.which == "largest" else [0, k - 1]
        elif k and self.k_keyword:
            keywords[self.k_keyword] = k
        elif k:
            positional.append(k)
        if self.seed_keyword:
            keywords[self.seed_keyword] = given["seed"]
        return positional, keywords | dict(options.arguments)


def convention_of(solver: Any, options: Options) -> Convention:
    name, own = _library_name(solver), _own_arguments(solver, options.arguments)
    spare = _spare(name, own)
    if hasattr(solver, "fit"):  # an estimator with no random state of its own draws from NumPy's, which is seeded
        return Convention("estimator" if _is_estimator(solver) else "class", name, {}, "n_components", spare=spare)
    defaults, required = _parameters(solver)
    is_k_next = required > (2 if options.generalised else 1)
    if is_k_next and not options.truncated and not name and not options.arguments:
        advice = "if it is `f(A, k)`, add --truncated (truncated=True in Python); if `f(A, B)`, add --generalised"
        raise InputError(f"the solver needs {required} arguments; {advice}")
    k_keyword = "" if is_k_next else next((word for word in (*_NAMES_OF_K, "subset_by_index") if word in defaults), "")
    which = "magnitude" if options.kind == "dominant" else options.which
    if which == "magnitude" and (name == "lobpcg" or (options.truncated and k_keyword == "subset_by_index")):
        raise InputError("this solver finds the largest or the smallest values, not those of largest magnitude")
    keywords: dict[str, Any] = {}
    if name in _WHICH and _WHICH[name][0] not in own:
        keywords[_WHICH[name][0]] = _WHICH[name][1][which]
    if name in ("eigsh", "eigs") and options.kind == "dominant":
        keywords["k"] = 1
    if name in ("eigsh", "eigs") and options.kind == "eigvalsh":
        keywords["return_eigenvectors"] = False
    seeds = ("rng", "random_state") if name else ("seed", "random_state")  # a user's `rng` may have to be a generator
    free = [word for word in seeds if word in defaults and defaults[word] is None]
    seed_keyword = free[0] if free and own.keys().isdisjoint(seeds) else ""
    return Convention("function", name, keywords, k_keyword, seed_keyword, spare)


def _spare(name: str, own: Mapping[str, Any]) -> int:
    """ARPACK needs one more dimension than k, and two for a matrix that is not symmetric."""
    method = own.get("solver", "arpack") if name == "svds" else own.get("svd_solver", own.get("algorithm"))
    return {"eigsh": 1, "eigs": 2}.get(name, 1 if name and method in ("arpack", "lobpcg") else 0)


def options_for(solver: Any, kind: str, **stated: Any) -> Options:
    """The options, with what the solver's own arguments say: `eigsh` with `k=3, which="SA"` is truncated, and more."""
    name, arguments = _library_name(solver), dict(stated.get("arguments", {}))
    own = _own_arguments(solver, arguments)
    words = [word for word in _NAMES_OF_K if isinstance(own.get(word), Integral)]
    if kind != "dominant" and (name in _ALWAYS_TRUNCATED or (name and words)):
        stated.setdefault("truncated", True)
    if stated.get("truncated"):
        for word in words:
            stated.setdefault("k", own[word])
            arguments.pop(word, None)
        keyword, values = _WHICH.get(name, ("", {}))
        if keyword in own:
            meant = [which for which, value in values.items() if value == own[keyword]]
            if not meant and "which" not in stated:
                known = ", ".join(dict.fromkeys(map(str, values.values())))
                raise InputError(f"{keyword}={own[keyword]} cannot be judged; those that can are {known}")
            stated = {"which": meant[0], **stated} if meant else stated
    stated["arguments"] = arguments
    return Options(kind, **stated)


def _library_name(solver: Any) -> str:
    """The name of a function or class of SciPy or scikit-learn, given as itself, as an object, or as `module:NAME`."""
    if isinstance(solver, str):
        module, _, name = solver.rpartition(":")
    else:
        named = type(solver) if _is_estimator(solver) else getattr(solver, "func", solver)
        module, name = getattr(named, "__module__", None) or "", getattr(named, "__name__", "")
    return name if module.partition(".")[0] in ("scipy", "sklearn") else ""


def _is_estimator(solver: Any) -> bool:
    return hasattr(solver, "fit") and not isinstance(solver, type)


def _own_arguments(solver: Any, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The user's, with those that a `functools.partial` or one of scikit-learn's estimators already holds."""
    if isinstance(solver, partial):
        return {**solver.keywords, **arguments}
    return {**vars(solver), **arguments} if _is_estimator(solver) and _library_name(solver) else dict(arguments)


def _parameters(solver: Any) -> tuple[dict[str, Any], int]:
    """The defaults of those that can be given by keyword, and how many must be given in turn."""
    try:
        parameters = inspect.signature(solver).parameters.values()
    except (TypeError, ValueError):  # compiled functions often have no signature
        return {}, 0
    required = [each for each in parameters if each.default is each.empty and each.kind < each.VAR_POSITIONAL]
    return {each.name: each.default for each in parameters if each.kind is not each.POSITIONAL_ONLY}, len(required)


# Reproducers quote these, so they use nothing but NumPy.


def starting_block(A: Any, k: int, seed: int) -> Any:
    return np.random.default_rng(seed).standard_normal((A.shape[0], k)).astype(A.dtype)


def fitted_svd(model: Any, A: Any) -> tuple[Any, Any, Any]:
    """An estimator keeps no U, so it is made from the scores."""
    Q, R = np.linalg.qr(A @ model.components_.T)
    return Q * np.where(np.diag(R) < 0, -1, 1), model.singular_values_, model.components_
