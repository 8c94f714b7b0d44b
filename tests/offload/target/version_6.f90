! Each team has its own groupprivate variables, in the procedures that it calls too.
! FLAGS: -fopenmp
! WITH: inputs/hidden_scratch.f90
! ENV: PYFLANG_DEVICE={cpu,sim} OMP_NUM_THREADS=3
module scratch
  implicit none
  integer :: buffer(64)
  !$omp groupprivate(buffer)
contains
  integer function total()
    !$omp declare target
    integer :: i
    total = 0
    !$omp do reduction(+: total)
    do i = 1, 64
      total = total + buffer(i)
    end do
  end function
end module

program version_6
  use omp_lib
  use scratch
  use hidden_scratch
  implicit none
  integer :: sums(0:7), marks(200), i, j, x
  logical :: later = .false.
  buffer = -1
  !$omp target teams num_teams(8) thread_limit(32) map(from: sums)
  !$omp parallel private(x)
  !$omp do
  do i = 1, 64
    buffer(i) = omp_get_team_num()
  end do
  x = total()
  if (omp_get_thread_num() == omp_get_num_threads() - 1) sums(omp_get_team_num()) = x
  !$omp end parallel
  !$omp end target teams
  if (any(sums /= [(64*i, i=0, 7)])) error stop 1

  !$omp target teams distribute map(from: marks) nowait(later)
  !$omp reverse
  do i = 1, 200
    buffer = i
    marks(i) = total()
  end do
  if (any(marks /= [(64*i, i=1, 200)])) error stop 2

  x = 3
  !$omp target parallel do induction(step(2), +: x) map(storage: j)
  do i = 1, 200
    marks(i) = x
    x = x + 2
  end do
  if (any(marks /= [(1 + 2*i, i=1, 200)]) .or. x /= 403 .or. any(buffer /= -1)) error stop 3

  !$omp target teams distribute parallel do induction(step(-2), +: x)
  do i = 200, 1, -1
    x = x - 2
    marks(i) = marks(i) - x
  end do
  if (any(marks /= 0) .or. x /= 3) error stop 4

  !$omp target teams distribute parallel do num_threads(1) map(from: marks)
  do i = 1, 200
    marks(i) = thrice(i)
  end do
  if (any(marks /= [(3*i, i=1, 200)])) error stop 5
end
