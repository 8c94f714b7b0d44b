! Kernels read and write internal files, in many threads and inside each other's lists.
! FLAGS: -fopenacc
! ENV: PYFLANG_DEVICE=sim
! OUTPUT: flushed
! STDERR: internal_files.f90:57:3: error: Item 1 needs an integer, but the input has 'x' (internal file)
! EXIT: 2
module labels
contains
  character(3) function label(i)
    write (label, '(i3.3)') i
  end function
end module

program internal_files
  use labels
  implicit none
  character(12) :: names(40), lines(2, 2), text
  character(70000) :: long
  character(20) :: message
  integer :: i, j, n, status, back(40), list(6)
  real(8) :: x
  !$acc parallel loop private(text, x)
  do i = 1, 40
    write (names(i), '(a, f6.2)') label(i), i/4d0
    text = names(i)
    read (text, '(i3, f6.2)') back(i), x
    back(i) = back(i) + nint(4*x)
  end do
  if (names(37) /= '037  9.25' .or. any(back /= [(2*i, i=1, 40)])) error stop 1

  lines = '-'
  list = 0
  long = ''
  !$acc kernels
  !$acc loop
  do i = 1, 40
    back(i) = i
  end do
  write (lines(1, :), '(2i2)') back(1:7:2)
  text = '2 5 6 x'
  read (text, *, iostat=status, iomsg=message) n, (list(2*j), j=1, n), list(6)
  write (long, '(69990x, f4.1)', decimal='comma') 1.5
  read (text, *, end=10) (j, i=1, 3), long(1:1), j
  n = -1
10 continue
  !$acc end kernels
  if (any(lines(1, :) /= [' 1 3', ' 5 7']) .or. any(lines(2, :) /= '-')) error stop 2
  if (n /= 2 .or. any(list /= [0, 5, 0, 6, 0, 0])) error stop 3
  if (status /= 5010 .or. message(:6) /= 'Item 4' .or. long(69991:) /= ' 1,5') error stop 4

  !$acc serial
  print '(a)', 'flushed'
  flush (6)
  !$acc end serial
  text = 'x'
  !$acc serial
  read (text, *) n
  !$acc end serial
end program
