!> A square grid whose edges are held fixed.
module mesh
  implicit none

  type :: grid
    real(8), allocatable :: u(:, :)  !! The temperature at each point.
    integer :: sweeps = 0            !! How many it has had.
  end type
contains
  !> A grid of zeros.
  function make_grid(n) result(made)
    integer, intent(in) :: n  !! Points on a side.
    type(grid) :: made
    allocate (made%u(n, n), source=0d0)
  end function
end module

module solver
  use mesh, only: grid
  implicit none
  private
  public :: relax
contains
  !> Solves Laplace's equation by red-black over-relaxation.
  subroutine relax(g, tolerance)
    type(grid), intent(inout) :: g
    real(8), intent(in) :: tolerance  !! It stops once no point changes by more.
    if (tolerance <= 0) error stop 'the tolerance must be positive'
    call sweep_until(g%u, size(g%u, 1), tolerance, g%sweeps)
  end subroutine

  subroutine sweep_until(u, n, tolerance, sweeps)
    integer, intent(in) :: n
    real(8), intent(inout) :: u(n, n)
    real(8), intent(in) :: tolerance
    integer, intent(inout) :: sweeps
    real(8) :: omega, change, largest
    integer :: i, j, colour
    omega = 2/(1 + sin(acos(-1d0)/n))
    !$acc data copy(u)
    do
      largest = 0
      do colour = 0, 1
        !$acc parallel loop reduction(max: largest)
        do j = 2, n - 1
          !$acc loop private(change) reduction(max: largest)
          do i = 2 + mod(j + colour, 2), n - 1, 2
            change = omega*((u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4 - u(i, j))
            u(i, j) = u(i, j) + change
            largest = max(largest, abs(change))
          end do
        end do
      end do
      sweeps = sweeps + 1
      if (largest <= tolerance) exit
    end do
    !$acc end data
  end subroutine
end module
