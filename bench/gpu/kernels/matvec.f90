! A gang loop around a long vector reduction.
include 'benchmark.inc'

program matvec
  use benchmark
  implicit none
  real(dp), allocatable :: a(:, :), x(:), y(:)
  real(dp) :: s
  integer :: m, n, i, j
  m = sized(12000, 12000)
  n = sized(16, 12000)
  allocate (a(m, n), x(m), y(n))
  call fill(a, size(a), 1)
  call fill(x, m, 2)
  !$acc data copyin(a, x) copyout(y)
  do while (repeating())
    !$acc parallel loop gang private(s)
    do j = 1, n
      s = 0
      !$acc loop vector reduction(+:s)
      do i = 1, size(x)
        s = s + a(i, j)*x(i)
      end do
      y(j) = s
    end do
  end do
  !$acc end data
  call report(checksum(y, n))
end program
