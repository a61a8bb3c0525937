"""Reading users' files up to a limit, and writing files whole or not at all."""

import contextlib
import os
import shutil
from pathlib import Path

from sgld_theory.errors import InputError


def read_text(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(content) > limit:
        raise InputError(f"{path} is too large: the limit is {limit // 10**6} MB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line} is not UTF-8 text: save the file as UTF-8") from None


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
