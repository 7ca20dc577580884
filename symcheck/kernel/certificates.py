"""Certificates, and the theorems that the kernel makes of those that it accepts."""

from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from symcheck.kernel.axioms import axiom
from symcheck.kernel.conditions import goal
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import Rejected, Sequent, check_step
from symcheck.terms.claims import Claim
from symcheck.terms.term import Term
from symcheck.work import uncounted


class OtherStatement(Rejected):
    """The certificate is sound, but not a proof of this link from these hypotheses."""


class Step(NamedTuple):
    rule: str
    conclusion: Term
    premises: tuple[int, ...] = ()  # the places of earlier steps
    data: Any = None


@dataclass(frozen=True, eq=False)
class Certificate:
    """A proof of its last step. `cited` holds the proof of each lemma that a step names."""

    steps: tuple[Step, ...]
    cited: Mapping[str, "Certificate"] = field(default_factory=dict)
    tactics: tuple[str, ...] = ()  # that found each step. They are for readers, and are neither checked nor stored.


class Checked(NamedTuple):
    hypotheses: tuple[Term, ...]
    conclusion: Term
    axioms: tuple[str, ...]

    @property
    def statement(self) -> Term:
        return Term("implies", Term("and", *self.hypotheses), self.conclusion)


_checked: WeakKeyDictionary[Certificate, Checked] = WeakKeyDictionary()


def verify(certificate: Certificate) -> Checked:
    """What the certificate proves, or `Rejected`."""
    if certificate not in _checked:
        try:
            with uncounted():
                _checked[certificate] = _verify(certificate)
        except (
            Unsupported,
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ) as error:
            raise Rejected(f"a step is malformed: {error}") from error
    return _checked[certificate]


def _verify(certificate: Certificate) -> Checked:
    shown: list[Sequent] = []
    used: set[str] = set()
    for rule, conclusion, premises, data in certificate.steps:
        if rule == "axiom":
            valid = conclusion in axiom(data)
            used.add(data)
        elif rule == "lemma":
            lemma = verify(certificate.cited[data])
            valid = conclusion is lemma.statement
            used.update(lemma.axioms)
        else:
            shown.append(check_step(rule, conclusion, [shown[i] for i in premises], data))
            continue
        if not valid:
            raise Rejected(f"{data} does not say this")
        shown.append(Sequent(frozenset(), conclusion))
    assumed = dict.fromkeys(step.conclusion for step in certificate.steps if step.rule == "assume")
    hypotheses, conclusion = shown[-1]
    return Checked(tuple(fact for fact in assumed if fact in hypotheses), conclusion, tuple(sorted(used)))


_SEAL = object()


@dataclass(frozen=True, eq=False)
class Theorem:
    """A link of a claim, proved. Only `check_certificate` makes one."""

    claim: Claim
    link: Term
    certificate: Certificate
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise Rejected("only the kernel makes theorems")

    def __reduce__(self) -> tuple[Any, ...]:
        return check_certificate, (self.claim, self.link, self.certificate)

    @property
    def axioms(self) -> tuple[str, ...]:
        return verify(self.certificate).axioms

    @property
    def lemmas(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.partition(".")[0] for name in self.certificate.cited))


def check_certificate(claim: Claim, link: Term, certificate: Certificate) -> Theorem:
    """The theorem, if the certificate proves this link under the claim's declarations and assumptions.

    >>> from symcheck.prover.search import find_proof
    >>> from symcheck.elaboration.statements import read_claims
    >>> claim = read_claims("let x : scalar\\nclaim x^2 >= 0").sections[0].items[-1]
    >>> certificate = find_proof(claim, claim.links[0], {}, 5)
    >>> check_certificate(claim, claim.statement, certificate).link is claim.statement
    True
    >>> check_certificate(claim, Term("gt", *claim.statement.args), certificate)
    Traceback (most recent call last):
    symcheck.kernel.certificates.OtherStatement: the certificate proves another statement
    """
    shown = verify(certificate)
    try:
        wanted = goal(claim.symbols, claim.assumptions, link)
    except Unsupported as error:
        raise OtherStatement(str(error)) from error
    if shown.conclusion is not wanted.conclusion or not set(shown.hypotheses) <= set(wanted.hypotheses):
        raise OtherStatement("the certificate proves another statement")
    return Theorem(claim, link, certificate, _SEAL)
