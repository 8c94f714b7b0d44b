program control
  implicit none
  integer :: i, j, a(3)
  real :: x

  if (i) then                       ! ERROR: a condition must be a scalar logical
    x = 'still checked'             ! ERROR: cannot convert
  end if
  if (a > 0) i = 1                  ! ERROR: not a rank-1 array of logical(4)
  go to 10                          ! ERROR: no statement has label 10
  go to 20                          ! ERROR: is a FORMAT statement
20 format (i0)
30 continue
30 continue                         ! ERROR: label 30 is defined twice
  go to 40                          ! ERROR: branches into the construct
  block
40  continue
  end block
  exit                              ! ERROR: EXIT is not inside a loop
  rows: do i = 1, 3, 0              ! ERROR: cannot be zero
    cycle row                       ! ERROR: did you mean 'rows'?
  end do rows
  do concurrent (i = 1:3)
    exit                            ! ERROR: cannot leave DO CONCURRENT
  end do
  do concurrent (i = 1:3) default(none) shared(a)
    a(i) = j                        ! ERROR: 'j' needs a locality
  end do
  forall (i = 1:3, j = 1:i) a(i) = 0  ! ERROR: an index of the same header
  where (a > 0) i = 1               ! ERROR: must be to an array
  select case (x)                   ! ERROR: needs an integer, logical or string
  end select
  select case (i)
  case (j)                          ! ERROR: 'j' is a variable
  case ('a')                        ! ERROR: must be a scalar integer
  case (1:5)
  case (5)                          ! ERROR: overlaps
  end select
end program
