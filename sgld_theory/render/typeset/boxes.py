"""Pieces of a formula, each held both as LaTeX and as the tree of its MathML, and the ways to join them.

No line is broken here, since the page's width is not known. Instead, whatever is wider than `ROOM` is
written so that it can be: brackets of a fixed size, a power for a root, a slash for a fraction.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

from sgld_theory.render.typeset.escape import escape
from sgld_theory.render.typeset.notation import Rank

ROOM = 17.0  # ems: it fits one column of two, and a telephone

# Where a line may break: before an operator, the same inside brackets, and between factors.
OUTER, INNER, FACTOR = "\x01", "\x02", "\x03"
_UNBROKEN = dict.fromkeys(map(ord, (OUTER, INNER, FACTOR)))
_SIZES = (("", ""), ("big", "1.2em"), ("bigg", "2.4em"), ("Bigg", "3em"))
_DIGITS_IN_A_ROW = 24


@dataclass(frozen=True, eq=False)
class Element:
    """A MathML element, with its text or its children. No line breaks inside one."""

    tag: str
    content: str | tuple[Tree, ...] = ()
    attributes: str = ""


@dataclass(frozen=True, eq=False)
class Symbol:
    """An author's LaTeX for `name`, in which #1, #2, ... stand for `args`."""

    latex: str
    name: str
    args: tuple[Tree, ...] = ()


Tree: TypeAlias = "Element | Symbol | tuple[Tree, ...] | None"  # None is a place to break


@dataclass(frozen=True, eq=False)
class Box:
    tex: str
    tree: Tree
    width: float
    rank: Rank = Rank.ATOM
    height: int = 0  # an index of _SIZES
    signed: Box | None = None  # the product that this negates, if it does: -xy needs no brackets as a factor
    ends_in_log: bool = False  # as in 2 log x, which a dot closes

    @property
    def solid(self) -> str:
        return self.tex.translate(_UNBROKEN)

    @property
    def whole(self) -> Element:
        return Element("mrow", (self.tree,))


def row(rank: Rank, *boxes: Box) -> Box:
    tex, tree = "".join(box.tex for box in boxes), tuple(box.tree for box in boxes)
    return Box(tex, tree, sum(box.width for box in boxes), rank, max(box.height for box in boxes))


def between(separator: Box, boxes: Iterable[Box]) -> Box:
    return row(Rank.LATTICE, *[part for box in boxes for part in (separator, box)][1:])


def letter(tex: str, text: str, width: float = 0.6) -> Box:
    return Box(tex, Element("mi", text), width)


def infix(tex: str, text: str, mark: str = OUTER, width: float = 1.25) -> Box:
    sign = Element("mo", text, 'form="infix" stretchy="false"')
    return Box(f"{mark} {tex} ", (None, sign) if mark else sign, width)


def tight(tex: str, text: str, width: float = 0.5) -> Box:
    return Box(tex, Element("mo", text, 'lspace="0" rspace="0" stretchy="false"'), width)


def function(name: str) -> Box:
    known = name in ("log", "exp", "sin", "cos", "tanh", "max", "min")
    tree = Element("mo", name, 'lspace="0.1em" rspace="0" movablelimits="false"')
    return Box(rf"\{name}" if known else rf"\operatorname{{{name}}}", tree, 0.55 * len(name) + 0.2)


def words(text: str) -> Box:
    tree = (None, Element("mtext", text.replace(" ", "\xa0")))
    return Box(rf"{OUTER} \text{{{escape(text)}}} ", tree, 0.5 * len(text))


THIN = Box(r"\,", Element("mspace", attributes='width="0.17em"'), 0.2)
SPACE = replace(THIN, tex=" ")
COMMA = Box(f",{OUTER} ", (Element("mo", ","), None), 0.6)


@lru_cache(maxsize=1024)
def digits(text: str) -> Box:
    mantissa, _, exponent = text.lower().partition("e")
    if len(text) > _DIGITS_IN_A_ROW and text.isdecimal() and len(text.rstrip("0")) <= _DIGITS_IN_A_ROW:
        mantissa, exponent = text.rstrip("0"), str(len(text) - len(text.rstrip("0")))
    parts = re.findall(f".{{1,{_DIGITS_IN_A_ROW}}}", mantissa)
    tree = tuple(each for part in parts for each in (None, Element("mn", part)))[1:]
    box = Box(INNER.join(parts), tree, 0.5 * len(mantissa))
    if not exponent:
        return box
    return row(Rank.PRODUCT, box, infix(r"\times", "×", ""), power(digits("10"), _whole(int(exponent))))


def _whole(number: int) -> Box:
    return negative(digits(str(-number))) if number < 0 else digits(str(number))


def negative(box: Box) -> Box:
    box = operand(box, Rank.OPEN)
    return replace(row(Rank.SUM, tight("-", "−", 0.8), box), signed=box if box.rank >= Rank.PRODUCT else None)


def product(left: Box, right: Box) -> Box:
    if left.signed:
        return negative(product(left.signed, right))
    left = left if left.ends_in_log else operand(left, Rank.PRODUCT)
    runs_on = re.match(r"\\(log|int|sum|prod|max_|min_)", right.tex)
    right = operand(right, Rank.OPEN if runs_on else Rank.PRODUCT)
    mixed = left.tex[-1].isdigit() and right.tex.startswith(r"\frac")  # 2\frac{1}{2} would read as 2.5
    if right.tex[0].isdigit() or mixed or (left.ends_in_log and not right.tex.startswith(r"\log")):
        joint = infix(r"\cdot", "⋅", INNER, 0.7)
    else:
        wordy = re.match(r"\\(math(it|rm|bf|bb)|text)", right.tex) or re.search(
            r"\\mathit\{[^{}]*\}$", left.tex[-200:]
        )
        joint = THIN if wordy else Box(" ", (), 0.1)
        if left.width + right.width > ROOM:
            joint = replace(joint, tex=FACTOR + joint.tex, tree=(None, joint.tree))
    return replace(row(min(Rank.PRODUCT, right.rank), left, joint, right), ends_in_log=right.ends_in_log)


def quotient(top: Box, bottom: Box, low: bool) -> Box:
    """`low` asks for a slash."""
    widest = max(top.width, bottom.width)
    if not low and widest <= ROOM:
        tex, height = rf"\frac{{{top.solid}}}{{{bottom.solid}}}", 2 + (max(top.height, bottom.height) > 1)
        return Box(tex, Element("mfrac", (top.whole, bottom.whole)), widest + 0.3, Rank.PRODUCT, height)
    if not low and bottom.width <= ROOM:
        return product(quotient(digits("1"), bottom, low), top)
    top, bottom = top if top.signed else operand(top, Rank.PRODUCT), operand(bottom, Rank.FACTOR)
    slash = tight("/", "/")
    if top.width + bottom.width > ROOM:
        slash = replace(slash, tex=f"{INNER}/", tree=(None, slash.tree))
    return row(Rank.SUM if top.signed else Rank.OPEN, top, slash, bottom)


def power(base: Box, exponent: Box) -> Box:
    base = operand(base, Rank.ATOM)
    if 0.75 * exponent.width > ROOM:
        return row(Rank.PRODUCT, base, infix(r"\mathbin{\hat{}}", "^", ""), fenced(exponent))
    # As in TeX, the exponent goes on the last piece, so that the rest can break.
    *before, last = base.tree if isinstance(base.tree, tuple) else (base.tree,)
    tree = (*before, Element("msup", (Element("mrow", (last,)), exponent.whole)))
    tex, width = f"{base.tex}^{{{exponent.solid}}}", base.width + 0.75 * exponent.width
    return Box(tex, tree, width, Rank.FACTOR, max(base.height, 1))


def root(box: Box) -> Box:
    if box.width > ROOM - 1:
        return power(box, quotient(digits("1"), digits("2"), low=True))
    tex = rf"\sqrt{{{box.solid}}}"
    return Box(tex, Element("msqrt", (box.tree,)), box.width + 1, Rank.FACTOR, max(box.height, 1))


def scripted(base: Box, below: Box, above: Box | None = None, stacked: bool = False) -> Box:
    """`stacked` scripts go under and over the base in a display."""
    scripts = [below, *([above] if above else [])]
    tex = base.solid + "".join(f"{sign}{{{box.solid}}}" for sign, box in zip("_^", scripts, strict=False))
    tag = (("msub", "msubsup"), ("munder", "munderover"))[stacked][len(scripts) - 1]
    first = base.tree if isinstance(base.tree, Element) else base.whole
    tree = Element(tag, (first, *(box.whole for box in scripts)))
    return Box(tex, tree, base.width + 0.75 * max(box.width for box in scripts), Rank.FACTOR, base.height)


def operand(box: Box, least: Rank) -> Box:
    return box if box.rank >= least else fenced(box)


def applied(name: Box, argument: Box, rank: Rank, kind: str = "()") -> Box:
    brackets = fenced(argument, kind)
    pieces = brackets.tree if isinstance(brackets.tree, tuple) else (brackets.tree,)
    return replace(row(rank, name, brackets), tree=(name.tree, *pieces))


_FENCES = {
    "()": ("(", ")"),
    "[]": ("[", "]"),
    "{}": (r"\{", r"\}"),
    "||": (r"\lvert ", r"\rvert "),
    "‖‖": (r"\lVert ", r"\rVert "),
    "⟨⟩": (r"\langle ", r"\rangle "),
    "⌊⌋": (r"\lfloor ", r"\rfloor "),
    "⌈⌉": (r"\lceil ", r"\rceil "),
}


def fenced(box: Box, kind: str = "()") -> Box:
    left, right = _FENCES[kind]

    def around(size: str) -> tuple[Tree, ...]:
        opening, closing = (Element("mo", sign, f'lspace="0" rspace="0" {size}') for sign in kind)
        return opening, box.tree, closing

    if box.width <= ROOM - 2 and box.height > 1:
        tex, tree = rf"\left{left}{box.solid}\right{right}", around('stretchy="true" symmetric="true"')
        return Box(tex, Element("mrow", tree), box.width + 1.6, Rank.ATOM, box.height)
    if box.width <= ROOM - 2:
        nested = kind == "()" and "(" in box.tex
        tex = rf"\bigl{left}{box.solid}\bigr{right}" if nested else left + box.solid + right
        return Box(tex, Element("mrow", around('stretchy="false"')), box.width + 0.9, Rank.ATOM, box.height)
    size, ems = _SIZES[height := max(box.height, 1)]
    tex = rf"\{size}l{left}{box.tex.replace(OUTER, INNER)}\{size}r{right}"
    tree = around(f'stretchy="true" symmetric="true" minsize="{ems}" maxsize="{ems}"')
    return Box(tex, tree, box.width + 1.6, Rank.ATOM, height)
