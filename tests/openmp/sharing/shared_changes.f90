! A shared scalar travels by value only if nothing can change it: here something always does.
! FLAGS: -fopenmp
module far
  integer :: flag = 0
contains
  subroutine raise()
    flag = 1
  end subroutine
end module

subroutine freeze()
  use far
  flag = 2
end subroutine

program shared_changes
  use far
  use omp_lib
  implicit none
  call omp_set_max_active_levels(2)
  call by_callees()
  call by_outer_team()
  !$omp parallel
  !$omp single
  call freeze()
  !$omp end single
  if (flag /= 2) error stop 3
  !$omp end parallel
contains
  subroutine by_callees(absent)
    integer, optional :: absent
    integer, target :: pointee
    integer, pointer :: p
    integer, allocatable :: grown(:)
    p => pointee
    pointee = 0
    grown = [1]
    !$omp parallel
    !$omp single
    call raise()
    p = 1
    grown = [1, 2, 3]
    !$omp end single
    if (flag /= 1 .or. pointee /= 1 .or. grown(3) /= 3) error stop 1
    !$omp end parallel
    !$omp parallel
    if (present(absent)) pointee = absent
    !$omp end parallel
  end subroutine

  subroutine by_outer_team()
    integer :: message, stage, seen
    message = 0
    stage = 0
    !$omp parallel num_threads(2) private(seen)
    if (omp_get_thread_num() == 0) then
      !$omp parallel num_threads(1)
      call step(stage, 0)
      call step(stage, 2)
      if (message /= 7) error stop 2
      !$omp end parallel
    else
      call step(stage, 1, stay=.true.)
      message = 7
      call step(stage, 1)
    end if
    !$omp end parallel
  end subroutine

  subroutine step(stage, awaited, stay)
    integer :: stage, awaited, seen
    logical, optional :: stay
    do
      !$omp atomic read seq_cst
      seen = stage
      if (seen == awaited) exit
    end do
    if (present(stay)) return
    !$omp atomic write seq_cst
    stage = awaited + 1
  end subroutine
end program
