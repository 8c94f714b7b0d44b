"""One line on standard error that says what is taking so long, and is erased afterwards."""

import os
import re
import sys
import time

from ftn.driver.terminal import is_terminal

# Work that ends sooner than this shows nothing, and does not pay for importing rich.
_PATIENCE_SECONDS = 0.7


class Progress:
    """Only the process that made it draws, and none under `make -j`, where many share the line."""

    def __init__(self, subject: str, is_wanted: bool = True) -> None:
        is_alone = not re.search(r"(^|\s)-j", os.environ.get("MAKEFLAGS", ""))
        self._process = os.getpid() if is_wanted and is_alone and is_terminal(sys.stderr) else None
        self._subject, self._began, self._is_shown = subject, time.monotonic(), False

    def show(self, step: str, fraction: float) -> None:
        if self._process == os.getpid() and time.monotonic() - self._began > _PATIENCE_SECONDS:
            from ftn.driver.terminal.drawing import show_progress

            self._is_shown = True
            show_progress(sys.stderr, f"{self._subject}: {step}", fraction)

    def erase(self) -> None:
        if self._is_shown:
            from ftn.driver.terminal.drawing import erase_line

            self._is_shown = False
            erase_line(sys.stderr)
