! One mistake gives one message, and what gfortran's users rely on gives only a warning.
! FLAGS: -fopenmp
subroutine recovery(x, n, m)
  integer, parameter :: k = 1
  integer :: n, m, i, j
  real :: x(:), t
  !$omp parallel do default(none) private(k, t) shared(x) ! ERROR: 'k' is not a variable
  do i = 1, n ! WARNING: 'n' has no data-sharing attribute
    t = 1
    x(i) = t
  end do
  !$omp parallel do default(none) reduction(iand: t) ! ERROR: no reduction 'iand'
  do i = 1, m ! ERROR: 'm' has no data-sharing attribute
    t = t + m
  end do
  !$omp do collapse(2) ordered ! ERROR: 'ordered' needs loops that are rectangular
  do i = 1, n
    do j = 1, i
    end do
  end do
  !$omp taskloop default(none) shared(x)
  do i = m, n
    x(i) = 0
  end do
  !$omp taskwait depend(in: omp_all_memory) ! ERROR: needs 'out' or 'inout'
end subroutine
