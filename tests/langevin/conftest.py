from pathlib import Path

import pytest

from sgld_theory.langevin.problem import Problem, load_problem

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def load_example():
    return lambda name: load_problem(EXAMPLES / f"{name}.toml")


@pytest.fixture
def problem_with():
    def build(each="(w - z)**2/2", margin=None, points=((-0.5, 1), (0.5, 2)), **settings):
        defaults = {"n": 10, "start_variance": 0.1, "beta": 2, "eta": 0.01, "k": 10}
        return Problem(each=each, margin=margin, points=points, **defaults | settings)

    return build
