"""Functions of `declare simd` have vector versions that loops in other files call."""

import re

LIBRARY = """
module shapes
contains
  real(8) function bump(x, n, weights)
    !$omp declare simd uniform(weights)
    real(8), intent(in) :: x, weights(2)
    integer, value :: n
    bump = weights(1)*x*x + n + weights(2)/x
  end function
end module
"""
PROGRAM = """
use shapes
real(8) :: x(1003), y(1003), weights(2) = [2, 8]
call random_number(x)
x = 6*x
!$omp simd
do i = 1, size(x)
  y(i) = bump(x(i) + 1, i, weights)
end do
print '(l1)', all([(abs(y(i) - bump(x(i) + 1, i, weights)) < 1d-10, i = 1, size(x))])
end
"""


def llvm(pyflang, name):
    pyflang.succeed("-O2", "-fopenmp-simd", "-S", "-emit-llvm", name, "-o", "out.ll")
    return (pyflang.directory / "out.ll").read_text()


def test_a_call_under_a_condition_stays_plain(pyflang):
    pyflang.write("shapes.f90", LIBRARY)
    pyflang.write("main.f90", PROGRAM.replace("  y(i) =", "  if (x(i) > 1) y(i) ="))
    llvm(pyflang, "shapes.f90")
    assert "bump.simd" not in llvm(pyflang, "main.f90")


def test_vector_versions(pyflang):
    pyflang.write("shapes.f90", LIBRARY)
    pyflang.write("main.f90", PROGRAM)
    assert re.search(r"fdiv [a-z ]*<\d x double>", llvm(pyflang, "shapes.f90"))
    assert re.search(r"call <\d x double> @\"?_ZGV\w+vvu_\w*bump", llvm(pyflang, "main.f90"))
    pyflang.succeed("-O2", "-g", "-fopenmp-simd", "-c", "main.f90")
    # A definition without them serves too.
    for flags in (["-O2", "-g", "-fopenmp-simd"], ["-O0"]):
        pyflang.succeed(*flags, "shapes.f90", "main.o")
        assert pyflang.run("./a.out").stdout == "T\n"
