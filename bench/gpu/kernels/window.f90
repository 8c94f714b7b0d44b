! A wide moving average with the `cache` directive.
include 'benchmark.inc'

program window
  use benchmark
  implicit none
  integer, parameter :: radius = 12
  real(dp), allocatable :: a(:), b(:)
  real(dp) :: s
  integer :: n, i, k
  n = sized(20000, 50000000)
  allocate (a(1 - radius:n + radius), b(n))
  call fill(a, size(a), 1)
  !$acc data copyin(a) copyout(b)
  do while (repeating())
    !$acc parallel loop gang vector vector_length(256) private(s)
    do i = 1, n
      !$acc cache(a(i - radius:i + radius))
      s = 0
      !$acc loop seq
      do k = -radius, radius
        s = s + (radius + 1 - abs(k))*a(i + k)
      end do
      b(i) = s
    end do
  end do
  !$acc end data
  call report(checksum(b, n))
end program
