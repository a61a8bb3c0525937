import pickle

import pytest

from sgld_theory import InputError, load_derivation

START = """from sgld_theory import *
paper = Derivation("mine")
x = paper.parameter("x")
with paper.result("Lemma") as lemma:
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('lemma.derive("1", x <= x**(1/3))', "float"),
        ('lemma.derive("1", x == x)', r"Eq\(left, right\)"),
        ('lemma.derive("1", 0 <= x <= 1)', "two relations"),
        ('lemma.derive("1", x <= y)', "NameError"),
        ('lemma.derive("1", x <= )', "syntax"),
        ('lemma.derive("1", x <= x, ["(9)"])', "no step or result"),
        ('lemma.derive("1", x <= x, [x >= 0])', "given="),
        ('lemma.derive("1", x <= x, givn=[x >= 0])', "givn"),
        ('lemma.derive("1", x <= vocabulary.loss())', "not a quantity"),
        ('lemma.derive("1", x <= x); lemma.derive("1", x >= x)', "used twice"),
        ('lemma.cite("1", x <= 1, because="")', "without a source"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, line, cause):
    (tmp_path / "mine.py").write_text(f"{START}    {line}\n")
    with pytest.raises(InputError, match=rf"mine\.py, line 5: .*{cause}"):
        load_derivation(tmp_path / "mine.py")


def test_a_file_runs_as_a_script_however_it_was_saved(tmp_path, capsys):
    script = f'{START}    import limit\n    print("λ")\n    lemma.derive("1", x <= limit.value)\n'
    (tmp_path / "mine.py").write_text(script, encoding="utf-8-sig", newline="\r\n")
    for value in (1, 234):
        (tmp_path / "limit.py").write_text(f"value = {value}")
        assert str(load_derivation(tmp_path / "mine.py").steps["1"].claim) == f"x <= {value}"
    assert capsys.readouterr().out == ""


def test_a_file_must_say_which_derivation_it_means(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text('from sgld_theory import Derivation\none, two = Derivation("1"), Derivation("2")')
    with pytest.raises(InputError, match="several derivations"):
        load_derivation(path)
    with pytest.raises(InputError, match="neither a file nor one of rrt2017"):
        load_derivation("rrt")


def test_a_bundled_derivation_is_a_copy_and_plain_data():
    load_derivation("rrt2017").redefine("C0", 1)
    paper = load_derivation("rrt2017")
    assert str(paper.constants["C0"].definition) == "M^2*sigma2 + B^2"
    assert pickle.loads(pickle.dumps(paper)).steps == paper.steps
