! Internal procedures reach every kind of host variable, also when passed as arguments.
! VALGRIND
! BUILD: -O{0,3}
module hosting
  implicit none
contains
  integer function apply(f, x)
    integer, external :: f
    integer :: x
    apply = f(x)
  end function

  recursive integer function nested(depth, outer) result(total)
    integer, intent(in) :: depth
    integer, external, optional :: outer
    total = apply(scaled, 1)
    if (present(outer)) total = total + outer(100)
    if (depth > 1) total = total + nested(depth - 1, scaled)
  contains
    integer function scaled(x)
      integer :: x
      scaled = x*depth
    end function
  end function

  function describe(n, strided, open_ended, text, maybe) result(line)
    integer, intent(in) :: n, strided(0:), open_ended(2, *)
    character(*), intent(in) :: text
    real, optional :: maybe(:)
    character(len(text) + n) :: line
    integer :: automatic(-n:n)
    integer, allocatable :: grown(:)
    automatic = 1
    call fill()
    if (size(grown) /= 2*n + 2) error stop 1
  contains
    subroutine fill()
      grown = [automatic, lbound(automatic)]
      line = text//repeat(achar(48 + strided(1) + open_ended(1, 2)), n)
      if (present(maybe)) line = 'present'
    end subroutine
  end function
end module

program hosts
  use hosting
  implicit none
  integer :: a(6) = [1, 2, 3, 4, 5, 6]
  if (nested(3) /= 506) error stop 2
  if (describe(2, a(::2), a(6:1:-1), 'ab') /= 'ab77') error stop 3
end program
