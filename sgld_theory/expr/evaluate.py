"""The value of a term at a point: exact where it is rational, and otherwise in a ball that holds it.

A power x^y is defined when x > 0, when x = 0 and y >= 0 (0^0 is 1), and when x < 0 and y is an integer.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import mpmath
from flint import arb, fmpq

from sgld_theory.errors import InputError
from sgld_theory.expr.precision import precision as working
from sgld_theory.expr.signature import BINDERS, REAL_OPERATIONS
from sgld_theory.expr.term import Relation, Term

Point: TypeAlias = Mapping[str, Any]  # to Fraction, int, mpmath.mpf (taken exactly) or arb
_Value: TypeAlias = Any  # fmpq, or arb; a ball that is not finite says nothing, not even "defined"

PRECISIONS = (64, 256, 2048, 16384)
_EXACT_BITS = 40_000  # larger rationals become balls
_NOTHING = arb("nan")
_EXPLICIT = REAL_OPERATIONS | {"floor", "ceil", "erfc", "sin", "cos", "tanh", "sigmoid", "softplus"}
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}


class Undefined(Exception):
    """`term` is confirmed to have no real value at the point."""

    def __init__(self, term: Term) -> None:
        super().__init__(term)
        self.term = term

    def __str__(self) -> str:
        return f"{self.term} is undefined"


def exact(term: Term, point: Point) -> Fraction | None:
    """The value, if rational arithmetic reaches it."""
    with working(PRECISIONS[0]):
        value = _value(term, point)
    return Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else None


def ball(term: Term, point: Point, precision: int = 128) -> arb:
    """A ball that holds the value. If it is finite, the term is defined."""
    with working(precision):
        return arb(_value(term, point))


def truth(relation: Relation, point: Point, precisions: tuple[int, ...] = PRECISIONS) -> bool | None:
    """Whether the relation holds, or None if no precision settles it. Either answer shows it defined."""
    for precision in precisions:
        with working(precision):
            gap = _value(relation.left - relation.right, point)
        # A comparison of balls is true only if it is true of all their members.
        if _finite(gap) and COMPARE[relation.op](gap, 0):
            return True
        if _finite(gap) and COMPARE[relation.negated().op](gap, 0):
            return False
    return None


def approximate(term: Term, point: Point) -> mpmath.mpf:
    """The value to 30 digits. It is 0 or infinite beyond exp(±2^16000), and 0 if 4,900 digits cancel."""
    for precision in (192, *PRECISIONS[2:]):
        value = ball(term, point, precision)
        if value.is_finite() and value.rel_accuracy_bits() >= 110:
            mantissa, exponent = value.mid().man_exp()
            with working(128, mpmath):
                return mpmath.mpf((int(mantissa), int(exponent)))
    return mpmath.mpf(0) if value.is_finite() and value.contains(0) else _saturated(term, point)


def _saturated(term: Term, point: Point) -> mpmath.mpf:
    """The outermost operation in mpmath, for what balls cannot hold."""
    if term.op == "variable":
        return mpmath.mpf(point[term.name])
    args = [approximate(arg, point) for arg in term.args]
    with working(128, mpmath):
        if term.op == "pow" and args[0] > 0:
            term, args = Term("exp"), [args[1] * mpmath.log(args[0])]
        if term.op == "exp" and abs(args[0]) > 2**64:
            return mpmath.inf if args[0] > 0 else mpmath.mpf(0)
        operations: dict[str, Any] = _ARITHMETIC | {"max": max, "min": min, "pow": operator.pow}
        operations["div"] = lambda x, y: x / y if y else x * mpmath.inf
        value = (operations.get(term.op) or getattr(mpmath, term.op, lambda _: mpmath.nan))(*args)
        return value if isinstance(value, mpmath.mpf) else mpmath.nan


def _value(term: Term, point: Point) -> _Value:
    def algebra(part: Term, args: list[_Value]) -> _Value:
        if part.op not in _EXPLICIT or part.sort:
            raise InputError(f"{part} is not an explicit formula, so it has no value here")
        value = (
            _leaf(part, point) if not args else _apply(part, *args) if all(map(_finite, args)) else _NOTHING
        )
        return arb(value) if isinstance(value, fmpq) and value.height_bits() > _EXACT_BITS else value

    return term.fold(algebra, closed=BINDERS)


def _finite(value: _Value) -> bool:
    return isinstance(value, fmpq) or value.is_finite()


def _zero(value: _Value) -> bool:
    return bool(value == 0)


def _leaf(term: Term, point: Point) -> _Value:
    if term.op in ("pi", "e"):
        return arb.pi() if term.op == "pi" else arb.const_e()
    if term.op == "variable" and term.name not in point:
        raise InputError(f"{term.name} has no value")
    value = term.value if term.op == "number" else point[term.name]
    if isinstance(value, Fraction | int):
        return fmpq(value.numerator, value.denominator)
    if isinstance(value, arb):
        return value
    if not mpmath.isfinite(value):
        return _NOTHING
    sign, mantissa, exponent, _ = mpmath.mpmathify(value)._mpf_
    mantissa, exponent = -int(mantissa) if sign else int(mantissa), int(exponent)
    return mantissa * fmpq(2) ** exponent if abs(exponent) < _EXACT_BITS else arb((mantissa, exponent))


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
}
_AT_ZERO: dict[str, Any] = {"exp": 1, "erfc": 1, "sin": 0, "cos": 1, "tanh": 0, "sigmoid": fmpq(1, 2)}


def _apply(term: Term, *args: _Value) -> _Value:
    op, x, y = term.op, args[0], args[-1]
    if (op == "div" and _zero(y)) or (op == "log" and x <= 0) or (op == "sqrt" and x < 0):
        raise Undefined(term)
    if (
        (op == "mul" and (_zero(x) or _zero(y)))
        or (op == "div" and _zero(x) and y != 0)
        or (op == "sub" and term.args[0] == term.args[1])
        or (op == "log" and x == 1)
    ):
        return fmpq(0)
    if op in _ARITHMETIC:
        return _ARITHMETIC[op](*args)
    if op in ("max", "min"):
        return reduce(lambda u, v: _extreme(op, u, v), args)
    if op in ("floor", "ceil"):
        rounded = getattr(x, op)()
        whole = rounded.unique_fmpz() if isinstance(rounded, arb) else rounded
        return rounded if whole is None else fmpq(whole)
    if op in ("pow", "sqrt"):
        return _power(term, x, y if op == "pow" else fmpq(1, 2))
    if op in _AT_ZERO and _zero(x):
        return fmpq(_AT_ZERO[op])
    if op == "log" and term.args[0].op == "e":
        return fmpq(1)
    if op == "sigmoid":
        return 1 / (1 + arb(-x).exp())
    if op == "softplus":
        return x + arb(-x).exp().log1p() if x > 0 else arb(x).exp().log1p()
    return getattr(arb(x), op)()


def _extreme(op: str, x: _Value, y: _Value) -> _Value:
    if x <= y or y <= x:
        return y if (x <= y) == (op == "max") else x
    return getattr(arb(x), op)(arb(y))


def _power(term: Term, x: _Value, y: _Value) -> _Value:
    whole = y.q == 1 if isinstance(y, fmpq) else y.is_integer()
    fractional = not whole if isinstance(y, fmpq) else not y.contains_integer()
    if (_zero(x) and y < 0) or (x < 0 and fractional):
        raise Undefined(term)
    if _zero(y) or x == 1:
        return fmpq(1)
    if _zero(x):
        return fmpq(0) if y > 0 else _NOTHING
    if isinstance(x, fmpq) and isinstance(y, fmpq) and y.height_bits() < 16:
        root = x if whole else fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))
        if root.height_bits() * abs(y.p) <= _EXACT_BITS and root**y.q == x:
            return root**y.p
    if y == fmpq(1, 2):
        return arb(x).sqrt()
    if whole and y > 0 and arb(x).contains(0):  # Arb's power gives up on a ball around 0
        reach = arb(x).abs_upper() ** arb(y)
        return reach.union(0 if arb(y / 2).is_integer() else -reach)
    return arb(x) ** arb(y) if whole or x > 0 else _NOTHING
