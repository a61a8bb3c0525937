from fractions import Fraction

import pytest

from sgld_theory.errors import InputError
from sgld_theory.langevin.certify import certify
from sgld_theory.langevin.certify.overrides import NAMES
from sgld_theory.langevin.problem import CONSTANTS


def given(problem, **constants):
    return certify(problem.replace(overrides={**problem.overrides, **constants}))


def test_weaker_values_are_used_and_certified(load_example):
    constants = {"A": 2, "B": "1/2", "M": 3, "m": "1/2", "b": 1, "kappa0": 1, "log_p0_sup": 1, "G": 1}
    constants |= {"delta": "1/2", "lambda_star": "1/10", "c_LS": 5}
    assert set(constants) == set(CONSTANTS)
    certificate = given(load_example("double_well"), **constants)
    assert all(certificate.values[NAMES[key]] == Fraction(value) for key, value in constants.items())
    assert not certificate.assumed


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        ("double_well", "A", 1.1249, "1.12.* at w = 0 with data point 1"),
        ("double_well", "B", 0.4999, "at w = 0"),
        ("double_well", "M", 2.999, "Hessian is at least .* at w = "),
        ("double_well", "b", 0.9239, "at least 0.9239.* at w = "),
        ("double_well", "m", 1.5, "take m below 1"),
        ("double_well", "m", 0, "must be positive"),
        ("double_well", "kappa0", 0.11, "it is 0.1115"),
        ("double_well", "log_p0_sup", 0, "it is 0.2323"),
        ("double_well", "delta", 0, "data points 1 and 2"),
        ("double_well", "G", 0.49, "1 apart"),
        ("double_well", "lambda_star", 16, "βM = 15"),
        ("quadratic", "c_LS", 0.09, "βM = 10"),
        ("classifier", "M", 0.634, "at w = "),
        ("classifier", "b", 0.2238, "at w = "),
    ],
)
def test_wrong_values_are_rejected_with_the_point(load_example, name, key, value, message):
    with pytest.raises(InputError, match=message):
        given(load_example(name), **{key: value})


def test_what_cannot_be_decided_is_assumed(load_example, problem_with):
    certificate = given(load_example("double_well"), lambda_star=0.764)
    assert certificate.assumed == {"spectral_gap"}
    assert "assumed" in certificate.how["spectral_gap"]
    assert given(load_example("double_well"), c_LS=2).assumed == {"log_sobolev", "spectral_gap"}
    assert given(load_example("deep_and_shallow_wells").replace(beta=99), c_LS=2e4).values[
        "spectral_gap"
    ] == Fraction(1, 20_000)
    hidden = problem_with("w**2 + sin(w**2)**2 + cos(w**2)**2")
    assert "smoothness" in given(hidden, M=2, m=1, b=1).assumed
    with pytest.raises(InputError, match=r"breaks \(A.2\)"):
        given(problem_with("w**4"), M=2)
