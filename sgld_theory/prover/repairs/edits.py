"""The small edits of a relation: a sign, a constant, an exponent, an index, a factor, or the direction."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from sgld_theory.expr.signature import BINDERS, COMPARISONS, MEANS, RANGES, Sort
from sgld_theory.expr.term import ONE, Relation, Term, number, sqrt
from sgld_theory.prover import Claim
from sgld_theory.prover.repairs.blanks import blank, times

KINDS = ("direction", "constant", "sign", "exponent", "index", "factor")  # as they are tried
_DIRECTIONS = {"==": ("<=", ">="), "<=": (">=",), ">=": ("<=",), "<": ("<=", ">"), ">": (">=", "<"), "!=": ()}
_SHOWN = 50  # characters of a piece in an edit's description
_MOST_CONFUSED = 6  # variables, of which one may have been written for another


class Edit(NamedTuple):
    kind: str
    text: str
    relation: Relation


class _Change(NamedTuple):
    kind: str
    text: str
    term: Term


def edits(claim: Claim, missing: Sequence[Term] | None = None) -> list[Edit]:
    """With the factors that may be `missing`, there are more edits, and numbers are left blank."""
    goal = claim.goal
    dimensions = [each.dimension for each in claim.let if each.dimension]
    variables = [x for x in goal.subterms() if x.op == "variable" and not x.sort and x.name in goal.names()]
    sequences = {each.name for each in claim.let if each.whole_indices}
    editor = (
        _Editor([*dimensions, *variables][:4], sequences, goal.op == "==")
        if missing is None
        else _Thorough(missing, sequences, goal.op == "==")
    )
    found = [
        *(
            Edit(k, text, Relation(goal.left, goal.op, new))
            for k, text, new in editor.changes(goal.right, None)
        ),
        *(
            Edit(k, text, Relation(new, goal.op, goal.right))
            for k, text, new in editor.changes(goal.left, None)
        ),
    ]
    for op in _DIRECTIONS[goal.op] if not goal.left.sort & Sort.VECTOR else ():
        text = f"write {op} for {goal.op.replace('==', '=')}"
        found.append(Edit("direction", text, Relation(goal.left, op, goal.right)))
    distinct: dict[Relation, Edit] = {}
    cancelling, known = _cancelling(goal), dict[Term, Any]()
    for edit in sorted(found, key=lambda each: KINDS.index(each.kind)):
        if not says_nothing(edit.relation, known) and _cancelling(edit.relation) <= cancelling:
            distinct.setdefault(edit.relation, edit)
    return list(distinct.values())


def says_nothing(relation: Relation, known: dict[Term, Any] | None = None) -> bool:
    """Its sides are the same, but for the order of their summands and factors."""

    def unordered(term: Term, parts: list[Any]) -> Any:
        if term.op not in ("add", "mul"):
            return (term.op, term.name, *parts) if parts else term
        flat = Counter[Any]()
        for arg, part in zip(term.args, parts, strict=True):
            flat.update(dict(part[1]) if arg.op == term.op else [part])
        return term.op, frozenset(flat.items())

    return bool(relation.left.fold(unordered, known) == relation.right.fold(unordered, known))


def _cancelling(relation: Relation) -> set[Term]:
    """Its parts such as x - x and sqrt(x^2)."""
    return {
        x
        for x in relation.subterms()
        if (x.op in ("sub", "div") and x.args[0] == x.args[1])
        or (x.op == "sqrt" and x.args[0].op == "pow" and x.args[0].args[1] == number(2))
    }


def described(old: Relation, new: Relation) -> str:
    differing = [pair for pair in zip(old.terms(), new.terms(), strict=True) if pair[0] != pair[1]]
    if not differing:
        return f"write {new.op} for {old.op.replace('==', '=')}"
    before, after = narrowed(*differing[0]) if len(differing) == 1 else (old, new)
    if isinstance(before, Term) and isinstance(after, Term) and (factor := multiple(before, after)):
        return f"multiply {_short(before)} by {factor[0]}"
    return f"write {after} for {before}"


def multiple(old: Term, new: Term) -> tuple[Term, ...]:
    """The factor, if `new` is a multiple of `old`, and that is too long to be written twice."""
    return new.args[:1] if new.op == "mul" and new.args[1] == old and len(str(old)) > _SHOWN else ()


def narrowed(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts that hold the whole difference, and are more than a number or a letter."""
    while (old.op, old.name, len(old.args)) == (new.op, new.name, len(new.args)):
        differing = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] != pair[1]]
        if len(differing) != 1 or not differing[0][0].args:
            break
        old, new = differing[0]
    return old, new


def _short(term: Term) -> str:
    text = str(term)
    return text if len(text) <= _SHOWN else text[:_SHOWN] + "…"


def _shifted(index: Term, step: int) -> Term:
    if index.op == "number":
        return number(index.value + step) if index.value + step >= 0 else -ONE
    if index.op in ("add", "sub") and index.args[1].op == "number":
        offset = index.args[1].value * (1 if index.op == "add" else -1) + step
        return index.args[0] + offset if offset > 0 else index.args[0] - -offset if offset else index.args[0]
    return index + 1 if step > 0 else index - 1


class _Editor:
    def __init__(self, factors: Sequence[Term], sequences: set[str], equation: bool) -> None:
        self.factors, self.sequences, self.equation = factors, sequences, equation

    def changes(self, term: Term, parent: Term | None) -> Iterator[_Change]:
        yield from self.own(term, parent)
        for position, arg in enumerate(term.args):
            counting = term.op in ("call", "grad") and not arg.sort and term.name in self.sequences
            if not (counting or (position and term.op in BINDERS | MEANS)):
                for kind, text, new in self.changes(arg, term):
                    args = (*term.args[:position], new, *term.args[position + 1 :])
                    bare = term.op in ("pow", "div") and args[1] == ONE
                    yield _Change(kind, text, args[0] if bare else term.with_args(*args))

    def own(self, term: Term, parent: Term | None) -> Iterator[_Change]:
        def write(kind: str, new: Term) -> _Change:
            within = f", in {_short(parent)}" if parent and term.op in ("number", "variable") else ""
            return _Change(kind, f"write {_short(new)} for {_short(term)}{within}", new)

        op, args, holder = term.op, term.args, parent.op if parent else "add"
        if op in ("add", "sub"):
            text = f"write {'-' if op == 'add' else '+'} before {_short(args[1])}"
            yield _Change("sign", text, args[0] - args[1] if op == "add" else args[0] + args[1])
        elif op == "neg":
            yield write("sign", args[0])
        elif op == "number" and term.value and not (term == ONE and holder == "div"):
            power = holder == "pow" and parent is not None and parent.args[1] == term
            values = (term.value + 1, term.value - 1) if power else (2 * term.value, term.value / 2)
            if not power:
                values += (4 * term.value, term.value / 4, term.value + 1, term.value - 1)  # type: ignore[assignment]
            whole = [value for value in values if value > 0 and value.denominator == 1]
            yield from (write("exponent" if power else "constant", number(value)) for value in whole)
        elif op == "sqrt":
            yield write("exponent", args[0])
        elif op in RANGES:
            for low, high in (-1, -1), (1, 1), (0, -1), (0, 1), (-1, 0), (1, 0):
                ends = [
                    _shifted(end, step) if step else end
                    for end, step in zip(args[2:], (low, high), strict=True)
                ]
                text = f"let {args[1]} run from {ends[0]} to {ends[1]}, not from {args[2]} to {args[3]}"
                yield _Change("index", text, term.with_args(*args[:2], *ends))
        if op == "call" and term.name in self.sequences:
            yield from (
                write("index", term.with_args(_shifted(args[0], step), *args[1:])) for step in (1, -1)
            )
        if op == "pow" and args[1].names():
            yield from (write("exponent", args[0] ** _shifted(args[1], step)) for step in (1, -1))
        if op in ("variable", "call", "norm") and not term.sort & Sort.VECTOR and holder != "pow":
            yield from (write("exponent", new) for new in (term**2, sqrt(term)))
        if op == "mul" and args[0].op == "variable" and not args[0].sort:
            yield write("factor", args[1])
        summand = holder in ("add", "sub", "exp", "sqrt", *MEANS) and op not in (
            "add",
            "sub",
            "number",
            "origin",
        )
        if summand and op not in (*COMPARISONS, "and", "or"):
            for text, new in ("double", 2 * term), ("halve", term / 2):
                yield _Change("constant", f"{text} {_short(term)}", new)
            if self.equation or holder == "exp":
                yield _Change("sign", f"change the sign of {_short(term)}", -term)
            yield from (_Change("factor", f"multiply {_short(term)} by {x}", x * term) for x in self.factors)


class _Thorough(_Editor):
    """A blank takes the place of each guess at a constant."""

    def own(self, term: Term, parent: Term | None) -> Iterator[_Change]:
        holder = parent.op if parent else "add"
        changes = [(kind, new) for kind, _, new in super().own(term, parent) if kind != "constant"]
        changes = [(kind, new) for kind, new in changes if kind != "factor" or new in term.args]
        if (value := _ratio(term)) > 0 and not (parent is not None and _ratio(parent)):
            power = parent is not None and holder == "pow" and parent.args[1] == term
            changes.append(("exponent" if power else "constant", blank(value)))
        if holder in ("add", "sub", "exp", "sqrt", "log", *MEANS) and not term.sort & Sort.EVENT:
            if term.op not in ("number", "origin") and not _has_coefficient(term):
                changes.append(("constant", blank(1) * term))
            if term.op not in ("add", "sub", "origin") or holder not in ("add", "sub") or not parent:
                lacking = [x for x in self.factors if x not in _factors(term)]
                changes += [("factor", new) for x in lacking for new in (times(x, term), term / x)]
        if holder in ("add", "sub") and term.op in ("mul", "div") and not term.sort:
            changes += [("exponent", sqrt(term)), ("exponent", term**2)]
        if not parent and term.op in ("add", "sub") and not term.sort:
            changes.append(("exponent", sqrt(term)))
        if term.op == "mul" and term.args[1].op == "variable" and not term.args[1].sort:
            changes.append(("factor", term.args[0]))
        if term.op == "variable" and term in self.factors and len(self.factors) <= _MOST_CONFUSED:
            changes += [("factor", x) for x in self.factors if x != term]
        return (_Change(kind, "", new) for kind, new in changes)


def _ratio(term: Term) -> Fraction:
    """Its value if it is written as 3 or 3/4, and otherwise 0."""
    if term.op == "div" and all(x.op == "number" and x.value for x in term.args):
        return term.args[0].value / term.args[1].value
    return term.value if term.op == "number" else Fraction(0)


def _factors(term: Term) -> list[Term]:
    """Above and below the line, without their exponents."""
    parts = term.args if term.op in ("mul", "div", "neg") else term.args[:1] if term.op == "pow" else ()
    return [x for part in parts for x in _factors(part)] or [term]


def _has_coefficient(term: Term) -> bool:
    parts = term.args if term.op in ("mul", "div", "neg") else ()
    return term.op == "number" or any(map(_has_coefficient, parts))
