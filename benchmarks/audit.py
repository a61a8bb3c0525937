"""Times `sgld-theory audit` on the bundled derivations, with an empty cache and then again.

python benchmarks/audit.py [--beside OTHER_CHECKOUT/.venv/bin/python] [--runs N] [DERIVATION ...]
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import time
from collections import Counter
from statistics import median
from tempfile import TemporaryDirectory

from sgld_theory.api.loading import BUNDLED

Timing = tuple[float, float, str]  # on the wall clock, in processor time, and the steps' verdicts


def timed(python: str, cache: str, *arguments: str) -> tuple[float, float, subprocess.CompletedProcess]:
    """It runs in the cache's folder, so that each Python imports its own checkout."""
    command, environment = (
        [python, "-m", "sgld_theory", *arguments],
        os.environ | {"SGLD_THEORY_CACHE": cache},
    )
    start, before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(command, capture_output=True, check=False, cwd=cache, env=environment)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before, done


def audit(python: str, name: str, cache: str) -> Timing:
    wall, processor, done = timed(python, cache, "audit", name, "--json")
    counts = Counter(step["verdict"] for step in json.loads(done.stdout)["steps"])
    return wall, processor, ", ".join(f"{count} {word}" for word, count in sorted(counts.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BUNDLED))
    parser.add_argument("--beside", help="the Python of another checkout, whose audits are timed too")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores. Median of {options.runs} runs.\n")
    print("| Derivation | Run | Seconds | Processor seconds | Share of the first | Verdicts |")
    print("|---|---|---|---|---|---|")
    for name in options.names:
        timings: dict[str, list[Timing]] = {"first": [], "second": [], "other checkout": []}
        for _ in range(options.runs):
            with TemporaryDirectory() as cache:
                for run in "first", "second":
                    timings[run].append(audit(sys.executable, name, cache))
            with TemporaryDirectory() as cache:
                if options.beside:
                    timings["other checkout"].append(audit(os.path.abspath(options.beside), name, cache))
        first = median(wall for wall, _, _ in timings["first"])
        for run, rows in timings.items():
            if rows:
                walls, processor, verdicts = zip(*rows, strict=True)
                figures = f"{median(walls):.1f} | {median(processor):.1f} | {median(walls) / first:.2f}"
                print(f"| {name} | {run} | {figures} | {' or '.join(sorted(set(verdicts)))} |", flush=True)


if __name__ == "__main__":
    main()
