"""The bridge to SymPy. SymPy rewrites, so nothing that comes back says where the original was defined."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from sgld_theory.errors import InputError
from sgld_theory.expr.term import ONE, Term, apply, e, number, pi, variable


class sigmoid(sympy.Function):
    """Kept as a primitive: the derivative of 1/(1 + exp(-x)) overflows in doubles."""

    def fdiff(self, argindex: int = 1) -> Any:
        return self * sigmoid(-self.args[0])


class softplus(sympy.Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return sigmoid(self.args[0])


_FUNCTIONS: dict[str, Any] = {
    "exp": sympy.exp,
    "log": sympy.log,
    "abs": sympy.Abs,
    "max": sympy.Max,
    "min": sympy.Min,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "tanh": sympy.tanh,
    "sigmoid": sigmoid,
    "softplus": softplus,
}
_OPERATIONS: dict[str, Any] = _FUNCTIONS | {
    "pi": lambda: sympy.pi,
    "e": lambda: sympy.E,
    "add": lambda x, y: x + y,
    "sub": lambda x, y: x - y,
    "mul": lambda x, y: x * y,
    "div": lambda x, y: x / y,
    "pow": lambda x, y: x**y,
    "neg": lambda x: -x,
    "sqrt": sympy.sqrt,
    "integral": lambda body, *limits: sympy.Integral(body, limits),
}
_NAMES = {function: name for name, function in _FUNCTIONS.items()}


def to_sympy(term: Term, symbols: Mapping[str, Any] | None = None) -> Any:
    """The term as a SymPy expression, over `symbols` where given and real symbols elsewhere."""
    done: dict[Term, Any] = {}
    for part in term.subterms():
        args = [done[arg] for arg in part.args]
        if part.op == "number":
            done[part] = sympy.Rational(part.value.numerator, part.value.denominator)
        elif part.op == "variable":
            done[part] = (symbols or {}).get(part.name, sympy.Symbol(part.name, real=True))
        elif part.op == "call":
            done[part] = sympy.Function(part.name, real=True)(*args)
        else:
            done[part] = _OPERATIONS[part.op](*args)
    return done[term]


def from_sympy(expression: Any) -> Term:
    if expression.is_Rational:
        return number(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Symbol:
        return variable(expression.name)
    if expression in (sympy.pi, sympy.E):
        return pi if expression == sympy.pi else e
    if expression.is_Float:
        raise InputError(f"{expression} is a float, which is not exact: use sympy.Rational")
    args = [from_sympy(arg) for arg in expression.args]
    if expression.is_Add or expression.is_Mul:
        return reduce(lambda x, y: apply("add" if expression.is_Add else "mul", x, y), args)
    if expression.is_Pow:
        return ONE / args[0] if args[1] == number(-1) else args[0] ** args[1]
    if isinstance(expression, sympy.core.function.AppliedUndef):
        return Term("call", tuple(args), expression.name)
    if expression.func in _NAMES:
        return apply(_NAMES[expression.func], *args)
    raise InputError(f"{expression} is not a real formula that can be checked")
