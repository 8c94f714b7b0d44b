"""The entry point of the command."""

import gc
import os
import resource
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from ftn.driver.startup.bytecode import Bundle, keep_bytecode
from ftn.driver.startup.deferred_imports import defer_imports

# Trees are as deep as the longest expression. Linux leaves at least this much room for the stack.
_STACK_BYTES = 120 << 20
_RECURSION_LIMIT = 120_000
# Some makefiles go by the name alone, so a link with one of nvfortran's own names serves too.
_NVFORTRAN_NAMES = ("nvfortran", "pgfortran", "pgf90", "pgf95", "pgf77")

_signals: list[int] = []


def _interrupt(number: int, _: object) -> None:
    """Unwinds, so that temporary files go. A second signal must not cut that short."""
    if not _signals:
        _signals.append(number)
        raise KeyboardInterrupt


def _prepare_process() -> None:
    gc.disable()  # what a compilation allocates lives until it ends
    keep_bytecode()
    defer_imports()
    sys.setrecursionlimit(_RECURSION_LIMIT)
    sys.set_int_max_str_digits(0)
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if 0 <= soft < _STACK_BYTES:
        wanted = _STACK_BYTES if hard < 0 else min(_STACK_BYTES, hard)
        resource.setrlimit(resource.RLIMIT_STACK, (wanted, hard))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def _execute(arguments: list[str]) -> int:
    from ftn.driver import command_line, identity
    from ftn.targets import targeting

    invocation = command_line.parse(arguments)
    if invocation.verbose:
        print(identity.version_line(invocation.as_nvfortran), file=sys.stderr)
    for notice in invocation.notices if invocation.show_warnings else ():
        print(f"pyflang: warning: {notice}", file=sys.stderr)
    with targeting(invocation.options.architecture):
        if invocation.query is not None:
            from ftn.driver.queries import answer

            status = answer(invocation.query, invocation)
        elif invocation.verbose and not invocation.items:
            status = 0
        else:
            from ftn.driver.build import build

            if invocation.diagnostics_format == "text":
                status = build(invocation)
            else:
                from ftn.driver import sarif

                status = sarif.run(lambda: build(invocation), invocation)
    sys.stdout.flush()
    return status


def main(arguments: list[str], execute: Callable[[list[str]], int] = _execute) -> int:
    _prepare_process()
    bundle = Bundle()
    bundle.install()
    from ftn.driver.failures import guarded

    def work() -> int:
        status = execute(arguments)
        bundle.save()
        return status

    return guarded(work)


def run(execute: Callable[[list[str]], int] = _execute) -> NoReturn:
    is_nvfortran = os.path.basename(sys.argv[0]).endswith(_NVFORTRAN_NAMES)
    status = main(["--as-nvfortran"] * is_nvfortran + sys.argv[1:], execute)
    sys.stderr.flush()
    for number in _signals:  # a shell stops its loop only for a command that died of the signal
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(status)  # freeing the trees one object at a time would only take time
