! Implied DO loops over components are laid out as runs, not element by element.
program data_components
  implicit none
  integer, parameter :: n = 5000000
  type :: series
    integer(1) :: t(n)
    integer :: tag, pair(2)
    integer, pointer :: p
  end type
  type :: row
    integer :: cell(3)
  end type
  type(series) :: s(2)
  type(row) :: r(2)
  integer, target, save :: goal = 9
  integer :: i, j
  data ((s(i)%t(j), j = 1, n), i = 1, 2) / n*0, n*0 /
  data (s(i)%tag, i = 2, 1, -1) / 7, 8 /
  data (s(i)%pair, i = 1, 2) / 1, 2, 3, 4 /
  data (s(i)%p, i = 1, 2) / 2*goal /
  data (r(i)%cell(i + 1), i = 1, 2) / 5, 6 /
  if (any(s%tag /= [8, 7]) .or. any(s(2)%pair /= [3, 4]) .or. s(2)%t(n) /= 0) error stop 1
  if (s(1)%p + s(2)%p /= 18) error stop 2
  if (r(1)%cell(2) /= 5 .or. r(2)%cell(3) /= 6) error stop 3
end program
