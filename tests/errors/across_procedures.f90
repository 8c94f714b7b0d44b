! Mistakes that show only when a call is set beside its procedure, or beside another call.
! COMPILE-ONLY
module counters
  integer :: k
contains
  subroutine inner
    do k = 1, 2  ! NOTE: declare 'k' in this procedure
    end do
  end subroutine
  subroutine middle
    call inner
  end subroutine
  subroutine outer
    do k = 1, 2
      call middle  ! WARNING: 'middle' changes 'k'
    end do
  end subroutine
end module

program across_procedures
  type pair
    real :: x, y
  end type
  real :: two(2), nine(9)
  character(3) :: name
  external :: other
  do i = 1, 3
    call resets  ! WARNING: 'resets' changes 'i', the variable of an enclosing loop
    call has_its_own
  end do
  call takes_function(f)  ! WARNING: is a procedure, but is given real(4); declare it EXTERNAL
  call takes_five(other)  ! WARNING: but is given a procedure
  call takes_five(two)  ! WARNING: has 5 elements, but is given only 2
  call takes_five(nine(5))
  call takes_five(nine(6))  ! WARNING: has 5 elements, but is given only 4
  call takes_text('ab')  ! WARNING: has length 5, but is given only 2
  call takes_triple(pair(1, 2))  ! WARNING: is type(triple), but is given type(pair)
  print *, name()  ! WARNING: returns 9 characters, but here it is declared with 3
  call elsewhere(1, 2)
  call elsewhere(1.0, two)
  call elsewhere(1)  ! WARNING: has 2 arguments in another call, but 1 here
contains
  subroutine resets
    i = 0
  end subroutine
  recursive subroutine descends(depth)
    integer :: depth, j
    do j = 1, depth
      call descends(depth - 1)
    end do
  end subroutine
  subroutine has_its_own
    integer :: i
    i = 0
  end subroutine
end program

subroutine takes_function(f)
  print *, f(1.0)
end
subroutine takes_five(a)
  real :: a(5)
end
subroutine takes_text(text)
  character(5) :: text
end
subroutine takes_triple(t)
  type triple
    real :: x, y, z
  end type
  type(triple) :: t
end
character(9) function name()
  name = 'nine'
end
