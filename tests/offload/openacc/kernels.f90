! Each loop of `kernels` gives what it would in order, whether or not it is spread.
! FLAGS: -fopenacc
! ENV: OMP_NUM_THREADS={1,5} PYFLANG_DEVICE={cpu,sim}
program kernels
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 20000, m = 50
  integer, target :: a(n)
  integer, allocatable :: b(:), c(:)
  integer, pointer :: p(:), q(:)
  integer :: grid(m, m), place(n), i, j, t, total, most, last, found, step
  real(8) :: x(n), norm
  allocate (b(n), c(n))
  total = 0; most = 0; found = 0

  !$acc kernels
  do i = 1, n
    t = mod(i, 10)
    a(i) = t
    total = total + t - 1
    if (a(i)*i > most) most = a(i)*i
  end do
  b = 2*a
  c(:) = 0
  do i = 1, n
    last = i
    place(i) = 1 + mod(i, 3)
  end do
  do i = 1, n
    if (i == 77) found = i
  end do
  do i = 1, n
    c(place(i)) = c(place(i)) + 1
  end do
  do i = 2, n
    b(i) = b(i) + b(i - 1)
  end do
  !$acc end kernels
  if (total /= 70000 .or. most /= 9*(n - 1)) error stop 'reductions'
  if (last /= n .or. found /= 77) error stop 'last values'
  if (any(c(:4) /= [6666, 6667, 6667, 0])) error stop 'indirect'
  if (b(n) /= 180000) error stop 'recurrence'

  p => a(2:)
  q => a(:n - 1)
  a = 1
  !$acc kernels copy(a)
  do i = 1, n - 1
    p(i) = q(i) + 1
  end do
  !$acc end kernels
  if (a(n) /= n) error stop 'pointers'

  grid = 1
  !$acc kernels
  do step = 1, 2
    do j = 2, m
      do i = 1, m
        grid(i, j) = grid(i, j - 1) + step
      end do
    end do
    a(2:) = a(:n - 1)
  end do
  do i = 1, n
    if (a(i) == 40) exit
  end do
  b(:) = i
  found = i
  !$acc end kernels
  if (any(grid(:, m) /= 99) .or. a(n) /= n - 2) error stop 'nested'
  if (found /= 42 .or. any(b /= 42)) error stop 'search'

  !$acc kernels
  !$acc loop independent
  do i = 1, n
    t = n + 1 - i
    x(t) = i
  end do
  norm = sum(x*2) + maxval(x)
  where (x > 10) x = 0
  !$acc end kernels
  if (norm /= real(n, 8)*(n + 2) .or. sum(x) /= 55) error stop 'intrinsics'

  x(5) = ieee_value(norm, ieee_quiet_nan)
  !$acc kernels
  do step = 1, 2
    total = count(x > step) + sum(b, mask=a < 0)
  end do
  x(n) = maxval(x, mask=x < 10)
  norm = minval(x, mask=x > 10)
  forall (i=1:m, j=1:m, i > j) grid(i, j) = i
  forall (i=1:m, j=1:m) grid(i, j) = grid(j, i)
  !$acc end kernels
  if (total /= 8 .or. x(n) /= 9 .or. norm /= huge(norm)) error stop 'masks'
  if (grid(1, m) /= m .or. grid(m, 1) /= 99) error stop 'forall'

  total = 0
  !$acc parallel loop auto copy(total)
  do i = 1, 20
    total = 2*total + mod(i, 2)
  end do
  if (total /= 699050) error stop 'auto'
end program
