import pytest
import sympy

from sgld_theory import Abs, InputError, Max, exp, log, number, sqrt
from sgld_theory.expr.calculus import slope
from sgld_theory.expr.evaluate import approximate
from sgld_theory.expr.reader import read_term
from sgld_theory.expr.term import apply, as_term, variable

x, y = variable("x"), variable("y")
POINT = {"x": number("3/7").value, "y": number("5/2").value}
SMOOTH = [
    x - (y - x) / (x * y),
    -(x**2) + (-x) ** 2 * -y - -x,
    (x**y) ** x + x ** (y**x) + x ** number("-1/3") + y / number("2/3") + number(-2) ** 2,
    sqrt(x) * exp(-x) / log(1 + x),
    sum(apply(name, x * y) for name in ("sin", "cos", "tanh", "sigmoid", "softplus")),
]


def test_the_written_form_is_kept():
    assert str(12 + 8 * (x + y / y) + number("1.820")) == "12 + 8*(x + y/y) + 1.820"


@pytest.mark.parametrize("term", [*SMOOTH, Max(x, Abs(-y), 1)])
def test_text_reads_back_to_the_same_value(term):
    assert approximate(read_term(str(term), loss=True), POINT) == pytest.approx(approximate(term, POINT))


@pytest.mark.parametrize("term", SMOOTH)
def test_derivatives_agree_with_a_difference_quotient(term):
    step = number("1/100000000000")
    quotient = (term.substitute({x: x + step}) - term.substitute({x: x - step})) / (2 * step)
    assert float(approximate(slope(term, x), POINT)) == pytest.approx(
        float(approximate(quotient, POINT)), rel=1e-12
    )


@pytest.mark.parametrize("term", SMOOTH)
def test_terms_pass_to_sympy_and_back(term):
    assert float(approximate(as_term(sympy.sympify(term)), POINT)) == pytest.approx(
        float(approximate(term, POINT))
    )


@pytest.mark.parametrize(
    "build", [lambda: x ** (1 / 3), lambda: 0.5 * x, lambda: x + sympy.Float(2), lambda: x + "1"]
)
def test_nothing_inexact_gets_in(build):
    with pytest.raises(InputError):
        build()


def test_a_term_keeps_its_spelling_whatever_was_built_before():
    assert [str(x * number(text)) for text in ("0.5", "0.50", "1/2")] == ["x*0.5", "x*0.50", "x*(1/2)"]
