"""Optimizing across files: what is inlined, and what must link as if nothing were."""

import pytest
from harness.compiler import require

LIBRARY = """\
module shapes
  type, abstract :: shape
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import :: shape
      class(shape), intent(in) :: self
    end function
  end interface
  real :: unit = 2
contains
  elemental real function scaled(x)
    real, intent(in) :: x
    scaled = unit*x
  end function
  integer function ticket()
    integer, save :: last = 0
    last = last + 1
    ticket = last
  end function
  integer function prime(n)
    integer :: table(4) = [2, 3, 5, 7]
    prime = table(n)
  end function
  real function total(all, n)
    class(shape), intent(in) :: all(n)
    total = 0
    do i = 1, n
      total = total + all(i)%area()
    end do
  end function
end module
"""
SQUARES = """\
module squares
  use shapes
  type, extends(shape) :: square
    real :: side = 3
  contains
    procedure :: area
  end type
contains
  real function area(self)
    class(square), intent(in) :: self
    area = self%side**2
  end function
end module
"""
MAIN = """\
use squares
type(square) :: tiles(4)
real :: a(100)
a = 1 + command_argument_count()
a = scaled(a)
n = 0
do i = 1, 4
  n = n + ticket()*prime(i)
end do
print '(3(i0, 1x))', int(sum(a)), n, int(total(tiles, 4))
end
"""
SOURCES = {"shapes.f90": LIBRARY, "squares.f90": SQUARES, "main.f90": MAIN}
OBJECTS = "main.o", "squares.o", "shapes.o"

CALLER = "do i = 1, 1\n  print '(i0)', number()\nend do\nend\n"
CALLEE = "function number()\n  number = 1\nend\n"
REPLACEMENT = "int number_(void) { return 2; }\nint __wrap_number_(void) { return 3; }\n"


def imports(result):
    """By the stem of each file that was optimized at the link."""
    rows = (line.partition(" imports ") for line in result.stderr.splitlines())
    return {name.split(".")[0]: what for name, found, what in rows if found}


@pytest.fixture
def shapes(pyflang):
    for name, text in SOURCES.items():
        pyflang.write(name, text)
    return pyflang


@pytest.fixture
def number(pyflang):
    pyflang.write("caller.f90", CALLER)
    pyflang.write("callee.f90", CALLEE)
    pyflang.write("other.c", REPLACEMENT)
    pyflang.succeed("-flto", "-c", "caller.f90", "callee.f90", "other.c")
    return pyflang


def check_shapes(pyflang):
    assert pyflang.run("./a.out").stdout.split() == ["200", "51", "36"]


def check_inlined(pyflang):
    require("objdump")
    code = pyflang.run("objdump", "--disassemble=MAIN__", "a.out").stdout
    calls = [line for line in code.splitlines() if "call" in line]
    assert any("ticket" in line for line in calls)  # its state must exist only once
    assert not any(name in line for line in calls for name in ("scaled", "prime", "total"))


@pytest.mark.parametrize("flags", [[], ["-O3", "-g", "-fopenmp", "-fPIC"]])
def test_one_command_inlines_across_files(shapes, flags):
    found = imports(shapes("-v", "-fverify-ir", *flags, *SOURCES))
    assert "area" in found["shapes"]
    check_shapes(shapes)
    check_inlined(shapes)


@pytest.mark.parametrize("flag", ["-fno-lto", "-O1", "-shared"])
def test_what_turns_it_off(number, flag):
    result = number("-v", flag, "caller.f90", "callee.f90")
    assert result.returncode == 0 and not imports(result)


def test_objects_link_with_it_without_it_and_from_archives(shapes):
    shapes.succeed("-flto", "-c", *SOURCES)
    shapes.succeed(*OBJECTS)
    check_shapes(shapes)
    check_inlined(shapes)
    assert b".pyflang.ir" not in (shapes.directory / "a.out").read_bytes()
    shapes.succeed("-fno-lto", *OBJECTS)
    check_shapes(shapes)
    shapes.run("ar", "rcs", "libshapes.a", *OBJECTS[1:])
    shapes.succeed("-flto", "main.o", "-L.", "-lshapes")
    check_shapes(shapes)
    check_inlined(shapes)
    shapes.succeed(
        "-flto", "main.o", "-Wl,--whole-archive", "libshapes.a", "-Wl,--no-whole-archive"
    )
    check_shapes(shapes)


def test_the_c_compiler_links_an_object_that_has_ir(number):
    number.write("main.c", "int number_(void);\nint main(void) { return number_() - 1; }\n")
    assert number.run("cc", "main.c", "callee.o").returncode == 0
    assert number.run("./a.out").returncode == 0


def test_a_call_reaches_the_definition_that_the_linker_chooses(number):
    def printed(*arguments):
        number.succeed("-flto", "caller.o", *arguments)
        return number.run("./a.out").stdout.strip()

    require("objcopy")
    number.run("ar", "rcs", "libcallee.a", "callee.o")
    number.run("objcopy", "--weaken", "callee.o", "weak.o")
    number.run("objcopy", "--strip-symbol=number_", "other.o", "wrapper.o")
    assert printed("libcallee.a") == "1"
    assert printed("other.o", "libcallee.a") == "2"
    assert printed("weak.o", "other.o") == "2"
    assert printed("other.o", "callee.o", "-Wl,-z,muldefs") == "2"
    assert printed("callee.o", "wrapper.o", "-Wl,--wrap=number_") == "3"
    assert "multiple definition" in number("caller.o", "callee.o", "other.o").stderr


def test_ir_that_does_not_match_its_object_is_ignored(number):
    path = number.directory / "callee.o"
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)
    result = number("-v", "caller.o", "callee.o")
    assert "callee.o is linked without -flto" in result.stderr and not imports(result)
    assert number.run("./a.out").stdout == "1\n"


@pytest.mark.parametrize("flag", ["-fwrapv", "-ffast-math", "-frounding-math"])
def test_a_procedure_keeps_the_meaning_that_its_own_flags_give(number, flag):
    number.succeed("-flto", flag, "-c", "callee.f90")
    result = number("-v", "caller.o", "callee.o")
    assert result.returncode == 0 and not imports(result)


def test_a_fresh_process_reads_directives_back(number, shell):
    number.write(
        "caller.f90", f"!$omp parallel num_threads(2)\n{CALLER[:-4]}!$omp end parallel\nend\n"
    )
    number.succeed("-flto", "-fopenmp", "-c", "caller.f90")
    shell("pyflang -flto -fopenmp caller.o callee.o")
    assert number.run("./a.out").stdout == "1\n1\n"
