"""Expressions: from syntax to typed, folded trees."""

from ftn.semantics.expressions import literals, operators, references
from ftn.semantics.expressions.compatibility import (
    interface_mismatch,
    is_type_compatible,
)
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.dispatch import (
    analyze_expression,
    analyze_scalar,
    analyze_value,
    constant_expression,
    constant_integer,
)
from ftn.semantics.expressions.loop_control import analyze_implied_do
from ftn.semantics.expressions.pointers import check_pointer_target
from ftn.semantics.expressions.procedures.externals import check_external_calls

__all__ = [
    "analyze_expression",
    "analyze_implied_do",
    "analyze_scalar",
    "analyze_value",
    "check_external_calls",
    "check_pointer_target",
    "constant_expression",
    "constant_integer",
    "convert",
    "interface_mismatch",
    "is_type_compatible",
    "require_definable",
]
