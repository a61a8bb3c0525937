"""Formulas as people type them. The text is parsed, and never run."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from sgld_theory.errors import InputError
from sgld_theory.expr.term import Relation, Term, apply, e, exp, log, number, pi, variable

MAX_LENGTH = 20_000  # characters
MAX_DEPTH = 150  # operations inside one another; a sum of n terms is n deep
MAX_DIGITS = 1000  # of a number, once its exponent is written out

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<raised>⁻?[{_RAISED}]+)
    |(?P<name>[^\W\d{_RAISED}¼½¾](?:[^\W{_RAISED}¼½¾]|[\u0300-\u036f])*['′]*)
    |(?P<sign>\*\*|[<>=!]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_SPELLINGS = {
    spelling: sign
    for sign, spellings in {
        "-": "−–",
        "*": "·×⋅∗∙",
        "/": "÷∕⁄",
        "^": ["**"],
        "<=": "≤⩽≦",
        ">=": "≥⩾≧",
        "==": "=",
        "!=": "≠",
        ",": [";", "and"],
    }.items()
    for spelling in spellings
}
_COMPARISONS = ("<=", "<", ">=", ">", "==", "!=")
_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_INFIX = {"+": ("add", 1), "-": ("sub", 1), "*": ("mul", 2), "/": ("div", 2)}
_CONSTANTS = {"e": e, "pi": pi, "π": pi}
_Functions = dict[str, Callable[..., Term]]
_FUNCTIONS: _Functions = {
    name: partial(apply, name) for name in ("sqrt", "exp", "log", "abs", "max", "min")
} | {
    "ln": log,
    "log2": lambda x: log(x) / log(2),
    "log10": lambda x: log(x) / log(10),
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "tanh": lambda x: (exp(2 * x) - 1) / (exp(2 * x) + 1),
}
_LOSS_FUNCTIONS: _Functions = _FUNCTIONS | {
    name: partial(apply, name) for name in ("sin", "cos", "tanh", "sigmoid", "softplus")
}


def read_term(text: str, *, loss: bool = False) -> Term:
    """One formula. A loss may also use sin, cos, sigmoid and softplus."""
    reader = _Reader(text, _LOSS_FUNCTIONS if loss else _FUNCTIONS)
    term = reader.formula()
    reader.expect("")
    return term


def read_relations(text: str) -> tuple[Relation, ...]:
    """The relations of a chain such as `0 < x <= 1`, or of several chains with commas between them."""
    reader = _Reader(text, _FUNCTIONS)
    relations = reader.chain()
    while reader.take(","):
        relations += reader.chain()
    reader.expect("")
    return tuple(relations)


@dataclass(frozen=True)
class _Token:
    kind: str
    text: str
    place: int


def _tokens(text: str) -> list[_Token]:
    tokens = [
        _Token("sign", _SPELLINGS[match[0]], match.start())
        if match[0] in _SPELLINGS
        else _Token(str(match.lastgroup), match[0], match.start())
        for match in _TOKEN.finditer(text)
        if match.lastgroup != "space"
    ]
    return [*tokens, _Token("end", "", len(text))]


def _plain(text: str) -> str:
    """Subscripts, superscripts and mathematical italics as ordinary characters."""
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("′", "'")


class _Reader:
    """A recursive-descent parser."""

    def __init__(self, text: str, functions: _Functions) -> None:
        if not isinstance(text, str):
            raise InputError(f"a formula must be text, not {type(text).__name__}")
        if len(text) > MAX_LENGTH:
            raise InputError(f"the formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
        self.text, self.functions = text, functions
        self.tokens = _tokens(text)[::-1]
        self.nesting = 0
        self.depths: dict[int, tuple[Term, int]] = {}

    def fail(self, problem: str, token: _Token | None = None) -> NoReturn:
        place = (token or self.tokens[-1]).place
        before, after = self.text[max(0, place - 30) : place], self.text[place : place + 30]
        shown = "".join(c if c.isprintable() else " " for c in before + after)
        raise InputError(f"{problem}, at character {place + 1}:\n  {shown}\n  {' ' * len(before)}^")

    def take(self, *signs: str) -> str:
        return self.tokens.pop().text if self.tokens[-1].text in signs else ""

    def expect(self, sign: str, wanted: str = "") -> None:
        token = self.tokens[-1]
        if token.text == sign:
            self.tokens.pop()
        elif token.kind in ("name", "number") or token.text in ("(", "[", "{", "√"):
            self.fail("an operator is missing: write * for a product")
        elif token.kind == "end" or (wanted and token.text == ","):
            self.fail(f"expected {wanted or repr(sign)}")
        else:
            self.fail(f"unexpected {token.text!r}")

    def chain(self) -> list[Relation]:
        left, relations = self.formula(), []
        while op := self.take(*_COMPARISONS):
            relations.append(Relation(left, op, left := self.formula()))
        if not relations:
            self.expect("<=", wanted="a comparison (<=, <, >=, >, == or !=) to make this a relation")
        return relations

    def formula(self, least: int = 1) -> Term:
        term = self.signed()
        while (infix := _INFIX.get(self.tokens[-1].text)) and infix[1] >= least:
            self.tokens.pop()
            term = self.limited(apply(infix[0], term, self.formula(infix[1] + 1)))
        return term

    def signed(self) -> Term:
        self.nesting += 1
        if self.nesting > MAX_DEPTH // 2:
            self.fail(f"brackets, signs and powers are nested more than {MAX_DEPTH // 2} deep")
        if sign := self.take("-", "+"):
            term = -self.signed() if sign == "-" else self.signed()
        else:
            term = self.atom()
            if self.tokens[-1].kind == "raised":
                term = term ** self.number(self.tokens.pop())
            if self.take("^"):
                term = term ** self.signed()
        self.nesting -= 1
        return self.limited(term)

    def atom(self) -> Term:
        token = self.tokens.pop()
        if token.kind == "number":
            return self.number(token)
        if token.kind == "name":
            return self.named(token)
        if token.text == "√" and self.tokens[-1].text != "√":
            return apply("sqrt", self.atom())
        if token.text not in _BRACKETS:
            self.fail("expected a number, a name or a bracket", token)
        inner = self.formula()
        self.expect(_BRACKETS[token.text])
        return abs(inner) if token.text == "|" else inner

    def named(self, token: _Token) -> Term:
        name = _plain(token.text)
        function = self.functions.get(name.lower())
        if not self.take("("):
            if name in self.functions:
                self.fail(f"{name} is a function: write {name}(...)", token)
            if name in ("inf", "oo", "infinity", "nan"):
                self.fail(f"{name} is not a real number", token)
            return _CONSTANTS.get(name) or variable(name)
        if function is None:
            known = ", ".join(self.functions)
            self.fail(f"unknown function {name!r} (known: {known}; for a product, write {name}*(...))", token)
        args = [self.formula()]
        while self.take(","):
            args.append(self.formula())
        self.expect(")")
        several = name.lower() in ("max", "min")
        if several != (len(args) > 1):
            self.fail(f"{name} takes {'two or more arguments' if several else 'one argument'}", token)
        return function(*args)

    def number(self, token: _Token) -> Term:
        spelling = _plain(token.text)
        digits, _, exponent = spelling.lower().partition("e")
        if len(spelling) > MAX_DIGITS or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS + 1:
            self.fail(f"the number has more than {MAX_DIGITS} digits", token)
        return number(spelling)

    def limited(self, term: Term) -> Term:
        if self.depth(term) > MAX_DEPTH:
            self.fail(f"operations are nested more than {MAX_DEPTH} deep: group a long sum with brackets")
        return term

    def depth(self, term: Term) -> int:
        if id(term) not in self.depths:
            self.depths[id(term)] = term, 1 + max(map(self.depth, term.args), default=-1)
        return self.depths[id(term)][1]
