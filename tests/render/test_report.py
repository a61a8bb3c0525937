import json
from pathlib import Path

import mpmath
import pytest

import sgld_theory
from sgld_theory import InputError
from sgld_theory.render import data, output, terminal
from sgld_theory.render.views import summary
from sgld_theory.render.views.document import Heading

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.slow


def test_the_bounds_stand_beside_the_measured_risk(report):
    risk = 1 / (100 * (2 - 0.01))  # half the stationary variance of the chain
    assert float(report.excess_risk.value) == pytest.approx(risk)
    found = {each.name: (float(each.bound), float(each.ratio), each.status) for each in report.bounds}
    assert found == {
        "trivial": (pytest.approx(1.01), pytest.approx(1.01 / risk), "supported"),
        "mended": (pytest.approx(0.505), pytest.approx(0.505 / risk), "supported"),
        "draft": (pytest.approx(1.01 / 300), pytest.approx(1.01 / 300 / risk), "unsupported"),
    }
    assert float(report.risk_curve[0].value) == pytest.approx(0.05)
    assert [path.name for path in report.files] == [
        "report.html",
        "draft.tex",
        "mended.tex",
        "draft-Theorem-3.toml",
        "referee.tex",
        "problem.toml",
    ]
    assert sgld_theory.load_problem(report.files[-1]) == report.problem


def test_the_terminal_and_json_say_the_same(report):
    text = terminal.plain(output.view(report))
    assert all(part in text for part in ("Theorem 3 is false", "0.003367", "It changes C0 and C1"))
    assert "another quantity" not in text
    stored = json.loads(json.dumps(data.report_data(report)))
    assert [each["audit"]["outcome"] for each in stored["derivations"]] == ["failed", "ok"]
    (finding,) = stored["derivations"][0]["audit"]["findings"]
    assert (finding["cost"], finding["repairs"][0]["definitions"]) == ("false", {"C0": "M*R2/2"})
    assert float(stored["derivations"][1]["bound"]["bound"]) == pytest.approx(0.505)


def test_a_search_finds_the_violation_that_the_reports_own_problem_misses(draft, tmp_path):
    paper = draft.variant("nearly")
    paper.redefine("C0", paper["M"] * paper["R2"] / 3)
    found = sgld_theory.report(paper, problem=EXAMPLES / "cold_gaussian.toml", output=tmp_path)
    (study,) = found.studies
    assert not study.verification.violations
    assert [each.standing for each in study.audit.results] == ["stands", "stands", "false", "stands"]
    again = sgld_theory.verify(paper, tmp_path / study.violations[0].file)
    assert "(3)" in [check.label for check in again.violations]


def test_the_plots_hold_the_figures(report):
    *_, measured = sgld_theory.plot(report).axes[-1].lines
    assert 10 ** measured.get_ydata()[-1] == pytest.approx(float(report.excess_risk.value))
    verification = report.studies[1].verification
    bars = sgld_theory.plot(verification).axes[0].patches
    assert [10 ** -bar.get_width() for bar in bars] == pytest.approx(
        [float(c.ratio) for c in verification.checks]
    )


def test_a_bound_beyond_a_doubles_range_is_drawn(draft, tmp_path):
    paper = draft.variant("huge")
    paper.redefine("C0", sgld_theory.exp(10**4 * paper["beta"]) * (1 + paper["M"]))
    found = sgld_theory.report(paper, problem=EXAMPLES / "cold_gaussian.toml", output=tmp_path)
    assert found.bounds[0].bound > mpmath.exp(10**6)
    assert "10<sup>434294</sup>" in found.files[0].read_text(encoding="utf-8")
    assert len(sgld_theory.plot(found).axes) == 2


def test_a_derivation_that_does_not_apply_and_a_chain_that_diverges_say_why(mended, tmp_path):
    paper = mended.variant("cautious")
    with paper.amend("Theorem 3", hypotheses=[paper["beta"] <= 1]):
        pass
    problem = sgld_theory.load_problem(EXAMPLES / "cold_gaussian.toml").replace(eta=3)
    html = sgld_theory.report(paper, problem=problem, output=tmp_path).files[0].read_text(encoding="utf-8")
    assert "cautious gives no bound here: (3) needs beta &lt;= 1, but beta = 100" in html
    assert "No excess risk is measured" in html


def test_a_derivation_that_takes_no_value_from_the_problem_has_no_section_for_them():
    paper = sgld_theory.Derivation("plain")
    with paper.result("Lemma 1") as lemma:
        lemma.derive("(1)", paper.parameter("a") ** 2 >= 0)
    found = sgld_theory.report(paper, problem=EXAMPLES / "cold_gaussian.toml", output=None)
    headings = [block.text for block in summary.report_view(found) if isinstance(block, Heading)]
    assert headings == ["plain", "The bounds beside the measured risk"]


def test_bad_input_is_refused_before_any_work(draft, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="it is a file"):
        sgld_theory.report(draft, output=tmp_path / "file")
    with pytest.raises(InputError, match="two derivations are named draft"):
        sgld_theory.report(draft, draft, output=tmp_path)
