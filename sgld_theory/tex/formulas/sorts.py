"""Which symbols are numbers, vectors and matrices, from how they are used."""

from collections.abc import Hashable, Mapping, Sequence

from sgld_theory.expr.signature import COMPARISONS, MEANS, Sort
from sgld_theory.expr.statement import KINDS
from sgld_theory.tex.formulas.formula import Formula
from sgld_theory.tex.formulas.heads import is_capital
from sgld_theory.tex.formulas.nodes import Lets, Node, declared

REAL, VECTOR, MATRIX = "real", "vector", "matrix"
# By a symbol's key, or by its key and the position of an argument. What is missing is not known.
Table = dict[Hashable, str]
_HINTS = {"size": REAL, "chance": REAL}
_LIKE_FIRST = ("neg", "div", "sum", "mean", "unsettled")
_ROUNDS = 4


def sort_of(node: Node, table: Mapping[Hashable, str], lets: Lets) -> str:
    """Empty if it is not known."""

    def of(position: int) -> str:
        return sort_of(node.args[position], table, lets)

    op = node.op
    if node.is_named:
        if let := declared(lets, node.key):
            return VECTOR if KINDS[let.kind] & Sort.VECTOR else REAL
        return _HINTS.get(node.hint, node.hint) or table.get(node.key, "")
    if node.hint == MATRIX or op == "transposed":
        return MATRIX
    if op in ("add", "sub"):
        return of(1) or of(0)
    if op in _LIKE_FIRST:
        return of(0)
    if op in ("mul", "dot"):
        left, right = of(0), of(1)
        if VECTOR in (left, right):
            return REAL if left == right and op == "dot" else MATRIX if right == MATRIX else VECTOR
        return "" if not right else MATRIX if MATRIX in (left, right) else left
    if op == "inner" and node.name:
        left, right = of(0), of(1)
        return right if MATRIX in (left, right) else "" if not left and _is_capital(node.args[0]) else REAL
    if op == "number":
        return "" if node.name == "0" else REAL
    return VECTOR if op == "grad" else MATRIX if op in ("pow", "max") and of(0) == MATRIX else REAL


def nearest(left: Node) -> Node:
    """Of what stands on the left of a product, the part that touches the right."""
    while left.op in ("mul", "pow", "neg", "unsettled"):
        left = left.args[-1 if left.op == "mul" else 0]
    return left


def _is_capital(node: Node) -> bool:
    return node.op == "symbol" and is_capital(node.name)


def infer(formulas: Sequence[Formula], first: Table, then: Mapping[Hashable, str], last: Table) -> Table:
    """The evidence is taken in order, and the first for each symbol stands.

    It is: `first`; what a norm, a root or the like must hold; `then`; that an inequality is between numbers;
    `last`; and that in a product which is a vector, the vector is the last factor.
    """
    learner = _Learner(dict(first))
    named = {node.key for formula in formulas for node in formula.walk() if node.is_named}
    keys: list[Hashable] = [*named, *((key, i) for key in named for i in range(len(key.shape)))]
    for learner.stage, known in enumerate(({}, then, last)):
        for key in keys:
            if key in known:
                learner.table.setdefault(key, known[key])
        for _ in range(_ROUNDS):
            size = len(learner.table)
            for formula in formulas:
                learner.chain(formula)
            if size == len(learner.table):
                break
    return learner.table


class _Learner:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.lets: Lets = {}
        self.stage = 0

    def of(self, node: Node) -> str:
        return sort_of(node, self.table, self.lets)

    def chain(self, formula: Formula) -> None:
        self.lets = formula.lets
        ordered = any(sign in ("<", "<=", ">", ">=") for sign in formula.signs)
        self.alike(formula.nodes(), REAL if ordered and self.stage else "")

    def alike(self, nodes: Sequence[Node], want: str) -> None:
        want = want or next(filter(None, map(self.of, nodes)), "")
        for node in nodes:
            self.visit(node, want)

    def visit(self, node: Node, want: str) -> None:
        op, args = node.op, node.args
        if node.is_named:
            self.named(node, want)
        elif op in ("add", "sub"):
            self.alike(args, want)
        elif op in ("mul", "dot"):
            self.product(node, want)
        elif op == "inner" and node.name and self.of(args[0]) != VECTOR and _is_capital(args[0]):
            self.visit(args[0], MATRIX if self.stage > 1 else "")
            self.visit(args[1], VECTOR if want == VECTOR else "")
        elif op == "grad":
            self.table.setdefault((args[0].key, len(args[0].args) - 1), VECTOR)
            self.visit(args[0], REAL)
        elif op in ("norm", "inner", "transposed"):
            for arg in args:
                self.visit(arg, MATRIX if op == "transposed" and _is_capital(arg) else VECTOR)
        elif op == "abs":  # some authors write a norm so
            self.visit(args[0], self.of(args[0]) or (REAL if self.stage > 1 else ""))
        elif op == "unsettled":
            self.visit(args[0], want if want != REAL else "")
        elif op in COMPARISONS:
            self.alike(args, "" if op in ("==", "!=") else REAL)
        else:
            inverse = op == "pow" and args[1].op == "neg" and _is_capital(args[0]) and want != REAL
            for position, arg in enumerate(args):
                free = (op in MEANS and (position or op == "variance")) or (inverse and not position)
                self.visit(arg, want if op in _LIKE_FIRST and not position else "" if free else REAL)

    def named(self, node: Node, want: str) -> None:
        let = declared(self.lets, node.key)
        if not let and (sort := _HINTS.get(node.hint, node.hint) or want):
            self.table.setdefault(node.key, sort)
        for position, (mark, arg) in enumerate(zip(node.shape, node.args, strict=False)):
            if mark in "_^":
                self.visit(arg, REAL)
            elif let and let.kind in ("function", "projection"):
                self.visit(arg, VECTOR)
            elif node.hint in ("size", REAL):
                self.visit(arg, VECTOR if node.name.startswith("norm_") else REAL if mark == "(" else "")
            else:
                if sort := self.of(arg):
                    self.table.setdefault((node.key, position), sort)
                self.visit(arg, self.table.get((node.key, position), ""))

    def product(self, node: Node, want: str) -> None:
        (left, right), guess = node.args, self.stage > 1
        a, b = self.of(left), self.of(right)
        near = nearest(left)
        capital = _is_capital(near) and not declared(self.lets, near.key)
        if (
            b == VECTOR
            and capital
            and (node.op == "mul" or want != REAL)
            and self.of(near) == VECTOR
            and not near.hint
        ):
            self.table[near.key] = a = MATRIX
        if node.op == "dot" and want == REAL and VECTOR in (a, b):
            wants = VECTOR, VECTOR
        elif b == VECTOR:
            if capital and guess:
                self.table.setdefault(near.key, MATRIX)
            wants = a or (REAL if not capital and (guess or node.op == "mul") else ""), b
        elif want == REAL or (a == VECTOR and node.op == "mul"):
            wants = a or REAL, REAL
        elif want == VECTOR and b == REAL:
            wants = VECTOR, b
        elif want == VECTOR and (a or guess):
            wants = a, VECTOR
        else:
            wants = a, b or (MATRIX if a == MATRIX and guess and _is_capital(right) else "")
        self.visit(left, wants[0])
        self.visit(right, wants[1])
