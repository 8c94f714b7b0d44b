"""Executable statements and constructs."""

from ftn.semantics.statements import (
    allocation,
    assignment,
    association,
    control,
    loops,
)
from ftn.semantics.statements.dispatch import analyze_body, analyze_statements
from ftn.semantics.statements.labels import reference_label

__all__ = ["analyze_body", "analyze_statements", "reference_label"]
