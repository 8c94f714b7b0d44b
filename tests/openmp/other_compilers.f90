! Atomics, locks and teams are shared with code that another compiler built.
! BUILD: -fopenmp={libgomp,libomp}
! WITH: inputs/other_compiler.c
program other_compilers
  use omp_lib
  implicit none
  interface
    subroutine add_atomically(sum) bind(c)
      complex(8) :: sum
    end subroutine
    subroutine add_under_lock(lock, count) bind(c)
      integer(8) :: lock
      integer :: count
    end subroutine
    integer function depth_of(lock) bind(c)
      integer(8) :: lock
    end function
    integer function team_seen() bind(c)
    end function
  end interface
  integer, parameter :: rounds = 100000
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  integer(4) :: narrow(2) = [0, 77]
  integer :: i, count = 0, seen(0:2)
  complex(8) :: sum = 0
  call omp_init_lock(lock)
  !$omp parallel num_threads(2) private(i)
  !$omp barrier
  do i = 1, rounds
    if (omp_get_thread_num() == 0) then
      call add_atomically(sum)
      call add_under_lock(lock, count)
    else
      !$omp atomic
      sum = sum + 1
      call omp_set_lock(lock)
      count = count + 1
      call omp_unset_lock(lock)
    end if
  end do
  !$omp end parallel
  if (sum /= 2*rounds .or. count /= 2*rounds) error stop 1

  call omp_init_nest_lock(nest)
  call omp_set_nest_lock(nest)
  if (depth_of(nest) /= 2) error stop 2
  call omp_unset_nest_lock(nest)

  call omp_init_lock(narrow(1))
  call omp_set_lock(narrow(1))
  call omp_unset_lock(narrow(1))
  if (.not. omp_test_lock(narrow(1)) .or. narrow(2) /= 77) error stop 3

  !$omp teams num_teams(3)
  seen(omp_get_team_num()) = team_seen()
  !$omp end teams
  if (any(seen /= [30, 31, 32]) .or. team_seen() /= 10) error stop 4
end program
