"""What is shown only on a terminal. The modules that draw import rich, so ask here first."""

import os
from typing import TextIO


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"
