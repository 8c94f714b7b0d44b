module series
  implicit none
  interface
    module subroutine add_squares(first, last, total, threads)
      integer, intent(in) :: first, last
      integer, intent(out) :: total, threads
    end subroutine
    integer function square(n) bind(c)
      integer, value :: n
    end function
  end interface
end module
