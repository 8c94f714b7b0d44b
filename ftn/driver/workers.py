"""Runs pieces of work in forked processes, one to a core."""

import os
import signal
import sys
from collections.abc import Callable

from ftn.driver.failures import INTERNAL_ERROR, guarded
from ftn.driver.report import complain


def cores() -> int:
    return len(os.sched_getaffinity(0))


class Workers:
    """Leaving the `with` block waits for all the work; `status` is then the worst exit status."""

    def __init__(self) -> None:
        self.status = 0
        self._running: dict[int, str] = {}

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            while self._running and error_type is None:
                self._reap()
        finally:
            for pid in self._running:
                os.kill(pid, signal.SIGTERM)
            while self._running:
                self._reap()

    def note(self, status: int) -> None:
        self.status = max(self.status, status)

    def start(self, subject: str, work: Callable[[], int]) -> None:
        while len(self._running) >= cores():
            self._reap()
        sys.stdout.flush()
        sys.stderr.flush()
        pid = os.fork()
        if pid == 0:
            status = INTERNAL_ERROR
            try:
                status = guarded(work)
                sys.stdout.flush()
                sys.stderr.flush()
            finally:
                os._exit(status)
        self._running[pid] = subject

    def _reap(self) -> None:
        pid, result = os.wait()
        subject = self._running.pop(pid, None)
        if subject is None:
            return
        status = os.waitstatus_to_exitcode(result)
        if status < 0:
            complain(f"{subject}: compilation ended by {signal.Signals(-status).name}")
        self.note(status if status >= 0 else INTERNAL_ERROR)
