"""Steps that a student can follow, for a claim that was proved without any. Untrusted: each is checked again."""

from symcheck.kernel.certificates import Certificate
from symcheck.search.explaining.arguments import Arguments
from symcheck.search.explaining.setting import Setting
from symcheck.search.explaining.wording import sentence
from symcheck.terms.claims import Claim, Link


def explain(claim: Claim, link: Link, certificate: Certificate) -> list[Link]:
    """Links with reasons that lead to the link's statement, or none if there is nothing to add to it.

    An equation gets a chain from its left side to its right, and an inequality one from the difference of its sides
    to zero. Other arguments, such as checking an inverse or an optimum, end with the statement itself.
    """
    setting = Setting(claim, link, certificate)
    lines = Arguments(setting).steps(link.statement) or []
    if not all(map(setting.holds, lines)):
        return []
    return [Link(line.statement, link.place, sentence(line.reasons), line.citations) for line in lines]
