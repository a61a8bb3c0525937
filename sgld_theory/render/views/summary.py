"""The parts of a report that set derivations beside each other, as blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sgld_theory.proof.standing import standings
from sgld_theory.render.numbers import Number
from sgld_theory.render.views import audits, measures, proofs, verdicts
from sgld_theory.render.views.document import (
    Block,
    Card,
    Heading,
    Inline,
    Line,
    Link,
    Mark,
    Strong,
    Table,
    count,
    listed,
    section,
    sentence,
    tally,
)

if TYPE_CHECKING:
    from sgld_theory.render.contents import Report, Study

_MODEL_DERIVED = (
    "These findings are model-derived and unconfirmed: the authors have not checked our transcription."
)
_WORDS = {
    "proved": "An exact argument derives the step from its premises.",
    "refuted": "A checked counterexample meets the step's premises and breaks it.",
    "cited": "The step is taken on trust.",
    "stands": "All that the result rests on is proved or cited.",
    "survives": "A step fails, and the result is proved without it.",
    "edge": "The result's own steps fail only on a boundary, and are proved once that is excluded.",
    "gap": "A step of the result's own fails, and the result is shown neither true nor false.",
    "false": "A real instance breaks the result's statement.",
    "inherited": "The result's own steps hold, and it rests on one that is edge, gap or false.",
    "open": "Something beneath the result is undecided.",
}
METHOD = (
    "Each step that is not cited was put to a prover. A step fails when a counterexample, checked in exact "
    "or interval arithmetic, meets its premises and breaks it, or when it is undefined or its hypotheses "
    "contradict each other. That leaves a result without a proof, and a result is called false only where "
    "an instance breaks its statement. Cited steps are taken on trust."
)
_UNCONFIRMED = (
    "These findings are machine-derived and unconfirmed: they are about the derivation as it was typed, "
    "which may differ from the paper."
)


def report_view(report: Report) -> list[Block]:
    return [
        *(
            block
            for study in report.studies
            for block in (Heading(title(study)), *referee(report, study, "brief"))
        ),
        *section(
            "The bounds beside the measured risk", [measures.problem_line(report.problem), *bounds(report)]
        ),
        *section(
            "Parameters and constants",
            (Card(Strong(names(each)), used) for each in families(report) if (used := list(values(each)))),
        ),
        *section("Written", (Line(str(path)) for path in report.files)),
    ]


def title(study: Study) -> str:
    return ": ".join(filter(None, [study.derivation.name, study.derivation.title]))


def referee(report: Report, study: Study, detail: verdicts.Detail = "short") -> Iterator[Block]:
    """A derivation's part of the short report: its verdict, and then its findings."""
    audit = study.audit
    yield from verdicts.verdict(audit)
    mended: list[Inline] = [
        [f" In {other.derivation.name}, ", Link(result.ref, other.derivation), " stands."]
        for other in report.studies
        if other.audit.comparison and other.audit.comparison.other is study.derivation
        for result in verdicts.main_results(audit)[:1]
        if result.status != "supported" and standings(other.audit).get(result.ref) == "stands"
    ]
    yield Line([verdicts.tallied(audit).content, mended])
    if violated := [check.label for check in study.verification.violations if check.ref not in false(study)]:
        yield Line([Strong("Measurement contradicts "), proofs.links(violated, study.derivation), "."])
    if audit.failing or study.violations:
        yield Line(_MODEL_DERIVED if study.model_derived else _UNCONFIRMED, quiet=True)
    yield from verdicts.wrong(audit, detail, study.violations)
    if any(each.repair is None for each in audit.findings):
        yield Line("Only the gravest findings are repaired here. The command repair tries all.", quiet=True)


def method(report: Report) -> list[Block]:
    return [Line(METHOD), Line(f"To reproduce this report: {report.command}")]


def glossary() -> Table:
    return Table(["Word", "Means"], [[Mark(word), meaning] for word, meaning in _WORDS.items()])


def false(study: Study) -> list[str]:
    return [ref for ref, standing in standings(study.audit).items() if standing == "false"]


def coverage(study: Study) -> Line:
    """How much of a derivation the one problem tested."""
    checks, unmeasurable = study.verification.checks, study.verification.unmeasurable
    return Line(
        [
            ["On this one problem, ", tally("statement", [check.verdict for check in checks]), "."],
            f" {count(len(unmeasurable), 'other')} cannot be measured on any problem."
            if unmeasurable
            else "",
        ]
    )


def bounds(report: Report) -> Iterator[Block]:
    first = report.studies[0].verification
    if report.excess_risk:
        yield Line([Strong("Measured excess risk"), ": ", measures.measured(report.excess_risk), "."])
    else:
        yield Line(f"No excess risk is measured: {sentence(first.no_excess_risk)}")
    rows: list[list[Inline]] = []
    for each in report.bounds:
        figures = [Number(each.bound, "up", 4), measures.optional(each.ratio, digits=3)]
        rows.append([each.name, *figures, Mark(each.status), Link(each.label, each.study.derivation)])
    if rows:
        yield Table(["Bound", "At most", "Bound / measured", "Its proof", "Statement"], rows)
    for study in report.studies:
        name, verification = study.derivation.name, study.verification
        if verification.bound is None:
            yield Line(f"{name} gives no bound here: {sentence(verification.no_bound)}")
        elif not any(
            each.study.derivation is study.derivation and each.name == name for each in report.bounds
        ):
            looseness = verification.looseness
            ratio: Inline = (
                [", which is ", Number(looseness, digits=3), " times its measured value"] if looseness else ""
            )
            claim = measures.claimed(verification.bound, verification.bound.label, verification.bound.bound)
            yield Line([f"{name} bounds another quantity: ", claim, ratio, "."])
        if verification.assumed:
            yield Line(
                f"{name} assumes values that are not certified: {', '.join(sorted(verification.assumed))}."
            )


def names(studies: Sequence[Study]) -> str:
    return ", ".join(study.derivation.name for study in studies)


def families(report: Report) -> list[list[Study]]:
    """Each derivation with its variants, in which a name means the same."""
    found: dict[str, list[Study]] = {}
    for study in report.studies:
        original = study.audit.comparison.other if study.audit.comparison else study.derivation
        found.setdefault(original.name, []).append(study)
    return list(found.values())


def redefinitions(study: Study) -> list[Block]:
    """The constants that a variant defines in another way than its original does."""
    if (comparison := study.audit.comparison) is None:
        return []
    changes = [each for each in comparison.changes if each.kind == "constant" and each.before and each.after]
    return [audits.rewritten(change, comparison.other, study.derivation) for change in changes]


def values(family: Sequence[Study]) -> Iterator[Block]:
    """A column for each derivation where they differ, and then all that they share."""

    checked = [study.verification for study in family]
    found = [{**each.parameters, **(each.bound.constants if each.bound else {})} for each in checked]
    columns = [
        {name: measures.value(name, known, study.derivation) for name in known}
        for study, known in zip(family, found, strict=True)
    ]
    homes = {name: study.derivation for study, column in zip(family, columns, strict=True) for name in column}
    rows: list[list[Inline]] = []
    shared: list[Inline] = []
    for name, home in homes.items():
        cells: list[Number | str] = [column.get(name, "") for column in columns]
        if len(set(map(str, cells))) > 1:
            rows.append([proofs.symbol(name, home), *cells])
        else:
            sign = measures.sign(name, found[0], home)
            shared.append((proofs.symbol(name, home), f" {sign} ", cells[0]))
    if rows:
        yield Table(["Value used for", *(study.derivation.name for study in family)], rows)
    if shared:
        yield Line(["Used in each: " if len(family) > 1 else "Used: ", listed(shared), "."])
