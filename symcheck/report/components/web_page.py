"""A PCA report as one page that needs no network."""

from dataclasses import replace
from html import escape

from symcheck.numeric.principal_components import PrincipalComponents
from symcheck.report.components import plots
from symcheck.report.components.sections import Room, pca_document
from symcheck.report.document import Block, Figure, Heading, Paragraph, Table
from symcheck.report.writers.html_parts import figure_html, table_html
from symcheck.tables.options import Reading

ROOM = Room(rows=100, columns=7, digits=30)
_STYLE = """
.symcheck-pca { font: 15px/1.55 system-ui, sans-serif; color: #1c2530; background: #fff; max-width: 58rem;
  margin: 0 auto; padding: 2rem 1.25rem 4rem; }
.symcheck-pca h1 { font-size: 1.6rem; line-height: 1.25; margin: 0 0 1.25rem; overflow-wrap: anywhere; }
.symcheck-pca h2 { font-size: 1.2rem; margin: 2.4rem 0 .8rem; padding-bottom: .3rem; border-bottom: 1px solid #d5dbe3; }
.symcheck-pca p { margin: .4rem 0; overflow-wrap: anywhere; }
.symcheck-pca .grid { overflow-x: auto; margin: 1rem 0; }
.symcheck-pca table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
.symcheck-pca th, .symcheck-pca td { padding: .22rem .75rem; text-align: right; white-space: nowrap; }
.symcheck-pca tr > :first-child { text-align: left; }
.symcheck-pca thead th { border-bottom: 1.5px solid #1c2530; font-weight: 600; }
.symcheck-pca tbody tr:nth-child(even) { background: #f3f5f8; }
.symcheck-pca figure { margin: 1.5rem 0; break-inside: avoid; }
.symcheck-pca img { display: block; max-width: 100%; margin: 0 auto; }
.symcheck-pca figcaption { color: #566273; font-size: 13.5px; margin-top: .3rem; text-align: center; }
.symcheck-pca dl { display: flex; flex-wrap: wrap; gap: .6rem; margin: 0; }
.symcheck-pca dl div { flex: 1 1 8rem; background: #f3f5f8; border-radius: 6px; padding: .6rem .9rem; }
.symcheck-pca dt { color: #566273; font-size: 13px; }
.symcheck-pca dd { margin: 0; font-size: 1.3rem; font-weight: 600; }
"""


def as_fragment(title: str, result: PrincipalComponents, reading: Reading) -> str:
    document = pca_document(title, result, reading, ROOM, lambda name: plots.FIGURES[name](result))
    headlines = {
        "Rows": f"{result.rows:,}",
        "Columns": f"{len(result.columns):,}",
        "PC1 explains": f"{result.explained[0]:.1%}",
        "Kaiser's rule keeps": result.kaiser,
        "Cattell's scree keeps": result.elbow or "no elbow",
    }
    cards = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in headlines.items())
    html = [f"<style>{_STYLE}</style>", '<main class="symcheck-pca">', f"<h1>{escape(title)}</h1>", f"<dl>{cards}</dl>"]
    return "\n".join([*html, *map(_block, document.blocks), "</main>"])


def _squares(text: str) -> str:
    return text.replace("^2", "²")


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"<h2>{escape(block.text)}</h2>"
        case Paragraph():
            return f"<p>{escape(_squares(block.words))}</p>"
        case Table():
            return f'<div class="grid">{table_html(replace(block, head=list(map(_squares, block.head))))}</div>'
        case Figure():
            return figure_html(block)
    return ""
