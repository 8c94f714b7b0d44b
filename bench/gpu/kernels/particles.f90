! Derived types: an array of small structures, and a structure of allocatable arrays.
include 'benchmark.inc'

module plasma
  use benchmark, only: dp
  implicit none
  type particle
    real(dp) :: x, v
  end type
  type mesh
    integer :: cells
    real(dp) :: dt
    real(dp), allocatable :: field(:), drag(:)
  end type
contains
  subroutine push(swarm, grid)
    type(particle), intent(inout) :: swarm(:)
    type(mesh), intent(in) :: grid
    type(particle) :: p
    integer :: i, cell
    !$acc parallel loop present(swarm, grid) private(p, cell)
    do i = 1, size(swarm)
      p = swarm(i)
      cell = min(1 + int(p%x*grid%cells), grid%cells)
      p%v = p%v + grid%dt*(grid%field(cell) - grid%drag(cell)*p%v)
      p%x = p%x + grid%dt*p%v
      swarm(i) = p
    end do
  end subroutine
end module

program particles
  use benchmark
  use plasma
  implicit none
  type(particle), allocatable :: swarm(:)
  type(mesh) :: grid
  real(dp), allocatable :: numbers(:, :)
  integer :: n
  n = sized(20000, 30000000)
  grid%cells = sized(100, 1000)
  grid%dt = 1e-3_dp
  allocate (swarm(n), numbers(2, n), grid%field(grid%cells), grid%drag(grid%cells))
  call fill(numbers, size(numbers), 1)
  call fill(grid%field, grid%cells, 2)
  call fill(grid%drag, grid%cells, 3)
  swarm%x = numbers(1, :)
  swarm%v = numbers(2, :)
  !$acc enter data copyin(swarm, grid, grid%field, grid%drag)
  do while (repeating())
    call push(swarm, grid)
  end do
  !$acc exit data copyout(swarm)
  numbers(1, :) = swarm%x
  numbers(2, :) = swarm%v
  call report(checksum(numbers, size(numbers)))
end program
