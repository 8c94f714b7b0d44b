! Two collapsed loops with a maximum.
include 'benchmark.inc'

program jacobi
  use benchmark
  implicit none
  real(dp), allocatable :: u(:, :), v(:, :)
  real(dp) :: change
  integer :: nx, ny, i, j
  nx = sized(1000, 8000)
  ny = sized(128, 8000)
  allocate (u(0:nx + 1, 0:ny + 1), v(0:nx + 1, 0:ny + 1))
  call fill(u, size(u), 1)
  call fill(v, size(v), 2)
  !$acc data copyin(u) copy(v)
  do while (repeating())
    change = 0
    !$acc parallel loop collapse(2) reduction(max:change)
    do j = 1, ny
      do i = 1, nx
        v(i, j) = 0.25_dp*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        change = max(change, abs(v(i, j) - u(i, j)))
      end do
    end do
  end do
  !$acc end data
  call report(change*checksum(v, size(v)))
end program
