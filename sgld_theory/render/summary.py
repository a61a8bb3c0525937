"""The parts of a report that set derivations beside each other, as blocks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sgld_theory.render import audits, measures, proofs
from sgld_theory.render.document import (
    Block,
    Card,
    Inline,
    Line,
    Link,
    Mark,
    Strong,
    Table,
    section,
    sentence,
    tally,
)
from sgld_theory.render.numbers import Number

if TYPE_CHECKING:
    from sgld_theory.render.contents import Report, Study


def report_view(report: Report) -> list[Block]:
    cards = [Card(Strong(study.derivation.name), list(findings(study))) for study in report.studies]
    return [
        measures.problem_line(report.problem),
        *section("Findings", cards),
        *section("Parameters and constants", map(values, families(report))),
        *section("The bounds beside the measured risk", bounds(report)),
        *section("Written", (Line(str(path)) for path in report.files)),
    ]


def findings(study: Study) -> Iterator[Block]:
    checks = study.verification.checks
    yield Line(audits.summary(study.audit))
    yield Line(["On this problem, of ", tally("statement", [check.verdict for check in checks]), "."])
    if violated := [check.label for check in study.verification.violations]:
        yield Line([Strong("Measurement contradicts "), proofs.links(violated, study.derivation), "."])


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
            each.study is study and each.label == verification.bound.label for each in report.bounds
        ):
            looseness = verification.looseness
            ratio = (
                [", which is ", Number(looseness, digits=3), " times its measured value"] if looseness else ""
            )
            claim = measures.claimed(verification.bound, verification.bound.label, verification.bound.bound)
            yield Line([f"{name} bounds another quantity: ", claim, ratio, "."])
        if verification.assumed:
            yield Line(
                f"{name} assumes values that are not certified: {', '.join(sorted(verification.assumed))}."
            )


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


def values(family: Sequence[Study]) -> Table:
    """A column for each derivation."""

    def known(study: Study) -> Mapping[str, Any]:
        bound = study.verification.bound
        return {**study.verification.parameters, **(bound.constants if bound else {})}

    columns = [(known(study), study.derivation) for study in family]
    homes = {name: derivation for column, derivation in columns for name in column}
    rows = [
        [
            proofs.symbol(name, home),
            *(measures.value(name, *each) if name in each[0] else "" for each in columns),
        ]
        for name, home in homes.items()
    ]
    return Table(["Name", *(study.derivation.name for study in family)], rows)
