! WITH: inputs/checks.f90
! VALGRIND
! Records and positions in formatted files.
program formatted_files
  use checks
  use iso_fortran_env
  implicit none
  character, parameter :: lf = achar(10), cr = achar(13)
  character(8) :: text
  character(kind=4, len=2) :: wide
  character(:), allocatable :: long
  integer :: unit, i, j, status, length, position

  call make_file('saved', char(239)//char(187)//char(191)//'1 2'//cr//lf//'abc'//cr//lf//'last')
  open (newunit=unit, file='saved')
  read (unit, *) i, j
  read (unit, '(a)') text
  call holds(i == 1 .and. j == 2 .and. text == 'abc', 'a BOM and CRLF')
  read (unit, '(a3)', advance='no', size=length) text
  read (unit, '(a3)', advance='no', size=length, iostat=status) text
  call holds(status == iostat_eor .and. length == 1 .and. text == 't', 'no final newline')
  read (unit, *, iostat=status)
  call holds(status == iostat_end, 'end of file')
  read (unit, *, iostat=status)
  call holds(status == 5001, 'past the end of file')
  backspace (unit)
  backspace (unit)
  read (unit, '(a)', pad='no', iostat=status) text
  call holds(status == iostat_eor, 'no padding')
  rewind (unit)
  write (unit, '(a)') 'only'
  write (unit, '(a)', advance='no') 'open'
  close (unit)
  call same(contents('saved'), 'only'//lf//'open'//lf)

  open (7, file='saved', position='append')
  long = repeat('0123456789', 30000)
  write (7, '(*(a))') (long(i:i + 9), i = 1, len(long), 10)
  write (7, '(a)') 'after'
  backspace 7
  backspace 7
  long(:) = ''
  read (7, '(a)') long
  call holds(long == repeat('0123456789', 30000), 'a long record')
  endfile 7
  write (7, *, iostat=status) 1
  call holds(status == 5001, 'past ENDFILE')
  close (7, status='delete')

  open (8, file='direct', access='direct', form='formatted', recl=4)
  write (8, '(i2)', rec=2) 2, 3
  write (8, '(a)', rec=1) 'one'
  read (8, '(i4)', rec=3) i
  inquire (8, nextrec=j)
  call holds(i == 3 .and. j == 4, 'direct access')
  read (8, '(i4)', rec=9, iostat=status) i
  call holds(status > 0, 'no such record')
  write (8, '(i5)', rec=4, iostat=status) 1
  call holds(status > 0, 'too long a record')
  close (8)
  call same(contents('direct'), 'one  2   3')

  open (9, file='stream', access='stream', form='formatted', encoding='utf-8')
  write (9, '(a)') 'first'
  inquire (9, pos=position)
  write (9, '(a)') char(955, 4)//char(8364, 4)
  read (9, '(a)', pos=position) wide
  call holds(position == 7 .and. wide == char(955, 4)//char(8364, 4), 'UTF-8')
  close (9)
  call same(contents('stream'), 'first'//lf//'λ€'//lf)

  open (10, file='narrow', recl=25)
  write (10, *) 1, 2, 3
  close (10)
  call same(contents('narrow'), '           1           2'//lf//'           3'//lf)
  write (11, '(a)') 'implicit'
  flush (11)
  call same(contents('fort.11'), 'implicit'//lf)

  write (11, '(i0)') closing()
  close (11)
  call same(contents('fort.11'), 'implicit'//lf//'inner'//lf//'5001'//lf)
contains
  integer function closing()
    write (11, '(a)') 'inner'
    close (11, iostat=closing)
  end function
end program
