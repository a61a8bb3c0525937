"""Claims about vectors, means, sums and functions that must be proved: one for each method, and the rest."""

import json
from pathlib import Path

import pytest

from sgld_theory import prove, recheck

CLAIMS = Path(__file__).parents[2] / "benchmarks" / "claims"
ROWS = {
    row["id"]: row
    for name in ("lifted", "lifted_true", "lifted_mixed", "lifted_hard", "lifted_later")
    for row in map(json.loads, (CLAIMS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
}
METHODS = {
    "multiplying out": "L001",
    "a sum of squares": "L002",
    "the tower rule": "L029",
    "Gaussian moments": "L039",
    "telescoping": "L054",
    "induction": "L066",
    "a projection": "L093",
    "rounding": "L110",
}
FURTHER = {
    "symbolic multipliers": "L081",
    "a stationary point": "Tf12",
    "the triangle inequality": "Tv3",
    "an independent sequence": "Te13",
    "Jensen by a tangent": "Te4",
    "Jensen with weights": "Ts15",
    "Minkowski": "L043",
    "Chernoff": "L047",
    "the union bound": "Tq4",
    "a geometric sum": "L053",
    "a bound by an integral": "Ts1",
    "a maximum": "Ts11",
    "a double sum": "Ts12",
    "an invariant with its start moved": "L095",
    "an unrolled recursion": "L077",
    "Grönwall": "L100",
    "an antiderivative": "Ti3",
    "Gosper's antidifference": "F060",
    "a hypothesis integrated": "F102",
    "Markov from a bound": "F046",
    "Markov for an exponential": "F049",
    "Markov with a moment to be bounded": "G044",
    "the union bound over a range": "L051",
    "a centred body": "F021",
    "Minkowski for variances": "G013",
    "a chord": "G018",
    "a logarithm under a sum": "G062",
    "a logarithm's mean": "G015",
    "conditional Jensen": "G031",
    "a minimum below the average": "G075",
    "a bound on the start": "G094",
    "an averaged iterate": "G113",
    "an unrolled sum of vectors": "L075",
    "Cauchy-Schwarz among many": "L019",
    "a dissipative function along a ray": "L088",
    "the union bound for a maximum": "H052",
    "a bound by an integral, on a range that may be empty": "H058",
    "the triangle inequality with weights": "H065",
    "one step of a contraction": "H077",
    "a recursion of two steps": "H083",
    "a projection under a mean": "H101",
    "separated variables": "H104",
    "a time that is not plainly positive": "G106",
}


@pytest.mark.parametrize(
    "name",
    [
        *(pytest.param(name, id=method) for method, name in METHODS.items()),
        *(pytest.param(name, id=method, marks=pytest.mark.slow) for method, name in FURTHER.items()),
    ],
)
def test_each_method_proves_its_claim(name):
    row = ROWS[name]
    verdict = prove(row["claim"], row["assume"], let=row["let"], timeout=20)
    assert verdict.verdict == "proved"
    assert verdict.argument


@pytest.mark.parametrize(
    ("assume", "let"),
    [
        ("E(X^2) < 0", "X: random"),
        ("norm(x) < 0", "x: vector"),
        ("m > L", "f: strongly_convex(m), smooth(L)"),
    ],
)
def test_contradictory_assumptions_are_vacuous(assume, let):
    assert prove("c^2 >= 0", assume, let=[let], timeout=20).verdict == "vacuous"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "assume", "let"),
    [
        ("inner(x - y, z)^2 <= norm(z)^2*norm(x - y)^2", "", "x, y, z: vector"),
        (
            "D(n) <= (1 - m/L)^n*D(0)",
            "0 < m <= L, n >= 0; D(k + 1) <= (1 - m/L)*D(k) for all k >= 0",
            "D(k): real; n: integer",
        ),
        (
            "D(n + 1) <= D(n) + inner(grad(f, z(n)), z(n + 1) - z(n)) + L/2*norm(z(n + 1) - z(n))^2",
            "n >= 0; D(k) == f(z(k)) - c for all k >= 0",
            "D(k): real; z(k): vector; f: smooth(L); n: integer",
        ),
        (
            "Var(M) == sum(Var(X(i)), i, 1, n)/n^2",
            "n >= 1; independent(X); M == sum(X(i), i, 1, n)/n",
            "M, X(i): random; n: integer",
        ),
    ],
    ids=["Cauchy-Schwarz squared", "a rate that may be 0", "a named gap", "a named average"],
)
def test_a_routine_step_is_proved_as_papers_write_it(claim, assume, let):
    assert prove(claim, [assume] if assume else [], let=[let], timeout=20).verdict == "proved"


def test_an_implication_is_split_on():
    assert prove("y >= 0", "y >= x if x >= 0; y >= -x if x < 0")


def test_a_derivative_is_defined_only_where_its_function_is():
    assert prove("derivative(log(t), t) > 0", "t > 0")
    assert prove("derivative(log(t), t) < 0", "t < 0").verdict == "undefined"


def test_stored_deductions_are_still_confirmed():
    """Between them they use every rule."""
    from sgld_theory.kernel.deduction import RULES

    fixture = Path(__file__).parents[1] / "kernel" / "fixtures" / "deductions_version_1.jsonl"
    rows = map(json.loads, fixture.read_text(encoding="utf-8").splitlines())
    assert {step[0] for row in rows for step in row["proof"]["steps"]} == set(RULES)
    assert recheck(fixture).outcome == "ok"


@pytest.mark.slow
def test_a_slip_in_a_summed_bound_is_refuted_though_the_search_for_a_proof_is_long():
    step = "E(f(w(t + 1))) <= E(f(w(t))) - h/2*E(norm(grad(f, w(t)))^2) + L*h^2/2*s^2 for all t >= 0"
    assume = ["0 < m <= L, 0 < h <= 1/(4*L), T >= 1", "grad(f, y) == 0", step]
    let = ["w(t): random vector", "f: strongly_convex(m), smooth(L)", "y: vector", "T: integer"]
    claim = "sum(E(norm(grad(f, w(t)))^2), t, 0, T - 1)/T <= (E(f(w(0))) - f(y))/(h*T) + L*h*s^2"
    assert prove(claim, assume, let=let, timeout=20).verdict == "refuted"


@pytest.mark.slow
def test_a_mean_whose_body_cancels_does_not_stop_the_search():
    claim = "E(inner(X, X - X))^2 <= E(norm(X)^2)*E(norm(X - X)^2) + E(exp(a*Z - a*Z) - 1)"
    assert prove(claim, let="X: random vector; Z: gaussian")
