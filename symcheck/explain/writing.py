"""Steps that a student can follow, for a claim that was proved without any. Untrusted: each is checked again."""

from symcheck.explain.arguments import Arguments
from symcheck.explain.products import length
from symcheck.explain.setting import Setting
from symcheck.explain.wording import REARRANGE, sentence
from symcheck.kernel.certificates import Certificate
from symcheck.terms.claims import Claim, Link

MOST_LENGTH = 300  # signs in a statement; nobody would read the steps of a longer one


def explain(claim: Claim, link: Link, certificate: Certificate) -> list[Link]:
    """Links with reasons that lead to the link's statement, or none if there is nothing to add to it.

    An equation gets a chain from its left side to its right, or one for each side if the right takes much work. An
    inequality gets a chain from the difference of its sides to zero. Other arguments, such as checking an inverse or
    an optimum, end with the statement itself.
    """
    if length(link.statement) > MOST_LENGTH:
        return []
    setting = Setting(claim, link, certificate)
    lines = Arguments(setting).steps(link.statement) or []
    if all(line.reasons == (REARRANGE,) for line in lines) or not all(map(setting.holds, lines)):
        return []
    return [Link(line.statement, link.place, sentence(line.reasons), line.citations) for line in lines]
