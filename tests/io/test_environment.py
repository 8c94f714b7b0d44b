"""The variables by which users of gfortran and of Intel's compiler control I/O."""

ORDERS = """\
character(20) :: order
do n = 9, 13
  if (n == 9) open (n, file='a.big', form='unformatted')
  if (n == 10) open (n, status='scratch', access='stream', convert='big_endian')
  if (n == 11) write (n) 1
  if (n > 11) open (n, status='scratch', access='direct', recl=4)
  inquire (n, convert=order)
  write (*, '(a1)', advance='no') order
end do
end
"""


def test_byte_orders(pyflang):
    pyflang.write("a.f90", ORDERS)
    pyflang.succeed("-O0", "a.f90")
    for settings, orders in {
        "GFORTRAN_CONVERT_UNIT=": "LBLLL",
        "GFORTRAN_CONVERT_UNIT=big_endian": "BBBBB",
        "GFORTRAN_CONVERT_UNIT=NATIVE": "LLLLL",
        "GFORTRAN_CONVERT_UNIT=big_endian;native:10,12-13;swap:13": "BLBLB",
        "GFORTRAN_CONVERT_UNIT=swap:9;13-12": "BBLBB",
        "F_UFMTENDIAN=big": "BBBBB",
        "F_UFMTENDIAN=11,13": "LBBLB",
        "F_UFMTENDIAN=big;little:9-10": "LLBBB",
        "F_UFMTENDIAN=little FORT_CONVERT_big=BIG_ENDIAN FORT_CONVERT12=BIG_ENDIAN": "BLLBL",
        "F_UFMTENDIAN=big GFORTRAN_CONVERT_UNIT=native:11": "BBLBB",
    }.items():
        assert pyflang.run("env", *settings.split(), "./a.out").stdout == orders, settings
    assert (pyflang.directory / "fort.11").read_bytes()[:8] == b"\4\0\0\0\1\0\0\0"
    pyflang.run("./a.out", env={"GFORTRAN_CONVERT_UNIT": "big_endian"})
    assert (pyflang.directory / "fort.11").read_bytes()[:8] == b"\0\0\0\4\0\0\0\1"
    for setting in ("GFORTRAN_CONVERT_UNIT=bigendian", "F_UFMTENDIAN=big:", "FORT_CONVERT9=IBM"):
        result = pyflang.run("env", setting, "./a.out")
        assert result.returncode == 2 and "does not name a byte order" in result.stderr


def test_signs_separators_and_standard_units(pyflang):
    pyflang.write("a.f90", "print *, 1, 'a', 'b', .true.\nprint '(f5.1, ss, i2)', 2.5, 3\nend\n")
    pyflang.succeed("-O0", "a.f90")

    def printed(name, value):
        return pyflang.run("./a.out", env={f"GFORTRAN_{name}": value}).stdout.lstrip()

    assert printed("OPTIONAL_PLUS", "y") == "+1 ab T\n +2.5 3\n"
    assert printed("LIST_SEPARATOR", " , ") == "1 , ab , T\n  2.5 3\n"
    assert printed("LIST_SEPARATOR", ",,") == "1 ab T\n  2.5 3\n"
    assert printed("STDOUT_UNIT", "8") == ""
    assert (pyflang.directory / "fort.6").read_text().endswith("2.5 3\n")


def test_unbuffered_output_outlives_a_kill(pyflang):
    pyflang.write("a.f90", "write (9, '(a)') 'kept'\ncall kill(getpid(), 9)\nend\n")
    pyflang.succeed("-O0", "a.f90")
    assert pyflang.run("./a.out", env={"GFORTRAN_UNBUFFERED_ALL": "1"}).returncode == -9
    assert (pyflang.directory / "fort.9").read_text() == "kept\n"
