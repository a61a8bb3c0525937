"""Times `sgld-theory audit` on each bundled derivation, from a cold start, beside `--help`."""

import json
import os
import platform
import statistics
import subprocess
import sys
import time
from collections import Counter

from sgld_theory.api.loading import BUNDLED


def run(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    finished = subprocess.run(
        [sys.executable, "-m", "sgld_theory", *arguments], capture_output=True, check=False
    )
    return time.perf_counter() - start, finished.stdout.decode()


def main() -> None:
    print(f"{platform.platform()}, {os.cpu_count()} cores. Median of three runs.\n")
    print("| Command | Seconds | Verdicts |\n|---|---|---|")
    print(f"| `--help` | {statistics.median(run('--help')[0] for _ in range(3)):.2f} | |")
    for name in BUNDLED:
        seconds, outputs = zip(*(run("audit", name, "--json") for _ in range(3)), strict=True)
        counts = [Counter(step["verdict"] for step in json.loads(output)["steps"]) for output in outputs]
        verdicts = {", ".join(f"{count} {word}" for word, count in sorted(each.items())) for each in counts}
        print(f"| `audit {name}` | {statistics.median(seconds):.1f} | {' or '.join(sorted(verdicts))} |")


if __name__ == "__main__":
    main()
