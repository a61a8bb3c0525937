"""The hooks by which results show themselves in a notebook: the one place where an import runs upward."""

from typing import Any


class Displayed:
    __slots__ = ()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from sgld_theory.render.notebook import bundle

        return bundle(self)
