! WITH: inputs/checks.f90
program open_inquire
  use checks
  implicit none
  character(12) :: a(12)
  character(80) :: message
  integer :: unit, number, length, status, id
  logical :: exists, opened, named, pending

  inquire (file='data', exist=exists, opened=opened, number=number, access=a(1), read=a(2))
  call holds(.not. (exists .or. opened) .and. number == -1, 'no file')
  call same(a(1)//a(2), 'UNDEFINED   UNKNOWN')
  open (newunit=unit, file='data', status='old', iostat=status, iomsg=message)
  call holds(status == 2 .and. index(message, "'data'") > 0, 'a missing file')

  open (newunit=unit, file='data  ', status='New', action='write', recl=40, decimal='comma', &
        delim='quote', round='up', sign='plus', pad='no', blank='zero', asynchronous='yes')
  inquire (file='./data', opened=opened, number=number, named=named, recl=length, name=a(1), &
           access=a(2), action=a(3), form=a(4), decimal=a(5), delim=a(6), round=a(7), sign=a(8), &
           pad=a(9), blank=a(10), position=a(11), readwrite=a(12))
  call holds(opened .and. named .and. number == unit .and. unit < -2 .and. length == 40, 'opened')
  call holds(all(a == [character(12) :: 'data', 'SEQUENTIAL', 'WRITE', 'FORMATTED', 'COMMA', &
                       'QUOTE', 'UP', 'PLUS', 'NO', 'ZERO', 'ASIS', 'NO']), 'modes')
  write (unit, '(f5.1)', asynchronous='yes', id=id) 1.01
  wait (unit, id=id)
  open (unit, decimal='point')
  write (unit, '(f5.1)') 1.01
  inquire (unit, size=length, pending=pending, position=a(1))
  call holds(length == 12 .and. .not. pending .and. a(1) == 'APPEND', 'size')
  call same(contents('data'), ' +1,1'//achar(10)//' +1.1'//achar(10))

  read (unit, *, iostat=status) number
  call holds(status == 5007, 'reading a file opened for writing')
  write (unit, iostat=status) number
  call holds(status == 5001, 'the wrong form')
  open (unit, access='stream', iostat=status)
  call holds(status > 0, 'changing the access')
  open (12, file='other', access='direct', iostat=status)
  call holds(status == 5003, 'no RECL=')
  open (12, file='.', iostat=status)
  call holds(status > 0, 'a directory')
  close (unit, status='delete')
  inquire (file='data', exist=exists)
  write (unit, *, iostat=status) 1
  call holds(.not. exists .and. status > 0, 'closed')
  inquire (-1, exist=exists, iostat=status)
  call holds(status == 5018, 'an internal unit')
end program
