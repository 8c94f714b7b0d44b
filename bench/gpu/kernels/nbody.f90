! Arithmetic sets the pace: each thread has a long sequential loop.
include 'benchmark.inc'

program nbody
  use benchmark
  implicit none
  real(dp), allocatable :: x(:), y(:), potential(:)
  real(dp) :: p
  integer :: n, i, j
  n = sized(500, 67000)
  allocate (x(n), y(n), potential(n))
  call fill(x, n, 1)
  call fill(y, n, 2)
  !$acc data copyin(x, y) copyout(potential)
  do while (repeating())
    !$acc parallel loop gang vector private(p)
    do i = 1, n
      p = 0
      !$acc loop seq
      do j = 1, n
        p = p + 1/sqrt((x(i) - x(j))**2 + (y(i) - y(j))**2 + 1)
      end do
      potential(i) = p
    end do
  end do
  !$acc end data
  call report(checksum(potential, n))
end program
