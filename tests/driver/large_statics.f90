! More than 2 GiB of static data needs no flag, in a module, a common block or a saved array.
! BUILD: -O{0,2}
module big
  real(8) :: field(150000000)
  integer :: small = 7
end module

program large_statics
  use big
  real(8) :: first(150000000), second(150000000), own(150000000)
  common /one/ first
  common /two/ second
  common /three/ last
  volatile :: n
  n = 150000000
  field(n) = 1
  first(n) = 2
  second(n) = 3
  own(n) = 4
  last = 5
  call check(own(n))
end program

subroutine check(own)
  use big
  real(8) :: first(150000000), second(150000000), own
  common /one/ first
  common /two/ second
  common /three/ last
  n = size(field)
  print '(5(f3.1, 1x), i0)', field(n), first(n), second(n), own, real(last), small
end subroutine
! OUTPUT: 1.0 2.0 3.0 4.0 5.0 7
