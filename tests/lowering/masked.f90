! VALGRIND
! BUILD: -O{0,3}
program masked
  implicit none
  type :: link
    integer, pointer :: p
  end type
  integer :: a(6), b(6), m(3, 3), i, j
  integer, target :: t(3) = [1, 2, 3]
  type(link) :: links(3)

  a = [1, 2, 3, 4, 5, 6]
  where (a > 4)
    a = -a
    b = 1
  elsewhere (mod(a, 2) == 0)
    where (a > 2) a = 0
    b = 2
  elsewhere
    b = 3
  end where
  if (any(a /= [1, 2, 3, 0, -5, -6]) .or. any(b /= [3, 2, 3, 2, 1, 1])) error stop 1

  ! Each statement sees all that the one before it stored, and the mask sees none of it.
  a = [1, 2, 3, 4, 5, 6]
  where (a < 4)
    a = a(6:1:-1)
    b = a(1) + sum(a)
  elsewhere (a(6:1:-1) == 6)
    b = -1
  end where
  if (any(a /= [6, 5, 4, 4, 5, 6]) .or. any(b /= [36, 36, 36, 2, 1, -1])) error stop 2

  a = [1, 2, 3, 4, 5, 6]
  forall (i=2:5, a(i - 1) < 4)
    a(i) = a(i - 1) + a(i + 1)
    b(i) = a(i + 1)
  end forall
  if (any(a /= [1, 4, 6, 8, 5, 6]) .or. any(b(2:4) /= [6, 8, 5])) error stop 3

  m = reshape([(i, i=1, 9)], [3, 3])
  forall (i=1:3, j=1:3) m(i, j) = m(j, i)
  if (any(m(:, 1) /= [1, 4, 7])) error stop 4
  forall (i=1:3)
    where (m(:, i) > 4) m(:, i) = m(i, :)
    forall (j=1:i) m(j, i) = -m(j, i)
  end forall
  if (any([m] /= [-1, 4, 3, -2, -5, 6, -3, -8, -9])) error stop 5

  forall (i=1:3) links(i)%p => t(i)
  forall (i=1:3) links(i)%p => links(4 - i)%p
  if (links(1)%p /= 3 .or. links(3)%p /= 1) error stop 6

  a = [2, 3, 1, 5, 6, 4]
  a(a) = [(10*i, i=1, 6)]
  if (any(a /= [30, 10, 20, 60, 40, 50])) error stop 7
end program
