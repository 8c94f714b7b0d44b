! Every kind of formatted READ finds the same rows, whichever way the lines of a file end.
program line_ends
  implicit none
  character, parameter :: cr = achar(13), lf = achar(10)
  character(12) :: text
  call check(lf, lf)
  call check(cr//lf, cr//lf)
  call check(cr, cr)
  call check(cr, '')

  ! Within a line that a line feed ends, a carriage return is data.
  open (1, file='rows', status='replace')
  write (1, '(a)') 'a'//cr//'b', 'c'
  rewind (1)
  read (1, '(a)') text
  if (text /= 'a'//cr//'b') error stop 20
contains
  subroutine check(ending, last)
    character(*), intent(in) :: ending, last
    character(10), parameter :: accesses(2) = [character(10) :: 'sequential', 'stream']
    integer :: i, k, n, status, rows
    namelist /group/ k, n
    do i = 1, 2
      open (1, file='rows', access='stream', status='replace')
      write (1) '  3 Smith', ending, ending, ' 40 Jones', ending, '5 6 7', ending, '8', ending
      write (1) '&group k=1 ! not n=3', ending, 'n=2 /', ending, 'end', last
      close (1)
      open (1, file='rows', access=accesses(i), form='formatted')
      read (1, '(i3, 1x, a)') n, text
      if (n /= 3 .or. text /= 'Smith') error stop 1
      read (1, '(/i3)') n
      if (n /= 40) error stop 2
      backspace (1)
      read (1, '(a)', advance='no', size=k, iostat=status) text
      if (.not. is_iostat_eor(status) .or. k /= 9 .or. text /= ' 40 Jones') error stop 3
      read (1, *) k
      read (1, *) n
      if (k /= 5 .or. n /= 8) error stop 4
      read (1, group)
      if (k /= 1 .or. n /= 2) error stop 5
      read (1, *)
      backspace (1)
      read (1, '(a)') text
      if (text /= 'end') error stop 6
      close (1)
      if (last == '') cycle

      open (1, file='rows', access=accesses(i), form='formatted', position='append', action='write')
      write (1, '(a)') 'more'
      close (1)
      open (1, file='rows')
      do rows = 0, 20
        read (1, '(a)', iostat=status) text
        if (status /= 0) exit
      end do
      if (rows /= 9) error stop 7
      close (1)
    end do
  end subroutine
end program
