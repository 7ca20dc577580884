"""The table and the figure that go with a definition such as `let X = data("galton")`."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from symcheck.errors import InputError
from symcheck.report.document import Block, Table
from symcheck.terms.claims import Claim, Definition, Item, Section
from symcheck.terms.term import Term


def is_exhibited(item: Item) -> bool:
    return isinstance(item, Definition) and item.term.args[0].op == "data" and item.term.shape[1].constant == 2


def exhibit(inputs: Sequence[str], definition: Definition, section: Section) -> Sequence[Block]:
    """A table of two columns gets its figures and its scatter plot, with the divisor that its section uses.

    Its file is among the `inputs`, which were read for the claims.
    """
    from symcheck.tables.galton import COLUMNS

    if not is_exhibited(definition):
        return ()
    table = definition.term.args[0]
    name = table.table.words[0]
    files = [name] if name in COLUMNS else [Path(file) for file in inputs if file.endswith(str(Path(name)))]
    terms = (
        i.term if isinstance(i, Definition) else i.statement for i in section.items if isinstance(i, Definition | Claim)
    )
    divisors = (node.args[1:] for term in terms for node in term.walk() if node.op == "cov")
    ddof = 0 if any(given and given[0].size and given[0].size.constant == 0 for given in divisors) else 1
    return next((blocks for file in files if (blocks := _plane(table, file, ddof))), ())


@lru_cache(8)
def _plane(table: Term, file: str | Path, ddof: int) -> Sequence[Block]:
    from symcheck.api.analysis import report_on
    from symcheck.report.components.plots import scatter
    from symcheck.report.components.sections import decimal
    from symcheck.tables.exact import claim_options

    name, *words = table.table.words
    try:
        report = report_on(file, claim_options(words), ddof, False, 20)
    except InputError:  # such as a table of one row, of which claims can speak but which has no axes
        return ()
    sums = (sum(column) for column in zip(*table.table.rows, strict=True))
    if report.centroid != tuple(total / len(table.table.rows) for total in sums):
        return ()  # the file was read again for its headings, and is not the one that the claims spoke of
    rows = [
        ["mean", *map(decimal, report.centroid), ""],
        *([f"covariance with column {j + 1}", *map(decimal, report.covariance[j]), ""] for j in range(2)),
        *(
            [f"principal axis {k + 1}", *(f"{x:z.6f}" for x in report.components[:, k]), decimal(value)]
            for k, value in enumerate(report.eigenvalues)
        ),
    ]
    caption = f"The table {name}: {report.rows:,} rows, with the divisor {report.rows - ddof:,}. "
    blocks: list[Block] = [Table(["", *report.columns, "eigenvalue"], rows, caption + " ".join(report.reading.notes))]
    if plot := scatter(report):
        blocks.append(plot)
    return blocks
