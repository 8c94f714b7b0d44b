! A transpose with the `tile` clause.
include 'benchmark.inc'

program transposition
  use benchmark
  implicit none
  real(dp), allocatable :: a(:, :), b(:, :)
  integer :: m, n, i, j
  m = sized(250, 9000)
  n = sized(190, 8000)
  allocate (a(m, n), b(n, m))
  call fill(a, size(a), 1)
  !$acc data copyin(a) copyout(b)
  do while (repeating())
    !$acc parallel loop tile(32, 32)
    do j = 1, n
      do i = 1, m
        b(j, i) = a(i, j)
      end do
    end do
  end do
  !$acc end data
  call report(checksum(b, size(b)))
end program
