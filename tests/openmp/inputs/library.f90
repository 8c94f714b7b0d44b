module library
  implicit none
  private
  public :: tally, calls, pick
  type :: tally
    integer :: n = 0
  end type
  integer :: calls = 40
  !$omp threadprivate(calls)
  !$omp declare reduction(both: tally: merge_into(omp_out, omp_in))
contains
  subroutine merge_into(a, b)
    type(tally) :: a, b
    a%n = a%n + b%n
  end subroutine
  integer function pick_in_parallel()
    pick_in_parallel = 2
  end function
  integer function pick()
    !$omp declare variant(pick_in_parallel) match(construct={parallel})
    pick = 1
  end function
end module

! This file sees less of the common block than the other does.
subroutine clear_first()
  integer :: first
  common /work/ first
  !$omp threadprivate(/work/)
  first = 0
end subroutine
