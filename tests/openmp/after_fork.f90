! A child of `fork` has none of its parent's threads, and starts teams of its own.
! BUILD: -fopenacc -fopenmp={libgomp,libomp}
! NO-EMULATOR: qemu 7 aborts when a child of fork starts a thread
program after_fork
  use omp_lib
  implicit none
  interface
    integer function fork() bind(c)
    end function
    integer function wait(status) bind(c)
      integer :: status
    end function
    subroutine alarm(seconds) bind(c)
      integer, value :: seconds
    end subroutine
  end interface
  integer :: status, child, kind, chunk
  integer, save :: own
  !$omp threadprivate(own)
  call work
  !$omp parallel
  own = omp_get_thread_num() + 1
  !$omp end parallel
  child = fork()
  if (child == 0) then
    call alarm(100)
    call omp_set_schedule(omp_sched_guided, 7)
    !$omp parallel
    own = omp_get_thread_num() + 11
    !$omp end parallel
    call work
    call work
    !$omp parallel
    if (own /= omp_get_thread_num() + 11) error stop 7
    !$omp end parallel
    call omp_get_schedule(kind, chunk)
    if (kind /= omp_sched_guided .or. chunk /= 7) error stop 8
    stop
  end if
  if (wait(status) /= child .or. status /= 0) error stop 1
  !$omp parallel
  if (own /= omp_get_thread_num() + 1) error stop 2
  !$omp end parallel
contains
  subroutine work
    integer :: i, members, seen(0:2)
    integer(8) :: total
    members = 0
    !$omp parallel reduction(+:members)
    if (omp_get_level() /= 1 .or. omp_get_active_level() /= 1) error stop 3
    members = members + omp_get_thread_num() + 1
    !$omp end parallel
    if (members /= 3) error stop 4
    !$omp teams num_teams(3)
    seen(omp_get_team_num()) = omp_get_level() + omp_get_active_level() + omp_get_team_num()
    !$omp end teams
    if (any(seen /= [0, 1, 2])) error stop 5
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, 1000000
      total = total + i
    end do
    if (total /= 500000500000_8) error stop 6
  end subroutine
end program
