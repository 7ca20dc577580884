"""For `--trace`: what was tried on each step, and where the work went."""

from collections.abc import Iterator, Sequence

from symcheck.checking.results import LinkResult, Result
from symcheck.report.console import harmless
from symcheck.terms.text import to_text


def trace_text(results: Sequence[Result]) -> str:
    links = [link for result in results for link in result.links]
    purposes = {each.tactic: each.purpose for link in links for effort in link.trace for each in effort.tallies}
    blocks = ["\n".join(_of_link(link)) for link in links]
    if purposes:
        blocks.append("\n".join(f"{name}: {purpose}" for name, purpose in sorted(purposes.items())))
    return "\n\n".join(blocks)


def _of_link(link: LinkResult) -> Iterator[str]:
    place = link.link.place
    yield harmless(f"trace of {place.file}:{place.line}: {to_text(link.link.statement)}")
    for effort in link.trace:
        yield f"  {1000 * effort.seconds:8.1f} ms  {effort.doing}"
        for each in effort.tallies:
            yield f"  {1000 * each.seconds:8.1f} ms    {each.tactic}: tried {each.tries}, facts {each.facts}"
    if link.certificate and (used := dict.fromkeys(filter(None, link.certificate.tactics))):
        yield f"  the proof uses: {'; '.join(used)}"
