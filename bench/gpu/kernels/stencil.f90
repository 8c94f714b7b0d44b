! Three loops in a `kernels` region, on assumed-shape arrays.
include 'benchmark.inc'

program stencil
  use benchmark
  implicit none
  real(dp), allocatable :: u(:, :, :), v(:, :, :)
  integer :: nx, ny, nz
  nx = sized(250, 500)
  ny = sized(22, 402)
  nz = sized(14, 300)
  allocate (u(nx, ny, nz), v(nx, ny, nz))
  call fill(u, size(u), 1)
  call fill(v, size(v), 2)
  !$acc data copyin(u) copy(v)
  do while (repeating())
    call smooth(v, u)
  end do
  !$acc end data
  call report(checksum(v, size(v)))
contains
  subroutine smooth(v, u)
    real(dp), intent(inout) :: v(:, :, :)
    real(dp), intent(in) :: u(:, :, :)
    integer :: i, j, k
    !$acc kernels
    do k = 2, size(u, 3) - 1
      do j = 2, size(u, 2) - 1
        do i = 2, size(u, 1) - 1
          v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) &
                       + u(i, j, k - 1) + u(i, j, k + 1) - 5*u(i, j, k)
        end do
      end do
    end do
    !$acc end kernels
  end subroutine
end program
