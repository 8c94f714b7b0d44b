"""Counters and caches that last for one compilation, so that none leaves a trace on the next."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from itertools import count
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


class State:
    def __init__(self, first_number: int = 0) -> None:
        self.numbers = count(first_number)
        self.results: dict[tuple[Hashable, ...], Any] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


# The default serves code that runs a single stage by itself, as some tests do.
_current = ContextVar("compilation", default=State())  # noqa: B039


def fresh_number() -> int:
    """One that this compilation has not been given before."""
    return next(_current.get().numbers)


def cache_per_compilation(function: _Function) -> _Function:
    """Like `functools.cache`, which would keep every program's tree alive for good."""

    @wraps(function)
    def cached(*arguments: Hashable) -> Any:
        results, key = _current.get().results, (function, *arguments)
        if key not in results:
            results[key] = function(*arguments)
        return results[key]

    return cast(_Function, cached)
