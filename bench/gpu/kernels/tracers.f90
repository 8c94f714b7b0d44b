! Upwind advection of several tracers: DO CONCURRENT over four indices.
include 'benchmark.inc'

program tracers
  use benchmark
  implicit none
  real(dp), allocatable :: q(:, :, :, :), next(:, :, :, :), wind(:, :, :)
  integer :: nx, ny, nz, nq, i, j, k, m
  nx = sized(120, 360)
  ny = sized(20, 240)
  nz = sized(6, 72)
  nq = sized(3, 8)
  allocate (q(0:nx, ny, nz, nq), next(nx, ny, nz, nq), wind(nx, ny, nz))
  call fill(q, size(q), 1)
  call fill(wind, size(wind), 2)
  !$acc data copyin(q, wind) copyout(next)
  do while (repeating())
    do concurrent(m=1:nq, k=1:nz, j=1:ny, i=1:nx)
      next(i, j, k, m) = q(i, j, k, m) - wind(i, j, k)*(q(i, j, k, m) - q(i - 1, j, k, m))
    end do
  end do
  !$acc end data
  call report(checksum(next, size(next)))
end program
