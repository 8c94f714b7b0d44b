module parent
  implicit none
  integer, private :: offset = 10
  interface
    module function shifted(values, n) result(moved)
      integer, intent(in) :: n, values(n)
      integer :: moved(size(values))
    end function
    module subroutine bump(x)
      integer, intent(inout) :: x
    end subroutine
  end interface
end module
