"""Which loops are spread. That they give the right results is for the generated programs."""

import json

LIBRARY = """module library
real :: table(100), other(100), shared_scalar
contains
pure real function looked_up(i)
  integer, intent(in) :: i
  looked_up = table(i)
end function
pure subroutine scale(x, n)
  integer, intent(in) :: n
  real, intent(inout) :: x(n)
  x = 2*x
end subroutine
end module
"""
KERNELS = {
    "other(i) = looked_up(i + 1)": True,
    "table(i) = looked_up(i + 1)": False,
    "shared_scalar = shared_scalar + looked_up(i)": True,
    "call scale(g(1, i), m)": True,
    "call scale(g(1, i), m + 1)": False,
    "call scale(a(2*i), 2)": True,
    "call scale(a(2*i), 3)": False,
    "a(i) = a(i + n)": True,
    "a(i) = a(i + m)": False,
    "a(2*i) = a(2*i + 3)": True,
    "a(i) = a(0)": True,
    "k = 2*i; a(k) = a(k - 1)": True,
    "a(m*(i - 1) + 1:m*i) = 0": True,
    "a(m*(i - 1) + 1:m*i + 1) = 0": False,
    "do k = 1, m; a(k + m*(i - 1)) = 0; end do": True,
    "do k = 0, m; a(k + m*(i - 1)) = 0; end do": False,
    "if (i == 3) a(3) = a(3) + 1; a(i) = 2*a(i)": True,
    "if (i >= 3) a(3) = a(3) + 1": False,
    "a(i*m) = i": False,
    "heap(i) = size(heap)": True,
    "associate (x => heap); x(i) = x(i) + 1; end associate": True,
    "block; real, pointer :: x(:); x => g(:, i); x = 2*x; end block": True,
}
# With the number of indices that are spread.
CONCURRENT = {
    "w = a(i); g(i, j) = sum(w)": 2,
    "shared_scalar = a(i); g(i, j) = shared_scalar*looked_up(i)": 2,
    "do concurrent (k=1:3); other(k) = i; end do; g(i, j) = other(2)": 2,
    "heap(i) = a(j); g(i, j) = heap(i)": 1,
    "k = i + n*(j - 1); a(k) = 1; heap(k) = a(k)": 2,
    "a(int(g(i, j))) = a(int(g(i, j))) + 1; g(i, j) = 0": 2,
    "a(int(g(i, j))) = i; g(i, j) = a(int(g(i, j)))": 0,
    "read (text, *, iostat=k) x; g(i, j) = x + k": 2,
    "call scale(g(i, j), 1); heap(i + n*j) = 0": 2,
    "p(i, j) = 1; q(i, j) = p(i, j)": 2,
    "table(1) = i; g(i, j) = looked_up(1)": 0,
}
_SUBROUTINE = """subroutine s{}(a, g, p, q, heap, n, m)
use library
integer, intent(in) :: n, m
real :: a(0:*), w(3); real, target :: g(m, n); real, pointer :: p(:, :), q(:, :)
real, allocatable :: heap(:); character(9) :: text
{}
end
"""


def _outermost_loops(pyflang, constructs):
    pyflang.write("library.f90", LIBRARY)
    pyflang.write("a.f90", "".join(_SUBROUTINE.format(*each) for each in enumerate(constructs)))
    flags = ["-fopenacc", "-fdo-concurrent=host", "-fsyntax-only", "-O0"]
    pyflang.succeed(*flags, "library.f90")
    rows = json.loads(pyflang.succeed(*flags, "--explain=json", "a.f90").stdout)["loops"]
    outermost = {}
    for row in rows:
        outermost.setdefault(row["procedure"], row)
    return list(outermost.values())


def test_kernels(pyflang):
    loop = "!$acc kernels\ndo i = 1, n\n{}\nend do\n!$acc end kernels"
    rows = _outermost_loops(pyflang, map(loop.format, KERNELS))
    assert dict(zip(KERNELS, (bool(row["spread"]) for row in rows), strict=True)) == KERNELS


def test_concurrent(pyflang):
    loop = "do concurrent (i = 1:n, j = 1:m)\n{}\nend do"
    rows = _outermost_loops(pyflang, map(loop.format, CONCURRENT))
    counts = (len(row["indices"]) if row["spread"] else 0 for row in rows)
    assert dict(zip(CONCURRENT, counts, strict=True)) == CONCURRENT


def test_an_edit_that_reaches_nothing_new_leaves_the_module_file(pyflang):
    contents = []
    for text in (LIBRARY, LIBRARY.replace("= table(i)", "= 2*table(i + 1)")):
        pyflang.write("library.f90", text)
        pyflang.succeed("-fopenacc", "-fsyntax-only", "library.f90")
        contents.append((pyflang.directory / "library.mod").read_bytes())
    assert contents[0] == contents[1]
