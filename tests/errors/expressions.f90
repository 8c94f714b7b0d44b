program expressions
  implicit none
  type :: point
    real :: coordinates(3)
    integer, allocatable :: tags(:)
  end type
  integer, parameter :: n = 3
  type(point) :: p, ps(2)
  real :: total, a(3), b(4), m(3, 3)
  integer :: i
  logical :: done
  character(8) :: s
  complex :: z

  total = totl + 1             ! ERROR: did you mean 'total'?
  total = totl + 2
  total = sqr(2.0)             ! ERROR: did you mean 'sqrt'?
  total = p%coordinate(1)      ! ERROR: did you mean 'coordinates'?
  total = a(1, 2)              ! ERROR: 'a' has rank 1, but is given 2 subscripts
  total = a                    ! ERROR: cannot assign a rank-1 array of real(4) to real(4)
  total(1) = 2                 ! ERROR: 'total' is not declared as an array
  i = total(1)                 ! ERROR: 'total' is a variable, not an array or a function
  a = b                        ! ERROR: dimension 1 has extents 3 and 4
  a = a + m                    ! ERROR: rank 1 and rank 2 do not conform
  a(4) = 0                     ! WARNING: outside the bounds 1:3
  a(1:3:0) = 0                 ! ERROR: a stride cannot be zero
  a(done) = 0                  ! ERROR: a subscript must be an integer
  s(1) = 'x'                   ! ERROR: a substring needs a ':'
  s(5:9) = ''                  ! WARNING: this substring is outside 's'
  i = i / (n - 3)              ! WARNING: divides an integer by zero
  s = 1                        ! ERROR: cannot convert integer(4) to character
  s = s + 'x'                  ! ERROR: operator + is not defined for character and character
  done = z < z                 ! ERROR: operator < is not defined for complex(4)
  done = i .and. done          ! ERROR: operator .and. is not defined
  done = p == p                ! ERROR: not defined for type(point) and type(point)
  total = 3000000000           ! WARNING: so it is given kind 8
  i = 300_1                    ! ERROR: too large for integer(1)
  total = 1e40                 ! ERROR: too large for real(4)
  total = 1.0_3                ! ERROR: 16, not 3
  z = (total, 1.0)             ! ERROR: use CMPLX
  n = 4                        ! ERROR: 'n' is a named constant
  i = total%x                  ! ERROR: 'total' has no components
  a = ps%coordinates           ! ERROR: only one part of 'ps%coordinates' can be an array
  i = size(ps%tags)            ! ERROR: needs one element of 'ps'
  a = [1, 2.0, 3.0]            ! ERROR: this element is real(4), but the first is integer(4)
  print *, ['one', 'three']    ! WARNING: write [character(5) :: ...]
  p = point()                  ! ERROR: needs a value for 'coordinates'
  p = point(a, [1], 2)         ! ERROR: has only 2 components
  p = point(b)                 ! ERROR: extents 3 and 4
contains
  subroutine unknown_size(x, y, points)
    type(point) :: points(..)
    real :: x(*), y(..)
    x = 0                      ! ERROR: the size of 'x' is unknown
    x(2:) = 0                  ! ERROR: the size of 'x' is unknown
    total = points%coordinates(1)  ! ERROR: needs SELECT RANK
    total = y                  ! ERROR: needs SELECT RANK
  end subroutine
end program
