"""`audit`, as a function."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sgld_theory.api.loading import DerivationLike, load_derivation
from sgld_theory.errors import InputError
from sgld_theory.proof import audit as engine
from sgld_theory.proof.compare import compare, departures
from sgld_theory.proof.findings import Audit
from sgld_theory.proof.judge import Judge, Progress
from sgld_theory.prover import Claim, Verdict
from sgld_theory.prover.certificate import write
from sgld_theory.prover.pursuit import prepare

_LARGEST_BASELINE = 50 * 10**6  # bytes; a step takes about 500


def audit(
    derivation: DerivationLike,
    *,
    against: DerivationLike | None = None,
    baseline: str | PathLike[str] | None = None,
    timeout: float = 10.0,
    certificate: str | PathLike[str] | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Audit:
    """Judge every step and result. `timeout` is in seconds for each claim that is put to the prover.

    `against` adds what differs from another derivation. `baseline` is a file that holds the output of
    `audit --json`: with it, the outcome is a failure only where the failures differ from those.
    `certificate` is a file to write for `recheck`. Without `cache`, no remembered proof is read or written.
    """
    if not 0 < timeout < float("inf"):
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout}")
    prepare()
    judge = Judge(load_derivation(derivation), timeout, progress=progress, cache=cache)
    if not judge.derivation.results:
        raise InputError(f"{judge.derivation.name} has no results, so there is nothing to audit")
    other = load_derivation(against) if against is not None else None
    known = _read_baseline(Path(baseline)) if baseline is not None else None
    found = engine.audit(judge)
    if certificate is not None:
        write(certificate, _certified(found, judge.memo))
    return replace(
        found,
        comparison=compare(found, engine.audit(replace(judge, derivation=other))) if other else None,
        departures=departures(found, known) if known else None,
    )


def _certified(found: Audit, asked: Mapping[Claim, Verdict]) -> Iterator[tuple[str, Verdict]]:
    """Each step's claims, and then the other proofs, such as those of the constants' signs."""
    left = {claim: verdict for claim, verdict in asked.items() if verdict.verdict in ("proved", "vacuous")}
    for step in found.steps:
        for decision in step.decisions:
            if (
                decision.evidence is not None
                and decision.evidence.claim is not None
                and decision.verdict != "unknown"
            ):
                left.pop(decision.evidence.claim, None)
                yield step.label, decision.evidence
    yield from (("auxiliary", verdict) for verdict in left.values())


def _read_baseline(path: Path) -> dict[str, list]:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_BASELINE + 1)
    except OSError as error:
        raise InputError(f"cannot read the baseline {path}: {error.strerror}") from None
    if len(content) > _LARGEST_BASELINE:
        raise InputError(f"the baseline {path} is too large: the limit is {_LARGEST_BASELINE // 10**6} MB")
    try:
        stored = json.loads(content)
        return {
            "steps": [{key: str(step[key]) for key in ("label", "verdict")} for step in stored["steps"]],
            "results": [{key: str(result[key]) for key in ("ref", "status")} for result in stored["results"]],
            "circles": [list(map(str, circle)) for circle in stored.get("circles", ())],
        }
    except ValueError as error:
        raise InputError(f"the baseline {path} is not JSON: {error}") from None
    except (KeyError, TypeError, RecursionError):
        raise InputError(f"the baseline {path} is not the output of `sgld-theory audit --json`") from None
