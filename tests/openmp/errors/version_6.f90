! FLAGS: -fopenmp
subroutine mistakes(a, n)
  integer :: n, i, j
  real :: a(n), x
  integer, save :: started = 1
  !$omp groupprivate(started) ! ERROR: it has an initial value
  !$omp declare reduction(join: real) ! ERROR: needs one combiner
  !$omp split counts(1, 2) ! ERROR: exactly one of the counts must be 'omp_fill'
  do i = 1, n
  end do
  !$omp parallel do
  !$omp split counts(1, omp_fill) ! ERROR: 'split' leaves several loops
  do i = 1, n
  end do
  !$omp interchange ! ERROR: rectangular and perfectly nested
  do i = 1, n
    do j = 1, i
    end do
  end do
  !$omp interchange permutation(1, 3) ! ERROR: each number from 1 to n once
  do i = 1, n
  end do
  !$omp tile sizes(2) apply(reverse) ! ERROR: needs 'grid:' or 'intratile:'
  do i = 1, n
  end do
  !$omp reverse apply(barrier) ! ERROR: only directives for loops
  do i = 1, n
  end do
  !$omp fuse
  x = 1 ! ERROR: can hold only DO loops
  !$omp end fuse
  !$omp workdistribute ! ERROR: directly inside 'teams'
  a = 0
  !$omp end workdistribute
  !$omp teams workdistribute
  call other(a) ! ERROR: must be pure or elemental
  !$omp end teams workdistribute
  !$omp task_iteration depend(in: x) ! ERROR: directly inside 'taskloop'
  !$omp do induction(+: x) ! ERROR: needs a 'step(...)'
  do i = 1, n
  end do
  !$omp do reduction(+: x) nowait ! ERROR: cannot go with 'nowait'
  do i = 1, n
  end do
end
