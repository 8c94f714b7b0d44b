integer :: which, n, big, least, v(3)
integer(2) :: short
integer(8) :: long
read (*, *) which
n = 50000; big = huge(n); least = -big - 1; v = big / 2; long = 3000000000_8
select case (which)
case (1); print *, n * n ! 1: integer overflow in 'n * n': 50000 * 50000 does not fit in integer(4)
case (2); print *, big + 1 ! 2: 'big + 1'
case (3); print *, least - which ! 3: 'least - which'
case (4); print *, n**2 ! 4: 50000 ** 2 does not fit
case (5); print *, -least ! 5: '-least'
case (6); print *, abs(least) ! 6: 'abs(least)'
case (7); short = n ! 7: 'n': the value does not fit in integer(2)
case (8); print *, nint(1e6 * n) ! 8: 'nint(
case (9); print *, sum(v) ! 9: 'sum(v)'
case (10); v = v * 3 ! 10: 'v * 3'
case (11); print *, n / (which - 11) ! 11: integer division by zero
case (12); print *, long * long * 2 ! 12: does not fit in integer(8)
case (13); n = real(long) ! 13: does not fit in integer(4)
case default
  n = -2147483648.5d0 + which
  short = int(big, 2)
  short = -32768 + which
  if (n /= least .or. (-2)**(31 + which) /= least .or. ishft(big, 1) /= -2) error stop
end select
end
