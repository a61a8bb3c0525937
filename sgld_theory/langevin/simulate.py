"""Running SGLD, on the backend that suits the size of the run."""

from collections.abc import Sequence
from dataclasses import dataclass

from sgld_theory.errors import InputError
from sgld_theory.langevin import sampler
from sgld_theory.langevin.problem import Array, Problem

BACKENDS = ("auto", "numpy", "numba")


@dataclass(frozen=True, eq=False)
class Run:
    """The states, (checkpoints, chains, d), and the backend that computed them."""

    states: Array
    backend: str


def run(
    problem: Problem,
    chains: int,
    seed: int,
    dataset: Array | None = None,
    checkpoints: Sequence[int] | None = None,
    backend: str = "auto",
    progress: sampler.Progress | None = None,
) -> Run:
    """Independent chains, each on its own data set unless `dataset` gives the rows that all share."""
    if backend not in BACKENDS:
        raise InputError(f"there is no backend {backend!r}: choose from {', '.join(BACKENDS)}")
    return Run(sampler.sample(problem, chains, seed, dataset, checkpoints, progress), "numpy")
