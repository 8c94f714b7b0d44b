! Teams of threads, and the constructs that pick some of them.
! BUILD: -O{0,2} -fopenmp={libgomp,libomp}
program regions
  use omp_lib
  implicit none
  integer :: seen(0:7), count, value, i, flag, owners(100)
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest

  seen = 0
  !$omp parallel num_threads(4) proc_bind(spread)
  seen(omp_get_thread_num()) = omp_get_num_threads()
  !$omp end parallel
  if (any(seen /= [4, 4, 4, 4, 0, 0, 0, 0])) error stop 1
  !$omp parallel if(seen(0) == 0) num_threads(3)
  if (omp_get_num_threads() /= 1 .or. omp_in_parallel() .or. omp_get_level() /= 1) error stop 2
  !$omp end parallel

  ! The primary thread would wait for ever if the others waited for it.
  count = 0
  flag = 0
  call primary_only(count)
  !$omp parallel num_threads(3) private(value)
  call primary_only(count)
  !$omp master
  do
    !$omp atomic read
    value = flag
    if (value == 2) exit
  end do
  !$omp end master
  if (omp_get_thread_num() > 0) then
    !$omp atomic
    flag = flag + 1
  end if
  !$omp masked filter(2)
  seen(7) = omp_get_thread_num()
  !$omp end masked
  !$omp end parallel
  if (count /= 2 .or. seen(7) /= 2) error stop 3

  call omp_set_max_active_levels(2)
  count = 0
  value = 0
  !$omp parallel num_threads(2)
  !$omp parallel num_threads(3)
  call primary_only(count)
  !$omp critical (tally)
  value = value + omp_get_team_size(1)*omp_get_active_level()
  !$omp end critical (tally)
  !$omp end parallel
  !$omp end parallel
  if (count /= 2 .or. value /= 24) error stop 4

  call omp_init_lock(lock)
  call omp_init_nest_lock_with_hint(nest, omp_sync_hint_contended)
  seen = 0
  !$omp parallel num_threads(4) private(value)
  do i = 1, 200
    !$omp critical
    seen(0) = seen(0) + 1
    !$omp end critical
    call omp_set_lock(lock)
    seen(1) = seen(1) + 1
    call omp_unset_lock(lock)
    call omp_set_nest_lock(nest)
    if (omp_test_nest_lock(nest) /= 2) error stop 5
    seen(2) = seen(2) + 1
    call omp_unset_nest_lock(nest)
    call omp_unset_nest_lock(nest)
  end do
  !$omp barrier
  if (any(seen(:2) /= 800)) error stop 6
  !$omp single
  seen(3) = seen(3) + 1
  value = 42
  !$omp end single copyprivate(value)
  if (value /= 42 .or. seen(3) /= 1) error stop 7
  !$omp sections lastprivate(count)
  seen(4) = seen(4) + 1
  count = 1
  !$omp section
  seen(5) = seen(5) + 2
  count = 2
  !$omp end sections
  if (seen(4) /= 1 .or. seen(5) /= 2 .or. count /= 2) error stop 8
  !$omp scope reduction(+: flag)
  flag = flag + 1
  !$omp end scope
  if (flag /= 6) error stop 9
  !$omp flush
  !$omp end parallel
  ! A lock belongs to a task, not to its thread.
  call omp_set_nest_lock(nest)
  !$omp parallel num_threads(1)
  if (omp_test_nest_lock(nest) /= 0) error stop 14
  !$omp end parallel
  call omp_unset_nest_lock(nest)
  call omp_destroy_lock(lock)
  call omp_destroy_nest_lock(nest)

  count = 0
  !$omp teams num_teams(3) reduction(+: count)
  count = count + omp_get_num_teams()
  !$omp distribute dist_schedule(static, 2)
  do i = 1, 100
    owners(i) = omp_get_team_num()
  end do
  !$omp end teams
  if (count /= 9 .or. any(owners /= [(mod((i - 1)/2, 3), i = 1, 100)])) error stop 10
  count = 0
  !$omp teams distribute parallel do num_teams(2) thread_limit(2) num_threads(5) reduction(+: count)
  do i = 1, 100
    owners(i) = 10*omp_get_team_num() + omp_get_thread_num()
    count = count + 1
  end do
  if (count /= 100 .or. any(owners([1, 26, 51, 76]) /= [0, 1, 10, 11])) error stop 11
  !$omp teams loop reduction(+: count)
  do i = 1, 100
    count = count + 1
  end do
  if (count /= 200) error stop 12
contains
  subroutine primary_only(count)
    integer, intent(inout) :: count
    !$omp master
    if (omp_get_thread_num() /= 0) error stop 13
    !$omp atomic
    count = count + 1
    !$omp end master
  end subroutine
end program
