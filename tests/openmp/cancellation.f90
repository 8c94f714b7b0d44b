! BUILD: -fopenmp={libgomp,libomp}
! ENV: OMP_CANCELLATION={true,false} OMP_NUM_THREADS={1,4}
program cancellation
  use omp_lib
  implicit none
  integer :: done, after, round, i
  logical :: enabled

  enabled = omp_get_cancellation()
  do round = 1, 20
    after = 0
    !$omp parallel
    !$omp barrier
    !$omp cancel parallel if(omp_get_thread_num() == omp_get_num_threads() - 1)
    !$omp cancellation point parallel
    !$omp barrier
    !$omp atomic write
    after = 1
    !$omp end parallel
    if (after /= merge(0, 1, enabled)) error stop 1
  end do

  done = 0
  after = 0
  !$omp parallel
  !$omp do schedule(dynamic)
  do i = 1, 1000
    !$omp cancel do if(i == 1)
    do while (enabled)
      !$omp cancellation point do
    end do
    !$omp atomic
    done = done + 1
  end do
  !$omp do reduction(+: after) schedule(dynamic)
  do i = 1, 1000
    !$omp cancellation point do
    after = after + 1
  end do
  !$omp sections
  !$omp cancel sections
  if (enabled) error stop 2
  !$omp end sections
  !$omp single
  !$omp taskgroup
  !$omp task
  !$omp cancel taskgroup
  if (enabled) error stop 3
  !$omp end task
  !$omp end taskgroup
  !$omp end single
  !$omp end parallel
  if (done /= merge(0, 1000, enabled) .or. after /= 1000) error stop 4
end program
