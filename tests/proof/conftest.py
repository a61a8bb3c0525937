import pytest

from sgld_theory import Derivation, audit


@pytest.fixture
def paper():
    """A derivation with a parameter a > 0, a whole k >= 0, a real t, and unknowns x(k) and y."""
    paper = Derivation("example")
    paper.parameter("a", above=0)
    paper.variable("t")
    paper.quantity("x", over=[paper.variable("k", integer=True, at_least=0)])
    paper.quantity("y")
    return paper


@pytest.fixture
def symbols(paper):
    return tuple(paper[name] for name in "aktxy")


@pytest.fixture
def judged(paper):
    """Audits the paper, and gives each step's verdict and each result's status by name."""

    def run():
        found = audit(paper)
        return {each.label: each.verdict for each in found.steps} | {
            each.ref: each.status for each in found.results
        }

    return run
