"""`latex`, as a function, and writing files whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from sgld_theory.api.checking import ProblemLike, bound
from sgld_theory.api.loading import DerivationLike, load_derivation
from sgld_theory.errors import InputError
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


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if path.is_file() else error.strerror
        raise InputError(f"cannot make the folder {path}: {cause}") from None


def write_text(path: Path, text: str) -> None:
    """Readers see the old file or the new one, even if this process is killed."""
    make_folder(path.parent)
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            path.write_text(text, encoding="utf-8", newline="\n")
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            draft.write_text(text, encoding="utf-8", newline="\n")
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def is_current(path: Path, text: str) -> bool:
    """Whether the file holds this text, whatever a checkout has done to its line ends."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace") == text
    except FileNotFoundError:
        return False
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
