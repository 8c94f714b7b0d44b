module state
  type :: point
    real :: x, y = 1
    character(8) :: label
  end type
  real(8) :: table(4), known(2) = 0
contains
  subroutine forget(n)
    integer, intent(out) :: n
    if (known(1) > 0) n = 1
  end subroutine
  real function sometimes(x) ! 12: 'sometimes' is used before it is given a value
    if (x > 0) sometimes = x
  end function
  function nothing()
    real, pointer :: nothing
    nothing => null()
  end function
  subroutine add(total)
    total = total + 1 ! 13: 'total' is used
  end subroutine
end module

block data
  common /zeros/ z(3)
  data z /3*0./
end block data

use ieee_arithmetic
use state
common /work/ w(3) /zeros/ z(3)
integer :: which, n, k(3, 3), hash
integer(8) :: big
logical :: flag
real :: x, a(5), b(5)
real, allocatable :: heap(:)
complex :: c
real(16) :: q
character(10) :: text, other
type(point) :: p, copy
type(point), allocatable :: points(:)
read (*, *) which
allocate (heap(3), points(2))
a(1:4) = 1
k(1, :) = 0
text(1:4) = 'half'
select case (which)
case (1); print *, n + 1 ! 1: 'n' is used before it is given a value
case (2); print *, k(1, 2) + k(2, 3) ! 2: 'k(2,3)' is used
case (3); print *, sum(a) ! 3: an element of 'a' is used
case (4); print *, heap ! 4: an element of 'heap' is used
case (5); if (flag) stop ! 5: 'flag' is used
case (6); print *, p%y + p%x ! 6: 'p%x' is used
case (7); print *, trim(text) ! 7: part of 'text' is used
case (8); text = other ! 8: 'other' is used
case (9); x = real(table(2)) ! 9: 'table(2)' is used
case (10); x = w(1) ! 10: 'w(1)' is used
case (11); n = 1; call forget(n); big = n ! 11: 'n' is used
case (12); x = sometimes(-1.)
case (13); call add(x)
case (14); b = a; print *, b(4), b(5) ! 14: 'b(5)' is used
case (15); c%re = 1; print *, abs(c) ! 15: 'c' is used
case (16); print *, q ! 16: 'q' is used
case (17); print *, big ! 17: 'big' is used
case (18); print *, points(2)%label ! 18: 'points%label' is used
case (19)
  x = 1
  !$omp parallel private(x)
  print *, x ! 19: 'x' is used
  !$omp end parallel
case default
  if (associated(nothing())) error stop 3
  x = ieee_value(x, ieee_quiet_nan)
  n = transfer(x, n)
  b = a
  copy = p
  other = text
  hash = 2146812408 + which + 1 ! this is the mark
  where (a(1:4) > 0) b(1:4) = 2
  write (other, '(i0)') 12
  read (other, *) n
  call random_number(heap)
  open (10, status='scratch', form='unformatted')
  write (10) a, p
  if (sum(a, mask=[1, 1, 1, 1, 0] > 0) + copy%y + z(2) + known(2) + n /= 17) error stop 1
  if (hash < 0 .or. maxval(heap) > 1 .or. size(k) /= 9 .or. text(1:4) /= 'half') error stop 2
end select
end
