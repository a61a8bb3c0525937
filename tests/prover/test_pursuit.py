"""Plans that are carried out side by side."""

from itertools import count

import pytest

from sgld_theory.prover import Asked, carry_out, pursuit
from sgld_theory.prover.reading import read_claims


def asked(text):
    return Asked(read_claims(text, "x > 0")[0], 10)


def words(*texts):
    verdicts = []
    for text in texts:
        (verdict,) = yield [asked(text)]
        verdicts.append(verdict.verdict)
    return verdicts


def test_plans_nest_and_a_claim_that_several_ask_is_searched_once(monkeypatch):
    calls, call = [], pursuit.call
    monkeypatch.setattr(pursuit, "call", lambda *args: calls.append(args) or call(*args))

    def inner():
        return (yield [words("x <= 1", "x <= 2*x"), words()])

    def outer():
        assert (yield []) == []
        nested, direct, again = yield [inner(), asked("x <= 2*x"), words("x <= 1")]
        return nested, direct.verdict, again

    assert carry_out(outer(), cache=False) == ([["refuted", "proved"], []], "proved", ["refuted"])
    assert len(calls) == 2


def test_a_plan_goes_on_beside_the_block():
    with pursuit.meanwhile([words("x <= 1", "x <= 2*x"), words("x < 3*x")], cache=False) as futures:
        assert [each.result() for each in futures] == [["refuted", "proved"], ["proved"]]


def test_an_error_in_the_block_stops_the_plan():
    def endless():
        for n in count(2):
            yield [asked(f"x <= {n}*x")]

    with pytest.raises(KeyboardInterrupt), pursuit.meanwhile([endless()], cache=False):
        raise KeyboardInterrupt


def test_an_error_in_the_plan_reaches_the_block():
    def faulty():
        yield [asked("x <= 2*x")]
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError), pursuit.meanwhile([faulty()], cache=False) as (future,):
        future.result()
