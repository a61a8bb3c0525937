import json
import re
from pathlib import Path

import pytest

from sgld_theory import InputError, check, prove, recheck
from sgld_theory.cli import main
from sgld_theory.render.views.links import check_data

FIXTURES = Path(__file__).parent / "fixtures"
EXAMPLE = Path(__file__).parents[2] / "examples/paper.tex"


@pytest.fixture
def verdicts(paper):
    def judged(text):
        found = check(paper(text))
        assert not found.problems
        return [link.verdict for link in found.links]

    return judged


def labelled(name, relation, note=""):
    return f"\\begin{{equation}}\\label{{{name}}} {relation} \\end{{equation}} {note and '%@ ' + note}\n"


def test_only_a_link_with_a_by_is_refuted(paper):
    found = check(paper("\\[ a^2 \\ge a \\] %@ by\n\\[ b^3 \\ge c \\]"))
    assert [link.verdict for link in found.links] == ["refuted", "unexplained"]
    assert 0 < found.links[0].witness["a"] < 1
    assert found.outcome == "failed"


@pytest.mark.parametrize("relation", [r"\sup_x g(x) \ge g(0)", r"\Gamma(2) = 1", r"\|x\|_1 \ge \|x\|"])
def test_nothing_opaque_is_refuted(verdicts, relation):
    assert verdicts(rf"\[ {relation} \] %@ by") == ["unknown"]


def test_what_may_be_a_positive_part_is_not_refuted(verdicts):
    assert verdicts(r"\[ x_+ \ge x \] %@ by" "\n" r"\[ x^- \ge 0 \] %@ by") == ["unknown", "unknown"]


def test_a_given_holds_only_for_the_names_after_for_all(verdicts):
    use = "\\[ a_{k+1} \\le 1 \\] %@ by one"
    assert verdicts(labelled("one", r"a_k \le 1", "given") + use) == ["given", "refuted"]
    assert verdicts(labelled("one", r"a_k \le 1", "given for all k >= 0") + use) == ["given", "proved"]


def test_a_step_serves_at_other_values_unless_a_given_fixes_them(verdicts):
    free = labelled("one", r"x \le x^2 + 1", "by") + "\\[ 2x \\le 4x^2 + 1 \\] %@ by one\n"
    assert verdicts(free) == ["proved", "proved"]
    fixed = labelled("one", r"x \le 1", "given") + labelled("two", r"x \le 2", "by one")
    assert verdicts(fixed + "\\[ y \\le 2 \\] %@ by two") == ["given", "proved", "refuted"]


def test_a_lemma_needs_its_conditions(verdicts):
    lemma = "\\begin{lemma}\\label{lem}\n%@ assume c \\le 1\n\\[ c \\le 2 \\] %@ by\n\\end{lemma}\n"
    assert verdicts(lemma + "\\[ c \\le 3 \\] %@ by lem")[1] in ("refuted", "unknown")


def test_an_assumption_ends_with_its_proof(verdicts):
    link = "\\[ a \\ge 0 \\] %@ by\n"
    theorem = f"\\begin{{theorem}}\n%@ assume a > 0\n\\end{{theorem}}\\begin{{proof}}\n{link}\\end{{proof}}\n"
    assert verdicts(theorem + link) == ["proved", "refuted"]


def test_each_link_is_judged_alone_and_the_theorem_rests_on_the_failure(paper):
    text = "%@ assume a > 0\n" + labelled("zero", "b = a", "given") + labelled("one", r"b \le 1", "by zero")
    found = check(paper(text + "\\begin{theorem}\\[ b \\le 2 \\] %@ by one\n\\end{theorem}"))
    assert [link.verdict for link in found.links] == ["given", "refuted", "proved"]
    assert [(each.status, each.failing[0].line) for each in found.results] == [("unsupported", 3)]


def test_a_circle_fails(verdicts):
    text = labelled("one", r"a \le 1", "by two") + labelled("two", r"a \le 1", "by one")
    assert verdicts(text + labelled("three", r"b \le 1", "by three")) == ["circular"] * 3


def test_a_first_run_supplies_signs_and_says_so(paper):
    (link,) = check(paper(r"\[ \frac{1}{\eta + 1} \le \frac{1}{\eta} \]")).links
    assert (link.verdict, link.supplied) == ("proved", ["eta > 0"])


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{lemma}\label{l}\[ a \le 1 \]\end{lemma}\begin{proof} By \ref{l}, \[ a \le 1 \]\end{proof}",
        r"If $a < 1$ all is well. If $a > 2$, then \[ a + b \le 0 \]",
        r"We want to show $a \le 1$. We have \[ a \le 2 \]",
        r"For $k = 0$ this is plain: \[ 0 \le 1 \] Next, \[ 1 \le 2 \] In general \[ k^2 \le 0 \]",
        r"Let $X$ be a random variable. Then \[ \mathbb{E}[X^2] = \mathbb{E}[X]^2 \]",
        r"We have \[ a + 1 \le a \] and so \[ a + 3 \le a \cdot 0 \]",
    ],
)
def test_a_first_run_proves_nothing_from_itself_or_from_a_contradiction(verdicts, text):
    assert verdicts(text)[-1] == "unexplained"


def test_the_stored_format_of_notes():
    folder = FIXTURES / "notes_version_1"
    found = check(folder / "paper.tex", notes=folder / "paper.notes")
    assert [link.verdict for link in found.links] == ["given", "proved", "proved", "cited", "given", "proved"]
    assert (found.links[3].relation, found.outcome) == ("total <= eta^2 + 1", "ok")


def test_a_side_file_says_where_it_is_wrong(paper):
    main, notes = paper(r"\[ a \le a \]"), paper("eq:absent %@ by\npaper.tex:9 %@ by\nby", "side.notes")
    assert [each.place.line for each in check(main, notes=notes).problems] == [1, 2, 3]
    with pytest.raises(InputError, match="version 1"):
        check(main, notes=paper("version 2", "side.notes"))


def test_a_baseline_survives_lines_moving(paper):
    old, new = "\\[ a^2 \\ge a \\] %@ by\n", "\\[ b^2 \\ge b \\] %@ by\n"
    baseline = paper(json.dumps(check_data(check(paper(old))), default=str), "known.json")
    assert check(paper("\n\n" + old), baseline=baseline).outcome == "ok"
    assert check(paper(old + new), baseline=baseline).outcome == "failed"
    assert check(paper(old + old), baseline=baseline).outcome == "failed"


def test_the_page_keeps_the_paper_as_text(paper, tmp_path):
    hostile = r"\text{<script>alert(1)</script>} \href{javascript:alert(1)}{x} \style{a:url(//b)}{y} &lt;img"
    check(paper(rf"\[ a \le a + 1 \] \[ {hostile} \le 1 \label{{<b>}} \]"), output=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<mi>a</mi>" in page
    assert not re.search(r"<script|<img|<b>|href=.javascript|<m[^>]* style=", page)


@pytest.mark.slow
def test_the_example_from_first_run_to_certificate(paper, tmp_path, capsys):
    main_file = paper(EXAMPLE.read_text())
    with pytest.raises(SystemExit) as stop:
        main(
            ["check", str(main_file), "--json", "--suggest", "--certificate", str(tmp_path / "proofs.jsonl")]
        )
    links = json.loads(capsys.readouterr().out)["links"]
    assert stop.value.code == 3
    assert [link["line"] for link in links if link["repair"]] == [31]
    assert recheck(tmp_path / "proofs.jsonl")
    assert prove(links[2]["relation"], links[2]["assume"], let=links[2]["let"])
    notes = tmp_path / "paper.notes"
    notes.write_text(notes.read_text().replace("% paper.tex:31", "paper.tex:31"))
    again = [link.verdict for link in check(main_file, notes=notes).links]
    assert again == ["given", "proved", "proved", "proved", "refuted", "proved"]


def test_a_definition_is_not_taken_at_other_limits(verdicts):
    text = r"Define \[ S = \sum_{i=1}^n a_i \] Then \[ S = \sum_{i=1}^{n+1} a_i \]"
    assert verdicts(text) == ["given", "unexplained"]


def test_a_case_of_a_proof_ends_with_the_next(verdicts):
    cases = r"If $c \le 1$, then \[ c \le 2 \] If $c > 1$, then \[ c \le c^2 \] In both cases \[ 2c \ge 1 \]"
    assert verdicts(rf"\begin{{proof}} {cases} \end{{proof}}") == ["proved", "proved", "unexplained"]


@pytest.mark.parametrize(
    ("said", "verdict"),
    [("independent", "proved"), ("not independent", "unexplained"), ("bounded", "unexplained")],
)
def test_a_first_run_takes_independence_from_the_text(verdicts, said, verdict):
    text = rf"The variables $X, Y$ are {said}. So \[ \mathbb E[XY] = \mathbb E[X] \mathbb E[Y] \]"
    assert verdicts(text) == [verdict]


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        (r"$Z \sim N(0, 1)$", "proved"),
        ("$Z$ be standard normal", "proved"),
        (r"$Z \sim N(0, 2)$", "unexplained"),
    ],
)
def test_a_first_run_takes_a_standard_normal_from_the_text(verdicts, said, verdict):
    assert verdicts(rf"Let {said}. So \[ \mathbb E[Z^2] = 1 \]") == [verdict]


def test_a_bound_name_may_also_name_a_sequence(verdicts):
    text = "%@ let a_k: real\n" + labelled("one", r"a_0 \le a^2 + a_1", "given for all a")
    assert verdicts(text + "\\[ a_0 \\le a_1 \\] %@ by one") == ["given", "proved"]


def test_the_stored_format_of_a_baseline():
    folder = FIXTURES / "baseline_version_1"
    assert check(folder / "paper.tex").outcome == "error"
    assert check(folder / "paper.tex", baseline=folder / "known.json").outcome == "ok"


def test_a_condition_or_a_range_may_be_an_interval(verdicts):
    text = "%@ assume c \\in (0, 1]\n" + labelled("one", r"a_k \le k", r"given for all k \in [0, 5]")
    uses = "".join(f"\\[ {each} \\] %@ by one\n" for each in (r"a_2 c \le 2", "c < 1", r"a_6 \le 6"))
    assert verdicts(text + uses) == ["given", "proved", "refuted", "refuted"]


def test_the_json_and_the_certificate_of_a_link_with_opaque_names_read_back(paper, tmp_path):
    main_file = paper(r"\[ \sum_i a_i + \sup_x g(x) \le \sum_i (a_i + b_i^2) + \sup_x g(x) \]")
    (link,) = check_data(check(main_file, certificate=tmp_path / "proofs.jsonl"))["links"]
    assert link["verdict"] == "proved"
    assert prove(link["relation"], link["assume"], let=link["let"])
    assert recheck(tmp_path / "proofs.jsonl")


def test_constraints_and_announced_updates_are_no_steps(verdicts):
    rows = r"&\min_x f(x) \\ &\text{subject to } a \le 1 \\ & b \le 2"
    assert verdicts(rf"\begin{{align}} {rows} \end{{align}}") == ["given"]
    assert verdicts(r"The update rule is: \[ \nabla h(y) = \nabla h(x) - g \]") == ["given"]


def test_a_number_may_share_its_letter_with_a_sequence(verdicts):
    text = "%@ let c_k: real\n%@ assume c > 0; c_k = c\n\\[ c_k \\le c/2 \\] %@ by"
    assert verdicts(text) == ["refuted"]


@pytest.mark.slow
def test_a_slip_is_refuted_though_its_reason_speaks_of_a_minimiser(paper):
    text = "%@ let x_k, x^*: vector; f: convex\n%@ assume \\nabla f(x^*) = 0\n"
    text += labelled("one", r"f(x_k) - f(x^*) \le \|x_k - x^*\|", "cite a lemma")
    found = check(paper(text + r"\[ f(x_k) - f(x^*) \le \|x_k - x^*\|/2 \] %@ by one"), timeout=2)
    assert found.links[1].verdict == "refuted"


@pytest.mark.parametrize(("sign", "verdict"), [(r"\le", "proved"), (r"\ge", "unexplained")])
def test_only_a_point_that_is_not_projected_is_taken_to_be_in_the_set(verdicts, sign, verdict):
    assert verdicts(rf"\[ \|\Pi(y) - x\| {sign} \|y - x\| \]") == [verdict]


@pytest.mark.parametrize("lead", [r"By \eqref{eq:update},", "By the update rule,"])
def test_a_use_of_an_update_is_a_step(read, lead):
    assert [link.role for link in read(rf"{lead} \[ \|y\|^2 = \|x - g\|^2 \]").links] == ["step"]


def test_a_range_that_cannot_be_read_is_not_suggested(paper, tmp_path):
    check(paper(r"For all $x \le y$, define \[ c := \|x\| + \|y\| \]"), suggest=True)
    assert (tmp_path / "paper.notes").read_text().endswith("% paper.tex:1 %@ given for all\n")


@pytest.mark.slow
def test_a_link_that_uses_a_lemma_at_another_bound_is_not_refuted(paper):
    text = "%@ let a_k: real\n%@ assume a_0 \\le B; B > 0; a_0 \\le C; C > 0\n"
    text += labelled("one", r"a_1 \le \sqrt{B} + \exp(B)", "cite a lemma")
    text += r"\[ a_1 \le \sqrt{\frac{B + C}{2}} + e^{B/2} e^{C/2} \] %@ by one"
    assert check(paper(text), timeout=1).links[1].verdict in ("proved", "unknown")


def test_a_primed_name_before_idle_brackets_is_not_taken_for_a_factor(readings):
    text = r"Let $s > 0$. \[ y = s'(2x) \] \[ y = s'(1 + x) \]"
    assert readings(text) == [None, "y == sprime*(1 + x)"]


def test_an_iterate_of_a_vector_is_a_vector(readings):
    (found,) = readings(r"Let $u \in \mathbb{R}^m$. \[ u_{t+1} = u_t + 2 (A x_t - b) \]")
    assert "`A x_t`" in found


def test_squaring_is_no_repair_of_a_sign(paper):
    link = check(paper(r"\[ f(x) \le \|x\| \] \[ \|\nabla f(x)\| \le C \] \[ f(x) \ge 0 \]")).links[-1]
    assert (link.verdict, link.repair) == ("unexplained", None)


@pytest.mark.parametrize(
    ("known", "stated", "mended"),
    [("(1 - a)^K", "(1 - b)^K", False), ("(1 - b^2)^K", "(1 - b)^K", True), ("e^{-a}", "e^{-b}", False)],
)
def test_a_bound_that_decays_is_not_repaired_into_one_that_grows(paper, known, stated, mended):
    text = rf"Let $0 < a < b < 1$. We have \[ \|x_K\|^2 \le {known} \|x_0\|^2. \]"
    link = check(paper(text + rf" Hence \[ \|x_K\|^2 \le {stated} \|x_0\|^2. \]")).links[-1]
    assert (link.verdict, link.repair is not None) == ("unexplained", mended)
