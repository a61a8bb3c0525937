"""What the search must find with little work. Work is counted in steps, so no clock has a part."""

from dataclasses import replace

import numpy as np

from sgld_theory.prover.counterexamples.witness import Region
from sgld_theory.prover.deciding import answer
from sgld_theory.prover.reading import read_claims


def test_a_chain_of_premises_is_added_up_at_a_glance():
    assume = "x <= (1 - m*h)^2*W + s/(m*h) + exp(q)*c, s/(m*h) <= M/m*sqrt(5*h*p/3) + log(1 + q^2)*c"
    (claim,) = read_claims(
        "x <= (1 - m*h)^2*W + exp(q)*c + M/m*sqrt(5*h*p/3) + log(1 + q^2)*c",
        [assume, "0 < m <= M, 0 < h <= 2/(m + M), p >= 1, s > 0, W >= 0"],
    )
    verdict, _ = answer("decide", replace(claim, brief=True), 60)
    assert verdict.verdict == "proved"
    assert [step[0] for step in verdict.evidence["proof"]["steps"]].count("combine") <= 3


def test_a_size_that_is_at_most_zero_is_sampled_as_an_equation():
    (claim,) = read_claims("x >= 0", "abs(x - sqrt(y) - sqrt(z)) <= 0, 2 < y < 3, 5 < z < 6")
    region = Region.of(claim)
    with np.errstate(all="ignore"):
        assert "x" in region.confirmed(region.sample(64)).defined
