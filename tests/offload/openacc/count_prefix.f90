! FLAGS: -acc -gpu=cc80
! ENV: PYFLANG_DEVICE={cpu,sim}
! Inside a data region, count_prefix reads and sets the device's copies.
program prefixes
  use cutensorex
  implicit none
  integer :: a(6), c(6), i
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
