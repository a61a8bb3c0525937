"""`check`, as a function."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from os.path import lexists, realpath
from pathlib import Path

from sgld_theory.errors import InputError
from sgld_theory.files import write_text
from sgld_theory.prover import certificate as certificate_file
from sgld_theory.prover.pursuit import prepare
from sgld_theory.tex.baseline import compared, read_baseline
from sgld_theory.tex.judging import Judgement, judge, summarise
from sgld_theory.tex.reading import read_paper
from sgld_theory.tex.results import Refereeing
from sgld_theory.tex.searching import Prover
from sgld_theory.tex.source.document import read_document
from sgld_theory.tex.source.notes import SideNotes
from sgld_theory.tex.suggesting import suggestions
from sgld_theory.workers import Progress

File = str | PathLike[str]


def check(
    paper: File,
    *,
    notes: File | None = None,
    baseline: File | None = None,
    output: File | None = None,
    suggest: bool = False,
    certificate: File | None = None,
    timeout: float = 10.0,
    cache: bool = True,
    progress: Progress | None = None,
) -> Refereeing:
    """Judge each link of each display in a LaTeX source. `timeout` is in seconds, for a link with a `by`.

    `notes` is a side file of annotations. With `suggest`, the inferred annotations are written to that file,
    or to the paper's name with `.notes`, which must be new. `baseline` holds the output of `check --json`:
    with it, only a link that is newly in doubt counts. `output` is an HTML page to write, and `certificate`
    a file for `recheck`. Without `cache`, no remembered proof is read or written.
    """
    if not 0 < timeout < float("inf"):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")
    main, side = Path(paper), None if notes is None else Path(notes)
    known = None if baseline is None else read_baseline(Path(baseline))
    suggested = (side or main.with_name(f"{main.stem}.notes")) if suggest else None
    if suggested and lexists(suggested):
        raise InputError(f"{suggested} exists: to have new suggestions, name a new file with --notes")
    prepare()
    document = read_document(main, SideNotes(None if suggest else side))
    read = [*(main.parent / name for name in document.lines), side, baseline, suggested]
    _refuse_overwriting([output, certificate], read)
    expected = {
        printed for printed, verdicts in (known[0] if known else {}).items() if {*verdicts} == {"proved"}
    }
    prover = Prover(timeout, cache, progress, expected=expected)
    judgement = judge(read_paper(document), prover)
    found = replace(summarise(judgement), folder=main.parent)
    if known:
        found = compared(found, known)
    if suggested:
        _suggest(judgement, main, suggested, prover)
    if certificate is not None:
        counts = Counter[str]()
        lines = []
        for link in found.links:
            counts[place := str(link.place)] += 1
            if link.answer is not None and link.answer.evidence is not None:
                lines.append((place + f"#{counts[place]}" * (counts[place] > 1), link.answer))
        certificate_file.write(certificate, lines)
    if output is not None:
        from sgld_theory.render.html.links import page

        write_text(Path(output), page(found))
    return replace(
        found, written=[str(each) for each in (suggested, certificate, output) if each is not None]
    )


def _refuse_overwriting(outputs: Sequence[File | None], inputs: Sequence[File | None]) -> None:
    taken = {realpath(each) for each in inputs if each is not None}
    for output in (each for each in outputs if each is not None):
        if realpath(output) in taken or Path(output).suffix == ".tex":
            raise InputError(
                f"writing {output} would replace a source or another output: give it another name"
            )
        taken.add(realpath(output))


def _suggest(judgement: Judgement, main: Path, file: Path, prover: Prover) -> None:
    """A `by` stays on only if it proves its links when it is read back."""
    write_text(file, suggestions(judgement))
    paper = read_paper(read_document(main, SideNotes(file)))
    again = judge(paper, replace(prover, repairs=False), {link for link in paper.links if link.reasons})
    faulty = {problem.place for problem in paper.problems}
    off = {
        link.place
        for link, finding in again.findings.items()
        if link.reasons and (finding.verdict != "proved" or link.written in faulty)
    }
    write_text(file, suggestions(judgement, off))
