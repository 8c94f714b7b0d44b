"""nvfortran's flags, and the compiler under its name."""

import sys
from pathlib import Path

import pytest
from harness.compiler import require

from ftn.codegen.nvptx import installed, toolkit
from ftn.driver.command_line import parse
from ftn.driver.invocation import DriverError

KERNEL = """\
subroutine s(a)
  real :: a(100)
  !$acc parallel loop
  do i = 1, 100
    a(i) = sin(a(i)) / i
  end do
end
"""


@pytest.fixture
def with_toolkit(monkeypatch):
    monkeypatch.setattr(toolkit, "find_libdevice", lambda: "libdevice.10.bc")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-acc", {"openacc": True, "offload_arch": "local", "wide_reals": False}),
        ("-gpu=cc80,cc90 -acc=gpu,host", {"offload_arch": "sm_80,sm_90", "managed_memory": False}),
        ("-acc=multicore -gpu=cc80", {"offload_arch": None, "nvfortran_dialect": True}),
        ("-acc=multicore", {"wide_reals": True}),
        ("-acc -target=multicore", {"openacc": True, "offload_arch": None}),
        ("-acc -noacc", {"openacc": False, "offload_arch": None}),
        ("-fopenacc -gpu=cc80", {"offload_arch": None, "nvfortran_dialect": False}),
        ("-mp", {"openmp": True, "offload_arch": None, "nvfortran_dialect": False}),
        ("-mp -target=gpu -gpu=cc90", {"offload_arch": "sm_90"}),
        ("-mp=gpu,align -gpu=cc60,cc70", {"openmp": True, "offload_arch": "sm_70"}),
        ("-stdpar", {"do_concurrent": "device", "managed_memory": True}),
        ("-stdpar=gpu -gpu=nomanaged", {"managed_memory": False}),
        ("-gpu=mem:separate:pinnedalloc -stdpar", {"managed_memory": False}),
        ("-stdpar=multicore", {"do_concurrent": "host", "managed_memory": False}),
        ("-acc -gpu=mem:unified", {"unified_memory": True}),
        ("-ta=tesla:cc75,managed", {"offload_arch": "sm_75", "managed_memory": True}),
        ("-ta=multicore", {"openacc": True, "offload_arch": None}),
        ("-Mcuda=cc80,cuda11.0", {"cuda": True, "offload_arch": "sm_80"}),
        ("-acc=sync", {"synchronous_queues": True, "offload_arch": "local"}),
        ("-fast", {"opt_level": 3, "cpu": "native"}),
        ("-fast -O1 -gopt", {"opt_level": 1, "debug_info": True}),
        ("-r8 -i8", {"default_real_kind": 8, "default_double_kind": 8, "default_integer_kind": 8}),
        ("-Kieee -Mnofma", {"reassociate_reductions": False, "fp_contract": False}),
        ("-Ktrap=fp -Ktrap=none -Ktrap=inv,unf", {"fpe_traps": {"invalid", "underflow"}}),
        ("-Mbounds -Mchkptr -traceback", {"checks": {"bounds", "pointer"}}),
        ("-tp host", {"cpu": "native"}),
        ("-Mallocatable=95 -Msave -Mextend", {"reallocate_lhs": False, "fixed_line_length": 132}),
    ],
)
def test_meaning(with_toolkit, flags, expected):
    options = parse(flags.split()).options
    assert {name: getattr(options, name) for name in expected} == expected


@pytest.mark.parametrize("flag", ["-gpu=zeroinit", "-gpu=maxregcount:3", "-Ktrap=x", "-tp=z80"])
def test_refused(flag):
    with pytest.raises(DriverError):
        parse([flag])


def test_says_when_it_cannot_do_as_asked(monkeypatch):
    assert "cc70 and up" in parse(["-ta=nvidia:cc35,cc60"]).notices[0]
    monkeypatch.setattr(toolkit, "find_libdevice", lambda: None)
    monkeypatch.setattr(installed, "installed_gpus", list)
    invocation = parse(["-acc", "a.f90"])
    assert invocation.options.offload_arch is None and "on the cores" in invocation.notices[0]


def test_gpu_options_reach_the_code(pyflang):
    if toolkit.find_libdevice() is None:
        pytest.skip("libdevice is not installed")
    pyflang.write("a.f90", KERNEL)
    marks = ["sin.approx", "div.approx", ".maxnreg 40", ".loc\t1 5 "]
    plain = pyflang.succeed("-acc", "-gpu=cc80", "-emit-ptx", "a.f90").stdout
    assert [mark for mark in marks if mark in plain] == []
    flags = "-gpu=cc80,fastmath,lineinfo,maxregcount:40"
    tuned = pyflang.succeed("-acc", flags, "-emit-ptx", "a.f90").stdout
    assert [mark for mark in marks if mark in tuned] == marks
    pyflang.write("main.f90", "real :: a(100) = 1\ncall s(a)\nend\n")
    assert pyflang.succeed("-acc", flags, "a.f90", "main.f90").stderr == ""


def test_information_goes_to_standard_error(pyflang):
    pyflang.write("a.f90", KERNEL)
    result = pyflang.succeed("-acc=multicore", "-Minfo=accel", "-c", "a.f90")
    assert result.stdout == "" and "a.f90:4: do i: spread over gang" in result.stderr


def test_only_plain_mistakes_become_errors():
    def errors(flags):
        choices = parse(flags.split()).warnings
        return [name for name in ("overflow", "data-race", "tabs") if choices.is_error(name)]

    assert errors("-fopenacc -Werror") == ["overflow", "data-race", "tabs"]
    assert errors("-acc=multicore -Wall -Werror") == ["overflow"]
    assert errors("-acc=multicore -Werror -Wno-error=overflow -Werror=data-race") == ["data-race"]


def test_version_names_no_other_compiler(pyflang):
    text = pyflang.succeed("--as-nvfortran", "--version").stdout
    assert "nvfortran" in text and "flang" not in text and "GNU" not in text


def test_says_that_c_is_not_offloaded(pyflang):
    pyflang.write("a.c", "void f(int *a) {\n  #pragma acc serial\n  *a = 1;\n}\n")
    assert pyflang.succeed("-c", "a.c").stderr == ""
    result = pyflang.succeed("-acc=multicore", "-Minfo=accel", "-c", "a.c")
    assert "a.c:2:1: warning: OpenACC is ignored in C" in result.stderr


def test_cmake_takes_it_for_nvhpc(pyflang):
    require("cmake")
    require("make")
    command = pyflang.write(
        "pynvfortran", f"#!{sys.executable}\nfrom ftn.driver.main import run\nrun()\n"
    )
    command.chmod(0o755)
    pyflang.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p Fortran)\n"
        "add_executable(p m.f90 s.f90 p.F90)\n",
    )
    pyflang.write("m.f90", "module m\ninterface\nmodule subroutine f\nend\nend interface\nend\n")
    pyflang.write("s.f90", "submodule (m) s\ncontains\nmodule procedure f\nprint *, 1\nend\nend\n")
    pyflang.write(
        "p.F90", "use m\n#if __NVCOMPILER && !defined __GFORTRAN__\ncall f\n#endif\nend\n"
    )
    root = str(Path(__file__).parents[2])
    environment = {"FC": str(command), "PYTHONPATH": root}
    configured = pyflang.run("cmake", "-Bb", "-DCMAKE_BUILD_TYPE=Release", env=environment)
    assert "identification is NVHPC 25.1.0" in configured.stdout, configured.stderr
    built = pyflang.run("cmake", "--build", "b", env=environment)
    assert built.returncode == 0, built.stderr
    assert pyflang.run("b/p").stdout.strip() == "1"
