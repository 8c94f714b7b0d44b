subroutine errors(given, open)
  use iso_c_binding
  implicit none
  real, intent(in) :: given
  real :: open(*), x, v(3), m(2, 2)
  integer :: i
  type(c_ptr) :: address
  integer, parameter :: p = 1/0 ! ERROR: division by zero
  real, parameter :: q = sqrt(-1.0) ! ERROR: out of range

  x = sqrt(i) ! ERROR: argument 'x' of 'sqrt' must be real or complex, not integer(4)
  x = sin(x, x) ! ERROR: too many arguments to 'sin'
  x = atan2(x) ! ERROR: argument 'x' of 'atan2' is missing
  x = sum(v, masc=v > 0) ! ERROR: did you mean 'mask'?
  x = max(x, i) ! ERROR: must be real(4), as 'a1' is
  x = sum(x) ! ERROR: must be an array
  x = sum(v, 2) ! ERROR: must be between 1 and 1
  x = sum(v, m > 0) ! ERROR: different shapes
  x = real(i, 5) ! ERROR: there is no real kind 5
  x = real(i, i) ! ERROR: must be a constant
  i = size(open) ! ERROR: last extent of an assumed-size array
  i = ishft(i, 33) ! ERROR: must be between -32 and 32
  v = matmul(m, v) ! ERROR: the inner extents of 'matmul' differ: 2 and 3
  m = reshape(v, [2, 2]) ! ERROR: has 3 elements, and the result needs 4
  if (allocated(v)) return ! ERROR: must be allocatable
  if (present(given)) return ! ERROR: optional dummy argument
  print *, merge('yes', 'no', i > 0) ! ERROR: must have the length of 'tsource', 3, not 2
  print *, [(ibset(0, i), i = -1, 1)] ! ERROR: must be between 0 and 31
  print *, dshiftl(z'1', x, 1) ! ERROR: argument 'j' of 'dshiftl'
  address = c_loc(x) ! ERROR: must be a pointer or a target
  call random_number(given) ! ERROR: must be a variable that may be changed
end subroutine
