! FLAGS: -pedantic-errors
subroutine extensions(a, l)
  real*8 :: a                      ! ERROR: REAL*n is not standard Fortran [-Werror=pedantic]
  double complex :: z              ! ERROR: DOUBLE COMPLEX is not
  integer :: cost$                 ! ERROR: '$' in a name is not
  integer n /1/                    ! ERROR: an initial value between slashes
  logical l
  real, allocatable :: fine(:)
  fine = [a, -a]*(-1)
  a = a*-2                         ! ERROR: a sign after an operator
  write (*, *), a                  ! ERROR: a comma before an I/O list
  call other(%val(n))              ! ERROR: %VAL is not
  if (n) 1, 1, 1                   ! ERROR: arithmetic IF was deleted in Fortran 2018
1 continue
end subroutine
