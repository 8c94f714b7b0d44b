"""The manual's tables, and programs made of objects for different runtimes."""

from pathlib import Path

from ftn.semantics.directives.__main__ import tables


def test_manual_has_the_current_tables():
    manual = Path(__file__).parents[2] / "docs" / "openmp.md"
    assert manual.read_text().endswith(tables() + "\n")


def test_runtimes_do_not_mix_in_silence(pyflang):
    region = "!$omp parallel\ncall flush(6)\n!$omp end parallel\n"
    pyflang.write("other.f90", f"subroutine other\n{region}end\n")
    pyflang.write("main.f90", f"{region}call other\nend\n")
    pyflang.succeed("-c", "-fopenmp", "other.f90")
    pyflang.succeed("-fopenmp=libomp", "main.f90", "other.o")
    result = pyflang.run("./a.out")
    assert result.returncode == 2
    assert "mixes objects for libomp and libgomp" in result.stderr
