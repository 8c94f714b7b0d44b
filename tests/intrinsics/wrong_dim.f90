! EXIT: 2
! STDERR: wrong_dim.f90:7:3: error: argument 'dim' of 'sum' must be between 1 and 2
program wrong_dim
  integer :: a(2, 2), b(2), dim
  a = 1
  dim = 3 + command_argument_count()
  b = sum(a, dim)
  print *, b
end program
