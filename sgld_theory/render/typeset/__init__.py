"""Terms and statements laid out in the form in which they were written, for both LaTeX and MathML."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from sgld_theory.expr.signature import COMPARISONS, MEANS, RANGES, Sort
from sgld_theory.expr.statement import Declaration, ForAll, Independent, Statement
from sgld_theory.expr.term import Relation, Term, variable
from sgld_theory.render.numbers import exactly
from sgld_theory.render.typeset import boxes, notation
from sgld_theory.render.typeset.boxes import COMMA, Box, Element, applied, between, fenced, operand, row
from sgld_theory.render.typeset.notation import Rank

if TYPE_CHECKING:
    from sgld_theory.proof.derivation import Derivation
    from sgld_theory.proof.model import Symbol

Written: TypeAlias = Term | Statement | Declaration
_Both: TypeAlias = tuple[Box, Box]  # for a display, and kept low

_SHORT = 6.0  # the widest exponent of e, or argument of ∨ and ∧
_RELATIONS = {
    "<=": (r"\le", "≤"),
    ">=": (r"\ge", "≥"),
    "<": ("<", "<"),
    ">": (">", ">"),
    "==": ("=", "="),
    "!=": (r"\ne", "≠"),
    "≲": (r"\lesssim", "≲"),
    "≳": (r"\gtrsim", "≳"),
}
_ATOMS = {"pi": boxes.letter(r"\pi", "π"), "e": boxes.letter("e", "e"), "origin": boxes.digits("0")}
_FENCED = {"abs": "||", "norm": "‖‖", "inner": "⟨⟩", "floor": "⌊⌋", "ceil": "⌈⌉"}
_MEANS = {
    "mean": (boxes.letter(r"\mathbb{E}", "𝔼"), "[]"),
    "variance": (boxes.function("Var"), "()"),
    "probability": (boxes.letter(r"\mathbb{P}", "ℙ"), "()"),
}
_BIG = {"sum": (r"\sum", "∑"), "prod": (r"\prod", "∏"), "integral": (r"\int", "∫")}
_D = Box(r"\mathrm{d}", Element("mi", "d", 'mathvariant="normal"'), 0.6)


def typeset(written: Written, derivation: Derivation | None = None, inline: bool = False) -> Box:
    """`inline` keeps it low, for running text."""
    return _Setter(derivation, inline).statement(written)


@dataclass(frozen=True)
class _Setter:
    derivation: Derivation | None
    inline: bool

    def statement(self, written: Written) -> Box:
        match written:
            case Term():
                return written.fold(self._both)[0]
            case Relation():
                return _related(self.statement(written.left), written.op, self.statement(written.right))
            case Independent():
                groups = [(between(COMMA, map(self.statement, each)), len(each)) for each in written.groups]
                things = between(COMMA, (fenced(box) if size > 1 else box for box, size in groups))
                return row(Rank.LATTICE, things, boxes.words(" independent"))
            case ForAll():
                parts = [self.statement(written.body)]
                whole = written.variables and len(written.whole) == len(written.variables)
                lead = " for all whole " if whole else " for all "
                mixed = [] if whole else [variable(name) for name in sorted(written.whole)]
                guarded = " with " if written.variables else " if "
                clauses = ((lead, written.variables), (guarded, written.guards), (" and whole ", mixed))
                for words, items in (clause for clause in clauses if clause[1]):
                    parts += [boxes.words(words), between(COMMA, map(self.statement, items))]
                return row(Rank.LATTICE, *parts)
        return self._declaration(written)

    def _declaration(self, declared: Declaration) -> Box:
        name = Term(
            "call" if declared.indices else "sequence", tuple(map(variable, declared.indices)), declared.name
        )
        kinds = []
        for kind, args in declared.classes or [
            (declared.kind, (declared.dimension,) if declared.dimension else ())
        ]:
            named = kind.replace("_", " ").replace("gauss", "Gauss").replace("lips", "Lips")
            said = boxes.words("arbitrary " * declared.arbitrary + named)
            kinds.append(
                applied(said, between(COMMA, map(self.statement, args)), Rank.ATOM) if args else said
            )
        return row(Rank.LATTICE, self.statement(name), boxes.infix(":", ":", ""), between(COMMA, kinds))

    def _both(self, term: Term, args: list[_Both]) -> _Both:
        lows = [arg[1] for arg in args]
        if term.op in ("variable", "call", "grad", "sequence"):
            own = self.derivation.symbol(term.name) if self.derivation else None
            if own and own.formula and not own.latex and _fits(term.args, own.slots):
                return own.formula.substitute(dict(zip(own.slots, term.args, strict=True))).fold(self._both)
            return (box := self._named(term, lows, own)), box
        low = _operation(term, lows, lows, low=True)
        if self.inline:
            return low, low
        if term.op == "div" and args[0][1].signed:  # the sign goes before the fraction
            return boxes.negative(boxes.quotient(args[0][1].signed, args[1][1], low=False)), low
        return _operation(term, [arg[0] for arg in args], lows, low=False), low

    def _named(self, term: Term, args: list[Box], own: Symbol | None) -> Box:
        """Arguments for which its LaTeX has no place follow in brackets, except for a quantity."""
        name = term.name.rstrip("'") or term.name
        chosen = getattr(own or (self.derivation and self.derivation.constants.get(name)), "latex", None)
        latex = (chosen or notation.from_name(name)) + term.name[len(name) :]
        placed = max(map(int, re.findall(r"#([1-9])", latex)), default=0)
        box = _symbol(latex, term.name, *[*args, *[boxes.tight(r"\cdot", "⋅")] * placed][:placed])
        quantity = own is not None and own.declaration is None
        rest = [] if quantity and chosen else args[placed:]
        if len(rest) > 1 and term.args[-1].sort & Sort.VECTOR and not quantity:
            box, rest = applied(box, between(COMMA, rest[:-1]), Rank.ATOM), rest[-1:]
        if rest:
            box = applied(operand(box, Rank.FACTOR), between(COMMA, rest), Rank.ATOM)
        return row(Rank.FACTOR, boxes.tight(r"\nabla ", "∇", 0.8), box) if term.op == "grad" else box


def _fits(args: tuple[Term, ...], slots: tuple[Term, ...]) -> bool:
    return [x.sort & Sort.VECTOR for x in args] == [x.sort & Sort.VECTOR for x in slots]


@lru_cache(maxsize=4096)
def _symbol(latex: str, name: str, *args: Box) -> Box:
    """An argument gets brackets only beside another factor."""
    trees: list[boxes.Tree] = []

    def fill(slot: re.Match[str]) -> str:
        arg, before, after = (
            args[int(slot[1]) - 1],
            latex[: slot.start()].rstrip(),
            latex[slot.end() :].lstrip(),
        )
        script = before.endswith(("_", "^"))
        alone = before.endswith(tuple("{([,;")) and after.startswith(tuple("})],;"))
        arg = arg if script or alone else operand(arg, Rank.ATOM if after[:1] == "^" else Rank.PRODUCT)
        trees.append(arg.tree)
        return f"{{{arg.solid}}}" if script else arg.solid if alone else f" {arg.solid} "

    tex = re.sub(r"#([1-9])", fill, latex).strip()
    height = 2 if re.search(r"\\(i*int|sum|d?frac)(?![a-zA-Z])", tex) else 0
    rank = notation.rank(re.sub(r"#[1-9]", "x", latex))
    return Box(tex, boxes.Symbol(latex, name, tuple(trees)), notation.width(tex), rank, height)


def _related(left: Box, op: str, right: Box) -> Box:
    return row(Rank.LATTICE, left, boxes.infix(*_RELATIONS[op], width=1.4), right)


def _number(term: Term, low: bool) -> Box:
    top, bottom = (boxes.digits(exactly(each)) for each in abs(term.value).as_integer_ratio())
    if term.name:
        size = boxes.digits(term.name.lstrip("-+"))
    else:
        size = top if term.value.denominator == 1 else boxes.quotient(top, bottom, low)
    return boxes.negative(size) if term.value < 0 else size


def _operation(term: Term, args: list[Box], lows: list[Box], low: bool) -> Box:
    """`lows` are the same arguments kept low, for exponents, limits and fractions."""
    op = term.op
    if not args:
        return _number(term, low) if op == "number" else _ATOMS[op]
    first, last = args[0], args[-1]
    if op in ("add", "sub"):
        last = operand(last, Rank.OPEN if op == "sub" or last.tex[0] == "-" else Rank.SUM)
        sign = boxes.infix("+", "+") if op == "add" else boxes.infix("-", "−")
        return row(Rank.SUM, operand(first, Rank.SUM), sign, last)
    if op == "neg":
        return boxes.negative(first)
    if op == "mul":
        return boxes.product(first, last)
    if op == "div":
        return boxes.quotient(lows[0], lows[1], low)
    if op == "pow":
        return boxes.power(first, lows[1])
    if op == "exp" and lows[0].width <= _SHORT:
        return boxes.power(_ATOMS["e"], lows[0])
    if op == "sqrt":
        return boxes.root(first)
    if op in _FENCED:
        return fenced(between(COMMA, args), _FENCED[op])
    if op in ("max", "min"):
        return _extreme(op, args)
    if op == "log" and first.rank == Rank.ATOM and first.width < 2:
        return replace(row(Rank.OPEN, boxes.function(op), boxes.SPACE, first), ends_in_log=True)
    if op in COMPARISONS:
        return _related(first, op, last)
    if op in ("and", "or"):
        mixed = (x.op in ("and", "or") and (x.op != op or i) for i, x in enumerate(term.args))
        return between(
            boxes.words(f" {op} "), (fenced(box) if x else box for box, x in zip(args, mixed, strict=True))
        )
    if op in MEANS:
        given = [boxes.infix(r"\mid", "∣"), between(COMMA, args[1:])] if args[1:] else []
        return applied(_MEANS[op][0], row(Rank.LATTICE, first, *given), Rank.FACTOR, _MEANS[op][1])
    if op == "indicator":
        return applied(Box(r"\mathbf{1}", Element("mn", "𝟏"), 0.6), first, Rank.FACTOR, "{}")
    if op == "coordinate":
        return boxes.scripted(fenced(first, "[]"), lows[1])
    if op in RANGES or op == "integral":
        return _ranging(op, operand(first, Rank.OPEN), *lows[1:])
    if op == "derivative":
        return _derivative(term, first, *lows[1:])
    return applied(boxes.function(op), between(COMMA, args), Rank.FACTOR)


def _extreme(op: str, args: list[Box]) -> Box:
    if all(arg.width <= _SHORT and not re.search(r"\\(int|sum|prod|max_|min_)", arg.tex) for arg in args):
        sign = boxes.infix(*((r"\vee", "∨") if op == "max" else (r"\wedge", "∧")), mark="")
        return between(sign, (operand(arg, Rank.OPEN) for arg in args))
    return applied(boxes.function(op), between(COMMA, args), Rank.PRODUCT, "{}")


def _ranging(op: str, body: Box, x: Box, start: Box, end: Box) -> Box:
    if op not in _BIG:
        name = replace(boxes.function(op[:3]), tree=Element("mo", op[:3], 'lspace="0.1em" rspace="0"'))
        sign = boxes.scripted(name, _related(_related(start, "<=", x), "<=", end), stacked=True)
        return row(Rank.OPEN, sign, boxes.SPACE, body)
    big = Box(_BIG[op][0], Element("mo", _BIG[op][1], 'rspace="0"'), 1.5, height=2)
    if op == "integral":
        return row(Rank.OPEN, boxes.scripted(big, start, end), boxes.SPACE, body, boxes.THIN, _D, x)
    return row(Rank.OPEN, boxes.scripted(big, _related(x, "==", start), end, stacked=True), boxes.SPACE, body)


def _derivative(term: Term, body: Box, x: Box, at: Box) -> Box:
    box = applied(boxes.quotient(_D, row(Rank.PRODUCT, _D, x), low=False), body, Rank.OPEN)
    if term.args[1] == term.args[2]:
        return box
    return replace(
        boxes.scripted(row(Rank.OPEN, box, boxes.tight(r"\Big|", "|")), _related(x, "==", at)), rank=Rank.OPEN
    )
