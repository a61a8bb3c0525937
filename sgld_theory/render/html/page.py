"""The report as one HTML file."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from sgld_theory.proof.findings import Audit
from sgld_theory.proof.standing import standings
from sgld_theory.render.contents import Report
from sgld_theory.render.html import graph, plots
from sgld_theory.render.html.markup import Writer, anchor
from sgld_theory.render.templating import template
from sgld_theory.render.views import audits, document, measures, summary
from sgld_theory.render.views.theorems import Theorems


def page(report: Report, short_report: str, proofs: Sequence[Markup]) -> str:
    """`short_report` names the LaTeX file beside it."""
    return _filled("report.html", report=report, short_report=short_report, proofs=proofs)


def proof(audit: Audit, number: int) -> Markup:
    """The graph and the results of one of the page's derivations, which are counted from 1."""
    return Markup(_filled("proof.html", audit=audit, number=number))


def _filled(name: str, **values: Any) -> str:
    writer, modules = Writer(linked=True), (audits, document, graph, measures, plots, summary)
    return template(name).render(
        blocks=writer.blocks,
        inline=writer.inline,
        anchor=anchor,
        standings=standings,
        Theorems=Theorems,
        **{each.__name__.rpartition(".")[2]: each for each in modules},
        **values,
    )
