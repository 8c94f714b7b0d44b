! FLAGS: -fopenmp
subroutine errors(a, x)
  type :: t
    integer :: i
  end type
  real :: a(5), x, local(2)
  type(t) :: v
  ! ERROR@+1: must have SAVE
  !$omp declare target(local)
  ! ERROR@+1: does not take the map type 'from'
  !$omp target enter data map(from: a)
  ! ERROR@+1: there is no mapper 'missing'
  !$omp target update to(mapper(missing): v)
  ! ERROR@+1: cannot be both mapped and private
  !$omp target private(x) map(x)
  ! ERROR@+1: 'target update' cannot be inside 'target'
  !$omp target update to(a)
  !$omp end target
  !$omp target defaultmap(none: scalar)
  a = x  ! ERROR: 'x' is in no data-sharing or map clause
  !$omp end target
  ! ERROR@+1: needs 'requires reverse_offload'
  !$omp target device(ancestor: 1)
  !$omp end target
  !$omp target
  x = 1  ! ERROR: can hold nothing else
  !$omp teams
  !$omp end teams
  !$omp end target
end subroutine
