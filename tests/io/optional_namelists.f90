! Each group that is missing gives an end of file, and BACKSPACE then finds the last line.
program optional_namelists
  use iso_fortran_env, only: iostat_end
  implicit none
  character(20) :: line
  integer :: i, j, status, attempt
  namelist /given/ i
  namelist /missing/ j
  open (8, status='scratch')
  write (8, '(a)') '&given i=1 /', '! the last line'
  rewind (8)
  read (8, given)
  do attempt = 1, 3
    read (8, missing, iostat=status)
    if (status /= iostat_end) error stop 1
  end do
  backspace (8)
  read (8, '(a)') line
  if (i /= 1 .or. line /= '! the last line') error stop 2
end program
