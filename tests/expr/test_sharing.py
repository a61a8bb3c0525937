from sgld_theory.expr import sharing
from sgld_theory.expr.term import number, variable
from sgld_theory.expr.text import source


def test_equal_arguments_that_are_spelt_otherwise_keep_their_spelling():
    x = variable("x")
    assert [source(number(text) * x) for text in ("0.5", "0.50")] == ["0.5*x", "0.50*x"]


def test_an_argument_that_is_gone_lends_its_result_to_no_other(monkeypatch):
    monkeypatch.setattr(sharing, "_MOST", 10)
    first = sharing.shared(lambda items: items[0])
    assert [first([n]) for n in range(100)] == list(range(100))


def test_the_very_same_argument_gives_the_very_same_result():
    copied, items = sharing.shared(list), [1]
    assert copied(items) is copied(items) is not copied([1])
