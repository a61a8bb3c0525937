"""Names as they are printed: a letter with its marks and scripts, or a word typed letter by letter."""

import re
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from sgld_theory.tex.formulas import vocabulary as words
from sgld_theory.tex.formulas.items import Item, Items, partners, shown

_MARKS = {
    "*": "star",
    "\\star": "star",
    "+": "plus",
    "-": "minus",
    "\\dagger": "dagger",
    "\\circ": "circ",
    "\\sharp": "sharp",
    "\\natural": "natural",
    "\\perp": "perp",
}
_ACCENTS = "|".join([*words.ACCENTS.values(), *filter(None, words.FONTS.values())])
_DECORATIONS = re.compile(rf"(?<=.)({_ACCENTS}|{'|'.join(_MARKS.values())}|prime)*(\d*|_.*)(prime)*$")
TRANSPOSES = ("top", "Trm", "Tsf")


class Head(NamedTuple):
    """`above` is an index in brackets, `powers` holds other superscripts, and `end` is the next position."""

    name: str
    below: Items | None
    above: Items | None
    primes: int
    powers: tuple[Items, ...]
    end: int


def read_head(items: Items, start: int) -> Head:
    name, below, above, primes, powers, end = items[start].text, None, None, 0, list[Items](), start + 1
    for end in range(start + 1, len(items) + 1):
        item = items[end] if end < len(items) else Item("end")
        script = item.parts[0] if item.kind in ("_", "^") else ()
        if item.kind == "_" and below is None:
            below = script
        elif item.sign == "'" or (item.kind == "^" and script and all(each.sign == "'" for each in script)):
            primes += len(script) or 1
        elif item.kind != "^":
            break
        elif len(script) == 1 and script[0].sign in _MARKS:
            name += _MARKS[script[0].sign]
        elif len(script) == 2 and _MARKS.get(script[0].sign) == "star":
            name += "star"
            powers.append(script[1:])
        elif _is_tag(script):
            name += f"_{shown(script)}"
        elif (
            above is None and script and script[0].sign == "(" and partners(script).get(0) == len(script) - 1
        ):
            above = script[1:-1]
        else:
            powers.append(script)
    return Head(name, below, above, primes, tuple(powers), end)


def _is_tag(script: Items) -> bool:
    """Whether a superscript is a word, such as UCB or UCB_1."""
    worded = bool(script) and is_word(script[0]) and script[0].text not in TRANSPOSES
    return worded and [item.kind for item in script[1:]] in ([], ["_"])


def is_name(items: Items) -> bool:
    return bool(items) and items[0].kind == "name" and read_head(items, 0).end == len(items)


def is_word(item: Item) -> bool:
    """A name such as max or Regret, and not a letter with a font or an accent."""
    bare = re.sub(f"({_ACCENTS})+$", "", item.text)
    return item.kind == "name" and len(bare) > 1 and bare not in words.LETTERS


def is_capital(name: str) -> bool:
    return name[:1].isupper()


def stem(name: str) -> str:
    """The letter or the word, with no font, accent, mark or subscript."""
    return _DECORATIONS.sub("", name, count=1) or name


def is_capital_letter(name: str) -> bool:
    return is_capital(name) and (len(stem(name)) == 1 or stem(name) in words.LETTERS)


def is_vector_like(name: str) -> bool:
    """Whether it is one of the letters that often stand for a vector."""
    return stem(name) in (*"uvwxyz", "theta", "beta")


def is_function_like(name: str) -> bool:
    return stem(name) in (*"fgh", "sigma", "phi", "varphi", "psi", "ell")


def is_projection(name: str) -> bool:
    return name.split("_")[0] in ("Pi", "Proj", "proj")


def label(below: Items) -> str:
    """A subscript that is no index, as the end of a name: C0, L_max."""
    text = "".join(_MARKS.get(item.sign) or shown((item,)) for item in below)
    return text if text.isdigit() else f"_{text}" if re.fullmatch(r"\w+", text) else f"_{{{shown(below)}}}"


def prepared(items: Items, script: bool = False) -> Items:
    """With words joined, and `||x||` as a norm."""
    deep = [
        replace(item, parts=tuple(prepared(part, item.kind == "_") for part in item.parts))
        if item.parts
        else item
        for item in items
    ]
    return _double_bars(_lone_bars(_words(deep, script)))


def _words(items: list[Item], script: bool) -> list[Item]:
    found: list[Item] = []
    run = 0
    numbered: list[tuple[int, Item, bool]] = []
    for item in items:
        letter = item.kind == "name" and len(item.text) == 1
        run += not (letter and item.glued and numbered and numbered[-1][2])
        numbered.append((run, item, letter))
    done = 0
    for _, group in groupby(numbered, lambda each: each[0]):
        letters = [item for _, item, _ in group]
        after = items[done] if (done := done + len(letters)) < len(items) else Item("end")
        word = "".join(item.text for item in letters)
        spoken = len(word) > 3 and re.search("[aeiou]", word) and not re.fullmatch("[a-e]+|[t-z]+", word)
        initials = word.isupper() and (after.sign == "(" or (len(word) > 2 and after.kind == "_"))  # TV(P, Q)
        if len(letters) > 1 and (word in words.WORDS or (script and len(word) > 2 and word not in "ijkl")):
            found.append(replace(letters[0], text=word))
        elif len(letters) > 1 and (spoken or initials or re.fullmatch("[A-Z][aeiou][a-z]", word)):
            found.append(replace(letters[0], kind="unknown", text=word))
        else:
            found += letters
    return found


def _lone_bars(items: list[Item]) -> list[Item]:
    """A sized bar with no partner, as in `E[\\left. X \\right| Y]`, is a plain one."""
    opened: list[int] = []
    lone = set()
    for position, item in enumerate(items):
        if item.sign in words.CLOSERS:
            opened.append(position)
        elif item.sign == "\\rvert" and (not opened or items[opened[-1]].sign != "\\lvert"):
            lone.add(position)
        elif opened and item.sign in words.CLOSERS.values():
            if item.sign != "\\rvert" and items[opened[-1]].sign == "\\lvert":
                lone.add(opened.pop())
            del opened[-1:]
    return [replace(item, text="|") if position in lone else item for position, item in enumerate(items)]


def _double_bars(items: list[Item]) -> Items:
    bars = [position for position, item in enumerate(items) if item.sign == "|"]
    index, dropped = 0, set()
    while index + 3 < len(bars):
        a, b, c, d = bars[index : index + 4]
        if b == a + 1 and d == c + 1 and c > b + 1:
            items[a], items[d] = replace(items[a], text="\\lVert"), replace(items[d], text="\\rVert")
            dropped |= {b, c}
        index += 4 if b == a + 1 else 2
    return tuple(item for position, item in enumerate(items) if position not in dropped)
