"""What a program says when it fails or stops."""

import re

SOURCE = """\
module failing
contains
  recursive subroutine deep(n)
    real :: x(20)
    x = n
    call deep(n + 1)
    print *, x
  end subroutine
  subroutine fail(how)
    character(*) :: how
    integer, pointer :: q => null()
    real :: a(3)
    if (how == 'null') q = 1
    if (how == 'bounds') a(len(how)) = 1
    if (how == 'trap') print *, 1 / real(len(how) - 4)
    if (how == 'stop') error stop 3
    if (how == 'deep') call deep(1)
  end subroutine
end module
program driver
  use failing
  character(9) :: how
  call get_command_argument(1, how)
  !$omp parallel do
  do i = 1, 2
    if (i == 2) call fail(trim(how))
  end do
end program
"""


def test_failures_name_procedures_files_and_lines(pyflang):
    pyflang.write("a.f90", SOURCE)
    for flags, caller in (["-fopenmp"], r"driver \(parallel region\)"), (["-O2"], "driver"):
        pyflang.succeed("-g", "-fcheck=bounds", "-ffpe-trap=zero", *flags, "a.f90")
        for how, line in {"null": 13, "bounds": 14, "trap": 15, "stop": 16}.items():
            if how == "null" and flags == ["-O2"]:
                continue  # the optimizer drops a store that is sure to fail
            said = pyflang.run("./a.out", how).stderr
            assert re.search(rf"#0 +fail at a.f90:{line}\n +#1 +{caller} at a.f90:26", said), said


def test_a_stack_overflow_in_a_thread(pyflang):
    pyflang.write("a.f90", SOURCE)
    pyflang.succeed("-g", "-fopenmp", "a.f90")
    said = pyflang.run("./a.out", "deep").stderr
    assert re.search(r"SIGSEGV.*deep at a.f90:6\n +and \d+ more of the same", said, re.DOTALL), said


def test_without_lines(pyflang):
    pyflang.write("a.f90", SOURCE)
    pyflang.succeed("-g", "-fno-backtrace", "-fcheck=bounds", "a.f90")
    assert "Backtrace" not in pyflang.run("./a.out", "bounds").stderr
    assert "compile with -g" in pyflang.run("./a.out", "null").stderr


def test_stop_notes_signaling_exceptions(pyflang):
    pyflang.write("a.f90", "x = command_argument_count()\nprint *, 1 / x, x / x\nstop 4\nend\n")
    note = "Note: The following floating-point exceptions are signalling: "
    for flags, expected in (
        ([], f"{note}IEEE_INVALID_FLAG IEEE_DIVIDE_BY_ZERO\n"),
        (["-ffpe-summary=zero"], f"{note}IEEE_DIVIDE_BY_ZERO\n"),
        (["-ffpe-summary=none"], ""),
    ):
        pyflang.succeed(*flags, "a.f90")
        assert pyflang.run("./a.out").stderr == f"{expected}STOP 4\n"
