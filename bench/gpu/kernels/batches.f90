! Many small matrix-vector products: a gang loop, a worker loop and a vector loop.
include 'benchmark.inc'

program batches
  use benchmark
  implicit none
  real(dp), allocatable :: a(:, :, :), x(:, :), y(:, :)
  real(dp) :: s
  integer :: n, count, i, j, b
  n = sized(90, 96)
  count = sized(12, 12000)
  allocate (a(n, n, count), x(n, count), y(n, count))
  call fill(a, size(a), 1)
  call fill(x, size(x), 2)
  !$acc data copyin(a, x) copyout(y)
  do while (repeating())
    !$acc parallel loop gang num_workers(8) vector_length(32)
    do b = 1, count
      !$acc loop worker private(s)
      do j = 1, n
        s = 0
        !$acc loop vector reduction(+:s)
        do i = 1, n
          s = s + a(i, j, b)*x(i, b)
        end do
        y(j, b) = s
      end do
    end do
  end do
  !$acc end data
  call report(checksum(y, size(y)))
end program
