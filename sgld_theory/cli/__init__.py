"""Arguments and exit codes. Each command imports what it needs, so that --help stays quick."""

import atexit
import contextlib
import errno
import gc
import io
import os
import sys
import traceback
from typing import NoReturn

import typer

# Each of these modules adds its commands to the program.
from sgld_theory.cli import auditing, checking, exporting, proving, refereeing, repairing  # noqa: F401
from sgld_theory.cli.common import EXIT_CODES, app
from sgld_theory.errors import InputError

_CRASHED, _INTERRUPTED, _PIPE_CLOSED = 70, 130, 141
_MOST_DIGITS = 100_000  # above any exact result, and still quick to print
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


def main(args: list[str] | None = None) -> None:
    """Only a verdict exits with 1, so a crash has a code of its own."""
    sys.set_int_max_str_digits(_MOST_DIGITS)
    gc.set_threshold(10_000, 500)  # a proof makes millions of small objects, and most are kept to the end
    atexit.register(gc.freeze)  # or Python would spend seconds on them as it exits
    sys.setswitchinterval(0.001)  # a busy thread must not keep the workers waiting for their calls
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if sys.stdout is None:
            raise InputError("standard output is closed")
        app(args, prog_name="sgld-theory")
    except InputError as error:
        _stop(EXIT_CODES["error"], f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except SystemExit as stop:  # Typer answers a closed pipe with 1
        sys.exit(_PIPE_CLOSED if isinstance(stop.__context__, BrokenPipeError) else stop.code)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
            _stop(
                EXIT_CODES["error"], f"Error: cannot write {error.filename or 'the output'}: {error.strerror}"
            )
        _stop(
            _CRASHED,
            f"{traceback.format_exc()}This is a fault in sgld-theory, and says nothing of the proof.",
        )


def _stop(code: int, message: str) -> NoReturn:
    with contextlib.suppress(OSError):
        typer.echo(message, err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and put its own code in place of ours
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(code)
