import errno
import fcntl
import os
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from ftn.driver import toolchain
from ftn.driver.linking import runtime_library

ROOT = Path(__file__).parents[2]
MODULE = """module m
  integer :: calls = 0
contains
  subroutine greet()
    calls = calls + 1
    write (10, '(a, i0)', advance='no') 'call ', calls
  end subroutine
end module
"""
MAIN = """use m
character(20) :: line
open (10, status='scratch')
call greet()
write (10, '(a)') ' done'
rewind 10
read (10, '(a)') line
print '(a, 1x, i0)', trim(line), calls
end
"""
PRINTED = "call 1 done 1\n"


def test_several_sources_with_c(pyflang):
    pyflang.write("m.f90", MODULE)
    pyflang.write("main.f90", "integer, external :: twice\nprint *, twice(21)\ncall s\nend\n")
    pyflang.write("s.f90", f"subroutine s\n{MAIN}")
    pyflang.write("twice.c", "int twice_(int *n) { return FACTOR * *n; }\n")
    (pyflang.directory / "mods").mkdir()
    pyflang.succeed("-DFACTOR=2", "-Jmods", "m.f90", "s.f90", "twice.c", "main.f90")
    assert pyflang.run("./a.out").stdout.split() == ["42", *PRINTED.split()]
    assert (pyflang.directory / "mods/m.mod").exists()


def test_unchanged_module_file_is_not_rewritten_and_rules_name_it(pyflang):
    pyflang.write("m.f90", MODULE)
    pyflang.write("main.f90", MAIN)
    pyflang.succeed("-c", "m.f90")
    before = (pyflang.directory / "m.mod").stat()
    pyflang.succeed("-c", "-MD", "m.f90", "main.f90")
    assert (pyflang.directory / "m.mod").stat().st_mtime_ns == before.st_mtime_ns
    assert (pyflang.directory / "m.d").read_text() == "m.mod m.o: m.f90\n"
    assert (pyflang.directory / "main.d").read_text().split() == [
        *("main.o:", "main.f90", "\\", "m.mod")
    ]


def test_shared_library_shares_the_units(pyflang):
    pyflang.write("m.f90", MODULE)
    pyflang.write("main.f90", MAIN)
    pyflang.succeed("-shared", "-fPIC", "m.f90", "-o", "libm1.so")
    pyflang.succeed("main.f90", "-L.", "-lm1", "-Wl,-rpath,$ORIGIN")
    assert pyflang.run("./a.out").stdout == PRINTED


def test_static_link_and_link_by_cc(pyflang):
    pyflang.write("a.f90", MODULE + MAIN)
    pyflang.succeed("-c", "a.f90")
    pyflang.succeed("-static", "a.o", "-o", "static")
    flags = shlex.split(pyflang.succeed("--print-link-flags").stdout)
    assert pyflang.run(toolchain.c_compiler(), "a.o", *flags, "-o", "by_cc").returncode == 0
    assert pyflang.run("./static").stdout == pyflang.run("./by_cc").stdout == PRINTED


def test_static_link_with_threads(pyflang):
    if toolchain.find_library("libgomp.a") is None:
        pytest.skip("there is no static libgomp")
    pyflang.succeed("-static", "-fopenmp", ROOT / "examples/pi_openmp.f90")
    assert "\n2 threads" in pyflang.run("./a.out").stdout


def test_failed_link_keeps_the_old_program(pyflang):
    pyflang.write("a.f90", "call absent\nend\n")
    old = pyflang.write("a.out", "old")
    result = pyflang("a.f90")
    assert result.returncode == 1 and "absent_" in result.stderr
    assert old.read_text() == "old"
    assert sorted(path.name for path in pyflang.directory.iterdir()) == ["a.f90", "a.out"]


def test_eight_compilers_on_an_empty_cache_with_an_unusable_home(pyflang):
    pyflang.write("a.f90", "print '(i0)', 42\nend\n")
    directory = pyflang.directory
    environment = os.environ | {
        "XDG_CACHE_HOME": str(directory / "a.f90"),
        "TMPDIR": str(directory),
        "PYTHONPATH": str(ROOT),
        "PYFLANG_RUNTIME_FLAGS": "-O0",
    }
    command = [sys.executable, "-m", "ftn", "a.f90", "-o"]
    builds = [
        subprocess.Popen([*command, f"p{n}"], cwd=directory, env=environment) for n in range(8)
    ]
    assert [build.wait() for build in builds] == [0] * 8
    assert [pyflang.run(f"./p{n}").stdout for n in range(8)] == ["42\n"] * 8
    (cache,) = directory.glob("pyflang-*")
    assert stat.S_IMODE(cache.stat().st_mode) == 0o700
    assert len(list(cache.rglob("*.a"))) == 1
    assert not list(directory.rglob(".pyflang-*"))


def test_libraries_loaded_apart_share_the_units(pyflang):
    """Each is loaded into a name space of its own, by Python and by a Fortran program."""
    bodies = {
        "first": "open (10, file='log'); write (10, '(a)', advance='no') 'one '",
        "second": "write (10, '(a)') 'two'; close (10)",
    }
    for name, body in bodies.items():
        pyflang.write(f"{name}.f90", f"subroutine step() bind(c)\n{body}\nend\n")
        pyflang.succeed("-shared", f"{name}.f90", "-o", f"{name}.so")
    script = "import ctypes\nfor name in 'first', 'second': ctypes.CDLL(f'./{name}.so').step()"
    assert pyflang.run(sys.executable, "-c", script).returncode == 0
    assert (pyflang.directory / "log").read_text() == "one two\n"

    pyflang.write("host.f90", "open (10, file='host'); call load()\nend\n")
    loader = '((void (*)(void))dlsym(dlopen("./second.so", RTLD_LAZY), "step"))();'
    pyflang.write("load.c", f"#include <dlfcn.h>\nvoid load_(void) {{ {loader} }}\n")
    pyflang.succeed("host.f90", "load.c")
    assert pyflang.run("./a.out").returncode == 0
    assert (pyflang.directory / "host").read_text() == "two\n"


def test_thread_outlives_a_library_with_its_own_runtime(pyflang):
    body = "character(:), allocatable :: s\ns = '  '\nwrite (s, '(i2)') 42\nprint '(a)', s"
    pyflang.write("a.f90", f"subroutine step() bind(c)\n{body}\nend\n")
    pyflang.succeed("-shared", "-Wl,--exclude-libs,ALL", "a.f90", "-o", "a.so")
    script = """import _ctypes, ctypes, os, threading, time
def work():
    library = ctypes.CDLL('./a.so')
    library.step()
    _ctypes.dlclose(library._handle)
threading.Thread(target=work).start()
while len(os.listdir('/proc/self/task')) > 1: time.sleep(0.01)"""
    result = pyflang.run(sys.executable, "-c", script)
    assert (result.returncode, result.stdout) == (0, "42\n")


def test_libraries_loaded_apart_share_the_device(pyflang):
    bodies = {
        "first": "x = 1\n!$acc enter data copyin(x)\nx = 0",
        "second": "!$acc kernels present(x)\nx = x + 41\n!$acc end kernels\n!$acc update self(x)",
    }
    for name, body in bodies.items():
        pyflang.write(f"{name}.f90", f"subroutine step(x) bind(c)\ninteger x(2)\n{body}\nend\n")
        pyflang.succeed("-fopenacc", "-shared", f"{name}.f90", "-o", f"{name}.so")
    script = """import ctypes
x = (ctypes.c_int * 2)()
for name in 'first', 'second': ctypes.CDLL(f'./{name}.so').step(x)
print(*x)"""
    result = pyflang.run(sys.executable, "-c", script, env={"PYFLANG_DEVICE": "sim"})
    assert (result.stdout, result.stderr) == ("42 42\n", "")


def test_response_file_longer_than_any_command(pyflang):
    pyflang.write("a.f90", "print '(i0)', 42\nend\n")
    pyflang.write("empty.f90", "module empty\nend\n")
    directory = "/".join(["it's a \\ long name" * 10] * 15)
    (pyflang.directory / directory).mkdir(parents=True)
    pyflang.succeed("-c", "empty.f90", "-o", f"{directory}/empty.o")
    line = shlex.quote(f"{directory}/empty.o") + "\n"
    pyflang.write("objects", line * (min(os.sysconf("SC_ARG_MAX"), 6 << 20) // len(directory) + 1))
    pyflang.succeed("a.f90", "@objects")
    assert pyflang.run("./a.out").stdout == "42\n"


def test_cache_without_locks_and_for_compilers_of_one_name(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    wrapper = tmp_path / "cc"
    wrapper.write_text(f'#!/bin/sh\nexec {toolchain.c_compiler()} $NODE "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PYFLANG_CC", str(wrapper))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(runtime_library, "_build", lambda *arguments: Path(arguments[-1]).touch())
    first = runtime_library.archive()
    assert os.path.exists(first) and runtime_library.archive() == first
    monkeypatch.setenv("NODE", "-D__ANOTHER_LIBRARY__")
    assert runtime_library.archive() != first


def test_libomp_installed_as_libgomp(pyflang):
    if toolchain.find_libomp() is None:
        pytest.skip("libomp is not installed")
    (pyflang.directory / "libgomp.so.1").symlink_to(toolchain.find_libomp())
    pyflang.succeed("-fopenmp", ROOT / "examples/pi_openmp.f90")
    assert "\n2 threads" in pyflang.run("./a.out", env={"LD_LIBRARY_PATH": "."}).stdout


def test_an_object_of_an_earlier_release_is_refused(pyflang):
    pyflang.write("old.c", "void pyf_stop(void);\nint main(void) { pyf_stop(); }\n")
    result = pyflang("old.c")
    assert result.returncode and "another version of pyflang; compile them again" in result.stderr
