"""What the search must find with little work. Work is counted in steps, so no clock has a part."""

import gc
from dataclasses import replace

import numpy as np
import pytest

from sgld_theory.prover.counterexamples.lifted import Search
from sgld_theory.prover.counterexamples.witness import Region
from sgld_theory.prover.deciding import answer
from sgld_theory.prover.reading import read_claims
from sgld_theory.prover.tactics.branch import Cloud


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


@pytest.mark.parametrize(
    ("claim", "assume", "let"),
    [
        ("log(1 + x) + sqrt(x + y) <= log(1 + y) + sqrt(2*y)", "0 < x <= y", ()),
        ("E(norm(X))^2 <= E(norm(X)^2)/2", (), "X: random vector"),
    ],
)
def test_what_holds_a_searchs_samples_is_freed_with_no_collection(claim, assume, let):
    (asked,) = read_claims(claim, assume, let=let)

    def alive():
        return sum(type(each) in (Cloud, Search) for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = alive()
        assert answer("decide", asked, 60)[0].verdict != "unknown"
        assert alive() <= before
    finally:
        gc.enable()
