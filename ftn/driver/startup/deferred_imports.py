"""Puts off the loading of modules that our libraries import but that a compilation seldom uses."""

import importlib
import sys
from types import ModuleType
from typing import Any

# Each is loaded for the sake of dataclasses, pathlib or llvmlite. Together they take longer than
# compiling a page of Fortran.
_SELDOM_USED = ("inspect", "ipaddress", "platform", "tempfile", "zipfile")


class _StandIn(ModuleType):
    """`importlib.util.LazyLoader` would load the module as soon as an `import` found it."""

    def __getattr__(self, attribute: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), attribute)


def defer_imports() -> None:
    for name in _SELDOM_USED:
        sys.modules.setdefault(name, _StandIn(name))
