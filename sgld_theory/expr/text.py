"""Terms, statements and declarations as plain text."""

from __future__ import annotations

from decimal import Decimal
from functools import partial
from itertools import pairwise

from sgld_theory.expr.signature import COMPARISONS, MEANS, Sort
from sgld_theory.expr.statement import Declaration, ForAll, Independent, Statement
from sgld_theory.expr.term import Relation, Term, number
from sgld_theory.expr.tokens import quoted

_INFIX = {"add": (" + ", 1), "sub": (" - ", 1), "mul": ("*", 2), "div": ("/", 2), "pow": ("^", 4)}
_INFIX |= {op: (f" {op} ", 0) for op in COMPARISONS} | {"and": (" and ", -1), "or": (" or ", -2)}
_WORDS = {"mean": "E", "variance": "Var", "probability": "P", "origin": "0"}
_SIGNED, _ATOM = 1, 5


def text(thing: Term | Statement | Declaration) -> str:
    """For people to read."""
    return _written(thing, exact=False)


def source(thing: Term | Statement | Declaration) -> str:
    """Text that the reader turns back into exactly the `spelled` form."""
    return _written(thing, exact=True)


def spelled(term: Term) -> Term:
    """The term with its numbers as the reader builds them: -2 is a negation, and 1/3 a quotient."""

    def rule(part: Term) -> Term:
        if part.op != "number" or (
            not part.name and part.value.denominator == 1 and part.value.numerator >= 0
        ):
            return part
        size = abs(part.value)
        if part.name or size.denominator == 1:
            written = Term("number", name=part.name.lstrip("-+"), value=size)
        else:
            written = number(size.numerator) / size.denominator
        return -written if part.value < 0 else written

    return term.rewrite(rule)


def _written(thing: Term | Statement | Declaration, exact: bool) -> str:
    write = partial(_written, exact=exact)
    match thing:
        case Term():
            return (spelled(thing) if exact else thing).fold(partial(_term, exact=exact))
        case Relation():
            return f"{write(thing.left)} {thing.op} {write(thing.right)}"
        case Independent():
            groups = [(", ".join(map(write, group)), len(group)) for group in thing.groups]
            return f"independent({', '.join(f'({group})' if n > 1 else group for group, n in groups)})"
        case ForAll():
            names = ", ".join("integer " * (x.name in thing.whole) + write(x) for x in thing.variables)
            guards = ", ".join(map(write, thing.guards))
            if not names:
                return write(thing.body) + f" if {guards}" * bool(guards)
            chain = "" if exact else _range(thing)
            return f"{write(thing.body)} for all {chain or names + f' with {guards}' * bool(guards)}"
    name = quoted if exact else str
    indices = f"({', '.join(map(name, thing.indices))})" if thing.indices else ""
    kinds = [(thing.kind, (thing.dimension,) if thing.dimension else ())]
    words = (kind + f"({', '.join(map(write, args))})" * bool(args) for kind, args in thing.classes or kinds)
    return f"{name(thing.name)}{indices}: {'arbitrary ' * thing.arbitrary}{', '.join(words)}"


def _range(statement: ForAll) -> str:
    """The guards as one chain, if that shows which names are bound."""
    guards = statement.guards
    if not guards or any(a.right != b.left for a, b in pairwise(guards)):
        return ""
    shown = tuple(guard.left for guard in guards[len(guards) > 1 :]) == statement.variables
    chain = text(guards[0].left) + "".join(f" {g.op} {g.right}" for g in guards)
    alike = len(statement.whole) in (0, len(statement.variables))
    return "integer " * bool(statement.whole) + chain if shown and alike else ""


def _term(term: Term, args: list[str], exact: bool) -> str:
    def operand(position: int, least: int) -> str:
        return args[position] if _level(term.args[position]) >= least else f"({args[position]})"

    if term.op in _INFIX:
        sign, level = _INFIX[term.op]
        signed_product = term.args[0].op == "neg" and level == 2  # -x*y needs no brackets
        return (
            operand(0, _SIGNED if signed_product else level + (term.op == "pow"))
            + sign
            + operand(1, level + 1)
        )
    if term.op == "neg":
        return "-" + operand(0, 3 if exact else 2)
    if term.op == "coordinate":
        return f"{operand(0, _ATOM)}[{args[1]}]"
    if term.op == "number":
        return term.name or "/".join(f"{Decimal(n):f}" for n in term.value.as_integer_ratio()).removesuffix(
            "/1"
        )
    name = (quoted(term.name) if exact else term.name) if term.name else _WORDS.get(term.op, term.op)
    if term.op in MEANS and len(args) > 1:
        return f"{name}({args[0]} | {', '.join(args[1:])})"
    if term.op in ("call", "grad") and args and term.args[-1].sort & Sort.VECTOR:
        name += f"({', '.join(args[:-1])})" * (len(args) > 1)
        return f"grad({name}, {args[-1]})" if term.op == "grad" else f"{name}({args[-1]})"
    if term.op == "derivative" and term.args[1] == term.args[2]:
        args = args[:2]
    return f"{name}({', '.join(args)})" if args else name


def _level(term: Term) -> int:
    if term.op in _INFIX:
        return _INFIX[term.op][1]
    if term.op == "neg" or term.value < 0:
        return _SIGNED
    return 2 if term.value.denominator > 1 and not term.name else _ATOM
