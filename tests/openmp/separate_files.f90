! What declarative directives say reaches other files.
! FLAGS: -fopenmp
! WITH: inputs/library.f90
! ENV: OMP_NUM_THREADS=3
program separate_files
  use library, only: tally, calls, pick
  use omp_lib
  implicit none
  type(tally) :: total
  integer :: first, rest(5000)
  common /work/ first, rest
  !$omp threadprivate(/work/)

  !$omp parallel reduction(both: total)
  calls = calls + pick()
  rest = omp_get_thread_num() + 1
  first = 1
  call clear_first()
  !$omp barrier
  if (first /= 0 .or. any(rest /= omp_get_thread_num() + 1)) error stop 1
  total%n = calls
  !$omp end parallel
  if (total%n /= 126) error stop 2
end program
