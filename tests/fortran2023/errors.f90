module outside
  integer :: counter
  enumeration type :: colour
    enumerator :: red, green
  end enumeration type
  enumeration type :: size
    enumerator :: small
  end enumeration type
contains
  simple integer function reads_module()
    reads_module = counter  ! ERROR: is simple, so can use 'counter' only as an argument
  end function
  pure integer function only_pure()
    only_pure = counter
  end function
  simple integer function calls_pure()
    calls_pure = only_pure()  ! ERROR: is not simple
  end function
  subroutine sets(n)
    integer, intent(out) :: n
  end subroutine
  subroutine mistakes(a, v, c)
    real :: a(2, 2)
    integer :: v(:)
    logical :: c
    type(colour) :: hue
    real, rank(2) :: local  ! ERROR: must be allocatable, a pointer or a dummy
    classof(a), pointer :: p  ! ERROR: CLASSOF needs an extensible type
    x = (c ? 1 : 2.0)  ! ERROR: this choice is real(4), but the first is integer(4)
    x = (c ? 1.0 : .nil.)  ! ERROR: .NIL., which stands for an absent argument, is not allowed
    call sets((c ? n : .nil.))  ! ERROR: is not OPTIONAL
    call sets((c ? n : 1))  ! ERROR: has INTENT(OUT)
    x = a(@v)  ! ERROR: must have a constant size
    x = a(@[1, 2, 3])  ! ERROR: is given 3 subscripts
    x = a(@1, 1)  ! ERROR: '@' needs a vector
    hue = 1  ! ERROR: cannot convert
    hue = colour(3)  ! ERROR: has enumerators 1 to 2, not 3
    c = hue == small  ! ERROR: is not defined
    print *, hue  ! ERROR: needs a format
  end subroutine
end module
