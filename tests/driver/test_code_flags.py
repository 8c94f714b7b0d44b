"""Flags that change a program's results, safety or linkage do so."""

import pytest

LIBRARY = """
module m
  real :: kept(100), given = 1
end module
subroutine fill(n)
  real :: a(8)
  common /c/ x
  call other(a, n, x)
end subroutine
subroutine relay(text)
  character :: text
  call absent(text)
end subroutine
"""
DISTRIBUTION = (
    "-O2 -g -fPIC -fexceptions -grecord-gcc-switches -pipe -Wall -fstack-protector-strong "
    "-fasynchronous-unwind-tables -fstack-clash-protection -fcf-protection -fno-plt "
    "-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -ftree-vectorize -ffunction-sections "
    "-fdata-sections -march=nocona -mtune=haswell -fdebug-prefix-map=/a=/b -Wl,--gc-sections"
)


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("-fstack-protector", "__stack_chk_fail"),
        ("-fstack-protector-strong", "__stack_chk_fail"),
        ("-fcf-protection", "endbr64"),
        ("-fvisibility=hidden", ".hidden\tfill_"),
        ("-fvisibility=hidden", ".hidden\tc_"),
        ("-fvisibility=protected", ".protected\t__m_MOD_kept"),
        ("-fno-plt", "other_@GOTPCREL"),
        ("-fno-omit-frame-pointer", "%rsp, %rbp"),
        ("-fno-optimize-sibling-calls", "callq\tabsent_"),
        ("-ffunction-sections", ".text.relay_"),
        ("-fdata-sections", ".bss.__m_MOD_kept"),
        ("-fdata-sections", ".data.__m_MOD_given"),
    ],
)
def test_assembly(pyflang, flag, text):
    pyflang.write("a.f90", LIBRARY)
    assert text not in pyflang.succeed("-S", "-o", "-", "a.f90").stdout
    assert text in pyflang.succeed("-S", "-o", "-", flag, "a.f90").stdout


def test_prefix_map(pyflang):
    source = pyflang.write("a.f90", LIBRARY)
    flag = f"-ffile-prefix-map={source.parent}=/usr/src"
    pyflang.succeed("-c", "-g", flag, str(source))
    code = (pyflang.directory / "a.o").read_bytes()
    assert b"/usr/src" in code and bytes(source.parent) not in code


def test_flags_of_distributions(pyflang):
    pyflang.write(
        "a.f90", LIBRARY + "program p\nuse m\nkept = given\nprint '(i0)', int(sum(kept))\nend\n"
    )
    pyflang.succeed(*DISTRIBUTION.split(), "a.f90")  # what is never called is never linked
    assert pyflang.run("./a.out").stdout == "100\n"


@pytest.mark.parametrize(
    ("flags", "statements", "without", "with_flags"),
    [
        ("-fno-realloc-lhs", "allocate (a(2)); a = [1, 2, 3]; n = size(a)", 3, 2),
        ("-fno-realloc-lhs", "allocate (character(5) :: s); s = 'ab'; n = len(s)", 2, 5),
        ("-fprotect-parens", "x = 1e20; y = x; n = (1 + y) - y", 1, 0),
        ("-fcx-limited-range", "z = (1e30, 1e30); n = merge(1, 0, z/z == 1)", 1, 0),
    ],
)
def test_results(pyflang, flags, statements, without, with_flags):
    declarations = "integer, allocatable :: a(:); character(:), allocatable :: s\n"
    declarations += "real, volatile :: x; complex, volatile :: z\n"
    pyflang.write("a.f90", f"{declarations}{statements}\nprint '(i0)', n\nend\n")
    for given, expected in (([], without), ([flags], with_flags)):
        pyflang.succeed(*["-ffast-math"] * ("parens" in flags), *given, "a.f90")
        assert pyflang.run("./a.out").stdout == f"{expected}\n"


def test_checks_of_bits(pyflang):
    # Each is in range when n is 0, and out of range when it is 1.
    calls = [
        "k = ibset(k, 31 + n)",
        "k = count(btest(k, [3, -n]))",
        "k = ishft(k, -32 - n)",
        "k = shiftl(k, 32 + n)",
        "k = ibits(k, 30, 2 + n)",
        "k = ishftc(k, 4 + n, 4)",
        "k = ishftc(k, -32 - n)",
        "call mvbits(k, 0, 8, k, 24 + n)",
    ]
    lines = [
        f"n = merge(1, 0, command_argument_count() == {i}); {c}" for i, c in enumerate(calls, 1)
    ]
    pyflang.write("a.f90", "\n".join([*lines, "end\n"]))
    pyflang.succeed("-fcheck=bits", "a.f90")
    assert pyflang.run("./a.out").returncode == 0
    for line in range(1, len(calls) + 1):
        message = pyflang.run("./a.out", *"x" * line).stderr
        assert message.startswith(f"a.f90:{line}:") and "out of range for 32 bits" in message
