! FLAGS: -acc -gpu=cc80
! ENV: PYFLANG_DEVICE={cpu,sim}
! Inside a data region, count_prefix reads and sets the device's copies.
program prefixes
  use cutensorex
  implicit none
  common /values/ a(6)
  integer :: a(6), c(6), i  ! WARNING: 'a' already has these dimensions
  target :: c
  target :: c  ! WARNING: 'c' is already TARGET
  interface
    subroutine unseen(x)
      real :: x(n)  ! WARNING: 'n' cannot give a bound or length of 'x'
    end subroutine
  end interface
  a = 0
  !$acc data create(a) copyout(c)
  !$acc parallel loop
  do i = 1, 6
    a(i) = mod(i, 2)
  end do
  c = count_prefix(mask=a == 1, exclusive=.true.)
  !$acc kernels
  c = c + 10
  !$acc end kernels
  !$acc end data
  if (any(c /= [10, 11, 11, 12, 12, 13])) error stop 1
  if (any(count_prefix([.true., .false., .true.]) /= [1, 1, 2])) error stop 2
end program
