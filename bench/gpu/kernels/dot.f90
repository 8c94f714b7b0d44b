! One sum over long arrays.
include 'benchmark.inc'

program dot
  use benchmark
  implicit none
  real(dp), allocatable :: a(:), b(:)
  real(dp) :: total
  integer :: n, i
  n = sized(300000, 90000000)
  allocate (a(n), b(n))
  call fill(a, n, 1)
  call fill(b, n, 2)
  !$acc data copyin(a, b)
  do while (repeating())
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + a(i)*b(i)
    end do
  end do
  !$acc end data
  call report(total)
end program
