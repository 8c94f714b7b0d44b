"""Input and output statements."""

from ftn.semantics.io.nodes import InputOutput
from ftn.semantics.io.statements import analyze_io

__all__ = ["InputOutput", "analyze_io"]
