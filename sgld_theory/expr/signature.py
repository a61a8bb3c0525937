"""The sorts of terms, and the one table of operations that says how they combine."""

import re
from enum import IntFlag
from functools import cache, lru_cache

from sgld_theory.errors import InputError


class Sort(IntFlag):
    """A number, a vector or an event, each of which may also be random."""

    REAL = 0
    VECTOR = 1
    EVENT = 2
    RANDOM = 4

    __and__ = cache(IntFlag.__and__)  # asked of nearly every term, and slow


COMPARISONS = ("<=", "<", ">=", ">", "==", "!=")
RANGES = frozenset({"sum", "prod", "maximum", "minimum"})  # (body, whole variable, first, last)
BINDERS = RANGES | {"integral", "derivative"}  # (body, variable, low, high), and (body, variable, at)
MEANS = frozenset({"mean", "variance", "probability"})  # (body, what is given...)
REAL_OPERATIONS = frozenset(
    "number variable pi e add sub mul div pow neg sqrt exp log abs max min".split()  # noqa: SIM905
)

# Each operation's arguments, as patterns over r(eal), v(ector) and e(vent), with the sort that results.
_SIGNATURE = {
    op: forms
    for ops, forms in {
        "number pi e": {"": "r"},
        "origin": {"": "v"},
        "variable sequence": {"": "declared"},
        "call": {"[rv]*": "declared"},
        "grad": {"r*v": "v"},
        "add sub": {"rr": "r", "vv": "v"},
        "neg": {"r": "r", "v": "v"},
        "mul": {"rr": "r", "rv|vr": "v"},
        "div": {"rr": "r", "vr": "v"},
        "pow": {"rr": "r"},
        "sqrt exp log abs floor ceil erfc sin cos tanh sigmoid softplus": {"r": "r"},
        "max min": {"rr+": "r"},
        "select": {"rrr": "r"},
        "norm": {"v": "r"},
        "coordinate": {"vr": "r"},
        "inner": {"vv": "r"},
        "mean": {"r[rv]*": "r", "v[rv]*": "v"},
        "variance": {"[rv]+": "r"},
        "probability": {"e[rv]*": "r"},
        "indicator": {"e": "r"},
        "<= < >= >": {"rr": "e"},
        "== !=": {"rr|vv": "e"},
        "and or": {"ee": "e"},
        "sum": {"rrrr": "r", "vrrr": "v"},
        "prod maximum minimum integral": {"rrrr": "r"},
        "derivative": {"rrr": "r"},
    }.items()
    for op in ops.split()
}
_NOUNS = {"r": "a number", "v": "a vector", "e": "an event"}
_SIGNS = {"add": "+", "sub": "-", "neg": "-", "mul": "*", "div": "/", "pow": "^", "probability": "P"}
_ADVICE = {
    **dict.fromkeys(("mul", "pow"), "write inner(x, y) or norm(x)^2"),
    **dict.fromkeys(("<=", "<", ">=", ">"), "vectors compare only by =="),
    **dict.fromkeys(("norm", "inner"), 'declare each vector, as in "x, y: vector"'),
    **dict.fromkeys(("probability", "indicator"), "write an event, such as X >= t"),
    "abs": "write norm(x)",
}


@lru_cache(maxsize=4096)
def sort_of(op: str, args: tuple[Sort, ...], declared: Sort = Sort.REAL) -> Sort:
    """The sort of an operation on arguments of these sorts. Raises `InputError` if they do not fit it."""
    given = "".join("rve"[sort & ~Sort.RANDOM] for sort in args)
    result = next((r for form, r in _SIGNATURE.get(op, {}).items() if re.fullmatch(form, given)), None)
    if result is None:
        nouns = " and ".join(_NOUNS[each] for each in given[:4]) or "nothing"
        advice = f": {_ADVICE[op]}" if op in _ADVICE else ""
        raise InputError(f"{_SIGNS.get(op, op)} cannot take {nouns}{advice}")
    if op in BINDERS and any(args[1:]):
        raise InputError(f"the variable and the limits of {op} cannot be random")
    sort = declared if result == "declared" else Sort("rve".index(result))
    return sort | Sort.RANDOM if any(each & Sort.RANDOM for each in args[op in MEANS :]) else sort
