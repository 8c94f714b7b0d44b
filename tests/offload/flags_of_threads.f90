! A loop that is spread over threads leaves the IEEE flags that it would leave on one.
! FLAGS: -fopenacc -fopenmp -fdo-concurrent=host
! ENV: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive PYFLANG_DEVICE=cpu
program flags_of_threads
  use ieee_exceptions
  implicit none
  integer, parameter :: n = 300000
  real :: a(n), b(n)
  integer :: i, round
  logical :: raised(4)
  do round = 0, 1
    b = 1
    b(n) = round  ! the last thread divides by zero, in the first round only
    do concurrent (i = 1:n)
      a(i) = 1/b(i)
    end do
    call ieee_get_flag(ieee_divide_by_zero, raised(1))
    call ieee_set_flag(ieee_divide_by_zero, .false.)
    !$acc kernels
    a = 2/b
    !$acc end kernels
    call ieee_get_flag(ieee_divide_by_zero, raised(2))
    call ieee_set_flag(ieee_divide_by_zero, .false.)
    !$omp parallel workshare
    a = 3/b
    !$omp end parallel workshare
    call ieee_get_flag(ieee_divide_by_zero, raised(3))
    call ieee_set_flag(ieee_divide_by_zero, .false.)
    !$omp teams distribute
    do i = 1, n
      a(i) = 4/b(i)
    end do
    call ieee_get_flag(ieee_divide_by_zero, raised(4))
    call ieee_set_flag(ieee_divide_by_zero, .false.)
    if (any(raised .neqv. round == 0)) error stop 1 + round
  end do
end program
