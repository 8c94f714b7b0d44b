"""The functions that build a node for each alternative of the grammar, by name."""

from collections.abc import Callable
from typing import Any

from ftn.parser.syntax.actions import (
    coarrays,
    constructs,
    declarations,
    expressions,
    statements,
    units,
)

ACTIONS: dict[str, Callable[..., Any]] = {
    name: function
    for module in (expressions, declarations, units, statements, constructs, coarrays)
    for name, function in vars(module).items()
    if callable(function) and not name.startswith("_")
}
