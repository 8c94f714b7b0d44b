"""Runs the compiler in a fork of the test process, which has already imported it."""

import importlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from ftn.driver import toolchain
from ftn.driver.main import main
from ftn.targets import targeting

COMPILE_SECONDS = 300
RUN_SECONDS = 120
_SYSTEM_LIBRARY_TOOLS = ("gfortran", "mpifort", "mpifort.mpich", "nf-config")
_STAGES = [
    "ftn.parser.files",
    "ftn.semantics.program",
    "ftn.lower.program",
    "ftn.passes.pipeline",
    "ftn.codegen.host",
]


@cache
def _import_stages():
    for name in _STAGES:
        importlib.import_module(name)


def require(program):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed")
    if program in _SYSTEM_LIBRARY_TOOLS and "PYFLANG_CC" in os.environ:
        pytest.skip(f"the libraries of {program} are for another C compiler")


@cache
def _links(source, *libraries):
    command = [toolchain.c_compiler(), "-w", "-xc", "-", "-xnone", "-Wl,--no-as-needed", *libraries]
    result = subprocess.run(
        [*command, "-o", os.devnull], input=source.encode(), capture_output=True
    )
    return result.returncode == 0


def require_routine(name):
    if not _links(f"void {name}(void); int main(void) {{ {name}(); }}", "-lgomp"):
        pytest.skip(f"this libgomp has no {name}")


@cache
def _has_libomp(target):
    """The system's is of no use to a C compiler with an older C library."""
    with targeting(target and target.removeprefix("--target=").partition("-")[0]):
        library = toolchain.find_libomp()
        return library is not None and _links("int main(void) {}", library)


def _become_compiler(arguments, directory, environment, out, err):
    status = 99
    try:
        os.chdir(directory)
        os.environ.update({"PYFLANG_DEBUG": "1"} | environment)
        os.dup2(out.fileno(), 1)
        os.dup2(err.fileno(), 2)
        sys.stdout, sys.stderr = os.fdopen(1, "w"), os.fdopen(2, "w", errors="backslashreplace")
        signal.alarm(COMPILE_SECONDS)
        status = main(arguments)
        sys.stderr.flush()
    finally:
        os._exit(status)


def _text(file):
    file.seek(0)
    return file.read().decode(errors="replace")


class Compiler:
    """The compiler and its programs, at work in one directory."""

    def __init__(self, directory):
        self.directory = Path(directory)

    def __call__(self, *arguments, env=None):
        arguments = [str(argument) for argument in arguments]
        target = next((word for word in arguments if word.startswith("--target=")), None)
        if "-fopenmp=libomp" in arguments and not _has_libomp(target):
            pytest.skip("libomp is not installed")
        _import_stages()
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            pid = os.fork()
            if pid == 0:
                _become_compiler(arguments, self.directory, env or {}, out, err)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            return subprocess.CompletedProcess(arguments, status, _text(out), _text(err))

    def succeed(self, *arguments, env=None):
        result = self(*arguments, env=env)
        if result.returncode:
            fail(f"pyflang {' '.join(result.args)}: status {result.returncode}\n{result.stderr}")
        return result

    def write(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, *command, env=None, stdin=""):
        defaults = {"OMP_NUM_THREADS": "2"}
        return subprocess.run(
            [str(word) for word in command],
            cwd=self.directory,
            env=os.environ | defaults | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=RUN_SECONDS,
        )


def fail(message):
    pytest.fail(message, pytrace=False)
