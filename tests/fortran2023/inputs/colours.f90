module colours
  implicit none
  private
  public :: code, fine, warning, fatal, twice, held, holder
  enumeration type, public :: colour
    enumerator :: red, green
    enumerator blue
  end enumeration type colour
  enum, bind(c) :: code
    enumerator :: fine = 4, warning, fatal = z'10'
  end enum
  type :: holder
    integer :: n
  end type
  type(holder) :: held
contains
  simple elemental integer function twice(n)
    integer, intent(in) :: n
    twice = 2*abs(n)
  end function
end module
