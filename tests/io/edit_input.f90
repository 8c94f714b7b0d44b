! WITH: inputs/checks.f90
! Formatted and list-directed input from internal files.
program edit_input
  use checks
  implicit none
  character(60) :: text, lines(3)
  character(4) :: a, b
  character(kind=4, len=8) :: wide, wide_file
  integer :: i, j, k, status, list(6)
  integer(1) :: small
  integer(16) :: large
  real :: x, y, z
  real(8) :: d
  complex :: c, c2
  logical :: p, q

  text = ' 1 2 1 2 ff17'
  read (text, '(bn,i4,bz,i4,z3,o2)') i, j, k, list(1)
  call holds(all([i, j, k, list(1)] == [12, 102, 255, 15]), 'integers')
  text = '12345 1.5+2  25e-1'
  read (text, '(f5.2,f6.0,2p,e7.0)') x, y, z
  call holds(x == 123.45 .and. y == 150 .and. z == 2.5, 'reals')
  text = '12,3.5,.tru.'
  read (text, '(i8,f10.0,l6)') i, x, p
  call holds(i == 12 .and. x == 3.5 .and. p, 'commas end fields')
  text = 'abcdefgh'
  read (text, '(a6,t2,a2)') a, b
  call same(a//b, 'cdefbc  ')
  text = '-inf  NaN(1)0x1.8p1'
  read (text, '(2f6.0,f7.0)') x, y, d
  call holds(x < -huge(x) .and. y /= y .and. d == 3, 'special reals')
  write (text, '(ex0.0,1x,ex12.2e2)') 3d0, -0.1
  call same(text, '0X1.8P+1  -0X1.9AP-04')
  read (text(1:0), '(i2)') i
  text = '12'
  read (text(1:2), '(bz,i3)') j
  call holds(i == 0 .and. j == 120, 'padding')
  i = 12
  write (text, '(e0.2,1x,g0.2)') 3., 1e-9
  call same(text, '0.30E+1 0.10E-8')
  text = '0.1'
  read (text, '(ru,f3.0,t1,rd,f3.0)') x, y
  call holds(x == nearest(y, 1.), 'directed rounding')

  list = -1
  text = '1, ,2*3 1* 4 / 5'
  read (text, *) list, i
  call holds(all(list == [1, -1, 3, 3, -1, 4]) .and. i == 12, 'nulls and repeats')
  lines = [character(60) :: '2*(1.5,', '-2) "a""b" c/d', 'T']
  read (lines, *) c, c2, a, b, q
  call holds(c == (1.5, -2) .and. c2 == c, 'complex')
  call same(a//b, 'a"b c   ')
  text = '1,5;2,5'
  read (text, *, decimal='comma') x, y
  call holds(x == 1.5 .and. y == 2.5, 'decimal comma')
  text = '-170141183460469231731687303715884105727 3 7 8 9'
  read (text, *) large, i, (list(j), j = 1, i)
  call holds(large == -huge(large) .and. list(3) == 9, 'a count and its values')
  read (text(41:), *, end=10) (list(j), j = 1, 6)
  error stop 'no end of file'
10 call holds(j == 5, 'the index where input ended')

  text = '128'
  read (text, *, iostat=status) small
  call holds(status == 5010, 'overflow')
  text = '1.5'
  read (text, *, iostat=status, iomsg=lines(1)) i
  call same(lines(1), "Item 1 needs an integer, but the input has '1.5'")
  read (text, *, err=20) p
  error stop 'no error'
20 write (a, '(i5)', iostat=status) 1
  call holds(status == -2, 'end of record')
  write (a, '(i1/i1)', iostat=status) 1, 2
  call holds(status == -1, 'end of internal file')
  text = '(i2,y)'
  write (a, text, iostat=status) 1
  call holds(status == 5006, 'bad format')

  write (wide_file, '(a,i3)') char(955, 4)//4_'x', 42
  read (wide_file, *) wide, i
  call holds(wide == char(955, 4)//4_'x' .and. i == 42, 'UCS-4')
  write (text, '(a,1x,a)') digits_of(1), digits_of(23)
  call same(text, '  1  23')
contains
  character(3) function digits_of(n)
    integer, intent(in) :: n
    write (digits_of, '(i3)') n
  end function
end program
