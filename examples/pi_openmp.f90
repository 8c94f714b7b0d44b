! Integrates 4/(1 + x**2) from 0 to 1 on every core.
!   pyflang -fopenmp pi_openmp.f90 && ./a.out
program pi_openmp
  use iso_fortran_env, only: real64
  use omp_lib
  implicit none
  integer, parameter :: steps = 200000000
  real(real64) :: x, total, started
  integer :: i

  total = 0
  started = omp_get_wtime()
  !$omp parallel do private(x) reduction(+:total)
  do i = 1, steps
    x = (i - 0.5_real64)/steps
    total = total + 4/(1 + x*x)
  end do
  print '(a, f12.10)', 'pi = ', total/steps
  print '(i0, a, f5.3, a)', omp_get_max_threads(), ' threads took ', omp_get_wtime() - started, ' s'
end program
