"""Runs pieces of work in forked processes, one to a core."""

import os
import select
import signal
import sys
from collections.abc import Callable
from typing import TextIO

from ftn.driver.failures import INTERNAL_ERROR, INTERRUPTED, guarded
from ftn.driver.report import complain


def cores() -> int:
    return len(os.sched_getaffinity(0))


class Workers:
    """Leaving the `with` block waits for all the work, or stops it after an interrupt.

    `status` is then the worst exit status.
    """

    def __init__(self, messages: TextIO | None = None) -> None:
        self.status = 0
        self._messages = messages
        # Each worker's process and subject, under a pipe that closes when the worker ends. To wait
        # for any child instead would take those that another part of this process has started.
        self._running: dict[int, tuple[int, str]] = {}

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            while self._running and error_type is None and self.status != INTERRUPTED:
                self._reap()
        finally:
            for pid, _subject in self._running.values():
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
        # An interrupt waits until the worker is on record, or nothing would stop that worker.
        mask = signal.pthread_sigmask(
            signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
        )

        def interruptible_work() -> int:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            return work()

        ended, alive = os.pipe()
        try:
            pid = os.fork()
            if pid == 0:
                status = INTERNAL_ERROR
                try:
                    status = guarded(interruptible_work)
                    sys.stdout.flush()
                    sys.stderr.flush()
                finally:
                    os._exit(status)
            self._running[ended] = pid, subject
        finally:
            os.close(alive)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _reap(self) -> None:
        pipes = select.poll()
        for pipe in self._running:
            pipes.register(pipe, select.POLLIN)
        ended = pipes.poll()[0][0]
        pid, subject = self._running.pop(ended)
        os.close(ended)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if status < 0:
            cause = signal.Signals(-status).name
            complain(f"{subject}: compilation ended by {cause}", self._messages)
        self.note(status if status >= 0 else INTERNAL_ERROR)
