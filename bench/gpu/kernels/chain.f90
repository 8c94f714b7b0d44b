! Short `target nowait` regions that depend on each other. The host waits only at the end.
include 'benchmark.inc'

program chain
  use benchmark
  implicit none
  real(dp), allocatable :: a(:), b(:)
  integer :: n, i, step
  n = sized(3000, 500000)
  allocate (a(0:n + 1), b(n))
  call fill(a, n + 2, 1)
  !$omp target data map(tofrom: a) map(alloc: b)
  do while (repeating())
    do step = 1, sized(4, 300)
      !$omp target teams distribute parallel do nowait depend(in: a) depend(out: b)
      do i = 1, n
        b(i) = a(i - 1) + a(i + 1)
      end do
      !$omp target teams distribute parallel do nowait depend(in: b) depend(inout: a)
      do i = 1, n
        a(i) = 0.5_dp*a(i) + 0.25_dp*b(i)
      end do
    end do
    !$omp taskwait
  end do
  !$omp end target data
  call report(checksum(a, n + 2))
end program
