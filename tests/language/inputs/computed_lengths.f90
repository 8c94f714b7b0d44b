module padding
  implicit none
  private
  public :: padded, calls
  integer :: calls = 0, margin = 2
contains
  pure integer function doubled(n)
    integer, intent(in) :: n
    doubled = 2 * n
  end function
  impure elemental function padded(text)
    character(*), intent(in) :: text
    character(doubled(len(text)) + margin) :: padded
    calls = calls + 1
    padded = text // text
  end function
end module

function stars(n)
  character(n) :: stars
  stars = repeat('*', n)
end function
