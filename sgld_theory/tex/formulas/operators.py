"""Notation that takes an operand: logarithms, gradients, means, sums, extrema and integrals."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING

from sgld_theory.expr.signature import COMPARISONS, Sort
from sgld_theory.expr.statement import KINDS
from sgld_theory.tex.formulas.heads import Head, is_vector_like, read_head
from sgld_theory.tex.formulas.items import Item, Items, Unread, letters, outermost, shown, split
from sgld_theory.tex.formulas.nodes import Node
from sgld_theory.tex.formulas.usage import is_argument

if TYPE_CHECKING:
    from sgld_theory.tex.formulas.parser import Parser

_MEANS = ("Ebb", "Ebf", "Erm", "Esf", "Exp", "Ex")
_CHANCES = ("Pr", "Prob", "Pbb", "Pbf", "Prm", "Psf")
_VARIANCES = ("Var", "var", "Vbb")
_INDICATORS = ("onebb", "Ibb", "Ibf")
_OPENERS = ("(", "[", "\\{")
_FUNCTIONS = re.compile(r"exp|log|ln|lg|(arc)?(sin|cos|tan|cot)h?|det|dim|deg|[tT]r|trace|rank")
_EXTREMA = re.compile(r"(arg)?(max|min|sup|inf)|lim(sup|inf)?|arg")
_DIFFERENTIALS = ("d", "drm", "\\partial")
# The words of the plain language, with the operations that they stand for.
PLAIN = {
    **{word: word for word in "sqrt exp log abs max min norm inner grad floor ceil indicator".split()},  # noqa: SIM905
    **{word: word for word in ("sum", "prod", "maximum", "minimum", "integral", "derivative")},
    **{"ln": "log", "Abs": "abs", "E": "mean", "Var": "variance", "P": "probability"},
}


def starts_mean(item: Item) -> bool:
    return item.kind == "name" and item.text in (*_MEANS, *_CHANCES, *_VARIANCES)


def operator(parser: Parser) -> Node | None:
    """The operation that starts here, with its operand and any power of the two."""
    item, start = parser.peek(), parser.at
    if item.kind == "frac" and all(part and part[0].text in _DIFFERENTIALS for part in item.parts):
        below = item.parts[1]
        product = (below[0].text, 0) in parser.symbols.lets or len(split(below, "+", "-")) > 1
        return _derivative(parser) if len(below) > 1 and not product else None
    if item.kind != "name" and item.sign not in ("\\sum", "\\prod", "\\int", "\\nabla"):
        return None
    head = read_head(parser.items, start)
    name, after = head.name, parser.peek(head.end - start)
    if item.plain and name in PLAIN and parser.peek(1).sign == "(" and (name, 1) not in parser.symbols.lets:
        return parser.scripted(_plain(parser, PLAIN[name]), start)
    if any((name, count) in parser.symbols.lets for count in range(3)):
        return None
    inside = parser.items[head.end + 1 : parser.pairs.get(head.end, 0)] if after.sign in _OPENERS else ()
    eventful = any(each.sign in (*COMPARISONS, "\\in", "\\cup", "\\cap") for each in inside)
    if name in _MEANS or (
        name == "E" and (after.sign == "[" or (not head.below and _is_averaged(parser, inside)))
    ):
        rule = _mean
    elif (name in _CHANCES and inside) or (name == "P" and eventful):
        rule = _probability
    elif name in _VARIANCES and (inside or after.kind == "name"):
        rule = _mean
    elif name in _INDICATORS or (name == "I" and eventful):
        rule = _indicator
    elif (
        name in ("O", "Ocal", "Otilde", "Ocaltilde", "Omega", "Omegatilde", "Theta", "o")
        and after.sign == "("
    ):
        raise Unread(f"{name}(...) hides a constant", "the constant, written out")
    elif _FUNCTIONS.fullmatch(name):
        rule = _function
    elif _EXTREMA.fullmatch(name):
        rule = _extremum
    elif name == "drm" or (name == "d" and _is_differential(parser)):
        raise Unread("a differential stands outside an integral", "%@ let d: real" * (name == "d"))
    elif item.kind == "sign":
        rule = {"\\int": _integral, "\\nabla": _gradient}.get(item.sign, _range)
    else:
        return None
    parser.at = head.end
    return rule(parser, head, start)


def _is_averaged(parser: Parser, inside: Items) -> bool:
    """Whether E( ) around this is a mean: it holds something declared random, and E is no number."""
    random = {name for (name, _), let in parser.symbols.lets.items() if KINDS[let.kind] & Sort.RANDOM}
    return bool(random.intersection(letters(inside))) and not parser.symbols.is_number(("E", 0))


def _is_differential(parser: Parser) -> bool:
    letter, script = parser.peek(1), parser.peek(2)
    if letter.text in ("X", "W", "B"):
        return script.kind == "_" and shown(script.parts[0]) in ("t", "s")
    variable = is_vector_like(letter.text) or letter.text in ("s", "t", "r", "tau", "mu", "nu", "omega")
    return letter.kind == "name" and letter.glued and variable and letter.text != "beta"


def _plain(parser: Parser, op: str) -> Node:
    start, parser.at = parser.at, parser.at + 1
    inside = parser.bracket()
    if op == "mean" and sum(item.sign == "‖" and item.plain for _, item in outermost(inside)) == 1:
        inside = (*split(inside, "‖")[0], Item("sign", "\\mid"), *split(inside, "‖")[1])
    if op in ("mean", "variance", "probability"):
        body, given = _conditioned(parser, inside, op == "probability")
        return parser.node(op, start, body, *map(parser.part, split(given, ",") if given else ()))
    if op == "indicator":
        return parser.node(op, start, _event(parser, inside))
    parts = split(inside, ",")
    count = {"inner": 2, "grad": 2, "derivative": 2, "max": max(len(parts), 2), "min": max(len(parts), 2)}
    if len(parts) != count.get(op, 4 if op in ("sum", "prod", "maximum", "minimum", "integral") else 1):
        raise Unread(f"{op} cannot take {len(parts)} argument(s)")
    if op == "grad":
        call = (*parts[0], Item("sign", "("), *parts[1], Item("sign", ")"))
        return parser.node(op, start, parser.part(call))
    return parser.node(op, start, *map(parser.part, parts))


def _powered(parser: Parser, node: Node, head: Head, start: int) -> Node:
    for power in head.powers:
        if not shown(power).replace("/", "").replace(".", "").isdigit():
            return parser.opaque(start, "real")
        node = parser.node("pow", start, node, parser.part(power))
    return node


def _function(parser: Parser, head: Head, start: int) -> Node:
    name = {"ln": "log"}.get(head.name, head.name)
    bracketed = parser.peek().sign in _OPENERS
    operand = parser.part(parser.bracket()) if bracketed else parser.factor()
    written = shown(parser.items[start : parser.at])
    following = parser.peek()
    if bracketed and following.kind == "^" and name != "exp":
        raise Unread(
            f"the power after {written} may be inside the {name} or outside", f"\\{name}^2, or brackets"
        )
    separate = _FUNCTIONS.fullmatch(following.text) or following.sign == "\\sum" or starts_mean(following)
    if not bracketed and (following.sign == "/" or (parser.starts_factor() and not separate)):
        raise Unread(f"what follows {written} may be inside the {name} or outside", "brackets")
    if name in ("exp", "log") and head.below is None:
        node = parser.node(name, start, operand)
    elif name == "log":
        node = parser.node(
            "div", start, Node("log", (operand,)), Node("log", (parser.part(head.below or ()),))
        )
    elif re.search("sin|cos|tan|cot|lg", name):
        node = Node("symbol", (operand,), name, "(", "real", source=parser.items[start : parser.at])
    else:
        node = replace(parser.opaque(start, "real"), args=(replace(operand, hint="matrix"),))
    return parser.scripted(_powered(parser, node, head, start), start)


def _gradient(parser: Parser, head: Head, start: int) -> Node:
    order = [power for power in head.powers if shown(power).isdigit()]
    if head.below is not None and (not parser.starts_factor() or head.powers != tuple(order)):
        node = replace(parser.named(head._replace(name="nabla"), start), hint="vector")
        return reduce(lambda base, power: parser.raised(base, power, start), head.powers, node)
    if parser.peek().kind != "name" or starts_mean(parser.peek()) or _FUNCTIONS.fullmatch(parser.peek().text):
        parser.factor() if parser.peek().sign not in _OPENERS else parser.bracket()
        if parser.peek().sign == "(":
            parser.bracket()
        return parser.scripted(parser.opaque(start, "matrix" if order else "vector"), start)
    function = read_head(parser.items, parser.at)
    opening, parser.at = parser.at, function.end
    if parser.peek().sign != "(":
        node = parser.opaque(start, "matrix" if order else "vector")
        return node if not function.powers else _refuse(f"cannot read {node.name}")
    call = parser.called(parser.named(function, opening), function, list(function.powers), opening)
    by = shown(head.below) if head.below is not None else ""
    own = not by or (call.args and call.shape.count("(") == 1 and call.args[-1].name in (by, ""))
    if head.powers or call.op != "symbol" or (not own and call.shape.count("(") == 1):
        node = parser.opaque(start, "matrix" if head.powers else "vector")
    elif call.shape.count("(") > 1:
        source = parser.items[start : parser.at]
        node = replace(call, name=f"grad{'_' * bool(by)}{by}_{call.name}", hint="vector", source=source)
    else:
        node = parser.node("grad", start, call)
    return parser.scripted(node, start)


def _refuse(reason: str) -> Node:
    raise Unread(reason)


def _derivative(parser: Parser) -> Node:
    start, (above, below) = parser.at, parser.peek().parts
    parser.at += 1
    alone = all(item.kind == "^" for item in above[1:])
    if (
        not alone
        and parser.peek().sign == "("
        and is_argument(parser.items[parser.at + 1 : parser.pairs.get(parser.at, 0)])
    ):
        first = parser.at  # dV/dt (t)
        if parser.bracket() != below[1:]:
            return parser.opaque(start)
        above += parser.items[first : parser.at]
    body = parser.product() if alone else parser.part(above[1:]) if above[1].kind != "^" else None
    over = parser.part(below[1:])
    if (
        body
        and over.op == "symbol"
        and not over.shape
        and above[0].text != "\\partial"
        and above[-1].kind != "^"
    ):
        calls = [node for node in body.walk() if node.is_named and node != over]
        if any(over in call.args for call in calls) and all(call.op == "symbol" for call in calls):
            return parser.node("derivative", start, body, over)
    return parser.opaque(start)


def _conditioned(parser: Parser, inside: Items, event: bool) -> tuple[Node, Items]:
    """What is averaged, and what is given. Of several bars, only one may serve to part them."""
    tops = list(outermost(inside))
    bars = [position for position, item in tops if item.sign == "|"]
    cuts = [position for position, item in tops if item.sign == "\\mid"] or (
        bars if len(bars) % 2 else [len(inside)]
    )
    readings, failure = [], Unread("the bars do not pair off in one way", "\\mid")
    for cut in cuts[:9]:
        try:
            readings.append(
                (_event(parser, inside[:cut]) if event else parser.part(inside[:cut]), inside[cut + 1 :])
            )
        except Unread as unread:
            failure = unread
    fitting = [each for each in readings if len(cuts) == 1 or (each[1] and "|" not in shown(each[1]))]
    if len(fitting) != 1:
        raise failure
    return fitting[0]


def _event(parser: Parser, inside: Items) -> Node:
    inside = tuple(Item("sign", item.text) if item.text in ("and", "or") else item for item in inside)
    either, both = split(inside, "or", "\\vee", "\\cup"), split(inside, "and", ",", "\\wedge", "\\cap")
    if len(either) > 1 and len(both) > 1:
        raise Unread("an event has both and and or, with no brackets")
    if len(parts := max(either, both, key=len)) > 1:
        op = "or" if parts is either else "and"
        return reduce(lambda a, b: Node(op, (a, b), source=inside), [_event(parser, part) for part in parts])
    signs = [item.sign for _, item in outermost(inside) if item.sign in COMPARISONS]
    if not signs and inside and inside[0].sign in _OPENERS and len(list(outermost(inside))) == 1:
        return (
            _event(parser, inside[1:-1])
            if parser.depth + len(inside) < 200
            else _refuse("an event is too long")
        )
    if not signs:
        raise Unread(f"{shown(inside)} is not a comparison")
    sides = pairwise(map(parser.part, split(inside, *COMPARISONS)))
    links = [Node(sign, pair, source=inside) for sign, pair in zip(signs, sides, strict=True)]
    return reduce(lambda a, b: Node("and", (a, b), source=inside), links)


def _averaged(parser: Parser, op: str, head: Head, start: int, inside: Items) -> Node:
    """What is written below the mean, or a sigma-algebra that is given, is kept as the node's name."""
    hint = "chance" if op == "probability" else ""
    try:
        body, given = _conditioned(parser, inside, op == "probability")
        known = [parser.part(part) for part in split(given, ",")] if given else []
    except Unread as unread:
        if unread.hint:
            raise
        return parser.opaque(start, hint)
    if op == "probability" and any(not each.shape and each.op == "symbol" for each in known):
        return parser.opaque(start, hint)  # what is given may be an event
    algebras = [each for each in known if each.op == "symbol" and each.name.endswith(("cal", "scr"))]
    below = (*(head.below or ()), *(head.above or ()), *(item for each in algebras for item in each.source))
    node = parser.node(op, start, body, *(each for each in known if each not in algebras), name=shown(below))
    return replace(node, mentions=frozenset(letters(below)))


def _mean(parser: Parser, head: Head, start: int) -> Node:
    op, opener = "variance" if head.name in _VARIANCES else "mean", parser.peek().sign
    first = parser.at
    if opener in _OPENERS:
        inside = parser.bracket()
        summed = any(position and item.sign in ("+", "-") for position, item in outermost(inside))
        given = any(item.sign == "\\mid" for _, item in outermost(inside))
        powered = parser.peek().kind == "^"
        transposed = powered and shown(parser.peek().parts[0]) in ("T", "top")
        loose = op == "mean" and opener == "(" and summed and not given
        more = parser.starts_factor() and not starts_mean(parser.peek()) and not powered
        if (
            op == "mean"
            and not given
            and ((loose and more) or (powered and not transposed and summed == (opener != "(")))
        ):
            raise Unread(
                f"what follows {shown(parser.items[start : parser.at])} may be inside the mean", "brackets"
            )
        if not (loose and powered):
            node = _powered(parser, _averaged(parser, op, head, start, inside), head, start)
            return parser.scripted(node, start)
        parser.at = first
    parser.product(until_mean=True)
    return _powered(parser, _averaged(parser, op, head, start, parser.items[first : parser.at]), head, start)


def _probability(parser: Parser, head: Head, start: int) -> Node:
    inside = parser.bracket()
    node = (
        parser.opaque(start, "chance")
        if head.powers
        else _averaged(parser, "probability", head, start, inside)
    )
    return parser.scripted(node, start)


def _indicator(parser: Parser, head: Head, start: int) -> Node:
    inside = parser.bracket() if parser.peek().sign in _OPENERS else head.below
    if inside is None:
        node = Node("symbol", name=head.name, hint="vector", source=parser.items[start : parser.at])
        return reduce(lambda base, power: parser.raised(base, power, start), head.powers, node)
    try:
        node = parser.node("indicator", start, _event(parser, inside))
    except Unread:
        node = parser.opaque(start, "chance")
    return parser.scripted(node, start) if not head.powers else parser.opaque(start, "chance")


def _limits(parser: Parser, head: Head) -> tuple[Node, Node, Node] | None:
    """The variable, and its first and last values."""
    below, above = head.below or (), head.powers[0] if head.powers else head.above
    bounds, equal, member = split(below, "<="), split(below, "=="), split(below, "\\in")
    if len(equal) == 2 and above:
        parts = [*equal, above]
    elif len(bounds) == 3 and not above:
        parts = [bounds[1], bounds[0], bounds[2]]
    elif len(below) == 1 and not above and head.name == "\\sum" and below[0].text in ("i", "j", "k", "t"):
        parts = [below, (Item("number", "1"),), (Item("name", f"count of {below[0].text}"),)]
    elif len(member) == 2 and not above and re.fullmatch(r"\[\w+\]", shown(member[1])):
        parts = [member[0], (Item("number", "1"),), member[1][1:-1]]
    else:
        return None
    try:
        variable, first, last = map(parser.part, parts)
    except Unread:
        return None
    return (
        (variable, first, last)
        if variable.op == "symbol" and not variable.shape and not variable.mentions
        else None
    )


def _bound_letters(head: Head) -> set[str]:
    below = head.below or ()
    first = split(below, "\\in", "==", ":", "\\sim", "\\to", "<", ">", ">=", "<=", "!=")
    names = first[1] if len(first) == 3 and not any(letters(first[0])) else first[0]
    return {item.text for item in names if item.kind == "name"}


def _reach(parser: Parser, bound: set[str]) -> int:
    """Where the last of the following terms ends that mentions a bound letter, outside an operator that binds
    it.
    """
    end, rest = parser.at, parser.items[parser.at :]
    if parser.peek().sign not in ("+", "-"):
        return end
    stop = next((i for i, item in outermost(rest) if parser.bars and item.sign == parser.bars[-1]), len(rest))
    position = parser.at - 1
    for term in split(rest[:stop], "+", "-"):
        position += len(term) + 1
        if _is_free(bound, term):
            end = position
    return end


def _is_free(bound: set[str], items: Items) -> bool:
    for position, item in enumerate(items):
        if item.sign in ("\\sum", "\\prod") or _EXTREMA.fullmatch(item.text):
            bound = bound - _bound_letters(read_head(items, position))
        other = item.kind == "name" and read_head(items, position)[:2] != (item.text, None)  # w_t is not w
        if (item.text in bound and not other) or any(_is_free(bound, part) for part in item.parts):
            return True
    return False


def _operand(parser: Parser, head: Head, start: int, op: str, hint: str) -> Node:
    """A sum, product or extremum over a range. Over anything else, it is an opaque piece."""
    limits, first = _limits(parser, head) if op else None, parser.at
    try:
        body = parser.signed() if parser.peek().sign == "-" else parser.product()
    except Unread as unread:
        if limits and unread.hint:
            raise
        rest = parser.items[first:]
        ends = ("+", "-", *parser.bars[-1:])
        parser.at = first + next((i for i, item in outermost(rest) if i and item.sign in ends), len(rest))
        body = None
    reach = _reach(parser, _bound_letters(head))
    if limits and body and reach > parser.at and op in ("sum", "prod"):
        raise Unread(f"{limits[0].name} is used after its {op} has ended at a + or -", "brackets")
    if (
        limits
        and body
        and op == "prod"
        and body.op in ("mul", "dot")
        and not _is_free(_bound_letters(head), body.args[1].source)
    ):
        raise Unread(f"{shown(body.args[1].source)} may be inside the product or after it", "brackets")
    counted = limits and body and limits[2].name.startswith("count of")
    if counted and limits and body and _computes_with(body, limits[0]):
        limits = None
    if limits and body and reach == parser.at:
        return parser.node(op, start, body, *limits)
    parser.at = reach
    node = parser.opaque(start, hint)
    return replace(node, mentions=node.mentions - _bound_letters(head))


def _computes_with(node: Node, index: Node) -> bool:
    """Whether the index is more than a subscript here. If not, it matters only how many values it takes."""
    args = [arg for arg in node.args if not (node.op == "symbol" and arg == index)]
    return node == index or any(_computes_with(arg, index) for arg in args)


def _range(parser: Parser, head: Head, start: int) -> Node:
    return _operand(parser, head, start, head.name[1:], "")


def _extremum(parser: Parser, head: Head, start: int) -> Node:
    name = head.name
    if name == "arg" and parser.peek().kind == "name":
        head = read_head(parser.items, parser.at)
        parser.at = head.end
    if name in ("max", "min") and head.below is None and parser.peek().sign in _OPENERS:
        first = parser.at
        parts = split(parser.bracket(), ",")
        try:
            node = parser.node(name, start, *map(parser.part, parts)) if len(parts) > 1 else None
        except Unread:
            node = parser.opaque(start, "real")
        if node:
            return parser.scripted(node, start)
        parser.at = first
    op = {"max": "maximum", "min": "minimum"}.get(name, "")
    return _operand(parser, head, start, op, "" if "arg" in name or "lim" in name else "real")


def _integral(parser: Parser, head: Head, start: int) -> Node:
    rest, first = parser.items[parser.at :], parser.at
    marks = [
        position
        for position, item in outermost(rest[:-1])
        if item.text in ("d", "drm") and rest[position + 1].kind == "name"
    ]
    inner = sum(item.sign == "\\int" for _, item in outermost(rest[: marks[0]])) if marks else 0
    if len(marks) <= inner or marks[0] == 0:
        return _operand(parser, head, start, "", "")
    mark = marks[inner]
    parser.at = read_head(parser.items, first + mark + 1).end
    measured = parser.peek().sign == "("
    if measured:
        parser.bracket()
    upper = head.powers[0] if head.powers else head.above
    if head.below and upper and not measured and parser.at == first + mark + 2:
        try:
            body, low, high = map(parser.part, (rest[:mark], head.below, upper))
            return parser.node("integral", start, body, Node("symbol", name=rest[mark + 1].text), low, high)
        except Unread:
            pass
    return parser.opaque(start)
