"""Times the report of `make run` with an empty cache, in turns with another checkout's.

python benchmarks/report.py OTHER_CHECKOUT/.venv/bin/python [--runs N]
"""

import argparse
import os
import sys
from statistics import median
from tempfile import TemporaryDirectory

from audit import timed


def first_report(python: str) -> tuple[float, float]:
    with TemporaryDirectory() as cache:
        wall, processor, done = timed(python, cache, "report")
    done.check_returncode()
    return wall, processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beside", type=os.path.abspath, help="the Python of the other checkout")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    print("| Run | Seconds | The other's | Ratio | Ratio of processor time |\n|---|---|---|---|---|")
    rows = []
    for run in range(1, options.runs + 1):
        ours, other = map(first_report, (sys.executable, options.beside))
        rows.append((ours[0], other[0], ours[0] / other[0], ours[1] / other[1]))
        print(f"| {run} |", *(f"{figure:.2f} |" for figure in rows[-1]), flush=True)
    print("| Median |", *(f"{median(column):.2f} |" for column in zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
