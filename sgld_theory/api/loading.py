"""Finding a derivation by its name or its file."""

import contextlib
import runpy
import sys
import traceback
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from sgld_theory.errors import InputError
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.graph import Graph

BUNDLED = ("rrt2017", "rrt2017-repaired", "sharp", "dalalyan2017")
DerivationLike: TypeAlias = Derivation | str | PathLike[str]


def load_derivation(source: DerivationLike) -> Derivation:
    """A bundled derivation, as a copy that is safe to change, or the one that a Python file writes.

    The file is run as a script would be. If it holds several derivations, the one named `paper` is meant.
    """
    if isinstance(source, Derivation):
        return source
    if isinstance(source, str) and source in BUNDLED:
        return import_module(f"sgld_theory.derivations.{source.replace('-', '_')}").paper.variant(source)
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{source} is neither a file nor one of {', '.join(BUNDLED)}")
    names = _run(path)
    found = {id(value): value for value in names.values() if isinstance(value, Derivation)}
    if not isinstance(names.get("paper"), Derivation) and len(found) != 1:
        cause = "several derivations: name the one to use `paper`" if found else "no Derivation"
        raise InputError(f"{path} holds {cause}")
    derivation = found.get(id(names.get("paper"))) or found.popitem()[1]
    Graph(derivation)  # mistakes in how the steps refer to each other show here
    return derivation


def _run(path: Path) -> dict[str, object]:
    folder = path.resolve().parent
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        with contextlib.redirect_stdout(sys.stderr):  # standard output may be carrying JSON
            return runpy.run_path(str(path), run_name="__derivation__")
    except SyntaxError as error:
        raise InputError(f"{error.filename or path}, line {error.lineno or 1}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if _beside(frame.filename, folder)]
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(path)
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{place}: {cause}") from error
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - before:  # so that the next load sees edits to the file's neighbours
            if _beside(getattr(sys.modules[name], "__file__", None) or "<none>", folder):
                del sys.modules[name]


def _beside(filename: str, folder: Path) -> bool:
    return not filename.startswith("<") and Path(filename).resolve().parent == folder
