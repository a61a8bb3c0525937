import subprocess
import sys
from pathlib import Path

import pytest

from sgld_theory import InputError, load_problem
from sgld_theory.langevin.problem import parse_problem
from sgld_theory.testing import assert_holds, audit_tests, problems

COLD = Path(__file__).parents[1] / "examples" / "cold_gaussian.toml"
PROOF = """
from sgld_theory import Derivation

paper = Derivation("mine")
x = paper.parameter("x", above=0)
with paper.result("Lemma 1") as lemma:
    lemma.derive("(1)", 2 * x <= 1 + x**2)
with paper.result("Lemma 2") as lemma:
    lemma.derive("(2)", 3 * x <= 1 + x**2)
"""
TESTS = """
import sys

sys.modules["hypothesis"] = None  # as if it were not installed

from sgld_theory.api import auditing
from sgld_theory.testing import audit_tests

audits, audit = [], auditing.audit
auditing.audit = lambda *args, **options: audits.append(1) or audit(*args, **options)
test_plain = audit_tests("mine.py", timeout=60)
test_known = audit_tests("mine.py", known_failures=["(2)"], timeout=60)
test_stale = audit_tests("mine.py", known_failures=["(1)", "(2)"], timeout=60)
assert not audits


def test_each_audit_ran_once():
    assert len(audits) == 3
"""


def test_one_line_audits_a_derivation_step_by_step(tmp_path):
    (tmp_path / "mine.py").write_text(PROOF)
    (tmp_path / "test_mine.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:hypothesispytest", "-p", "no:cacheprovider"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    for line in (
        "test_plain[step (1)] PASSED",
        "test_plain[step (2)] FAILED",
        "test_plain[result Lemma 1] PASSED",
        "test_plain[result Lemma 2] FAILED",
        "test_known[step (2)] XFAIL",
        "test_known[result Lemma 2] XFAIL",
        "test_stale[step (1)] FAILED",
        "(1) no longer fails",
        "(2) is refuted (mine.py, line 9)",
        "at x = ",
        "test_each_audit_ran_once PASSED",
    ):
        assert line in output


def test_a_failure_prints_the_problem_that_reproduces_it():
    with pytest.raises(
        AssertionError, match=r"(?s)Lemma 3\.4 is violated.*3\.348707.*verify rrt2017 "
    ) as failure:
        assert_holds("rrt2017", COLD)
    assert parse_problem("[loss]" + str(failure.value).partition("[loss]")[2]) == load_problem(COLD)


def test_only_the_named_results_are_checked():
    rows = assert_holds("rrt2017", COLD, ["Lemma 3.3", "(3.8)"])
    assert [(row.label, row.verdict) for row in rows] == [("(3.8)", "holds"), ("(3.11)", "holds")]


def test_a_misspelt_name_is_refused_and_does_not_pass():
    with pytest.raises(InputError, match="Lemma 34"):
        assert_holds("rrt2017", COLD, "Lemma 34")
    with pytest.raises(InputError, match="C13"):
        audit_tests("rrt2017", known_failures=["C13"])
    with pytest.raises(InputError, match="choose from gaussian"):
        problems("gauss")
