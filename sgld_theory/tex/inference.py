"""The sorts, classes and randomness of a paper's symbols, region by region."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from sgld_theory.tex import cues
from sgld_theory.tex.formulas.capitals import acting
from sgld_theory.tex.formulas.formula import Formula
from sgld_theory.tex.formulas.heads import is_capital, read_head
from sgld_theory.tex.formulas.items import Item, Items, Unread
from sgld_theory.tex.formulas.nodes import Key, Lets, Node
from sgld_theory.tex.formulas.parser import parse
from sgld_theory.tex.formulas.randomness import infer_randomness
from sgld_theory.tex.formulas.sorts import MATRIX, VECTOR, Table, infer, sort_of
from sgld_theory.tex.formulas.symbols import CHAPTER, Symbols
from sgld_theory.tex.formulas.terms import Classes, Knowledge
from sgld_theory.tex.formulas.usage import Indexing, Usage, usage
from sgld_theory.tex.model import Fact, Region
from sgld_theory.tex.source.document import Scope
from sgld_theory.tex.source.notes import Note
from sgld_theory.tex.source.prose import FORMULA

_ANY = Key("")  # a class that the text gives to no function by name


@dataclass
class _Chapter:
    indexing: Indexing
    usage: Usage = field(default_factory=Usage)
    regions: list[Region] = field(default_factory=list)


def _home(scope: Scope) -> Scope:
    """The scope that names a region: the outermost theorem, proof or example, or else the section."""
    inner = [each for each in scope.outwards() if each.kind in ("result", "proof", "aside")]
    if not inner:
        return scope.nearest("section") or scope
    return _home(inner[-1].proves) if inner[-1].proves else inner[-1]


class Inference:
    def __init__(self, printed: Sequence[tuple[Scope, Items]]) -> None:
        """`printed` holds every formula of the paper."""
        by_chapter: dict[Scope | None, list[Items]] = defaultdict(list)
        for scope, items in printed:
            by_chapter[scope.nearest("chapter")].append(items)
        self.chapters: dict[Scope | None, _Chapter] = defaultdict(lambda: _Chapter(Indexing(())))
        self.chapters.update({scope: _Chapter(Indexing(each)) for scope, each in by_chapter.items()})
        self.regions: dict[Scope, Region] = {}
        self.sections: dict[Scope | None, Usage] = defaultdict(Usage)
        self.whole = Usage()
        self.homes: dict[Formula, Region] = {}
        self.notes: dict[Formula, Note] = {}
        for scope, items in printed:
            found = usage(items, self.chapter(scope).indexing)
            for each in self.usages(scope):
                each.update(found)

    def chapter(self, scope: Scope) -> _Chapter:
        return self.chapters[scope.nearest("chapter")]

    def region(self, scope: Scope) -> Region:
        if (home := _home(scope)) not in self.regions:
            self.regions[home] = Region(home)
            self.chapter(home).regions.append(self.regions[home])
        return self.regions[home]

    def usages(self, scope: Scope) -> list[Usage]:
        section = self.sections[scope.nearest("section")]
        return [self.region(scope).usage, section, self.chapter(scope).usage, self.whole]

    def symbols(self, scope: Scope, lets: Lets, written: Iterable[Items] = ()) -> Symbols:
        indexing, own = self.chapter(scope).indexing, Usage()
        for items in written:
            own.update(usage(items, indexing))
        return Symbols(lets, indexing, [own, *self.usages(scope)])

    def read(self, scope: Scope, formula: Formula, table: Table | None = None) -> None:
        symbols = self.symbols(scope, formula.lets, [_joined(formula)])
        formula.read(
            symbols
            if table is None
            else replace(symbols, sort=partial(sort_of, table=table, lets=formula.lets))
        )

    def add(self, scope: Scope, formulas: Iterable[Formula]) -> None:
        region = self.region(scope)
        for formula in formulas:
            if formula not in self.homes:
                self.read(scope, formula)
                region.formulas.append(formula)
                self.homes[formula] = region

    def annotated(self, note: Note, scope: Scope, formulas: Sequence[Formula]) -> None:
        for formula in formulas if note.keyword == "assume" else ():
            numbers = usage(_joined(formula), self.chapter(scope).indexing).bare
            for each in self.usages(scope)[:-1]:  # not the whole paper
                each.bare |= numbers
        self.add(scope, formulas)
        self.notes |= dict.fromkeys(formulas, note)

    def sentence(self, sentence: str, formulas: Sequence[Items], scope: Scope, lets: Lets) -> None:
        region, symbols = self.region(scope), self.symbols(scope, lets)
        written = [formulas[int(number)] for number in re.findall(FORMULA, sentence)]
        for items, sort in (
            *(m for each in written for m in cues.memberships(each)),
            *cues.nouns(sentence, formulas),
        ):
            with suppress(Unread):
                node = parse(items, symbols)
                if node.op == "symbol" and sort == "random":
                    region.random.add(node.key)
                elif node.op == "symbol":
                    region.said.setdefault(node.key, sort)
        for items, dimension in cues.gaussians(sentence, formulas):
            with suppress(Unread):
                region.gaussian[parse(items, symbols).key] = dimension
        region.random |= region.gaussian.keys()
        for subjects, word, parameters in cues.classes(sentence, formulas):
            with suppress(Unread):
                key = next(self.functions(subjects, symbols), _ANY)
                found = word, tuple(parse(items, symbols) for items in parameters)
                plain = all(node.op != "unsettled" for each in found[1] for node in each.walk())
                if plain and word not in dict(region.classes.get(key, ())):
                    region.classes[key] = (*region.classes.get(key, ()), found)

    def functions(self, subjects: Sequence[Items], symbols: Symbols) -> Iterator[Key]:
        for items in subjects:
            if items and items[0].kind == "name":
                head = read_head(items, 0)
                name, indices = symbols.subscript(head)
                alone = head.end == len(items) or items[head.end].sign == "("
                if alone and any((name, len(indices)) in each.called for each in symbols.within(CHAPTER)):
                    yield Key(name, "_" * len(indices) + "(")

    def settle(self, facts: Sequence[Fact]) -> None:
        constants: dict[Scope | None, set[Key]] = defaultdict(set)
        for fact in facts:
            nodes = list(fact.formula.walk())
            if fact.groups:
                continue
            if "==" not in fact.formula.signs and all(
                node.op in _ARITHMETIC and not node.shape for node in nodes
            ):
                constants[fact.scope.nearest("chapter")] |= {
                    node.key for node in nodes if node.op == "symbol"
                }
        for scope, chapter in self.chapters.items():
            earlier: Table = {}
            classes: dict[Key, Classes] = {}
            gaussian: dict[Key, str] = {}
            matrices: set[Hashable] = set()
            for region in chapter.regions:
                outer = {key: each for key, each in gaussian.items() if key not in region.random}
                region.knowledge = replace(
                    self.know(region, earlier, classes, matrices), gaussian=outer | region.gaussian
                )
                matrices |= {key for key, sort in region.said.items() if sort == MATRIX}
                earlier.update(region.knowledge.sorts)
                if region.scope.kind == "section":
                    classes.update(region.knowledge.classes)
                    gaussian |= {key: each for key, each in region.gaussian.items() if key.shape}
            chances = partial(infer_randomness, constants=constants[scope], indices=chapter.indexing.letters)
            formulas = [formula for region in chapter.regions for formula in region.formulas]
            whole = chances(formulas, {key for region in chapter.regions for key in region.random})
            for region in chapter.regions:
                # A plain small letter soon means something else, so it is random only where that is seen.
                lasting = [
                    node.key
                    for formula in region.formulas
                    for node in formula.walk()
                    if node.key in whole.random and (node.shape or is_capital(node.name))
                ]
                own = chances(region.formulas, {*region.random, *lasting})
                known = {kind: own.known.get(kind) or each for kind, each in whole.known.items()}
                region.knowledge = replace(region.knowledge, randomness=replace(own, known=known))

    def know(
        self, region: Region, earlier: Table, outer: dict[Key, Classes], matrices: set[Hashable]
    ) -> Knowledge:
        """One of the `matrices` that the text has named stays so in a product that is no number."""
        classes = {key: each for key, each in region.classes.items() if key != _ANY}
        guesses: Table = {(key, len(key.shape) - 1): VECTOR for key in (*outer, *classes)}
        table = infer(region.formulas, region.said, earlier, guesses)
        stepped = (x for each in region.formulas for x in each.walk() if x.shape == "_" and x.args[0].args)
        whole = earlier | table
        iterates = {x.key for x in stepped if whole.get(Key(x.name)) == VECTOR != table.get(x.key)}
        guesses |= dict.fromkeys(iterates, VECTOR)  # x_{k+1} is like x, unless something says otherwise
        products = [node for each in region.formulas for node in each.walk() if node.op == "mul"]
        again = {x.args[0].key for x in products if sort_of(x, table, {}) in (VECTOR, MATRIX)} & matrices
        known = {*region.said, *region.random}
        first = acting(region.formulas, table, known) | dict.fromkeys(again, MATRIX) | region.said
        changed = any(table.get(key) != sort for key, sort in first.items())
        table = infer(region.formulas, first, earlier, guesses) if changed else table
        unsettled = [each for each in region.formulas if any(node.op == "unsettled" for node in each.walk())]
        for formula in unsettled:
            self.read(region.scope, formula, table)
        if unsettled or iterates:
            table = infer(region.formulas, first, earlier, guesses)
        nodes = [node for formula in region.formulas for node in formula.walk()]
        differentiated = {node.args[0].key for node in nodes if node.op == "grad"}
        classes = {**outer, **classes}
        if len(differentiated) == 1 and (key := differentiated.pop()):
            unnamed = [
                each for each in region.classes.get(_ANY, ()) if each[0] not in dict(classes.get(key, ()))
            ]
            stronger = "strongly_convex" in dict(classes.get(key, ()))
            classes[key] = (
                *classes.get(key, ()),
                *(each for each in unnamed if not (stronger and each[0] == "convex")),
            )
        smooth = frozenset(part.key for node in nodes if node.op in _CALCULUS for part in _calls(node))
        continuous = frozenset(self.chapter(region.scope).indexing.continuous)
        return Knowledge(table, classes=classes, continuous=continuous, smooth=smooth)


_ARITHMETIC = ("number", "symbol", "add", "sub", "neg", "mul", "dot", "div", "pow", "sqrt")
_CALCULUS = ("slope", "derivative", "integral")


def _joined(formula: Formula) -> Items:
    return tuple(item for side in formula.written for item in (*side, Item("sign", "<=")))[:-1]


def _calls(node: Node) -> Iterator[Node]:
    return (part for part in node.args[0].walk() if part.shape == "(" and not part.hint)
