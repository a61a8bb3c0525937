"""How the paper uses each name: as an index, a sequence, a function or a number."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sgld_theory.tex.formulas import vocabulary as words
from sgld_theory.tex.formulas.heads import Head, is_word, label, read_head
from sgld_theory.tex.formulas.items import Item, Items, letters, outermost, partners, shown, split

INDEX_LETTERS = frozenset("ijknstKNT")
_ARITHMETIC = ("+", "-", "*", "/", "<", "<=", ">", ">=")
_SET_SIGNS = ("\\in", "\\subset", "\\subseteq", "\\cup", "\\cap", "\\setminus")
_OPENERS = ("(", "[", "\\{")


def _everywhere(items: Items) -> Iterator[tuple[Items, str]]:
    """The formula and each part of it, with the kind of item that holds the part."""
    waiting = [(items, "")]
    while waiting:
        yield (entry := waiting.pop())
        waiting += [(part, item.kind) for item in entry[0] for part in item.parts]


class Indexing:
    """The letters that serve as indices in one chapter, and the names that take them."""

    def __init__(self, formulas: Iterable[Items]) -> None:
        self.letters = set(INDEX_LETTERS)
        self.continuous: set[str] = set()
        self.sequences: set[tuple[str, int]] = set()
        self.sets: set[str] = set()
        self.has_T = False  # other than as an exponent, where it may be a transposition
        scripts: set[tuple[str, Items]] = set()
        for items, holder in (each for formula in formulas for each in _everywhere(formula)):
            for position, item in enumerate(items):
                self.has_T |= item.text == "T" and (holder != "^" or len(items) > 1)
                if item.sign in _SET_SIGNS and position + 1 < len(items):
                    self.sets |= {items[position + 1].text, items[position - 1].text * (item.sign != "\\in")}
                if item.kind == "name" and (head := read_head(items, position)).below:
                    scripts.add((head.name, head.below))
                elif item.sign in ("\\sum", "\\prod", "\\int"):
                    self._limits(item.sign, read_head(items, position))
        for _, below in scripts:
            if len(below) == 3 and below[0].kind == "name" and below[1].sign in "+-" and below[2].text == "1":
                self.letters.add(below[0].text)
        self.sequences = {(name, len(found)) for name, below in scripts if (found := self.lettered(below))}

    def _limits(self, sign: str, head: Head) -> None:
        below = head.below or ()
        upper = {name for limit in head.powers if len(limit) == 1 for name in letters(limit)}
        self.has_T |= "T" in upper
        if sign == "\\int":
            self.continuous |= {"s", "t", "u", "tau"} if upper & {"t", "T"} else set()
            self.letters |= self.continuous
        elif len(below) > 2 and below[0].kind == "name" and below[1].sign == "==":
            self.letters |= {below[0].text, *upper}

    def is_index(self, items: Items, more: Iterable[str] = ()) -> bool:
        allowed = {*self.letters, *more, "+", "-", "(", ")"}
        plain = all(item.text in allowed or (item.kind == "number" and item.text.isdigit()) for item in items)
        return plain and bool(items) and items[-1].sign not in ("+", "-")

    def parts(self, below: Items, more: Iterable[str] = ()) -> list[Items]:
        """The indices that a script holds, or none if it is not made of indices."""
        parts = split(below, ",")
        if len(below) > 1 and all(item.kind == "name" or item.text in ("0", "1") for item in below):
            parts = [(item,) for item in below]
        return parts if all(self.is_index(part, more) for part in parts) else []

    def lettered(self, below: Items) -> list[Items]:
        return self.parts(below) if any(letters(below)) else []

    def subscript(self, head: Head) -> tuple[str, list[Items]]:
        """The name, with any subscript that is a part of it, and the indices."""
        if head.below is None:
            return head.name, []
        parts = self.parts(head.below)
        if [item.kind for item in head.below] == ["number", "name"] and (head.name, 2) in self.sequences:
            parts = parts and [(item,) for item in head.below]  # beside a_{1j}, a_{2j} has two indices
        if parts and (any(letters(head.below)) or (head.name, len(parts)) in self.sequences):
            return head.name, parts
        return head.name + label(head.below), []


Use = tuple[str, int]  # a name, and how many indices it has below


@dataclass
class Usage:
    """The names that some formulas call as functions, and those that they compute with as they stand."""

    called: set[Use] = field(default_factory=set)
    bare: set[Use] = field(default_factory=set)
    unraised: set[Use] = field(default_factory=set)  # seen with no letter above
    started: set[Use] = field(default_factory=set)  # seen with 0 above, as a first iterate is
    listed: set[tuple[Use, str]] = field(default_factory=set)  # with the signs between its arguments

    def update(self, other: Usage) -> None:
        self.called |= other.called
        self.bare |= other.bare
        self.unraised |= other.unraised
        self.started |= other.started
        self.listed |= other.listed


def is_argument(inside: Items) -> bool:
    """Whether brackets around this would be idle in a product: it is a list, or one symbol."""
    signs = [item.sign for _, item in outermost(inside)]
    if {",", ";", "\\mid", *_SET_SIGNS} & set(signs) or signs.count("‖") == 1 or signs.count("|") == 1:
        return True
    if inside and inside[0].kind == "name":
        head = read_head(inside, 0)
        return head.end == len(inside) and not any(
            power[0].kind == "number" for power in head.powers if power
        )
    return len(inside) == 1 and (inside[0].kind == "number" or inside[0].sign == "*")


def separators(inside: Items) -> str:
    return "".join(item.sign for _, item in outermost(inside) if item.sign in (",", ";"))


def is_sum(inside: Items) -> bool:
    return any(position and item.sign in ("+", "-") for position, item in outermost(inside))


def usage(formula: Items, indexing: Indexing) -> Usage:
    found = Usage()
    for items, holder in _everywhere(formula):
        pairs = partners(items)
        for position, item in enumerate(items):
            if item.kind != "name" or holder == "_":
                continue
            head = read_head(items, position)
            name, indices = indexing.subscript(head)
            use = name, len(indices)
            if not any(any(letters(power)) for power in head.powers):
                found.unraised.add(use)
            if "0" in map(shown, head.powers):
                found.started.add(use)
            before = items[position - 1] if position else None
            after = items[head.end] if head.end < len(items) else None
            sides = [each for each in (before, after) if each]
            if (before and before.sign in ("\\nabla", "\\partial")) or (after and after.sign == ":"):
                if (before and before.sign != "") or any(each.sign in ("\\to", "\\mapsto") for each in items):
                    found.called.add(use)
            elif name == "Delta" and after and after.kind == "name":
                continue
            elif after and after.sign in _OPENERS:
                inside = items[head.end + 1 : pairs.get(head.end, head.end)]
                if after.sign != "\\{" and not head.powers and is_argument(inside):
                    found.called.add(use)
                found.listed.add((use, separators(inside)))
            elif any(each.sign == "\\circ" for each in sides) or head.primes or (is_word(item) and after):
                continue
            elif (
                (holder in ("frac", "sqrt", "^") and not sides)
                or any(each.sign in _ARITHMETIC or each.kind in ("number", "frac", "sqrt") for each in sides)
                or any(len(power) == 1 and power[0].kind == "number" for power in head.powers)
                or (after and (after.kind == "name" or after.sign in ("‖", "\\lVert", "\\sum", "\\nabla")))
                or (after and after.sign in ("==", ":=") and any(map(_is_numerical, items)))
                or (after and after.sign == "\\in" and _is_range(items[head.end + 1 :]))
            ):
                found.bare.add(use)
    return found


def _is_numerical(item: Item) -> bool:
    return item.kind in ("number", "frac", "sqrt") or item.sign == "/"


def _is_range(items: Items) -> bool:
    return bool(items) and (items[0].sign in words.CLOSERS or items[0].text in ("Rbb", "Nbb", "Zbb"))
