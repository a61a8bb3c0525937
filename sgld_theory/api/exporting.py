"""`latex`, as a function."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sgld_theory.api.checking import ProblemLike, bound
from sgld_theory.api.loading import DerivationLike, load_derivation
from sgld_theory.render.latex import check_prefix, export

if TYPE_CHECKING:
    from sgld_theory.proof.judge import Progress


def latex(
    derivation: DerivationLike,
    *,
    standalone: bool = False,
    prefix: str = "sgld",
    expand: bool = False,
    problem: ProblemLike | None = None,
    set: Mapping[str, object] | None = None,
    errata: bool = False,
    progress: Progress | None = None,
) -> str:
    """The constants and statements as LaTeX macros that begin with `prefix`, or as a `standalone` document.

    `expand` writes constants out in the parameters. A `problem`, or values to `set` as for `bound`, adds a
    table of values. `errata` audits the derivation, and adds what fails.
    """
    check_prefix(prefix)
    paper = load_derivation(derivation)
    values = bound(paper, problem, set=set) if problem is not None or set else None
    found = None
    if errata:
        from sgld_theory.api.auditing import audit

        found = audit(paper, progress=progress)
    return export(paper, prefix=prefix, standalone=standalone, expand=expand, bound=values, audit=found)
