module callees
  implicit none
  real, pointer :: watched => null()
  real, target :: shared(8)
  real :: factor = 1
contains
  subroutine add(to, from)
    real :: to, from
    to = to + from*factor
  end subroutine

  subroutine through_pointer(x)
    real, target :: x
    watched => x
    watched = watched + 1
    nullify (watched)
  end subroutine

  subroutine step(p, i)
    real, pointer :: p(:)
    integer :: i
    real :: copy(size(p))
    copy(i) = p(i)
    p(i + 1) = copy(i) + shared(i)
  end subroutine

  subroutine advance(p)
    real, pointer :: p(:)
    p => p(2:)
  end subroutine

  real function summed(f, n)
    real, external :: f
    integer :: n, i
    summed = 0
    do i = 1, n
      summed = summed + f(real(i))
    end do
  end function
end module

subroutine copy_first(a, b)
  real :: a, b
  a = b
end subroutine

subroutine set_all(first, value)
  real :: first(*)
  first(1) = value
  first(2) = value
end subroutine

subroutine bump()
  common /pair/ whole(2)
  whole(2) = whole(2) + 1
end subroutine
