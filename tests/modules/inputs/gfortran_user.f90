program user
  use library
  implicit none
  integer :: grid(2, 2) = reshape([1, 2, 3, 4], [2, 2])
  integer, allocatable :: a(:)
  type(pair), target :: pairs(3)
  integer, pointer :: p(:)
  real, target :: field(4, 3) = 0
  type :: odd
    complex :: z = (1, 2)
    real :: gap = 7
  end type
  type(odd) :: odds(3)

  if (first%i /= 5 .or. first%c /= 'a\' .or. third /= -1 / 3.0_16) error stop 1
  if (.not. (pair(1.0) < pair(i=3)) .or. pair(2.0) < pair(i=3)) error stop 2
  if (padded /= 2.5) error stop 3
  if (measure(["abc"], grid(2:1:-1, :)) /= 303 .or. measure(["a"], grid, [1.0]) /= -1) error stop 4
  allocate (a(7:7), source=1)
  call grow(a)
  if (any(a /= [1, 7])) error stop 5
  pairs%i = [1, 2, 3]
  p => pairs%i
  if (any(every_other(p) /= [1, 3])) error stop 6
  call remember(field(::2, 3:2:-1))
  call bump_remembered
  if (any(field(::2, 2:) /= 1) .or. sum(field) /= 4) error stop 7
  call double(odds%z)
  if (any(odds%z /= (2, 4)) .or. any(odds%gap /= 7)) error stop 8
  if (arguments() /= 0) error stop 9
  print "(a)", "agreed"
end program
