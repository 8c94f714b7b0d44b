! A division that the program avoids does not trap, however the loop is optimized.
! FLAGS: -ffpe-trap=invalid,zero
! BUILD: -O2
! BUILD: -O3 -march=native
program guarded_division
  implicit none
  real(8) :: d(64), x(64), y(64), z(64)
  integer, volatile :: period = 3
  integer :: i
  d = [(mod(i, period), i = 1, 64)]
  y = 0
  do i = 1, 64
    if (d(i) /= 0) then
      x(i) = 2/d(i)
    else
      x(i) = 0
    end if
  end do
  do i = 1, 64
    if (d(i) < 1) cycle
    y(i) = sqrt(d(i) - 1)
  end do
  z = 0
  where (d > 0) z = log(d)
  print '(3(f0.2, 1x))', sum(x), sum(y), sum(z)
end program
! OUTPUT: 65.00 21.00 14.56
