"""What an audit tells beyond its verdicts."""

import json

import pytest

from sgld_theory import Derivation, InputError, audit, recheck


@pytest.fixture
def slipped(paper, symbols):
    """A lemma that states y <= c through a step that is too strong, and a theorem on top of it."""

    def build(definition):
        a, *_, y = symbols
        c = paper.constant("c", definition(a))
        total = paper.constant("total", c + 1)
        paper.constant("apart", 3 * a)
        with paper.result("Lemma") as lemma:
            known = lemma.cite("known", y <= 2 * a, because="given")
            slip = lemma.derive("slip", y <= a, [known])
            lemma.derive("statement", y <= c, [slip])
        with paper.result("Theorem") as theorem:
            theorem.derive("conclusion", y + 1 <= total, [lemma])
        return paper

    return build


def test_a_slip_that_its_lemma_survives(slipped):
    (failing,) = audit(slipped(lambda a: 2 * a)).failing
    assert (failing.label, failing.impact.effect, failing.impact.constants) == ("slip", "survives", ())
    assert failing.impact.results == ("Lemma", "Theorem")
    point = failing.witness
    assert point["a"] < point["y"] <= 2 * point["a"]


def test_a_slip_that_changes_a_constant(slipped):
    found = audit(slipped(lambda a: a))
    assert (found.failing[0].impact.effect, found.failing[0].impact.constants) == ("changes", ("c", "total"))
    assert [result.status for result in found.results] == ["unsupported"] * 2


def test_an_unused_premise_is_named(paper, symbols):
    _, k, _, x, y = symbols
    with paper.result("R") as result:
        facts = [
            result.cite("needed", y <= 1, because="given"),
            result.cite("idle", x(k) <= 1, because="given"),
        ]
        result.derive("claim", y <= 2, facts)
    assert audit(paper).steps[-1].unused == ("idle",)


def test_a_premise_is_unused_if_the_limits_of_its_unknown_suffice(paper):
    share, size = paper.quantity("share", at_least=0, at_most=1), paper.quantity("size", at_least=0)
    with paper.result("R") as result:
        small, bounded = (result.cite(str(x), x <= 1, because="given") for x in (share, size))
        result.derive("upper limit", share <= 2, [small])
        result.derive("both sides", size <= 2 * size, [bounded])
        result.derive("lower limit", size >= -1, [bounded])
        result.derive("needed", size <= 2, [bounded])
    assert [step.unused for step in audit(paper).steps[2:]] == [("share",), ("size",), ("size",), ()]


def repair(paper):
    repaired = paper.variant("repaired")
    repaired.redefine("c", 2 * paper["a"])
    with repaired.amend("Lemma") as lemma:
        lemma.derive("slip", paper["y"] <= 2 * paper["a"], ["known"])
    return repaired


def test_a_variant_leaves_its_original_alone_and_says_what_moved(slipped):
    printed = slipped(lambda a: a)
    found = audit(repair(printed), against=printed)
    assert found.outcome == "ok"
    assert found.comparison.moved == {"c": ("c",), "total": ("c",)}
    assert {(change.kind, change.name) for change in found.comparison.changes} == {
        ("constant", "c"),
        ("step", "slip"),
        ("verdict", "slip"),
        ("status", "Lemma"),
        ("status", "Theorem"),
    }


def test_a_comparison_shows_a_changed_declaration_or_formula():
    def written(properties, power):
        paper = Derivation("example")
        a = paper.parameter("a", above=0)
        paper.let(f"f: {properties}")
        paper.quantity("q", formula=a**power)
        paper.result("R").derive("step", a >= 0)
        return paper

    changes = audit(written("convex", 2), against=written("smooth(a)", 3)).comparison.changes
    assert [(x.before, x.after) for x in changes] == [("f: smooth(a)", "f: convex"), ("q == a^3", "q == a^2")]


def test_only_a_change_from_the_baseline_fails(slipped, tmp_path):
    printed, path = slipped(lambda a: a), tmp_path / "known.json"
    found = audit(printed)
    stored = {
        "steps": [{"label": step.label, "verdict": step.verdict} for step in found.steps],
        "results": [{"ref": result.ref, "status": result.status} for result in found.results],
    }
    path.write_text(json.dumps(stored), encoding="utf-16")  # as a redirect in PowerShell saves it
    with printed.amend("Theorem") as theorem:
        theorem.derive("new and true", printed["a"] >= 0)
    assert audit(printed, baseline=path).outcome == "ok"
    assert audit(repair(printed), baseline=path).outcome == "failed"
    with printed.amend("Theorem") as theorem:
        theorem.derive("new and false", printed["a"] >= 1)
    assert [change.name for change in audit(printed, baseline=path).departures] == ["new and false"]


@pytest.mark.parametrize("content", ["", "[]", '{"steps": [1], "results": []}'])
def test_a_file_that_is_no_baseline_is_refused(slipped, tmp_path, content):
    (tmp_path / "known.json").write_text(content)
    with pytest.raises(InputError, match="baseline"):
        audit(slipped(lambda a: a), baseline=tmp_path / "known.json")


def test_a_baseline_past_the_limit_is_refused(slipped, tmp_path):
    with (tmp_path / "known.json").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(InputError, match="the limit is 50 MB"):
        audit(slipped(lambda a: a), baseline=tmp_path / "known.json")


def test_a_certificate_holds_each_steps_claims(slipped, tmp_path):
    paper, path = slipped(lambda a: 2 * a), tmp_path / "proofs.jsonl"
    audit(paper, certificate=path)
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert {(line["id"], line["verdict"]) for line in lines} == {
        ("slip", "refuted"),
        ("statement", "proved"),
        ("conclusion", "proved"),
        ("auxiliary", "proved"),
    }
    assert recheck(path).outcome == "ok"


def test_an_audit_without_the_cache_leaves_none(slipped, tmp_path, monkeypatch):
    monkeypatch.setenv("SGLD_THEORY_CACHE", str(tmp_path))
    paper = slipped(lambda a: 2 * a)
    audit(repair(paper), against=paper, cache=False)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
    audit(paper)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] != []


def test_a_citation_says_what_kind_of_fact_it_is(paper):
    y = paper["y"]
    with paper.result("R") as result:
        facts = [result.cite("A1", y <= 1, because="assumed", trust="assumption")]
        result.derive("claim", y**2 <= 1, [*facts, result.cite("sign", y >= 0, because="plainly")])
        with pytest.raises(InputError, match="apply"):
            result.cite("named", y >= 0, because="Jensen", trust="theorem")
    assert [step.trust for step in audit(paper).steps] == ["assumption", "other", None]


def test_a_counterexample_meets_what_holds_throughout():
    paper = Derivation("example")
    m, M = paper.parameter("m", above=0), paper.parameter("M", above=0)
    with paper.result("Setting") as setting:
        paper.throughout(setting.cite("order", m <= M, because="the assumptions"))
    with paper.result("R") as result:
        result.states(result.derive("fair", m**2 <= M**2), result.derive("idle", m + M > 0))
    with paper.result("S") as result:
        result.derive("false", 4 * m <= M)
    found = audit(paper)
    _, fair, idle, false = found.steps
    assert (fair.verdict, fair.premises, idle.premises) == ("proved", ("order",), ())
    assert (found.results[1].status, found.results[1].cited) == ("supported", ("order",))
    assert false.witness["m"] <= false.witness["M"] < 4 * false.witness["m"]


def test_a_long_chain_does_not_recurse(paper):
    with paper.result("R") as result:
        line = result.cite("0", paper["y"] <= 1, because="given")
        for label in range(1, 1200):
            line = result.derive(str(label), paper["y"] <= 1, [line])
    assert audit(paper).results[0].cited == ("0",)


def test_a_constant_cannot_be_defined_by_itself(slipped):
    paper = slipped(lambda a: a)
    with pytest.raises(InputError, match="in terms of itself"):
        paper.redefine("c", paper["total"])


def test_a_constant_can_be_redefined_by_a_later_one(slipped):
    paper = slipped(lambda a: a)
    paper.redefine("c", paper["apart"])
    assert str(paper.expand(paper["total"])) == "3*a + 1"


def test_a_relation_keeps_the_sides_on_which_it_was_written(paper):
    c = paper.constant("c", 2 * paper["a"])
    assert [str(paper["y"] <= c), str(c <= paper["y"]), str(paper["a"] > paper["c"])] == [
        "y <= c",
        "c <= y",
        "a > c",
    ]


@pytest.mark.parametrize(
    ("hypothesis", "status"), [("a >= 1", "supported"), ("a < 1/2", "supported"), ("a >= 9", "unsupported")]
)
def test_results_that_share_their_citations_are_each_judged_by_their_own_hypotheses(
    paper, symbols, judged, hypothesis, status
):
    a, _, _, x, _ = symbols
    with paper.result("Base") as base:
        shared = [base.cite(f"at {i}", x(i) <= 3 - a, because="given") for i in range(20)]
        floor = base.cite("floor", x(0) >= 0, because="given")
        steps = [base.derive(f"step {i}", x(i) <= 3, [fact]) for i, fact in enumerate(shared)]
        whole = base.derive("all", x(0) <= 3, [*steps, base.derive("sign", x(0) >= -1, [floor])])
    last = {"a >= 1": a >= 1, "a < 1/2": 2 * a < 1, "a >= 9": a >= 9}[hypothesis]
    for i, own in enumerate([*[a > 1] * 9, last]):
        with paper.result(f"R{i}", hypotheses=[own]) as result:
            result.derive(f"claim {i}", x(0) <= 4 + i, [whole])
    found = judged()
    assert [found[f"R{i}"] for i in range(10)] == [*["supported"] * 9, status]
