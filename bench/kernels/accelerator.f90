! OpenACC loops, timed with their transfers.
include 'timing.inc'

module accelerator
  use timing
  implicit none
contains
  real(dp) function waves()
    integer, parameter :: n = 512
    real(dp), allocatable :: u(:, :), v(:, :)
    integer :: i, j, step
    allocate (u(n, n), v(n, n), source=0.0_dp)
    u(n/2, n/2) = 1
    !$acc data copy(u) copyin(v)
    do step = 1, 600
      !$acc parallel loop collapse(2)
      do j = 2, n - 1
        do i = 2, n - 1
          v(i, j) = v(i, j) + (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4 - u(i, j)
        end do
      end do
      !$acc kernels
      u = u + v
      !$acc end kernels
    end do
    !$acc end data
    waves = sum(u**2)
  end function

  real(dp) function potential()
    integer, parameter :: n = 10000
    real(dp), allocatable :: x(:), y(:)
    real(dp) :: total, near
    integer :: i, j
    x = [(cos(real(i, dp))*i, i = 1, n)]
    y = [(sin(real(i, dp))*i, i = 1, n)]
    total = 0
    !$acc parallel loop gang copyin(x, y) private(near) reduction(+:total)
    do i = 1, n
      near = 0
      !$acc loop vector reduction(+:near)
      do j = 1, n
        near = near + 1/sqrt(1 + (x(i) - x(j))**2 + (y(i) - y(j))**2)
      end do
      total = total + near
    end do
    potential = total
  end function

  real(dp) function quadrature()
    integer, parameter :: n = 10000000
    real(dp) :: total, x
    integer :: i
    total = 0
    !$acc parallel loop private(x) reduction(+:total)
    do i = 1, n
      x = 10*(i - 0.5_dp)/n
      total = total + exp(-x)*cos(x)
    end do
    quadrature = total/n
  end function
end module

program main
  use accelerator
  implicit none
  call measure('waves', waves)
  call measure('potential', potential)
  call measure('quadrature', quadrature)
end program
