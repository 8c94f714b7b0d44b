! A target region inside a parallel one knows nothing of the team outside.
! BUILD: -fopenmp={libgomp,libomp}
! ENV: PYFLANG_DEVICE={cpu,sim}
program initial_thread
  use omp_lib
  implicit none
  integer :: counts(0:1), me, count, i
  !$omp parallel num_threads(2) private(me, count)
  me = omp_get_thread_num()
  !$omp target map(from: count)
  count = 100*omp_get_thread_num()
  !$omp do
  do i = 1, 10
    count = count + 1
  end do
  !$omp end target
  counts(me) = count
  !$omp end parallel
  if (any(counts /= 10)) error stop
end program
