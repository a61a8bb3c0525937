"""The grammar of a printed formula: sums, products, powers, brackets and names."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import reduce

from sgld_theory.tex.formulas import operators
from sgld_theory.tex.formulas import vocabulary as words
from sgld_theory.tex.formulas.heads import TRANSPOSES, Head, is_capital, is_vector_like, is_word, read_head
from sgld_theory.tex.formulas.items import Item, Items, Unread, letters, outermost, partners, shown, split
from sgld_theory.tex.formulas.nodes import Node, declared
from sgld_theory.tex.formulas.symbols import REGION, SECTION, Symbols
from sgld_theory.tex.formulas.usage import is_argument, is_sum

MAX_ITEMS = 3000  # in one side of a link
MAX_DEPTH = 25  # of brackets, fractions and scripts
MAX_TERMS = 100  # of one sum or product
MAX_DIGITS = 100
_END, _ZERO = Item("end"), Node("number", name="0")
_TAG = re.compile(r"[1-9a-dA-Di]|I( I)*")  # alone in brackets, it names a term
_FENCES = {
    "|": "abs",
    "‖": "norm",
    "\\lvert": "abs",
    "\\lVert": "norm",
    "\\lfloor": "floor",
    "\\lceil": "ceil",
}
_CLOSING = {"|": ("|", "\\rvert"), "‖": ("‖", "\\rVert")}
_ENDS = {
    "\\vee",
    "\\wedge",
    "+",
    "-",
    "*",
    "/",
    ",",
    ";",
    "\\mid",
    *words.CLOSERS.values(),
    *words.COMPARISONS,
}


def parse(items: Items, symbols: Symbols) -> Node:
    if len(items) > MAX_ITEMS:
        raise Unread(f"a side has more than {MAX_ITEMS:,} symbols")
    level = [node := Parser(items, symbols, 0).whole()]
    for _ in range(MAX_TERMS + MAX_DEPTH):
        if not (level := [arg for each in level for arg in each.args]):
            return node
    raise Unread(f"operations are nested more than {MAX_TERMS + MAX_DEPTH} deep")


class Parser:
    def __init__(self, items: Items, symbols: Symbols, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise Unread(f"brackets are nested more than {MAX_DEPTH} deep")
        self.items, self.symbols, self.depth = items, symbols, depth
        self.pairs = partners(items)
        self.at = 0
        self.bars: list[str] = []  # those that are open

    def peek(self, ahead: int = 0) -> Item:
        return self.items[self.at + ahead] if self.at + ahead < len(self.items) else _END

    def take(self, *signs: str) -> str:
        sign = self.peek().sign
        self.at += sign in signs
        return sign if sign in signs else ""

    def part(self, items: Items) -> Node:
        return Parser(items, self.symbols, self.depth + 1).whole()

    def node(self, op: str, start: int, *args: Node, name: str = "") -> Node:
        return Node(op, args, name, source=self.items[start : self.at])

    def opaque(self, start: int, hint: str = "") -> Node:
        source = self.items[start : self.at]
        for item in source:
            if item.sign in ("\\endless", "\\unclosed"):
                raise self.strange(item)
        return Node("opaque", (), shown(source), "?", hint, frozenset(letters(source)), source)

    def bracket(self) -> Items:
        """What the bracket here holds."""
        opener, end = self.peek().sign, self.pairs.get(self.at)
        if end is None or self.items[end].sign != words.CLOSERS[opener]:
            raise Unread(f"the bracket {opener} is not closed by its like")
        inside, self.at = self.items[self.at + 1 : end], end + 1
        return inside

    def strange(self, item: Item) -> Unread:
        if item is _END:
            return Unread("a formula is missing, or ends too early")
        reasons = {
            "\\endless": "a macro here never ends",
            "\\unclosed": "a brace or a display is never closed",
        }
        what = {"text": f"the words '{item.text}'", "_": "a subscript here", "^": "a superscript here"}
        what |= {"unknown": f"{item.text}, which may be a word or a product"} if item.text.isalpha() else {}
        return Unread(reasons.get(item.sign) or f"cannot read {what.get(item.kind, item.text or item.kind)}")

    def whole(self) -> Node:
        node = self.sum()
        for sign, op in ("\\vee", "max"), ("\\wedge", "min"):
            if self.peek().sign == sign:
                if any(item.sign in ("+", "-", "*", "/") for _, item in outermost(self.items)):
                    raise Unread(f"the operands of {sign} are not clear", "brackets")
                return Node(op, tuple(map(self.part, split(self.items, sign))), source=self.items)
        if self.peek() is not _END:
            raise self.strange(self.peek())
        return node

    def sum(self) -> Node:
        start = self.at
        node = self.signed()
        for _ in range(MAX_TERMS):
            if not (sign := self.take("+", "-")):
                return node
            node = self.node("add" if sign == "+" else "sub", start, node, self.signed())
        raise Unread(f"a sum has more than {MAX_TERMS} terms")

    def signed(self) -> Node:
        start = self.at
        return self.node("neg", start, self.product()) if self.take("-", "+") == "-" else self.product()

    def product(self, until_mean: bool = False) -> Node:
        start = self.at
        node = self.run(until_mean)
        for _ in range(MAX_TERMS):
            if until_mean and self.peek().sign == "*" and operators.starts_mean(self.peek(1)):
                return node
            if self.take("*"):
                right = self.node("neg", self.at, self.run()) if self.take("-") else self.run(until_mean)
                node = self.node("dot", start, node, right)
            elif self.take("/"):
                node = self.node("div", start, node, self.factor())
                if self.starts_factor():
                    raise Unread("a/bc may be (a/b)c or a/(bc)", "brackets, or \\frac")
            else:
                return node
        raise Unread(f"a product has more than {MAX_TERMS} factors")

    def starts_factor(self) -> bool:
        item = self.peek()
        closes = self.bars and item.sign == self.bars[-1]
        return item is not _END and item.sign not in _ENDS and not closes

    def run(self, until_mean: bool = False) -> Node:
        """Factors side by side."""
        factors = [self.factor()]
        while self.starts_factor() and not (until_mean and operators.starts_mean(self.peek())):
            self.insist_on_product(factors[-1])
            if len(factors) > MAX_TERMS:
                raise Unread(f"a product has more than {MAX_TERMS} factors")
            factors.append(self.factor())
        return _multiplied(_paired(factors))

    def insist_on_product(self, before: Node) -> None:
        """Raises `Unread` if the factor that has been read and the next may be other than multiplied."""
        item, last = self.peek(), self.items[self.at - 1]
        if item.kind == "number" and (last.kind == "number" or (item.glued and self.peek(1).kind != "^")):
            raise Unread(f"the number {item.text} follows {shown((last,))} with no sign between")
        if last.kind == "number" and item.kind == "frac" and not any(letters((item,))):
            raise Unread(f"{shown((last, item))} may be a product or a mixed number")
        if last.kind == "accent" and last.text == "stacked":
            raise Unread(f"{shown((last,))} may be a factor or an operator", "\\cdot")
        inside = self.items[self.at + 1 : self.pairs.get(self.at, 0)] if item.sign == "(" else ()
        raised = before.op == "pow" and before.args[0].is_named and before.args[1].op != "number"
        if is_argument(inside) and (last.sign in (")", "]") or before.op == "opaque" or raised):
            raise Unread(f"what stands before ({shown(inside)}) may be a factor or a function", "\\cdot")
        primed = before.is_named and (last.sign == "'" or before.name.endswith("prime"))
        vector = is_vector_like(before.name) and "(" not in before.shape
        if (
            primed
            and (before.op == "opaque" or (vector and not declared(self.symbols.lets, before.key)))
            and (item.sign == "(" or is_vector_like(item.text) or is_capital(item.text))
        ):
            raise Unread(f"the prime in {shown(before.source)} may be a transposition", "\\top, or \\cdot")

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > 2 * MAX_DEPTH:
            raise Unread(f"brackets are nested more than {MAX_DEPTH} deep")
        start = self.at
        node = operators.operator(self) or self.scripted(self.atom(), start)
        self.depth -= 1
        return node

    def scripted(self, node: Node, start: int) -> Node:
        for _ in range(MAX_DEPTH):
            item = self.peek()
            if item.kind not in ("_", "^") and item.sign not in ("!", "'"):
                break
            self.at += 1
            script = shown(item.parts[0]) if item.parts else item.sign
            if item.kind == "^" and self.peek().kind == "_" and shown(self.peek().parts[0]) == "+":
                self.at += 1  # as printed, the two scripts have no order
                node = self.raised(self.node("max", start, node, _ZERO), item.parts[0], start)
            elif script == "+":
                node = self.node("max", start, node, _ZERO)
            elif script == "!" and self.peek().sign != "!":
                node = Node("symbol", (node,), "factorial", "(", "size", source=self.items[start : self.at])
            elif item.kind == "^" and script not in ("*", "star", "-", "'", "dagger", "perp"):
                node = self.raised(node, item.parts[0], start)
            else:
                limits = self.peek().kind == "^" and self.items[start].sign == "["  # [F(x)]_a^b
                self.at += limits or self.peek().sign == "!"
                node = self.opaque(start)
        return node

    def raised(self, base: Node, script: Items, start: int) -> Node:
        text, sort = shown(script), self.symbols.sort
        if text in TRANSPOSES or (text == "T" and (base.op == "grad" or not self.symbols.indexing.has_T)):
            return self.node("transposed", start, base)
        exponent = self.part(script)
        if base.op == "e":
            return self.node("exp", start, exponent)
        lone = base.op == "symbol" and "(" not in base.shape
        indexlike = self.symbols.indexing.is_index(script) and (any(letters(script)) or text in ("0", "1"))
        use = base.name, len(base.shape)
        if lone and text == "-1" and self.symbols.is_function(use):
            return self.opaque(start)
        always = lone and self.symbols.may_label(use, script)
        if base.op == "number" or not ((lone and indexlike) or always or text == "T"):
            return self.node("pow", start, base, exponent)
        if sort is None:
            return self.node("unsettled", start, base, exponent)
        found = sort(base)
        if text == "T" and (found == "matrix" or (found == "vector" and (self.starts_factor() or not lone))):
            return self.node("transposed", start, base)
        if found == "vector" and lone:
            key = self.symbols.key(base.name, base.shape + "^")
            return replace(base, args=(*base.args, exponent), shape=key.shape, hint="vector")
        number = not lone or self.symbols.is_number(use)
        if not always and (found or (number and not (text == "T" and self.starts_factor()))):
            return self.node("pow", start, base, exponent)
        name = (base.name or "x") + ("", "_i", "_{i,j}")[min(len(base.shape), 2) * lone]
        raise Unread(
            f"{shown(self.items[start : self.at])} may be a power, an index or a transposition",
            f"%@ let {name}: real" + (f", or %@ let {name}^k: real" if lone else ""),
        )

    def atom(self) -> Node:
        start, item = self.at, self.peek()
        if item.kind == "name":
            return self.symbol()
        if item.sign in _FENCES:
            return self.fenced()
        if item.sign in ("(", "[", "\\{", "\\langle"):
            return self.bracketed()
        self.at += 1
        if item.kind == "number" and len(item.text) <= MAX_DIGITS and item.text.count(".") < 2:
            return self.node("number", start, name=item.text)
        if item.kind == "group":
            return self.part(item.parts[0])
        if item.kind == "frac":
            return self.node("div", start, *map(self.part, item.parts))
        if item.kind == "sqrt" and item.parts[1]:
            inside, degree = map(self.part, item.parts)
            return self.node("pow", start, inside, Node("div", (Node("number", name="1"), degree)))
        if item.kind == "sqrt":
            return self.node("sqrt", start, self.part(item.parts[0]))
        if item.kind == "binom":
            return Node("symbol", tuple(map(self.part, item.parts)), "binom", "((", "real", source=(item,))
        if item.kind == "accent" or (item.kind == "environment" and item.text.endswith("cases")):
            return self.opaque(start)
        if item.kind == "environment" and "matrix" in item.text:
            return self.opaque(start, "matrix")
        raise self.strange(item)

    def bracketed(self) -> Node:
        start, opener = self.at, self.peek().sign
        parts = split(inside := self.bracket(), ",")
        if opener == "\\langle" and self.peek().kind == "_":
            self.at += 1
            return self.opaque(start, "real")
        if opener == "\\langle" and len(parts) == 2:
            return self.node("inner", start, *map(self.part, parts))
        if (
            opener == "\\langle"
            or len(parts) > 1
            or any(len(split(inside, sign)) > 1 for sign in (":", "\\mid"))
        ):
            raise Unread(f"{shown(self.items[start : self.at])} is a list or a set, not a number or a vector")
        beside = {
            *(item.sign for item in self.items[start - 1 : start]),
            self.peek().sign or self.peek().kind,
        }
        if opener == "(" and beside <= {"+", "-", "end"} and _TAG.fullmatch(shown(inside)):
            return self.opaque(start)
        node = self.part(inside)
        if opener == "\\{" and node.op not in ("add", "sub"):
            raise Unread(f"{shown(self.items[start : self.at])} may be a set")
        return node if node.op == "opaque" else replace(node, source=self.items[start : self.at])

    def fenced(self) -> Node:
        start, opener = self.at, self.peek().sign
        if opener in _CLOSING:
            self.at += 1
            self.bars.append(opener)
            inside = self.sum()
            self.bars.pop()
            if not self.take(*_CLOSING[opener]):
                raise Unread(
                    "the bars do not pair off in one way", "\\lvert and \\rvert, or \\lVert and \\rVert"
                )
        else:
            inside = self.part(self.bracket())
        op = _FENCES[opener]
        is_set = re.search("cal|scr", inside.name) or inside.name in self.symbols.indexing.sets
        if op == "abs" and inside.op == "symbol" and is_set and is_capital(inside.name):
            return self.opaque(start, "size")
        offset = int(self.peek().kind == "^")
        if op != "norm" or self.peek(offset).kind != "_":
            return self.node(op, start, inside)
        power, which = self.peek(), shown(self.peek(offset).parts[0])
        self.at += offset + 1
        source = (*self.items[start : self.at - offset - 1], self.items[self.at - 1])
        if which in ("F", "op", "Frm", "Fsf"):
            inside = replace(inside, hint="matrix")
        node = Node("norm", (inside,), source=source)
        if which != "2":
            mentions = frozenset(letters(source[-1:]))
            node = Node("symbol", (inside,), f"norm_{which}", "(", "size", mentions, source)
        return self.node("pow", start, node, self.part(power.parts[0])) if offset else node

    def named(self, head: Head, start: int) -> Node:
        """A name with its indices, but for any power."""
        name, below = self.symbols.subscript(head)
        above = split(head.above, ",") if head.above is not None else []
        loose = [] if below else list(head.below or ())
        if above and not all(self.symbols.indexing.is_index(part, self.symbols.integers()) for part in above):
            name, loose, above = f"{name}^({shown(head.above or ())})", [*loose, *head.above], []  # type: ignore[misc]
        shape = "_" * len(below) + "^" * len(above)
        args = tuple(self.part(index) for index in (*below, *above))
        mentions = frozenset(letters(tuple(loose)))
        return Node("symbol", args, name, shape, "", mentions, self.items[start : head.end])

    def symbol(self) -> Node:
        start, item = self.at, self.peek()
        head = read_head(self.items, start)
        if head.name == "Delta" and head.end == start + 1 and self.is_increment(self.peek(1)):
            head = read_head(self.items, start + 1)
            head = head._replace(name=f"Delta{head.name}")
        self.at = head.end
        node, powers = self.named(head, start), list(head.powers)
        if powers and self.symbols.takes_above(node.name, len(node.shape)) and self.is_index(powers[0]):
            node = replace(node, args=(*node.args, self.part(powers.pop(0))), shape=node.shape + "^")
        if node.name in ("e", "pi") and not node.shape and (node.name, 0) not in self.symbols.lets:
            called = any((node.name, 0) in each.called for each in self.symbols.within(SECTION))
            constant = not called or (node.name == "e" and bool(powers))
            node = Node(node.name, source=node.source) if constant and not head.primes else node
        if node.op == "symbol" and self.is_called(node, item, powers, head.primes):
            return self.called(node, head, powers, start)
        use = node.name, len(node.shape)
        function = node.name in ("f", "g", "h") and use in self.symbols.usages[REGION].called
        if function and use not in self.symbols.lets and head.end - start < len(self.items) and not self.bars:
            raise Unread(
                f"{node.name} is a function here, and stands with no argument", f"%@ let {node.name}: real"
            )
        operates = is_word(item) or item.text == "Pbb"
        if operates and head.end == start + 1 and use not in self.symbols.lets and self.starts_factor():
            raise Unread(
                f"{node.name} may be a factor or an operator", f"%@ let {node.name}: real, or brackets"
            )
        stem = node.name.removesuffix("dot")
        let = self.symbols.lets.get((stem, 1)) if node.shape == "_" else None
        if let and let.kind == "differentiable" and (stem != node.name) + head.primes == 1:
            node = self.node("slope", start, replace(node, name=stem, shape=let.key.shape))
        elif node.op == "symbol":
            key = self.symbols.key(node.name + "prime" * head.primes, node.shape)
            node = replace(node, name=key.name, shape=key.shape)
        for power in powers:
            node = self.raised(node, power, start)
        return node

    def is_increment(self, following: Item) -> bool:
        """Whether Δx is one name: so it is, unless Δ is a number in this formula."""
        if following.kind != "name" or is_word(following) or ("Delta", 0) in self.symbols.lets:
            return False
        own, near = (("Delta", 0) in each.bare for each in self.symbols.within(REGION))
        if near and not own:
            raise Unread(f"Delta {following.text} may be a product or one name", "%@ let \\Delta: real")
        return not own

    def is_index(self, script: Items) -> bool:
        return self.symbols.indexing.is_index(script, self.symbols.integers())

    def is_called(self, node: Node, item: Item, powers: list[Items], primes: int) -> bool:
        opener = self.peek().sign
        if opener not in ("(", "[") or self.at not in self.pairs:
            return False
        use = node.name, node.shape.count("_")
        if powers and (shown(powers[-1]) in ("T", *TRANSPOSES) or self.symbols.is_number(use)):
            return False
        inside = self.items[self.at + 1 : self.pairs[self.at]]
        if self.symbols.is_call(use, len(node.shape), inside, is_word(item), item.plain):
            after = self.peek(len(inside) + 2)  # a(x^k)^2 needs its brackets in a product too
            raised = after.kind == "^" and shown(after.parts[0]).isdigit()
            twice = raised and any(each.kind == "^" for _, each in outermost(inside))
            if twice and self.symbols.is_number(use) and (node.name, 1) not in self.symbols.lets:
                raise Unread(f"{node.name}({shown(inside)}) may be a product or a value", "\\cdot")
            return True
        primed = node.name + "prime" * primes, use[1]
        if primes and not is_sum(inside) and self.symbols.lets.keys().isdisjoint((use, primed)):
            name = node.name + "'" * primes
            raise Unread(f"{name}({shown(inside)}) may be a product or a derivative", f"%@ let {name}: real")
        return False

    def argument(self, items: Items) -> Node:
        """As a whole argument, π is a law or a policy, and not the number. Nor need P^n be a power."""
        node = self.part(items)
        if node.op in ("pow", "unsettled") and is_capital(node.args[0].name) and node.args[1].op == "symbol":
            return Node("opaque", (), shown(items), "?", "", frozenset(letters(items)), items)
        return replace(node, op="symbol", name="pi") if node.op == "pi" and not items[0].plain else node

    def called(self, node: Node, head: Head, powers: list[Items], start: int) -> Node:
        plain, inside = self.items[start].plain, self.bracket()
        if plain and self.peek().sign == "(":
            inside = (*inside, Item("sign", ","), *self.bracket())
        try:
            args = tuple(map(self.argument, split(inside, ",", ";")))
        except Unread:
            if plain:
                raise
            return self.opaque(start)
        if powers and (len(powers) > 1 or not shown(powers[0]).isdigit()):
            return self.opaque(start)
        stated = (node.name, len(node.shape) + len(args)) in self.symbols.lets
        if not stated and self.symbols.has_rival((node.name, node.shape.count("_")), inside):
            return self.opaque(start)
        key = self.symbols.key(node.name, node.shape + "(" * len(args), plain)
        node = replace(node, args=(*node.args, *args), shape=key.shape, source=self.items[start : self.at])
        undotted = replace(node, name=node.name.removesuffix("dot"))
        if undotted != node and node.shape == "(" and not head.primes:
            node = self.node("slope", start, undotted)
        if head.primes:
            other = any((node.name + "prime", 0) in each.bare for each in self.symbols.within(REGION))
            derived = head.primes == 1 and node.shape == "(" and not other
            node = (
                self.node("slope", start, node)
                if derived
                else replace(node, name=node.name + "prime" * head.primes)
            )
        return self.node("pow", start, node, self.part(powers[0])) if powers else node


def _paired(factors: list[Node]) -> list[Node]:
    """With each transposed factor joined to those that it acts on."""
    done: list[Node] = []
    for factor in reversed(factors):
        if factor.op != "transposed" or not done:
            done.insert(0, factor)
            continue
        count = 1
        while count < len(done) and _may_be_linear(done[count]):
            count += 1
        right = _multiplied(done[:count])
        done[:count] = [Node("inner", (factor.args[0], right), "T", source=factor.source + right.source)]
    return done


def _may_be_linear(factor: Node) -> bool:
    if factor.op in ("inner", "pow"):
        return (factor.name == "T" or factor.op == "pow") and is_capital(factor.args[0].name)
    return factor.op not in ("number", "norm", "abs", "sqrt", "exp", "log")


def _multiplied(factors: list[Node]) -> Node:
    return reduce(lambda a, b: Node("mul", (a, b), source=a.source + b.source), factors)
