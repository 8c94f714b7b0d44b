! Streams three arrays, with OpenMP.
include 'benchmark.inc'

program triad
  use benchmark
  implicit none
  real(dp), allocatable :: a(:), b(:), c(:)
  integer :: n, i
  n = sized(40000, 60000000)
  allocate (a(n), b(n), c(n))
  call fill(b, n, 1)
  call fill(c, n, 2)
  !$omp target data map(to: b, c) map(from: a)
  do while (repeating())
    !$omp target teams distribute parallel do
    do i = 1, n
      a(i) = b(i) + 0.5_dp*c(i)
    end do
  end do
  !$omp end target data
  call report(checksum(a, n))
end program
