"""The kinds of solver. All that differs between them is in their classes."""

from symcheck.errors import InputError
from symcheck.solvers.kinds.base import Kind
from symcheck.solvers.kinds.generalised import Generalised
from symcheck.solvers.kinds.nonsymmetric import Eig
from symcheck.solvers.kinds.principal import Pca
from symcheck.solvers.kinds.singular import Svd
from symcheck.solvers.kinds.symmetric import Dominant, Eigh
from symcheck.solvers.options import Options

KINDS: dict[str, type[Kind]] = {
    "eigh": Eigh,
    "eigvalsh": Eigh,
    "dominant": Dominant,
    "svd": Svd,
    "pca": Pca,
    "eig": Eig,
}


def kind_of(options: Options) -> Kind:
    if options.kind not in KINDS:
        raise InputError(f"unknown kind {options.kind!r}; the kinds are {', '.join(KINDS)}")
    kind = KINDS[options.kind]
    return (Generalised if options.generalised and kind is Eigh else kind)(options)
