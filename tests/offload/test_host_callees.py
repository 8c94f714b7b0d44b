"""On `sim`, kernels that call procedures of a file without device code."""

import pytest

CALLEES = """\
module callees
  integer :: g = 1
  integer, allocatable :: v(:)
contains
  subroutine outer()
    call inner()
  end
  subroutine inner()
    {directive}
    g = g + v(1)
  end
end
"""
MAIN = """\
use callees
v = [2]
!$omp target {clause}
call {callee}()
!$omp end target
print '(i0)', g
end
"""


def run(pyflang, clause, callee="outer", directive=""):
    pyflang.write("callees.f90", CALLEES.format(directive=directive))
    pyflang.write("main.f90", MAIN.format(clause=clause, callee=callee))
    pyflang.succeed("-fopenmp", "callees.f90", "main.f90")
    return pyflang.run("./a.out", env={"PYFLANG_DEVICE": "sim"})


@pytest.mark.parametrize(("name", "callee"), [("g", "outer"), ("v", "inner")])
def test_missing_the_copy_of_a_global_is_an_error(pyflang, name, callee):
    result = run(pyflang, f"map({name})", callee)
    assert result.returncode == 2
    assert result.stderr.startswith("main.f90:3:") and f"copy of '{name}'" in result.stderr
    assert pyflang.run("./a.out", env={"PYFLANG_DEVICE": "cpu"}).stdout == "3\n"


@pytest.mark.parametrize(("clause", "directive"), [("", ""), ("map(g)", "!$omp declare target")])
def test_with_one_copy_or_with_device_code(pyflang, clause, directive):
    assert run(pyflang, clause, directive=directive).stdout == "3\n"


INDIRECT = """\
module indirect
  integer :: g = 1
  type base
  contains
    procedure, nopass :: bound => harmless
  end type
  type, extends(base) :: counter
  contains
    procedure, nopass :: bound => increment
  end type
contains
  subroutine harmless()
  end
  subroutine increment()
    g = g + 1
  end
  subroutine relay()
    call increment()
  end
  subroutine choose(object, pointer)
    class(base), allocatable :: object
    procedure(harmless), pointer :: pointer
    allocate (counter :: object)
    pointer => increment
  end
end
"""
INDIRECT_MAIN = """\
use indirect
class(base), allocatable :: object
procedure(harmless), pointer :: pointer
call choose(object, pointer)
!$omp target map(g)
call {callee}()
!$omp end target
end
"""


@pytest.mark.parametrize(
    ("flags", "complaint"), [(["-fopenmp"], "copy of 'g'"), ([], "may call 'increment'")]
)
def test_by_every_route_and_from_a_file_without_directives(pyflang, flags, complaint):
    pyflang.write("indirect.f90", INDIRECT)
    pyflang.succeed(*flags, "-c", "indirect.f90")
    for callee in ("relay", "object%bound", "pointer", "harmless"):
        pyflang.write("main.f90", INDIRECT_MAIN.format(callee=callee))
        pyflang.succeed("-O0", "-fopenmp", "-Wl,--gc-sections", "main.f90", "indirect.o")
        result = pyflang.run("./a.out", env={"PYFLANG_DEVICE": "sim"})
        assert (complaint in result.stderr) == bool(result.returncode) == (callee != "harmless")
