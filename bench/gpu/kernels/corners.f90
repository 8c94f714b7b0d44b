! Totals over a staggered mesh. The innermost loops, over a cell's corners, have two iterations.
include 'benchmark.inc'

program corners
  use benchmark
  implicit none
  real(dp), allocatable :: density(:, :), energy(:, :), u(:, :), v(:, :)
  real(dp) :: mass, internal, kinetic
  integer :: nx, ny
  nx = sized(1000, 5000)
  ny = sized(64, 5000)
  allocate (density(nx, ny), energy(nx, ny), u(nx + 1, ny + 1), v(nx + 1, ny + 1))
  call fill(density, size(density), 1)
  call fill(energy, size(energy), 2)
  call fill(u, size(u), 3)
  call fill(v, size(v), 4)
  !$acc data copyin(density, energy, u, v)
  do while (repeating())
    call summarize(nx, ny, density, energy, u, v, mass, internal, kinetic)
  end do
  !$acc end data
  call report(mass + 2*internal + 3*kinetic)
end program

subroutine summarize(nx, ny, density, energy, u, v, mass, internal, kinetic)
  use benchmark, only: dp
  implicit none
  integer, intent(in) :: nx, ny
  real(dp), intent(in) :: density(nx, ny), energy(nx, ny), u(nx + 1, ny + 1), v(nx + 1, ny + 1)
  real(dp), intent(out) :: mass, internal, kinetic
  real(dp) :: squares
  integer :: i, j, ic, jc
  mass = 0
  internal = 0
  kinetic = 0
  !$acc kernels
  !$acc loop independent reduction(+:mass, internal, kinetic)
  do j = 1, ny
    !$acc loop independent reduction(+:mass, internal, kinetic)
    do i = 1, nx
      squares = 0
      do jc = j, j + 1
        do ic = i, i + 1
          squares = squares + u(ic, jc)**2 + v(ic, jc)**2
        end do
      end do
      mass = mass + density(i, j)
      internal = internal + density(i, j)*energy(i, j)
      kinetic = kinetic + 0.125_dp*density(i, j)*squares
    end do
  end do
  !$acc end kernels
end subroutine
