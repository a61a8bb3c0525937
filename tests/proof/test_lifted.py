"""Steps about vectors, means and sums. Each attempt to prove something false has its honest twin."""

from pathlib import Path

import pytest

from sgld_theory import E, Eq, Sum, audit, exp, for_all, grad, independent, inner, integral, norm, sqrt

pytestmark = pytest.mark.slow
FAILS = ("refuted", "undefined", "unknown")


@pytest.fixture
def T(paper):
    return paper.parameter("T", integer=True, at_least=1)


def test_a_fact_for_all_k_serves_under_a_sum_within_its_guards(paper, symbols, judged, T):
    a, k, _, x, _ = symbols
    with paper.result("R") as result:
        one = result.cite("one", x(k) <= a, because="given")
        every = result.cite("every", x(k) <= a, given=[k < T], for_all=[k], because="given")
        result.derive("one value", Sum(x(k), k, 0, T) <= (T + 1) * a, [one])
        result.derive("past the guard", Sum(x(k), k, 0, T) <= (T + 1) * a, [every])
        result.derive("past the domain", Sum(x(k), k, -1, T - 1) <= (T + 1) * a, [every])
        result.derive("true", Sum(x(k), k, 0, T - 1) <= T * a, [every])
    assert list(judged().values())[2:] == [*["refuted"] * 3, "proved", "supported"]


def test_a_fact_that_rests_on_one_value_does_not_serve_under_a_sum(paper, symbols, judged, T):
    _, k, _, x, _ = symbols
    j = paper.variable("j", integer=True, at_least=0)
    with paper.result("R") as result:
        fact = result.cite("fact", x(k) + x(j) <= 0, for_all=[k], because="given")
        result.derive("false", Sum(x(j), j, 0, T) <= 0, [fact.at(k=j)])
    assert judged()["false"] == "refuted"


def test_a_constant_varies_under_a_sum(paper, symbols, judged, T):
    _, k, *_ = symbols
    c = paper.constant("c", k + 1)
    with paper.result("R") as result:
        result.derive("fixed", Eq(Sum(c, k, 1, T), T * c))
        result.derive("sign", Sum(c, k, -5, -3) >= 0)
        result.derive("true", Eq(Sum(c, k, 0, T - 1), T * (T + 1) / 2))
    assert list(judged().values()) == ["refuted", "refuted", "proved", "supported"]


def test_a_fact_for_all_whole_k_says_nothing_between_them(paper, symbols, judged):
    _, k, t, *_ = symbols
    u = paper.let("u(t): continuous")
    with paper.result("R") as result:
        whole = result.cite("whole", u(k) >= 0, for_all=[k], because="given")
        real = result.cite("real", u(t) >= 0, for_all=[t], because="given")
        result.derive("false", integral(u(t), t, 0, 1) >= 0, [whole])
        result.derive("true", integral(u(t), t, 0, 1) >= 0, [real])
    assert judged()["false"] in FAILS
    assert judged()["true"] == "proved"


def test_a_quantity_is_written_out_when_a_step_needs_it(paper, symbols, judged):
    a, k, *_ = symbols
    d = paper.parameter("d", integer=True, at_least=1)
    W, xi = paper.let("W(k): random vector; xi(k): gaussian vector(d)")
    moment = paper.quantity("moment", over=[k], formula=E(norm(W(k)) ** 2), at_least=0)
    with paper.result("R", for_all=[k]) as result:
        update = result.cite("update", Eq(W(k + 1), W(k) + a * xi(k)), because="the walk", trust="definition")
        fresh = result.cite("fresh", independent(xi(k), W(k)), because="assumed", trust="assumption")
        result.derive("dependent", Eq(moment(k + 1), moment(k) + a**2 * d), [update])
        result.derive("constant", Eq(moment(k + 1), moment(k) + a * d), [update, fresh])
        step = result.derive("step", Eq(moment(k + 1), moment(k) + a**2 * d), [update, fresh])
        result.induct("true", Eq(moment(k), moment(0) + k * a**2 * d), [step], over=k)
    assert list(judged().values())[2:] == ["refuted", "refuted", "proved", "proved", "supported"]


def test_a_counterexample_in_numbers_is_none_for_quantities_with_formulas(paper, judged):
    X = paper.let("X: random")
    first, second = paper.quantity("first", formula=E(X)), paper.quantity("second", formula=E(X**2))
    with paper.result("R") as result:
        result.derive("false", second <= first**2)
        result.derive("true", first**2 <= second)
    assert list(judged().values()) == ["refuted", "proved", "supported"]


def test_a_name_does_not_make_a_mean_finite(paper, judged):
    Z = paper.let("Z: gaussian")
    heavy, noise = paper.quantity("heavy", formula=E(exp(Z**2))), paper.quantity("noise", formula=exp(Z**2))
    with paper.result("R") as result:
        result.derive("mean", heavy <= heavy + 1)
        result.derive("random", E(noise) >= 0)
    assert {judged()["mean"], judged()["random"]} <= {"undefined", "unknown"}


def test_a_fact_about_every_vector_holds_at_a_random_one(paper, symbols, judged):
    a, *_ = symbols
    f, v, W = paper.let("f: smooth(a); v: vector; W: random vector")
    with paper.result("R") as result:
        inward = inner(v, grad(f, v)) >= a * norm(v) ** 2 / 2 - 1
        fact = result.cite("fact", inward, for_all=[v], because="assumed", trust="assumption")
        result.derive("false", E(inner(W, grad(f, W))) >= a * E(norm(W) ** 2) / 2, [fact.at(v=W)])
        result.derive("origin", norm(grad(f, 0)) >= 0, [fact.at(v=0)])
        result.derive("found", E(inner(W, grad(f, W))) >= a * E(norm(W) ** 2) / 2 - 1, [fact])
        result.derive("true", E(inner(W, grad(f, W))) >= a * E(norm(W) ** 2) / 2 - 1, [fact.at(v=W)])
    assert list(judged().values())[1:] == ["refuted", "proved", "proved", "proved", "supported"]


def test_a_guard_at_a_random_value_is_owed_almost_surely(paper, symbols, judged):
    _, _, t, *_ = symbols
    X = paper.let("X: random")
    with paper.result("R") as result:
        fact = result.derive("fact", t**2 <= t, given=[t >= 0, t <= 1], for_all=[t])
        result.derive("false", E(X**2) <= E(X), [fact.at(t=X)], given=[E(X) >= 0, E(X) <= 1])
        result.derive("true", E(X**2) <= E(X), [fact.at(t=X)], given=[X >= 0, X <= 1])
    assert list(judged().values())[1:] == ["refuted", "proved", "supported"]


def test_a_fact_about_an_arbitrary_outcome_can_be_averaged(paper, symbols, judged):
    a, *_ = symbols
    X = paper.let("X: random")
    value = paper.quantity("value", value_of=X)
    with paper.result("R") as result:
        fact = result.cite("fact", value <= a, because="given")
        result.derive("one outcome", E(X) <= a, [fact])
        result.derive("true", E(X) <= a, [fact.everywhere()])
    assert list(judged().values())[1:] == ["refuted", "proved", "supported"]


def test_an_averaged_fact_can_be_used_at_a_mean(paper, judged):
    X, u = paper.let("X: random"), paper.variable("u")
    value = paper.quantity("value", value_of=X)
    with paper.result("R") as result:
        square = result.derive("square", 2 * u * value <= value**2 + u**2, for_all=[u])
        mean = result.derive("mean", 2 * u * E(X) <= E(X**2) + u**2, [square.everywhere()], for_all=[u])
        result.derive("Jensen", E(X) ** 2 <= E(X**2), [mean.at(u=E(X))])
    assert list(judged().values()) == ["proved", "proved", "proved", "supported"]


def test_a_hypothesis_for_all_can_be_proved_from_a_universal_fact(paper, symbols, judged, T):
    _, k, _, x, _ = symbols
    with paper.result("Lemma", hypotheses=[for_all(k, x(k) >= 0, given=k <= T)]) as lemma:
        lemma.derive("sum", Sum(x(k), k, 0, T) >= 0)
    with paper.result("R") as result:
        some = result.cite("some", x(k) >= 1, given=[k < T], for_all=[k], because="given")
        every = result.cite("every", x(k) >= 1, for_all=[k], because="given")
        result.derive("false", Sum(x(k), k, 0, T) >= 0, [some, lemma])
        result.derive("true", Sum(x(k), k, 0, T) >= 0, [every, lemma])
    assert judged().items() >= {"sum": "proved", "false": "refuted", "true": "proved"}.items()


@pytest.mark.parametrize("through", ["objects", "numbers"])
def test_citations_that_no_random_thing_meets_support_nothing(paper, symbols, through):
    *_, y = symbols
    X = paper.let("X: random")
    size = paper.quantity("size", formula=E(X**2), at_least=0)
    with paper.result("Low") as low:
        low.derive("low", sqrt(size) <= 1, [low.cite("bounded", abs(X) <= 1, because="given")])
    with paper.result("High") as high:
        if through == "objects":
            high.derive("high", y <= y, [high.cite("large", E(X) >= 2, because="given")])
        else:
            high.derive("high", y <= y, [high.cite("large", size >= 2 + y**2, because="given")])
    paper.result("Both").derive("both", y <= y + 1, ["low", "high"])
    assert [result.status for result in audit(paper).results] == ["supported", "supported", "unsupported"]


def test_what_holds_at_every_outcome_counts_among_the_citations(paper, judged):
    X = paper.let("X: random")
    value, y = paper.quantity("value", value_of=X), paper["y"]
    with paper.result("R") as result:
        low = result.derive("low", E(X) <= 0, [result.cite("value", value <= 0, because="a").everywhere()])
        high = result.derive("high", y <= y, [result.cite("mean", E(X) >= 1, because="b")])
        result.derive("both", y <= y + 1, [low, high])
    assert judged()["R"] == "unsupported"


def test_the_tutorial_trusts_only_its_assumptions_and_has_one_slip(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "descent.py").write_text(page.split("```python\n")[1].split("```")[0], encoding="utf-8")
    found = audit(tmp_path / "descent.py")
    assert {(step.result, step.trust) for step in found.steps if step.trust} == {
        ("Assumptions", "assumption")
    }
    assert [(step.label, step.verdict) for step in found.steps if step.problems] == [("(9)", "refuted")]
    assert [result.status for result in found.results] == [*["supported"] * 3, "unsupported"]


@pytest.mark.parametrize(("least", "status"), [(0, "supported"), (2, "unsupported")])
def test_among_many_citations_those_that_one_step_uses_need_an_example(paper, judged, least, status):
    X, y = paper.let("X(k): random"), paper["y"]
    with paper.result("R") as result:
        facts = [result.cite(f"size {i}", abs(X(i)) <= 1, because="given") for i in range(9)]
        used = [result.cite(f"use {i}", y >= -i, [fact], because="given") for i, fact in enumerate(facts)]
        mean = result.cite("mean", E(X(0)) >= least, because="given")
        result.cite("last", y <= 1, [*used, mean, facts[0]], because="given")
    assert judged()["R"] == status


def test_a_name_is_written_out_no_further_than_the_names_in_the_premises(paper, symbols, T):
    a, k, *_ = symbols
    X = paper.let("X(k): random")
    each = paper.quantity("each", over=[k], formula=E(X(k) ** 2))
    total = paper.quantity("total", formula=Sum(each(k), k, 1, T))
    with paper.result("R") as result:
        result.derive(
            "sum", total <= a * T, [result.cite("term", each(k) <= a, for_all=[k], because="given")]
        )
    (decision,) = audit(paper).steps[-1].decisions
    assert (decision.verdict, str(decision.evidence.claim.goal)) == ("proved", "sum(each(k), k, 1, T) <= a*T")


def test_a_step_about_sums_is_vacuous_if_its_numbers_cannot_be(paper, symbols, judged, T):
    a, k, *_ = symbols
    W = paper.let("W(k): random vector")
    moment = paper.quantity("moment", over=[k], formula=E(norm(W(k)) ** 2))
    claim = Sum(moment(k) + a, k, 1, T) >= Sum(moment(k), k, 1, T)
    with paper.result("R") as result:
        result.derive("sound", claim, given=[exp(a) < a**3])
        result.derive("empty", claim, given=[exp(a) < a**2])
    assert judged().items() >= {"sound": "proved", "empty": "vacuous"}.items()


def test_a_step_that_is_proved_before_all_is_written_out_may_still_be_vacuous(paper, symbols, judged, T):
    a, k, *_ = symbols
    W = paper.let("W(k): random vector")
    moment = paper.quantity("moment", over=[k], formula=E(norm(W(k)) ** 2))
    with paper.result("R") as result:
        low = result.cite("low", moment(k) <= a, for_all=[k], because="given")
        high = result.cite("high", moment(0) >= 2 * a, because="given")
        result.derive("sound", Sum(moment(k), k, 1, T) <= T * a, [low])
        result.derive("empty", Sum(moment(k), k, 1, T) <= T * a, [low, high])
    assert judged().items() >= {"sound": "proved", "empty": "vacuous"}.items()
