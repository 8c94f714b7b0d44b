from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_pi(pyflang):
    pyflang.succeed("-fopenmp", EXAMPLES / "pi_openmp.f90")
    assert pyflang.run("./a.out").stdout.startswith("pi = 3.1415926536\n2 threads")


def test_jacobi_gives_the_serial_answer(pyflang):
    pyflang.succeed(EXAMPLES / "jacobi_openacc.f90", "-o", "serial")
    pyflang.succeed("-fopenacc", EXAMPLES / "jacobi_openacc.f90")
    expected = pyflang.run("./serial").stdout
    assert expected.startswith("settled after")
    assert pyflang.run("./a.out", env={"PYFLANG_DEVICE": "sim"}).stdout == expected
