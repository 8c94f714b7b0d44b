"""Intrinsic procedures: one row each in `table`, and the engine that reads the rows."""

from ftn.semantics.intrinsics.calls import analyze_intrinsic
from ftn.semantics.intrinsics.table import (
    MODULE_PROCEDURES,
    ROWS,
    is_inquiry,
    is_intrinsic,
    is_pure,
    written_arguments,
)
from ftn.semantics.intrinsics.wrappers import as_procedure

__all__ = [
    "MODULE_PROCEDURES",
    "ROWS",
    "analyze_intrinsic",
    "as_procedure",
    "is_inquiry",
    "is_intrinsic",
    "is_pure",
    "written_arguments",
]
