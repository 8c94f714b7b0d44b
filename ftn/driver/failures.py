"""Turns whatever a stage raises into a message and an exit status."""

import os
import sys
from collections.abc import Callable
from types import TracebackType

from ftn import __version__
from ftn.driver.invocation import DriverError
from ftn.driver.report import complain, render
from ftn.support.diagnostics import Diagnostic
from ftn.support.source import NOWHERE, Location

FAILED = 1
INTERNAL_ERROR = 70
INTERRUPTED = 130


def line_being_compiled(trace: TracebackType | None) -> Location:
    """The innermost position among the frames' variables, so no stage has to keep track of it."""
    found = NOWHERE
    while trace is not None:
        for value in trace.tb_frame.f_locals.values():
            loc = value if isinstance(value, Location) else getattr(value, "loc", None)
            if isinstance(loc, Location) and loc.line:
                found = loc
                break
        trace = trace.tb_next
    return found


def _report_internal_error(error: Exception) -> None:
    if os.environ.get("PYFLANG_DEBUG"):
        import traceback

        traceback.print_exception(error, limit=-40)
    message = f"internal compiler error: {type(error).__name__}: {error}"
    sys.stderr.write(render(Diagnostic("error", line_being_compiled(error.__traceback__), message)))
    sys.stderr.write(
        f"This is a fault in pyflang {__version__}. Please report it, with the source file, the "
        "command,\nand what the command prints with PYFLANG_DEBUG=1 in the environment.\n"
    )


def guarded(work: Callable[[], int]) -> int:
    try:
        return work()
    except DriverError as error:
        complain(str(error))
    except BrokenPipeError:
        pass
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        complain("out of memory")
    except RecursionError as error:
        loc = line_being_compiled(error.__traceback__)
        sys.stderr.write(render(Diagnostic("error", loc, "this is nested too deeply to compile")))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        _report_internal_error(error)
        return INTERNAL_ERROR
    return FAILED
