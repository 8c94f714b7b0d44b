! Masks and right-hand sides are evaluated before anything is stored.
! BUILD: -O{0,3}
! VALGRIND
program where_forall
  implicit none
  type :: cell
    integer, pointer :: p
  end type
  integer :: a(6), b(6), m(3, 3), i, j
  integer, target :: t(3) = [7, 8, 9]
  real :: x(3) = [4, 0, -1]
  type(cell) :: cells(3)
  character(4) :: s = 'abcd'

  a = [1, 2, 3, 4, 5, 6]
  b = 0
  where (a > 3)
    a = 0
    b = 1
  elsewhere (a > 1)
    where (a == 2)
      b = 2
    elsewhere
      b = sum(a)
    end where
  elsewhere
    b = -1
  end where
  if (any(a /= [1, 2, 3, 0, 0, 0]) .or. any(b /= [-1, 2, 6, 1, 1, 1])) error stop 1
  where (a /= 0) b = 6 / a
  if (any(b /= [6, 3, 2, 1, 1, 1])) error stop 2
  where (a(:5) > 0) a(2:) = a(:5)
  if (any(a /= [1, 1, 2, 3, 0, 0])) error stop 3
  where (x > 0) x = sqrt(x)
  if (any(x /= [2, 0, -1])) error stop 4

  i = 42
  forall (i = 1:6) a(i) = i
  forall (i = 2:6) a(i) = a(i - 1)
  if (any(a /= [1, 1, 2, 3, 4, 5]) .or. i /= 42) error stop 5
  forall (i = 2:6, a(i - 1) > 1) a(i) = 0
  if (any(a /= [1, 1, 2, 0, 0, 0])) error stop 6
  forall (i = 1:3, j = 1:3) m(i, j) = 10 * i + j
  forall (i = 1:3, j = 1:3, i /= j) m(i, j) = m(j, i)
  if (m(1, 2) /= 21 .or. m(2, 1) /= 12) error stop 7
  forall (i = 1:3)
    forall (j = 1:i) m(i, j) = 0
    where (m(i, :) > 30) m(i, :) = m(4 - i, 1) + 1
  end forall
  if (any([m] /= [0, 0, 0, 21, 0, 0, 1, 1, 0])) error stop 8
  forall (i = 1:3) m(:, i) = m(:, 4 - i)
  if (any([m] /= [1, 1, 0, 21, 0, 0, 0, 0, 0])) error stop 9
  forall (i = 1:3) cells(i)%p => t(i)
  forall (i = 1:3) cells(i)%p => cells(4 - i)%p
  if (cells(1)%p /= 9 .or. cells(3)%p /= 7) error stop 10
  forall (i = 1:4) s(i:i) = s(5 - i:5 - i)
  if (s /= 'dcba') error stop 11
  forall (i = 6:1:-2) a(i) = i
  if (any(a /= [1, 2, 2, 4, 0, 6])) error stop 12
end program
