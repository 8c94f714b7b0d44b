"""Compiling is a function: it can be called again, and leaves the process as it found it."""

import subprocess
import sys

import pytest

from ftn.driver.library import BuildError, compile_file, link

SOURCE = """\
module shapes
  type :: box
    real, allocatable :: sides(:)
  end type
contains
  real function total(b)
    type(box), intent(in) :: b
    total = 0
    !$omp parallel do reduction(+:total)
    do i = 1, size(b%sides)
      total = total + b%sides(i)
    end do
  end function
end module
use shapes
print '(f0.1)', total(box([1., 2., 4.]))
end
"""
FLAGS = ["-O3 -fopenmp -c", "-O0 -g -fdefault-real-8 -c", "-O2 -fopenmp -emit-llvm"]
CALLER = """\
import gc, os, resource, signal, sys
from llvmlite import binding
from ftn.driver.library import compile_file
from ftn.semantics.tree import DerivedType

def state():
    return (
        [signal.getsignal(n) for n in signal.valid_signals()], signal.pthread_sigmask(0, []),
        resource.getrlimit(resource.RLIMIT_STACK), sys.getrecursionlimit(), gc.isenabled(),
        sys.get_int_max_str_digits(), list(sys.meta_path), sys.pycache_prefix, sys.stderr,
        dict(os.environ), os.getcwd(), os.listdir(), os.listdir("/proc/self/fd"), options_set[:],
    )

options_set, set_option = [], binding.set_option
binding.set_option = lambda *words: options_set.append(words) or set_option(*words)
before = state()
outputs = [compile_file("a.f90", flags.split()).output for flags in sys.argv[1:]]
assert state() == before
gc.collect()
assert not any(isinstance(each, DerivedType) and each.name == "box" for each in gc.get_objects())
for number, output in enumerate(outputs):
    open(f"{number}.out", "wb").write(output)
"""


def test_same_bytes_as_fresh_processes(pyflang):
    pyflang.write("a.f90", SOURCE)
    calls = [*FLAGS, FLAGS[0]]
    result = pyflang.run(sys.executable, "-c", CALLER, *calls)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    for number, flags in enumerate(calls):
        command = [sys.executable, "-m", "ftn", *flags.split(), "a.f90"]
        fresh = subprocess.run(command, cwd=pyflang.directory, check=True, capture_output=True)
        expected = fresh.stdout or (pyflang.directory / "a.o").read_bytes()
        assert (pyflang.directory / f"{number}.out").read_bytes() == expected, flags


def test_compile_and_link(pyflang):
    compiled = compile_file(pyflang.write("a.f90", SOURCE), ["-fopenmp"])
    assert (list(compiled.module_files), compiled.warnings) == (["shapes.mod"], "")
    link([pyflang.write("a.o", compiled.output)], pyflang.directory / "a.out", ["-fopenmp"])
    assert pyflang.run("./a.out").stdout == "7.0\n"


def test_messages_are_returned_and_not_printed(pyflang, capfd):
    source = pyflang.write("a.f90", "logical l\nl = 1\ncall missing\nend\n")
    compiled = compile_file(source)
    assert "a.f90:2:5: warning:" in compiled.warnings
    with pytest.raises(BuildError, match=r"a.f90:2:5: error:.*-Werror"):
        compile_file(source, ["-Werror"])
    with pytest.raises(BuildError, match="unsupported option"):
        compile_file(source, ["-fnonsense"])
    with pytest.raises(BuildError, match="undefined reference to `missing_'"):
        link([pyflang.write("a.o", compiled.output)], pyflang.directory / "a.out")
    assert capfd.readouterr() == ("", "")
