! A sparse matrix-vector product, with rows of 20 to 60 entries in compressed form.
include 'benchmark.inc'

program sparse
  use benchmark
  implicit none
  real(dp), allocatable :: values(:), x(:), y(:)
  integer, allocatable :: starts(:), columns(:)
  real(dp) :: s
  integer :: n, row, k
  n = sized(1500, 2000000)
  allocate (starts(n + 1), x(n), y(n))
  starts(1) = 1
  do row = 1, n
    starts(row + 1) = starts(row) + 20 + mod(7*row, 41)
  end do
  allocate (values(starts(n + 1) - 1), columns(starts(n + 1) - 1))
  do row = 1, n
    do k = starts(row), starts(row + 1) - 1
      columns(k) = 1 + mod(row + 3*(k - starts(row)), n)
    end do
  end do
  call fill(values, size(values), 1)
  call fill(x, n, 2)
  !$acc data copyin(values, starts, columns, x) copyout(y)
  do while (repeating())
    !$acc parallel loop private(s)
    do row = 1, n
      s = 0
      !$acc loop reduction(+:s)
      do k = starts(row), starts(row + 1) - 1
        s = s + values(k)*x(columns(k))
      end do
      y(row) = s
    end do
  end do
  !$acc end data
  call report(checksum(y, n))
end program
