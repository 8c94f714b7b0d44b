import shutil
import subprocess
from pathlib import Path

import pytest
from harness.compiler import require

LOW = "module low\ntype t\ninteger :: i = {}\nend type\nend module\n"
HIGH = "module high\nuse low\ntype(t) :: x\nend module\n"
USER = "use high\nprint '(i0)', x%i\nend\n"


def compile_modules(pyflang, *low_flags):
    pyflang.write("low.f90", LOW.format(1))
    pyflang.write("high.f90", HIGH)
    pyflang.write("user.f90", USER)
    pyflang.succeed("-fsyntax-only", "low.f90", "high.f90", *low_flags)


def test_content_ignores_layout_bodies_and_private_names(pyflang, tmp_path):
    source = "{}module m\n{}\ninteger :: v = {}\ncontains\nsubroutine s(a)\na = {}\nend\nend\n"
    contents = []
    for parts in (("", "", 1, 1), ("! moved down\n\n", "real, private :: p", 2, 2)):
        pyflang.write("m.f90", source.format(*parts))
        pyflang.succeed("-fsyntax-only", "m.f90")
        contents.append((tmp_path / "m.mod").read_bytes())
    assert contents[0] == contents[1]


def test_stale_file_says_what_to_recompile(pyflang):
    compile_modules(pyflang)
    pyflang.write("low.f90", LOW.format(2))
    pyflang.succeed("-fsyntax-only", "low.f90")
    error = pyflang("-fsyntax-only", "user.f90").stderr
    assert "user.f90:1:5: error: 'high.mod' is stale" in error
    assert "recompile the source of 'high'" in error


def test_indirect_module_is_found_where_it_was(pyflang, tmp_path):
    compile_modules(pyflang)
    for name in ("low", "high"):
        (tmp_path / f"{name}_dir").mkdir()
    shutil.move(tmp_path / "low.mod", tmp_path / "low_dir")
    (tmp_path / "high.mod").unlink()
    pyflang.succeed("-fsyntax-only", "-Ilow_dir", "-Jhigh_dir", "high.f90")
    pyflang.succeed("-fsyntax-only", "-Ihigh_dir", "user.f90")


def test_damaged_and_foreign_files_are_refused(pyflang, tmp_path):
    compile_modules(pyflang)
    path = tmp_path / "high.mod"
    for content, message in (
        (path.read_bytes()[:-9], "damaged or was written by another version"),
        (b"!mod$ v1 sum:0123\nmodule high\nend\n", "written by another compiler"),
        (b"\x1f\x8b\x08 cut short", "damaged or older than gfortran 8"),
    ):
        path.write_bytes(content)
        result = pyflang("-fsyntax-only", "user.f90")
        assert result.returncode == 1
        assert result.stderr.count("error:") == 1
        assert message in result.stderr


@pytest.mark.skipif(not shutil.which("mpifort"), reason="needs Open MPI")
def test_gfortran_symbols_pass_through_our_modules(pyflang):
    flags = subprocess.check_output(["mpifort", "--showme:compile"], text=True).split()
    pyflang.write("m.f90", "module m\nuse mpi_f08\ntype(mpi_comm) :: comm\nend module\n")
    pyflang.write(
        "user.f90",
        "use m, only: comm\nuse mpi_f08_types\nuse mpi_f08\nreal :: x(2, 2)\n"
        "if (comm /= mpi_comm_null) call mpi_bcast(x, 4, mpi_real, 0, comm)\nend\n",
    )
    pyflang.succeed("-fsyntax-only", *flags, "m.f90")
    code = pyflang.succeed("-emit-llvm", "-O0", *flags, "user.f90").stdout
    assert "@__mpi_f08_types_MOD_ompi_comm_op_ne(" in code
    assert "@mpi_bcast_f08_(" in code


def test_calls_into_a_library_that_gfortran_built(pyflang, tmp_path):
    require("gfortran")
    inputs = Path(__file__).parent / "inputs"
    command = ["gfortran", "-w", "-c", "-o", "library.o", inputs / "gfortran_library.f90"]
    subprocess.run(command, cwd=tmp_path, check=True)
    pyflang.succeed(str(inputs / "gfortran_user.f90"), "library.o", "-lgfortran")
    assert pyflang.run("./a.out").stdout == "agreed\n"
    result = pyflang(pyflang.write("a.f90", "use library\nhalf = 1\nend\n"))
    assert "a.f90:2:1: error: 'half' cannot be used" in result.stderr


@pytest.mark.parametrize(
    ("declaration", "actual"),
    [("real :: a(:)", "[1.0]"), ("real, value, optional :: a", "1.0"), ("class(*) :: a", "1")],
)
def test_interface_that_gfortran_would_call_otherwise_links_only_with_ours(
    pyflang, declaration, actual
):
    require("gfortran")
    procedure = f"subroutine work(a)\n{declaration}\nend\n"
    pyflang.write("work.f90", procedure)
    pyflang.write("a.f90", f"interface\n{procedure}end interface\ncall work({actual})\nend\n")
    assert pyflang.run("gfortran", "-c", "work.f90").returncode == 0
    assert "work_.compiled_by_pyflang" in pyflang("a.f90", "work.o").stderr
    pyflang.succeed("-shared", "work.f90", "-o", "work.so")
    pyflang.succeed("a.f90", "./work.so")
    assert pyflang.run("./a.out").returncode == 0
