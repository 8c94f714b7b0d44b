"""The C compiler, which builds the runtime, compiles C sources and links."""

import os
import re
import shlex
import signal
import sys
from contextlib import suppress

from ftn.driver.invocation import DriverError
from ftn.support.files import scratch_directory, write_atomically
from ftn.targets import architecture, is_cross_compiling

# In bytes. Linux allows at least twice this for the arguments and the environment together.
_LONGEST_COMMAND = 64 << 10


def find_program(name: str) -> str | None:
    candidates = [name] if "/" in name else [os.path.join(d, name) for d in os.get_exec_path()]
    return next((p for p in candidates if os.path.isfile(p) and os.access(p, os.X_OK)), None)


def c_compiler() -> str:
    default = f"{architecture().name}-linux-gnu-gcc" if is_cross_compiling() else "cc"
    name = os.environ.get("PYFLANG_CC") or default
    path = find_program(name)
    if path is None:
        package = f"gcc-{architecture().name}-linux-gnu" if is_cross_compiling() else "gcc"
        raise DriverError(f"no C compiler '{name}' found; install {package}, or set PYFLANG_CC")
    return path


def runtime_flags() -> list[str]:
    """Added to the runtime's build and to links: for sanitizers, say."""
    return shlex.split(os.environ.get("PYFLANG_RUNTIME_FLAGS", ""))


def _as_response_file(words: list[str]) -> bytes:
    """gcc and binutils take any character literally after a backslash."""
    escaped = (re.sub(r"[\s'\"\\]", r"\\\g<0>", word) or '""' for word in words)
    return os.fsencode("\n".join(escaped) + "\n")


def run(command: list[str], verbose: bool = False) -> int:
    if verbose:
        print(shlex.join(command), file=sys.stderr)
    if sum(len(word) + 1 for word in command) <= _LONGEST_COMMAND:
        return _spawn(command)
    with scratch_directory() as scratch:
        arguments = os.path.join(scratch, "arguments")
        write_atomically(arguments, _as_response_file(command[1:]))
        return _spawn([command[0], f"@{arguments}"])


def _spawn(command: list[str]) -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.posix_spawn(command[0], command, os.environ, setsigdef=[signal.SIGPIPE])
    try:
        return 1 if os.waitpid(pid, 0)[1] else 0
    except KeyboardInterrupt:
        # It must not write its output after ours has been cleaned up.
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(pid, signal.SIGTERM)
            os.waitpid(pid, 0)
        raise


def output(command: list[str]) -> str:
    import subprocess

    return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout).strip()


def complaints(command: list[str]) -> str:
    import subprocess

    with suppress(OSError):  # the command is too long
        return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stderr)
    return ""


def find_tool(name: str) -> str | None:
    """The C compiler's own `ar` or `ld`, which may not be the one on the path."""
    return find_program(output([c_compiler(), f"-print-prog-name={name}"]) or name)


def find_library(file_name: str) -> str | None:
    """Where the C compiler's linker would find a library."""
    path = output([c_compiler(), f"-print-file-name={file_name}"])
    return os.path.normpath(path) if os.path.isabs(path) else None


def find_libomp() -> str | None:
    """Distributions often keep LLVM's OpenMP runtime out of the linker's path."""
    import glob

    found = find_library("libomp.so") or find_library("libomp.so.5")
    if found or is_cross_compiling():
        return found
    return max(glob.glob("/usr/lib*/llvm*/lib*/libomp.so"), default=None)
