"""The files of a report, by name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from sgld_theory.proof.derivation import Derivation
from sgld_theory.render.contents import Report, Study
from sgld_theory.render.latex import export, short_report

PAGE, PROBLEM = "report.html", "problem.toml"


class Draft(NamedTuple):
    """What is written of one study without regard to the others, and so while they are still audited."""

    latex: str
    proof: Markup


def stem(derivation: Derivation, ref: str = "") -> str:
    parts = (re.sub(r"[^\w-]+", "-", text)[:80].strip("-") for text in (derivation.name, ref))
    return "-".join(filter(None, parts)) or "derivation"


def draft(study: Study, place: int) -> Draft:
    from sgld_theory.render.html.page import proof

    latex = export(study.derivation, standalone=True, bound=study.verification.bound, audit=study.audit)
    return Draft(latex, proof(study.audit, place + 1))


def files(report: Report, drafts: Sequence[Draft]) -> tuple[Report, dict[str, str]]:
    """The report, in which each violation now names its file, and the text of each file."""
    from sgld_theory.render.html.page import page

    texts = {PAGE: ""}

    def add(name: str, suffix: str, text: str) -> str:
        taken = {each.casefold() for each in (*texts, PROBLEM)}
        while (name + suffix).casefold() in taken:
            name += "_"
        texts[name + suffix] = text
        return name + suffix

    def filed(study: Study) -> Study:
        violations = tuple(
            replace(each, file=add(stem(study.derivation, each.check.ref), ".toml", each.problem.to_toml()))
            for each in study.violations
        )
        return replace(study, violations=violations)

    for study, each in zip(report.studies, drafts, strict=True):
        add(stem(study.derivation), ".tex", each.latex)
    report = replace(report, studies=tuple(map(filed, report.studies)))
    short = add("referee", ".tex", short_report(report))
    texts[PAGE] = page(report, short, [each.proof for each in drafts])
    return report, texts
