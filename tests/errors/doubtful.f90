! Mistakes that working programs sometimes get away with.
! COMPILE-ONLY
program doubtful
  implicit none
  interface
    function half(x)  ! WARNING: its result is real(4), not real(8)
      real :: x
      double precision :: half
    end
  end interface
  type point
    real :: x
  end type
  real :: a(3), s, u, v
  integer :: i
  integer(1) :: small = 200  ! WARNING: does not fit integer(1)
  common /state/ u, v

  i = 3e10  ! WARNING: does not fit integer(4)
  s = 1d300  ! WARNING: does not fit real(4)
  i = 1 / 0  ! WARNING: divides an integer by zero
  s = sqrt(-1.0)  ! WARNING: the argument of 'sqrt' is out of range
  a(0:2) = 1  ! WARNING: subscript 0 is outside the bounds 1:3
  a(1:4:2) = 1
  a(5:4) = 1
  do i = 1, 2.5  ! WARNING: a real loop bound is cut to an integer
  end do
  call copy(a, a)  ! WARNING: 'a' is given to both 'to' and 'from'
  call fill(s, i)  ! WARNING: is a rank-1 array of real(4), but is given real(4)
  call fill([point(1)], i)  ! WARNING: but is given a rank-1 array of type(point)
  call fill(a, 3)  ! WARNING: has INTENT(OUT), but is not given a variable
contains
  subroutine copy(to, from)
    real, intent(out) :: to(:)
    real, intent(in) :: from(:)
    to = from
  end
end

function half(x)  ! WARNING: the result of 'half' is never set
  hlaf = x / 2
end

subroutine fill(a, count)
  real :: a(3)
  integer, intent(out) :: count
  common /state/ u  ! WARNING: common block /state/ has 4 bytes here
  a = u
  count = 3
end
