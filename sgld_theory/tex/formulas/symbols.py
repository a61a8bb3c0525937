"""What a printed name is in its place: which symbol, with which indices, and whether a bracket calls it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sgld_theory.tex.formulas.heads import Head, is_function_like, is_projection, label
from sgld_theory.tex.formulas.items import Items, Unread, letters, shown, split
from sgld_theory.tex.formulas.nodes import Key, Lets, Node
from sgld_theory.tex.formulas.usage import Indexing, Usage, Use, is_argument, is_sum, separators

FORMULA, REGION, SECTION, CHAPTER, PAPER = range(5)  # how far a name's uses are looked for


@dataclass(frozen=True)
class Symbols:
    """`usages` run from the formula outwards. `sort` says what a node is, once that is inferred."""

    lets: Lets
    indexing: Indexing
    usages: Sequence[Usage]
    sort: Callable[[Node], str] | None = None

    def within(self, reach: int) -> Sequence[Usage]:
        return self.usages[: reach + 1]

    def integers(self) -> list[str]:
        return [name for (name, count), let in self.lets.items() if let.kind == "integer" and not count]

    def subscript(self, head: Head) -> tuple[str, list[Items]]:
        if head.below and self.lets:
            if any((head.name + label(head.below), count) in self.lets for count in (0, 1)):
                return head.name + label(head.below), []
            parts = self.indexing.parts(head.below, self.integers())
            loose = split(head.below, ",")
            others = {name for name, _ in self.lets} - set(self.integers())
            if not parts and all(len(n) == 1 or n == "tau" for n in letters(head.below)):
                parts = [] if others & set(letters(head.below)) or not any(letters(head.below)) else loose
            for count in range(len(parts), len(parts) + 2) if parts else ():
                if (let := self.lets.get((head.name, count))) and len(let.indices) >= len(parts):
                    return head.name, parts
            if parts and set(letters(head.below)) & set(self.integers()):
                return head.name, parts
        return self.indexing.subscript(head)

    def key(self, name: str, shape: str, plain: bool = False) -> Key:
        """In plain text, w(k) is the paper's w_k."""
        let = self.lets.get((name, len(shape)))
        if let and (plain or not let.exact):
            return let.key
        if plain and (name, len(shape)) in self.indexing.sequences:
            return Key(name, "_" * len(shape))
        return Key(name, shape)

    def takes_above(self, name: str, count: int) -> bool:
        """Whether a declaration says that a superscript on this name is an index."""
        let = self.lets.get((name, count + 1))
        if not let or len(let.indices) <= count:
            return False
        return (
            "^" in let.key.shape
            if let.exact
            else (name, count) not in self.lets and not self.is_indexed(let.key)
        )

    def is_indexed(self, key: Key) -> bool:
        return (key.name, len(key.shape)) in self.indexing.sequences

    def is_number(self, use: Use) -> bool:
        return use in self.lets or any(use in each.bare for each in self.usages)

    def is_function(self, use: Use) -> bool:
        return use not in self.lets and any(use in each.called for each in self.within(SECTION))

    def has_rival(self, use: Use, inside: Items) -> bool:
        """Whether the same name takes as many arguments, parted otherwise: I(X; Y, Z) is not I(X, Y; Z)."""
        own = separators(inside)
        others = (signs for name, signs in self.usages[PAPER].listed if name == use and signs != own)
        return ";" in own and any(len(signs) == len(own) for signs in others)

    def may_label(self, use: Use, script: Items) -> bool:
        """Whether a superscript may be an index or a label, even if the name is that of a number."""
        if use in self.lets or not any(letters(script)) or any(each.kind == "frac" for each in script):
            return False
        (name, indices), near = use, self.within(SECTION)
        if self.indexing.is_index(script) and (indices or any(use in each.started for each in near)):
            return True
        if shown(script) == "pi" and not script[0].plain:
            return True
        places = near if indices or "_" in name else self.usages
        return not any(use in each.unraised for each in places)

    def is_call(self, use: Use, count: int, inside: Items, word: bool, plain: bool) -> bool:
        """Whether a name with `count` indices so far is a function of the bracket that follows it."""
        name, listed = use[0], len(split(inside, ",", ";"))
        takes = (let := self.lets.get((name, count + listed))) and (
            plain or not let.exact or "(" in let.key.shape[count:]
        )
        takes = takes or (
            plain and (let := self.lets.get((name, count + listed + 1))) and "(" in let.key.shape
        )
        if takes and let and not plain and "(" not in let.key.shape and self.is_indexed(let.key):
            takes = not self.is_number(use)  # the paper writes this sequence with subscripts too
        stands = (name, count) in self.lets
        if takes and (not stands or is_argument(inside)):
            return True
        if listed > 1 or (plain and not stands and is_argument(inside)):
            return True
        if stands and not takes:
            return False
        own, *around = [(use in each.called, use in each.bare) for each in self.usages]
        if is_argument(inside):
            if not own[1]:
                return True
        elif not takes:
            near = next((found for found in around if any(found)), own)
            called, bare = own if all(near) else near
            # In σ(Wx), the idle brackets and the letter each speak for a function, against a use elsewhere.
            doubts = (bool(inside) and inside[0].kind == "name" and not is_sum(inside)) + is_function_like(
                name
            )
            called |= bare and not own[1] and doubts > around[0][1]
            if called != bare or ((word or is_projection(name) or not is_sum(inside)) and not any(near)):
                return not bare
        raise Unread(
            f"{name}({shown(inside)}) may be a product or a function's value",
            f"%@ let {name}{'_k' * use[1]}: real, or %@ let {name}({'k, ' * use[1]}x): arbitrary",
        )
