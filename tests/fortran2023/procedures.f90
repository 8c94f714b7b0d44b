! BUILD: -O{0,3}
! ARGS: first
! VALGRIND
program procedures
  use iso_c_binding
  use ieee_arithmetic
  implicit none
  character(:), allocatable :: s, message, tokens(:), between(:), sized
  character(:, 4), allocatable :: wide
  character(:), pointer :: view
  character(c_char), target :: bytes(5) = ['a', 'b', c_null_char, 'c', 'd']
  integer, allocatable :: first(:), last(:)
  integer :: pos, stat, unit
  real(8) :: x, nan
  character(20) :: text

  pos = 0
  call split('one,two;;', ',;', pos)
  if (pos /= 4) error stop 1
  pos = 10
  call split('one,two;;', ',;', pos, back=.true.)
  if (pos /= 9) error stop 2
  call tokenize('a,bcd;;', ',;', tokens, between)
  if (len(tokens) /= 3 .or. any(tokens /= ['a  ', 'bcd', '   ', '   '])) error stop 3
  call tokenize('a,bcd;;', ',;', first, last)
  if (any(between /= [',', ';', ';']) .or. any(first /= [1, 3, 7, 8])) error stop 4
  if (any(last /= [1, 5, 6, 7])) error stop 5
  call tokenize('', ',', tokens)
  if (size(tokens) /= 1 .or. len(tokens) /= 0) error stop 6

  x = 1d15 + command_argument_count()/2d0
  if (sinpi(x) /= 1 .or. cospi(x) /= 0 .or. tanpi(x - 0.25d0) /= 1) error stop 7
  x = x - 1d15
  if (abs(6*asinpi(x) + 3*acospi(x) - 2) > 1d-15 .or. atanpi(x, -x) /= 0.75d0) error stop 8
  nan = ieee_value(x, ieee_quiet_nan)
  if (.not. ieee_is_nan(ieee_max(x, nan)) .or. ieee_max_mag(x, -2*x) /= -1) error stop 9
  if (.not. ieee_signbit(ieee_min(0*x, -(0*x))) .or. ieee_min_mag(x, -x) /= -x) error stop 10
  if (f_c_string('ab  ') /= 'ab'//c_null_char .or. len(f_c_string('ab  ', .true.)) /= 5) error stop 11
  call c_f_strpointer(bytes, view)
  if (view /= 'ab' .or. len(view) /= 2) error stop 12
  call c_f_strpointer(c_loc(bytes(4)), view, 2)
  if (view /= 'cd') error stop 13

  write (s, '(i0, "-", at, "|")') 2023, 'ab   '
  if (s /= '2023-ab|' .or. len(s) /= 8) error stop 14
  write (s, '(a, 300i3)') s, [(pos, pos = 1, 300)]
  if (len(s) /= 908) error stop 15
  write (s, '(lzs, f4.1, lzp, 1x, f0.1, lz, 1x, f0.1)') x, x, x
  if (s /= '  .5 0.5 .5' .or. len(s) /= 11) error stop 16
  write (wide, '(a, 200i2)') char(1000, 4), [(7, pos = 1, 200)]
  if (len(wide) /= 401 .or. wide(:3) /= char(1000, 4)//4_' 7') error stop 17
  open (newunit=unit, status='scratch', leading_zero='suppress')
  inquire (unit, leading_zero=text)
  if (text /= 'SUPPRESS') error stop 18
  read (unit, *, iostat=stat, iomsg=message) pos
  if (message /= 'End of file' .or. len(message) /= 11) error stop 19
  allocate (first(1), stat=stat, errmsg=message)
  if (len(message) /= len("'first' is already allocated")) error stop 20
  call get_command_argument(1, s, errmsg=message)
  if (s /= 'first' .or. len(s) /= 5 .or. len(message) < 20) error stop 21

  ! A program that makes room itself, as it had to before, keeps it.
  allocate (character(10) :: sized)
  write (sized, '(i0)') 1
  if (len(sized) /= 10) error stop 22
  deallocate (s, message, tokens, between, sized, wide, first, last)
end program
