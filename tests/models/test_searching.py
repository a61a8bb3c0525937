"""The search for models, judged by the kernel."""

import json
from pathlib import Path

import pytest

from sgld_theory.kernel.models import describe
from sgld_theory.prover import decide
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.lifted import by_depth

CLAIMS = Path(__file__).parents[2] / "benchmarks" / "claims"


def rows(name):
    return [json.loads(line) for line in (CLAIMS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


UNKNOWN = {"N69"}  # it needs a narrow bump, which no shape of model has
FALSE = [row for row in rows("lifted") if not row["truth"]]
FALSE += [row for row in rows("lifted_false")[2::6] if row["id"] not in UNKNOWN]


@pytest.mark.slow
@pytest.mark.parametrize("row", FALSE, ids=lambda row: row["id"])
def test_a_false_claim_has_a_model_that_can_be_shown(row, lifted, counterexample):
    verdict = counterexample(lifted(row["let"], row["assume"], row["claim"]))
    assert verdict.verdict in ("refuted", "undefined")
    assert len(describe(verdict.model)) >= len(verdict.model["objects"])


@pytest.mark.parametrize(
    ("let", "assume", "goal"),
    [
        ("X(k): random; k: integer", "k >= 10^6, E(X(k)) <= log(k)", "E(X(k)) <= 5"),
        ("q(x): arbitrary; x: vector", "q(x) <= 1 - norm(x)^2 for all x", "q(0) <= 0"),
    ],
    ids=["a late term", "a function at its bound"],
)
def test_a_model_is_found_at_a_glance(let, assume, goal, lifted, counterexample):
    assert counterexample(lifted(let, assume, goal), 0).verdict == "refuted"


@pytest.mark.slow
def test_no_true_claim_is_refuted(lifted, counterexample):
    true = [row for row in rows("lifted") if row["truth"]]
    found = {row["id"]: counterexample(lifted(row["let"], row["assume"], row["claim"]), 0) for row in true}
    assert not [name for name, verdict in found.items() if verdict is not None]


def test_a_finite_window_is_no_sequence(lifted, counterexample):
    claim = lifted("a(k): real", "a(k) >= 0 for all k >= 0; a(k + 1) <= a(k) - c for all k >= 0", "c <= 0")
    assert counterexample(claim, 0) is None


def test_a_jump_in_a_gaussian_is_passed_over(lifted, counterexample):
    claim = lifted("xi: gaussian vector(d)", "t > 0", "indicator(norm(xi) >= t) <= d/t^2")
    assert counterexample(claim, 0) is None


def test_an_arbitrary_function_of_a_vector_takes_the_formula_that_is_assumed(lifted, counterexample):
    claim = lifted("q(t, u): arbitrary; u, x: vector", "q(t, u) == t*norm(u)^2 for all t, u", "q(s, x) >= 0")
    assert "q(t, u) = t*norm(u)^2" in describe(counterexample(claim, 0).model)


def test_undefined_outranks_refuted(lifted, counterexample):
    assert counterexample(lifted("x, g: vector", "", "inner(x, g/norm(g)) <= 0")).verdict == "undefined"


def test_a_worker_returns_the_model_with_the_witness(lifted):
    verdict = decide(lifted("X: random", "t > 0; E(X) >= 0", "P(X >= t) <= E(X)/t"), 30)
    assert verdict.verdict == "refuted"
    assert verdict.witness["t"] > 0
    assert len(verdict.model["objects"]["X"]["outcomes"]) == len(verdict.model["outcomes"]) > 1
    assert verdict.sides[0] > verdict.sides[1]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_first_turn_refutes_a_claim_whose_index_is_too_large_for_a_table(lifted):
    claim = lifted("a(k): real; k: integer", ["k >= 10^6", "a(k) <= 2*c", "c > 0"], "a(k) <= c")
    assert next(by_depth(claim, Budget(60))[0]).evidence["verdict"] == "refuted"
