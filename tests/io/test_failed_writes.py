"""Output that cannot be stored is an error, however late it is found."""

PROGRAM = """
character(8) :: when
integer :: status
call get_command_argument(1, when)
open (7, file='/dev/full')
if (when == 'iostat') then
  write (7, *, iostat=status) 1
  print '(i0)', status
else if (when == 'write') then
  write (7, *) 1
else
  open (8, file='limited')
  write (8, *) repeat('x', 5000)
  if (when == 'close') close (8)
end if
end
"""


def test_failed_writes_are_reported(pyflang):
    pyflang.write("a.f90", PROGRAM)
    pyflang.succeed("a.f90")
    assert pyflang.run("./a.out", "iostat").stdout == "28\n"
    result = pyflang.run("./a.out", "write")
    assert result.returncode == 2
    assert "a.f90:10:3: error: Cannot write: No space left" in result.stderr
    assert "(unit 7, file '/dev/full')" in result.stderr
    for when in ("close", "exit"):
        result = pyflang.run("sh", "-c", f"trap '' XFSZ; ulimit -f 1; ./a.out {when}")
        assert result.returncode == 2
        assert "'limited'" in result.stderr
