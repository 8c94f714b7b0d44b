! Five reductions in a short loop, whose results the host needs before it can go on.
include 'benchmark.inc'

program norms
  use benchmark
  implicit none
  real(dp), allocatable :: x(:), y(:)
  real(dp) :: sx, sy, sxx, sxy, largest, shift
  integer :: n, i, step
  n = sized(16000, 1000000)
  allocate (x(n), y(n))
  call fill(x, n, 1)
  call fill(y, n, 2)
  shift = 0
  !$acc data copyin(x, y)
  do while (repeating())
    do step = 1, sized(2, 200)
      sx = 0; sy = 0; sxx = 0; sxy = 0; largest = 0
      !$acc parallel loop reduction(+:sx, sy, sxx, sxy) reduction(max:largest)
      do i = 1, n
        sx = sx + x(i)
        sy = sy + y(i)
        sxx = sxx + x(i)*x(i)
        sxy = sxy + x(i)*y(i)
        largest = max(largest, abs(y(i) - shift))
      end do
      shift = (sx + sy + sxx + sxy)/(8*n) + largest/4
    end do
  end do
  !$acc end data
  call report(shift)
end program
