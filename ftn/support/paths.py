"""Where the compiler's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries the runtime inside the package; a checkout has it beside the package.
RUNTIME_DIR = (
    _PACKAGE / "runtime" if (_PACKAGE / "runtime").is_dir() else _PACKAGE.parent / "runtime"
)
