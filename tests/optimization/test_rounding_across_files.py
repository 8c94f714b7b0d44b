"""A procedure in another file rounds as its caller has asked."""

import pytest

CALLEE = """\
subroutine bounds(a, results)
  {use}
  real(8) :: a, results(3), one
  one = 1
  results = [-(a*(-0.1d0)), -((-a)/7), one/3]
end
"""
CALLER = """\
use ieee_arithmetic
real(8) :: down(3), up(3)
call ieee_set_rounding_mode(ieee_down)
call bounds(3d0, down)
call ieee_set_rounding_mode(ieee_up)
call bounds(3d0, up)
print '(3l1)', down(:2) > up(:2), down(3) < up(3)
end
"""


@pytest.mark.parametrize(
    ("use", "flags", "expected"),
    [("", [], "TT"), ("use ieee_features, only: ieee_rounding", [], "TTT"), ("", ["-flto"], "TTT")],
)
def test_compiled_apart(pyflang, use, flags, expected):
    pyflang.write("callee.f90", CALLEE.format(use=use))
    pyflang.write("caller.f90", CALLER)
    pyflang.succeed("-O3", *flags, "-c", "callee.f90")
    pyflang.succeed(*flags, "caller.f90", "callee.o")
    assert pyflang.run("./a.out").stdout.startswith(expected)


def test_compiled_together(pyflang):
    pyflang.write("callee.f90", CALLEE.format(use=""))
    pyflang.write("caller.f90", CALLER)
    pyflang.succeed("caller.f90", "callee.f90")
    assert pyflang.run("./a.out").stdout == "TTT\n"
