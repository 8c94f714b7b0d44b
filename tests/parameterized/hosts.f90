! Lengths that an internal procedure takes from its host, and types that hold one another.
module holders
  implicit none
  type :: list
    type(node(8)), pointer :: head => null()
  end type
  type :: node(k)
    integer(2), kind :: k
    integer(k) :: value = huge(0_k)
    type(list) :: rest
    type(node(k)), allocatable :: child
  end type
  type :: row(n)
    integer, len :: n
    real :: x(n)
  end type
contains
  subroutine host(n, given)
    integer, intent(in) :: n
    type(row(*)), intent(in) :: given(:)
    type(row(n)) :: own
    type(row(n + 1)), allocatable :: later
    call inner
    if (size(later%x) /= n + 1 .or. sum(own%x) /= n * given%n) error stop 1
  contains
    subroutine inner
      allocate (later)
      own%x = given%n
    end subroutine
  end subroutine
end module

program hosts
  use holders
  implicit none
  type(list) :: l
  type(row(5)) :: rows(2)
  type(row(2)) :: given
  data given%x /1, 2/
  allocate (l%head)
  allocate (l%head%child)
  if (l%head%child%value /= huge(0_8) .or. associated(l%head%rest%head)) error stop 2
  call host(3, rows)
  call host(2, rows(:0))
  if (given%n /= 2 .or. given%x(2) /= 2) error stop 3
end program
