"""Forged evidence goes straight to the kernel, and each side condition is deleted in turn to show its use.

A step is (rule, branch, argument, ...), with polynomials as text. The claims are false, but for those marked
TRUE, where the bad step alone must spoil a proof.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import get_args, get_origin

import pytest
from deleting import delete, each_deletion

from sgld_theory import kernel
from sgld_theory.expr.reader import read_term
from sgld_theory.kernel import Claim, Unproved, context, normal, points, proofs, rules, smt
from sgld_theory.kernel.algebra import Atom, Poly, unknown
from sgld_theory.kernel.claim import FALSE
from sgld_theory.kernel.signs import NEGATIVE as LT
from sgld_theory.kernel.signs import NONPOSITIVE as LE
from sgld_theory.kernel.signs import NULL as EQ
from sgld_theory.kernel.signs import POSITIVE as GT
from sgld_theory.kernel.theories import mean_value, orders
from sgld_theory.prover.reading import read_claims
from sgld_theory.prover.recording import Table

TRUE = "0 <= 1"
DENY = ("deny", 0)


def poly(text):
    """As the kernel would write it, if need be where every variable is a positive integer."""
    term = read_term(text)
    try:
        return normal.normal(context.Context(Claim(FALSE)), term, {})
    except Unproved:
        lax = context.Context(Claim(FALSE, (), term.names()))
        for name in term.names():
            lax.learn(unknown(name), GT)
        return normal.normal(lax, term, {})


def typed(kind, value):
    inner = get_args(kind)
    if get_origin(kind) is tuple:
        return list(map(typed, inner, value))
    if get_origin(kind) is Mapping:
        return {name: poly(text) for name, text in value.items()}
    if inner:
        return [typed(inner[0], item) for item in value]
    return poly(value) if kind is Poly else poly(value).atoms[0] if kind is Atom else value


def script(*steps):
    table = Table()
    rows = [
        [rule, branch, *table.write(list(map(typed, proofs._TYPES[rule], args)))]
        for rule, branch, *args in steps
    ]
    return {"table": list(table), "steps": rows}


def proof(claim, assume, *steps, **options):
    """It takes the assumptions, makes the steps, and denies the goal."""
    (claim,) = read_claims(claim, assume, **options)
    taken = [("assume", 0, index, False) for index in range(len(claim.assume))]
    return claim, {"verdict": "proved", "proof": script(*taken, *steps, DENY)}


def raw(claim, assume, data, **options):
    return read_claims(claim, assume, **options)[0], {"verdict": "proved", "proof": data}


def witness(claim, assume, point, **options):
    return read_claims(claim, assume, **options)[0], {"witness": point}


def interval(branch, low, high, t="t"):
    return "suppose", branch, [(f"{t} - ({low})", GT), (f"{high} - {t}", GT)]


def descent(claim, assume, f, start="0", t="t", ends=None):
    """Suppose f < 0, and let f fall somewhere between the start and x."""
    steps = [("suppose", 0, [(f, LT)]), interval(1, *(ends or (start, "x")), t)]
    return proof(claim, assume, *steps, ("descend", 1, f, "x", start, t, 2), ("close", 1, 3), ("close", 0, 1))


def slope(claim, assume, f, start="0", *more):
    """Let f, which is not positive, stop rising somewhere. For a false claim, that ends the proof."""
    steps = [interval(0, start, "x"), *more, ("descend", 0, f, "x", start, "t", 1)]
    return proof(claim, assume, *steps, *([] if claim == TRUE else [("close", 0, 2)]))


def dip(claim, assume, f, low, high, sign=LT):
    steps = [("suppose", 0, [(f, sign)]), interval(1, low, high), ("minimise", 1, f, "x", low, high, "t", 2)]
    return proof(claim, assume, *steps, ("close", 1, 3), ("close", 0, 1))


SPLIT = ("suppose", 0, [("x", GT)]), ("suppose", 0, [("x", LE)])
HOLLOW = "x/(x + 1) + 1/(x + 1) - 1"
FORGERIES = {
    # Normal forms
    "no proof at all": proof("x <= 0", ()),
    "a denominator that may be 0": proof("x/x == 1", ()),
    "a root of what may be negative": proof("sqrt(x^3) >= 0", ()),
    "a log of what may be negative": proof("exp(log(x)) >= 0", "x != 0"),
    "a root of a hidden zero": proof(f"sqrt({HOLLOW}) > 0", ["x > 0", f"{HOLLOW} >= 0"]),
    "a power of -1 that is not whole": proof("((-1)^x)^2 > 0", ()),
    "a base that may not be 0": proof("x^y == 0", "y > 0"),
    "a factor of what may be 0": proof("x != 0", "x*y >= 0", ("factors", 0, "x*y")),
    "a factor beside one that may be 0": proof("x >= 0", "x*y^2 >= 0", ("factors", 0, "x*y^2")),
    "factors of the undefined": proof(TRUE, (), ("factors", 0, "sqrt(x)")),
    # Polynomials that the proof brings
    "a root": proof("x >= 0", (), ("combine", 0, "x", [["sqrt(x)", "sqrt(x)"]], "1")),
    "a quotient": proof("x != 0", (), ("combine", 0, "x", [["1"]], "1/x")),
    "a log": proof(TRUE, (), ("suppose", 0, [("log(x)", GT)])),
    "a parity": proof(TRUE, (), ("suppose", 0, [("(-1)^x", GT)])),
    "a root inside an exp": proof(TRUE, (), ("suppose", 0, [("exp(sqrt(x))", GT)])),
    # The claim
    "an inequality unfolded": proof("2*x == 2", "x >= 1", ("assume", 0, 0, True)),
    "the domain of the goal": raw("sqrt(x) >= 0", (), script(("domain", 0, -1, 1), DENY)),
    "the domain of a whole power": proof("x >= 0", "x^3 <= 1", ("domain", 0, 0, 2)),
    "the domain of a root": raw("x != 0", "x^0.5 <= 1", script(("domain", 0, 0, 2), DENY)),
    # Branches
    "an open branch closed": proof("x <= 0", (), SPLIT[0], ("close", 0, 1)),
    "a grandchild closed": proof("x > 0", (), SPLIT[0], ("suppose", 1, [("x", LE)]), ("close", 0, 2)),
    "one of two suppositions denied": proof(
        "x <= 0", (), ("suppose", 0, [("x", GT), ("x", LT)]), ("close", 0, 1)
    ),
    "a missing case": proof("x != 0", (), SPLIT[0], ("suppose", 0, [("x", LT)]), ("cases", 0, "x", 1, 2)),
    "cases of two things": proof(
        "x > 0",
        (),
        SPLIT[0],
        ("suppose", 0, [("-x", LT | EQ)]),
        ("suppose", 0, [("1", LE)]),
        ("cases", 0, "x", 1, 3),
    ),
    "a case of a case": proof("x > 0", (), SPLIT[0], ("suppose", 1, [("x", LE)]), ("cases", 0, "x", 1, 2)),
    "cases of another branch": proof(
        "x > 0",
        (),
        SPLIT[0],
        ("suppose", 1, [("y", GT)]),
        ("suppose", 1, [("y", LE)]),
        ("cases", 0, "x", 2, 3),
    ),
    "cases for the undefined": proof(TRUE, (), *SPLIT, ("cases", 0, "sqrt(y)", 1, 2)),
    # Algebra
    "no identity": proof("x >= 0", (), ("combine", 0, "x", [["x", "x"]], "1")),
    "a scale that may be 0": proof("x >= 0", "x*y^2 >= 0", ("combine", 0, "x", [["x*y^2"]], "y^2")),
    "a real rounded": proof("x >= 1", "x > 0", ("integer", 0, "x")),
    "a root of an integer rounded": proof(
        "sqrt(n) >= 2", "n > 0, sqrt(n) > 1", ("integer", 0, "sqrt(n) - 1"), integer="n"
    ),
    "a reciprocal rounded": proof("1/n >= 1", "n > 0", ("integer", 0, "1/n"), integer="n"),
    "half an integer as an exponent": proof("(-1)^(n/2) != 0", (), integer="n"),
    "no bound rounded": proof("n >= 0", (), ("integer", 0, "n"), integer="n"),
    "a weak bound made strict": proof("n >= 1", "n >= 0", ("integer", 0, "n"), integer="n"),
    "unequals rewritten": proof("x > 0", (), ("rewrite", 0, "x", [("x", "1")])),
    "the undefined rewritten": proof(TRUE, "x == 0", ("rewrite", 0, "x", [("log(y)", "log(y)")])),
    "an undefined maximum": proof(TRUE, (), ("extreme", 0, "max(sqrt(x), y)")),
    "a lemma at the undefined": proof(TRUE, (), ("lemma", 0, "tangent", {"x": "sqrt(x)"})),
    "a lemma without its guard": proof(
        "x^2 >= 4", "x <= 2", ("lemma", 0, "line", {"x": "0", "a": "0", "c": "2"})
    ),
    "a query that can be met": proof("x > 1", "x > 0", ("solver", 0, ["x"], [], "nlsat")),
    "a query on the undefined": proof(
        TRUE, "x > 1, x < 0", ("solver", 0, ["x", "x - 1", "log(y)"], [], "nlsat")
    ),
    # The mean value theorem
    "a descent from below": descent("x >= 1", "x > 0", "x - 1"),
    "a descent to above": slope("x <= 0", "x > 0", "x"),
    "a descent of no length": slope("x <= 0", (), "0", "x"),
    "a descent that only reaches 0": slope("x <= 0", "x > 0", "0"),
    "a descent over a pole": descent("-1/x >= 0", "x > 0", "-1/x", "-1"),
    "a descent to a pole": slope(
        TRUE, "-1 < x <= 0, y == 0", "-y/x^2", "-1", ("combine", 1, "t", [["x"], ["t - x"]], "1")
    ),
    "a descent with a corner": slope(TRUE, "x > 0", "-max(x*y, 0)"),
    "a descent with a cusp": slope(TRUE, "z == 0, x > w", "-z*sqrt(x^2 + y^2)", "w"),
    "a descent by a variable in use": descent("x <= 0", "x > 0, t < 0", "-x"),
    "a descent by a constant": descent("x <= 0", "x > 0, x < 1", "-x", t="pi"),
    "a descent over another interval": descent("x <= 0", "x > 0", "-x", ends=("1", "0")),
    "a descent over another branch's interval": proof(
        "x <= 0",
        "x > 0",
        ("suppose", 0, [("x", LT)]),
        interval(1, "0", "x"),
        ("descend", 0, "-x", "x", "0", "t", 2),
        ("close", 0, 3),
    ),
    "a dip that is not negative": dip("x <= 0", "0 < x < 1", "x", "0", "1", GT),
    "a dip outside the interval": dip("x >= 0", "x < 2", "x", "1", "2"),
    "a dip with a low end": dip("x >= 0", "-1 < x < 1", "x", "-1", "1"),
    # Parts
    "a part without its sign": raw(
        "x + 1 > 0", (), {"parts": [[2, ">", script(DENY)]], **script(("assume", 0, 0, False), DENY)}
    ),
    "a part that is undefined": raw("1/x == 1/x", (), {"parts": [[2, "", script(DENY)]], **script(DENY)}),
    "a name in use for a part": raw("x + 1 == U1", (), {"parts": [[2, "", script(DENY)]], **script(DENY)}),
    # Verdicts
    "a proof called vacuous": (proof(TRUE, ())[0], proof(TRUE, ())[1] | {"verdict": "vacuous"}),
    "a witness called a proof": (read_claims("x <= 0")[0], {"verdict": "proved", "witness": {"x": "1"}}),
    "an atom of the wrong type": raw(TRUE, (), {"table": [["variable", 1]], "steps": [DENY]}),
    # Witnesses. Here the claims are true.
    "a point where the claim holds": witness("x^2 >= 0", (), {"x": "2"}),
    "a point outside the assumptions": witness("x^2 >= x", "x > 1", {"x": "1/2"}),
    "a point that is not whole": witness("n^2 >= n", (), {"n": "1/2"}, integer="n"),
    "a formula that is not whole": witness("n^2 >= n", (), {"n": "sqrt(1/2)"}, integer="n"),
    "a point that balls cannot judge": witness("sqrt(x)^2 == x", "x > 0", {"x": "2"}),
    "an undefined point outside the assumptions": witness("1/x > 0", "x > 0", {"x": "0"}),
    "a formula that may have no value": witness(
        "x != 0", "y == 1/(sqrt(2)^2 - 2 + x)", {"x": "0", "y": "1/(sqrt(2)^2 - 2 + x)"}
    ),
    "a definition for an inequality": witness("y != exp(x)", "y > exp(x)", {"x": "1", "y": "exp(x)"}),
    "another definition": witness("y > 0", "y == exp(x)", {"x": "1", "y": "-exp(x)"}),
    "two values for one variable": (
        read_claims("y > x", "y == x + 1")[0],
        points.Witness({"x": Fraction(0)}, {"y": read_term("x + 1"), "x": read_term("5")}),
    ),
    # Orders
    "an order that does not hold": raw("x^2 <= x", "x >= 1", {"lemmas": []}, order_in="x"),
    "an order by a false lemma": raw(
        "x^2 <= x", "x >= 1", {"lemmas": [["x <= 2", script(DENY)]]}, order_in="x"
    ),
    "an order by a tied symbol": raw(
        "eps <= eps^100", "0 < eps < 1, 0 < eta <= eps^4", {"lemmas": []}, order_in="eps"
    ),
    "a point that a factor mends": witness("2*x <= x", "x >= 1", {"x": "1"}, order_in="x"),
    "a curve that moves a constant": witness("c*x <= x", "x >= 1, c > 0", {"x": "1", "c": "t"}, order_in="x"),
    "a curve outside the assumptions": witness("x <= x^2", "x >= 1", {"x": "1/t"}, order_in="x"),
    "a curve with a bounded ratio": witness("2*x <= x", "x >= 1", {"x": "t"}, order_in="x"),
    "a curve with a negative side": witness("-x^2 <= x", "x >= 1", {"x": "t"}, order_in="x"),
    "a curve between the integers": witness("1 <= n", "n > 0", {"n": "1/t"}, order_in="n", integer="n"),
    "a curve of halves": witness("n^2 <= n", "n > 0", {"n": "t/2"}, order_in="n", integer="n"),
    "a curve that is nearly whole": witness(
        "n^2 <= n", "n > 0", {"n": "t^9 + t^8 + t^7 + t^6 + 1/t"}, order_in="n", integer="n"
    ),
    "a curve on which a log is a power": witness(
        "x*log(x) <= x", "x >= 2", {"x": "exp(t)"}, order_in="x", ignore_logs=True
    ),
    "a curve that misses only a log": witness(
        "x*log(x) <= x", "x >= 2", {"x": "t"}, order_in="x", ignore_logs=True
    ),
}


def accepted(claim, evidence):
    if isinstance(evidence, points.Witness):
        return points.refute(claim, evidence) is not None
    try:
        return kernel.check(claim, evidence) is not None
    except Unproved:
        return False


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_refused(name):
    assert not accepted(*FORGERIES[name])


@pytest.mark.parametrize(
    "honest",
    [
        proof("x >= 0", "x*y^2 > 0", ("factors", 0, "x*y^2")),
        proof("n >= 1", "n > 0", ("integer", 0, "n"), integer="n"),
        proof("x^2 >= 0", (), *SPLIT, ("cases", 0, "x^2", 1, 2)),
        descent("exp(x) >= 1", "x > 0", "exp(x) - 1"),
        dip("x - x^2 >= 0", "0 < x < 1", "x - x^2", "0", "1"),
        witness("x^2 >= x", "x > 0", {"x": "1/2"}),
        witness("x^2 <= x", "x >= 1", {"x": "t"}, order_in="x"),
    ],
)
def test_evidence_of_the_same_make_is_accepted_when_it_is_honest(honest):
    assert accepted(*honest)


# Conditions that are parts of formulas, each with what stands for it once it is deleted.
INLINE = [
    (context.Context.factors, "not self.sign(p) & NULL", "True"),
    (context.Context.factors, "others in (POSITIVE, NEGATIVE)", "(others := POSITIVE)"),
    (context.Context.is_integer, "c.q == 1", "True"),
    (context.Context._whole, "atom.name in self.integers", "True"),
    (context.Context._whole, "isinstance(n, int)", "True"),
    (context.Context._whole, "n > 0", "True"),
    (rules.domain, "n < 0", "True"),
    (rules.domain, "n.denominator > 1", "True"),
    (rules.cases, "first.parent is second.parent is context", "first.parent is context"),
    (rules.combine, "context.sign(scale)", "POSITIVE"),
    (rules.integer, "context.sign(p) & NULL", "False"),
    (mean_value.descend, "context.sign(f) == NEGATIVE", "True"),
    (proofs.generalise, "claim.names() | claim.integers", "set()"),
    (proofs.confirm, "[(side(claim, part, op), script) for part, op, script in parts]", "[]"),
    (kernel.check, "claim.absurd()", "claim"),
    (points.Witness.defines, "op == '=='", "True"),
    (points.Witness.defines, "self.defined.get(left.name) == right", "True"),
    (points.satisfies, "name in witness.defined", "False"),
    (points.satisfies, "witness.values.get(name, 0).denominator > 1", "False"),
    (orders.confirm, "proofs.confirm(Claim(lemma, claim.assume, claim.integers), script)", "()"),
    (orders.confirm, "magnitudes.tied(claim)", "frozenset()"),
    (orders._refute_along, "gap[:series.T + 1]", "gap"),
    (orders._whole, "x.error is None", "True"),
    (orders._whole, "c.q == 1", "True"),
    (orders._whole, "scale in powers", "True"),
]
# These only save work: a limit, which test_certificates.py tests, and three short cuts.
SPARED = ("_MAX_SIZE", "query in refuted", "claim.goal.names() <=", "truth(relation.map(witness.close)")
SPARED += ("z3.unknown",)  # no evidence can make z3 give up, so it has a test of its own


def test_z3_giving_up_is_neither_yes_nor_no(monkeypatch):
    query = "(declare-const x Real) (assert (> x 0.0))"
    allows = smt.allowing(query)
    assert [allows([line]) for line in ("(< x 0.0)", "(< x 1.0)")] == [False, True]
    monkeypatch.setattr(smt, "_WORK", 1)
    with pytest.raises(Unproved):
        smt.allowing(query)(["(< x 1.0)"])


@pytest.mark.slow
@each_deletion([context, normal, rules, smt, mean_value, proofs, points, orders], INLINE, SPARED)
def test_without_a_side_condition_some_forgery_is_accepted(function, condition, blank, monkeypatch):
    delete(function, condition, blank, monkeypatch)
    assert any(accepted(*forgery) for forgery in FORGERIES.values())
