"""Derivatives of terms."""

from sgld_theory.errors import InputError
from sgld_theory.expr.term import ONE, ZERO, Term, apply, log, number


def derivative(term: Term, x: Term) -> Term:
    """d(term)/dx, wherever it and the term are defined. Max, Min and Abs that vary with x are refused."""
    slopes: dict[Term, Term] = {}
    for part in term.subterms():
        inner = [slopes[arg] for arg in part.args]
        if part == x:
            slopes[part] = ONE
        elif all(slope == ZERO for slope in inner):
            slopes[part] = ZERO
        else:
            pieces = [_times(_partial(part, i), slope) for i, slope in enumerate(inner) if slope != ZERO]
            slopes[part] = sum(pieces[1:], pieces[0])
    return slopes[term]


def _times(x: Term, y: Term) -> Term:
    return y if x == ONE else x if y == ONE else x * y


def _partial(term: Term, position: int) -> Term:
    """The derivative of the outermost operation in one of its arguments."""
    u, v = term.args[0], term.args[-1]
    match term.op, position:
        case ("add", _) | ("sub", 0):
            return ONE
        case ("neg", _) | ("sub", 1):
            return number(-1)
        case "mul", _:
            return term.args[1 - position]
        case "div", 0:
            return 1 / v
        case "div", 1:
            return -u / v**2
        case "pow", 0 if v.op == "number":
            lower = v.value - 1
            return v if v.value in (0, 1) else v * (u if lower == 1 else u**lower)
        case "pow", 0:
            return v * term / u
        case "pow", 1:
            return term * log(u)
        case "sqrt", _:
            return 1 / (2 * term)
        case "exp", _:
            return term
        case "log", _:
            return 1 / u
        case "sin", _:
            return apply("cos", u)
        case "cos", _:
            return -apply("sin", u)
        case "tanh", _:
            return 1 - term**2
        case "sigmoid", _:
            return term * apply("sigmoid", -u)
        case "softplus", _:
            return apply("sigmoid", u)
    raise InputError(f"{term} has no derivative that is a formula")
