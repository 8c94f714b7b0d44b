! Heats one edge of a plate and relaxes the rest, on every core or on a GPU.
!   pyflang -fopenacc jacobi_openacc.f90 && ./a.out
program jacobi_openacc
  use iso_fortran_env, only: real64
  implicit none
  integer, parameter :: n = 256
  real(real64), allocatable :: old(:, :), new(:, :)
  real(real64) :: change
  integer :: i, j, sweep

  allocate (old(0:n + 1, 0:n + 1), new(n, n))
  old = 0
  old(:, 0) = 100

  !$acc data copy(old) create(new)
  do sweep = 1, 100000
    change = 0
    !$acc parallel loop collapse(2) reduction(max:change)
    do j = 1, n
      do i = 1, n
        new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))/4
        change = max(change, abs(new(i, j) - old(i, j)))
      end do
    end do
    !$acc kernels
    old(1:n, 1:n) = new
    !$acc end kernels
    if (change < 0.01_real64) exit
  end do
  !$acc end data

  print '(a, i0, a)', 'settled after ', sweep, ' sweeps'
  print '(a, f0.4)', 'mean temperature = ', sum(old(1:n, 1:n))/n**2
end program
