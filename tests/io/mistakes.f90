program mistakes
  implicit none
  type :: list
    integer, allocatable :: items(:)
  end type
  type(list) :: l
  integer, parameter :: fixed = 1
  integer :: i
  real :: x
  character(8) :: text
  namelist /group/ i
  open (7, fiel='a')  ! ERROR: OPEN has no specifier 'fiel'; did you mean 'file'?
  open (7, status='olde')  ! ERROR: STATUS= must be one of 'old'
  open (file='a')  ! ERROR: OPEN needs a unit
  open (7, recl=1.5)  ! ERROR: RECL= must be a scalar integer
  close (7, unit=8)  ! ERROR: UNIT= is given twice
  inquire (7, file='a')  ! ERROR: either a unit or FILE=
  inquire (7, number=fixed)  ! ERROR: cannot change this
  read (*, *) fixed  ! ERROR: cannot change this
  read (*, *, end=99) i  ! ERROR: no statement has label 99
  read (*, group) i  ! ERROR: takes the place of a list
  read (7, rec=1, end=10) i  ! ERROR: END= does not go with REC=
  write (x, *) i  ! ERROR: a unit must be
  write (text) i  ! ERROR: an internal file needs a format
  read (*, *, advance='no') i  ! ERROR: needs an explicit format
  print 10, i  ! ERROR: no FORMAT statement has label 10
  print '(i3, f8)', i, x  ! ERROR: expected '.' and a number of digits
  print '(i3, y)', i  ! ERROR: before 'y)': expected an edit descriptor
  print '(2(i3)', i  ! ERROR: expected ')'
  print '(i3, i3)', i, x  ! WARNING: I editing, which real(4) cannot take
  print *, l  ! ERROR: component 'items' of type 'list' is allocatable
10 continue
contains
  pure subroutine quiet()
    print *, 1  ! ERROR: 'quiet' is pure
  end subroutine
end program
