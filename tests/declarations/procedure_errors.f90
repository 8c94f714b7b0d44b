module procedures
  implicit none
  interface show
    module procedure show_a
    module procedure show_b ! ERROR: no call can tell 'show_a' and 'show_b' apart
  end interface
  interface mixed
    module procedure show_a
    module procedure halve ! ERROR: must be both functions or subroutines
  end interface
  interface operator(*)
    module procedure halve ! ERROR: must be a function of 2 arguments
  end interface
  interface lost
    module procedure halv ! ERROR: did you mean 'halve'?
  end interface
contains
  subroutine show_a(x)
    real :: x
  end subroutine
  subroutine show_b(y, width)
    real :: y
    integer, optional :: width
  end subroutine
  pure real function halve(x)
    real :: x ! ERROR: of a pure function needs INTENT(IN) or VALUE
    integer :: calls = 0 ! ERROR: cannot be saved or initialized in a pure procedure
    halve = x / 2
  end function
  elemental subroutine each(x)
    real, intent(inout) :: x(:) ! ERROR: of an elemental procedure must be scalar
  end subroutine
  subroutine broken(x)
    type(unknown) :: x ! ERROR: there is no derived type 'unknown'
  end subroutine
  subroutine caller()
    call broken(1)
    call lost(1)
  end subroutine
  subroutine strict()
    implicit none (external)
    call elsewhere() ! ERROR: is not declared EXTERNAL
  end subroutine
end module
