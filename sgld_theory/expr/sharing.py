"""Trusted. Results that are shared, so that what has been worked out about one serves again."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_MOST = 4096  # results of one function. With many more, the search waits for memory and is slower.


def shared(function: F) -> F:
    """The same result for the very same arguments. Equal ones would not do: they may be spelt otherwise."""
    recent: dict[tuple[int, ...], tuple[Any, Any]] = {}  # with the arguments, so that their ids stay theirs

    @wraps(function)
    def sharing(*args: Any) -> Any:
        if (entry := recent.get(key := (*map(id, args),))) is None:
            if len(recent) > _MOST:
                recent.clear()
            recent[key] = entry = function(*args), args
        return entry[0]

    return cast(F, sharing)
