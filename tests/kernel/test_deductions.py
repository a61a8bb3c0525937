"""Unsound steps about vectors, means, sums and functions go straight to the kernel, which must refuse each.

A case has assumptions and steps, of which only the last is at fault. The assumptions are facts 1, 2, ...,
and each step makes the next fact or frame. A step is (rule, frame, argument, ...).
"""

import json
import random
from functools import cache
from typing import get_args, get_origin

import pytest
from deleting import delete, each_deletion

from sgld_theory import E, prove
from sgld_theory.expr.grammar import Formulas
from sgld_theory.expr.reader import read_declarations, read_statements
from sgld_theory.expr.statement import Declaration, Scope
from sgld_theory.expr.term import Relation, Term, variable
from sgld_theory.kernel import Claim, Unproved, check, deduction
from sgld_theory.kernel.algebra import unknown
from sgld_theory.kernel.deduction import forms, frame, logic, properties
from sgld_theory.kernel.deduction.frame import Fact, Frame
from sgld_theory.kernel.theories import axioms, means, sums

LET = read_declarations([
    "T, N: integer; x, y: vector; X, Y, W: random; Z: gaussian; xi: gaussian vector(d); S(k), R(k): random",
    "a(k), l(k, j): real; V(t): differentiable; q(t): arbitrary; f: function; h: smooth(L); Proj: projection",
    "o(t): arbitrary convex; G(t): arbitrary gaussian",
])  # fmt: skip
SCOPE = Scope(LET)
NAMES = Claim(variable("b") + variable("c") >= 0)
SUM, INTEGRAL = "sum(a(k), k, 1, T)", "integral(V(s), s, 0, b)"
EVERY = "for all 1 <= k <= T"
WHOLE_N = ("suppose", 0, [("n", "integer")], [])


def typed(kind, value, made):
    if get_origin(kind) is list:
        return [typed(get_args(kind)[0], item, made) for item in value]
    if get_origin(kind) is tuple:
        return tuple(typed(*pair, made) for pair in zip(get_args(kind), value, strict=True))
    if kind in (Term, Relation) and isinstance(value, str):
        term = formula(value)
        return term if kind is Term else Relation(term.args[0], term.op, term.args[1])
    return made[value] if kind in (Fact, Frame) else value


@cache
def statements(assume):
    return read_statements(assume, let=SCOPE) if assume else ()


@cache
def formula(text):
    return Formulas(text, SCOPE).event()


def run(assume, *steps):
    given = statements(assume)
    made = [deduction.root(Claim(NAMES.goal, given, let=LET))]
    for rule, place, *args in [*(("given", 0, i) for i in range(len(given))), *steps]:
        values = [typed(*pair, made) for pair in zip(deduction.TYPES[rule], args, strict=True)]
        made.append(deduction.apply(rule, made[place], values))
    return made[-1]


def defined(term, assume=""):
    return assume, ("linear", 0, f"{term} == {term}", [], [])


def rule(name, *args, assume=""):
    return assume, (name, 0, *args)


def instance(general, value):
    return general, ("instance", 0, 1, [value], [])


def induction(base, guards, body, first="0 <= n"):
    """The step is assumed, in the form in which the rule takes it."""
    return f"{base}; {body} for all integer n with {first}, {guards}", ("induction", 0, 1, 2)


FORGERIES = {
    # Frames and names
    "a name in use": rule("suppose", [("b", "real")], []),
    "a reserved name": rule("suppose", [("`k", "real")], []),
    "a random variable fixed": rule("suppose", [("n", "random")], []),
    "a supposition about a name not in use": rule("suppose", [], ["z > 0"]),
    "a name of a closed frame": ("", WHOLE_N, ("linear", 0, "n == n", [], [])),
    "an index that is not whole": rule("linear", "a(b) == a(b)", [], []),
    "a supposition used outside": (
        "",
        ("suppose", 0, [], ["b > 0"]),
        ("given", 1, 0),
        ("linear", 0, "b > 0", [("1", 2)], []),
    ),
    "closed with another's fact": (
        "",
        ("suppose", 0, [], ["b > 0"]),
        ("given", 1, 0),
        WHOLE_N,
        ("close", 0, 3, 2),
    ),
    "an implication as a relation": rule("expect", 1, [], assume="X >= 0 if b > 0"),
    # Instances, cases and induction
    "an undefined value": instance("s == s for all s", "1/b"),
    "a vector for a number": instance("s == s for all s", "x"),
    "a random value under a mean": instance("E(s) == s for all s", "X"),
    "a random value beside a random thing": instance("X != s for all s", "X"),
    "a fraction for a whole number": instance("k^2 >= k for all integer k", "1/2"),
    "a guard left out": instance("s > 0 for all s > 1", "b"),
    "one case twice": rule("cases", 1, 1, assume="c > 0 if b > 0"),
    "cases on a random relation": rule("cases", 1, 2, assume="c > 0 if X > 0; c > 0 if X <= 0"),
    "cases on what is undefined": rule("cases", 1, 2, assume="c > 0 if 1/b > 0; c > 0 if 1/b <= 0"),
    "a step for some n only": induction("a(0) > 0", "n != 3, a(n) > 0", "a(n + 1) > 0"),
    "a start that is not whole": induction("V(1/2) > 0", "V(n) > 0", "V(n + 1) > 0", "1/2 <= n"),
    "an undefined end": induction("a(0) > 0", "n < floor(1/b), a(n) > 0", "a(n + 1) > 0"),
    "another base": induction("a(1) > 0", "a(n) > 0", "a(n + 1) > 0"),
    "a step of two": induction("a(0) > 0", "a(n) > 0", "a(n + 2) > 0"),
    # Adding up and unfolding
    "a remainder": rule("linear", "norm(x + y)^2 >= norm(x)^2", [], []),
    "a fact subtracted": rule("linear", "b <= 0", [("1", 1)], [], assume="b >= 0"),
    "an inequality unfolded": rule("linear", "b == 0", [], [1], assume="b >= 0"),
    "a multiple unfolded": rule("linear", "b == 2", [], [1], assume="2*b == 2"),
    "a quotient cancelled": rule("linear", "b/b == 1", [], []),
    "a root squared beside a norm": rule("real", "(sqrt(b)*norm(x))^2 >= 0", [], [], True, [], []),
    "an undefined argument": rule("real", "V(1/b) == V(1/b)", [], [], False, [], []),
    "a quotient out of an empty sum": rule(
        "linear", "sum(1/T, k, 1, T) == 1", [], [1], assume="max(0, T) == T; sum(1/T, k, 1, T) >= 0"
    ),
    "the same, for arithmetic": rule(
        "real", "b == b", [1], [], True, [], [], assume="sum(1/T, k, 1, T) >= 0"
    ),
    "the formula of an assumed derivative": rule(
        "real", "b == b", [1], [], True, [], [], assume="derivative(sqrt(V(b)^4), b) <= 0"
    ),
    "its definedness": defined("sqrt(V(b)^4)^2/(2*sqrt(V(b)^4))", "derivative(sqrt(V(b)^4), b) <= 0"),
    "a random factor out of a mean": rule("linear", "E(X*Y | W) == X*E(Y | W)", [], []),
    "a sum that varies, out of a mean": rule(
        "linear", "E(sum(S(k), k, 1, T)*X | W) == sum(S(k), k, 1, T)*E(X | W)", [], []
    ),
    "the index of an arbitrary function": rule("linear", "derivative(o(b)(x), b) == 0", [], []),
    # Definedness
    "a mean of an exponential": defined("E(exp(X))"),
    "a mean of a reciprocal": defined("E(1/X)", "1/X > 0"),
    "a mean of a negative power": defined("E(X^(-1))", "X^(-1) > 0"),
    "a mean of a function of any growth": defined("E(f(xi))"),
    "a product of two things with means": defined("E(exp(X)*exp(Y))", "E(exp(X)) > E(exp(Y))"),
    "a sum with an undefined term": defined("sum(1/k, k, 0, T)"),
    "an empty maximum": defined("maximum(a(k), k, 1, T)"),
    "an integral of anything": defined("integral(q(s), s, 0, 1)"),
    "a derivative of anything": defined("derivative(q(b), b)"),
    "a derivative outside the domain": defined("derivative(log(b), b)", "1/b < 0"),
    "a jump under an integral": defined(
        "derivative(integral(floor(s), s, 0, b), b)", "integral(floor(s), s, 0, b) >= 0"
    ),
    # Declared things
    "a class that is not declared": rule("declared", "convex", "h(0)"),
    "a gradient for its function": rule("declared", "descent", "grad(h, 0)"),
    "a random index": rule("declared", "generating function", "G(X)"),
    "an undefined index": rule("declared", "convex", "o(1/b)(0)"),
    "a least value on a part": rule("stationary", 1, assume="f(y) <= f(x) for all x with norm(x) <= 1"),
    "below another function": rule("stationary", 1, assume="f(y) <= h(x) for all x"),
    # Means
    "different things, different means": rule("expect", 1, [], assume="X != Y"),
    "means that may be infinite": rule("expect", 1, [], assume="exp(X) >= 0"),
    "bounded on one side": rule("dominated", 1, assume="-exp(X) <= 0"),
    "bounded by what has no mean": rule("dominated", 1, assume="Abs(exp(X)) <= exp(Y)"),
    "a variance in a tower": rule("tower", "E(Var(X | Y))"),
    "a tower of what has no mean": rule("tower", "E(E(exp(X) | Y))"),
    "conditions that are not nested": rule("tower", "E(E(X | Y) | W)"),
    "a condition that may be undefined": rule(
        "tower", "E(E(X | Y) | sum(Y/T, k, 1, T))", assume="sum(Y/T, k, 1, T) >= 0"
    ),
    "a variance detached": rule("detach", 1, "Var(X | Y)", assume="independent(X, Y)"),
    "detached with no mean": rule("detach", 1, "E(exp(X) | Y)", assume="independent(X, Y)"),
    "detached from a third": rule("detach", 1, "E(X | W)", assume="independent(X, Y)"),
    "a third detached": rule("detach", 1, "E(W | b)", assume="independent(X, Y)"),
    "a maximum factorised": rule("factorise", 1, "max(X, Y)", assume="independent(X, Y)"),
    "factors with no means": rule("factorise", 1, "exp(X)*Y", assume="independent(X, Y)"),
    "factors of one group": rule("factorise", 1, "X*W", assume="independent((X, W), Y)"),
    "a term of another sequence": rule("apart", 1, "R(1)", [], assume="independent(S)"),
    "an undefined term of the sequence": rule("apart", 1, "S(floor(1/b))", [], assume="independent(S)"),
    "apart from another sequence": rule("apart", 1, "S(1)", ["R(2)"], assume="independent(S)"),
    "apart from a shifted sum": rule(
        "apart", 1, "S(T + 1)", ["sum(S(k + 1), k, 1, T)"], assume="independent(S)"
    ),
    "apart from a sum in a sum": rule(
        "apart", 1, "S(T + 1)", ["sum(sum(S(k), k, 1, N), k, 1, T)"], assume="independent(S)"
    ),
    "moments of what is no Gaussian": rule("wick", "X", 1, [], [], []),
    "a negative power of a Gaussian": rule("wick", "Z", -1, [], [], []),
    "an undefined direction": rule("wick", "Z", 0, ["1/b"], [], []),
    "a direction with no moments": rule("wick", "Z", 0, ["exp(X)"], [1], ["X"], assume="independent(Z, X)"),
    "a random direction": rule("wick", "Z", 0, ["Z"], [], []),
    "given what is not independent": rule("wick", "Z", 1, [], [1], ["Y"], assume="independent(Z, X)"),
    "a vector direction for a number": rule("wick", "Z", 0, ["x"], [], []),
    # Sums and integrals
    "a maximum of four as a range": rule("inside", "max(b, c, 0, 1)"),
    "the body of an undefined sum": rule("inside", "sum(1/k, k, 0, T)"),
    "terms on another range": rule("termwise", 1, SUM, assume="a(k) >= 0 for all 2 <= k <= T"),
    "a range that moves": rule(
        "termwise", 1, "sum(0, k, 1, N)", assume="a(N) >= 0 for all N with 1 <= N, N <= N"
    ),
    "undefined limits": rule(
        "termwise", 1, "sum(0, k, 1, floor(1/b))", assume="a(k) >= 0 for all 1 <= k <= floor(1/b)"
    ),
    "whole points for an integral": rule(
        "termwise", 1, INTEGRAL, assume="V(k) >= 0 for all integer k with 0 <= k, k <= b"
    ),
    "terms that differ": rule("termwise", 1, SUM, assume=f"a(k) != 0 {EVERY}"),
    "products in order": rule("termwise", 1, "prod(0, k, 1, T)", assume=f"a(k) <= 1 {EVERY}"),
    "a name captured": rule("termwise", 1, "sum(0, N, 1, T)", assume=f"a(k) <= N {EVERY}"),
    "integrands that may jump": rule("termwise", 1, INTEGRAL, assume="q(s) >= 0 for all 0 <= s <= b"),
    "a pole on each path": rule("termwise", 1, INTEGRAL, assume="1/(s - X)^2 >= 0 for all 0 <= s <= b"),
    "a sum and a product swapped": rule("swap", "sum(prod(l(k, j), j, 1, N), k, 1, T)"),
    "a triangle swapped": rule("swap", "sum(sum(l(N, j), j, 1, N), N, 1, T)"),
    "undefined inner limits": rule(
        "swap", "sum(sum(1, j, 1, floor(1/b)), k, 1, T)", assume="sum(sum(1, j, 1, floor(1/b)), k, 1, T) >= 0"
    ),
    "one term of an integral": rule("single", INTEGRAL),
    "split at a fraction": rule("split", SUM, "1/2"),
    "split at an undefined place": rule("split", INTEGRAL, "1/c"),
    "shifted by a fraction": rule("shift", SUM, "1/2", False),
    "shifted by what is undefined": rule("shift", INTEGRAL, "1/c", False),
    "a sum reversed": rule("reverse", SUM),
    "a slope above a number": rule(
        "monotone", 1, "0", "b", assume="derivative(V(s), s) >= -1 for all 0 <= s <= b"
    ),
    "a function that moves": rule(
        "monotone", 1, "0", "b", assume="derivative(t*q(s), t, s) >= 0 for all 0 <= s <= b"
    ),
    "a strict slope at one point": rule(
        "monotone", 1, "0", "b", assume="derivative(V(s), s) > 0 for all 0 <= s <= b"
    ),
}


def accepted(case):
    try:
        assume, *steps, (rule, place, *args) = case
        if rule == "real":  # it must not even reach the prover of real arithmetic
            top = run(assume, *steps).frame if assume else deduction.root(Claim(NAMES.goal, let=LET))
            made = [top, *(top.conclude(each) for each in top.given)]
            return bool(
                [
                    *logic.lowered(
                        top, *(typed(*p, made) for p in zip(deduction.TYPES[rule][:-1], args, strict=False))
                    )
                ]
            )
        return bool(run(assume, *steps, (rule, place, *args)))
    except Unproved:
        return False


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_refused(name):
    assume, *steps, _ = FORGERIES[name]
    assert run(assume, *steps)
    assert not accepted(FORGERIES[name])


INLINE = [
    (logic.instance, "part.op in MEANS", "False"),
    (logic.instance, "part.sort & Sort.RANDOM or", ""),
    (forms.Forms._moves, "self.moved[term] = None", "return True"),
    (forms.smooth_names, "not each.arbitrary", "True"),
    (properties.measurable, "not is_source(part)", "True"),
    (properties.measurable, "part.op not in BINDERS", "True"),
    (properties.tame, "power if part.op == 'pow'", "True if part.op == 'pow'"),
    (properties.tame, "not last.sort & Sort.RANDOM", "True"),
    (properties.tame, "not _classes(part, scope).isdisjoint(('smooth', 'lipschitz', 'projection'))", "True"),
    (frame._bounded, "not term.sort & Sort.RANDOM", "True"),
    (frame.Frame._plainly_defined, "continuous(term, self.scope)", "True"),
    (frame.Frame._plainly_defined, "self.scope[body.name].kind == 'differentiable'", "True"),
    (frame.needs, "term.at(term.args[2]), explicit", "explicit,"),
]
# A limit; checks without which the next line fails anyway; and those of a whole proof, tested below.
SPARED = (
    "too large",
    "rest.atoms",
    "body.args == (x,)",
    "Sort.EVENT",
    "len(left.atoms)",
    "isinstance(self.statement",
    "name for name in free",
    "the claim does",
    "made[-1]",
    "type(value)",
)


def tolerated(case):
    try:
        return accepted(case)
    except Exception:  # without its check, a rule may trip over another case's arguments
        return False


@pytest.mark.slow
@each_deletion([deduction, logic, forms, frame, axioms, means, sums], INLINE, SPARED)
def test_without_a_side_condition_some_forgery_is_accepted(function, condition, blank, monkeypatch):
    delete(function, condition, blank, monkeypatch)
    assert any(map(tolerated, FORGERIES.values()))


@pytest.fixture(scope="module")
def proved():
    recursion = "E(norm(w(k + 1))^2) <= r*E(norm(w(k))^2) for all k >= 0"
    let = ["T: integer", "w(k): random vector"]
    verdict = prove(
        "E(norm(w(T))^2) <= r^T*E(norm(w(0))^2)", ["T >= 0, r > 0", recursion], let=let, timeout=30
    )
    assert verdict
    return verdict.claim, verdict.evidence


def test_a_proof_is_of_its_own_claim(proved):
    claim, evidence = proved
    goal, (_, *rest) = claim.goal, claim.assume
    others = [
        Claim(Relation(goal.left, "<", goal.right), claim.assume, claim.integers, let=claim.let),
        Claim(goal, (variable("T") >= -1, *rest), claim.integers, let=claim.let),
        Claim(goal, claim.assume, let=claim.let),
        Claim(goal, claim.assume, claim.integers, let=(Declaration("w", "vector", ("k",)),)),
        Claim(goal, (*claim.assume, variable("`k") > 0), claim.integers, let=claim.let),
    ]
    for other in others:
        with pytest.raises(Unproved):
            check(other, evidence)


@pytest.mark.slow
def test_no_damage_to_a_proof_makes_it_prove_a_false_claim(proved):
    claim, evidence = proved
    rng, text = random.Random(0), json.dumps(evidence["proof"])
    false = Claim(
        claim.goal, (claim.assume[0], variable("r") > -1, *claim.assume[2:]), claim.integers, let=claim.let
    )
    for _ in range(300):
        proof = json.loads(text)
        row = rng.choice(proof[rng.choice(["steps", "terms"])])
        row[rng.randrange(len(row))] = rng.choice([0, 1, -1, 7, "sum", "given", [], [1], None, True])
        with pytest.raises(Unproved):
            check(false, {"verdict": "proved", "proof": proof})


def test_a_number_that_is_named_after_a_term_is_never_taken_for_it():
    """Products are remembered, and a certificate may give a variable any name."""
    scope = Scope(read_declarations(["Namesake: random"]))
    term = scope["Namesake"]()
    number = unknown(term.digest.hex())
    assert (number * number).atoms == number.atoms
    assert forms.Forms(scope).canonical(E(term * term)) == E(term**2)
