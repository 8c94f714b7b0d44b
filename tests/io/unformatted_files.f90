! WITH: inputs/checks.f90
! VALGRIND
program unformatted_files
  use checks
  implicit none
  type :: padded
    integer(1) :: small
    real(8) :: large
  end type
  type(padded) :: pairs(2) = [padded(1, 2), padded(3, 4)], back(2)
  character(3), parameter :: nul = repeat(achar(0), 3)
  real(8), allocatable :: big(:, :), copy(:, :)
  integer :: i, j, status, length
  complex :: z

  open (7, file='plain', form='unformatted')
  write (7) 65, 'bc'
  write (7)
  close (7)
  call same(contents('plain'), achar(6)//nul//'A'//nul//'bc'//achar(6)//nul//repeat(achar(0), 8))
  open (7, file='swapped', form='unformatted', convert='big_endian')
  write (7) 65, (1., 2.)
  rewind 7
  read (7) i, z
  call holds(i == 65 .and. z == (1, 2), 'byte order')
  close (7)
  call same(contents('swapped'), nul//achar(12)//nul//'A?'//char(128)//nul(:2)//'@'//nul//nul//achar(12))

  ! One record in two subrecords, as records over 2 GiB are stored.
  call make_file('split', transfer([-4, 11, 4, 4, 22, -4, 4, 33, 4], repeat(' ', 36)))
  open (7, file='split', form='unformatted')
  read (7) i, j
  call holds(i == 11 .and. j == 22, 'subrecords')
  backspace 7
  read (7)
  read (7, iostat=status) i, j
  call holds(i == 33 .and. status == 5016, 'a short record')
  close (7)

  big = reshape([(i, i = 1, 90000)], [300, 300])
  allocate (copy, mold=big)
  open (7, status='scratch', form='unformatted')
  write (7) pairs
  write (7) big
  write (7) ((big(i, j), i = 1, 300), j = 1, 300), i, j
  write (7) big(::2, :)
  backspace 7
  backspace 7
  read (7) ((copy(j, i), i = 1, 300), j = 1, 300), i, length
  call holds(all(copy == transpose(big)) .and. i == 301 .and. length == 301, 'implied DO')
  read (7) copy(:150, :)
  call holds(all(copy(:150, :) == big(::2, :)), 'sections')
  rewind 7
  read (7) back
  read (7) copy
  call holds(all(back%large == [2, 4]) .and. all(copy == big), 'whole arrays')
  close (7)

  inquire (iolength=length) pairs, (z, i = 1, 2)
  call holds(length == 34, 'IOLENGTH')
  open (7, status='scratch', access='direct', recl=8)
  write (7, rec=3) 3
  write (7, rec=1) 1, 2
  read (7, rec=3) i, j
  call holds(i == 3 .and. j == 0, 'direct access')
  close (7)
  open (7, status='scratch', access='stream')
  write (7) 1, 2, 3
  write (7, pos=5) 20
  read (7) i
  read (7, pos=5) j
  read (7, pos=11, iostat=status) length
  call holds(i == 3 .and. j == 20 .and. status == -1, 'stream access')
end program
