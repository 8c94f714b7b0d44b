! FLAGS: -fopenmp
subroutine clauses(given, unsized, n)
  implicit none
  integer, intent(in) :: given
  integer :: unsized(*), n, i, x, a(4), own
  integer, parameter :: constant = 1
  real :: r
  logical :: flag
  save own
  !$omp threadprivate(own)
  !$omp threadprivate(x) ! ERROR: 'x' needs SAVE

  !$omp parallel default(none) ! NOTE: add private(x) or shared(x)
  x = 1 ! ERROR: 'x' has no data-sharing attribute
  !$omp end parallel
  !$omp parallel private(x) shared(x) ! ERROR: already in a data-sharing clause
  !$omp end parallel
  !$omp parallel private(a(1)) ! ERROR: takes whole variables
  !$omp end parallel
  !$omp parallel private(constant) ! ERROR: 'constant' is not a variable
  !$omp end parallel
  !$omp parallel private(unsized) ! ERROR: it has assumed size
  !$omp end parallel
  !$omp parallel firstprivate(own) ! ERROR: it is threadprivate
  !$omp end parallel
  !$omp parallel copyin(x) ! ERROR: it is not threadprivate
  !$omp end parallel
  !$omp parallel reduction(+: given) ! ERROR: INTENT(IN)
  !$omp end parallel
  !$omp parallel reduction(iand: r) ! ERROR: no reduction 'iand' is defined for real
  !$omp end parallel
  !$omp parallel reduction(mx: r) ! ERROR: did you mean 'max'
  !$omp end parallel
  !$omp parallel reduction(inscan, +: r) ! ERROR: 'inscan' is not allowed
  !$omp end parallel
  !$omp parallel num_threads(0) ! ERROR: must be positive
  !$omp end parallel
  !$omp parallel if(task: flag) ! ERROR: 'task' is not part of this directive
  !$omp end parallel
  !$omp parallel allocate(x) ! ERROR: must be in a privatizing clause
  !$omp end parallel
  !$omp parallel private(x)
  !$omp do reduction(original(shared), +: x) ! ERROR: 'x' must be shared in the enclosing 'parallel'
  do i = 1, n
  end do
  !$omp single
  !$omp end single copyprivate(r) ! ERROR: it is shared
  !$omp end parallel
  !$omp do firstprivate(i) ! ERROR: index 'i' cannot be 'firstprivate'
  do i = 1, n
  end do
  !$omp do schedule(runtime, 2) ! ERROR: takes no chunk size
  do i = 1, n
  end do
  !$omp simd safelen(2) simdlen(4) ! ERROR: cannot exceed
  do i = 1, n
  end do
  !$omp simd linear(r) ! ERROR: it is not an integer
  do i = 1, n
  end do
  !$omp taskloop grainsize(2) num_tasks(2) ! ERROR: cannot go with
  do i = 1, n
  end do

  !$omp atomic
  x = x*7 + 6 ! ERROR: must have the form
  !$omp atomic
  x = x + x ! ERROR: only once
  !$omp atomic read
  x = n + 1 ! ERROR: must read a variable
  !$omp atomic
  a = a + 1 ! ERROR: must be a scalar
  !$omp atomic write acquire ! ERROR: cannot have order 'acquire'
  x = 1
  !$omp atomic capture
  x = x + 1
  n = i ! ERROR: must be the variable
  !$omp end atomic
  !$omp error message('not yet') ! ERROR: not yet
end subroutine
