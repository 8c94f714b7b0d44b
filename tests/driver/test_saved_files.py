"""However its files were saved, a program prints the same. A string keeps its bytes."""

import pytest

MAIN = b"""\
      program main
      include 'total.inc'
!$omp parallel do reduction(+:total)
      do i = 1, 4 ! caf\xc3\xa9
        total = total + i
      end do
      open (9, file='result')
      write (9, '(i0, 1x, a)') total, '\xc2\xb5'
      end
"""
INCLUDED = b"      integer :: total = 0 ! caf\xc3\xa9\n"
SAVED = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "tabs": lambda text: text.replace(b"      ", b"\t").replace(b" = ", b"\t=\t"),
    "form feeds": lambda text: text.replace(b"\n      ", b"\n\f\n      "),
    "upper case": bytes.upper,
    "latin-1": lambda text: text.decode().encode("latin-1"),
    "no final newline": bytes.rstrip,
}


@pytest.mark.parametrize("suffix", ["f", "F", "f90", "F90"])
@pytest.mark.parametrize("how", SAVED)
def test_same_result(pyflang, how, suffix):
    save = SAVED[how]
    name = bytes.upper if how == "upper case" else bytes
    pyflang.write(f"a.{suffix}", save(MAIN))
    pyflang.write(name(b"total.inc").decode(), save(INCLUDED))
    assert pyflang.succeed("-O0", "-fopenmp", f"a.{suffix}").stderr == ""
    pyflang.run("./a.out")
    written = (pyflang.directory / name(b"result").decode()).read_bytes()
    assert written == "10 \xb5\n".encode("latin-1" if how == "latin-1" else "utf-8")
