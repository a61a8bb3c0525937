"""Arguments and exit codes. Each command imports what it needs, so that --help stays quick."""

import contextlib
import io
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer import Argument, Option

import sgld_theory
from sgld_theory.errors import InputError

EXIT_CODES = {"ok": 0, "failed": 1, "error": 2, "unknown": 3}
_CRASHED, _INTERRUPTED, _PIPE_CLOSED = 70, 130, 141
_CLAIM_OUTCOMES = {"proved": "ok", "unknown": "unknown", "error": "error"}  # any other verdict is a failure
_DERIVATIONS = "rrt2017, rrt2017-repaired, sharp, dalalyan2017, or a Python file, which is run as a script"

Derivation = Annotated[str, Argument(metavar="DERIVATION", help=f"{_DERIVATIONS}.")]
Problem = Annotated[Path, Argument(metavar="PROBLEM", help="A problem file, in TOML.")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Seed = Annotated[int, Option(metavar="S", help="The seed of all that is random.")]
Timeout = Annotated[float, Option(metavar="S", help="Seconds for each claim.")]
Chains = Annotated[
    int | None, Option(metavar="N", help="Chains to simulate. By default, fitted to the work.")
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter's value. Repeatable.")
]

app = typer.Typer(
    help="Audit, evaluate, measure and typeset proofs with explicit constants.",
    epilog="Exit codes: 0 all is well; 1 something fails; 2 bad input; 3 something is undecided.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 110},
)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"sgld-theory {version('sgld-theory')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Options that come before any command."""


@app.command()
def report(
    derivations: Annotated[
        list[str] | None,
        Argument(metavar="DERIVATION", help=f"{_DERIVATIONS}. By default, all that are bundled."),
    ] = None,
    problem: Annotated[
        Path | None, Option(metavar="FILE", help="By default, a classifier of breast cancer data.")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to write.")] = Path("report"),
    chains: Chains = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Audit, bound and measure, and write HTML and LaTeX."""
    found = _run(
        sgld_theory.report, *derivations or (), problem=problem, output=output, chains=chains, seed=seed
    )
    _show(found, json)


@app.command()
def audit(
    derivation: Derivation,
    against: Annotated[
        str | None, Option(metavar="OTHER", help="Also show what differs from this derivation.")
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="The output of audit --json. Only a change from it fails.")
    ] = None,
    timeout: Timeout = 10.0,
    json: Json = False,
) -> None:
    """Judge every step and result of a proof."""
    _finish(_run(sgld_theory.audit, derivation, against=against, baseline=baseline, timeout=timeout), json)


@app.command()
def bound(
    derivation: Derivation,
    problem: Annotated[Path | None, Argument(metavar="PROBLEM", help="A problem file, in TOML.")] = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Evaluate the constants and the bound, term by term."""
    _show(sgld_theory.bound(derivation, problem, set=_settings(settings)), json)


@app.command()
def verify(
    derivation: Derivation,
    problem: Problem,
    method: Annotated[str, Option(metavar="auto|exact|simulate", help="How to measure.")] = "auto",
    chains: Chains = None,
    seed: Seed = 0,
    backend: Annotated[str, Option(metavar="auto|numpy|numba", help="The sampler.")] = "auto",
    json: Json = False,
) -> None:
    """Measure each result's quantity, and compare it with its bound."""
    options = {"method": method, "chains": chains, "seed": seed, "backend": backend}
    _finish(_run(sgld_theory.verify, derivation, problem, **options), json)


@app.command()
def latex(
    derivation: Derivation,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
    standalone: Annotated[
        bool, Option("--standalone", help="A whole document, and not only macros.")
    ] = False,
    check: Annotated[bool, Option("--check", help="Write nothing, and fail if FILE is out of date.")] = False,
    prefix: Annotated[str, Option(metavar="LETTERS", help="What each macro's name begins with.")] = "sgld",
    expand: Annotated[bool, Option("--expand", help="Write constants out in the parameters.")] = False,
    problem: Annotated[Path | None, Option(metavar="FILE", help="Add the values on this problem.")] = None,
    settings: Settings = None,
    errata: Annotated[bool, Option("--errata", help="Audit the derivation, and add what fails.")] = False,
    json: Json = False,
) -> None:
    """Export the constants and statements."""
    from sgld_theory.files import is_current, write_text
    from sgld_theory.render import output as printing

    if check and output is None:
        raise InputError("--check needs the file to check: name it with -o")
    options = {"standalone": standalone, "prefix": prefix, "expand": expand, "errata": errata}
    text = _run(sgld_theory.latex, derivation, problem=problem, set=_settings(settings), **options)
    stale = output is not None and check and not is_current(output, text)
    if output is not None and not check:
        write_text(output, text)
    printing.show_latex(text, output, stale if check else None, json)
    raise typer.Exit(EXIT_CODES["failed" if stale else "ok"])


@app.command(context_settings={"ignore_unknown_options": True})  # a claim may begin with a minus sign
def prove(
    claim: Annotated[str | None, Argument(metavar="CLAIM", help='Such as "log(1 + x) <= x".')] = None,
    assume: Annotated[list[str] | None, Option(metavar="RELATION", help="A hypothesis. Repeatable.")] = None,
    integer: Annotated[
        list[str] | None, Option(metavar="k,n", help="Variables that are whole numbers.")
    ] = None,
    order_in: Annotated[
        list[str] | None,
        Option(metavar="x,y", help="Up to a factor that depends only on the other variables."),
    ] = None,
    ignore_logs: Annotated[
        bool, Option("--ignore-logs", help="With --order-in, up to logarithms too.")
    ] = False,
    timeout: Timeout = 3.0,
    file: Annotated[
        Path | None, Option(metavar="FILE", help="Claims as JSON Lines, in place of CLAIM.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the argument.")] = False,
    smt: Annotated[
        Path | None, Option(metavar="FILE", help="Write the proof's solver queries as SMT-LIB.")
    ] = None,
    json: Json = False,
) -> None:
    """Decide one inequality, or a file of them."""
    from sgld_theory.api import proving
    from sgld_theory.render import output as printing

    if claim is not None and claim.startswith("--") and not set(claim) & set("<>=≤≥"):
        raise InputError(f"prove has no option {claim}")
    if file is not None and (claim is not None or assume or integer or order_in or ignore_logs or smt):
        raise InputError("with --file, each line holds its own claim and assumptions, and there is no --smt")
    if file is not None:
        lines = _run(proving.prove_file, file, timeout=timeout)
        printing.show_verdicts(lines, explain, json)
        words = [verdict.verdict for _, verdict in lines]
    elif claim is not None:
        scope: dict[str, Any] = {
            "integer": _names(integer),
            "order_in": _names(order_in),
            "ignore_logs": ignore_logs,
        }
        verdict = proving.prove(claim, assume or (), timeout=timeout, **scope)
        if smt is not None:
            from sgld_theory.files import write_text

            write_text(smt, printing.smt_script(verdict))
        printing.show_verdict(verdict, explain, json)
        words = [verdict.verdict]
    else:
        raise InputError('give a claim, such as "x <= exp(x)", or --file')
    outcomes = {_CLAIM_OUTCOMES.get(word, "failed") for word in words}
    raise typer.Exit(
        EXIT_CODES[next((each for each in ("error", "failed", "unknown") if each in outcomes), "ok")]
    )


@app.command()
def sweep(
    derivation: Derivation,
    draws: Annotated[int, Option(metavar="N", help="The number of random problems.")],
    seed: Seed = 0,
    workers: Annotated[
        int | None, Option(metavar="N", help="Local processes. By default, one a core.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Keep each draw here, and resume from it.")
    ] = None,
    json: Json = False,
) -> None:
    """Run verify on random problems."""
    options = {"seed": seed, "workers": workers, "scheduler": scheduler, "output": output}
    _finish(_run(sgld_theory.sweep, derivation, draws, **options), json)


@app.command()
def mutate(derivation: Derivation, seed: Seed = 0, timeout: Timeout = 10.0, json: Json = False) -> None:
    """Make each bound slightly wrong, and tell which checks notice."""
    _finish(_run(sgld_theory.mutate, derivation, seed=seed, timeout=timeout), json)


@app.command()
def plan(
    derivation: Derivation,
    problem: Problem,
    steps: Annotated[str | None, Option(metavar="K", help="A budget of steps, such as 1e6.")] = None,
    target: Annotated[str | None, Option(metavar="RISK", help="The bound to reach.")] = None,
    vary: Annotated[list[str] | None, Option(metavar="beta,batch", help="Choose these too.")] = None,
    settings: Settings = None,
    json: Json = False,
) -> None:
    """Choose the step size for a budget, or the steps for a target."""
    if (steps is None) == (target is None):
        raise InputError("give either --steps or --target")
    options: dict[str, Any] = {
        "steps": steps,
        "target": target,
        "vary": _names(vary),
        "set": _settings(settings),
    }
    _finish(sgld_theory.plan(derivation, problem, **options), json)


def _names(lists: list[str] | None) -> list[str]:
    return [name for each in lists or () for name in each.replace(",", " ").split()]


def _settings(pairs: list[str] | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs or ():
        name, _, value = (part.strip() for part in pair.partition("="))
        if not name or not value:
            raise InputError(f"--set takes NAME=VALUE, such as beta=4, not {pair!r}")
        if settings.setdefault(name, value) != value:
            raise InputError(f"{name} is set twice, to {settings[name]} and to {value}")
    return settings


def _run(work: Callable[..., Any], *args: Any, **options: Any) -> Any:
    from sgld_theory.render.terminal import progress_display

    # What a user's derivation prints must not get into JSON or LaTeX.
    with progress_display() as progress, contextlib.redirect_stdout(sys.stderr):
        return work(*args, progress=progress, **options)


def _show(result: object, json: bool) -> None:
    from sgld_theory.render.output import show

    show(result, json)


def _finish(result: Any, json: bool) -> NoReturn:
    _show(result, json)
    raise typer.Exit(EXIT_CODES[result.outcome])


def main(args: list[str] | None = None) -> None:
    """Only a verdict exits with 1, so a crash has a code of its own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(args, prog_name="sgld-theory")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(EXIT_CODES["error"])
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except SystemExit as stop:  # Typer answers a closed pipe with 1
        sys.exit(_PIPE_CLOSED if isinstance(stop.__context__, BrokenPipeError) else stop.code)
    except Exception:
        traceback.print_exc()
        typer.echo("This is a fault in sgld-theory, and says nothing of the proof.", err=True)
        sys.exit(_CRASHED)
