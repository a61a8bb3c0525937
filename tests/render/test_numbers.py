from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sgld_theory.render.numbers import Number


@pytest.mark.parametrize(
    ("value", "up", "down"),
    [
        (Fraction(1, 3), "0.333334", "0.333333"),
        (Fraction(-1, 3), "-0.333333", "-0.333334"),
        (mpmath.mpf("152.25"), "152.25", "152.25"),
        (0.1, "0.1", "0.1"),
        (Fraction(9999999, 10), "1e6", "999999"),
        (1234567, "1234567", "1234567"),
        (0, "0", "0"),
        (float("inf"), "inf", "inf"),
        (mpmath.exp(10**6), "3.03322e434294", "3.03321e434294"),
        (mpmath.exp(-(10**6)), "3.29684e-434295", "3.29683e-434295"),
        (mpmath.exp(mpmath.mpf(2) ** 100), "10^(5.50534e29)", "10^(5.50533e29)"),
        (mpmath.exp(-(mpmath.mpf(2) ** 100)), "10^(-5.50533e29)", "10^(-5.50534e29)"),
    ],
)
def test_rounding_goes_the_stated_way(value, up, down):
    assert (str(Number(value, "up")), str(Number(value, "down"))) == (up, down)


@settings(derandomize=True, deadline=None)
@given(st.fractions(), st.integers(-400, 400), st.integers(1, 17))
def test_a_bound_stays_a_bound(mantissa, power, digits):
    value = mantissa * Fraction(10) ** power
    low, high = (Fraction(str(Number(value, way, digits))) for way in ("down", "up"))
    assert low <= value <= high
    assert high - low <= abs(value) * Fraction(10) ** (1 - digits)
    assert Fraction(Number(value, "down").stored()) <= value <= Fraction(Number(value, "up").stored())


@pytest.mark.parametrize("value", [49, Fraction(1, 8), 1e-7, mpmath.exp(10**6), 10**20])
def test_stored_numbers_have_seventeen_digits(value):
    stored = Number(value).stored()
    assert len(Decimal(stored).as_tuple().digits) == 17
    assert mpmath.almosteq(mpmath.mpf(stored), mpmath.mpf(1) * value, 1e-15)


def test_latex():
    assert Number(mpmath.exp(1000), "up", 3).latex() == r"1.98\times 10^{434}"
