! FLAGS: -fdefault-integer-8
program default_integer
  use iso_fortran_env, only: output_unit, real_kinds
  if (kind(real_kinds) /= 8) error stop
  call greet(output_unit)
  ! OUTPUT: hello
contains
  subroutine greet(unit)
    integer, intent(in) :: unit
    write (unit, "(a)") "hello"
  end subroutine
end program
