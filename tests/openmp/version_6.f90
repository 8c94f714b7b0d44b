! OpenMP 6.0's clauses and constructs for the host.
! FLAGS: -fopenmp
! ENV: OMP_NUM_THREADS=3 OMP_MAX_ACTIVE_LEVELS=3 OMP_THREAD_LIMIT=40
module walks
  implicit none
  type point
    real :: x, y
  end type
  !$omp declare induction(walk : (point, real)) collector(omp_step*omp_idx) &
  !$omp inductor(omp_var = point(omp_var%x + omp_step, omp_var%y - omp_step))
  !$omp declare_reduction(far : point) combiner(omp_out%x = max(omp_out%x, omp_in%x))
contains
  function total(n)
    integer :: n, total(2), i
    total = 1
    !$omp do reduction(+: total)
    do i = 1, n
      total = total + [i, 1]
    end do
  end function

  subroutine largest(value)
    integer :: value, i
    !$omp do reduction(original(private), max: value)
    do i = 1, 9
      value = max(value, i)
    end do
  end subroutine
end module

program version_6
  use omp_lib
  use walks
  implicit none
  call inductions
  call private_reductions
  call scans
  call thread_counts
  call tasks
contains
  subroutine inductions
    integer :: i, j, powers(20), power
    real :: xs(4, 5)
    type(point) :: p, best
    power = 1; p = point(0, 0); best = p
    !$omp parallel do induction(step(2), *: power) schedule(dynamic, 3)
    do i = 1, 20
      powers(i) = power
      power = power*2
    end do
    if (any(powers /= [(2**i, i=0, 19)]) .or. power /= 2**20) error stop 1
    !$omp parallel do collapse(2) induction(step(0.5), walk: p) reduction(far: best)
    do j = 1, 5
      do i = 1, 4
        xs(i, j) = p%x
        best%x = max(best%x, p%x)
        p = point(p%x + 0.5, p%y - 0.5)
      end do
    end do
    if (any([xs] /= [(0.5*i, i=0, 19)]) .or. p%y /= -10 .or. best%x /= 9.5) error stop 2
  end subroutine

  subroutine private_reductions
    integer :: x, mine, i
    real, allocatable :: sums(:)
    x = 0
    !$omp parallel reduction(+: x) private(mine, sums) num_threads(strict: 4)
    if (any(total(10) /= [56, 11])) error stop 3
    mine = 4*omp_get_thread_num()
    call largest(mine)
    if (mine /= max(9, 4*omp_get_thread_num())) error stop 4
    sums = [0.5, 0.0]
    !$omp do reduction(+: x, sums)
    do i = 1, 10
      x = x + 1
      sums = sums + 1
    end do
    if (any(sums /= [10.5, 10.0])) error stop 12
    !$omp end parallel
    if (x /= 40) error stop 5
  end subroutine

  subroutine scans
    integer :: c(50), x, kept, i
    c = 2; x = 0
    !$omp parallel do reduction(inscan, +: x) private(kept)
    do i = 1, 50
      kept = c(i)
      !$omp scan init_complete
      c(i) = x
      !$omp scan exclusive(x)
      x = x + kept
    end do
    if (any(c /= [(2*i, i=0, 49)]) .or. x /= 100) error stop 6
  end subroutine

  subroutine thread_counts
    integer :: leaves
    leaves = 0
    !$omp parallel num_threads(2, 4, 1) reduction(+: leaves)
    !$omp parallel reduction(+: leaves)
    !$omp parallel reduction(+: leaves)
    leaves = leaves + 1
    !$omp end parallel
    !$omp end parallel
    !$omp end parallel
    if (leaves /= 8 .or. omp_get_max_threads() /= 3) error stop 7
    !$omp parallel
    !$omp single nowait(omp_get_num_threads() < 0)
    call pause
    leaves = 0
    !$omp end single
    if (leaves /= 0) error stop 8
    !$omp end parallel
  end subroutine

  subroutine tasks
    integer :: a(0:24), i, step
    integer, target :: values(2)
    integer, pointer :: chosen(:)
    a = 0
    !$omp parallel single
    !$omp taskloop grainsize(strict: 4) nogroup shared(a) threadset(omp_team)
    do i = 1, 24
      !$omp task_iteration depend(in: a(i - 1)) if(mod(i, 4) == 1)
      !$omp task_iteration depend(out: a(i)) if(mod(i, 4) == 0)
      if (i == 4) call pause
      a(i) = a(i - 1) + 1
    end do
    !$omp task depend(in: a(24)) shared(a)
    if (a(24) /= 24) error stop 9
    !$omp end task
    !$omp taskwait
    do step = 1, 3
      !$omp task transparent(omp_impex) shared(a)
      !$omp task depend(inout: a(0)) shared(a)
      if (step == 1) call pause
      a(0) = 10*a(0) + step
      !$omp end task
      !$omp end task
    end do
    do step = 1, 2
      !$omp taskgraph graph_id(1) graph_reset(step == 1)
      !$omp task shared(a, chosen, values) replayable
      call pause
      a(1) = a(1) + 1
      !$omp atomic write
      chosen => values
      !$omp end task
      !$omp end taskgraph
      if (a(1) /= 1 + step) error stop 10
    end do
    !$omp end parallel single
    if (a(0) /= 123 .or. .not. associated(chosen, values)) error stop 11
  end subroutine

  subroutine pause
    real(8) :: start
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.02d0)
    end do
  end subroutine
end
