"""A full disk and an interrupt leave nothing half written, and any name of a file will do."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ASSIGNED_GOTO = "subroutine s(i)\ngoto i\nend\n"  # its message holds the path
NAMES = ", ".join(f"variable_{n}" for n in range(200))
SOURCE = f"module m\ninteger :: {NAMES}\nend\nuse m\nprint '(i0)', 42\nend\n"


def start(directory, *arguments, environment=None, **options):
    ours = {"PYTHONPATH": str(ROOT), "TMPDIR": str(directory), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(
        [sys.executable, "-m", "ftn", *arguments],
        cwd=directory,
        env=os.environ | ours | (environment or {}),
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def contents(directory):
    return {path.name: path.is_file() and path.read_bytes() for path in directory.iterdir()}


def with_room_for(size):
    """A limit on the size of files fails a write part of the way through, as a full disk does."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    ("room", "arguments", "named"),
    [(100, ["-c", "-Jnew"], "new/m.mod"), (100, ["-c"], "a.o"), (50_000, [], "link failed")],
)
def test_full_disk_keeps_the_old_files(pyflang, tmp_path, room, arguments, named):
    pyflang.write("a.f90", SOURCE)
    pyflang.succeed("a.f90")
    pyflang.write("a.o", "old")
    pyflang.write("new/m.mod", "old")
    before = contents(tmp_path), contents(tmp_path / "new")
    compiler = start(tmp_path, "a.f90", *arguments, preexec_fn=with_room_for(room))
    message = compiler.communicate()[1]
    assert compiler.returncode == 1 and named in message
    assert (contents(tmp_path), contents(tmp_path / "new")) == before


def test_full_disk_does_not_spoil_the_cache(tmp_path):
    cache = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    compiler = start(
        tmp_path, "--print-link-flags", environment=cache, preexec_fn=with_room_for(3000)
    )
    message = compiler.communicate()[1]
    assert compiler.returncode == 1 and "Traceback" not in message and "internal" not in message
    assert all(path.stat().st_size < 3000 for path in (tmp_path / "cache").rglob("*.*"))
    assert not list(tmp_path.rglob(".pyflang-*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("waits_for", ["m.mod", ".pyflang-*"])
def test_interrupt(pyflang, tmp_path, number, waits_for):
    """While code is generated on several cores, and while a C compiler is writing its output."""
    body = "".join(f"subroutine s{n}(x)\nprint *, x\nend\n" for n in range(3000))
    pyflang.write("a.f90", f"module m\nend\n{body}")
    pyflang.write("b.f90", body)
    pyflang.write("c.c", "")
    pyflang.write("slow-cc", "#!/bin/sh\nexec sleep 100\n").chmod(0o755)
    before = set(contents(tmp_path))
    sources = ["a.f90", "b.f90"] if waits_for == "m.mod" else ["c.c"]
    compiler = start(
        tmp_path,
        "-c",
        *sources,
        environment={"PYFLANG_CC": "./slow-cc"},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # a background job ignores SIGINT
    )
    while not list(tmp_path.glob(waits_for)) and compiler.poll() is None:
        time.sleep(0.01)
    time.sleep(0.1)
    compiler.send_signal(number)
    assert compiler.communicate(timeout=60)[1] == ""
    assert compiler.returncode == -number
    assert set(contents(tmp_path)) - {"m.mod"} == before


@pytest.mark.parametrize(
    "name", ["a b", 'it\'s "so"', "caf\u00e9 \u6570", "caf\udce9", "$x;#%,\\n", "-d"]
)
def test_names_of_files_and_directories(pyflang, name):
    pyflang.write(f"{name}/n.inc", b"\xef\xbb\xbfinteger :: n = 2\r\n")
    pyflang.write(f"{name}/{name}.F90", 'module m\n#include "n.inc"\nend\n' + ASSIGNED_GOTO)
    pyflang.write(f"{name}.F90", "use m\ninteger :: a(1)\nprint *, __FILE__\na(n) = 0\nend\n")
    flags = ["-g", "-fcheck=bounds", "-MD", f"-J./{name}"]
    pyflang.succeed(*flags, "-c", f"./{name}/{name}.F90", "-o", f"{name}.o")
    pyflang.succeed(*flags, "-o", f"{name}.exe", "--", f"{name}.F90", f"{name}.o")
    result = pyflang.run(f"./{name}.exe")
    shown = os.fsencode(f"{name}.F90").decode(errors="replace")
    assert shown in result.stdout and f"{shown}:4" in result.stderr
