"""From source text to the syntax tree."""

from ftn.parser import tree
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


def parse_file(path: str, options: Options, diagnostics: Diagnostics) -> tree.Program:
    """Mistakes go to `diagnostics`; a file that cannot be read raises OSError."""
    raise NotImplementedError


def parse_text(name: str, text: str, options: Options, diagnostics: Diagnostics) -> tree.Program:
    """Parse `text` as if it were the file `name`."""
    raise NotImplementedError


def preprocess_file(path: str, options: Options, diagnostics: Diagnostics) -> str:
    """The text that `-E` prints."""
    raise NotImplementedError
