"""`report`, the main job, and `plot`, as functions."""

from __future__ import annotations

import contextlib
import platform
import shlex
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from sgld_theory.api.checking import ProblemLike
from sgld_theory.api.loading import BUNDLED, DerivationLike, load_derivation
from sgld_theory.api.risk_bounds import curves, risk_bounds
from sgld_theory.checks.results import Verification
from sgld_theory.checks.verify import verify_all
from sgld_theory.checks.violating import violations
from sgld_theory.errors import InputError
from sgld_theory.files import make_folder, write_text
from sgld_theory.langevin.experiment import Experiment, Measurement, Unmeasurable, ladder
from sgld_theory.langevin.problem import Problem, load_problem
from sgld_theory.langevin.sampler.reference import Diverged
from sgld_theory.proof import audit as engine
from sgld_theory.proof.compare import compare
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.findings import Audit
from sgld_theory.proof.judge import Judge, Progress
from sgld_theory.proof.repairs import with_repairs
from sgld_theory.proof.standing import falsified
from sgld_theory.prover.pursuit import meanwhile, prepare
from sgld_theory.render import folder
from sgld_theory.render.contents import Report, Study, Violation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_PROBLEM = Path(__file__).parents[1] / "data" / "breast_cancer.toml"
_DEFAULT_CHAINS = 256  # on the default problem, so that a first run is short
_TIMEOUT = 10.0  # seconds for each claim, as in `audit`
_MOST_POINTS = 30  # on a curve
_Audited = tuple[int, Judge, Audit]  # with the derivation's place in the report
_LIBRARIES = ("sgld-theory", "z3-solver", "python-flint", "sympy", "mpmath", "numpy", "scipy", "numba")


def report(
    *derivations: DerivationLike,
    problem: ProblemLike | None = None,
    output: str | PathLike[str] | None = "report",
    chains: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Report:
    """Audit each derivation, and bound and measure it on a problem: by default, all that is bundled.

    The folder `output` gets report.html, a LaTeX document for each, the short referee.tex, and each problem
    that violates a result. With None, nothing is written.
    """
    prepare()
    sources = derivations or BUNDLED
    papers = list(map(load_derivation, sources))
    _check_names(papers)
    chosen = problem if isinstance(problem, Problem) else load_problem(problem or DEFAULT_PROBLEM)
    if output is not None:
        make_folder(Path(output))

    count = _DEFAULT_CHAINS if problem is None and chains is None else chains
    steps = ladder(chosen.k)
    steps = steps[:: -(1 + len(steps) // _MOST_POINTS)][::-1]
    studied, drafts = dict[int, Study](), dict[int, folder.Draft]()
    with _auditing(papers, progress) as audited, _one_thread():
        verifications, bindings, experiment = verify_all(
            papers, chosen, chains=count, seed=seed, progress=progress
        )
        risk = verifications[0].excess_risk
        curve = dict(_risk_curve(experiment, steps, progress)) if risk else {}
        bounds = [list(curves(binding, steps)) for binding in bindings]
        for place, judge, audit in audited:
            studied[place] = _study(judge, audit, verifications[place], seed)
            if output is not None:
                drafts[place] = folder.draft(studied[place], place)
    studies = _compared([studied[place] for place in sorted(studied)])
    found = Report(
        problem=chosen,
        studies=studies,
        excess_risk=risk,
        risk_curve=curve,
        bounds=risk_bounds(studies, bounds),
        seed=seed,
        command=_command(derivations, problem, output, chains, seed),
        versions={name: version(name) for name in _LIBRARIES} | {"Python": platform.python_version()},
    )
    if output is None:
        return found
    if progress:
        progress("Writing the report", 0, 1)
    return _write(
        found, [drafts[place] for place in sorted(drafts)], Path(output), isinstance(problem, Problem)
    )


def plot(result: Report | Verification) -> Figure:
    """A report's bounds and measured risk against k, or the slack of each statement in a verification."""
    from sgld_theory.render.html import plots

    if not isinstance(result, Report | Verification):
        raise InputError(f"plot takes what report or verify returns, not {type(result).__name__}")
    return plots.risk(result) if isinstance(result, Report) else plots.slack(result)


def _check_names(papers: Sequence[Derivation]) -> None:
    stems = [folder.stem(paper).casefold() for paper in papers]
    for paper, stem in zip(papers, stems, strict=True):
        if stems.count(stem) > 1:
            raise InputError(f"two derivations are named {paper.name}: a report needs a name for each")


@contextlib.contextmanager
def _auditing(papers: Sequence[Derivation], progress: Progress | None) -> Iterator[Iterator[_Audited]]:
    """Audit beside the block, which is given each audit in turn: the first, and then the shortest.

    Their progress is shown only while it waits for one.
    """
    memo: dict = {}
    waiting = Event()
    shown = progress and (lambda *news: waiting.is_set() and progress(*news))
    places = sorted(range(len(papers)), key=lambda place: place and len(papers[place].steps))
    judges = [Judge(papers[place], _TIMEOUT, memo, shown) for place in places]

    def in_turn(audits: Iterable[Future[Audit]]) -> Iterator[_Audited]:
        for place, judge, future in zip(places, judges, audits, strict=True):
            waiting.set()
            audit = future.result()
            waiting.clear()
            yield place, judge.showing(progress), audit

    with meanwhile(list(map(engine.auditing, judges)), cache=True) as audits:
        yield in_turn(audits)


def _one_thread() -> threadpool_limits:
    """The audits keep the cores busy, so the threads of linear algebra would only wait for one another."""
    import scipy.linalg  # noqa: F401  (only a library that is loaded can be limited)

    return threadpool_limits(1)


def _compared(studies: Sequence[Study]) -> tuple[Study, ...]:
    """A derivation that keeps most steps of an earlier one is a variant of it, and is compared with it."""
    done: list[Study] = []
    for study in studies:
        found, steps = study.audit, set(study.derivation.steps.values())
        for other in (each.audit for each in done if each.audit.comparison is None):
            if 2 * sum(each.step in steps for each in other.steps) > len(other.steps):
                found = replace(found, comparison=compare(found, other))
                break
        done.append(replace(study, audit=found))
    return tuple(done)


def _study(judge: Judge, audit: Audit, verification: Verification, seed: int) -> Study:
    """With the results that some problem violates, and a repair for each of the gravest findings."""
    paper = audit.derivation
    # A constant that is not certified makes no fair counterexample.
    here = {} if verification.assumed else {check.ref: check for check in reversed(verification.violations)}
    faulty, above = (
        [x.ref for x in audit.results if x.standing in words and x.ref not in here]
        for words in (("gap", "edge"), ("inherited", "open"))
    )
    found = [(check, verification.problem) for check in here.values()]
    found += violations(paper, faulty, above, seed, judge.progress) if faulty or above else []
    audit = with_repairs(judge, falsified(audit, (check.label for check, _ in found)))
    return Study(audit, verification, tuple(Violation(*x) for x in found), paper.name in BUNDLED)


def _risk_curve(
    experiment: Experiment, steps: list[int], progress: Progress | None
) -> Iterator[tuple[int, Measurement]]:
    for done, k in enumerate(steps):
        if progress:
            progress("Measuring the risk against k", done, len(steps))
        try:
            yield k, experiment.risk_curve([k])[0]
        except (Unmeasurable, Diverged):
            continue  # an exact law may refuse an early step, where the start is too narrow for its grid


def _command(
    sources: Iterable[DerivationLike],
    problem: ProblemLike | None,
    output: object,
    chains: int | None,
    seed: int,
) -> str:
    """A derivation that was built in Python is named as the file that it would be."""
    words = [f"{folder.stem(each)}.py" if isinstance(each, Derivation) else str(each) for each in sources]
    options = {
        "--problem": Path(str(output or ""), folder.PROBLEM) if isinstance(problem, Problem) else problem,
        "--chains": chains,
        "--seed": seed,
    }
    words += [word for flag, value in options.items() if value is not None for word in (flag, str(value))]
    return shlex.join(["sgld-theory", "report", *words])


def _write(found: Report, drafts: Sequence[folder.Draft], path: Path, with_problem: bool) -> Report:
    found, texts = folder.files(found, drafts)
    if with_problem:
        texts[folder.PROBLEM] = found.problem.to_toml()
    for name, text in texts.items():
        write_text(path / name, text)
    return replace(found, files=tuple(path / name for name in texts))
