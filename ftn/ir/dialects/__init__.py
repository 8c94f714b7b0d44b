"""The operations of the IR, one module for each dialect. Their names follow flang's and MLIR's."""

from functools import cache
from importlib import import_module
from types import ModuleType

from ftn.ir.core import Op

# By the prefix of an operation's name. A file without directives imports none of the last line.
_MODULES = {
    "builtin": "func",
    **{name: name for name in ("func", "arith", "cf", "fir", "hlfir")},
    **{name: name for name in ("acc", "device", "gpu", "omp", "par", "race", "simt")},
}


@cache
def dialect_of(name: str) -> ModuleType:
    return import_module(f"{__name__}.{_MODULES[name.partition('.')[0]]}")


@cache
def kind_named(name: str) -> type[Op]:
    """Raises KeyError if there is no such operation."""
    for kind in vars(dialect_of(name)).values():
        if isinstance(kind, type) and issubclass(kind, Op) and vars(kind).get("name") == name:
            return kind
    raise KeyError(name)
