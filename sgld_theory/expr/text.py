"""Terms as plain text that reads back to the same value."""

from sgld_theory.expr.term import Term

_INFIX = {"add": (" + ", 1), "sub": (" - ", 1), "mul": ("*", 2), "div": ("/", 2), "pow": ("^", 4)}
_SIGNED, _ATOM = 1, 5


def text(term: Term) -> str:
    if term.op in _INFIX:
        sign, level = _INFIX[term.op]
        left, right = term.args
        signed_product = left.op == "neg" and level == 2  # -x*y needs no brackets
        first = _operand(left, _SIGNED if signed_product else level + (term.op == "pow"))
        return first + sign + _operand(right, level + 1)
    if term.op == "neg":
        return "-" + _operand(term.args[0], 2)
    if term.op == "number":
        return term.name or str(term.value)
    name = term.name or term.op
    return f"{name}({', '.join(map(text, term.args))})" if term.args else name


def _operand(term: Term, least: int) -> str:
    return text(term) if _level(term) >= least else f"({text(term)})"


def _level(term: Term) -> int:
    if term.op in _INFIX:
        return _INFIX[term.op][1]
    if term.op == "neg" or term.value < 0:
        return _SIGNED
    return 2 if term.value.denominator > 1 and not term.name else _ATOM
