! ARGS: first "second one"
! ENV: GREETING=hello
! EXIT: 7
! OUTPUT: before
! OUTPUT: child
program system_calls
  use iso_fortran_env
  implicit none
  character(len=6) :: short
  character(len=400) :: text
  integer :: length, status, values(13), unit
  integer(8) :: earlier, later, rate
  real :: seconds, parts(2)

  if (command_argument_count() /= 2 .or. iargc() /= 2) error stop 1
  call get_command_argument(2, short, length, status)
  if (short /= 'second' .or. length /= 10 .or. status /= -1) error stop 2
  call get_command_argument(3, short, length, status)
  if (short /= '' .or. length /= 0 .or. status <= 0) error stop 3
  call get_command(text, length)
  if (text(length - 16:) /= ' first second one') error stop 4
  call get_environment_variable('GREETING  ', text, length, status)
  if (text /= 'hello' .or. length /= 5 .or. status /= 0) error stop 5
  call get_environment_variable('GREETING ', status=status, trim_name=.false.)
  if (status /= 1) error stop 6

  call system_clock(earlier, rate)
  print '(a)', 'before'
  call execute_command_line('echo child; exit 3', exitstat=status)
  call system_clock(later)
  if (status /= 3 .or. later <= earlier .or. rate /= 10**9) error stop 8
  call cpu_time(seconds)
  if (seconds < 0 .or. etime(parts) < 0) error stop 9
  call date_and_time(date=text, values=values(:8))
  read (text, '(i4)') length
  if (length /= values(1) .or. len_trim(text) /= 8 .or. len(fdate()) /= 24) error stop 10

  open (newunit=unit, file='old', access='stream')
  write (unit) 'abc'
  close (unit)
  call rename('old', 'new', status)
  if (status /= 0 .or. access('old', 'r') == 0 .or. chmod('new', 'a=r,u+w') /= 0) error stop 11
  if (stat('new', values) /= 0) error stop 12
  if (values(8) /= 3 .or. iand(values(3), o'777') /= int(o'644')) error stop 13
  if (unlink('new') /= 0) error stop 14
  if (index(compiler_version(), 'pyflang') /= 1) error stop 15
  call exit(7)
end program
