module physics
  implicit none
  real :: gravity
  real, allocatable :: table(:)
  integer :: seen(8)
contains
  real function weight(k)
    integer, intent(in) :: k
    weight = gravity*k + looked_up(k)
  end function

  real function looked_up(k)
    integer, intent(in) :: k
    looked_up = table(k)
  end function

  subroutine record(k)
    integer, intent(in) :: k
    seen(k) = k
  end subroutine

  ! No GPU can run this, which matters only if a kernel calls it.
  subroutine load()
    read *, gravity
  end subroutine
end module

real function shifted(k)
  common /tuning/ offset, shift(2)
  shifted = offset + shift(2) + k
end
