"""Parsed formulas as sorted terms, with a declaration for each of their names."""

from collections import ChainMap
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from sgld_theory.errors import InputError
from sgld_theory.expr.signature import BINDERS, MEANS, RANGES, Sort
from sgld_theory.expr.statement import Declaration, Scope, Statement
from sgld_theory.expr.term import ONE, ZERO, Relation, Term, number, variable
from sgld_theory.tex.formulas.heads import is_projection, stem
from sgld_theory.tex.formulas.items import Unread, letters, shown
from sgld_theory.tex.formulas.nodes import Key, Let, Lets, Node, declared
from sgld_theory.tex.formulas.operators import PLAIN
from sgld_theory.tex.formulas.randomness import Randomness, atoms
from sgld_theory.tex.formulas.sorts import MATRIX, VECTOR, nearest, sort_of

Classes = tuple[tuple[str, tuple[Node, ...]], ...]


class _Beyond(Exception):
    """A piece has no term, and what holds it must be opaque."""


@dataclass(frozen=True)
class Knowledge:
    """What was inferred of the symbols that are not declared."""

    sorts: Mapping[Hashable, str]
    randomness: Randomness = field(default_factory=Randomness)
    classes: Mapping[Key, Classes] = field(default_factory=dict)
    continuous: frozenset[str] = frozenset()  # the letters of continuous time
    smooth: frozenset[Key] = frozenset()  # the functions that are differentiated or integrated
    gaussian: Mapping[Key, str] = field(default_factory=dict)  # with the letter of the dimension, if any


class Builder:
    """Builds the terms of one link and of its premises, in which each symbol has one name and one sort."""

    def __init__(self, lets: Lets, knowledge: Knowledge) -> None:
        self.own_lets, self.knowledge = lets, knowledge
        self.lets: Lets = lets
        self.sorts: Mapping[Hashable, str] = knowledge.sorts
        self.names: dict[Key, str] = {}
        self.scope = Scope()
        self.vague: set[str] = set()  # the names that stand for something of which the paper knows more
        self.mentions: dict[str, frozenset[str]] = {}
        self.hints: dict[str, str] = {}
        self.bound: list[str] = []
        self.present = {key for key in knowledge.sorts if isinstance(key, Key)}

    def visiting(self, lets: Lets, sorts: Mapping[Hashable, str]) -> None:
        """The next formulas come from where these hold. They settle only what is open here."""
        self.lets = lets if lets is self.own_lets else ChainMap(self.own_lets, lets)  # type: ignore[arg-type]
        self.sorts = ChainMap(self.knowledge.sorts, sorts)  # type: ignore[arg-type]

    def relation(self, left: Node | Unread, sign: str, right: Node | Unread) -> Relation:
        for side in left, right:
            if isinstance(side, Unread):
                raise Unread(str(side), side.hint)
        assert isinstance(left, Node) and isinstance(right, Node)  # noqa: PT018
        if sign[0] == "\\":
            raise Unread(f"{sign} is none of =, ≠, <, ≤, > and ≥")
        try:
            return Relation(self.term(left), sign.replace(":=", "=="), self.term(right))
        except InputError as error:
            raise Unread(f"its sorts do not fit: {str(error).split(':')[0]}", "%@ let x: vector") from None

    def term(self, node: Node) -> Term:
        self.bound = []
        try:
            return self._term(node)
        except _Beyond:
            name = next((x.name for x in node.walk() if x.op == "symbol" and self._sort(x) == MATRIX), "")
            hint = f"%@ let {name}: real, if it is a number" * bool(name)
            raise Unread(f"{name or 'a side'} is taken for a matrix or an operator", hint) from None
        except InputError as error:
            raise Unread(f"its sorts do not fit: {str(error).split(':')[0]}", "%@ let x: vector") from None

    def declarations(self, statements: Iterable[Statement | Term]) -> list[Declaration]:
        """Of the names in these, and in the declarations themselves. A real number needs none."""
        found: dict[str, Declaration] = {}
        waiting = list(statements)
        while waiting:
            for part in leaves(waiting.pop(0)):
                if part.name in self.scope and part.name not in found:
                    found[part.name] = each = self.scope[part.name]
                    waiting += parameters(each)
        return [each for each in found.values() if each.kind != "real" or each.indices]

    def signs(self, statements: Iterable[Statement]) -> Iterator[Relation]:
        """What the notation says of opaque pieces: a norm is not negative, and a probability is at most 1."""
        signed = {name for name, hint in self.hints.items() if hint in ("size", "chance")}
        relations = [
            e for e in statements if isinstance(e, Relation) and any(x.name in signed for x in leaves(e))
        ]
        terms = (part for each in relations for part in each.terms())
        for part in dict.fromkeys(part for term in terms for part in term.subterms(closed=BINDERS)):
            if part.op != "number" and part.name in signed:
                yield part >= ZERO
                if self.hints[part.name] == "chance":
                    yield part <= ONE

    def _sort(self, node: Node) -> str:
        return sort_of(node, self.sorts, self.lets)

    def _term(self, node: Node) -> Term:
        if self._sort(node) == MATRIX:
            raise _Beyond
        depth = len(self.bound)
        try:
            return self._built(node)
        except _Beyond:
            del self.bound[depth:]
            sort = self._sort(node)
            if not node.source or node.op in ("add", "sub", "neg") or not (sort or node.is_named):
                raise
            hint = "size" if node.op == "norm" or node.hint == "size" else sort
            piece = Node("opaque", (), shown(node.source), "?", hint, frozenset(letters(node.source)))
            random = self.knowledge.randomness.random
            return self._named(piece, any(atom.key in random for atom in atoms(node, deep=False)))

    def _built(self, node: Node) -> Term:
        op, args = node.op, node.args
        if op == "number":
            return number(node.name)
        if node.is_named:
            return self._named(node)
        if op in ("grad", "slope"):
            return self._derivative(op, args[0])
        if op in BINDERS:
            return self._binder(node)
        terms = tuple(map(self._term, args))
        near = nearest(args[0]) if op == "mul" and terms[1].sort & Sort.VECTOR else node
        if near.op == "opaque" and not near.hint:  # it may be a matrix
            raise _Beyond
        if op == "neg":
            return _negated(terms[0])
        if op == "abs" and terms[0].sort & Sort.VECTOR:
            op = "norm"
        if op == "dot":
            op = "inner" if all(term.sort & Sort.VECTOR for term in terms) else "mul"
        if (node.op, op) == ("dot", "inner") and any(arg.op == "div" for arg in args):
            raise Unread("a dot beside a fraction may be an inner product or not", "\\langle and \\rangle")
        if op in MEANS and node.name:
            terms += self._given(node)
        return Term(op, terms)

    def _binder(self, node: Node) -> Term:
        body, x, *limits = node.args
        ends = [self._index(end) if node.op in RANGES else self._term(end) for end in limits or [x]]
        name = self._name(x.key)
        if x.op != "symbol" or x.shape or (name in self.scope and self.scope[name]().sort):
            raise _Beyond
        self.scope.setdefault(name, Declaration(name, "real")) if not declared(self.lets, x.key) else None
        self.bound.append(x.name)
        inside = self._term(body)
        self.bound.pop()
        if inside.sort & Sort.VECTOR and node.op != "sum":
            raise _Beyond
        return Term(node.op, (inside, variable(name), *ends))

    def _index(self, node: Node) -> Term:
        """A name that serves as an index is whole, unless it is declared otherwise."""
        term = self._term(node)
        for part in node.walk() if not any(each.op in ("floor", "ceil") for each in node.walk()) else ():
            name = self.names.get(part.key, "") if part.op == "symbol" else ""
            if name and part.name not in self.bound and self.scope[name].kind == "real":
                if declared(self.lets, part.key):
                    raise Unread(f"{name} is an index, and is declared real", f"%@ let {name}: integer")
                self.scope[name] = replace(self.scope[name], kind="integer")
        bound = {self.names[Key(name)] for name in self.bound}
        if not self.scope.whole(term, self.scope.integers | bound):
            raise _Beyond
        return term

    def _given(self, mean: Node) -> tuple[Term, ...]:
        """What a subscript leaves fixed: one opaque random thing, and those that are seen to be fixed."""
        counters = tuple(Node("symbol", name=name) for name in sorted(mean.mentions & set("kt")))
        rest = Node(
            "symbol",
            counters,
            f"given in E_{mean.name if len(mean.name) == 1 else f'({mean.name})'}",
            "_" * len(counters),
            "real",
            mean.mentions - set("kt"),
        )
        known = self.knowledge.randomness.known.get(mean.name, [])
        terms = [self._named(rest, random=True)]
        self.vague.add(terms[0].name)
        for atom in known:
            if (
                atom.key in self.present & self.knowledge.randomness.random
                and "(" not in atom.shape
                and self._sort(atom) != MATRIX
            ):
                terms.append(self._term(atom))
        return tuple(terms)

    def _derivative(self, op: str, call: Node) -> Term:
        if call.op != "symbol" or not call.args:
            raise _Beyond
        value = self._named(call)
        function = self.scope[value.name]
        if op == "grad" and function.kind == "function":
            return function.gradient(*value.args)
        if op == "slope" and function.kind == "differentiable":
            x = value.args[0] if value.args[0].op == "variable" else variable("t'")
            return Term("derivative", (function(x), x, value.args[0]))
        name, hint = (f"grad_{call.name}", VECTOR) if op == "grad" else (f"{call.name}prime", "")
        vector = op == "slope" and value.args[-1].sort & Sort.VECTOR
        random = bool(value.declared & Sort.RANDOM)
        return self._named(replace(call, name=name, hint=VECTOR if vector else hint), random)

    def _name(self, key: Key) -> str:
        if key not in self.names:
            name = key.name
            declared_otherwise = (name, len(key.shape)) not in self.lets and any(
                name == n for n, _ in self.lets
            )
            reserved = (name in PLAIN and key.shape) or (name in ("e", "pi") and not key.shape)
            name += "_" * bool(declared_otherwise or reserved)
            while name in self.scope or name in self.names.values():
                name += "_"
            self.names[key] = name
        return self.names[key]

    def _named(self, node: Node, random: bool = False) -> Term:
        let = declared(self.lets, node.key)
        varying = (name for name in dict.fromkeys(self.bound) if {name, stem(name)} & node.mentions)
        inner = [Node("symbol", name=name) for name in varying]
        timed = any(part.name in self.knowledge.continuous for arg in node.args for part in arg.walk())
        marks = node.shape if node.op == "symbol" else ""
        key = Key(node.name, node.shape + "?" * len(inner))
        known = self.scope.get(self.names.get(key, ""))
        loose = known.arbitrary if known else timed or bool(inner)
        if let and not known:
            known = self._declare(key, let)
        whole = known.whole_indices if known else 0 if loose else len(marks) - marks.count("(")
        args = [self._index(x) if i < whole else self._term(x) for i, x in enumerate(node.args[: len(marks)])]
        args += map(self._term, inner)
        if not known:
            known = self._infer(
                node, key, args, loose, random or node.key in self.knowledge.randomness.random
            )
        return known(*args)

    def _declare(self, key: Key, let: Let) -> Declaration:
        name = self._name(key)
        self.scope[name] = Declaration(name, let.kind, let.indices, arbitrary=let.arbitrary)
        dimension = self._index(let.dimension) if let.dimension else None
        self.scope[name] = replace(self.scope[name], classes=self._classes(let.classes), dimension=dimension)
        return self.scope[name]

    def _classes(self, classes: Classes) -> tuple[tuple[str, tuple[Term, ...]], ...]:
        return tuple((word, tuple(map(self._term, args))) for word, args in classes)

    def _infer(self, node: Node, key: Key, args: list[Term], loose: bool, random: bool) -> Declaration:
        name, vector = self._name(key), self._sort(node) == VECTOR
        kind = " ".join(["random"] * random + ["vector"] * vector) or "real"
        indices = tuple(f"i{n}" if n else "k" for n in range(len(args)))
        called = node.shape.count("(")
        found = Declaration(name, kind, indices, arbitrary=bool(args) and bool(loose or called))
        if called == 1 and not (loose or random or node.hint) and args[-1].sort & Sort.VECTOR:
            if not vector:
                found = Declaration(name, "function", indices[:-1])
            elif is_projection(node.name):
                found = Declaration(name, "projection", indices[:-1])
        elif key.shape == "(" and kind == "real" and key in self.knowledge.smooth and not args[0].sort:
            found = Declaration(name, "differentiable", ("t",))
        elif key in self.knowledge.gaussian and not found.arbitrary:
            size = Node("symbol", name=self.knowledge.gaussian[key] or "dimension")
            dimension = self._index(size) if vector else None
            found = Declaration(name, "gaussian" + " vector" * vector, indices, dimension=dimension)
        self.scope[name] = found
        if found.kind == "function" and (classes := self.knowledge.classes.get(key)):
            try:
                built = self._classes(classes)
            except (InputError, _Beyond):
                built = ()
            steady = tuple(each for each in built if not any(arg.sort for arg in each[1]))
            self.scope[name] = replace(found, classes=steady)
        self.mentions[name], self.hints[name] = node.mentions, node.hint
        indexed = any(Key(letter) in self.present or (letter, 0) in self.lets for letter in node.mentions)
        kinds = {let.kind for (other, _), let in self.lets.items() if other == key.name}
        namesake = name != key.name and (bool(key.shape) or not kinds <= {"real", "integer", "vector"})
        part = key.name.endswith(("plus", "minus"))  # it may be the positive or negative part of another
        if "?" in key.shape or " " in name or called or indexed or namesake or part:
            self.vague.add(name)
        return self.scope[name]


@lru_cache(maxsize=4096)
def leaves(statement: Statement | Term) -> tuple[Term, ...]:
    """The variables, and the values of sequences and functions."""
    return tuple(part for part in statement.subterms() if part.name and part.op != "number")


def _negated(term: Term) -> Term:
    """As it is typed: -a*b."""
    return term.with_args(_negated(term.args[0]), term.args[1]) if term.op in ("mul", "div") else -term


def parameters(declaration: Declaration) -> list[Term]:
    dimension = [declaration.dimension] if declaration.dimension else []
    return [*dimension, *(arg for _, args in declaration.classes for arg in args)]
