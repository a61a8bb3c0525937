"""The capitals that may be matrices or operators: they act on something, and nothing shows them numbers."""

from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from functools import partial

from sgld_theory.tex.formulas.formula import Formula
from sgld_theory.tex.formulas.heads import is_capital_letter, is_function_like, is_vector_like
from sgld_theory.tex.formulas.nodes import Key, Node, declared
from sgld_theory.tex.formulas.sorts import MATRIX, VECTOR, Table, nearest, sort_of

_LINEAR = ("symbol", "add", "sub", "neg", "mul", "dot", "number", "max", "min")
_LIKE_THEIR_FIRST = ("div", "pow", "unsettled", "sum", "mean")
_OF_VECTORS = ("norm", "abs", "inner", "transposed", "grad", "variance", "opaque")


def acting(formulas: Sequence[Formula], table: Table, known: Container[Hashable]) -> Table:
    """Each such capital as a matrix. What one acts on is a vector, and so is the a of a^T x.

    The sorts in the `table` may be guesses. Those of the `known` symbols are not.
    """
    numbers = {key for each in formulas for key in _evidence(each, table)}
    found: Table = {}
    for formula in formulas:
        unsure = {
            node
            for node in formula.walk()
            if node.op == "symbol" and not (node.hint or declared(formula.lets, node.key))
            if node.key not in numbers and node.key not in known
        }
        sort = partial(sort_of, table=table, lets=formula.lets)
        for node in formula.walk():
            if _is_inverse(node) and node.args[0] in unsure:
                found[node.args[0].key] = MATRIX
            elif node.op == "symbol" and node.hint == MATRIX and not declared(formula.lets, node.key):
                found[node.key] = MATRIX
            elif node.op in ("mul", "dot"):
                found |= _roles(node, unsure, sort)
    return found


def _roles(product: Node, unsure: Container[Node], sort: Callable[[Node], str]) -> Table:
    left, right = nearest(product.args[0]), product.args[1]
    if _may_operate(product) and (left in unsure or left.name == "D"):
        return {left.key: MATRIX}
    if _may_transpose(product) and left in unsure and not is_capital_letter(left.name):
        linear = sort(right) == VECTOR or any(x in unsure and is_vector_like(x.name) for x in _summed(right))
        return {left.key: VECTOR} if linear else {}
    capitals = [x for x in _summed(left) if x in unsure and is_capital_letter(x.name) and "(" not in x.shape]
    if capitals and right.op == "symbol" and "(" not in right.shape and is_vector_like(right.name):
        return {x.key: MATRIX for x in capitals} | ({right.key: VECTOR} if right in unsure else {})
    linear = sort(right) == VECTOR or (right in unsure and is_capital_letter(right.name))
    linear |= nearest(right) in unsure and sort(product) == VECTOR
    return {x.key: MATRIX for x in capitals if linear and sort(x) != VECTOR}


def _summed(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args if node.op in _LINEAR[1:] else ():
        yield from _summed(arg)


def _may_transpose(product: Node) -> bool:
    left = product.args[0].args[-1] if product.args[0].op == "mul" else product.args[0]
    return product.op == "mul" and left.op == "unsettled" and left.args[1].name == "T"


def _may_operate(product: Node) -> bool:
    """As in Df(x)."""
    left, right = nearest(product.args[0]), product.args[1]
    operand = (
        product.op == "mul" and "(" in right.shape and (is_function_like(right.name) or left.name == "D")
    )
    return operand and is_capital_letter(left.name) and "(" not in left.shape


def _is_inverse(node: Node) -> bool:
    negative = node.op == "pow" and node.args[1].op == "neg" and node.args[1].args[0].name == "1"
    return negative and is_capital_letter(node.args[0].name) and "(" not in node.args[0].shape


def _evidence(formula: Formula, table: Table) -> Iterator[Key]:
    """A relation is surely between numbers unless it could be a linear one, as Ax <= b is."""
    nodes = list(formula.walk())
    linear = all(node.op in _LINEAR and "(" not in node.shape for node in nodes)
    products = any(
        node.op in ("mul", "dot") and is_capital_letter(nearest(node.args[0]).name) for node in nodes
    )
    ordered = any(sign in ("<", "<=", ">", ">=") for sign in formula.signs)
    sure = (not linear or (ordered and not products)) and len(formula.sides) > 1
    sure &= all(sort_of(side, table, formula.lets) not in (VECTOR, MATRIX) for side in formula.nodes())
    for side in formula.nodes():
        yield from _numbers(side, sure)


def _numbers(node: Node, sure: bool) -> Iterator[Key]:
    """The symbols that must be numbers, given whether the whole is sure to be one."""
    if node.op == "symbol":
        yield from [node.key] * sure
        sures = [mark != "(" for mark in node.shape]
    elif node.op in _LIKE_THEIR_FIRST:
        sures = [sure and not _is_inverse(node), *[node.op != "mean"] * len(node.args)]
    elif node.op == "mul" and (_may_operate(node) or _may_transpose(node)):
        sures = [False, sure and not _may_transpose(node)]
    else:
        sures = [sure if node.op in _LINEAR else node.op not in _OF_VECTORS] * len(node.args)
    for arg, each in zip(node.args, sures, strict=False):
        yield from _numbers(arg, each)
