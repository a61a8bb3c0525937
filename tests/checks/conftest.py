from pathlib import Path

import pytest

from sgld_theory import load_problem
from sgld_theory.langevin.problem import Problem


@pytest.fixture(scope="session")
def example():
    return lambda name: load_problem(Path(__file__).parents[2] / "examples" / f"{name}.toml")


@pytest.fixture(scope="session")
def bowl():
    """w²/2 at β = 4: the Gibbs measure has variance 1/4 and spectral gap 4."""
    return Problem(each="w**2/2", points=[[0]], n=1, start_variance=0.1, beta=4, eta=0.01, k=200)
